"""A tape's patterns, where they are too much for Python's `re`."""

import subprocess
from pathlib import Path

import pytest

from tests.support.pty_terminal import TUI_NN


@pytest.mark.parametrize(
    "pattern",
    ["a{99999999999999999999}", "a{" + "9" * 5000 + "}", "(" * 5000 + ")" * 5000, "(?a)(?u)a"],
    ids=["count", "digits", "deep", "flags"],
)
def test_a_pattern_that_cannot_be_compiled_is_one_sentence(tui_nn, pattern):
    Path("a.tape").write_text(f"Wait /{pattern}/")
    code, _, error = tui_nn("record", "a.tape")
    assert (code, error.count("\n")) == (2, 1)
    assert "is not a valid pattern" in error


def test_a_pattern_that_would_never_finish_is_given_up():
    Path("a.tape").write_text("Wait@1s /(.*)*done!/")
    command = [*TUI_NN, "record", "a.tape"]
    result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)
    assert (result.returncode, result.stderr) == (
        2,
        "a.tape, line 1: /(.*)*done!/ takes too long to match; use a simpler pattern.\n",
    )
