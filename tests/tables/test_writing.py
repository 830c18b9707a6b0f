"""What is written is safe to open, and reads back the same."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import column_names
from tests.support.table_files import read
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import Input, Inputs
from tui_nn.tables.writing import (
    checked_points_csv,
    csv_lines,
    csv_text,
    number_fields,
    points_csv,
    text_fields,
)

XY = np.array([[0.1, 1 / 3], [-2e-9, 5.0], [7.25, 1e22], [3.0, -4.5]])


def read_back(dataset, missing=None):
    path = Path("points.csv")
    path.write_text(points_csv(dataset), encoding="utf-8")
    return read(path, missing=missing)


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
    assert [(c.name, c.words) for c in again.inputs.columns] == [
        ("age", None),
        ("member", ("no", "yes")),
    ]
    assert again.rows.tolist() == xy.tolist()


@given(st.lists(st.floats()))
def test_a_column_of_numbers_is_written_as_python_would(values):
    assert number_fields(np.array(values)) == [repr(v) if v == v else "" for v in values]


@given(st.lists(st.text("-+=@'#1.e ,\"\n\x1b猫", max_size=5), min_size=1, max_size=3))
def test_a_column_of_text_is_written_as_its_cells_would_be(cells):
    assert csv_lines([text_fields(cells)]) == csv_text([cell] for cell in cells)


def wide(header, row, **options):
    return read("\n".join([header, *(row(n) for n in range(30))]), **options)


def test_a_wide_table_keeps_its_words_gaps_and_dates():
    def row(n):
        when = f"2024-03-{n + 1:02} 08:00:00.25" if n else ""
        return f"{n * n % 11 or ''},{['=a', '', 'b', 'c'][n % 4]},{when},{'pq'[n % 2]}"

    data = wide("size,town,when,kind", row, label="kind")
    assert points_csv(data).split("\n")[1:3] == [",'=a,,p", "1,,2024-03-02 08:00:00.250000,q"]
    np.testing.assert_array_equal(read_back(data).table_values, data.table_values)


def test_wide_columns_that_would_mislead_are_renamed():
    inputs = "x,y,class"
    data = wide(
        f"{inputs},w", lambda n: f"{n % 7},{n % 5},{n % 3},{n / 7}", inputs=inputs, label="w"
    )
    again = read_back(data)
    assert column_names(again) == ("x_input", "y_input", "class_input", "w")
    assert again.rows.tolist() == data.rows.tolist()


@pytest.mark.parametrize("words", [("1", "2", "3"), ("Cat", "cat", "dog"), ("1", "1.0", "None")])
def test_categories_read_back_as_they_were(words):
    data = wide("a,b,c,label", lambda n: f"{n % 7},{n % 5},{'uvw'[n % 3]},{n % 2}")
    assert points_csv(data).startswith("a,b,c,label\n")
    *others, last = data.inputs.columns
    data = replace(data, inputs=replace(data.inputs, columns=(*others, replace(last, words=words))))
    again = read_back(data)
    assert (again.inputs.names, again.inputs.columns[2].words) == (("a", "b", "c"), words)
    assert again.table_values.tolist() == data.table_values.tolist()


def test_a_code_that_was_kept_needs_its_flag_again():
    data = wide(
        "a,b,c,label", lambda n: f"{n if n % 9 else -999},{n % 5},{n % 3},{n % 2}", missing="none"
    )
    assert checked_points_csv(data)[1] == "To read a back, give --missing none."
    assert read_back(data, missing="none").rows.tolist() == data.rows.tolist()
