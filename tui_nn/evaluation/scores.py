"""How well a predictor does on some rows. Each score is as scikit-learn defines it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints, finite
from tui_nn.data.dataset import Dataset, Predictor
from tui_nn.training.metrics import r_squared

TRAINING, TEST = "training", "test"
LEAST_PROBABILITY = float(np.finfo(float).eps)  # so that one sure mistake has a finite loss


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
    def true(self) -> Floats:
        return self.data.labels[self.rows]

    @cached_property
    def predicted(self) -> Floats:
        return finite(self.predictor.predict(self.data.rows[self.rows]))

    @property
    def score(self) -> float:
        """The accuracy, or R²."""
        if self.data.is_regression:
            return r_squared(self.predicted, self.true)
        return float(self.is_right.mean())

    # For classes.

    @cached_property
    def probabilities(self) -> Floats:
        return self.predictor.probabilities(self.data.rows[self.rows])  # (classes, rows)

    @property
    def is_right(self) -> Bools:
        return np.asarray(self.predicted == self.true)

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

    @cached_property
    def auc(self) -> float | None:
        """With more than two classes, it is the mean of each one's against all the rest."""
        present = np.unique(self.true).astype(int)
        if len(present) < 2:
            return None
        ranked = [1] if len(self.data.classes) == 2 else present.tolist()
        return float(np.mean([roc_auc(self.probabilities[k], self.true == k) for k in ranked]))

    # For values.

    @property
    def errors(self) -> Floats:
        return self.predicted - self.true

    @property
    def rmse(self) -> float:
        return root_mean_square(self.errors)

    @property
    def mae(self) -> float:
        return float(np.abs(self.errors).mean())

    def worst(self, count: int) -> list[int]:
        """List the places among these rows of the largest errors, or of the surest mistakes."""
        if self.data.is_regression:
            order = np.argsort(-np.abs(self.errors), kind="stable")
        else:
            order = np.lexsort((of_true_class(self.probabilities, self.true), self.is_right))
        places: list[int] = order[:count].tolist()
        return places


def _shares(parts: Ints, wholes: Ints) -> list[float | None]:
    pairs = zip(parts.tolist(), wholes.tolist(), strict=True)
    return [part / whole if whole else None for part, whole in pairs]


def root_mean_square(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def of_true_class(probabilities: Floats, true: Floats) -> Floats:
    """Pick from (classes, rows) the probability that each row's own class was given."""
    return probabilities[true.astype(np.int64), np.arange(len(true))]


def log_loss(probabilities: Floats, true: Floats) -> float:
    return float(-np.log(of_true_class(probabilities, true).clip(LEAST_PROBABILITY)).mean())


def roc_auc(scores: Floats, is_positive: Bools) -> float:
    """Return the chance that a positive row scores above a negative one. A tie counts as half."""
    positives, negatives = np.sort(scores[is_positive]), np.sort(scores[~is_positive])
    below = np.searchsorted(negatives, positives, side="left")
    below_or_tied = np.searchsorted(negatives, positives, side="right")
    return float((below + below_or_tied).mean() / 2 / len(negatives))


def recall_and_precision(scores: Scores, thresholds: Floats) -> tuple[Floats, Floats]:
    """Give the second class's at each threshold, with NaN where there is nothing to divide by."""
    second = scores.probabilities[1]

    def count_above(probabilities: Floats) -> Ints:
        return len(probabilities) - np.searchsorted(np.sort(probabilities), thresholds, "right")

    found = count_above(second[scores.true == 1])
    with np.errstate(invalid="ignore"):
        return found / np.sum(scores.true == 1), found / count_above(second)
