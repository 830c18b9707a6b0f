"""A trial trains one lane on one split of the points, from start to end, and scores it."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Stream
from tui_nn.data.dataset import Dataset, Predictor
from tui_nn.errors import UserError
from tui_nn.evaluation.intervals import Interval
from tui_nn.evaluation.scores import Scores
from tui_nn.evaluation.verdict import Verdict
from tui_nn.features.races.classics import Classic, Fitted
from tui_nn.features.races.entries import Entry
from tui_nn.nn.weights import SCHEMES
from tui_nn.runs.cross_validation import deal_folds, penalty_for
from tui_nn.runs.jobs import Errand, Segment, train
from tui_nn.settings.settings import Settings
from tui_nn.settings.sources import starting_parameters
from tui_nn.training.metrics import score_of
from tui_nn.training.model import Model
from tui_nn.training.state import Position, State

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


class Fold(NamedTuple):
    """The training points alone, with one share of them held out."""

    repeat: int
    number: int
    total: int
    seed: int

    def of(self, data: Dataset) -> Dataset:
        return _fold(self, data)


@lru_cache(maxsize=1)
def _fold(fold: Fold, data: Dataset) -> Dataset:
    random = Stream.SPLIT.generator(later_seed(fold.seed, fold.repeat))
    folds = deal_folds(data, random.permutation(len(data.training_rows)), fold.total)
    if len(folds) < fold.total:
        raise UserError(
            f"{data.name} has too few different training points for {fold.total} folds; "
            "give fewer with --folds."
        )
    points = folds[fold.number]
    return points.with_test_points(points.test)  # so that its scales do not see them either


class Result(NamedTuple):
    """How a trial went."""

    score: float | None  # on the points that were held out; None if it diverged
    seconds: float
    trained_on: int
    tested_on: int
    predictor: Predictor | None = None  # with only enough points for a picture
    interval: Interval | None = None  # of the score, on the dataset's own test points


class Trial(NamedTuple):
    """It holds no points, so that it is quick to send to a worker."""

    settings: Settings
    classic: Classic | None
    start: Floats | None  # given weights; others are drawn anew
    chooses_penalty: bool
    split: Resplit | Fold | None  # None is the dataset's own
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
        start = starting_parameters(settings, points) if self.start is None else self.start
        if len(start) != settings.network(points).parameter_count:
            raise UserError("The given weights do not fit the words of every split.")
        whole_run = Segment(settings, State.start(start), Position(settings.epochs), charted=False)
        progress = train(points, whole_run)
        if progress.diverged:
            return Result(None, progress.seconds, 0, 0)
        return self._result(Model(settings, points, progress.state.parameters), progress.seconds)

    def _result(self, model: Model | Fitted, seconds: float) -> Result:
        data = model.data
        rows, true = data.rows[data.test], data.labels[data.test]
        with np.errstate(all="ignore"):
            answers = model.predict(rows)
            score = score_of(answers, true, data.is_regression)
            if data.is_regression and isinstance(self.split, Fold):
                score = _share_of_r_squared(answers, true, data.labels)
        picture = replace(model, data=for_pictures(data)) if self.is_pictured else None
        interval = None if self.split else Verdict.of(Scores(model, of_test=True)).interval
        return Result(score, seconds, len(data) - len(true), len(true), picture, interval)


def _share_of_r_squared(answers: Floats, true: Floats, all_labels: Floats) -> float:
    """A small fold's own variance would be wild, so its error is set against that of all."""
    error, variance = float(np.mean((answers - true) ** 2)), float(all_labels.var())
    return max(1 - error / variance, -1e300) if variance else 0.0


@lru_cache(maxsize=1)
def for_pictures(data: Dataset) -> Dataset:
    """Keep as many points as a small picture can show."""
    if len(data) <= PICTURED_POINTS:
        return data
    return data.take(np.random.default_rng(0).permutation(len(data))[:PICTURED_POINTS])


def trial_errand(
    entry: Entry, split: Resplit | Fold | None, data: Dataset, is_pictured: bool
) -> Errand:
    """Each new split chooses its own penalty, or one split's test points would help another's."""
    run = entry.run
    start = None if run.settings.init in SCHEMES else run.start
    chooses_penalty = run.chooses_penalty and isinstance(split, Resplit)
    trial = Trial(run.settings, entry.classic, start, chooses_penalty, split, is_pictured)
    return (
        entry.classic.errand(trial.run, data) if entry.classic else Errand(run.settings, trial.run)
    )


def penalty_errand(entry: Entry) -> Errand:
    settings = replace(entry.run.settings, engine="numpy")
    return Errand(settings, partial(penalty_for, settings))
