"""The recipe from a table's columns to a network's inputs is a list of steps.

    columns ─▶ FillAndOneHot ─▶ Projection ─▶ a dataset's row        (`Inputs.steps`)
    a row ─▶ Standardize ─▶ Clip or Features ─▶ the first layer      (`Encoding.steps`)

A recipe has only the steps that it needs. A run applies them, and each export spells them in its
own language. `FillAndOneHot` is in inputs.py, beside the columns that it is made of.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from tui_nn.arrays import Floats, is_constant
from tui_nn.errors import UserError
from tui_nn.nn.features import features

CLIP = 5.0  # deviations; of many inputs, one outlier should not decide the answer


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
