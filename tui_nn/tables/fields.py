"""Which jobs each column of a table could do."""

import math
import re
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tui_nn.arrays import Floats, is_constant
from tui_nn.data import names
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.tables.dates import read_dates
from tui_nn.tables.own_split import marks_split
from tui_nn.tables.spellings import count_numbers, looks_numeric
from tui_nn.tables.table import Column, Kind, Table
from tui_nn.tables.values import as_classes

_TOTAL = re.compile(r"\b(totals?|sum|average|mean)\b", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Field:
    """A column, and what its values and its name say about it."""

    column: Column
    filled: int  # how many cells are not gaps
    kinds: int  # how many different values they hold
    is_classes: bool = False  # a few values that repeat
    is_id: bool = False  # called an id, and hardly repeating
    is_split: bool = False  # it marks the test rows
    counts_up: bool = False  # by one from row to row, as row numbers do, but so do years

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_numeric(self) -> bool:
        return self.column.kind is Kind.NUMBERS

    @property
    def is_dates(self) -> bool:
        return self.column.kind is Kind.DATES

    @property
    def is_readable(self) -> bool:
        return not self.column.faults

    @property
    def is_free_text(self) -> bool:
        """Names and notes hardly repeat."""
        repeats = self.is_classes or self.filled >= 1.5 * self.kinds
        return not self.is_numeric and not repeats

    @property
    def spells_numbers(self) -> bool:
        """Say whether it holds categories such as 1, 2 and 3, which can stand for those numbers."""
        levels = self.column.levels
        return bool(levels) and all(looks_numeric(str(level)) for level in levels)

    @property
    def is_mostly_numbers(self) -> bool:
        sample = [str(level) for level in self.column.levels[:MAX_CLASSES]]
        return 2 * count_numbers(sample) > len(sample)

    @property
    def is_data(self) -> bool:
        """Whether it holds varying numbers or classes, and does not just identify the row."""
        varies = self.kinds > 1 or not self.is_readable
        return varies and not (self.is_id or self.is_split) and (self.is_numeric or self.is_classes)

    @property
    def flaw(self) -> str:
        """Say why it would make a poor input, if it would."""
        if self.is_id:
            return "ids"
        if not self.is_readable:
            return self.column.contents
        if self.kinds <= 1:
            return "constant" if self.kinds else "empty"
        if self.is_dates:
            return read_dates(self.column).problem
        is_few_words = self.kinds <= MAX_CLASSES or self.filled >= 5 * self.kinds
        if self.is_numeric or (is_few_words and self.kinds < self.filled):
            return ""
        return "numbers kept as text" if self.is_mostly_numbers else "free text"

    @property
    def names_rows(self) -> bool:
        """Say whether it tells the rows apart, as an id, a name or a ticket's number does."""
        return self.flaw in ("ids", "free text", "numbers kept as text")


class Survey(NamedTuple):
    """A table's fields, without any last row of totals."""

    table: Table
    fields: list[Field]
    total_line: int | None


_surveys: WeakKeyDictionary[Table, Survey] = WeakKeyDictionary()


def survey(table: Table) -> Survey:
    """Look at every column once, and remember the outcome for as long as the table lives."""
    if table not in _surveys:
        has_totals = _ends_in_totals(table)
        body = (
            table.take(np.arange(len(table) - 1)) if has_totals else replace(table)
        )  # or it would never die
        total_line = int(table.lines[-1]) if has_totals else None
        fields = list(map(describe, body.columns))
        if len(fields) > 3:  # among fewer, such a column is likelier to be meant
            fields = [
                replace(f, is_id=f.is_id or _looks_like_ids(f, f is fields[0])) for f in fields
            ]
        _surveys[table] = Survey(body, fields, total_line)
    return _surveys[table]


def describe(column: Column) -> Field:
    distinct = column.distinct
    kinds, filled, is_split = len(distinct), len(column.ordered), marks_split(column)
    if column.kind is not Kind.NUMBERS:
        is_classes = column.kind is Kind.CATEGORIES and 1 < kinds <= MAX_CLASSES
        return Field(column, filled, kinds, is_classes, _is_id(column, kinds, filled), is_split)

    is_whole = not column.faults and bool((distinct == distinct.round()).all())
    needed = _repeats_needed(column, distinct) if is_whole else 5
    if kinds > 1 and not column.faults and is_constant(distinct):
        kinds = 1
    elif column.is_guessed and 0 < kinds <= MAX_CLASSES:
        spellings = as_classes(column).names
        kinds = len(spellings)
        if any(re.fullmatch(r"0\d+", spelling) for spelling in spellings):  # only codes are padded
            needed = min(needed, 1.5)
    is_amount = column.is_amount or (names.suggests_amount(column.name) and kinds > 2)
    return Field(
        column,
        filled,
        kinds,
        is_classes=1 < kinds <= MAX_CLASSES and filled >= kinds * needed and not is_amount,
        is_id=is_whole and _is_id(column, kinds, filled),
        is_split=is_split,
        counts_up=is_whole and kinds == filled >= 4 and _counts_up(column.values),
    )


def _counts_up(values: Floats) -> bool:
    return bool((np.diff(values[~np.isnan(values)]) == 1).all())


def _repeats_needed(column: Column, distinct: Floats) -> float:
    """Codes such as 0, 1, 2 need repeat only a little to be classes. Ages do that by chance."""
    kinds = len(distinct)
    if kinds <= 2:
        return 1
    are_codes = distinct[0] in (0, 1) and np.ptp(distinct) == kinds - 1
    if is_called_label(column) and (are_codes or kinds <= 5):
        return 1.5
    if are_codes:
        return 1.5 if kinds <= 5 else 3
    is_a_scale = kinds > 6 and np.ptp(distinct) < 2 * kinds  # such as shoe sizes, 36 to 46
    return math.inf if is_a_scale and not is_called_label(column) else 5


def is_called_label(column: Column) -> bool:
    return names.stem(column.name) in names.LABEL or names.is_marked(column.name)


def _is_id(column: Column, kinds: int, filled: int) -> bool:
    is_called_id = column.heading is not None and names.suggests_row_numbers(column.heading)
    return is_called_id and kinds > min(filled / 2, MAX_CLASSES)


def _looks_like_ids(field: Field, is_first: bool) -> bool:
    """Ids are whole numbers that hardly repeat, with a name such as `customer_no`, or long ones."""
    distinct, heading = field.column.distinct, field.column.heading
    if not field.is_numeric or field.kinds < max(0.9 * field.filled, 20):
        return False
    is_hinted = names.suggests_code(heading) if heading else is_first and distinct[0] >= 1000
    return bool(is_hinted and (distinct == distinct.round()).all())


def _ends_in_totals(table: Table) -> bool:
    """The last row sums two columns, or says that it is a total and sums or averages one."""
    if len(table) < 4 or any(names.is_marked(column.name) for column in table.columns):
        return False
    is_named = any(
        _TOTAL.search(column.cell(len(table) - 1)) and column.values[-1] not in column.values[:-1]
        for column in table.columns
    )
    matches = 0
    for column in islice((c for c in table.columns if c.kind is Kind.NUMBERS and not c.faults), 12):
        above, total = column.values[:-1], column.values[-1]
        above = above[~np.isnan(above)]
        if np.count_nonzero(above) < (2 if is_named else 4):
            continue
        is_sum = math.isclose(total, above.sum(), rel_tol=1e-3)
        if is_named:
            matches += is_sum or math.isclose(total, above.mean(), rel_tol=1e-2)
        else:
            matches += is_sum and abs(total) > np.abs(above).max()
    return matches >= (1 if is_named else 2)
