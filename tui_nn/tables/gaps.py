"""What counts as a missing value: markers such as NA, and codes such as -999."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tui_nn.arrays import Bools, Floats
from tui_nn.tables import spellings
from tui_nn.tables.table import Column, Kind
from tui_nn.text import listing

NO_MARKERS = "none"
HOW_TO_CHANGE = f" (--missing lists the markers, or {NO_MARKERS})"
_NINES = re.compile(r"-9|-?9+[6-9]|-9+\.\d+|999+\.9+")  # 99, 998, -999, -999.25 and 999.9
_ONE_DIGIT_REPEATED = re.compile(r"(\d)\1\1+")
_ENOUGH_VALUES = 10  # to tell that a number such as -200 or 777 lies outside them
_EXTREMES = 3  # a column may have several codes, as surveys have 97, 98 and 99


@dataclass(frozen=True)
class Markers:
    """The cells that are gaps: the usual ones, or else the empty one and those that are listed."""

    listed: tuple[str, ...] | None = None

    @classmethod
    def parse(cls, text: str | None) -> "Markers":
        """Read the value of `--missing`."""
        if text is None:
            return cls()
        if text.strip().lower() == NO_MARKERS:
            return cls(())
        return cls(tuple(marker.strip() for marker in text.split(",")))

    @cached_property
    def among_words(self) -> frozenset[str]:
        """They are in lower case, as are those among numbers."""
        if self.listed is None:
            return spellings.MISSING
        return frozenset({"", spellings.UNSAVED.lower(), *map(str.lower, self.listed)})

    @property
    def among_numbers(self) -> frozenset[str]:
        return spellings.MISSING_NUMBER if self.listed is None else self.among_words

    @cached_property
    def codes(self) -> set[float]:
        """Infinity can be listed only as text, since a saved run cannot hold it as a number."""
        numbers = (spellings.to_number(marker, ".") for marker in self.listed or ())
        return {number for number in numbers if number is not None and math.isfinite(number)}

    def for_new_numbers(self) -> "Markers":
        """In a row to predict from, the usual markers can be nothing but gaps, listed or not."""
        return Markers(tuple(self.among_numbers | spellings.MISSING_NUMBER))

    def for_new_words(self, learnt: Iterable[str]) -> "Markers":
        """In a row to predict from, a marker that was learnt as a word stays a word."""
        return Markers(tuple(self.among_words - {word.strip().lower() for word in learnt}))


def without_codes(columns: Sequence[Column], markers: Markers) -> tuple[Column, ...]:
    """Make gaps of the listed numbers or, if there is no list, of those that are plainly codes."""
    if markers.listed is not None:
        return tuple(without(column, markers.codes) for column in columns)
    found = {c: _codes_in(c) | set(c.codes) for c in columns if c.kind is Kind.NUMBERS}
    # A table keeps to its code, so in its other columns that need not repeat, nor lie as far out.
    for code in {code for codes in found.values() for code in codes if code < 0 or code >= 999}:
        for column, codes in found.items():
            others = column.distinct[~np.isin(column.distinct, [code, *codes])]
            if len(others) and _distance(code, others) > np.ptp(others) / 20:
                codes.add(code)
    return tuple(without(column, found.get(column, set())) for column in columns)


def without(column: Column, codes: set[float]) -> Column:
    if column.kind is not Kind.NUMBERS or not codes:
        return column
    is_code = np.isin(column.values, list(codes))
    present = tuple(np.unique(column.values[is_code]).tolist())
    values = np.where(is_code, np.nan, column.values)
    return replace(column, values=values, codes=(*column.codes, *present))


def named(columns: Sequence[Column], rows: Bools) -> str:
    """Name what marks the gaps in these rows, as in `"NA" under region`, and how to change that."""
    columns_by_markers: dict[str, list[str]] = {}
    for column in columns:
        cells = column.cells.take(np.flatnonzero(rows & np.isnan(column.values))).tolist()
        if markers := list(dict.fromkeys(map(_marker_name, cells))):
            columns_by_markers.setdefault(_some(markers), []).append(column.name)
    parts = [f"{markers} under {_some(them)}" for markers, them in columns_by_markers.items()]
    if not parts:
        return ""
    is_text = any(column.is_guessed or column.codes for column in columns)
    return _some(parts) + HOW_TO_CHANGE * is_text


def _marker_name(cell: object) -> str:
    if isinstance(cell, int | float) and not math.isnan(cell):
        return spellings.number_name(cell)
    if not isinstance(cell, str):
        return "a gap"
    words = {"": "an empty cell", spellings.UNSAVED: "a formula with no saved value"}
    return words.get(cell) or spellings.quoted(cell)


def _some(words: list[str]) -> str:
    return listing(words if len(words) <= 4 else [*words[:3], f"{len(words) - 3} more"])


def _codes_in(column: Column) -> set[float]:
    """Find the values that repeat far outside all the others. Zero is never one."""
    distinct = column.distinct
    if len(distinct) < 3 or not np.isfinite(distinct[[0, -1]]).all():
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
    is_repetitive = _ONE_DIGIT_REPEATED.fullmatch(spellings.number_name(value)) is not None
    return is_repetitive or (value <= -50 and value % 1 == 0)


def _is_nines(value: float) -> bool:
    return (value == -9 or abs(value) > 90) and bool(_NINES.fullmatch(spellings.number_name(value)))


def _distance(value: float, ordered: Floats) -> float:
    """Say how far the value lies outside these numbers. It is not above 0 for one among them."""
    return float(max(ordered[0] - value, value - ordered[-1]))
