"""The columns of a table that a network is given, and how they become its rows."""

from dataclasses import dataclass

import numpy as np

from tui_nn.arrays import Floats, is_constant


@dataclass(frozen=True)
class Input:
    """One column. If it is text with two values, `words` are those that read as 0 and 1."""

    name: str
    words: tuple[str, str] | None = None
    codes: tuple[float, ...] = ()  # numbers such as -999, which stand for gaps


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


@dataclass(frozen=True)
class Inputs:
    """Some columns, which a projection may turn into two."""

    columns: tuple[Input, ...]
    projection: Projection | None = None

    @classmethod
    def named(cls, *names: str) -> "Inputs":
        return cls(tuple(map(Input, names)))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def as_rows(self, values: Floats) -> Floats:
        """Turn (points, columns) into a dataset's rows."""
        return values if self.projection is None else self.projection(values)
