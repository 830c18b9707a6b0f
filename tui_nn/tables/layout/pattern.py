"""What a table's rows of data look like, so that a header, a title or a comment stands out."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from tui_nn.data import names
from tui_nn.tables.cells import MISSING_NUMBER, SHAPES, count_numbers, looks_numeric, shape_of
from tui_nn.tables.layout.separators import COMMENT_MARKS

Line = list[str]  # its cells

_SAMPLE_ROWS, _SAMPLE_CELLS = 300, 1500
_UNIT_OR_QUESTION = re.compile(
    r"[kcmµ]?[gmslvwa]|min|h|hours?|days?|years?|ft|in|lbs?|[%$€£]|°.?|[(\[{].*|.*\?", re.IGNORECASE
)
_SPACED_MARK = re.compile(r"([#%/]+(\s|$)|```)")


def has_mark(line: Line) -> bool:
    return line[0].startswith(COMMENT_MARKS) and line[0].lower() not in MISSING_NUMBER


def count_annotations(line: Line) -> int:
    """Count the units and the questions, which may stand below a header's names."""
    return sum(len(cell) > 1 and bool(_UNIT_OR_QUESTION.fullmatch(cell)) for cell in line)


class Pattern:
    """It is learnt from the first rows, most of which are data."""

    def __init__(self, lines: Sequence[Line], markers: Sequence[str], is_spaced: bool) -> None:
        self.is_spaced = is_spaced  # by single blanks, so that any sentence looks like a row
        self._gaps = MISSING_NUMBER | {marker.lower() for marker in markers}
        last = lines[-1]  # however many comments come first, they are not the pattern
        sample = [s for s in lines if 1 < len(s) == len(last) or not _SPACED_MARK.match(s[0])]
        sample = (sample or list(lines))[:_SAMPLE_ROWS]
        sample = sample[: max(40, _SAMPLE_CELLS // len(sample[-1]))]
        with_values = [line for line in sample if any(map(shape_of, line))]
        examples = with_values if 5 * len(with_values) >= len(sample) else sample
        self.width = Counter(map(len, reversed(examples))).most_common(1)[0][0]
        self.examples = [line for line in examples if len(line) == self.width]

        shapes = map(self._usual_shape, zip(*self.examples, strict=True))
        self.valued = {at: shape for at, shape in enumerate(shapes) if shape}
        self._copies = Counter(map(tuple, self.examples))
        self._counts = [Counter(cells) for cells in zip(*self.examples, strict=True)]
        self._marks_are_usual = 10 * sum(map(has_mark, self.examples)) > len(self.examples) + 10

    def _usual_shape(self, cells: Sequence[str]) -> str:
        shapes = [shape_of(cell) for cell in cells if not self.is_gap(cell)]
        usual = max(SHAPES, key=shapes.count)
        return usual if 2 * shapes.count(usual) >= max(len(shapes), 1) else ""

    def is_gap(self, cell: str) -> bool:
        return cell.lower() in self._gaps

    def values_in(self, line: Line) -> int:
        """Count the values that stand where the rows have theirs."""
        return sum(
            shape_of(line[at]) == shape for at, shape in self.valued.items() if at < len(line)
        )

    def names_in(self, line: Line) -> int:
        """Count the words that stand where the rows have values."""
        filled = sum(not self.is_gap(line[at]) for at in self.valued if at < len(line))
        return filled - self.values_in(line)

    def repeats_in(self, line: Line) -> int:
        """Count the cells that come again in their columns. A header may itself come again."""
        copies = self._copies[tuple(line)]
        own = copies if 10 * copies <= len(self.examples) else 1
        return sum(counts[c] > own for c, counts in zip(line, self._counts, strict=False) if c)

    def is_data(self, line: Line) -> bool:
        if len(line) != self.width or self.names_in(line):
            return False
        if not self.valued:
            return 2 * self.repeats_in(line) >= self.width
        return 2 * self.values_in(line) >= len(self.valued)

    def may_be_data(self, line: Line) -> bool:
        """Say whether this could be a row with a typo or a gap, and so must not be passed over."""
        if len(line) != self.width:
            pieces = re.split(r"[\s,;|]+", " ".join(line).strip())
            return 2 * count_numbers(pieces) > len(pieces)
        is_full = 2 * sum(map(bool, line)) > self.width
        return is_full or self._is_like_a_row(line) or all(map(self.is_gap, line))

    def _is_like_a_row(self, line: Line) -> bool:
        return bool(self.values_in(line) or self.repeats_in(line))

    def is_comment(self, line: Line) -> bool:
        """A row that starts with a comment's mark may yet be data, as `#ff0000` and `#1` are."""
        if not has_mark(line):
            return False
        is_spaced = bool(_SPACED_MARK.match(line[0]))
        if is_spaced and (self.is_spaced or len(line) != self.width):
            return True
        if len(line) == self.width and self._marks_are_usual and not self.names_in(line):
            return False
        if 0 in self.valued and shape_of(line[0].lstrip("#%/ ")):  # a row that was commented out
            return True
        is_odd = is_spaced or len(line) != self.width or self.names_in(line) > 0
        return is_odd and not self._is_like_a_row(line)

    def is_remark(self, line: Line, stands_apart: bool) -> bool:
        """Say whether this is a title or a note, and could not be a row with gaps."""
        first = line[:1]
        if self.width == 1 or self.is_gap(line[0]):
            return False
        if self.may_be_data(first) or self._is_like_a_row(first):
            return False
        if any(line[1:]):
            is_partial = len(line) != self.width or 2 * line.count("") >= self.width
            return stands_apart and is_partial and not self.repeats_in(line)
        return stands_apart or len(line) != self.width or 0 in self.valued

    def is_second_header(self, line: Line) -> bool:
        """Know a row of units or of questions. One word among the values may be a mere typo."""
        has_words = any(not self.is_gap(c) for at, c in enumerate(line) if at not in self.valued)
        possible_typos = 1 if has_words and not count_annotations(line) else 0
        has_names = self.names_in(line) > possible_typos
        return has_names and not self._is_like_a_row(line) and self.may_be_header(line)

    def may_be_header(self, line: Line) -> bool:
        """It has words above the values, and hardly any that the rows have too."""
        width = len(line) + 1 if self.lacks_row_name(line) else len(line)
        filled = len([cell for cell in line if cell])
        is_wide_enough = width == self.width if self.is_spaced else width >= min(self.width, 3)
        # A lone cell is a title, unless it stands over the last of one or two columns.
        is_title = filled == 1 and not (len(line) == self.width <= 2 and line[-1])
        if is_title or not is_wide_enough:
            return False
        if len(line) != self.width:
            return not self.may_be_data(line)
        if not self.valued:  # among words, only those that repeat can show that these do not
            rows_repeat = any(max(counts.values()) > 1 for counts in self._counts)
            return rows_repeat and 2 * self.repeats_in(line) < filled
        if 2 * self.values_in(line) > self.names_in(line) or 3 * self.repeats_in(line) >= filled:
            return False
        return self.names_in(line) > 0 or not any(line[at] for at in self.valued)

    def is_numbered_header(self, line: Line) -> bool:
        """Know `name,2019,2020`, and the `0,1,2` that pandas writes above columns with no names."""
        places = [at for at, cell in enumerate(line) if looks_numeric(cell)]
        below = [row for row in self.examples if row is not line]
        are_whole = all(line[at].isdecimal() for at in places)
        if len(line) != self.width or len(below) < 3 or not are_whole:
            return False
        if names.stem(line[-1]) in names.LABEL and not self.repeats_in(line):
            return True
        numbers = [int(line[at][:9]) for at in places]
        if len(numbers) < 2 or any(b != a + 1 for a, b in pairwise(numbers)):
            return False
        is_like_a_row = any(
            all(row[at].isdecimal() and len(row[at]) == len(line[at]) for at in places)
            for row in below
        )
        has_usual_word = any(
            self._counts[at][c] > 1 for at, c in enumerate(line) if at not in places
        )
        is_usual_start = numbers[0] == 0 or 1800 < numbers[0] < 2200
        return len(numbers) > 6 or (is_usual_start and not (is_like_a_row or has_usual_word))

    def lacks_row_name(self, header: Line) -> bool:
        """R starts each row with a name or number of its own, and leaves it out of the header."""
        if len(header) != self.width - 1:
            return False
        firsts = [line[0] for line in self.examples]
        are_names = all(cell.isdecimal() or not looks_numeric(cell) for cell in firsts)
        return are_names and len(set(firsts)) == len(firsts)
