"""The user's X and y as points on a plane, and the way back from a spot to a row of their own."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_nn.arrays import Floats, finite
from tui_nn.data.dataset import MAX_CLASSES, MAX_MAGNITUDE, Dataset
from tui_nn.data.inputs import Input, Inputs
from tui_nn.data.pictures import SMALLEST_SIDE, Tones, look_like_pictures, square_size
from tui_nn.draw.viewport import Camera
from tui_nn.errors import UserError
from tui_nn.features.monitor.log_format import (
    LARGEST_IMAGE,
    SHARES,
    LoggedAxis,
    LoggedImages,
    LogHeader,
    pack,
)
from tui_nn.features.monitor.reader import dataset_of
from tui_nn.features.monitor.samples import Arguments, Given, Sample, as_array, count_of, width_of
from tui_nn.training.own_plane import OwnPlane, unit_length

MOST_INPUTS = 20_000


class UserPoints:
    """The samples of the training points and of any test points, which never change."""

    def __init__(self, samples: list[Sample], is_regression: bool | None, outputs: int) -> None:
        """`outputs` is how many numbers the model gives for a row, or 0 if that is not known."""
        self.given, self._samples = [sample.rows for sample in samples], samples
        self.targets = samples[0].y  # of the training points, whatever their shape
        self.test = np.repeat([False, True][: len(samples)], list(map(count_of, self.given)))
        self.labels, self.classes, self.training_classes = np.zeros(0), np.zeros(0), np.zeros(0)
        ys = [(y, all_y) for _, y, all_y, *_ in samples if y is not None and all_y is not None]
        if len(ys) == len(samples) and all(y.ndim == 1 for y, _ in ys):
            self.classes = _classes(np.concatenate([y for _, y in ys]), is_regression, outputs)
            self.training_classes = np.unique(ys[0][1])
            self.labels = self.numbered(np.concatenate([y for y, _ in ys]))
        if not (np.abs(self.labels) <= MAX_MAGNITUDE).all():
            raise UserError("y has a gap or an infinite value; leave those points out.")
        self._axes: list[LoggedAxis] = []
        self._is_unscaled, self.no_plane = False, self._reason_for_no_plane()
        self.images = (
            _as_images(self.given[-1]) if len(self.classes) and not self.no_plane else None
        )
        if self.images is not None:
            self.no_plane = "its rows are pictures"
            self._is_unscaled = _is_unscaled(finite(as_array(self.given[0]).astype(float)))
        if not self.no_plane:
            self._columns = _Columns(self.given)
            self._place()

    def _reason_for_no_plane(self) -> str:
        if not len(self.labels):
            return "its rows have no single label"
        if len(self.classes) > MAX_CLASSES:
            return f"it has over {MAX_CLASSES} classes"
        if isinstance(self.given[0], Arguments):
            return "it takes several inputs"
        if width_of(self.given[0]) > MOST_INPUTS:
            return f"a row has over {MOST_INPUTS:,} numbers"
        if np.shape(self.given[0])[1:] != np.shape(self.given[-1])[1:]:
            return "its test rows have another shape"
        return ""

    def numbered(self, labels: NDArray[Any]) -> Floats:
        """Give each class its number. Anything that is not a class gets NaN."""
        if not len(self.classes):
            return labels.astype(float)
        matches = labels[:, None] == self.classes
        return np.where(matches.any(axis=1), matches.argmax(axis=1), np.nan)

    @property
    def are_logged(self) -> bool:
        """Say whether the log holds each point's label, and so the model's answer for it."""
        return len(self.labels) > 0 and len(self.classes) <= MAX_CLASSES

    def _place(self) -> None:
        inputs, values = self._columns.inputs, self._columns.values
        data = Dataset.unsplit("X", values, self.labels, tuple(map(str, self.classes)), inputs, "")
        inputs = self._columns.inputs = inputs.fitted(values[~self.test])
        rows = inputs.as_rows(values)
        means, deviations = rows[~self.test].mean(axis=0), rows[~self.test].std(axis=0)
        is_number = all(column.words is None for column in inputs.columns)
        self._is_unscaled = is_number and _is_unscaled(rows[~self.test])
        self._lift: Callable[[Floats], Floats] = lambda spots: spots
        if inputs.row_is_place:
            self._axes = [
                LoggedAxis(column.name, places.tolist(), column.words)
                for column, places in zip(inputs.columns, rows.T, strict=True)
            ]
            return
        # An input that is nearly always the same, such as a corner pixel, should not be blown up.
        is_picture = len(self._columns.shape) > 1
        deviations = np.where(deviations > 0, deviations.max() if is_picture else deviations, 1)
        standard = ((rows - means) / deviations).clip(-5, 5)
        data = replace(data, rows=rows, inputs=inputs, test=self.test)
        directions = _telling_directions(standard[~self.test], self._targets()[~self.test])
        plane = OwnPlane(data, standard, np.array([means, deviations]), directions)
        names = ("first mix of inputs", "second mix") if is_picture else plane.names
        self._axes = [LoggedAxis(n, p.tolist()) for n, p in zip(names, plane.spots.T, strict=True)]
        self._lift = plane.lift

    def _targets(self) -> Floats:
        if len(self.classes):
            return np.asarray(self.labels[:, None] == range(len(self.classes)), float)
        return self.labels[:, None]

    def describe_in(self, header: LogHeader) -> None:
        header.no_plane, header.is_unscaled = self.no_plane, self._is_unscaled
        header.has_many_classes = len(self.classes) > MAX_CLASSES
        if not self.are_logged:
            return
        header.axes, header.label = self._axes, self._samples[0].label
        header.classes = tuple(map(_class_name, self.classes.tolist()))
        header.labels, header.training_points = self.labels.tolist(), int((~self.test).sum())
        header.given_points = sum(sample.out_of for sample in self._samples)
        header.inputs = width_of(self.given[0])
        if self.images is not None:
            header.images = LoggedImages(
                self.images.shape[1:], pack(self.images * 255 + 0.5, SHARES)
            )
        camera = Camera.on(dataset_of(header, ""))
        for axis, centre, span in zip(self._axes, camera.centre, camera.span, strict=False):
            axis.low, axis.high = centre - span / 2, centre + span / 2

    def grid_size(self, spots: int) -> tuple[int, int]:
        """Find the grid that has about so many spots."""
        if len(self._axes) == 1:
            return min(spots, 512), 1
        return round(math.sqrt(spots * 4 / 3)), round(math.sqrt(spots * 3 / 4))

    def grid(self, size: tuple[int, int]) -> Given:
        """Return the user's own kind of row for each spot of a grid, from the bottom left."""
        steps = [np.linspace(a.low, a.high, n) for a, n in zip(self._axes, size, strict=False)]
        spots = np.column_stack([places.ravel() for places in np.meshgrid(*steps)])
        return self._columns.as_given(self._lift(spots))


def _is_unscaled(rows: Floats) -> bool:
    return bool((np.abs(rows.mean(axis=0)) + rows.std(axis=0) > 5).any())


def _as_images(rows: Given) -> Floats | None:
    """If the rows look like small pictures, give each pixel's share of ink, without colours."""
    array = as_array(rows)
    if array.dtype.kind not in "iufb" or array.ndim > 4:
        return None
    pixels = finite(array.astype(float))
    if pixels.ndim == 4:  # the channels come first or last
        channels = 1 if pixels.shape[1] <= 4 else 3
        if pixels.shape[channels] > 4:
            return None
        pixels = pixels.mean(axis=channels)
    elif pixels.ndim == 2 and (size := square_size(pixels)):
        pixels = pixels.reshape(-1, *size)
    elif pixels.ndim < 3 or not look_like_pictures(
        pixels.reshape(len(pixels), -1), pixels.shape[2]
    ):
        return None
    if not SMALLEST_SIDE <= min(pixels.shape[1:]) <= max(pixels.shape[1:]) <= LARGEST_IMAGE:
        return None
    is_photograph = array.size > pixels.size  # so it has no paper, and its light parts stay light
    tones = (
        Tones(pixels.min(), pixels.max()) if is_photograph else Tones.of(pixels, pixels.shape[2])
    )
    return tones.shares(pixels)


def _class_name(label: object) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def _classes(labels: NDArray[Any], is_regression: bool | None, outputs: int) -> NDArray[Any]:
    """Unless the model or the user says which, words and a few whole numbers are classes.

    So are any whole numbers that pick one of several outputs, some of which the rows may lack.
    """
    is_number = labels.dtype.kind in "iuf"
    if is_regression or (is_regression is None and is_number and (labels % 1 != 0).any()):
        return np.zeros(0)
    classes = np.unique(labels)
    if is_number and outputs > len(classes) and classes[0] >= 0 and classes[-1] < outputs:
        return np.arange(outputs)
    are_values = is_regression is None and is_number and outputs <= 1
    return np.zeros(0) if are_values and len(classes) > MAX_CLASSES else classes


def _telling_directions(inputs: Floats, targets: Floats) -> Floats:
    """Find two directions that tell the labels apart, by ridge regression.

    Where it needs only one, the other is that along which the rest of the inputs vary most.
    """
    targets, (count, width) = targets - targets.mean(axis=0), inputs.shape
    if width <= count:
        weights = np.linalg.solve(
            inputs.T @ inputs + 10 * width * np.eye(width), inputs.T @ targets
        )
    else:  # the same, by a smaller system
        weights = inputs.T @ np.linalg.solve(
            inputs @ inputs.T + 10 * width * np.eye(count), targets
        )
    mixtures = np.linalg.svd(inputs @ weights, full_matrices=False)[2][:2]
    first, *others = unit_length(mixtures @ weights.T)
    if targets.shape[1] > 2:
        return np.array([first, others[0]])
    along = inputs @ first
    rest = inputs - np.outer(along, along @ inputs / (along @ along + 1e-300))
    second = np.random.default_rng(0).normal(size=width)
    for _ in range(10):  # the power method
        second = unit_length((rest @ second @ rest)[None])[0]
    return np.array([first, second])


class _Columns:
    """Turns the user's rows into numbers, and numbers into rows like theirs."""

    def __init__(self, parts: list[Given]) -> None:
        self._example = parts[0]
        self._keys = list(parts[0].columns) if hasattr(parts[0], "columns") else None
        self.shape = (len(self._keys),) if self._keys else np.shape(parts[0])[1:]
        if self._keys:
            self._own = [np.concatenate([as_array(p[key]) for p in parts]) for key in self._keys]
            names = list(map(str, self._keys))
        else:
            self._own = list(np.vstack([as_array(p).reshape(count_of(p), -1) for p in parts]).T)
            names = list("xy"[: len(self._own)]) if len(self._own) <= 2 else []
            names = names or [f"x{at + 1}" for at in range(len(self._own))]
        columns, values = zip(*map(_numbered, names, self._own), strict=True)
        self.inputs = Inputs(columns, fills_gaps=True, is_wide=len(columns) > 2)
        self.values = np.array(values).T

    def as_given(self, rows: Floats) -> Given:
        example = self._example
        if all(column.words is None for column in self.inputs.columns) and not self._keys:
            array = self._within_range(rows, self.values, self._own[0]).reshape(-1, *self.shape)
            return _like(example, array)
        columns = [self._column(at, rows[:, span]) for at, span in enumerate(self.inputs.spans)]
        if self._keys:
            frame = type(example)(dict(zip(self._keys, columns, strict=True)))
            if not hasattr(frame, "astype"):
                return frame
            whole = {key: 0 for key, dtype in example.dtypes.items() if dtype.kind in "iu"}
            return frame.round(whole).astype(example.dtypes)  # gaps had made floats of those
        return _like(example, np.array(columns, object).T.reshape(-1, *self.shape))

    def _column(self, at: int, numbers: Floats) -> NDArray[Any]:
        column, own, values = self.inputs.columns[at], self._own[at], self.values[:, at]
        if column.words is None:
            return self._within_range(numbers[:, 0], values, own)
        words = numbers[:, 0].round().clip(0, len(column.words) - 1)
        if column.slots:
            words = np.array(column.slots)[numbers.argmax(axis=1)]
        first_rows = np.unique(values, return_index=True)[1]
        return np.asarray(own[first_rows[words.clip(0).astype(int)]])

    @staticmethod
    def _within_range(numbers: Floats, known: Floats, like: NDArray[Any]) -> NDArray[Any]:
        """Whole numbers may be indices, so they stay whole, and among those that the data has."""
        if like.dtype.kind in "iub":
            numbers = numbers.round().clip(known.min(axis=0), known.max(axis=0))
        return numbers.astype(like.dtype)


def _numbered(name: str, own: NDArray[Any]) -> tuple[Input, Floats]:
    if own.dtype.kind in "iufb" or all(isinstance(value, int | float) for value in own):
        numbers = own.astype(float)
        return Input(name), np.where(np.abs(numbers) <= MAX_MAGNITUDE, numbers, np.nan)
    words, places = np.unique([str(value) for value in own], return_inverse=True)
    return Input(name, tuple(words.tolist())), places.astype(float)


def _like(example: Given, array: NDArray[Any]) -> Given:
    if isinstance(example, list):
        return array.tolist()
    if hasattr(example, "new_tensor"):
        return example.new_tensor(array)
    return type(example)(array) if hasattr(example, "toarray") else array
