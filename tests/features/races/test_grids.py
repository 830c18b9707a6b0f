"""`--try` searches on folds of the training points, and tests its best lane once."""

import os
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from tests.support.boards import weights
from tests.support.helpers import app, board, trained
from tests.support.oracle import Oracle
from tests.support.pty_terminal import TUI_NN
from tui_nn.features.races import verb
from tui_nn.features.races.comparison import Comparison
from tui_nn.features.races.trials import TrialFold

GRID = "--try", "lr=0.001/0.01/0.1", "--try", "hidden=2/8/8,8", "--epochs", 40


def test_every_combination_races_and_the_best_is_tested_as_train_would(report):
    result = report("race", "circles", *GRID)
    flags = [f"--hidden {h} --lr {r}" for r in (0.001, 0.01, 0.1) for h in ("2", "8", "8,8")]
    assert [lane["flags"] for lane in result["lanes"]] == flags
    assert (result["judged_on"], result["folds"]) == ("folds", 5)
    means = [np.mean(lane["scores"]) for lane in result["lanes"]]
    assert result["best"] == np.argmax(means) + 1
    alone = report("train", "circles", "--epochs", 40, *flags[result["best"] - 1].split())
    assert result["test_accuracy"] == alone["history"][-1]["test_accuracy"]


def test_the_folds_share_out_the_training_points_and_scale_without_their_own():
    data = board("circles").run.data
    folds = [TrialFold(0, number, 5, 0).of(data) for number in range(5)]
    held_out = np.vstack([fold.rows[fold.test] for fold in folds])
    assert sorted(held_out.tolist()) == sorted(data.rows[~data.test].tolist())
    for fold in folds:
        assert fold.spreads[0].mean == pytest.approx(fold.rows[~fold.test, 0].mean())


def test_a_folds_score_is_that_of_its_own_held_out_points():
    base = board("plane", epochs=20)
    comparison = Comparison(base.source, base.run, [{}, {"lr": 0.1}])
    comparison.keep_pictures()
    verb.run_comparison(comparison)
    result = comparison.cells[1].results[0]
    oracle = Oracle(result.predictor)
    true = oracle.labels[~oracle.training]
    errors = oracle.predict(oracle.rows[~oracle.training]) - true
    assert result.score == pytest.approx(1 - np.mean(errors**2) / oracle.labels.var())


def test_folds_of_one_value_each_still_find_the_better_lane(report):
    flags = "--try", "model=tree/linear", "--points", 25, "--folds", 20
    result = report("race", "plane", *flags)
    assert result["best"] == 2
    assert 0.8 < result["lanes"][1]["mean"] < 1


def test_long_labels_keep_every_value():
    tries = "lr=0.001/0.01", "hidden=8/32,32", "activation=relu/tanh", "optimizer=sgd/adamw"
    with app("race", "moons", *(f"--try={each}" for each in tries), "--paused") as ui:
        assert len(set(re.findall(r"^ ((?:relu|tanh) .*?) +0 of 5", ui.text, re.MULTILINE))) == 8


def test_changing_the_test_rows_changes_only_the_test_score(report):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(90, 3)), columns=list("abc"))
    frame["label"] = np.where(frame.a + frame.b > 0, "yes", "no")
    frame["split"] = ["train"] * 70 + ["test"] * 20
    results = []
    for _ in range(2):
        frame.to_csv("own.csv", index=False)
        flags = "--lane=", "--lane=--hidden 2", "--repeats", 2, "--epochs", 30, "--l2", 0
        results.append(report("race", "own.csv", *flags))
        frame.loc[70:, list("abc")] *= -100
    before, after = ([lane["scores"] for lane in each["lanes"]] for each in results)
    assert before == after
    assert len(before[0]) == 10
    assert results[0]["test_accuracy"] > 0.7 > 0.3 > results[1]["test_accuracy"]


def test_workers_give_the_same_results_and_use_every_core(report, monkeypatch):
    sizes, pool = [], verb._pool
    monkeypatch.setattr(verb, "_pool", lambda n, *rest: sizes.append(n) or pool(n, *rest))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2}, raising=False)
    results = []
    for quick in (np.inf, 0):
        monkeypatch.setattr(verb, "QUICK_WORK", quick)
        results.append([lane["scores"] for lane in report("race", "circles", *GRID)["lanes"]])
    assert sizes == [1, 3]
    assert results[0] == results[1]


def test_with_no_terminal_there_is_a_table_in_the_order_of_the_scores(tui_nn, report):
    result, (code, output, _) = report("race", "circles", *GRID), tui_nn("race", "circles", *GRID)
    rows = re.findall(r"^[*=? ] (\d) hidden \S+ rate \S+ +(\S+)% +(\S+)", output, re.MULTILINE)
    assert code == 0
    assert len(rows) == 9
    assert [float(row[1]) for row in rows] == sorted((float(r[1]) for r in rows), reverse=True)
    for number, mean, spread in rows:
        lane = result["lanes"][int(number) - 1]
        assert (mean, spread) == (f"{100 * lane['mean']:.1f}", f"{100 * lane['spread']:.1f}")
    score, (low, high) = result["test_accuracy"], result["test_interval"]
    assert (low, high) == pytest.approx(
        binomtest(round(80 * score), 80).proportion_ci(0.95, "wilson")
    )
    assert (
        f"once, it scores {score:.1%} (95%: {low:.1%} to {high:.1%}) on 80 test points." in output
    )
    assert "Lane 4 leads: first to 99%." in tui_nn("race", "moons", "--table")[1]


def test_a_lane_that_diverges_drops_out_alone(report, tui_nn):
    flags = "moons", "--optimizer", "sgd", "--epochs", 30
    result = report("race", *flags, "--try", "lr=1e6/0.5")
    assert [lane["diverged"] for lane in result["lanes"]] == [True, False]
    assert (result["lanes"][0]["mean"], result["best"], result["test_accuracy"]) == (None, 2, None)
    assert tui_nn("race", *flags, "--try", "lr=1e6/1e7")[0] == 1


def test_a_plug_in_that_ends_its_worker_drops_only_its_lane(tui_nn, tmp_path):
    (tmp_path / "fatal.py").write_text(
        "import os\nfrom tui_nn.nn.optimizers import Optimizer\n"
        "fatal = Optimizer(lambda w, g, m, h: os._exit(3) if m.t > 20 else (w - h.rate * g, m))\n"
    )
    flags = "--plugin", "fatal.py", "--try", "optimizer=fatal/adam", "--epochs", 30
    process = subprocess.run(
        [*TUI_NN, "race", "circles", *map(str, flags)], capture_output=True, text=True
    )
    assert process.returncode == 1
    assert process.stderr.count("Lane 1 is out. The fatal optimizer ended") == 1
    assert "Lane 2 leads: no other finished." in process.stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--try lr", "--try takes NAME=A/B/C"),
        ("--try rate=1/2", "There is no setting called rate"),
        ("--try lr=0.1/fast", "--lr must be a number above 0, not 'fast'"),
        ("--try lr=0.1", "at least two lanes, not 1"),
        ("--try lr=1/2 --try lr=3/4", "--lr is given twice"),
        ("--try noise=0.1/0.2", "All lanes share --noise"),
        ("--try k=1/2", "--k is for --model knn"),
        ("--try lr=1/2 --target 0.9", "--target times a single race"),
        ("--try lr=1/2 --points 4", "too few different training points for 5 folds"),
        (
            " ".join(f"--try {n}=1/2/3/4/5/6/7" for n in ("lr", "l1", "l2", "seed", "clip")),
            "16,807",
        ),
    ],
)
def test_mistakes_get_one_sentence(tui_nn, flags, message):
    code, output, errors = tui_nn("race", "circles", *flags.split())
    assert (code, output) == (2, "")
    assert message in errors


def test_the_grid_fills_in_with_the_same_scores_and_enter_opens_a_cell(report):
    result = report("race", "circles", *GRID)
    with app("race", "circles", *GRID, "--paused") as ui:
        assert ui.text.count("0 of 5") == 10
        ui.press(".")
        assert "trial 5/45" in ui.text
        ui.press("space")
        ui.see(rf"done[\s\S]*scores {result['test_accuracy']:.1%} .* on 80")
        assert re.search(r"hidden 2 +hidden 8 +hidden 8,8", ui.text)
        rows = re.findall(r"^ rate (\S+) +(\S+)%\D+(\S+)%\D+(\S+)%", ui.text, re.MULTILINE)
        assert [row[0] for row in rows] == ["0.001", "0.01", "0.1"]
        shown = [score for row in rows for score in row[1:]]
        assert shown == [f"{100 * lane['mean']:.1f}" for lane in result["lanes"]]
        ui.click(*ui.find(f"{shown[0]}%"))
        ui.press("down", "right", "enter")
        ui.see(r"done  epoch 40/40")
        assert weights(ui.run) == weights(trained("circles", lr=0.01, hidden=(8,), epochs=40))
        ui.press("v", "enter")
        assert "trial 45/45" in ui.text


def test_cells_too_small_for_pictures_are_shaded_by_their_scores():
    flags = "--try", "lr=1e-5/1e-4/0.001/0.003/0.01/0.1", "--try", "hidden=1/8", "--epochs", 40
    with app("race", "circles", *flags) as ui:
        ui.see("done")
        cells, papers = ui.context.session.front.cells, []
        for y in range(2, 14, 2):
            for match in re.finditer("%", ui.text.split("\n")[y]):
                papers.append(ui.cells[y + 1][match.start()][1].paper)
        ranked = sorted(zip((cell.mean for cell in cells), papers, strict=True))
        strengths = [ui.theme.palette.shades.index(paper) for _, paper in ranked]
        assert strengths == sorted(strengths)
        assert (strengths[0], strengths[-1]) == (0, ui.theme.palette.levels)


def test_a_grid_too_large_for_the_screen_scrolls():
    values = "/".join(map(str, range(1, 21)))
    flags = "--try", f"seed={values}", "--try", f"hidden={values}", "--paused"
    with app("race", "circles", *flags) as ui:
        assert "seed 20" not in ui.text
        ui.press(*["down"] * 19, *["right"] * 19)
        assert "400 hidden 20 seed 20" in ui.text
        assert re.search(r"hidden 20 *\n[\s\S]*\n seed 20 ", ui.text)
