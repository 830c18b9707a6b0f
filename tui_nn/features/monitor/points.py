"""The user's X and y as points on a plane, and the way back from a spot to a row of their own."""

import math
import socket
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import MAX_CLASSES, MAX_MAGNITUDE, Dataset
from tui_nn.data.inputs import Input, Inputs
from tui_nn.draw.viewport import Camera
from tui_nn.errors import UserError
from tui_nn.features.monitor.log_format import FORMAT, MOST_POINTS, VERSION, LoggedAxis, LogHeader
from tui_nn.features.monitor.reader import dataset_of
from tui_nn.training.own_plane import OwnPlane, unit_length

MOST_INPUTS = 20_000
Given = Any  # rows as the user has them: an array, a tensor, a data frame or a list


def as_array(values: Given) -> NDArray[Any]:
    if hasattr(values, "detach"):  # a tensor, of a type that NumPy may lack
        values = values.detach().cpu()
        return np.asarray((values.double() if values.is_floating_point() else values).numpy())
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values)


def take(rows: Given, chosen: Ints) -> Given:
    """Copy some rows, in the type that they came in."""
    if isinstance(rows, list | tuple):
        return [rows[at] for at in chosen]
    if hasattr(rows, "iloc"):
        return rows.iloc[chosen]
    return (rows.detach() if hasattr(rows, "detach") else rows)[chosen]


def count_of(rows: Given) -> int:
    return int(rows.shape[0]) if hasattr(rows, "shape") else len(rows)


class UserPoints:
    """A sample of the training points and of any test points, which never changes."""

    def __init__(self, parts: list[tuple[Given, Given]], is_regression: bool | None) -> None:
        self.given, labels, all_labels = [], [], []
        for rows, y in parts:
            y = _label_column(y)
            if not len(y) or count_of(rows) != len(y):
                raise UserError(
                    f"X has {count_of(rows):,} rows and y has {len(y):,}; give a label for each."
                )
            chosen = np.sort(
                np.random.default_rng(0).choice(len(y), min(len(y), MOST_POINTS), False)
            )
            self.given.append(take(rows, chosen))
            labels.append(y[chosen])
            all_labels.append(y)
        self.classes = _classes(np.concatenate(all_labels), is_regression)
        self.labels = self.numbered(np.concatenate(labels))
        self.test = np.arange(len(self.labels)) >= len(labels[0])
        self._count = sum(map(len, all_labels))
        self._label = str(getattr(parts[0][1], "name", None) or "label")
        if not (np.abs(self.labels) <= MAX_MAGNITUDE).all():
            raise UserError("y has a gap or an infinite value; leave those points out.")
        self._columns = _Columns(self.given)
        self._place()

    def numbered(self, labels: NDArray[Any]) -> Floats:
        """Give each class its number. Anything that is not a class gets NaN."""
        if not len(self.classes):
            return labels.astype(float)
        matches = labels[:, None] == self.classes
        return np.where(matches.any(axis=1), matches.argmax(axis=1), np.nan)

    @property
    def width(self) -> int:
        return len(self._columns.inputs.columns)

    def _place(self) -> None:
        inputs, values = self._columns.inputs, self._columns.values
        data = Dataset.unsplit("X", values, self.labels, tuple(map(str, self.classes)), inputs, "")
        inputs = self._columns.inputs = inputs.fitted(values[~self.test])
        rows = inputs.as_rows(values)
        means, deviations = rows[~self.test].mean(axis=0), rows[~self.test].std(axis=0)
        is_number = all(column.words is None for column in inputs.columns)
        self._is_unscaled = is_number and bool((np.abs(means) + deviations > 5).any())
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

    def header(self, model: str) -> LogHeader:
        header = LogHeader(
            FORMAT, VERSION, socket.gethostname(), model, self._axes, self._label,
            tuple(map(_class_name, self.classes.tolist())), self.labels.tolist(),
            int((~self.test).sum()), self._count, self.width, self._is_unscaled,
        )  # fmt: skip
        camera = Camera.on(dataset_of(header, ""))
        for axis, centre, span in zip(self._axes, camera.centre, camera.span, strict=False):
            axis.low, axis.high = centre - span / 2, centre + span / 2
        return header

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


def _class_name(label: object) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def _label_column(y: Given) -> NDArray[Any]:
    labels = as_array(y)
    if labels.ndim == 2 and labels.shape[1] > 1:
        if not (np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all()):
            raise UserError("y needs one label for each point, or a one-hot row.")
        return np.asarray(labels.argmax(axis=1))
    return labels.reshape(-1)


def _classes(labels: NDArray[Any], is_regression: bool | None) -> NDArray[Any]:
    """Unless the model or the user says which, words and a few whole numbers are classes."""
    is_number = labels.dtype.kind in "iuf"
    if is_regression or (is_regression is None and is_number and (labels % 1 != 0).any()):
        return np.zeros(0)
    classes = np.unique(labels)
    if len(classes) <= MAX_CLASSES:
        return classes
    if is_regression is None and is_number:
        return np.zeros(0)
    raise UserError(f"y has {len(classes):,} classes, over the limit of {MAX_CLASSES}.")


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
        if math.prod(self.shape) > MOST_INPUTS:
            raise UserError(
                f"X has {math.prod(self.shape):,} inputs, over the limit of {MOST_INPUTS:,}."
            )
        if any(np.shape(part)[1:] != self.shape for part in parts):
            raise UserError("The test points have other inputs than X; give them the same.")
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
