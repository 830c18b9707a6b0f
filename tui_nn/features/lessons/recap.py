"""A lesson's last page: what the learner predicted, what happened, and what comes next."""

from functools import partial

from tui_nn.app.context import Context, View
from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Span
from tui_nn.draw.theme import Theme
from tui_nn.features.lessons.card import Block, Card, prose, reply_words, standing, verdict
from tui_nn.features.lessons.challenge import against_par
from tui_nn.features.lessons.keys import key_for
from tui_nn.features.lessons.lesson import Challenge, Lesson
from tui_nn.features.lessons.progress import LessonProgress
from tui_nn.features.lessons.record import Mark, step_outline

WIDEST = 100  # columns; longer lines are hard to read


class RecapView(View):
    """It takes the place of the step's view, and holds the card alone."""

    name = "recap"

    def __init__(
        self, context: Context, progress: LessonProgress, card: Card, following: Lesson | None
    ) -> None:
        super().__init__(context)
        self._progress, self._card, self.following = progress, card, following

    def status(self, scene: Scene) -> list[Span]:
        return []

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        width = min(canvas.width, WIDEST)
        page = canvas.part((canvas.width - width) // 2, max(canvas.height - 30, 0) // 3, width)
        keys = [(key_for("next lesson"), f"next: {self.following.name}")] if self.following else []
        keys.append((key_for("go on"), "close"))
        title, write = f"Recap: {self._progress.lesson.title}", partial(self._blocks, scene.theme)
        self._card.draw(page, scene.theme, title, write, keys, shrinks=True)

    def _blocks(self, theme: Theme, width: int) -> list[Block]:
        blocks = []
        for at, step in enumerate(self._progress.lesson.steps):
            if step.asks:
                blocks.append(self._question(at, width, theme))
            elif step.challenge:
                mark = self._progress.marks[at]
                blocks.append(_challenge(step.title, step.challenge, mark, width, theme))
        words = "t lists the lessons."
        if self.following is not None:
            words = f"Next: {self.following.name}. {self.following.title}"
        return [*blocks, prose(words, theme.accent._replace(bold=True), width, theme)]

    def _question(self, at: int, width: int, theme: Theme) -> Block:
        step, mark = self._progress.lesson.steps[at], self._progress.marks[at]
        lines = prose(step_outline(step).question, theme.muted, width, theme)
        if mark.is_answered and self._progress.is_settled(at):
            return lines + verdict(step, mark, width, theme)
        words = "No answer."
        if mark.is_answered:
            words = f"You said: {reply_words(step, mark)}. You skipped the experiment."
        return lines + prose(words, theme.text, width, theme, ("–", theme.muted))


def _challenge(title: str, challenge: Challenge, mark: Mark, width: int, theme: Theme) -> Block:
    sign, outcome = ("–", theme.muted), "Not solved"
    if mark.score is not None:
        sign = "✓", theme.good
        outcome = f"Solved, {against_par(challenge.score, mark.score, challenge.par)}"
    words = f"{outcome} ({standing(challenge, mark)})."
    heading = prose(title or "Challenge", theme.muted, width, theme)
    return heading + prose(words, theme.text if mark.score is None else sign[1], width, theme, sign)
