"""The classic kinds of model, from scikit-learn. Each is given the same inputs as the network."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.dataset import MAX_POINTS, Dataset
from tui_nn.errors import UserError
from tui_nn.evaluation.scores import Scores
from tui_nn.nn.metrics import LOG_LOSS, METRICS, Answers
from tui_nn.nn.readouts import softmax
from tui_nn.runs.jobs import Errand
from tui_nn.settings.settings import Settings
from tui_nn.training.model import EncodedPredictor, Encoding

NO_SKLEARN = "Other kinds of model need scikit-learn; get it with pip install 'tui-nn[sklearn]'."
QUICK_POINTS = 2000  # on so few, any of them is fitted in a moment
Estimator = Any


def _knn(k: int, data: Dataset, seed: int) -> Estimator:
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

    kind = KNeighborsRegressor if data.is_regression else KNeighborsClassifier
    return kind(min(k, len(data.training_rows)))


def _linear(c: float, data: Dataset, seed: int) -> Estimator:
    from sklearn.linear_model import LogisticRegression, Ridge

    if data.is_regression:
        return Ridge(alpha=1 / c)
    if "alpha" in LogisticRegression().get_params():  # in place of C, from scikit-learn 1.10
        return LogisticRegression(alpha=1 / c, max_iter=1000)
    return LogisticRegression(C=c, max_iter=1000)


def _tree(depth: int | None, data: Dataset, seed: int) -> Estimator:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    kind = DecisionTreeRegressor if data.is_regression else DecisionTreeClassifier
    return kind(max_depth=depth, random_state=seed)


def _forest(depth: int | None, data: Dataset, seed: int) -> Estimator:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestRegressor if data.is_regression else RandomForestClassifier
    return kind(max_depth=depth, random_state=seed)


def _boosting(depth: int | None, data: Dataset, seed: int) -> Estimator:
    """It does not stop early, as that would hold out rows at random, whatever their groups."""
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    kind = HistGradientBoostingRegressor if data.is_regression else HistGradientBoostingClassifier
    return kind(max_depth=depth, early_stopping=False, random_state=seed)


def _svm(c: float, data: Dataset, seed: int) -> Estimator:
    from sklearn.svm import SVC, SVR

    return SVR(C=c) if data.is_regression else SVC(C=c, break_ties=True)


class ModelKind(NamedTuple):
    """A kind of model, and its one setting."""

    make: Callable[[Any, Dataset, int], Estimator]
    setting: str
    usual: float | None
    most_points: int = MAX_POINTS
    is_baseline: bool = False  # every verdict quotes it


KINDS = {
    "knn": ModelKind(_knn, "k", 5),
    "linear": ModelKind(_linear, "c", 1.0, is_baseline=True),
    "tree": ModelKind(_tree, "depth", None),
    "forest": ModelKind(_forest, "depth", None),
    "boosting": ModelKind(_boosting, "depth", None),
    "svm": ModelKind(
        _svm, "c", 1.0, most_points=50_000
    ),  # its time grows as their square, or faster
}


def has_sklearn() -> bool:
    return find_spec("sklearn") is not None


class Fit(NamedTuple):
    """What a worker sends back. It leaves out the points, which may be many."""

    estimator: Estimator
    training: Answers
    test: Answers
    seconds: float


class Classic(NamedTuple):
    """A model that is yet to be fitted. Of the settings, it heeds only a few."""

    kind: str
    value: float | None  # of the kind's setting
    settings: Settings

    def check_against(self, data: Dataset) -> None:
        if not has_sklearn():
            raise UserError(NO_SKLEARN)
        if self.kind == "svm" and METRICS.get(self.settings.metric) is LOG_LOSS:
            raise UserError("svm gives no probabilities, so it has no log loss; try --metric auc.")
        if len(data.training_rows) > (most := KINDS[self.kind].most_points):
            raise UserError(
                f"{self.kind} takes up to {most:,} training points, and {data.name} has "
                f"{len(data.training_rows):,}; try forest."
            )

    def errand(self, work: Callable[[Dataset], object], data: Dataset) -> Errand:
        return Errand(Settings(), work, is_one_long_call=len(data) > QUICK_POINTS)

    def fitted(self, data: Dataset) -> "Fitted":
        try:
            estimator = KINDS[self.kind].make(self.value, data, self.settings.seed)
            from sklearn.dummy import DummyClassifier
        except ImportError:
            raise UserError(NO_SKLEARN) from None
        inputs, targets = Encoding(self.settings, data).examples(data.training_rows)
        labels = targets[:, 0] if data.is_regression else data.class_indices[data.training_rows]
        if data.classes and not np.ptp(labels):  # with one class, there is nothing to learn
            estimator = DummyClassifier()
        with warnings.catch_warnings(action="ignore"):
            started = perf_counter()
            try:
                estimator.fit(inputs, labels)
            except ValueError as error:
                raise UserError(f"{self.kind} failed: {str(error).splitlines()[0]}") from None
        return Fitted(self.settings, data, estimator, perf_counter() - started)

    def fit(self, data: Dataset) -> Fit:
        model = self.fitted(data)
        training, test = (Scores(model, of_test).answers for of_test in (False, True))
        return Fit(model.estimator, training, test, model.seconds)


@dataclass(frozen=True, eq=False)
class Fitted(EncodedPredictor):
    """A classic model as a predictor, in the data's own terms."""

    estimator: Estimator
    seconds: float = 0.0

    def predict(self, rows: Floats) -> Floats:
        if len(self.data.classes) == 2:
            return np.asarray(self.probabilities(rows)[1] > self.threshold, dtype=float)
        if self.data.classes:
            return np.asarray(self.probabilities(rows).argmax(axis=0), dtype=float)
        values = self.estimator.predict(self._bounded_inputs(rows)) if len(rows) else np.zeros(0)
        return self.values(values)

    def probabilities(self, rows: Floats) -> Floats:
        """An SVM has only margins. Their softmax serves to shade by, but is no true probability."""
        estimator, chances = self.estimator, np.zeros((len(self.data.classes), len(rows)))
        if not chances.size:
            return chances
        inputs = self._bounded_inputs(rows)
        if hasattr(estimator, "predict_proba"):
            chances[estimator.classes_] = estimator.predict_proba(inputs).T
        else:
            margins = estimator.decision_function(inputs).T
            margins = np.stack([-margins, margins]) if margins.ndim == 1 else margins
            chances[estimator.classes_] = softmax(1.5 * margins)
        return chances

    def _bounded_inputs(self, rows: Floats) -> Floats:
        """Trees compute in float32, which a spot far from the points could overflow."""
        return self.inputs(rows).clip(-1e30, 1e30)
