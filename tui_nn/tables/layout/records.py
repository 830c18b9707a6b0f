"""Parquet and JSON, whose records have names and types of their own."""

import io
import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from arro3.core import Table as ArrowTable
from arro3.io import read_parquet as parquet_batches

from tui_nn.errors import UserError
from tui_nn.tables.layout.frames import as_cells, layout_of_frame
from tui_nn.tables.layout.separators import split_lines
from tui_nn.tables.table import BLANK, MAX_MEGABYTES, Layout, RawColumn, check_size, named

_BATCH_ROWS = 512
_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]|\s*\[\s*[\[\]]')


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
