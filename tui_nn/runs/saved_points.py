"""A dataset as a saved run holds it, and the checks that it is whole."""

from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Raw, Struct

from tui_nn.arrays import Floats
from tui_nn.data.dataset import MAX_CLASSES, MAX_MAGNITUDE, MAX_POINTS, Dataset, Spread
from tui_nn.data.edits import Patch
from tui_nn.data.inputs import GAP, MOST_BINS, Inputs
from tui_nn.data.planes import plane_of
from tui_nn.data.splits import Grouping

Count = Annotated[int, Meta(ge=0, le=2**53)]
_LARGEST = 1e6 * MAX_MAGNITUDE


class SavedPoints(Struct, omit_defaults=True):
    """A dataset as the file holds it."""

    name: str
    columns: tuple[str, ...]
    classes: Annotated[tuple[str, ...], Meta(max_length=MAX_CLASSES)]  # none for values
    spreads: tuple[Spread, ...]  # of each input, and of the label
    x: Annotated[list[float], Meta(max_length=MAX_POINTS)]
    y: list[float]  # with one input, it repeats the labels
    labels: list[float]
    test: list[Count]  # the numbers of the test rows
    inputs: Inputs | None = None  # in format 1, they are the first two columns
    values: list[Raw] | None = None  # each column's, if x and y do not hold them; null is a gap
    lines: list[Count] | None = None
    ids: list[str] | None = None
    grouping: Grouping | None = None
    keys: list[float | None] | None = None  # each row's group or time


class SavedPatch(Struct):
    """A patch as the file holds it. Its drawn rows have the version's place among the points."""

    removed: list[Count]
    relabelled: list[Count]  # these are counted among the rows that remain
    labels: list[Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)]]
    switched: list[Count]  # between training and test, and counted in the same way

    @classmethod
    def of(cls, patch: Patch) -> "SavedPatch":
        _, *arrays = patch
        return cls(*(array.tolist() for array in arrays))

    def applied_to(self, table: Dataset, drawn: Dataset) -> Dataset:
        require(drawn.inputs.names == table.inputs.names, "an edit does not fit its table")
        removed, relabelled, switched = (
            np.array(rows, np.int64) for rows in (self.removed, self.relabelled, self.switched)
        )
        data = Patch(drawn, removed, relabelled, np.array(self.labels), switched).applied_to(table)
        _check_labels(data.labels, data.classes)
        return data


def encode_points(data: Dataset) -> Raw:
    """Rows that are places are saved as an x and a y, and any others as their table's values."""
    columns, spreads = (*data.inputs.names, data.label), (*data.spreads, data.label_spread)
    x, y = [], []
    if data.inputs.row_is_place:
        plane = plane_of(data)
        x, y = plane.spots.T.tolist()
        columns, spreads = (*plane.names, data.label), (*plane.spreads, data.label_spread)
    labels = (data.labels if data.is_regression else data.class_indices).tolist()
    points = SavedPoints(
        data.name,
        columns,
        data.classes,
        spreads,
        x,
        y,
        labels,
        np.flatnonzero(data.test).tolist(),
        data.inputs,
    )
    if not data.inputs.row_is_place or data.values is not None:
        points.values = [as_raw(column.tolist()) for column in data.table_values.T]  # NaN is null
    points.lines = None if data.lines is None else data.lines.tolist()
    points.ids = None if data.ids is None else list(map(as_utf8, data.ids))
    points.grouping, points.keys = data.grouping, None if data.keys is None else data.keys.tolist()
    return as_raw(points)


def decode_points(raw: Raw) -> Dataset:
    p = msgspec.json.decode(raw, type=SavedPoints)
    inputs = p.inputs or Inputs.named(*p.columns[:2])
    _check_inputs(inputs)
    columns = [_numbers(raw) for raw in p.values or ()]
    places = [p.x, p.y] if inputs.row_is_place else []
    given = [*columns, *places, p.lines, p.ids, p.keys]
    lengths = {len(column) for column in given if column is not None}
    require(lengths == {len(p.labels)}, "its columns differ in length")
    values = None if p.values is None else np.column_stack(columns)
    require(values is None or values.shape[1] == len(inputs.columns), "a column is missing")
    width = len(inputs.encoded_names)  # with one input, y only repeats the labels
    rows = np.column_stack([p.x, p.y])[:, :width] if values is None else inputs.as_rows(values)
    spreads = 3 if inputs.row_is_place else width + 1  # the label has one too
    require(
        rows.shape[1] == width and len(p.spreads) == spreads and len(p.columns) > 1,
        "a column is missing",
    )
    labels, test = np.array(p.labels), np.zeros(len(rows), bool)
    test[p.test] = True
    largest = max(np.abs(part).max(initial=0) for part in (np.ravel(p.spreads), labels, rows))
    require(bool(np.isfinite(rows).all() and largest <= _LARGEST), "a number is too large")
    require(all(s.deviation > 0 and s.low <= s.high for s in p.spreads), "a spread is impossible")
    require((p.grouping is None) == (p.keys is None), "its groups are missing")
    _check_labels(labels, p.classes)
    return Dataset(
        p.name, rows, labels, p.classes, test, p.columns[-1], p.spreads[:width], p.spreads[-1],
        inputs, None if rows is values else values,
        None if p.lines is None else np.array(p.lines, np.int64),
        None if p.ids is None else np.array(p.ids, object),
        p.grouping, None if p.keys is None else np.array(p.keys, float),
    )  # fmt: skip


def _numbers(column: Raw) -> Floats:
    return np.array(msgspec.json.decode(column, type=list[float | None]), float)


def _check_labels(labels: Floats, classes: tuple[str, ...]) -> None:
    if classes:
        require(bool(np.isin(labels, range(len(classes))).all()), "a point has no class")


def _check_inputs(inputs: Inputs) -> None:
    count, projection = len(inputs.columns), inputs.projection
    for column in inputs.columns:
        slots = set(range(GAP, len(column.words))) if column.words else set()
        require(slots.issuperset(column.slots or ()), "a word is missing")
        require(len(column.quantiles) in (0, MOST_BINS + 1), "a quantile is missing")
        require(column.decimal in (".", ","), "a decimal mark is unknown")
    if inputs.image is not None:
        (width, height), has_numbers = inputs.image, all(c.is_number for c in inputs.columns)
        is_whole = inputs.is_wide and has_numbers and width > 0 and width * height == count
        require(is_whole, "a pixel is missing")
    if projection is None:
        fits = count in (1, 2) if inputs.row_is_place else count > 0
        require(fits, "it has too few or too many inputs")
        return
    parts = (projection.means, projection.deviations, *projection.axes)
    fits = count >= 2 and all(len(part) == count for part in parts)
    require(fits and min(projection.deviations) > 0, "its projection does not fit its inputs")


def as_utf8(text: str) -> str:
    """Replace any bytes of a path that JSON cannot hold."""
    return text.encode(errors="replace").decode()


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def as_raw(part: object) -> Raw:
    return Raw(msgspec.json.encode(part))
