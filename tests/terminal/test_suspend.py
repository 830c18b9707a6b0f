"""ctrl+z stops the whole job where a shell can resume it, and never freezes the terminal."""

import shlex
import signal
import sys
from contextlib import contextmanager

import psutil
import pytest

from tests.support.pty_terminal import (
    ENTER,
    TUI_NN,
    Terminal,
    appearance,
    assert_restored,
    is_gone,
    round_trip,
    start,
)

CTRL_Z = "\x1a"
APP = [*TUI_NN, "--paused"]
WRAPPED = ["sh", "-c", '"$@"; exit', "sh", *APP]
# Like a container's init, this gives the app a group and the terminal, and ignores its stopping.
INIT = """
import os, signal, subprocess, sys
def take_terminal():
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    os.tcsetpgrp(0, os.getpgrp())
sys.exit(subprocess.call(sys.argv[1:], process_group=0, preexec_fn=take_terminal))
"""


@contextmanager
def from_a_shell(command):
    with Terminal(["bash", "--norc", "--noediting", "-i"]) as terminal:
        terminal.send(shlex.join(command) + ENTER)
        terminal.see("q quit")
        yield terminal


def suspend(terminal):
    terminal.send(CTRL_Z)
    terminal.see("Stopped")


@pytest.mark.parametrize("command", [APP, WRAPPED], ids=["alone", "wrapped"])
def test_one_press_gives_the_shell_and_fg_gives_the_whole_screen(command):
    with from_a_shell(command) as terminal:
        for _ in range(2):
            round_trip(terminal)
            round_trip(terminal)
            whole = appearance(terminal.screen)
            suspend(terminal)
            assert_restored(terminal)
            terminal.screen.reset()
            terminal.send("fg" + ENTER)
            terminal.until(lambda whole=whole: appearance(terminal.screen) == whole)


@pytest.mark.parametrize("command", [APP, WRAPPED], ids=["alone", "wrapped"])
def test_in_the_background_it_waits_for_fg(command):
    with from_a_shell(command) as terminal:
        suspend(terminal)
        terminal.screen.reset()
        terminal.send("set -b; bg" + ENTER)
        terminal.see("Stopped")
        app = next(p for p in terminal.family if p.cmdline() == APP)
        terminal.until(lambda: app.status() == psutil.STATUS_STOPPED)
        terminal.send("fg" + ENTER)
        terminal.see("q quit")
        round_trip(terminal)


def test_sigterm_ends_an_app_that_the_shell_has_suspended():
    with from_a_shell(APP) as terminal:
        _, *family = terminal.family
        suspend(terminal)
        terminal.send("kill %1" + ENTER)
        terminal.until(lambda: all(map(is_gone, family)))


@pytest.mark.parametrize(
    "command",
    [APP, WRAPPED, [sys.executable, "-m", "asciinema", "rec", "-qc", shlex.join(APP), "a.cast"]],
    ids=["alone", "wrapped", "asciinema"],
)
def test_without_a_shell_the_app_goes_on_and_keeps_the_screen(command):
    with Terminal(command, env={"LC_ALL": "C.UTF-8"}) as terminal:
        terminal.see("q quit")
        terminal.send(CTRL_Z)
        terminal.see("no shell to come back from")
        terminal.send("0")  # any key puts the notice away
        round_trip(terminal)
        assert b"\x1b[?1049l" not in terminal.output


def test_without_a_shell_the_signal_stops_nothing_either():
    with start("--paused") as terminal:
        terminal.process.send_signal(signal.SIGTSTP)
        round_trip(terminal)


def test_a_wrapper_that_ignores_the_signal_is_not_left_waiting():
    with from_a_shell(["sh", "-c", 'trap "" TSTP; "$@"; exit', "sh", *APP]) as terminal:
        terminal.send(CTRL_Z)
        round_trip(terminal)
        assert b"\x1b[?1049l" not in terminal.output


def test_under_a_parent_that_never_resumes_it_the_app_comes_back():
    with Terminal([sys.executable, "-c", INIT, *APP]) as terminal:
        terminal.see("q quit")
        terminal.send(CTRL_Z)
        terminal.until(lambda: terminal.output.count(b"\x1b[?1049h") == 2)
        terminal.see("no shell to come back from")
        terminal.send("q")
        assert terminal.exit_code() == 0
