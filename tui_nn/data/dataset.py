"""A dataset is a frozen value: rows of inputs, each with a class or a number."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints, is_constant
from tui_nn.data.inputs import Inputs, Projection
from tui_nn.data.splits import choose_test_rows, find_originals

MAX_POINTS = 200_000
MAX_CLASSES = 20
MAX_MAGNITUDE = 1e100  # its square, summed over every point, still fits in a float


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
        *spreads, last = (Spread.of(column, ~test) for column in (*rows.T, labels))
        return cls(name, rows, labels, classes, test, label, tuple(spreads), last, inputs)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def columns(self) -> tuple[str, ...]:
        """What each number of a row is called."""
        return ("PC1", "PC2") if self.inputs.projection else self.inputs.names

    @property
    def width(self) -> int:
        return int(self.rows.shape[1])

    @property
    def is_regression(self) -> bool:
        return not self.classes

    @cached_property
    def class_indices(self) -> Ints:
        return self.labels.astype(np.int64)

    @cached_property
    def training_rows(self) -> Ints:
        return np.flatnonzero(~self.test)

    def take(self, kept: Ints) -> "Dataset":
        return replace(self, rows=self.rows[kept], labels=self.labels[kept], test=self.test[kept])

    @cached_property
    def originals(self) -> Ints:
        """For each point, the one that it is a copy of. Most are their own."""
        return self.originals_in(self.rows)

    def originals_in(self, inputs: Floats) -> Ints:
        return find_originals(inputs, self.labels if self.is_regression else None)

    def hold_out(self, fraction: float, seed: int, unprojected: Floats | None = None) -> "Dataset":
        """Set aside this fraction of each class for testing. Copies stay on one side."""
        if not (fraction and len(self)):
            return self.with_test_points(np.zeros(len(self), dtype=bool), unprojected)
        strata = np.zeros(len(self)) if self.is_regression else self.labels
        originals = self.originals if unprojected is None else self.originals_in(unprojected)
        test = choose_test_rows(strata, originals, fraction, seed)
        return self.with_test_points(test, unprojected)

    def with_test_points(self, test: Bools, unprojected: Floats | None = None) -> "Dataset":
        """Hold these out, and fit the scales, and any projection, to the others."""
        rows, inputs = self.rows, self.inputs
        if unprojected is not None:
            inputs = replace(inputs, projection=Projection.fit(unprojected[~test]))
            rows = inputs.as_rows(unprojected)
        if not len(self):
            return self
        *spreads, last = (Spread.of(column, ~test) for column in (*rows.T, self.labels))
        return replace(
            self, rows=rows, test=test, inputs=inputs, spreads=tuple(spreads), label_spread=last
        )


class Predictor(Protocol):
    """Whatever has learnt a dataset, and so can be drawn. Our network is one."""

    @property
    def data(self) -> Dataset: ...

    def predict(self, rows: Floats) -> Floats:
        """Return a class number or a value for each row."""

    def probabilities(self, rows: Floats) -> Floats:
        """Return each class's probability for each row, as (classes, rows)."""
