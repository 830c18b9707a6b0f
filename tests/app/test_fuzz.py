"""Thousands of random keys, clicks and resizes: no crash, and no lost edit.

FUZZ_SEEDS=20 in the environment runs twenty times as many.
"""

import os
import random

import numpy as np
import pytest
from textual import events

from tests.support.helpers import HOSTILE_NAMES, app, clusters, load, save, write_points
from tests.support.logs import picture_every_step, turning_log
from tests.support.voyage import voyage
from tui_nn.app.frame import fits
from tui_nn.draw.colours import Depth
from tui_nn.runs.run import Run
from tui_nn.terminal.app import Display

LEAVING = {"q", "ctrl+c", "ctrl+q", "ctrl+z"}


def keys_of(ui):
    keys = sorted({key for declared in ui.declarations for key in declared.keys} - LEAVING)
    return keys + ["enter", "escape", "down", "right", "tab", "g"] * 5 + ["[", "A", "é", "猫", "/"]


SIZES = [
    (80, 24),
    (80, 24),
    (81, 25),
    (100, 30),
    (116, 24),
    (140, 40),
    (80, 60),
    (80, 22),
    (79, 23),
    (9, 3),
]
STARTS = {
    "xor": (["xor"], Display()),
    "regression": (["plane", "--points", "40"], Display(Depth.NONE)),
    "own file": (["odd.csv"], Display(Depth.SIXTEEN, ascii_only=True)),
    "lesson": (["lesson", "loop"], Display(Depth.TRUE)),
    "one input": (["wave", "--dropout", "0.3", "--batch", "4"], Display()),
    "pictures": (["digits", "--hidden", "6"], Display()),
    "race": (["race", "xor"], Display()),
}


def stumble(ui, chance):
    width, height = ui.textual.size
    x, y = chance.randrange(width), chance.randrange(height)
    roll = chance.random() if fits(width, height) else chance.choice([0, 0.8, 0.94])
    if roll < 0.78:
        ui.press(chance.choice(keys_of(ui)))
    elif roll < 0.88:
        ui.click(x, y)
    elif roll < 0.91:
        ui.mouse(events.MouseDown, x, y)
        ui.mouse(events.MouseMove, chance.randrange(width), chance.randrange(height))
        ui.mouse(events.MouseUp, x, y)
    elif roll < 0.93:
        ui.mouse(chance.choice([events.MouseScrollUp, events.MouseScrollDown]), x, y)
    elif roll < 0.95:
        ui.resize(*chance.choice(SIZES))
    else:
        ui.advance(0.25)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_SEEDS", 1))))
@pytest.mark.parametrize("start", STARTS)
def test_random_use_crashes_nothing_and_loses_no_edit(start, seed, tmp_path, monkeypatch):
    write_points("odd.csv", clusters(HOSTILE_NAMES, each=6))
    arguments, display = STARTS[start]
    chance = random.Random(f"{start} {seed}")
    last_points = {}
    with app(*arguments, display=display, files=True) as ui:
        monkeypatch.setattr(ui.textual, "exit", lambda: None)  # the palette has Quit too
        monkeypatch.setattr(Run, "seek", near_seek())
        for _ in range(700):
            board, editor = ui.board, ui.editor
            points, was_drawn = board.latest_data, board.has_drawn_points
            is_mid_stroke = editor.is_brushing or editor.carried_row is not None
            stumble(ui, chance)
            ui.bench.session.pace.speed = 8
            assert ui.textual.return_code is None
            assert not any(word in ui.text for word in (" nan ", " inf ", "\x1b"))
            if board.latest_data is not points and was_drawn and not is_mid_stroke:
                drafts = [run.changes[-1].data for run in board.set_aside.values()]
                assert points in drafts + [getattr(e, "data", 0) for e in board._undo + board._redo]
            last_points[board] = board.latest_data
        boards = ui.bench.session.boards

    for board, points in last_points.items():
        assert board.latest_data is points  # nothing changed it while another was on screen
        if board.own_work and not board.key.startswith("lesson"):
            assert board in boards
        save(board, tmp_path / "copy.json")
        assert np.array_equal(load(tmp_path / "copy.json").latest_data.rows, points.rows)


def near_seek():
    """Without the worker, a seek to a randomly typed epoch would hold the test up."""
    seek = Run.seek
    return lambda run, to: seek(
        run, to._replace(epoch=min(to.epoch, run.furthest.position.epoch + 5))
    )


def state_of(ui):
    run = ui.run
    return (
        ui.cells,
        run.settings,
        run.data.rows.tolist(),
        run.state.parameters.tolist(),
        ui.context.view.page,
    )


@pytest.mark.parametrize("seed", range(6 * int(os.environ.get("FUZZ_SEEDS", 1))))
def test_keys_give_the_same_state_however_they_are_grouped_between_frames(seed, monkeypatch):
    monkeypatch.setattr(Run, "seek", near_seek())
    chance, ends = random.Random(seed), []
    opening = [["b", "l"], ["n", "shift+tab"], ["b", "down", "L"], ["M"], ["tab"], ["t", "enter"]]
    with app("--paused") as ui:
        steering = ["up", "down", "left", "right", "enter", *"hjklL"] * 8
        pool = [key for key in keys_of(ui) if key not in ("ctrl+p", ":", "space")] + steering
    keys = [*opening[seed % 6], *chance.choices(pool, k=60)]
    for longest in (1, 5, len(keys)):
        with app("moons", "--points", 30, "--hidden", "4,3", "--paused") as ui:
            left, states = list(keys), {}
            while left:
                size = longest if longest != 5 else chance.choice([2, 5, 10])
                ui.burst(*left[:size])
                left = left[size:]
                states[len(left)] = state_of(ui)
            ends.append(states)
    one_by_one, *grouped = ends
    assert all(one_by_one[at] == state for states in grouped for at, state in states.items())


FEW_EPOCHS = ["--epochs", 5, "--l2", 0]
PLACES = {  # the arguments, and the keys that lead on from there
    "a row": (["voyage.csv", *FEW_EPOCHS], ["right", "I"]),
    "many columns": (["wine", *FEW_EPOCHS], ["P"]),
    "a report": (["voyage.csv", *FEW_EPOCHS], ["i"]),
    "a regression's report": (["plane", "--points", 40], ["i"]),
    "a grid": (["race", "circles", "--points", 40, "--try", "lr=0.01/0.1/1", *FEW_EPOCHS], []),
    "models": (["race", "voyage.csv", "--model", "tree", *FEW_EPOCHS], []),
    "a drawing": (["new"], []),
    "a log": (["fit.nnlog"], []),
    "two logs": (["fit.nnlog", "other.nnlog"], []),
    "a challenge": (["lesson", "xor"], ["g"] * 9),
}


def random_event(ui, chance):
    width, height = ui.textual.size
    if chance.random() < 0.15:
        mouse = [events.MouseDown, events.MouseMove, events.MouseUp, events.MouseScrollUp]
        x, y = chance.randrange(width), chance.randrange(height)
        return chance.choice(mouse)(None, x, y, 0, 0, 1, shift=False, meta=False, ctrl=False)
    offered = {key for command in ui.bench.commands() for key in command.declared.keys} - LEAVING
    steering = ["enter", "tab", "up", "down", "left", "right", *"0123"]
    key = chance.choice(chance.choice([sorted(offered), steering, steering]))
    return events.Key(key, key if len(key) == 1 else None)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_SEEDS", 1))))
@pytest.mark.parametrize("place", PLACES)
def test_bursts_with_no_frame_between_their_events_crash_no_view(place, seed, monkeypatch):
    picture_every_step(monkeypatch)
    turning_log(), turning_log("other.nnlog", sign=-1)
    voyage(60).to_csv("voyage.csv", index=False)
    arguments, keys = PLACES[place]
    chance = random.Random(f"{place} {seed}")
    with app(*arguments, files=True) as ui:
        monkeypatch.setattr(ui.textual, "exit", lambda: None)
        monkeypatch.setattr(Run, "seek", near_seek())
        ui.advance(1)
        ui.press(*keys)
        for _ in range(50):
            if chance.random() < 0.1:
                ui.resize(*chance.choice(SIZES[:-2]))
            ui.send(random_event(ui, chance) for _ in range(5))
            ui.bench.session.pace.speed = 8
            ui.advance(0.25)
            assert ui.textual.return_code is None
            assert not any(word in ui.text for word in (" nan ", " inf ", "\x1b"))


def test_b_then_l_picks_the_same_point_in_one_write():
    screens = []
    for send in ("press", "burst"):
        with app("--paused") as ui:
            getattr(ui, send)(*"blL")
            screens.append(ui.text)
    assert screens[0] == screens[1]
