"""The whole report on a predictor. Each figure is worked out once, when it is first wanted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset
from tui_nn.data.giveaways import giveaways
from tui_nn.data.planes import Predictor
from tui_nn.data.splits import By
from tui_nn.errors import UserError
from tui_nn.evaluation.importance import (
    ColumnEffect,
    Importance,
    effect_of,
    importance,
    measure_for,
)
from tui_nn.evaluation.retraining import fold_answers, random_split_score
from tui_nn.evaluation.scores import Scores, best_threshold, is_lopsided, metric_of
from tui_nn.evaluation.verdict import Verdict, can_be_judged, linear_score
from tui_nn.nn.metrics import ACCURACY, BALANCED_ACCURACY, F1, METRICS, name_of
from tui_nn.runs.run import Run
from tui_nn.settings.settings import metrics_for
from tui_nn.settings.sources import Source
from tui_nn.training.model import as_network
from tui_nn.views.report import sentences as say
from tui_nn.views.report.sentences import Sentence

MAIN_COLUMNS = 6
WORST_ROWS = 10
Json = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Report:
    """The command line, Python, the app and the HTML page all read this."""

    predictor: Predictor
    source: Source | None = None  # of its points
    chooses_penalty: bool = False  # whether cross-validation chose its L2

    @classmethod
    def of(cls, source: Source, run: Run) -> "Report":
        if run.is_empty:
            raise UserError(f"{run.data.name} has no training points to report on; add some.")
        model = replace(run.model, settings=replace(run.settings, epochs=run.epoch))
        return cls(model, source, run.chooses_penalty)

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

    @cached_property
    def effects(self) -> list[ColumnEffect]:
        """Which way each of the main columns moves the answer."""
        if self.importance is None:
            return []
        shares = zip(self.importance.rises, self.importance.shares, strict=True)
        main = [name for name, share in shares if share > 0.02][:MAIN_COLUMNS]
        return list(filter(None, (effect_of(self.predictor, name) for name in main)))

    @cached_property
    def random_score(self) -> float | None:
        """What a random split would have claimed, where subjects or the future were held out."""
        return random_split_score(self.predictor, metric_of(self.predictor), self.chooses_penalty)

    @property
    def needs_threshold(self) -> bool:
        """Say whether even odds are likely to be the wrong threshold."""
        is_asked = metric_of(self.predictor) in (F1, BALANCED_ACCURACY)
        return len(self.data.classes) == 2 and (is_asked or is_lopsided(self.data))

    @cached_property
    def suggested_threshold(self) -> float | None:
        answers = fold_answers(self.predictor) if self.needs_threshold else None
        return None if answers is None else best_threshold(answers, metric_of(self.predictor))

    @cached_property
    def sentences(self) -> list[Sentence]:
        """The verdict: the score, what it was measured on, and what to make of it."""
        if (verdict := self.verdict) is None:
            return [Sentence(say.NO_TEST_ROWS)]
        words = [say.on_errors(verdict.test)] if self.data.is_regression else []
        words.append(say.on_score(verdict, self.linear))
        if self.predictor.split_by in (By.GROUPS, By.TIME):
            words += say.on_split(verdict, self.random_score)
        words += say.on_doubtful_split(verdict.test)
        if verdict.is_suspect:
            is_named = bool(giveaways(self.data).columns)
            words.append(say.on_suspicion(verdict, None if is_named else self.importance))
        elif verdict.score is not None or self.data.is_regression:
            words.append(say.on_guessing(verdict, self.predictor.noun))
        if is_lopsided(self.data) and verdict.metric is not ACCURACY:
            words.append(say.on_rare_class(verdict))
        if self.needs_threshold and np.ptp(verdict.test.true):
            words += say.on_threshold(verdict.test, self.suggested_threshold)
        elif verdict.never_predicted:
            words.append(say.on_never_predicted(verdict))
        return words

    @property
    def verdict_texts(self) -> list[str]:
        return [sentence.text for sentence in self.sentences]

    def split_json(self) -> Json:
        by, grouping = self.predictor.split_by, self.data.grouping
        account = self.source and self.source.account
        if by is By.OWN:
            return {"by": str(by), "column": account and account.split_column}
        return {"by": str(by), "column": grouping and grouping.column}

    @property
    def note_on_loss(self) -> str:
        """Say what a regression's loss is, for wherever it is shown beside the verdict."""
        model = as_network(self.predictor)
        if model is not None and model.settings.standardize and self.data.is_regression:
            return "The loss is the mean squared error of the standardized label."
        return ""

    def verdict_json(self) -> Json | None:
        if (verdict := self.verdict) is None:
            return None
        return {
            "measure": name_of(verdict.metric),
            "score": verdict.score,
            "interval": None if verdict.interval is None else list(verdict.interval),
            "guessing": verdict.guessing,
            "linear": self.linear,
            "beats_guessing": verdict.beats_guessing,
            "never_predicted": [self.data.classes[index] for index in verdict.never_predicted],
            "random_split": self.random_score,
            "suggested_threshold": self.suggested_threshold,
            "giveaways": list(giveaways(self.data).columns),
            "sentences": self.verdict_texts,
        }

    def as_json(self) -> Json:
        """The figures at the top are the test rows' own, and None wherever they do not apply."""
        data, test, judged = self.data, self.test, self.judged
        has_threshold, values = len(data.classes) == 2, test if data.is_regression else None
        return {
            "label": data.label,
            "classes": list(data.classes),
            "threshold": self.predictor.threshold if has_threshold else None,
            "positive_class": data.classes[1] if has_threshold else None,
            "split": self.split_json(),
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
    """Give every metric that suits the labels, under its name with _ for -."""
    suitable = metrics_for(scores.data) if scores else []
    figures: Json = {"rows": len(scores.rows) if scores else 0}
    for name, metric in METRICS.items():
        figures[name.replace("-", "_")] = (
            metric.of(scores.answers) if scores and name in suitable else None
        )
    if scores is None or scores.data.is_regression:
        return figures | dict.fromkeys(("confusion", "recall", "precision"))
    return figures | {
        "confusion": scores.confusion.tolist(),
        "recall": dict(zip(scores.data.classes, scores.recall, strict=True)),
        "precision": dict(zip(scores.data.classes, scores.precision, strict=True)),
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
        "probability": float(scores.answers.probabilities[int(true), place]),
    }
