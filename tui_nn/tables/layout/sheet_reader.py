"""A small program that prints the sheet with the table, from the workbook on its standard input.

A workbook of a few kilobytes can declare a sheet that fills gigabytes, and calamine aborts its
process when memory runs out. So it runs here, apart from the app and with a cap on its memory.
What calamine does not tell, such as which formulas have no saved value, is read from the markup.

A `SheetRequest` comes first, as a line of JSON. It prints such lines too: what was `Found`, and
then the rows. In those, a number is a number, a formula with no saved value is null, and all else
is text.
"""

import datetime
import io
import json
import os
import re
import sys
import threading
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

import msgspec

from tui_nn.data import names

Place = tuple[int, int]  # a row and a column, from 0

_FORMULA_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]+))?')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
UNREADABLE = 1  # the exit code, as after any uncaught error
TOO_LARGE = 4
_MAX_MEMORY = 800_000_000  # bytes, and also the most that a sheet may unpack to
_TOP_ROWS = 30  # among which a sheet's header is

Rows = list[list[Any]]


class Markup(NamedTuple):
    """What one sheet's XML says."""

    unsaved: list[Place]
    merged: list[tuple[Place, Place]]  # the first and the last cell of each range


def _is_ods(content: bytes) -> bool:
    return content.startswith(b"PK") and "content.xml" in ZipFile(io.BytesIO(content)).namelist()


def _read_markup(content: bytes, position: int) -> Markup:
    if not content.startswith(b"PK"):
        return Markup([], [])
    archive = ZipFile(io.BytesIO(content))
    if _is_ods(content):
        return _ods_markup(archive.read("content.xml"), position)
    if "xl/workbook.xml" in archive.namelist():
        return Markup(_unsaved_in_xlsx(archive, position), [])
    return Markup([], [])


def _unsaved_in_xlsx(archive: ZipFile, position: int) -> list[Place]:
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    sheet = workbook.findall(".//{*}sheet")[position]
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    target = next(each.get("Target", "") for each in links if each.get("Id") == link)
    xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")

    cells = _FORMULA_CELL.findall(xml) if b"<f" in xml else []
    # A program that cannot calculate may write 0 for every formula, and ask Excel to work them out.
    asks = workbook.find(".//{*}calcPr[@fullCalcOnLoad='1']") is not None
    are_stand_ins = asks and all(value == b"0" for *_, value in cells)
    return [
        (int(row) - 1, _column_number(letters))
        for letters, row, attributes, value in cells
        if are_stand_ins or not (value or b't="str"' in attributes)  # text may be empty
    ]


def _column_number(letters: bytes) -> int:
    """A is 0, and AA is 26."""
    return sum(26**at * (letter - ord("A") + 1) for at, letter in enumerate(letters[::-1])) - 1


def _ods_markup(xml: bytes, position: int) -> Markup:
    markup = Markup([], [])
    if b"-spanned=" in xml or b":formula=" in xml:
        for (y, x), cell in _ods_cells(xml, position):
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if down * across > 1:
                markup.merged.append(((y, x), (y + down - 1, x + across - 1)))
            is_blank = not (len(cell) or cell.get(f"{_OFFICE}value"))
            if cell.get(f"{_TABLE}formula") and is_blank:
                markup.unsaved.append((y, x))
    return markup


def _ods_cells(xml: bytes, position: int) -> Iterator[tuple[Place, ElementTree.Element]]:
    sheet = y = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == f"{_TABLE}table":
            sheet, y = sheet + 1, 0
        elif element.tag == f"{_TABLE}table-row":
            x = 0
            for cell in element if sheet == position else ():
                yield (y, x), cell
                x += _count(cell, "columns-repeated")
            y += _count(element, "rows-repeated")
            element.clear()


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


@dataclass
class SheetRequest:
    """The limits, and what the user has said of the sheet."""

    max_cells: int
    max_bytes: int
    sheet: str | None
    wanted: list[str]  # names of columns


class Found(msgspec.Struct):
    """Which sheet follows, if any does."""

    others: list[str]
    sheet: str | None = None
    why: str = ""
    first_row: int = 1


class _TooLargeError(Exception):
    """A sheet is over a limit."""


def print_sheet(content: bytes, request: SheetRequest) -> None:
    from python_calamine import SheetVisibleEnum, load_workbook

    if content.startswith(b"PK"):  # its index gives the sizes at once, and unpacking takes long
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if any(part.file_size > _MAX_MEMORY for part in parts):
            raise _TooLargeError
    workbook = load_workbook(io.BytesIO(content))
    sheets = [sheet.name for sheet in workbook.sheets_metadata]
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    positions = (
        map(sheets.index, shown) if request.sheet is None else _chosen(sheets, request.sheet)
    )

    found, best = Found(sheets), (False, -1)
    table: Rows = []
    for position in positions:
        first_row, rows = _read(workbook, content, position, request.max_cells)
        top = [str(cell) for row in rows[:_TOP_ROWS] for cell in row]
        has_wanted = any(names.find(name, top) is not None for name in request.wanted)
        merit = has_wanted, sum(cell != "" for row in rows for cell in row)
        if merit > best:
            why = "has the column that was named" if has_wanted else "has the largest table"
            others = [sheet for sheet in shown if sheet != sheets[position]]
            found, best, table = Found(others, sheets[position], why, first_row), merit, rows

    encoder = msgspec.json.Encoder()
    written = sys.stdout.buffer.write(encoder.encode(found) + b"\n")
    for row in table:
        written += sys.stdout.buffer.write(encoder.encode(list(map(_plain, row))) + b"\n")
        if written > request.max_bytes:
            raise _TooLargeError


def _chosen(sheets: list[str], choice: str) -> list[int]:
    by_number = {str(at + 1): at for at in range(len(sheets))}
    positions = by_number | {names.key(sheet): at for at, sheet in enumerate(sheets)}
    return [positions[names.key(choice)]] if names.key(choice) in positions else []


def _read(workbook: Any, content: bytes, position: int, max_cells: int) -> tuple[int, Rows]:
    """Return the number of the sheet's first row, and its rows."""
    is_ods = _is_ods(content)
    sheet = workbook.get_sheet_by_index(position, load_merged_cells=not is_ods)
    markup = _read_markup(content, position)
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


def _plain(value: object) -> object:
    if isinstance(value, bool):
        return str(value).upper()
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return str(datetime.timedelta(seconds=round(value.total_seconds(), 3)))
    text = getattr(value, "value", value)  # an error, such as #DIV/0!, has its text there
    return " ".join(str(text).splitlines()).strip()


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(UNREADABLE)


def main() -> int:
    from python_calamine import CalamineError

    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    # Windows has no such caps, macOS may refuse one, and it may be lower already.
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    try:
        request = SheetRequest(**json.loads(sys.stdin.buffer.readline()))
        print_sheet(sys.stdin.buffer.read(), request)
    except (MemoryError, _TooLargeError):
        return TOO_LARGE
    except CalamineError as error:
        return TOO_LARGE if "limit exceeded" in str(error) else UNREADABLE
    return 0


if __name__ == "__main__":
    sys.exit(main())
