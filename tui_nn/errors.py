"""The one error that reaches people, and the way that the command line tells them."""

import sys
from contextlib import suppress

from tui_nn.text import plain

NEEDS_WSL = "On Windows the app needs WSL; without it, use tui-nn train, or tui_nn.api from Python."


class UserError(Exception):
    """A mistake that a person can put right. Its message is one sentence: cause, then way out."""


def tell_lines(lines: str) -> None:
    for line in lines.split("\n"):
        tell(line)


def tell(sentence: str) -> None:
    """Print any remark to stderr. If that fails, as after a dropped connection, carry on."""
    with suppress(OSError):
        if sentence:
            print(plain(sentence), file=sys.stderr, flush=True)


def complain(sentence: str, exit_code: int = 2) -> int:
    tell(sentence)
    return exit_code
