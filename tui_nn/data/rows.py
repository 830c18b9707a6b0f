"""Splitting a file's text into rows of cells, whatever separates them."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from tui_nn.data.cells import count_numbers, is_gap
from tui_nn.data.points import MAX_POINTS
from tui_nn.errors import UserError

if TYPE_CHECKING:
    from _csv import Reader

Row = tuple[int, list[str]]  # the line it starts on, and its cells

SEPARATORS = ("\t", ";", "|", ",", " ")  # the first wins a tie; " " is any run of blanks
MAX_COLUMNS = 1000
# Reading stops at these, which leave room for comments and for blank lines.
_MAX_ROWS = MAX_POINTS + 50_000
_MAX_LINES = 5 * MAX_POINTS
_SAMPLE_CHARACTERS = 50_000


def split_rows(name: str, text: str) -> tuple[str, list[Row]]:
    """The separator, and every line that has a cell or a separator."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > _MAX_LINES:
        raise too_many_rows(name)
    sample = text.lstrip()[:_SAMPLE_CHARACTERS].split("\n")
    separator = max(SEPARATORS, key=lambda separator: _fit(sample, separator))
    rows = list(islice(_rows(name, text.split("\n"), separator), _MAX_ROWS))
    if len(rows) == _MAX_ROWS:
        raise too_many_rows(name)
    return separator, rows


def too_many_rows(name: str) -> UserError:
    return UserError(f"{name} is over the limit of {MAX_POINTS:,} rows; use a sample of them.")


def _split(lines: Iterable[str], separator: str) -> "Reader":
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)


def _fit(lines: list[str], separator: str) -> float:
    """The right separator leaves two or more numbers in each row, and few scraps of text."""
    score = 0.0
    for row in islice(_split(lines, separator), 300):
        cells = [cell.strip() for cell in row]
        numbers, gaps = count_numbers(cells), sum(map(is_gap, cells))
        if numbers and len(cells) > 1:
            score += (1 if numbers + gaps > 1 else 0.01) / (1 + len(cells) - numbers - gaps)
    return score


def _rows(name: str, lines: list[str], separator: str) -> Iterator[Row]:
    reader = _split(lines, separator)
    line = 1
    try:
        for row in reader:
            if len(row) > MAX_COLUMNS:
                raise UserError(
                    f"Line {line} of {name} is over the limit of {MAX_COLUMNS:,} columns; "
                    "keep only those you need."
                )
            # Quoted text may run over several lines, but it must not swallow rows of data.
            if reader.line_num > line and _swallows_data(row):
                raise csv.Error
            if any(cells := [cell.strip() for cell in row]) or len(cells) > 1:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise UserError(
            f"Line {line} of {name} has an unclosed quotation mark or an overlong cell; correct it."
        ) from None


def _swallows_data(row: list[str]) -> bool:
    """Whether the lines that a quoted cell ran into look like rows of their own."""
    inside = (line for cell in row for line in cell.split("\n")[1:])
    return any(count_numbers(re.split(r"[\s,;|]+", line)) > 1 for line in inside)
