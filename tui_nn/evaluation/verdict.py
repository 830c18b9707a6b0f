"""Is it any good? The test score with its interval, beside guessing and a linear model."""

from dataclasses import dataclass

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset, Predictor, threshold_of
from tui_nn.evaluation import intervals
from tui_nn.evaluation.intervals import Interval
from tui_nn.evaluation.linear import LinearModel, fitted_rows
from tui_nn.evaluation.scores import Scores, root_mean_square
from tui_nn.nn.readouts import EVEN_ODDS
from tui_nn.text import amount, count, listing, shortened
from tui_nn.training.metrics import r_squared

NO_TEST_ROWS = "No rows are held out, so there is no test score."


def can_be_judged(data: Dataset) -> bool:
    return 0 < len(data.training_rows) < len(data)


def guess_for(data: Dataset) -> float:
    """Answer without a look at the inputs: the training rows' commonest class, or their mean."""
    if data.is_regression:
        return float(data.labels[data.training_rows].mean())
    return float(np.bincount(data.class_indices[data.training_rows]).argmax())


def linear_score(predictor: Predictor) -> float | None:
    """Score a linear model on the same test rows, at the same threshold. This can take a second."""
    linear = Scores(LinearModel(predictor.data, threshold_of(predictor)), of_test=True)
    return linear.score if has_score(linear) else None


def has_score(scores: Scores) -> bool:
    """R² means nothing unless the values differ."""
    return bool(scores.data.classes) or bool(np.ptp(scores.true))


@dataclass(frozen=True)
class Verdict:
    """All of the verdict that is quick to find. The linear model's score may come later."""

    test: Scores
    score: float | None
    interval: Interval | None
    guessing: float | None
    leads: bool  # whether it does better than guessing on these rows
    beats_guessing: bool  # whether that lead is more than chance would give
    never_predicted: list[int]  # of the classes that have test rows

    @classmethod
    def of(cls, test: Scores) -> "Verdict":
        guesses = np.full(len(test.rows), guess_for(test.data))
        return (cls._of_values if test.data.is_regression else cls._of_classes)(test, guesses)

    @classmethod
    def _of_classes(cls, test: Scores, guesses: Floats) -> "Verdict":
        is_guessed = guesses == test.true
        guessing = float(is_guessed.mean())
        return cls(
            test,
            test.score,
            intervals.wilson(int(test.is_right.sum()), len(test.rows)),
            guessing,
            leads=test.score > guessing,
            beats_guessing=intervals.wins_beyond_chance(test.is_right, is_guessed),
            never_predicted=np.setdiff1d(test.true, test.predicted).astype(int).tolist(),
        )

    @classmethod
    def _of_values(cls, test: Scores, guesses: Floats) -> "Verdict":
        ratio, is_scored = intervals.error_ratio(test.errors, guesses - test.true), has_score(test)
        return cls(
            test,
            test.score if is_scored else None,
            intervals.r_squared_interval(test.predicted, test.true) if is_scored else None,
            r_squared(guesses, test.true) if is_scored else None,
            leads=test.rmse < root_mean_square(guesses - test.true),
            beats_guessing=ratio is not None and ratio[1] < 1,
            never_predicted=[],
        )

    @property
    def conclusion(self) -> str:
        if self.beats_guessing:
            return "better than guessing"
        return "may be no better than guessing" if self.leads else "no better than guessing"

    def sentences(self, linear: float | None, learner: str) -> list[str]:
        """Put the verdict into words. The `learner` is a noun, such as "network"."""
        praise = [f"The {learner} is better than guessing on the same rows."] * self.beats_guessing
        return [*self._on_errors(), self._on_scores(linear), *praise, *self.warnings(learner)]

    def warnings(self, learner: str) -> list[str]:
        data, rows, sentences = self.test.data, count(len(self.test.rows), "test row"), []
        if self.leads and not self.beats_guessing:
            doubt = f"on {rows}, its lead could be chance"
            sentences.append(f"The {learner} may be no better than guessing: {doubt}.")
        elif not self.leads:
            measure = "By accuracy, the" if data.classes else "The"
            sentences.append(f"{measure} {learner} is no better than guessing.")
        if self.never_predicted:
            names = listing(shortened(data.classes[index]) for index in self.never_predicted)
            advice = ""
            if len(data.classes) == 2:
                advice = f"; try a {'lower' if self.never_predicted[0] else 'higher'} threshold"
            noun = "class" if len(self.never_predicted) == 1 else "classes"
            sentences.append(f"It never predicts the {noun} {names} on the test rows{advice}.")
        return sentences

    def _on_errors(self) -> list[str]:
        test = self.test
        if test.data.classes:
            return []
        errors = f"Test RMSE {amount(test.rmse)} and MAE {amount(test.mae)}"
        return [f"{errors}, in the units of {shortened(test.data.label)}."]

    def _on_scores(self, linear: float | None) -> str:
        data, threshold = self.test.data, threshold_of(self.test.predictor)
        if self.score is None:
            return "There is no test R², which needs test rows with different values."
        own = f"Test {'accuracy' if data.classes else 'R²'} {as_score(data, self.score)}"
        own += f" at threshold {threshold:g}" * (threshold != EVEN_ODDS)
        own += f" on {count(len(self.test.rows), 'row')}"
        if self.interval is not None:
            low, high = (as_score(data, end) for end in self.interval)
            own += f" (95% interval {low} to {high})"
        elif len(self.test.rows) < intervals.FEWEST_ROWS:
            own += " (too few for an interval)"
        others = f"guessing scores {as_score(data, self.guessing)}, "
        others += f"and a linear model {as_score(data, linear)}"
        if (fitted := len(fitted_rows(data))) < len(data.training_rows):
            others += f", fitted to {fitted:,} of the training rows"
        return f"{own}; {others}."


def as_score(data: Dataset, score: float | None) -> str:
    return as_percent(score) if data.classes else as_decimal(score)


def as_percent(share: float | None) -> str:
    """Never 100% for less than all."""
    return "-" if share is None else "100%" if share >= 1 else f"{min(share, 0.999):.1%}"


def as_decimal(score: float | None) -> str:
    if score is None:
        return "-"
    return f"{round(score, 3) + 0.0:.3f}" if score > -10 else f"{score:.3g}"
