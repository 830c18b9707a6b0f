"""A lesson step's words: its text, its answers, and the reason for the one that was chosen."""

import re
from functools import partial

from tui_nn.app.panels.parts import draw_heading
from tui_nn.draw.canvas import Box, Canvas, Pen, Size, Span, shorten, width_of, wrap
from tui_nn.draw.theme import Theme
from tui_nn.features.lessons.hand_in import Sender
from tui_nn.features.lessons.lesson import Answer
from tui_nn.features.lessons.progress import LessonProgress

BESIDE_ANY_VIEW = 116  # columns
VIEW_ROWS = 13  # that a view keeps when the text goes under it: a whole chart, and the scores
FEWEST_ROWS = 4
Line = tuple[list[Span], int | None]  # and the answer that a click on it gives


class LessonPanel:
    """Draws the present step, a page at a time if it is too long."""

    def __init__(self, progress: LessonProgress, sender: Sender | None = None) -> None:
        self._progress, self._sender = progress, sender
        self._page = 0

    @property
    def go_word(self) -> str:
        if self._progress.is_waiting:
            return "skip"
        return "finish" if self._progress.is_last else "go on"

    def answer(self, index: int) -> None:
        self._progress.answer(index)
        self.back_to_top()

    def turn_page(self) -> None:
        self._page += 1

    def back_to_top(self) -> None:
        self._page = 0

    def layout(self, size: Size, theme: Theme) -> tuple[Box, Box]:
        """Place a view, and the text beside it if there is room, or else under it."""
        width, height = size
        if width >= BESIDE_ANY_VIEW:
            text = min(width * 3 // 10, 48)
            return Box(0, 0, width - text, height), Box(width - text + 1, 0, text - 2, height)
        rows = min(self._tallest(width - 2, theme), max(FEWEST_ROWS, height - VIEW_ROWS))
        return Box(0, 0, width, height - rows), Box(1, height - rows, width - 2, rows)

    def draw_around(self, stage: Canvas, theme: Theme) -> Canvas:
        """Return what is left for the view."""
        view, text = self.layout(stage.size, theme)
        self.draw(stage.part(*text), theme, spaced=text.top == 0)
        return stage.part(*view)

    def _tallest(self, width: int, theme: Theme) -> int:
        """Find the rows that the step needs at most, so that the view above it stays still."""
        states = [(None, False), (None, True), *((a, False) for a in self._progress.step.answer)]
        return 1 + max(len(self._lines(width, theme, False, *state)) for state in states)

    def draw(self, canvas: Canvas, theme: Theme, spaced: bool = True) -> None:
        progress = self._progress
        remark = [(f"{progress.index + 1}/{len(progress.lesson.steps)}", theme.muted)]
        if progress.goal_is_met:
            remark.insert(0, ("✓ ", theme.good))
        title = progress.step.title or progress.lesson.title
        sharing = self._sharing(canvas.width - 11 - width_of(title), theme)
        remark = sharing + remark
        title = shorten(title, canvas.width - 10 - sum(width_of(text) for text, _ in sharing))
        lines = self._lines(canvas.width, theme, spaced, progress.chosen, progress.goal_is_met)
        if progress.is_arriving:  # the step's words are not true of the screen yet
            lines = [([(f"Going to epoch {progress.step.epoch:,}…", theme.muted)], None)]
        self._draw_page(draw_heading(canvas, title, theme, remark, theme.accent), theme, lines)

    def _sharing(self, room: int, theme: Theme) -> list[Span]:
        """For as long as answers are handed in, say so, and where if there is room."""
        if self._sender is None:
            return []
        if self._sender.problem:
            return [("not shared  ", theme.bad)]
        words = f"shared in {self._sender.folder}  "
        return [(words if width_of(words) <= room else "shared  ", theme.muted)]

    def _draw_page(self, canvas: Canvas, theme: Theme, lines: list[Line]) -> None:
        if len(lines) > canvas.height:
            rows = canvas.height - 1
            pages = -(-len(lines) // rows)
            page = self._page % pages
            lines = lines[page * rows :][:rows]
            canvas.spans(
                0, rows, [("y", theme.accent), (f" reads on ({page + 1}/{pages})", theme.muted)]
            )
            canvas.on_click(self.turn_page)
        for y, (spans, answer) in enumerate(lines):
            canvas.spans(0, y, spans)
            if answer is not None:
                canvas.part(0, y, height=1).on_click(partial(self.answer, answer))

    def _lines(
        self, width: int, theme: Theme, spaced: bool, chosen: Answer | None, is_met: bool
    ) -> list[Line]:
        progress, step = self._progress, self._progress.step
        gap: list[Line] = [([], None)] if spaced else []

        def prose(paragraphs: list[str], pen: Pen) -> list[Line]:
            lines: list[Line] = []
            for paragraph in paragraphs:
                wrapped = wrap(theme.spell(" ".join(paragraph.split())), width)
                lines += gap + [([(line, pen)], None) for line in wrapped]
            return lines

        text = _paragraphs(step.then if is_met and step.then else step.text)
        answers = [
            line
            for number in range(len(step.answer))
            for line in self._answer(number, width, theme)
        ]
        if chosen is None:
            lines = prose(text, theme.text) + (gap + answers if answers else [])
        else:  # the reason takes the place of all but the question itself
            reason = prose(_paragraphs(chosen.why), theme.text)
            if spaced:
                lines = prose(text[-1:], theme.muted) + gap + answers + reason
            else:  # under a view there is room only for the answers that matter
                told = [n for n, a in enumerate(step.answer) if a.right or a is chosen]
                lines = [line for line in answers if line[1] in told] + reason
        if spaced and not progress.is_waiting:
            lines += [*gap, ([("g", theme.accent), (f" to {self.go_word}", theme.muted)], None)]
        return lines

    def _answer(self, number: int, width: int, theme: Theme) -> list[Line]:
        answer, chosen = self._progress.step.answer[number], self._progress.chosen
        mark, pen = (f"{number + 1} ", theme.accent), theme.text if chosen is None else theme.muted
        if chosen is not None and answer.right:
            mark, pen = ("✓ ", theme.good), theme.good
        elif answer is chosen:
            mark, pen = ("✗ ", theme.bad), theme.bad
        lines = enumerate(wrap(answer.text, width - 2))
        return [([("  ", pen) if row else mark, (line, pen)], number) for row, line in lines]


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\n\s*\n", text.strip())
