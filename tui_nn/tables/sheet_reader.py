"""A small program that prints the sheet with the table, from the workbook on its standard input.

A workbook of a few kilobytes can declare a sheet that fills gigabytes, and calamine aborts its
process when memory runs out. So it runs here, apart from the app and with a cap on its memory.

It prints lines of JSON: a `Heading`, and then the rows. In those, a number is a number, a formula
with no saved value is null, and all else is text.
"""

import datetime
import io
import os
import sys
import threading
import time
import zipfile
from contextlib import suppress
from typing import Any

import msgspec

from tui_nn.data import names
from tui_nn.tables import sheet_markup
from tui_nn.tables.spellings import looks_numeric

UNREADABLE = 1  # the exit code, as after any uncaught error
TOO_LARGE = 4
_MAX_MEMORY = 800_000_000  # bytes, and also the most that a sheet may unpack to
_FEWEST_ROWS = 4  # a sheet with fewer rows of numbers is likely to be a cover or notes

Rows = list[list[Any]]


class Heading(msgspec.Struct):
    """The workbook's sheets, and which of them follows."""

    sheets: list[str]
    visible: int  # how many are
    position: int | None = None  # None if the choice matches none, or if none has numbers
    first_row: int = 1


class _TooLargeError(Exception):
    """A sheet is over a limit."""


def print_sheet(content: bytes, max_cells: int, max_bytes: int, choice: str | None) -> None:
    from python_calamine import SheetVisibleEnum, load_workbook

    if content.startswith(b"PK"):  # its index gives the sizes at once, and unpacking takes long
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if any(part.file_size > _MAX_MEMORY for part in parts):
            raise _TooLargeError
    workbook = load_workbook(io.BytesIO(content))
    sheets = workbook.sheets_metadata
    visible = [at for at, sheet in enumerate(sheets) if sheet.visible == SheetVisibleEnum.Visible]
    heading = Heading([sheet.name for sheet in sheets], len(visible))

    table: Rows = []
    most = 0 if choice is None else -1
    for position in visible if choice is None else _chosen(heading.sheets, choice):
        first_row, rows = _read(workbook, content, position, max_cells)
        size = sum(any(map(_may_be_number, row)) for row in rows[:300])
        if size > most:
            table, most, heading.position, heading.first_row = rows, size, position, first_row
        if size >= _FEWEST_ROWS:
            break

    encoder = msgspec.json.Encoder()
    written = sys.stdout.buffer.write(encoder.encode(heading) + b"\n")
    for row in table:
        written += sys.stdout.buffer.write(encoder.encode(list(map(_plain, row))) + b"\n")
        if written > max_bytes:
            raise _TooLargeError


def _chosen(sheets: list[str], choice: str) -> list[int]:
    by_number = {str(at + 1): at for at in range(len(sheets))}
    positions = by_number | {names.key(sheet): at for at, sheet in enumerate(sheets)}
    return [positions[names.key(choice)]] if names.key(choice) in positions else []


def _read(workbook: Any, content: bytes, position: int, max_cells: int) -> tuple[int, Rows]:
    """Return the number of the sheet's first row, and its rows."""
    is_ods = sheet_markup.is_ods(content)
    sheet = workbook.get_sheet_by_index(position, load_merged_cells=not is_ods)
    markup = sheet_markup.read(content, position)
    merged = markup.merged if is_ods else sheet.merged_cell_ranges or []
    corners = [*filter(None, (sheet.start, sheet.end)), *markup.unsaved]
    if not corners:
        return 1, []
    (top, bottom), (left, right) = ((min(axis), max(axis)) for axis in zip(*corners, strict=True))
    if (bottom - top + 1) * (right - left + 1) > max_cells:
        raise _TooLargeError

    rows: Rows = [[""] * (right - left + 1) for _ in range(top, bottom + 1)]
    y, x = sheet.start or (top, left)
    for row, cells in zip(rows[y - top :], sheet.to_python(preserve_errors=True), strict=False):
        row[x - left : x - left + len(cells)] = cells
    for y, x in markup.unsaved:
        rows[y - top][x - left] = None
    for (y, x), (last_y, last_x) in merged:
        if top <= y <= bottom and left <= x <= right:
            _fill(rows[y - top : last_y - top + 1], x - left, min(last_x, right) - left)
    return top + 1, rows


def _fill(rows: Rows, first: int, last: int) -> None:
    """Give a merged cell's value to its whole range, unless it is a title, alone in its rows."""
    if sum(cell != "" for row in rows for cell in row) > 1:
        value = rows[0][first]
        for row in rows:
            row[first : last + 1] = [value] * (last - first + 1)


def _may_be_number(value: object) -> bool:
    value = _plain(value)
    return not isinstance(value, str) or looks_numeric(value)


def _plain(value: object) -> object:
    if isinstance(value, bool):
        return str(value).upper()
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    text = getattr(value, "value", value)  # an error, such as #DIV/0!, has its text there
    return " ".join(str(text).splitlines()).strip()


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(UNREADABLE)


def main(max_cells: str, max_bytes: str, choice: str | None = None) -> int:
    from python_calamine import CalamineError

    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    # Windows has no such caps, macOS may refuse one, and it may be lower already.
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    try:
        print_sheet(sys.stdin.buffer.read(), int(max_cells), int(max_bytes), choice)
    except (MemoryError, _TooLargeError):
        return TOO_LARGE
    except CalamineError as error:
        return TOO_LARGE if "limit exceeded" in str(error) else UNREADABLE
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
