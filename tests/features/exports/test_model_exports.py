"""ONNX, the plain Python's probabilities, and CSV with the test points marked."""

import csv
import json
import math
import re
import runpy
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import onnxruntime
import pytest

from tests.support import export_cases
from tests.support.export_cases import DATA, run_of
from tests.support.helpers import HOSTILE_NAMES, ROOT, board, clusters, write_points
from tests.support.table_files import read
from tui_nn import api
from tui_nn.errors import UserError
from tui_nn.features.exports import formats
from tui_nn.features.exports.onnx_model import onnx_bytes
from tui_nn.features.exports.python_script import python_source
from tui_nn.nn.activations import ACTIVATIONS, Activation
from tui_nn.tables.writing import points_csv
from tui_nn.training.model import Encoding

own_records = export_cases.own_records
every_case = pytest.mark.parametrize(
    "case",
    [
        *({"data": name} for name in DATA),
        *({"activation": name} for name in [*ACTIVATIONS, "elu", "wavy"]),
        *({"loss": name} for name in ["tanh-squared", "hinge", "exponential"]),
        {"features": "x,y,xx,yy,xy,sinx,siny", "standardize": False, "hidden": "none"},
    ],
    ids=str,
)


def rows_and_answers(model):
    """Make up rows in the data's own units, and give the model's probabilities or values."""
    inputs = model.data.inputs
    if inputs.projection:
        means, deviations = inputs.projection.means, inputs.projection.deviations
    else:
        _, _, means, deviations = zip(*model.data.spreads[: len(inputs.columns)], strict=True)
    rows = np.random.default_rng(0).normal(means, deviations, (20, len(means)))
    if model.data.is_regression:
        return rows, model.predict(inputs.as_rows(rows))[:, None]
    return rows, model.probabilities(inputs.as_rows(rows)).T


@every_case
def test_the_onnx_model_answers_as_the_run_does(own_records, case):
    model = run_of(**case).model
    content = onnx_bytes(model, np.float64)
    onnx.checker.check_model(content, full_check=True)
    session = onnxruntime.InferenceSession(content)
    rows, expected = rows_and_answers(model)
    np.testing.assert_allclose(session.run(None, {"points": rows})[0], expected, 1e-9, 1e-12)
    metadata = session.get_modelmeta().custom_metadata_map
    assert json.loads(metadata["classes"]) == list(model.data.classes)
    assert json.loads(metadata["inputs"]) == list(model.data.inputs.names)


@every_case
def test_the_plain_python_gives_probabilities(own_records, case):
    model = run_of(**case).model
    Path("model.py").write_text(python_source(model))
    function = runpy.run_path("model.py")["probabilities" if model.data.classes else "predict"]
    rows, expected = rows_and_answers(model)
    answers = [function(*row) for row in rows.tolist()]
    np.testing.assert_allclose(answers, expected.squeeze(), 1e-9, 1e-12)


@pytest.mark.parametrize("name", ["erf", "tan", "atan", "sinh", "cosh", "asinh"])
def test_functions_that_onnx_has_only_in_float32(monkeypatch, name):
    value = np.vectorize(getattr(math, name))
    record = Activation(lambda z: value(z / 9), lambda z, h: 1.0, f"{name}(z / 9)")
    monkeypatch.setitem(ACTIVATIONS, "mine", record)
    model = run_of(activation="mine", epochs=0).model
    rows, expected = rows_and_answers(model)
    session = onnxruntime.InferenceSession(onnx_bytes(model, np.float64))
    np.testing.assert_allclose(session.run(None, {"points": rows})[0], expected, 1e-5)


def test_a_formula_that_onnx_lacks_is_refused_by_name(monkeypatch):
    record = Activation(lambda z: np.hypot(z, 1), lambda z, h: z / h, "hypot(z, 1)")
    monkeypatch.setitem(ACTIVATIONS, "mine", record)
    with pytest.raises(UserError, match=r"mine has hypot\(z, 1\)"):
        onnx_bytes(run_of(activation="mine").model, np.float32)


class Halve:
    """A step of the recipe that no export has been taught."""

    def __call__(self, values):
        return values / 2


@pytest.mark.parametrize(
    ("name", "torch", "language"),
    [("model.py", False, "Python"), ("model.py", True, "PyTorch"), ("model.onnx", False, "ONNX")],
)
def test_a_step_that_an_export_cannot_spell_is_refused(monkeypatch, name, torch, language):
    run = api.train("moons", epochs=1)
    monkeypatch.setattr(Encoding, "recipe", (Halve(),))
    with pytest.raises(UserError, match=f"The Halve step .* cannot be written in {language};"):
        run.export(name, torch=torch)
    assert not Path(name).exists()


def test_an_onnx_file_is_replaced_only_while_it_is_unchanged(tui_nn, capsys):
    tui_nn("train", "moons", "--epochs=2", "--save=run.json")
    assert [tui_nn("export", "run.json", "model.onnx")[0] for _ in range(2)] == [0, 0]
    manual = (ROOT / "docs/reference/exports.md").read_text()
    exec(re.search(r"## ONNX\n.*?```python\n(.*?)```", manual, re.S)[1])
    assert capsys.readouterr().out.strip() in board("moons").run.data.classes
    model = onnx.load("model.onnx")
    model.graph.name = "mine"
    onnx.save(model, "model.onnx")
    assert "may hold work of yours" in tui_nn("export", "run.json", "model.onnx")[2]


def test_without_onnx_a_sentence_says_how_to_get_it(tui_nn, monkeypatch):
    tui_nn("train", "xor", "--epochs=1", "--save=run.json")
    monkeypatch.setattr(formats, "find_spec", lambda name: None)
    assert "pip install 'tui-nn[onnx]'" in tui_nn("export", "run.json", "model.onnx")[2]


@pytest.mark.parametrize("share", [0, 0.3])
@pytest.mark.parametrize("name", DATA)
def test_marked_points_read_back_as_the_same_task(name, share):
    data = run_of(name, epochs=0, **{"test-fraction": share}).data
    text = points_csv(data, mark_test=True)
    marks = [row["split"] for row in csv.DictReader(text.split("\n"))]
    assert marks == ["test" if is_test else "train" for is_test in data.test]
    plain, marked = (read(t) for t in (points_csv(data), text))
    assert (marked.columns, marked.classes) == (plain.columns, plain.classes)
    assert np.array_equal(marked.rows, data.rows) and np.array_equal(marked.labels, plain.labels)


def test_marks_are_told_from_a_label_of_the_same_name(tui_nn, report):
    rows = [(i * 0.3, i % 7 * 0.1, "train" if i % 2 else "test") for i in range(20)]
    write_points("in.csv", rows, "a,b,split")
    first = report("train", "in.csv", "--label=split", "--epochs=2", "--save=run.json")
    assert tui_nn("export", "run.json", "out.csv", "--mark-test")[0] == 0
    assert report("train", "out.csv", "--epochs=2")["history"] == first["history"]


@pytest.mark.parametrize(
    ("offset", "flags", "taken"),
    [(0, [], "float32"), (0, ["--float64"], "float64"), (1.7e9, [], "float64")],
)
def test_onnx_takes_float32_unless_that_changes_its_answers(tui_nn, offset, flags, taken):
    rows = [(offset + n, n % 7, "ab"[n > 20]) for n in range(40)]
    tui_nn("train", write_points("t.csv", rows), "--l2=0", "--epochs=50", "--save=run.json")
    assert f"The model takes {taken}" in tui_nn("export", "run.json", "m.onnx", *flags)[2]
    points = np.array([row[:2] for row in rows])
    (found,) = onnxruntime.InferenceSession("m.onnx").run(None, {"points": points.astype(taken)})
    np.testing.assert_allclose(found, api.load("run.json").probabilities(points), atol=1e-5)


@pytest.mark.parametrize("arguments", ["random.py --torch", "numpy.py --torch", "math.py"])
def test_a_script_does_not_take_the_name_of_a_module(tui_nn, arguments):
    tui_nn("train", "xor", "--epochs=1", "--save=run.json")
    assert "in place of the module" in tui_nn("export", "run.json", *arguments.split())[2]
    assert not list(Path().glob("*.py"))


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("xor", {}),
        ("moons", {"loss": "hinge", "activation": "sigmoid"}),
        ("penguins", {"features": "x,y,xx,yy,xy,sinx,siny", "activation": "relu"}),
        ("bumps", {"hidden": "none", "features": "xy,sinx"}),
        ("odd.csv", {"activation": "linear"}),
    ],
)
def test_exported_python_gives_the_same_answers(name, changes):
    write_points("odd.csv", clusters(HOSTILE_NAMES), '"{x}",\\N{y},"a\'\'\'b"')
    run = api.train(name, epochs=40, **changes)
    run.export("model.py")
    predict = runpy.run_path("model.py")["predict"]
    points = board(name).run.data.rows.tolist()
    expected = run.predict(points)
    assert [predict(x, y) for x, y in points] == (
        expected if run.classes else pytest.approx(expected, rel=1e-9)
    )
    assert "tui_nn" not in Path("model.py").read_text()


def test_an_exported_picture_keeps_names_as_text():
    api.train(write_points("odd.csv", clusters(HOSTILE_NAMES)), epochs=5).export("plane.svg")
    texts = [element.text for element in ElementTree.parse("plane.svg").iter()]
    assert {"</svg>", "[red]", "\\x1b]0;owned\\x07"} <= set(texts)


def test_exported_points_read_back_the_same():
    api.train("penguins", epochs=0, test_fraction=0.2).export("points.csv")
    original, copy = board("penguins", test_fraction=0.2).run.data, board("points.csv").run.data
    assert (copy.classes, copy.columns) == (original.classes, original.columns)
    for field in ("rows", "labels", "test"):
        assert np.array_equal(getattr(copy, field), getattr(original, field))


def test_a_pictures_axes_and_legend_are_named_for_what_they_show():
    mass, age = np.random.default_rng(0).uniform((1000, 0), (2000, 10), (60, 2)).T
    rows = zip(mass.tolist(), age.tolist(), (100 + 10 * age).tolist(), strict=True)
    path = write_points("pets.csv", rows, "mass,age,price")
    api.train(path, x="mass", y="age", epochs=1).export("out.svg")
    texts = list(ElementTree.parse("out.svg").iterfind(".//{*}text"))
    places = {text.text: (float(text.get("x")), float(text.get("y"))) for text in texts}
    assert places["mass"][1] > places["1400"][1] > places["2"][1]
    assert places["age"][0] < places["2"][0] < places["1400"][0]
    heights = {
        mark: np.mean([float(text.get("y")) for text in texts[:-4] if text.text == mark])
        for mark in "●▲"
    }
    high_mark = next(mark for mark in "●▲" if places[mark][1] == places["high"][1])
    assert heights[high_mark] == min(heights.values())  # the old, at the top, cost most
