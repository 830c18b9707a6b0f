"""An empty plane to draw on: its network, its name and its files."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import app, board, load
from tui_nn.app.board import Board
from tui_nn.training.state import Position

DRAW = ["enter", "L", "enter", "c", "K", "enter", "H", "H", "enter"]


@pytest.mark.parametrize("shape", ["moons", "circles", "spirals", "spirals3", "checkerboard"])
def test_its_network_learns_hard_drawings(shape):
    new, points = Board.blank("mine"), board(shape).data
    rows = (points.rows - points.rows.mean(axis=0)) / np.ptp(points.rows, axis=0) * 4
    test = np.zeros(len(rows), dtype=bool)
    new.edit(replace(new.data, rows=rows, labels=points.labels, classes=points.classes, test=test))
    new.run.go_to(Position(new.run.goal))
    assert new.run.metrics.score >= 0.98


def test_it_opens_empty_says_what_to_do_and_learns_what_is_drawn():
    with app("new", "cat", "--speed", "max") as ui:
        assert ui.see(r"cat .* 0 points[\s\S]*Click to add points")
        ui.press(*DRAW)
        ui.see(r"done[\s\S]*accuracy 4/4")


def test_each_new_board_leaves_the_others_open():
    with app("--paused") as ui:
        ui.command("new board")
        ui.press("enter")
        ui.command("new board")
        boards = ui.bench.session.boards
        assert [(b.data.name, len(b.data)) for b in boards] == [
            ("drawing-2", 0),
            ("drawing", 1),
            ("xor", 20),
        ]


def test_it_is_named_and_saved_as_a_csv_and_as_a_run():
    with app("new", "--paused", files=True) as ui:
        ui.press(*DRAW)
        ui.command("name this")
        ui.press(*"a/b", "enter")
        assert "A board's name is up to 40" in ui.text
        ui.press("ctrl+u", *"v1.2", "enter")
        ui.command("save the points")
        ui.press("enter")
        assert "Saved 4 points in v1.2.csv" in ui.text
        ui.press("s", "enter", "s", *"again.CSV", "enter")
        drawn = ui.run.data
    assert Path("again.CSV").read_text() == Path("v1.2.csv").read_text()
    for again in (board("v1.2.csv"), load("v1.2.json")):
        assert np.array_equal(again.data.rows, drawn.rows)
        assert np.array_equal(again.data.labels, drawn.labels)
    assert again.data.name == "v1.2" and again.has_drawn_points


def test_a_tape_drags_the_brush(tui_nn):
    tape = 'Run new\nType "a"\nDrag 10 5 14 7 14 9\nWait@1s /Sprayed 28 points/\nType "u"\n'
    Path("draw.tape").write_text(tape + "Wait@1s / 0 points/")
    assert tui_nn("record", "draw.tape")[0] == 0
    for line, words in (("Drag 10 5", "Drag needs more"), ("Drag 1 1 81 2", "from 1 to 80")):
        Path("bad.tape").write_text(line)
        assert words in tui_nn("record", "bad.tape")[2]
