"""The log is bounded, survives anything, replaces nothing, and never stops the training."""

import errno
import json
import math
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.helpers import ROOT, app
from tests.support.logs import X, Y, logit, picture_every_step, turning_log, watched
from tui_nn import api
from tui_nn.errors import UserError
from tui_nn.features.monitor import monitor as monitor_module
from tui_nn.features.monitor import writer
from tui_nn.features.monitor.reader import Log
from tui_nn.features.monitor.replay import trouble

FIT = Path("fit.nnlog")
FORMAT_1 = ROOT / "tests/samples/logs/format-1.nnlog"


def test_each_name_keeps_its_own_steps_and_values(capsys):
    with api.monitor(logit, X, Y) as monitor:
        monitor.log(loss=np.float32(0.5), count=3, text="no", many=np.ones(3))
        monitor.log(step=10, loss=np.array([0.25]), self=True, text="no")
        monitor.log(loss=math.inf)
    log = Log(FIT)
    assert log.curve("loss")[:2] == [(1, 0.5), (10, 0.25)]
    assert math.isnan(log.curve("loss")[2][1])
    assert (log.step, log.names, log.curve("self")) == (11, ["loss", "count", "self"], [(10, 1)])
    assert capsys.readouterr().err.count("it is not one number") == 2


def test_the_usual_ways_to_log_lose_nothing(capsys):
    with api.monitor(logit, X, Y) as monitor:
        monitor.log(0.5, val_loss=None)
        monitor.log({"loss": 0.25, "val_loss": 0.75}, step=5)
        for batch in (0, 1, 9):  # a step that starts again
            monitor.log(loss=0.1, step=batch)
    assert [step for step, _ in Log(FIT).curve("loss")] == [1, 5, 6, 7, 8]
    assert Log(FIT).curve("val_loss") == [(5, 0.75)]
    assert capsys.readouterr().err.count("counts steps itself") == 1


def test_only_the_training_loss_is_taken_for_the_loss():
    with api.monitor(logit, X, Y) as monitor:
        for step in range(20):
            monitor.log(best_loss=math.inf, reg_loss=10.0**step, train_loss=1 / (1 + step))
    assert (Log(FIT).loss_names["train"], trouble(Log(FIT), 20)) == ("train_loss", "")


def test_a_million_steps_leave_a_small_log_that_ends_on_the_last_value():
    with api.monitor(logit, X, Y) as monitor:
        for step in range(1, 1_000_001):
            monitor.log(loss=1 / step)
    curve = Log(FIT).curve("loss")
    assert FIT.stat().st_size < 2_000_000
    assert len(curve) < 12_000
    assert curve[-1] == (1_000_000, 1e-6)
    assert all(value == 1 / step for step, value in curve)


def test_pictures_are_thinned_and_a_reader_keeps_up(monkeypatch):
    picture_every_step(monkeypatch)
    monkeypatch.setattr(writer, "MOST_BYTES", 60_000)
    with api.monitor(logit, X, Y) as monitor:
        log, sizes = Log(FIT), []
        for step in range(1, 301):
            monitor.log(loss=1 / step)
            log.refresh()
            sizes.append(FIT.stat().st_size)
            assert (log.state, log.pictures[-1].step, len(log.curve("loss"))) == (
                "running",
                step,
                step,
            )
    assert max(sizes) < 60_000 + 30_000
    assert log.pictures[0].step == 0
    assert 3 < len(log.pictures) < 100


def slow_clock(monkeypatch):
    class Clock:  # a class is shared with the model's copy
        now = spent = 0.0

        @classmethod
        def slow(cls, rows):
            cls.now, cls.spent = cls.now + 0.01, cls.spent + 0.01
            return logit(rows)

    monkeypatch.setattr(monitor_module, "perf_counter", lambda: Clock.now)
    return Clock


@pytest.mark.parametrize("step", [None, 0])
def test_pictures_keep_to_their_share_of_the_time(monkeypatch, step):
    clock = slow_clock(monkeypatch)
    with api.monitor(clock.slow, X, Y) as monitor:
        for _ in range(10_000):
            clock.now += 0.01
            monitor.log(loss=1.0, step=step)
    assert 0.0125 < clock.spent / clock.now < 0.0175


@pytest.mark.parametrize(("seconds", "scored"), [(0.9, 7), (0.3, 6)])
def test_a_loop_that_logs_seldom_is_scored_as_often_as_it_can_afford(monkeypatch, seconds, scored):
    clock = slow_clock(monkeypatch)
    with api.monitor(clock.slow, X, Y) as monitor:
        for _ in range(6):
            clock.now += seconds
            monitor.log()
    assert len(Log(FIT).measured("score")) == scored
    with app(FIT) as ui:
        assert ui.text.count("◆") == scored
        ui.press("C")
        assert ui.text.count("●") == 2 * scored


def test_going_back_to_a_checkpoint_replaces_the_later_steps(monkeypatch, capsys):
    picture_every_step(monkeypatch)
    with api.monitor(logit, X, Y) as monitor:
        log = Log(FIT)
        for step, loss in [(1, 9), (2, 8), (3, 70), (4, 60), (3, 7)]:
            log.refresh()
            monitor.log(loss=loss, step=step)
    log.refresh()
    assert (log.curve("loss"), log.step) == ([(1, 9), (2, 8), (3, 7)], 3)
    assert ([p.step for p in log.pictures], capsys.readouterr().err) == ([0, 1, 2, 3], "")


def test_another_names_own_count_is_no_checkpoint():
    with api.monitor() as monitor:
        for step in range(1, 10):
            monitor.log(loss=1, step=step)
        monitor.log(val_loss=1, step=2)
    assert len(Log(FIT).curve("loss")) == 9


def test_curves_alone_open_and_are_exported(tui_nn):
    with api.monitor() as monitor:
        monitor.log({"loss": 0.5, "=cmd": 1})
        monitor.log(loss=math.nan, val_loss=0.75)
    assert tui_nn("export", FIT, "curves.csv")[0] == 0
    assert Path("curves.csv").read_text() == "step,loss,'=cmd,val_loss\n1,0.5,1.0,\n2,nan,,0.75\n"
    assert "may hold work of yours" in tui_nn("export", FIT, "curves.csv")[2]
    assert "end c.svg in .csv" in tui_nn("export", FIT, "c.svg")[2]
    with app(FIT, FORMAT_1) as ui:
        ui.press("enter")
        ui.see("Loss[\\s\\S]*=cmd[\\s\\S]*exploded at step 2")


def test_a_model_that_fails_is_reported_once_and_the_curves_go_on(monkeypatch, capsys):
    picture_every_step(monkeypatch)
    log = watched(lambda rows: 1 / 0, steps=5)
    (line,) = capsys.readouterr().err.splitlines()
    assert "cannot draw the model (ZeroDivisionError: division by zero); training goes on" in line
    assert (log.state, len(log.curve("loss")), log.pictures) == ("finished", 5, [])
    with app(FIT) as ui:
        ui.see(r"loss 0.2000[\s\S]*pictured not yet[\s\S]*cannot be drawn: ZeroDivisionError")
        assert "✘" not in ui.text


@pytest.mark.parametrize("is_freed", [False, True])
def test_a_full_disk_is_reported_once(monkeypatch, capsys, is_freed):
    def full(file, content):
        file.write(content[:7])
        raise OSError(errno.ENOSPC, "No space left on device")

    picture_every_step(monkeypatch)
    write_all = writer._write_all
    with api.monitor(logit, X, Y) as monitor:
        for step in range(1, 10):
            monitor.log(loss=1 / step)
            if step == 3:
                monkeypatch.setattr(writer, "_write_all", full)
        assert Log(FIT).state == "running"
        if is_freed:
            monkeypatch.setattr(writer, "_write_all", write_all)
    assert capsys.readouterr().err == (
        "The monitor cannot write fit.nnlog (no space left on device); training goes on.\n"
    )
    assert Log(FIT).step == (9 if is_freed else 3)
    assert sorted(path.name for path in Path().iterdir()) == ["fit.nnlog", "home"]


@pytest.mark.parametrize("path", ["nowhere/fit.nnlog", "home"])
def test_a_path_that_cannot_be_written_does_not_stop_the_loop(path, capsys):
    with api.monitor(logit, X, Y, path=path) as monitor:
        monitor.log(loss=1)
    assert capsys.readouterr().err.count("training goes on") == 1


def test_an_earlier_log_is_kept_and_other_files_are_refused(capsys):
    for steps in (1, 2, 3):
        watched(logit, steps=steps)
    watched(logit, steps=4, force=True)
    assert [Log(path).step for path in sorted(Path().glob("*.nnlog"))] == [1, 2, 4]
    assert "The earlier fit.nnlog is now fit.2.nnlog" in capsys.readouterr().err
    Path("notes.txt").write_text("mine")
    with pytest.raises(UserError, match=r"may hold work of yours.*force=True"):
        watched(logit, path="notes.txt")
    assert Path("notes.txt").read_text() == "mine"


def test_a_log_in_use_is_left_to_its_script(capsys):
    with api.monitor(logit, X, Y) as first:
        assert watched(logit, steps=5, force=True).step == 0
        first.log(loss=1)
    assert "another script is writing to it" in capsys.readouterr().err
    assert Log(FIT).step == 1


def test_no_other_command_replaces_a_log_or_trains_on_it(tui_nn):
    watched(logit)
    assert "may hold work of yours" in tui_nn("train", "xor", "--save", FIT)[2]
    assert "run it with tui-nn watch" in tui_nn("train", FIT)[2]


ENDLESS = """
import os, sys, time
from tests.support.logs import X, Y, api, logit
with api.monitor(logit, X, Y) as monitor:
    monitor.log(loss=0.5)
    if not os.fork():  # as a data loader's worker, it outlives the script
        sys.stdin.read()
        os._exit(0)
    print("ready", flush=True)
    time.sleep(100)
"""


def test_a_killed_script_is_dead_at_once_and_its_log_opens(monkeypatch, tui_nn):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], **pipes) as script:
        script.stdout.readline()
        with app(FIT) as ui:
            ui.see("running  step 1")
            script.kill(), script.wait()
            ui.see(r"dead  step 1[\s\S]*ended without closing its log")
    assert tui_nn(FIT)[1].startswith("fit.nnlog: dead, at step 1; loss 0.5, accuracy")


@pytest.mark.parametrize(
    ("error", "state"),
    [
        (KeyboardInterrupt(), "interrupted"),
        (ValueError("bad"), "failed"),
        (SystemExit(0), "finished"),
    ],
)
def test_the_loops_own_exception_passes_through_and_is_noted(error, state):
    with pytest.raises(type(error)), api.monitor(logit, X, Y):
        raise error
    assert Log(FIT).state == state


def test_a_log_cut_anywhere_after_its_header_opens(monkeypatch):
    picture_every_step(monkeypatch)
    content = Path(turning_log(steps=4)).read_bytes()
    for end in range(content.index(b"\n") + 1, len(content), 97):
        FIT.write_bytes(content[:end])
        log = Log(FIT)
        assert (log.state, log.damaged_lines) == ("dead", 0)
        records = map(json.loads, content[:end].split(b"\n")[1:-1])
        assert {p.step for p in log.pictures} == {r["step"] for r in records if "grid" in r}


def test_format_1_opens_whole():
    log = Log(FORMAT_1)
    assert (log.state, log.step, log.names) == ("finished", 4, ["loss", "rate"])
    assert log.curve("rate") == [(1, 0.01), (2, 0.02), (3, 0.03), (4, 0.04)]
    assert [picture.step for picture in log.pictures] == [0, 1, 2, 3, 4]
    assert (log.snapshot(4).predictor.predict(log.data.rows) == (logit(X) > 0)).all()
    assert log.snapshot(4).predictor.probabilities(np.array([[1.0, 0]]))[1] == pytest.approx(
        0.82, abs=0.02
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version":1', b'"version":3', "written by a newer tui-nn"),
        (b'{"format"', b'x{"format"', "is not a monitor's log"),
        (b'"labels":[', b'"labels":[7,', "is damaged"),
    ],
)
def test_a_bad_header_gets_one_sentence(tui_nn, old, new, message):
    FIT.write_bytes(FORMAT_1.read_bytes().replace(old, new))
    code, _, errors = tui_nn(FIT)
    assert (code, message in errors) == (2, True)


def test_an_empty_file_is_no_log(tui_nn):
    FIT.touch()
    code, _, errors = tui_nn(FIT)
    assert (code, "is not a monitor's log" in errors) == (2, True)


ODD = st.sampled_from(
    [None, -1, 0, 1e300, 2**60, "", "\x1b[31m", "AAAA", [], [[0, 1e308]], [1024, 1]]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.data())
def test_a_log_with_any_field_spoilt_opens_or_is_refused(data):
    lines = [json.loads(line) for line in FORMAT_1.read_text().splitlines()]
    record = lines[data.draw(st.sampled_from([0, -3, -2, -1]))]
    record[data.draw(st.sampled_from(sorted(record)))] = data.draw(ODD)
    FIT.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
    try:
        Log(FIT)
    except UserError as error:
        assert "fit.nnlog" in str(error)
        return
    with app(FIT) as ui:
        ui.press("i", ",", "C")
        assert "\x1b" not in ui.text
        assert "Loss" in ui.text


def test_a_warning_that_shows_once_still_shows_once(monkeypatch):
    def noisy(rows):
        warnings.warn("the model's", stacklevel=1)
        return logit(rows)

    picture_every_step(monkeypatch)
    with (
        warnings.catch_warnings(record=True, action="default") as shown,
        api.monitor(noisy, X, Y) as monitor,
    ):
        for _ in range(5):
            warnings.warn("the loop's", stacklevel=1)
            monitor.log(loss=1)
    assert [str(each.message) for each in shown] == ["the loop's"]


def test_a_held_out_loss_that_is_logged_seldom_is_charted_throughout():
    with api.monitor() as monitor:
        for step in range(1, 12):
            monitor.log(loss=1, val_loss={2: 9, 10: 1}.get(step))
    rows = Log(FIT).snapshot(11).history.rows
    assert [row.test_loss for row in rows] == [None, 9, 8, 7, 6, 5, 4, 3, 2, 1, None]
