"""A verdict, a race and a grid all judge by the measure that suits, or by the one asked for."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import metrics

from tests.support.helpers import ROOT, app, board, trained
from tests.support.reports import Given, houses, patients
from tui_nn import api
from tui_nn.evaluation.importance import effect_of
from tui_nn.evaluation.retraining import fold_answers
from tui_nn.features.races.classics import KINDS, Classic
from tui_nn.nn.metrics import METRICS
from tui_nn.views.report.report import Report

QUICK = "--l2", 0.01, "--epochs", 60


def test_a_rare_class_is_judged_by_auc_and_gets_a_threshold_that_helps():
    run = api.train(patients(count=1000), l2=0.01, epochs=30)
    figures, (x, y) = run.report(), run.test_points
    verdict, threshold = figures["verdict"], figures["verdict"]["suggested_threshold"]
    assert (verdict["measure"], verdict["guessing"], verdict["beats_guessing"]) == (
        "auc",
        0.5,
        True,
    )
    assert verdict["score"] == approx(metrics.roc_auc_score(y, run.probabilities(x)[:, 1]))
    said = run.probabilities(x)[:, 1] > threshold
    recall, precision = (
        f(y == "yes", said) for f in (metrics.recall_score, metrics.precision_score)
    )
    assert f"then recall is {recall:.1%} and precision {precision:.1%}." in verdict["sentences"][-1]
    assert recall > figures["recall"]["yes"] + 0.2


def test_a_threshold_is_chosen_on_folds_and_no_test_row_has_a_say():
    model = trained(patients(), l2=0.01, epochs=30).model
    data = model.data
    assert len(fold_answers(model).true) == len(data.training_rows)
    flipped = replace(data, labels=np.where(data.test, 1 - data.labels, data.labels))
    assert (
        Report(replace(model, data=flipped)).suggested_threshold
        == Report(model).suggested_threshold
    )


@pytest.mark.parametrize("name", METRICS)
def test_each_metric_drives_the_verdict_a_race_and_a_grid(report, name):
    path = patients() if METRICS[name].is_for_classes else houses()
    flags, lanes = (path, *QUICK, "--metric", name), ("--lane=", "--lane=--lr 0.00001")
    verdict = report("train", *flags)["verdict"]
    race, grid = (report("race", *flags, *lanes, *more) for more in ((), ("--folds", 3)))
    assert verdict["measure"] == race["metric"] == grid["metric"] == name
    assert (race["lanes"][0]["score"], race["guessing"]) == (verdict["score"], verdict["guessing"])
    assert grid["best"] == 1
    assert grid[f"test_{name.replace('-', '_')}"] == approx(verdict["score"])
    assert grid["test_interval"] == approx(verdict["interval"])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["train", "moons", "--metric", "rmse"], "use accuracy, balanced-accuracy, f1, auc or log"),
        (["train", "wave", "--metric", "rmsle"], "use r2, rmse or mae"),
        (["race", "moons", "--lane=", "--lane=--metric auc"], "All lanes share --metric"),
        (["race", "moons", "--model", "svm", "--metric", "log-loss"], "svm gives no probabilities"),
    ],
)
def test_a_metric_that_cannot_serve_is_refused(tui_nn, flags, words):
    assert words in tui_nn(*flags)[2]


def test_a_race_shows_its_metric_and_guessing(tui_nn, report):
    race = "race", patients(), *QUICK, "--model", "boosting"
    first, second = (f"{lane['score']:.3f}" for lane in report(*race)["lanes"])
    assert re.search(rf"test AUC.*\n.*{first}.*\n.*{second}.*\n  guessing +0.500", tui_nn(*race)[1])
    with app(*race) as ui:
        ui.see(rf"done[\s\S]*guessing 0.500 .* AUC .*\n.*{first}.*\n.*{second}")


def test_a_fold_with_no_rare_row_has_no_auc_and_is_left_out(report):
    frame = pd.read_csv(houses()).assign(price=np.arange(200) % 50 == 0)
    frame.to_csv("rare.csv", index=False)
    grid = report("race", "rare.csv", *QUICK, "--label", "price", "--try", "lr=0.01/0.1")
    for lane in grid["lanes"]:
        known = [score for score in lane["scores"] if score is not None]
        assert len(known) == 3 and lane["mean"] == approx(np.mean(known))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["blobs", "moons", "wave"])
def test_scikit_learn_has_no_warning_for_any_models_arguments(kind, name):
    run = board(name).run
    data = run.data
    estimator = Classic(kind, KINDS[kind].usual, run.settings).fitted(data).estimator
    with warnings.catch_warnings(action="error"):
        assert len(estimator.fit(data.rows, data.labels).predict(data.rows)) == len(data)


def test_columns_that_together_give_the_label_away_are_named():
    joint = api.train(ROOT / "tests/samples/awkward/joint-leak.csv", l2=0, epochs=50)
    assert "is a question: size and tone together give the label away" in repr(joint)
    frame = pd.read_csv(houses()).assign(fee=lambda f: f["price"] / 9)
    frame = frame.assign(price=frame["price"].sample(frac=1, random_state=0).to_numpy())
    total = api.train(frame.assign(total=frame["price"] + frame["fee"]), label="total", epochs=0)
    assert total.report()["verdict"]["giveaways"] == ["price", "fee"]
    assert "question" not in repr(api.train(houses(), l2=0, epochs=50))


def test_an_effect_is_the_mean_answer_at_each_value():
    data = board(houses()).data
    predictor = Given(data, lambda rows: 3 * rows[:, 0] + rows[:, 1] ** 2)
    area, age, noise = (effect_of(predictor, name) for name in ("area", "age", "noise"))
    assert area.answers == approx(3 * area.values + np.mean(data.rows[~data.test, 1] ** 2))
    assert "price rises from" in area.in_words and "falls, then rises" in age.in_words
    assert noise.in_words == "price does not move"
