"""Arrays, frames, notebooks, and the app opened from a script."""

import os
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest

from tests.support.helpers import ROOT
from tests.support.pty_terminal import Terminal
from tests.support.voyage import voyage
from tui_nn import api
from tui_nn.errors import UserError

X = np.random.default_rng(0).normal(size=(60, 2))
Y = (X[:, 0] * X[:, 1] > 0).astype(int)
QUICK = {"epochs": 15, "l2": 0}


def test_arrays_a_frame_and_its_file_train_alike():
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": Y})
    frame.loc[3, "a"] = np.nan
    frame.to_csv("frame.csv", index=False)
    pair = frame[["a", "b"]], frame["kind"]
    sources = [frame, dict(frame.items()), pair, tuple(part.to_numpy() for part in pair)]
    expected = api.train("frame.csv", epochs=15)
    for source in sources:
        run = api.train(source, epochs=15)
        assert run.history == expected.history
        assert "Filled 1 gap" in repr(run)
    assert expected.predict(frame[["kind", "b", "a"]][:3]) == expected.predict(X[:3])


def test_a_pair_of_one_input_and_a_pair_of_many():
    years = np.arange(20)
    assert api.train((years, years**1.5), **QUICK).weights[0][0].shape == (16, 1)
    wide = np.column_stack([X, X**2])
    assert api.train((wide, Y), **QUICK).weights[0][0].shape == (32, 4 + 4 * 8)
    assert api.train((wide, Y), bins=0, **QUICK).weights[0][0].shape == (32, 4)
    assert len(api.train((wide, Y), project="pca", **QUICK).predict(wide)) == 60
    assert api.train((wide, Y), x=1, y="x2", **QUICK).history == api.train((X, Y), **QUICK).history


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (X, "cannot be a ndarray; give"),
        ((X, Y[:5]), "differ in length: 5 and 60"),
        ((X, np.eye(2)[Y]), "one label for each point"),
        ((np.zeros((3, 2, 2)), Y[:3]), "X needs a row for each point"),
        (pd.DataFrame(), "no rows"),
        ({"a": 1}, "one value for each point"),
        ((np.where(X > 2, np.inf, X) * 1e200, Y), "On line 1 .* beyond"),
    ],
)
def test_a_mistake_is_a_sentence(data, cause):
    with pytest.raises(UserError, match=cause):
        api.train(data)


def test_the_weights_and_the_points_give_the_history_again():
    run = api.train("blobs", hidden=[5], **QUICK)
    (w1, b1), (w2, b2) = run.weights
    assert (w1.shape, b1.shape, w2.shape, b2.shape) == ((5, 2), (5,), (4, 5), (4,))
    last = run.history[-1]
    for (points, labels), loss in (
        (run.training_points, last.loss),
        (run.test_points, last.test_loss),
    ):
        e = np.exp(np.tanh(run.features(points) @ w1.T + b1) @ w2.T + b2)
        right = e[np.arange(len(e)), labels.astype(int)] / e.sum(axis=1)
        assert -np.log(right).mean() == pytest.approx(loss)
    w1[:] = 0
    assert run.weights[0][0].all()


def test_training_on_is_the_unbroken_run():
    run = api.train("circles", epochs=10, batch=32)
    assert run.train(15).history == api.train("circles", epochs=25, batch=32).history
    assert (run.train(5, lr=0.001).epoch, run.settings.lr) == (30, 0.001)
    assert (run.train(7, hidden=[3]).epoch, len(run.weights[0][1])) == (7, 3)


def test_a_run_prints_its_scores_and_shows_its_curve():
    run = api.train((X, np.array(["<b>", "</svg>"])[Y]), **QUICK)
    last = run.history[-1]
    assert f"loss {last.test_loss:.4f}  accuracy {last.test_score:.1%}  on 12 points" in repr(run)
    page = ElementTree.fromstring(f"<div>{run._repr_html_()}</div>")
    assert {"<b>", "</svg>"} <= set(page.itertext())
    for line, column in zip(page.findall(".//{*}polyline"), (1, 3), strict=True):
        down = [float(corner.split(",")[1]) for corner in line.get("points").split()]
        assert np.corrcoef(down, np.log([row[column] for row in run.history]))[0, 1] < -0.999


def test_the_notebook_runs(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    notebook = nbformat.read(ROOT / "docs/tour.ipynb", as_version=4)
    nbclient.execute(notebook, timeout=120)
    first, second, _, last = (cell.outputs[-1] for cell in notebook.cells if "outputs" in cell)
    before, after = (
        float(re.search(r"accuracy (\S+)%", o.data["text/plain"])[1]) for o in (first, second)
    )
    assert before < 90 < 97 < after
    assert second.data["text/html"].count("<svg") == 2
    assert int(last.text.partition("%")[0]) > 90


SCRIPT = """
import signal
from tui_nn import api

signal.signal(signal.SIGTERM, print)
run = api.train("xor", epochs=5)
left = api.watch(run)
print("points", len(run.training_points[0]), len(left.training_points[0]), flush=True)
print("handler", signal.getsignal(signal.SIGTERM) is print, flush=True)
again = api.watch(([1, 2, 3, 4, 5], [2.5, 4, 6, 8.5, 10]), epochs=3)
print("epoch", again.train(2).epoch)
"""


def test_the_app_opens_from_a_script_and_hands_the_run_back():
    with Terminal([sys.executable, "-c", SCRIPT]) as terminal:
        terminal.see("epoch 5/5")
        terminal.send("\r")
        terminal.see("21 points")
        terminal.send("q")
        terminal.see(r"done  epoch 3/3")
        terminal.send("q")
        terminal.see(r"epoch 5\s")
        assert re.search(rb"points 20 21\s+handler True", terminal.output)


def test_watching_needs_a_terminal():
    with pytest.raises(UserError, match="needs a terminal"):
        api.watch("xor")


@pytest.mark.parametrize("labels", [Y, Y.astype(bool), 5.0 * Y, np.array(["a", "b"])[Y]])
def test_answers_are_in_the_terms_of_the_labels(labels):
    for data in ((X, labels), pd.DataFrame({"x1": X[:, 0], "x2": X[:, 1], "y": labels})):
        run = api.train(data, label="y", epochs=100, l2=0)
        assert np.mean(np.array(run.predict(X)) == labels) > 0.9
        assert run.test_points[1].dtype.kind == labels.dtype.kind


def test_a_gap_marker_among_numbers_is_named_in_a_frame_and_filled_in_a_prediction(capsys):
    frame = voyage()[["survived", "deck", "sex", "age", "fare"]]
    frame["age"] = [f"{age:g}" if age == age else "?" for age in frame["age"]]
    api.train(frame, label="survived", epochs=0, l2=0)
    assert "age (numbers kept as text)" in capsys.readouterr().err
    frame.to_csv("voyage.csv", index=False)
    run = api.train("voyage.csv", label="survived", epochs=5, l2=0)
    marked, empty = run.probabilities([("A", "male", "?", 9), ("A", "male", None, 9)])
    assert marked.tolist() == empty.tolist()
    assert len(run.predict(frame)) == len(frame)


def test_predict_names_a_value_far_outside_the_training_rows(tui_nn):
    voyage().to_csv("voyage.csv", index=False)
    api.train("voyage.csv", label="survived", epochs=1, l2=0).save("run.json")
    assert "far outside" not in tui_nn("predict", "run.json", "voyage.csv")[2]
    voyage().assign(age=1980).to_csv("born.csv", index=False)
    assert "under age lie far outside" in tui_nn("predict", "run.json", "born.csv")[2]
    columns = {"inputs": ["age", "fare"], "project": "pca", "label": "survived"}
    api.train("voyage.csv", epochs=1, l2=0, **columns).save("pca.json")
    assert "Some values lie far outside" in tui_nn("predict", "pca.json", "born.csv")[2]


def test_numbers_kept_as_text_still_name_the_rows():
    frame = voyage()[["survived", "deck", "sex", "fare"]]
    frame["ticket"] = [f"{n * 7919}" if n % 9 else f"PC {n}" for n in range(len(frame))]
    worst = api.train(frame, label="survived", epochs=0, l2=0).report()["worst"][0]
    assert worst["id"] == frame["ticket"][worst["point"] - 1]
