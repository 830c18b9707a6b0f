"""Saved runs, exports and what `--resume` brings back."""

import json
import os
import runpy
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.boards import eventful_board, weights
from tests.support.helpers import ROOT, board, clusters, load, save, write_points
from tui_nn import api, files
from tui_nn.app.board import Board
from tui_nn.errors import UserError
from tui_nn.runs import run_file
from tui_nn.training.state import Position

FORMAT_1 = ROOT / "tests/samples/saved/format-1.json"
reuses_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@reuses_folder
@given(
    name=st.sampled_from(["moons", "bumps", "penguins"]),
    optimizer=st.sampled_from(["momentum", "rmsprop", "adamw"]),
    stop=st.builds(Position, st.integers(0, 5), st.sampled_from([0, 64])),
)
def test_a_reopened_run_goes_on_exactly(name, optimizer, stop):
    changes = {"optimizer": optimizer, "batch": 64, "lr": 0.01}
    b = board(name, **changes)
    b.run.go_to(stop)
    save(b, Path("run.json"))
    reopened, unbroken = load(Path("run.json")).run, board(name, epoch=8, **changes).run
    reopened.go_to(Position(8))
    assert weights(reopened) == weights(unbroken)
    assert reopened.history.rows == unbroken.history.rows


def test_rewind_and_restart_work_after_reopening():
    b, seen = eventful_board()
    b.run.go_to(Position(10))
    save(b, Path("run.json"))
    reopened = load(Path("run.json"))
    assert reopened.run.is_rewound
    for position in sorted(seen, reverse=True):
        reopened.run.go_to(position)
        assert weights(reopened.run) == seen[position]
    reopened.restart()
    assert weights(reopened.run) == seen[Position(0)]


def test_a_format_1_file_opens_whole():
    b = load(FORMAT_1)
    run = b.run
    assert (run.epoch, run.furthest.position.epoch, run.goal) == (12, 20, 40)
    assert (run.data.classes, len(run.data), len(b.source.points)) == (("no", "yes"), 25, 24)
    assert [change.note for change in run.changes] == [
        "",
        "engine scalar, rate 0.05",
        "points edited",
    ]
    recorded = list(run.history.rows)
    for epoch in (3, 9, 19):
        run.go_to(Position(epoch))
        assert tuple(run.metrics) == pytest.approx(tuple(recorded[epoch]), rel=1e-9)


def leaves(value, path=()):
    children = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value[:2])
        if isinstance(value, list)
        else ()
    )
    return [path] * bool(path) + [
        leaf for key, child in children for leaf in leaves(child, (*path, key))
    ]


@pytest.mark.parametrize("damage", [None, -1, 1e308, "x", []])
def test_damage_anywhere_is_a_sentence_or_harmless(damage):
    refused = 0
    for *parents, key in leaves(json.loads(FORMAT_1.read_text())):
        content = place = json.loads(FORMAT_1.read_text())
        for parent in parents:
            place = place[parent]
        place[key] = damage
        Path("run.json").write_text(json.dumps(content))
        try:
            run = load(Path("run.json")).run
        except UserError as error:
            refused += "run.json is damaged" in str(error)
        else:
            run.go_to(Position(21))
    assert refused > 50


def test_newer_and_cut_off_files(tui_nn):
    Path("new.json").write_text('{"format": "tui-nn run", "version": 99}')
    Path("cut.json").write_bytes(FORMAT_1.read_bytes()[:500])
    assert tui_nn("train", "new.json") == (
        2,
        "",
        "new.json was saved by a newer tui-nn; upgrade tui-nn to open it.\n",
    )
    assert "cut.json is damaged" in tui_nn("train", "cut.json")[2]


def test_a_failed_write_leaves_the_old_file(monkeypatch, tmp_path):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    Path("run.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(UserError, match="no space left"):
        files.write_atomically(Path("run.json"), b"new")
    assert Path("run.json").read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"run.json", "home"}


def test_the_python_guide_runs(capsys):
    exec((ROOT / "docs/reference/python.md").read_text().split("```python")[1].split("```")[0])
    assert "['0', '1']" in capsys.readouterr().out


def test_a_setting_changed_on_the_way_adds_no_state_to_the_file():
    b = board("xor", hidden=(128,) * 10, optimizer="adam", lr=1e-4, batch=None)
    for epoch in range(1, 116):
        b.run.go_to(Position(epoch))
        b.configure({"lr": 1e-4 + epoch * 1e-7})
    assert len(run_file.encode(b.to_save())) < 60e6  # each state takes about 10 MB


def test_every_change_is_replayed_from_the_starting_weights_alone():
    b, seen = eventful_board()
    save(b, Path("run.json"))
    content = json.loads(Path("run.json").read_text())
    assert not any("state" in change for change in content["changes"])
    Path("run.json").write_text(json.dumps({**content, "checkpoints": []}))
    for position in seen:
        run = load(Path("run.json")).run
        run.go_to(position)
        assert weights(run) == seen[position]
        assert position.offset or run.metrics == run.history.rows[position.epoch]


def test_a_format_1_file_is_whole_after_saving_it_again():
    old = load(FORMAT_1)
    save(old, Path("run.json"))
    new = load(Path("run.json"))
    assert (str(new.own_work), new.run.history.rows) == ("edited points", old.run.history.rows)
    for epoch in range(21):
        for b in (old, new):
            b.run.go_to(Position(epoch))
        assert weights(new.run) == weights(old.run)


@pytest.mark.parametrize("row", [[0, 1, 1e308], [0, -1, 1], [0, 1, 1, 1, -1e308], [-1, 1, 1]])
def test_an_impossible_score_is_damage(tui_nn, row):
    Path("run.json").write_text(json.dumps({**json.loads(FORMAT_1.read_text()), "history": [row]}))
    code, _, error = tui_nn("train", "run.json")
    assert (code, error.startswith("run.json is damaged")) == (2, True)


def test_a_run_of_a_file_whose_name_is_not_utf8_opens():
    name = write_points(os.fsdecode(b"caf\xe9.csv"), clusters("ab"))
    api.train(name, epochs=1).save("run.json")
    assert api.load("run.json").classes == ("a", "b")


def test_a_run_of_format_3_keeps_the_reading_that_it_was_made_with():
    """It took 51 for 2051, and times of day for words."""
    run = api.load(ROOT / "tests/samples/saved/format-3.json")
    rows = [("13/02/51", "None", "10:00", -999), ("13/02/80", "york", "9:00", 3)]
    assert run.probabilities(rows)[:, 0] == pytest.approx([0.0738523422, 0.2855777631])
    run.export("model.py")
    script = runpy.run_path("model.py")["probabilities"]
    assert [script(*row)[0] for row in rows] == pytest.approx([0.0738523422, 0.2855777631])
    assert run.train(2).epoch == 5


def test_a_run_that_was_laid_out_anew_is_no_table_of_records():
    api.train("xor", epochs=2).save("run.json")
    content = json.loads(Path("run.json").read_text())
    Path("run.json").write_text(json.dumps(content, indent=1, sort_keys=True))
    assert api.train("run.json").history[2] == api.load("run.json").history[2]


def test_a_projected_run_of_format_2_opens_whole_and_trains_on():
    run = api.load(ROOT / "tests/samples/saved/format-2.json")
    assert run.probabilities([(1, -0.5, 2)])[0] == pytest.approx([0.7325840849, 0.2674159151])
    assert (run.classes, str(Board(*run._saved).own_work)) == (("0", "1"), "edited weights")
    assert run.train(4).history[-1].loss == pytest.approx(0.40029719641684225)
