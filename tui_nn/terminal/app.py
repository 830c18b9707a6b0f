"""A Textual app that sends only the cells that changed, and no faster than the link takes them."""

import asyncio
import math
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import Context, copy_context
from dataclasses import dataclass
from io import TextIOWrapper

from rich.console import RenderableType
from textual import events
from textual.app import App
from textual.screen import Screen

from tui_nn.draw.canvas import Rows
from tui_nn.draw.colours import Depth
from tui_nn.terminal import environment
from tui_nn.terminal.driver import ENDING_SIGNALS, GuardedDriver
from tui_nn.terminal.events import Click, Drag, Event, Key, Paste, Release, Resize, Wheel
from tui_nn.terminal.link import DEFAULT_BUDGET, Link
from tui_nn.terminal.shadow import Shadow, keep_to_ascii
from tui_nn.terminal.watchdog import Watchdog
from tui_nn.text import plain

KEY_ALLOWANCE = 1500  # bytes by which the effect of a key may overdraw the link
RETRY_SECONDS = 0.03


@dataclass(frozen=True)
class Display:
    """What the terminal can show, and how fast."""

    depth: Depth = Depth.INDEXED
    ascii_only: bool = False
    max_bandwidth: float | None = None  # bytes a second


def _link(display: Display) -> Link:
    is_blind = environment.is_multiplexed() or environment.is_under_asciinema()
    budget = display.max_bandwidth
    if budget is None and is_blind:
        is_local_recording = not (environment.is_multiplexed() or environment.is_remote())
        budget = math.inf if is_local_recording else DEFAULT_BUDGET
    return Link(time.monotonic, asks=not is_blind, budget=budget)


def _tell(messages: Iterable[str]) -> None:
    for message in list(filter(None, messages)):
        with suppress(OSError):  # the terminal may be gone
            print(plain(message), file=sys.__stderr__, flush=True)


class FrugalApp(App[None]):
    """An app without widgets. It is given whole screens, and sends what the link has room for."""

    ENABLE_COMMAND_PALETTE = False  # ours is drawn in cells

    def __init__(self, display: Display) -> None:
        super().__init__(driver_class=GuardedDriver)
        self.watchdog = Watchdog()
        self.cells: Rows = []
        self.is_measured = False  # no frame is drawn until the terminal's size is known
        self._urgent_rows: list[int] = []  # where the last key shows; they go first
        self._shadow = Shadow(display.depth, display.ascii_only)
        self._ascii_only = display.ascii_only
        self._link = _link(display)
        self._next_row = 0
        self._context_of_messages: Context | None = None  # Textual finds its app through this
        self._is_behind = False
        self._retry: asyncio.TimerHandle | None = None

    def run_and_tidy(
        self,
        keep_work: Callable[[], object] = lambda: None,
        goodbye: Callable[[float], Iterable[str]] = lambda patience: (),
    ) -> int:
        """Run the app, keep its work, print its last words, and return its exit code.

        `goodbye` is told how many seconds it may wait for anything. If the app is asked to end and
        is stuck, the watchdog does all this instead.
        """
        self.watchdog.start(keep_work, lambda: _tell(goodbye(0)))
        try:
            try:
                self.run()
            finally:
                for number in ENDING_SIGNALS:  # the loop has taken its own handlers with it
                    signal.signal(number, lambda heard, _: self.watchdog.alert(128 + heard))
                self.watchdog.keep_work()
            _tell(goodbye(math.inf))
        finally:
            self.watchdog.stand_down()
            for number in ENDING_SIGNALS:  # nothing is left to lose
                signal.signal(number, lambda heard, _: os._exit(self.return_code or 128 + heard))
        return self.return_code or 0

    def handle(self, event: Event) -> None:
        """A subclass overrides this to take the user's input."""

    async def on_event(self, event: events.Event) -> None:
        """All input is handled at once, so that none can overtake in Textual's queues."""
        if (ours := _translate(event)) is not None:
            self.is_measured |= isinstance(ours, Resize)
            self.handle(ours)
        if not isinstance(event, events.InputEvent | events.Paste):
            await super().on_event(event)

    def on_ready(self) -> None:
        self._context_of_messages = copy_context()

    def on_load(self) -> None:
        if self._ascii_only and not self.is_headless:
            for stream in (sys.stderr, sys.__stderr__):  # for parting words and tracebacks
                if isinstance(stream, TextIOWrapper):
                    keep_to_ascii(stream)

    @property
    def link_is_free(self) -> bool:
        """Say whether all that was drawn has been sent, and there is room for another frame."""
        return self.is_headless or (not self._is_behind and self._link.room() > 0)

    def link_freed(self) -> None:
        """A subclass overrides this to hear when `link_is_free` has become true."""

    def call_directly(self, callback: Callable[[], object]) -> None:
        """Call it soon, from any thread. Textual's message queue costs a twentieth of a frame."""

        def guarded() -> None:
            try:
                if self.return_code is None:
                    callback()
            except Exception as error:
                self._handle_exception(error)

        if self._loop is not None and self._context_of_messages is not None:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(guarded, context=self._context_of_messages)
        else:
            self.call_later(callback)

    def wait_for_link(self) -> None:
        if self._retry is None:
            self._retry = asyncio.get_running_loop().call_later(RETRY_SECONDS, self._try_again)

    def take_receipt(self, tag: int) -> None:
        self._link.receive(tag)
        if self._retry is not None:
            self._try_again()

    def awaits_receipt(self) -> bool:
        return self._link.awaits_receipt

    def ask_for_receipt(self) -> bool:
        if self._link.answers:
            self._write("")
        return self._link.answers

    def forget_screen(self) -> None:
        self._shadow.forget()
        self._is_behind = bool(self.cells)
        self._write("")  # alone on the link, this measures the round trip
        self._send()

    def suspend_job(self) -> bool:
        """Give the terminal to the shell until it resumes us. False means that there is none."""
        return isinstance(self._driver, GuardedDriver) and self._driver.suspend_job()

    def show_cells(self, cells: Rows, urgent_rows: list[int]) -> None:
        self.cells, self._is_behind = cells, True
        self._urgent_rows = urgent_rows or self._urgent_rows
        self._send()

    async def settle(self) -> None:
        """Let every message be handled, without waiting on a clock."""
        quiet_turns = 0
        while quiet_turns < 4 and self.return_code is None:
            await asyncio.sleep(0)
            if self._resize_event is not None:
                self._check_resize()
            quiet_turns = 0 if self.message_queue_size else quiet_turns + 1

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        """Textual's own screen is empty, so nothing that it composes is wanted."""

    def _fatal_error(self) -> None:
        """Textual's own traceback shows every local, such as rows of data or answers."""
        from rich.traceback import Traceback  # too slow for start-up

        self.panic(Traceback())

    def _try_again(self) -> None:
        if self._retry is not None:
            self._retry.cancel()
            self._retry = None
        if self._link.is_overdue:
            self._write("")
        self._send()
        if self.link_is_free:
            self.link_freed()
        else:
            self.wait_for_link()

    def _send(self) -> None:
        driver = self._driver
        if not (self._is_behind and isinstance(driver, GuardedDriver)):
            return
        stale, room = self._shadow.stale_rows(self.cells), self._link.room()
        if not driver.is_backed_up:
            urgent = [y for y in dict.fromkeys(self._urgent_rows) if y in stale]
            text = self._shadow.catch_up(self.cells, urgent, room + KEY_ALLOWANCE)
            # The others take turns, so that a link that is always behind starves none of them.
            stale = self._shadow.stale_rows(self.cells) if urgent else stale
            stale.sort(key=lambda y: (y not in urgent, y < self._next_row, y))
            text += self._shadow.catch_up(self.cells, stale, room - len(text))
            if text:
                self._write(text)
            unsent = self._shadow.stale_rows(self.cells)
            stale = [y for y in stale if y in unsent]
        self._is_behind = bool(stale)
        self._next_row = stale[0] if stale else 0
        self._urgent_rows = [y for y in self._urgent_rows if y in stale]
        if stale:
            self.wait_for_link()

    def _write(self, text: str) -> None:
        if isinstance(driver := self._driver, GuardedDriver) and not driver.is_backed_up:
            write = driver.write_to_empty_line if self._link.is_empty and text else driver.write
            write(self._link.send(text, self.size.width))

    async def _on_resize(self, event: events.Resize) -> None:
        """Textual also calls App's handler. Even at an unchanged size, the content may be lost."""
        self._shadow.forget()
        if event.size == self._size and self.cells:
            self.forget_screen()


def _translate(event: events.Event) -> Event | None:
    match event:
        case events.Key() if event.character and event.is_printable and event.key != "space":
            return Key(event.character)
        case events.Key():
            return Key(event.key)
        case events.Paste():
            return Paste(event.text)
        case events.MouseDown(button=1):
            return Click(event.x, event.y)
        case events.MouseMove(button=1):
            return Drag(event.x, event.y)
        case events.MouseUp():
            return Release()
        case events.MouseScrollUp():
            return Wheel(event.x, event.y, +1)
        case events.MouseScrollDown():
            return Wheel(event.x, event.y, -1)
        case events.Resize():
            return Resize(*event.size)
    return None
