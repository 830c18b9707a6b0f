"""A column's different values as categories: their names, their order, and each row's."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.tables.cells import Cells, TextCells, looks_numeric, number_name, to_name
from tui_nn.tables.spellings import is_gap, to_number
from tui_nn.tables.table import Categories, Kind, RawColumn
from tui_nn.tables.types.gaps import Markers
from tui_nn.text import plain

MOST_CATEGORIES = 5 * MAX_CLASSES


def zeros_where_filled(cells: Cells, markers: Markers) -> Floats:
    """Words have no values to be ordered by, but they do have gaps."""
    distinct, places = cells.distinct
    return np.array([np.nan if is_gap(c, markers.among_words) else 0.0 for c in distinct])[places]


def find_categories(column: RawColumn, values: Floats) -> Categories:
    """Gather the cells whose `values` are no gaps. Each category takes its commonest spelling."""
    cells, places = column.cells.distinct
    is_filled = ~np.isnan(values)
    counts = np.bincount(places[is_filled], minlength=len(cells))
    value_of = np.zeros(len(cells))
    value_of[places[is_filled]] = values[is_filled]
    used = np.flatnonzero(counts).tolist()

    levels = list(map(to_name, cells)) if column.is_untyped else cells
    is_exact = not column.is_untyped or column.declared is Kind.CATEGORIES
    is_exact |= len(used) > MOST_CATEGORIES
    keys = {at: (value_of[at], levels[at] if is_exact else _key(levels[at])) for at in used}
    if not is_exact:
        used.sort(key=lambda at: (-counts[at], len(levels[at])))
    commonest = {keys[at]: levels[at] for at in reversed(used)}
    ordered = _in_order(commonest)
    rank_of = {key: rank for rank, key in enumerate(ordered)}
    ranks = np.array([rank_of.get(keys.get(at, (0, None)), np.nan) for at in range(len(cells))])

    given = tuple(commonest[key] for key in ordered)
    names = given if column.is_untyped else _names(given)
    if column.is_untyped:
        may_be_numbers = isinstance(column.cells, TextCells) or not isinstance(cells[0], str)
        given = typed_names(names, may_be_numbers or bool(value_of.any()))
    return Categories(names, given, np.where(is_filled, ranks[places], np.nan))


def _key(name: str) -> Hashable:
    """Cat is cat, and 1.0 is +1. But 1.10 is not 1.1, and short codes such as Aa and AA differ."""
    if looks_numeric(name):
        return re.sub(r"^\+|[.,]0*$", "", name)
    return name if len(name) <= 2 else name.casefold()


def _in_order(level_of: dict[tuple[Any, Any], Any]) -> list[tuple[Any, Any]]:
    """Numbers are in numeric order, and words in alphabetical order."""
    keys = sorted(level_of, key=lambda key: (key[0], str(key[1]).casefold(), str(level_of[key])))
    with suppress(TypeError, ValueError):
        if not all(isinstance(level, str) for level in level_of.values()):
            return sorted(keys, key=lambda key: level_of[key])
        if not any(value for value, _ in keys):
            return sorted(keys, key=lambda key: to_number(level_of[key]))
    return keys


def _names(levels: Sequence[object]) -> tuple[str, ...]:
    """A frame may have values that print alike, such as "a" and "a ". Those are spelt out."""
    names = [number_name(v) if isinstance(v, float) else plain(str(v)) for v in levels]
    alike = Counter(map(str.strip, names))
    pairs = zip(names, levels, strict=True)
    return tuple(plain(repr(level)) if alike[name.strip()] > 1 else name for name, level in pairs)


def typed_names(names: Sequence[str], may_be_numbers: bool = True) -> tuple[object, ...]:
    """Give classes as the numbers or booleans that they spell, unless a spelling would be lost."""
    if len(names) == 2 and sorted(name.lower() for name in names) == ["false", "true"]:
        return tuple(name.lower() == "true" for name in names)
    for number_type in (int, float) if may_be_numbers else ():
        with suppress(ValueError):
            numbers = tuple(map(number_type, names))
            pairs = zip(names, numbers, strict=True)
            if all(name.removeprefix("+") in (repr(n), number_name(n)) for name, n in pairs):
                return numbers
    return tuple(names)
