"""Arrays, data frames, Parquet and JSON as layouts. Their own types decide, and none is guessed."""

import io
import json
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from keyword import iskeyword
from typing import Any

import numpy as np
from arro3.core import Table as ArrowTable
from arro3.io import read_parquet as parquet_batches
from numpy.typing import NDArray

from tui_nn.data import names
from tui_nn.data.inputs import Inputs
from tui_nn.errors import UserError
from tui_nn.tables.cells import Cells
from tui_nn.tables.layout.separators import split_lines
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.table import BLANK, MAX_MEGABYTES, Kind, Layout, RawColumn, check_size, named
from tui_nn.text import count, some_of

Columns = list[tuple[str, Any]]  # each one's name and values
_PLAIN_ARROW = "double", "int64", "int32", "<float64>", "<int64>", "<int32>"  # the types' endings
_BATCH_ROWS = 512
_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]|\s*\[\s*[\[\]]')


def layout_of_data(data: object, options: ReadOptions) -> tuple[Layout, ReadOptions]:
    """Take a frame, or a pair (X, y). A pair also says which column is the label."""
    options.refuse("The data is no file", "sheet", "encoding", "separator", "header", "lines")
    if _is_frame(data):
        index = _telling_index(data)
        return _layout("the frame", _columns_of(data) + index, _index_names(data, index)), options
    if not (isinstance(data, tuple) and len(data) == 2):
        raise UserError(
            f"The data cannot be a {type(data).__name__}; give a preset's name, a path, "
            "a data frame, or a pair (X, y)."
        )
    inputs, labels = _split(data[0], "x"), _split(data[1], "y")
    if len(labels) != 1:
        raise UserError("y needs one label for each point, not a row of them.")
    index = _telling_index(data[0]) if _is_frame(data[0]) else []
    layout = _layout("(X, y)", inputs + labels + index, _index_names(data[0], index))
    label = layout.columns[len(inputs)].name
    if options.label not in (None, label):
        raise UserError(f"In a pair (X, y) the label is {label}; leave out label.")
    return replace(layout, is_pair=True), replace(options, label=label)


def layout_of_frame(name: str, frame: Any) -> Layout:
    return _layout(name, _columns_of(frame), _index_names(frame, []))


def layout_of_points(points: Any, inputs: Inputs) -> Layout:
    """Lay out just the inputs of some points to predict from. Whatever has names goes by them."""
    if (found := _named_columns(points, inputs)) is not None:
        headings = [heading for heading, _ in found]
        places = [names.find(name, headings) for name in inputs.names]
        if None in places:
            absent = inputs.names[places.index(None)]
            raise UserError(f"The points have no {absent}; add it, or give an array.")
        columns = [found[place][1] for place in places if place is not None]
    else:
        array = _as_array(points)
        if array.ndim < 2:  # with one input, a plain list of values will do
            array = array.reshape((-1, 1) if len(inputs.columns) == 1 else (1, -1))
        order = inputs.places_among(array.shape[1]) if array.ndim == 2 else None
        may_have_others = inputs.fills_gaps and not inputs.row_is_place
        if order is None or not (may_have_others or len(order) == array.shape[1]):
            raise UserError(
                f"Each point needs a value for each of {count(len(inputs.names), 'input')}: "
                f"{some_of(inputs.names, 5)}."
            )
        columns = [array[:, place] for place in order]
    return _laid_out("the points", list(zip(inputs.names, columns, strict=True)), [])


def _named_columns(points: Any, inputs: Inputs) -> Columns | None:
    """Take a frame, a row with names, or a list of such rows. Other points have no names."""
    if (row := _named_row(points, inputs)) is not None:
        return [(name, [value]) for name, value in row.items()]
    if _is_frame(points):
        return _columns_of(points)
    if isinstance(points, list | tuple) and points and _named_row(points[0], inputs):
        rows = [_named_row(point, inputs) or {} for point in points]
        headings = dict.fromkeys(name for row in rows for name in row)
        return [(name, [row.get(name) for row in rows]) for name in headings]
    return None


def _named_row(point: Any, inputs: Inputs) -> dict[str, Any] | None:
    """A dict, a Series or a named tuple may be one point. A Series may also be a column."""
    if hasattr(point, "_asdict"):
        # pandas gives a name such as _0 to a column whose own is no identifier.
        spare = [name for name in inputs.names if iskeyword(name) or not name.isidentifier()]
        row = {}
        for name, value in point._asdict().items():
            is_renamed = spare and name.startswith("_")
            row[spare.pop(0) if is_renamed else name] = value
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
    if hasattr(frame, "column_names"):
        return [(name, frame[name]) for name in frame.column_names]
    columns = [(name, frame[name]) for name in frame.columns]
    return [(name, v if np.ndim(v) == 1 else list(map(str, v))) for name, v in columns]  # nested


def _telling_index(frame: Any) -> Columns:
    """Take the levels of a pandas index with names or dates, as rows may be held out by them."""
    found = []
    for level, name in enumerate(getattr(getattr(frame, "index", None), "names", ())):
        values, heading = frame.index.get_level_values(level), str(name or "index")
        values = values.to_timestamp() if hasattr(values, "to_timestamp") else values  # periods
        if (name is not None or values.dtype.kind == "M") and heading not in frame:
            found.append((heading, values))
    return found


def _index_names(frame: Any, index: Columns) -> list[object]:
    """In Arrow and Parquet, pandas keeps a frame's index as columns, and lists their names."""
    schema = frame.schema if hasattr(type(frame), "schema") else None
    metadata = getattr(schema, "metadata", None) or {}
    stored = json.loads(metadata.get(b"pandas", "{}")).get("index_columns", ())
    return [*stored, *(heading for heading, _ in index)]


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


def _layout(name: str, columns: Columns, index: list[object]) -> Layout:
    layout = _laid_out(name, columns, index)
    if not len(layout):
        raise UserError(f"There are no rows in {name}; give one for each point.")
    check_size(name, len(layout), len(columns), len(layout) * len(columns))
    return layout


def _laid_out(name: str, columns: Columns, index: list[object]) -> Layout:
    raw = []
    for heading, values in columns:
        array = _as_array(values)
        if array.ndim != 1:
            raise UserError(f"Each column of {name} needs one value for each point.")
        own_type = str(getattr(values, "dtype", getattr(values, "type", ""))).lower()
        is_categories = own_type.startswith(("categor", "enum")) or "dictionary" in own_type
        if own_type.startswith(("int", "uint")) and array.dtype.kind == "f":  # they have gaps
            array = np.array([None if n != n else int(n) for n in array.tolist()], object)
        declared = Kind.CATEGORIES if is_categories else None
        raw.append(RawColumn(as_cells(array), heading, declared, False, heading in index))
    lengths = sorted({len(column.cells) for column in raw}) or [0]
    if len(lengths) > 1:
        raise UserError(f"The columns of {name} differ in length: {lengths[0]} and {lengths[-1]}.")
    return Layout(name, named(raw), np.arange(1, lengths[0] + 1), lengths[0])


def _as_array(values: Any) -> NDArray[Any]:
    """Keep every gap. Left to itself, NumPy would also make text of numbers beside one word."""
    if hasattr(values, "recordmask"):
        return np.array(values.tolist(), dtype=object)  # with None for each masked value
    if hasattr(values, "to_pylist"):  # Arrow's column, whose nulls and zones NumPy would lose
        if values.null_count or not str(values.type).lower().strip().endswith(_PLAIN_ARROW):
            return np.fromiter(values.to_pylist(), object, len(values))
        return np.asarray(values)
    return np.asarray(values) if hasattr(values, "__array__") else np.array(values, dtype=object)


def as_cells(values: Any) -> Cells:
    """Give NumPy's dates and lengths of time, and any list in a cell, as values of Python's own."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        values = values.astype(f"{values.dtype.kind}8[us]").astype(object)
    if isinstance(values, np.ndarray) and values.dtype != object:
        return Cells(values)
    if all(
        issubclass(t, Hashable) and not issubclass(t, np.generic) for t in set(map(type, values))
    ):
        return Cells(values)
    return Cells([_as_python(value) for value in values])


def _as_python(value: object) -> object:
    if isinstance(value, np.generic):
        return as_cells(np.array([value]))[0]
    return value if isinstance(value, Hashable) else str(value)


def is_parquet(content: bytes) -> bool:
    return content.startswith(b"PAR1") and b"\0" in content[:1000]  # a header may start so, too


def read_parquet(name: str, content: bytes) -> Layout:
    """Unpack a batch at a time, since a small file may hold far more than the limits allow."""
    batches, rows, size = [], 0, 0
    try:
        if not content.endswith(b"PAR1"):
            raise ValueError("it was cut short")
        reader = parquet_batches(io.BytesIO(content), batch_size=_BATCH_ROWS)
        schema = reader.schema
        check_size(name, columns=len(schema))
        for batch in reader:
            batches.append(batch)
            rows, size = rows + batch.num_rows, size + batch.nbytes
            check_size(name, rows, cells=rows * len(schema))
            if size > MAX_MEGABYTES * 1_000_000:
                raise UserError(
                    f"{name} unpacks to over the limit of {MAX_MEGABYTES} MB; use a sample."
                )
        return layout_of_frame(name, ArrowTable.from_batches(batches, schema=schema))
    except (UserError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # Arrow's errors have no class, and its panics are no Exception
        raise UserError(f"{name} is a damaged Parquet file; save it again, or as CSV.") from None


def is_json(name: str, text: str) -> bool:
    return name.lower().endswith((".json", ".jsonl")) or _JSON.match(text) is not None


def read_json(name: str, text: str, wanted: Sequence[str]) -> Layout:
    """Read a list of records, or a record on each line. In a list, each record counts as a line."""
    check_size(name, rows=text.count("{") // 5, cells=text.count(",") // 5)
    try:
        records = _records_in(json.loads(text), wanted)
        numbered, line_count = dict(enumerate(records, 1)), len(records)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise _damaged(name, error.lineno) from None
        lines = split_lines(name, text)
        numbered = {at: _parsed(name, at, line) for at, line in enumerate(lines, 1) if line.strip()}
        line_count = len(lines)
    except (ValueError, RecursionError):
        raise _damaged(name, 1) from None
    if not numbered or not all(isinstance(record, dict) for record in numbered.values()):
        raise UserError(f"{name} is not a saved run, nor a list of records; save its table as CSV.")

    headings = list(dict.fromkeys(key for record in numbered.values() for key in record))
    check_size(name, len(numbered), len(headings), len(numbered) * len(headings))
    columns = [
        RawColumn(as_cells([record.get(heading) for record in numbered.values()]), heading)
        for heading in headings
    ]
    blank = {line: BLANK for line in range(1, line_count + 1) if line not in numbered}
    return Layout(name, named(columns), np.array(list(numbered)), line_count, passed_over=blank)


def _records_in(content: Any, wanted: Sequence[str]) -> list[Any]:
    """An object may wrap the list, as `{"data": [...]}` does, or be one row to predict from."""
    if not isinstance(content, dict):
        return content if isinstance(content, list) else []
    if any(name in content for name in wanted):
        return [content]
    lists = [value for value in content.values() if isinstance(value, list) and value]
    tables = [records for records in lists if isinstance(records[0], dict)]
    return tables[0] if len(tables) == 1 else []


def _parsed(name: str, line: int, text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise _damaged(name, line) from None


def _damaged(name: str, line: int) -> UserError:
    return UserError(f"{name} is JSON that is damaged on line {line}; correct it.")
