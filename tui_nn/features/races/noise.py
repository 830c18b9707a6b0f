"""Whether one lane is really ahead of another, or only lucky. Every test here is at 95%."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats

CONFIDENCE = 0.95


class Gap(NamedTuple):
    """A mean difference, and its interval."""

    mean: float
    low: float
    high: float

    @property
    def is_real(self) -> bool:
        return not self.low <= 0 <= self.high

    @classmethod
    def of(cls, differences: Floats, variance_of_mean: float) -> "Gap":
        mean = float(differences.mean())
        margin = t_quantile(len(differences) - 1) * math.sqrt(variance_of_mean)
        return cls(mean, mean - margin, mean + margin)


def gap_over_splits(
    differences: Floats, trained_on: float, tested_on: float, is_accuracy: bool
) -> Gap:
    """Compare two lanes' scores on the same splits, each of so many points.

    Splits of one table overlap, so they agree more than fresh tables would. Nadeau and Bengio
    (2003) allow for that by adding tested_on / trained_on to the usual 1 / splits.
    """
    variance = float(differences.var(ddof=1))
    if is_accuracy:  # a few splits may agree by chance, but a count of points is never that steady
        share = max(abs(float(differences.mean())), 1 / tested_on)  # on which the lanes disagree
        variance = max(variance, share * (1 - share) / tested_on)
    gap = Gap.of(differences, variance * (1 / len(differences) + tested_on / trained_on))
    return Gap(gap.mean, max(gap.low, -1.0), min(gap.high, 1.0)) if is_accuracy else gap


def is_ahead(ours: Floats, theirs: Floats, true: Floats, is_regression: bool) -> bool:
    """Compare two lanes' answers for the same points.

    Values get a paired t-test of their squared errors. Classes get McNemar's exact test: of the
    points that only one lane has right, could a fair coin have given ours as many?
    """
    if is_regression:
        savings = (theirs - true) ** 2 - (ours - true) ** 2
        savings /= np.abs(savings).max() or 1  # so that their own squares cannot overflow
        return len(true) > 1 and Gap.of(savings, savings.var(ddof=1) / len(true)).low > 0
    wins = int(np.count_nonzero((ours == true) & (theirs != true)))
    losses = int(np.count_nonzero((ours != true) & (theirs == true)))
    return _chance_of_at_most(losses, wins + losses) < (1 - CONFIDENCE) / 2


def _chance_of_at_most(heads: int, tosses: int) -> float:
    k = np.arange(heads)
    log_ways = np.cumsum([0, *np.log((tosses - k) / (k + 1))])  # of 0, 1, 2, ... heads
    return float(np.exp(log_ways - tosses * math.log(2)).sum())


@lru_cache(maxsize=16)
def t_quantile(degrees: int) -> float:
    """Find how many standard errors a 95% interval reaches each way, by Student's t.

    With t = √degrees · tan(angle), its density is proportional to cos(angle)^(degrees - 1).
    """
    edges = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(degrees)), 10_001)
    areas = np.cumsum([0, *np.cos((edges[1:] + edges[:-1]) / 2) ** (degrees - 1)])
    return math.sqrt(degrees) * math.tan(np.interp(CONFIDENCE * areas[-1], areas, edges))
