"""Seeing inside: the network view, the four steps, rewind and races."""

import re

import numpy as np
import pytest

from tests.helpers import ENGINES, app, board, trained
from tests.test_runs import weights
from tui_nn.features.races.race import Race
from tui_nn.features.races.ready import ready_races
from tui_nn.runs.neurons import Unit, dead_units, unit_values


def test_looking_never_changes_the_run():
    with app("moons", "--speed", 100) as ui:
        for keys in (
            "n",
            ["down", "right", "tab", "down", "tab", "left", "enter"],
            "bl",
            ["right"] * 3,
            "iiww",
        ):
            ui.press(*keys)
            ui.advance(0.5)
        ui.press("v", "enter")
        ui.advance(1)
        ui.press("escape")
        ui.see("done")
        assert weights(ui.run) == weights(trained("moons"))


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


def test_dead_relus_are_marked_and_counted():
    with app("moons", "--paused", size=(120, 40)) as ui:
        ui.press("n")
        assert "0/32 dead" in ui.text
        ui.press("enter", "down", "down", "enter", *"-99", "enter", "shift+tab")
        assert dead_units(ui.run.model) == {Unit(1, 0)}
        assert re.search(r"1/32 dead[\s\S]*h1 dead", ui.text)


def test_a_large_network_scrolls_to_its_last_neuron():
    with app("moons", "--paused", "--hidden", ",".join(["64"] * 10)) as ui:
        ui.press("n", *["right"] * 9, *"J" * 22)
        assert "h10.64" in ui.text
        assert "layer 1 " not in ui.text


def test_in_hidden_space_the_classes_become_separable():
    with app("--speed", "max") as ui:
        ui.press("n", "shift+tab")
        assert "across: h1  ↑↓ up: h3" in ui.text
        model = ui.run.model
        total = unit_values(model, model.data.rows, [Unit(1, 0), Unit(1, 2)]).sum(axis=0)
        assert total[model.data.labels == 0].max() < total[model.data.labels == 1].min()


def test_w_adds_the_boundary_then_the_units_lines():
    with app("moons", "--speed", "max") as ui:
        counts = []
        for _ in range(4):
            counts.append(sum("⠀" < glyph <= "⣿" for glyph in ui.text))
            ui.press("w")
        assert counts[3] == counts[0] < counts[1] < counts[2]


def test_the_four_steps_show_the_published_numbers():
    stages = (
        ["0.226028", "0.119427", "0.571670", "-0.469945", "-0.079600"],
        ["1.165535"],
        ["-2.145518"],
        ["0.400000 - 0.1 × -0.484948 = 0.448495"],
    )
    with app("--paused") as ui:
        ui.press("b", "m")
        for numbers in stages:
            assert all(number in ui.text for number in numbers)
            ui.press("right")


@pytest.mark.parametrize("engine", ENGINES)
def test_applying_every_step_of_an_epoch_is_training(engine):
    with app("--paused", "--engine", engine) as ui:
        ui.press("b", "enter", "enter")
        assert "point 3 of 20" in ui.text
        ui.press(*["enter"] * 18)
        assert weights(ui.run) == weights(board("xor", epoch=1, engine=engine).run)


def test_another_point_is_only_a_preview():
    with app("--paused") as ui:
        ui.press("b", *"HHH")
        assert "preview only" in ui.text
        ui.press("enter")
        assert weights(ui.run) == ui.run.start.tolist()


def test_a_batch_shows_the_points_share_and_adamw_its_parts():
    with app("moons", "--paused") as ui:
        ui.press("b", "right", "right", "right")
        assert all(
            part in ui.text for part in ("share of g, 1/400", "m =", "v =", "correction", "decay")
        )


def test_rewinding_by_key_and_by_click_then_playing_repeats_the_run():
    with app("--speed", 100) as ui:
        ui.advance(0.5)
        ui.press("e")
        ui.see("done")
        end = weights(ui.run)
        column, row = ui.find("└")
        assert "◆" in ui.text.split("\n")[row]
        ui.press(",", "<")
        assert "paused  epoch 134/150" in ui.text
        ui.click(column + 1, row - 1)
        assert re.search(r"epoch 0/150[\s\S]*loss 1.0809[\s\S]*engine numpy", ui.text)
        ui.press("space")
        ui.see(r"done[\s\S]*engine scalar")
        assert weights(ui.run) == end


def test_a_lane_can_become_the_main_run():
    with app(
        "race", "moons", "--lane", "--optimizer sgd --lr 1000", "--lane", "--optimizer sgd --lr 1"
    ) as ui:
        ui.see(r"done[\s\S]*diverged at \d[\s\S]*100.0% +101")
        ui.press("down", "enter")
        assert weights(ui.run) == weights(trained("moons", optimizer="sgd", lr=1.0))
        ui.press("<")
        assert "epoch 450/500" in ui.text


@pytest.mark.parametrize("name", ["xor", "moons"])
def test_ready_races_start_from_the_same_weights_where_networks_match(name):
    base = board(name)
    for title, lanes in list(ready_races(base.run.settings, base.run.data).items())[:4]:
        for lane in Race(base.source, base.run, lanes).lanes:
            matches = title != "widths" or lane.run.settings.hidden == base.run.settings.hidden
            assert np.array_equal(lane.run.start, base.run.start) == matches


def test_the_update_of_the_default_optimizer_fits_the_smallest_screen():
    with app("moons", "--paused") as ui:
        ui.press("b", "right", "right", "right")
        assert "this point's loss" in ui.text
