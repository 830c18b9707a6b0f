"""What the text in one cell means: a number, a gap or a name."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from tui_nn.text import plain

UNSAVED = "#UNSAVED!"  # what stands in a workbook's cell for a formula with no saved value
# A gap in any column. The further gaps among numbers would make good class names.
MISSING = frozenset(
    {"", "?", "na", "n/a", "<na>", "nan", "null"}
    | {"#n/a", "#div/0!", "#num!", "#ref!", "#value!", "#name?", "#null!", UNSAVED.lower()}
)
MISSING_NUMBER = MISSING | {"-", ".", "none"}

_UNIT = re.compile(r"\s?([$€£¥₹%])\s?")
_DIGITS = r"(\d+([.,'’\xa0\u202f]\d{3})*([.,]\d+|\.)?|\.\d+|inf|infinity)(e[-+−]?\d+)?"
_NUMBER = re.compile(
    rf"[-+−]?([$€£¥₹]\s?-?)?{_DIGITS}(\s?[$€£¥₹%])?|\([$€£¥₹]{_DIGITS}\)", re.IGNORECASE
)
_GROUPED = {  # the digits before each decimal mark, with marks between the thousands
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,'’\xa0\u202f]\d{3})+(?=\.|$)"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'’\xa0\u202f]\d{3})+(?=,|$)"),
}
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(\d{4}-\d\d|\d{1,4}([-/.])\d\d?\2\d{1,4}"
    rf"|(\d\d?[- ])?{_MONTH}[- ]\d+(,? \d+)?)([ T].*)?",
    re.IGNORECASE,
)
_FORMULA = re.compile(r"'*[-+=@]")


class Exact(str):
    """The text of a cell that a workbook holds as a number, so that its point is never in doubt."""

    __slots__ = ()


def is_gap(cell: str) -> bool:
    return cell.lower() in MISSING_NUMBER


def looks_numeric(cell: str) -> bool:
    """Whether this is a number in some country's spelling: 1.5, 1,5, $1,234.50 or 13%."""
    return _NUMBER.fullmatch(cell) is not None


def looks_like_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None


def count_numbers(cells: Iterable[str]) -> int:
    return sum(map(looks_numeric, cells))


def unit(cell: str) -> str:
    """Return the cell's currency or percent sign, if it has one."""
    return match[1] if (match := _UNIT.search(cell)) else ""


def decimal_mark(cells: Iterable[str], separator: str) -> str:
    """Return a point or a comma, or nothing if no cell shows what 1,234 would mean."""
    numbers = [cell for cell in cells if looks_numeric(cell) and not isinstance(cell, Exact)]
    need_point = sum(to_number(cell, ",") is None for cell in numbers)
    need_comma = sum(to_number(cell, ".") is None for cell in numbers)
    if need_point or need_comma:
        return "," if need_comma > need_point else "."
    if separator == "," or any("." in cell for cell in numbers):
        return "."
    return "," if separator == ";" else ""


def to_number(cell: str, decimal: str) -> float | None:
    """NaN for a gap, and None for anything but a number written with this decimal mark."""
    if not looks_numeric(cell):
        return math.nan if is_gap(cell) else None
    digits = _UNIT.sub("", cell).replace("−", "-")
    if digits.startswith("("):  # as accountants write a loss
        digits = "-" + digits.strip("()")
    if decimal == "," and unit(cell) in ("$", "£") and _GROUPED["."].fullmatch(digits):
        return None
    if whole := _GROUPED[decimal].match(digits):
        digits = digits.replace(whole[1][0], "", whole[0].count(whole[1][0]))
    if decimal == "," and "." in digits:
        return None
    try:
        return float(digits.replace(decimal, "."))
    except ValueError:
        return None


def number_name(number: float) -> str:
    """Write a number in full, and a whole one without its point."""
    return repr(float(number) + 0.0).removesuffix(".0")


def typed_names(names: Sequence[str], are_numbers: bool = True) -> tuple[object, ...]:
    """Give classes as the numbers or booleans that they spell, unless a spelling would be lost."""
    if sorted(name.lower() for name in names) == ["false", "true"]:
        return tuple(name.lower() == "true" for name in names)
    unsigned = [name.removeprefix("+") for name in names]
    for number_type in (int, float) if are_numbers else ():
        with suppress(ValueError):
            numbers = tuple(map(number_type, names))
            pairs = zip(unsigned, numbers, strict=True)
            if all(name in (repr(number), number_name(number)) for name, number in pairs):
                return numbers
    return tuple(names)


def to_name(cell: str) -> str:
    """Printable text, without an apostrophe that only marks it as text."""
    rest = cell.removeprefix("'")
    return plain(rest if _FORMULA.match(cell) or (rest and rest.lower() in MISSING) else cell)


def from_name(name: str) -> str:
    """Printable text that a spreadsheet will show and not run as a formula."""
    is_formula = _FORMULA.match(name.lstrip()) and not looks_numeric(name)
    return plain(f"'{name}" if is_formula else name)


def quoted(cell: str) -> str:
    """A cell as a message shows it."""
    return f'"{plain(cell if len(cell) <= 40 else cell[:39] + "…")}"'
