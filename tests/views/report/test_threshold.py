"""The threshold changes every answer alike, and nothing about training."""

import csv
import runpy

import numpy as np
import pytest

from tests.support.helpers import ROOT, app, board, load, needs_torch, told, trained
from tests.support.pictures import LARGE, Plot
from tests.support.reports import patients
from tui_nn import api
from tui_nn.data import edits
from tui_nn.runs.advice import advice
from tui_nn.training.state import Position

MOONS = {"noise": 0.4, "epochs": 30, "threshold": 0.2, "test_fraction": 0.2}
LOSSES = pytest.mark.parametrize("loss", ["cross-entropy", "hinge"])


def moons(loss):
    """Give a run, its test points, and what its threshold should answer for them."""
    run = api.train("moons", loss=loss, **MOONS)
    x, _ = run.test_points
    second = run.probabilities(x)[:, 1]
    assert ((second > 0.2) != (second > 0.5)).any()
    return run, x, [run.classes[int(p > 0.2)] for p in second]


@LOSSES
def test_python_predict_and_the_plain_export_follow_it(tui_nn, loss):
    run, x, expected = moons(loss)
    run.save("run.json")
    assert api.load("run.json").predict(x) == expected
    assert run.history[-1].test_score == np.mean(run.test_points[1] == expected)
    np.savetxt("new.csv", x, delimiter=",", header="x,y", comments="")
    rows = csv.DictReader(tui_nn("predict", "run.json", "new.csv")[1].splitlines())
    assert [row["prediction"] for row in rows] == expected
    run.export("model.py")
    predict = runpy.run_path("model.py")["predict"]
    assert [predict(*point) for point in x] == expected


@LOSSES
def test_onnx_gains_an_output_that_follows_it(loss):
    runtime = pytest.importorskip("onnxruntime")
    run, x, expected = moons(loss)
    run.export("model.onnx", float64=True)
    session = runtime.InferenceSession("model.onnx")
    assert [run.classes[k] for k in session.run(["prediction"], {"points": x})[0]] == expected
    assert session.get_modelmeta().custom_metadata_map["threshold"] == "0.2"


@needs_torch
@LOSSES
def test_the_pytorch_script_follows_it(capsys, loss):
    import torch

    run, _, expected = moons(loss)
    run.export("script.py", torch=True)
    usual = torch.get_default_dtype()
    try:
        runpy.run_path("script.py", run_name="__main__")
    finally:
        torch.set_default_dtype(usual)
    output, note = capsys.readouterr()
    assert f"test accuracy {np.mean(run.test_points[1] == expected)}" in output
    assert "repeats the run" in note


def test_the_picture_rings_the_mistakes_at_that_threshold(tmp_path):
    run, *_ = moons("cross-entropy")
    run.export("plane.svg")
    wrong = sum((y != run.predict(x)).sum() for x, y in (run.training_points, run.test_points))
    assert (tmp_path / "plane.svg").read_text().count("<circle") == wrong


def test_it_changes_neither_the_weights_nor_the_penalty():
    usual, moved = (trained(patients(), epochs=10, **more) for more in ({}, {"threshold": 0.05}))
    assert np.array_equal(usual.state.parameters, moved.state.parameters)
    waiting = board(patients())
    waiting.configure({"threshold": 0.3})
    assert waiting.run.chooses_penalty and not waiting.run.awaits_penalty


def test_accuracy_that_is_traded_away_is_not_called_a_stall():
    run = trained("gaussians", threshold=0.999, noise=0.8)
    assert run.metrics.score < 0.75 and advice(run) == ""


def test_moving_it_after_a_rewind_loses_nothing_and_logs_nothing():
    b = board("moons", epoch=10, noise=0.4)
    b.set_weights(np.array([0]), np.array([2.0]))
    b.run.go_to(Position(20))
    end, rows = b.run.state.parameters, list(b.run.history.rows)
    b.run.go_to(Position(5))
    for threshold in (0.4, 0.3, 0.2):
        b.configure({"threshold": threshold})
    assert (len(b.run.changes), b.run.history.rows, told(b)) == (2, rows, [])
    b.run.go_to(Position(20))
    assert np.array_equal(b.run.state.parameters, end) and b.run.model.threshold == 0.2


def test_moving_it_measures_the_last_epoch_again():
    run = api.train("moons", **MOONS | {"threshold": 0.5}).train(0, threshold=0.2)
    assert run.history[-1] == api.train("moons", **MOONS).history[-1]
    assert len(run.history) == 31


def test_it_needs_two_classes_and_waits_while_there_is_a_third(tui_nn):
    code, _, error = tui_nn("train", "blobs", "--threshold", 0.3)
    assert code == 2 and "--threshold is for data with two classes" in error
    b = board("moons", threshold=0.2)
    b.edit(edits.add(b.data, np.array([[0.0, 0.0]]), 2))
    b.run.go_to(Position(5))
    model = b.run.model
    assert (model.predict(b.data.rows) == model.probabilities(b.data.rows).argmax(axis=0)).all()
    b.undo()
    assert b.run.model.threshold == 0.2


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_run_means_a_half(version):
    assert load(ROOT / f"tests/samples/saved/format-{version}.json").run.settings.threshold == 0.5


def test_the_shading_and_the_cursor_follow_it():
    with app("gaussians", "--noise", 1.2, "--threshold", 0.1, "--speed", "max", size=LARGE) as ui:
        ui.see("done")
        spots, warmths = Plot(ui).shading()
        second = ui.run.model.probabilities(spots)[1]
        assert ((second > 0.2) & (second < 0.4)).any()
        assert (warmths[second > 0.2] > 0).all() and (warmths[second < 0.05] < 0).all()
        ui.press("left")
        p = ui.run.model.probabilities(np.array([ui.editor.cursor(ui.plane_size)]))[1, 0]
        ui.board.configure({"threshold": round(p / 2, 3)})
        ui.press("right", "left")
        assert f"predicts ▲ {p:.0%}" in ui.text
        ui.board.configure({"threshold": round((1 + p) / 2, 3)})
        ui.press("right", "left")
        assert f"predicts ● {1 - p:.0%}" in ui.text


@pytest.mark.parametrize(("controls", "expected"), [('["threshold"]', 0.25), ("[]", 0.3)])
def test_a_lesson_can_set_it_and_offer_it(tmp_path, controls, expected):
    step = f'text = "Look."\nview = "classes"\ncontrols = {controls}\n'
    step += "settings = { threshold = 0.3 }"
    (tmp_path / "my.toml").write_text(f'title = "Rare"\n[[step]]\ndata = "gaussians"\n{step}\n')
    with app("lesson", "my.toml") as ui:
        ui.press("left")
        assert ui.run.settings.threshold == expected
