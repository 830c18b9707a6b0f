"""What is on screen, and the three kinds of thing that a feature can put there."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pkgutil import resolve_name
from typing import Any, ClassVar, TypeVar

from tui_nn.app import frame
from tui_nn.app.background import Background, Latest
from tui_nn.app.board import Board
from tui_nn.app.dialogs.chooser import Choice
from tui_nn.app.dialogs.dialog import Prompts
from tui_nn.app.editor import PlaneState
from tui_nn.app.feature import Needs, ViewEntry
from tui_nn.app.frame import Subtitles
from tui_nn.app.input_queue import REPEAT_SECONDS, InputQueue
from tui_nn.app.keymap import Command, Commands, command
from tui_nn.app.launch import Launch
from tui_nn.app.scene import Scene
from tui_nn.app.session import Session
from tui_nn.draw.canvas import Box, Canvas, Rows, Size, Span
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Point
from tui_nn.errors import UserError
from tui_nn.plugins.faults import PluginError
from tui_nn.runs.health import may_have_stalled
from tui_nn.runs.run import Run
from tui_nn.runs.snapshot import Snapshot, Subject
from tui_nn.training.state import Position

T = TypeVar("T")
E = TypeVar("E", bound="Extension")
HelpGroup = Sequence[type[Commands]]  # their keys are listed under the first one's heading


class View(Commands, ABC):
    """It fills the screen within the frame. Commands change it; `draw` and `status` only read."""

    name: ClassVar[str]  # in lesson files
    word: ClassVar[str] = ""  # in the strip of views, if that is not its name
    key_closes: ClassVar[bool] = True  # the key that opened it closes it again
    pages: ClassVar[tuple[str, ...]] = ("",)
    panels: ClassVar[HelpGroup] = ()  # that can have the keys
    tools: ClassVar[HelpGroup] = ()  # whose commands it offers with its own
    subject: Subject | None = None  # that it shows in place of the board's run
    needs_trail = False  # the path that the run's parameters took

    def __init__(
        self, context: "Context", page: str | None = None, opener: "View | None" = None
    ) -> None:
        self.context, self._opener = context, opener
        self.page = page or self.pages[0]

    @classmethod
    def open(cls, context: "Context") -> None:
        """Do what the view's key does."""
        context.show(cls(context))

    @abstractmethod
    def draw(self, canvas: Canvas, scene: Scene) -> None: ...

    @abstractmethod
    def status(self, scene: Scene) -> list[Span]:
        """Return the line above the footer."""

    def focused_commands(self) -> list[Command]:
        """List the commands of a panel that has the keys, which come even before a guide's."""
        return []

    @property
    def shows_test_points(self) -> bool:
        return self.context.plane.style.test_points

    @property
    def spares_a_row(self) -> bool:
        """Say whether the strip of views may have a row of its own."""
        return True

    def footer_keys(self) -> Sequence[str]:
        """List the keys that matter most now. With none, the footer shows as many as fit."""
        return ()

    def unlisted(self) -> list[Choice]:
        """List what only a search of the palette finds."""
        return []

    def arrange(self, wishes: Any) -> None:
        """Show what a lesson's step asks of this view. A UserError says what cannot be shown."""

    def turn_to(self, page: str) -> None:
        self.page = page

    def way_back(self) -> "View | None":
        """Return the view that closing this one leads to, if that is not the first."""
        return self._opener

    def still_applies(self) -> bool:
        return True

    def tick(self) -> bool:
        """Follow whatever has changed beneath the view. Say whether there is anything to show."""
        return False

    def enter(self) -> None:
        """The view has come on screen."""

    def leave(self) -> None:
        """The view is about to go."""


class PagedView(View):
    """A view with several pages. In every one of them, tab turns the page."""

    def has_pages(self) -> bool:
        return True

    def page_word(self) -> str:
        return "page"

    def turn_by(self, step: int) -> None:
        self.turn_to(self.pages[(self.pages.index(self.page) + step) % len(self.pages)])

    @command(
        "tab shift+tab", "Next page; with shift, the one before", label="tab",
        hint=lambda self: self.page_word(), rank=1, when=lambda self: self.has_pages(),
    )  # fmt: skip
    def turn_page(self, key: str) -> None:
        self.turn_by(1 if key == "tab" else -1)


class Guide(Commands, ABC):
    """It stands beside the view and limits the controls, as a lesson does."""

    @property
    @abstractmethod
    def refusal(self) -> str:
        """This is said of a control that it does not offer."""

    @property
    @abstractmethod
    def place(self) -> object:
        """This differs whenever enter has come to mean something else."""

    @abstractmethod
    def offers(self, control: str) -> bool: ...

    @abstractmethod
    def uses(self, setting: str) -> bool:
        """Say whether the setting is worth showing now."""

    @abstractmethod
    def pins(self, theme: Theme) -> list[tuple[Point, Span]]:
        """List what it wants marked on the plane."""

    @abstractmethod
    def room_left(self, size: Size, theme: Theme) -> Size: ...

    @abstractmethod
    def draw_around(self, canvas: Canvas, theme: Theme) -> Canvas:
        """Return the room that is left for the view."""

    @abstractmethod
    def tick(self) -> bool:
        """Say whether it has something new to show."""


class Extension(Commands):
    """Commands that work in every view, and last as long as the app."""

    warning = ""  # a word for the header, which recordings leave out

    def __init__(self, context: "Context") -> None:
        self.context = context

    def has_network(self) -> bool:
        return self.context.has(Needs.NETWORK)

    def is_unguided(self) -> bool:
        return self.context.guide is None and self.has_network()

    def unlisted(self) -> list[Choice]:
        """List what only a search of the palette finds."""
        return []

    def help_groups(self) -> list[HelpGroup]:
        return []

    def draw_in_header(self, canvas: Canvas, is_filmed: bool) -> None:
        """Use whatever room the header leaves."""

    def see_frame(self, rows: Callable[[], Rows]) -> None:
        """A frame is about to be shown."""

    def close(self, patience: float) -> str:
        """The app has ended. Wait no more than these seconds, and return any last words."""
        return ""


class Context:
    """What commands work on. Each part owns its state, which they change through its methods."""

    def __init__(
        self, launch: Launch, session: Session, background: Background, theme: Theme
    ) -> None:
        self.launch, self.session, self.background = launch, session, background
        self.prompts, self.plane = Prompts(session.clock), PlaneState(session)
        self.subtitles = Subtitles(session.clock)
        repeat_seconds = 0 if launch.is_tape else REPEAT_SECONDS
        self.queue = InputQueue(self.prompts, session.clock, repeat_seconds)
        self.theme, self.pace = theme, session.pace
        self.screen_size = frame.MIN_WIDTH, frame.MIN_HEIGHT
        self.guide: Guide | None = None
        self.has_user_acted = False
        self._frozen: Snapshot | None = None
        self._frozen_notices: list[Span] | None = None
        self._advice: Latest[str] = Latest(background, background.painter)
        entries = [entry for feature in launch.features for entry in feature.views]
        self.other_views = [entry for entry in entries if entry.key]
        (home,) = (entry for entry in entries if not entry.key)
        self._home_kind: type[View] = launch.home or resolve_name(home.place)
        self.home: View = self.view_for(self._home_kind)(self)
        self.view: View = self.home
        kinds = [resolve_name(f.extension) for f in launch.features if f.extension]
        self.extensions: list[Extension] = [kind(self) for kind in (*launch.extensions, *kinds)]

    @property
    def board(self) -> Board:
        return self.session.board

    @property
    def run(self) -> Run:
        return self.session.run

    @property
    def snapshot(self) -> Snapshot:
        """What is on screen, for reading. Throughout a frame it is the scene's."""
        return self._frozen or self.session.snapshot()

    @contextmanager
    def freeze(self) -> Iterator[None]:
        """A frame asks for these many times, and they cannot change while it is drawn."""
        self._frozen, self._frozen_notices = self.session.snapshot(), self.notices()
        try:
            yield
        finally:
            self._frozen = self._frozen_notices = None

    def extension(self, kind: type[E]) -> E:
        return next(extension for extension in self.extensions if isinstance(extension, kind))

    # What is offered.

    def has(self, needs: Needs) -> bool:
        if needs is Needs.PICTURES:
            return self.session.data.has_pictures
        if self.session.trains:
            return True
        snapshot = self.snapshot
        return {
            Needs.ANSWERS: snapshot.has_answers,
            Needs.PREDICTOR: not snapshot.is_picture,
            Needs.HISTORY: bool(snapshot.history.rows) and not snapshot.is_picture,
            Needs.NETWORK: False,
        }[needs]

    def is_possible(self, control: str | None) -> bool:
        """A predictor from elsewhere can only be looked at."""
        return control in (None, "views") or self.has(Needs.NETWORK)

    def offers(self, control: str | None) -> bool:
        is_allowed = control is None or self.guide is None or self.guide.offers(control)
        return is_allowed and self.is_possible(control)

    def require(self, control: str | None) -> None:
        if not self.offers(control):
            raise UserError(
                self.guide.refusal if self.guide else "That needs tui-nn's own network."
            )

    def rewind_to(self, epoch: int) -> None:
        self.require("rewind")
        self.run.seek(Position(epoch))

    # The view, and its room.

    def view_for(self, kind: type[View]) -> type[View]:
        """Where the rows are pictures, another view may stand in for this one."""
        if self.has(Needs.PICTURES):
            for feature in self.launch.features:
                if place := feature.picture_views.get(kind.name):
                    kind = resolve_name(place)
        return kind

    def open(self, entry: ViewEntry) -> None:
        kind = self.view_for(resolve_name(entry.place))
        if isinstance(self.view, kind) and kind.key_closes:
            self.show(self.view.way_back())
        else:
            kind.open(self)

    def open_row(self, row: int) -> None:
        """Show one row of the data. Closing it leads back to the present view."""
        (place,) = (feature.row_view for feature in self.launch.features if feature.row_view)
        kind: Callable[..., View] = self.view_for(resolve_name(place))
        self.show(kind(self, row=row, opener=self.view))

    def show(self, view: View | None = None) -> None:
        """Change the view; by default, back to the first."""
        self.view.leave()
        self.plane.editor.put_away()
        subject = view.subject if view else None
        self.session.put_in_front(subject or self.launch.subject, bool(view and view.needs_trail))
        if type(self.home) is not (kind := self.view_for(self._home_kind)):
            self.home = kind(self)
        self.view = view or self.home
        self.view.enter()

    @property
    def box(self) -> Box:
        """The view gives up rows to notices. A passing one also has the status line's."""
        (width, height), status_rows = self.screen_size, 2 if self.has_strip_row else 1
        rows_below = len(self.notices()) + (0 if self.prompts.notice else status_rows)
        return Box(0, 1, width, height - 2 - rows_below)

    @property
    def has_strip_row(self) -> bool:
        """The strip of views has its own row, but on the plane it shares the status line."""
        is_roomy = self.screen_size[1] >= frame.MIN_HEIGHT and self.view.spares_a_row
        return (
            is_roomy and self.view is not self.home and self.guide is None and self.session.trains
        )

    @property
    def view_size(self) -> Size:
        return self.guide.room_left(self.box.size, self.theme) if self.guide else self.box.size

    def notices(self) -> list[Span]:
        """List the lines under the view: a caption, why the run cannot go on, and any notice."""
        if self._frozen_notices is not None:
            return self._frozen_notices
        theme, width, session = self.theme, self.screen_size[0] - 2, self.session
        lines = self.subtitles.caption_lines(width, theme)
        if self.prompts.notice:
            return lines + frame.notice_lines(self.prompts.notice, width, theme.banner)
        if session.front is not None:
            lines += frame.notice_lines(session.front.notice, width, theme.banner)
        elif self.guide is None:
            standing = frame.standing_notice(session.run, self.advice, self.view is self.home)
            pen = theme.wrong if session.run.has_diverged else theme.banner
            lines += frame.notice_lines(standing, width, pen)
        return lines

    @property
    def advice(self) -> str:
        """Why the run exploded or stalled. The cause may take a moment to find."""
        words = self._advice.value_for(_case_for_advice(self.run)) or ""
        return "The loss exploded." if self.run.has_diverged and not words else words

    # Time.

    def wait_for_file(self, name: str, read: Callable[[], T], done: Callable[[T], object]) -> None:
        """Read a file in the background. Input waits, since it is meant for what the file holds."""
        release = self.queue.hold()
        self.prompts.say(f"Reading {name}… (escape cancels)")

        def finish(result: Callable[[], T]) -> None:
            self.prompts.dismiss_notice()
            done(result())

        self.background.start(read, lambda result: release(partial(finish, result)))

    def tick(self) -> bool:
        """Leave a view that no longer applies. Say whether it or a guide has news."""
        has_lost_subject = self.view.subject not in (None, self.session.front)
        has_other_rows = type(self.home) is not self.view_for(self._home_kind)
        if has_lost_subject or has_other_rows or not self.view.still_applies():
            self.show()
        has_news = self.view.tick() | (self.guide is not None and self.guide.tick())
        if (case := _case_for_advice(self.run)) is not None:
            self._advice.ask(case, partial(_advice_or_fault, self.run.copy()))
        return has_news


def _case_for_advice(run: Run) -> object:
    """A flat run that goes on training is judged once, and again when it ends."""
    if run.has_diverged or (run.status == "done" and may_have_stalled(run)):
        return run.model
    if may_have_stalled(run):
        return run, run.settings, run.data
    return None


def _advice_or_fault(run: Run) -> str:
    from tui_nn.runs.advice import advice

    try:
        return advice(run)
    except PluginError as error:
        return str(error)
