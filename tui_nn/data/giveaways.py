"""Columns that tell the training rows' labels outright, by themselves or a few together."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import MAX_CLASSES, Dataset, cached_until_edit
from tui_nn.text import some_of

SAMPLE, FEWEST_ROWS = 2000, 30  # with fewer, a column may fit the label by chance
MOST_TOGETHER, MOST_TRIED = 4, 200
PURE, EXACT = 0.995, 0.9995  # of the way from guessing to perfect: for classes, and for values


class Giveaways(NamedTuple):
    """The columns, if there are any."""

    columns: tuple[str, ...] = ()
    are_joint: bool = False  # none of them does it alone

    @property
    def verb(self) -> str:
        if len(self.columns) == 1:
            return "gives"
        return "together give" if self.are_joint else "each give"

    def __str__(self) -> str:
        return f"{some_of(self.columns, 6)} {self.verb} the label away"


@cached_until_edit(2)
def giveaways(data: Dataset) -> Giveaways:
    rows = np.random.default_rng(0).permutation(data.training_rows)[:SAMPLE]
    names = data.inputs.names
    if len(rows) < FEWEST_ROWS or len(names) < 3 or data.inputs.projection:
        return Giveaways()
    values, labels = data.table_values[rows].T, data.labels[rows]
    are_words = [bool(column.words) for column in data.inputs.columns]
    if data.is_regression:
        numeric = [at for at in range(len(names)) if not are_words[at]]
        alone = [at for at in numeric if _keeps_order(values[at], labels)]
        found = alone or _in_a_formula(values, numeric[:MOST_TRIED], labels)
    else:
        filled = np.fmax(values, -1e200, order="C")  # a gap is the lowest value
        places = [np.unique(own, return_inverse=True)[1] for own in filled]
        classes = labels.astype(np.int64)
        alone = [at for at, own in enumerate(places) if _sorts_classes(own, classes, are_words[at])]
        found = alone or _in_a_lookup(places, classes)
    return Giveaways(tuple(names[at] for at in sorted(found)), are_joint=not alone)


def _keeps_order(values: Floats, labels: Floats) -> bool:
    pair = np.nan_to_num(values, nan=-1e200), labels
    ranks = np.array([np.searchsorted(np.sort(numbers), numbers) for numbers in pair])
    return bool(np.ptp(ranks, axis=1).all() and np.abs(np.corrcoef(ranks)).min() > EXACT)


def _in_a_formula(values: Floats, tried: list[int], labels: Floats) -> list[int]:
    """Find a few columns of which the label is a weighted sum, or a product."""
    whole = [at for at in tried if np.isnan(values[at]).mean() < 0.1]
    rows = ~np.isnan(values[whole]).any(axis=0)
    values, labels = values[:, rows], labels[rows]
    if len(labels) < max(FEWEST_ROWS, 2 * len(whole)):
        return []
    found = _in_a_sum(values, whole, labels)
    if not found and labels.min() > 0:  # a product is a sum of logarithms
        positive = [at for at in whole if values[at].min() > 0]
        found = _in_a_sum(np.log(values.clip(1e-300)), positive, np.log(labels))
    return found


def _in_a_sum(values: Floats, tried: list[int], labels: Floats) -> list[int]:
    """Fit them all, and then see whether the heaviest few do as well."""

    def fit(columns: list[int]) -> tuple[Floats, float]:
        given = np.array([_standardized(values[at]) for at in columns]).T
        weights = np.linalg.lstsq(given.T @ given, given.T @ wanted, rcond=1e-12)[0]
        return weights, 1 - float(np.mean((given @ weights - wanted) ** 2))

    wanted = _standardized(labels)
    if len(tried) < 2 or not wanted.any():
        return []
    heaviest = [tried[at] for at in np.argsort(-np.abs(fit(tried)[0]))]
    few = (heaviest[:count] for count in range(2, MOST_TOGETHER + 1))
    return next((columns for columns in few if fit(columns)[1] > EXACT), [])


def _standardized(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1))


def _purity(places: Ints, classes: Ints) -> tuple[float, Ints]:
    """Say how far beyond guessing a lookup by these places gets, and which class each place has."""
    width = classes.max() + 1
    counts = np.bincount(places * width + classes, minlength=(places.max() + 1) * width)
    counts = counts.reshape(-1, width)
    guessing, counts = counts.sum(axis=0).max(), counts[counts.any(axis=1)]
    gain = (counts.max(axis=1).sum() - guessing) / max(len(classes) - guessing, 1)
    return float(gain), counts.argmax(axis=1)


def _sorts_classes(places: Ints, classes: Ints, are_words: bool) -> bool:
    """Each word has one class, or the numbers in order put each class in one run."""
    purity, answers = _purity(places, classes)
    if are_words:
        return purity >= PURE and len(answers) <= len(classes) / 5
    return purity >= PURE and np.count_nonzero(np.diff(answers)) <= classes.max()


def _in_a_lookup(places: list[Ints], classes: Ints) -> list[int]:
    """Find two or three columns of few values, each combination of which has one class."""
    tried = [at for at, own in enumerate(places) if own.max() < MAX_CLASSES][:30]
    if len(tried) < 2 or len(classes) - np.bincount(classes).max() < FEWEST_ROWS / 2:
        return []

    def purity(columns: tuple[int, ...]) -> float:
        own = [places[at] for at in columns]
        cells = np.ravel_multi_index(own, [each.max() + 1 for each in own])
        gain, answers = _purity(cells, classes)
        return gain if len(answers) <= len(classes) / 5 else 0

    pair = max(combinations(tried, 2), key=purity)
    trio = max(((*pair, at) for at in tried if at not in pair), key=purity, default=pair)
    return next((list(columns) for columns in (pair, trio) if purity(columns) >= PURE), [])
