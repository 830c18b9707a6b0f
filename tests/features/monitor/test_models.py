"""Every kind of model and answer gives the picture and the scores that it should."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import (
    compose,
    datasets,
    linear_model,
    metrics,
    model_selection,
    pipeline,
    preprocessing,
    svm,
)

from tests.support.helpers import ROOT, app, needs_torch
from tests.support.logs import X, Y, last_predictor, logit, picture_every_step, sigmoid, watched
from tui_nn import api
from tui_nn.data.planes import agreement
from tui_nn.errors import UserError
from tui_nn.features.monitor.reader import Log

NAMES = np.array(["no", "yes"])
KINDS = {
    "one logit": (logit, Y, "logits"),
    "a column of logits": (lambda r: logit(r)[:, None], Y[:, None].astype(float), "logits"),
    "two logits": (lambda r: np.c_[0 * logit(r), logit(r)], np.eye(2)[Y], "logits"),
    "log probabilities": (lambda r: -np.logaddexp(0, np.c_[logit(r), -logit(r)]), Y, "logits"),
    "one probability": (lambda r: sigmoid(logit(r)), Y == 1, "probabilities"),
    "two probabilities": (lambda r: sigmoid(np.c_[-logit(r), logit(r)]), NAMES[Y], "probabilities"),
    "classes": (lambda r: logit(r) > 0, Y, "classes"),
    "signs": (lambda r: np.sign(logit(r)), 2 * Y - 1, "classes"),
    "names": (lambda r: NAMES[1 * (logit(r) > 0)].tolist(), NAMES[Y].tolist(), "classes"),
    "numbers of names": (lambda r: 1 * (logit(r) > 0), NAMES[Y], "classes"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_answer_is_read_as_what_it_is(kind, capsys):
    model, labels, output = KINDS[kind]
    log = watched(model, X[:200], labels[:200], test=(X[200:], labels[200:]))
    picture, predictor, is_second = log.pictures[-1], last_predictor(log), logit(X) > 0
    assert (picture.output, capsys.readouterr().err) == (output, "")
    assert (predictor.predict(X) == is_second).all()
    assert picture.score == np.mean((is_second == Y)[:200])
    assert picture.test_score == np.mean((is_second == Y)[200:])
    spots = np.random.default_rng(1).uniform(-2, 2, (500, 2))
    if output == "classes":
        assert np.mean(predictor.predict(spots) == (logit(spots) > 0)) > 0.97
    else:
        assert predictor.probabilities(spots)[1] == pytest.approx(sigmoid(logit(spots)), abs=0.03)
        assert picture.loss == pytest.approx(metrics.log_loss(Y[:200], sigmoid(logit(X[:200]))))


def test_values_of_one_input_keep_their_units():
    x, y = X[:, 0], 1000 + 50 * np.sin(X[:, 0]) + X[:, 1]
    log = watched(lambda r: 1000 + 50 * np.sin(r), x, y)
    spots = np.linspace(-2, 2, 30)
    assert last_predictor(log).predict(spots[:, None]) == pytest.approx(
        1000 + 50 * np.sin(spots), abs=0.1
    )
    assert log.pictures[-1].score == pytest.approx(metrics.r2_score(y, 1000 + 50 * np.sin(x)))


def test_an_argument_settles_what_is_ambiguous(capsys):
    ratings = np.clip(np.round(X[:, 0] + 3), 1, 5)
    watched(lambda r: r[:, 0] + 3, X, ratings)
    assert capsys.readouterr().err.count('if y holds values, give output="values"') == 1
    assert watched(lambda r: r[:, 0] + 3, X, ratings, output="values").pictures[-1].score > 0.85

    def fitted_to_zero_and_one(rows):
        return 0.5 + 0.1 * logit(rows)

    watched(fitted_to_zero_and_one)
    assert 'give output="probabilities"' in capsys.readouterr().err
    log = watched(fitted_to_zero_and_one, output="probabilities")
    assert log.pictures[-1].score == np.mean((logit(X) > 0) == Y)


def test_small_logits_are_not_left_in_the_log_as_probabilities(monkeypatch):
    picture_every_step(monkeypatch)
    size = 0.0
    with api.monitor(lambda rows: 0.2 + size * logit(rows), X, Y) as monitor:
        for size in (0.0, 1.0, 0.0):  # noqa: B007
            monitor.log()
    assert [(p.step, p.output) for p in Log(monitor.path).pictures] == [
        (2, "logits"),
        (3, "logits"),
    ]


@pytest.mark.parametrize(
    "model",
    [linear_model.SGDClassifier(random_state=0), svm.SVC(), linear_model.LogisticRegression()],
)
def test_estimators_are_scored_as_they_score_themselves(model, capsys):
    rows, labels = datasets.load_wine(return_X_y=True)
    labels, model = (
        np.array(["c", "a", "b"])[labels],
        pipeline.make_pipeline(preprocessing.StandardScaler(), model),
    )
    with api.monitor(model, rows[::2], labels[::2], (rows[1::2], labels[1::2])) as monitor:
        model.fit(rows[::2], labels[::2])
        monitor.log()
    log = Log(monitor.path)
    assert capsys.readouterr().err == ""
    assert log.pictures[-1].test_score == model.score(rows[1::2], labels[1::2])
    assert 0.9 < agreement(last_predictor(log)) <= 1


@pytest.mark.parametrize("classes", [3, 4])
def test_one_against_one_margins_are_not_taken_for_logits(classes):
    rows, labels = datasets.make_blobs(300, centers=classes, random_state=1)
    model = svm.SVC(decision_function_shape="ovo").fit(rows, labels)
    assert watched(model, rows, labels).pictures[-1].score == model.score(rows, labels)


def test_an_estimators_own_threshold_decides_its_answers_and_its_shading():
    model = model_selection.FixedThresholdClassifier(
        linear_model.LogisticRegression(), threshold=0.95
    )
    log = watched(model.fit(X, Y))
    assert log.pictures[-1].score == model.score(X, Y) < 0.8
    spots = np.random.default_rng(1).uniform(-2, 2, (500, 2))
    assert np.mean(last_predictor(log).predict(spots) == model.predict(spots)) > 0.98


def test_a_class_that_only_the_test_rows_have_counts_as_missed():
    labels = np.array(["b", "c"])[Y]
    model, unseen = linear_model.LogisticRegression().fit(X, labels), np.where(Y, labels, "a")
    picture = watched(model, X, labels, test=(X, unseen)).pictures[-1]
    assert (picture.score, picture.test_score) == (model.score(X, labels), model.score(X, unseen))


def test_a_rare_class_is_judged_as_train_judges_it(tui_nn):
    rows = np.random.default_rng(0).normal(size=(1000, 4))
    labels = (np.arange(1000) % 50 == 0).astype(int)
    watched(lambda r: r[:, 0] - 9, rows, labels, test=(rows, labels))
    auc = metrics.roc_auc_score(labels, rows[:, 0])
    assert f"accuracy 98.0%. Test AUC {auc:.3f}, guessing 0.500: " in tui_nn("fit.nnlog")[1]
    with app("fit.nnlog") as ui:
        ui.see(rf"AUC ─[\s\S]*test {auc:.3f}[\s\S]*no better than guessing[\s\S]*never predicts 1")
        assert "linear" not in ui.text


def test_a_pipeline_is_given_frames_with_its_own_words_and_types(capsys):
    frame = pd.DataFrame({"a": X[:, 0], "b": (10 * X[:, 1]).astype(int), "town": NAMES[Y]})
    frame["kind"] = pd.Categorical(NAMES[1 * (X[:, 1] > 0)])
    labels = pd.Series(np.round(X[:, 0] + 2 * Y).astype(int), name="stars")
    for columns in (["a", "town"], list(frame)):
        words = compose.make_column_selector(dtype_exclude="number")
        encoder = compose.make_column_transformer(
            (preprocessing.OneHotEncoder(), words), remainder="passthrough"
        )
        model = pipeline.make_pipeline(encoder, linear_model.Ridge()).fit(frame[columns], labels)
        log = watched(model, frame[columns], labels, force=True)
        assert (log.data.label, log.data.classes, capsys.readouterr().err) == ("stars", (), "")
        assert log.pictures[-1].score == pytest.approx(model.score(frame[columns], labels))


def test_whole_numbers_with_gaps_stay_whole(capsys):
    frame = pd.DataFrame({"a": X[:, 0], "b": np.where(Y, np.round(9 * X[:, 1]), np.nan)})
    log = watched(lambda rows: rows["a"].to_numpy(float), frame.convert_dtypes())
    assert (log.has_answers_at(2), capsys.readouterr().err) == (True, "")


def test_sparse_rows_and_lists_are_given_back_as_such():
    def model_for(kind):
        return lambda rows: np.ones(np.shape(rows)[0]) if type(rows) is kind else 1 / 0

    for rows in (sparse.csr_matrix(X), X.tolist()):
        assert watched(model_for(type(rows)), rows, force=True).has_answers_at(2)


def test_the_plane_of_many_inputs_is_not_fitted_to_the_test_points():
    rows = np.random.default_rng(0).normal(size=(300, 6))
    places = [
        watched(
            lambda r: r[:, 0], rows[:200], Y[:200], test=(factor * rows[200:], labels)
        ).data.rows[:200]
        for factor, labels in ((1, Y[200:]), (-9, 1 - Y[200:]))
    ]
    assert places[0] == pytest.approx(places[1])


def test_a_long_table_is_sampled_and_says_so():
    log = watched(logit, np.tile(X, (10, 1)), np.tile(Y, 10))
    assert (len(log.data), log.header.given_points) == (1000, 3000)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": 3}, "The model cannot be a int"),
        ({"y": Y[:5]}, "X has 300 rows and y has 5"),
        ({"y": np.full(300, np.nan)}, "y has a gap"),
        ({"model": None}, "for curves alone, give only a path"),
        ({"test": X}, "test must be a pair"),
        ({"output": "scores"}, "output must be logits, probabilities, classes or values"),
    ],
)
def test_a_wrong_argument_is_refused_before_the_loop(arguments, message):
    with pytest.raises(UserError, match=message):
        api.monitor(**{"model": logit, "X": X, "y": Y, **arguments})
    assert not Path("fit.nnlog").exists()


@pytest.mark.parametrize(
    "name", [pytest.param("pytorch", marks=needs_torch), "scikit_learn", "numpy"]
)
def test_the_manuals_examples_learn(name, capsys):
    runpy.run_path(f"{ROOT}/docs/examples/with_{name}.py")
    log = Log(Path("fit.nnlog"))
    assert (log.state, capsys.readouterr().err) == ("finished", "")
    assert log.pictures[-1].score > 0.9
