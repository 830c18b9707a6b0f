"""What calamine does not tell: the formulas that have no saved value, and .ods's merged cells."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

Place = tuple[int, int]  # a row and a column, from 0

_FORMULA_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]+))?')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


class Markup(NamedTuple):
    """What one sheet's XML says."""

    unsaved: list[Place]
    merged: list[tuple[Place, Place]]  # the first and the last cell of each range


def is_ods(content: bytes) -> bool:
    return content.startswith(b"PK") and "content.xml" in ZipFile(io.BytesIO(content)).namelist()


def read(content: bytes, position: int) -> Markup:
    if not content.startswith(b"PK"):
        return Markup([], [])
    archive = ZipFile(io.BytesIO(content))
    if is_ods(content):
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
