"""A long file with one full row on each line is split by Arrow, with no Python for each cell.

Arrow's own conversions from and to NumPy import pandas, where that is installed, and so take longer
than the reading. Buffers and DLPack do the same without it.
"""

from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from tui_nn.arrays import Floats, Ints
from tui_nn.tables.header import COMMENT_MARKS
from tui_nn.tables.table import Cells, check_size


class ArrowCells(Cells):
    """A column of text, held as an Arrow array."""

    def tolist(self) -> list[Any]:
        return list(self.given.to_pylist())

    def take(self, rows: Ints) -> "ArrowCells":
        buffer = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
        return ArrowCells(
            self.given.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, buffer]))
        )

    @cached_property
    def distinct(self) -> tuple[list[Any], Ints]:
        encoded = self.given.dictionary_encode()
        return encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices).astype(np.int64)

    def plain_numbers(self) -> Floats | None:
        with suppress(pa.ArrowInvalid):
            return np.from_dlpack(self.given.cast(pa.float64())).astype(float)
        ends_in_digit = compute.ascii_is_decimal(compute.utf8_slice_codeunits(self.given, -1))
        with suppress(pa.ArrowInvalid):
            numbers = np.from_dlpack(self.given.filter(ends_in_digit).cast(pa.float64()))
            values = np.full(len(self), np.nan)
            rows = np.from_dlpack(compute.indices_nonzero(ends_in_digit)).astype(np.int64)
            values[rows] = numbers
            return values
        return None


def regular_columns(name: str, body: str, separator: str, width: int) -> list[Cells] | None:
    """Split the rows. Give None if any line is blank, empty, a comment or of another width."""
    content = body.rstrip("\n").encode()
    line_count = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n"))) + 1
    check_size(name, rows=line_count // 5)
    if b'"' in content and f'{separator} "'.encode() in content:  # Arrow would keep those quotes
        return None
    headings = [str(at) for at in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(use_threads=False, column_names=headings, block_size=len(content) + 2),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(column_types=dict.fromkeys(headings, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != line_count:
        return None

    columns = [column.combine_chunks() for column in table.columns]
    if not content.isascii() or b" " in content or (separator != "\t" and b"\t" in content):
        columns = [compute.utf8_trim_whitespace(column) for column in columns]
    marks = [mark for mark in COMMENT_MARKS if mark[0].encode() in content]
    if any(compute.any(compute.starts_with(columns[0], mark)).as_py() for mark in marks):
        return None
    lengths = sum(np.from_dlpack(compute.binary_length(column)) for column in columns)
    return [ArrowCells(column) for column in columns] if np.all(lengths) else None
