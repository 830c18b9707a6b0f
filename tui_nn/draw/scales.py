"""The scales of a chart: where a value or an epoch goes, and which round numbers label it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from tui_nn.draw.viewport import ticks

FLOOR = 1e-12  # where a loss of zero goes on a logarithmic scale
CEILING = 1e99


class Scale(NamedTuple):
    """An upright axis. Its ends and its ticks are heights, which `height` gives for any value."""

    height: Callable[[float], float]
    low: float
    high: float
    ticks: dict[float, str]


def log_height(loss: float) -> float:
    return math.log10(min(max(loss, FLOOR), CEILING))


def loss_scale(losses: Iterable[float], rows: int, floor: float = 0) -> Scale:
    """Make a logarithmic scale that ends on round numbers, so that it seldom has to change.

    It stops at the power of ten under `floor`. Lower losses run along the bottom, which says so.
    """
    heights = [log_height(loss) for loss in losses] or [0.0]
    bottom = math.floor(log_height(floor))
    is_cut = floor > 0 and min(heights) < bottom < max(heights)
    if is_cut:
        heights = [bottom, max(heights)]
    powers = range(math.floor(min(heights)) - 1, math.ceil(max(heights)) + 1)
    rounds = [(math.log10(digit) + power, digit, power) for power in powers for digit in (1, 2, 5)]
    last = next(at for at, (height, _, _) in enumerate(rounds) if height >= max(heights))
    first = max(at for at, (height, _, _) in enumerate(rounds) if height <= min(heights))
    shown = rounds[first if is_cut else min(first, last - 2) : last + 1]
    room = (rows + 1) // 2
    labelled = shown
    if len(shown) > max(room, 3):
        tens = [tick for tick in shown if tick[1] == 1]
        labelled = tens[:: -math.ceil(len(tens) / room)] if len(tens) > 1 else shown[::-2]
    labels = {height: _round_number(digit, power) for height, digit, power in labelled}
    if is_cut:
        labels[bottom] = f"<{10.0**bottom:g}" if -2 <= bottom <= 3 else f"<1e{bottom}"
    return Scale(log_height, shown[0][0], shown[-1][0], labels)


def _round_number(digit: int, power: int) -> str:
    return f"{digit * 10.0**power:g}" if -3 <= power <= 3 else f"{digit}e{power}"


def score_scale(scores: Iterable[float], rows: int, as_percent: bool) -> Scale:
    """Make an even scale up to 1. An R² below -1 is drawn at -1."""
    lowest = min(scores, default=0.0)
    low = next((end for end in (0.9, 0.8, 0.5, 0.0) if end <= lowest), -1.0)
    values = ticks(low - 1e-9, 1 + 1e-9, max(rows // 2, 3))
    labels = {value: f"{value:.0%}" if as_percent else f"{value:g}" for value in values}
    return Scale(lambda score: max(score, -1.0), low, 1.0, labels)


def even_scale(values: Sequence[float], rows: int) -> Scale:
    """Make an even scale that takes in zero, so that a flat curve looks flat."""
    low, high = min([0.0, *values]), max([0.0, *values])
    high = high if high > low else 1.0
    labels = {value: _short(value) for value in ticks(low, high, max(rows // 2, 3))}
    return Scale(lambda value: value, low, high, labels)


def _short(value: float) -> str:
    """Fit a chart's gutter."""
    digits, power = f"{value:.1e}".split("e")
    text = f"{value:g}"
    return text if len(text) <= 5 else f"{digits.removesuffix('.0')}e{int(power)}"


@dataclass(frozen=True)
class Timeline:
    """The level axis, from epoch 0 to the last."""

    last: int
    is_log: bool = False
    unit: str = "Epoch"

    @classmethod
    def up_to(cls, reached: int, goal: int, is_log: bool = False) -> "Timeline":
        """It grows in round steps, so that the slow early epochs have room."""
        ends = (step * 10**power for power in count(1) for step in (1, 2, 5))
        return cls(max(1, reached, min(goal, next(end for end in ends if end >= reached))), is_log)

    def share(self, epoch: float) -> float:
        """Say how far along an epoch lies, from 0 to 1."""
        return math.log1p(epoch) / math.log1p(self.last) if self.is_log else epoch / self.last

    def epoch_at(self, share: float) -> int:
        return round(self.exact_epoch_at(share))

    def exact_epoch_at(self, share: float) -> float:
        share = min(max(share, 0), 1)
        return math.expm1(share * math.log1p(self.last)) if self.is_log else share * self.last

    def spread(self, number: int) -> list[int]:
        """List up to this many epochs that lie evenly along the axis."""
        return sorted({self.epoch_at(at / max(number - 1, 1)) for at in range(number)})

    def ticks(self, at_most: int) -> list[int]:
        if self.is_log:
            return [10**power for power in range(len(str(self.last)))]
        return [int(tick) for tick in ticks(0, self.last, at_most) if tick and tick % 1 == 0]
