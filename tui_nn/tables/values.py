"""A column in the form that its job needs: as numbers, or as classes."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.inputs import OTHER
from tui_nn.tables import spellings
from tui_nn.tables.gaps import Markers
from tui_nn.tables.guessing import read_numbers
from tui_nn.tables.spellings import quoted
from tui_nn.tables.table import Cells, Column, Fault, Kind, Table
from tui_nn.text import plain


class Classes(NamedTuple):
    """A column's different values, in order, and each row's place among them."""

    names: tuple[str, ...]
    given: tuple[object, ...]  # the same, in the types that their source gave
    places: Floats  # NaN for a gap


def as_numbers(column: Column) -> Column:
    """Categories and text can serve as numbers where they spell them, as 1, 2 and 3 do."""
    if column.kind is Kind.NUMBERS:
        return column
    texts = [*map(str, column.levels), ""]
    places = np.nan_to_num(column.values, nan=len(column.levels)).astype(np.int64)
    cells = Cells(texts).take(places)
    numbers = read_numbers(cells, "", Markers() if column.is_guessed else Markers(()))
    faults = (*column.faults, *numbers.faults)
    return Column(Kind.NUMBERS, numbers.values, column.cells, faults=faults, name=column.name)


def as_classes(column: Column) -> Classes:
    """Numbers are in numeric order, and words in alphabetical order."""
    rows = np.flatnonzero(~np.isnan(column.values))
    if column.kind is Kind.NUMBERS:
        levels, places = _number_levels(column, rows)
    else:
        levels, places = _word_levels(column, rows)

    names = [_name(level) for level in levels]
    alike = Counter(map(str.strip, names))  # as the number 1 and the text "1" would be
    names = [
        plain(repr(v)) if alike[n.strip()] > 1 else n for n, v in zip(names, levels, strict=True)
    ]
    every_place = np.full(len(column.values), np.nan)
    every_place[rows] = places
    given = spellings.typed_names(names, column.kind is Kind.NUMBERS) if column.is_guessed else None
    return Classes(tuple(names), given or tuple(levels), every_place)


def _number_levels(column: Column, rows: Ints) -> tuple[list[Any], Ints]:
    """Spelling tells classes apart, as in 1.1 and 1.10, except that 1, 1.0 and +1 are one."""
    cells, places = column.cells.distinct
    places = places[rows]
    counts = np.bincount(places, minlength=len(cells))
    numbers = np.zeros(len(cells))
    numbers[places] = column.values[rows]

    key_of = {
        at: (numbers[at], re.sub(r"^[-+]|[.,]0*$", "", str(cells[at])))
        for at in np.flatnonzero(counts).tolist()
    }
    commonest: dict[tuple[float, str], Any] = {}
    for at in sorted(key_of, key=lambda at: (-counts[at], len(str(cells[at])))):
        commonest.setdefault(key_of[at], cells[at])
    rank_of = {key: rank for rank, key in enumerate(sorted(commonest))}
    ranks = np.array([rank_of[key_of[at]] if at in key_of else -1 for at in range(len(cells))])
    return [commonest[key] for key in rank_of], ranks[places]


def _word_levels(column: Column, rows: Ints) -> tuple[list[Any], Ints]:
    places = column.values[rows].astype(np.int64)
    used = np.flatnonzero(np.bincount(places))
    used = used[_order([column.levels[at] for at in used.tolist()])]
    ranks = np.zeros(len(column.levels), np.int64)
    ranks[used] = range(len(used))
    return [column.levels[at] for at in used.tolist()], ranks[places]


def _order(levels: list[Any]) -> list[int]:
    def alphabetical(at: int) -> tuple[str, str]:
        return str(levels[at]).casefold(), str(levels[at])

    order = sorted(range(len(levels)), key=alphabetical)
    if all(isinstance(level, str) for level in levels):
        numbers = [spellings.to_number(level, ".") for level in levels[:100]]
        are_numbers = len(numbers) == len(levels) and None not in numbers
        return sorted(order, key=lambda at: numbers[at] or 0) if are_numbers else order
    try:
        return sorted(order, key=lambda at: levels[at])
    except TypeError:  # they are of several types
        return order


def _name(level: object) -> str:
    return spellings.number_name(level) if isinstance(level, float) else plain(str(level))


def places_among(table: Table, column: Column, words: Sequence[str], allows_others: bool) -> Floats:
    """Return each cell's place among an input's words. Of two, 0 and 1 will do for the words."""
    place_of = {} if allows_others or len(words) > 2 else {"0": 0, "1": 1}
    place_of |= {word.casefold(): at for at, word in enumerate(words)}
    place_of |= {word: at for at, word in enumerate(words)}
    cells, places = column.cells.distinct

    def place(cell: object) -> float:
        text = spellings.to_name(cell.strip()) if isinstance(cell, str) else _name(cell)
        forms = text, _name(cell).strip(), text.casefold()
        return next((place_of[form] for form in forms if form in place_of), np.nan)

    found = np.array(list(map(place, cells)), dtype=float)[places]
    is_filled = np.any([~np.isnan(column.values), *(fault.rows for fault in column.faults)], axis=0)
    if allows_others:
        return np.where(is_filled & np.isnan(found), OTHER, found)
    if column.kind is Kind.NUMBERS:  # a point may lie between two words
        found = np.where(np.isnan(found), column.values, found)
    if (is_new := is_filled & np.isnan(found)).any():
        problem = f"is new to the network; write {' or '.join(map(quoted, words))}"
        raise table.refusal(column, Fault(is_new, problem))
    return np.asarray(found, dtype=float)
