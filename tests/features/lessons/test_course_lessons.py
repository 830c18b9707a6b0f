"""The later lessons say what their runs do. So does the manual."""

import re
import subprocess
import sys
from dataclasses import replace
from itertools import combinations, groupby, pairwise
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from tests.support.helpers import ROOT, app, board, trained
from tests.support.learner import lesson
from tui_nn.evaluation.scores import Scores
from tui_nn.features.lessons.lesson import Challenge, Goal, LessonStep
from tui_nn.features.lessons.reading import lesson_views
from tui_nn.features.races.classics import NO_SKLEARN
from tui_nn.features.races.results import measures
from tui_nn.runs.health import layer_health
from tui_nn.runs.neurons import Unit, unit_values
from tui_nn.training.state import Position
from tui_nn.views.report.report import Report

MANUAL = (ROOT / "docs/reference/lessons.md").read_text()
ALONG_X = np.column_stack([np.linspace(-1, 1, 401), np.zeros(401)])


def bends(values):
    return np.abs(np.diff(values, 2)) > 1e-9


def rises(values):
    return all(a < b for a, b in pairwise(values))


def path_of(run):
    """The parameters at each epoch so far."""
    replay, path = run.copy(), []
    for epoch in range(run.epoch + 1):
        replay.go_to(Position(epoch))
        path.append(replay.state.parameters.copy())
    return np.array(path)


def best_of_two_ramps(x, y):
    """Try every pair of kinks on a grid, with the best output weights for each. Return R²."""
    kinks = np.linspace(x.min(), x.max(), 60)
    ramps = [np.maximum(side * (x - kink), 0) for kink in kinks for side in (1, -1)]
    fits = (np.column_stack([*pair, np.ones_like(x)]) for pair in combinations(ramps, 2))
    return max(1 - np.var(y - fit @ np.linalg.lstsq(fit, y)[0]) / y.var() for fit in fits)


def test_curves():
    with lesson("curves") as (ui, learner):
        learner.answer("A nearly flat")
        learner.watch()
        x, y = ui.run.data.rows[:, 0], ui.run.data.labels
        assert ui.run.metrics.score == approx(np.corrcoef(x, y)[0, 1] ** 2, abs=1e-4)
        assert ui.run.metrics.score < 0.01
        assert np.ptp(ui.run.model.predict(ALONG_X[:, :1])) < np.ptp(y) / 10
        learner.go_on("about 0", "more training cannot help")

        learner.answer(3)
        learner.watch()
        sides = ui.run.model.hidden_sums(ALONG_X[:, :1]) > 0
        at_a_kink = (sides[:, :-2] != sides[:, 2:]).any(axis=0)
        bent = bends(ui.run.model.predict(ALONG_X[:, :1]))
        assert len(sides) == 2 and bent.any() and at_a_kink[bent].all()
        assert round(ui.run.metrics.score, 2) == 0.06
        assert round(best_of_two_ramps(x, y), 2) == 0.41
        learner.go_on("only 0.06", "best weights give only 0.41", "down, up, down")

        learner.rest()
        assert (len(ui.run.data.training_rows), ui.run.data.test.sum()) == (16, 144)
        assert ui.run.data.labels[ui.run.data.training_rows] == approx(y, abs=1e-6)
        learner.told("16 training points reaches 0.65", "144 test points")
        learner.reach_goal(*["right"] * 4)
        learner.go_on("follow the wave")
        for values in unit_values(ui.run.model, ALONG_X, [Unit(1, row) for row in range(6)]):
            assert values.min() == 0 < values.max() and bends(values).sum() <= 2
        assert all(f"h{number}" in ui.text for number in range(1, 7))
        learner.go_on("flat, but for one ramp")

        assert len(ui.run.start) == 1153
        learner.answer("High in training, lower", "1,153 parameters on 16 points")
        learner.watch()
        assert ui.run.metrics.score > 0.8 and ui.run.metrics.test_score < 0.3
        learner.go_on("above 0.8", "under 0.3")
        learner.rest()
        assert learner.progress.is_waiting and ui.run.settings.test_fraction == 0.9
        learner.told("a tenth")
        learner.dial("points", 1000)
        learner.watch()
        learner.go_on()


def test_two_relus_never_go_down_up_and_down():
    for w1, b1, w2, b2, v1, v2 in np.random.default_rng(0).normal(size=(2000, 6)):
        x = ALONG_X[:, 0] * 5
        slopes = np.diff(v1 * np.maximum(w1 * x + b1, 0) + v2 * np.maximum(w2 * x + b2, 0))
        assert [sign for sign, _ in groupby(np.sign(slopes.round(9))) if sign] != [-1, 1, -1]


def test_landscape():
    with lesson("landscape") as (ui, learner):
        x, y = ui.run.data.rows[:, 0], ui.run.data.labels
        bottom = np.polyfit(x, y, 1)
        lowest = np.mean((np.polyval(bottom, x) - y) ** 2)
        ui.press("right")
        assert "At the cursor" in ui.text and "Across: x to out. Up: bias of out" in ui.text
        learner.go_on("two parameters", "slope across, and its bias up")
        learner.told("Stochastic gradient descent", "uses all the points", "rate of 0.01")
        learner.reach_goal("space")
        assert (ui.run.epoch, ui.run.settings.lr, ui.run.settings.batch) == (60, 0.01, None)
        assert (ui.run.metrics.loss, lowest) == approx((0.66, 0.50), abs=0.005)
        learner.go_on("60 steps", "was 0.66", "0.50")

        assert np.mean(x**2) < 1 / 3  # the slope's curvature, as a share of the bias's
        learner.answer("Jump from wall", "gentle from left to right", "rate of 0.9")
        learner.watch()
        heights = (path_of(ui.run) - bottom)[:12, 1]
        assert (heights[1:] * heights[:-1] < 0).all() and rises(-np.abs(heights))
        assert (ui.run.settings.lr, ui.run.metrics.loss) == approx((0.9, lowest))
        learner.go_on("lands lower on the wall")
        steepest = 2 * np.linalg.eigvalsh([[np.mean(x**2), x.mean()], [x.mean(), 1]]).max()
        assert [1 - rate * steepest for rate in (0.5, 0.9, 1)] == approx([0, -0.8, -1], abs=0.02)
        learner.answer(1, "At 0.9, each jump lands 0.8 times", "At 0.5")
        learner.dial("rate", 0.95)
        learner.rest()
        assert learner.progress.is_waiting and ui.run.epoch == 500
        learner.dial("rate", 1.02)
        learner.watch()
        learner.go_on("climbed out")

        assert ui.run.settings.momentum == 0.9
        learner.answer("Roll past, and swing", "90%")
        learner.watch()
        plain, heavy = (lane.run for lane in learner.lanes)
        assert (plain.settings.lr, heavy.settings.lr, plain.epoch) == (0.05, 0.05, 60)
        assert path_of(plain)[:, 0].max() < bottom[0] - 0.1
        assert path_of(heavy)[:, 0].max() > bottom[0] + 0.1
        assert heavy.metrics.loss == approx(lowest, abs=0.001)
        learner.go_on("60 steps", "still on its way")
        ui.press("space")
        learner.rest()
        steady = path_of(ui.run)
        assert ui.run.settings.lr == 1.05 and ui.run.metrics.loss > ui.run.history.rows[0].loss
        learner.dial("schedule", "cosine")
        learner.reach_goal("space")
        assert path_of(ui.run)[:3] == approx(steady[:3], abs=0.02)
        learner.go_on("the same long jumps")

        ui.press("space")
        ui.see("slice with")
        ui.press("up", "enter")
        assert len(ui.run.start) == 162 and ui.board.own_work.weights
        learner.go_on("162 parameters", "enter to train from there")


def test_depth():
    with lesson("depth") as (ui, learner):
        sick = ui.run.settings
        assert (sick.hidden, sick.activation) == ((16,) * 8, "sigmoid")
        learner.answer("Learn next to nothing", "eight, each of 16 sigmoid units")
        learner.watch()
        assert ui.run.metrics.loss == approx(0.693, abs=0.0005)
        assert ui.run.model.probabilities(ui.run.data.rows) == approx(0.5, abs=0.001)
        learner.go_on("stuck at 0.693", "about 50% for every point")
        assert ui.run.epoch == 0 and "gets 3e-5 times the last" in ui.text
        assert rises([layer.gradient for layer in layer_health(ui.run.model)])
        learner.go_on("only 3e-5")

        learner.dial("activation", "linear")
        ui.press("space")
        learner.rest()
        learner.told("did not reach 0.1", "only one line")
        learner.dial("activation", "gelu")
        assert "Fading values" in ui.text
        ui.press("space")
        learner.rest()
        spreads = [layer.spread for layer in layer_health(ui.run.model)[:-1]]
        assert ui.run.metrics.loss > 0.6 and rises(spreads[::-1])
        assert "Fading values" in ui.text and "Healthy" not in ui.text
        learner.told("Through GELU, the signal fades")
        learner.dial("activation", "relu")
        assert ui.run.settings == replace(sick, activation="relu")
        gradients = [layer.gradient for layer in layer_health(ui.run.model)]
        assert max(gradients) < 10 * min(gradients)
        learner.reach_goal("space")
        learner.dial("activation", "sigmoid")
        assert "reaches every layer" not in learner.card
        learner.dial("activation", "relu")
        ui.press("space")
        learner.rest()
        assert re.search(r"[1-9]\d*/128 dead", ui.text) and "400/400" in ui.text
        learner.go_on("reaches every layer", "is called dead")

        doubled = layer_health(ui.run.model)
        usual = layer_health(board("moons", hidden=sick.hidden).run.model)
        assert doubled[-1].spread / usual[-1].spread == approx(512)
        assert (ui.run.settings.init, len(doubled)) == ("he", 9)
        learner.answer(512, "Kaiming He's rule", "nine layers of weights")
        assert (round(doubled[-1].spread), round(usual[-1].spread, 2)) == (122, 0.24)
        learner.go_on("to 122 at the output", "be 0.24")
        assert round(ui.run.metrics.loss, 1) == 5.9
        assert round(max(layer.gradient for layer in doubled)) == 59
        learner.told("loss is 5.9", "gradient 59")
        learner.reach_goal(".")
        assert 5000 < ui.run.metrics.loss < 6000 and "5053" in ui.text
        assert 4000 < max(layer.gradient for layer in layer_health(ui.run.model)) < 5000
        ui.press(".")
        assert (ui.run.status, ui.run.epoch) == ("diverged", 1)
        learner.go_on("over 5,000", "over 4,000", "next step diverges")
        learner.rest()
        assert ui.run.has_diverged
        learner.dial("clip", 1)
        learner.watch()
        learner.go_on()

        small = layer_health(ui.run.model)
        assert small[0].spread / usual[0].spread == approx(0.3)
        assert rises([-layer.spread for layer in small])
        assert max(layer.gradient for layer in small) < 1e-4
        learner.answer("Stay where", "0.3 times")
        learner.watch()
        assert [row.loss for row in ui.run.history.rows] == approx([0.693] * 201, abs=0.0005)
        learner.go_on("0.693 for 200 epochs")


def test_noise():
    with lesson("noise") as (ui, learner):
        assert (len(ui.run.data.training_rows), ui.run.settings.batch) == (160, 4)
        learner.answer("Keep jumping", "only 4 of these 160")
        learner.watch()
        line = [row.loss for row in ui.run.history.rows[1:]]
        dots = [loss for epoch, loss in ui.run.batch_losses if epoch > 30]
        assert max(line) < 1.2 * min(line) and max(dots) > 10 * min(dots)
        assert "batch" in ui.text.split("\n")[1]
        learner.go_on("nearly level", "more than tenfold", "40 steps")

        data, clean = ui.run.data, board("gaussians", points=600, test_fraction=0.8).run.data
        flipped = data.labels != clean.labels
        assert flipped[~data.test].mean() == 0.2 and not flipped[data.test].any()
        assert trained("gaussians", points=600, test_fraction=0.8).metrics.score == 1
        assert len(ui.run.start) == 1218
        learner.answer("Learn most", "One line would split", "a fifth", "1,218")
        learner.watch()
        assert (ui.run.model.predict(data.rows[flipped]) == data.labels[flipped]).mean() > 0.5
        assert max(row.test_score for row in ui.run.history.rows[:50]) > 0.95
        fitted, start = ui.run.metrics.score, ui.run.start
        assert fitted > 0.9 and ui.run.metrics.test_score == approx(0.8, abs=0.05)
        learner.go_on("the clouds first", "over 90%", "about 80%")

        def off():
            return [match.start() for match in re.finditer(r"\boff\b", ui.text)]

        before = off()
        learner.reach_goal(".", ".", ".")
        assert ui.run.settings.dropout == 0.5 and before and off() and off() != before
        learner.go_on()
        assert np.array_equal(ui.run.start, start)
        assert np.array_equal(ui.run.data.labels, data.labels)
        learner.rest()
        assert learner.progress.is_waiting
        learner.dial("dropout", 0.5)
        learner.watch()
        assert ui.run.metrics.score < fitted - 0.1
        learner.go_on("fewer of the training labels", "only 80%")

        assert np.bincount(ui.run.data.class_indices).tolist() == [40, 760]
        learner.answer(3, "one point in 20", "96% on its 400 test points", "20 blue")
        learner.watch()
        assert re.search(r"3 +17 +15%", ui.text)
        assert "383/400" in ui.text and "scores 380/400" in ui.text
        learner.go_on("here, 15%", "scores 95%")
        before = Scores(ui.run.model, of_test=False).recall
        learner.dial("threshold", 0.9)
        after = Scores(ui.run.model, of_test=False).recall
        assert after[0] > before[0] and after[1] < before[1] and ui.run.epoch == 200
        learner.go_on("false alarms")


def test_tables():
    with lesson("tables") as (ui, learner):
        data = ui.run.data
        assert np.bincount(data.class_indices[data.test]).tolist() == [70, 40]
        assert (data.classes[0], data.width) == ("benign", 10)
        learner.answer(64, "ten measurements", "110 rows", "70 are benign")
        learner.watch()
        assert "scores 70/110 64%" in ui.text and "accuracy 108/110" in ui.text
        ui.press("tab")  # that page would answer the next question
        ui.click(*ui.find(" columns  "))
        assert "accuracy 108/110" in ui.text and "Columns that matter" not in ui.text
        learner.go_on("108 of the 110")
        assert ui.run.epoch == 0  # or the plane's axes would name the columns that matter
        learner.answer("Their size")
        learner.rest()
        rises_by = Report(ui.run.model, ui.board.source).importance.rises
        assert next(iter(rises_by)) in ("radius", "perimeter", "area")
        assert rises_by["symmetry"] < 0.005 < rises_by["smoothness"] < 0.03
        assert "Columns that matter" in ui.text.split("\n")[2]
        learner.go_on("share the credit")
        assert round(ui.run.metrics.test_score, 2) == 0.99 and "treated" in ui.text.split("\n")[4]
        learner.answer("No: a new patient", "We made up a column", "to 99%", "tops the list")
        assert ui.run.data.width == 10
        learner.answer("Nothing", "ten real columns", "one or two rows in 110")
        learner.watch()
        small, large = (round(110 * lane.run.metrics.test_score) for lane in learner.lanes)
        assert abs(small - large) in (1, 2) and "A tie: the lead is within the noise" in ui.text
        learner.go_on("calls it a tie")

        assert (len(ui.run.data), ui.run.data.by) == (60 * 6, "rows")
        learner.answer("Over 90%", "six recordings of each of 60 patients", "at random")
        learner.watch()
        assert "accuracy 107/108" in ui.text
        learner.go_on("107 of the 108")
        data = ui.run.data
        assert len(set(data.keys[data.test]) - set(data.keys[~data.test])) == 18
        ui.see("test 49%")
        assert Report(ui.run.model).random_score == 107 / 108
        learner.go_on("18 whole patients", "scores 49%", "claimed 99%")


def test_models():
    with lesson("models") as (ui, learner):
        assert len(ui.run.data.training_rows) == 150
        learner.answer(100, "150 points")
        learner.rest()
        one, some, most = learner.lanes
        assert one.score == 1 and some.test_score > one.test_score > most.test_score + 0.1
        learner.go_on("15 does best", "✓ You said: 100%")
        learner.answer("Level and upright")
        learner.watch()
        scores = [measures(lane)[3] for lane in learner.lanes]
        assert np.ptp(scores) < 0.05 and ui.bench.session.front.epoch == 200
        learner.go_on("within five points")
        learner.answer("One neighbour")
        ui.press("tab")
        learner.move_to((-1, -0.6), ui.context.view._plane_size)
        ui.press("enter")
        learner.rest()
        assert learner.progress.is_waiting  # among its own class, it is no stray
        learner.move_to((1, 0.6), ui.context.view._plane_size)
        learner.reach_goal("enter")
        assert [lane.fit.training.predicted[-1] for lane in learner.lanes] == [0, 1, 1]
        learner.go_on()


def test_without_scikit_learn_the_models_lesson_says_what_to_install(tui_nn, monkeypatch):
    monkeypatch.setattr("tui_nn.features.races.classics.find_spec", lambda name: None)
    assert tui_nn("lesson", "models") == (2, "", NO_SKLEARN + "\n")
    assert "models" in tui_nn("lesson")[1]
    with app("--paused") as ui:
        ui.press("t", "up", "up", "enter")
        assert "need scikit-learn" in ui.text and ui.context.guide is None


def test_listing_and_reading_the_lessons_do_not_import_scikit_learn():
    code = (
        "import sys; from tui_nn import cli; cli.run(['lesson']);"
        "cli.run(['lesson', 'tables', '--check']); assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def names_under(heading):
    """The names in the first column of a section's table."""
    section = MANUAL.split(f"## {heading}\n")[1].split("\n## ")[0]
    rows = [line for line in section.split("\n") if line.startswith("| ")][1:]
    return {name for row in rows for name in re.findall(r"`(\w+)`", row.split("|")[1])}


def test_the_manual_lists_every_key_goal_view_and_page():
    assert names_under("The keys of a step") == set(LessonStep.__struct_fields__)
    assert names_under("Goals") == set(Goal.__struct_fields__)
    assert names_under("Challenges") == set(Challenge.__struct_fields__)
    assert names_under("Views and pages") == set(lesson_views())


@pytest.mark.parametrize("name", lesson_views())
def test_a_lesson_file_opens_every_view_and_page(name):
    lanes = "lanes = [{ lr = 0.1 }, { lr = 0.2 }]" if name == "race" else ""
    kind, page = lesson_views()[name]
    data = "digits" if kind.name == "gallery" else "circles"
    Path("my.toml").write_text(
        f'title = "Mine"\n[[step]]\ntext = "Look."\ndata = "{data}"\nview = "{name}"\n{lanes}'
    )
    with app("lesson", "my.toml") as ui:
        view = ui.context.view
        assert isinstance(view, kind) and "Look." in ui.text
        assert page is None or view.page == page
