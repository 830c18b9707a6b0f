"""A column's cells as their source has them, and what a cell looks like at a glance."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from arro3.core import Array, DataType, dictionary_dictionary, dictionary_indices

from tui_nn.arrays import Floats, Ints
from tui_nn.tables.spellings import CLOCK, DIGITS, NUMBER
from tui_nn.text import plain, shortened

UNSAVED = "#UNSAVED!"  # what stands in a workbook's cell for a formula with no saved value
# These are gaps in any column. The further gaps among numbers would make good class names.
MISSING = frozenset(
    {"", "?", "na", "n/a", "<na>", "nan", "null"}
    | {"#n/a", "#div/0!", "#num!", "#ref!", "#value!", "#name?", "#null!", UNSAVED.lower()}
)
MISSING_NUMBER = MISSING | {"-", ".", "none"}

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(\d{4}-\d\d|\d{1,4}([-/.])\d\d?\2\d{1,4}"
    rf"|(\d\d?[- ])?{_MONTH}[- ]\d+(,? \d+)?)([ T].*)?",
    re.IGNORECASE,
)
_UNIT_WORD = r"(°|[^\W\d_])([^\W\d_]|[/²³.])*"
_WITH_UNIT = re.compile(rf"[-+−]?(?=[.\d]){DIGITS}\s?(?P<unit>((sq|cu|fl)\.? )?{_UNIT_WORD})")
_FORMULA = re.compile(r"'*[-+=@]")


class Cells:
    """A column of Python's or NumPy's own values."""

    def __init__(self, given: Any) -> None:
        is_array = isinstance(given, np.ndarray)
        self._given: Any = given if is_array else np.fromiter(given, object, len(given))

    def __len__(self) -> int:
        return len(self._given)

    def __getitem__(self, row: int) -> Any:
        return self.take(np.array([row])).tolist()[0]

    def tolist(self) -> list[Any]:
        return list(self._given.tolist())

    def take(self, rows: Ints) -> "Cells":
        return Cells(self._given[rows])

    @cached_property
    def distinct(self) -> tuple[list[Any], Ints]:
        """The different cells, and each row's place among them."""
        if self._given.dtype == object:
            return _distinct(self.tolist())
        values = np.unique(self._given)
        return values.tolist(), np.searchsorted(values, self._given)

    @cached_property
    def plain_numbers(self) -> Floats:
        """The numbers that can be had at once, with NaN for any cell that needs a closer look."""
        kind = self._given.dtype.kind
        is_plain = kind == "O" and set(map(type, self._given)) <= {float, type(None)}
        return (
            self._given.astype(float) if is_plain or kind in "iuf" else np.full(len(self), np.nan)
        )


class TextCells(Cells):
    """A column of a text file. Arrow holds it, so that a long one needs no Python for each cell."""

    def __init__(self, given: Any) -> None:
        self._given = given if isinstance(given, Array) else Array(given, DataType.string())

    def tolist(self) -> list[Any]:
        return [cell.strip() if cell else "" for cell in self._given.to_pylist()]

    def take(self, rows: Ints) -> "Cells":
        return TextCells(self._given.take(np.ascontiguousarray(rows)))

    @cached_property
    def distinct(self) -> tuple[list[Any], Ints]:
        encoded = self._given.cast(DataType.dictionary(DataType.int32(), DataType.string()))
        texts = TextCells(dictionary_dictionary(encoded)).tolist()
        indices = _as_floats(dictionary_indices(encoded))
        if self._given.null_count:  # Arrow reads an empty cell as null
            indices = np.nan_to_num(indices, nan=len(texts))
            texts.append("")
        distinct, places = _distinct(texts)  # some may have differed only by their padding
        return distinct, places[indices.astype(np.int64)]

    @cached_property
    def plain_numbers(self) -> Floats:
        return _as_floats(self._given.cast(DataType.float64()))


def _as_floats(array: Array) -> Floats:
    return np.array(array.to_pylist() if array.null_count else array.to_numpy(), float)


def _distinct(values: Sequence[Any]) -> tuple[list[Any], Ints]:
    place_of = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return list(place_of), np.fromiter(map(place_of.get, values), np.int64, len(values))


def looks_numeric(cell: str) -> bool:
    """Say whether this is a number in some country's spelling: 1.5, 1,5, $1,234.50 or 13%."""
    return NUMBER.fullmatch(cell) is not None


def looks_like_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None


def looks_like_time(cell: str) -> bool:
    return CLOCK.fullmatch(cell) is not None


def unit_of(cell: str) -> str:
    """Return the `CC` of `998 CC`, and nothing for any other kind of cell."""
    return match["unit"] if (match := _WITH_UNIT.fullmatch(cell)) else ""


SHAPES: dict[str, Callable[[str], object]] = {
    "number": looks_numeric,
    "date": looks_like_date,
    "time": looks_like_time,
    "number with a unit": unit_of,
}


def shape_of(cell: str) -> str:
    """Know a number, a date or a time, which a column's name seldom is. A word has no shape."""
    if not any(map(str.isdigit, cell)):
        return ""
    return next((name for name, has_shape in SHAPES.items() if has_shape(cell)), "")


def count_numbers(cells: Iterable[str]) -> int:
    return sum(map(looks_numeric, cells))


def number_name(number: float) -> str:
    """Write a number in full, and a whole one without its point."""
    return repr(float(number) + 0.0).removesuffix(".0")


def to_name(cell: object) -> str:
    """Give printable text, without an apostrophe that only marks it as text."""
    if not isinstance(cell, str):
        return number_name(cell) if isinstance(cell, float) else plain(str(cell))
    rest = cell.removeprefix("'")
    is_only_a_mark = _FORMULA.match(cell) or (rest and rest.lower() in MISSING)
    return plain(rest if is_only_a_mark else cell)


def from_name(name: str) -> str:
    """Give printable text that a spreadsheet will show, and not run as a formula."""
    is_formula = _FORMULA.match(name.lstrip()) and not looks_numeric(name)
    return plain(f"'{name}" if is_formula else name)


def quoted(cell: object) -> str:
    """Give a cell as a message shows it."""
    return f'"{plain(shortened(str(cell)))}"'
