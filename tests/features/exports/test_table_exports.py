"""Code, models and predictions take a table's own words, gaps and dates."""

import csv
import json
import math
import runpy
from datetime import date, datetime
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

from tests.support.export_cases import SHOP_COLUMNS, TABLES, run_of, shop_rows, shops
from tests.support.reports import houses, patients
from tests.support.table_files import read
from tui_nn import api
from tui_nn.features.exports.onnx_model import onnx_bytes, onnx_file
from tui_nn.features.exports.python_script import python_source
from tui_nn.tables.new_rows import typed_value
from tui_nn.tables.writing import checked_points_csv

every_case = pytest.mark.parametrize(
    "case",
    [*({"data": name} for name in TABLES), {"data": "wide", "standardize": False, "lr": 1e-5}],
    ids=str,
)
STRANGERS = [
    [1e6, "Paris", "YES", "2030-01-01 12:30:00+02:00", -1e6, "aa"],
    [50, "york", "no", "1969-07-20", 50, "b"],
]


def cells_and_values(inputs):
    """Give the table's rows and some new ones, as text and as tui-nn reads them."""
    cells = [
        [str(row[SHOP_COLUMNS.index(name)]) for name in inputs.names]
        for row in [*shop_rows(), *STRANGERS]
    ]
    cells = [row for row in cells if inputs.fills_gaps or all(row)]
    values = np.array([list(map(typed_value, row, inputs.columns)) for row in cells])
    return cells, values


def answers(model, values):
    rows = model.data.inputs.as_rows(np.where(values == -999, np.nan, values))
    return model.probabilities(rows).T if model.data.classes else model.predict(rows)[:, None]


def script_of(model):
    source = python_source(model)
    assert source.isascii()
    Path("model.py").write_text(source)
    return runpy.run_path("model.py")


@every_case
def test_the_plain_python_takes_the_cells_of_the_table(case):
    model = run_of(**case).model
    cells, values = cells_and_values(model.data.inputs)
    function = script_of(model)["probabilities" if model.data.classes else "predict"]
    found = [function(*row) for row in cells]
    np.testing.assert_allclose(found, answers(model, values).squeeze(), 1e-9, 1e-12)


def test_the_plain_python_takes_pythons_own_gaps_and_dates():
    predict = script_of(run_of("wide values").model)["predict"]
    assert len({predict(*[gap] * 6) for gap in (None, math.nan, "", "NA")}) == 1
    days = "2005-02-13", "13/02/2005", date(2005, 2, 13), datetime(2005, 2, 13)
    assert len({predict(50, "York", "no", day, 50, "B") for day in days}) == 1
    with pytest.raises(ValueError, match="Give 6 values, in the order of COLUMNS, not 2"):
        predict(1, 2)


@every_case
def test_the_onnx_model_fills_and_encodes(case):
    model = run_of(**case).model
    _, values = cells_and_values(model.data.inputs)
    content = onnx_bytes(model, np.float64)
    onnx.checker.check_model(content, full_check=True)
    (found,) = onnxruntime.InferenceSession(content).run(None, {"points": values})
    np.testing.assert_allclose(found, answers(model, values), 1e-9, 1e-12)


def test_a_wide_onnx_model_is_in_float32_and_lists_its_words_and_dates():
    model = run_of("wide").model
    content, note = onnx_file(model)
    session, values = onnxruntime.InferenceSession(content), model.data.table_values
    metadata = session.get_modelmeta().custom_metadata_map
    assert note == "The model takes float32."
    assert json.loads(metadata["words"])["member"] == ["no", "yes"]
    assert json.loads(metadata["dates"]) == ["opened"]
    (found,) = session.run(None, {"points": values.astype(np.float32)})
    np.testing.assert_allclose(found, answers(model, values), atol=1e-5)


@pytest.mark.parametrize("mark_test", [False, True])
@pytest.mark.parametrize("name", TABLES)
def test_the_points_read_back_with_no_flags(name, mark_test):
    data = run_of(name, epochs=0, l2=0).data
    text, note = checked_points_csv(data, mark_test)
    again = read(text)
    assert (note, again.inputs.names, again.classes) == ("", data.inputs.names, data.classes)
    for field in ("table_values", "labels", *["rows", "test"] * mark_test):
        np.testing.assert_array_equal(getattr(again, field), getattr(data, field))


def test_predict_answers_every_row_and_says_what_it_made_up(tui_nn):
    run = api.train(shops(), label="takings", inputs="size,town,opened", epochs=5, l2=0)
    run.save("run.json")
    Path("new.csv").write_text("town,opened,size\n@Paris,2003-01-31,40\n,,\nYork,,61.5\n")
    code, out, notes = tui_nn("predict", "run.json", "new.csv")
    _, *rows = csv.reader(out.splitlines())
    assert (code, [row[0] for row in rows]) == (0, ["'@Paris", "", "York"])
    run.export("model.py")
    predict = runpy.run_path("model.py")["predict"]
    expected = [predict(size, town, opened) for town, opened, size, _ in rows]
    assert [float(row[-1]) for row in rows] == pytest.approx(expected, rel=1e-9)
    assert "Filled the gaps, an empty cell under opened" in notes
    assert "Some words under town are new to the network." in notes


@pytest.mark.parametrize("make", [houses, patients])
def test_keep_writes_just_those_columns_and_the_answer_under_the_labels_name(tui_nn, make):
    run = api.train(make(), l2=0.01, epochs=5)
    run.save("run.json")
    *inputs, label = (frame := pd.read_csv(make())).columns
    frame[inputs].assign(Ticket=[f"{n:04}" for n in range(len(frame))]).to_csv(
        "new.csv", index=False
    )
    code, output, _ = tui_nn("predict", "run.json", "new.csv", "--keep", "ticket")
    header, *rows = csv.reader(output.splitlines())
    assert (code, header, rows[7][0]) == (0, ["Ticket", label], "0007")
    assert [row[1] for row in rows] == list(map(str, run.predict(frame[inputs])))
    assert "has no column" in tui_nn("predict", "run.json", "new.csv", "--keep", "seat")[2]
