"""A plane is a flat window on a dataset, and a predictor is whatever can be drawn on one.

A plane places rows as spots, and lifts spots back to rows.
"""

import re
from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import Dataset, Spread, cached_until_edit
from tui_nn.data.inputs import Input
from tui_nn.data.names import coordinate_pair
from tui_nn.data.splits import By
from tui_nn.nn.readouts import EVEN_ODDS

SAMPLE = 1000  # training points, from which a wide dataset's plane is worked out


class Ticks(NamedTuple):
    """What the numbers along an axis stand for."""

    words: tuple[str, ...] | None = None  # at 0, 1, 2 and so on; with none, the axis has no scale
    is_date: bool = False

    @classmethod
    def of(cls, column: Input) -> "Ticks":
        return cls(column.words, column.date_format is not None)


class Plane(ABC):
    """Spots are (points, 2): across, and then up."""

    names: tuple[str, str]
    spreads: tuple[Spread, Spread]
    ticks = Ticks(), Ticks()
    is_drawn = True  # a log may hold answers for rows that have no place
    takes_points = True  # a spot is a whole row, so a point can be put there
    is_a_summary = False  # a spot is lifted to a typical row, which need not be any point's
    shares_units = False  # so that a circle should look round
    height_is_label = False  # and not an input, so that a point needs no pen to get its label
    is_shaded = True  # the answer shows as a colour at every spot, and not only as a curve

    def __init__(self, data: Dataset) -> None:
        self.data = data

    @property
    @abstractmethod
    def spots(self) -> Floats:
        """Where each of the dataset's points lies."""

    @abstractmethod
    def lift(self, spots: Floats) -> Floats:
        """Return the row of inputs that each spot stands for."""

    def place(self, row: Floats, label: float) -> tuple[float, float]:
        """Return the spot of a row that need not be in the dataset."""
        return row[0], label if self.height_is_label else row[1]

    def labels_at(self, spots: Floats, pen: float) -> Floats:
        """Return the labels of points that are put at these spots with this pen."""
        return np.full(len(spots), pen)

    def curve(self, predictor: "Predictor", spots: Floats) -> Floats | None:
        """Return the height of the answer above each spot, if this plane draws it as a curve."""
        return None


class Predictor(ABC):
    """Whatever has learnt a dataset: our network, a classic model, or a picture in a log."""

    data: Dataset
    noun = "model"  # what sentences call it

    @abstractmethod
    def predict(self, rows: Floats) -> Floats:
        """Return a class number or a value for each row."""

    @abstractmethod
    def probabilities(self, rows: Floats) -> Floats:
        """Return each class's probability for each row, as (classes, rows)."""

    @property
    def threshold(self) -> float:
        """Of two classes, the probability that the second needs in order to be the answer."""
        return EVEN_ODDS

    @property
    def metric_name(self) -> str:
        """The measure that it is to be judged by, if one has been chosen."""
        return ""

    @property
    def split_by(self) -> By:
        """What its test rows are."""
        return self.data.by

    @property
    def row_cost(self) -> int | None:
        """About how many multiplications an answer takes, if that is known."""
        return None

    @property
    def plane(self) -> Plane:
        """The plane that it is drawn on."""
        return plane_of(self.data)

    def on_plane(self, plane: Plane) -> "Predictor":
        """Return it as drawn on another plane, with that plane's points, if it can be."""
        return self


class TwoInputs(Plane):
    """The first input goes across and the second up."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        self.names = data.columns[0], data.columns[1]
        self.spreads = data.spreads[0], data.spreads[1]
        if not data.inputs.projection:
            self.ticks = Ticks.of(data.inputs.columns[0]), Ticks.of(data.inputs.columns[1])
        # Columns with names of their own, such as mass and age, have no reason to share a scale.
        are_unnamed = all(re.fullmatch(r"column \d+|PC\d", name) for name in self.names)
        self.shares_units = are_unnamed or bool(coordinate_pair(self.names))

    @property
    def spots(self) -> Floats:
        return self.data.rows

    def lift(self, spots: Floats) -> Floats:
        return spots


class OneInput(Plane):
    """The input goes across and the label up, so that the plane shows what is to be learnt."""

    height_is_label = True

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        self.names = data.columns[0], data.label
        self.spreads = data.spreads[0], data.label_spread
        self.ticks = Ticks.of(data.inputs.columns[0]), Ticks()
        self.is_shaded = not data.is_regression

    @cached_property
    def spots(self) -> Floats:
        return np.column_stack([self.data.rows, self.data.labels])

    def lift(self, spots: Floats) -> Floats:
        return spots[:, :1]

    def labels_at(self, spots: Floats, pen: float) -> Floats:
        """Classes lie in rows, and a point joins the nearest."""
        if self.data.is_regression:
            return spots[:, 1] + 0.0
        return np.asarray(spots[:, 1].round().clip(0, len(self.data.classes) - 1) + 0.0)

    def curve(self, predictor: Predictor, spots: Floats) -> Floats | None:
        """It is the predicted value, or the probability of the second of two classes."""
        if self.data.is_regression:
            return predictor.predict(self.lift(spots))
        if len(self.data.classes) == 2:
            return np.asarray(predictor.probabilities(self.lift(spots))[1])
        return None


class _Axis:
    """One column of a wide dataset, laid along a line. Its words stand at 0, 1, 2 and so on."""

    def __init__(self, data: Dataset, index: int) -> None:
        column, self.span = data.inputs.columns[index], data.inputs.spans[index]
        self.name = column.name
        self._levels: Floats | None = None  # (words, slots): how each word is encoded
        if column.slots is None or column.words is None:
            self.ticks, self.spread = Ticks.of(column), data.spreads[self.span.start]
            return
        words = [name.removeprefix(f"{column.name}=") for name in column.encoded_names]
        self._levels = np.eye(len(words))
        if not data.rows[:, self.span].any(axis=1).all():  # some rows have none of these words
            words.insert(0, "(unseen)")
            self._levels = np.eye(len(words))[:, 1:]
        self.ticks, self.spread = Ticks(tuple(words)), Spread(-0.4, len(words) - 0.6, 0, 1)

    def places(self, rows: Floats, jitter: Floats | float = 0.0) -> Floats:
        """Rows with the same word are spread a little, or they would all be one point."""
        if self._levels is None:
            return rows[:, self.span.start]
        return np.asarray((rows[:, self.span] @ self._levels.T).argmax(axis=1) + jitter)

    def numbers_at(self, places: Floats) -> Floats:
        if self._levels is None:
            return places[:, None]
        return self._levels.take(places.round().astype(int), axis=0, mode="clip")


class TwoColumns(Plane):
    """Two columns of many. The others take the values of a given row, or else their likeliest."""

    takes_points = False

    def __init__(self, data: Dataset, across: int, up: int, through: Floats | None = None) -> None:
        super().__init__(data)
        self._axes = x, y = _Axis(data, across), _Axis(data, up)
        self.names, self.spreads, self.ticks = (
            (x.name, y.name),
            (x.spread, y.spread),
            (x.ticks, y.ticks),
        )
        self._through, self.is_a_summary = through, through is None

    @cached_property
    def spots(self) -> Floats:
        numbers = np.arange(len(self.data)) if self.data.lines is None else self.data.lines
        # Multiples of these two fractions fill a square evenly, and each row keeps its place.
        jitters = 0.7 * (np.outer((0.7548777, 0.5698403), numbers) % 1 - 0.5)
        return np.column_stack(
            [a.places(self.data.rows, j) for a, j in zip(self._axes, jitters, strict=True)]
        )

    def place(self, row: Floats, label: float) -> tuple[float, float]:
        return self._axes[0].places(row[None])[0], self._axes[1].places(row[None])[0]

    @cached_property
    def _regression(self) -> "LeastSquares":
        rows = self.data.rows[sample_rows(self.data)]
        return LeastSquares.fit(np.hstack([rows[:, axis.span] for axis in self._axes]), rows)

    def lift(self, spots: Floats) -> Floats:
        own = [axis.numbers_at(places) for axis, places in zip(self._axes, spots.T, strict=True)]
        if self._through is None:
            rows = self._regression(np.hstack(own))
        else:
            rows = np.tile(self._through, (len(spots), 1))
        for axis, numbers in zip(self._axes, own, strict=True):
            rows[:, axis.span] = numbers
        return rows


class LeastSquares(NamedTuple):
    """The linear function that best gives whole rows from a few of their numbers."""

    given_mean: Floats
    slopes: Floats
    mean: Floats

    @classmethod
    def fit(cls, given: Floats, rows: Floats) -> "LeastSquares":
        if not len(rows):
            return cls(
                np.zeros(given.shape[1]),
                np.zeros((given.shape[1], rows.shape[1])),
                np.zeros(rows.shape[1]),
            )
        centred = given - given.mean(axis=0)
        sizes = np.abs(centred).max(axis=0) + 1e-300  # the columns' units may be far apart
        slopes = np.linalg.pinv(centred / sizes, rcond=1e-9) @ rows / sizes[:, None]
        return cls(given.mean(axis=0), slopes, rows.mean(axis=0))

    def __call__(self, given: Floats) -> Floats:
        return np.asarray((given - self.given_mean) @ self.slopes + self.mean)


@cached_until_edit(8)
def sample_rows(data: Dataset) -> Ints:
    return np.random.default_rng(0).permutation(data.training_rows)[:SAMPLE]


@cached_until_edit(8)
def plane_of(data: Dataset) -> Plane:
    """The plane of the first two columns."""
    if not data.inputs.row_is_place:
        return TwoColumns(data, 0, min(len(data.inputs.columns) - 1, 1))
    return OneInput(data) if data.width == 1 else TwoInputs(data)


POOR_AGREEMENT = 0.7  # below this, shading would mislead more than it tells


@cached_until_edit(8)
def agreement(predictor: Predictor) -> float:
    """Say how often the answer at a point's spot is that for its row. For values, it is R²."""
    plane, rows = predictor.plane, sample_rows(predictor.data)
    if not len(rows):
        return 1.0
    real, shaded = (
        predictor.predict(predictor.data.rows[rows]),
        predictor.predict(plane.lift(plane.spots[rows])),
    )
    if not predictor.data.is_regression:
        return float(np.mean(real == shaded))
    with np.errstate(all="ignore"):
        return float(
            np.nan_to_num(1 - np.mean((real - shaded) ** 2) / real.var(), nan=1.0).clip(0, 1)
        )


def would_mislead(predictor: Predictor) -> bool:
    return predictor.plane.is_a_summary and agreement(predictor) < POOR_AGREEMENT
