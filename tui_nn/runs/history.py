"""What is kept of the way that a run has come: its learning curve, its path and its checkpoints.

Each thins as it lengthens, so the curve of a million epochs takes about 11,000 rows.
"""

import math
from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.training.metrics import Metrics
from tui_nn.training.state import Position, State
from tui_nn.training.trainer import Trainer

DENSE_BITS = 11
_epoch = attrgetter("epoch")
BUDGET_BYTES = 24_000_000
MOST_WAYPOINTS = 1024
_position = attrgetter("position")


def is_charted(epoch: int, dense_bits: int = DENSE_BITS) -> bool:
    """Say whether an epoch is kept: all below 2,048, every second one below 4,096, and so on."""
    return epoch % (1 << max(0, epoch.bit_length() - dense_bits)) == 0


class History:
    """The metrics of the charted epochs, and of the latest one whether it is charted or not."""

    def __init__(self, rows: Iterable[Metrics] = ()) -> None:
        self.rows = list(rows)

    def add(self, row: Metrics) -> None:
        """Add a row, unless its epoch is already known, as it is in a replay."""
        if self.rows and row.epoch <= self.rows[-1].epoch:
            return
        if self.rows and not is_charted(self.rows[-1].epoch):
            self.rows.pop()
        self.rows.append(row)

    def before(self, epoch: int) -> "History":
        return History(self.rows[: bisect_left(self.rows, epoch, key=_epoch)])

    def at(self, epochs: Iterable[int], until: int | None = None) -> list[Metrics]:
        """Find the row at or before each epoch, up to `until`, and end with the last such row."""
        end = len(self.rows) if until is None else bisect_right(self.rows, until, key=_epoch)
        ends = {bisect_right(self.rows, epoch, hi=end, key=_epoch) for epoch in epochs} | {end}
        return [self.rows[place - 1] for place in sorted(ends) if place]

    def best_test_epoch(self) -> int | None:
        tested = [(row.test_loss, row.epoch) for row in self.rows if row.test_loss is not None]
        return min(tested)[1] if tested else None


STEPS_KEPT = 16  # of an epoch, at most
BATCH_DENSE_BITS = 8  # every epoch below 256 is kept, and then 128 for each doubling

BatchLoss = tuple[float, float]  # when the step began, in epochs, and the loss of its batch


def sample_batch_losses(
    losses: list[float], start: Position, batch_size: int, points: int
) -> list[BatchLoss]:
    """Keep evenly spaced steps of one epoch: the same ones, even if it is trained in pieces."""
    if not is_charted(start.epoch, BATCH_DENSE_BITS):
        return []
    if batch_size >= points and losses:  # the usual case, by a shorter way
        return [(start.in_epochs(points), losses[0])]
    stride = math.ceil(math.ceil(points / batch_size) / STEPS_KEPT)
    first = -(start.offset // batch_size) % stride
    return [
        (start.epoch + (start.offset + step * batch_size) / points, losses[step])
        for step in range(first, len(losses), stride)
    ]


def batch_losses_before(kept: list[BatchLoss], epochs: float) -> list[BatchLoss]:
    return kept[: bisect_left(kept, epochs, key=itemgetter(0))]


def extend_batch_losses(kept: list[BatchLoss], new: list[BatchLoss]) -> None:
    """Add the steps that are not already known, as they are in a replay."""
    latest = kept[-1][0] if kept else -1
    kept.extend(step for step in new if step[0] > latest)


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
