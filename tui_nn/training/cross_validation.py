"""Training anew on part of the training rows, and trying the result on the rest.

Whatever is chosen by trial is chosen so: a penalty, a threshold, or the best lane of a grid. For
each penalty, a short trial trains on all folds but one, and is measured on that one. The penalty
with the lowest loss over those points wins, and the test points play no part.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Stream
from tui_nn.data.dataset import Dataset
from tui_nn.nn.network import Network
from tui_nn.nn.weights import SCHEMES
from tui_nn.settings.settings import Settings
from tui_nn.settings.sources import TABLE_BATCH, TABLE_STEPS, rough_penalty, starting_parameters
from tui_nn.training.metrics import Evaluator, Metrics
from tui_nn.training.model import Model
from tui_nn.training.state import Position, State
from tui_nn.training.trainer import DivergedError, Trainer

STEP_OVERHEAD = 100_000  # a step costs about this many multiplications, however small it is
PENALTIES = (0.2, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0001)  # a tie goes to the strongest
# For many inputs, an L2 and an L1 on the first layer, as they suit 1,000 training points.
PAIRS = (
    (0.03, 0.0),
    (0.01, 0.01),
    (0.003, 0.003),
    (0.01, 0.0),
    (0.001, 0.001),
    (0.0003, 0.0003),
    (0.0001, 0.0),
)
PENALTY_FIELDS = frozenset({"l2", "input_l1"})  # giving either leaves nothing to be chosen
FOLDS = 4
TRIAL_STEPS = 200
BUDGET = 850_000  # microseconds, as `_step_cost` estimates them
TABLE_BUDGET = 1_300_000
ENOUGH_HELD_OUT, MOST_TRIED = 1000, 8000  # points
SMALLEST_SAMPLE = 40  # fewer points than this say little about a larger file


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


class Penalty(NamedTuple):
    """The penalty for a run that was given none, and what to tell the user of it."""

    l2: float
    input_l1: float = 0.0
    notice: str = ""


def penalty_for(settings: Settings, data: Dataset) -> Penalty:
    """Weights from a file get no penalty, and a rule of thumb serves where trials cannot tell."""
    if settings.init not in SCHEMES:
        return Penalty(0.0)
    if data.inputs.takes_features:  # those are few, and chosen, so none needs silencing
        l2 = choose_penalty(settings, data)
        pair = None if l2 is None else (l2, 0.0)
    else:
        pair = _choose_pair(settings, data)
    if pair is None:
        return Penalty(rough_penalty(data))
    l2, input_l1 = pair
    chosen = f"L2 {l2:g} and input L1 {input_l1:g}" if input_l1 else f"L2 {l2:g}"
    return Penalty(l2, input_l1, f"Cross-validation on the training points chose {chosen}.")


def trial_settings(settings: Settings) -> Settings:
    """Return the settings that the choice depends on.

    Trials set their own batches. Their length is not the run's, which may yet be trained on.
    """
    steps = TRIAL_STEPS if settings.epochs else 0
    trial = replace(settings, engine="numpy", batch=None, epochs=steps, l2=0.0, input_l1=0.0)
    return replace(trial, threshold=Settings.threshold, metric=Settings.metric)


def choose_penalty(settings: Settings, data: Dataset) -> float | None:
    """Return the best L2. It is None where trials cannot tell.

    They cannot when there are too few points, the network is too large, or every trial diverges.
    """
    count = len(data.training_rows)
    sample_size, fold_count = _affordable(settings.network(data), count)
    if count < FOLDS or sample_size < min(count, SMALLEST_SAMPLE) or settings.epochs == 0:
        return None
    folds = list(islice(Folds(data, FOLDS, settings.seed, sample_size), fold_count))

    trial = trial_settings(settings)
    losses = [
        sum(_held_out_loss(replace(trial, l2=l2), fold) for fold in folds) for l2 in PENALTIES
    ]
    if not folds or min(losses) == math.inf:
        return None
    # The penalty is added to a mean loss, so ten times the points need a tenth as much.
    best = PENALTIES[losses.index(min(losses))] * sample_size / count
    return float(f"{best:.1g}")


def _choose_pair(settings: Settings, data: Dataset) -> tuple[float, float] | None:
    """Return the best L2 and input L1. These trials take batches, as a run on many inputs does."""
    count, network = len(data.training_rows), settings.network(data)
    if count < FOLDS or settings.epochs == 0:
        return None
    sample_size = min(count, MOST_TRIED)
    batch = min(TABLE_BATCH, sample_size)
    cost = 25 + 12 * len(network.shapes) + network.parameter_count * (1 / 100 + batch / 12_000)
    affordable = TABLE_BUDGET / (len(PAIRS) * cost)  # steps, for each pair
    wanted = math.ceil(ENOUGH_HELD_OUT * FOLDS / sample_size)
    fold_count = max(min(wanted, int(affordable / TRIAL_STEPS)), 1)
    folds = list(islice(Folds(data, FOLDS, settings.seed, sample_size), fold_count))
    if not folds or affordable < TRIAL_STEPS / 4:
        return None
    steps = min(affordable / len(folds), TABLE_STEPS)
    epochs = math.ceil(steps / math.ceil(len(folds[0].training_rows) / TABLE_BATCH))
    trial = replace(
        trial_settings(settings), batch=TABLE_BATCH, epochs=epochs, schedule_epochs=epochs
    )
    scale = math.sqrt(1000 / count)  # more points need less of a penalty
    pairs = [(float(f"{l2 * scale:.1g}"), float(f"{l1 * scale:.1g}")) for l2, l1 in PAIRS]
    losses = [
        sum(_held_out_loss(replace(trial, l2=l2, input_l1=l1), fold) for fold in folds)
        for l2, l1 in pairs
    ]
    return None if min(losses) == math.inf else pairs[losses.index(min(losses))]


def _held_out_loss(settings: Settings, fold: Dataset) -> float:
    """Train from the start, and sum the loss of the points that were held out."""
    trial = run_trial(settings, fold)
    if trial is None or trial.metrics.test_loss is None:
        return math.inf
    return trial.metrics.test_loss * int(fold.test.sum())


def _affordable(network: Network, count: int) -> tuple[int, int]:
    """Return how many points and folds fit in the budget. Folds are given up before points."""
    fixed, per_point = _step_cost(network)
    per_point *= (FOLDS - 1) / FOLDS  # the rest are held out
    allowance = BUDGET / (len(PENALTIES) * TRIAL_STEPS)
    sample_size = min(count, int((allowance - fixed) / per_point))
    return sample_size, max(1, int(allowance / (fixed + per_point * max(sample_size, 0))))


def _step_cost(network: Network) -> tuple[float, float]:
    """Estimate a step's microseconds: a fixed part, and a part for each point.

    A clock would be more exact, but then a busy machine would choose differently.
    """
    layers, units, parameters = len(network.shapes), sum(network.sizes), network.parameter_count
    return 35 + 12 * layers + parameters / 100, units / 60 + parameters / 4000
