"""Cutting rows into those to train on and those to test on, for the test and for every fold.

Rows that belong together stay on one side: a row and its copies, a subject's rows, or one moment's.
"""

import math
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints, Stream, distinct_values

USUAL_TEST_FRACTION = 0.2
BLOCKS_OF_TIME = 8  # into which test rows are cut, to count as independent of one another
_FEW_VALUES = 10


class Split(NamedTuple):
    """How to hold rows out. With no fraction, a table's own split is used if it has one."""

    fraction: float | None = None
    seed: int = 0


class By(StrEnum):
    """What is held out."""

    ROWS = auto()
    GROUPS = auto()
    TIME = auto()
    OWN = auto()  # the rows that a table marks


@dataclass(frozen=True)
class Grouping:
    """The column that tells the subjects apart, or that puts the rows in order of time."""

    by: By
    column: str
    names: tuple[str, ...] = ()  # of the groups
    is_date: bool = False


class Fold(NamedTuple):
    """Some rows, of which some are held out."""

    rows: Ints
    test: Bools


@dataclass(frozen=True)
class Splitter:
    """It cuts folds as it cuts the test rows, so that whatever they choose suits the test."""

    labels: Floats
    has_classes: bool
    leaders: Ints  # for each row, the first of those that it must stay with
    times: Floats | None = None  # if the latest rows are to be held out

    def test_rows(self, fraction: float, seed: int) -> Bools:
        """Hold out this fraction of the rows: the latest, or else some of each class."""
        if self.times is not None:
            return _latest(self.times, fraction)
        strata = self.labels if self.has_classes else np.zeros(len(self.labels))
        return _some_of_each(strata, self.leaders, fraction, seed)

    def folds(self, sample: Ints, count: int) -> list[Fold]:
        """Cut these rows, which are in a random order. Too few rows give fewer folds."""
        folds = (
            self._dealt(sample, count)
            if self.times is None
            else _rolling(self.times, sample, count)
        )
        return [fold for fold in folds if 0 < fold.test.sum() < len(fold.test)]

    def _dealt(self, sample: Ints, count: int) -> list[Fold]:
        """Deal the rows out like cards, by their labels, so that each fold has an even share."""
        rows = sample[np.argsort(self.labels[sample], kind="stable")]
        _, firsts, units = np.unique(self.leaders[rows], return_index=True, return_inverse=True)
        fold_of = np.argsort(np.argsort(firsts)) % count
        if self.has_classes:  # no trial could get a class right after losing its only rows
            classes = self.labels[rows].astype(np.int64)
            owners = np.unique(classes * len(firsts) + units)
            is_alone = np.bincount(owners // len(firsts))[owners // len(firsts)] == 1
            fold_of[owners[is_alone] % len(firsts)] = -1
        return [Fold(rows, fold_of[units] == fold) for fold in range(count)]


def _some_of_each(strata: Floats, leaders: Ints, fraction: float, seed: int) -> Bools:
    """Hold out this fraction of each stratum, which is a class. Each keeps a training row."""
    test = np.zeros(len(strata), dtype=bool)
    order = Stream.SPLIT.generator(seed).permutation(len(strata))
    sizes = np.bincount(leaders, minlength=len(strata))  # a row counts with its leader
    order = order[(sizes > 0)[order]]
    classes = strata.astype(np.int8)
    counts, shuffled = np.bincount(classes), classes[order]
    for stratum in np.flatnonzero(counts):
        rows = order[np.flatnonzero(shuffled == stratum)]
        quota = round(fraction * (sizes @ (classes == stratum)))
        first = rows[: max(min(quota, len(rows) - 1), 0)]
        test[first[np.cumsum(sizes[first]) - sizes[first] / 2 <= quota]] = True
    if not test.any() and fraction * len(strata) >= len(counts) and len(order) > 1:
        test[order[sizes[order].argmin()]] = True  # every group is larger than its class's share
    for stratum in np.flatnonzero(counts):  # all of a class may stay with another's rows
        if (test[leaders] | (classes != stratum)).all():
            test[leaders[np.argmax(classes == stratum)]] = False
    return test[leaders]


def _latest(times: Floats, fraction: float) -> Bools:
    """Cut between two moments, as near to this fraction as that allows."""
    moments, counts = np.unique(times[~np.isnan(times)], return_counts=True)
    if len(moments) < 2:
        return np.zeros(len(times), bool)
    from_then_on = counts[::-1].cumsum()[::-1]
    return np.asarray(
        times >= moments[1 + np.abs(from_then_on[1:] - fraction * len(times)).argmin()]
    )


def _rolling(times: Floats, sample: Ints, count: int) -> list[Fold]:
    """Test on one block of time after training on all before it. The latest block comes first."""
    rows = np.sort(sample)
    blocks = blocks_of_time(times[rows], count + 1)
    return [Fold(rows[blocks <= b], blocks[blocks <= b] == b) for b in range(count, 0, -1)]


def blocks_of_time(times: Floats, count: int) -> Ints:
    """Number each row's block. One moment has one block, and a row with no time is in the first."""
    known = np.nan_to_num(times, nan=-np.inf)
    return np.asarray(np.searchsorted(np.sort(known), known) * count // len(times))


def first_of_each(keys: Floats) -> Ints:
    """For each row, find the first with the same key. A row with no key finds itself."""
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return np.where(np.isnan(keys), np.arange(len(keys)), firsts[places])


def find_originals(inputs: Floats, values: Floats | None = None) -> Ints:
    """For each row, find the first with the same inputs. A row that is no copy finds itself.

    Repeats are natural, and no copies, where the inputs have so few possible combinations that
    chance would bring them. A value to predict may then still tell copies from repeats.
    """
    itself, hashes = np.arange(len(inputs)), _hashes(inputs)
    if np.diff(np.sort(hashes)).all():
        return itself
    _, groups, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    possible = math.prod(map(_possible_values, inputs.T))
    # As many draws as there are combinations bring up 63% of them. Copies bring up no more.
    if possible <= len(inputs) // (1 if len(sizes) * 5 >= possible * 3 else 5):
        return itself if values is None else find_originals(np.column_stack([inputs, values]))

    firsts = np.empty(len(sizes), np.int64)
    firsts[groups[::-1]] = itself[::-1]
    # Many rows may lie at zero or at a limit, as no gain and no loss do in a table of incomes.
    rows = inputs[firsts]
    is_at_limit = (rows == 0) | (rows == inputs.min(axis=0)) | (rows == inputs.max(axis=0))
    is_common = is_at_limit.all(axis=1) & (sizes > max(len(inputs) / 20, 20, 5 * np.median(sizes)))
    return np.where(is_common[groups], itself, firsts[groups])


def _possible_values(column: Floats) -> int:
    """Count the steps from the lowest value to the highest: 61 for ages from 20 to 80."""
    distinct = distinct_values(column)
    if len(distinct) <= _FEW_VALUES:
        return len(distinct)
    return round(min(float(np.ptp(distinct)) / float(np.diff(distinct).min()), 1e18)) + 1


def _hashes(rows: Floats) -> Ints:
    """Give equal rows equal numbers, which sort many times faster than whole rows do."""
    hashes = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        hashes = (hashes ^ (column + 0.0).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return hashes.view(np.int64)
