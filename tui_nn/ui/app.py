"""The Textual app: it feeds the workbench with keys and time, and shows what it draws."""

import asyncio
import gc
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult

from tui_nn.draw.look import Look
from tui_nn.errors import UserError
from tui_nn.terminal.app import Display, FrugalApp
from tui_nn.terminal.cast import LiveRecording
from tui_nn.training.autosave import Autosaver
from tui_nn.training.session import Session
from tui_nn.ui import host
from tui_nn.ui.background import Background
from tui_nn.ui.preferences import Preferences
from tui_nn.ui.surface import Surface
from tui_nn.ui.themes import OWN_THEME, scheme_of
from tui_nn.ui.workbench import Workbench

if TYPE_CHECKING:
    from tui_nn.ui.dialogs import Dialog

TICK_SECONDS = 0.1  # training keeps its pace however rare the frames
DRAWING_SHARE = 0.6  # of the time, at most, goes on frames that no key asked for
CROWDED_BACK_OFF = 15  # seconds without a frame, for each second that one waited for a core


@dataclass
class Setup:
    session: Session
    display: Display = field(default_factory=Display)
    opening: Callable[[Workbench], object] = lambda bench: None  # starts a lesson, say
    fps: float = 30
    preferences: Preferences = field(default_factory=Preferences)
    autosaver: Autosaver | None = None
    is_stepped: bool = False  # no timers and no threads: whoever holds the clock calls `pulse`


class TuiNN(FrugalApp):
    TITLE = "tui-nn"
    ENABLE_COMMAND_PALETTE = False  # ours takes keys typed ahead; see dialogs.py

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup.display)
        self._setup = setup
        self._surface = Surface()
        self._dialog: Dialog | None = None
        self._requests: list[host.Dialog] = []
        self._recording: LiveRecording | None = None
        self._is_stale = self._is_urgent = self._pulse_is_queued = False
        self._frame_due = self._frame_seconds = 0.0
        self._frame_timer: asyncio.TimerHandle | None = None
        self.animation_level = "none"
        self.register_theme(OWN_THEME)
        deliver = partial(self.call_later, self._take_outcome)
        self.background = Background(deliver, is_inline=setup.is_stepped)
        self.bench = Workbench(setup.session, Look(), self, setup.preferences)
        remembered = setup.preferences.theme
        self._set_theme(remembered if remembered in self._theme_names else OWN_THEME.name)

    def compose(self) -> ComposeResult:
        yield self._surface

    def on_mount(self) -> None:
        self.do(partial(self._setup.opening, self.bench))
        if not self._setup.is_stepped:
            gc.freeze()  # what start-up made will live on, and need not lengthen every collection

    def on_resize(self) -> None:
        self.call_later(self.show_soon)  # once Textual has taken the new size

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            self._press(
                event.character if event.is_printable and event.key != "space" else event.key
            )
        elif isinstance(event, events.Paste):
            if self._dialog is not None:
                self._dialog.paste(event.text)
        elif isinstance(event, events.MouseEvent) and self._dialog is None:
            self._use_mouse(event)
        else:
            await super().on_event(event)
        if isinstance(event, events.InputEvent):
            await self._open_requested_dialog()

    def _press(self, key: str | None) -> None:
        if self._dialog is None:
            self.bench.press(key or "")
        elif key == "ctrl+c":
            self.exit()
        elif key == "ctrl+z":
            self.action_suspend_process()
        elif key == "escape":
            self._dialog.cancel()
        else:
            self._dialog.press(key or "")
        self.show_soon()

    def _use_mouse(self, event: events.MouseEvent) -> None:
        bench, x, y = self.bench, event.x, event.y
        if self._is_urgent:
            self._draw()  # what is under the pointer depends on the last key
        if isinstance(event, events.MouseDown) and event.button == 1:
            bench.mouse_down(x, y)
        elif isinstance(event, events.MouseMove) and event.button == 1:
            bench.mouse_drag(x, y)
        elif isinstance(event, events.MouseScrollUp | events.MouseScrollDown):
            bench.mouse_wheel(x, y, 1 if isinstance(event, events.MouseScrollUp) else -1)
        else:
            bench.mouse_up()
        self.show_soon()

    def do(self, action: Callable[[], object]) -> None:
        """For what does not come straight from a key: a dialog's choice, a file that was read."""
        self.bench.act(None, action)
        self.show_soon()

    def show_soon(self) -> None:
        self._is_stale = self._is_urgent = True
        self.wake()

    def wake(self) -> None:
        """Ask for a pulse, from any thread. Requests collapse, so a held key costs one frame."""
        if not self._pulse_is_queued:
            self._pulse_is_queued = True
            self.call_later(self.pulse)

    link_freed = wake

    async def pulse(self) -> None:
        """Move the run on, and draw a frame if one is due and the link has room for it."""
        self._pulse_is_queued = False
        await self._open_requested_dialog()
        self._is_stale |= self.bench.tick()
        if self._setup.is_stepped:
            if self._is_stale:
                self._draw()
            return
        self._autosave()
        loop = asyncio.get_running_loop()
        started = loop.time()
        is_due = started >= self._frame_due - 0.002
        period = 1 / self._setup.fps
        if self._is_urgent or (self._is_stale and is_due and self.link_is_free):
            rest = self._draw_and_time()
            if is_due:
                self._frame_due = max(self._frame_due, started - period / 2) + max(period, rest)
        elif self._is_stale and is_due:
            self.wait_for_link()
        if self._frame_timer is not None:
            self._frame_timer.cancel()
        if self.bench.is_moving or self._is_stale:
            is_ahead = self._frame_due > started + 0.002
            when = self._frame_due if is_ahead else started + period / 2
            self._frame_timer = loop.call_at(min(when, started + TICK_SECONDS), self.wake)

    def _draw_and_time(self) -> float:
        """Returns how far apart frames should be, given what they have cost lately."""
        wall, cpu = time.perf_counter(), time.thread_time()
        self._draw()
        wall, cpu = time.perf_counter() - wall, time.thread_time() - cpu
        wanted = cpu / DRAWING_SHARE + max(wall - cpu, 0) * CROWDED_BACK_OFF
        self._frame_seconds += (wanted - self._frame_seconds) / 8
        return self._frame_seconds

    def _draw(self) -> None:
        if not self.size.area:  # the terminal has not been measured yet
            return
        self._surface.show(self.bench.draw(*self.size).rows)
        if self._is_urgent:
            self.urgent_rows = self.bench.urgent_rows
        self._is_stale = self._is_urgent = False
        self.repaint(self._surface)

    def _autosave(self) -> None:
        if (autosaver := self._setup.autosaver) is not None:
            autosaver.note(self.bench.session.boards)
            is_failing = bool(self.bench.board.revision and autosaver.problem)
            if is_failing and not self.bench.cannot_autosave:
                self.bench.say(f"{autosaver.problem} To keep your edits, save with s.")
                self._is_stale = True
            self.bench.cannot_autosave = is_failing

    # What the workbench asks of its host.

    def open_dialog(self, dialog: host.Dialog) -> None:
        self._requests.append(dialog)

    async def _open_requested_dialog(self) -> None:
        if self._dialog is not None or not self._requests:
            return
        from tui_nn.ui import dialogs  # its widgets take 30 ms to import

        match request := self._requests.pop(0):
            case host.Choose():
                self._dialog = dialogs.Chooser(request, lambda: self.bench.look, self._close_dialog)
            case host.Ask():
                self._dialog = dialogs.Question(request, self._close_dialog)
            case host.Read():
                self._dialog = dialogs.Page(request, self.bench.look, self._close_dialog)
        await self.push_screen(self._dialog)

    def _close_dialog(self, then: Callable[[], object]) -> None:
        self._dialog = None
        self.pop_screen()
        self.do(then)

    def _take_outcome(self, outcome: Callable[[], object]) -> None:
        try:
            outcome()
        except UserError as error:
            self.bench.say(str(error))
        self._is_stale = True
        self.wake()

    @property
    def _theme_names(self) -> list[str]:
        """Not the ANSI ones, which have no colours of their own to draw with."""
        return sorted(name for name in self.available_themes if "ansi" not in name)

    def _set_theme(self, name: str) -> None:
        self.theme = name
        display = self._setup.display
        self.bench.look = Look(display.depth, display.ascii_only, scheme_of(self.current_theme))

    def choose_theme(self) -> None:
        def keep(name: str) -> None:
            self._set_theme(name)
            self.bench.preferences.remember_theme(name)

        names = self._theme_names
        choices = [
            host.Choice(name, partial(keep, name), highlight=partial(self._set_theme, name))
            for name in names
        ]
        restore = partial(self._set_theme, self.theme)
        self.open_dialog(
            host.Choose("Theme", choices, cancel=restore, start=names.index(self.theme))
        )

    @property
    def is_recording(self) -> bool:
        return self._recording is not None

    def start_recording(self, name: str) -> None:
        display = self._setup.display
        self._recording = recording = LiveRecording(Path(name), display.depth, display.ascii_only)
        self.on_cells = recording.frame

    def stop_recording(self) -> None:
        if (recording := self._recording) is not None:
            self._recording, self.on_cells = None, lambda cells: None
            self.bench.say(recording.close())

    def redraw_everything(self) -> None:
        self.forget_screen()
