"""How the defaults for a file score on test points, against the best of three standard models.

Tables named as arguments are measured too.
"""

import argparse
import time
from dataclasses import replace
from statistics import mean

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC, SVR

from benchmarks.common import report
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import Inputs
from tui_nn.nn.weights import draw_parameters
from tui_nn.runs.jobs import Segment, train
from tui_nn.runs.opening import open_run
from tui_nn.settings.settings import Settings
from tui_nn.settings.table_defaults import settings_for_file
from tui_nn.training.penalties import penalty_for
from tui_nn.training.state import Position, State

WORST_GAP, MEAN_GAP = 0.07, 0.03
CLASSIFIERS = {"linear": LogisticRegression, "5-NN": KNeighborsClassifier, "SVM": SVC}
REGRESSORS = {"linear": LinearRegression, "5-NN": KNeighborsRegressor, "SVM": SVR}


def classes(name: str, xy: np.ndarray, labels: np.ndarray) -> Dataset:
    return Dataset.of(name, xy, labels, tuple(map(str, range(labels.max() + 1))))


def values(name: str, inputs: np.ndarray, labels: np.ndarray) -> Dataset:
    if inputs.ndim == 1:
        return Dataset.of(name, inputs[:, None], labels, (), Inputs.named("x"), "value")
    return Dataset.of(name, inputs, labels, ())


def standard_data() -> list[Dataset]:
    iris, wine, cancer = datasets.load_iris(), datasets.load_wine(), datasets.load_breast_cancer()
    diabetes = datasets.load_diabetes()
    roll, along_roll = datasets.make_swiss_roll(300, noise=0.3, random_state=0)
    curve, along_curve = datasets.make_s_curve(100, noise=0.2, random_state=0)
    return [
        classes("iris, sepals", iris.data[:, :2], iris.target),
        classes("wine, first two columns", wine.data[:, :2], wine.target),
        classes("breast cancer, first two columns", cancer.data[:, :2], cancer.target),
        classes("60 noisy moons", *datasets.make_moons(60, noise=0.3, random_state=0)),
        classes("swiss roll in five bands", roll[:, ::2], np.digitize(along_roll, range(6, 14, 2))),
        values("diabetes, BMI and S5", diabetes.data[:, [2, 8]], diabetes.target),
        values("50 on a noisy plane", *datasets.make_regression(50, 2, noise=40, random_state=0)),
        values("swiss roll, distance along", roll[:, ::2], along_roll),
        values("one input: diabetes, BMI", diabetes.data[:, 2], diabetes.target),
        values("one input: a noisy wave", along_curve, curve[:, 0]),
    ]


def timed_choice(settings: Settings, data: Dataset) -> tuple[float, float]:
    started = time.process_time()
    return penalty_for(settings, data).l2, time.process_time() - started


def our_score(settings: Settings, data: Dataset) -> float:
    start = State.start(draw_parameters(settings.network(data), settings.init, settings.seed))
    segment = Segment(settings, start, Position(settings.epochs), charted=False)
    return train(data, segment).metrics.test_score


def peer_scores(data: Dataset) -> dict[str, float]:
    """The peers get standardized inputs and values, as the network does."""

    def standardized(columns: np.ndarray) -> np.ndarray:
        return (columns - columns[~data.test].mean(axis=0)) / columns[~data.test].std(axis=0)

    x = standardized(data.rows)
    y = standardized(data.labels) if data.is_regression else data.class_indices
    return {
        name: peer().fit(x[~data.test], y[~data.test]).score(x[data.test], y[data.test])
        for name, peer in (REGRESSORS if data.is_regression else CLASSIFIERS).items()
    }


def compare(whole: Dataset, splits: int) -> float:
    """Report one dataset, and return how far our mean score is behind the best peer's."""
    ours, peers, seconds = [], [], []
    for seed in range(splits):
        settings = replace(settings_for_file(whole), seed=seed)
        data = whole.hold_out(settings.test_fraction, seed)
        l2, taken = timed_choice(settings, data)
        ours.append(our_score(replace(settings, l2=l2), data))
        peers.append(peer_scores(data))
        seconds.append(taken)
    best, name = max((mean(scores[name] for scores in peers), name) for name in peers[0])
    gap = best - mean(ours)
    figure = f"{mean(ours):.3f}; {name} {best:.3f}; chosen in {max(seconds):.2f} s at most"
    report(whole.name, figure, f"within {WORST_GAP}", gap <= WORST_GAP)
    return gap


def compare_all(tables: list[Dataset], splits: int) -> None:
    gap = mean(compare(data, splits) for data in tables)
    report("Behind the best peer, on average", f"{gap:.3f}", f"{MEAN_GAP}", gap <= MEAN_GAP)


def time_the_largest() -> None:
    data = classes("blobs", *datasets.make_blobs(200_000, centers=20, random_state=0))
    _, seconds = timed_choice(settings_for_file(data), data)
    report("Choosing for 200,000 points in 20 classes", f"{seconds:.2f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--splits", type=int, default=20)
    arguments = parser.parse_args()
    extra = [open_run(path, {}).with_penalty().run.data for path in arguments.files]
    compare_all(standard_data() + extra, arguments.splits)
    time_the_largest()


if __name__ == "__main__":
    main()
