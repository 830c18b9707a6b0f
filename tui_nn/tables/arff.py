"""Weka's ARFF format: `@attribute` lines that name and type the columns, then `@data` and rows."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tui_nn.errors import UserError
from tui_nn.tables.gaps import Markers, without_codes
from tui_nn.tables.guessing import read_numbers, text_column
from tui_nn.tables.rows import Row, collect_rows, with_width
from tui_nn.tables.table import Cells, Column, Fault, Kind, Table, level_column, named

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)")
_BETWEEN_BLANKS = re.compile(rf"{_QUOTED}|\S+")
_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_ROW_WEIGHT = re.compile(r"[,\s]\{\s*[\d.eE+-]+\s*\}$")


def is_arff(lines: list[str]) -> bool:
    return any("@" in line and _ATTRIBUTE.match(line) for line in lines[:2000])


def read_arff(name: str, lines: list[str], markers: Markers) -> Table:
    """Only `?` is missing, besides any markers that the user lists."""
    header, declarations = [], []
    for at, line in enumerate(lines):
        if attribute := _ATTRIBUTE.match(_without_comment(line)):
            header.append(_unquoted(attribute[1]))
            declarations.append(attribute[2])
        elif line.lstrip().lower().startswith("@data"):
            rows = collect_rows(name, _rows(name, lines, at + 1))
            break
    else:
        raise UserError(f"{name} is an ARFF file with no @data line; add one above its rows.")

    rows, markers = with_width(name, rows, len(header), ","), Markers(markers.listed or ())
    columns = [
        _column(declaration, Cells([cells[at] for _, cells in rows]), markers)
        for at, declaration in enumerate(declarations)
    ]
    line_numbers = np.array([line for line, _ in rows])
    return Table(name, without_codes(named(header, columns), markers), line_numbers)


def _column(declaration: str, cells: Cells, markers: Markers) -> Column:
    if declaration.lower().startswith(("numeric", "real", "integer")):
        return replace(read_numbers(cells, ".", markers), is_amount=True, is_guessed=True)
    texts, places = cells.distinct
    level_of = [None if text.lower() in markers.among_words else text for text in texts]
    if declaration.lower().startswith("date"):
        return level_column(Kind.DATES, cells, level_of)
    if not declaration.startswith("{"):
        return text_column(cells, level_of)

    declared = {None, *map(_unquoted, _split(declaration[1:].rpartition("}")[0]))}
    column = level_column(Kind.CATEGORIES, cells, level_of)
    if (is_stray := np.array([level not in declared for level in level_of])[places]).any():
        problem = "is not a value that its @attribute line declares; correct one or the other"
        return replace(column, faults=(Fault(is_stray, problem),))
    return column


def _rows(name: str, lines: list[str], start: int) -> Iterator[Row]:
    """A missing value becomes an empty cell, since a `?` in quotes is a value like any other."""
    for number, line in enumerate(lines[start:], start + 1):
        line = _without_comment(line)
        if line.startswith("{"):
            raise UserError(f"{name} is sparse ARFF, which is not read; save it as CSV.")
        if _ROW_WEIGHT.search(line):
            raise UserError(
                f"Line {number} of {name} ends in a row weight, and row weights are not read; "
                "remove them to count every row alike."
            )
        if line:
            yield number, ["" if cell == "?" else _unquoted(cell) for cell in _split(line)]


def _without_comment(line: str) -> str:
    return _COMMENT.sub(r"\1", line).strip()


def _split(line: str) -> list[str]:
    has_commas = "," in re.sub(_QUOTED, "", line)
    return [
        cell.strip() for cell in (_BETWEEN_COMMAS if has_commas else _BETWEEN_BLANKS).findall(line)
    ]


def _unquoted(cell: str) -> str:
    if cell.startswith(("'", '"')) and cell.endswith(cell[0]):
        return re.sub(r"""\\(['"\\%])""", r"\1", cell[1:-1])
    return cell
