"""How far a test score might be from the score on endless new rows, at 95% confidence."""

import math
from functools import lru_cache

import numpy as np

from tui_nn.arrays import Bools, Floats

Interval = tuple[float, float]
Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations
FEWEST_ROWS = 10  # with fewer, an interval for errors is often far too narrow


def wilson(right: int, total: int) -> Interval:
    """Give Wilson's interval for an accuracy. Unlike the textbook's, it is sound near 100%."""
    middle = (right + Z**2 / 2) / (total + Z**2)
    reach = Z * math.sqrt(right * (total - right) / total + Z**2 / 4) / (total + Z**2)
    return middle - reach if right else 0.0, middle + reach if right < total else 1.0


def wins_beyond_chance(is_right: Bools, other_is_right: Bools) -> bool:
    """McNemar's exact test: of the rows that only one gets right, could a coin give it as many?"""
    wins, losses = int((is_right & ~other_is_right).sum()), int((other_is_right & ~is_right).sum())
    tosses, counts = wins + losses, np.arange(1, losses + 1)
    log_ways = np.cumsum(np.log(np.append(1, (tosses + 1 - counts) / counts)))  # of 0, 1, ... tails
    return bool(np.exp(log_ways - tosses * math.log(2)).sum() < 0.025)


def error_ratio(errors: Floats, other_errors: Floats) -> Interval | None:
    """Give an interval for the ratio of two mean squared errors on the same rows, if they allow.

    The jackknife leaves out each row in turn, to see how much the ratio's logarithm varies.
    """
    ours, theirs, count = errors**2, other_errors**2, len(errors)
    if count < FEWEST_ROWS or not theirs.any():
        return None
    if not ours.any():
        return 0.0, 0.0
    with np.errstate(all="ignore"):
        without_each = np.log((ours.sum() - ours) / (theirs.sum() - theirs))
        reach = student_t(count - 1) * np.sqrt((count - 1) * without_each.var())
        low, high = ours.sum() / theirs.sum() * np.exp([-reach, reach])
    return (float(low), float(high)) if np.isfinite(high) else None


def r_squared_interval(predicted: Floats, true: Floats) -> Interval | None:
    """R² is one minus the ratio of the squared errors to those of always answering the mean."""
    ratio = error_ratio(predicted - true, true - true.mean())
    return None if ratio is None else (1 - ratio[1], 1 - ratio[0])


@lru_cache(maxsize=16)
def student_t(degrees: int) -> float:
    """Find how many standard errors a 95% interval reaches each way, by Student's t.

    With t = √degrees · tan(angle), its density is proportional to cos(angle)^(degrees - 1).
    """
    edges = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(degrees)), 10_001)
    areas = np.cumsum([0, *np.cos((edges[1:] + edges[:-1]) / 2) ** (degrees - 1)])
    return math.sqrt(degrees) * math.tan(np.interp(0.95 * areas[-1], areas, edges))
