"""Where and when PyTorch is imported. test_engines.py checks its gradients."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.helpers import needs_torch, trained
from tests.support.pty_terminal import Terminal
from tui_nn.plugins.catalogue import ENGINE

# Runs the command, and then notes whether this process has imported PyTorch.
WATCHED = """
import subprocess
import sys
from tui_nn import cli
cli.run(sys.argv[1:])
open("imported", "w").write(str("torch" in sys.modules))
"""
LESSON = 'title = "t"\n[[step]]\ntext = "a"\ndata = "xor"\nsettings = { engine = "torch" }'


def watched(*arguments):
    return Terminal([sys.executable, "-c", WATCHED, *arguments])


@needs_torch
def test_only_the_worker_imports_torch():
    with watched("xor", "--engine", "torch", "--paused", "--speed", "max") as terminal:
        for engine in ("torch", "numpy", "scalar"):
            terminal.see(f"engine {engine}")
            terminal.send("e")
        terminal.see("engine torch")
        terminal.send(" ")
        terminal.see(r"done  epoch 150/150[\s\S]*loss 0.000623[\s\S]*engine torch")
        terminal.send("b")
        terminal.see("(?i)forward")
        terminal.send("\x03")
        terminal.exit_code()
    assert Path("imported").read_text() == "False"


@needs_torch
def test_listing_and_lessons_do_not_import_torch():
    with watched("list") as terminal:
        assert terminal.exit_code() == 0
        assert b"PyTorch's autograd" in terminal.output
    assert Path("imported").read_text() == "False"
    Path("imported").unlink()
    Path("my.toml").write_text(LESSON)
    with watched("lesson", "my.toml") as terminal:
        terminal.see("epoch")
        terminal.send("q")
        terminal.exit_code()
    assert Path("imported").read_text() == "False"


def test_loading_an_engine_is_not_counted_as_training(monkeypatch):
    hours = []

    def slow_to_load(network):
        hours.append(1)
        return ENGINE.load("numpy")(network)

    monkeypatch.setitem(ENGINE.table, "slow", slow_to_load)
    clock = lambda: time.perf_counter() + 3600 * len(hours)  # noqa: E731
    monkeypatch.setattr("tui_nn.runs.jobs.perf_counter", clock)
    assert trained("xor", engine="slow", epochs=1).epoch_seconds < 3600
    assert hours


@needs_torch
def test_torch_trains_on_one_thread():
    trained("xor", engine="torch", epochs=1)
    assert pytest.importorskip("torch").get_num_threads() == 1


def test_without_torch_a_sentence_says_how_to_get_it():
    script = "import sys; sys.modules['torch'] = None; from tui_nn import cli; cli.main()"
    for command in "train xor --engine torch", "list":
        result = subprocess.run(
            [sys.executable, "-c", script, *command.split()], capture_output=True
        )
        assert b"pip install 'tui-nn[torch]'" in result.stdout + result.stderr
