"""A lead counts only if luck would seldom give it."""

import re

import numpy as np
import pytest
from scipy import stats

from tests.support.helpers import app, board, write_points
from tests.support.oracle import Oracle
from tests.support.simulated_races import finished, simulated
from tui_nn.data import edits
from tui_nn.evaluation.intervals import gap_over_splits
from tui_nn.features.races.comparison import Comparison
from tui_nn.features.races.race import Race
from tui_nn.nn.metrics import ACCURACY


def test_the_interval_has_nadeau_and_bengios_correction():
    differences = np.array([0.05, -0.02, 0.08, 0.01, 0.03])
    error = np.sqrt((1 / 5 + 100 / 400) * differences.var(ddof=1))
    expected = stats.t.interval(0.95, 4, differences.mean(), error)
    assert gap_over_splits(differences, 400, 100, ACCURACY)[1:] == pytest.approx(expected, 1e-5)


def test_two_splits_that_agree_on_one_point_prove_nothing():
    assert not gap_over_splits(np.array([0.05, 0.05]), 80, 20, ACCURACY).is_real


def test_equal_lanes_tie_about_19_times_in_20_where_a_plain_t_test_would_be_fooled():
    comparisons = [finished(Comparison(*simulated(seed, 1), repeats=10)) for seed in range(200)]
    assert 0.92 <= np.mean([each.leader is None for each in comparisons]) <= 0.99
    plain = [stats.ttest_rel(*(cell.scores for cell in each.cells)).pvalue for each in comparisons]
    assert np.mean(np.array(plain) >= 0.05) < 0.8


def test_equal_lanes_tie_in_a_single_race_too():
    races = [finished(Race(*simulated(seed, 1))) for seed in range(200)]
    assert 0.94 <= np.mean([race.leader is None for race in races]) < 1


def test_a_real_gap_is_found():
    comparisons = [finished(Comparison(*simulated(seed, 3), repeats=10)) for seed in range(30)]
    leaders = [each.leader and each.leader.number for each in comparisons]
    assert leaders.count(1) >= 27
    assert 2 not in leaders


def test_equal_scores_get_no_star(report):
    lanes = [f"--lane=--lr {rate}" for rate in (0.01, 0.02, 0.05, 0.1)]
    result = report("race", "circles", *lanes)
    assert {lane["test_accuracy"] for lane in result["lanes"]} == {1.0}
    assert result["leader"] is None
    with app("race", "circles", *lanes) as ui:
        ui.see(r"done[\s\S]*A tie: the lead is within the noise")
        assert "★" not in ui.text


def test_a_lead_of_a_few_points_is_a_tie(report):
    result = report("race", "gaussians", "--noise", 1.5, "--lane=", "--lane=--hidden 4")
    first, second = (lane["test_accuracy"] for lane in result["lanes"])
    assert first != second
    assert result["leader"] is None


def test_each_repeat_is_what_train_gives_for_the_next_seed(report, tmp_path):
    oracle = Oracle(board("moons", points=80, noise=0.3).run.model)
    rows = [(*row, int(k)) for row, k in zip(oracle.rows.tolist(), oracle.labels, strict=True)]
    path, flags = write_points(tmp_path / "p.csv", rows), ("--epochs", 30, "--hidden", 4)
    result = report(
        "race", path, *flags, "--seed", 5, "--lane=", "--lane=--lr 0.001", "--repeats", 3
    )
    for lane, rate in zip(result["lanes"], (0.02, 0.001), strict=True):
        alone = [report("train", path, *flags, "--lr", rate, "--seed", seed) for seed in (5, 6, 7)]
        scores = [each["history"][-1]["test_accuracy"] for each in alone]
        assert lane["scores"] == scores
        assert (lane["mean"], lane["spread"]) == pytest.approx(
            (np.mean(scores), np.std(scores, ddof=1))
        )
    best, other = sorted(result["lanes"], key=lambda lane: -lane["mean"])
    assert other["difference"] == pytest.approx(other["mean"] - best["mean"])
    assert other["interval"][0] < other["difference"] < other["interval"][1]


def test_repeats_hold_points_out_of_a_preset_that_has_none():
    base = board("moons")
    comparison = Comparison(base.source, base.run, [{}, {}], repeats=2)
    first, second = (split.of(comparison.data) for split in comparison.splits)
    assert first.test.sum() == 80
    assert (first.test != second.test).any()


def test_flipped_labels_stay_out_of_the_test_and_edits_are_kept():
    base = board("circles", label_noise=0.3)
    base.edit(edits.add(base.data, np.zeros((3, 2)), 0))
    comparison = Comparison(base.source, base.run, [{}, {}], repeats=2)
    assert comparison.folds == 5
    assert len(comparison.splits[-1].of(comparison.data)) == 323


def test_no_interval_of_accuracy_passes_a_hundred_points():
    assert gap_over_splits(np.array([-0.75, 0.0, -0.5]), 16, 4, ACCURACY).low == -1


def test_a_race_can_be_repeated_from_its_screen():
    with app("race", "circles", "--lane=", "--lane=--hidden none", "--epochs", 60) as ui:
        ui.press("S")
        ui.see(r"trial 20/20[\s\S]*★[\s\S]*Lane 1 leads, by more than the noise")
        assert "mean test accuracy on 10 splits that hold out 20%" in ui.text


def test_a_leader_is_ahead_of_every_lane_and_not_just_of_one(report):
    lanes = "--lane=--lr 0.02", "--lane=--lr 0.05", "--lane=--hidden none"
    assert report("race", "circles", *lanes)["leader"] is None
    assert report("race", "circles", *lanes[1:])["leader"] == 1
    assert report("race", "circles", *lanes, "--repeats", 3)["leader"] is None


def test_a_grid_tells_about_equal_from_too_noisy_and_its_advice_helps(tui_nn, report):
    grid = "race", "moons", "--try", "lr=0.01/0.02/0.1", "--try", "hidden=2/8"
    lanes = report(*grid)["lanes"]
    assert {lane["standing"] for lane in lanes} >= {"best", "about equal", "too noisy to tell"}
    for lane in lanes:
        low, high = lane["interval"]
        assert lane["ties_with_best"] == (low >= -0.03 and 0 <= high <= 0.03)
        assert (lane["standing"] == "behind") == (high < 0)
    text = tui_nn(*grid)[1]
    assert re.search(r"^\? \d hidden 2 rate 0.1 +91.2%", text, re.MULTILINE)
    assert "try --repeats 5" in text
    assert report(*grid, "--repeats", 5)["lanes"][4]["standing"] == "behind"


def test_a_noisy_grid_can_be_repeated_from_its_screen():
    with app("race", "moons", "--try", "hidden=2/3", "--epochs", 30, "--points", 60) as ui:
        ui.see(r"too noisy to tell \(\?\)[\s\S]*S more repeats")
        ui.press("S")
        ui.see(r"trial 50/50[\s\S]*5 × 5 folds")
        assert "more repeats" not in ui.text
