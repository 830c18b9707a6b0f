"""What only a real terminal shows."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.pty_terminal import (
    ARROWS,
    CRASHING,
    ENTER,
    ESCAPE,
    PALETTE,
    QUERIES,
    TUI_NN,
    Terminal,
    appearance,
    assert_restored,
    events_of,
    is_gone,
    replayed,
    round_trip,
    start,
)
from tui_nn.app.resuming import resume

ENDLESS_EPOCH = ["spirals", "--engine", "scalar", "--hidden", "128,128,128", "--points", "50000"]


def test_both_experiments_train_in_the_worker_and_then_all_is_silent():
    with start("--speed", "max") as terminal:
        terminal.see(r"done  epoch 150/150[\s\S]*loss 0.000623")
        terminal.send("d")
        terminal.see(r"moons  ✓ done[\s\S]*accuracy 400/400[\s\S]*q quit")
        round_trip(terminal)
        terminal.pump_for(0.3)
        size = len(terminal.output)
        terminal.pump_for(1)
        assert len(terminal.output) == size


@pytest.mark.parametrize(
    ("way", "code"),
    [("q", 0), ("\x03", 0), ("?\x03", 0), (signal.SIGTERM, 143), (signal.SIGINT, 130)],
)
def test_leaving_restores_the_terminal(way, code):
    with start() as terminal:
        family = terminal.family
        terminal.send(way) if isinstance(way, str) else terminal.process.send_signal(way)
        assert terminal.exit_code() == code
        assert_restored(terminal)
        assert all(map(is_gone, family))
        # Like mosh, this emulator has no second screen.
        assert not terminal.text.strip()
        assert (terminal.screen.cursor.x, terminal.screen.cursor.y) == (0, 0)
        assert {cell[1] for row in appearance(terminal.screen) for cell in row} == {"default"}


def test_a_crash_restores_the_terminal_fails_and_keeps_the_edit():
    with Terminal([sys.executable, "-c", CRASHING]) as terminal:
        terminal.see("20 points")
        terminal.send(ENTER + "f")
        assert terminal.exit_code() == 1
        assert b"ZeroDivisionError" in terminal.output
        assert b"locals" not in terminal.output
        assert_restored(terminal)
    assert len(resume()[0][0].run.data) == 21


@pytest.mark.parametrize("ending", ["hang-up", "hang-up, SIGHUP ignored", "SIGTERM", "SIGKILL"])
def test_no_process_is_left_even_in_the_middle_of_an_endless_epoch(ending):
    ignoring = ["sh", "-c", 'trap "" HUP; exec "$@"', "sh"] if "ignored" in ending else []
    with Terminal([*ignoring, *TUI_NN, *ENDLESS_EPOCH]) as terminal:
        terminal.see(r"loss \d")
        round_trip(terminal)
        family = terminal.family
        assert len(family) == 2
        if ending.startswith("SIG"):
            terminal.process.send_signal(getattr(signal, ending))
        else:
            terminal.hang_up()
        terminal.until(lambda: all(map(is_gone, family)))


def test_an_endless_epoch_is_abandoned_when_the_engine_changes():
    with start(*ENDLESS_EPOCH, "--speed", "max") as terminal:
        terminal.see(r"loss \d")
        terminal.send("e")
        terminal.see(r"epoch [1-9]")


def test_a_killed_worker_is_replaced():
    with start("--speed", "5") as terminal:
        terminal.see("epoch [1-9]")
        terminal.family[1].kill()
        terminal.send("+" * 12)
        terminal.see(r"done[\s\S]*loss 0.000623")


@pytest.mark.parametrize("redirection", ["</dev/null", ">out.txt", "| cat; exit 2"])
def test_without_a_terminal_it_points_to_train(redirection):
    with Terminal(["sh", "-c", f'"$@" {redirection}', "sh", *TUI_NN]) as terminal:
        assert terminal.exit_code() == 2
        assert b"tui-nn train" in terminal.output
        assert b"\x1b" not in terminal.output


def test_a_redirected_stderr_and_a_stale_size_change_nothing():
    command = ["sh", "-c", '"$@" 2>log.txt', "sh", *TUI_NN]
    with Terminal(command, size=(100, 30), env={"COLUMNS": "50", "LINES": "10"}) as terminal:
        terminal.until(lambda: "q quit" in terminal.line(29))
        terminal.send("q")
        assert terminal.exit_code() == 0
    assert Path("log.txt").read_text() == ""


def test_bytes_that_are_not_utf8_are_ignored():
    with start("--paused") as terminal:
        terminal.send(b"\xff\xfe\x1b[M \xc8x\x1b[M#\xc8x")
        round_trip(terminal)
        terminal.see("20 points")


@pytest.mark.parametrize("answers", [True, False])
def test_a_split_sequence_never_acts_as_keys(answers):
    with start("--paused", answers=answers) as terminal:
        terminal.send("l")
        cursor, before = terminal.see(r"cursor (\S+),")[1], terminal.line(0) + terminal.line(1)
        for sequence, cuts in (
            ("\x1b[2;1R", (1, 2, 4)),
            ("\x1b[<2;3;1m", (1, 3)),
            (ARROWS["right"], (1, 2)),
        ):
            for cut in cuts:
                terminal.send(sequence[:cut])
                terminal.pump_for(0.4)
                terminal.send(sequence[cut:])
        round_trip(terminal)
        assert terminal.line(0) + terminal.line(1) == before
        assert float(terminal.see(r"cursor (\S+),")[1]) > float(cursor)


def test_escape_alone_closes_a_dialog_and_keys_typed_ahead_reach_the_next():
    with start("--paused") as terminal:
        terminal.send("?")
        terminal.see("What you see")
        terminal.send(ESCAPE)
        terminal.until(lambda: "What you see" not in terminal.text)
        terminal.send(f"{PALETTE}go to an{ENTER}30{ENTER}")
        terminal.see(r"epoch 30/150  20 points[\s\S]*loss 0.0055")


def test_on_a_slow_link_frames_are_dropped_and_the_last_is_drawn():
    with (
        start("moons", "--speed", "max") as fast,
        start("moons", "--speed", "200", rate=8000) as slow,
    ):
        for terminal in (fast, slow):
            terminal.see(r"done[\s\S]*loss 0.0051")

        def plane(terminal):
            terminal.pump()
            return [row[:50] for row in appearance(terminal.screen)]

        slow.until(lambda: plane(slow) == plane(fast))
        assert len(slow.output) < 80_000


def test_after_a_resize_the_screen_is_whole():
    with start("--paused") as terminal:
        round_trip(terminal)
        round_trip(terminal)
        whole = appearance(terminal.screen)
        terminal.resize((40, 10))
        terminal.see("needs 80x24")
        terminal.resize((80, 24))
        terminal.until(lambda: appearance(terminal.screen) == whole)


@pytest.mark.parametrize(
    ("env", "codes"),
    [
        ({}, r"0|1|22|7|27|[34]8;5;\d+"),
        ({"COLORTERM": "truecolor"}, r"0|1|22|7|27|[34]8;2;\d+;\d+;\d+"),
        ({"TERM": "xterm"}, r"0|1|22|7|27|(3|4|9|10)[0-7]"),
        ({"NO_COLOR": "1"}, r"0|1|22|7|27"),
    ],
)
def test_only_colours_that_the_terminal_has_are_sent(env, codes):
    with start("--ascii", env=env) as terminal:
        terminal.send("o")
        terminal.see("Four clusters")
        assert terminal.output.isascii()
        sent = re.findall(r"\x1b\[([\d;]*)m", terminal.output.decode())
        assert sent
        assert all(re.fullmatch(rf"(({codes});?)+", parameters) for parameters in sent)


@pytest.mark.parametrize("name", ["TMUX", "STY", "ASCIINEMA_REC"])
def test_no_query_is_sent_where_its_answer_would_mislead(name):
    with start("--speed", "max", env={name: "1"}) as terminal:
        terminal.see("done")
        assert not QUERIES.search(terminal.output.decode(errors="ignore"))


def test_edits_come_back_after_sigkill():
    with start("--paused") as terminal:
        terminal.send(ENTER + "...")
        terminal.see("epoch 3/150  21 points")
        terminal.until(lambda: [b.run.epoch for b in resume()[0] if b.own_work] == [3])
    with start("--resume") as terminal:
        terminal.see("paused  epoch 3/150  21 points")


def test_a_home_that_cannot_be_written_does_not_stop_the_app():
    Path("blocked").write_text("a file, where the state folder should be")
    with start(env={"XDG_STATE_HOME": os.path.realpath("blocked")}) as terminal:
        terminal.send(ENTER)
        terminal.see(r"no autosave[\s\S]*Cannot write")
        terminal.send("q")
        assert terminal.exit_code() == 0


def test_a_recording_is_playable_after_the_app_is_killed():
    with start("--speed", "100", "--record", "demo.cast") as terminal:
        terminal.see("done")
    assert len(events_of("demo.cast")) > 3
    assert "done  epoch 150/150" in replayed("demo.cast")


def test_the_palette_starts_and_stops_a_recording():
    with start("--paused") as terminal:
        terminal.send(f"{PALETTE}record{ENTER}{ENTER}")
        terminal.see("● rec")
        terminal.send(".")
        terminal.see("epoch 1/")
        terminal.send(f"{PALETTE}stop rec{ENTER}")
        terminal.see("Recorded demo.cast")
    assert "epoch 1/150" in replayed("demo.cast")


def test_asciinema_rec_gives_a_clean_cast():
    inner = subprocess.list2cmdline([*TUI_NN, "--speed", "max"])
    command = [sys.executable, "-m", "asciinema", "rec", "-q", "-c", inner, "demo.cast"]
    with Terminal(command, env={"LC_ALL": "C.UTF-8"}) as terminal:
        terminal.see("done")
        terminal.send("q")
        assert terminal.exit_code() == 0
    shown = "".join(data for _, kind, data in events_of("demo.cast") if kind == "o")
    assert "done" in shown
    assert not replayed("demo.cast").strip()
