"""Each lesson is played to its end by keys, and what it says is checked against the run."""

import re
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import ROOT, app, board, clusters, trained, write_points
from tests.support.learner import first_epoch, lesson, taking
from tui_nn.app.state_folder import Preferences
from tui_nn.data import edits
from tui_nn.draw.viewport import Camera
from tui_nn.features.lessons.reading import load_lesson
from tui_nn.runs.neurons import Unit, unit_values
from tui_nn.training.state import Position


def regions(model, size=120):
    grid = Camera.on(model.data).viewport(size, size // 2).grid()
    return grid, model.predict(grid).reshape(size, size)


def test_xor():
    with lesson("xor") as (ui, learner):
        assert np.bincount(ui.run.data.class_indices).tolist() == [10, 10]
        assert "predicts" not in ui.text
        learner.go_on("20 points", "ten of each")
        learner.answer(15)
        learner.reach_goal("space")
        assert all(row.score == 0.75 and 1 <= row.loss < 1.1 for row in ui.run.history.rows[5:])
        xy, labels = ui.run.data.rows, ui.run.data.labels
        wrong = xy[ui.run.model.predict(xy) != labels]
        assert len(np.unique(np.sign(wrong), axis=0)) == 1  # all in one corner
        assert 0.1 < regions(ui.run.model)[1].mean() < 0.9  # the line is in view
        assert "15/20" in ui.text
        learner.go_on("one cluster of five", "sticks near 1", "✓ You said: 15 points")
        learner.answer("A band along")
        learner.watch()
        assert first_epoch(ui.run, 1) == 12
        assert all(b.score == 1 and b.loss < a.loss for a, b in pairwise(ui.run.history.rows[12:]))
        band = ui.run.model.predict(np.array([[-1, 1], [0, 0], [1, -1], [1, 1], [-1, -1.0]]))
        assert band.tolist() == [0, 0, 0, 1, 1]
        learner.go_on("from epoch 12")
        learner.answer((0.9, 1.0), "blue class")
        start = ui.run.start
        learner.reach_goal("enter")
        assert ui.run.data.rows[-1] == pytest.approx((0.9, 1.0), abs=0.15)
        assert ui.run.data.labels[-1] == 0 and np.array_equal(ui.run.start, start)
        learner.go_on("u takes the point back")
        learner.reach_goal(*["enter", "l"] * 4, "c", "K", *["enter", "l"] * 4)
        ui.press("tab", "down", "right")
        assert ui.run.settings.hidden == (5,)
        learner.go_on("press tab")
        ui.press("x")
        assert len(ui.run.data) == 20 and ui.run.metrics.score < 1
        learner.go_on("press x to silence it")


def test_a_point_inside_the_amber_moves_the_boundary_most():
    spot, before = load_lesson("xor").steps[5].spot, trained("xor").model
    grid, classes = regions(before, 40)
    moves = {True: [], False: []}
    for point in product(np.linspace(-2.2, 2.2, 7), np.linspace(-1.3, 1.3, 4)):
        edited = board("xor")
        edited.edit(edits.add(edited.data, np.array([point]), 0))
        edited.run.go_to(Position(150))
        moved = np.mean(edited.run.model.predict(grid) != classes.ravel())
        moves[spot.holds(*point, before)].append(moved)
    assert spot.holds(-2.22, -1.33, before) and not spot.holds(-1, 1, before)
    assert np.mean(moves[True]) > 2 * np.mean(moves[False])
    assert max(moves[True]) > max(moves[False])


def test_loop():
    with lesson("loop") as (ui, learner):
        assert len(ui.run.start) == 17
        learner.go_on("17 numbers")
        assert ui.run.start[:3].tolist() == [0.5, -0.3, 0.1]
        learner.answer(0.23, "x = 0.8, y = 0.9", "x by 0.5 and y by -0.3", "bias is 0.1")
        terms = r"0.5000 × x +0.8000.*-0.3000 × y +0.9000.*bias = 0.1000.*tanh\(0.2300\) = 0.2260"
        assert re.search(terms, ui.text, re.DOTALL)
        learner.go_on("gives 0.2260", "✓ You said: 0.23")
        assert "= -0.0796" in ui.text
        ui.press("tab")
        ui.click(*ui.find("backward"))
        assert "1.1655" not in ui.text
        learner.answer(1.17, "says -0.0796")
        learner.reach_goal("tab", "tab", "tab")
        assert "(-0.0796 - 1)² = 1.1655" in ui.text
        learner.go_on("1.0796 × 1.0796 = 1.1655")
        learner.answer("It should rise", "0.226", "weight of 0.4")
        learner.reach_goal("tab")
        assert "-2.1455 × 0.2260 = -0.4849" in ui.text
        learner.go_on("it is -0.4849")
        learner.answer(0.448, "is 0.4, its gradient -0.4849 and the rate 0.1")
        learner.reach_goal("tab")
        assert "0.4000 - 0.1 × -0.4849 = 0.4485" in ui.text
        learner.go_on("Answer: 0.4485")
        learner.reach_goal("enter", "enter", "enter")
        assert "point 4 of 20" in ui.text
        learner.go_on()
        learner.watch()
        assert ui.run.epoch * len(ui.run.data) == 3000
        assert "3,000 times" in learner.progress.step.text
        assert round(ui.run.history.rows[0].loss, 2) == 1.08 and ui.run.metrics.loss < 0.001
        learner.go_on("from 1.08 to under 0.001")


def test_moons():
    with lesson("moons") as (ui, learner):
        assert (len(ui.run.start), len(ui.run.data)) == (162, 400)
        learner.answer(162, "400 points", "32 hidden units")
        learner.answer((0.0, 0.3), "After 20 epochs")
        assert ui.run.epoch == 20 and ui.run.metrics.score > 0.8
        learner.go_on("most points right", "✓ You said: the spot")
        learner.watch()
        assert first_epoch(ui.run, 1) == pytest.approx(200, abs=15)
        learner.go_on("at about epoch 200")
        learner.answer("Straight stretches")

        model = ui.run.model
        assert (model.settings.hidden, ui.run.metrics.score) == ((6,), 1)
        grid, _ = regions(model)
        patterns = (model.hidden_sums(grid) > 0).T @ 2 ** np.arange(6)
        for pattern in np.unique(patterns):  # between grey lines, the output is flat as a plane
            inside = np.column_stack(
                [grid[patterns == pattern], np.ones((patterns == pattern).sum())]
            )
            (output,) = unit_values(model, inside[:, :2], [Unit(2, 0)])
            assert inside @ np.linalg.lstsq(inside, output)[0] == pytest.approx(output, abs=1e-6)
        learner.go_on("bends only where")

        learner.answer("One straight line", "162 parameters")
        ui.press("right")
        learner.rest()
        assert learner.progress.is_waiting and "Your prediction" in learner.card
        learner.dial("activation", "linear")
        learner.watch()
        assert max(row.score for row in ui.run.history.rows) < 0.9
        assert np.abs(np.diff(regions(ui.run.model)[1], axis=0)).sum(axis=0).max() == 1
        learner.go_on("below 90%")


def test_a_step_limits_the_controls_and_leaving_lifts_the_limits(tmp_path):
    with app("lesson", "xor", preferences=Preferences(tmp_path / "p.json")) as ui:
        ui.press("enter", "n", "space", "tab")
        assert "paused  epoch 0/150  20 points" in ui.text
        assert "leaves that out" in ui.text
        ui.press("escape", "enter")
        assert re.search(r"21 points[\s\S]*Added a point", ui.text)
        assert ui.run.settings.hidden == ()
    with app(preferences=Preferences(tmp_path / "p.json")) as ui:
        ui.press("t")
        assert "at step 2" in ui.text
        ui.press("enter")
        assert " 2/10" in ui.text


def test_a_drawing_survives_going_back_and_leaving():
    with app("lesson", "xor") as ui:
        ui.press(*"g" * 7, "enter", "l", "enter", "g", "G")
        assert "2 points" in ui.text
        ui.press("escape", "t", "enter")
        assert re.search(r"2 points[\s\S]* 8/10", ui.text)
        ui.press("u", "u")
        assert " 0 points" in ui.text


def test_a_resumed_step_is_at_its_epoch_even_with_edited_points():
    with app("lesson", "xor") as ui:
        ui.press(*"g" * 8, "escape", "n", "enter", "t", "enter")
        assert "epoch 150/150  21 points" in ui.text


def test_going_back_shows_the_stage_that_the_text_speaks_of():
    with app("lesson", "loop") as ui:
        ui.press(*"gggggggG", "tab")
        assert "g go on" in ui.text


def test_a_lesson_leaves_the_users_own_board_alone():
    with app("--paused") as ui:
        ui.press("enter", "t", "enter", "escape", "1")
        assert "21 points" in ui.text


def test_the_example_in_the_manual_runs():
    Path("class").mkdir()
    write_points("class/heights.csv", clusters(["cat", "dog"]))
    Path("class/my.toml").write_text(
        (ROOT / "docs/reference/lessons.md").read_text().split("```toml")[1].split("```")[0]
    )
    with taking("class/my.toml") as (ui, learner):
        learner.dial("rate", 0.3)
        learner.reach_goal("space")
        learner.go_on("Solved")
        assert "Recap: Cats and dogs" in ui.text


SPOT = 'spot = { near = [[0, 0]], within = 1, text = "b", why = "c" }'
FRESH = 'text = "a"\ndata = "moons"\n'
DIALLED = FRESH + 'dials = ["lr"]\n'
TASK = 'challenge = { score = "parameters", par = 9, accuracy = 0.9'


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
        ('text = "Press {plya key}."', "key text: {plya key} names no key"),
        ('text = "a"\nthen = "Press {play}."', "key then: {play} names no key"),
        ('text = "a"\n[[step.answer]]\ntext = "b"', "key answer 1.why: it is missing"),
        ('text = "a"\n[[step.answer]]\ntext = "b"\nwhy = "c"', "key answer: a question needs"),
        ('text = "a"\nnumber = { right = 1 }', "key number.why: it is missing"),
        ('text = "a"\nnumber = { right = nan, why = "b" }', "key number.right: "),
        (f'text = "a"\n{SPOT}\nview = "network"', "key spot: it is placed on the plane"),
        (f'text = "a"\n{SPOT}\ndata = "wine"', "key spot: with many columns"),
        (f'text = "a"\n{SPOT}\nprediction = true', "key prediction: no later step"),
        ('text = "a"\ndials = ["fly"]', "key dials: fly is not"),
        ('text = "a"\ndials = ["noise"]', "key dials: noise has no effect"),
        ('text = "a"\ntab = "columns"', "key tab: it belongs to the report"),
        ('text = "a"\ninputs = ["x"]', "key inputs: it chooses from a data file"),
        (f'text = "a"\n{TASK} }}', "key challenge: it starts from a fresh board"),
        (f"{FRESH}{TASK} }}", "key dials: the learner needs something"),
        (f'{FRESH}dials = ["noise"]\n{TASK} }}', "key dials: noise would change the task"),
        (f'{FRESH}controls = ["rewind"]\n{TASK} }}', "key controls: rewind is for stopping"),
        (f'{FRESH}controls = ["views"]\n{TASK} }}', "key controls: a challenge offers only"),
        (f'{FRESH}controls = ["edit"]\n{TASK} }}', 'key controls: offer "edit" if'),
        (f'{DIALLED}challenge = {{ score = "epochs", par = 1 }}', "key challenge: it needs an aim"),
        (f'{DIALLED}challenge = {{ score = "fun", par = 1 }}', "key challenge.score: it must be"),
        (f"{DIALLED}{TASK}, recall = 1 }}", "key challenge: it is judged on new points"),
        (f"{DIALLED}{TASK}, winner = 1 }}", "key challenge.winner: "),
        (f'{DIALLED}{TASK}, unseen = "no.csv" }}', "key challenge.unseen: Cannot read"),
    ],
)
def test_a_mistake_names_its_step_and_key(tui_nn, second_step, place):
    Path("my.toml").write_text(
        f'title = "t"\n[[step]]\ntext = "a"\ndata = "XOR"\n[[step]]\n{second_step}'
    )
    code, _, error = tui_nn("lesson", "my.toml")
    assert code == 2
    assert re.fullmatch(rf"my.toml, line \d+, step 2, {re.escape(place)}.*\n", error)


@pytest.mark.parametrize(
    ("good", "bad", "line"),
    [("0.1", "-1", 10), ('why = "d"', "why = 4", 16), ('"xor"', '"none"', 4), ("loop", "no", 2)],
)
def test_a_mistake_names_its_line(tui_nn, good, bad, line):
    text = '''title = "t"
next = "loop"
[[step]]
data = "xor"
text = """
[[step]] lr = 1 is only prose.
"""
[[step]]
text = "a"  # lr = 2
settings = { lr = 0.1 }
[[step.answer]]
text = "b"
why = "c"
[[step.answer]]
right = true
why = "d"
text = "e"
'''
    Path("my.toml").write_text(text.replace(good, bad))
    assert tui_nn("lesson", "my.toml", "--check")[2].startswith(f"my.toml, line {line}, ")
