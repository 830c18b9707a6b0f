"""What differs on macOS, on Windows and in later Pythons. These tests only simulate that."""

import os
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.support.helpers import ROOT
from tests.support.pty_terminal import Terminal
from tui_nn.terminal import environment

TABLES = ROOT / "tests/samples/tables"
LIKE_MACOS = """
import os, selectors
register = selectors.DefaultSelector.register
def like_kqueue(self, file, *others):
    if isinstance(file, int) and os.isatty(file):
        raise OSError(22, "Invalid argument")
    return register(self, file, *others)
selectors.DefaultSelector.register = like_kqueue
from tui_nn import cli
cli.main()
"""
# Python runs a sitecustomize as it starts, so the process that reads a workbook gets this too.
LIKE_WINDOWS = """
import os, signal, subprocess, sys, asyncio
sys.modules.update(dict.fromkeys(["resource", "termios", "tty", "fcntl", "pwd", "grp"]))
for name in "O_NONBLOCK O_NOCTTY O_NOFOLLOW getuid killpg nice set_blocking".split():
    delattr(os, name)
for name in "HUP QUIT TSTP CONT WINCH TTIN TTOU ALRM KILL".split():
    delattr(signal, "SIG" + name)
"""
USES_THE_API = f"""
from tui_nn import api
for name in "one-input.csv", "merged-labels.xlsx":
    run = api.train({str(TABLES)!r} + "/" + name, epochs=2, l2=0)
    run.save("run.json")
    run.export("run.svg")
    print(api.load("run.json").epoch)
try:
    api.watch(run)
except Exception as error:
    print(error)
"""


def test_piped_data_opens_where_the_event_loop_refuses_the_terminal():
    app = shlex.join([sys.executable, "-c", LIKE_MACOS, "-", "--paused"])
    with Terminal(
        ["sh", "-c", f"cat {shlex.quote(str(TABLES))}/one-input.csv | {app}"]
    ) as terminal:
        terminal.see(r"stdin[\s\S]*epoch 0/")
        terminal.send("q")
        assert terminal.exit_code() == 0


@pytest.fixture
def on_windows(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(LIKE_WINDOWS)
    env = {**os.environ, "PYTHONPATH": str(tmp_path)}
    return lambda *arguments: subprocess.run(
        [sys.executable, *arguments], env=env, capture_output=True, text=True
    )


def test_the_api_and_train_work_on_windows(on_windows):
    assert on_windows("-c", USES_THE_API).stdout.startswith("2\n2\nOn Windows the app needs WSL")
    for command in "train xor --save a.json", "list", "--help":
        assert on_windows("-m", "tui_nn", *command.split()).returncode == 0


@pytest.mark.parametrize(
    "command", ["", "lesson xor", "race xor --paused", "class .", "record a.tape"]
)
def test_the_app_asks_for_wsl_on_windows(on_windows, command):
    result = on_windows("-m", "tui_nn", *command.split())
    assert (result.returncode, result.stderr.count("\n"), "needs WSL" in result.stderr) == (
        2,
        1,
        True,
    )


@pytest.mark.parametrize(
    ("version", "asked", "name"),
    [((3, 14), "", None), ((3, 14), "1", "UTF-8"), ((3, 15), "", "UTF-8")],
)
def test_utf8_mode_is_a_sign_of_coercion_only_where_it_is_not_on_anyway(
    monkeypatch, tmp_path, version, asked, name
):
    python = SimpleNamespace(flags=SimpleNamespace(utf8_mode=1), version_info=version, _xoptions={})
    monkeypatch.setattr(environment, "sys", python)
    monkeypatch.setattr(environment, "_FIRST_ENVIRONMENT", tmp_path / "no proc")
    for variable, value in {
        "LC_ALL": "",
        "LANG": "",
        "LC_CTYPE": "UTF-8",
        "PYTHONUTF8": asked,
    }.items():
        monkeypatch.setenv(variable, value)
    assert environment.chosen_locale() == (name and ("LC_CTYPE", name))
