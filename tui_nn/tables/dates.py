"""Dates as numbers: the days since 1970."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from itertools import product
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.inputs import EPOCH
from tui_nn.tables.table import Column

ISO = ""  # in place of a format
_ORDERS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%d %b %Y", "%d %b %y")
_DATES = [order.replace(" ", mark) for order in _ORDERS for mark in "/-. "]
_DATES += ["%Y-%m", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%b %Y", "%B %Y", "%b-%y"]
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_FORMATS = [day + hour for day, hour in product(_DATES, _TIMES)]


class Dates(NamedTuple):
    """A column's dates, or what keeps them from being read."""

    days: Floats
    format: str = ISO
    problem: str = ""


_read: WeakKeyDictionary[Column, Dates] = WeakKeyDictionary()


def read_dates(column: Column, known_format: str | None = None) -> Dates:
    """Use the format that is known if it suits every date, or else the only one that does."""
    if known_format is not None and (days := _days(column.levels, known_format)) is not None:
        return Dates(_for_each_row(column, days), known_format)
    if column not in _read:
        _read[column] = _in_only_format(column)
    dates = _read[column]
    if {dates.format[:2], (known_format or "")[:2]} == {"%d", "%m"} and "%m" in dates.format:
        return dates._replace(problem="dates with the day and month the other way round")
    return dates


def _in_only_format(column: Column) -> Dates:
    if (days := _days(column.levels, ISO)) is not None:
        return Dates(_for_each_row(column, days))
    found = [(f, days) for f in _FORMATS if (days := _days(column.levels, f)) is not None]
    if not found:
        return Dates(column.values, problem="dates that are not all written in one known way")
    if any(days != found[0][1] for _, days in found):
        return Dates(column.values, problem="dates whose day and month could be either way round")
    return Dates(_for_each_row(column, found[0][1]), found[0][0])


def _for_each_row(column: Column, days: list[float]) -> Floats:
    places = np.nan_to_num(column.values, nan=len(days)).astype(np.int64)
    return np.array([*days, np.nan])[places]


def _days(levels: Sequence[object], format: str) -> list[float] | None:
    with suppress(ValueError, OverflowError):
        return [(_moment(level, format) - EPOCH).total_seconds() / 86400 for level in levels]
    return None


def _moment(level: object, format: str) -> datetime:
    if isinstance(level, np.datetime64):
        level = level.astype("datetime64[us]").item()
    if isinstance(level, datetime):
        moment = level
    elif isinstance(level, date):
        moment = datetime.combine(level, time())
    else:
        moment = (
            datetime.strptime(str(level), format) if format else datetime.fromisoformat(str(level))
        )
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
