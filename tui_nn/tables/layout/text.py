"""A text table. Arrow splits the rows of a long one, if every line below the top is a plain row."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from arro3.core import DataType, Field, Schema
from arro3.io import read_csv

from tui_nn.data.dataset import MAX_NUMBERS
from tui_nn.errors import UserError
from tui_nn.tables.cells import TextCells, quoted
from tui_nn.tables.layout.lines import CONTINUED, as_layout, sort_lines
from tui_nn.tables.layout.separators import (
    BLANKS,
    COMMENT_MARKS,
    SEPARATORS,
    WIDE_BLANKS,
    choose_separator,
    split_lines,
    split_rows,
    tidied,
)
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.table import BLANK, MAX_CELLS, Layout, Remark, check_size

TOP_LINES = 400  # of a long text, which are read one by one
_TOP_CHARACTERS = 2_000_000
_COMMENT = re.compile(rf'\n[ \t"]*({"|".join(COMMENT_MARKS)})')


def read_text(name: str, text: str, options: ReadOptions, wanted: Sequence[str] = ()) -> Layout:
    text = tidied(text)
    *top, rest = text[:_TOP_CHARACTERS].split("\n", TOP_LINES)
    separator, why = choose_separator(top or [rest], options.separator)

    def line_by_line(lines: list[str]) -> Layout:
        rows = split_rows(name, lines, separator)
        sorted_lines = sort_lines(name, rows, separator, options, wanted)
        for line in set(range(1, len(lines) + 1)).difference(line for line, _ in rows):
            sorted_lines.passed_over[line] = CONTINUED
        return as_layout(name, sorted_lines, len(lines))

    layout = None
    if len(top) == TOP_LINES and options.lines is None and separator not in (BLANKS, WIDE_BLANKS):
        with suppress(UserError):  # the top may end inside a quoted cell, or above the table
            most_cells = MAX_NUMBERS if options.image else MAX_CELLS
            layout = _with_all_rows(line_by_line(top), top, text, separator, most_cells)
    layout = replace(layout or line_by_line(split_lines(name, text)), separator=separator)
    called = SEPARATORS.get(separator) or quoted(separator)
    return layout.remarking(Remark(f"Separator: {called}, {why}", "", "--separator overrules it"))


def _with_all_rows(
    start: Layout, top: list[str], text: str, separator: str, most_cells: int
) -> Layout | None:
    """Given the layout of the top lines, read the whole text. Give None if it needs more care."""
    first, width = int(start.lines[0]), len(start.columns)
    body = "\n" + text[sum(len(line) + 1 for line in top[: first - 1]) :]  # each line follows one
    plain = body.rstrip("\n")
    count = plain.count("\n")
    check_size(start.name, count, width, count * width, most_cells)
    header = top[start.header_line - 1] if start.header_line else None
    is_unbroken = len(start) == len(top) - first + 1
    if not (
        is_unbroken and separator.isascii() and _has_only_rows(plain, header, separator, width)
    ):
        return None

    schema = Schema([Field(str(at), DataType.string()) for at in range(width)])
    try:
        with io.BytesIO(plain.encode()) as file:  # closing frees it, as Arrow never lets it go
            reader = read_csv(file, schema, has_header=False, delimiter=separator, batch_size=count)
            batch = reader.read_next_batch()
    except Exception:  # Arrow has no narrower error for a row of another width
        return None
    if batch.num_rows != count:  # a line is blank, or a cell runs over several
        return None
    columns = [replace(c, cells=TextCells(batch.column(c.position))) for c in start.columns]
    end = first + count
    blank = dict.fromkeys(range(end, end + len(body) - len(plain) - 1), BLANK)
    return replace(
        start,
        columns=tuple(columns),
        lines=np.arange(first, end),
        line_count=end - 1 + len(blank),
        passed_over={**start.passed_over, **blank},
    )


def _has_only_rows(body: str, header: str | None, separator: str, width: int) -> bool:
    """Look for whatever Arrow would take for a row, or would split in another way."""
    empty_cells = separator * (width - 1)
    has_comment = any(mark[0] in body for mark in COMMENT_MARKS) and _COMMENT.search(body)
    has_lone_cell = width > 1 and (f"{empty_cells}\n" in body or body.endswith(empty_cells))
    has_header = header is not None and f"\n{header.lower()}" in body.lower()
    has_padded_quote = '"' in body and f'{separator} "' in body
    has_open_quote = body.count('"', body.rfind("\n")) % 2
    return not (has_comment or has_lone_cell or has_header or has_padded_quote or has_open_quote)
