"""Default settings on whole tables, against scikit-learn's best on the same rows.

More tables can be named as arguments, each as FILE or FILE:LABEL.
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.common import report
from tui_nn import api
from tui_nn.data.planes import agreement

SPLITS = 10


def with_words_and_gaps():
    """A third of the columns become four words each, and a tenth of the cells go missing."""
    numbers, labels = datasets.make_classification(1500, 12, n_informative=7, random_state=1)
    frame = pd.DataFrame(numbers).add_prefix("c")
    for name in frame.columns[::3]:
        frame[name] = pd.qcut(frame[name], 4, labels=list("wxyz")).astype(str)
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1), labels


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
    for argument in sys.argv[1:]:
        path, _, label = argument.partition(":")
        yield path.rpartition("/")[2], path, {"label": label or None}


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
        "MLP": MLPClassifier(random_state=0),
    }
    if data.is_regression:
        labels = (labels - labels[~test].mean()) / labels[~test].std()
        peers = {
            "linear": RidgeCV(np.logspace(-2, 3)),
            "forest": RandomForestRegressor(random_state=0),
            "MLP": MLPRegressor(random_state=0),
        }
    return {
        name: peer.fit(given, labels[~test]).score(hidden, labels[test])
        for name, peer in peers.items()
    }


def main():
    warnings.simplefilter("ignore")  # an MLP may not converge in its default epochs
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
        best = means[["linear", "forest", "MLP"]].idxmax()
        leads.append(means["ours"] - means[best])
        figure = f"{means['ours']:.3f}; {best} {means[best]:.3f}; "
        figure += f"{means['seconds']:.1f} s of CPU; shading agrees {means['shading']:.2f}"
        report(name, figure, "within 0.10", leads[-1] > -0.1)
    report(
        "Against the best peer, on average",
        f"{np.mean(leads):+.3f}",
        "within 0.01",
        np.mean(leads) > -0.01,
    )


if __name__ == "__main__":
    main()
