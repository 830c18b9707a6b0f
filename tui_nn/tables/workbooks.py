"""The table in an .xlsx, .xls or .ods workbook. A number is one, and only text is guessed at."""

import signal
import subprocess
import sys
import unicodedata
from dataclasses import replace

import msgspec
import numpy as np

from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.errors import UserError
from tui_nn.tables import sheet_reader
from tui_nn.tables.gaps import Markers
from tui_nn.tables.rows import collect_rows
from tui_nn.tables.spellings import UNSAVED, Exact, number_name, quoted
from tui_nn.tables.table import MAX_CELLS, MAX_COLUMNS, MAX_MEGABYTES, Column, Fault, Kind, Table
from tui_nn.tables.text_tables import table_of_rows
from tui_nn.tables.values import as_classes
from tui_nn.text import listing

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_MAX_SECONDS = 60
_HAS_NO_VALUE = "no saved value; open the workbook in a spreadsheet program, and save it"


def read_workbook(name: str, content: bytes, choice: str | None, markers: Markers) -> Table:
    """Read the chosen sheet, or else the first with a table, with a note that says so."""
    first, *lines = _run_reader(name, content, choice).splitlines()
    heading = msgspec.json.decode(first, type=sheet_reader.Heading)
    if heading.position is None and choice is not None:
        offered = listing([quoted(sheet) for sheet in heading.sheets] or ["another file"])
        raise UserError(f"{name} has no sheet {quoted(choice)}; choose {offered}.")
    if heading.position is None:
        raise UserError(f"{name} has no sheet with numbers; choose a table with a row per point.")

    texts = (list(map(_text, msgspec.json.decode(line))) for line in lines)
    rows = collect_rows(name, enumerate(texts, heading.first_row))
    try:
        table = table_of_rows(name, rows, "", markers)
    except UserError:
        if any(UNSAVED in cells for _, cells in rows):
            raise UserError(f"{name} has formulas with {_HAS_NO_VALUE}.") from None
        raise
    table = replace(table, columns=tuple(map(_by_cell_types, table.columns)))
    if choice is not None or heading.visible == 1:
        return table
    sheet = quoted(heading.sheets[heading.position])
    note = f"took the sheet {sheet} of {heading.visible} (--sheet chooses another)"
    return replace(table, notes=(note,))


def _text(value: str | float | None) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    return UNSAVED if value is None else Exact(number_name(value))


def _by_cell_types(column: Column) -> Column:
    """A few whole numbers that are all kept as text are codes, and so categories."""
    texts, places = column.cells.distinct
    if UNSAVED in texts:
        is_unsaved = places == texts.index(UNSAVED)
        if 2 * is_unsaved.sum() > len(places):  # a few are only gaps, as in a row of totals
            fault = Fault(is_unsaved, f"is a formula with {_HAS_NO_VALUE}")
            return replace(column, kind=Kind.NUMBERS, faults=(fault,))
    if column.kind is not Kind.NUMBERS or column.faults or len(texts) > MAX_CLASSES + 1:
        return column
    filled = column.cells.take(np.flatnonzero(~np.isnan(column.values))).tolist()
    if not all(cell.isdecimal() and not isinstance(cell, Exact) for cell in filled):
        return column
    names, _, values = as_classes(column)
    is_few = 1.5 * len(names) <= len(filled)
    return replace(column, kind=Kind.CATEGORIES, values=values, levels=names) if is_few else column


def _run_reader(name: str, content: bytes, choice: str | None) -> bytes:
    limits = MAX_CELLS + MAX_COLUMNS, MAX_MEGABYTES * 1_000_000  # with room for a header
    command = [sys.executable, "-P", "-m", sheet_reader.__name__, *map(str, limits)]
    command += [] if choice is None else [choice.replace("\0", "")]
    try:
        result = subprocess.run(command, input=content, capture_output=True, timeout=_MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise UserError(f"{name} takes too long to unpack; save the table in it as CSV.") from None
    if result.returncode in (sheet_reader.TOO_LARGE, -signal.SIGABRT):
        raise UserError(
            f"{name} has a sheet over the limit of {MAX_CELLS:,} cells or {MAX_MEGABYTES} MB, "
            "counting the blanks between its cells; copy the table to a new workbook."
        )
    if result.returncode:
        raise UserError(
            f"{name} is an archive, or a workbook that is damaged or has a password; "
            "save the table in it as CSV."
        )
    return result.stdout
