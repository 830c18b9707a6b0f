"""Textual's terminal driver, made to survive bad input and a terminal that goes away."""

import os
import re
import select
import signal
import sys
import termios
from asyncio import TimerHandle
from collections import deque
from contextlib import suppress
from contextvars import copy_context
from io import TextIOBase
from typing import Any, Protocol, cast

from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver

from tui_nn.terminal import environment, job_control, keyboard
from tui_nn.terminal.link import TAG_ROW
from tui_nn.terminal.watchdog import Watchdog

# Queries would be replayed from a recording, and the other modes only send us more to misread.
_UNWANTED = ("\x1b[?2026$p", "\x1b[?2048$p", "\x1b[?1004", "\x1b[?1015", "\x1b[>", "\x1b[<u")
_ALL_MOTION, _DRAGS_ONLY = "\x1b[?1003", "\x1b[?1002"
# mosh and a default GNU screen have no second screen to leave, so the picture would stay.
_WIPE = "\x1b[0m\x1b[H\x1b[J"
_LONGEST_SEQUENCE = 32  # Textual's parser replays anything longer as keys
# Shift+tab on the Linux console, and the keys that delete a word or move by one.
_NAMED_BY_TEXTUAL = ("\x1b\t", "\x1b\x7f", "\x1bb", "\x1bf")
_SURE_TO_FIT = 1300  # characters of up to three bytes, in a terminal's buffer of 4,096
_RECEIPT = re.compile(rf"\x1b\[{TAG_ROW};(\d{{1,3}})R")
RECEIPT_WAIT_SECONDS = 2.0
ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGQUIT)
# No mouse, no marked pastes, lines that wrap, the first screen, and a cursor.
AS_IT_WAS = "\x1b[?1000l\x1b[?1002l\x1b[?1006l\x1b[?2004l\x1b[?7h\x1b[?1049l\x1b[?25h"


class Peer(Protocol):
    """What the driver needs of its app."""

    watchdog: Watchdog

    def take_receipt(self, tag: int) -> None: ...
    def awaits_receipt(self) -> bool: ...
    def ask_for_receipt(self) -> bool: ...
    def forget_screen(self) -> None: ...


class _Output(TextIOBase):
    """Standard output, which goes quiet instead of raising once the terminal is gone."""

    def write(self, text: str) -> int:
        data = text.encode(errors="replace")
        with suppress(OSError):
            while data:
                data = data[os.write(1, data) :]
        return len(text)


class GuardedDriver(LinuxDriver):
    """Textual's driver, changed to read only whole keys, and to suspend and exit cleanly."""

    def __init__(self, app: App[Any], **options: Any) -> None:
        # A parent that cannot resume us may say so by having us ignore SIGTSTP.
        self._may_stop = signal.getsignal(signal.SIGTSTP) != signal.SIG_IGN
        super().__init__(app, **options)
        if environment.mouse_holds_up_escape():
            self._mouse = False
        self._file = cast(Any, _Output())
        self._peer = cast(Peer, app)
        self._guard = keyboard.SequenceGuard()
        self._escape_timer: TimerHandle | None = None
        self._is_open = self._is_wiped = self._is_leaving = False
        self._arrivals: deque[tuple[bytes, float]] = deque()  # from the thread that reads
        self._context = copy_context()  # Textual finds its app through this
        self._stop_reading: int | None = None  # closing this pipe wakes that thread
        self._peer.watchdog.restore_terminal = self._restore_at_once
        for number in ENDING_SIGNALS:
            self._loop.add_signal_handler(number, self._leave, number)
            signal.signal(number, self._hear_signal)

    def _hear_signal(self, number: int, _: object) -> None:
        """The loop may be stuck. And if we are suspended, it hears of SIGCONT before this."""
        self._is_leaving = True
        self._peer.watchdog.alert(128 + number)

    def _restore_at_once(self) -> None:
        if self._is_open:
            self._is_wiped = True
            with suppress(termios.error, TypeError):
                termios.tcsetattr(self.fileno, termios.TCSANOW, self.attrs_before or [])
            _Output().write(_WIPE + AS_IT_WAS)

    @property
    def is_backed_up(self) -> bool:
        """Say whether earlier output is still waiting to be read, or the app is suspended."""
        writer = self._writer_thread
        return self._is_wiped or not self._is_open or writer is None or writer._queue.qsize() > 8

    def write(self, data: str) -> None:
        if not data.startswith(_UNWANTED):
            super().write(data.replace(_ALL_MOTION, _DRAGS_ONLY))

    def write_to_empty_line(self, data: str) -> None:
        """All earlier output has been read, so a short write cannot block, and needs no thread."""
        if len(data) > _SURE_TO_FIT:
            self.write(data)
        else:
            _Output().write(data)

    def start_application_mode(self) -> None:
        if self._is_open or (self._is_leaving and self._writer_thread is not None):
            return
        self._key_thread = None
        self._told_to_stop, self._stop_reading = os.pipe()
        super().start_application_mode()  # type: ignore[no-untyped-call]
        if self._key_thread is not None:  # it is None while we are in the background
            self._is_open, self._is_wiped = True, False
            self._loop.call_soon_threadsafe(self._peer.forget_screen)
        else:
            self._end_reading()

    def stop_application_mode(self) -> None:
        if self._is_open:
            self._is_wiped = True  # receipts that are still to come must not draw on it again
            self.write(_WIPE)
            super().stop_application_mode()
            self._is_open = False

    def suspend_job(self) -> bool:
        if not (self._is_open and self._may_stop and job_control.can_be_resumed()):
            return False
        self.suspend_application_mode()
        was_suspended = job_control.stop()
        self.resume_application_mode()  # SIGCONT has done this already, if we really stopped
        return was_suspended

    def _sigtstp_application(self, *_: object) -> None:
        """Textual's own handler stops this process alone, even where nothing can resume it."""
        self.suspend_job()

    def disable_input(self) -> None:
        if self._is_open:  # in the background, touching the terminal would stop us again
            self._end_reading()
            self._collect_receipts()
            super().disable_input()

    def _end_reading(self) -> None:
        if self._stop_reading is not None:
            os.close(self._stop_reading)
            self._stop_reading = None
            if self._key_thread is not None:
                self._key_thread.join()
            os.close(self._told_to_stop)

    def _collect_receipts(self) -> None:
        """Read the receipts still on their way, or they would be typed into the shell."""
        wait = RECEIPT_WAIT_SECONDS / (2 if self._peer.watchdog.is_alerted else 1)
        deadline = self._loop.time() + wait
        while self._peer.awaits_receipt() and (left := deadline - self._loop.time()) > 0:
            if self._arrivals:
                data, _ = self._arrivals.popleft()
            elif not (select.select([self.fileno], [], [], left)[0] and (data := self._input())):
                break
            self._deliver([t for t in self._guard.feed(data, self._loop.time()) if t[1:2] == "["])
        self._arrivals.clear()

    def run_input_thread(self) -> None:
        """Hand each arrival to the loop, but look for the ways out here, as the loop may be stuck.

        It waits with `select`, since on macOS the loop's own way of waiting refuses /dev/tty.
        """
        while select.select([self.fileno, self._told_to_stop], [], [])[0] == [self.fileno]:
            data = self._input()
            if not data or self._guard.is_ctrl_c(data):
                self._peer.watchdog.alert(0 if data else 128 + signal.SIGHUP)
            self._arrivals.append((data, self._loop.time()))
            self._loop.call_soon_threadsafe(self._take_arrivals, context=self._context)
            if not data:
                return

    def _get_terminal_size(self) -> tuple[int, int]:
        with suppress(OSError):  # not shutil's, which believes a stale COLUMNS
            width, height = os.get_terminal_size(sys.stdin.fileno())
            if width and height:
                return width, height
        return 80, 24

    def _input(self) -> bytes:
        try:
            return os.read(self.fileno, 65536)
        except OSError:
            return b""

    def _take_arrivals(self) -> None:
        while self._arrivals:
            data, arrived = self._arrivals.popleft()
            if not data:
                self._leave(signal.SIGHUP)
                return
            self._deliver(self._guard.feed(data, arrived))
        if self._escape_timer is not None:
            self._escape_timer.cancel()
        if self._guard.holds_escape:
            self._escape_timer = self._loop.call_later(keyboard.ESCAPE_SECONDS, self._doubt_escape)

    def _doubt_escape(self) -> None:
        """Bytes arrive in order: if a receipt comes next, the ESC had no tail on its way."""
        wait = RECEIPT_WAIT_SECONDS if self._peer.ask_for_receipt() else 0
        self._escape_timer = self._loop.call_later(
            wait, lambda: self._deliver(self._guard.release_escape())
        )

    def _deliver(self, tokens: list[str]) -> None:
        for token in tokens:
            if receipt := _RECEIPT.fullmatch(token):  # too frequent to make a parser for each
                self._peer.take_receipt(int(receipt[1]) - 1)
                continue
            for event in parse_token(token):
                if not isinstance(event, events.CursorPosition):
                    self.process_message(event)

    def _leave(self, signal_number: int) -> None:
        self._app.exit(return_code=128 + signal_number)


def parse_token(token: str) -> list[Any]:
    """Textual's events for one whole token. A sequence that it does not know gives none."""
    if token == keyboard.ESC:
        return [events.Key("escape", token)]
    if token.startswith(keyboard.PASTE_START):
        return [
            events.Paste(token.removeprefix(keyboard.PASTE_START).removesuffix(keyboard.PASTE_END))
        ]
    if len(token) > _LONGEST_SEQUENCE:
        return []
    if keyboard.has_alt(token) and token not in _NAMED_BY_TEXTUAL:
        return [_with_alt(key) for key in parse_token(token.removeprefix(keyboard.ESC))]
    try:
        return list(XTermParser().feed(token))
    except (ValueError, OverflowError):  # numbers that no terminal would send
        return []


def _with_alt(key: events.Key) -> events.Key:
    """The same key with Alt held. It has no character, so nothing can take it for typing."""
    name = key.key
    if len(name) == 1 and name.isupper():
        name = f"shift+{name.lower()}"
    return events.Key(f"alt+{name}", None)
