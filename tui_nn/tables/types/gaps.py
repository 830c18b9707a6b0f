"""What counts as a missing value: markers such as NA, and codes such as -999."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from tui_nn.arrays import Bools, Floats
from tui_nn.tables.cells import MISSING, MISSING_NUMBER, UNSAVED, Cells, number_name, quoted
from tui_nn.tables.options import from_list, is_none
from tui_nn.tables.spellings import to_number
from tui_nn.tables.table import Column, RawColumn
from tui_nn.text import some_of

HOW_TO_CHANGE = "--missing lists the markers, or none"
_NINES = re.compile(r"-9|-?9+[6-9]|-9+\.\d+|999+\.9+")  # 99, 998, -999, -999.25 and 999.9
_ONE_DIGIT_REPEATED = re.compile(r"(\d)\1\1+")
_ENOUGH_VALUES = 10  # to tell that a number such as -200 or 777 lies outside them
_EXTREMES = 3  # a column may have several codes, as surveys have 97, 98 and 99


@dataclass(frozen=True)
class Markers:
    """What marks a gap, in lower case: the usual markers, or else those that are listed."""

    among_words: frozenset[str] = MISSING
    among_numbers: frozenset[str] = MISSING_NUMBER
    is_listed: bool = False

    @classmethod
    def parse(cls, text: str | None) -> "Markers":
        """Read the value of `--missing`."""
        if text is None:
            return cls()
        listed = [] if is_none(text) else from_list(text.lower())
        markers = frozenset({"", UNSAVED.lower(), *listed})
        return cls(markers, markers, is_listed=True)

    def in_source(self, column: RawColumn) -> "Markers":
        """A source with types has gaps of its own, so its text is none unless it is listed."""
        return self if column.is_untyped or self.is_listed else Markers.parse("")

    def in_new_rows(self) -> "Markers":
        """Among the numbers to predict from, the usual markers can be nothing but gaps."""
        return replace(self, among_numbers=self.among_numbers | MISSING_NUMBER)

    @property
    def codes(self) -> set[float]:
        numbers = set()
        for marker in self.among_numbers - {"true", "false"}:
            with suppress(ValueError):
                numbers.add(to_number(marker))
        return set(filter(math.isfinite, numbers))


def without_codes(columns: Sequence[Column], markers: Markers) -> list[Column]:
    """Make gaps of the listed numbers or, if there is no list, of those that are plainly codes."""
    numeric = [column for column in columns if column.is_numeric]
    found = {
        column: markers.codes if markers.is_listed else _codes_in(column) for column in numeric
    }
    # A table keeps to its code, so in its other columns that need not repeat, nor lie as far out.
    for code in {code for codes in found.values() for code in codes if code < 0 or code >= 999}:
        for column, codes in found.items():
            others = column.distinct[~np.isin(column.distinct, [code, *codes])]
            is_apart = len(others) and _distance(code, others) > np.ptp(others) / 20
            if is_apart and code in column.distinct:
                codes.add(code)
    return [_without(column, found[column]) if found.get(column) else column for column in columns]


def _without(column: Column, codes: set[float]) -> Column:
    values = np.where(np.isin(column.values, list(codes)), np.nan, column.values)
    return replace(column, values=values, form=replace(column.form, codes=tuple(sorted(codes))))


def described(gaps: Iterable[tuple[RawColumn, Bools]]) -> str:
    """Say what marks the gaps in some columns' rows, as in `"NA" under region`."""
    columns_by_markers: dict[str, list[str]] = {}
    for column, rows in gaps:
        if markers := list(dict.fromkeys(map(_marker_name, markers_in(column.cells, rows)))):
            columns_by_markers.setdefault(some_of(markers, 4, "or"), []).append(column.name)
    parts = [f"{marks} under {some_of(them, 4)}" for marks, them in columns_by_markers.items()]
    return some_of(parts, 4) if parts else ""


def markers_in(cells: Cells, rows: Bools) -> list[object]:
    return cells.take(np.flatnonzero(rows)).distinct[0]


def _marker_name(cell: object) -> str:
    if isinstance(cell, int | float) and not math.isnan(cell):
        return number_name(cell)
    if not isinstance(cell, str):
        return "no value"
    return {"": "an empty cell", UNSAVED: "a formula with no saved value"}.get(cell) or quoted(cell)


def _codes_in(column: Column) -> set[float]:
    """Find the values that repeat far outside all the others. Zero is never one."""
    distinct = column.distinct
    if len(distinct) < 3:
        return set()
    ends = {*distinct[:_EXTREMES].tolist(), *distinct[-_EXTREMES:].tolist()}
    has_many = len(distinct) > _ENOUGH_VALUES
    suspects = {value for value in ends if _is_nines(value) or (has_many and _is_round(value))}
    others = distinct[~np.isin(distinct, list(suspects))] if suspects else distinct
    if len(others) < 2:
        return set()

    spread = others[-1] - others[0]
    codes = {value for value in suspects if _distance(value, others) > 2 * spread}
    if not (has_many or spread == len(others) - 1 >= 4):  # 99 may be a class, or a price
        codes = {value for value in codes if value < 0 or value >= 999}
    for value in filter(_is_nines, suspects):  # real values may spread wider than this code
        is_apart = _distance(value, others) > spread / 2 and value <= -999
        if is_apart or (value <= -99 and others[0] >= 0):
            codes.add(value)
    if len(others) > _ENOUGH_VALUES:  # any number will do if it is remote enough, as 32767 may be
        for value, rest in ((others[0], others[1:]), (others[-1], others[:-1])):
            if value and _distance(value, rest) > 10 * (rest[-1] - rest[0]):
                codes.add(float(value))
    return {code for code in codes if np.count_nonzero(column.values == code) > 1}


def _is_round(value: float) -> bool:
    is_repetitive = _ONE_DIGIT_REPEATED.fullmatch(number_name(value)) is not None
    return is_repetitive or (value <= -50 and value % 1 == 0)


def _is_nines(value: float) -> bool:
    return (value == -9 or abs(value) > 90) and bool(_NINES.fullmatch(number_name(value)))


def _distance(value: float, ordered: Floats) -> float:
    """Say how far the value lies outside these numbers. It is not above 0 for one among them."""
    return float(max(ordered[0] - value, value - ordered[-1]))
