"""The one error that reaches people."""

NEEDS_WSL = "On Windows the app needs WSL; without it, use tui-nn train, or tui_nn.api from Python."


class UserError(Exception):
    """A mistake that a person can put right. Its message is one sentence: cause, then way out."""
