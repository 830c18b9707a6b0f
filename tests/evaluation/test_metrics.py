"""Every metric against scikit-learn, and how each is written."""

from functools import partial

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from tui_nn.nn.metrics import ACCURACY, AUC, METRICS, R2, Answers


def classes(count, rows=200):
    """The probabilities are coarse, so that many are tied."""
    random = np.random.default_rng(count)
    true = random.choice(count, rows, p=np.arange(1, count + 1) / sum(range(count + 1)))
    weights = random.integers(1, 4, (count, rows)) + 1.0 * np.eye(count)[true].T
    return Answers(1.0 * true, 1.0 * weights.argmax(axis=0), weights / weights.sum(axis=0))


@pytest.mark.parametrize("count", [2, 4])
def test_the_metrics_of_classes(count):
    true, predicted, probabilities, _ = answers = classes(count)
    ranked = probabilities[1] if count == 2 else probabilities.T
    expected = {
        "accuracy": metrics.accuracy_score(true, predicted),
        "balanced-accuracy": metrics.balanced_accuracy_score(true, predicted),
        "f1": metrics.f1_score(true, predicted, average="binary" if count == 2 else "macro"),
        "auc": metrics.roc_auc_score(true, ranked, multi_class="ovr"),
        "log-loss": metrics.log_loss(true, probabilities.T),
    }
    assert {name: METRICS[name].of(answers) for name in expected} == approx(expected)


def test_f1_can_be_of_the_first_class():
    answers = classes(2)._replace(positive=0)
    expected = metrics.f1_score(answers.true, answers.predicted, pos_label=0)
    assert METRICS["f1"].of(answers) == approx(expected)


@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("r2", metrics.r2_score),
        ("rmse", metrics.root_mean_squared_error),
        ("mae", metrics.mean_absolute_error),
        ("rmsle", lambda true, said: metrics.root_mean_squared_log_error(true, said.clip(0))),
    ],
)
def test_the_metrics_of_values(name, peer):
    random = np.random.default_rng(0)
    true = random.gamma(1, 3, 100)
    said = true + random.normal(size=100)
    assert METRICS[name].of(Answers(true, said, np.zeros((0, 100)))) == approx(peer(true, said))


def test_rows_of_one_label_have_no_auc_and_no_r_squared():
    alike = partial(Answers, np.ones(4), np.r_[0.0, 1, 1, 0])
    assert AUC.of(alike(np.full((2, 4), 0.5))) is None
    assert R2.of(alike(np.zeros((0, 4)))) is None


def test_a_score_is_written_as_perfect_only_if_it_is():
    assert [ACCURACY.text(s) for s in (3999 / 4000, 1.0, None)] == ["99.9%", "100.0%", "-"]
    assert [R2.text(s) for s in (0.99999, 1.0, -1e-9, -16.44)] == [
        "0.999",
        "1.000",
        "0.000",
        "-16.4",
    ]
