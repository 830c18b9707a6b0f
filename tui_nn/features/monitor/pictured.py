"""A log's points as a dataset, and one of its pictures as a predictor."""

from functools import lru_cache

import numpy as np

from tui_nn.arrays import Floats, finite
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import Input, Inputs
from tui_nn.data.planes import OneInput, Plane, Predictor, Ticks, TwoInputs
from tui_nn.features.monitor import records
from tui_nn.features.monitor.records import LogHeader, Picture, unpack


def dataset_of(header: LogHeader, name: str) -> Dataset:
    rows, labels = np.array([axis.places for axis in header.axes]).T, np.array(header.labels)
    inputs = Inputs(tuple(Input(axis.name, axis.words) for axis in header.axes))
    data = Dataset.of(name, rows, labels, header.classes, inputs, header.label)
    return data.with_test_points(np.arange(len(data)) >= header.training_points)


class _PicturedPlane(TwoInputs):
    """It fills any window, since nothing is known of the model beyond the pictures' edges."""

    def __init__(self, data: Dataset, is_a_summary: bool) -> None:
        super().__init__(data)
        self.shares_units, self.is_a_summary = False, is_a_summary
        if is_a_summary:
            self.ticks = Ticks(()), Ticks(())

    def lift(self, spots: Floats) -> Floats:
        """A spot is moved by a hair, so that it is not taken for a point that lies on it."""
        return np.asarray(np.nextafter(spots, np.inf))


@lru_cache(maxsize=16)
def _plane(data: Dataset, is_a_summary: bool) -> Plane:
    return OneInput(data) if data.width == 1 else _PicturedPlane(data, is_a_summary)


class LoggedPredictor(Predictor):
    """The points have the model's own answers. Anywhere else, the grid's are interpolated."""

    def __init__(self, header: LogHeader, data: Dataset, picture: Picture | None) -> None:
        """It raises ValueError if the picture does not fit the points."""
        self.data, self._axes, self._plane = data, header.axes, _plane(data, header.inputs > 2)
        count, (across, up) = len(data.classes), picture.size if picture else (1, 1)
        self._unknown = 1 / count if count else sum(data.label_spread[:2]) / 2
        if picture is None:
            self._grid, self._answers = np.full((count or 1, 1, 1), self._unknown), None
        elif count:
            shares = unpack(picture.grid, records.SHARES, (count - 1) * up * across) / 255
            shares = shares.reshape(count - 1, up, across)
            self._grid = np.vstack([(1 - shares.sum(axis=0, keepdims=True)).clip(0), shares])
            self._answers = np.eye(count)[
                :,
                unpack(picture.answers, records.CLASSES, len(data)).astype(int).clip(0, count - 1),
            ]
        else:
            values = unpack(picture.grid, records.VALUES, up * across)
            self._grid = finite(values).reshape(1, up, across)
            self._answers = finite(unpack(picture.answers, records.VALUES, len(data)))[None]

    @property
    def plane(self) -> Plane:
        return self._plane

    def predict(self, rows: Floats) -> Floats:
        answers = self._answers_at(rows)
        return np.asarray(answers.argmax(axis=0), float) if self.data.classes else answers[0]

    def probabilities(self, rows: Floats) -> Floats:
        return self._answers_at(rows)[: len(self.data.classes)]

    def _answers_at(self, rows: Floats) -> Floats:
        answers = self._interpolated(rows)
        if self._answers is not None:
            keys, wanted = (each @ (1, 1j)[: each.shape[1]] for each in (self.data.rows, rows))
            order = np.argsort(keys)
            nearest = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
            is_point = keys[nearest] == wanted
            answers[:, is_point] = self._answers[:, nearest[is_point]]
        return answers

    def _interpolated(self, rows: Floats) -> Floats:
        shares = np.zeros((2, len(rows)))  # of the way across the grid, and up it
        for share, axis, places in zip(shares, self._axes, rows.T, strict=False):
            with np.errstate(all="ignore"):
                share[:] = np.nan_to_num((places - axis.low) / (axis.high - axis.low))
        last = np.array(self._grid.shape[:0:-1])[:, None] - 1
        cells, (right, up) = np.divmod(shares.clip(0, 1) * last, 1)
        (x, y), (next_x, next_y) = cells.astype(int), np.minimum(cells + 1, last).astype(int)
        below = self._grid[:, y, x] * (1 - right) + self._grid[:, y, next_x] * right
        above = self._grid[:, next_y, x] * (1 - right) + self._grid[:, next_y, next_x] * right
        is_inside = (np.abs(shares - 0.5) <= 0.501).all(axis=0)
        return np.where(is_inside, below * (1 - up) + above * up, self._unknown)
