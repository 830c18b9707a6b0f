"""Questions, the card and the recap, in any lesson; and what the built-in ones ask of a learner."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

from tests.support.helpers import HOSTILE_NAMES, ROOT, app
from tests.support.learner import Learner, challenge, taking
from tui_nn.app.keymap import ARROWS
from tui_nn.draw.canvas import as_text
from tui_nn.features.lessons.reading import BUILT_IN, built_in_lessons, load_lesson
from tui_nn.features.lessons.record import step_outline

CHOICES = """answer = [
  { text = "36", why = "Units." }, { text = "128", why = "Weights." },
  { text = "162", why = "All of them.", right = true },
]"""
NUMBER = 'number = { right = 1200, within = 0.5, why = "So." }'


def lesson(*steps, top=""):
    first, *others = (f'[[step]]\ntext = "Words {n}."\n{step}\n' for n, step in enumerate(steps, 1))
    Path("my.toml").write_text(f'title = "Mine"\n{top}\n{first}data = "xor"\n' + "".join(others))
    return "my.toml"


def test_a_prediction_is_held_in_view_until_its_experiment_has_shown_the_answer():
    with taking(lesson(CHOICES, NUMBER, "goal = { epoch = 2 }", "")) as (ui, learner):
        learner.select("36")
        ui.press("enter", "g", "7", "enter", "g", ".")
        learner.told("Your prediction: 36", "Your prediction: 7")
        assert not re.search("[✓✗]|Units|162", learner.card)
        ui.press(".")
        learner.told("✗ You said: 36. Answer: 162. Units.", "✗ You said: 7. Answer: 1,200. So.")
        ui.press("g")
        assert learner.card == "Words 4."


@pytest.mark.parametrize(
    ("question", "next_step", "is_held"),
    [
        ("", "", False),
        ("", "epoch = 5", True),
        ("shading = false", "", True),
        ("prediction = true", "", True),
        ("prediction = false", "goal = { epoch = 1 }", False),
    ],
)
def test_a_question_with_no_experiment_is_marked_at_once(question, next_step, is_held):
    with taking(lesson(f"{CHOICES}\n{question}", next_step)) as (ui, learner):
        ui.press("1", "enter")
        assert ("Your prediction" in learner.card, "You said" in learner.card) == (
            is_held,
            not is_held,
        )
        ui.press("g")
        assert ("You said" in learner.card) == is_held


def test_a_choice_counts_only_when_enter_confirms_it():
    with taking(lesson(f"{CHOICES}\ncontrols = []")) as (ui, learner):
        ui.press("enter")
        assert "Choose an answer first" in ui.text
        ui.press("1", "down", "up", "9")
        assert learner.progress.is_asking
        ui.burst(*"162", "enter", "1")
        learner.told("✓ You said: 162.")


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ([*"1,200"], "✓ You said: 1,200."),
        ([*"1199,5"], "✓ You said: 1,199.5."),
        ([*"1200.6"], "✗ You said: 1,200.6."),
        ([*"0,125"], "✗ You said: 0.125."),
        ([*"-", "enter", *".55", "backspace"], "✗ You said: -0.5."),
    ],
)
def test_a_typed_number_is_right_within_its_tolerance(keys, said):
    with taking(lesson(NUMBER)) as (ui, learner):
        ui.burst(*keys, "enter")
        learner.told(said)
        assert ui.run.epoch == 0  # the full stop did not take a step


@pytest.mark.parametrize("text", ["15/20", "2^9", "1k", "1e99", "15pounds"])
def test_what_is_not_one_number_is_refused_and_not_altered(text):
    with taking(lesson('number = { right = 15, unit = "points", why = "So." }')) as (ui, learner):
        ui.burst(*text, "enter")
        assert learner.progress.is_asking and text in ui.text and "Type one number" in ui.text
        ui.burst(*["backspace"] * len(text), *"15points", "enter")
        learner.told("✓ You said: 15 points.")


@pytest.mark.parametrize(("point", "sign"), [((1, 1), "✓"), ((-1, 1), "✗")])
def test_a_spot_is_placed_and_stays_on_the_plane(point, sign):
    spot = 'spot = { near = [[1, 1]], within = 0.4, text = "Top right", why = "So." }'
    with taking(lesson(spot, "goal = { epoch = 1 }")) as (ui, learner):
        learner.move_to(point)
        ui.press("enter", "g")
        x, y = ui.find("?")
        assert y < 13 and len(ui.run.data) == 20
        ui.press(".")
        assert ui.text.split("\n")[y][x] == sign
        learner.told(f"{sign} You said: the spot at", "Answer: Top right.")


def test_a_click_turns_a_dial():
    with taking(lesson('dials = ["lr", "activation"]')) as (ui, _):
        ui.click(*ui.find("‹0.1›"))
        assert ui.run.settings.lr == 0.03
        for _ in range(2):
            x, y = ui.find("activation")
            ui.click(x + 13, y)
        assert ui.run.settings.activation == "relu"


def test_the_recap_tells_what_was_said_what_happened_and_what_is_next():
    path = lesson(
        CHOICES, "goal = { epoch = 1 }", NUMBER, "goal = { epoch = 9 }", top='next = "loop"'
    )
    with taking(path) as (ui, learner):
        learner.select("128")
        ui.press("enter", "g", ".", "g", "5", "enter", "g", "g")
        learner.told("Words 1. ✗ You said: 128. Answer: 162. Weights.", "Next: loop. Forward")
        learner.told("You said: 5. You skipped the experiment.")
        ui.press("G")
        assert "4/4" in ui.text
        ui.press("g", "N")
        assert learner.progress.lesson.key == "loop"
    with taking(lesson("")) as (ui, _):
        ui.press("g", "g")
        assert "Lesson finished" in ui.text and ui.context.view is ui.context.home


def test_a_teachers_words_stay_text():
    words = "".join(HOSTILE_NAMES).encode("unicode_escape").decode().replace("x", "u00")
    words = words.replace('"', '\\"')
    step = f'title = "{words}"\nnumber = {{ right = 1, why = "{words}", unit = "[red]" }}'
    with app("lesson", lesson(step)) as ui:
        for keys in (["1", "enter"], ["g"]):
            ui.press(*keys)
            assert "</svg>" in ui.text and "1 [red]" in ui.text and "\x1b" not in ui.text


def test_answers_can_be_kept_in_order():
    many = ", ".join(f'{{ text = "{letter}", why = "w", right = true }}' for letter in "abcdefgh")
    last = '{ text = "None of the above", why = "w" }'
    path = lesson(
        f"answer = [{many}]", f"answer = [{many}]\nin_order = true", f"answer = [{many}, {last}]"
    )
    orders = [step_outline(step).order for step in load_lesson(path).steps]
    assert [order == sorted(order) for order in orders] == [False, True, True]


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_step_fits_keeps_the_views_size_and_can_be_gone_back_to(name, tui_nn):
    assert (
        tui_nn("lesson", ROOT / f"tui_nn/features/lessons/built_in/{name}.toml", "--check")[0] == 0
    )
    with app("lesson", name) as ui:
        learner, boards, planes = Learner(ui), [], set()
        for step in learner.progress.lesson.steps:
            learner.told()
            assert learner.progress.is_waiting == bool(step.asks or step.goal or step.challenge)
            for size in ((200, 55), (120, 30), (120, 40), (80, 24)):
                ui.context.screen_size = size
                ui.context.prompts.dismiss_notice()
                assert ui.context.view_size == VIEWS[size]
                assert "reads on" not in as_text(ui.bench.draw().rows)
            if (
                step.view == "plane" and ui.run.data.inputs.row_is_place
            ):  # which has no numbers up its side
                planes.add((ui.run.data.columns, ui.plane_size))
            boards.append((ui.run.settings, len(ui.run.data)))
            ui.press("g")
        assert len(planes) == len(dict(planes))
        learner.told("No answer.", "Not solved")
        for number in range(len(boards), 0, -1):
            ui.press("G")
            assert f" {number}/" in ui.text
            assert (ui.run.settings, len(ui.run.data)) == boards.pop()


VIEWS = {(80, 24): (80, 13), (120, 30): (120, 17), (120, 40): (120, 25), (200, 55): (200, 40)}


def test_a_step_shows_nothing_that_it_does_not_use():
    with app("lesson", "overfitting") as ui:
        assert not re.search(r"cursor|pen|rate|adam|zoom|T test|Loss|Verdict|space", ui.text)


def test_a_later_steps_title_gives_nothing_away():
    with app("lesson", "xor", size=(200, 55)) as ui:
        assert "Twenty points" in ui.text and "Watch it fail" not in ui.text


STEPS = [step for each in built_in_lessons() for step in each.steps]


def test_neither_the_right_choices_place_nor_its_length_gives_it_away():
    places, lengths = Counter(), Counter()
    for outline in (step_outline(step) for step in STEPS if step.answer):
        (right,) = outline.right
        places[outline.order.index(right)] += 1
        by_length = sorted(outline.order, key=lambda number: len(outline.answers[number - 1]))
        lengths[by_length.index(right)] += 1
    for tally in (places, lengths):
        assert len(tally) == 3 and max(tally.values()) <= 0.45 * tally.total(), tally


def test_the_learner_does_the_work():
    goals = [step for step in STEPS if step.goal]
    assert (
        sum(
            "press space" in s.text.lower() and s.controls[0] == "play" and not s.dials
            for s in goals
        )
        <= 3
    )
    assert sum(bool(step.number) for step in STEPS) >= 10
    assert sum(bool(step.spot) for step in STEPS) >= 2
    lessons = built_in_lessons()
    assert all(each.steps[-1].challenge for each in lessons)
    assert [each.next for each in lessons] == [*BUILT_IN[1:], None]


@pytest.mark.parametrize("name", BUILT_IN)
def test_random_keys_break_nothing_in_a_question_a_challenge_or_the_recap(name):
    chance = random.Random(name)
    keys = [*"0123.-ifygGGrxcuX>", "space", "enter", "enter", "tab", "escape", *ARROWS, *ARROWS]
    with challenge(name) as (ui, _):
        ui.bench.session.pace.choose(20)
        for _ in range(80):
            if ui.context.guide is None and ui.context.prompts.dialog is None:
                ui.press("t", "enter")
            if chance.random() < 0.1:
                ui.click(chance.randrange(80), chance.randrange(1, 22))
            ui.press(chance.choice(keys))
            assert ui.textual.is_running and "tui-nn" in ui.text
