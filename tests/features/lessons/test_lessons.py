"""Each lesson is played to its end by keys, and what it says is checked against the run."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import ROOT, app, clusters, trained, write_points
from tests.support.learner import Learner, first_epoch, lesson
from tui_nn.app.state_folder import Preferences
from tui_nn.draw import lines
from tui_nn.draw.viewport import Camera
from tui_nn.features.lessons.reading import BUILT_IN, load_lesson
from tui_nn.runs.neurons import Unit, unit_values


def regions(model, size=120):
    grid = Camera.on(model.data).viewport(size, size // 2).grid()
    return grid, model.predict(grid).reshape(size, size)


def test_xor():
    with lesson("xor") as (ui, learner):
        assert np.bincount(ui.run.data.class_indices).tolist() == [10, 10]
        assert "predicts" not in ui.text
        learner.go_on("20 points", "ten of each")
        learner.answer(3)
        learner.reach_goal("space")
        assert all(row.score == 0.75 and 1 <= row.loss < 1.1 for row in ui.run.history.rows[5:])
        xy, labels = ui.run.data.rows, ui.run.data.labels
        wrong = xy[ui.run.model.predict(xy) != labels]
        assert len(np.unique(np.sign(wrong), axis=0)) == 1  # all in one corner
        assert 0.1 < regions(ui.run.model)[1].mean() < 0.9  # the line is in view
        assert "15/20" in ui.text
        learner.go_on("cuts off one cluster", "15 of 20", "sticks near 1")
        assert any(trained("xor", hidden=(2,), seed=seed).metrics.score == 1 for seed in range(3))
        learner.answer(1, "Even two lines")
        learner.answer(2, "A band along one diagonal")
        learner.reach_goal("space")
        assert first_epoch(ui.run, 1) == 12
        assert all(b.score == 1 and b.loss < a.loss for a, b in pairwise(ui.run.history.rows[12:]))
        band = ui.run.model.predict(np.array([[-1, 1], [0, 0], [1, -1], [1, 1], [-1, -1.0]]))
        assert band.tolist() == [0, 0, 0, 1, 1]
        learner.go_on("from epoch 12")
        ui.press("x")
        assert ui.run.metrics.score < 1
        learner.go_on("press x to silence it")
        start = ui.run.start
        learner.reach_goal(*["enter", "l"] * 4, "c", "K", *["enter", "l"] * 4)
        assert np.array_equal(ui.run.start, start)
        learner.go_on("from its starting weights")
        ui.press("tab", "down", "right")
        assert ui.run.settings.hidden == (5,)
        learner.go_on()
        assert "8 points" in ui.text


def test_loop():
    with lesson("loop") as (ui, learner):
        assert len(ui.run.start) == 17
        learner.go_on("17 numbers")
        assert re.search(r"x = 0.8000   y = 0.9000[\s\S]*= -0.0796", ui.text)
        learner.reach_goal("right")
        assert "(-0.0796 - 1)² = 1.1655" in ui.text
        learner.go_on("(0.8, 0.9)", "-0.0796", "1.0796", "1.1655")
        learner.answer(1, "0.226", "0.4")
        learner.reach_goal("right")
        assert "-2.1455 × 0.2260 = -0.4849" in ui.text
        learner.go_on("from h1 to out, it is -0.4849")
        learner.reach_goal("right")
        assert "0.4000 - 0.1 × -0.4849 = 0.4485" in ui.text
        learner.go_on("from 0.4 to 0.4485")
        learner.reach_goal("enter", "enter", "enter")
        assert "point 4 of 20" in ui.text
        learner.go_on()
        learner.reach_goal("space")
        assert ui.run.epoch * len(ui.run.data) == 3000
        assert round(ui.run.history.rows[0].loss, 2) == 1.08
        assert ui.run.metrics.loss < 0.001
        learner.go_on("3,000 times", "from 1.08 to under 0.001")


def test_moons():
    with lesson("moons") as (ui, learner):
        network = ui.run.model.network
        assert (network.parameter_count, network.is_weight.sum(), sum(network.sizes)) == (
            162,
            128,
            36,
        )
        learner.answer(3, "162", "34 biases")
        learner.answer(1)
        learner.reach_goal("space")
        assert first_epoch(ui.run, 1) == pytest.approx(200, abs=15)
        assert ui.run.history.rows[20].score > 0.8
        learner.go_on("at about epoch 200")
        assert ui.run.epoch == 500
        learner.go_on()

        model = ui.run.model
        assert (model.settings.hidden, ui.run.metrics.score) == ((6,), 1)
        grid, classes = regions(model)
        on_boundary = grid[lines.edges(classes).ravel()]
        sides = model.hidden_sums(on_boundary[np.argsort(on_boundary[:, 0], kind="stable")]) > 0
        assert np.abs(np.diff(sides[:, ::8].astype(int))).sum(axis=1).max() >= 2
        patterns = (model.hidden_sums(grid) > 0).T @ 2 ** np.arange(6)
        for pattern in np.unique(patterns):  # between grey lines, the output is flat as a plane
            inside = np.column_stack(
                [grid[patterns == pattern], np.ones((patterns == pattern).sum())]
            )
            (output,) = unit_values(model, inside[:, :2], [Unit(2, 0)])
            assert inside @ np.linalg.lstsq(inside, output)[0] == pytest.approx(output, abs=1e-6)
        learner.go_on("six units", "bends only where", "twice")

        learner.answer(3)
        learner.reach_goal("space")
        ui.see("done")
        assert max(row.score for row in ui.run.history.rows) < 0.9
        assert np.abs(np.diff(regions(ui.run.model)[1], axis=0)).sum(axis=0).max() == 1
        learner.go_on("below 90%", "one straight line")


def test_another_activation_is_not_called_a_straight_line():
    with app("lesson", "moons") as ui:
        ui.press(*"g" * 6, "tab", "left", "space")
        ui.see("done")
        assert ui.run.settings.activation != "linear"
        assert Learner(ui).progress.is_waiting


@pytest.mark.parametrize("name", ["xor", "loop", "moons", "optimizers", "overfitting"])
def test_skipping_earns_no_tick_and_needs_no_paging(name):
    with app("lesson", name) as ui:
        learner = Learner(ui)
        for step in learner.progress.lesson.steps:
            ui.wait_until(lambda: not learner.progress.is_arriving)
            ui.advance(1)
            assert learner.progress.is_waiting == bool(step.goal or step.answer), step.title
            assert not re.search(r"✓ \d+/\d", ui.text)
            learner.told()
            ui.press("g")


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_step_can_be_skipped_and_gone_back_to(name, tui_nn):
    assert (
        tui_nn("lesson", ROOT / f"tui_nn/features/lessons/built_in/{name}.toml", "--check")[0] == 0
    )
    count = len(load_lesson(name).steps)
    with app("lesson", name) as ui:
        boards = []
        for _ in range(count - 1):
            boards.append((ui.run.settings, len(ui.run.data)))
            ui.press("g")
        for number in range(count - 1, 0, -1):
            ui.press("G")
            assert f" {number}/{count}" in ui.text
            assert (ui.run.settings, len(ui.run.data)) == boards.pop()


def test_a_step_limits_the_controls_and_leaving_lifts_the_limits(tmp_path):
    with app("lesson", "xor", preferences=Preferences(tmp_path / "p.json")) as ui:
        ui.press("enter", "enter", "n", "space", "tab")
        assert "paused  epoch 0/150  20 points" in ui.text
        assert "leaves that out" in ui.text
        ui.press("escape", "enter")
        assert re.search(r"21 points[\s\S]*Added a point", ui.text)
        assert ui.run.settings.hidden == ()
    with app(preferences=Preferences(tmp_path / "p.json")) as ui:
        ui.press("t")
        assert "at step 2" in ui.text
        ui.press("enter")
        assert " 2/9" in ui.text


def test_a_drawing_survives_going_back_and_leaving():
    with app("lesson", "xor") as ui:
        ui.press(*"g" * 7, "enter", "l", "enter", "g", "G")
        assert "2 points" in ui.text
        ui.press("escape", "t", "enter")
        assert re.search(r"2 points[\s\S]* 8/9", ui.text)
        ui.press("u", "u")
        assert " 0 points" in ui.text


def test_a_resumed_step_is_at_its_epoch_even_with_edited_points():
    with app("lesson", "xor") as ui:
        ui.press(*"g" * 6, "escape", "n", "enter", "t", "enter")
        assert "epoch 150/150  21 points" in ui.text


def test_going_back_shows_the_stage_that_the_text_speaks_of():
    with app("lesson", "loop") as ui:
        ui.press(*"gggggG", "right")
        assert "g go on" in ui.text


def test_a_lesson_leaves_the_users_own_board_alone():
    with app("--paused") as ui:
        ui.press("enter", "t", "enter", "escape", "1")
        assert "21 points" in ui.text


def test_the_example_in_the_manual_runs():
    Path("class").mkdir()
    write_points("class/heights.csv", clusters(["cat", "dog"]))
    Path("class/my.toml").write_text(
        (ROOT / "docs/lessons.md").read_text().split("```toml")[1].split("```")[0]
    )
    with lesson("class/my.toml") as (_, learner):
        learner.answer(1)
        learner.reach_goal("space")
        learner.go_on()


@pytest.mark.parametrize(
    ("second_step", "place"),
    [
        ("", "key text: it is missing"),
        ('text = "a"\nshade = false', "key shade: there is no such key"),
        ('text = "a"\nview = "nets"', "key view: it must be plane, row, network,"),
        ('text = "a"\nthen = "b"', "key then: "),
        ('text = "a"\ngoal = {}', "key goal: "),
        ('text = "a"\ncontrols = []\ngoal = { epoch = 5 }', "key controls: the goal needs"),
        ('text = "a"\nview = "network"\nshading = false', "key shading: "),
        ('text = "a"\ndata = "xor"\nsettings = { weight-decay = 1 }', "key settings: "),
        ('text = "a"\nview = "race"\nlanes = [{}, { lr = 0 }]', "key lanes 2.lr: lr must"),
        ('text = "a"\nsettings = { lr = -1 }', "key settings.lr: "),
        ('text = "a"\nsettings = { speed = 1 }', "key settings.speed: "),
        ('text = "a"\ndata = "nothing"', "key data: "),
        ('text = "a"\ngoal = { accuracy = 95 }', "key goal.accuracy: "),
        ('text = "a"\ngoal = { run = "import os" }', "key goal.run: there is no such key"),
        ('text = "a"\ncontrols = ["fly"]', "key controls: fly is not"),
        ('text = "a"\nview = "race"', "key lanes: "),
        ('text = "a"\n[[step.answer]]\ntext = "b"', "key answer 1.why: it is missing"),
        ('text = "a"\n[[step.answer]]\ntext = "b"\nwhy = "c"', "key answer: a question needs"),
    ],
)
def test_a_mistake_names_its_step_and_key(tui_nn, second_step, place):
    Path("my.toml").write_text(
        f'title = "t"\n[[step]]\ntext = "a"\ndata = "XOR"\n[[step]]\n{second_step}'
    )
    code, _, error = tui_nn("lesson", "my.toml")
    assert code == 2
    assert error.startswith(f"my.toml, step 2, {place}")
