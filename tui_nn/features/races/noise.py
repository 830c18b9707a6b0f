"""Whether one lane is really ahead of another, or only lucky. Every test here is at 95%."""

import math
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.evaluation.intervals import student_t, wins_beyond_chance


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
        margin = student_t(len(differences) - 1) * math.sqrt(variance_of_mean)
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

    Values get a paired t-test of their squared errors, and classes McNemar's exact test.
    """
    if is_regression:
        savings = (theirs - true) ** 2 - (ours - true) ** 2
        savings /= np.abs(savings).max() or 1  # so that their own squares cannot overflow
        return len(true) > 1 and Gap.of(savings, savings.var(ddof=1) / len(true)).low > 0
    return wins_beyond_chance(ours == true, theirs == true)
