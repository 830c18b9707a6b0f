"""Choosing a table's penalty by short trials on its training rows. The test rows play no part.

Every candidate is tried on one fold, and only the best go on to the next. The trials use the
table's usual network, at the run's depth, so that one choice serves any rate, width or seed.
"""

import math
from dataclasses import replace
from typing import NamedTuple

from tui_nn.data.dataset import Dataset, cached_until_edit
from tui_nn.nn.weights import SCHEMES
from tui_nn.settings.settings import Settings
from tui_nn.settings.table_defaults import SMALL_BATCH, rough_penalty, settings_for_file
from tui_nn.training.cross_validation import Folds, run_trial

PENALTY_FIELDS = frozenset({"l2", "input_l1"})  # giving either leaves nothing to be chosen
# The candidates, strongest first. With few inputs, none needs silencing, so they are L2s alone.
L2S = (0.2, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0001)
# With many, each is an L2 and an L1 on the first layer, as they suit 1,000 training rows.
PAIRS = (
    (0.1, 0.03),
    (0.03, 0.01),
    (0.01, 0.01),
    (0.01, 0.003),
    (0.003, 0.003),
    (0.001, 0.001),
    (0.0003, 0.0003),
)
FOLDS, TRIAL_STEPS = 4, 200
SURVIVORS = (3, 2, 1)  # after each fold
HANDICAP = 0.005  # a candidate must beat the next stronger one by this share of its loss
ENOUGH_HELD_OUT = 750  # rows, after which no more folds are tried
MOST_NARROW_ROWS, MOST_WIDE_ROWS = 1000, 8000  # that are tried


class Penalty(NamedTuple):
    """The penalty for a run that was given none, and what to tell the user of it."""

    l2: float
    input_l1: float = 0.0
    notice: str = ""


def penalty_for(settings: Settings, data: Dataset) -> Penalty:
    """Weights from a file get no penalty, and a rule of thumb serves where trials cannot tell."""
    if settings.init not in SCHEMES:
        return Penalty(0.0)
    pair = _best_pair(penalty_basis(settings), data) if settings.epochs else None
    if pair is None:
        return Penalty(rough_penalty(data))
    l2, input_l1 = pair
    chosen = f"L2 {l2:g} and input L1 {input_l1:g}" if input_l1 else f"L2 {l2:g}"
    return Penalty(l2, input_l1, f"Cross-validation on the training points chose {chosen}.")


def penalty_basis(settings: Settings) -> Settings:
    """Keep only the settings that the choice depends on. Of `hidden`, that is its length."""
    kept = "activation", "loss", "features", "bins", "calendar", "floor", "standardize", "data_seed"
    return Settings(
        hidden=(1,) * len(settings.hidden),
        init=Settings.init if settings.init in SCHEMES else settings.init,
        epochs=min(settings.epochs, 1),
        **{name: getattr(settings, name) for name in kept},
    )


@cached_until_edit(8)
def _best_pair(basis: Settings, data: Dataset) -> tuple[float, float] | None:
    """It is None if there are too few rows, or if every trial diverges."""
    count = len(data.training_rows)
    if count < FOLDS:
        return None
    # The penalty is added to a mean loss, so more rows need less of it.
    if data.inputs.takes_features:
        tried = min(count, MOST_NARROW_ROWS)
        pairs, scale = [(l2, 0.0) for l2 in L2S], tried / count
    else:
        tried, shrink = min(count, MOST_WIDE_ROWS), math.sqrt(1000 / count)
        pairs, scale = [(_rounded(l2 * shrink), _rounded(l1 * shrink)) for l2, l1 in PAIRS], 1.0
    folds = Folds(data, FOLDS, basis.data_seed, tried)
    fold_count = min(math.ceil(ENOUGH_HELD_OUT * FOLDS / count), len(folds))

    losses = dict.fromkeys(pairs, 0.0)
    for number, survivors in enumerate(SURVIVORS[:fold_count]):
        trial = _trial_settings(basis, data, fold := folds[number])
        for l2, l1 in losses:
            loss = _held_out_loss(replace(trial, l2=l2, input_l1=l1), fold)
            losses[l2, l1] += loss * (1 + HANDICAP * pairs.index((l2, l1)))
        losses = dict(sorted(losses.items(), key=lambda pair: pair[1])[:survivors])
    (l2, l1), loss = next(iter(losses.items()))
    return (_rounded(l2 * scale), l1) if fold_count and loss < math.inf else None


def _trial_settings(basis: Settings, data: Dataset, fold: Dataset) -> Settings:
    usual = settings_for_file(data)
    trial = replace(
        basis, hidden=(usual.hidden + usual.hidden[-1:] * len(basis.hidden))[: len(basis.hidden)],
        init=usual.init, optimizer=usual.optimizer, seed=basis.data_seed, float32=True,
    )  # fmt: skip
    if data.inputs.takes_features:
        return replace(trial, epochs=TRIAL_STEPS)
    epochs = math.ceil(TRIAL_STEPS / math.ceil(len(fold.training_rows) / SMALL_BATCH))
    return replace(
        trial, lr=usual.lr, batch=SMALL_BATCH, epochs=epochs,
        schedule=usual.schedule, schedule_epochs=epochs,
    )  # fmt: skip


def _held_out_loss(settings: Settings, fold: Dataset) -> float:
    """Train from the start, and sum the loss of the rows that were held out."""
    trial = run_trial(settings, fold)
    if trial is None or trial.metrics.test_loss is None:
        return math.inf
    return trial.metrics.test_loss * int(fold.test.sum())


def _rounded(penalty: float) -> float:
    return float(f"{penalty:.1g}")
