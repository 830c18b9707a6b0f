"""The whole of `run.report()`, against the same figures from scikit-learn in the same process."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import statistics
import time
import warnings

import numpy as np
from sklearn import metrics
from sklearn.datasets import make_classification, make_regression
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor

from benchmarks.common import report
from tui_nn import api
from tui_nn.data.dataset import forget_old_versions
from tui_nn.evaluation import importance, linear

# Rows, columns, classes (0 for values) and timings.
CASES = [
    (400, 4, 3, 9),
    (5000, 20, 2, 9),
    (1500, 80, 0, 9),
    (200_000, 20, 2, 3),
    (6000, 784, 10, 1),
]


def peer_report(network, training, test, fitted: int, shuffled: int) -> float:
    """Return the linear model's score. It samples as many rows as tui-nn does."""
    has_classes = isinstance(network, MLPClassifier)
    for x, y in (training, test):
        said = network.predict(x)
        if has_classes:
            p = network.predict_proba(x)
            metrics.accuracy_score(y, said), metrics.confusion_matrix(y, said)
            metrics.precision_recall_fscore_support(y, said)
            metrics.roc_auc_score(y, p[:, 1] if p.shape[1] == 2 else p, multi_class="ovr")
        else:
            metrics.r2_score(y, said), metrics.mean_absolute_error(y, said)
            metrics.root_mean_squared_error(y, said)
    (DummyClassifier() if has_classes else DummyRegressor()).fit(*training).score(*test)
    scoring = "neg_log_loss" if has_classes else "neg_root_mean_squared_error"
    sample = (part[:shuffled] for part in test)
    permutation_importance(network, *sample, scoring=scoring, n_repeats=importance.REPEATS)
    model = LogisticRegression() if has_classes else Ridge()
    return model.fit(*(part[:fitted] for part in training)).score(*test)


def measure(rows: int, columns: int, classes: int, timings: int) -> None:
    shape = {"n_informative": max(columns // 4, 3), "random_state": 0}
    if classes:
        x, y = make_classification(rows, columns, n_classes=classes, n_redundant=1, **shape)
    else:
        x, y = make_regression(rows, columns, noise=100, **shape)
    run = api.train((x, y), epochs=3, l2=0.001)
    # The peer gets the standardized columns alone. Our network has their bins to read as well.
    sides = run.training_points, run.test_points
    training, test = ((run.features(x)[:, :columns], y) for x, y in sides)
    network = (MLPClassifier if classes else MLPRegressor)(
        hidden_layer_sizes=run.settings.hidden, max_iter=3
    )
    network.fit(*training)
    model = run._saved.run.model
    sizes = len(linear.fitted_rows(model.data)), importance.importance(model).rows

    ours, theirs = [], []
    for _ in range(timings):
        forget_old_versions()
        started = time.perf_counter()
        score = run.report()["verdict"]["linear"]
        between = time.perf_counter()
        peer_score = peer_report(network, training, test, *sizes)
        ours.append(between - started)
        theirs.append(time.perf_counter() - between)
    seconds, speed = statistics.median(ours), np.median(theirs) / np.median(ours)
    work = f"report, {rows:,} × {columns}, {f'{classes} classes' if classes else 'values'}"
    figure = f"{seconds:.3f} s, {speed:.1f}× as fast; linear {score:.3f} against {peer_score:.3f}"
    report(work, figure, "2×", speed >= 2)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # three epochs do not converge, and need not
    for case in CASES:
        measure(*case)
