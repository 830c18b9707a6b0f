"""The point editor does what was meant, shows what it will act on, and says what it did."""

import re

import numpy as np
import pytest
from textual import events

from tests.support.helpers import app, board
from tui_nn.draw import marks


def footer(ui):
    return ui.text.split("\n")[-1].strip()


def lit(ui):
    """The cursor and the marked point, by their places on screen."""
    pens = [ui.theme.cursor, *(marks.marked(ui.theme, index, False)[1] for index in (0, 1))]
    cells = ((x, y, cell) for y, row in enumerate(ui.cells) for x, cell in enumerate(row))
    return {(x, y): glyph for x, y, (glyph, pen) in cells if pen in pens}


def test_enter_adds_even_on_a_full_cell():
    with app("--paused") as ui:
        ui.press("d", "right", "right", "up", "enter")
        assert "401 points" in ui.text
        ui.press("c", "enter")
        assert ui.run.data.labels[-2:].tolist() == [0, 1]
        assert list(lit(ui).values()) == ["▲"]


@pytest.mark.parametrize("key", ["x", "delete", "backspace"])
def test_a_key_removes_the_marked_point_and_counts_what_it_leaves(key):
    with app("--paused") as ui:
        ui.press("enter", "c", "enter", "left", "left", key)
        assert "Removed a point of class 1, and left 1 more in its cell; u undoes it." in ui.text
        assert sorted(lit(ui).values()) == ["+", "●"]
        ui.press(key)
        assert np.array_equal(ui.run.data.rows, board("xor").run.data.rows)


@pytest.mark.parametrize("key", "xfm")
def test_nothing_far_unmarked_or_out_of_sight_is_touched(key):
    with app("--paused") as ui:
        ui.press("enter", "left", "left", "left")
        before = ui.run.data
        assert list(lit(ui).values()) == ["+"]
        ui.press(key)
        assert "no point by the cursor" in ui.text
        ui.press("right", "escape", key)
        assert "now marked" in ui.text and "●" in lit(ui).values()
        assert ui.run.data is before and not ui.editor.holds_tool
    with app("overfit", "--paused") as ui:
        tested = ui.run.data.rows[ui.run.data.test]
        for step in ["down"] * 3 + ["left"] * 12:
            ui.press(step, key, "up", "escape", "down")
        assert np.array_equal(ui.run.data.rows[ui.run.data.test], tested)


def test_the_point_that_is_lit_is_the_one_that_goes():
    with app("moons", "--paused") as ui:
        ui.click(20, 2)
        left, top = np.subtract((20, 2), ui.editor.cell(ui.plane_size))
        viewport, removed = ui.editor.camera.viewport(*ui.plane_size), 0
        for step in ["down"] * 12 + ["right"] * 8:
            ui.press(step)
            marked = [(place, glyph) for place, glyph in lit(ui).items() if glyph != "+"]
            before = ui.run.data
            ui.press("x")
            gone = [at for at, row in enumerate(before.rows) if row not in ui.run.data.rows]
            cells = [tuple(np.add(viewport.cell_of(before.rows[at]), (left, top))) for at in gone]
            assert marked == list(
                zip(cells, ["●▲"[int(before.labels[at])] for at in gone], strict=True)
            )
            removed += len(gone)
        assert removed > 8


def test_every_edit_says_what_it_did_and_undo_takes_it_back():
    edits = {
        "c enter": "Added a point of class 1",
        "f": "Flipped a point to class 0",
        "m right": "Moved the point",
        "enter x": "Removed a point of class 0",
        "a up up": "Sprayed 8 points",
        "n x": "Nothing listens to h1 now",
        "enter right": "Changed a weight from 0.5 to 0.6",
    }
    with app("--paused") as ui:
        for keys, words in edits.items():
            ui.press(*keys.split())
            assert f"{words}; u undoes it." in ui.text
        ui.press("escape", *"u" * len(edits))
        assert "Undid the last edit; U redoes it." in ui.text
        assert "loss 1.0809" in ui.text
        ui.press("X")
        assert "Cleared 20 points; u undoes it." in ui.text


def test_the_footer_follows_the_cursor():
    with app("--paused") as ui:
        ui.press("right")
        assert footer(ui).startswith("enter add  c class  x delete  a brush  u undo  esc stop")
        assert "done" not in footer(ui)  # which tapes wait for
        assert footer(ui).endswith("? help  q quit")
        ui.press("escape")
        assert footer(ui).startswith("space play  d moons  arrows edit") and not lit(ui)


def test_quick_clicks_side_by_side_all_count():
    with app("--paused", files=True) as ui:
        for x in range(24, 29):
            ui.click(x, 9)
        assert len(ui.run.data) == 25


def test_add_flip_move_and_delete():
    with app("--paused") as ui:
        ui.press("c", "enter")
        where = ui.editor.cursor(ui.plane_size)
        assert (*ui.run.data.rows[-1], ui.run.data.labels[-1]) == (*where, 1)
        ui.press("f", "m", "l", "k", "enter")
        x, y = ui.run.data.rows[-1]
        assert (x > where[0], y > where[1], ui.run.data.labels[-1]) == (True, True, 0)
        ui.press("u")
        assert tuple(ui.run.data.rows[-1]) == where
        ui.press("U", "x")
        assert "20 points" in ui.text


def test_a_click_adds_a_point_or_removes_the_one_there():
    with app("--paused") as ui:
        ui.click(28, 5)
        assert ("21 points" in ui.text, ui.cells[5][28][0]) == (True, "●")
        ui.click(28, 5)
        assert np.array_equal(ui.run.data.rows, board("xor").run.data.rows)


def test_a_brush_stroke_is_one_edit():
    with app("--paused") as ui:
        ui.press("a", "l", "l", "l")
        ui.mouse(events.MouseDown, 10, 10)
        ui.mouse(events.MouseMove, 12, 10)
        assert "40 points" in ui.text
        ui.press("u")
        assert "32 points" in ui.text
        ui.press("u")
        assert "20 points" in ui.text


def test_an_empty_board_and_a_single_class_are_ordinary():
    with app() as ui:
        ui.command("clear")
        ui.press("f", "space", ".", "b", "v", "enter")
        assert "0 points" in ui.text
        ui.press("enter")
        ui.see(r"done[\s\S]*accuracy 1/1")
        ui.command("restore")
        assert "20 points" in ui.text


def test_training_on_through_edits():
    with app("--speed", 20) as ui:
        ui.command("through")
        ui.advance(1)
        ui.press("enter")
        assert re.search(r"epoch 20/\d+  21 points", ui.text)


def test_a_third_class_switches_the_loss_and_says_so():
    with app() as ui:
        ui.command("add a class")
        ui.press("enter")
        assert "tanh-squared needs two classes" in ui.text
        assert ui.run.model.network.sizes == (2, 4, 3)
        ui.press("u")
        assert "loss 1.0809" in ui.text
