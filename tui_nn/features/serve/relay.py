"""Carrying keys and screens between one SSH session and its seat's terminal."""

import asyncio
import os
import re
import signal
import socket
import termios
from collections.abc import Mapping
from contextlib import suppress
from typing import Protocol

import asyncssh
import msgspec

from tui_nn.errors import UserError
from tui_nn.features.serve.messages import Orders, SeatMessage, TextRun, line
from tui_nn.terminal.driver import AS_IT_WAS

KEY_BYTES_A_SECOND = 4096
LARGEST_SCREEN = 400, 120
SAVING_SECONDS = 15  # that a seat gets to keep its work
_OF_THE_TERMINAL = ("COLORTERM", "NO_COLOR", "LANG", "LC_ALL", "LC_CTYPE")
_PLAIN_VALUE = re.compile(r"[\w][\w.@+-]{0,63}", re.ASCII)
_RECEIPTS = re.compile(rb"(\x1b\[\d+;\d+R)+")  # which the terminal sends by itself


class Host(Protocol):
    """What a relay needs of the server."""

    idle_seconds: float
    unkept: dict[str, str]

    async def seat(self, relay: "Relay", terminal: int, control: socket.socket) -> str: ...
    def hear(self, relay: "Relay", message: SeatMessage) -> None: ...
    def left(self, relay: "Relay") -> None: ...
    def log(self, sentence: str) -> None: ...


class Relay(asyncssh.SSHServerSession[bytes]):
    """It takes a request for a shell to mean the app. asyncssh refuses commands and SFTP."""

    def __init__(self, host: Host, name: str, code: str) -> None:
        self.name, self.code, self.environment = name, code, dict[str, str]()
        self.screen: list[list[TextRun]] = []  # while the teacher is watching
        self.has_ended = asyncio.Event()
        self._host, self._loop = host, asyncio.get_running_loop()
        self._terminal: int | None = None
        self._orders: asyncio.StreamWriter | None = None
        self._pid: int | None = None
        self._keys, self._keys_free_at, self._is_holding_keys = b"", 0.0, False
        self._last_key_at = self._loop.time()
        self._last_words, self.is_gone = "", False

    @property
    def is_seated(self) -> bool:
        return self._terminal is not None

    # What the guest asks for.

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = chan

    def shell_requested(self) -> bool:
        return True

    def session_started(self) -> None:
        self._task = self._loop.create_task(self._serve())

    def terminal_size_changed(self, width: int, height: int, *_: int) -> None:
        if self._terminal is not None:
            columns, rows = map(min, (width, height), LARGEST_SCREEN)
            termios.tcsetwinsize(self._terminal, (rows, columns))

    def data_received(self, data: bytes, datatype: int | None) -> None:
        if not _RECEIPTS.fullmatch(data):
            self._last_key_at = self._loop.time()
        self._keys += data
        if not self._is_holding_keys:
            self._pass_keys()

    def eof_received(self) -> bool:
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_gone = True
        self.end("")

    # Keys and screens. Neither is ever held here in any amount.

    def _pass_keys(self) -> None:
        """A flood is left waiting at the guest's end."""
        now, written = self._loop.time(), 0
        if self._terminal is not None:
            with suppress(OSError):
                written = os.write(self._terminal, self._keys[:1024])
        self._keys = self._keys[written:]
        self._keys_free_at = max(self._keys_free_at, now - 1) + written / KEY_BYTES_A_SECOND
        was_holding = self._is_holding_keys
        self._is_holding_keys = bool(self._keys) or self._keys_free_at > now
        if self._is_holding_keys and not self.has_ended.is_set():
            self._channel.pause_reading()
            self._loop.call_later(max(self._keys_free_at - now, 0.02), self._pass_keys)
        elif was_holding:
            self._channel.resume_reading()

    def _pass_screen(self) -> bool:
        """Say whether there was any."""
        assert self._terminal is not None
        try:
            output = os.read(self._terminal, 1 << 16)
        except BlockingIOError:
            return False
        except OSError:
            output = b""
        if not output:
            self._loop.remove_reader(self._terminal)
        self._write(output)
        return bool(output)

    def _write(self, output: bytes) -> None:
        with suppress(OSError):  # the guest has gone
            self._channel.write(output)

    def pause_writing(self) -> None:
        if self._terminal is not None and not self.is_gone:
            self._loop.remove_reader(self._terminal)

    def resume_writing(self) -> None:
        if self._terminal is not None:
            self._loop.add_reader(self._terminal, self._pass_screen)

    # The seat.

    async def _serve(self) -> None:
        exit_code = 1
        try:
            exit_code = await self._listen(await self._start_seat())
        except (UserError, OSError) as error:
            self._last_words = str(error)
        finally:
            if self._terminal is not None:
                while self._pass_screen():
                    pass
                self._loop.remove_reader(self._terminal)
                os.close(self._terminal)
            self._terminal = self._pid = None
            if self._orders is not None:
                self._orders.close()
            self.has_ended.set()
            self._host.left(self)
            if self._last_words:
                self._write(f"{self._last_words.strip()}\r\n".encode())
            with suppress(OSError):
                self._channel.exit(exit_code)

    async def _start_seat(self) -> asyncio.StreamReader:
        if (kind := self._channel.get_terminal_type()) is None:
            raise UserError("tui-nn needs a terminal; try ssh -t.")
        self.environment = _environment({**self._channel.get_environment(), "TERM": kind})
        self._terminal, seats_terminal = os.openpty()
        ours, theirs = socket.socketpair()
        try:
            messages, self._orders = await asyncio.open_connection(sock=ours, limit=1 << 23)
            os.set_blocking(self._terminal, False)
            self.terminal_size_changed(*self._channel.get_terminal_size())
            self.code = await self._host.seat(self, seats_terminal, theirs)
        finally:
            os.close(seats_terminal)
            theirs.close()
        self.resume_writing()
        self._loop.call_later(self._host.idle_seconds, self._end_if_idle)
        return messages

    async def _listen(self, messages: asyncio.StreamReader) -> int:
        """Take in the seat's messages until its process ends, and return its exit code."""
        exit_code = None
        with suppress(ConnectionError):
            while (text := await messages.readline()).endswith(b"\n"):
                item = msgspec.json.decode(text, type=SeatMessage)
                exit_code = exit_code if item.exit_code is None else item.exit_code
                if item.pid is not None:
                    self._pid = item.pid
                    if self.is_gone or self._last_words:
                        self.end(self._last_words)
                if item.screen is not None:
                    self.screen = item.screen
                self._host.hear(self, item)
        if exit_code is None:
            self._write(AS_IT_WAS.encode())
            self._host.hear(self, SeatMessage(problem="The app ended before it could save."))
        if exit_code in (None, 1) and not (self._last_words or self.is_gone):
            self._last_words = "The app stopped unexpectedly. You can join again."
            self._host.log(f"The app of {self.name} stopped unexpectedly.")
        if self.name in self._host.unkept:
            self._last_words += " Your latest work may be lost, and your teacher is told."
        elif self._last_words:
            self._last_words += " Your work is kept."
        return 1 if exit_code is None else exit_code

    def order(self, orders: Orders) -> None:
        if self._orders is not None and not self._orders.is_closing():
            self._orders.write(line(orders))

    def _end_if_idle(self) -> None:
        left = self._last_key_at + self._host.idle_seconds - self._loop.time()
        if left <= 0:
            self.end("This seat was idle for too long. You can join again.")
        elif not self.has_ended.is_set():
            self._loop.call_later(left, self._end_if_idle)

    async def send_away(self, last_words: str) -> None:
        self.end(last_words)
        await self.has_ended.wait()

    def end(self, last_words: str) -> None:
        """Have the seat keep its work and go. One that is stuck is killed a little later."""
        self._last_words = self._last_words or last_words
        if self.is_gone:
            self.resume_writing()  # into nothing, so that the seat is not held up
        self._signal(signal.SIGTERM)
        self._loop.call_later(SAVING_SECONDS, self._signal, signal.SIGKILL)

    def _signal(self, number: int) -> None:
        if self._pid is not None:
            with suppress(OSError):
                os.kill(self._pid, number)


def _environment(theirs: Mapping[str, str]) -> dict[str, str]:
    wanted = ((name, theirs.get(name, "")) for name in ("TERM", *_OF_THE_TERMINAL))
    return {name: value for name, value in wanted if _PLAIN_VALUE.fullmatch(value)}
