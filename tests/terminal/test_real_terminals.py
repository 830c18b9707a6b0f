"""The app inside the real tmux, GNU screen and mosh. A test is skipped if its program is absent."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.pty_terminal import ENTER, ESCAPE, TUI_NN, Terminal, round_trip

APP = [*TUI_NN, "--paused"]
SHELL = ["env", "PS1=ready>", "bash", "--norc", "--noediting", "-i"]


@contextmanager
def inside(program, command, **env):
    """Each server is private to the test, and stays in the foreground so that it can be ended."""
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")
    env = {"SHELL": "/bin/sh", **env}
    # A socket's path must be short, which the test's own folder is not.
    with (
        tempfile.TemporaryDirectory() as sockets,
        SERVERS[program](Path(sockets), command, env) as client,
        Terminal(client, size=(80, 25), env=env) as terminal,
    ):
        yield terminal


@contextmanager
def tmux(sockets, command, env):
    base = ["tmux", "-f", os.devnull, "-S", str(sockets / "tmux")]
    with Terminal([*base, "-D"], env=env) as server:
        server.until((sockets / "tmux").exists)
        yield [*base, "new-session", shlex.join(command)]


@contextmanager
def screen(sockets, command, env):
    base = ["env", f"SCREENDIR={sockets}", "screen", "-c", os.devnull]
    with Terminal([*base, "-D", "-m", *command], size=(80, 25), env=env) as server:
        server.until(lambda: any(sockets.iterdir()))
        yield [*base, "-A", "-r"]


@contextmanager
def mosh(sockets, command, env):
    """This server always detaches, but it tells its process id."""
    said = subprocess.check_output(
        ["mosh-server", "new", "-i", "127.0.0.1", "-c", "256", "--", *command],
        env={**os.environ, "LC_ALL": "C.UTF-8", **env},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=60,
    )
    server = psutil.Process(int(re.search(r"pid = (\d+)", said)[1]))
    port, key = re.search(r"MOSH CONNECT (\d+) (\S+)", said).groups()
    try:
        yield ["env", f"MOSH_KEY={key}", "mosh-client", "127.0.0.1", port]
    finally:
        with suppress(psutil.NoSuchProcess):
            server.kill()


SERVERS = {"tmux": tmux, "screen": screen, "mosh": mosh}


@pytest.mark.parametrize("program", SERVERS)
def test_suspending_and_quitting_leave_a_clean_prompt(program):
    with inside(program, SHELL) as terminal:
        terminal.see("ready>")
        terminal.send(shlex.join(APP) + ENTER)
        for key, then in (("\x1a", "fg" + ENTER), ("q", "")):
            terminal.see(r"20 points[\s\S]*q quit")
            terminal.send(key)
            terminal.see(r"(?m)^ready> *$")
            terminal.until(lambda: not re.search("20 points|q quit|[─│▀●]", terminal.text))
            terminal.send(then)


@pytest.mark.parametrize("program", SERVERS)
def test_as_the_only_command_it_is_not_frozen_by_ctrl_z(program):
    with inside(program, APP) as terminal:
        terminal.see("q quit")
        terminal.send("\x1a")
        terminal.see("no shell to come back from")
        terminal.send("0")  # any key puts the notice away
        round_trip(terminal)


@pytest.mark.parametrize("program", SERVERS)
def test_one_escape_closes_a_dialog_and_alt_with_a_key_does_nothing(program):
    with inside(program, APP) as terminal:
        terminal.see("q quit")
        terminal.send("?")
        terminal.see("What you see")
        terminal.send(ESCAPE)
        terminal.until(lambda: "What you see" not in terminal.text)
        terminal.send(ESCAPE + "q")
        round_trip(terminal)


@pytest.mark.parametrize("program", ["tmux", "screen"])
def test_without_a_locale_the_points_are_letters(program):
    with inside(program, APP, LANG="") as terminal:
        terminal.see(f"outside and inside {program}")
        terminal.see(r"O[\s\S]*X[\s\S]*q quit")
        assert terminal.output.isascii()


def test_screen_passes_on_the_colours_despite_an_inherited_colorterm():
    with inside("screen", APP, COLORTERM="truecolor") as terminal:
        terminal.see("q quit")
        terminal.until(lambda: b"\x1b[48;5;" in terminal.output)
