"""Splitting a file's text into rows of cells, whatever separates them."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from tui_nn.errors import UserError
from tui_nn.tables.cells import count_numbers, looks_numeric, quoted
from tui_nn.tables.table import check_size

if TYPE_CHECKING:
    from _csv import Reader

Row = tuple[int, list[str]]  # the line that it starts on, and its cells

BLANKS, WIDE_BLANKS = " ", "  "  # any run of blanks; and a run of two or more, or a tab
SEPARATORS = {  # the first wins a tie
    "\t": "tab",
    ";": "semicolon",
    "|": "bar",
    ",": "comma",
    BLANKS: "space",
    WIDE_BLANKS: "aligned",
}
COMMENT_MARKS = ("#", "%", "//", "```")
_SAMPLE_LINES = 300
_SAMPLE_CHARACTERS = 20_000
_SPARE_ROWS = 50_000  # titles and comments do not count towards the limit on rows
_SCRAP = re.compile(r"[\t;|,]|^[-\d.]+( +[-\d.]+)+$")  # another mark, or several numbers
_SPACED_THOUSANDS = re.compile(r"-?\d{1,3}( \d{3})+([.,]\d+)?")


def tidied(text: str) -> str:
    """Give each line the same ending, and each accented letter the same form."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize(
        "NFC", text.replace("\n\ufeff", "\n")
    )  # as where files were joined


def split_lines(name: str, text: str) -> list[str]:
    # Both of these would fill the memory before there were rows to count.
    check_size(name, rows=text.count("\n") // 5)
    lines = text.removesuffix("\n").split("\n")
    check_size(name, columns=max(map(len, lines)) // 10_000)
    return lines


def choose_separator(lines: list[str], given: str | None) -> tuple[str, str]:
    """Return the separator, and the rule that chose it."""
    if given is not None:
        return _parsed(given), "as asked"
    if declared := re.fullmatch(r'"?sep=([^\w"])"?\1*', lines[0], re.IGNORECASE):
        return declared[1], "as line 1 says"
    filled = (line for line in lines if line.strip())
    unmarked = (line for line in filled if not re.match(r"[#%/]+(\s|$)", line))
    sample = list(islice(unmarked, _SAMPLE_LINES))
    sample = sample[: max(5, _SAMPLE_CHARACTERS * len(sample) // (len("".join(sample)) + 1))]
    evenness = {separator: _evenness(sample, separator) for separator in SEPARATORS}
    if any(evenness.values()):
        return max(evenness, key=lambda s: evenness[s]), "the most even split"
    return "\t", "no even split"


def _parsed(given: str) -> str:
    by_name = {name: separator for separator, name in SEPARATORS.items()} | {"\\t": "\t"}
    separator = by_name.get(given.lower()) or by_name.get(given.lower().removesuffix("s"), given)
    if separator not in SEPARATORS and (len(separator) != 1 or separator in '"\r\n\0'):
        raise UserError(
            f"--separator must be one character, tab, space or aligned, not {quoted(given)}."
        )
    return separator


def _evenness(lines: list[str], separator: str) -> float:
    """Count the lines that split into the usual number of cells. One with scraps counts half.

    Blanks stand between any words, so they count only where they set numbers apart.
    """
    is_blank = separator in (BLANKS, WIDE_BLANKS)
    if not any(separator in line or (is_blank and "\t" in line) for line in lines):
        return 0
    try:
        rows = [[cell.strip() for cell in row] for row in _split(lines, separator)]
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    usual_width = max(widths, key=widths.__getitem__, default=-1)
    usual = [row for row in rows if len(row) == usual_width]
    if 3 * len(usual) <= len(rows) or (separator == BLANKS and not any(map(count_numbers, usual))):
        return 0
    with_scraps = [row for row in usual if any(_is_scrap(cell, separator) for cell in row)]
    return len(usual) - len(with_scraps) / 2


def _is_scrap(cell: str, separator: str) -> bool:
    """The wrong separator leaves the right one inside its cells."""
    found = _SCRAP.search(cell.replace(separator, "") if separator.strip(" ") else cell)
    return bool(found) and not (looks_numeric(cell) or _SPACED_THOUSANDS.fullmatch(cell))


def split_rows(name: str, lines: list[str], separator: str) -> list[Row]:
    return collect_rows(name, _rows(name, lines, separator))


def collect_rows(name: str, rows: Iterable[Row]) -> list[Row]:
    """Make a list of the rows, and stop as soon as they pass a limit."""
    collected: list[Row] = []
    filled = cells = 0
    for row in rows:
        check_size(name, filled - _SPARE_ROWS, len(row[1]), cells - len(row[1]))
        collected.append(row)
        if row[1]:
            filled += 1
        cells += len(row[1])
    return collected


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> "Reader":
    if separator == BLANKS:
        lines = (line.replace("\t", " ").strip() for line in lines)
    elif separator == WIDE_BLANKS:
        lines, separator = (re.sub(r"\s\s+", "\t", line.strip()) for line in lines), "\t"
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)


def _over_several_lines(lines: list[str], separator: str) -> list[list[str]]:
    """A cell may run over lines if it is properly closed, and if they are not whole rows.

    If they are, the quotation marks are plain text, as a ditto mark or a sign for inches is.
    """
    row = next(_split(lines, separator, strict=True))
    apart = [line.split(separator) for line in lines]
    if len(lines) == 1 or any(len(cells) != len(row) for cells in apart):
        return [row]
    has_numbers = any(count_numbers(column) == len(lines) for column in zip(*apart, strict=True))
    return apart if has_numbers else [row]


def _rows(name: str, lines: list[str], separator: str) -> Iterator[Row]:
    reader = _split(lines, separator)
    line = 1
    try:
        for row in reader:
            own = [row]
            if row and (reader.line_num > line or row[-1].endswith("\n")):
                own = _over_several_lines(lines[line - 1 : reader.line_num], separator)
            for at, cells in enumerate(own, line):
                yield at, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise UserError(
            f"Line {line} of {name} has an unclosed quotation mark or an overlong cell; correct it."
        ) from None
