"""The columns of a table that a network is given, and the recipe that makes them its inputs.

    columns ─▶ FillAndOneHot ─▶ Projection ─▶ a dataset's row                   (`Inputs.steps`)
    a row of x and y ─▶ Standardize ─▶ Features ─▶ the first layer              (first_layer.py)
    a wide row ─▶ Calendar ─▶ Standardize ─▶ Clip ─▶ Bins ─▶ the first layer

A recipe has only the steps that it needs. A run applies them, and each export spells them in its
own language.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import accumulate
from typing import Protocol

import numpy as np

from tui_nn.arrays import Floats, is_constant
from tui_nn.errors import UserError
from tui_nn.nn.features import features

CLIP = 5.0  # deviations; of many inputs, one outlier should not decide the answer
OTHER, GAP = -1, -2  # in place of a word's number: a rare or unseen word, and no word at all
MOST_SLOTS = 50  # for the words of one column
MOST_ENCODED = 2000  # numbers in a row
MOST_BINS = 24  # a column keeps the quantiles that would cut it into this many
EPOCH = datetime(1970, 1, 1)


class Step(Protocol):
    """A frozen record, which holds whatever it has learnt from the training rows."""

    def __call__(self, values: Floats, /) -> Floats:
        """Turn (points, numbers) into (points, other numbers)."""


def apply_steps(steps: Iterable[Step], values: Floats) -> Floats:
    for step in steps:
        values = step(values)
    return values


def cannot_spell(step: Step, language: str) -> UserError:
    """An export that skipped a step would give wrong answers, and nothing would show it."""
    return UserError(
        f"The {type(step).__name__} step of this run's inputs cannot be written in {language}; "
        "export it in another form."
    )


@dataclass(frozen=True)
class Projection:
    """Many columns, standardized, as their first two principal components."""

    means: tuple[float, ...]
    deviations: tuple[float, ...]
    axes: tuple[tuple[float, ...], tuple[float, ...]]  # each has a weight for every column
    variance_kept: float  # from 0 to 1

    @classmethod
    def fit(cls, rows: Floats) -> "Projection":
        means, deviations = rows.mean(axis=0), rows.std(axis=0)
        deviations[(deviations == 0) | [is_constant(column) for column in rows.T]] = 1.0
        standard = (rows - means) / deviations
        variances, vectors = np.linalg.eigh(standard.T @ standard)  # the smallest comes first
        axes = []
        for axis in (vectors[:, -1], vectors[:, -2]):
            # Either sign would do, so the heaviest weight is made positive on every machine.
            heaviest = axis[np.abs(axis).round(9).argmax()]
            axes.append(tuple((axis * np.sign(heaviest)).tolist()))
        kept = min(float(variances[-2:].sum() / (variances.sum() or 1.0)), 1.0)
        return cls(tuple(means.tolist()), tuple(deviations.tolist()), (axes[0], axes[1]), kept)

    def lift(self, xy: Floats) -> Floats:
        """Return the rows that lie in the plane of the two components, at these places."""
        return np.asarray(xy @ np.array(self.axes) * self.deviations + self.means)

    def __call__(self, values: Floats) -> Floats:
        """Turn (points, columns) into (points, 2)."""
        return np.asarray((values - self.means) / self.deviations @ np.transpose(self.axes))


@dataclass(frozen=True, eq=False)
class Standardize:
    """Measures each number from its mean, in deviations."""

    means: Floats
    deviations: Floats

    def __call__(self, values: Floats) -> Floats:
        scaled: Floats = values - self.means
        scaled /= self.deviations
        return scaled


@dataclass(frozen=True)
class Clip:
    """Tames outliers. To save a copy, it overwrites the array that `Standardize` has just made."""

    limit: float

    def __call__(self, values: Floats) -> Floats:
        return values.clip(-self.limit, self.limit, out=values)


@dataclass(frozen=True)
class Features:
    """Computes features such as x * y from a place on the plane."""

    names: tuple[str, ...]
    variables: tuple[str, ...]  # what their formulas call the numbers of a row: x, and any y

    def __call__(self, values: Floats) -> Floats:
        return features(self.names, values)


def as_date(days: float) -> str:
    """Write the days since 1970 as ISO 8601 does, with a time unless it is midnight."""
    moment = EPOCH + timedelta(seconds=round(min(max(days, -7e5), 2.9e6) * 86400))
    return moment.isoformat(" ").removesuffix(" 00:00:00")


@dataclass(frozen=True)
class Input:
    """One column. Its values are numbers, days since 1970, hours, or places among its `words`.

    A gap is NaN.
    `fill`, `slots`, `quantiles`, `has_hours` and `step` are learnt from the training rows.
    """

    name: str
    words: tuple[str, ...] | None = None
    codes: tuple[float, ...] = ()  # numbers such as -999, which stand for gaps
    date_format: str | None = None  # for dates, how the table writes them
    position: int = 0  # in its table, from 0
    fill: float | None = None  # the number that stands in a gap
    slots: tuple[int, ...] | None = None  # the words that each have a one-hot number in a row
    decimal: str = "."  # the mark in its numbers
    unit: str = ""  # that follows them, as in 998 CC
    first_year: int = 1969  # of the hundred in which its years of two digits lie
    is_time: bool = False  # of day, or a length of time
    quantiles: tuple[float, ...] = ()  # from the least value to the greatest, in a wide table
    has_hours: bool = False  # its dates are not all at one time of day
    step: float = 0  # the fewest days between two of its dates

    @property
    def is_number(self) -> bool:
        return not (self.words or self.is_time or self.date_format is not None)

    def fitted(self, values: Floats, is_wide: bool) -> "Input":
        """Take the median for gaps, or give a slot to each word that is not rare."""
        if not (self.words and is_wide):
            known = np.sort(values[~np.isnan(values)])
            known = known if len(known) else np.zeros(1)
            median = float(known[(len(known) - 1) // 2] + known[len(known) // 2]) / 2
            if not is_wide:
                return replace(self, fill=float(round(median)) if self.words else median)
            quantiles = known[np.arange(MOST_BINS + 1) * (len(known) - 1) // MOST_BINS].tolist()
            column = replace(self, fill=median, quantiles=tuple(quantiles))
            if self.date_format is None:
                return column
            step = float(min(np.diff(np.unique(known)), default=0))
            return replace(column, has_hours=bool(np.ptp(known % 1) > 1e-6), step=step)
        words, counts = np.unique(np.nan_to_num(values, nan=GAP).astype(int), return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:MOST_SLOTS]
        enough = min(max(len(values) // 100, 2), 5)
        slots = sorted(words[commonest[counts[commonest] >= enough]].tolist())
        if len(slots) < len(words):
            slots.append(OTHER)
        return replace(self, slots=tuple(slots))

    def encoded(self, values: Floats) -> Floats:
        """Turn (points,) into (points, numbers)."""
        if self.slots is None:
            return (values if self.fill is None else np.nan_to_num(values, nan=self.fill))[:, None]
        words = np.nan_to_num(values, nan=GAP)
        words[~np.isin(words, self.slots)] = OTHER
        return np.asarray(words[:, None] == self.slots, dtype=float)

    @property
    def encoded_names(self) -> list[str]:
        if self.slots is None or self.words is None:
            return [self.name]
        words = [*self.words, "(gap)", "(other)"]  # GAP and OTHER count from the end
        return [f"{self.name}={words[slot]}" for slot in self.slots]

    def as_given(self, value: float) -> str | float | None:
        """Turn a value back into the table's own terms."""
        if value != value:
            return None
        if self.date_format is not None:
            return as_date(value)
        if self.is_time:
            return str(timedelta(hours=value))
        is_word = self.words and value in range(len(self.words))
        return self.words[int(value)] if self.words and is_word else value


@dataclass(frozen=True)
class FillAndOneHot:
    """The recipe's first step. Each column fills its gaps, or gives its words a number each."""

    columns: tuple[Input, ...]

    def __call__(self, values: Floats) -> Floats:
        if all(column.slots is None for column in self.columns) and not np.isnan(values).any():
            return values
        return np.hstack([c.encoded(own) for c, own in zip(self.columns, values.T, strict=True)])


@dataclass(frozen=True)
class Inputs:
    """Some columns, and the way from their values to a dataset's rows.

    One or two are a row as they are, and a projection turns many into two. Any others are wide:
    their words become one-hot, so that a row may have many more numbers than there are columns.
    """

    columns: tuple[Input, ...]
    projection: Projection | None = None
    fills_gaps: bool = False  # a place on the plane, such as x and y, is never made up
    is_wide: bool = False
    table_width: int = 0  # with the label's position, it tells the columns of a table without names
    label_position: int = 0
    image: tuple[int, int] | None = None  # the width and the height, if the columns are pixels

    @classmethod
    def named(cls, *names: str, image: tuple[int, int] | None = None) -> "Inputs":
        is_wide = len(names) > 2
        return cls(tuple(map(Input, names)), fills_gaps=is_wide, is_wide=is_wide, image=image)

    @property
    def row_is_place(self) -> bool:
        """Say whether a row is just an x and any y, so that the plane shows all of it."""
        return not self.is_wide

    @property
    def takes_features(self) -> bool:
        """Features are formulas in x and y. Any other row goes to the first layer whole."""
        return self.row_is_place

    @property
    def has_calendar(self) -> bool:
        return self.is_wide and any(column.date_format is not None for column in self.columns)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def encoded_names(self) -> tuple[str, ...]:
        """What each number of a row is called."""
        if self.projection:
            return "PC1", "PC2"
        return tuple(name for column in self.columns for name in column.encoded_names)

    @cached_property
    def spans(self) -> list[slice]:
        """Where each column's numbers are in a row."""
        widths = [len(column.encoded_names) for column in self.columns]
        return [slice(end - n, end) for end, n in zip(accumulate(widths), widths, strict=True)]

    def fitted(self, values: Floats) -> "Inputs":
        """Learn what to do with gaps and words from these training rows, as (points, columns)."""
        if not (self.fills_gaps or self.is_wide):
            return self
        pairs = zip(self.columns, np.ascontiguousarray(values.T), strict=True)
        return replace(self, columns=tuple(c.fitted(own, self.is_wide) for c, own in pairs))

    @property
    def steps(self) -> tuple[Step, ...]:
        """The first part of the recipe, as far as a dataset's rows."""
        fill = FillAndOneHot(self.columns)
        return (fill,) if self.projection is None else (fill, self.projection)

    def as_rows(self, values: Floats) -> Floats:
        """Turn (points, columns) into a dataset's rows."""
        return apply_steps(self.steps, values)

    def places_among(self, width: int) -> list[int] | None:
        """Find the inputs among columns with no names: alone, or as in training, label or no."""
        if width == len(self.columns):
            return list(range(width))
        if self.table_width - width not in (0, 1):
            return None
        places = [column.position for column in self.columns]
        if width < self.table_width:  # the label is missing, so the columns after it move up
            return [place - 1 if place > self.label_position else place for place in places]
        return places
