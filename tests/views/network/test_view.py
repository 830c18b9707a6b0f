"""The network view, driven by keys."""

import re

import pytest

from tests.support.boards import weights
from tests.support.helpers import app
from tui_nn.runs.neurons import Unit, dead_units, unit_values


def test_a_neuron_shows_its_numbers_and_its_weights_can_be_edited():
    with app("--paused") as ui:
        ui.press("n", "down")
        assert re.search(r"(?s)h2 = tanh.*x\W+-0.4000.*y\W+ 0.6000.*bias\W+-0.1000", ui.text)
        ui.press("enter", "down", "right", "down", "enter", "2", "enter")
        assert weights(ui.run)[3:6] == pytest.approx([-0.4, 0.7, 2])
        assert "loss 1.0809" not in ui.text
        ui.press("x")
        assert weights(ui.run)[12:16] == [0.4, 0, 0.3, 0.6]
        ui.press("u", "u", "u")
        assert "loss 1.0809" in ui.text


def test_silencing_a_unit_pauses_the_training_that_would_undo_it():
    with app() as ui:
        ui.press("n", "x")
        ui.advance(1)
        assert ui.run.status == "paused" and weights(ui.run)[12] == 0


def test_dead_relus_are_marked_and_counted():
    with app("moons", "--paused", size=(120, 40)) as ui:
        ui.press("n")
        assert "0/32 dead" in ui.text
        ui.press("enter", "down", "down", "enter", *"-99", "enter", "shift+tab")
        assert dead_units(ui.run.model) == {Unit(1, 0)}
        assert re.search(r"1/32 dead[\s\S]*h1 dead", ui.text)


def test_a_large_network_scrolls_to_its_last_neuron():
    with app("moons", "--paused", "--hidden", ",".join(["64"] * 10)) as ui:
        ui.press("n", *"L" * 9, *"J" * 22, "right")
        assert "h10.64" in ui.text
        assert "layer 1 " not in ui.text


def test_in_hidden_space_the_classes_become_separable():
    with app("--speed", "max") as ui:
        ui.press("n", "shift+tab", "right")
        assert "across: h1  ↑↓ up: h3" in ui.text
        model = ui.run.model
        total = unit_values(model, model.data.rows, [Unit(1, 0), Unit(1, 2)]).sum(axis=0)
        assert total[model.data.labels == 0].max() < total[model.data.labels == 1].min()


def test_an_arrow_points_to_the_weights_that_are_out_of_sight():
    with app("moons", "--paused") as ui:
        ui.press("n", "L", "enter")
        assert "from ↓" in ui.text and "h1 " in ui.text
        ui.press(*["down"] * 32)
        assert "from ↑ " in ui.text
