"""What a step can ask for, and what it must never say too soon."""

import re
from pathlib import Path

import pytest

from tests.support.helpers import app
from tui_nn.runs.neurons import Unit


def lesson(*steps, data="circles"):
    first, *others = (f'[[step]]\ntext = "Words {n}."\n{step}\n' for n, step in enumerate(steps, 1))
    Path("my.toml").write_text(f'title = "t"\n{first}data = "{data}"\n' + "".join(others))
    return "my.toml"


def test_neither_words_nor_a_tick_come_before_the_steps_epoch():
    path = lesson("", 'epoch = 300\ngoal = { best_test = true }\nthen = "Early."', data="overfit")
    with app("lesson", path) as ui:
        runner = ui.bench.session._runner
        runner.poll = lambda: None  # as when the worker is still training
        ui.press("g")
        assert ui.run.epoch == 0 and "Going to epoch 300" in ui.text
        assert "✓" not in ui.text and "Words" not in ui.text
        del runner.poll
        ui.see("epoch 300/")
        assert "Words 2." in ui.text and "✓ 2/2" not in ui.text
        ui.press("*")
        assert "Early." in ui.text and "✓ 2/2" in ui.text


def test_a_zoom_stays_in_its_step():
    with app("lesson", lesson("", "")) as ui:
        ui.press("z", "z")
        assert ui.editor.camera.zoom > 1
        ui.press("g")
        assert ui.editor.camera.zoom == 1


@pytest.mark.parametrize(
    ("goal", "holds"),
    [
        ("loss = 0.05", lambda row: row.loss <= 0.05),
        ("test_loss = 0.2", lambda row: row.test_loss <= 0.2),
        ("test_accuracy = 0.95", lambda row: row.test_score >= 0.95),
    ],
)
def test_goals_on_losses_and_test_scores(goal, holds):
    with app("lesson", lesson(f"goal = {{ {goal} }}")) as ui:
        while not holds(ui.run.metrics):
            assert "✓ 1/1" not in ui.text and ui.run.epoch < 200
            ui.press(".")
        assert "✓ 1/1" in ui.text


@pytest.mark.parametrize("view", ["network", "neuron", "hidden"])
def test_a_step_chooses_a_neuron(view):
    step = f'view = "{view}"\nneuron = "h1.3"\nsettings = {{ hidden = "4,4" }}'
    with app("lesson", lesson(step)) as ui:
        assert ui.context.view.selection.unit == Unit(1, 2)


@pytest.mark.parametrize(
    ("data", "step", "cause"),
    [
        ("xor", 'clear = true\nview = "steps"', "no point to learn from"),
        ("xor", 'clear = true\nview = "race"\nlanes = [{}, { lr = 1 }]', "nothing to race on"),
        ("xor", 'view = "network"\nneuron = "h9"', "no neuron h9"),
        ("xor", "goal = { test_loss = 0.1 }", "needs test points"),
    ],
)
def test_the_check_sets_each_step_up_as_the_lesson_does(tui_nn, data, step, cause):
    code, _, error = tui_nn("lesson", lesson("", step, data=data), "--check")
    assert code == 2 and re.match(r"my.toml, line \d, step 2", error) and cause in error
