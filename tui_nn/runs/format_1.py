"""Format 1 held each change's resulting state, in place of what the change did.

Formats 2 and 3 kept those states when such a run was saved again. They are converted here, once,
as the file is loaded.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tui_nn.runs.changes import Change
from tui_nn.runs.jobs import Segment, train
from tui_nn.runs.run import RunRecord
from tui_nn.training.cross_validation import estimated_work
from tui_nn.training.state import Position, State

REPLAYED_WORK = 2_000_000_000  # multiplications that opening a file may take: a few seconds


def convert(record: RunRecord, states: Sequence[State | None], version: int) -> RunRecord:
    """`states` has what the file holds for each change. They become checkpoints."""
    changes = list(record.changes)
    if version == 1:
        were_set = _were_set_by_hand(changes, [_required(state) for state in states])
    else:
        were_set = [change.sets_weights for change in changes]
    checkpoints = {state.position: state for state in record.checkpoints}
    for at, state in enumerate(states):
        if state is None:
            continue
        change = changes[at]._replace(typed=(), resets_optimizer=not state.memory.t)
        if state.position == Position(0):
            change = change.with_weights(dict(enumerate(state.parameters.tolist())), record.start)
        else:
            change = change._replace(jump=state.parameters if were_set[at] else None)
            checkpoints[state.position] = state
        changes[at] = change
    return record._replace(
        changes=changes, checkpoints=[checkpoints[p] for p in sorted(checkpoints)]
    )


def _required(state: State | None) -> State:
    if state is None:
        raise ValueError("a change has no state")
    return state


def _were_set_by_hand(changes: list[Change], states: list[State]) -> list[bool]:
    """A state counts as the user's own work, unless training alone can be shown to reach it."""
    were_set, budget = [False], REPLAYED_WORK
    for before, origin, state in zip(changes, states, states[1:], strict=False):
        epochs = state.position.epoch - origin.position.epoch + 1
        budget -= estimated_work(before.settings, before.data, epochs)
        were_set.append(budget < 0 or not _leads_to(before, origin, state))
    return were_set


def _leads_to(change: Change, origin: State, state: State) -> bool:
    settings = replace(change.settings, engine="numpy")
    reached = train(change.data, Segment(settings, origin, state.position, charted=False))
    return np.allclose(reached.state.parameters, state.parameters, rtol=1e-6, atol=1e-9)
