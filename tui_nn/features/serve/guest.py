"""What only a guest's app has: their code and place, and the teacher's files and orders."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import msgspec
from msgspec import Struct

from tui_nn import files
from tui_nn.app.context import Context, Extension
from tui_nn.app.dialogs.dialog import TextPage
from tui_nn.app.keymap import command
from tui_nn.app.resuming import Disk
from tui_nn.app.state_folder import state_folder, write_private
from tui_nn.draw.canvas import Canvas, Rows
from tui_nn.errors import UserError
from tui_nn.features.lessons.lesson import Lesson
from tui_nn.features.lessons.reading import load_lesson
from tui_nn.features.lessons.signpost import Signpost
from tui_nn.features.lessons.tutor import Tutor
from tui_nn.features.serve.messages import Guest, Orders, SeatMessage, line

SCREEN_SECONDS = 0.15  # between the screens that a watching teacher is sent
WATCHED = "Your teacher is looking at your screen."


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

    def send(self, message: SeatMessage) -> None:
        with self._sending:
            self._connection.sendall(line(message))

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
                self.send(SeatMessage(screen=runs))
                time.sleep(SCREEN_SECONDS)


class Bookmark(Struct):
    """Where a guest was, as the keys of two lessons. An empty key is none."""

    served: str
    current: str


class GuestCommands(Extension):
    """Nothing of the screen leaves the seat unless its header says so."""

    def __init__(self, context: Context, guest: Guest, server: ServerLine) -> None:
        super().__init__(context)
        self._guest, self._server, self._is_watched = guest, server, False
        self._code = guest.code
        self._served, self._bookmark_path = "", state_folder() / "bookmark.json"
        self._bookmark: Bookmark | None = None  # as it was last written

    def greet(self, served: Lesson | None) -> None:
        self._go_back_to_place(served)
        if self._guest.is_new:
            self.show_code()
        self._obey(self._server.next_orders)

    def _go_back_to_place(self, served: Lesson | None) -> None:
        """Come back to the lesson that was open, or to none, unless the teacher has set another."""
        self._served = served.key if served else ""
        with suppress(UserError, msgspec.DecodeError):
            kept = msgspec.json.decode(files.read_text(self._bookmark_path), type=Bookmark)
            if kept.served == self._served != kept.current:
                if kept.current:
                    self.context.extension(Signpost).lessons.begin(load_lesson(kept.current))
                return
        if served is not None:
            self.context.extension(Signpost).lessons.begin(served)

    def _keep_place(self) -> None:
        guide = self.context.guide
        progress = guide.progress if isinstance(guide, Tutor) else None
        current = progress.lesson.key if progress and not progress.is_over else ""
        if (bookmark := Bookmark(self._served, current)) != self._bookmark:
            self._bookmark = bookmark
            with suppress(UserError):
                write_private(self._bookmark_path, line(bookmark))

    @command("", "Show my code, for coming back")
    def show_code(self) -> None:
        words = f"Write it down. It is your password when you come back as {self._guest.name}."
        rows = [(self._code, words), ("", 'To see it again, press ctrl+p and type "my code".')]
        page = TextPage("Your own code", [("", rows)])
        self.context.prompts.open(page)

    def _obey(self, received: Callable[[], Orders | None]) -> None:
        if (orders := received()) is None:
            return
        prompts = self.context.prompts
        if orders.is_watched and not self._is_watched:
            prompts.say(WATCHED)
        elif not orders.is_watched and prompts.notice == WATCHED:
            prompts.dismiss_notice()
        self._is_watched = orders.is_watched
        if orders.code != self._code:
            self._code = orders.code
            self.show_code()
        self.warning = "teacher is looking" if orders.is_watched else ""
        self.context.extension(Signpost).lessons.hold_at(orders.hold)
        self.context.background.read(self._server.next_orders, self._obey)

    def close(self, patience: float) -> str:
        return how_to_come_back(self._guest.name, self._code)

    def see_frame(self, rows: Callable[[], Rows]) -> None:
        """A dialog is never sent, since it may cover that sign, or show the guest's code."""
        self._keep_place()
        if self._is_watched and self.context.prompts.dialog is None:
            self._server.show(rows())
        elif self._is_watched:
            note = Canvas(*self.context.screen_size, self.context.theme.text)
            note.text(2, 2, "They have a dialog open, which is private.", self.context.theme.muted)
            self._server.show(note.rows)
