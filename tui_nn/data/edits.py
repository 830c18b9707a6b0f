"""Edits. Each returns a new dataset and leaves the old one whole, which is all that undo needs."""

from dataclasses import replace
from itertools import count

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.points import MAX_CLASSES, MAX_POINTS, Dataset
from tui_nn.errors import UserError


def add(data: Dataset, xy: Floats, label: float) -> Dataset:
    """Add training points. The class number after the last starts a new class."""
    if len(data) + len(xy) > MAX_POINTS:
        raise UserError(f"A board holds at most {MAX_POINTS:,} points; remove some first.")
    is_new_class = not data.is_regression and label == len(data.classes)
    return replace(
        data,
        xy=np.vstack([data.xy, xy]),
        labels=np.append(data.labels, np.full(len(xy), label)),
        test=np.append(data.test, np.zeros(len(xy), dtype=bool)),
        classes=(*data.classes, next_class_name(data)) if is_new_class else data.classes,
    )


def next_class_name(data: Dataset) -> str:
    if len(data.classes) >= MAX_CLASSES:
        raise UserError(f"A board holds at most {MAX_CLASSES} classes.")
    return next(name for name in map(str, count(len(data.classes))) if name not in data.classes)


def remove(data: Dataset, rows: int | Ints) -> Dataset:
    return replace(
        data,
        xy=np.delete(data.xy, rows, axis=0),
        labels=np.delete(data.labels, rows),
        test=np.delete(data.test, rows),
    )


def clear(data: Dataset) -> Dataset:
    return remove(data, np.arange(len(data)))


def move(data: Dataset, row: int, to: tuple[float, float]) -> Dataset:
    xy = data.xy.copy()
    xy[row] = to
    return replace(data, xy=xy)


def flip(data: Dataset, row: int) -> Dataset:
    """Give a point the next class, or mirror its value within the range of values."""
    labels, spread = data.labels.copy(), data.spreads[2]
    if data.is_regression:
        labels[row] = spread.low + spread.high - labels[row]
    else:
        labels[row] = (labels[row] + 1) % len(data.classes)
    return replace(data, labels=labels)
