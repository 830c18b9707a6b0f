"""Two steps of the recipe that add inputs to a wide row: a date's calendar, and a number's bins.

Both put what they add after what they were given, and both are made from the columns' quantiles.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.inputs import MOST_BINS, Input

YEAR = 365.2425  # days


class Cycle(NamedTuple):
    """A part of a date that comes round again. It runs from 0 to `last`."""

    value: Callable[[Floats], Floats]  # from the days since 1970, which began on a Thursday
    formula: str
    last: float
    days_needed: float  # the rows must cover this many, or new rows would bring unseen values
    longest_step: float  # dates that lie further apart, such as one each year, miss the cycle
    detail: int = 1  # it gets this many times the bins of a column


CYCLES = {
    "hour": Cycle(lambda days: days % 1 * 24, "days % 1 * 24", 24, 2, np.inf, detail=3),
    "weekday": Cycle(lambda days: (days + 3) // 1 % 7, "(days + 3) // 1 % 7", 6, 14, 6),
    "season": Cycle(lambda days: days % YEAR, f"days % {YEAR}", YEAR, 360, 360),
}


@dataclass(frozen=True)
class Calendar:
    """Adds one date's cycles to a row, and holds the date itself within those of training."""

    place: int  # of the date in the row
    cycles: tuple[str, ...]
    first: float
    last: float

    @classmethod
    def fit(cls, place: int, column: Input) -> "Calendar":
        first, *_, last = column.quantiles
        covered = [
            name
            for name, cycle in CYCLES.items()
            if last - first >= cycle.days_needed and column.step <= cycle.longest_step
        ]
        return cls(place, tuple(n for n in covered if column.has_hours or n != "hour"), first, last)

    def __call__(self, values: Floats) -> Floats:
        days = values[:, self.place]
        values = np.column_stack([values, *(CYCLES[name].value(days) for name in self.cycles)])
        values[:, self.place] = days.clip(self.first, self.last)  # a trend is not extended
        return values


@dataclass(frozen=True, eq=False)
class Bins:
    """Adds ramps to a row. Each rises from 0 to 1 as one number goes from its low to its high.

    A number's bins lie end to end, with equal shares of the training rows. By weighing them, one
    unit can follow any bends in that number (Gorishniy, Rubachev and Babenko, 2022).
    """

    places: Ints  # of each bin's number in the row
    lows: Floats
    highs: Floats

    @classmethod
    def fit(cls, quantiles: Floats, counts: list[int]) -> "Bins":
        """Each number has a column of `quantiles`, and a count of bins. Ties leave it fewer."""
        bins = []
        for place, count in enumerate(counts):
            chosen = np.linspace(0, MOST_BINS, count + 1).round().astype(int)
            edges = sorted(set(quantiles[chosen, place].tolist()))
            if len(edges) > 2:  # a single ramp would only repeat the number
                bins += [(place, low, high) for low, high in pairwise(edges)]
        places, lows, highs = np.reshape(bins, (-1, 3)).T
        return cls(places.astype(int), lows, highs)

    def __call__(self, values: Floats) -> Floats:
        ramps = values.take(self.places, axis=1)
        ramps -= self.lows
        ramps /= self.highs - self.lows
        return np.hstack([values, ramps.clip(0, 1, out=ramps)])
