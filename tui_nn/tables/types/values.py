"""Reading a column's cells by its form, which for dates is the one way that the column writes them.

Training rows and new rows both come this way. A bad cell is refused, with its line and a way out.
"""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import islice, pairwise, product
from numbers import Real

import numpy as np

from tui_nn.arrays import Bools, Floats
from tui_nn.data.dataset import MAX_MAGNITUDE
from tui_nn.data.inputs import OTHER, Input
from tui_nn.errors import UserError
from tui_nn.tables.cells import UNSAVED, Cells, looks_like_date, looks_numeric, quoted
from tui_nn.tables.options import advice, as_list
from tui_nn.tables.spellings import (
    SIGN,
    find_word,
    is_gap,
    to_days,
    to_hours,
    to_number,
    without_unit,
    word_places,
)
from tui_nn.tables.table import Column, Fault, Layout, RawColumn, Table
from tui_nn.tables.types.gaps import Markers, markers_in
from tui_nn.text import listing

_MOST_STRAYS = 5  # that could be markers of gaps
_TOP_ROWS = 20  # among which a header may have been taken for a row
Faults = tuple[Fault, ...]
EITHER = ".,"
_SAMPLE_ROWS, _SAMPLE_CELLS, _SAMPLE_NUMBERS = 300, 3000, 100
ISO = ""  # in place of a format
_ORDERS = ["%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d"]
_ORDERS += ["%d %b %Y", "%d %b %y"]
_DATES = [order.replace(" ", mark) for order in _ORDERS for mark in "/-. "]
_DATES += ["%Y-%m", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%b %Y", "%B %Y", "%b-%y"]
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_FORMATS = [day + hour for day, hour in product(_DATES, _TIMES)]
_LATEST_MIDDLE = 2040  # years of two digits that centre on a later one are from a century before
_WAY_OUT = "write dates as 2024-12-31"


def refusal(layout: Layout, column: RawColumn, fault: Fault, way_out: str = "") -> UserError:
    row = int(fault.rows.argmax())
    cell = "the cell" if column.cells[row] == UNSAVED else quoted(column.cells[row])
    alternative = f", or {way_out}" if way_out else ""
    remedy = "" if fault.brief else f"; correct it{alternative}"
    return UserError(
        f"On line {layout.lines[row]} of {layout.name}, {cell} "
        f"under {quoted(column.name)} {fault.problem}{remedy}."
    )


def check(table: Table, column: Column) -> None:
    if column.faults:
        raise refusal(table.layout, column.raw, column.faults[0], _way_out(table, column))


def summary_of_fault(table: Table, column: Column) -> str:
    fault = column.faults[0]
    row, others = int(fault.rows.argmax()), int(fault.rows.sum()) - 1
    stray = f"a stray {quoted(column.raw.cells[row])} on line {table.layout.lines[row]}"
    return fault.brief or (f"{stray}, and {others} more" if others else stray)


def _way_out(table: Table, column: Column) -> str:
    rows = column.faults[0].rows
    row, valued = int(rows.argmax()), [other for other in table.columns if not other.has_words]
    is_header = all(any(fault.rows[row] for fault in other.faults) for other in valued)
    has_lines = bool(table.layout.separator) and table.layout.header_line is None
    if is_header and has_lines and row < _TOP_ROWS and rows.sum() == 1:
        return advice("header", table.layout.lines[row])
    if len(strays := markers_in(column.raw.cells, rows)) > _MOST_STRAYS:
        return ""
    # The list takes the place of the usual markers, so it names those that the table has, too.
    markers = [cell for c in table.columns for cell in markers_in(c.raw.cells, c.gaps)]
    written = [str(cell) for cell in (*strays, *markers) if cell not in (None, "", UNSAVED)]
    return advice("missing", as_list(dict.fromkeys(written)))


def is_number(cell: object) -> bool:
    return isinstance(cell, Real | Decimal | timedelta) and not isinstance(cell, bool)


def read_values(cells: Cells, form: Input, markers: Markers) -> tuple[Floats, Faults]:
    """Give a number for each cell, and NaN for a gap or for a cell that is at fault."""
    if form.words:
        return _read_words(cells, form, markers)
    is_plain = form.is_number and form.decimal == "."
    values = cells.plain_numbers.copy() if is_plain else np.full(len(cells), np.nan)
    rows = np.flatnonzero(np.isnan(values))
    distinct, places = cells.distinct if len(rows) == len(cells) else cells.take(rows).distinct
    read = [_read_cell(cell, form, markers) for cell in distinct]
    values[rows] = np.array(read, float)[places]
    values[np.isinf(values) | np.isin(values, form.codes)] = np.nan

    is_stray = np.zeros(len(cells), bool)
    is_stray[rows] = np.array([value is None for value in read], bool)[places]
    too_large = f"is beyond ±{MAX_MAGNITUDE:g}; rescale the column or remove the row"
    faults = [
        Fault(is_stray, _problem(cells, is_stray, form)),
        Fault(np.abs(values) > MAX_MAGNITUDE, too_large, "numbers that are too large"),
    ]
    return values, tuple(fault for fault in faults if fault.rows.any())


def _read_cell(cell: object, form: Input, markers: Markers) -> float | None:
    bare = without_unit(cell, form.unit)
    if is_gap(cell, markers.among_numbers) or is_gap(bare, markers.among_numbers):
        return math.nan
    try:
        if form.date_format is not None:
            return to_days(cell, form.date_format, form.first_year)
        return to_hours(cell) if form.is_time else to_number(bare, form.decimal)
    except (ValueError, OverflowError):
        return None


def _problem(cells: Cells, is_stray: Bools, form: Input) -> str:
    is_numeric = is_stray.any() and looks_numeric(str(cells[int(is_stray.argmax())]))
    if form.date_format is not None:
        return "is not a date such as 2024-12-31" + (
            ": the column holds numbers, not dates" if is_numeric else ""
        )
    if form.is_time:
        return "is not a time such as 14:30"
    if is_numeric:
        return f"has an ambiguous or extra mark, unlike 1234{form.decimal}5"
    return f"is not a number of {form.unit}" if form.unit else "is not a number"


def _read_words(cells: Cells, form: Input, markers: Markers) -> tuple[Floats, Faults]:
    """A word that was learnt stays a word, even if it is a marker such as NA."""
    words = form.words or ()
    place_of = word_places(words)
    distinct, places = cells.distinct

    def place(cell: object) -> float:
        if (found := find_word(cell, place_of)) is not None:
            return found
        return math.nan if is_gap(cell, markers.among_words) else OTHER

    values = np.array(list(map(place, distinct)), float)[places]
    if form.slots is not None or OTHER not in values:
        return values, ()
    # Without one-hot numbers, the two words are 0 and 1, and a point may lie between them.
    numbers, faults = read_values(cells, Input(form.name), markers)
    is_new = np.any([fault.rows for fault in faults], axis=0) & (values == OTHER)
    problem = f"is new to the network; write {listing(map(quoted, words))}"
    fault = Fault(is_new, problem, "new words")
    return np.where(values == OTHER, numbers, values), (fault,) if is_new.any() else ()


def decimal_mark(layout: Layout, given: str | None, trained: str = "") -> str:
    """Return a point or a comma; or both, if nothing shows what 1,234 or 1.234 would mean."""
    if given is not None:
        if given not in (".", ","):
            raise UserError(f"--decimal must be . or , and not {quoted(given)}.")
        return given
    rows = np.arange(min(len(layout), _SAMPLE_ROWS, _SAMPLE_CELLS // len(layout.columns)))
    cells = (cell for column in layout.columns for cell in column.cells.take(rows).tolist())
    strings = [cell for cell in cells if isinstance(cell, str)]
    texts: list[str] = []
    for mark in ".,":
        texts += islice((s for s in strings if mark in s and looks_numeric(s)), _SAMPLE_NUMBERS)
    misfits = {
        mark: sum(_read_cell(text, Input("", decimal=mark), Markers()) is None for text in texts)
        for mark in ".,"
    }
    if any(misfits.values()):
        return min(misfits, key=lambda mark: misfits[mark])
    if layout.separator == ",":
        return "."
    has_points = any("." in text for text in texts)
    if layout.separator == ";" and texts:  # whose writers put points between their thousands
        return trained or (EITHER if has_points else ",")
    return trained or ("." if has_points else EITHER)


def read_numbers(
    cells: Cells, form: Input, markers: Markers, decimal: str
) -> tuple[Input, Floats, Faults]:
    """Read them with the table's decimal mark, unless the other suits this column better."""
    odd = cells.take(np.flatnonzero(np.isnan(cells.plain_numbers))).distinct[0]
    texts = [cell for cell in odd if isinstance(cell, str)]
    form = replace(form, decimal=decimal[0])
    values, faults = read_values(cells, form, markers)

    has_marks = form.decimal == "," or any("," in text for text in texts)
    is_in_doubt = decimal == EITHER and (has_marks or _has_points(cells))
    if is_in_doubt or (faults and has_marks):
        other = replace(form, decimal="," if form.decimal == "." else ".")
        other_values, other_faults = read_values(cells, other, markers)
        if np.isnan(other_values).sum() < np.isnan(values).sum():
            form, values, faults = other, other_values, other_faults
        elif not (faults or other_faults) and (differ := abs(values - other_values) > 0).any():
            problem = "has an ambiguous mark; say with --decimal whether . or , is the decimal mark"
            faults = (Fault(differ, problem, "1.234 or 1,234 needs --decimal"),)
    if any(map(SIGN.search, texts)):
        faults += _in_odd_units(cells)
    return form, values, faults


def _has_points(cells: Cells) -> bool:
    first = cells.take(np.arange(min(len(cells), _SAMPLE_ROWS))).tolist()
    return str in map(type, first) and any("." in cell for cell in first if isinstance(cell, str))


def _in_odd_units(cells: Cells) -> Faults:
    """A column may not mix currencies, or percentages with plain numbers."""
    texts, places = list(map(str, cells.distinct[0])), cells.distinct[1]
    amounts = [text for text in texts if looks_numeric(text) and text != "0"]
    sign_of = {text: sign[1] if (sign := SIGN.search(text)) else "" for text in amounts}
    signs = Counter(sign_of.values())
    mixes_signs = len(signs.keys() - {""}) > 1
    mixes_percentages = "%" in signs and "" in signs
    if not (mixes_signs or mixes_percentages):
        return ()
    rarest = min(signs, key=lambda sign: signs[sign])
    is_odd = np.array([sign_of.get(text) == rarest for text in texts])[places]
    return (Fault(is_odd, "is not in the unit of the others; convert it", "mixed units"),)


def read_dates(cells: Cells, form: Input, markers: Markers) -> tuple[Input, Floats, Faults]:
    """Read them in the only format that suits them all. Where two do, say so."""
    filled = [str(cell) for cell in cells.distinct[0] if not is_gap(cell, markers.among_numbers)]
    texts = [text.strip() for text in filled if looks_like_date(text.strip())]
    if sum(map(_is_iso, texts[:100])) >= 0.95 * len(texts[:100]):  # a 30 February is one odd cell
        form = replace(form, date_format=ISO)
        return form, *read_values(cells, form, markers)

    is_filled = np.array([not is_gap(c, markers.among_numbers) for c in cells.distinct[0]])
    every_row, unread = is_filled[cells.distinct[1]], np.full(len(cells), np.nan)
    readings = {f: moments for f in _FORMATS if (moments := _moments(f, texts))}
    if not readings:
        problem = f"is among dates that are not all written in one known way; {_WAY_OUT}"
        return replace(form, date_format=ISO), unread, (Fault(every_row, problem, "odd dates"),)

    likely = _likely_formats(readings)
    moments = readings[likely[0]]
    first_year = _first_year(moments) if "%y" in likely[0] else form.first_year
    form = replace(form, date_format=likely[0], first_year=first_year)
    values, faults = read_values(cells, form, markers)
    if rivals := [f for f in likely if readings[f] != moments]:
        parts = "day and year" if rivals[0].startswith("%y") else "day and month"
        problem = f"is ambiguous, as its {parts} could be either way round; {_WAY_OUT}"
        faults = (Fault(every_row, problem, f"ambiguous {parts}"),)
    return form, values, faults


def _is_iso(text: str) -> bool:
    with suppress(ValueError, OverflowError):
        to_days(text)
        return True
    return False


def _moments(date_format: str, texts: list[str]) -> list[datetime]:
    with suppress(ValueError):
        return [datetime.strptime(text, date_format) for text in texts]
    return []


def _likely_formats(readings: dict[str, list[datetime]]) -> list[str]:
    """24-03-29 may start with its day or its year. The rows' order may tell, or the few years."""
    year_first = [f for f in readings if f.startswith("%y")]
    others = [f for f in readings if f not in year_first]
    if not (year_first and others) or any(_are_in_order(readings[f]) for f in others):
        return others or year_first
    moments = readings[year_first[0]]
    if _are_in_order(moments):
        return year_first
    years, days = {moment.year for moment in moments}, {moment.day for moment in moments}
    return others if len(years) >= len(days) else others + year_first


def _are_in_order(moments: list[datetime]) -> bool:
    ordered = sorted(moments)
    return moments in (ordered, ordered[::-1])


def _first_year(moments: list[datetime]) -> int:
    """Start the century in the widest gap between the years, so that 99 comes just before 00."""
    years = sorted({moment.year % 100 for moment in moments})
    before, after = max(pairwise([*years, years[0] + 100]), key=lambda pair: pair[1] - pair[0])
    first_year = 2000 + (before + after + 1) // 2 % 100
    while first_year + 50 > _LATEST_MIDDLE:
        first_year -= 100
    return first_year
