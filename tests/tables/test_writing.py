"""What is written is safe to open, and reads back the same."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import column_names
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import Input, Inputs
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.points import read_points
from tui_nn.tables.reading import read_table
from tui_nn.tables.writing import csv_text, points_csv

XY = np.array([[0.1, 1 / 3], [-2e-9, 5.0], [7.25, 1e22], [3.0, -4.5]])


def read_back(dataset, missing=None):
    path = Path("points.csv")
    path.write_text(points_csv(dataset), encoding="utf-8")
    return read_points(read_table(path, ReadOptions(missing=missing))).dataset


def test_formulas_are_disarmed_and_numbers_left_alone():
    rows = [["=1+1", "@a", "+x", "-", "-1", -1.5, np.float64(0.1), 3], ["a,b", "\x1b[0m\n"]]
    assert csv_text(rows) == "'=1+1,'@a,'+x,'-,-1,-1.5,0.1,3\n\"a,b\",\\x1b[0m\\n\n"


@pytest.mark.parametrize(
    "name",
    ["=1+1", "'=1", "'a'", "-1", "-", "a,b", "1;2;3", "1 2 3", 'a "b"', "#1", "[red]", "é€", "猫"],
)
def test_class_names_read_back(name):
    again = read_back(Dataset.of("d", XY, np.array([0, 1, 0, 1]), (name, "other")))
    assert [again.classes[at] for at in again.class_indices] == [name, "other"] * 2
    assert again.rows.tolist() == XY.tolist()


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (("length", "=depth", "kind"), ("length", "=depth", "kind")),
        (("y", "x", "kind"), ("x", "y", "label")),
        (("class", "depth", "kind"), ("x", "y", "label")),
    ],
)
def test_columns_keep_their_names_unless_they_mislead(columns, expected):
    again = read_back(
        Dataset.of(
            "d", XY, np.array([0, 1, 0, 1]), ("0", "1"), Inputs.named(*columns[:2]), columns[2]
        )
    )
    assert (column_names(again), again.rows.tolist()) == (expected, XY.tolist())


numbers = st.floats(-1e100, 1e100)


@given(st.lists(st.tuples(numbers, numbers, numbers), max_size=40))
def test_values_read_back_exactly_however_few(rows):
    points = np.array([(0, 1, 2), (3, 4, 5), *rows], dtype=float)
    again = read_back(Dataset.of("d", points[:, :2], points[:, 2], ()), missing="none")
    assert again.is_regression
    assert np.column_stack([again.rows, again.labels]).tolist() == points.tolist()


@pytest.mark.parametrize("inputs", [("u",), ("x",), ("y",), ("id",), ("u", "v")])
@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ([0, 1, 0, 1], ()),
        ([0, 1, 2, 3], ("5", "60", "700", "8000")),
        ([0, 1, 2, 3], ("a", "b", "c", "d")),
        ([0, 1, 0, 1], ("no", "yes")),
    ],
)
def test_the_task_reads_back(inputs, labels, classes):
    labels = np.array(labels, dtype=float)
    dataset = Dataset.of("d", XY, labels, classes, Inputs.named("u", "v"), "w")
    if len(inputs) == 1:
        x = np.arange(4.0)
        dataset = Dataset.of("d", x[:, None], labels, classes, Inputs.named(*inputs), "w")
    again = read_back(dataset)
    assert (again.classes, again.width) == (classes, len(inputs))
    assert (again.rows.tolist(), again.labels.tolist()) == (dataset.rows.tolist(), labels.tolist())


def test_a_text_input_keeps_its_words():
    inputs = Inputs((Input("age"), Input("member", ("no", "yes"))))
    xy = np.column_stack([XY[:, 0], [0, 1, 1, 0]])
    again = read_back(Dataset.of("d", xy, XY[:, 1], (), inputs, "w"))
    assert (again.inputs, again.rows.tolist()) == (inputs, xy.tolist())
