"""Drawn points and typed weights cannot be made again, so nothing may lose them silently."""

import json
import os
import shutil
import stat
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.boards import draw, type_weight, weights
from tests.support.helpers import ROOT, app, board, clusters, load, save, told, write_points
from tui_nn import api
from tui_nn.app import autosave, state_folder
from tui_nn.app.autosave import Autosaver, kept_boards
from tui_nn.app.board import Board, Notice, Remedy
from tui_nn.app.resuming import reopen, resume
from tui_nn.app.state_folder import Preferences
from tui_nn.data import edits
from tui_nn.features.races.race import Race
from tui_nn.runs import run_file
from tui_nn.training.state import Position


def reopened(b):
    save(b, Path("run.json"))
    return load(Path("run.json"))


def session(*boards):
    Autosaver().close(list(boards))


def resumed():
    return [(b.run.data.name, len(b.run.data), b.run.epoch) for b in resume()[0]]


def test_only_what_was_made_by_hand_is_own_work_before_and_after_saving():
    remakeable = board("moons", epoch=3, points=50, seed=4)
    remakeable.configure({"lr": 0.1, "noise": 0.2, "test_fraction": 0.5})
    cleared, undone, put_back = board(), type_weight(draw(board())), draw(board())
    cleared.clear()
    undone.undo(), undone.undo()
    put_back.edit(edits.remove(put_back.run.data, 20))
    through = board(epoch=1)
    through.trains_through_edits = True
    draw(through).run.go_to(Position(2))
    through.undo()
    assert not through.own_work
    for b in (remakeable, cleared, undone, put_back, board(write_points("a.csv", clusters("ab")))):
        assert not (b.own_work or reopened(b).own_work)
    assert str(reopened(draw(board("moons"))).own_work) == "edited points"
    typed = type_weight(board("moons", epoch=3))
    typed.configure({"lr": 0.1})  # at the same epoch, so the two changes become one
    assert str(reopened(typed).own_work) == "edited weights"


LOSING_WEIGHTS = {
    "a new point": draw,
    "restart": lambda b: b.restart(),
    "reseed": lambda b: b.reseed(),
    "another network": lambda b: b.configure({"hidden": (3,)}),
    "another split": lambda b: b.configure({"test_fraction": 0.5}),
    "clear": lambda b: b.clear(),
    "a race's lane": lambda b: b.adopt(Race(b.source, b.run, [{}, {"lr": 1.0}]).lanes[1].run),
    "a new future": lambda b: (b.run.go_to(Position(1)), b.configure({"lr": 0.5})),
    "an earlier weight": lambda b: (b.run.go_to(Position(1)), type_weight(b, 1.0)),
}


@pytest.mark.parametrize("action", LOSING_WEIGHTS)
def test_losing_a_typed_weight_is_told_autosaved_and_undone(action):
    b = type_weight(board("xor", epoch=2))
    b.run.go_to(Position(4))
    expected = weights(b.run)
    LOSING_WEIGHTS[action](b)
    assert told(b)[-1] == "Your edited weights are replaced."
    session(b)  # the autosaver sees the board only now, as after a burst of keys
    typed = [weight[1:] for kept in kept_boards() for weight in reopen(kept).own_work.weights]
    assert (Position(2), 0, 7.5) in typed
    assert b.undo()
    b.run.go_to(Position(4))
    assert weights(b.run) == expected
    assert b.redo() and b.undo() and b.undo()
    assert weights(b.run)[0] == board("xor", epoch=2).run.state.parameters[0]


def test_the_keys_that_lost_a_typed_weight():
    with app("xor", "--paused") as ui:
        ui.press("n", "tab", "enter", *"7.5", "enter", "n", "enter")
        assert "Your edited weights are replaced" in ui.text
        ui.press("u")
        assert (weights(ui.run)[0], len(ui.run.data)) == (7.5, 20)


ACTIONS = {
    **LOSING_WEIGHTS,
    "a race's lane": lambda b: b.run.is_empty or LOSING_WEIGHTS["a race's lane"](b),
    "type": lambda b: type_weight(b, b.run.state.parameters[0] + 1),
    "train": lambda b: b.run.go_to(Position(b.run.epoch + 2)),
    "noise": lambda b: b.configure({"noise": b.run.settings.noise + 0.01}),
    "through": lambda b: setattr(b, "trains_through_edits", not b.trains_through_edits),
    "undo": lambda b: b.undo(),
    "redo": lambda b: b.redo(),
}


@given(st.lists(st.sampled_from(list(ACTIONS)), min_size=5, max_size=25))
def test_whatever_is_done_typed_weights_stay_in_the_run_or_a_draft(names):
    b = board("moons", points=10, hidden=(2,))
    for name in names:
        positions = {weight.position for weight in b.own_work.weights}
        ACTIONS[name](b)
        runs = [b.run, *b.set_aside.values()]
        held = {change.position for run in runs for change in run.changes if change.typed}
        assert positions <= held or name in ("undo", "redo")
    for _ in names:
        b.undo()
    assert not (b.undo() or b.has_drawn_points)


def test_a_reopened_run_warns_before_its_drawn_points_are_replaced():
    b = reopened(draw(board("moons")))
    b.configure({"noise": 0.2})
    assert told(b) == ["Your edited points are replaced."]
    assert b.undo() and len(b.run.data) == 401


def test_no_warning_is_given_of_edits_that_never_happened():
    b = board("moons")
    for step in (lambda: b.configure({"noise": 0.2}), lambda: draw(b), b.clear):
        step()
        b.undo()
        b.configure({"noise": b.run.settings.noise + 0.01})
    assert told(b) == ["Cleared 400 points."]


def test_saving_over_the_opened_file_asks_once_its_drawing_was_replaced():
    save(draw(board()), Path("mine.json"))
    with app("mine.json", files=True) as ui:
        ui.press("X", "s", "enter")
        assert "mine.json already exists" in ui.text
        ui.press("escape", "u", "s", "enter")
        assert "Saved" in ui.text


def test_a_lessons_drawing_is_there_on_every_way_back():
    steps = ['data = "xor"\ncontrols = []', 'controls = ["edit"]', "controls = []", "controls = []"]
    steps += ["clear = true", 'data = "moons"']
    Path("my.toml").write_text(
        'title = "t"\n' + "".join(f'[[step]]\ntext = "a"\n{s}\n' for s in steps)
    )
    with app("lesson", "my.toml") as ui:
        ui.press("g", "enter")
        counts = []
        for key in ["g", "g", "G", "G", "G", *"gggg", "enter", "l", "enter", *"gGGGG"]:
            ui.press(key)
            counts.append(len(ui.run.data))
        assert counts == [21, 21, 21, 21, 20, 21, 21, 21, 0, 1, 1, 2, 400, 2, 21, 21, 21]


def test_resume_brings_back_every_board_in_order():
    session(board("circles", epoch=7), draw(board("xor")), board("moons", epoch=3))
    assert resumed() == [("circles", 400, 7), ("xor", 21, 0), ("moons", 400, 3)]


def test_plain_starts_and_flags_destroy_and_hide_nothing():
    session(draw(board("moons")), draw(board("xor")))
    for _ in range(3):
        session(board("moons", epoch=50, epochs=50))
        session(board("xor", epoch=1))
    assert resumed() == [("moons", 400, 50), ("moons", 401, 0), ("xor", 21, 0)]
    assert resume()[1] == [Notice("There are other versions.", Remedy.OPEN)]
    assert len(kept_boards()) == 4


def test_changed_settings_come_before_a_preset_that_was_only_watched():
    session(board("xor", epoch=9, hidden=(8,)))
    session(board("xor", epoch=1, engine="scalar"))
    assert resumed() == [("xor", 20, 9)]


def test_the_folder_grows_only_with_real_work():
    session(draw(board("moons")))
    for epoch in range(1, 5):
        boards, _ = resume()
        saver = Autosaver(boards)
        boards[0].run.go_to(Position(epoch))
        saver.close(boards)
    assert (len(kept_boards()), resumed()) == (1, [("moons", 401, 4)])
    session(draw(resume()[0][0], x=1.0))
    assert len(kept_boards()) == 2
    for number in range(autosave.REMAKEABLE_KEPT + 2):
        session(board(write_points(f"{number}.csv", clusters("ab"))))
    assert len(kept_boards()) == 2 + autosave.REMAKEABLE_KEPT


def test_resuming_and_changing_nothing_writes_nothing():
    session(draw(board("xor")))
    before, (boards, _) = kept_boards(), resume()
    Autosaver(boards).close(boards)
    assert kept_boards() == before


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        os.sched_yield()


def test_an_edit_that_was_undone_is_not_resumed():
    saver, b = Autosaver(), draw(board("xor"))
    saver.note([b])
    until(kept_boards)
    b.undo()
    saver.close([b])
    assert resumed() == [("xor", 20, 0)]


def test_the_state_folder_is_private_even_if_it_was_not():
    folder = state_folder.state_folder()
    folder.mkdir(parents=True, mode=0o755)
    session(draw(board("xor")))
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    Preferences(folder / "preferences.json").remember_theme("nord")
    assert [path.stat().st_mode & 0o077 for path in folder.rglob("*")] == [0, 0, 0]


def test_two_copies_keep_their_own_edits():
    first, second = Autosaver(), Autosaver()
    first.close([draw(board("xor"), x=1.0)])
    second.close([draw(board("xor"), x=2.0)])
    assert [reopen(kept).run.data.rows[-1, 0] for kept in kept_boards()] == [2, 1]


def test_a_damaged_autosave_falls_back_on_the_one_before():
    session(draw(board("xor"), x=1.0))
    session(draw(board("xor"), x=2.0))
    kept_boards()[0].path.write_text("{")
    (b,), (problem, _) = resume()
    assert (b.run.data.rows[-1, 0], "damaged" in problem.sentence) == (1, True)


def test_two_boards_of_one_name_and_replaced_points_get_files_of_their_own():
    saver, first, second = Autosaver(), draw(board("circles")), draw(board("circles", points=10))
    saver.note([first, second])
    first.configure({"points": 20})
    saver.close([first, second])
    assert sorted(len(reopen(kept).run.data) for kept in kept_boards()) == [11, 20, 401]


def test_a_failed_autosave_is_tried_again():
    blocker, saver, b = state_folder.state_folder(), Autosaver(), draw(board("xor"))
    blocker.parent.mkdir(parents=True)
    blocker.write_text("in the way")
    saver.note([b])
    until(lambda: saver.problem)
    blocker.unlink()
    saver.close([b])
    assert (saver.problem, resumed()) == (None, [("xor", 21, 0)])


def test_a_state_folder_of_format_1_resumes_its_work_and_keeps_it():
    folder = state_folder.state_folder()
    shutil.copytree(ROOT / "tests/samples/saved/state-1", folder)
    edited = sorted(folder.glob("boards/*.edited.json"))
    for age, path in enumerate(edited):  # the flags-only version is the newer
        os.utime(path, (age, age))
    assert [json.loads(path.read_text())["version"] for path in edited] == [1, 1]
    for _ in range(2):
        b = resume()[0][-1]
        assert (str(b.own_work), len(b.run.data)) == ("edited points and weights", 21)
        session(b)
    assert all(path.exists() for path in edited) and len(kept_boards()) == 3
    preferences = Preferences(folder / "preferences.json")
    assert (preferences.theme, preferences.earlier_steps_done("xor")) == ("nord", 2)
    for epoch in (2, 5):
        b.run.go_to(Position(epoch))
        assert b.run.metrics.loss == pytest.approx(b.run.history.rows[epoch].loss, rel=1e-9)


def test_a_copy_that_is_still_running_does_not_stand_in_for_a_finished_one():
    first, second, drawn = Autosaver(), Autosaver(), draw(board("xor"))
    first.note([drawn])
    until(kept_boards)
    (twin,), _ = resume()
    second.note([twin])
    until(lambda: len(kept_boards()) == 2)
    first.close([drawn])
    twin.edit(edits.remove(twin.run.data, 20))
    second.close([twin])
    assert resumed() == [("xor", 21, 0)]


def test_the_same_number_typed_in_two_networks_is_two_pieces_of_work():
    for hidden in ((4,), (8, 8)):
        session(type_weight(board("moons", hidden=hidden)))
    assert len(kept_boards()) == 2


def test_a_weight_typed_in_format_1_is_found_though_a_later_change_took_its_note():
    content = json.loads((ROOT / "tests/samples/saved/format-1.json").read_text())
    content["changes"][2]["state"]["layers"][0]["biases"][0] = 7.5
    Path("run.json").write_text(json.dumps(content))
    assert str(reopened(load(Path("run.json"))).own_work) == "edited points and weights"


def test_a_lesson_says_when_edited_weights_stay_behind():
    with app("lesson", "xor") as ui:
        ui.press(*"g" * 8, "x", "G")
        assert "Your edited weights stay behind" in ui.text


def test_a_lessons_drawing_comes_back_in_the_next_session(tmp_path):
    with app("lesson", "xor", preferences=Preferences(tmp_path / "p.json")) as ui:
        ui.press(*"g" * 7, "enter", "l", "enter")
        session(*ui.bench.session.boards)
    with app("lesson", "xor", preferences=Preferences(tmp_path / "p.json"), files=True) as ui:
        assert " 2 points" in ui.text


def test_what_was_last_open_comes_back_however_many_drawings_there_are():
    for number in range(13):
        session(draw(board(write_points(f"{number}.csv", clusters("ab")), l2=0)))
    session(board("spirals", epoch=4), board("circles", epoch=2))
    assert resumed()[:3] == [("spirals", 500, 4), ("circles", 400, 2), ("12.csv", 25, 0)]
    assert len(resumed()) == 14
    assert resume()[1] == [Notice("There are other versions.", Remedy.OPEN)]


def test_autosave_keeps_one_copy_of_points_that_are_nowhere_else():
    def piped(names):
        return Board(
            *api.train(
                dict(zip("uvw", zip(*clusters(names), strict=True), strict=True)), epochs=0
            )._saved
        )

    for names in "ab", "cd", "ab":
        session(piped(names))
    session(board(write_points("gone.csv", clusters("ef")), l2=0))
    Path("gone.csv").unlink()
    for number in range(autosave.REMAKEABLE_KEPT + 1):
        session(board(write_points(f"{number}.csv", clusters("xy")), l2=0))
    oldest = kept_boards()[autosave.REMAKEABLE_KEPT :]
    assert ["".join(reopen(kept).run.data.classes) for kept in oldest] == ["ef", "ab", "cd"]


def test_a_jump_is_one_change_and_undo_gives_back_the_whole_run():
    b = board("moons", epoch=30, hidden=(64, 64))
    before, history, size = (
        b.run.state,
        list(b.run.history.rows),
        len(run_file.encode(b.to_save())),
    )
    b.jump(before.parameters / 2)
    assert len(run_file.encode(b.to_save())) < size + 25 * len(before.parameters)
    b.run.go_to(Position(60))
    after, again = b.run.state, reopened(b)
    assert again.own_work.includes(b.own_work) and len(b.own_work.weights) == 1
    again.run.go_to(Position(30))
    assert np.array_equal(again.run.state.parameters, before.parameters / 2)
    b.undo()
    assert b.run.state is b.run.furthest is before
    assert (b.run.history.rows, b.run.goal, bool(b.own_work)) == (history, 500, False)
    b.redo()
    assert b.run.state is after


def test_a_fault_in_saving_one_board_is_told_and_loses_no_other(monkeypatch):
    saver, boards, encode = Autosaver(), [draw(board("xor")), draw(board("moons"))], run_file.encode
    monkeypatch.setattr(
        run_file,
        "encode",
        lambda saved, table: 1 / 0 if saved.source.name == "moons" else encode(saved),
    )
    saver.close(boards)
    assert "ZeroDivisionError" in saver.problem
    assert [kept.board for kept in kept_boards()] == ["xor"]
