"""Neighbours, trees and the rest race against the network, on the same points."""

import re
import signal
import subprocess
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn import ensemble, linear_model, neighbors, svm, tree

from tests.support.helpers import ROOT, app, board
from tests.support.pty_terminal import TUI_NN
from tui_nn.features.races import classics, view
from tui_nn.features.races.classics import Classic
from tui_nn.features.races.entries import parse_lane
from tui_nn.features.races.race import Race
from tui_nn.features.races.view import RaceView
from tui_nn.runs.jobs import Errand, Job
from tui_nn.runs.worker import WorkerRunner
from tui_nn.settings.settings import Settings

PEERS = {
    "knn --k 3": (neighbors.KNeighborsClassifier(3), neighbors.KNeighborsRegressor(3)),
    "linear --C 0.01": (linear_model.LogisticRegression(C=0.01), linear_model.Ridge(100)),
    "tree --depth 2": (
        tree.DecisionTreeClassifier(max_depth=2, random_state=0),
        tree.DecisionTreeRegressor(max_depth=2, random_state=0),
    ),
    "forest --depth 3": (
        ensemble.RandomForestClassifier(max_depth=3, random_state=0),
        ensemble.RandomForestRegressor(max_depth=3, random_state=0),
    ),
    "svm --C 0.1": (svm.SVC(C=0.1, break_ties=True), svm.SVR(C=0.1)),
}


@pytest.mark.parametrize("name", ["spirals3", "bumps", "wine", "wave"])
@pytest.mark.parametrize("model", PEERS)
def test_scores_are_those_of_scikit_learn_on_standardized_inputs(report, name, model):
    data = board(name).run.data
    train, test, labels = ~data.test, data.test, data.labels
    rows = (data.rows - data.rows[train].mean(axis=0)) / data.rows[train].std(axis=0)
    if data.is_regression:
        labels = (labels - labels[train].mean()) / labels[train].std()
    peer = PEERS[model][data.is_regression].fit(rows[train], labels[train])
    network, lane = report("race", name, "--model", *model.split(), "--epochs", 1)["lanes"]
    score = "r2" if data.is_regression else "accuracy"
    assert network["name"] == "network"
    assert lane[score] == pytest.approx(peer.score(rows[train], labels[train]), abs=1e-3)
    assert lane[f"test_{score}"] == pytest.approx(peer.score(rows[test], labels[test]), abs=1e-3)


def test_they_work_with_repeats_and_in_a_grid_of_several_kinds(report):
    result = report(
        "race", "circles", "--lane=--model linear", "--lane=--model knn", "--repeats", 4
    )
    assert result["leader"] == 2
    result = report("race", "wine", "--try", "model=knn/tree", "--try", "k=1/9")
    assert [lane["name"] for lane in result["lanes"]] == ["knn k 1", "knn k 9", "tree"]


def test_they_follow_the_threshold(report):
    flags = "race", "gaussians", "--noise", 1.5, "--model", "linear", "--epochs", 1
    usual, strict = (report(*flags, "--threshold", t)["lanes"][1]["accuracy"] for t in (0.5, 0.999))
    assert (usual > 0.7, strict) == (True, 0.5)


def test_learning_the_training_points_by_heart_wins_nothing(report):
    result = report("race", "moons", "--noise", 0.5, "--model", "tree", "--epochs", 20)
    assert result["lanes"][1]["accuracy"] == 1
    assert result["leader"] is None


@pytest.mark.parametrize("kind", classics.KINDS)
def test_one_class_or_a_missing_one_is_no_trouble(kind):
    data = board("blobs", test_fraction=0.0).run.data
    for present in ([3], [1, 3], [0, 1, 3]):
        some = data.take(np.flatnonzero(np.isin(data.labels, present)))
        fit = Classic(kind, classics.KINDS[kind].usual, Settings()).fit(some)
        assert np.mean(fit.training.predicted == some.labels) > 0.95


def lane_picture(ui, title):
    x, y = ui.find(title)
    return [row[x : x + 38] for row in ui.cells[y + 1 : y + 8]]


def test_every_boundary_follows_an_edit_and_its_undoing():
    with app("moons", "--points", 60, "--epochs", 20) as ui:
        ui.press("v", *"kinds", "enter")
        ui.see(r"done[\s\S]*3 tree .* 100.0% +fitted[\s\S]*No test points, so no winner")
        race, before = ui.context.session.front, lane_picture(ui, "3 tree")
        ui.press("tab", "c", "H", "H", "K", "enter")
        ui.see("done")
        edited, outlier = ui.context.session.front, ui.run.data.rows[-1:]
        assert "61 points" in ui.text
        assert [lane.predictor.predict(outlier)[0] for lane in race.classics] == [0, 0, 0]
        assert [lane.predictor.predict(outlier)[0] for lane in edited.classics] == [0, 1, 0]
        assert edited.networks[0].run.data is ui.run.data
        ui.press("escape")
        assert lane_picture(ui, "3 tree") != before
        ui.press("tab", "u", "escape")
        ui.see("done")
        assert lane_picture(ui, "3 tree") == before


def test_a_classic_lane_is_neither_kept_nor_mapped():
    with app("race", "wine", "--model", "tree", "--epochs", 5) as ui:
        ui.see("done")
        ui.press("down", "enter")
        assert "Only a network can be the main run" in ui.text
        ui.press("M")
        ui.see("2 tree +no network")
    with app("race", "moons", "--lane=--model knn", "--lane=--model svm") as ui:
        ui.press("space", ".", "M")
        assert re.search(r"done  400 points[\s\S]*this race has none", ui.text)
        assert not re.search("train on|enter keep", ui.text)


def test_a_networks_flags_suit_train(report):
    result = report("race", "xor", "--lane=--model knn", "--lane=--lr 0.2", "--repeats", 2)
    assert [lane["flags"] for lane in result["lanes"]] == ["--model knn", "--lr 0.2"]


def test_without_the_extra_one_sentence_says_how_to_get_it(tui_nn, monkeypatch):
    monkeypatch.setattr(classics, "has_sklearn", lambda: False)
    monkeypatch.setattr(view, "has_sklearn", lambda: False)
    code, _, errors = tui_nn("race", "moons", "--lane=", "--lane=--model knn")
    assert code == 2
    assert errors.endswith("get it with pip install 'tui-nn[sklearn]'.\n")
    with app() as ui:
        ui.press("v", *"kinds", "enter")
        assert "tui-nn[sklearn]" in ui.text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--lane=--model knn --lr 1"], "--lr is for --model network"),
        (["--lane=--model knn --depth 3"], "--depth is for --model tree, forest or boosting"),
        (
            ["--lane=--model boost"],
            "--model must be network, knn, linear, tree, forest, boosting or svm",
        ),
        (["--lane=--model svm", "--points", 60_000], "svm takes up to 50,000 training points"),
    ],
)
def test_mistakes_get_one_sentence(tui_nn, flags, message):
    assert message in tui_nn("race", "moons", "--lane=", *flags)[2]


def deaf_for_ever(data):
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])  # as in a long call to C
    Path(data.name).touch()
    time.sleep(1000)


def test_a_long_fit_does_not_hold_up_the_next_job(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    started, data = tmp_path / "started", board().run.data
    long_fit = Errand(Settings(), deaf_for_ever, is_one_long_call=True)
    with closing(WorkerRunner()) as runner:
        runner.submit(Job(replace(data, name=str(started)), [], errands=[long_fit]))
        wait_for(started.exists)
        runner.submit(Job(data, [], errands=[Errand(Settings(), len)]))
        assert wait_for(runner.poll) == [20]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def test_the_ready_race_of_optimizers_has_the_loaded_plug_ins():
    plug_in = str(ROOT / "docs/exercises/solutions/nesterov.py")
    command = [*TUI_NN, "race", "moons", "--plugin", plug_in, "--epochs", "5"]
    names = re.findall(r"\d (\w+ rate \S+)", subprocess.check_output(command, text=True))
    assert names == ["adamw rate 0.01", "momentum rate 0.1", "sgd rate 0.1", "nesterov rate 0.1"]


def test_a_tree_opens_the_report_and_escape_leads_back_to_its_race():
    with app("wine", "--paused") as ui:
        lanes = [{}, parse_lane({"model": "tree", "depth": 1})]
        race = Race(ui.board.source, ui.run, lanes)
        ui.context.show(RaceView(ui.context, race=race))
        ui.press("down", "i", "T")
        tree, data = race.lanes[1].predictor, race.data
        right = (tree.predict(data.rows) == data.labels)[data.test]
        assert f"accuracy {right.sum()}/{len(right)}" in ui.text and "wine, tree" in ui.text
        ui.press("tab")
        ui.see("Columns that matter")
        ui.press("tab", "enter")
        assert ui.context.snapshot.predictor is tree and "test row" in ui.text
        ui.press("escape", "escape")
        assert ui.context.session.front is race and "▶ 2" in ui.text
