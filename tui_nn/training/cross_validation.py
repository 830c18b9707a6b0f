"""Training anew on part of the training rows, and trying the result on the rest.

Whatever is chosen by trial is chosen so: a penalty, a threshold, or the best lane of a grid.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Stream
from tui_nn.data.dataset import Dataset
from tui_nn.settings.settings import Settings
from tui_nn.settings.sources import starting_parameters
from tui_nn.training.metrics import Evaluator, Metrics
from tui_nn.training.model import Model
from tui_nn.training.state import Position, State
from tui_nn.training.trainer import DivergedError, Trainer

STEP_OVERHEAD = 100_000  # a step costs about this many multiplications, however small it is


class Folds:
    """Datasets of the training rows alone, each with a share held out as the test rows were."""

    def __init__(self, data: Dataset, count: int, seed: int, most_rows: int | None = None) -> None:
        self._training = data.take(data.training_rows)
        sample = Stream.SPLIT.generator(seed).permutation(len(self._training))[:most_rows]
        self._cuts = self._training.splitter().folds(sample, count)

    def __len__(self) -> int:
        return len(self._cuts)

    def __getitem__(self, number: int) -> Dataset:
        """Its scales, fills and words are fitted anew, so that they see no held-out row either."""
        rows, test = self._cuts[number]
        return self._training.take(rows).with_test_points(test)

    def __iter__(self) -> Iterator[Dataset]:
        return map(self.__getitem__, range(len(self)))


class TrialOutcome(NamedTuple):
    """A network that has been trained from start to end, and its last scores."""

    model: Model
    metrics: Metrics


def run_trial(
    settings: Settings, data: Dataset, start: Floats | None = None
) -> TrialOutcome | None:
    """Train for all the epochs, from these weights or from new ones. It is None if it diverges."""
    with np.errstate(all="ignore"):  # overflow is caught as divergence
        trainer = Trainer(settings, data)
        state = State.start(starting_parameters(settings, data) if start is None else start)
        try:
            for epoch in range(settings.epochs):
                state = trainer.epoch(state, Position(epoch + 1))
            metrics = Evaluator(trainer, data).measure(state)
        except DivergedError:
            return None
    return TrialOutcome(Model(settings, data, state.parameters), metrics)


def estimated_work(settings: Settings, data: Dataset, epochs: int) -> int:
    """Count the multiplications of some epochs. A billion take a second or so."""
    steps = 1 + len(data) // (settings.batch or len(data) + 1)
    return epochs * (len(data) * settings.network(data).parameter_count + steps * STEP_OVERHEAD)
