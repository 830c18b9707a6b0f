"""The one error that reaches people, and the way that the command line tells them."""

import sys

from tui_nn.text import plain

NEEDS_WSL = "On Windows the app needs WSL; without it, use tui-nn train, or tui_nn.api from Python."


class UserError(Exception):
    """A mistake that a person can put right. Its message is one sentence: cause, then way out."""


def complain(sentence: str, exit_code: int = 2) -> int:
    print(plain(sentence), file=sys.stderr)
    return exit_code
