"""Races are judged on test points."""

import re

import numpy as np
import pytest

from tests.support.boards import weights
from tests.support.helpers import app, board, trained
from tests.support.oracle import Oracle
from tests.support.voyage import voyage
from tui_nn.features.races.entries import SHORT
from tui_nn.features.races.race import Race
from tui_nn.features.races.ready import ready_races
from tui_nn.training.penalties import Penalty

PENALTIES = "overfit", "--lane=--l2 0", "--lane=--l2 0.01", "--epochs", 400


def test_the_overfitted_lane_loses(report):
    result = report("race", *PENALTIES, "--target", 0.9)
    plain, cured = result["lanes"]
    assert (result["judged_on"], result["leader"]) == ("test", 2)
    assert plain["accuracy"] > 0.9
    assert plain["epochs_to_target"] is None
    assert plain["parameters"] == 3 * 32 + 33 * 32 + 33 * 2
    oracle = Oracle(board("overfit", 400, l2=0.01).run.model)
    right = oracle.predict(oracle.rows) == oracle.labels
    assert cured["test_accuracy"] == pytest.approx(right[~oracle.training].mean())


def test_the_target_is_timed_on_the_test_points(report):
    lanes = report("race", "plane", "--lane=", "--lane=--lr 0.1", "--target", 0.9)["lanes"]
    alone = report("train", "plane", "--log-every", 1)["history"]
    assert lanes[0]["epochs_to_target"] == next(r["epoch"] for r in alone if r["test_r2"] >= 0.9)
    assert all(lanes[0][key] == alone[-1][key] for key in ("test_loss", "test_r2"))


def test_the_first_to_the_target_leads_and_nobody_leads_a_dead_heat(report):
    result = report("race", "moons", "--lane=", "--lane=--optimizer sgd --lr 1")
    assert (result["judged_on"], result["leader"]) == ("training", 2)
    assert report("race", "xor", "--lane=", "--lane=")["leader"] is None


def test_the_table_gives_test_scores_and_the_best_one():
    rows = board("overfit", 400, l2=0.01).run.history.rows
    last, best = rows[-1], max(rows, key=lambda row: row.test_score)
    with app("race", *PENALTIES) as ui:
        ui.see("done")
        expected = (
            f"★2 L2 0.01 1218 {last.loss:.4f} {last.score:.1%} {last.test_loss:.4f} "
            f"{last.test_score:.1%} best {best.test_score:.1%} at {best.epoch}"
        )
        assert expected in " ".join(ui.text.split())
        assert re.search(r"Test loss[\s\S]*2 leads: best test accuracy  Same starting", ui.text)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("xor", {}),
        ("wave", {}),
        ("gaussians", {"points": 3}),
        ("blobs", {"init": "zeros", "l2": 0.1, "dropout": 0.2}),
        ("moons", {"points": 10_000, "seed": 2**32 - 1}),
    ],
)
def test_ready_races_are_fair_on_any_board(name, changes):
    base = board(name, **changes)
    ready = ready_races(base.run.settings, base.run.data)
    races = {
        title: Race(base.source, base.run, lanes)
        for title, lanes in ready.items()
        if len(lanes) <= 4
    }
    for race in races.values():
        assert len(set(race.short_names)) == len(race.lanes)
        assert max(map(len, race.short_names)) <= SHORT
    sizes = [len(lane.run.start) for lane in races["deep or wide"].lanes]
    assert max(sizes) < 1.25 * min(sizes)
    assert len({lane.run.start.tobytes() for lane in races["seeds"].lanes}) == 4
    assert len({lane.run.start.tobytes() for lane in races["batch sizes"].lanes}) == 1
    assert races["overfitting"].short_names == ["plain", "L2 0.01", "dropout 0.5", "hidden 4"]
    plain = races["overfitting"].lanes[0].run
    assert plain.start.any()
    assert plain.settings.l2 == plain.settings.dropout == 0


def test_seeds_do_not_claim_the_same_weights_and_cures_need_test_points():
    with app("xor", "--paused") as ui:
        ui.press("v", *"overf", "enter")
        assert "There are no test points" in ui.text
        ui.advance(2)
        ui.press("v", *"seeds", "enter")
        assert "Different starting weights" in ui.text


def test_a_lane_can_become_the_main_run():
    with app(
        "race", "moons", "--lane", "--optimizer sgd --lr 1000", "--lane", "--optimizer sgd --lr 1"
    ) as ui:
        ui.see(r"done[\s\S]*diverged at \d[\s\S]*100.0% +101")
        ui.press("down", "enter")
        assert weights(ui.run) == weights(trained("moons", optimizer="sgd", lr=1.0))
        ui.press("<")
        assert "epoch 450/500" in ui.text


@pytest.mark.parametrize("name", ["xor", "moons"])
def test_ready_races_start_from_the_same_weights_where_networks_match(name):
    base = board(name)
    for title, lanes in list(ready_races(base.run.settings, base.run.data).items())[:4]:
        for lane in Race(base.source, base.run, lanes).lanes:
            matches = title != "widths" or lane.run.settings.hidden == base.run.settings.hidden
            assert np.array_equal(lane.run.start, base.run.start) == matches


def test_each_chart_is_titled_for_the_loss_that_it_shows():
    lanes = ["--lane", "--seed 1", "--lane", "--seed 2"]
    with app("race", "overfit", *lanes, "--epochs", 600, "--speed", 2000, size=(120, 40)) as ui:
        ui.see("done")
        lowest = {}
        for title in ("Training loss", "Test loss"):
            x, y = ui.find(title)
            gutter = "\n".join(line[x : x + 6] for line in ui.text.split("\n")[y:])
            lowest[title] = min(map(float, re.findall(r"([\d.e-]+)┤", gutter)))
        assert lowest["Training loss"] < 0.2 <= lowest["Test loss"]


def test_a_lane_with_its_own_l2_inherits_no_chosen_input_penalty():
    voyage().to_csv("voyage.csv", index=False)
    base = board("voyage.csv")
    base.run.take_penalty(Penalty(0.01, 0.02))
    race = Race(base.source, base.run, [{"l2": 0.0}, {"l2": 0.1}])
    assert race.lanes[0].run.settings == board("voyage.csv", l2=0.0).run.settings
