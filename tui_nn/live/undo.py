"""The edits that a board's undo and redo lists hold."""

from typing import Any, NamedTuple

from tui_nn.data.points import Dataset
from tui_nn.runs.run import Run


class PointsEdit(NamedTuple):
    """Take these points, and the settings that go with them."""

    data: Dataset
    settings: dict[str, Any]


class WeightsEdit(NamedTuple):
    """Give these parameters these values."""

    values: dict[int, float]


class RunEdit(NamedTuple):
    """Go back to this run, as it was before a jump."""

    run: Run


class DraftEdit(NamedTuple):
    """Go back to a whole run that was set aside."""

    draft: int


Edit = PointsEdit | WeightsEdit | RunEdit | DraftEdit


def drop_weight_edits(stack: list[Edit]) -> None:
    """Drop the weight edits of a run that is gone. Those beneath a draft are its own, and stay."""
    drafts = [place for place, edit in enumerate(stack) if isinstance(edit, DraftEdit)]
    top = drafts[-1] + 1 if drafts else 0
    stack[top:] = [edit for edit in stack[top:] if isinstance(edit, PointsEdit)]
