"""What the network view shows, checked against the oracle."""

import re
from functools import partial

import numpy as np
import pytest

from tests.support.helpers import app
from tests.support.pictures import (
    LARGE,
    MARGIN,
    NUMBER,
    Plot,
    check_shading,
    class_of,
    oracle_of,
    pixels,
    thumbnail,
    unit_strength,
    warmth,
)


@pytest.mark.parametrize(
    "flags",
    [
        "moons --activation tanh --loss tanh-squared",
        "circles --activation sigmoid --loss hinge",
        "blobs --activation relu",
        "bumps --activation tanh",
        "moons --activation linear",
    ],
)
def test_weights_and_gradients_are_the_oracles(flags):
    with app(*flags.split(), "--hidden", "3,3", "--paused") as ui:
        ui.press(".", "n")
        oracle, largest = oracle_of(ui), 0
        for key in ["down", "right", "down", "right", "left"]:
            name = re.search(r"(h\d\.\d|out\d?) = ", ui.text)[1]
            layer = int(name[1]) - 1 if name[0] == "h" else 2
            unit = 0 if name == "out" else int(name[-1]) - 1
            shown = re.findall(rf"(?:[xy]|h\d\.\d|bias)[ ━─]+({NUMBER}) +({NUMBER}) *\n", ui.text)
            weights, gradients = np.array(shown, dtype=float).T
            slopes = [oracle.gradient(layer, unit, source) for source in range(len(weights))]
            assert weights == pytest.approx(oracle.layers[layer][unit], abs=6e-5)
            assert gradients == pytest.approx(slopes, abs=6e-5)
            largest = max(largest, *np.abs(slopes))
            ui.press(key)
        assert largest > 0.005


@pytest.mark.parametrize("activation", ["tanh", "relu", "linear"])
def test_thumbnails_show_what_each_unit_computes(activation):
    with app("xor", "--activation", activation, "--paused", size=LARGE) as ui:
        ui.press("n")
        oracle = oracle_of(ui)
        low, high = oracle.rows.min(axis=0), oracle.rows.max(axis=0)
        for name, unit in {"x": (0, 0), "y": (0, 1), "h1": (1, 0), "h2": (1, 1)}.items():
            columns, rows = thumbnail(ui, name)
            places, warmths = pixels(ui, columns, rows)
            cell = MARGIN * ((high - low) / (len(columns), 2 * len(rows))).max()
            xy = (low + high) / 2 + (places - places.mean(axis=0)) * (cell, -2 * cell)
            check_shading(warmths, unit_strength(oracle, xy, *unit))


@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid"])
def test_the_neuron_page_shows_what_the_unit_computes(activation):
    with app("xor", "--activation", activation, "--paused", size=LARGE) as ui:
        ui.press("n", "down", "tab")
        xy, warmths = Plot(ui).shading()
        check_shading(warmths, unit_strength(oracle_of(ui), xy, 1, 1))


def test_a_wire_carries_its_weight_in_blue_when_negative_and_amber_when_positive():
    with app("xor", "--paused", size=LARGE) as ui:
        ui.press("n")
        hidden, output = oracle_of(ui).layers
        for unit in range(4):
            wires = {"x": hidden[unit, 0], "y": hidden[unit, 1], "out": output[0, unit]}
            for name, weight in wires.items():
                columns, rows = thumbnail(ui, name)
                y = rows[len(rows) // 2]
                x = columns.start - 1 if name == "out" else columns.stop
                assert np.sign(warmth(ui.cells[y][x][1].ink)) == np.sign(weight)
                numbers = re.findall(r"[━─] ([-+][\d.]+) [━─]", ui.text.split("\n")[y])
                assert float(numbers[-1 if name == "out" else 0]) == pytest.approx(weight, abs=5e-3)
            ui.press("down")


def test_the_weight_grid_has_a_row_for_each_receiver_and_a_column_for_each_source():
    with app("spirals", "--paused", size=LARGE) as ui:
        ui.press("n", "L", "down", "down")
        left, top = ui.find("weights")
        _, warmths = pixels(ui, range(left, left + 16), range(top + 1, top + 9))
        seen = warmths.reshape(8, 16, 2).transpose(0, 2, 1).reshape(16, 16)
        weights = oracle_of(ui).layers[1][:, :-1]
        is_clear = np.abs(weights) > 0.1 * np.abs(weights).max()
        assert (np.sign(seen) == np.sign(weights))[is_clear].all()
        assert "h2.5 = " in ui.text
        assert ui.find("◀") == (left + 16, top + 3)


def test_the_bars_beside_names_are_the_chosen_neurons_weights():
    with app("moons", "--paused", size=LARGE) as ui:
        ui.press("n", "L")
        chosen = int(re.search(r"out(\d) = ", ui.text)[1]) - 1
        weights = oracle_of(ui).layers[1][chosen, :-1]
        for unit, weight in enumerate(weights, 1):
            columns, rows = thumbnail(ui, f"h{unit}")
            bar = [
                pen
                for glyph, pen in ui.cells[rows[0] - 1][columns.start : columns.stop]
                if glyph in "─━"
            ]
            room = len(columns) - len(f"h{unit}")
            assert len(bar) == round(room * abs(weight) / np.abs(weights).max())
            assert all(np.sign(warmth(pen.ink)) == np.sign(weight) for pen in bar)


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_hidden_space_puts_each_point_where_the_named_units_do(activation):
    with app("xor", "--activation", activation, "--paused", size=LARGE) as ui:
        ui.press("n", "shift+tab")
        oracle = oracle_of(ui)
        for key in ("right", "up", "right"):
            units = [int(n) - 1 for n in re.search(r"across: h(\d).*up: h(\d)", ui.text).groups()]
            places = oracle.values(oracle.rows)[1][:, units]
            Plot(ui).check_marks(places, oracle.labels, partial(class_of, ui))
            ui.press(key)


def test_the_status_line_names_the_colours_of_the_signs():
    with app("xor", "--paused") as ui:
        ui.press("n")
        for words, sign in (("blue is negative", -1), ("amber positive", 1)):
            x, y = ui.find(words)
            assert np.sign(warmth(ui.cells[y][x][1].ink)) == sign
