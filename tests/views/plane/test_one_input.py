"""One input: the plane shows the value against it, and the network's answer is a curve."""

import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import ROOT, app, board, load, save, trained, write_points
from tests.support.pictures import Plot, is_dotted
from tui_nn import api
from tui_nn.data.planes import plane_of
from tui_nn.draw import lines
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Camera, Viewport, coordinate
from tui_nn.errors import UserError
from tui_nn.runs.neurons import Unit
from tui_nn.views.network.diagram import thumbnails

ONE_INPUT = ROOT / "tests/samples/tables/one-input.csv"
HOURS = [(hours / 2, int(hours + hours % 3 > 11)) for hours in range(1, 21)]


def test_the_width_of_wave_decides_between_underfitting_and_overfitting():
    narrow, usual, wide = (trained("wave", hidden=(width,)).metrics for width in (2, 6, 128))
    assert narrow.score < 0.3 and narrow.test_score < 0.3
    assert usual.test_score > 0.7
    assert wide.score > usual.score and wide.test_score < usual.test_score - 0.15


def test_the_curve_passes_through_the_networks_answers_without_gaps():
    model = board("wave", epoch=500).run.model
    hidden, output = model.network.layers(model.parameters)
    across, up = plane_of(model.data).spreads
    view = Viewport(-1, 3, 2 / 40, 6 / 20, 40, 20)
    x = (-1 + (np.arange(80) + 0.5) / 40 - across.mean) / across.deviation
    bent = np.maximum(hidden[:, :1] * x + hidden[:, 1:], 0)
    answers = (output[0, :-1] @ bent + output[0, -1]) * up.deviation + up.mean
    dots = lines.answer_dots(model, view)
    assert dots[((3 - answers) / 6 * 80).astype(int), np.arange(80)].all()
    assert dots.sum() < 80 + np.abs(np.diff(answers)).sum() / 6 * 80 + 10
    assert (dots[:, 1:] & dots[:, :-1]).any(axis=0).all()


def test_a_units_picture_is_its_own_curve():
    b = board("wave", hidden=(2,))
    b.set_weights(np.arange(4), np.array([1.0, 0.0, -1.0, 0.0]))
    view = Camera((b.run.data.spreads[0].mean, 0), (2, 2), False).viewport(12, 6)
    pictures = thumbnails(b.run.model, view, [Unit(1, 0), Unit(1, 1)], Theme())

    def heights(rows):
        return [next(y for y in range(6) if is_dotted(rows[y][x][0])) for x in (0, 4, 7, 11)]

    assert heights(pictures[Unit(1, 0)]) == heights(pictures[Unit(1, 1)])[::-1]
    left, before_kink, after_kink, right = heights(pictures[Unit(1, 0)])
    assert left == before_kink == 5 > after_kink > right == 0


def test_a_points_height_is_its_value_through_every_edit():
    with app("wave", "--paused") as ui:
        count = len(ui.run.data)
        ui.press("K", "K", "L", "enter")
        assert len(ui.run.data) == count + 1
        added = ui.run.data.labels[-1]
        assert added == ui.editor.cursor(ui.plane_size)[1]
        ui.press("m", "down", "enter")
        assert ui.run.data.labels[-1] < added
        ui.press("f", "a", "left", "a")
        assert np.array_equal(plane_of(ui.run.data).spots[:, 1], ui.run.data.labels)
        ui.press("c")
        assert "height is its label" in " ".join(ui.text.split())


@pytest.mark.parametrize(
    "keys", ["w w", "n", "n enter", "n shift+tab", "b right right right", "v enter", "T . ,"]
)
@pytest.mark.parametrize("kind", ["values", "classes"])
def test_every_view_works(kind, keys):
    data = "wave" if kind == "values" else write_points("exam.csv", HOURS, "hours,passed")
    with app(data, "--l2", "0") as ui:
        ui.advance(1)
        ui.press(*keys.split())
        assert ui.run.data.width == 1
        assert any(map(is_dotted, ui.text))


def test_y_is_never_a_feature():
    with pytest.raises(UserError, match="one input, so its features are x, xx and sinx"):
        board("wave", features=("x", "y"))
    with app("wave") as ui:
        ui.set("features", "left", "enter")
        assert ui.run.settings.features == ("x", "sinx")


def test_saving_predicting_and_exporting(tui_nn):
    run = api.train(ONE_INPUT)
    expected = run.predict([2.0, 7.5])
    assert expected == run.predict([[2.0], [7.5]])
    run.save("run.json")
    assert api.load("run.json").predict([2.0, 7.5]) == expected
    Path("new.csv").write_text("weeks\n2\n7.5\n")
    rows = tui_nn("predict", "run.json", "new.csv")[1].splitlines()[1:]
    assert [float(row.split(",")[-1]) for row in rows] == pytest.approx(expected)
    for ending in ("py", "svg", "csv"):
        run.export(f"out.{ending}")
    assert runpy.run_path("out.py")["predict"](7.5) == pytest.approx(expected[1])
    assert "<polyline" in Path("out.svg").read_text()
    assert np.array_equal(board("out.csv").run.data.rows, board(ONE_INPUT).run.data.rows)


def test_the_command_line_that_is_shown_gives_one_input_again():
    b = board(ONE_INPUT)
    save(b, "run.json")
    words = shlex.split(load("run.json").source.command_line(b.run.settings))
    with app(*words[1:]) as ui:
        assert ui.run.settings == b.run.settings
        assert np.array_equal(ui.run.data.rows, b.run.data.rows)


@pytest.mark.parametrize("value", [0.5, 1.7e9, -3e14, 2e-12, 4e30])
@pytest.mark.parametrize("fineness", [1e-1, 3e-4, 1e-9])
def test_a_coordinate_has_enough_digits_to_change(value, fineness):
    cell = abs(value) * fineness
    shown = [float(coordinate(value + n * cell, cell)) for n in range(5)]
    assert shown == pytest.approx([value + n * cell for n in range(5)], abs=cell * 0.51)


def test_the_cursor_reads_unix_times():
    with app(ROOT / "tests/samples/tables/large-offset.csv", "--paused") as ui:
        places = []
        for _ in range(2):
            ui.press("right")
            places.append(re.search(r"cursor (17\d{8}),", ui.text)[1])
        assert places[0] < places[1]


def test_many_points_never_bury_the_curve():
    with app("wave", "--speed", "max") as ui:
        ui.see("done")
        ui.press("T")
        plot = Plot(ui)
        columns = [[ui.cells[y][x] for y in plot.rows] for x in plot.columns]
        glyphs = ["".join(glyph for glyph, _ in column) for column in columns]
        assert all(any(map(is_dotted, column)) for column in glyphs)
        assert "".join(glyphs).count("●") >= 15 and "◦" in "".join(glyphs)
        assert len({pen.paper for column in columns for _, pen in column}) == 1  # it has no halo
