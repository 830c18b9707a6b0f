"""The learning curve, and a sample of each step's loss.

Both thin as they lengthen, so a million epochs take about 11,000 rows.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter, itemgetter

from tui_nn.training.metrics import Metrics
from tui_nn.training.state import Position

DENSE_BITS = 11
_epoch = attrgetter("epoch")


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
