"""What the app has for a guest alone: their code, the shared files, and the teacher's orders."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import msgspec

from tui_nn.app.board import Notice
from tui_nn.app.context import Context, Extension
from tui_nn.app.keymap import command
from tui_nn.app.resuming import Disk
from tui_nn.draw.canvas import Rows
from tui_nn.features.lessons.commands import Lessons
from tui_nn.features.serve.messages import Guest, News, Orders, line

SCREEN_SECONDS = 0.15  # between the screens that a watching teacher is sent


def how_to_come_back(name: str, code: str) -> str:
    return f"To come back as {name}, use your own code: {code}"


class GuestDisk(Disk):
    """The teacher's files are listed with the guest's own."""

    def entries(self, folder: str) -> list[Path]:
        return super().entries(folder) + ([] if folder else super().entries("shared"))


class ServerLine:
    """The seat's end of its line to the server."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._orders = connection, connection.makefile("rb")
        self._sending, self._has_screen = threading.Lock(), threading.Event()
        self._screen: Rows | None = None

    def send(self, news: News) -> None:
        with self._sending:
            self._connection.sendall(line(news))

    def next_orders(self) -> Orders | None:
        """Wait for them. There are none once the server has gone."""
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(self._orders.readline(), type=Orders)
        return None

    def show(self, screen: Rows) -> None:
        """Have a thread send it, unless a newer one comes first."""
        is_first, self._screen = self._screen is None, screen
        self._has_screen.set()
        if is_first:
            threading.Thread(target=self._send_screens, daemon=True).start()

    def _send_screens(self) -> None:
        with suppress(OSError):
            while self._has_screen.wait():
                self._has_screen.clear()
                runs = [
                    [
                        ("".join(map(itemgetter(0), run)), pen)
                        for pen, run in groupby(row, itemgetter(1))
                    ]
                    for row in self._screen or []
                ]
                self.send(News(screen=runs))
                time.sleep(SCREEN_SECONDS)


class GuestCommands(Extension):
    """Nothing of the screen leaves the seat unless its header says so."""

    def __init__(self, context: Context, guest: Guest, server: ServerLine) -> None:
        super().__init__(context)
        self._guest, self._server, self._is_watched = guest, server, False
        self._code = guest.code

    def greet(self) -> None:
        if self._guest.is_new:
            self.context.board.tell(Notice(self._on_the_code))
        self._obey(self._server.next_orders)

    @property
    def _on_the_code(self) -> str:
        return f"Note your own code, {self._code}: you need it to come back to this seat."

    @command("", "Show my code, for coming back")
    def show_code(self) -> None:
        self.context.prompts.say(self._on_the_code)

    def _obey(self, received: Callable[[], Orders | None]) -> None:
        if (orders := received()) is None:
            return
        if orders.is_watched and not self._is_watched:
            self.context.prompts.say("Your teacher is looking at your screen.")
        self._is_watched = orders.is_watched
        if orders.code != self._code:
            self._code = orders.code
            self.context.prompts.say(f"Your code has been replaced. {self._on_the_code}")
        self.warning = "teacher is looking" if orders.is_watched else ""
        self.context.extension(Lessons).hold_at(orders.hold)
        self.context.background.read(self._server.next_orders, self._obey)

    def close(self, patience: float) -> str:
        return how_to_come_back(self._guest.name, self._code)

    def see_frame(self, rows: Callable[[], Rows]) -> None:
        if self._is_watched:
            self._server.show(rows())
