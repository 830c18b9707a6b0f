"""What one cell means: a gap, a number, a date, a time of day or a word.

A cell is a file's text or one of Python's own values. Exported scripts carry a copy of whatever
they need from here, so that they read a row as tui-nn does. So only the standard library is used,
and whatever a function needs stands above it.
"""

import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta, timezone
from decimal import Decimal

SIGN = re.compile(r"\s?([$€£¥₹%])\s?")
DIGITS = r"(\d+([.,'’\xa0\u202f]\d{3})*([.,]\d+|\.)?|\.\d+|inf|infinity)(e[-+−]?\d+)?"
NUMBER = re.compile(
    rf"[-+−]?([$€£¥₹]\s?-?)?{DIGITS}(\s?[$€£¥₹%])?|\([$€£¥₹]{DIGITS}\)", re.IGNORECASE
)
THOUSANDS = {  # the digits before each decimal mark, with marks between the thousands
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,'’\xa0\u202f]\d{3})+(?=\.|$)"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'’\xa0\u202f]\d{3})+(?=,|$)"),
}
TRUTHS = {"false": 0, "true": 1}
CLOCK = re.compile(
    r"(?:(-?\d{1,6}) days?,? \+?)?(\d{1,6})(?=:| ?[ap]m)"  # any days, and the hours
    r"(?::([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)? ?([ap]m)?",
    re.IGNORECASE,
)


def is_gap(cell: object, markers: Collection[str]) -> bool:
    """None and NaN are gaps, and so is the text that the table has for one."""
    text = str(cell).strip().lower()
    if not isinstance(cell, str) and text in ("none", "nan", "nat", "<na>"):
        return True
    return text in markers or text.removesuffix(".0") in markers


def without_unit(cell: object, unit: str) -> object:
    """Take a unit such as `kg` off the end, in any letter case, singular or plural."""
    if not (unit and isinstance(cell, str)):
        return cell
    ending = re.escape(unit.removesuffix("s")) + "s?" if len(unit) > 2 else re.escape(unit)
    return re.sub(rf"{ending}\s*$", "", cell, flags=re.IGNORECASE)


def to_number(cell: object, decimal: str = ".") -> float:
    """Read 1.5, $1,234.50 or 13%, written with this decimal mark. A length of time is in days."""
    if isinstance(cell, timedelta):
        return cell / timedelta(days=1)
    text = str(cell).strip()
    if text.lower() in TRUTHS:
        return TRUTHS[text.lower()]
    if not isinstance(cell, str):
        return float(text)
    digits = SIGN.sub("", text).replace("−", "-")
    if digits.startswith("("):  # as accountants write a loss
        digits = "-" + digits.strip("()")
    mark = "." if "$" in text or "£" in text else decimal
    if whole := THOUSANDS[mark].match(digits):
        digits = re.sub(r"[^-\d]", "", whole[0]) + digits[whole.end() :]
    if not NUMBER.fullmatch(text) or (decimal == "," and "." in digits):
        raise ValueError(f"{cell!r} is not a number.")
    return float(digits.replace(decimal, "."))


def to_days(cell: object, date_format: str = "", first_year: int = 1969) -> float:
    """Count the days from 1970 to a date, in this format or else in ISO 8601.

    A year of two digits lies in the hundred years that begin with `first_year`.
    """
    text = str(cell).strip()
    try:
        moment = datetime.strptime(text, date_format) if date_format else None
    except ValueError:
        moment = None
    if moment is None:
        moment = datetime.fromisoformat(text + "-01" if len(text) == 7 else text)
    elif "%y" in date_format:
        moment = moment.replace(year=first_year + (moment.year - first_year) % 100)
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() / 86400  # noqa: UP017


def to_hours(cell: object) -> float:
    """Read a time of day such as 9:30 pm, or a length of time such as 36:15:00."""
    clock = CLOCK.fullmatch(str(cell).strip())
    if clock is None:
        raise ValueError(f"{cell!r} is not a time.")
    days, hours, minutes, seconds = (float(part or 0) for part in clock.groups()[:4])
    if clock[5]:
        hours = hours % 12 + (12 if clock[5].lower() == "pm" else 0)
    return (((days * 24 + hours) * 60 + minutes) * 60 + seconds) / 3600


def word_key(text: str) -> object:
    """Give one key to Cat and cat, to 3 and 3.0, and to True and 1."""
    if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?", text):
        return Decimal(text)
    return TRUTHS.get(text.lower(), text.casefold())


def word_places(words: Sequence[str]) -> dict[object, int]:
    places = {word_key(word): place for place, word in enumerate(words)}
    return places | {word: place for place, word in enumerate(words)}


def find_word(cell: object, places: dict[object, int]) -> int | None:
    """Find a cell among `word_places`: as it is spelt, or else by its key."""
    if not isinstance(cell, str) and is_gap(cell, ()):
        return None
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(cell).strip())
    unescaped = text.removeprefix("'")  # an apostrophe may only mark a cell as text
    for form in (str(cell).strip(), text, unescaped, word_key(text)):
        if form in places:
            return places[form]
    return None
