"""From a text file, or a sheet's rows, to a table."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_nn.errors import UserError
from tui_nn.tables import arff
from tui_nn.tables.gaps import Markers, without_codes
from tui_nn.tables.guessing import guess_column
from tui_nn.tables.header import find_header, lacks_row_name
from tui_nn.tables.long_text import regular_columns
from tui_nn.tables.rows import (
    BLANKS,
    WIDE_BLANKS,
    Row,
    find_separator,
    split_lines,
    split_rows,
    tidied,
    with_width,
)
from tui_nn.tables.spellings import decimal_mark
from tui_nn.tables.table import Cells, Table, check_size, named

_SAMPLE_ROWS = _SAMPLE_CELLS = 300
LONG_TEXT = 400_000  # characters; anything shorter is soon read line by line


class _Layout(NamedTuple):
    """A table's header, which is empty if there is none, and its rows, all of one width."""

    header: list[str]
    rows: list[Row]
    empty_lines: list[int]


def parse_table(name: str, text: str, markers: Markers | None = None) -> Table:
    text, markers = tidied(text), markers or Markers()
    first_lines = split_lines(name, text[:LONG_TEXT])
    if arff.is_arff(first_lines):
        return arff.read_arff(name, split_lines(name, text), markers)
    separator = find_separator(name, first_lines)
    if len(text) > LONG_TEXT and (table := _regular(name, text, first_lines, separator, markers)):
        return table
    lines = split_lines(name, text)
    table = table_of_rows(name, split_rows(name, lines, separator), separator, markers)
    if len(table.columns) == 1:  # with no separators, an empty row is a blank line
        blank = [at for at, line in enumerate(lines, start=1) if not line.strip(' \t"')]
        return replace(table, empty_lines=blank)
    return table


def table_of_rows(name: str, rows: list[Row], separator: str, markers: Markers) -> Table:
    layout = _find_layout(name, rows, separator)
    width = len(layout.rows[0][1])
    columns = [Cells([cells[at] for _, cells in layout.rows]) for at in range(width)]
    return _typed(name, layout, columns, [line for line, _ in layout.rows], separator, markers)


def _regular(
    name: str, text: str, first_lines: list[str], separator: str, markers: Markers
) -> Table | None:
    """Find the layout in the first lines, and let NumPy split the rows if they all keep to it."""
    if separator in (BLANKS, WIDE_BLANKS):
        return None
    head, layout = first_lines[:-1][:_SAMPLE_ROWS], None
    with suppress(UserError):  # these lines may end inside a quoted cell, or above the table
        layout = _find_layout(name, split_rows(name, head, separator), separator)
    if layout is None or len(layout.rows) < 20:
        return None
    first_line = layout.rows[0][0]
    start = sum(len(line) + 1 for line in head[: first_line - 1])
    columns = regular_columns(name, text[start:], separator, [row for _, row in layout.rows])
    if columns is None:
        return None
    lines = first_line + np.arange(len(columns[0]))
    return _typed(name, layout, columns, lines, separator, markers)


def _find_layout(name: str, rows: list[Row], separator: str) -> _Layout:
    """Pass over empty rows, titles and comments."""
    empty_lines = [line for line, cells in rows if not any(cells)]
    rows = [row for row in rows if any(row[1])]
    if not rows:
        raise UserError(f"{name} is empty; choose a table with a row per point.")
    header, rows = find_header(name, rows, separator)
    if separator == "\t" and _is_aligned_with_tabs(header, rows):
        header = list(filter(None, header))
        rows = [(line, list(filter(None, cells))) for line, cells in rows]
    sample = [cells for _, cells in rows[:_SAMPLE_ROWS]]
    if header and rows and lacks_row_name(header, sample):
        header = ["", *header]
    width = len(header) or Counter(map(len, sample)).most_common(1)[0][0]
    return _Layout(header, with_width(name, rows, width, separator), empty_lines)


def _is_aligned_with_tabs(header: list[str], rows: list[Row]) -> bool:
    """Two tabs are padding, not a gap, if rows differ in their tabs but not in their values."""
    table = [cells for _, cells in rows] + ([header] if header else [])
    is_ragged = len(set(map(len, table))) > 1
    return is_ragged and len({len(cells) - cells.count("") for cells in table}) == 1


def _typed(
    name: str,
    layout: _Layout,
    columns: list[Cells],
    lines: ArrayLike,
    separator: str,
    markers: Markers,
) -> Table:
    check_size(name, len(columns[0]), len(columns), len(columns[0]) * len(columns))
    every_cell = chain.from_iterable(cells for _, cells in layout.rows)
    with_marks = (cell for cell in every_cell if "." in cell or "," in cell)
    decimal = decimal_mark(islice(with_marks, _SAMPLE_CELLS), separator)
    headings = layout.header or [""] * len(columns)
    guessed = [
        guess_column(cells, heading, decimal, markers)
        for cells, heading in zip(columns, headings, strict=True)
    ]
    typed = without_codes(named(layout.header, guessed), markers)
    return Table(name, typed, np.asarray(lines), layout.empty_lines)
