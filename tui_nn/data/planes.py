"""A plane is a flat window on a dataset. It places rows as spots, and lifts spots back to rows."""

import re
from abc import ABC, abstractmethod
from functools import cached_property, lru_cache

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset, Predictor, Spread
from tui_nn.data.names import coordinate_pair


class Plane(ABC):
    """Spots are (points, 2): across, and then up."""

    names: tuple[str, str]
    spreads: tuple[Spread, Spread]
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

    def labels_at(self, spots: Floats, pen: float) -> Floats:
        """Return the labels of points that are put at these spots with this pen."""
        return np.full(len(spots), pen)

    def curve(self, predictor: Predictor, spots: Floats) -> Floats | None:
        """Return the height of the answer above each spot, if this plane draws it as a curve."""
        return None


class TwoInputs(Plane):
    """The first input goes across and the second up. Any others are held at their means."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        self.names = data.columns[0], data.columns[1]
        self.spreads = data.spreads[0], data.spreads[1]
        # Columns with names of their own, such as mass and age, have no reason to share a scale.
        are_unnamed = all(re.fullmatch(r"column \d+|PC\d", name) for name in self.names)
        self.shares_units = are_unnamed or bool(coordinate_pair(self.names))

    @property
    def spots(self) -> Floats:
        return self.data.rows[:, :2]

    def lift(self, spots: Floats) -> Floats:
        if others := [spread.mean for spread in self.data.spreads[2:]]:
            return np.hstack([spots, np.tile(others, (len(spots), 1))])
        return spots


class OneInput(Plane):
    """The input goes across and the label up, so that the plane shows what is to be learnt."""

    height_is_label = True

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        self.names = data.columns[0], data.label
        self.spreads = data.spreads[0], data.label_spread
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


@lru_cache(maxsize=8)
def plane_of(data: Dataset) -> Plane:
    return OneInput(data) if data.width == 1 else TwoInputs(data)
