"""Intervals cover the truth, and a lead counts only if luck would seldom give it."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from tests.support.simulated_scores import answers, coverage, ties
from tui_nn.evaluation.intervals import interval, is_ahead, leader_on_rows, student_t, wilson
from tui_nn.nn.metrics import ACCURACY, MAE, METRICS, Answers


@pytest.mark.parametrize("degrees", [1, 2, 4, 9, 49, 999, 40_000])
def test_the_t_quantile_is_scipys(degrees):
    assert student_t(degrees) == approx(stats.t.ppf(0.975, degrees), rel=1e-5)


@pytest.mark.parametrize(("right", "total"), [(0, 1), (1, 1), (7, 9), (972, 1022), (40, 40)])
def test_wilsons_interval(right, total):
    expected = stats.binomtest(right, total).proportion_ci(method="wilson")
    assert wilson(right / total, total) == approx(tuple(expected))


def right_where(*runs):
    """Each run is 1 for right or 0 for wrong, and a count of rows."""
    said = 1.0 * np.repeat(*zip(*runs, strict=True))
    return Answers(np.ones(len(said)), said, np.stack([1 - said, said]))


@pytest.mark.parametrize("losses", [0, 1, 4, 30, 2000])
def test_single_rows_of_classes_are_compared_by_mcnemars_exact_test(losses):
    for wins in range(losses, losses + 140, 1 if losses < 100 else 5):
        ours = right_where((1, wins), (0, losses), (1, 7), (0, 3))
        theirs = right_where((0, wins), (1, losses), (1, 7), (0, 3))
        is_significant = wins > 0 and stats.binomtest(wins, wins + losses).pvalue < 0.05
        units = np.arange(len(ours.true))
        assert is_ahead(ACCURACY, ours, theirs, units) is bool(is_significant)
        assert not is_ahead(ACCURACY, theirs, ours, units)


def test_errors_are_compared_by_a_paired_permutation_test():
    random, verdicts = np.random.default_rng(0), set()
    for _ in range(40):
        errors = np.abs(random.normal(size=(2, 10))) * [[1], [3]]
        peer = stats.permutation_test(
            errors, lambda a, b: np.mean(a - b), permutation_type="samples", alternative="less"
        )
        ours, theirs = (Answers(np.zeros(10), own, np.zeros((0, 10))) for own in errors)
        assert is_ahead(MAE, ours, theirs, np.arange(10)) == (peer.pvalue < 0.025)
        verdicts.add(peer.pvalue < 0.025)
    assert verdicts == {True, False}


def test_a_lead_within_one_group_is_no_lead():
    ours, theirs = right_where((1, 200)), right_where((0, 25), (1, 175))
    assert is_ahead(ACCURACY, ours, theirs, np.arange(200))
    assert not is_ahead(ACCURACY, ours, theirs, np.arange(200) // 25)


def test_the_leader_is_ahead_of_all_and_a_rival_with_no_score_is_out():
    units, best = np.arange(100), right_where((1, 100))
    rivals = {"best": best, "poor": right_where((0, 30), (1, 70))}
    assert leader_on_rows(rivals, ACCURACY, units) == "best"
    assert leader_on_rows(rivals | {"near": right_where((0, 1), (1, 99))}, ACCURACY, units) is None
    broken = best._replace(probabilities=np.full((2, 100), np.nan))
    assert leader_on_rows(rivals | {"broken": broken}, METRICS["log-loss"], units) == "best"


SIZES = [("rows", 400, 1), ("groups", 12, 25), ("time", 160, 1)]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("accuracy", "even"),
        ("auc", "rare"),
        ("f1", "rare"),
        ("r2", "normal"),
        ("r2", "skewed"),
        ("mae", "skewed"),
    ],
)
def test_an_interval_covers_the_truth_and_equal_models_tie(name, labels, size):
    assert coverage(name, labels, *size, trials=300) >= 0.85
    assert ties(name, labels, *size, trials=150) >= 0.9


def test_counting_rows_as_if_they_were_independent_would_not_cover_it():
    random, covered = np.random.default_rng(0), []
    truth = MAE.of(answers(random, "normal", "rows", 100_000, 1)[0])
    for _ in range(200):
        own, _ = answers(random, "normal", "groups", 12, 25)
        low, high = interval(MAE, own, np.arange(300))
        covered.append(low <= truth <= high)
    assert np.mean(covered) < 0.8


@pytest.mark.parametrize("name", METRICS)
def test_an_interval_holds_its_own_score(name):
    random, metric = np.random.default_rng(0), METRICS[name]
    for size in [("rows", 10, 1), ("groups", 4, 5), *SIZES] * 20:
        own, units = answers(random, "rare" if metric.is_for_classes else "skewed", *size)
        if ends := interval(metric, own, units):
            assert ends[0] <= metric.of(own) <= ends[1]
