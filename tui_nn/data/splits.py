"""Choosing the test rows, so that no copy of one is left among the training rows."""

import math
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints, Stream

USUAL_TEST_FRACTION = 0.2
_FEW_VALUES = 10


class Split(NamedTuple):
    """How to hold rows out. With no fraction, a table's own split is used if it has one."""

    fraction: float | None = None
    seed: int = 0


def choose_test_rows(strata: Floats, originals: Ints, fraction: float, seed: int) -> Bools:
    """Hold out this fraction of each stratum, which is a class. Each keeps a training row."""
    test = np.zeros(len(strata), dtype=bool)
    if not fraction:
        return test
    order = Stream.SPLIT.generator(seed).permutation(len(strata))
    sizes = np.bincount(originals, minlength=len(strata))  # a copy counts with its original
    order = order[(sizes > 0)[order]]
    classes = strata.astype(np.int8)
    counts, shuffled = np.bincount(classes), classes[order]
    for stratum in np.flatnonzero(counts):
        rows = order[np.flatnonzero(shuffled == stratum)]
        quota = round(fraction * (sizes @ (classes == stratum)))
        first = rows[: min(quota, len(rows) - 1)]
        test[first[np.cumsum(sizes[first]) - sizes[first] / 2 <= quota]] = True
    for stratum in np.flatnonzero(counts):  # all of a class may be copies of another's rows
        if (test[originals] | (classes != stratum)).all():
            test[originals[np.argmax(classes == stratum)]] = False
    return test[originals]


def find_originals(inputs: Floats, values: Floats | None = None) -> Ints:
    """For each row, find the first with the same inputs. A row that is no copy finds itself.

    Repeats are natural, and no copies, where the inputs have so few possible combinations that
    chance would bring them. A value to predict may then still tell copies from repeats.
    """
    itself = np.arange(len(inputs))
    if len(inputs) < 2 or any(len(np.unique(column)) == len(inputs) for column in inputs.T):
        return itself
    _, groups, sizes = np.unique(_hashes(inputs), return_inverse=True, return_counts=True)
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
    distinct = np.unique(column)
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
