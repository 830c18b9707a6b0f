"""An edit to a large table is a small change: in undo, to the worker, and on the disk."""

import json
import os
import pickle
import weakref
from contextlib import closing
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import board, load, save
from tui_nn.app import autosave, resuming
from tui_nn.app.autosave import Autosaver
from tui_nn.data import edits
from tui_nn.data.edits import Patch
from tui_nn.errors import UserError
from tui_nn.runs import worker
from tui_nn.runs.jobs import train
from tui_nn.training.state import Position

ROWS = 3000


@pytest.fixture
def large(monkeypatch):
    """A board on a table with gaps, words and ids, which counts as large."""
    monkeypatch.setattr(edits, "LARGE", 1000)
    random = np.random.default_rng(0)
    lines = [
        f"p{at},{a},{b if at % 9 else ''},{c},{'uvw'[at % 3]},{'ab'[int(a > 0)]}"
        for at, (a, b, c) in enumerate(random.normal(size=(ROWS, 3)))
    ]
    Path("large.csv").write_text("\n".join(["id,a,b,c,kind,label", *lines]))
    return board("large.csv", l2=0.001, epochs=1, hidden=(4,))


def edit_in_every_way(b):
    """Return each version of the points, the first included."""
    versions = [b.latest_data]
    for step in range(12):
        if step == 6:
            b.configure({"test_fraction": 0.3})
        else:
            b.edit((edits.flip, edits.remove)[step % 2](b.latest_data, 7 * step))
        versions.append(b.latest_data)
    return versions


def assert_same(a, b):
    for field in fields(a):
        np.testing.assert_equal(getattr(a, field.name), getattr(b, field.name), field.name)


def test_a_patch_gives_each_version_back_exactly(large):
    table, *versions = edit_in_every_way(large)
    for version in versions:
        assert_same(Patch.between(table, version).applied_to(table), version)
    assert Patch.between(table, versions[0]).applied_to(table).rows is table.rows


def test_other_rows_are_no_patch(large):
    table = large.latest_data
    values = table.values.copy()
    values[-1, 0] += 1
    assert Patch.between(table, replace(table, values=values)) is None
    assert Patch.between(edits.remove(table, 0), table) is None


def test_undo_reaches_every_version(large):
    *earlier, _ = edit_in_every_way(large)
    for version in reversed(earlier):
        assert large.undo()
        assert_same(large.latest_data, version)
    assert not large.has_drawn_points


def test_nothing_keeps_an_old_version_alive(large):
    large.edit(edits.remove(large.latest_data, 0))
    large.run.go_to(Position(1))
    assert large.run.model.plane.spots.shape == (ROWS - 1, 2)
    old = weakref.ref(large.latest_data.rows)
    large.edit(edits.remove(large.latest_data, 0))
    assert old() is None


def test_the_worker_is_sent_little_and_trains_on_the_edited_rows(large, monkeypatch):
    sizes, send = [], worker._send
    monkeypatch.setattr(
        worker, "_send", lambda c, sent: (sizes.append(len(pickle.dumps(sent.data))), send(c, sent))
    )
    with closing(worker.WorkerRunner()) as runner:
        for change in (edits.flip, edits.remove, edits.flip):
            large.edit(change(large.latest_data, int(large.latest_data.training_rows[0])))
            runner.submit(job := large.run.job_towards(Position(1)))
            while (outcome := runner.poll()) is None:
                os.sched_yield()
            assert outcome[0].metrics == pytest.approx(train(job.data, job.segments[0]).metrics)
    assert max(sizes[1:]) < sizes[0] / 20


def test_a_saved_run_holds_the_table_once(large):
    save(large, "before.json")
    edit_in_every_way(large)
    save(large, "after.json")
    assert Path("after.json").stat().st_size < 1.1 * Path("before.json").stat().st_size
    assert_same(load("after.json").latest_data, large.latest_data)


@pytest.mark.parametrize("damage", [{"removed": [ROWS]}, {"labels": [2]}, {"labels": [0, 1]}])
def test_a_damaged_patch_is_refused(large, damage):
    large.edit(edits.flip(large.latest_data, 0))
    save(large, "run.json")
    content = json.loads(Path("run.json").read_text())
    content["patches"]["0"] |= damage
    Path("run.json").write_text(json.dumps(content, separators=(",", ":")))
    with pytest.raises(UserError, match="is damaged"):
        load("run.json")


def test_autosave_writes_the_table_once_and_keeps_it_while_a_board_needs_it(large):
    Autosaver().close([large])
    (table,) = autosave.tables_folder().iterdir()
    inode = table.stat().st_ino
    edit_in_every_way(large)
    Autosaver().close([large])
    assert table.stat().st_ino == inode
    os.utime(table, (0, 0))
    autosave.prune("another session")
    kept = autosave.kept_boards()
    assert kept[0].path.stat().st_size < table.stat().st_size / 4
    Path("large.csv").unlink()
    assert_same(resuming.resume()[0][0].latest_data, large.latest_data)
    for each in kept:
        each.path.unlink()
    autosave.prune("another session")
    assert not table.exists()
