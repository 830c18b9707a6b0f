"""This module plays a tape. It writes nothing to disk, so a tape that fails leaves no trace."""

import io
import re
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from textual import events
from textual.geometry import Size

from tui_nn import features
from tui_nn.app.application import TuiNN
from tui_nn.app.launch import Launch
from tui_nn.app.session import SPEEDS, Pace, Session
from tui_nn.draw.canvas import Rows, as_text
from tui_nn.draw.colours import Depth
from tui_nn.errors import UserError
from tui_nn.features.recording import tape as actions
from tui_nn.features.recording.casts import CastWriter
from tui_nn.features.recording.tape import Action, Tape
from tui_nn.runs.jobs import InlineRunner
from tui_nn.terminal.app import Display
from tui_nn.terminal.shadow import to_ascii


class HeadlessApp:
    """Drives the app by hand. A virtual clock has no "flat out", so the speed is capped."""

    def __init__(self, launch: Launch, display: Display | None = None) -> None:
        self.now, launch.features = 0.0, features.installed()
        pace = Pace(launch.speed, top_speed=SPEEDS[-2])
        session = Session(launch.boards, InlineRunner(), lambda: self.now, pace)
        self.app = TuiNN(launch, session, display or Display(ascii_only=launch.ascii_only))

    @asynccontextmanager
    async def running(self, size: tuple[int, int]) -> AsyncIterator["HeadlessApp"]:
        async with self.app.run_test(size=size):
            await self.advance(0)
            yield self

    @property
    def cells(self) -> Rows:
        return self.app.cells

    @property
    def text(self) -> str:
        return as_text(self.cells)

    async def advance(self, seconds: float) -> None:
        self.now += seconds
        self.app.wake()
        await self.app.settle()

    async def redraw(self) -> None:
        self.app.show_soon()
        await self.app.settle()

    async def press(self, key: str) -> None:
        """Press a key, given as a character or as a name such as `enter`."""
        await self.send(events.Key(key, key if len(key) == 1 else None))

    async def click(self, x: int, y: int) -> None:
        await self.mouse(events.MouseDown, x, y)
        await self.mouse(events.MouseUp, x, y)

    async def mouse(self, kind: type[events.MouseEvent], x: int, y: int) -> None:
        await self.send(kind(None, x, y, 0, 0, button=1, shift=False, meta=False, ctrl=False))

    async def resize(self, width: int, height: int) -> None:
        await self.send(events.Resize(Size(width, height), Size(width, height)))

    async def send(self, event: events.Event) -> None:
        event.set_sender(self.app)
        self.app.post_message(event)
        await self.app.settle()


SEARCH_SECONDS = 0.5  # the processor time that one search of the screen may take


class WaitTimeoutError(Exception):
    """The pattern that a tape waited for did not appear in time."""


@dataclass
class Recording:
    """What playing a tape produced: the cast, its length and any screenshots."""

    cast: str = ""
    seconds: float = 0.0
    screenshots: dict[Path, Rows] = field(default_factory=dict)


async def play(tape: Tape, launch: Launch, fps: float, depth: Depth) -> Recording:
    launch.is_tape = launch.is_filmed = True
    if tape.theme is not None:
        launch.preferences.remember_theme(tape.theme)
    display = Display(depth, launch.ascii_only)
    headless = HeadlessApp(launch, display)
    with tape.blame(tape.theme_line):
        if tape.theme not in (None, headless.app.terminal_commands.theme_name):
            raise UserError(
                f"there is no theme called {tape.theme}; the palette's Theme lists them."
            )
    player = _Player(headless, fps, display)
    captions = (action.text for _, action in tape.actions if isinstance(action, actions.Caption))
    headless.app.context.subtitles.make_room_for(captions)
    async with headless.running(tape.size):
        headless.app.context.subtitles.show_keys(True)
        for line, action in tape.actions:
            has_quit = headless.app.return_code is not None
            with tape.blame(line):
                if has_quit and not isinstance(action, actions.Sleep | actions.Visible):
                    raise UserError("the app has already quit, at a q or Ctrl+C before this.")
                is_in_time = await player.perform(action)
            if not is_in_time:
                assert isinstance(action, actions.Wait)
                failure = f"/{action.pattern.pattern}/ did not appear within {action.timeout:g} s"
                raise WaitTimeoutError(f"{tape.name}, line {line}: {failure}.")
        return player.finish()


@lru_cache(maxsize=1)  # a screen that stands still is searched only once
def _appears(pattern: re.Pattern[str], screen: str) -> bool:
    """Search the screen, with a time limit, since some patterns would backtrack for years."""

    def give_up(*_: object) -> None:
        raise UserError(f"/{pattern.pattern}/ takes too long to match; use a simpler pattern.")

    before = signal.signal(signal.SIGVTALRM, give_up)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, SEARCH_SECONDS)
        return pattern.search(screen) is not None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


class _Player:
    """Performs a tape's actions one at a time, and records the frames."""

    def __init__(self, headless: HeadlessApp, fps: float, display: Display) -> None:
        self._headless, self._fps, self._ascii_only = headless, fps, display.ascii_only
        self._speed = 1.0
        self._file = io.StringIO()
        self._cast = CastWriter(self._file, display.depth, display.ascii_only)
        self._recording = Recording()
        self._is_visible = True

    @property
    def _period(self) -> float:
        """The app's time from one frame to the next."""
        return self._speed / self._fps

    async def perform(self, action: Action) -> bool:
        """Perform one action. Return False if it was a wait that timed out."""
        headless, subtitles = self._headless, self._headless.app.context.subtitles
        match action:
            case actions.Press(keys, gap):
                for key in keys:
                    await headless.press(key)
                    await self._sleep(gap)
            case actions.ClickAt(x, y, gap):
                await headless.click(x, y)
                await self._sleep(gap)
            case actions.DragThrough(cells, gap):
                for place, cell in enumerate(cells):
                    await headless.mouse(events.MouseMove if place else events.MouseDown, *cell)
                    await self._sleep(gap)
                await headless.mouse(events.MouseUp, *cells[-1])
            case actions.PlaybackSpeed(factor):
                self._speed = factor
            case actions.Sleep(seconds):
                await self._sleep(seconds)
            case actions.Wait(pattern, timeout):
                deadline = headless.now + timeout
                while not _appears(pattern, headless.text):
                    if headless.now >= deadline:
                        return False
                    await self._sleep(self._period)
            case actions.Visible(is_visible):
                self._is_visible = is_visible
            case actions.Screenshot(path):
                rows = headless.cells
                if self._ascii_only:
                    rows = [[(to_ascii(glyph), pen) for glyph, pen in row] for row in rows]
                self._recording.screenshots[path] = [row.copy() for row in rows]
            case actions.Caption(text):
                subtitles.show_caption(text)
                await headless.redraw()
            case actions.Marker(text):
                self._cast.frame(self._recording.seconds, headless.cells)
                self._cast.marker(self._recording.seconds, text)
            case actions.ShowKeys(is_on):
                subtitles.show_keys(is_on)
                await headless.redraw()
        return True

    async def _sleep(self, seconds: float) -> None:
        frames = max(1, round(seconds / self._period))
        for _ in range(frames):
            if self._headless.app.return_code is not None:
                return
            if self._is_visible:
                self._cast.frame(self._recording.seconds, self._headless.cells)
                self._recording.seconds += seconds / frames / self._speed
            await self._headless.advance(seconds / frames)

    def finish(self) -> Recording:
        if self._is_visible or not self._file.tell():
            self._cast.frame(self._recording.seconds, self._headless.cells)
        self._cast.finish(self._recording.seconds)
        self._recording.cast = self._file.getvalue()
        return self._recording
