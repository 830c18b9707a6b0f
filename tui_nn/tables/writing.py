"""Writing CSV that is safe to open in a spreadsheet or print to a terminal."""

import csv
import io
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data import names
from tui_nn.data.dataset import Dataset
from tui_nn.errors import UserError
from tui_nn.tables.own_split import TEST, TRAIN
from tui_nn.tables.points import read_points
from tui_nn.tables.spellings import MISSING, from_name
from tui_nn.tables.text_tables import parse_table


def csv_text(rows: Iterable[Sequence[str | float]]) -> str:
    """Numbers keep every digit, and text that starts like a formula gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [from_name(cell) if isinstance(cell, str) else str(cell) for cell in row] for row in rows
    )
    return text.getvalue()


def points_csv(dataset: Dataset, mark_test: bool = False) -> str:
    """A header and the points, which `read_points` reads back the same without being told how."""
    columns = [
        _cells(numbers, column.words or ())
        for numbers, column in zip(dataset.rows.T, dataset.inputs.columns, strict=False)
    ]
    columns.append(_cells(dataset.labels, dataset.classes))
    if mark_test:
        columns.append([TEST if is_test else TRAIN for is_test in dataset.test.tolist()])
    body = csv_text(zip(*columns, strict=True))
    split = [names.SPLIT] if mark_test else []

    input_names, label = dataset.columns, names.unmarked(dataset.label)
    mark = names.REGRESSION_SUFFIX if dataset.is_regression else names.CLASSES_SUFFIX
    class_count = len(np.unique(dataset.labels)) if dataset.classes else 0
    plain_names = ("x", "y")[: dataset.width]
    # The columns keep their names unless those would mislead, as a y before an x would.
    for header in ((*input_names, label), (*input_names, label + mark), (*plain_names, "label")):
        text = csv_text([(*header, *split)]) + body
        with suppress(UserError):
            again = read_points(parse_table(dataset.name, text)).dataset
            same_task = (len(again), len(again.classes)) == (len(dataset), class_count)
            if same_task and again.inputs.names == header[:-1]:
                return text
    return csv_text([(*plain_names, "label" + mark, *split)]) + body


def _cells(numbers: Floats, words: tuple[str, ...]) -> list[str] | list[float]:
    """Write the words that the numbers stand for, unless a point has been put between two."""
    if words and np.isin(numbers, range(len(words))).all():
        words = tuple(f"'{word}" if word.lower() in MISSING else word for word in words)  # as NA
        return [words[at] for at in numbers.astype(int).tolist()]
    return [float(number) for number in numbers.tolist()]
