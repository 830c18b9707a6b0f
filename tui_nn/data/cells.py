"""What the text in one cell means: a number, a gap or a name."""

import math
import re
from collections.abc import Iterable

from tui_nn.text import plain

# A gap in any column. The further gaps among numbers would make good class names.
MISSING = frozenset(
    {"", "?", "na", "n/a", "<na>", "nan", "null", "#n/a", "#div/0!", "#num!", "#ref!", "#value!"}
)
MISSING_NUMBER = MISSING | {"-", ".", "none"}

_NUMBER = re.compile(
    r"[-+−]?(\d+([.,\xa0\u202f]\d{3})*([.,]\d+|\.)?|\.\d+|inf|infinity)(e[-+−]?\d+)?", re.IGNORECASE
)
_MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{3})+")
_FORMULA = re.compile(r"'*[-+=@]")


def is_gap(cell: str) -> bool:
    return cell.lower() in MISSING_NUMBER


def looks_numeric(cell: str) -> bool:
    """Whether this is a number in some country's spelling: 1.5, 1,5 or 1.234,5."""
    return _NUMBER.fullmatch(cell) is not None


def count_numbers(cells: Iterable[str]) -> int:
    return sum(map(looks_numeric, cells))


def decimal_mark(cells: Iterable[str], separator: str) -> str:
    """A point or a comma. Only between semicolons does 1,234 by itself show a decimal comma."""
    numbers = list(filter(looks_numeric, cells))
    points = sum(cell.rfind(".") > cell.rfind(",") for cell in numbers)
    commas = [cell for cell in numbers if cell.rfind(",") > cell.rfind(".")]
    if points or separator != ";":
        commas = [cell for cell in commas if not _MAYBE_THOUSANDS.fullmatch(cell)]
    return "," if len(commas) > points else "."


def to_number(cell: str, decimal: str) -> float | None:
    """NaN for a gap, and None for anything but a number written with this decimal mark."""
    if "_" in cell or (decimal == "," and "." in cell and cell != "."):  # float() would take these
        return None
    try:
        return float(cell.replace(decimal, ".").replace("−", "-"))
    except ValueError:
        return math.nan if is_gap(cell) else None


def to_name(cell: str) -> str:
    """Printable text, without the apostrophe that `from_name` adds."""
    return plain(cell.removeprefix("'") if _FORMULA.match(cell) else cell)


def from_name(name: str) -> str:
    """Printable text that a spreadsheet will show and not run as a formula."""
    is_formula = _FORMULA.match(name.lstrip()) and not looks_numeric(name)
    return plain(f"'{name}" if is_formula else name)


def quoted(cell: str) -> str:
    """A cell as a message shows it."""
    return f'"{plain(cell if len(cell) <= 40 else cell[:39] + "…")}"'
