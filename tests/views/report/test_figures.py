"""Every figure of the report, against scikit-learn and SciPy."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

from tests.support.helpers import ROOT, clusters, trained, write_points
from tests.support.reports import Given, houses, patients
from tui_nn import api
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import Inputs
from tui_nn.evaluation import importance, linear
from tui_nn.evaluation.linear import LinearModel
from tui_nn.evaluation.scores import Scores, trade
from tui_nn.views.report.report import Report

CLASSES = {
    "two": lambda: api.train(patients(), l2=0.01, epochs=40, metric="accuracy"),
    "a threshold": lambda: api.train(
        patients(), l2=0.01, epochs=40, threshold=0.2, metric="accuracy"
    ),
    "hinge": lambda: api.train("gaussians", loss="hinge", noise=1, epochs=20, threshold=0.7),
    "four": lambda: api.train("blobs", noise=0.9, epochs=10),
}


@pytest.mark.parametrize("case", CLASSES)
def test_the_scores_of_classes(case):
    run = CLASSES[case]()
    report, classes = run.report(), list(run.classes)
    for figures, (x, y) in (report, run.test_points), (report["training"], run.training_points):
        said, p = run.predict(x), run.probabilities(x)
        assert figures["rows"] == len(y)
        assert figures["accuracy"] == approx(metrics.accuracy_score(y, said))
        assert figures["confusion"] == metrics.confusion_matrix(y, said, labels=classes).tolist()
        shares = metrics.precision_recall_fscore_support(y, said, zero_division=np.nan)
        for name, expected in zip(("precision", "recall"), shares, strict=False):
            assert np.array([*figures[name].values()], float) == approx(expected, nan_ok=True)
        auc = metrics.roc_auc_score(y, p[:, 1] if len(classes) == 2 else p, multi_class="ovr")
        assert figures["auc"] == approx(auc)
        assert figures["rmse"] is None
    guess = DummyClassifier().fit(*run.training_points)
    assert report["verdict"]["guessing"] == approx(guess.score(*run.test_points))
    assert report["verdict"]["score"] == approx(run.history[-1].test_score)


def test_the_scores_of_values_are_in_the_labels_own_units():
    run = api.train(houses(), l2=0.01, epochs=40, bins=0)
    report, (x, y) = run.report(), run.test_points
    said = run.predict(x)
    assert (report["true"], report["predicted"]) == (approx(y), approx(said))
    assert report["rmse"] == approx(metrics.root_mean_squared_error(y, said))
    assert report["mae"] == approx(metrics.mean_absolute_error(y, said))
    assert report["r2"] == report["verdict"]["score"] == approx(metrics.r2_score(y, said))
    guess = DummyRegressor().fit(*run.training_points)
    assert report["verdict"]["guessing"] == approx(guess.score(x, y))
    ridge = Ridge().fit(run.features(run.training_points[0]), run.training_points[1])
    assert report["verdict"]["linear"] == approx(ridge.score(run.features(x), y))
    errors = sorted(np.subtract(said, y), key=abs, reverse=True)[:10]
    assert [row["error"] for row in report["worst"]] == approx(errors)


def test_recall_and_precision_at_each_threshold():
    scores = Scores(trained("moons", noise=0.4, epochs=20).model, of_test=False)
    thresholds = np.array([0.1, 0.5, 0.8, 1.0])
    for threshold, *shares, alarms in zip(
        thresholds, *trade(scores.answers, thresholds), strict=True
    ):
        said = scores.answers.probabilities[1] > threshold
        assert alarms == approx(said[scores.true == 0].mean())
        precision = metrics.precision_score(scores.true, said, zero_division=np.nan)
        assert shares == approx([metrics.recall_score(scores.true, said), precision], nan_ok=True)


@pytest.mark.parametrize("name", ["patients", "wine", "blobs", "spirals"])
def test_the_linear_model_is_logistic_regression_on_the_training_rows(name):
    model = trained(
        patients() if name == "patients" else name, epochs=0, standardize=True, metric="accuracy"
    ).model
    data, x = model.data, model.inputs(model.data.rows)[:, : model.data.width]
    peer = LogisticRegression(tol=1e-10, max_iter=1000).fit(x[~data.test], data.labels[~data.test])
    assert approx(peer.predict_proba(x), abs=5e-3) == LinearModel(data).probabilities(data.rows).T
    assert Report(model).linear == approx(peer.score(x[data.test], data.labels[data.test]))


def test_the_linear_model_follows_the_threshold():
    model = trained(patients(), epochs=0, threshold=0.1, metric="accuracy", bins=0).model
    data, x = model.data, model.inputs(model.data.rows)
    peer = LogisticRegression(tol=1e-10).fit(x[~data.test], data.labels[~data.test])
    said = peer.predict_proba(x[data.test])[:, 1] > 0.1
    assert Report(model).linear == approx(np.mean(said == data.labels[data.test]))


def test_a_linear_model_that_is_fitted_to_a_sample_says_so(monkeypatch):
    monkeypatch.setattr(linear, "MOST_NUMBERS", 3200)
    model = trained("moons", epochs=0, test_fraction=0.2).model
    assert "fitted to 100 of the training rows" in Report(model).verdict_texts[0]
    assert not model.data.test[linear.fitted_rows(model.data)].any()


def test_a_class_with_no_training_rows_is_never_the_linear_models_answer():
    data = trained("blobs", epochs=0).data
    data = data.with_test_points(data.labels == 1)
    assert set(LinearModel(data).predict(data.rows)) == {0, 2, 3}


def verdict_on(labels, answers, classes=("a", "b")):
    """The first 11 rows train, and their commonest class is a."""
    labels = np.r_[[0] * 6, [1] * 5, labels]
    rows = np.c_[np.r_[np.zeros(11), answers], np.arange(len(labels))]
    data = Dataset.of("given", rows, labels, classes).with_test_points(np.arange(len(rows)) > 10)
    return Report(Given(data, lambda rows: rows[:, 0])).as_json()["verdict"]


@pytest.mark.parametrize(
    ("found", "false_alarms", "beats", "words"),
    [
        (10, 0, True, "The model is better than guessing on the same rows."),
        (4, 1, False, "may be no better than guessing: on 40 test rows, its lead could be chance"),
        (3, 3, False, "is no better than guessing"),
        (0, 0, False, "On the test rows, it never predicts the class b."),
        (10, 30, False, "On the test rows, it never predicts the class a."),
    ],
)
def test_a_lead_over_guessing_must_be_more_than_chance(found, false_alarms, beats, words):
    answers = np.r_[np.arange(30) < false_alarms, np.arange(10) < found]
    verdict = verdict_on([0] * 30 + [1] * 10, answers)
    assert verdict["beats_guessing"] == beats and words in verdict["sentences"][-1]


@pytest.mark.parametrize(("threshold", "way"), [(0.999, "lower"), (0.001, "higher")])
def test_another_threshold_is_advised_where_the_rows_are_ranked_well(tui_nn, threshold, way):
    flags = "gaussians", "--l2=1", "--threshold", threshold
    assert f"; try a {way} threshold." in tui_nn("train", *flags)[2]


def test_no_column_matters_to_a_network_that_gives_one_answer():
    run = api.train("wine", input_l1=0, epochs=0, init_scale=1e-9)
    assert set(run.report()["importance"].values()) == {0}


def test_guessing_takes_its_class_from_the_training_rows():
    assert verdict_on([0, 1, 1, 1], [1] * 4)["guessing"] == 0.25


def test_useless_values_are_seldom_called_better_than_guessing_and_good_ones_are():
    random = np.random.default_rng(0)
    true = random.normal(5 / 11, 1, (200, 40))
    useless = [verdict_on(y, random.normal(5 / 11, 0.1, 40), ())["beats_guessing"] for y in true]
    good = [verdict_on(y, y + random.normal(0, 0.5, 40), ())["beats_guessing"] for y in true]
    assert sum(useless) <= 8 and sum(good) >= 185


class Peer(LinearRegression):
    """A run as scikit-learn sees it: on the table's own columns, with its words."""

    def __init__(self, run):
        self.run = run


def minus_error(peer, x, y):
    if peer.run.classes:
        return -metrics.log_loss(y, peer.run.probabilities(x))
    return -metrics.root_mean_squared_error(y, peer.run.predict(x))


@pytest.mark.parametrize(
    ("make", "options", "first"),
    [
        (patients, {}, ["age"]),
        (
            patients,
            {"hidden": "none", "loss": "tanh-squared", "bins": 0, "batch": 256},
            ["ward", "age"],
        ),
        (houses, {}, ["area", "age", "noise"]),
        (houses, {"x": "age", "y": "area"}, ["area", "age"]),
        (houses, {"x": "area", "y": "none"}, ["area"]),
    ],
)
def test_importance_is_scikit_learns_given_the_same_shuffles(monkeypatch, make, options, first):
    run = api.train(make(), l2=0.01, epochs=40, **options)
    x, y = run.test_points
    peer = permutation_importance(Peer(run), x, y, scoring=minus_error, random_state=0)

    class Shuffles:  # scikit-learn shuffles an order, and applies it to the last shuffled column
        random = np.random.RandomState(np.random.RandomState(0).randint(2**31))
        order, last = np.arange(len(y)), np.arange(len(y))

        def permutation(self, count):
            self.random.shuffle(self.order)
            self.last = self.last[self.order]
            return self.last

    monkeypatch.setattr(np.random, "default_rng", lambda seed: Shuffles())
    model = run._saved.run.model
    found, names = importance.importance(model).rises, model.data.inputs.names
    assert [found[name] for name in names] == approx(peer.importances_mean)
    assert list(found)[: len(first)] == first


def test_importance_shows_what_matters_where_accuracy_is_blind():
    report = api.train(patients(), l2=0.01, epochs=40, threshold=0.999).report()
    assert report["verdict"]["never_predicted"] == ["yes"]
    assert report["importance"]["age"] > 0.05 and report["importance_measure"] == "rise in log loss"


def test_principal_components_are_traced_to_the_tables_own_columns():
    run = api.train(houses(), l2=0.01, epochs=40, project="pca")
    assert set(run.report()["importance"]) == {"area", "age", "noise"}
    source, model = run._saved.source, run._saved.run.model
    edited = replace(model, data=replace(model.data, rows=model.data.rows + 1))
    assert set(Report(edited, source).importance.rises) == {"PC1", "PC2"}


def test_importance_samples_a_long_table_and_reads_only_test_rows():
    rows = np.c_[np.arange(30_000), np.random.default_rng(0).normal(size=(30_000, 2))]
    data = Dataset.of("long", rows, rows[:, 1], (), Inputs.named("n", "a", "b"))
    data, seen = data.with_test_points(rows[:, 0] % 2 == 1), set()

    def answer(rows):
        seen.update(rows[:, 0])
        return rows[:, 1]

    found = importance.importance(Given(data, answer))
    assert found.rises == approx({"a": 2**0.5, "n": 0, "b": 0}, abs=0.03)
    assert len(seen) == found.rows == importance.MOST_ROWS and all(n % 2 for n in seen)


def test_the_worst_rows_are_the_surest_mistakes_by_line_and_id():
    run = api.train(path := patients(), l2=0.01, epochs=40)
    worst, (x, y) = run.report()["worst"], run.test_points
    own = run.probabilities(x)[np.arange(len(y)), (y == "yes").astype(int)]
    assert [row["probability"] for row in worst] == approx(np.sort(own)[:10])
    lines = list(csv.reader(Path(path).read_text().splitlines()))
    for row in worst:
        name, age, ward, noise, height, label = lines[row["line"] - 1]
        assert (row["id"], row["true"]) == (name, label)
        assert [row["predicted"]] == run.predict([(float(age), ward, float(noise), float(height))])


def test_the_verb_python_and_train_agree(tui_nn, report):
    code, table, remarks = tui_nn(
        "train", patients(), "--epochs", 20, "--metric=accuracy", "--save", "run.json"
    )
    figures = report("report", "run.json")
    assert code == 0 and figures == api.load("run.json").report()
    verdict = figures["verdict"]
    words = "\n".join(verdict["sentences"])
    assert remarks.endswith(f"{words}\n") and repr(api.load("run.json")).endswith(words)
    assert "guessing" not in table and report("train", "run.json")["verdict"] == verdict
    low, high = verdict["interval"]
    assert f"{verdict['score']:.1%} on 80 rows (95% interval {low:.1%} to {high:.1%})" in words
    assert f"scores {verdict['guessing']:.1%}, and a linear model {verdict['linear']:.1%}" in words

    text = " ".join(tui_nn("report", "run.json")[1].split())
    (_, _), (missed, found) = figures["confusion"]
    assert f"test 80 {figures['accuracy']:.1%} {figures['auc']:.3f}" in text
    assert f"yes {missed} {found} {figures['recall']['yes']:.1%}" in text
    assert f"age {figures['importance']['age']:.3f}"[:-2] in text
    assert (
        "line {line} {id} {true} {predicted} {probability:.1%}".format(**figures["worst"][0])
        in text
    )


def test_a_regressions_text_gives_its_units(tui_nn, report):
    remarks = tui_nn("train", houses(), "--epochs", 20, "--save", "run.json")[2]
    figures, text = report("report", "run.json"), tui_nn("report", "run.json")[1]
    errors = f"RMSE {figures['rmse']:,.0f} and MAE {figures['mae']:,.0f}, in the units of price"
    assert errors in remarks and errors in text and "standardized label" in remarks
    assert "Predicted against true" in text and "true price" in text


def test_with_no_test_rows_no_training_score_passes_for_a_test_score(tui_nn, report):
    assert tui_nn("train", "xor", "--save", "run.json")[2].endswith("there is no test score.\n")
    figures = report("report", "run.json")
    assert (figures["verdict"], figures["auc"], figures["importance"]) == (None, None, {})
    assert figures["training"]["auc"] == 1 and not figures["worst"][0]["test"]
    assert "Worst training rows" in tui_nn("report", "run.json")[1]


def one_test_row(labels):
    rows = [(x, x * x % 7, y, "train" if x else "test") for x, y in enumerate(labels)]
    return write_points("one.csv", rows, "x,y,label,split")


ODD_RUNS = {
    "epoch 0": lambda: ["moons", "--epochs", 0],
    "diverged": lambda: ["wave", "--lr", 1e6, "--optimizer", "sgd"],
    "huge weights": lambda: [houses(), "--init-scale", 1e9, "--hidden", ",".join("9" * 10)],
    "huge values": lambda: [
        write_points("huge.csv", [(x, x % 7, 1e99 * (x / 9 - 2.01)) for x in range(40)]),
        *("--epochs", 3, "--no-standardize"),
    ],
    "one test row": lambda: [one_test_row("ab" * 8), "--epochs", 3],
    "one test value": lambda: [one_test_row([x * 1.37 for x in range(30)]), "--epochs", 3],
    "twenty classes": lambda: [
        write_points("many.csv", clusters([f"猫 kind {k} {'long ' * 9}." for k in range(20)])),
        *("--epochs", 3, "--l2", 0),
    ],
    "components": lambda: [houses(), "--project", "pca", "--epochs", 3, "--l2", 0],
    "format 1": lambda: [ROOT / "tests/samples/saved/format-1.json"],
    "format 2": lambda: [ROOT / "tests/samples/saved/format-2.json"],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", ODD_RUNS)
def test_an_odd_run_has_a_report_with_no_nan(tui_nn, case):
    tui_nn("train", *ODD_RUNS[case](), "--save", "run.json")
    code, output, _ = tui_nn("report", "run.json", "--json")
    assert code == 0 and json.loads(output, parse_constant=pytest.fail)["worst"]
    code, text, _ = tui_nn("report", "run.json")
    assert code == 0 and not {"nan", "inf", "-inf"} & set(text.split())
    assert ("diverged" in text) == api.load("run.json")._saved.run.has_diverged
    assert tui_nn("export", "run.json", "run.html")[0] == 0


def test_a_few_test_rows_get_no_interval_and_rank_no_columns(tui_nn):
    _, _, verdict = tui_nn("train", "plane", "--points", 20, "--save", "run.json")
    assert "on 4 rows (too few for an interval)" in verdict
    assert "too few to tell what matters" in " ".join(tui_nn("report", "run.json")[1].split())
