"""Whatever is running, ctrl+c, `kill` and a hang-up end the app, tidily and with edits kept."""

import os
import signal
from pathlib import Path

import pytest

from tests.support.helpers import app
from tests.support.pty_terminal import (
    ENTER,
    PALETTE,
    TUI_NN,
    Terminal,
    assert_restored,
    is_gone,
    round_trip,
    start,
)
from tui_nn.app import autosave

# It loops once the file `go` is there, and swallows whatever is raised to stop it.
ENDLESS = """
import os, numpy as np
from tui_nn.plugins import Activation

def value(z):
    while os.path.exists("go"):
        try:
            open(f"stuck-{os.getpid()}", "w").close()
            while True:
                pass
        except BaseException:
            pass
    return np.tanh(z)

endless = Activation(value, lambda z, h: 1 - h * h, "tanh(z)")
"""
WAYS_OUT = {"ctrl+c": 0, "SIGINT": 130, "SIGTERM": 143, "hang-up": 129}


def end_by(way, terminal):
    family = terminal.family
    if way == "ctrl+c":
        terminal.send("\x03")
    elif way == "hang-up":
        terminal.hang_up()
    else:
        terminal.process.send_signal(getattr(signal, way))
    assert terminal.exit_code() == WAYS_OUT[way]
    terminal.until(lambda: all(map(is_gone, family)))
    if way != "hang-up":
        assert_restored(terminal)
        assert b"tui-nn --resume --plugin mine.py" in terminal.output
    assert autosave.kept_boards()[0].kind is autosave.Worth.EDITED


def start_with_an_edit():
    Path("mine.py").write_text(ENDLESS)
    terminal = start("xor", "--paused", "--plugin", "mine.py", "--activation", "endless")
    terminal.send(ENTER)
    terminal.see("21 points")
    round_trip(terminal)
    return terminal


@pytest.mark.parametrize("way", WAYS_OUT)
def test_an_endless_loop_on_the_apps_own_thread(way):
    with start_with_an_edit() as terminal:
        Path("go").touch()
        terminal.send("r")
        terminal.until(Path(f"stuck-{terminal.process.pid}").exists)
        end_by(way, terminal)


def test_an_endless_loop_in_an_export():
    with start_with_an_edit() as terminal:
        terminal.send(f"{PALETTE}pytorch script{ENTER}")
        terminal.see("train_xor.py")
        Path("go").touch()
        terminal.send(ENTER)
        terminal.until(Path(f"stuck-{terminal.process.pid}").exists)
        end_by("SIGTERM", terminal)
        assert b"A file was not written" in terminal.output


def test_a_worker_that_is_stuck_does_not_outlive_a_killed_app():
    Path("mine.py").write_text(
        ENDLESS.replace('exists("go")', f"isdir('/') and os.getppid() != {os.getpid()}")
    )
    with start("xor", "--plugin", "mine.py", "--activation", "endless") as terminal:
        terminal.until(lambda: list(Path().glob("stuck-*")))
        family = terminal.family
        terminal.process.kill()
        terminal.until(lambda: all(map(is_gone, family)))


def test_ctrl_c_inside_a_paste_is_only_text():
    with start("--paused") as terminal:
        terminal.send("\x1b[200~a\x03b\x1b[201~")
        terminal.pump_for(2)
        round_trip(terminal)


def test_a_pipe_in_the_weights_row_is_refused_and_not_waited_on():
    os.mkfifo("pipe")
    writer = os.open("pipe", os.O_RDWR)
    with app("xor", "--paused") as ui:
        ui.set("start with", "enter", *"pipe", "enter")
        ui.see("not an ordinary file")
    os.close(writer)


@pytest.mark.parametrize(("when", "way"), [("loading", "SIGINT"), ("training", "SIGTERM")])
def test_a_command_with_no_screen_ends_and_saves_too(when, way):
    Path("mine.py").write_text(ENDLESS)
    flags = ["--plugin=mine.py", "--activation=endless", "--epochs=100000000", "--save=run.json"]
    if when == "loading":
        Path("go").touch()
    with Terminal([*TUI_NN, "train", "xor", *flags]) as terminal:
        if when == "training":
            terminal.see("epoch")
            Path("go").touch()
        terminal.until(Path(f"stuck-{terminal.process.pid}").exists)
        terminal.process.send_signal(getattr(signal, way))
        assert terminal.exit_code() == WAYS_OUT[way]
    assert Path("run.json").exists() == (when == "training")
