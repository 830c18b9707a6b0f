"""The colours and glyphs that each environment gets."""

import os
import subprocess
import sys

import pytest

from tests.support.pty_terminal import CRASHING, ENTER, TUI_NN, Terminal, start
from tui_nn.draw.colours import Depth
from tui_nn.terminal import environment

ASK = "from tui_nn.terminal.environment import *; print(speaks_utf8(), ascii_hint())"


@pytest.mark.parametrize(
    ("env", "depth"),
    [
        ({}, Depth.TRUE),
        ({"STY": "1.pts-0.host", "TERM": "screen"}, Depth.INDEXED),
        ({"STY": "1.pts-0.host"}, Depth.INDEXED),
        ({"TERM": "screen.xterm-256color"}, Depth.INDEXED),
        ({"TMUX": "1", "TERM": "screen-256color"}, Depth.TRUE),
    ],
)
def test_colorterm_is_believed_except_in_gnu_screen(monkeypatch, env, depth):
    for name, value in {"COLORTERM": "truecolor", **env}.items():
        monkeypatch.setenv(name, value)
    assert environment.colour_depth() is depth


def ask_a_new_python(settings):
    """Python changes the locale as it starts, so only a new process shows the truth."""
    env = {
        name: value for name, value in os.environ.items() if not name.startswith(("LC_", "LANG"))
    }
    env.update(setting.split("=") for setting in settings.split())
    answer = subprocess.check_output([sys.executable, "-c", ASK], env=env, text=True, timeout=60)
    speaks_utf8, hint = answer.strip().split(" ", 1)
    return speaks_utf8 == "True", hint


@pytest.mark.parametrize(
    "settings",
    ["", "LANG=C.UTF-8 TMUX=1", "LANG=xx_XX.utf8", "LANG=C LC_CTYPE=C.UTF-8", "LC_CTYPE=UTF-8"],
)
def test_a_utf8_locale_or_none_gives_every_glyph(settings):
    assert ask_a_new_python(settings)[0]


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ("LC_ALL=C LANG=C.UTF-8", "LC_ALL=C.UTF-8"),
        ("LC_CTYPE=C LANG=C.UTF-8", "LC_CTYPE=C.UTF-8"),
        ("LANG=C", "LANG=C.UTF-8"),
        ("LANG=POSIX PYTHONUTF8=1", "LANG=C.UTF-8"),
        ("LANG=de_DE.ISO-8859-1", "LANG=C.UTF-8"),
        ("LANG=de_DE@euro", "LANG=C.UTF-8"),
        ("TMUX=1", "LANG=C.UTF-8 outside and inside tmux"),
        ("STY=1", "LANG=C.UTF-8 outside and inside screen"),
    ],
)
def test_any_other_gives_ascii_and_a_hint_that_fits(settings, advice):
    speaks_utf8, hint = ask_a_new_python(settings)
    assert not speaks_utf8
    assert advice in hint
    assert len(hint) < 79


def test_in_the_c_locale_even_a_name_and_the_parting_words_are_ascii():
    with start("--paused", "--record", "démo.cast", env={"LC_ALL": "C"}) as terminal:
        terminal.send("sé猫")
        terminal.see(r"e\?")
        terminal.send("\x03")
        assert terminal.exit_code() == 0
        assert b"Recorded" in terminal.output
        assert terminal.output.isascii()


def test_in_the_c_locale_a_traceback_is_ascii():
    with Terminal([sys.executable, "-c", CRASHING], env={"LC_ALL": "C"}) as terminal:
        terminal.see("20 points")
        terminal.send(ENTER + "f")
        assert terminal.exit_code() == 1
        assert b"ZeroDivisionError" in terminal.output
        assert terminal.output.isascii()


def test_the_hint_shows_unless_ascii_was_asked_for():
    with Terminal([*TUI_NN, "--paused"], env={"LANG": "C"}) as terminal:
        terminal.see("For the full picture")
    with start("--paused", "--ascii", env={"LANG": "C"}) as terminal:
        assert "For the full picture" not in terminal.text
