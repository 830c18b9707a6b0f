"""The keys that move through a lesson, and the view that each step asks for."""

from functools import partial

from tui_nn.app.context import Context, Guide
from tui_nn.app.keymap import DIGITS, command
from tui_nn.draw.canvas import Canvas, Size
from tui_nn.draw.theme import Theme
from tui_nn.features.lessons.hand_in import Sender
from tui_nn.features.lessons.logbook import Logbook
from tui_nn.features.lessons.panel import LessonPanel
from tui_nn.features.lessons.progress import LessonProgress
from tui_nn.features.lessons.reading import lesson_views
from tui_nn.features.plane.view import PlaneView


class Tutor(Guide):
    """Leads a learner through one lesson."""

    heading = "Lessons"
    refusal = "This step leaves that out: g goes on, escape leaves the lesson."

    def __init__(
        self, progress: LessonProgress, context: Context, logbook: Logbook, sender: Sender | None
    ) -> None:
        self.progress, self.panel = progress, LessonPanel(progress, sender)
        self._context, self._logbook = context, logbook
        progress.on_outcome = partial(logbook.note, progress)

    @property
    def place(self) -> object:
        return self.progress.index

    def offers(self, control: str) -> bool:
        return self.progress.step.offers(control)

    def room_left(self, size: Size, theme: Theme) -> Size:
        return self.panel.layout(size, theme)[0].size

    def draw_around(self, canvas: Canvas, theme: Theme) -> Canvas:
        return self.panel.draw_around(canvas, theme)

    def tick(self) -> bool:
        return self.progress.check_goal(self._context.view.page)

    def _enter_is_idle(self) -> bool:
        can_edit = self.progress.step.offers("edit")
        return isinstance(self._context.view, PlaneView) and not (
            can_edit or self.progress.is_waiting
        )

    @command("g", "Go on, or skip", hint=lambda self: self.panel.go_word, rank=0)
    def go_on(self) -> None:
        self._logbook.note(self.progress, goes_on=True)
        if self.progress.is_last:
            self._leave(
                "Lesson finished. These points are yours to play with; t lists the lessons."
            )
        else:
            self._go_to(self.progress.index + 1)

    @command("enter", "Go on, where it would do nothing else", label="enter", when=_enter_is_idle)
    def go_on_with_enter(self, key: str) -> None:
        self.go_on()

    @command("G", "Go back a step", hint="back", rank=31)
    def go_back(self) -> None:
        if self.progress.index > 0:
            self._go_to(self.progress.index - 1)

    @command(
        DIGITS, "Answer the question", label="1-9", when=lambda self: self.progress.step.answer
    )
    def answer(self, key: str) -> None:
        self.panel.answer(int(key) - 1)

    @command("y", "Read on, where the text does not fit")
    def turn_page(self) -> None:
        self.panel.turn_page()

    @command("escape", "Leave the lesson, and keep its points", hint="leave", rank=32)
    def escape(self) -> None:
        """Close whatever the learner opened within the step, and failing that, the lesson."""
        editor, view = self._context.plane.editor, self._context.view
        kind, page = lesson_views()[self.progress.step.view]
        if editor.holds_tool:
            editor.drop_tools()
        elif (
            isinstance(view, kind)
            and view.name == "network"
            and not page
            and view.page != view.pages[0]
        ):
            view.turn_to(view.pages[0])
        elif not isinstance(view, kind) and (back := view.way_back()):
            self._context.show(back)
        elif kind is PlaneView and not isinstance(view, PlaneView):
            self._context.show()
        else:
            self._leave("You left the lesson, and keep its points; t takes you back.")

    def _go_to(self, index: int) -> None:
        self._context.show()
        self.progress.go_to(index)
        self.present_step()

    def _leave(self, farewell: str) -> None:
        self._context.guide = None
        self._context.plane.restyle(shaded=True)
        self._context.prompts.say(farewell)

    def present_step(self) -> None:
        progress, step, context = self.progress, self.progress.step, self._context
        self._logbook.note(progress)
        self.panel.back_to_top()
        context.plane.editor.reset_view()
        context.plane.restyle(
            shaded=step.shading, hard=False, test_points=step.test_points, lines=step.lines
        )
        context.plane.restyle(batch_losses=step.batch_losses)
        kind, page = lesson_views()[step.view]
        if kind is not PlaneView:
            self._context.show(kind(context, step.stage or page))
            context.session.live.pause(not step.play)
        self._context.view.arrange(step)
