"""What the network view shows, checked against the oracle."""

import re
from contextlib import suppress
from functools import partial
from itertools import product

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
    is_dotted,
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


def test_the_chosen_neurons_weights_stand_by_its_neighbours_names():
    with app("xor", "--paused", size=LARGE) as ui:
        ui.press("n")
        hidden, output = oracle_of(ui).layers
        for unit in range(4):
            shown = dict(re.findall(r"\b(x|y|out) +([-+]\d\.\d\d)\b", ui.text))
            wanted = {"x": hidden[unit, 0], "y": hidden[unit, 1], "out": output[0, unit]}
            assert {name: float(shown[name]) for name in wanted} == pytest.approx(wanted, abs=5e-3)
            ui.press("down")


@pytest.mark.parametrize("keys", ["", "n"])
def test_each_weight_is_an_edge_in_the_colour_of_its_sign_and_as_thick_as_it_is_large(keys):
    with app("xor", "--paused", size=LARGE) as ui:
        ui.board.set_weights(np.arange(12, 16), np.array([2.0, -0.4, 0.0, -1.0]))
        ui.press("0", *keys)
        left, edges = ui.find("layer 1")[0], []
        for unit in range(1, 5):
            top = next(
                y for y, t in enumerate(ui.text.split("\n")) if t[left:].startswith(f"h{unit}")
            )
            row = ui.cells[top + 1]
            end = next(x for x in range(left + 4, 120) if row[x][1].paper == ui.theme.text.paper)
            cells = [cell for line in ui.cells[top : top + 5] if is_dotted((cell := line[end])[0])]
            dots = sum((ord(glyph) - 0x2800).bit_count() for glyph, _ in cells)
            edges.append(({np.sign(warmth(pen.ink)) for _, pen in cells}, dots))
        signs, dots = zip(*edges, strict=True)
        assert signs == ({1}, {-1}, set(), {-1})
        assert dots[0] > dots[3] > dots[1]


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
    with app("moons", "--paused", size=(120, 30)) as ui:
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
        ui.press("n", "shift+tab", "right")
        oracle = oracle_of(ui)
        for key in ("right", "up", "right"):
            units = [int(n) - 1 for n in re.search(r"across: h(\d).*up: h(\d)", ui.text).groups()]
            places = oracle.values(oracle.rows)[1][:, units]
            Plot(ui).check_marks(places, oracle.labels, partial(class_of, ui))
            ui.press(key)


def test_hidden_space_shows_a_wide_layer_along_its_principal_components():
    with app(
        "circles", "--points", 40, "--test-fraction", 0, "--hidden", "8,8", "--paused", size=LARGE
    ) as ui:
        ui.press(">", "n", "shift+tab", *["enter"] * 3)
        oracle = oracle_of(ui)
        values = oracle.values(oracle.rows)[1]
        left, sizes, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
        fits = 0
        for signs in product((1, -1), repeat=2):  # a component's sign is arbitrary
            with suppress(AssertionError):
                places = left[:, :2] * sizes[:2] * signs
                Plot(ui).check_marks(places, oracle.labels, partial(class_of, ui))
                fits += 1
        assert fits == 1


def test_the_last_hidden_layer_has_the_outputs_direction_across():
    with app("moons", "--points", 40, "--speed", "max", size=LARGE) as ui:
        ui.see("done")
        ui.press("n", "shift+tab")
        oracle = oracle_of(ui)
        values = oracle.values(oracle.rows)[1]
        values -= values.mean(axis=0)
        read = np.diff(oracle.layers[1][:, :-1], axis=0)[0]
        across = values @ read / np.linalg.norm(read)
        left, sizes, _ = np.linalg.svd(values - np.outer(across, read) / np.linalg.norm(read))
        assert across[oracle.labels == 0].max() < across[oracle.labels == 1].min()
        fits = 0
        for signs in product((1, -1), repeat=2):
            with suppress(AssertionError):
                places = np.column_stack([across, left[:, 0] * sizes[0]]) * signs
                Plot(ui).check_marks(places, oracle.labels, partial(class_of, ui))
                fits += 1
        assert fits == 1


def test_the_histograms_count_a_layers_values_and_weights():
    with app("spirals", "--test-fraction", 0, "--paused", size=(200, 55)) as ui:
        ui.press("n", "tab", "tab")
        oracle = oracle_of(ui)
        wanted = {"values": oracle.values(oracle.rows)[2], "weights": oracle.layers[1][:, :-1]}
        for noun, numbers in wanted.items():
            (left, top), lines = ui.find(f"layer 2 {noun}"), ui.text.split("\n")
            axis = next(y for y in range(top + 1, 55) if lines[y][left] == "-")
            low, _, high = re.match(r"(\S+) +(0) +(\S+)", lines[axis][left:]).groups()
            width = lines[axis].index(high, left + len(low) + 40) + len(high) - left
            bars = [
                [" ▁▂▃▄▅▆▇█".index(g) for g in line[left : left + width]]
                for line in lines[top + 1 : axis]
            ]
            counts = np.histogram(numbers, width, (float(low), float(high)))[0]
            assert counts.sum() == numbers.size
            assert np.sum(bars, axis=0) == pytest.approx(
                8 * len(bars) * counts / counts.max(), abs=1
            )


def test_the_status_line_names_the_colours_of_the_signs():
    with app("xor", "--paused") as ui:
        ui.press("n")
        for words, sign in (("blue is negative", -1), ("amber positive", 1)):
            x, y = ui.find(words)
            assert np.sign(warmth(ui.cells[y][x][1].ink)) == sign
