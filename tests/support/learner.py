"""A learner who takes a lesson by its keys, and checks what each step tells them."""

import re
from contextlib import contextmanager
from pathlib import Path

from tests.support.helpers import app, trained
from tui_nn.features.lessons.reading import load_lesson
from tui_nn.settings.overrides import parse_options


class Learner:
    def __init__(self, ui):
        self.ui = ui

    @property
    def tutor(self):
        return self.ui.context.guide

    @property
    def progress(self):
        return self.tutor.progress

    @property
    def lanes(self):
        return self.ui.bench.session.front.lanes

    @property
    def card(self):
        """The words on the card, as one line."""
        rows = re.findall(r"^│ (.*?) *│", self.ui.text, re.MULTILINE)
        return " ".join(" ".join(rows).split())

    def told(self, *claims):
        """These words are on the card, and all of the card is on screen."""
        assert "reads on" not in self.ui.text, self.ui.text
        for claim in claims:
            assert claim in self.card, self.ui.text

    def go_on(self, *claims):
        self.told(*claims)
        assert not self.progress.is_waiting, self.ui.text
        self.ui.press("g")

    def select(self, words):
        self.ui.press(re.search(rf"│ (\d) {re.escape(words)}", self.ui.text)[1])

    def answer(self, reply, *claims):
        """Give the right reply: a choice by its first words, a number, or a spot."""
        self.told(*claims)
        if isinstance(reply, str):
            self.select(reply)
        elif isinstance(reply, tuple):
            self.move_to(reply)
        else:
            self.ui.type(f"{reply:g}")
        self.ui.press("enter")
        assert self.progress.step.outcomes[self.progress.mark.answer - 1].right
        self.go_on()

    def move_to(self, point, size=None):
        size, editor = size or self.ui.plane_size, self.ui.editor
        (x, y), (to_x, to_y) = editor.cell(size), editor.camera.viewport(*size).cell_of(point)
        self.ui.press(*"l" * (to_x - x), *"h" * (x - to_x), *"j" * (to_y - y), *"k" * (y - to_y))

    def dial(self, label, value):
        """Type a number, or turn the dial until it shows a word."""
        for _ in range(5):
            if f"{label} ‹" not in self.card:
                self.ui.press("down")
        if not isinstance(value, str):
            self.ui.type(f"{value:g}")
            self.ui.press("enter")
        for _ in range(9):
            if f"{label} ‹{value}›" not in self.card:
                self.ui.press("right")
        self.told(f"{label} ‹{value}›")

    def rest(self):
        session = self.ui.bench.session
        self.ui.wait_until(lambda: session.status != "training" and not session.run.destination)

    def reach_goal(self, *keys):
        self.told()
        assert self.progress.is_waiting
        self.ui.press(*keys)
        self.watch()

    def watch(self):
        self.rest()
        assert not self.progress.is_waiting, self.ui.text


@contextmanager
def taking(name, *flags, **options):
    with app("lesson", name, "--speed", "max", *flags, **options) as ui:
        yield ui, Learner(ui)


@contextmanager
def lesson(name):
    """Every step up to the challenge must have been taken by the end."""
    with taking(name) as (ui, learner):
        yield ui, learner
        assert learner.progress.is_last and learner.progress.step.challenge


@contextmanager
def challenge(name):
    with app("lesson", name) as ui:
        learner = Learner(ui)
        while not learner.progress.is_last:
            learner.tutor.go_on()
        ui.bench.session.pace.choose(float("inf"))
        ui.press("y")
        learner.rest()
        yield ui, learner


def first_epoch(run, accuracy):
    return next((row.epoch for row in run.history.rows if row.score >= accuracy), float("inf"))


def on_other_seeds(name, number, **changes):
    """Train a built-in step's board from five seeds that the lesson does not show."""
    lesson = load_lesson(name)
    step = next(step for step in reversed(lesson.steps[:number]) if step.data)
    data = lesson.folder / step.data if Path(step.data).suffix else step.data
    settings = parse_options(step.settings) | changes
    settings.pop("data_seed", None)
    return [trained(data, **settings | {"seed": seed}) for seed in range(101, 106)]


def most(truths):
    return sum(map(bool, truths)) >= 4
