"""A dataset is a frozen value: rows of inputs, each with a class or a number."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from tui_nn.arrays import Bools, Floats, Ints, is_constant
from tui_nn.data.inputs import MOST_ENCODED, Inputs, Projection
from tui_nn.data.splits import (
    BLOCKS_OF_TIME,
    By,
    Grouping,
    Splitter,
    blocks_of_time,
    find_originals,
    first_of_each,
)
from tui_nn.errors import UserError

MAX_POINTS = 200_000
MAX_CLASSES = 20
MAX_NUMBERS = 50_000_000  # in all the rows: 400 MB
MAX_MAGNITUDE = 1e100  # its square, summed over every point, still fits in a float

P = ParamSpec("P")
T = TypeVar("T")

_FOR_EACH_POINT = ("rows", "labels", "test", "values", "lines", "ids", "keys")


class Spread(NamedTuple):
    """Where one column's values lie, measured once and then kept through edits."""

    low: float
    high: float
    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Floats, training: Bools) -> "Spread":
        if not training.any():
            return cls(-1.0, 1.0, 0.0, 1.0)
        values = np.ascontiguousarray(values)
        sample = values.compress(training)
        extent = float(np.ptp(sample))  # dividing by it keeps tiny values' squares from vanishing
        deviation = 0.0 if is_constant(sample) else extent * float((sample / extent).std())
        return cls(float(values.min()), float(values.max()), float(sample.mean()), deviation or 1.0)


@dataclass(frozen=True, eq=False)
class Dataset:
    """It knows nothing of the screen. A plane gives its points their places there."""

    name: str
    rows: Floats  # (points, width): each point's inputs
    labels: Floats  # (points,): an index into `classes`, or the value to predict
    classes: tuple[str, ...]  # empty for regression
    test: Bools  # (points,): held out of training
    label: str
    spreads: tuple[Spread, ...]  # of each input
    label_spread: Spread
    inputs: Inputs  # how a table's columns become a row
    values: Floats | None = None  # (points, columns), unless the rows are just the table's values
    lines: Ints | None = None  # (points,): where each is in its table, or 0 if it was drawn
    ids: NDArray[np.object_] | None = None  # (points,): what the table calls each
    grouping: Grouping | None = None
    keys: Floats | None = None  # (points,): the number of each one's group, or its time

    @classmethod
    def of(
        cls,
        name: str,
        rows: Floats,
        labels: Floats,
        classes: tuple[str, ...],
        inputs: Inputs = Inputs.named("x", "y"),  # noqa: B008
        label: str = "label",
    ) -> "Dataset":
        """A dataset that trains on all of its points."""
        test, labels = np.zeros(len(rows), dtype=bool), np.asarray(labels, dtype=float)
        spreads, last = _spreads_of(rows, inputs, ~test), Spread.of(labels, ~test)
        return cls(name, rows, labels, classes, test, label, spreads, last, inputs)

    @classmethod
    def unsplit(
        cls,
        name: str,
        values: Floats,
        labels: Floats,
        classes: tuple[str, ...],
        inputs: Inputs,
        label: str,
    ) -> "Dataset":
        """A table's values, to which nothing is fitted until its test points are held out."""
        test, unknown = np.zeros(len(values), dtype=bool), Spread(-1.0, 1.0, 0.0, 1.0)
        return cls(
            name, np.ascontiguousarray(values), labels, classes, test, label, (), unknown, inputs
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def columns(self) -> tuple[str, ...]:
        """What each number of a row is called."""
        return self.inputs.encoded_names

    @property
    def table_values(self) -> Floats:
        """The inputs as (points, columns), with their gaps and with a number for each word."""
        return self.rows if self.values is None else self.values

    @property
    def width(self) -> int:
        return int(self.rows.shape[1])

    @property
    def is_regression(self) -> bool:
        return not self.classes

    @property
    def has_pictures(self) -> bool:
        """Say whether each row is a picture of one of some classes."""
        return self.inputs.image is not None and bool(self.classes)

    @cached_property
    def has_no_negative_label(self) -> bool:
        """Say whether the labels are values, and no training row has a negative one."""
        return self.is_regression and bool((self.labels[~self.test] >= 0).all())

    @cached_property
    def class_indices(self) -> Ints:
        return self.labels.astype(np.int64)

    @cached_property
    def training_rows(self) -> Ints:
        return np.flatnonzero(~self.test)

    def line_of(self, row: int) -> int:
        """Say where a point is in its table. It is 0 for one that was generated or drawn."""
        return 0 if self.lines is None else int(self.lines[row])

    def place_of(self, row: int) -> str:
        return f"line {line}" if (line := self.line_of(row)) else f"point {row + 1}"

    def id_of(self, row: int) -> str:
        return "" if self.ids is None else str(self.ids[row])

    def followed_by(self, other: "Dataset") -> "Dataset":
        """Put the other's points after its own."""
        parts: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(other, name)])
            for name in _FOR_EACH_POINT
            if getattr(self, name) is not None
        }
        return replace(self, **parts)

    def take(self, kept: Ints) -> "Dataset":
        parts = {name: getattr(self, name) for name in _FOR_EACH_POINT}
        return replace(self, **{name: p[kept] for name, p in parts.items() if p is not None})

    @cached_property
    def originals(self) -> Ints:
        """For each point, the one that it is a copy of. Most are their own."""
        return self.originals_in(np.fmax(self.table_values, -MAX_MAGNITUDE, order="F"))  # no NaN

    def originals_in(self, inputs: Floats) -> Ints:
        return find_originals(inputs, self.labels if self.is_regression else None)

    @property
    def by(self) -> By:
        return By.ROWS if self.grouping is None else self.grouping.by

    @property
    def groups_on_both_sides(self) -> int:
        """Count the groups that have both training and test rows, as a table's own split may."""
        if self.keys is None or self.by is not By.GROUPS:
            return 0
        return len(np.intersect1d(self.keys[self.test], self.keys[~self.test]))

    def splitter(self, unprojected: Floats | None = None) -> Splitter:
        has_classes = not self.is_regression
        if self.keys is not None:
            times = self.keys if self.by is By.TIME else None
            return Splitter(self.labels, has_classes, first_of_each(self.keys), times)
        originals = self.originals if unprojected is None else self.originals_in(unprojected)
        return Splitter(self.labels, has_classes, originals)

    def units(self, rows: Ints) -> Ints:
        """Number these rows from 0 by their group or their block of time, or else one by one."""
        if self.keys is None:
            return np.arange(len(rows))
        keys = self.keys[rows]
        units = blocks_of_time(keys, BLOCKS_OF_TIME) if self.by is By.TIME else first_of_each(keys)
        return np.unique(units, return_inverse=True)[1]

    def hold_out(self, fraction: float, seed: int, unprojected: Floats | None = None) -> "Dataset":
        """Set aside this fraction of the points for testing."""
        if not (fraction and len(self)):
            return self.with_test_points(np.zeros(len(self), dtype=bool), unprojected)
        test = self.splitter(unprojected).test_rows(fraction, seed)
        return self.with_test_points(test, unprojected)

    def with_test_points(self, test: Bools, unprojected: Floats | None = None) -> "Dataset":
        """Hold these out, and fit the scales, the encoding and any projection to the others."""
        if not len(self):
            return self
        if unprojected is not None:
            inputs = replace(self.inputs, projection=Projection.fit(unprojected[~test]))
            rows, values = inputs.as_rows(unprojected), None
        else:
            inputs = self.inputs.fitted(self.table_values[~test])
            self._check_size(inputs)
            rows = self.rows if inputs.projection else inputs.as_rows(self.table_values)
            values = None if rows is self.table_values else self.table_values
        return replace(
            self, rows=rows, values=values, test=test, inputs=inputs,
            spreads=_spreads_of(rows, inputs, ~test), label_spread=Spread.of(self.labels, ~test),
        )  # fmt: skip

    def _check_size(self, inputs: Inputs) -> None:
        width, most = len(inputs.encoded_names), min(MOST_ENCODED, MAX_NUMBERS // len(self))
        if width > most:
            largest = max(inputs.columns, key=lambda column: len(column.encoded_names))
            raise UserError(
                f"{self.name} has {width:,} inputs once each word has its own, over the limit of "
                f"{most:,} for {len(self):,} rows; --ignore some columns, such as {largest.name}."
            )


def _spreads_of(rows: Floats, inputs: Inputs, training: Bools) -> tuple[Spread, ...]:
    """Scaling each by itself would make the rarest words, and the corner pixels, the loudest."""
    spreads = [Spread.of(column, training) for column in np.ascontiguousarray(rows.T)]
    if inputs.image and training.any():
        shared = float(rows[training].std()) or 1.0
        return tuple(spread._replace(deviation=shared) for spread in spreads)
    for column, span in zip(inputs.columns, inputs.spans, strict=True):
        if column.slots:
            spreads[span] = [spread._replace(deviation=1.0) for spread in spreads[span]]
    return tuple(spreads)


_cache_emptiers: list[Callable[[], None]] = []


def cached_until_edit(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Use this for `lru_cache` where the cache would keep old versions of a large table alive."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cached = lru_cache(size)(function)
        _cache_emptiers.append(cached.cache_clear)
        return cast(Callable[P, T], cached)

    return decorate


def forget_old_versions() -> None:
    for empty in _cache_emptiers:
        empty()
