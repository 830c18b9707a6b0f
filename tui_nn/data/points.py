"""A dataset is a frozen value: points on the plane, each with a class or a number."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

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
    """With one input, a point's y is its label, so that the plane shows what is to be learnt."""

    name: str
    xy: Floats  # (points, 2)
    labels: Floats  # (points,): an index into `classes`, or the value to predict
    classes: tuple[str, ...]  # empty for regression
    test: Bools  # (points,): held out of training
    columns: tuple[str, str, str]  # what x, y and the label are called
    spreads: tuple[Spread, Spread, Spread]  # of x, y and the label
    inputs: Inputs

    @classmethod
    def of(
        cls,
        name: str,
        xy: Floats,
        labels: Floats,
        classes: tuple[str, ...],
        columns: tuple[str, str, str] = ("x", "y", "label"),
        inputs: Inputs | None = None,
    ) -> "Dataset":
        """A dataset that trains on all of its points."""
        test = np.zeros(len(xy), dtype=bool)
        labels = np.asarray(labels, dtype=float)
        inputs = inputs or Inputs.named(*columns[:2])
        return cls(name, xy, labels, classes, test, columns, _spreads(xy, labels, ~test), inputs)

    @classmethod
    def of_one_input(
        cls,
        name: str,
        x: Floats,
        labels: Floats,
        classes: tuple[str, ...],
        inputs: Inputs,
        label: str,
    ) -> "Dataset":
        columns = inputs.names[0], label, label
        return cls.of(name, np.column_stack([x, labels]), labels, classes, columns, inputs)

    def __len__(self) -> int:
        return len(self.xy)

    @property
    def is_regression(self) -> bool:
        return not self.classes

    @property
    def has_one_input(self) -> bool:
        return len(self.inputs.columns) == 1

    @property
    def is_curve(self) -> bool:
        """Say whether the task is to fit a curve: one input, and a value to predict."""
        return self.has_one_input and self.is_regression

    @cached_property
    def class_indices(self) -> Ints:
        return self.labels.astype(np.int64)

    @cached_property
    def training_rows(self) -> Ints:
        return np.flatnonzero(~self.test)

    def take(self, rows: Ints) -> "Dataset":
        return replace(self, xy=self.xy[rows], labels=self.labels[rows], test=self.test[rows])

    @cached_property
    def originals(self) -> Ints:
        """For each point, the one that it is a copy of. Most are their own."""
        return self.originals_in(self.xy[:, : len(self.inputs.columns)])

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
        data = self
        if unprojected is not None:
            projection = Projection.fit(unprojected[~test])
            inputs = replace(self.inputs, projection=projection)
            columns = "PC1", "PC2", self.columns[2]
            data = replace(self, xy=projection(unprojected), inputs=inputs, columns=columns)
        spreads = _spreads(data.xy, self.labels, ~test) if len(self) else self.spreads
        return replace(data, test=test, spreads=spreads)


def _spreads(xy: Floats, labels: Floats, training: Bools) -> tuple[Spread, Spread, Spread]:
    return Spread.of(xy[:, 0], training), Spread.of(xy[:, 1], training), Spread.of(labels, training)
