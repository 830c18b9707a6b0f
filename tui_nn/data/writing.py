"""Writing CSV that is safe to open in a spreadsheet or print to a terminal."""

import csv
import io
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from tui_nn.data.cells import from_name
from tui_nn.data.names import REGRESSION_SUFFIX
from tui_nn.data.points import MAX_CLASSES, Dataset
from tui_nn.data.reading import read_points
from tui_nn.data.table import parse_table
from tui_nn.errors import UserError


def csv_text(rows: Iterable[Sequence[str | float]]) -> str:
    """Numbers keep every digit, and text that starts like a formula gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [from_name(cell) if isinstance(cell, str) else str(cell) for cell in row] for row in rows
    )
    return text.getvalue()


def points_csv(dataset: Dataset) -> str:
    """A header and the points, which `read_points` reads back the same without being told how."""
    labels: list[str] | list[float] = dataset.labels.tolist()
    if dataset.classes:
        labels = [dataset.classes[index] for index in dataset.class_indices]
    body = csv_text(zip(*dataset.xy.T.tolist(), labels, strict=True))

    few_values = dataset.is_regression and len(np.unique(dataset.labels)) <= MAX_CLASSES
    suffix = REGRESSION_SUFFIX if few_values else ""
    x, y, label = dataset.columns
    header = (x, y, label.removesuffix(suffix) + suffix)
    # The columns keep their names unless those would mislead, as a y before an x would.
    with suppress(UserError):
        text = csv_text([header]) + body
        if read_points(parse_table(dataset.name, text)).dataset.columns == header:
            return text
    return csv_text([("x", "y", "label" + suffix)]) + body
