"""Is it any good? The test score with its interval, beside guessing and a linear model."""

from dataclasses import dataclass

import numpy as np

from tui_nn.data.dataset import Dataset
from tui_nn.data.giveaways import giveaways
from tui_nn.data.planes import Predictor
from tui_nn.evaluation import intervals
from tui_nn.evaluation.intervals import Interval
from tui_nn.evaluation.linear import LinearModel
from tui_nn.evaluation.scores import Scores, guesses, metric_for, metric_of
from tui_nn.nn.metrics import R2, RMSE, Metric

NEAR_PERFECT, VERY_GOOD = 0.99, 0.95


def can_be_judged(data: Dataset) -> bool:
    return 0 < len(data.training_rows) < len(data)


def linear_score(predictor: Predictor) -> float | None:
    """Score a linear model on the same test rows, at the same threshold. This can take a second."""
    linear = Scores(LinearModel(predictor.data, predictor.threshold), of_test=True)
    return metric_of(predictor).of(linear.answers)


@dataclass(frozen=True)
class Verdict:
    """All of the verdict that is quick to find. Whatever needs fitting again may come later."""

    test: Scores
    metric: Metric
    score: float | None
    interval: Interval | None
    guessing: float | None
    units: int  # how many groups, blocks of time or rows it rests on
    leads: bool  # whether it does better than guessing on these rows
    beats_guessing: bool  # whether that lead is more than chance would give
    is_suspect: bool  # whether it is so good that a column may give the label away
    never_predicted: list[int]  # of the classes that have test rows

    @classmethod
    def of(cls, test: Scores) -> "Verdict":
        data, metric, answers = test.data, metric_of(test.predictor), test.answers
        units, guessed = data.units(test.rows), guesses(data, metric, test.rows)
        score = metric.of(answers)
        # Rows of one value have no R², but their errors can still be set against guessing's.
        rival = RMSE if metric is R2 and score is None else metric
        ours, theirs = rival.of(answers), rival.of(guessed)
        beats_guessing = intervals.is_ahead(rival, answers, guessed, units)
        missed = np.setdiff1d(test.true, test.predicted).tolist() if data.classes else []
        return cls(
            test,
            metric,
            score,
            intervals.interval(metric, answers, units),
            metric.of(guessed),
            int(units.max()) + 1,
            leads=ours is not None and theirs is not None and rival.merit(ours - theirs) > 1e-12,
            beats_guessing=beats_guessing,
            is_suspect=beats_guessing and _is_suspect(test),
            never_predicted=list(map(int, missed)),
        )

    @property
    def conclusion(self) -> str:
        if self.is_suspect:
            return "too good? check the columns"
        if self.beats_guessing:
            return "better than guessing"
        return "may be no better than guessing" if self.leads else "no better than guessing"


def _is_suspect(test: Scores) -> bool:
    """A table's score is near perfect on many rows, or very good where columns tell the label."""
    data = test.data
    if data.inputs.row_is_place or data.lines is None:
        return False
    usual = metric_for("", data)
    if (score := usual.of(test.answers) or 0) < VERY_GOOD:
        return False
    low, _ = intervals.interval(usual, test.answers, data.units(test.rows)) or (0, 1)
    return (score >= NEAR_PERFECT and low >= VERY_GOOD) or bool(giveaways(data).columns)
