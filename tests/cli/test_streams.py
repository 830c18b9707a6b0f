"""Standard streams that are closed or full."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support.pty_terminal import TUI_NN, Terminal

FULL = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


def redirected(arguments, redirection):
    return ["sh", "-c", f'exec "$@" {arguments} {redirection}', "sh", *TUI_NN]


def run(arguments, redirection):
    command = redirected(arguments, redirection)
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)


@pytest.mark.parametrize(
    ("redirection", "cause"),
    [
        pytest.param(">/dev/full", "no space left on device", marks=FULL),
        (">&-", "the output is closed"),
    ],
)
@pytest.mark.parametrize(
    "arguments",
    [
        "--help",
        "--version",
        "list",
        "lesson",
        "train xor",
        "race xor --json",
        "predict r.json p.csv",
    ],
)
def test_results_that_cannot_be_written_are_one_sentence(tui_nn, arguments, redirection, cause):
    tui_nn("train", "xor", "--epochs=1", "--save", "r.json")
    tui_nn("export", "r.json", "p.csv")
    result = run(arguments, redirection)
    assert (result.returncode, result.stderr) == (1, f"Cannot write the results: {cause}.\n")


@pytest.mark.parametrize("redirection", [pytest.param("2>/dev/full", marks=FULL), "2>&-"])
def test_remarks_that_cannot_be_written_change_nothing(redirection):
    result = run("train xor --json --save r.json", redirection)
    assert (result.returncode, json.loads(result.stdout)["engine"]) == (0, "numpy")
    result = run("train nothing", redirection)
    assert (result.returncode, result.stdout) == (2, "")
    with Terminal(redirected("--speed max", redirection)) as terminal:
        terminal.see("done")
        terminal.send("q")
        assert terminal.exit_code() == 0


def test_a_command_that_prints_no_results_needs_no_streams(tui_nn):
    tui_nn("train", "xor", "--epochs=1", "--save", "r.json")
    assert run("export r.json p.csv", "<&- >&- 2>&-").returncode == 0
    assert Path("p.csv").exists()


def test_what_the_locale_cannot_spell_is_replaced(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "iso8859-5")
    assert "accuracy or R? to time" in run("race --help", "").stdout
