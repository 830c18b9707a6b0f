"""How well a state does: its loss and its score, on the training points and on the test points."""

import math
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset
from tui_nn.engines.vectorised import NumpyEngine
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.readouts import EVEN_ODDS, ONE_PER_CLASS
from tui_nn.training.model import Encoding
from tui_nn.training.state import State
from tui_nn.training.trainer import DivergedError, Trainer


class Metrics(NamedTuple):
    """One row of the learning curve."""

    epoch: int
    loss: float
    score: float  # accuracy from 0 to 1, or R² for regression
    test_loss: float | None = None
    test_score: float | None = None

    @property
    def judged_score(self) -> float:
        """The score that counts in a race: that of the test points, if there are any."""
        return self.score if self.test_score is None else self.test_score

    @property
    def judged_loss(self) -> float:
        return self.loss if self.test_loss is None else self.test_loss


class Evaluator:
    """Measures a state's loss and score. It always uses NumPy, whichever engine trains."""

    def __init__(self, trainer: Trainer, data: Dataset) -> None:
        self._trainer, self._is_regression = trainer, data.is_regression
        encoding = Encoding(trainer.settings, data)
        self._test = encoding.examples(np.flatnonzero(data.test))
        self._threshold = trainer.settings.threshold_for(data)
        scale = encoding.label_scale
        self._floor = -scale.mean / scale.deviation if encoding.is_never_negative else -math.inf
        self._engine = NumpyEngine(trainer.network)  # test points always get all 64 bits
        self._training_engine = NumpyEngine(trainer.network, trainer.settings.bits)
        self._loss = LOSSES[trainer.network.loss]
        self._answers = self._loss.readout.decide(trainer.targets.T)
        self._test_answers = self._loss.readout.decide(self._test[1].T)

    def measure(self, state: State) -> Metrics:
        z = self._training_engine.outputs(state.parameters, self._trainer.inputs)
        return self.complete(state, z)

    def complete(self, state: State, z: Floats, loss: float | None = None) -> Metrics:
        """Measure a state whose outputs on the training points are known already."""
        if loss is None:
            loss = self._mean_loss(z, self._trainer.targets)
        # Saturated units can hide infinite parameters behind a finite loss.
        w, (_, m, v), epoch = state.parameters, state.memory, state.position.epoch
        if not (loss < self._trainer.highest_sound_loss and w.dot(w) + m.dot(m) + v.dot(v) < 1e300):
            raise DivergedError
        score = self._score(z, self._answers)
        test_inputs, test_targets = self._test
        if len(test_inputs):
            z = self._engine.outputs(state.parameters, test_inputs)
            test = self._mean_loss(z, test_targets), self._score(z, self._test_answers)
            if math.isfinite(sum(test)):
                return Metrics(epoch, loss, score, *test)
        return Metrics(epoch, loss, score)

    def _mean_loss(self, z: Floats, targets: Floats) -> float:
        return self._engine.loss(z, targets.T)[0] / len(targets)

    def _score(self, z: Floats, answers: Floats) -> float:
        readout, threshold = self._loss.readout, self._threshold
        is_pair = len(z) == 2 and readout is ONE_PER_CLASS  # argmax is slow on these
        is_quick = is_pair and threshold == EVEN_ODDS
        predicted = z[1] > z[0] if is_quick else readout.decide_at(z, threshold)
        if self._is_regression:
            return r_squared(np.maximum(predicted, self._floor), answers)
        return int(np.count_nonzero(predicted == answers)) / len(answers)


def r_squared(predicted: Floats, true: Floats) -> float:
    """Return R², which is 1 for a perfect fit and 0 for always answering the mean."""
    error, variance = float(np.mean((predicted - true) ** 2)), float(true.var())
    return max(1 - error / variance, -1e300) if variance else 0.0


def score_of(predicted: Floats, true: Floats, is_regression: bool) -> float:
    return r_squared(predicted, true) if is_regression else float(np.mean(predicted == true))
