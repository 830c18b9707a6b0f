"""The columns that say how to hold rows out: a table's own split, its subjects, or its time.

Subjects and time make rows alike, so a random split would test a model on what it has nearly seen.
"""

import re
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nn.arrays import Bools, Floats, distinct_values
from tui_nn.data import names
from tui_nn.data.splits import USUAL_TEST_FRACTION, By, Grouping
from tui_nn.errors import UserError
from tui_nn.tables.cells import quoted
from tui_nn.tables.options import ReadOptions, advice, is_none
from tui_nn.tables.table import Column, Fault, Kind, Rule, Table
from tui_nn.tables.types.categories import find_categories
from tui_nn.tables.types.values import check, refusal

TRAIN, TEST, VALIDATION = "train", "test", "validation"
_ROLES = {
    **dict.fromkeys(["train", "training", "tr"], TRAIN),
    **dict.fromkeys(["test", "testing", "te", "holdout", "eval", "evaluation"], TEST),
    **dict.fromkeys(["val", "valid", "validate", "validation", "dev"], VALIDATION),
}
_YES, _NO = ("true", "t", "yes", "1", "1.0"), ("false", "f", "no", "0", "0.0")
_ROLES_BY_NAME = {  # of columns that say yes or no
    "is test": dict.fromkeys(_YES, TEST) | dict.fromkeys(_NO, TRAIN),
    "is train": dict.fromkeys(_YES, TRAIN) | dict.fromkeys(_NO, TEST),
    "train": dict.fromkeys(_YES[:2], TRAIN) | dict.fromkeys(_NO[:2], TEST),
}
_OVERRIDE = advice("test-fraction", USUAL_TEST_FRACTION)
FEWEST = 8  # groups with several rows each, or moments
FEWEST_WITH_IDS = 4  # subjects, under a name such as patient_id, which can mean no category
_NEARLY_ALL = 0.95  # a few odd cells do not hide a pattern
_STEM = re.compile(r"(.+)[-_./ ]\d+")


class OwnSplit(NamedTuple):
    """The rows that a table holds out."""

    column: str
    test: Bools
    trains_on_validation: bool


def marks_split(column: Column) -> bool:
    """It does if it says little but train and test, or is called `split` and says either."""
    may_be = column.kind is Kind.CATEGORIES or names.words(column.name) in _ROLES_BY_NAME
    is_label = names.is_marked(column.raw.heading or "") or names.stem(column.name) in names.LABEL
    if is_label or not may_be:
        return False
    roles = _roles(column)[~np.isnan(column.values)]
    if names.key(column.name) == names.SPLIT:
        return TRAIN in roles or TEST in roles
    is_nearly_all = np.count_nonzero(roles) >= 0.9 * len(roles)  # the others will be refused
    return bool(is_nearly_all and TRAIN in roles and (TEST in roles or VALIDATION in roles))


def read_split(table: Table, column: Column, used: Bools) -> OwnSplit:
    """Read the mark of each used row. Validation rows are tested on only if no others are."""
    roles = _roles(column)
    if (is_unclear := used & (roles == "")).any():
        fault = Fault(is_unclear, "is neither train nor test")
        raise refusal(table.layout, column.raw, fault, _OVERRIDE)
    roles = roles[used]
    if TRAIN not in roles:
        raise UserError(
            f"{quoted(column.name)} in {table.name} marks no row for training; "
            f"mark some as train, or {_OVERRIDE}."
        )
    if TEST not in roles:
        return OwnSplit(column.name, roles == VALIDATION, False)
    return OwnSplit(column.name, roles == TEST, VALIDATION in roles)


def _roles(column: Column) -> NDArray[np.str_]:
    role_of = _ROLES | _ROLES_BY_NAME.get(names.words(column.name), {})
    cells, places = column.raw.cells.distinct
    return np.array([role_of.get(str(cell).strip().lower(), "") for cell in cells])[places]


class Grouped(NamedTuple):
    """The column by which rows are held out."""

    column: Column
    grouping: Grouping
    keys: Floats  # for each row, the number of its group or its time; NaN for a gap
    why: str


def _groups_of(column: Column) -> tuple[tuple[str, ...], Floats]:
    """Return the groups' names, and each row's number. Ids such as p07_3 count by their stem."""
    words, _, keys = column.categories or find_categories(column.raw, column.values)
    if not column.has_words or 2 * len(words) < column.filled:
        return words, keys
    matches = list(map(_STEM.fullmatch, words))
    stems = [match[1] if match else word for match, word in zip(matches, words, strict=True)]
    if sum(map(bool, matches)) < _NEARLY_ALL * len(words) or len(set(stems)) == 1:
        return words, keys
    distinct, places = np.unique(stems, return_inverse=True)
    keys = np.append(places, np.nan)[np.nan_to_num(keys, nan=-1).astype(np.int64)]
    return tuple(distinct.tolist()), keys


def _repeating_keys(column: Column, fewest: int = FEWEST) -> Floats | None:
    """Give its keys, if it could be a code for subjects that have several rows each."""
    is_whole = column.is_numeric and (column.distinct == column.distinct.round()).all()
    if not (column.has_words or is_whole) or column.variety < fewest:
        return None
    keys = _groups_of(column)[1] if column.has_words else column.values
    counts = np.unique(keys[~np.isnan(keys)], return_counts=True)[1]
    return keys if np.count_nonzero(counts > 1) >= fewest else None


def _is_marked(column: Column, table: Table, label: Column) -> bool:
    return (column.raw.heading or "").endswith(names.GROUPS_SUFFIX)


def _is_called_subject(column: Column, table: Table, label: Column) -> bool:
    fewest = FEWEST_WITH_IDS if names.is_called_id(column.name) else FEWEST
    return names.suggests_subjects(column.name) and _repeating_keys(column, fewest) is not None


def _is_repeating_id(column: Column, table: Table, label: Column) -> bool:
    return names.is_called_id(column.name) and _repeating_keys(column) is not None


def _has_dates_in_order(column: Column, table: Table, label: Column) -> bool:
    """Numbers will do under a name such as `date`, as 20240131 does."""
    is_date = column.kind is Kind.DATES or (column.is_numeric and names.suggests_date(column.name))
    if not is_date or column.variety < FEWEST:
        return False
    steps = np.diff(column.values[~np.isnan(column.values)])
    forward = np.count_nonzero(steps > 0) / np.count_nonzero(steps)
    return bool(max(forward, 1 - forward) >= _NEARLY_ALL)


def _comes_in_runs(column: Column, table: Table, label: Column) -> bool:
    """Each value has one run of rows, in which another column is constant, like a chick's diet.

    A table that is sorted by an amount has such runs too, and a label that follows that amount is
    constant in them. So a sorted label counts only beside codes, which count up from 0 or 1.
    """
    if np.count_nonzero(abs(np.diff(column.values)) > 0) > len(column.values) / 2:
        return False  # most columns change too often to need a closer look
    if names.suggests_time(column.name) or (keys := _repeating_keys(column)) is None:
        return False
    known = ~np.isnan(keys)
    keys, distinct = keys[known], distinct_values(keys)
    goes_on = keys[1:] == keys[:-1]
    if len(distinct) < _NEARLY_ALL * (np.count_nonzero(~goes_on) + 1) or goes_on.mean() < 0.5:
        return False
    are_codes = distinct[0] in (0, 1) and np.ptp(distinct) + 1 == len(distinct)
    for other in table.columns:
        changes = _changes(other.values[known])
        is_constant_in_runs = (
            other is not column and other.variety > 1 and not changes[goes_on].any()
        )
        is_sorted_label = other is label and changes.sum() < other.variety
        if is_constant_in_runs and (are_codes or not is_sorted_label):
            return True
    return False


def _changes(values: Floats) -> Bools:
    """Say where a value differs from the one before. A rare gap is no change."""
    has_few_gaps = np.isnan(values).mean() <= 1 - _NEARLY_ALL
    return np.asarray(
        np.abs(np.diff(values if has_few_gaps else np.nan_to_num(values, nan=-1e200))) > 0
    )


GROUPING_RULES = (
    Rule("its heading says so", _is_marked, By.GROUPS),
    Rule("names subjects", _is_called_subject, By.GROUPS),
    Rule("an id that repeats", _is_repeating_id, By.GROUPS),
    Rule("dates in order", _has_dates_in_order, By.TIME),
    Rule("comes in runs", _comes_in_runs, By.GROUPS),
)


def find_grouping(
    table: Table, label: Column, options: ReadOptions, named_inputs: Sequence[Column]
) -> Grouped | None:
    """A column that the user names as an input may be the time, but is taken for no subject."""
    flags = {By.GROUPS: options.group, By.TIME: options.time}
    chosen = {by: table.find(flag) for by, flag in flags.items() if flag and not is_none(flag)}
    if len(chosen) > 1:
        raise UserError("Rows are held out by --group or by --time; leave one of them out.")
    for by, column in chosen.items():
        _check_choice(
            table, column, by, column is label or (by is By.GROUPS and column in named_inputs)
        )
        return _grouped(column, by, "as asked")
    for why, applies, by in GROUPING_RULES:
        taken = [label, *named_inputs] if by is By.GROUPS else [label]
        free = [column for column in table.columns if column not in taken and flags[by] is None]
        if found := [_grouped(c, by, why) for c in free if applies(c, table, label)]:
            return reduce(_wider, found)
    return None


def _wider(first: Grouped, other: Grouped) -> Grouped:
    """The first stands, unless each of its groups lies within one of the other's, as visits do."""
    pairs = np.unique(np.nan_to_num([first.keys, other.keys], nan=-1), axis=1)
    is_within = (
        first.grouping.by is By.GROUPS and len(first.grouping.names) >= _NEARLY_ALL * pairs.shape[1]
    )
    return other if is_within and len(other.grouping.names) < len(first.grouping.names) else first


def _check_choice(table: Table, column: Column, by: By, is_taken: bool) -> None:
    if by is By.TIME:
        check(table, column)
    name = quoted(column.name)
    if is_taken:
        raise UserError(f"{name} is chosen twice; choose different columns.")
    if by is By.TIME and column.has_words:
        raise UserError(f"{name} holds words, and --time needs dates, times or numbers.")
    if column.variety < 2:
        raise UserError(f"{name} is the same for every row, so nothing can be held out by it.")


def _grouped(column: Column, by: By, why: str) -> Grouped:
    if by is By.TIME:
        grouping = Grouping(by, column.name, is_date=column.kind is Kind.DATES)
        return Grouped(column, grouping, column.values, why)
    words, keys = _groups_of(column)
    return Grouped(column, Grouping(by, column.name, words), keys, why)
