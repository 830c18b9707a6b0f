"""How far a score may be from that on endless new rows, and so whether one model leads another.

Rows are not always independent: a subject's are alike, and so are neighbours in time. So everything
here counts `units`, which number each row's group or block of time, or else the row itself.
"""

import math
from collections.abc import Callable, Hashable, Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.nn.metrics import ACCURACY, Answers, Metric

Interval = tuple[float, float]
Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations
CHANCE = 0.025  # a lead is real if luck would give one as large less often than this
FEWEST_ROWS, FEWEST_UNITS = 10, 4  # with fewer, an interval is often far too narrow
_TOSSES, _MOST_TOSSED = 4096, 200  # rounds of tossing a coin for each unit; and units
Rival = TypeVar("Rival", bound=Hashable)
ABOUT_EQUAL = 0.03  # three points of a score, or this share of an error


def _sums(metric: Metric, answers: Answers, units: Ints) -> Floats:
    """Return (terms, units)."""
    return np.array([np.bincount(units, term) for term in metric.terms(answers)])


def interval(metric: Metric, answers: Answers, units: Ints) -> Interval | None:
    """Give a 95% interval. The jackknife leaves out each unit in turn, and scores the rest."""
    rows, count, score = len(units), int(units.max()) + 1, metric.of(answers)
    if score is not None and metric is ACCURACY and count == rows:
        return wilson(score, rows, Z)
    if score is None or rows < FEWEST_ROWS or count < FEWEST_UNITS:
        return None
    with np.errstate(all="ignore"):
        sums = _sums(metric, answers, units)
        without_each = metric.of_sums(sums.sum(axis=1, keepdims=True) - sums)
        if metric.is_share:
            low, high = _of_share(metric, score, without_each, answers)
        else:
            low, high = _of_error(metric, score, without_each)
    return (float(low), float(high)) if np.isfinite([low, high]).all() else None


def _of_share(metric: Metric, score: float, without_each: Floats, answers: Answers) -> Interval:
    """Use Wilson's interval, for the number of rows that would vary as much (Korn and Graubard)."""
    count, variance = len(without_each), (len(without_each) - 1) * without_each.var()
    most = len(answers.true)
    if metric is not ACCURACY:  # the others are only as sure as the rarest class allows
        counts = np.unique(answers.true, return_counts=True)[1]
        rarest = counts.min() if len(counts) > 1 else 0
        most = min(most, 2 * len(answers.probabilities) * rarest)
    rows = min(score * (1 - score) / variance, most) if variance > 1e-20 else min(count, most)
    return wilson(score, max(rows, 1), student_t(count - 1))


def _of_error(metric: Metric, score: float, without_each: Floats) -> Interval:
    """Work with the logarithm of the distance from a perfect score, which is far less skewed.

    Where a few units hold most of the error, the variance is unsure, so t gets fewer degrees.
    Larger errors may then be yet to come, so the bad end is moved out by Cornish and Fisher's term.
    """
    error, logs = abs(score - metric.best), np.log(np.abs(without_each - metric.best))
    squares = (logs - logs.mean()) ** 2
    if error == 0 or squares.max() < 1e-24:
        return score, score
    degrees = np.nan_to_num(min(len(logs) - 1, 2 * squares.sum() ** 2 / (squares**2).sum()), nan=1)
    t, spread = student_t(max(round(degrees), 1)), np.sqrt((len(logs) - 1) * squares.mean())
    skew = max(((logs.mean() - logs) ** 3).sum() / squares.sum() ** 1.5, 0)
    least, most = error * np.exp([-t * spread, (t + skew * (2 * Z**2 + 1) / 6) * spread])
    return (1 - most, 1 - least) if metric.best else (least, most)


def wilson(share: float, rows: float, z: float = Z) -> Interval:
    """Give Wilson's interval for a share. Unlike the textbook's, it is sound near 100%."""
    middle = (share * rows + z**2 / 2) / (rows + z**2)
    reach = z * math.sqrt(rows * share * (1 - share) + z**2 / 4) / (rows + z**2)
    return middle - reach if share > 0 else 0.0, middle + reach if share < 1 else 1.0


def is_ahead(metric: Metric, ours: Answers, theirs: Answers, units: Ints) -> bool:
    """Compare two models on the same rows. Were they equal, a unit could favour either."""
    with np.errstate(all="ignore"):
        our_sums, their_sums = _sums(metric, ours, units), _sums(metric, theirs, units)
        our_total, their_total = (s.sum(axis=1, keepdims=True) for s in (our_sums, their_sums))
        swap = our_sums - their_sums
        lead = metric.of_sums(our_total) - metric.of_sums(their_total)
        rounding = 1e-6 * abs(float(metric.of_sums(their_total)[0]))  # a smaller lead is none
        lead_if_swapped = metric.of_sums(our_total - swap) - metric.of_sums(their_total + swap)
        gains = metric.merit(1) * (lead - lead_if_swapped)[swap.any(axis=0)]
        gains /= np.abs(gains).max(initial=0) or 1  # so that their squares cannot overflow
    gains = gains[np.abs(gains) > 1e-9]
    is_real = metric.merit(float(lead[0])) > rounding
    return is_real and len(gains) > 0 and _chance_of(gains) < CHANCE


def _chance_of(gains: Floats) -> float:
    """Say how often the gains would add up to as much, if a coin chose the sign of each."""
    if np.allclose(np.abs(gains), 1):  # for accuracy on single rows, this is McNemar's exact test
        losses = np.arange(1, np.count_nonzero(gains < 0) + 1)
        log_ways = np.cumsum(np.log(np.append(1, (len(gains) + 1 - losses) / losses)))
        return float(np.exp(log_ways - len(gains) * math.log(2)).sum())
    if len(gains) > _MOST_TOSSED:  # the sum of so many is as good as normal
        return math.erfc(gains.sum() / math.sqrt(2 * (gains**2).sum())) / 2
    if 2 ** len(gains) <= _TOSSES:
        heads = np.arange(2 ** len(gains))[:, None] >> np.arange(len(gains)) & 1
    else:
        heads = np.random.default_rng(0).integers(0, 2, (_TOSSES, len(gains)))
    return float(np.mean((2 * heads - 1) @ gains >= gains.sum() - 1e-9))


@lru_cache(maxsize=64)
def student_t(degrees: int) -> float:
    """Find how many standard errors a 95% interval reaches each way, by Student's t.

    With t = √degrees · tan(angle), its density is proportional to cos(angle)^(degrees - 1).
    """
    edges = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(degrees)), 10_001)
    areas = np.cumsum([0, *np.cos((edges[1:] + edges[:-1]) / 2) ** (degrees - 1)])
    return math.sqrt(degrees) * math.tan(np.interp(0.95 * areas[-1], areas, edges))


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
