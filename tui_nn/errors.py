"""The one error that reaches people."""


class UserError(Exception):
    """A mistake that a person can put right. Its message is one sentence: cause, then way out."""
