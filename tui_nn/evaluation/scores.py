"""How well a predictor does on some rows, which measure suits them, and what a threshold trades."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints, finite
from tui_nn.data.dataset import Dataset, cached_until_edit
from tui_nn.data.planes import Predictor
from tui_nn.nn.metrics import (
    ACCURACY,
    AUC,
    BALANCED_ACCURACY,
    F1,
    METRICS,
    R2,
    Answers,
    Metric,
    of_true_class,
)
from tui_nn.nn.readouts import EVEN_ODDS
from tui_nn.settings.overrides import OPTIONS

TRAINING, TEST = "training", "test"
LOPSIDED = 0.85  # where one class has this share of the rows, accuracy hides the others
STEPS = np.array(OPTIONS["threshold"].steps.split(), float)


def plain_metric(data: Dataset) -> Metric:
    """Give the one that a run's curve shows."""
    return R2 if data.is_regression else ACCURACY


def class_shares(data: Dataset) -> Floats:
    counts = np.bincount(data.class_indices[data.training_rows], minlength=len(data.classes))
    return np.asarray(counts / max(counts.sum(), 1))


def is_lopsided(data: Dataset) -> bool:
    return bool(data.classes) and LOPSIDED <= class_shares(data).max() < 1


def positive_class(data: Dataset) -> int:
    """Of two classes, the one that is looked for is the second, unless the first is rare."""
    return int(class_shares(data).argmin()) if is_lopsided(data) and len(data.classes) == 2 else 1


def metric_for(choice: str, data: Dataset) -> Metric:
    """Give the one that was chosen, or else AUC where a class is rare and there are rows of it."""
    if choice in METRICS:
        return METRICS[choice]
    judged = data.labels[data.test] if data.test.any() else data.labels
    return AUC if is_lopsided(data) and np.ptp(judged) else plain_metric(data)


def metric_of(predictor: Predictor) -> Metric:
    return metric_for(predictor.metric_name, predictor.data)


def answers_of(predictor: Predictor, rows: Ints) -> Answers:
    data, inputs = predictor.data, predictor.data.rows[rows]
    probabilities = predictor.probabilities(inputs) if data.classes else np.zeros((0, len(rows)))
    predicted = finite(predictor.predict(inputs))
    return Answers(data.labels[rows], predicted, probabilities, positive_class(data))


def guesses(data: Dataset, metric: Metric, rows: Ints) -> Answers:
    """Answer without a look at the inputs. Each class gets its share of the training rows."""
    return _always(_best_guess(data, metric), data, rows)


def _always(answer: float, data: Dataset, rows: Ints) -> Answers:
    shares = class_shares(data) if data.classes else np.zeros(0)
    probabilities = np.broadcast_to(shares[:, None], (len(shares), len(rows)))
    return Answers(
        data.labels[rows], np.full(len(rows), answer), probabilities, positive_class(data)
    )


@cached_until_edit(4)
def _best_guess(data: Dataset, metric: Metric) -> float:
    """Find the one answer that does best on the training rows, such as their commonest class."""
    rows, labels = data.training_rows, data.labels[data.training_rows]
    if data.classes:
        options = np.argsort(-class_shares(data), kind="stable").tolist()
    else:
        options = [labels.mean(), np.median(labels), np.expm1(np.log1p(labels.clip(0)).mean())]
    if metric is plain_metric(data):
        return float(options[0])
    scores = [metric.merit(metric.of(_always(answer, data, rows)) or 0) for answer in options]
    return float(options[scores.index(max(scores))])


@dataclass(frozen=True, eq=False)
class Scores:
    """A predictor's answers for its training rows or its test rows, set against their labels."""

    predictor: Predictor
    of_test: bool

    @property
    def data(self) -> Dataset:
        return self.predictor.data

    @property
    def name(self) -> str:
        return TEST if self.of_test else TRAINING

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.data.test == self.of_test)

    @cached_property
    def answers(self) -> Answers:
        return answers_of(self.predictor, self.rows)

    @property
    def true(self) -> Floats:
        return self.answers.true

    @property
    def predicted(self) -> Floats:
        return self.answers.predicted

    @property
    def is_right(self) -> Bools:
        return np.asarray(self.predicted == self.true)

    def text(self, metric: Metric) -> str:
        return metric.text(metric.of(self.answers))

    @cached_property
    def auc(self) -> float | None:
        return AUC.of(self.answers) if len(self.rows) else None

    @cached_property
    def confusion(self) -> Ints:
        """Count the rows of each true class, down, that are given each class, across."""
        count = len(self.data.classes)
        pairs = (self.true * count + self.predicted).astype(np.int64)
        return np.bincount(pairs, minlength=count * count).reshape(count, count)

    @property
    def recall(self) -> list[float | None]:
        """The share of each class that is found. It is None for a class that has no rows."""
        return _shares(self.confusion.diagonal(), self.confusion.sum(axis=1))

    @property
    def precision(self) -> list[float | None]:
        """The share of each class's predictions that are right. It is None if there are none."""
        return _shares(self.confusion.diagonal(), self.confusion.sum(axis=0))

    def worst(self, count: int) -> list[int]:
        """List the places among these rows of the largest errors, or of the surest mistakes."""
        if self.data.is_regression:
            order = np.argsort(-np.abs(self.predicted - self.true), kind="stable")
        else:
            order = np.lexsort(
                (of_true_class(self.answers.probabilities, self.true), self.is_right)
            )
        places: list[int] = order[:count].tolist()
        return places


def _shares(parts: Ints, wholes: Ints) -> list[float | None]:
    pairs = zip(parts.tolist(), wholes.tolist(), strict=True)
    return [part / whole if whole else None for part, whole in pairs]


class Trade(NamedTuple):
    """Of the class that is looked for, at each threshold. With nothing to count, one is NaN."""

    recall: Floats
    precision: Floats
    false_alarms: Floats  # the share of the other class that is taken for it


def trade(answers: Answers, thresholds: Floats) -> Trade:
    def count_said(probabilities: Floats) -> Floats:
        not_above = np.searchsorted(np.sort(probabilities), thresholds, "right")
        return np.asarray(len(probabilities) - not_above if answers.positive else not_above, float)

    second, is_member = answers.probabilities[1], answers.true == answers.positive
    found, mistaken = count_said(second[is_member]), count_said(second[~is_member])
    with np.errstate(invalid="ignore"):
        return Trade(
            found / is_member.sum(), found / (found + mistaken), mistaken / (~is_member).sum()
        )


def best_threshold(answers: Answers, metric: Metric) -> float:
    """Choose by F1 if that is the metric, and otherwise by the mean of the two recalls."""
    metric = F1 if metric is F1 else BALANCED_ACCURACY

    def merit(threshold: float) -> tuple[float, float]:
        said = 1.0 * (answers.probabilities[1] > threshold)
        return metric.of(answers._replace(predicted=said)) or 0, -abs(threshold - EVEN_ODDS)

    return float(max(STEPS, key=merit))
