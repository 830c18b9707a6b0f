"""Weka's ARFF format: `@attribute` lines that name and type the columns, then `@data` and rows."""

import re
from collections.abc import Iterator

import numpy as np

from tui_nn.errors import UserError
from tui_nn.tables.cells import TextCells
from tui_nn.tables.layout.lines import COMMENT, with_width
from tui_nn.tables.layout.separators import Row, collect_rows, split_lines, tidied
from tui_nn.tables.table import BLANK, Fault, Kind, Layout, RawColumn, named

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)")
_BETWEEN_BLANKS = re.compile(rf"{_QUOTED}|\S+")
_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_ROW_WEIGHT = re.compile(r"[,\s]\{\s*[\d.eE+-]+\s*\}$")


def is_arff(text: str) -> bool:
    return re.search(r"(?i)(^|[\r\n])[ \t]*@attribute\s", text[:200_000]) is not None


def read_arff(name: str, text: str) -> Layout:
    lines = split_lines(name, tidied(text))
    attributes = []
    for start, line in enumerate(lines, 1):
        if attribute := _ATTRIBUTE.match(_without_comment(line)):
            attributes.append((_unquoted(attribute[1]), attribute[2]))
        elif line.lstrip().lower().startswith("@data"):
            rows = collect_rows(name, _rows(name, lines, start))
            break
    else:
        raise UserError(f"{name} is an ARFF file with no @data line; add one above its rows.")

    rows = with_width(name, rows, len(attributes), ",")
    columns = [
        _column(heading, declaration, TextCells([cells[at] for _, cells in rows]))
        for at, (heading, declaration) in enumerate(attributes)
    ]
    starts = [line for line, _ in rows]
    others = set(range(1, len(lines) + 1)).difference(starts)
    reasons = {"": BLANK, "@": "a declaration"}
    passed_over = {at: reasons.get(lines[at - 1].strip()[:1], COMMENT) for at in others}
    return Layout(name, named(columns), np.array(starts), len(lines), None, passed_over, ",")


def _column(heading: str, declaration: str, cells: TextCells) -> RawColumn:
    if not declaration.startswith("{"):
        is_numeric = declaration.lower().startswith(("numeric", "real", "integer"))
        return RawColumn(cells, heading, Kind.NUMBERS if is_numeric else None, is_untyped=False)
    declared = {"", *map(_unquoted, _split(declaration[1:].rpartition("}")[0]))}
    texts, places = cells.distinct
    is_stray = np.array([text not in declared for text in texts])[places]
    problem = "is not a value that its @attribute line declares; correct one or the other"
    faults = (Fault(is_stray, problem, "undeclared values"),) if is_stray.any() else ()
    return RawColumn(cells, heading, Kind.CATEGORIES, is_untyped=False, faults=faults)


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
