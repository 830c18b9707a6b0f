"""A learner who takes a built-in lesson by its keys."""

from contextlib import contextmanager

from tests.support.helpers import app


class Learner:
    def __init__(self, ui):
        self.ui = ui

    @property
    def progress(self):
        return self.ui.context.guide.progress

    def told(self, *claims):
        """These words are in the step, and all of the step is on screen."""
        step = self.progress.step
        whole = " ".join(" ".join([step.text, step.then, *(a.why for a in step.answer)]).split())
        assert all(claim in whole for claim in claims)
        assert "reads on" not in self.ui.text

    def go_on(self, *claims):
        self.told(*claims)
        assert not self.progress.is_waiting
        self.ui.press("g")

    def answer(self, right, *claims):
        self.told()
        for number in range(1, len(self.progress.step.answer) + 1):
            self.ui.press(str(number))
            assert f"{'✓' if number == right else '✗'} " in self.ui.text
            self.told()
        self.go_on(*claims)

    def reach_goal(self, *keys):
        self.told()
        assert self.progress.is_waiting
        self.ui.press(*keys)
        self.ui.see(r"g (go on|finish)")


@contextmanager
def lesson(name):
    with app("lesson", name) as ui:
        yield ui, Learner(ui)
        assert "Lesson finished" in ui.text


def first_epoch(run, accuracy):
    return next(row.epoch for row in run.history.rows if row.score >= accuracy)
