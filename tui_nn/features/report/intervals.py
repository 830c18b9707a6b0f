"""How far a test score might be from the score on endless new rows, at 95% confidence."""

import math

import numpy as np

from tui_nn.arrays import Bools, Floats

Interval = tuple[float, float]
Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations
FEWEST_ROWS = 4  # from which the spread of errors can be judged at all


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


def student_t(degrees: int) -> float:
    """Widen Z for a small sample, by the Cornish-Fisher series. It holds from 3 degrees up."""
    terms = (
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return float(sum(term / degrees**power for power, term in enumerate(terms)))
