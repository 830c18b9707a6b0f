"""Format 1 holds each change's resulting state, and does not say which weights were typed."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.runs.changes import Change, TypedWeight
from tui_nn.runs.jobs import Segment, train
from tui_nn.training.cross_validation import estimated_work
from tui_nn.training.state import State

REPLAYED_WORK = 2_000_000_000  # multiplications that opening a file may take: a few seconds


def migrate(changes: list[Change], start: Floats) -> list[Change]:
    """Mark as typed every state that training alone cannot be shown to reach."""
    first = changes[0]
    at_first = dict(enumerate(_state(first).parameters.tolist()))
    migrated = [first._replace(state=None).with_weights(at_first, start)]
    budget = REPLAYED_WORK
    for before, change in pairwise(changes):
        epochs = change.position.epoch - before.position.epoch + 1
        budget -= estimated_work(before.settings, before.data, epochs)
        if budget < 0 or not _follows_from(before, change):
            # The state has all the values, so one typed weight is enough to mark it.
            mark = TypedWeight(0, None, float(_state(change).parameters[0]))
            change = change._replace(typed=(mark,))
        migrated.append(change)
    return migrated


def _state(change: Change) -> State:
    if change.state is None:
        raise ValueError("a change has no state")
    return change.state


def _follows_from(before: Change, change: Change) -> bool:
    settings = replace(before.settings, engine="numpy")
    reached = train(before.data, Segment(settings, _state(before), change.position, charted=False))
    return np.allclose(reached.state.parameters, _state(change).parameters, rtol=1e-6, atol=1e-9)
