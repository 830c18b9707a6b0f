"""Edits. Each returns a new dataset and leaves the old one whole, which is all that undo needs.

Undo, the worker and saved runs hold an edited version of a large table as a small patch.
"""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import MAX_CLASSES, MAX_MAGNITUDE, MAX_POINTS, Dataset
from tui_nn.data.planes import plane_of
from tui_nn.errors import UserError
from tui_nn.text import count as count_of

LARGE = 1_000_000  # numbers in all the rows: 8 MB in memory, and 10 to 20 MB as text
_ROWS_AT_ONCE = 4096


def add(data: Dataset, spots: Floats, pen: float) -> Dataset:
    """Add training points on the plane. The class number after the last starts a new class."""
    require_places(data)
    plane = plane_of(data)
    return add_rows(data, plane.lift(spots), plane.labels_at(spots, pen))


def add_rows(data: Dataset, rows: Floats, labels: Floats) -> Dataset:
    """Add training points that have no line, id or group in any table."""
    if len(data) + len(rows) > MAX_POINTS:
        raise UserError(f"A board holds at most {MAX_POINTS:,} points; remove some first.")
    is_new_class = not data.is_regression and len(data.classes) in labels
    return replace(
        data,
        rows=np.vstack([data.rows, rows]),
        labels=np.append(data.labels, labels),
        test=np.append(data.test, np.zeros(len(rows), dtype=bool)),
        values=None if data.values is None else np.vstack([data.values, rows]),
        lines=None if data.lines is None else np.append(data.lines, [0] * len(rows)),
        ids=None if data.ids is None else np.append(data.ids, [""] * len(rows)),
        keys=None if data.keys is None else np.append(data.keys, [np.nan] * len(rows)),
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


def is_large(data: Dataset) -> bool:
    return data.rows.size > LARGE


class Patch(NamedTuple):
    """How a version of a large table differs from the table. Rows are counted after removal."""

    drawn: Dataset  # the version with only the rows that were added, which come last
    removed: Ints
    relabelled: Ints
    labels: Floats  # of the relabelled rows
    switched: Ints  # from training to test, or back

    @classmethod
    def between(cls, table: Dataset | None, version: Dataset) -> "Patch | None":
        """Return None if the version is small, or has changed any of the table's values."""
        if table is None or table.lines is None or version.lines is None or not is_large(version):
            return None
        is_kept = np.isin(table.lines, version.lines)
        kept = np.flatnonzero(is_kept)
        if not _starts_with_rows_of(table, kept, version):
            return None
        relabelled = np.flatnonzero(table.labels[kept] != version.labels[: len(kept)])
        return cls(
            drawn=version.take(np.arange(len(kept), len(version))),
            removed=np.flatnonzero(~is_kept),
            relabelled=relabelled,
            labels=version.labels[relabelled],
            switched=np.flatnonzero(table.test[kept] != version.test[: len(kept)]),
        )

    @property
    def rows_changed(self) -> int:
        return len(self.drawn) + len(self.removed) + len(self.relabelled) + len(self.switched)

    def applied_to(self, table: Dataset) -> Dataset:
        """Make the version again. It shares whichever of the table's arrays it can."""
        kept = remove(table, self.removed) if len(self.removed) else table
        labels, test = kept.labels.copy(), kept.test.copy()
        labels[self.relabelled] = self.labels
        test[self.switched] = ~test[self.switched]
        rows, values = kept.rows, kept.table_values
        if self.drawn.inputs != table.inputs:  # another split has other fills for the gaps
            rows = self.drawn.inputs.as_rows(values)
        version = replace(
            self.drawn,
            rows=rows,
            values=None if rows is values else values,
            labels=labels,
            test=test,
            lines=kept.lines,
            ids=kept.ids,
            keys=kept.keys,
        )
        if not len(self.drawn):
            return version
        drawn_values = None if version.values is None else self.drawn.table_values
        return version.followed_by(replace(self.drawn, values=drawn_values))


def _starts_with_rows_of(table: Dataset, kept: Ints, version: Dataset) -> bool:
    """Say whether these rows of the table are the version's first, but for labels and split."""
    if len(kept) > len(version):
        return False
    for part in ("table_values", "lines", "ids", "keys"):
        ours, theirs = getattr(table, part), getattr(version, part)
        if ours is theirs:
            continue
        if ours is None or theirs is None:
            return False
        for start in range(0, len(kept), _ROWS_AT_ONCE):  # so as to make no large copy
            block = slice(start, min(start + _ROWS_AT_ONCE, len(kept)))
            if not np.array_equal(ours[kept[block]], theirs[block], equal_nan=part != "ids"):
                return False
    return True
