"""A trial trains one lane on one split of the points, from start to end, and scores it."""

import math
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset, cached_until_edit
from tui_nn.data.planes import Predictor
from tui_nn.data.splits import By
from tui_nn.errors import UserError
from tui_nn.evaluation.intervals import Interval, interval
from tui_nn.evaluation.scores import Scores, guesses, metric_for, plain_metric
from tui_nn.features.races.classics import Classic, Fitted
from tui_nn.features.races.entries import Entry
from tui_nn.nn.metrics import METRICS, R2, Answers, name_of
from tui_nn.nn.weights import SCHEMES
from tui_nn.runs.jobs import Errand
from tui_nn.settings.settings import Settings
from tui_nn.training.cross_validation import Folds, run_trial
from tui_nn.training.model import Model
from tui_nn.training.penalties import penalty_basis, penalty_for

PICTURED_POINTS = 2000


def later_seed(seed: int, repeat: int) -> int:
    return (seed + repeat) % 2**32


class Resplit(NamedTuple):
    """All the points, with others held out."""

    repeat: int
    fraction: float
    seed: int

    def of(self, data: Dataset) -> Dataset:
        points = data.hold_out(self.fraction, later_seed(self.seed, self.repeat))
        if points.test.sum() < (2 if data.is_regression else 1):  # one value has no R²
            raise UserError(f"{data.name} has too few points to hold out; try --folds.")
        return points


class TrialFold(NamedTuple):
    """The training points alone, with one share of them held out."""

    repeat: int
    number: int
    total: int
    seed: int

    def of(self, data: Dataset) -> Dataset:
        return _fold(self, data)


@cached_until_edit(1)
def _fold(fold: TrialFold, data: Dataset) -> Dataset:
    folds = Folds(data, fold.total, later_seed(fold.seed, fold.repeat))
    if len(folds) < fold.total:
        units = {By.GROUPS: "groups", By.TIME: "times"}.get(data.by, "points")
        raise UserError(
            f"{data.name} has too few different training {units} for {fold.total} folds; "
            "give fewer with --folds."
        )
    return folds[fold.number]


class Result(NamedTuple):
    """How a trial went."""

    score: float | None  # on the points held out; None if it diverged, and NaN if they have none
    seconds: float
    trained_on: int
    tested_on: int
    guessing: float = math.nan
    predictor: Predictor | None = None  # with only enough points for a picture
    interval: Interval | None = None  # of the score, on the dataset's own test points
    plain_score: float | None = None  # accuracy or R², whatever it is judged by


class Trial(NamedTuple):
    """It holds no points, so that it is quick to send to a worker."""

    settings: Settings
    metric: str  # by name, since a worker has its own records
    classic: Classic | None
    start: Floats | None  # given weights; others are drawn anew
    chooses_penalty: bool
    split: Resplit | TrialFold | None  # None is the dataset's own
    is_pictured: bool

    def run(self, data: Dataset) -> Result:
        points = self.split.of(data) if self.split else data
        seed = later_seed(self.settings.seed, self.split.repeat if self.split else 0)
        settings = replace(self.settings, seed=seed)
        if self.classic:
            fitted = self.classic._replace(settings=settings).fitted(points)
            return self._result(fitted, fitted.seconds)
        if self.chooses_penalty:
            l2, input_l1, _ = penalty_for(settings, points)
            settings = replace(settings, l2=l2, input_l1=input_l1)
        size = settings.network(points).parameter_count
        if self.start is not None and len(self.start) != size:
            raise UserError("The given weights do not fit the words of every split.")
        started = perf_counter()
        trained = run_trial(settings, points, self.start)
        seconds = perf_counter() - started
        return self._result(trained.model, seconds) if trained else Result(None, seconds, 0, 0)

    def _result(self, model: Model | Fitted, seconds: float) -> Result:
        data, metric, test = model.data, METRICS[self.metric], Scores(model, of_test=True)
        score, guessing = (
            self._score(answers, data)
            for answers in (test.answers, guesses(data, metric, test.rows))
        )
        picture = replace(model, data=for_pictures(data)) if self.is_pictured else None
        ends = None if self.split else interval(metric, test.answers, data.units(test.rows))
        sizes, plain_score = (
            (len(data.training_rows), len(test.rows)),
            plain_metric(data).of(test.answers),
        )
        return Result(score, seconds, *sizes, guessing, picture, ends, plain_score)

    def _score(self, answers: Answers, data: Dataset) -> float:
        metric = METRICS[self.metric]
        if metric is R2 and isinstance(self.split, TrialFold):
            return _share_of_r_squared(answers, data.labels)
        return math.nan if (score := metric.of(answers)) is None else score


def _share_of_r_squared(answers: Answers, all_labels: Floats) -> float:
    """A small fold's own variance would be wild, so its error is set against that of all."""
    with np.errstate(over="ignore"):
        error = float(np.mean((answers.predicted - answers.true) ** 2))
    variance = float(all_labels.var())
    return max(1 - error / variance, -1e300) if variance else 0.0


@cached_until_edit(1)
def for_pictures(data: Dataset) -> Dataset:
    """Keep as many points as a small picture can show."""
    if len(data) <= PICTURED_POINTS:
        return data
    return data.take(np.random.default_rng(0).permutation(len(data))[:PICTURED_POINTS])


def trial_errand(
    entry: Entry, split: Resplit | TrialFold | None, data: Dataset, is_pictured: bool
) -> Errand:
    """Each new split chooses its own penalty, or one split's test points would help another's."""
    run = entry.run
    start = None if run.settings.init in SCHEMES else run.start
    chooses_penalty = run.chooses_penalty and isinstance(split, Resplit)
    metric = name_of(metric_for(run.settings.metric, data))
    trial = Trial(run.settings, metric, entry.classic, start, chooses_penalty, split, is_pictured)
    return (
        entry.classic.errand(trial.run, data) if entry.classic else Errand(run.settings, trial.run)
    )


def penalty_errand(entry: Entry) -> Errand:
    settings = penalty_basis(entry.run.settings)
    return Errand(settings, partial(penalty_for, settings))
