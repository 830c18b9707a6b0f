"""Everything on the main screen, as one object: it takes keys and clicks, and draws a canvas."""

from collections.abc import Callable
from dataclasses import replace

from tui_nn.draw.canvas import Canvas, Hotspot
from tui_nn.draw.look import Look
from tui_nn.draw.plane import PlaneStyle
from tui_nn.errors import UserError
from tui_nn.lessons.lesson import Lesson
from tui_nn.training.board import Board
from tui_nn.training.run import Run
from tui_nn.training.session import Session
from tui_nn.ui import frame
from tui_nn.ui.command import Command
from tui_nn.ui.commands import COMMANDS
from tui_nn.ui.editor import Editor
from tui_nn.ui.host import Host
from tui_nn.ui.pictures import Pictures
from tui_nn.ui.preferences import Preferences
from tui_nn.ui.settings_panel import SettingsPanel
from tui_nn.ui.tutor import Tutor
from tui_nn.ui.views import View
from tui_nn.ui.views.main import MainView

NOTICE_SECONDS = 5.0
KEY_BADGE_SECONDS = 1.5


class Workbench:
    def __init__(self, session: Session, look: Look, host: Host, preferences: Preferences) -> None:
        self.session: Session = session
        self.host: Host = host
        self.look, self.preferences = look, preferences
        self.is_scripted = False  # a tape: no timings, and nothing that depends on the disk
        self.pictures = Pictures(host.background, session.clock)
        self.style: PlaneStyle = PlaneStyle()
        self.view: View = MainView(self)
        self.settings: SettingsPanel = SettingsPanel(self)
        self.tutor: Tutor | None = None
        self.last_lesson: Lesson | None = None
        self.notice = ""
        self.caption = ""
        self.cannot_autosave = self.shows_keys = False
        self.key_badge = ""
        self.urgent_rows: list[int] = []  # where the effect of a key is likeliest to show
        self.cursor_row = 0
        self._noticed_at = self._pressed_at = 0.0
        self._editors: dict[Board, Editor] = {}
        self._hotspots: list[Hotspot] = []
        self._held: Hotspot | None = None
        self._is_legible = True  # when the window is too small, keys would act unseen

    @property
    def board(self) -> Board:
        return self.session.board

    @property
    def run(self) -> Run:
        return self.session.run

    @property
    def editor(self) -> Editor:
        if self.board not in self._editors:
            self._editors[self.board] = Editor(self.board)
        editor = self._editors[self.board]
        editor.sees_test_points = self.style.test_points
        return editor

    @property
    def is_moving(self) -> bool:
        """Will the screen change without a key?"""
        return self.session.live.status == "training" or bool(self.key_badge)

    def say(self, notice: str) -> None:
        self.notice, self._noticed_at = notice, self.session.clock()

    def restyle(self, **changes: bool) -> None:
        self.style = replace(self.style, **changes)

    def show(self, view: View | None = None) -> None:
        """Change the view; by default, back to the plane."""
        self.view.leave()
        self.editor.drop_tools()
        self.settings.has_focus = False
        self.view = view or MainView(self)
        self.view.enter()

    def offers(self, control: str | None) -> bool:
        return control is None or self.tutor is None or self.tutor.offers(control)

    def commands(self) -> list[Command]:
        """Those that apply now. Where two have the same key, the first has it."""
        scopes = ["settings"] * self.settings.has_focus + ["lesson"] * bool(self.tutor)
        scopes += [*self.view.scopes, "app"]
        return [c for scope in scopes for c in COMMANDS if c.scope == scope and c.applies(self)]

    def press(self, key: str) -> None:
        command = next((c for c in self.commands() if key in c.keys), None)
        self.notice = ""
        if command is None or not (self._is_legible or "q" in command.keys):
            return
        if self.shows_keys:
            self.key_badge, self._pressed_at = f"{key}  {command.title}", self.session.clock()
        self.perform(command, key)

    def perform(self, command: Command, key: str = "") -> None:
        if command in self.commands():  # the screen can change while the palette is open
            self.act(command.control, lambda: command.run(self, key))

    def act(self, control: str | None, action: Callable[[], object]) -> None:
        """Do something for the user. A refusal becomes a notice."""
        try:
            if not self.offers(control):
                raise UserError("This step leaves that out: g goes on, escape leaves the lesson.")
            action()
        except UserError as error:
            self.say(str(error))
        self.tick()

    def mouse_down(self, x: int, y: int) -> None:
        self.notice = ""
        self._held = spot = self._spot_at(x, y)
        if spot is not None:
            self.act(None, lambda: spot.click(x - spot.left, y - spot.top))

    def mouse_drag(self, x: int, y: int) -> None:
        if (spot := self._held) and (drag := spot.drag):
            self.act(None, lambda: drag(x - spot.left, y - spot.top))

    def mouse_up(self) -> None:
        self._held = None

    def mouse_wheel(self, x: int, y: int, direction: int) -> None:
        spots = (spot for spot in reversed(self._hotspots) if spot.holds(x, y) and spot.wheel)
        if (spot := next(spots, None)) and (wheel := spot.wheel):
            self.act(None, lambda: wheel(direction))

    def _spot_at(self, x: int, y: int) -> Hotspot | None:
        return next((spot for spot in reversed(self._hotspots) if spot.holds(x, y)), None)

    def tick(self) -> bool:
        """Move time on. Says whether the screen may have changed."""
        session, before = self.session, (self.notice, self.key_badge)
        changed = session.tick()
        if not self.view.still_applies():
            self.show()
        if self.tutor is not None:
            changed |= self.tutor.check_goal()
        now = session.clock()
        # At rest a notice waits for a key instead, so that an idle app stays silent.
        if session.live.status == "training" and now - self._noticed_at > NOTICE_SECONDS:
            self.notice = ""
        if now - self._pressed_at > KEY_BADGE_SECONDS:
            self.key_badge = ""
        if news := session.take_news():
            self.say(news)
        return changed or before != (self.notice, self.key_badge)

    def draw(self, width: int, height: int) -> Canvas:
        canvas = Canvas(width, height, self.look.text)
        self.pictures.begin_frame()
        row_before = self.cursor_row
        frame.draw(self, canvas)
        self.urgent_rows = [0, height - 2, height - 1, self.cursor_row, row_before]
        self._hotspots, self._is_legible = canvas.hotspots, frame.fits(width, height)
        return canvas
