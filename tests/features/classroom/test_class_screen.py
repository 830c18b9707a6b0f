"""The teacher's screen."""

import random
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.support.classroom import key_for, set_up, take
from tests.support.helpers import HOSTILE_NAMES
from tests.support.pty_terminal import TUI_NN, Terminal
from tui_nn.draw.canvas import as_text
from tui_nn.draw.theme import Theme
from tui_nn.features.classroom.screen import ClassScreen
from tui_nn.features.lessons.hand_in import Collected, Collector, Submission
from tui_nn.features.lessons.record import Mark, Outline, StepOutline
from tui_nn.terminal.events import Click, Key, Resize, Wheel


@pytest.fixture
def record(scratch_home):
    set_up()
    take("Ada", "Green")
    return Collector(Path("box")).collect().papers[0].record


def showing(records):
    screen = ClassScreen("box", Theme(), lambda: None)
    screen.update(Collected(tuple(Submission(record, "account") for record in records)))
    return screen


def after(screen, *keys):
    for key in keys:
        screen.handle(Key(key))
    return as_text(screen.draw().rows)


def thirty(record):
    answers = [1] * 20 + [2] * 6 + ["skipped"] * 3 + ["not recorded"]
    return [
        replace(record, name=f"Kid{n:02}", steps_done=1 + n // 25, marks=(Mark(a), Mark(), Mark()))
        for n, a in enumerate(answers)
    ]


def test_the_counts_and_bars_are_those_of_the_records(record):
    text = after(showing(thirty(record)))
    assert "30 learners" in text and "26 of 30 answered" in text and "colour is the sky?" in text
    assert "3 skipped, 1 not recorded" in text
    assert re.search(r"2 ◆ Step 2 +▆{6} +25", text) and re.search(r"And grass\? +▆ +5", text)
    bars = [(len(bar), len(bar + rest), n) for bar, rest, n in re.findall(r"(▆+)(·+) +(\d+)", text)]
    assert [n for _, _, n in bars] == (["20", "6"] if key_for("Green") == "1" else ["6", "20"])
    assert all(filled == round(width * int(n) / 30) for filled, width, n in bars)


def test_names_and_the_right_answer_wait_to_be_asked_for(record):
    screen = showing(thirty(record))
    assert "Kid" not in after(screen) and f"{key_for('Blue')} Blue" in after(screen)
    assert len(re.findall(r"Kid\d\d", after(screen, "W"))) == 30
    assert f"{key_for('Blue')} Kid20" in after(screen)
    assert "✓ Blue" in after(screen, "!") and "✓ Kid20" in after(screen)
    assert f"{key_for('Verdant')} Verdant" in after(screen, "down", "down")


def test_the_mouse_chooses_steps_lessons_and_keys(record):
    other = replace(record, lesson="other", outline=replace(record.outline, title="Shades"))
    screen = showing([*thirty(record), other])
    for words, result in (("And grass", "Verdant"), ("show names", "Kid"), ("other 1", "Shades")):
        lines = after(screen).split("\n")
        assert result not in after(screen)
        screen.handle(next(Click(s.index(words), y) for y, s in enumerate(lines) if words in s))
        assert result in after(screen)


def test_any_records_at_any_size_stay_text_within_the_screen(record):
    chance, records = random.Random(0), []
    for number in range(40):
        words = chance.choice(HOSTILE_NAMES) * chance.choice([1, 5])
        step = StepOutline(words, words * 8, words * 8, (words * 3,) * 9, (1,), True)
        kinds = [{}, {"kind": "number"}, {"kind": "spot"}, {"score": "accuracy", "par": -1e300}]
        step = replace(step, **kinds[number % 4])
        mark = Mark(9, "skipped", (1e300,), 1e308 if step.score else None, 10**6, 10**6)
        count = chance.choice([1, 200])
        outline = Outline(words, record.id, (step,) * count)
        changes = {"outline": outline, "marks": (mark,) * count}
        records += [replace(record, name=words, lesson=words, **changes)] * (1 + number)
    screen, size = showing(records), (80, 24)
    for _ in range(300):
        if chance.random() < 0.1:
            size = chance.choice([(80, 22), (80, 24), (150, 50), (30, 8)])
            screen.handle(Resize(*size))
        x, y = chance.randrange(size[0]), chance.randrange(size[1])
        keys = [Key(name) for name in ("up", "down", "left", "right", "W", "!", "y")]
        screen.handle(chance.choice([*keys, Click(x, y), Wheel(x, y, -1)]))
        assert {len(row) for row in screen.draw().rows} == {size[0]}
        assert "\x1b" not in after(screen)


def test_in_a_terminal_it_is_live_silent_at_rest_and_starts_no_worker():
    set_up()
    with Terminal([*TUI_NN, "class", "box", "--ascii"], env={"NO_COLOR": "1"}) as teacher:
        teacher.see("No one has handed")
        with Terminal([*TUI_NN, "lesson", "my.toml", "--hand-in", "box"]) as pupil:
            pupil.see("Your name")
            pupil.send("Ada\r2\r")
            teacher.see("1 of 1 answered")
            pupil.send("q")
            assert pupil.exit_code() == 0 and b"Your answers are handed in" in pupil.output
        teacher.see(r"\+ left")
        teacher.pump_for(0.3)
        sent = len(teacher.output)
        teacher.pump_for(1.2)
        assert len(teacher.output) == sent and teacher.output.isascii()
        assert len(teacher.family) == 1
        teacher.send("q")
        assert teacher.exit_code() == 0


def test_namesakes_count_as_two_learners_and_two_lessons_as_one(record):
    namesake = replace(record, id="0" * 32)
    other_lesson = replace(record, lesson="other", outline=replace(record.outline, title="Other"))
    assert "2 learners" in after(showing([record, namesake, other_lesson]))
    assert "1 learner " in after(showing([record, other_lesson]))


def test_those_who_skipped_or_left_are_told_apart(record):
    done = replace(record, finished=True, marks=(Mark(1), Mark(goal="met"), Mark(2)))
    skipped = replace(done, name="Bob", marks=(Mark("skipped"), Mark(goal="skipped"), Mark(2)))
    gone = replace(record, name="Cy", has_left=True)
    screen = showing([done, skipped, skipped, gone, replace(record, name="Di", has_left=False)])
    text = after(screen, "W")
    assert re.search(r"✓ finished +▆+ +1\b", text) and re.search(r"– skipped some +▆+ +2\b", text)
    assert re.search(r"1 \? What.*▆ +1\+1\b", text)
    assert all(words in text for words in ("Ada end", "Bob skip", "Cy left", "Di 1"))


def with_step(record, step, marks):
    outline = replace(record.outline, steps=(step,))
    return showing(
        replace(record, name=f"Kid{n}", outline=outline, marks=(mark,))
        for n, mark in enumerate(marks)
    )


@pytest.mark.parametrize(
    ("kind", "scores", "order"),
    [
        ("epochs", [9, 4, 4], ["1. 4 epochs", "1. 4 epochs", "3. 9 epochs"]),
        ("accuracy", [0.82, 0.85, 0.85], ["1. 85.0%", "1. 85.0%", "3. 82.0%"]),
    ],
)
def test_a_challenges_best_scores_come_first_and_without_names(record, kind, scores, order):
    marks = [Mark(goal="met", score=score, tries=3 - n) for n, score in enumerate(scores)]
    step = StepOutline("Sprint", has_goal=True, score=kind, par=scores[1])
    screen = with_step(record, step, [*marks, Mark(tries=2), Mark()])
    text = after(screen)
    assert re.findall(r"\d\. (?:\d epochs|\d+\.\d%)", text) == order
    assert "3 of 5 solved it" in text and "1 more tried" in text and "Kid" not in text
    assert re.findall(r"(?:epochs|%) +(Kid\d)", after(screen, "W")) == ["Kid2", "Kid1", "Kid0"]


def test_typed_numbers_are_counted_and_the_right_one_waits_to_be_asked_for(record):
    step = StepOutline("", "", "How many?", ("162", "Something else"), (1,), kind="number")
    screen = with_step(record, step, [Mark(2, given=(128,))] * 2 + [Mark(2, given=(36,))])
    assert "a 36 " in after(screen) and "162" not in after(screen)
    assert re.findall(r"▆·+ +(\d)", after(screen)) == ["1", "2"]
    assert "answer 162, 0 right" in after(screen, "!")
    assert re.findall(r"(\w) Kid\d", after(screen, "W")) == ["b", "b", "a"]


def test_a_title_is_cut_short_only_beside_a_count(record):
    title = "Challenge: be the network"
    step = StepOutline(title, has_goal=True)
    outline = Outline("Mine", record.id, (step, step))
    papers = [replace(record, outline=outline, marks=(Mark(), Mark()), steps_done=0)]
    text = after(showing(papers))
    assert text.count(title) == text.count("Challenge: be th…") == 1


def test_only_a_score_on_par_or_better_is_green(record):
    step = StepOutline("Sprint", has_goal=True, score="epochs", par=6)
    screen = with_step(record, step, [Mark(goal="met", score=score) for score in (4, 6, 9)])
    rows = screen.draw().rows
    lines = enumerate(as_text(rows).split("\n"))
    found = [(y, re.search(r"\d\. (\d) epochs", line)) for y, line in lines]
    assert [m[1] for y, m in found if m and rows[y][m.start(1)][1] == Theme().good] == ["4", "6"]


def test_a_tall_screen_has_a_grid_of_learners_by_steps(record):
    screen = showing(thirty(record))
    assert "Learners by step" not in after(screen)
    screen.handle(Resize(160, 45))
    text = after(screen)
    assert "Kid" not in text and len(re.findall(r"learner \d+ ", text)) == 30
    assert re.search(r"Kid00 +\d +▶· +·", after(screen, "W"))
    assert re.search(r"Kid26 +– +✓ +▶·", after(screen))
    assert re.search(r"Kid00 +● +▶·", after(screen, "down"))  # only the chosen step has answers
