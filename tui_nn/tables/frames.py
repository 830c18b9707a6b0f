"""Arrays and data frames as tables. Their own types decide, so nothing is guessed from text."""

import datetime
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import replace
from decimal import Decimal
from keyword import iskeyword
from numbers import Real
from typing import Any

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data import names
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.data.inputs import Inputs
from tui_nn.errors import UserError
from tui_nn.tables import gaps
from tui_nn.tables.gaps import Markers
from tui_nn.tables.guessing import text_column
from tui_nn.tables.input_values import input_values
from tui_nn.tables.options import ReadOptions, as_list
from tui_nn.tables.own_split import marks_split
from tui_nn.tables.table import (
    Cells,
    Column,
    Fault,
    Kind,
    Table,
    check_size,
    level_column,
    named,
    number_column,
)
from tui_nn.tables.values import as_numbers
from tui_nn.text import listing

Columns = list[tuple[str, Any]]  # each one's name and values


def as_table(data: object, options: ReadOptions) -> tuple[Table, ReadOptions]:
    """Take a frame, or a pair (X, y). A pair also says which column is the label."""
    if options.sheet or options.encoding:
        raise UserError("sheet and encoding are for files; leave them out.")
    markers = Markers.parse(options.missing)
    if _is_frame(data):
        return _table("the frame", _columns_of(data), markers), options
    if not (isinstance(data, tuple) and len(data) == 2):
        raise UserError(
            f"The data cannot be a {type(data).__name__}; give a preset's name, a path, "
            "a data frame, or a pair (X, y)."
        )
    inputs, labels = _split(data[0], "x"), _split(data[1], "y")
    if len(labels) != 1:
        raise UserError("y needs one label for each point, not a row of them.")
    table = _table("(X, y)", inputs + labels, markers)
    label = table.columns[-1].name
    if options.label not in (None, label):
        raise UserError(f"In a pair (X, y) the label is {label}; leave out label.")
    given = [column.name for column in table.columns[:-1] if not marks_split(column)]
    is_unsaid = not (options.x or options.y or options.project or options.inputs or options.ignore)
    if 0 < len(given) <= 2 and is_unsaid:  # so few are all meant, even one that counts up
        options = replace(options, inputs=as_list(given))
    return table, replace(options, label=label)


def as_rows(points: Any, inputs: Inputs, missing: str | None = None) -> Floats:
    """Return (points, inputs) to predict from. Whatever has names is read by them."""
    wanted = f"Each point needs a finite number for {listing(inputs.names, 'and')}."
    if inputs.is_wide:
        some = ", ".join(inputs.names[:4]) + ", ..." * (len(inputs.names) > 4)
        wanted = (
            f"Each point needs a value, or None, for each of {len(inputs.names)} inputs: {some}"
        )
    if (found := _named_columns(points, inputs)) is not None:
        places = {
            name: names.find(name, [heading for heading, _ in found]) for name in inputs.names
        }
        if absent := [name for name, place in places.items() if place is None]:
            raise UserError(f"The points have no {absent[0]}; add it, or give an array.")
        columns = [found[place][1] for place in places.values() if place is not None]
    else:
        array = _as_array(points)
        if array.ndim < 2:  # with one input, a plain list of values will do
            array = array.reshape((-1, 1) if len(inputs.columns) == 1 else (1, -1))
        may_have_others = inputs.fills_gaps and inputs.is_wide
        order = inputs.places_among(array.shape[1]) if array.ndim == 2 else None
        if order is None or not (may_have_others or len(order) == array.shape[1]):
            raise UserError(wanted)
        columns = [array[:, place] for place in order]
    if len({len(values) for values in columns}) > 1:
        raise UserError(wanted)
    in_training = Markers.parse(missing)
    in_numbers = in_training.for_new_numbers()
    markers = [
        in_training.for_new_words(c.words) if c.words else in_numbers for c in inputs.columns
    ]
    typed = named(inputs.names, map(_column, columns, markers))
    table = Table("the points", typed, np.arange(1, len(columns[0]) + 1))
    values = []
    for column, known, own in zip(typed, inputs.columns, markers, strict=True):
        if known.words:
            column = gaps.without(column, own.codes)
        may_be_refused = known.codes and not inputs.fills_gaps
        if may_be_refused and (is_code := np.isin(as_numbers(column).values, known.codes)).any():
            problem = 'was a gap in training; leave the point out, or train with missing="none"'
            raise table.refusal(column, Fault(is_code, problem))
        values.append(input_values(table, column, known))
    if not inputs.fills_gaps and np.isnan(values).any():
        raise UserError(wanted)
    return np.array(values).T


def _named_columns(points: Any, inputs: Inputs) -> Columns | None:
    """Take a frame, a row with names, or a list of such rows. Other points have no names."""
    if (row := _named_row(points, inputs)) is not None:
        return [(name, [value]) for name, value in row.items()]
    if _is_frame(points):
        return _columns_of(points)
    if isinstance(points, list | tuple) and points and _named_row(points[0], inputs):
        rows = [_named_row(point, inputs) or {} for point in points]
        return [(name, [row.get(name) for row in rows]) for name in rows[0]]
    return None


def _named_row(point: Any, inputs: Inputs) -> dict[str, Any] | None:
    """A dict, a Series or a named tuple may be one point. A Series may also be a column."""
    if hasattr(point, "_asdict"):
        # pandas gives a name such as _0 to a column whose own is no identifier.
        spare = [name for name in inputs.names if iskeyword(name) or not name.isidentifier()]
        row = {spare.pop(0) if spare and k[0] == "_" else k: v for k, v in point._asdict().items()}
    elif hasattr(point, "items") and not hasattr(point, "columns"):
        row = {str(name): value for name, value in point.items()}
    else:
        return None
    if isinstance(point, Mapping):
        return None if any(map(np.ndim, row.values())) else row
    has_an_input = not set(map(names.key, row)).isdisjoint(map(names.key, inputs.names))
    has_words = hasattr(point, "items") and not all(name.isdecimal() for name in row)
    return row if has_an_input or (has_words and len(inputs.columns) > 1) else None


def _is_frame(data: object) -> bool:
    """A frame from pandas, Polars or Arrow will do, and so will a dict of columns."""
    is_structured = isinstance(data, np.ndarray) and data.dtype.names is not None
    return is_structured or isinstance(data, Mapping) or "columns" in dir(data)


def _columns_of(frame: Any) -> Columns:
    if hasattr(type(frame), "collect"):
        raise UserError("The frame is lazy; call its collect() first.")
    if hasattr(frame, "items"):
        return [(str(name), values) for name, values in frame.items()]
    if isinstance(frame, np.ndarray):
        return [(name, frame[name]) for name in frame.dtype.names or ()]
    columns = [(name, frame[name]) for name in getattr(frame, "column_names", frame.columns)]
    return [(name, v if np.ndim(v) == 1 else list(map(str, v))) for name, v in columns]  # nested


def _split(values: Any, letter: str) -> Columns:
    if _is_frame(values):
        return _columns_of(values)
    array = _as_array(values)
    if array.ndim == 1:
        return [(str(getattr(values, "name", None) or letter), values)]
    if array.ndim != 2:
        raise UserError(f"{letter.replace('x', 'X')} needs a row for each point.")
    if array.shape[1] == 1:
        return [(letter, array[:, 0])]
    return [(f"{letter}{number}", column) for number, column in enumerate(array.T, 1)]


def _as_array(values: Any) -> "np.typing.NDArray[Any]":
    """Left to itself, NumPy would turn a list's numbers into text beside one word."""
    if hasattr(values, "recordmask"):
        return np.array(values.tolist(), dtype=object)  # with None for each masked value
    return np.asarray(values) if hasattr(values, "__array__") else np.array(values, dtype=object)


def _table(name: str, columns: Columns, markers: Markers) -> Table:
    if any(_as_array(values).ndim != 1 for _, values in columns):
        raise UserError(f"Each column of {name} needs one value for each point.")
    lengths = sorted({len(values) for _, values in columns})
    if len(lengths) > 1:
        raise UserError(f"The columns of {name} differ in length: {lengths[0]} and {lengths[-1]}.")
    if not lengths or not lengths[0]:
        raise UserError(f"There are no rows in {name}; give one for each point.")
    check_size(name, lengths[0], len(columns), lengths[0] * len(columns))
    listed = Markers(markers.listed or ())  # no text is a gap unless the user says so
    typed = named([name for name, _ in columns], [_column(v, listed) for _, v in columns])
    return Table(name, gaps.without_codes(typed, markers), np.arange(1, lengths[0] + 1))


def _column(values: Any, markers: Markers) -> Column:
    declared = str(getattr(values, "dtype", getattr(values, "type", ""))).lower()
    is_categories = declared.startswith(("categor", "enum", "dictionary"))
    array = _as_array(values)
    if array.dtype.kind == "m":  # a length of time is a number of days
        array = array / np.timedelta64(1, "D")
    if array.dtype.kind in "iuf" and not is_categories:
        numbers, cells = array.astype(float), Cells(array)
        if "int" in declared and array.dtype.kind == "f":  # whole numbers with gaps among them
            cells = Cells([n if n != n else int(n) for n in numbers.tolist()])
        return number_column(numbers, cells)

    cells = Cells(array if array.dtype != object else _hashable(array.tolist()))
    level_of = [None if _is_gap(value, markers) else value for value in cells.distinct[0]]
    level_of = [v.item() if isinstance(v, np.number | np.bool | np.str_) else v for v in level_of]
    level_of = [
        v / datetime.timedelta(1) if isinstance(v, datetime.timedelta) else v for v in level_of
    ]
    levels = [level for level in level_of if level is not None]
    if is_categories or all(isinstance(level, bool) for level in levels):
        return level_column(Kind.CATEGORIES, cells, level_of)
    if all(isinstance(level, datetime.date | np.datetime64) for level in levels):
        return level_column(Kind.DATES, cells, level_of)
    if 2 * sum(map(_is_number, levels)) > len(levels) and not _repeats_a_word(cells, levels):
        return _objects_as_numbers(cells, level_of)
    return text_column(cells, level_of)


def _objects_as_numbers(cells: Cells, level_of: list[Any]) -> Column:
    places = cells.distinct[1]
    numbers = np.array([float(level) if _is_number(level) else np.nan for level in level_of])
    is_word = np.array([level is not None and not _is_number(level) for level in level_of])
    problem = "is not a number; correct it, or make it None"
    return number_column(numbers[places], cells, [Fault(is_word[places], problem)])


def _repeats_a_word(cells: Cells, levels: list[Any]) -> bool:
    """Among a few numbers, a word that repeats is a class (1, 2, other); a lone one is a typo."""
    counts = Counter(cells.given) if len(levels) <= MAX_CLASSES else Counter()
    return any(counts[level] > 1 for level in levels if not _is_number(level))


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal)


def _is_gap(value: Any, markers: Markers) -> bool:
    """NaN and NaT differ from themselves, and pandas's NA cannot even say whether it does."""
    if isinstance(value, str):
        return value.strip().lower() in markers.among_words
    if markers.codes and _is_number(value) and value in markers.codes:
        return not isinstance(value, bool)
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _hashable(values: list[Any]) -> list[Any]:
    """A frame's cell may hold a list, which is then no more than a note."""
    if all(issubclass(kind, Hashable) for kind in set(map(type, values))):
        return values
    return [value if isinstance(value, Hashable) else str(value) for value in values]
