"""Test rows are for the last word: nothing is trained on them, fitted to them or chosen by them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support.helpers import ROOT, app, board, column_names, load, save
from tui_nn import api
from tui_nn.data import edits
from tui_nn.data.dataset import Dataset
from tui_nn.data.splits import find_originals
from tui_nn.errors import UserError
from tui_nn.training.cross_validation import Folds

TABLES = ROOT / "tests/samples/tables"
OWN = TABLES / "own-split.csv"
NOISY = TABLES / "noisy-plane-overfits.csv"


def marked(run):
    return run._saved.run.data.test.tolist()


def test_a_files_own_split_is_used_unless_a_fraction_is_given(tui_nn):
    assert marked(api.train(OWN, epochs=0)) == (pd.read_csv(OWN)["split"] == "test").tolist()
    assert "The column split holds out 50 for testing" in tui_nn("train", OWN, "--epochs=0")[2]
    for fraction in 0.2, 0.5:
        run = api.train(OWN, epochs=0, test_fraction=fraction)
        assert sum(marked(run)) == pytest.approx(100 * fraction, abs=1)
        assert any(marked(run)[:50])
        assert "--test-fraction overrides the column split" in repr(run)
    assert "marks no test rows" in tui_nn("train", "moons", "--test-fraction", "own")[2]


@pytest.mark.parametrize(
    ("name", "marks", "tested"),
    [
        ("Split", ["TRAIN", "Test"], ["Test"]),
        ("subset", ["training", "testing"], ["testing"]),
        ("split", ["train", "val"], ["val"]),
        ("split", ["train", "val", "test"], ["test"]),
        ("split", ["train", "eval"], ["eval"]),
        ("split", ["train"], []),
        ("is_test", [0, 1], [1]),
        ("train", [True, False], [False]),
    ],
)
def test_every_usual_way_to_mark_a_split(name, marks, tested):
    frame = pd.read_csv(OWN).drop(columns="split")
    frame[name] = np.resize(marks, len(frame))
    frame.to_csv("t.csv", index=False)
    for source in "t.csv", frame, (frame.drop(columns="label"), frame["label"]):
        run = api.train(source, epochs=0)
        assert marked(run) == frame[name].isin(tested).tolist()
        assert column_names(run._saved.run.data) == ("a", "b", "label")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("xz,test", "xz,tset", '"tset" under "set" is neither'), ("train", "test", "no row for")],
)
def test_an_unclear_split_is_named(old, new, cause):
    text = OWN.read_text().replace("split", "set" if "xz" in old else "split")
    Path("t.csv").write_text(text.replace(old, new, 1 if "xz" in old else -1))
    with pytest.raises(UserError, match=cause):
        api.train("t.csv")
    assert sum(marked(api.train("t.csv", test_fraction=0.2, epochs=0))) == 20


def test_the_own_split_survives_saving_and_the_panel_can_return_to_it():
    expected = board(OWN, l2=0).run.data.test.tolist()
    save(board(OWN, l2=0, test_fraction=0.9), "run.json")
    with app("run.json", "--paused") as ui:
        ui.set("test share", "right")
        assert (ui.run.settings.test_fraction, ui.run.data.test.tolist()) == (None, expected)
        save(ui.board, "run.json")
    assert load("run.json").run.settings.test_fraction is None


@pytest.mark.parametrize("data", ["moons", "wave", "xor", NOISY])
def test_marked_points_read_back_the_same(data):
    run = api.train(data, epochs=0, seed=3)
    run.export("points.csv", mark_test=True)
    before, after = run._saved.run.data, api.train("points.csv", epochs=0)._saved.run.data
    for part in "rows", "labels", "test", "spreads":
        assert np.array_equal(getattr(before, part), getattr(after, part))


def shared_points(data):
    return {*map(tuple, data.rows[data.test])} & {*map(tuple, data.rows[~data.test])}


def test_copies_stay_on_one_side_and_so_cannot_be_learnt_by_heart():
    scores = []
    for seed in range(8):
        run = api.train(TABLES / "copied-rows.csv", seed=seed, l2=0, hidden=[32, 32], epochs=300)
        data = run._saved.run.data
        assert not shared_points(data) and data.test.sum() == 36
        scores.append(run.history[-1][2::2])
    trained, tested = np.mean(scores, axis=0)
    assert trained > 0.9 and tested < 0.65
    assert "120 are copies" in repr(run)


def test_copies_stay_on_one_side_of_each_fold():
    data = board(TABLES / "copied-rows.csv", l2=0).run.data
    folds = Folds(data, 4, seed=0)
    assert [(fold.test.sum(), shared_points(fold)) for fold in folds] == [(36, set())] * 4


def test_copies_across_a_files_own_split_are_pointed_out():
    frame = pd.read_csv(OWN)
    frame.loc[90:, ["a", "b"]] = frame.loc[:9, ["a", "b"]].to_numpy()
    assert "10 of its test points have the same inputs" in repr(api.train(frame, epochs=0))


RANDOM = np.random.default_rng(0)
SCATTER = RANDOM.normal(size=(60, 2)).round(4)


@pytest.mark.parametrize(
    ("inputs", "values", "originals"),
    [
        (np.tile(SCATTER, (3, 1)), None, 60),
        (np.tile(SCATTER[:, :1], (3, 1)), None, 60),
        (np.tile([[0.0, -0.0], [-0.0, 0.0], *SCATTER], (2, 1)), None, 61),
        (np.vstack([SCATTER, np.tile(SCATTER[:3], (40, 1))]), None, 60),
        (np.tile(SCATTER[:15], (25, 1)), None, 15),
        (np.tile(np.divmod(RANDOM.permutation(144)[:60], 12), 3).T, None, 60),
        (RANDOM.integers(0, 2, (40, 2)), None, 40),
        (RANDOM.integers(20, 80, (500, 1)), None, 500),
        (RANDOM.integers(0, 10, (300, 2)), RANDOM.normal(size=300), 300),
        (np.tile(np.arange(60)[:, None], (3, 1)), np.tile(SCATTER[:, 0], 3), 60),
        (np.vstack([np.zeros((140, 2)), SCATTER]), None, 200),
    ],
)
def test_repeats_among_few_values_are_no_copies(inputs, values, originals):
    assert len(set(find_originals(inputs.astype(float), values))) == originals


def test_every_class_keeps_a_training_point_among_copies():
    xy, labels = np.vstack([SCATTER, SCATTER[:1]]), np.append(np.arange(60) % 2, 2)
    for seed in range(10):
        data = Dataset.of("d", xy, labels, ("a", "b", "c")).hold_out(0.9, seed)
        assert set(data.labels[~data.test]) == {0, 1, 2} and not shared_points(data)


def noise(seed, rows=100, columns=14):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("c")
    return frame.assign(label=random.choice(["a", "b"], rows))


@pytest.mark.parametrize("settings", [{}, {"seed": 5}, {"test_fraction": 0.5, "data_seed": 2}])
def test_gaps_words_and_the_plane_are_learnt_from_the_training_rows_alone(settings):
    frame = noise(1).assign(site=np.resize(list("pqrs"), 100))
    frame.loc[::7, "c0"] = np.nan
    before = api.train(frame, epochs=20, **settings)
    tested = before._saved.run.data.test
    frame.loc[tested, "c0":"c3"] += 40
    frame.loc[tested, "site"] = "new"
    frame.loc[tested, "c4"] = np.where(frame["label"][tested] == "a", 5, -5)
    after = api.train(frame, epochs=20, **settings)
    assert before.settings == after.settings
    assert [row.loss for row in before.history] == [row.loss for row in after.history]
    planes = [run._saved.run.model.plane for run in (before, after)]
    assert np.array_equal(planes[0].spots[~tested], planes[1].spots[~tested])


@pytest.mark.parametrize("columns", [{"project": "pca"}, {"x": "c0", "y": "c1"}])
def test_changing_the_test_rows_changes_nothing_but_the_test_scores(columns):
    frame = noise(2, columns=5)
    before = api.train(frame, epochs=30, **columns)
    frame.loc[marked(before), "c0":"c4"] *= 7
    after = api.train(frame, epochs=30, **columns)
    assert before.settings == after.settings and before.settings.l2
    assert np.array_equal(before.training_points[0], after.training_points[0])
    assert [row[:3] for row in before.history] == [row[:3] for row in after.history]
    assert before.history[-1].test_loss != after.history[-1].test_loss


def test_a_new_split_fits_the_projection_anew_also_after_saving():
    noise(3, columns=5).to_csv("t.csv", index=False)
    expected = api.train("t.csv", project="pca", epochs=0, test_fraction=0.5)._saved.run.data
    api.train("t.csv", project="pca", epochs=0).save("run.json")
    b = load("run.json")
    b.configure({"test_fraction": 0.5})
    assert b.run.data.inputs == expected.inputs != b.source.points.inputs
    assert not b.own_work
    b.edit(edits.flip(b.run.data, 0))
    assert b.own_work


def test_naming_a_default_changes_nothing():
    plain = api.train(NOISY, epochs=20)
    for settings in {"hidden": plain.settings.hidden}, {"optimizer": "adamw"}, {"init": "spread"}:
        assert api.train(NOISY, epochs=20, **settings).history == plain.history


def test_weights_from_a_file_get_no_penalty():
    weights = ROOT / "datasets/xor-weights.json"
    settings = {"hidden": [4], "loss": "tanh-squared", "epochs": 1}
    assert api.train(OWN, **settings).settings.l2 > 0
    assert api.train(OWN, **settings, init=weights).settings.l2 == 0


def test_equal_settings_give_equal_results_everywhere(report):
    first = api.train(NOISY, epochs=40)
    expected = api.train(NOISY, epochs=40, hidden=[1])
    assert expected.history != first.history
    loss = expected.history[-1].loss
    first.save("run.json")

    assert first.train(40, hidden=[1]).history == expected.history
    assert api.train(NOISY, epochs=5, hidden=[1]).train(35).history == expected.history
    for data in NOISY, "run.json":
        assert report("train", data, "--epochs=40", "--hidden=1")["history"][-1]["loss"] == loss
    race = ["race", NOISY, "--epochs=40", "--lane=--hidden 1", "--lane=--hidden 1 --l2 0"]
    assert [lane["loss"] == loss for lane in report(*race)["lanes"]] == [True, False]
    with app(*race) as ui:
        ui.see("done")
        assert ui.bench.session.front.lanes[0].run.metrics.loss == loss
    with app(NOISY, "--epochs=40") as ui:
        ui.advance(1)
        ui.set("units", "1", "enter")
        ui.see("done")
        assert ui.run.metrics.loss == loss


def test_a_given_penalty_stays_through_other_changes_and_saving():
    b = board(NOISY, epoch=1)
    chosen = b.run.settings.l2
    b.configure({"l2": chosen})
    save(b, "run.json")
    assert api.train("run.json", hidden=[1], epochs=1).settings == replace(
        b.run.settings, hidden=(1,), epochs=1
    )
