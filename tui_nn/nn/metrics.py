"""The measures that a model can be judged by. Each is as scikit-learn defines it.

Each is worked out from a few sums over the rows. So it is quick to ask what a score would be
without some of the rows, which is how intervals are found.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.text import amount, decimal, percent

LEAST_PROBABILITY = float(np.finfo(float).eps)  # so that one sure mistake has a finite loss


class Answers(NamedTuple):
    """What a model says of some rows, beside their labels. Classes go by their numbers."""

    true: Floats  # (rows,)
    predicted: Floats  # (rows,)
    probabilities: Floats  # (classes, rows), with no classes where values are predicted
    positive: int = 1  # of two classes, the one that is looked for


class Metric(NamedTuple):
    """One measure: how it is found, and how it is written."""

    title: str
    terms: Callable[[Answers], list[Floats]]  # each has a number for every row
    of_sums: Callable[[Floats], Floats]  # from (terms, cases) to (cases,)
    is_for_classes: bool
    best: float  # 1 for a score, and 0 for an error
    write: Callable[[float], str]
    is_share: bool = False  # it lies between 0 and 1
    follows_threshold: bool = False  # it judges the classes that are answered, not probabilities

    def of(self, answers: Answers) -> float | None:
        """It is None where it means nothing, as R² does for rows of one value."""
        if not len(answers.true):
            return None
        with np.errstate(all="ignore"):
            score = float(self.of_sums(np.sum(self.terms(answers), axis=1, keepdims=True))[0])
        return score if np.isfinite(score) else None

    def text(self, score: float | None) -> str:
        """Every score that a user sees is written here."""
        return "-" if score is None or np.isnan(score) else self.write(score)

    def merit(self, score: float) -> float:
        """Put it on a scale where more is better."""
        return score if self.best else -score


def _each(values: Floats) -> list[Floats]:
    """Give the terms of a mean: the values, and a count of the rows."""
    return [values, np.ones(len(values))]


def _mean(sums: Floats) -> Floats:
    return np.asarray(sums[0] / sums[1])


def _root_mean(sums: Floats) -> Floats:
    return np.asarray(np.sqrt(sums[0].clip(0) / sums[1]))


def _mean_of_ratios(sums: Floats) -> Floats:
    """The sums are a part and a whole for each class. A class with no whole is left out."""
    parts, wholes = sums[0::2], sums[1::2]
    return np.asarray((parts / np.maximum(wholes, 1)).sum(axis=0) / (wholes > 0).sum(axis=0))


def _judged_classes(answers: Answers) -> list[int]:
    count = len(answers.probabilities)
    return [answers.positive] if count == 2 else list(range(count))


def _recall_terms(answers: Answers) -> list[Floats]:
    """recall = found / rows of the class"""
    terms = []
    for number in range(len(answers.probabilities)):
        is_member = 1.0 * (answers.true == number)
        terms += [is_member * (answers.predicted == number), is_member]
    return terms


def _f1_terms(answers: Answers) -> list[Floats]:
    """F1 = 2 found / (rows of the class + predictions of it)"""
    terms = []
    for number in _judged_classes(answers):
        is_member, is_said = 1.0 * (answers.true == number), 1.0 * (answers.predicted == number)
        terms += [2 * is_member * is_said, is_member + is_said]
    return terms


def _f1(sums: Floats) -> Floats:
    return np.nan_to_num(_mean_of_ratios(sums))


def _auc_terms(answers: Answers) -> list[Floats]:
    """AUC is the share of the other rows that a member of the class outranks, on average.

    It is also the share of the members that outrank one of the others. Those rows' terms add up
    to nothing, but they say how far AUC would move without each of them (DeLong and others, 1988).
    """
    terms = []
    for number in _judged_classes(answers):
        chances, is_member = answers.probabilities[number], answers.true == number
        outranked, outranking = np.zeros((2, len(chances)))
        if is_member.any() and not is_member.all():
            members, others = chances[is_member], chances[~is_member]
            outranked[is_member] = _share_below(members, others)
            outranking[~is_member] = 1 - _share_below(others, members) - outranked[is_member].mean()
        terms += [outranked, 1.0 * is_member, outranking, 1.0 * ~is_member]
    return terms


def _share_below(values: Floats, others: Floats) -> Floats:
    """For each value, find the share of the others that are below it. A tie counts as half."""
    ordered = np.sort(others)
    below, not_above = (np.searchsorted(ordered, values, side) for side in ("left", "right"))
    return np.asarray((below + not_above) / 2 / len(others))


def _auc(sums: Floats) -> Floats:
    members, others = sums[1::4], sums[3::4]
    each = sums[0::4] / np.maximum(members, 1) + sums[2::4] / np.maximum(others, 1)
    is_defined = (members > 0) & (others > 0)
    return np.asarray((each * is_defined).sum(axis=0) / is_defined.sum(axis=0)).clip(0, 1)


def of_true_class(probabilities: Floats, true: Floats) -> Floats:
    """Pick from (classes, rows) the probability that each row's own class was given."""
    return probabilities[true.astype(np.int64), np.arange(len(true))]


def _log_loss_terms(answers: Answers) -> list[Floats]:
    return _each(
        -np.log(of_true_class(answers.probabilities, answers.true).clip(LEAST_PROBABILITY))
    )


def _r2_terms(answers: Answers) -> list[Floats]:
    """R² = 1 - squared errors / squared distances from the mean"""
    centred = answers.true - answers.true.mean() if np.ptp(answers.true) else 0 * answers.true
    return [(answers.predicted - answers.true) ** 2, centred**2, *_each(centred)]


def _r2(sums: Floats) -> Floats:
    errors, squares, total, count = sums
    spread = squares - total * (total / count)
    return np.where(spread > 0, np.maximum(1 - errors / spread, -1e300), np.nan)


def _rmsle_terms(answers: Answers) -> list[Floats]:
    """An answer below zero counts as zero."""
    return _each((np.log1p(answers.predicted.clip(0)) - np.log1p(answers.true)) ** 2)


def _accuracy_terms(answers: Answers) -> list[Floats]:
    return _each(1.0 * (answers.predicted == answers.true))


def _squared_errors(answers: Answers) -> list[Floats]:
    return _each((answers.predicted - answers.true) ** 2)


def _absolute_errors(answers: Answers) -> list[Floats]:
    return _each(np.abs(answers.predicted - answers.true))


_share = partial(Metric, is_for_classes=True, best=1, is_share=True, follows_threshold=True)
_error = partial(Metric, is_for_classes=False, best=0, write=amount)

ACCURACY = _share("accuracy", _accuracy_terms, _mean, write=percent)
BALANCED_ACCURACY = _share("balanced accuracy", _recall_terms, _mean_of_ratios, write=percent)
F1 = _share("F1", _f1_terms, _f1, write=decimal)
AUC = _share("AUC", _auc_terms, _auc, write=decimal, follows_threshold=False)
LOG_LOSS = _error("log loss", _log_loss_terms, _mean, is_for_classes=True)
R2 = Metric("R²", _r2_terms, _r2, is_for_classes=False, best=1, write=decimal)
RMSE = _error("RMSE", _squared_errors, _root_mean)
MAE = _error("MAE", _absolute_errors, _mean)
RMSLE = _error("RMSLE", _rmsle_terms, _root_mean)

METRICS = {
    "accuracy": ACCURACY,
    "balanced-accuracy": BALANCED_ACCURACY,
    "f1": F1,
    "auc": AUC,
    "log-loss": LOG_LOSS,
    "r2": R2,
    "rmse": RMSE,
    "mae": MAE,
    "rmsle": RMSLE,
}


def name_of(metric: Metric) -> str:
    return next(name for name, known in METRICS.items() if known is metric)
