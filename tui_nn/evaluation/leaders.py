"""Who leads: the one with the best score, if it is ahead of every other by more than the noise."""

import math
from collections.abc import Callable, Hashable, Mapping
from enum import StrEnum
from typing import NamedTuple, TypeVar

from tui_nn.arrays import Floats, Ints
from tui_nn.evaluation.intervals import is_ahead, student_t
from tui_nn.nn.metrics import Answers, Metric

Rival = TypeVar("Rival", bound=Hashable)
ABOUT_EQUAL = 0.03  # three points of a score, or this share of an error


def leader(
    scores: Mapping[Rival, float | None], metric: Metric, beats: Callable[[Rival, Rival], bool]
) -> Rival | None:
    """Races, grids and logs all ask here. A rival with no score is out, and spoils nobody's win."""
    merits = {rival: metric.merit(score) for rival, score in scores.items() if score is not None}
    best = max(merits, key=lambda rival: merits[rival], default=None)
    is_clear = best is not None and all(beats(best, rival) for rival in merits if rival != best)
    return best if is_clear else None


def leader_on_rows(answers: Mapping[Rival, Answers], metric: Metric, units: Ints) -> Rival | None:
    """Compare the rivals' answers for the same rows."""
    scores = {rival: metric.of(own) for rival, own in answers.items()}
    return leader(scores, metric, lambda a, b: is_ahead(metric, answers[a], answers[b], units))


class Place(StrEnum):
    """How a rival stands to the best."""

    BEST = "best"
    ABOUT_EQUAL = "about equal"
    TOO_NOISY = "too noisy to tell"
    BEHIND = "behind"


class Gap(NamedTuple):
    """A mean difference, and its 95% interval."""

    mean: float
    low: float
    high: float

    @property
    def is_real(self) -> bool:
        return not self.low <= 0 <= self.high

    def place(self, metric: Metric, best_score: float) -> Place:
        """A gap that may be zero shows two rivals to be equal only if it cannot be large."""
        if self.is_real:
            return Place.BEHIND
        slight = ABOUT_EQUAL * (metric.best or best_score)
        return Place.ABOUT_EQUAL if max(-self.low, self.high) <= slight else Place.TOO_NOISY


def gap_over_splits(
    differences: Floats, trained_on: float, tested_on: float, metric: Metric
) -> Gap:
    """Compare two rivals' scores on the same splits, each of so many rows.

    Splits of one table overlap, so they agree more than fresh tables would. Nadeau and Bengio
    (2003) allow for that by adding tested_on / trained_on to the usual 1 / splits.
    """
    mean, variance = float(differences.mean()), float(differences.var(ddof=1))
    if (
        metric.is_share
    ):  # a few splits may agree by chance, but a count of rows is never that steady
        share = max(abs(mean), 1 / (trained_on + tested_on))  # on which the rivals disagree
        variance = max(variance, share * (1 - share) / tested_on)
    variance_of_mean = variance * (1 / len(differences) + tested_on / trained_on)
    reach = student_t(len(differences) - 1) * math.sqrt(variance_of_mean)
    most = 1 if metric.is_share else math.inf
    return Gap(mean, max(mean - reach, -most), min(mean + reach, most))
