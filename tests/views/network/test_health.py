"""The health page's numbers agree with a second opinion, and fit the screen."""

import re
import threading

import numpy as np
import pytest

from tests.support.helpers import app, board, use_threads, wait_for_pictures
from tests.support.oracle import Oracle
from tui_nn.draw.canvas import Canvas, as_text
from tui_nn.features.lessons.card import VIEW_ROWS
from tui_nn.runs.advice import advice
from tui_nn.runs.health import SAMPLE, brief, gradient_ratio, layer_health, sample_of, symptom
from tui_nn.training.state import Position
from tui_nn.views.network.health import LogScale

DEEP = (16,) * 8
HEALTH = ("n", "tab", "tab")


@pytest.mark.parametrize(("activation", "scale"), [("relu", 1), ("tanh", 6), ("sigmoid", 12)])
def test_the_numbers_match_a_second_opinion(activation, scale):
    model = board("circles", 3, hidden=(6, 7, 6), activation=activation, init_scale=scale).run.model
    oracle, layers = Oracle(model), layer_health(model)
    values = oracle.values(oracle.rows[oracle.training])[1:]
    for index, (layer, h) in enumerate(zip(layers, values, strict=True)):
        shape = oracle.layers[index][:, :-1].shape
        slopes = [oracle.gradient(index, *weight) for weight in np.ndindex(shape)]
        assert layer.gradient == pytest.approx(np.sqrt(np.sum(np.square(slopes))), rel=1e-4)
        assert layer.spread == pytest.approx(np.mean([np.std(unit) for unit in h.T]))
    for layer, h in zip(layers[:-1], values, strict=False):
        flat = {"tanh": abs(h) > 0.95, "sigmoid": abs(h - 0.5) > 0.475, "relu": h < 0}[activation]
        assert layer.saturated == np.mean([unit.mean() >= 0.9 for unit in flat.T])
        assert layer.dead == np.mean([activation == "relu" and not unit.any() for unit in h.T])
    assert any(layer.dead + layer.saturated for layer in layers)


def test_depth_makes_sigmoid_vanish_and_large_weights_explode():
    def start(**changes):
        return layer_health(board("moons", hidden=DEEP, **changes).run.model)

    assert gradient_ratio(start(activation="sigmoid")) < 1e-3
    assert symptom(start(activation="sigmoid")).startswith("Vanishing gradient")
    assert 0.3 < gradient_ratio(start()) < 3
    assert not symptom(start())
    assert symptom(start(init_scale=3)).startswith("Large values")
    assert symptom(start(init="zeros")).startswith("Symmetry")


def test_a_sample_has_only_training_points():
    sample = sample_of(board("circles", points=5000).run.data)
    assert len(sample) == SAMPLE
    assert not sample.test.any()


def test_numbers_are_brief_and_bars_logarithmic():
    values = [0, 3.2e-5, 0.0042, 0.0123, 0.62, 9.96, 480.2, 2e7, 3e12]
    assert " ".join(map(brief, values)) == "0 3e-5 0.004 0.012 0.62 10 480 2e7 3e12"
    lengths = [LogScale(-7, 3).length(value, 10) for value in (0, 1e-20, 1e-4, 1, 1e9)]
    assert lengths == [0, 1, 3, 7, 10]


def test_the_page_shows_ten_layers_and_follows_the_run():
    with app("moons", "--hidden", ",".join(["16"] * 10), "--paused") as ui:
        ui.press(*HEALTH)
        for _ in range(2):
            names = [*(f"layer {n}" for n in range(1, 11)), "output"]
            for name, layer in zip(names, layer_health(ui.run.model), strict=True):
                row = rf"^ {name} +{brief(layer.gradient)} [▆·]+ +{brief(layer.spread)} [▆·]+"
                share = "" if name == "output" else f" +{layer.dead:.0%}"
                assert re.search(row + share, ui.text, re.MULTILINE), ui.text
            ui.press(".")
            ui.advance(0.5)
        assert ui.run.epoch == 2


def test_eight_layers_fit_under_the_text_of_a_lesson():
    with app("moons", "--hidden", ",".join(["16"] * 8), "--paused") as ui:
        ui.press(*HEALTH)
        canvas = Canvas(80, VIEW_ROWS, ui.theme.text)
        ui.context.view.draw(canvas, ui.bench._scene())
        names = [
            re.match(r" *(layer \d|\S+)", line)[1]
            for line in as_text(canvas.rows).split("\n")[1:12]
        ]
        assert names == ["gradient", *(f"layer {n}" for n in range(1, 9)), "output", "1e-7"]


def test_advice_is_worked_out_once_and_off_the_event_loop(monkeypatch):
    threads = []

    def watched(run):
        threads.append(threading.current_thread())
        return advice(run)

    monkeypatch.setattr("tui_nn.runs.advice.advice", watched)
    with app("moons", "--init", "zeros", "--epochs", "100", "--paused") as ui:
        use_threads(ui)
        ui.run.go_to(Position(100))
        for key in "llk":
            ui.press(key)
            wait_for_pictures(ui)
        assert "Learning stalled" in ui.text
    assert len(threads) == 1
    assert threading.current_thread() not in threads
