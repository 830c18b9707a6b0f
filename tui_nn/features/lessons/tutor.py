"""The keys that move through a lesson, and the view that each step asks for."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from tui_nn.app.board import Board
from tui_nn.app.context import Context, Guide
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.dialogs.dialog import do_nothing
from tui_nn.app.keymap import Command, command
from tui_nn.draw.canvas import Canvas, Size, Span
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Point
from tui_nn.errors import UserError
from tui_nn.features.lessons.card import Card, is_right, layout
from tui_nn.features.lessons.controls import Dials, Replying
from tui_nn.features.lessons.hand_in import Sender
from tui_nn.features.lessons.learner_records import LearnerRecords
from tui_nn.features.lessons.lesson import Lesson
from tui_nn.features.lessons.progress import LessonProgress, Visit
from tui_nn.features.lessons.reading import following, lesson_views
from tui_nn.features.lessons.recap import RecapView
from tui_nn.features.lessons.step_text import StepText
from tui_nn.features.pictures.pad import pad_of
from tui_nn.views.plane.view import PlaneView


class Hold(NamedTuple):
    """The step that a teacher lets no one go on from."""

    digest: str  # of the lesson's outline
    step: int  # from 0


class Tutor(Guide):
    """Leads a learner through one lesson. They advance only through `go_on`."""

    heading = "Lessons"

    def __init__(
        self,
        progress: LessonProgress,
        context: Context,
        logbook: LearnerRecords,
        sender: Sender | None,
        begin: Callable[[str], object],
    ) -> None:
        self.progress, self.card = progress, Card(progress, sender)
        self._context, self._logbook, self._begin = context, logbook, begin
        self._following: Lesson | None = None
        self._held_from: int | None = None
        self._take_up_step()
        progress.on_outcome = partial(logbook.note, progress)

    def _take_up_step(self) -> None:
        self.replying = Replying(self._context, self.progress)
        self.dials = Dials(self._context, self.progress.lesson, self.progress.step)
        self._hint = 0

    @property
    def visit(self) -> Visit:
        shown = {"hint": self._hint, "dial": self.dials.label, "page": self._context.view.page}
        return replace(self.progress.visit, **shown)

    def take_up(self, visit: Visit, boards: Sequence[Board]) -> None:
        """Show the step as it was left, with its board from among these."""
        self.progress.take_up(visit, boards)
        run, self._hint = self._context.run, visit.hint
        self.dials.choose(visit.dial)
        was_paused = run.paused
        self.present_step()
        run.pause(was_paused)
        if visit.is_over:
            self._show_recap()
        elif visit.page is not None and visit.page in self._context.view.pages:
            self._context.view.turn_to(visit.page)

    def obey(self, hold: Hold | None) -> None:
        was_held = self._is_held
        applies = hold is not None and hold.digest == self.progress.digest
        self._held_from = hold.step if hold and applies else None
        if was_held and not self._is_held:
            self._context.prompts.say("Your teacher has released the class: you can go on.")

    @property
    def _is_held(self) -> bool:
        is_there = self._held_from is not None and self.progress.index >= self._held_from
        return is_there and not self.progress.is_over

    # What the rest of the app asks of a guide.

    @property
    def place(self) -> object:
        return self.progress.index, self.progress.is_asking, self.progress.is_over

    @property
    def _is_spent(self) -> bool:
        return self.progress.referee is not None and self.progress.referee.is_spent

    @property
    def refusal(self) -> str:
        if self._is_spent and not self.progress.is_over:
            return "This try has used its epochs; change something, and space begins another."
        return "This step leaves that out: g goes on, escape leaves the lesson."

    def offers(self, control: str) -> bool:
        if self.progress.is_over or (control == "play" and self._is_spent):
            return False
        return self.progress.step.offers(control)

    def uses(self, setting: str) -> bool:
        """A dial shows its own value."""
        step = self.progress.step
        is_set = any(setting in each.settings for each in self.progress.steps_on_this_board)
        return setting not in step.dials and (is_set or step.offers(setting))

    def pins(self, theme: Theme) -> list[tuple[Point, Span]]:
        """Keep the spots that the learner chose in view."""
        progress, pins = self.progress, []
        for at in progress.questions_in_view:
            step, mark = progress.lesson.steps[at], progress.marks[at]
            if step.spot and len(mark.given) == 2:
                verdict = "✓" if is_right(step, mark) else "✗"
                sign = verdict if progress.is_settled(at) else "?"
                pins.append(((mark.given[0], mark.given[1]), (sign, theme.cursor)))
        return pins

    def room_left(self, size: Size, theme: Theme) -> Size:
        return size if self.progress.is_over else layout(size, self._context.screen_size[1])[0].size

    def draw_around(self, canvas: Canvas, theme: Theme) -> Canvas:
        progress = self.progress
        if progress.is_over:
            return canvas
        view, box = layout(canvas.size, self._context.screen_size[1])
        text = StepText(progress, self.replying, self.dials, self._hint, theme)
        title = progress.step.title or progress.lesson.title
        keys = text.keys(self._go_word(), self.offers("play"), self._context.session.status)
        self.card.draw(canvas.part(*box), theme, title, text.blocks, keys)
        return canvas.part(*view)

    def tick(self) -> bool:
        progress, context = self.progress, self._context
        if progress.is_over:
            return False
        has_lost_race = progress.referee and progress.step.lanes and not context.session.front
        if has_lost_race and not context.run.is_empty:  # it ended when the last point was removed
            progress.start_race(progress.step)
            self._show_view()
        return progress.check(context.view.page)

    def commands(self) -> list[Command]:
        is_dialling = not self.progress.is_over and self.dials.rows
        replying = self.replying.commands() if self.progress.is_asking else []
        return [*replying, *(self.dials.commands() if is_dialling else []), *super().commands()]

    # Commands.

    def _go_word(self) -> str:
        if self.progress.is_over:
            return "close"
        if self._is_held:
            return "on hold"
        if self.progress.is_waiting:
            return "skip"
        return "finish" if self.progress.is_last else "go on"

    def _enter_is_idle(self) -> bool:
        progress = self.progress
        is_on_plane = isinstance(self._context.view, PlaneView)
        return is_on_plane and not (self.offers("edit") or progress.is_waiting or progress.referee)

    @command("g", "Go on, or skip", hint=_go_word, rank=0)
    def go_on(self) -> None:
        progress = self.progress
        if progress.is_over:
            self._leave(
                "Lesson finished. These points are yours to play with; t lists the lessons."
            )
            return
        if self._is_held:
            raise UserError("Your teacher is holding the class; you can go on once it is released.")
        self._logbook.note(progress, goes_on=True)
        if progress.is_last:
            self._show_recap()
        else:
            self._go_to(progress.index + 1)

    @command("enter", "Go on, where it would do nothing else", label="enter", when=_enter_is_idle)
    def go_on_with_enter(self, key: str) -> None:
        self.go_on()

    def _back_word(self) -> str:
        return "back" if self.progress.index or self.progress.is_over else ""

    @command("G", "Go back a step", hint=_back_word, rank=31)
    def go_back(self) -> None:
        if self.progress.is_over:
            self._go_to(self.progress.index)
        elif self.progress.index > 0:
            self._go_to(self.progress.index - 1)

    def _hints(self) -> list[str]:
        challenge = self.progress.step.challenge
        return challenge.hints if challenge and not self.progress.is_over else []

    @command("!", "In a challenge, read the next hint", when=_hints)
    def read_hint(self) -> None:
        self._hint = (self._hint + 1) % (len(self._hints()) + 1)
        self.progress.count_hints(self._hint)
        self.card.back_to_top()

    def _has_final_test(self) -> bool:
        challenge = self.progress.step.challenge
        return bool(challenge and challenge.unseen) and not self.progress.is_over

    @command("F", "In a challenge, take the final test on new points", when=_has_final_test)
    def ask_for_final_test(self) -> None:
        referee = self.progress.referee
        assert referee is not None
        referee.require_ready()
        if not referee.would_spend_a_try(self.progress.mark):
            self._take_final_test()
            return
        take = Choice(f"Test the network at epoch {self._context.run.epoch}", self._take_final_test)
        choices = [Choice("Not yet", do_nothing), take]
        self._context.prompts.open(Chooser("This final test counts", choices, hint=""))

    def _take_final_test(self) -> None:
        self.progress.take_final_test()
        self._hint = 0

    def _has_next(self) -> bool:
        return self.progress.is_over and self._following is not None

    @command("N", "After the recap, begin the next lesson", when=_has_next)
    def begin_next(self) -> None:
        assert self._following is not None
        self._begin(self._following.key)

    @command("y", "Read on, where the text does not fit")
    def turn_page(self) -> None:
        self.card.turn_page()

    @command("escape", "Leave the lesson, and keep its points", hint="leave", rank=32)
    def escape(self) -> None:
        """Close whatever the learner opened within the step, and failing that, the lesson."""
        editor, view = self._context.plane.editor, self._context.view
        kind, page = lesson_views()[self.progress.step.view]
        if self.progress.is_over:
            self.go_on()
        elif editor.holds_tool:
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
        self._take_up_step()
        self.present_step()

    def _show_recap(self) -> None:
        with suppress(UserError):  # its file may have gone since the lesson was checked
            self._following = following(self.progress.lesson)
        self._context.show(RecapView(self._context, self.progress, self.card, self._following))
        self.progress.finish()
        self._logbook.note(self.progress)
        self.card.back_to_top()

    def _leave(self, farewell: str) -> None:
        self._logbook.note(self.progress, leaves=True)
        if self.progress.is_over:
            self._context.show()
        self._context.guide = None
        self._context.plane.restyle(shaded=True)
        self._context.prompts.say(farewell)

    def present_step(self) -> None:
        step, plane = self.progress.step, self._context.plane
        self._logbook.note(self.progress)
        self.card.back_to_top()
        plane.editor.reset_view()
        plane.restyle(shaded=step.shading, hard=False, test_points=step.test_points)
        plane.restyle(lines=step.lines, batch_losses=step.batch_losses)
        if step.picture is not None:
            pad_of(self._context.session).begin_with(step.picture)
        self._show_view()
        if step.spot and self.progress.is_asking:
            plane.editor.go_to(plane.editor.camera.centre)

    def _show_view(self) -> None:
        step, context = self.progress.step, self._context
        kind, page = lesson_views()[step.view]
        if kind is not PlaneView:
            context.show(context.view_for(kind)(context, step.stage or page))
            context.session.live.pause(not step.play)
        context.view.arrange(step)
