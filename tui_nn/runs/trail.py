"""What is kept of the way that a run has come: the path of its parameters, and checkpoints.

Both are thinned to stay within a budget.
"""

import math
from bisect import bisect_right, insort
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.training.state import Position, State
from tui_nn.training.trainer import Trainer

BUDGET_BYTES = 24_000_000
MOST_WAYPOINTS = 1024
_position = attrgetter("position")


class Waypoint(NamedTuple):
    """Where the parameters were at one position."""

    position: Position
    parameters: Floats
    distance: float = 0.0  # from the starting weights; a trail fills it in
    is_jump: bool = False  # the user put them here


def waypoint_taker(
    trainer: Trainer, start: Position, since: Position, kept: list[Waypoint]
) -> Callable[[State], None]:
    """Return a function to call after each step from `start`. It adds some of them to `kept`.

    Steps are counted from the change at `since`. A small network keeps all of the first 64, every
    second one up to 128, every fourth up to 256, and so on.
    """
    size, parameter_count = trainer.batch_size, trainer.network.parameter_count
    steps = (start.epoch - since.epoch) * math.ceil(len(trainer.inputs) / size)
    steps += math.ceil((start.offset - since.offset) / size)
    dense_bits = 6 if parameter_count < 5000 else 3 if parameter_count < 50_000 else 2

    def take(state: State) -> None:
        nonlocal steps
        steps += 1
        if steps % (1 << max(0, steps.bit_length() - dense_bits)) == 0:
            kept.append(Waypoint(state.position, state.parameters))

    return take


@dataclass(frozen=True, eq=False)
class Trail:
    """A run's waypoints, from its start as far as `end`. It never changes, so threads share it."""

    waypoints: tuple[Waypoint, ...]
    end: State

    @classmethod
    def at(cls, start: State) -> "Trail":
        return cls((Waypoint(start.position, start.parameters),), start)

    def extended(self, waypoints: Iterable[Waypoint], end: State) -> "Trail":
        """Add those that lie after this trail's end, and no further than the new one."""
        new = (w for w in waypoints if self.end.position < w.position <= end.position)
        return Trail(self._joined(self.waypoints, new), end)

    def branched(self, before: State, after: State) -> "Trail":
        """Forget the future of a change, and note the jump if it set any weights."""
        position, kept = after.position, self.until(after.position)
        if position == Position(0):
            return Trail.at(after)
        if kept[-1].is_jump and kept[-1].position == position:  # changes at one position add up
            kept = kept[:-1]
            before = before._replace(parameters=kept[-1].parameters)
        if np.array_equal(before.parameters, after.parameters):
            return Trail(kept, after)
        jump = [Waypoint(position, after.parameters, is_jump=True)]
        if kept[-1].position < position:
            jump.insert(0, Waypoint(position, before.parameters))
        return Trail(self._joined(kept, jump), after)

    def until(self, position: Position) -> tuple[Waypoint, ...]:
        return self.waypoints[: bisect_right(self.waypoints, position, key=_position)]

    @staticmethod
    def _joined(old: Iterable[Waypoint], new: Iterable[Waypoint]) -> tuple[Waypoint, ...]:
        """When there are too many, every second one is dropped."""
        kept = list(old)
        start = kept[0].parameters
        most = min(MOST_WAYPOINTS, max(16, BUDGET_BYTES // start.nbytes))
        for waypoint in new:
            distance = float(np.linalg.norm(waypoint.parameters - start))
            kept.append(waypoint._replace(distance=distance))
            if len(kept) > most:
                del kept[1:-2:2]
        return tuple(kept)


class Checkpoints:
    """Some of a run's states, in order. When there are too many, every second one is dropped."""

    def __init__(self, states: Iterable[State] = ()) -> None:
        self.states = list(states)
        self._spacing = 0.02  # seconds of training between neighbours
        self._unsaved = 0.0  # seconds of training since the last one

    def offer(self, state: State, seconds: float) -> None:
        """Keep this state if `seconds` more of training make it costly enough to replay."""
        self._unsaved += seconds
        known = self.nearest(state.position)
        if self._unsaved < self._spacing or (known and known.position == state.position):
            return
        self._unsaved = 0.0
        insort(self.states, state, key=_position)
        if len(self.states) > min(2048, max(4, BUDGET_BYTES // (3 * state.parameters.nbytes))):
            del self.states[::2]
            self._spacing *= 2

    def nearest(self, position: Position) -> State | None:
        """Return the last checkpoint at or before this position."""
        index = bisect_right(self.states, position, key=_position)
        return self.states[index - 1] if index else None

    def branch_at(self, state: State) -> None:
        """The run goes another way from this state, so the later checkpoints no longer apply."""
        kept = [known for known in self.states if known.position <= state.position]
        self.states = [state if known.position == state.position else known for known in kept]
