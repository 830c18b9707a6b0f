"""Saying what every line of a text file or a sheet is: a row, the header, or passed over."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from tui_nn.data import names
from tui_nn.errors import UserError
from tui_nn.tables.cells import Cells, TextCells, quoted
from tui_nn.tables.layout.pattern import Pattern, count_annotations, has_mark
from tui_nn.tables.layout.separators import BLANKS, WIDE_BLANKS, Row
from tui_nn.tables.options import NONE, ReadOptions, advice, from_list, is_none
from tui_nn.tables.table import BLANK, EMPTY_ROW, Layout, RawColumn, Remark, check_size, named
from tui_nn.text import count

COMMENT, TITLE, NOTE = "a comment", "a title", "a note"
SECOND_HEADER, REPEATED_HEADER = "more of the header", "the header again"
CONTINUED, OUTSIDE = "the rest of a quoted cell", "outside --lines"
_TOP_ROWS = 300  # among which the header is looked for


@dataclass(frozen=True)
class Top:
    """The first lines that are not blank, among which the header is looked for."""

    rows: list[Row]
    pattern: Pattern
    wanted: Sequence[str]  # names of columns that the user has given

    @cached_property
    def uncommented(self) -> list[Row]:
        return [row for row in self.rows[:_TOP_ROWS] if not self.pattern.is_comment(row[1])]

    @cached_property
    def preamble(self) -> list[Row]:
        """The lines as far as the first row of data, unless that is a title such as `Rows,40`."""
        lines = [cells for _, cells in self.uncommented[:40]]
        data = [at for at, cells in enumerate(lines) if self.pattern.is_data(cells)]
        if not data:
            return self.uncommented
        first = data[0]
        if not any(map(self.pattern.may_be_header, lines[:first])):
            followed_by_data = (at for at in data if at + 1 in data)
            first = next(followed_by_data, first)
        return self.uncommented[: first + 1]

    @cached_property
    def first_like_data(self) -> Row | None:
        return next((row for row in self.uncommented if self.pattern.may_be_data(row[1])), None)


def _with_wanted_names(top: Top) -> Row | None:
    for row in top.preamble if top.wanted else ():
        if all(names.find(name, row[1]) is not None for name in top.wanted):
            others = ["" if names.find(c, top.wanted) is not None else c for c in row[1]]
            is_whole = len(row[1]) + 1 >= top.pattern.width > 2 * row[1].count("") - 2
            if is_whole and top.pattern.values_in(others) <= top.pattern.names_in(row[1]) / 2:
                return row
    return None


def _with_names_above_data(top: Top) -> Row | None:
    """Of a title, a header and a row of units, the header has the most and the likeliest names."""
    pattern, filled_lines = top.pattern, {line for line, _ in top.rows[:_TOP_ROWS]}

    def merit(row: Row) -> tuple[int, ...]:
        line, cells = row
        varied = len({cell for cell in cells if not pattern.is_gap(cell)})
        if cells[0] == "":  # a column of row names often has no name of its own
            varied += 1
        is_as_wide = abs(len(cells) - pattern.width) <= 1
        has_no_break = line + 1 in filled_lines
        known, annotations = names.count_known(cells), count_annotations(cells)
        return is_as_wide, known, min(varied, pattern.width), has_no_break, -annotations, line

    rows = top.preamble if pattern.valued else list(filter(None, [top.first_like_data]))
    return max((row for row in rows if pattern.may_be_header(row[1])), key=merit, default=None)


def _with_numbered_names(top: Top) -> Row | None:
    row = top.first_like_data
    return row if row and top.pattern.is_numbered_header(row[1]) else None


def _in_last_comment(top: Top) -> Row | None:
    """NumPy writes its header as a comment: `# x y label`."""
    above = list(takewhile(lambda row: row is not top.first_like_data, top.rows[:_TOP_ROWS]))
    if not (above and has_mark(above[-1][1])):
        return None
    cells = _without_mark(above[-1][1], top.pattern)
    is_terse = not top.pattern.is_spaced and all(cell.count(" ") < 2 for cell in cells)
    is_likely = is_terse or names.count_known(cells) > 1
    return above[-1] if cells and is_likely and top.pattern.may_be_header(cells) else None


HEADER_RULES: dict[str, Callable[[Top], Row | None]] = {
    "with the names that were given": _with_wanted_names,
    "with names above the data": _with_names_above_data,
    "which numbers the columns": _with_numbered_names,
    "a comment with names": _in_last_comment,
}


def _find_header(name: str, top: Top, given: str | None) -> tuple[Row | None, str]:
    """Return the header, if there is one, and the rule that found it."""
    if is_none(given):
        return None, "as asked"
    if given is not None:
        for row in top.rows:
            if str(row[0]) == given.strip():
                return row, "as asked"
        raise UserError(
            f"--header must be {NONE}, or the number from 1 of a filled line above the rows "
            f"of {name}, not {quoted(given)}."
        )
    for why, find in HEADER_RULES.items():
        if header := find(top):
            return header, why
    return None, "as no line looks like one"


def _without_mark(cells: list[str], pattern: Pattern) -> list[str]:
    if not pattern.is_comment(cells):
        return cells
    first = cells[0].lstrip("# ")
    return cells[1:] if pattern.is_spaced and not first else [first, *cells[1:]]


def _above_data(top: Top, header: Row | None) -> dict[int, str]:
    """Name the lines at the top that are neither the header nor rows."""
    pattern = top.pattern
    if header is None:
        titles = takewhile(lambda row: not pattern.may_be_data(row[1]), top.preamble)
        return {line: TITLE for line, cells in titles if not pattern.may_be_header(cells)}

    above = takewhile(lambda row: row is not header, top.rows)
    later = (row for row in top.uncommented if row[0] > header[0])
    below = takewhile(lambda row: pattern.is_second_header(row[1]), later)
    reasons = {line: COMMENT if has_mark(cells) else TITLE for line, cells in above}
    return reasons | {line: SECOND_HEADER for line, _ in below}


def _among_data(rows: list[Row], headers: list[list[str]], pattern: Pattern) -> dict[int, str]:
    """Name the comments, the titles and headers of further blocks, and the notes at the end."""
    reasons, headers = {}, list(map(_lowered, headers))
    firsts = {cells[0] for cells in headers}
    remark_is = NOTE  # going upwards, until a row of data is met
    breaks = [line for (above, _), (line, _) in pairwise(rows[-20:]) if line > above + 1]
    foot = range(breaks[-1], rows[-1][0] + 1) if breaks else ()  # below the last blank line
    for line, cells in reversed(rows):
        if (
            cells[0].lower() in firsts
            and _lowered(cells) in headers
            and not pattern.repeats_in(cells)
        ):
            reasons[line], remark_is = REPEATED_HEADER, TITLE
        elif pattern.is_comment(cells):
            reasons[line] = COMMENT
        elif remark_is and pattern.is_remark(cells, remark_is == TITLE or line in foot):
            reasons[line] = remark_is
        else:
            remark_is = ""
    return reasons


def _lowered(cells: list[str]) -> list[str]:
    return [cell.lower() for cell in cells]


class Lines(NamedTuple):
    """Every line that starts a row, sorted out."""

    header: Row | None
    rows: list[Row]  # of data, all of one width
    passed_over: dict[int, str]
    remark: Remark  # on the header


def sort_lines(
    name: str, rows: list[Row], separator: str, options: ReadOptions, wanted: Sequence[str]
) -> Lines:
    is_one_column = all(len(cells) <= 1 for _, cells in rows)  # whose empty row is a blank line
    empty = [(line, cells) for line, cells in rows if not any(cells)]
    passed_over = {
        line: EMPTY_ROW if is_one_column or cells[1:] else BLANK for line, cells in empty
    }
    rows = [row for row in rows if row[0] not in passed_over]
    if not rows:
        raise UserError(f"{name} is empty; choose a table with a row per point.")
    chosen = _chosen_lines(options.lines)
    examples = [cells for line, cells in rows[: 10 * _TOP_ROWS] if not chosen or line in chosen]
    markers = from_list(options.missing or "")
    pattern = Pattern(examples or [rows[0][1]], markers, separator == BLANKS)
    top_rows = [row for row in rows if row[0] < chosen.start] if chosen else rows
    top = Top(top_rows, pattern, wanted)
    header, why = _find_header(name, top, options.header)

    rows = [row for row in rows if row is not header]
    if chosen:
        passed_over |= {line: OUTSIDE for line, _ in rows if line not in chosen}
    else:
        above = _above_data(top, header)
        headers = [cells for line, cells in rows[:_TOP_ROWS] if above.get(line) == SECOND_HEADER]
        if header:
            headers.append(header[1])
        passed_over |= _among_data(rows, headers, pattern) | above
    rows = [row for row in rows if row[0] not in passed_over]

    place = f"line {header[0]}" if header else NONE
    remark = Remark(f"Header: {place}, {why}", remedy="--header overrules it")
    if header is None:
        return Lines(None, with_width(name, rows, pattern.width, separator), passed_over, remark)
    headings = _without_mark(header[1], pattern)
    headings = ["", *headings] if pattern.lacks_row_name(headings) else headings
    rows = with_width(name, rows, len(headings), separator)
    return Lines((header[0], headings), rows, passed_over, remark)


def _chosen_lines(given: str | None) -> range:
    if given is None:
        return range(0)
    ends = re.fullmatch(r"(\d{1,9})-(\d{1,9})?", given.strip())
    chosen = range(int(ends[1]), int(ends[2] or 10**9) + 1) if ends else None
    if not chosen:
        raise UserError(f"--lines must be a range, such as 4-120 or 4-, not {quoted(given)}.")
    return chosen


def with_width(name: str, rows: list[Row], width: int, separator: str) -> list[Row]:
    """Add or remove empty cells at the ends of rows. Between blanks, a gap could be anywhere."""

    def fitted(line: int, cells: list[str]) -> Row:
        if any(cells[width:]) or separator in (BLANKS, WIDE_BLANKS):
            way_out = ""
            if line == rows[-1][0]:
                way_out = f", or if it is no row, {advice('lines', f'{rows[0][0]}-{line - 1}')}"
            if separator == BLANKS and len(cells) > width:
                way_out = f", or if it is aligned, {advice('separator', 'aligned')}"
            raise UserError(
                f"Line {line} of {name} has {count(len(cells), 'value')} but the table has "
                f"{count(width, 'column')}; look for a stray or missing separator there{way_out}."
            )
        return line, cells[:width] + [""] * (width - len(cells))

    if not rows:
        raise UserError(f"{name} has no rows of data; choose a table with a row per point.")
    check_size(name, len(rows), width, len(rows) * width)
    return [row if len(row[1]) == width else fitted(*row) for row in rows]


def as_layout(
    name: str, lines: Lines, line_count: int, as_cells: Callable[[list[str]], Cells] = TextCells
) -> Layout:
    """Turn the rows into columns."""
    header, rows, passed_over, remark = lines
    columns = [
        RawColumn(as_cells([cells[at] for _, cells in rows]), header[1][at] if header else None)
        for at in range(len(rows[0][1]))
    ]
    starts, header_line = np.array([line for line, _ in rows]), header[0] if header else None
    return Layout(name, named(columns), starts, line_count, header_line, passed_over, "", (remark,))
