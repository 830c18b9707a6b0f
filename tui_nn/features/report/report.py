"""The whole report on a predictor. Each figure is worked out once, when it is first wanted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset, Predictor, threshold_of
from tui_nn.errors import UserError
from tui_nn.evaluation.importance import Importance, importance, measure_for
from tui_nn.evaluation.scores import Scores
from tui_nn.evaluation.verdict import (
    NO_TEST_ROWS,
    Verdict,
    can_be_judged,
    has_score,
    linear_score,
)
from tui_nn.runs.run import Run
from tui_nn.settings.sources import Source
from tui_nn.training.model import Model

WORST_ROWS = 10
Json = dict[str, Any]
_FIGURES = ("accuracy", "confusion", "recall", "precision", "auc", "r2", "rmse", "mae")


@dataclass(frozen=True, eq=False)
class Report:
    """The command line, Python, the app and the HTML page all read this."""

    predictor: Predictor
    source: Source | None = None  # of its points

    @classmethod
    def of(cls, source: Source, run: Run) -> "Report":
        if run.is_empty:
            raise UserError(f"{run.data.name} has no training points to report on; add some.")
        return cls(run.model, source)

    @property
    def data(self) -> Dataset:
        return self.predictor.data

    @cached_property
    def training(self) -> Scores:
        return Scores(self.predictor, of_test=False)

    @cached_property
    def test(self) -> Scores | None:
        return Scores(self.predictor, of_test=True) if can_be_judged(self.data) else None

    @property
    def judged(self) -> Scores:
        """The rows to look at closely: the test rows, if there are any."""
        return self.test or self.training

    @cached_property
    def verdict(self) -> Verdict | None:
        return None if self.test is None else Verdict.of(self.test)

    @cached_property
    def linear(self) -> float | None:
        return None if self.test is None else linear_score(self.predictor)

    @cached_property
    def importance(self) -> Importance | None:
        return None if self.test is None else importance(self.predictor, self._unprojected)

    @property
    def _unprojected(self) -> Floats | None:
        """The columns behind principal components, unless an edit has parted the rows from them."""
        values = self.source.unprojected if self.source else None
        if values is None or len(values) != len(self.data):
            return None
        return values if np.allclose(self.data.inputs.as_rows(values), self.data.rows) else None

    @property
    def sentences(self) -> list[str]:
        """The verdict in words."""
        if self.verdict is None:
            return [NO_TEST_ROWS]
        return self.verdict.sentences(self.linear, self.learner)

    @property
    def learner(self) -> str:
        return "network" if isinstance(self.predictor, Model) else "model"

    @property
    def note_on_loss(self) -> str:
        """Say what a regression's loss is, for wherever it is shown beside the verdict."""
        model = self.predictor
        if isinstance(model, Model) and model.settings.standardize and self.data.is_regression:
            return "The loss is the mean squared error of the standardized label."
        return ""

    def verdict_json(self) -> Json | None:
        if (verdict := self.verdict) is None:
            return None
        return {
            "measure": "accuracy" if self.data.classes else "r2",
            "score": verdict.score,
            "interval": None if verdict.interval is None else list(verdict.interval),
            "guessing": verdict.guessing,
            "linear": self.linear,
            "beats_guessing": verdict.beats_guessing,
            "never_predicted": [self.data.classes[index] for index in verdict.never_predicted],
            "sentences": self.sentences,
        }

    def as_json(self) -> Json:
        """The figures at the top are the test rows' own, and None wherever they do not apply."""
        data, test, judged = self.data, self.test, self.judged
        has_threshold, values = len(data.classes) == 2, test if data.is_regression else None
        return {
            "label": data.label,
            "classes": list(data.classes),
            "threshold": threshold_of(self.predictor) if has_threshold else None,
            "positive_class": data.classes[1] if has_threshold else None,
            "verdict": self.verdict_json(),
            **_figures(test),
            "true": None if values is None else values.true.tolist(),
            "predicted": None if values is None else values.predicted.tolist(),
            "importance": self.importance.rises if self.importance else {},
            "importance_measure": measure_for(data),
            "worst": [worst_row(judged, place) for place in judged.worst(WORST_ROWS)],
            "training": _figures(self.training),
        }


def _figures(scores: Scores | None) -> Json:
    blank: Json = {"rows": 0 if scores is None else len(scores.rows), **dict.fromkeys(_FIGURES)}
    if scores is None:
        return blank
    if scores.data.is_regression:
        r2 = scores.score if has_score(scores) else None
        return blank | {"r2": r2, "rmse": scores.rmse, "mae": scores.mae}
    return blank | {
        "accuracy": scores.score,
        "confusion": scores.confusion.tolist(),
        "recall": dict(zip(scores.data.classes, scores.recall, strict=True)),
        "precision": dict(zip(scores.data.classes, scores.precision, strict=True)),
        "auc": scores.auc,
    }


def worst_row(scores: Scores, place: int) -> Json:
    data, row = scores.data, int(scores.rows[place])
    true, predicted = float(scores.true[place]), float(scores.predicted[place])
    where = {
        "point": row + 1,
        "line": data.line_of(row) or None,
        "id": data.id_of(row) or None,
        "test": scores.of_test,
    }
    if data.is_regression:
        return where | {"true": true, "predicted": predicted, "error": predicted - true}
    return where | {
        "true": data.classes[int(true)],
        "predicted": data.classes[int(predicted)],
        "probability": float(scores.probabilities[int(true), place]),
    }
