"""Telling a table's data from its header, and from the titles and comments around it."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from tui_nn.data import names
from tui_nn.errors import UserError
from tui_nn.tables.rows import Row
from tui_nn.tables.spellings import count_numbers, is_gap, looks_numeric

COMMENT_MARKS = ("#", "%", "//", "```")
_SAMPLE_ROWS = 300
_SAMPLE_CELLS = 1000


@dataclass(frozen=True)
class Pattern:
    """What a typical row of data looks like, against which doubtful rows are judged."""

    rows: list[list[str]]  # examples, all of the same width
    numeric: list[int]  # the positions that hold numbers
    spaced: bool  # separated by single spaces, so that any sentence looks like a row

    @classmethod
    def of(cls, rows: list[Row], separator: str) -> "Pattern":
        unmarked = [cells for _, cells in rows if not cells[0].startswith(COMMENT_MARKS)]
        examples = _with_numbers(unmarked) or _with_numbers([cells for _, cells in rows])
        width = Counter(map(len, reversed(examples))).most_common(1)[0][0]
        examples = [cells for cells in examples if len(cells) == width]
        columns = enumerate(zip(*examples, strict=True))
        numeric = [at for at, column in columns if 2 * count_numbers(column) >= len(column)]
        return cls(examples, numeric, separator == " ")

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def numbers_in(self, cells: list[str]) -> int:
        return count_numbers(cells[at] for at in self.numeric if at < len(cells))

    def matches(self, cells: list[str]) -> bool:
        return len(cells) == self.width and self.numbers_in(cells) == len(self.numeric)

    def resembles(self, cells: list[str]) -> bool:
        """Whether this could be data with a typo or a gap, and so must not be passed over."""
        if len(cells) != self.width:
            pieces = re.split(r"[\s,;|]+", " ".join(cells).strip())
            return 2 * count_numbers(pieces) > len(pieces)
        repeats_a_label = any(
            cell == row[at] for row in self.rows for at, cell in enumerate(cells) if cell
        )
        return self.numbers_in(cells) > 0 or repeats_a_label or all(map(is_gap, cells))

    def is_comment(self, cells: list[str]) -> bool:
        """A row that starts with a comment mark may yet be data: `#1` is a fair label."""
        if not cells[0].startswith(COMMENT_MARKS) or is_gap(cells[0]):
            return False
        rest = cells[0].lstrip("#%/ ")
        if (self.spaced and not rest) or (0 in self.numeric and looks_numeric(rest)):
            return True
        return len(cells) != self.width or not self.numbers_in(cells)

    def could_be_header(self, cells: list[str]) -> bool:
        width = len(cells) + lacks_row_name(cells, self.rows)
        fits = width == self.width if self.spaced else width >= min(self.width, 3)
        # A lone cell is a title, unless it stands over the last of one or two columns.
        has_names = sum(map(bool, cells)) > 1 or (len(cells) == self.width <= 2 and cells[-1] != "")
        return fits and has_names and not self.resembles(cells)


def find_header(name: str, rows: list[Row], separator: str) -> tuple[list[str], list[Row]]:
    """The header, which is empty if there is none, and the rows of data below it."""
    if not any(count_numbers(cells) for _, cells in rows[1:_SAMPLE_ROWS]) and (
        found := _among_words(rows)
    ):
        return found
    if not any(count_numbers(cells) for _, cells in rows[:_SAMPLE_ROWS]):
        raise UserError(
            f"{name} has no rows of numbers or categories; choose a table with a row per point."
        )
    pattern = Pattern.of(rows, separator)
    kept = [row for row in rows if not pattern.is_comment(row[1])]
    first = next((at for at, (_, cells) in enumerate(kept) if pattern.matches(cells)), 0)
    above = [cells for _, cells in kept[: min(first + 1, _SAMPLE_ROWS)]]

    if headers := [at for at, cells in enumerate(above) if pattern.could_be_header(cells)]:
        # Of a title, a header and a row of units, the header has the likeliest, most varied names.
        at = max(headers, key=lambda at: (_header_score(above[at], pattern.width), at))
        return above[at], kept[at + 1 :]
    titles = list(takewhile(lambda row: not pattern.resembles(row[1]), kept[:first]))
    data = kept[len(titles) :]
    if data and _is_numbered_header(data[0][1], data[1:]):
        return data[0][1], data[1:]
    if data and (start := rows.index(data[0])):
        return _commented_header(rows[start - 1][1], pattern), data
    return [], data


def _among_words(rows: list[Row]) -> tuple[list[str], list[Row]] | None:
    """In a table of categories, the header is the first full row, if its words hardly recur."""
    rows = [row for row in rows if not row[1][0].startswith(COMMENT_MARKS) or is_gap(row[1][0])]
    widths = Counter(len(cells) for _, cells in rows[:_SAMPLE_ROWS])
    width = max(widths, key=lambda width: widths[width], default=0)
    full = (
        at
        for at, (_, cells) in enumerate(rows)
        if len(cells) == width and sum(map(bool, cells)) > 1
    )
    if (first := next(full, None)) is None:
        return None
    top, *below = (cells for _, cells in rows[first : first + _SAMPLE_ROWS] if len(cells) == width)
    columns = [set(column) for column in zip(*below, strict=True)]
    if not any(len(column) < len(below) for column in columns):
        return None
    recurring = sum(cell in column for cell, column in zip(top, columns, strict=True))
    return (top, rows[first + 1 :]) if 2 * recurring < width else ([], rows[first:])


def lacks_row_name(header: list[str], rows: list[list[str]]) -> bool:
    """R starts each row with a name or number of its own, and leaves it out of the header."""
    if len(header) != len(rows[0]) - 1:
        return False
    firsts = [cells[0] for cells in rows]
    are_names = all(cell.isdecimal() or not looks_numeric(cell) for cell in firsts)
    return are_names and len(set(firsts)) == len(firsts)


def _with_numbers(rows: list[list[str]]) -> list[list[str]]:
    """Sample the rows with several numbers, or those with one if that is usual in this table."""
    some: list[list[str]] = []
    several: list[list[str]] = []
    for cells in rows[:_SAMPLE_ROWS]:
        if numbers := count_numbers(cells):
            some.append(cells)
        if numbers > 1:
            several.append(cells)
            if len(several) >= 20 and len(several) * len(cells) >= _SAMPLE_CELLS:
                break
    return several if 5 * len(several) >= len(some) else some


def _header_score(cells: list[str], width: int) -> tuple[bool, int, int]:
    distinct = len({cell for cell in cells if not is_gap(cell)})
    return abs(len(cells) - width) <= 1, names.count_known(cells), min(distinct, width - 1)


def _is_numbered_header(cells: list[str], below: list[Row]) -> bool:
    """`2019,2020,label`, or the `0,1,2` that pandas writes above columns with no names."""
    if len(cells) < 2 or len(below) < 3 or any(cells[-1] == row[-1] for _, row in below):
        return False
    if names.stem(cells[-1]) in names.LABEL:
        return True
    filled = [cell for cell in cells if cell]
    counts_up = filled == [str(at) for at in range(len(filled))]
    start = cells.index(filled[0])
    return counts_up and not any(
        "".join(row[start : start + 1]).isdecimal() for _, row in below[:3]
    )


def _commented_header(cells: list[str], pattern: Pattern) -> list[str]:
    """NumPy writes its header as a comment: `# x y label`."""
    header = [cells[0].lstrip("# "), *cells[1:]]
    if pattern.spaced and not header[0]:
        del header[0]
    is_terse = not pattern.spaced and all(cell.count(" ") < 2 for cell in header)
    is_likely = is_terse or names.count_known(header) > 1
    return header if is_likely and pattern.could_be_header(header) else []
