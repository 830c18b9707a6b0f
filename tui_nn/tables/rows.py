"""Splitting a file's text into rows of cells, whatever separates them."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from tui_nn.errors import UserError
from tui_nn.tables.spellings import count_numbers, is_gap
from tui_nn.tables.table import check_size
from tui_nn.text import count

if TYPE_CHECKING:
    from _csv import Reader

Row = tuple[int, list[str]]  # the line it starts on, and its cells

BLANKS, WIDE_BLANKS = " ", "  "  # any run of blanks, and a run of two or more
SEPARATORS = ("\t", ";", "|", ",", BLANKS, WIDE_BLANKS)  # the first wins a tie
_SAMPLE_LINES = 300
_SAMPLE_CHARACTERS = 50_000
_SPARE_ROWS = 50_000  # titles and comments do not count towards the limit on rows
_WORDS = re.compile(r"[^\W\d][^\t;|,]*")
_LIBSVM = re.compile(r"[-+]?[\d.]+(\s+(\d+|qid):[-+]?[\d.]+(e[-+]?\d+)?)+", re.IGNORECASE)


def tidied(text: str) -> str:
    """Give each line the same ending, and each accented letter the same form."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def split_lines(name: str, text: str) -> list[str]:
    # Both of these would fill the memory before there were rows to count.
    check_size(name, rows=text.count("\n") // 5)
    lines = text.split("\n")
    check_size(name, columns=max(map(len, lines)) // 10_000)
    return lines


def find_separator(name: str, lines: list[str]) -> str:
    filled = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
    if 2 * sum(bool(_LIBSVM.fullmatch(line.strip())) for line in filled) > len(filled):
        raise UserError(f"{name} is in the LIBSVM format, which is not read; save it as CSV.")
    sample = "\n".join(filled)[:_SAMPLE_CHARACTERS]
    present = [s for s in SEPARATORS if s in sample or (s == BLANKS and "\t" in sample)]
    fits = {"\t": 0.0} | {separator: _fit(sample.split("\n"), separator) for separator in present}
    best, rows = max(fits, key=lambda separator: fits[separator]), sample.split("\n")
    if fits[best] and (best not in (BLANKS, WIDE_BLANKS) or _evenness(rows, best)):
        return best
    evenness = {s: _evenness(rows, s) for s in present if s not in (BLANKS, WIDE_BLANKS)}
    return max(evenness, key=lambda s: evenness[s]) if any(evenness.values()) else best


def _evenness(lines: list[str], separator: str) -> float:
    """With no numbers to go by, the right separator gives most rows the same number of cells."""
    width, rows = Counter(map(len, _split(lines, separator))).most_common(1)[0]
    return rows * (width - 1) if 2 * rows > len(lines) else 0


def split_rows(name: str, lines: list[str], separator: str) -> list[Row]:
    """Return every line that has a cell or a separator."""
    return collect_rows(name, _rows(name, lines, separator))


def collect_rows(name: str, rows: Iterable[Row]) -> list[Row]:
    """Make a list of the rows, and stop as soon as they pass a limit."""
    collected: list[Row] = []
    cells = 0
    for row in rows:
        check_size(name, len(collected) - _SPARE_ROWS, len(row[1]), cells - len(row[1]))
        collected.append(row)
        cells += len(row[1])
    return collected


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> "Reader":
    if separator == BLANKS:
        lines = (line.replace("\t", " ").strip() for line in lines)
    elif separator == WIDE_BLANKS:
        lines, separator = (re.sub(r"\s\s+", "\t", line.strip()) for line in lines), "\t"
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)


def _fit(lines: list[str], separator: str) -> float:
    rows = [[cell.strip() for cell in row] for row in _split(lines, separator)]
    # Some wide gaps are only padding, as in a table whose minus signs take the place of a blank.
    if separator == WIDE_BLANKS and len({len(row) for row in rows if count_numbers(row)}) > 1:
        return 0
    return sum(map(_row_fit, rows)) / len(rows)


def _row_fit(cells: list[str]) -> float:
    """The right separator leaves two numbers, or a number and a name, and few scraps of text."""
    numbers, gaps = count_numbers(cells), sum(map(is_gap, cells))
    if not numbers or len(cells) == 1:
        return 0
    is_likely = numbers + gaps > 1 or (len(cells) == 2 and any(map(_WORDS.fullmatch, cells)))
    return (1 if is_likely else 0.01) / (1 + len(cells) - numbers - gaps)


def _rows(name: str, lines: list[str], separator: str) -> Iterator[Row]:
    reader = _split(lines, separator)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line:  # a cell may run over lines only if it is properly closed
                next(_split(lines[line - 1 : reader.line_num], separator, strict=True))
            if any(cells := [cell.strip() for cell in row]) or len(cells) > 1:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise UserError(
            f"Line {line} of {name} has an unclosed quotation mark or an overlong cell; correct it."
        ) from None


def with_width(name: str, rows: list[Row], width: int, separator: str) -> list[Row]:
    """Add or remove empty cells at the ends of rows. Between blanks, a gap could be anywhere."""

    def fitted(line: int, cells: list[str]) -> Row:
        if any(cells[width:]) or separator in (BLANKS, WIDE_BLANKS):
            raise UserError(
                f"Line {line} of {name} has {count(len(cells), 'value')} but the table has "
                f"{count(width, 'column')}; look for a stray or missing separator there."
            )
        return line, cells[:width] + [""] * (width - len(cells))

    if not rows:
        raise UserError(f"{name} has no rows of data; choose a table with a row per point.")
    check_size(name, len(rows), width, len(rows) * width)
    return [row if len(row[1]) == width else fitted(*row) for row in rows]
