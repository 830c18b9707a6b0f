"""The table in an .xlsx, .xls or .ods workbook. A number is one, and only text is guessed at."""

import json
import signal
import subprocess
import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, replace

import msgspec
import numpy as np

from tui_nn.errors import UserError
from tui_nn.tables.cells import UNSAVED, Cells, number_name, quoted
from tui_nn.tables.layout import sheet_reader
from tui_nn.tables.layout.lines import as_layout, sort_lines
from tui_nn.tables.layout.separators import Row, collect_rows
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.table import (
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_MEGABYTES,
    Fault,
    Kind,
    Layout,
    RawColumn,
    Remark,
)
from tui_nn.text import listing, some_of

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_MAX_SECONDS = 60
_HAS_NO_VALUE = "no saved value; open the workbook in a spreadsheet program, and save it"


class _Number(str):
    """The text of a cell that holds a number, while the lines are sorted out as a file's are."""

    __slots__ = ()


def read_workbook(name: str, content: bytes, options: ReadOptions, wanted: Sequence[str]) -> Layout:
    """Read the chosen sheet, or else the one with the wanted columns, or else the largest."""
    limits = MAX_CELLS + MAX_COLUMNS, MAX_MEGABYTES * 1_000_000  # with room for a header
    request = sheet_reader.SheetRequest(*limits, options.sheet, list(wanted))
    first, *lines = _run_reader(name, content, request).splitlines()
    found = msgspec.json.decode(first, type=sheet_reader.Found)
    if found.sheet is None and options.sheet is not None:
        offered = listing([quoted(sheet) for sheet in found.others] or ["another file"])
        raise UserError(f"{name} has no sheet {quoted(options.sheet)}; choose {offered}.")

    texts = (list(map(_text, msgspec.json.decode(line))) for line in lines)
    above: list[Row] = [(line, []) for line in range(1, found.first_row)]
    rows = above + collect_rows(name, enumerate(texts, found.first_row))
    layout = as_layout(name, sort_lines(name, rows, "", options, wanted), len(rows), _as_cells)
    layout = replace(layout, columns=tuple(map(_with_unsaved_formulas, layout.columns)))
    if options.sheet is not None or not found.others:
        return layout
    taken, others = quoted(found.sheet), some_of(list(map(quoted, found.others)), 8, "or")
    remark = f"Took the sheet {taken}, not {others}"
    remedy = f"it {found.why}; --sheet chooses another"
    return layout.remarking(Remark(remark, f"Took the sheet {taken}", remedy, is_warning=True))


def _text(value: str | float | None) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    return UNSAVED if value is None else _Number(number_name(value))


def _as_cells(texts: list[str]) -> Cells:
    return Cells([float(text) if isinstance(text, _Number) else text for text in texts])


def _with_unsaved_formulas(column: RawColumn) -> RawColumn:
    """A few are only gaps, as in a row of totals."""
    is_unsaved = np.array([cell == UNSAVED for cell in column.cells.tolist()])
    if 2 * is_unsaved.sum() <= len(is_unsaved):
        return column
    fault = Fault(is_unsaved, f"is a formula with {_HAS_NO_VALUE}", "formulas with no saved value")
    return replace(column, declared=Kind.NUMBERS, faults=(fault,))


def _run_reader(name: str, content: bytes, request: sheet_reader.SheetRequest) -> bytes:
    command = [sys.executable, "-P", "-m", sheet_reader.__name__]
    content = json.dumps(asdict(request)).encode() + b"\n" + content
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
            f"{name} is a workbook that is damaged or has a password; save the table in it as CSV."
        )
    return result.stdout
