"""Drawing on the pad, what the network is given, and what becomes of a drawing."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from textual import events

from tests.support.helpers import app, load, trained
from tests.support.sketches import DIGITS, SQUARE, draw, sketch_of
from tui_nn import api
from tui_nn.data.pictures import as_pictures
from tui_nn.draw.colours import Depth
from tui_nn.errors import UserError
from tui_nn.features.pictures.cells import ink_cells, resized, signed_cells
from tui_nn.features.pictures.pad import Drawing
from tui_nn.features.pictures.strokes import hand_of, redrawn
from tui_nn.terminal.app import Display
from tui_nn.views.plane.row import pulls


@pytest.fixture(scope="module")
def run():
    return trained("digits")


@pytest.fixture
def ui():
    with app("digits", "--epochs=20", "--speed=max") as ui:
        ui.see("done")
        yield ui


def pad(ui):
    return ui.context.view.pad


def bars(ui):
    return [int(share) for share in re.findall(r"\d ▆+ +(\d+)%", ui.text)]


def test_the_preset_reads_96_percent_of_its_test_pictures(run):
    assert run.metrics.test_score >= 0.96 and run.data.rows.shape == (1797, 64)
    assert len({spread.deviation for spread in run.data.spreads}) == 1


def test_drawn_digits_are_read_rightly_wherever_they_are_drawn(run):
    for digit, strokes in DIGITS.items():
        sketch = sketch_of(*strokes)
        row = Drawing(sketch).as_row(run.data)
        assert run.model.predict(row[None]) == int(digit)
        assert Drawing(np.roll(sketch, (-1, -2), (0, 1))).as_row(run.data).tolist() == row.tolist()
        assert (row % 1 == 0).all() and row.min() == 0 and row.max() <= 16


def test_a_small_sketch_is_given_the_datas_height_and_a_line_stays_thin(run):
    hand, sketch = hand_of(run.data), np.zeros((12, 12))
    sketch[2:5, 9] = 1
    line = redrawn(sketch, hand, (8, 8))
    assert (line.max(axis=1) > 0.3).all() and np.flatnonzero(line.any(axis=0)).tolist() == [3, 4]
    assert not redrawn(np.zeros((12, 12)), hand, (8, 8)).any()


def test_no_test_picture_shapes_a_drawing(run):
    data = run.data
    spoilt = replace(data, rows=np.where(data.test[:, None], 99.0, data.rows))
    sketch = Drawing(sketch_of(*SQUARE["2"]))
    assert sketch.as_row(spoilt).tolist() == sketch.as_row(data).tolist()


def test_a_saved_run_whose_size_does_not_fit_its_pixels_is_refused():
    api.train("digits", epochs=0).save("run.json")
    Path("run.json").write_text(
        Path("run.json").read_text().replace('"image":[8,8]', '"image":[8,9]')
    )
    with pytest.raises(UserError, match="a pixel is missing"):
        load("run.json")


def test_a_picture_that_is_left_alone_is_given_exactly(run):
    assert Drawing.of_row(run.data, 7).as_row(run.data).tolist() == run.data.rows[7].tolist()


def test_the_bars_are_the_probabilities_of_what_is_shown(ui):
    assert "For example" in ui.text and "Draw here" in ui.text
    draw(ui, *DIGITS["4"])
    assert pad(ui).drawing.ink.tolist() == sketch_of(*DIGITS["4"]).tolist()
    given = pad(ui).given
    chances = ui.run.model.probabilities(given[None])[:, 0]
    assert bars(ui) == pytest.approx(100 * chances, abs=1) and chances.argmax() == 4
    cells = [row[27:43] for row in ui.bench.draw().rows[2:10]]
    assert cells == ink_cells(as_pictures(ui.run.data, given)[0], (16, 8), ui.theme)


def test_a_blank_pad_says_why_it_has_bars(ui):
    ui.press("X")
    assert "must still add up to 100%" in ui.text and sum(bars(ui)) == pytest.approx(100, abs=3)


def test_a_quick_drag_leaves_no_gaps_and_is_undone_at_once(ui):
    ui.mouse(events.MouseDown, 1, 2)
    ui.mouse(events.MouseMove, 23, 13)
    ui.mouse(events.MouseUp, 23, 13)
    assert pad(ui).drawing.ink.tolist() == np.eye(12).tolist()
    ui.press("u")
    assert not pad(ui).drawing.ink.any()
    ui.press("U", "x")
    assert pad(ui).drawing.ink.sum() == 11
    ui.press("m", "down", "down", "m")
    assert pad(ui).drawing.ink.tolist() == np.eye(12, k=-2).tolist()


def test_the_pad_keeps_its_width_when_it_is_short_of_rows():
    Path("my.toml").write_text('title = "T"\n[[step]]\ndata = "digits"\ntext = "Draw"')
    with app("lesson", "my.toml", size=(80, 22)) as ui:
        ui.press("X")
        assert ui.text.split("\n")[2].startswith(" " + "▀" * 24)


def test_a_drawing_is_taught_saved_exported_and_undone_in_order(tui_nn):
    with app("digits", "--speed=max", files=True) as ui:
        draw(ui, *SQUARE["2"])
        given = pad(ui).given
        ui.press("2")
        ui.see("done")
        assert ui.run.model.predict(given[None]) == 2 and not ui.board.is_disposable
        for name in "mine.json", "mine.csv":
            ui.press("s", "ctrl+u", *name, "enter")
            ui.see("Saved")
        data = load("mine.json").run.data
        assert (data.rows[-1].tolist(), data.labels[-1], data.test[-1]) == (
            given.tolist(),
            2,
            False,
        )
        assert data.has_pictures and np.loadtxt("mine.csv", delimiter=",", skiprows=1)[
            -1
        ].tolist() == [*given, 2]
        ui.press("c", "8", "enter")
        assert (
            ui.run.data.labels[1797:].tolist() == [8] and pad(ui).given.tolist() == given.tolist()
        )
        ui.press("u", "u")
        assert len(ui.run.data) == 1797 and pad(ui).drawing.ink.any()
        ui.press("u")
        assert not pad(ui).drawing.ink.any()
        ui.press("U", "U", "U")
        assert len(ui.run.data) == 1798
    last = tui_nn("predict", "mine.json", "mine.csv", "--mark-test")[1].splitlines()[-1]
    assert ",2,train,2," in last


@pytest.mark.parametrize("key", "c5")
def test_a_test_picture_cannot_be_added_to_the_training_rows(ui, key):
    ui.press("V", "enter", "enter", key)
    assert "Only a drawing of your own" in ui.text and len(ui.run.data) == 1797


def test_the_evidence_is_each_pixels_pull_on_the_answer(ui):
    ui.press("V", "enter")
    found = pulls(ui.run.model, pad(ui).given, ui.run.data.inputs.spans).reshape(8, 8)
    assert [row[27:43] for row in ui.bench.draw().rows[2:10]] == signed_cells(
        found, (16, 8), ui.theme
    )
    ui.press("W")
    assert "It is given" in ui.text


def test_evidence_for_is_amber_and_against_is_blue_as_the_legend_says(ui):
    def is_amber(cell):
        red, _, blue = cell[1].ink.to_bytes(3)
        return red > blue

    ui.press("V", "enter")
    rows = ui.bench.draw().rows
    swatches = [rows[y][x - 3] for x, y in (ui.find("for "), ui.find("against"))]
    assert [is_amber(cell) for cell in swatches] == [True, False]
    (cells,) = signed_cells(np.array([[1.0, -1.0]]), (2, 1), ui.theme)
    assert [is_amber(cell) for cell in cells] == [True, False]


def test_each_board_has_its_own_first_view(ui):
    ui.press("d")
    assert ui.context.view.name == "plane" and "gallery" not in ui.text
    ui.press("n", "d")
    assert ui.context.view.name == "pad"
    ui.press("enter", "V", "d", "d")
    assert pad(ui).drawing.ink.sum() == 1


def test_resizing_keeps_the_ink_and_repeats_whole_pixels():
    picture = np.random.default_rng(0).random((6, 4))
    assert resized(picture, 12, 8) == pytest.approx(np.kron(picture, np.ones((2, 2))))
    assert resized(picture, 3, 2) == pytest.approx(picture.reshape(3, 2, 2, 2).mean(axis=(1, 3)))
    assert resized(picture, 5, 3).mean() == pytest.approx(picture.mean())


@pytest.mark.parametrize(
    "display", [Display(ascii_only=True), Display(Depth.NONE), Display(Depth.SIXTEEN)]
)
def test_ink_shows_without_greys(display):
    with app("digits", "--paused", display=display) as ui:
        draw(ui, *DIGITS["7"])
        assert re.search(r"[#█]{12}", ui.text.split("\n")[3])


def test_a_drawing_has_the_class_that_the_board_gives_it(ui):
    ui.press(*"ajjj17u")
    assert "is 1" in ui.text
    ui.press("X", "V", "shift+tab", "enter", "4")
    assert "Your drawing" in ui.text and ui.run.data.labels[1797:].tolist() == [4]


def test_a_layer_that_is_put_back_has_the_presets_width(ui):
    ui.press("tab", "left", "right")
    assert ui.run.settings.hidden == (18,)
