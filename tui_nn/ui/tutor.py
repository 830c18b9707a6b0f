"""A lesson on screen: its text beside the view, and the keys that move through it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tui_nn.draw.canvas import Canvas, Span, shorten, wrap
from tui_nn.draw.plane import PlaneStyle
from tui_nn.lessons.lesson import Lesson
from tui_nn.lessons.progress import LessonProgress
from tui_nn.lessons.reading import BUILT_IN, load_lesson
from tui_nn.ui import run_actions
from tui_nn.ui.host import Choice, Choose
from tui_nn.ui.views.network import NetworkView
from tui_nn.ui.views.race import RaceView
from tui_nn.ui.views.steps import StepsView

if TYPE_CHECKING:
    from tui_nn.ui.workbench import Workbench

BESIDE_ANY_VIEW = 116  # columns
STRIP_ROWS = 6  # at most, where the text goes under a view that needs the whole width
Line = tuple[list[Span], int | None]  # and the answer that a click on it gives


def choose_lesson(bench: Workbench) -> None:
    choices, start = [], None
    for number, lesson in enumerate(map(load_lesson, BUILT_IN)):
        progress = bench.preferences.progress_in(lesson.key, len(lesson.steps))
        start = number if start is None and progress != "finished" else start
        label = f"{number + 1} {lesson.key:<12} {lesson.title}"
        choices.append(Choice(label, partial(begin_lesson, bench, lesson), progress))
    bench.host.open_dialog(Choose("Lessons: predict, then watch", choices, start=start or 0))


def begin_lesson(bench: Workbench, lesson: Lesson, from_the_start: bool = False) -> None:
    """Where the learner left off, or from the start if they finished."""
    done = 0 if from_the_start else bench.preferences.steps_done(lesson.key)
    bench.show()
    bench.tutor = Tutor(bench, lesson, done if done < len(lesson.steps) else 0)


class Tutor:
    def __init__(self, bench: Workbench, lesson: Lesson, index: int) -> None:
        self._bench = bench
        self._page = 0
        self.progress: LessonProgress = LessonProgress(lesson, bench.session, index)
        self._stage()

    @property
    def go_word(self) -> str:
        return (
            "skip" if self.progress.is_waiting else "finish" if self.progress.is_last else "go on"
        )

    def offers(self, control: str) -> bool:
        return self.progress.step.offers(control)

    def check_goal(self) -> bool:
        view = self._bench.view
        return self.progress.check_goal(view.stage if isinstance(view, StepsView) else None)

    def go(self, direction: int) -> None:
        bench, progress = self._bench, self.progress
        index = progress.index + direction
        if index == len(progress.lesson.steps):
            bench.preferences.remember_steps(progress.lesson.key, index)
            self._leave("Lesson finished. This board is yours now; t lists the lessons.")
        elif index >= 0:
            stays = direction > 0 and not progress.lesson.steps[index].data
            stage = bench.view.stage if stays and isinstance(bench.view, StepsView) else None
            bench.show()
            progress.go_to(index)
            self._stage(stage)

    def answer(self, index: int) -> None:
        if index < len(self.progress.step.answer):
            self.progress.chosen, self._page = self.progress.step.answer[index], 0

    def turn_page(self) -> None:
        self._page += 1

    def escape(self) -> None:
        editor = self._bench.editor
        if editor.is_brushing or editor.carried_row is not None:
            editor.drop_tools()
        else:
            self._leave("You left the lesson, and keep its board; t takes you back.")

    def _leave(self, farewell: str) -> None:
        self._bench.tutor = None
        self._bench.restyle(shaded=True)
        self._bench.say(farewell)

    def _stage(self, stage: str | None = None) -> None:
        bench, progress, step = self._bench, self.progress, self.progress.step
        bench.preferences.remember_steps(progress.lesson.key, progress.index)
        bench.style = PlaneStyle(shaded=step.shading, test_points=step.test_points)
        run_actions.set_lines(bench, step.lines)
        self._page = 0
        if bench.session.race is not None:
            bench.view = RaceView(bench, bench.session.race)
        elif step.view == "steps":
            bench.view = StepsView(bench, stage or "forward")
        elif step.view in ("network", "hidden"):
            bench.view = NetworkView(bench, page=2 if step.view == "hidden" else 0)

    def draw_around(self, stage: Canvas) -> Canvas:
        """Beside the view if there is room, or else under it. Returns what is left for the view."""
        if stage.width >= BESIDE_ANY_VIEW:
            width = min(stage.width * 3 // 10, 48)
            self.draw(stage.part(stage.width - width + 1, 0, width - 2))
            return stage.part(width=stage.width - width)
        height = self.height_for(stage.width - 2, spaced=False)
        height = min(height, max(STRIP_ROWS, stage.height - 18))
        self.draw(stage.part(1, stage.height - height, stage.width - 2), spaced=False)
        return stage.part(height=stage.height - height)

    def height_for(self, width: int, spaced: bool = True) -> int:
        return 1 + len(self._lines(width, spaced))

    def draw(self, canvas: Canvas, spaced: bool = True) -> None:
        look, progress = self._bench.look, self.progress
        count = f" {progress.index + 1}/{len(progress.lesson.steps)}"
        title = shorten(progress.step.title or progress.lesson.title, canvas.width - len(count) - 3)
        heading = [
            (f"{title} ", look.accent._replace(bold=True)),
            ("✓ " * progress.goal_is_met, look.good),
        ]
        canvas.spans(0, 0, [*heading, ("─" * canvas.width, look.faint)])
        canvas.text_before(canvas.width, 0, count, look.muted)
        self._draw_page(canvas.part(0, 1), self._lines(canvas.width, spaced))

    def _draw_page(self, canvas: Canvas, lines: list[Line]) -> None:
        look = self._bench.look
        if len(lines) > canvas.height:
            rows = canvas.height - 1
            pages = -(-len(lines) // rows)
            page = self._page % pages
            lines = lines[page * rows :][:rows]
            canvas.spans(
                0, rows, [("y", look.accent), (f" reads on ({page + 1}/{pages})", look.muted)]
            )
            canvas.on_click(self.turn_page)
        for y, (spans, answer) in enumerate(lines):
            canvas.spans(0, y, spans)
            if answer is not None:
                canvas.part(0, y, height=1).on_click(partial(self.answer, answer))

    def _lines(self, width: int, spaced: bool) -> list[Line]:
        look, progress, step = self._bench.look, self.progress, self.progress.step
        gap: list[Line] = [([], None)] * spaced

        def prose(text: str) -> list[Line]:
            lines: list[Line] = []
            for paragraph in text.strip().split("\n\n"):
                lines += gap + [
                    ([(line, look.text)], None) for line in wrap(" ".join(paragraph.split()), width)
                ]
            return lines

        def item(number: int) -> list[Line]:
            answer = step.answer[number]
            pen = look.text if progress.chosen is None else look.muted
            if answer is progress.chosen:
                pen = look.good if answer.right else look.bad
            mark = ("✓" if answer.right else "✗") if answer is progress.chosen else str(number + 1)
            return [
                (
                    [
                        (
                            f"{' ' if row else mark} ",
                            pen if answer is progress.chosen else look.accent,
                        ),
                        (line, pen),
                    ],
                    number,
                )
                for row, line in enumerate(wrap(answer.text, width - 2))
            ]

        answers = [line for number in range(len(step.answer)) for line in item(number)]
        if progress.chosen is not None:  # the reason takes the question's place
            lines = gap + answers + prose(progress.chosen.why)
        else:
            text = step.then if progress.goal_is_met and step.then else step.text
            lines = prose(text) + (gap + answers if answers else [])
        if spaced and not progress.is_waiting:
            lines += [*gap, ([("g", look.accent), (f" to {self.go_word}", look.muted)], None)]
        return lines
