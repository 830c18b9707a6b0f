"""Finding the one way in which a column writes its dates."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import pairwise, product

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.inputs import Input
from tui_nn.tables.cells import Cells, looks_like_date
from tui_nn.tables.spellings import is_gap, to_days
from tui_nn.tables.table import Fault
from tui_nn.tables.types.gaps import Markers
from tui_nn.tables.types.values import Faults, read_values

ISO = ""  # in place of a format
_ORDERS = ["%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d"]
_ORDERS += ["%d %b %Y", "%d %b %y"]
_DATES = [order.replace(" ", mark) for order in _ORDERS for mark in "/-. "]
_DATES += ["%Y-%m", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%b %Y", "%B %Y", "%b-%y"]
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_FORMATS = [day + hour for day, hour in product(_DATES, _TIMES)]
_LATEST_MIDDLE = 2040  # years of two digits that centre on a later one are from a century before
_WAY_OUT = "write dates as 2024-12-31"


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
