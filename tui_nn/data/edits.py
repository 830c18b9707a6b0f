"""Edits. Each returns a new dataset and leaves the old one whole, which is all that undo needs."""

from dataclasses import replace
from itertools import count

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import MAX_CLASSES, MAX_MAGNITUDE, MAX_POINTS, Dataset
from tui_nn.data.planes import plane_of
from tui_nn.errors import UserError
from tui_nn.text import count as count_of


def add(data: Dataset, spots: Floats, pen: float) -> Dataset:
    """Add training points on the plane. The class number after the last starts a new class."""
    if len(data) + len(spots) > MAX_POINTS:
        raise UserError(f"A board holds at most {MAX_POINTS:,} points; remove some first.")
    require_places(data)
    plane = plane_of(data)
    labels = plane.labels_at(spots, pen)
    is_new_class = not data.is_regression and len(data.classes) in labels
    return replace(
        data,
        rows=np.vstack([data.rows, plane.lift(spots)]),
        labels=np.append(data.labels, labels),
        test=np.append(data.test, np.zeros(len(spots), dtype=bool)),
        values=None if data.values is None else np.vstack([data.values, plane.lift(spots)]),
        lines=None if data.lines is None else np.append(data.lines, [0] * len(spots)),
        ids=None if data.ids is None else np.append(data.ids, [""] * len(spots)),
        keys=None if data.keys is None else np.append(data.keys, [np.nan] * len(spots)),
        classes=(*data.classes, next_class_name(data)) if is_new_class else data.classes,
    )


def require_places(data: Dataset) -> None:
    if not plane_of(data).takes_points:
        raise UserError(
            f"A spot here is not a whole row of {count_of(len(data.inputs.columns), 'column')}, "
            "so no point can be added or moved."
        )


def next_class_name(data: Dataset) -> str:
    if len(data.classes) >= MAX_CLASSES:
        raise UserError(f"A board holds at most {MAX_CLASSES} classes.")
    return next(name for name in map(str, count(len(data.classes))) if name not in data.classes)


def remove(data: Dataset, rows: int | Ints) -> Dataset:
    return data.take(np.delete(np.arange(len(data)), rows))


def clear(data: Dataset) -> Dataset:
    return remove(data, np.arange(len(data)))


def move(data: Dataset, row: int, to: tuple[float, float]) -> Dataset:
    require_places(data)
    plane, spot, rows, labels = plane_of(data), np.array([to]), data.rows.copy(), data.labels.copy()
    rows[row], labels[row] = plane.lift(spot)[0], plane.labels_at(spot, labels[row])[0]
    values = None if data.values is None else data.values.copy()
    if values is not None:
        values[row] = rows[row]
    return replace(data, rows=rows, labels=labels, values=values)


def flip(data: Dataset, row: int) -> Dataset:
    """Give a point the next class, or mirror its value within the range of values."""
    labels, spread = data.labels.copy(), data.label_spread
    if data.is_regression:
        labels[row] = spread.low + spread.high - labels[row]
    else:
        labels[row] = (labels[row] + 1) % len(data.classes)
    return replace(data, labels=labels)


def switch_task(data: Dataset) -> Dataset:
    """Read numeric classes as values, or a few values as classes."""
    name = data.label
    if data.is_regression:
        values, indices = np.unique(data.labels, return_inverse=True)
        if not 2 <= len(values) <= MAX_CLASSES:
            raise UserError(
                f"{name} has {len(values):,} different values, and classes go from 2 to "
                f"{MAX_CLASSES}."
            )
        labels = indices.astype(float)
        classes = tuple(repr(value + 0.0).removesuffix(".0") for value in values.tolist())
    else:
        try:
            labels, classes = np.array(data.classes, dtype=float)[data.class_indices], ()
        except ValueError:
            labels = np.array([np.nan])
        if not (np.abs(labels) <= MAX_MAGNITUDE).all():
            raise UserError(f"{name} holds names, and values must be numbers.")
    untested = np.zeros(len(data), dtype=bool)
    return replace(data, labels=labels, classes=classes).with_test_points(untested)
