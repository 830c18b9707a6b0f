"""The lessons on curves, landscapes, depth and noise say what their runs do. So does the manual."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from tests.support.helpers import ROOT, app, board, trained
from tests.support.learner import lesson
from tui_nn.features.lessons.lesson import Goal, LessonStep
from tui_nn.features.lessons.reading import lesson_views
from tui_nn.features.report.scores import Scores
from tui_nn.runs.health import gradient_ratio, layer_health
from tui_nn.runs.neurons import Unit, unit_values
from tui_nn.training.state import Position

MANUAL = (ROOT / "docs/lessons.md").read_text()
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


def test_curves():
    with lesson("curves") as (ui, learner):
        learner.answer(2)
        learner.reach_goal("space")
        x, y = (a[ui.run.data.training_rows] for a in (ui.run.data.rows[:, 0], ui.run.data.labels))
        assert ui.run.metrics.score == approx(np.corrcoef(x, y)[0, 1] ** 2, abs=1e-4)
        assert ui.run.metrics.score < 0.01
        assert np.ptp(ui.run.model.predict(ALONG_X)) < np.ptp(y) / 10
        learner.go_on("nearly flat", "about 0", "more training cannot help")

        learner.answer(2)
        learner.reach_goal("space")
        sides = ui.run.model.hidden_sums(ALONG_X) > 0
        at_a_kink = (sides[:, :-2] != sides[:, 2:]).any(axis=0)
        bent = bends(ui.run.model.predict(ALONG_X))
        assert len(sides) == 2 and bent.any() and at_a_kink[bent].all()
        assert ui.run.metrics.score < 0.3
        learner.go_on("bends only at the upright lines")

        learner.reach_goal("space")
        six = ui.run.metrics
        assert (len(ui.run.data.training_rows), ui.run.data.test.sum()) == (16, 144)
        assert (six.score, six.test_score) == approx((0.7, 0.7), abs=0.05)
        learner.go_on("144 test points", "about 0.7")
        for values in unit_values(ui.run.model, ALONG_X, [Unit(1, row) for row in range(6)]):
            assert values.min() == 0 < values.max() and bends(values).sum() <= 2
        assert all(f"h{number}" in ui.text for number in range(1, 7))
        learner.go_on("flat, but for one ramp")

        learner.answer(2, "128 units")
        learner.reach_goal("space")
        assert (ui.run.settings.hidden, ui.run.epoch) == ((128,), 3000)
        assert max(row.score for row in ui.run.history.rows) > 0.8
        assert ui.run.metrics.test_score == approx(0.3, abs=0.07)
        assert max(row.test_score for row in ui.run.history.rows) > 0.6
        learner.go_on("3,000 epochs", "above 0.8", "fell back to about 0.3")
        learner.reach_goal("space")
        assert (ui.run.settings.hidden, len(ui.run.data.training_rows)) == ((128,), 80)
        assert max(six.test_score, 0.75) < ui.run.metrics.test_score < 0.8
        learner.go_on("80 training points", "nearly 0.8")


def test_landscape():
    with lesson("landscape") as (ui, learner):
        x, y = (a[ui.run.data.training_rows] for a in (ui.run.data.rows[:, 0], ui.run.data.labels))
        bottom = np.polyfit(x, y, 1)
        lowest = np.mean((np.polyval(bottom, x) - y) ** 2)
        ui.press("right")
        assert "At the cursor" in ui.text and "Across: x to out. Up: bias of out" in ui.text
        learner.go_on("two parameters", "slope across, and its bias up")
        learner.reach_goal("space")
        assert (ui.run.epoch, ui.run.settings.lr) == (60, 0.01)
        assert (ui.run.metrics.loss, lowest) == approx((0.66, 0.50), abs=0.005)
        learner.go_on("60 steps", "rate of 0.01", "was 0.66", "0.50")

        assert np.mean(x**2) < 1 / 3  # the slope's curvature, as a share of the bias's
        learner.answer(2, "gentle from left to right")
        learner.reach_goal("space")
        heights = (path_of(ui.run) - bottom)[:12, 1]
        assert (heights[1:] * heights[:-1] < 0).all() and rises(-np.abs(heights))
        assert (ui.run.settings.lr, ui.run.metrics.loss) == approx((0.9, lowest))
        learner.go_on("rate of 0.9", "lands lower on the wall")
        learner.reach_goal("space")
        assert (ui.run.settings.lr, ui.run.epoch) == (1.05, 16)
        assert rises(np.abs(np.diff(path_of(ui.run)[:, 1])))
        assert ui.run.metrics.loss > ui.run.history.rows[0].loss
        learner.go_on("1.05", "16 steps", "by more than the last", "higher than it began")

        assert ui.run.settings.momentum == 0.9
        learner.answer(2, "90%")
        learner.reach_goal("space")
        plain, heavy = (lane.run for lane in ui.bench.session.stand_in.lanes)
        assert (plain.settings.lr, heavy.settings.lr, plain.epoch) == (0.05, 0.05, 60)
        assert path_of(plain)[:, 0].max() < bottom[0] - 0.1
        assert path_of(heavy)[:, 0].max() > bottom[0] + 0.1
        assert heavy.metrics.loss == approx(lowest, abs=0.001)
        learner.go_on("rate of 0.05", "overshot", "still on its way")
        learner.reach_goal("space")
        steady, eased = (lane.run for lane in ui.bench.session.stand_in.lanes)
        assert steady.metrics.loss > steady.history.rows[0].loss
        assert path_of(eased)[:3] == approx(path_of(steady)[:3], abs=0.02)
        assert (eased.settings.lr, eased.settings.schedule_epochs) == (1.05, eased.epoch)
        assert eased.metrics.loss == approx(lowest, abs=0.001)
        learner.go_on("climbed out", "the same long jumps", "near the bottom")

        ui.press("space")
        ui.see("slice with")
        ui.press("up", "enter")
        assert len(ui.run.start) == 162 and ui.board.own_work.weights
        learner.go_on("162 parameters", "enter to train from there")


def test_depth():
    with lesson("depth") as (ui, learner):
        assert (ui.run.settings.hidden, ui.run.settings.activation) == ((16,) * 8, "sigmoid")
        learner.answer(2, "eight, each of 16 sigmoid units")
        learner.reach_goal("space")
        assert ui.run.metrics.loss == approx(0.693, abs=0.0005)
        assert ui.run.model.probabilities(ui.run.data.rows) == approx(0.5, abs=0.001)
        learner.go_on("stuck at 0.693", "about 50% for every point")
        assert ui.run.epoch == 0 and "gets 3e-5 times the last" in ui.text
        assert rises([layer.gradient for layer in layer_health(ui.run.model)])
        learner.go_on("only 3e-5")

        usual = layer_health(ui.run.model)
        gradients = [layer.gradient for layer in usual]
        assert (ui.run.settings.activation, ui.run.settings.init) == ("relu", "he")
        assert max(gradients) < 4 * min(gradients)
        learner.reach_goal("space")
        assert "400/400" in ui.text and gradient_ratio(layer_health(ui.run.model)) > 0.1
        assert ui.run.metrics.loss == approx(0.01, abs=0.005)
        learner.go_on("nearly level", "all 400 points")

        tripled = layer_health(ui.run.model)
        assert tripled[-1].spread / usual[-1].spread == approx(19_683)
        learner.answer(3, "19,683")
        assert rises([layer.spread for layer in tripled])
        assert min(layer.gradient for layer in tripled) > 100
        assert round(ui.run.metrics.loss) == 227
        learner.reach_goal("space")
        assert (ui.run.status, ui.run.epoch, ui.run.settings.lr) == ("diverged", 0, 0.1)
        learner.go_on("starts at 227", "the very first step")
        assert (round(ui.run.metrics.loss), ui.run.settings.clip) == (227, 1)
        learner.reach_goal("space")
        assert ui.run.epoch == 200 and ui.run.metrics.score > 0.6
        assert min(row.loss for row in ui.run.history.rows) > 0.1
        learner.go_on("survived 200 epochs", "most points", "far above the 0.01 or so")

        small = layer_health(ui.run.model)
        assert small[0].spread / usual[0].spread == approx(0.3)
        assert rises([-layer.spread for layer in small])
        assert max(layer.gradient for layer in small) < 1e-4
        learner.reach_goal("space")
        assert [row.loss for row in ui.run.history.rows] == approx([0.693] * 201, abs=0.0005)
        learner.go_on("0.3 times", "0.693 for 200 epochs")


def test_noise():
    with lesson("noise") as (ui, learner):
        assert (len(ui.run.data.training_rows), ui.run.settings.batch) == (160, 4)
        learner.answer(2, "only 4 of these 160")
        learner.reach_goal("space")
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
        learner.answer(2, "One line would split", "a fifth", "1,218")
        learner.reach_goal("space")
        assert (ui.run.model.predict(data.rows[flipped]) == data.labels[flipped]).mean() > 0.5
        assert max(row.test_score for row in ui.run.history.rows[:50]) > 0.95
        assert ui.run.metrics.score > 0.9 and ui.run.metrics.test_score == approx(0.8, abs=0.05)
        start = ui.run.start
        learner.go_on("the clouds first", "over 90%", "about 80%")

        def off():
            return [match.start() for match in re.finditer(r"\boff\b", ui.text)]

        before = off()
        learner.reach_goal("space")
        assert ui.run.settings.dropout == 0.5 and before and off() and off() != before
        learner.go_on("a random half")
        assert np.array_equal(ui.run.start, start)
        assert np.array_equal(ui.run.data.labels, data.labels)
        learner.reach_goal("space")
        assert ui.run.metrics.score == approx(0.8, abs=0.04) and ui.run.metrics.test_score > 0.9
        learner.go_on("about 80% of the training labels", "over 90%")

        assert np.bincount(ui.run.data.class_indices).tolist() == [40, 760]
        learner.answer(2, "one point in 20", "scores 95%")
        learner.reach_goal("space")
        assert "test 96%" in ui.text
        found, missed = Scores(ui.run.model, of_test=False).confusion[0]
        assert found < missed
        learner.go_on("96%", "most of the blue points")
        assert re.search(r"3 +17 +15%", ui.text)
        assert "383/400" in ui.text and "scores 380/400" in ui.text
        learner.go_on("Of the 20 blue test points it finds 3", "15%", "3 fewer of the 400")


@pytest.mark.parametrize("name", ["curves", "landscape", "depth", "noise"])
def test_skipping_earns_no_tick(name):
    with lesson(name) as (ui, learner):
        for step in learner.progress.lesson.steps:
            ui.advance(0.5)
            learner.told()
            assert learner.progress.is_waiting == bool(step.goal or step.answer)
            assert not re.search(r"✓ \d/\d", ui.text)
            ui.press("g")


def names_under(heading):
    """The names in the first column of a section's table."""
    section = MANUAL.split(f"## {heading}\n")[1].split("\n## ")[0]
    rows = [line for line in section.split("\n") if line.startswith("| ")][1:]
    return {name for row in rows for name in re.findall(r"`(\w+)`", row.split("|")[1])}


def test_the_manual_lists_every_key_goal_view_and_page():
    assert names_under("The keys of a step") == set(LessonStep.__struct_fields__)
    assert names_under("Goals") == set(Goal.__struct_fields__)
    assert names_under("Views and pages") == set(lesson_views())


@pytest.mark.parametrize("name", lesson_views())
def test_a_lesson_file_opens_every_view_and_page(name):
    lanes = "lanes = [{ lr = 0.1 }, { lr = 0.2 }]" if name == "race" else ""
    Path("my.toml").write_text(
        f'title = "Mine"\n[[step]]\ntext = "Look."\ndata = "circles"\nview = "{name}"\n{lanes}'
    )
    kind, page = lesson_views()[name]
    with app("lesson", "my.toml") as ui:
        view = ui.context.view
        assert isinstance(view, kind) and "Look." in ui.text
        assert page is None or view.page == page
