"""The verdict on the main screen, and the report's tabs."""

import re
import threading

import numpy as np
import pytest
from sklearn import metrics

from tests.support.helpers import app, board, clusters, running, use_threads, write_points
from tests.support.reports import Given, houses, patients
from tui_nn import api
from tui_nn.app.launch import Launch
from tui_nn.data.dataset import Dataset
from tui_nn.draw.canvas import as_text
from tui_nn.draw.theme import Theme
from tui_nn.evaluation.scores import Scores
from tui_nn.runs.snapshot import Snapshot, Still
from tui_nn.views.report import plots, verdict_panel
from tui_nn.views.report.report import Report

QUICK = "--l2", 0.01, "--epochs", 30, "--speed", "max"


def figures_of(ui):
    ui.see("done")
    return Report(ui.run.model).as_json()


@pytest.mark.parametrize("size", [(80, 24), (112, 24), (140, 40), (200, 50)])
def test_the_main_screen_gives_the_verdict(size):
    with app(patients(), *QUICK, "--threshold", 0.999, "--metric=accuracy", size=size) as ui:
        verdict = figures_of(ui)["verdict"]
        low, high = (100 * end for end in verdict["interval"])
        assert f"test {verdict['score']:.1%} ({low:.1f}-{high:.1f}%)" in ui.text
        assert f"guessing {verdict['guessing']:.1%}  linear {verdict['linear']:.1%}" in ui.text
        assert "no better than guessing" in ui.text and "never predicts yes" in ui.text
        ui.click(*ui.find("Verdict at 0.999"))
        assert "Confusion matrix" in ui.text


def test_a_regression_has_its_error_in_its_own_units():
    with app(houses(), *QUICK) as ui:
        figures = figures_of(ui)
        assert f"RMSE {figures['rmse']:,.0f} price" in ui.text
        assert (
            "test {:.3f} ({:.3f}-{:.3f})".format(figures["r2"], *figures["verdict"]["interval"])
            in ui.text
        )
        ui.press("i")
        assert f"MAE {figures['mae']:,.0f}" in ui.text and "Predicted against true" in ui.text
        ui.press("T")
        assert f"MAE {figures['training']['mae']:,.0f}" in ui.text


def test_with_no_test_rows_it_says_so_unless_none_were_ever_meant():
    with app() as ui:
        assert "Verdict" not in ui.text
        ui.press("i", "tab")
        assert "This needs test rows" in ui.text
    with app("circles", "--test-fraction", 0) as ui:
        assert "no test rows" in ui.text and "guessing" not in ui.text


def test_keys_do_not_wait_for_the_linear_model(monkeypatch):
    release = threading.Event()
    with app("xor", "--paused") as ui:
        monkeypatch.setattr(verdict_panel, "linear_score", lambda _: release.wait(60) and 0.123)
        use_threads(ui)
        ui.press("3", "right")
        assert "linear …" in ui.text and "cursor" in ui.text
        release.set()
        ui.wait_until(lambda: "linear 12.3%" in ui.text)


def test_the_arrows_move_the_threshold_and_recall_and_precision_follow():
    with app(patients(), *QUICK) as ui:
        ui.see("done")
        ui.press("i", *["left"] * 6)
        assert "‹0.2›" in ui.text and len(ui.run.changes) == 1
        data = ui.run.data
        for rows in (~data.test, data.test):
            true, p = data.labels[rows], ui.run.model.probabilities(data.rows[rows])[1]
            recall, precision = (
                f(true, p > 0.2) for f in (metrics.recall_score, metrics.precision_score)
            )
            assert re.search(rf"yes .* {recall:.0%} +{precision:.0%}", ui.text)
            assert f"AUC {metrics.roc_auc_score(true, p):.3f}" in ui.text
            assert ("flatters" in ui.text) == (rows is data.test)
            ui.press("T")
        ui.click(*ui.find("0.9 "))
        assert 0.8 <= ui.run.settings.threshold <= 0.9
        ui.press("enter")
        ui.type("0.33")
        ui.press("enter")
        assert ui.run.settings.threshold == 0.33


def test_a_third_class_puts_the_threshold_away():
    with app("moons", "--threshold", 0.2, "--paused") as ui:
        assert "threshold" in [row.label for row in ui.setting_rows]
        ui.press("right")
        ui.editor.new_class()
        ui.press("enter", "i", "left")
        assert len(ui.run.data.classes) == 3 and ui.run.settings.threshold == 0.2
        assert "hreshold" not in ui.text
        assert "threshold" not in [row.label for row in ui.setting_rows]


def test_the_columns_are_listed_with_bars_in_proportion():
    with app(houses(), *QUICK) as ui:
        rises = figures_of(ui)["importance"]
        ui.press("i")
        ui.click(*ui.find("columns"))
        shown = re.findall(r"^ +(\w+) +(-?[\d,]+) *(▆*) *$", ui.text, re.MULTILINE)
        assert [row[:2] for row in shown] == [(n, f"{r:,.0f}") for n, r in rises.items()]
        lengths = [len(bar) for *_, bar in shown]
        assert lengths[1] == round(lengths[0] * rises["age"] / rises["area"])


def test_a_worst_row_opens_and_escape_comes_back():
    with app(patients(), *QUICK) as ui:
        worst = figures_of(ui)["worst"]
        ui.press("i", "shift+tab", "down", "down")
        assert re.findall(r"line (\d+)", ui.text)[:10] == [str(row["line"]) for row in worst]
        before = ui.text
        ui.press("enter")
        assert re.search(r"line {line} \({id}\) .* test row".format(**worst[2]), ui.text)
        ui.press("escape")
        assert ui.text == before
        ui.press("T", "enter")
        assert "training row" in ui.text


def test_the_list_holds_still_once_a_row_is_chosen_during_training():
    with app("moons", "--noise", 0.4, "--speed", 20) as ui:
        ui.press("i", "shift+tab", "down")
        listed = re.findall(r"point \d+", ui.text)
        ui.advance(2)
        assert re.findall(r"point \d+", ui.text) == listed and "as at epoch" in ui.text
        ui.press("enter")
        assert f"{listed[1]} " in ui.text


@pytest.mark.parametrize("case", ["empty", "one point", "many", "one input", "diverged"])
def test_every_tab_opens_on_an_odd_board(case):
    names = [f"猫 {k} {'long ' * 9}." for k in range(20)]
    arguments = {
        "many": [write_points("many.csv", clusters(names)), *QUICK],
        "one input": [houses(), "--x", "area", "--y", "none", *QUICK],
        "diverged": ["wave", "--lr", 1e6, "--optimizer", "sgd"],
    }.get(case, ["new"])
    with app(*arguments) as ui:
        ui.press(*["enter"] * (case == "one point"))
        ui.advance(1)
        ui.press("i", "left", "T", "tab", "down")
        assert "Columns that matter" in ui.text
        ui.press("tab", "down", "enter")
        assert ui.context.view.name == ("classes" if case == "empty" else "row")


def test_a_predictor_from_elsewhere_gets_the_whole_report():
    predictor = Given(
        board("moons", test_fraction=0.2).data, lambda rows: (rows[:, 1] < 0.25).astype(float)
    )
    report = Report(predictor)
    with running(Launch([board()], subject=Still(Snapshot(predictor)))) as ui:
        assert f"test {report.verdict.score:.1%}" in ui.text
        ui.press("i", "tab")
        assert re.search(r" y +[\d.]+ +▆+ *\n +x +0\.0+ ", ui.text)
        ui.press("tab", "enter")
        assert f"point {report.as_json()['worst'][0]['point']} " in ui.text


def places_of(glyph, rows):
    lines = as_text(rows).split("\n")
    return [(x, y) for y, line in enumerate(lines) for x, mark in enumerate(line) if mark == glyph]


def test_predictions_go_up_and_true_values_across():
    data = Dataset.of("line", np.array([[0.0, 0], [10, 0], [0, 0]]), np.array([0, 5, 10]), ())
    scores = Scores(Given(data, lambda rows: rows[:, 0]), of_test=False)
    marks = places_of("•", plots.predicted_against_true(scores, (46, 22), Theme()))
    assert marks == [(25, 0), (6, 19), (44, 19)]


def test_recall_falls_and_precision_rises_with_the_threshold():
    data = Dataset.of("steps", np.c_[[0.1, 0.3, 0.6, 0.8], [0] * 4], np.r_[0, 0, 1, 1], ("a", "b"))
    predictor = Given(data, lambda rows: (rows[:, 0] > 0.5) * 1.0)
    predictor.probabilities = lambda rows: np.stack([1 - rows[:, 0], rows[:, 0]])
    answers, theme = Scores(predictor, False).answers, Theme(ascii_only=True)
    rows = plots.threshold_curves(answers, 0.001, (105, 10), theme)
    recall, precision = (places_of(letter, rows) for letter in "rp")

    def heights(curve, threshold):
        return {y for x, y in curve if plots.step_at(x, 105) == threshold}

    assert [heights(recall, at) for at in (0.05, 0.7, 0.95)] == [{0}, {4}, {8}]
    assert [heights(precision, at) for at in (0.05, 0.95)] == [{4}, set()]
    assert 0 in heights(precision, 0.7)


def test_a_short_list_of_columns_leaves_its_room_to_the_plane():
    with app("circles", "--paused", size=(140, 40)) as ui:
        ui.press("i", "tab")
        assert "▲" in ui.see(r"share the credit[\s\S]*The plane, with the test([\s\S]*)")[1]


def test_seven_columns_leave_room_for_the_plane_at_80_by_24():
    rows = np.random.default_rng(0).normal(size=(200, 7))
    api.train((rows, rows[:, 0] > 0), epochs=1, l2=0).save("run.json")
    with app("run.json") as ui:
        ui.press("i", "tab")
        ui.see("The plane, with the test rows")
