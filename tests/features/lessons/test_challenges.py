"""Each challenge can be solved at par by its keys, not by pressing space, and not by a trick."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.support.classroom import learner as student
from tests.support.classroom import rows, set_up
from tests.support.learner import Learner, challenge
from tui_nn.data import edits
from tui_nn.features.lessons.challenge import cost, unseen_points
from tui_nn.features.lessons.reading import BUILT_IN, load_lesson
from tui_nn.runs.health import layer_health
from tui_nn.runs.neurons import training_gradient

FINAL_TEST = "F", "down", "enter"


def type_weights(ui, *values):
    """Open the chosen neuron, type its weights from the top, and close it. None leaves one be."""
    ui.press("enter", *["up"] * len(values))
    for value in values:
        if value is not None:
            ui.press("enter", *f"{value:g}", "enter")
        ui.press("down")
    ui.press("escape")


def choose_neuron(ui, *keys, name):
    ui.press(*keys)
    assert f"{name} = " in ui.text


def solve_xor(ui, learner, second=(1, 1, None), output=(3, -2, 1.5)):
    type_weights(ui, 1, 1, -1)
    choose_neuron(ui, "down", name="h2")
    type_weights(ui, *second)
    choose_neuron(ui, "right", name="out")
    type_weights(ui, *output)


def solve_loop(ui, learner):
    assert round(ui.run.metrics.loss, 2) == 1.08
    assert np.abs(training_gradient(ui.run.model)).argmax() == 10  # y into h4, as the hint says
    choose_neuron(ui, "down", "down", "down", name="h4")
    type_weights(ui, None, 0.5, 0.5)
    choose_neuron(ui, "up", name="h3")
    type_weights(ui, None, None, -0.5)


def solve_softmax(ui, learner, size=-3):
    type_weights(ui, size, None, None)
    choose_neuron(ui, "down", "down", name="out3")
    type_weights(ui, None, size, None)


def solve_digits(ui, learner):
    learner.told("all but certain of this 3")
    assert re.search(r"3 ▆+ +99%", ui.text)
    ui.press("down", "left", "enter")
    assert learner.progress.mark.score is None
    ui.press("left", "enter")
    assert "pixel_5_2 = 16" in ui.text  # the third of the sixth row, as the hint says
    learner.rest()
    assert learner.progress.mark.score == 2


def solve_tables(ui, learner):
    ui.press("right", "enter", *["down"] * 4, "enter", *["down"] * 4, "enter", "escape")
    learner.told("‹radius, smoothness›")
    ui.press("space")
    learner.rest()
    assert min(ui.run.metrics.score, ui.run.metrics.test_score) >= 0.95
    ui.press(*FINAL_TEST)


def solve_models(ui, learner, flips=True):
    ui.press("tab")
    size = ui.context.view._plane_size
    learner.move_to((-0.3, 0.2), size)
    ui.press("c", "enter")
    if flips:
        learner.move_to(tuple(ui.run.data.rows[1]), size)
        ui.press("f")
    assert ui.run.data.labels.tolist() == [0, 0 if flips else 1, 1]


def by_dials(*keys, **dials):
    def solve(ui, learner):
        for label, value in dials.items():
            learner.dial(label.replace("_", " "), value)
        for key in keys:
            ui.press(key)
            learner.rest()

    return solve


SOLUTIONS = {
    "xor": solve_xor,
    "loop": solve_loop,
    "moons": by_dials("space", units=8),
    "landscape": by_dials("space", rate=0.7, momentum=0.2),
    "optimizers": by_dials("space", optimizer="adamw", rate=0.3),
    "softmax": solve_softmax,
    "depth": by_dials("space", activation="tanh", start_with="xavier", start_size=1),
    "curves": by_dials("space", units=4, activation="tanh"),
    "overfitting": by_dials("space", "*", *FINAL_TEST),
    "noise": by_dials(*FINAL_TEST, threshold=0.9),
    "tables": solve_tables,
    "models": solve_models,
    "digits": solve_digits,
}


@pytest.mark.parametrize("name", BUILT_IN)
def test_it_can_be_solved_at_par(name):
    with challenge(name) as (ui, learner):
        SOLUTIONS[name](ui, learner)
        learner.rest()
        rules, mark = learner.progress.step.challenge, learner.progress.mark
        assert mark.score is not None, ui.text
        assert cost(rules.score, mark.score) <= cost(rules.score, rules.par), ui.text
        learner.go_on("Solved")
        assert re.search(r"✓ Solved, (on|better than) par", ui.text)


@pytest.mark.parametrize("name", BUILT_IN)
def test_pressing_space_does_not_solve_it_and_every_hint_fits(name):
    with challenge(name) as (ui, learner):
        is_tested = learner.progress.step.challenge.unseen
        for key in ("space", "space", *(FINAL_TEST if is_tested else ())):
            ui.press(key)
            learner.rest()
        assert learner.progress.mark.score is None
        hints = learner.progress.step.challenge.hints
        for number in range(1, len(hints) + 1):
            ui.press("!")
            learner.told(f"Hint {number} of {len(hints)}")
        ui.press("!", "!")
        assert learner.progress.mark.hints == len(hints) > 0


@pytest.mark.parametrize(
    ("name", "dials", "score"),
    [
        ("landscape", {"rate": 0.8}, 6),
        ("depth", {"activation": "tanh", "start_with": "he", "start_size": 1}, 41),
        ("moons", {"layers": "2", "units": "4,4", "activation": "tanh"}, 42),
    ],
)
def test_the_other_figures_in_the_hints(name, dials, score):
    with challenge(name) as (ui, learner):
        by_dials("space", **dials)(ui, learner)
        assert learner.progress.mark.score == score


def test_setting_every_weight_solves_xor_but_misses_the_par():
    with challenge("xor") as (ui, learner):
        solve_xor(ui, learner, second=(-1, -1, -1), output=(1, 1, 1))
        learner.told("Solved with 9 weights, over par")


@pytest.mark.parametrize(
    ("dials", "is_solved"),
    [
        ({"L2": 0.01}, True),
        ({"dropout": 0.5}, True),
        ({"L2": 0.1}, False),
    ],
)
def test_a_cure_for_overfitting_is_accepted_and_a_straight_line_is_not(dials, is_solved):
    with challenge("overfitting") as (ui, learner):
        by_dials("space", *FINAL_TEST, **dials)(ui, learner)
        assert learner.progress.mark.tries == 1
        assert (learner.progress.mark.score is not None) == is_solved


def test_no_hidden_layer_fails_the_final_test():
    with challenge("overfitting") as (ui, learner):
        by_dials("up", "left", "left", "space", *FINAL_TEST)(ui, learner)
        assert not ui.run.settings.hidden
        learner.told("falls short")


def test_a_final_test_asks_first_and_names_the_epoch():
    with challenge("overfitting") as (ui, learner):
        by_dials("space", "*", "F")(ui, learner)
        assert ui.run.epoch == ui.run.history.best_test_epoch() < 600
        assert f"Test the network at epoch {ui.run.epoch}" in ui.text
        ui.press("enter", "F", "escape")
        assert learner.progress.mark.tries == 0


def test_a_point_that_one_cut_can_part_does_not_fool_the_tree():
    with challenge("models") as (ui, learner):
        solve_models(ui, learner, flips=False)
        learner.rest()
        assert learner.progress.mark.score is None


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_words_state_the_aim_and_the_budget_that_are_enforced(name):
    step = load_lesson(name).steps[-1]
    rules, text = step.challenge, " ".join(step.text.replace(",", "").split())
    for aim in filter(None, (rules.accuracy, rules.recall, rules.loss)):
        assert f"{aim:.0%}" in text or f" {aim:g} " in text or (aim == 1 and "all 20" in text)
    if step.offers("play") and not rules.unseen:
        assert re.search(rf"(in|within) {step.settings['epochs']} ", text.replace("ten", "10"))
    said = {None: "", 1: "only once", 3: "three tries", 8: "eight tries"}
    assert said[rules.tries] in text


def test_the_hints_on_the_deep_network_hold():
    with challenge("depth") as (ui, learner):
        by_dials(activation="relu", start_with="he", start_size=1)(ui, learner)
        assert max(layer.dead for layer in layer_health(ui.run.model)[:-1]) >= 0.25
        assert learner.progress.mark.tries == 0  # reading the bars is free


def test_the_budget_cannot_be_stretched_nor_the_task_changed():
    with challenge("landscape") as (ui, learner):
        start, data = ui.run.start, ui.run.data
        learner.dial("rate", 0.4)  # it would get there, in more than ten steps
        ui.press(".", ">", ">", "space", ".", ">")
        learner.rest()
        assert ui.run.epoch == 10 and "has used its epochs" in ui.text
        ui.press("R", "<", "e", "enter", "n", "v", "T")
        assert np.array_equal(ui.run.start, start)
        assert (ui.run.data, ui.run.epoch, ui.context.view.name) == (data, 10, "landscape")
        learner.told("1 try", "Not within the budget")
        assert learner.progress.mark.score is None


def test_a_change_on_the_way_starts_another_try():
    with challenge("landscape") as (ui, learner):
        ui.press(".", ".", "right")
        assert (ui.run.epoch, ui.run.status) == (0, "paused")
        ui.press(".")
        assert learner.progress.mark.tries == 2


def test_a_restart_costs_no_try_and_the_last_try_is_called_so():
    with challenge("depth") as (ui, learner):
        ui.bench.session.pace.choose(8)
        for _ in range(3):
            ui.press("r", ".", ".")
        learner.told("2 tries left")
        ui.press("right", ".", "right", ".")
        learner.told("the last try")
        ui.press("right", ".")
        learner.told("the rest is practice")


@pytest.mark.parametrize("is_trained", [False, True])
def test_typed_weights_outlast_an_escape_too_many_but_not_training(is_trained):
    with challenge("xor") as (ui, _):
        type_weights(ui, 1, 2, 3)
        ui.press("down", "enter", "enter")
        assert "Weight from x to h2" in ui.text
        ui.press("escape", "escape", "escape", *["."] * is_trained)
        assert ui.context.guide is None
        ui.press("t", "enter")
        assert "Challenge" in ui.text
        assert ui.run.state.parameters[:3].tolist() == ([0, 0, 0] if is_trained else [1, 2, 3])


def test_the_best_score_stands_and_a_burst_is_like_single_keys():
    with challenge("landscape") as (ui, learner):
        ui.burst(*"0.7", "enter", "down", *"0.2", "enter", ">")
        ui.burst("0", "enter", ">")
        learner.told("your best 5, 2 tries", "Solved with 7 epochs, over par")


def test_a_point_added_outside_the_lesson_does_not_come_along():
    with challenge("xor") as (ui, learner):
        ui.board.edit(edits.remove(ui.run.data, 0))
        ui.press("y")
        learner.told("The points have been changed")
        ui.press("escape", "t", "enter")
        assert learner.progress.is_last and len(ui.run.data) == 20


def test_the_leaking_column_wins_the_validation_and_fails_the_final_test():
    with challenge("tables") as (ui, learner):
        ui.press("right", "up", "enter", "up", "up", "enter", "escape", "F")
        assert "has trained, and then stopped" in ui.text
        ui.press("space")
        learner.rest()
        learner.told("‹treated›")
        assert ui.run.metrics.test_score == 1
        ui.press(*FINAL_TEST)
        learner.told("On 200 new points", "falls short", "no tries left", "it leaked")


def test_the_last_column_cannot_be_dropped():
    with challenge("tables") as (ui, learner):
        ui.press("right", "up", "up", "up", "enter", "escape")
        learner.told("‹symmetry›")


def test_removing_every_point_does_not_end_the_race():
    with challenge("models") as (ui, learner):
        ui.press("tab", "X", "enter", "c", "L", "enter")
        assert ui.context.view.name == "race" and learner.progress.mark.score is None


@pytest.mark.parametrize("name", ["overfitting", "noise", "tables"])
def test_no_unseen_point_is_on_the_board(name):
    with challenge(name) as (ui, learner):
        lesson, unseen = learner.progress.lesson, learner.progress.step.challenge.unseen
        whole = lesson.new_board(lesson.steps[0]) if name == "tables" else ui.board
        new, _ = unseen_points(unseen, whole, lesson.folder)
        learner.told(f"{len(new):,}")
        assert not set(map(tuple, new)) & set(map(tuple, whole.data.rows))


BLIND = """title = "Blind"
[[step]]
data = "moons"
text = "Choose."
settings = { epochs = 40, lr = 1e-5 }
dials = ["lr"]
[step.challenge]
score = "accuracy"
accuracy = 0.9
par = 0.95
unseen = 500
tries = %d
hints = ["Up."]
"""


@pytest.mark.parametrize("tries", [1, 2])
def test_only_so_many_final_tests_count_even_after_a_restart(tui_nn, tries):
    set_up(BLIND % tries)
    flags = "--hand-in", "box", "--name", "Ada", "--restart", "--speed", "max"
    with student(*flags) as ui:
        ui.press("!", "space")
        ui.see("done")
        ui.press(*FINAL_TEST, "F")
    assert rows(tui_nn)[0]["step 1"] == "unsolved; 1 try; 1 hint"
    with student(*flags) as ui:
        Learner(ui).dial("rate", 0.1)
        ui.press("space")
        ui.see("done")
        ui.press(*(FINAL_TEST if tries == 2 else ["F"]))  # practice asks nothing
        share = float(re.search(r"accuracy (\d+\.\d)%\. (Solved|This is practice)", ui.text)[1])
        assert ("Solved" in ui.text) == (tries == 2)
    (row,) = rows(tui_nn)
    assert [float(row[key]) for key in ("par", "tries", "hints", "met")] == [
        0.95,
        tries,
        1,
        tries - 1,
    ]
    assert row["score"] == "" if tries == 1 else float(row["score"]) == pytest.approx(share / 100)
    assert len(list(Path("box").iterdir())) == 1


def test_small_weights_get_the_penguins_right_but_leave_the_loss_high():
    with challenge("softmax") as (ui, learner):
        solve_softmax(ui, learner, size=-1)
        learner.rest()
        assert ui.run.metrics.score == 0.95 and learner.progress.mark.score is None


@pytest.mark.parametrize("keys", ["X", "~", ["X", "enter"]])
def test_another_picture_does_not_fool_the_network_in_no_pixels(keys):
    with challenge("digits") as (ui, learner):
        ui.press(*keys)
        learner.told("This is another picture")
        assert learner.progress.mark.score is None


def test_no_single_pixel_fools_the_network():
    with challenge("digits") as (ui, _):
        three = ui.run.data.rows[3]
        tries = [np.where(np.arange(64) == at, ink, three) for at in range(64) for ink in (0, 16)]
        assert set(ui.run.model.predict(np.array(tries))) == {3}
