"""Default settings on whole tables, against scikit-learn's best on the same rows.

More tables can be named as arguments, each as FILE, FILE:LABEL or FILE:LABEL:IGNORED.
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.common import report, timed
from tests.support.pty_terminal import TUI_NN
from tui_nn import api
from tui_nn.data.planes import agreement

SPLITS = 10
PEER = """
import sys
import pandas as pd
from sklearn import ensemble
from sklearn.model_selection import train_test_split
X = pd.read_csv(sys.argv[1])
y = X.pop("label")
X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, random_state=0)
kind = "Regressor" if y.nunique() > 20 else "Classifier"
print(getattr(ensemble, "HistGradientBoosting" + kind)().fit(X, y).score(X_test, y_test))
"""


def with_words_and_gaps():
    """A third of the columns become four words each, and a tenth of the cells go missing."""
    numbers, labels = datasets.make_classification(1500, 12, n_informative=7, random_state=1)
    frame = pd.DataFrame(numbers).add_prefix("c")
    for name in frame.columns[::3]:
        frame[name] = pd.qcut(frame[name], 4, labels=list("wxyz")).astype(str)
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1), labels


def hourly_demand():
    """A year and a half of hours. Demand has peaks on working days, and follows the weather."""
    random, times = np.random.default_rng(0), pd.date_range("2020-01-01", periods=13_000, freq="h")
    warmth = 12 - 10 * np.cos(times.day_of_year / 58) + random.normal(0, 3, len(times))
    rain = random.exponential(1, len(times)) * (random.random(len(times)) < 0.2)
    peaks = 5 + 10 * (times.hour > 6) + 30 * times.hour.isin([8, 17]) * (times.day_of_week < 5)
    demand = random.poisson(peaks * np.exp(warmth / 30 - rain / 2))
    # The peers cannot read a date, so they are told its hour and its weekday.
    columns = {"hour": times.hour, "weekday": times.day_of_week, "warmth": warmth, "rain": rain}
    return pd.DataFrame({"time": times, **columns, "label": demand})


def tables():
    yield "iris", datasets.load_iris(return_X_y=True), {}
    yield "wine", datasets.load_wine(return_X_y=True), {}
    yield "breast cancer", datasets.load_breast_cancer(return_X_y=True), {}
    yield "digits", datasets.load_digits(return_X_y=True), {}
    yield "diabetes (R²)", datasets.load_diabetes(return_X_y=True), {}
    yield "Friedman 1 (R²)", datasets.make_friedman1(1000, noise=1, random_state=0), {}
    made = datasets.make_classification(5000, 40, n_informative=8, flip_y=0.05, random_state=0)
    yield "5,000 rows, 8 of 40 columns useful", made, {}
    yield "words and gaps", with_words_and_gaps(), {}
    yield "hourly demand, tested on its future (R²)", hourly_demand(), {}
    for argument in sys.argv[1:]:
        path, *choices = argument.split(":")
        yield Path(path).name, path, dict(zip(("label", "ignore"), choices, strict=False))


def peer_scores(run):
    """Each gets the same rows, with medians for gaps, one-hot words and standardized numbers."""
    data = run._saved.run.data
    values, labels, test = data.table_values, data.labels, data.test
    words = [at for at, column in enumerate(data.inputs.columns) if column.words]
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encoder = make_column_transformer((one_hot, words), remainder=numbers).fit(values[~test])
    given, hidden = encoder.transform(values[~test]), encoder.transform(values[test])
    peers = {
        "linear": LogisticRegression(max_iter=1000),
        "forest": RandomForestClassifier(random_state=0),
        "boosting": HistGradientBoostingClassifier(random_state=0),
    }
    if data.is_regression:
        labels = (labels - labels[~test].mean()) / labels[~test].std()
        peers = {
            "linear": RidgeCV(np.logspace(-2, 3)),
            "forest": RandomForestRegressor(random_state=0),
            "boosting": HistGradientBoostingRegressor(random_state=0),
        }
    return {
        name: peer.fit(given, labels[~test]).score(hidden, labels[test])
        for name, peer in peers.items()
    }


def whole_commands():
    """Time `tui-nn train` against a script that does the same, imports and all."""
    for name, data, _ in tables():
        if isinstance(data, tuple) and isinstance(data[0], np.ndarray):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "table.csv")
                frame = pd.DataFrame(data[0]).round(6).add_prefix("c").assign(label=data[1])
                frame.to_csv(path, index=False)
                commands = [*TUI_NN, "train", str(path)], [sys.executable, "-c", PEER, str(path)]
                ours, theirs = np.median([[timed(c)[0] for c in commands] for _ in range(5)], 0)
            figure = f"{theirs / ours:.1f}× ({ours:.2f} s against {theirs:.2f})"
            report(f"tui-nn train, {name}", figure, "2×", theirs >= 2 * ours)


def scores():
    warnings.simplefilter("ignore")  # a linear model may not converge
    leads = []
    for name, data, options in tables():
        rows = []
        for seed in range(SPLITS):
            started = time.process_time()
            run = api.train(data, seed=seed, **options)
            seconds, shading = time.process_time() - started, agreement(run._saved.run.model)
            rows.append(
                {
                    "ours": run.history[-1].test_score,
                    "seconds": seconds,
                    "shading": shading,
                    **peer_scores(run),
                }
            )
        means = pd.DataFrame(rows).mean()
        best = means[["linear", "forest", "boosting"]].idxmax()
        leads.append(means["ours"] - means[best])
        figure = f"{means['ours']:.3f}; {best} {means[best]:.3f}; "
        figure += f"{means['seconds']:.1f} s of CPU; shading agrees {means['shading']:.2f}"
        report(name, figure, "within 0.05", leads[-1] > -0.05)
    report(
        "Against the best peer, on average",
        f"{np.mean(leads):+.3f}",
        "ahead",
        np.mean(leads) > 0,
    )


if __name__ == "__main__":
    whole_commands()
    scores()
