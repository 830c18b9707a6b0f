"""Lessons, progress and hand-ins of versions 0.1.0 and 0.2.0. Their own code made the samples."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.classroom import act, learner, rows, set_up, steps
from tests.support.helpers import ROOT, clusters, write_points
from tests.support.learner import Learner, taking
from tui_nn.app.state_folder import state_folder
from tui_nn.features.lessons.learner_records import EARLIER
from tui_nn.features.lessons.reading import load_lesson
from tui_nn.features.lessons.record import outline_of

SAMPLES = ROOT / "tests/samples"
KEYS = {  # that meet the goals which space does not, as the old steps tell them
    "Your own pattern": [*["enter", "l"] * 4, "c", "K", *["enter", "l"] * 4],
    "Stop early": ["*"],
    "Tune SGD": ["tab", "right", "right", "r"],
    "Break it": ["tab", "right", "right", "right", "r"],
    "Rewind": ["<"],
    "A new future": ["tab", *["left"] * 4, "space"],
}


@pytest.mark.parametrize("name", ["cats", "old-xor", "old-optimizers", "old-overfitting"])
def test_a_lesson_file_of_0_2_0_runs_and_gets_the_new_form(name):
    path = shutil.copy(SAMPLES / f"lessons-0.2.0/{name}.toml", ".")
    write_points("heights.csv", clusters(["cat", "dog"]))
    with taking(path) as (ui, pupil):
        for step in pupil.progress.lesson.steps:
            if step.answer:
                pupil.select(next(answer.text for answer in step.answer if answer.right))
                ui.press("enter")
                pupil.told("Your prediction")
            elif step.goal:
                ui.press(*KEYS.get(step.title, ["space"]))
                pupil.watch()
            ui.press("g")
        questions = sum(step.asks for step in pupil.progress.lesson.steps)
        assert "Recap" in ui.text and pupil.card.count("✓ You said") == questions > 0


@pytest.mark.parametrize("name", ["xor", "optimizers", "overfitting"])
def test_a_lessons_digest_is_what_it_was(name):
    old = load_lesson(str(SAMPLES / f"lessons-0.2.0/old-{name}.toml"))
    assert outline_of(old).digest == EARLIER[name][0].digest
    assert len(old.steps) == len(EARLIER[name][0].places)


def test_every_earlier_place_leads_to_a_step_before_the_challenge_or_to_it():
    for name, editions in EARLIER.items():
        for _, places in editions:
            assert list(places) == sorted(places) and places[-1] < len(load_lesson(name).steps)


def title_at(*flags, lesson):
    with learner(*flags, lesson=lesson) as ui:
        return Learner(ui).progress.step.title


def test_progress_of_format_1_opens_at_its_step():
    shutil.copytree(SAMPLES / "saved/state-1", state_folder())
    assert title_at(lesson="xor") == "Watch it fail"
    kept = json.loads((state_folder() / "preferences.json").read_text())
    assert (kept["format"], kept["theme"], kept["places"]) == (4, "nord", {"xor": 2})


def test_progress_of_format_2_moves_with_the_steps_and_only_once(tui_nn):
    set_up()
    shutil.copytree(SAMPLES / "saved/state-2", state_folder())
    listing = tui_nn("lesson")[1]
    assert "can do it (at step 4)" in listing and "update (finished)" in listing
    for _ in range(2):  # the old step 5 asked for the boundary's shape
        assert title_at(lesson="xor") == "A hidden layer"
        assert title_at("--name", "Ada", lesson="moons") == "Where it bends"
    assert title_at("--name", "Cy", lesson="xor") == "Twenty points"


@pytest.mark.parametrize(("done", "place"), [(3, "at step 4"), (7, "at step 11"), (8, "finished")])
def test_progress_of_format_3_keeps_its_place_among_the_new_steps(tui_nn, done, place):
    state_folder().mkdir(parents=True)
    kept = {"format": 3, "theme": None, "places": {"tables": done, "xor": 2}, "steps_done": {}}
    (state_folder() / "preferences.json").write_text(json.dumps(kept))
    for _ in range(2):
        listing = tui_nn("lesson")[1]
        assert f"leaks ({place})" in listing and "can do it (at step 3)" in listing
        title_at(lesson="moons")  # which writes the file anew


def test_answers_of_format_2_can_still_be_handed_in_with_their_own_questions(tui_nn):
    set_up()
    shutil.copytree(SAMPLES / "saved/state-2", state_folder())
    title_at("--name", "Ada", lesson="moons")
    assert tui_nn("lesson", "moons", "--hand-in", "box", "--name", "Ada", "--write-only")[0] == 0
    old, new = sorted(rows(tui_nn), key=lambda row: int(row["steps"]))
    assert steps(old)[:3] == ["3 right", "2 wrong", "goal skipped"]
    assert steps(new)[:2] == ["not recorded"] * 2


def test_hand_ins_of_format_1_keep_their_meaning_and_go_on(tui_nn):
    shutil.copytree(SAMPLES / "saved/hand-ins-1", "box")
    shutil.copytree(SAMPLES / "saved/state-2", state_folder())
    set_up()
    ada, bob = rows(tui_nn)
    assert steps(ada)[:3] == ["3 right", "2 wrong", "goal skipped"]
    assert steps(bob) == ["1 wrong", "goal met", ""]
    with learner("--hand-in", "box", "--name", "Bob") as ui:
        act(ui, "Verdant g")
        assert "You said: Green. Answer: Blue." in ui.text
    assert [steps(row) for row in rows(tui_nn)[1:]] == [["1 wrong", "goal met", "1 right"]]
    assert json.loads(next(Path("box").glob("bob-*")).read_text())["format"] == 2


def test_a_record_of_0_3_0_keeps_its_place_and_is_handed_in(tui_nn):
    set_up()
    shutil.copytree(SAMPLES / "saved/state-3", state_folder())
    assert title_at("--name", "Ada", lesson="xor") == "Watch it fail"
    assert tui_nn("lesson", "xor", "--hand-in", "box", "--name", "Ada", "--write-only")[0] == 0
    assert sorted(steps(row)[1] for row in rows(tui_nn)) == ["not recorded", "wrong: 14"]
