"""What only a guest's app has: their code, the teacher's files and orders, and their bookmark.

The bookmark brings them back to where they were, after a dropped link, a takeover or a restart.
"""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tui_nn import files
from tui_nn.app.background import WorkQueue
from tui_nn.app.board import Notice
from tui_nn.app.context import Context, Extension
from tui_nn.app.dialogs.dialog import TextPage
from tui_nn.app.keymap import command
from tui_nn.app.resuming import Disk
from tui_nn.app.state_folder import state_folder, write_private
from tui_nn.draw.canvas import Canvas, Rows
from tui_nn.errors import UserError
from tui_nn.features.lessons.commands import Lessons
from tui_nn.features.lessons.first_screen import LessonsSign
from tui_nn.features.lessons.progress import Visit
from tui_nn.features.lessons.reading import load_lesson
from tui_nn.features.lessons.tutor import Tutor
from tui_nn.features.serve.messages import Guest, Orders, SeatMessage, Summons, line

SCREEN_SECONDS = 0.15  # between the screens that a watching teacher is sent
WATCHED = "Your teacher is looking at your screen."


class Bookmark(Struct, frozen=True):
    """The boards themselves are autosaved. A lesson goes by its key, and an empty key is none."""

    served: str = ""  # the lesson that the teacher had set
    current: str = ""  # the lesson that was open
    visit: Visit | None = None  # to its step
    interrupted: Visit | None = None  # to a challenge that the teacher called the guest away from
    data: str = ""  # a digest of the teacher's data, and of the flags that it was read with
    data_board: str = ""  # the name under which its board is autosaved
    summons: str = ""  # the id of the last one that was obeyed

    @classmethod
    def read(cls) -> "Bookmark":
        with suppress(UserError, msgspec.DecodeError):
            return msgspec.json.decode(files.read_text(_path()), type=cls)
        return cls()

    def write(self) -> None:
        write_private(_path(), msgspec.json.encode(self))


def _path() -> Path:
    return state_folder() / "bookmark.json"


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
        self._sending, self._screens = threading.Lock(), WorkQueue(rest_seconds=SCREEN_SECONDS)

    def send(self, message: SeatMessage) -> None:
        with self._sending, suppress(OSError):  # the seat ends by itself once the server has gone
            self._connection.sendall(line(message))

    def next_orders(self) -> Orders | None:
        """Wait for them. There are none once the server has gone."""
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(self._orders.readline(), type=Orders)
        return None

    def show(self, screen: Rows) -> None:
        """Have a thread send it, unless a newer one comes first."""
        self._screens.put(partial(self._send_screen, screen), key="screen")

    def _send_screen(self, screen: Rows) -> None:
        runs = [
            [("".join(map(itemgetter(0), run)), pen) for pen, run in groupby(row, itemgetter(1))]
            for row in screen
        ]
        self.send(SeatMessage(screen=runs))


class GuestCommands(Extension):
    """Nothing of the screen leaves the seat unless its header says so."""

    def __init__(
        self, context: Context, guest: Guest, server: ServerLine, bookmark: Bookmark
    ) -> None:
        super().__init__(context)
        self._guest, self._server, self._is_watched = guest, server, False
        self._code = guest.code
        self._unseen_page: TextPage | None = None  # which shows a new guest their code
        self._bookmark, self._written = bookmark, Bookmark()
        self._own_problem = ""
        self._reported_problem: str | None = None

    @property
    def _lessons(self) -> Lessons:
        return self.context.extension(LessonsSign).lessons

    def greet(self) -> None:
        if self._bookmark.current:
            self._open_lesson(self._bookmark.current, visit=self._bookmark.visit)
        if self._guest.is_new:
            self._unseen_page = self.show_code()
        self._obey(self._server.next_orders)

    def _open_lesson(self, key: str, step: int | None = None, visit: Visit | None = None) -> None:
        try:
            self._lessons.begin(load_lesson(key), step=step, visit=visit)
        except UserError as error:  # its file may have gone
            self.context.prompts.say(str(error))

    def _keep_place(self) -> None:
        """Write the bookmark if it has moved, and tell the server whether all is being kept."""
        guide = self.context.guide
        tutor = guide if isinstance(guide, Tutor) else None
        current, visit = (tutor.progress.lesson.key, tutor.visit) if tutor else ("", None)
        self._bookmark = replace(self._bookmark, current=current, visit=visit)
        if self._bookmark != self._written:
            try:
                self._bookmark.write()
                self._written, self._own_problem = self._bookmark, ""
            except UserError as error:
                self._own_problem = str(error)
        problem = self.context.launch.autosave_problem or self._lessons.problem or self._own_problem
        if problem != self._reported_problem:
            self._reported_problem = problem
            self._server.send(SeatMessage(problem=problem))

    @command("", "Show my code, for coming back")
    def show_code(self) -> TextPage:
        words = f"Write it down. It is your password when you come back as {self._guest.name}."
        rows = [(self._code, words), ("", 'To see it again, press ctrl+p and type "my code".')]
        page = TextPage("Your own code", [("", rows)])
        self.context.prompts.open(page)
        return page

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
        self._lessons.hold_at(orders.hold)
        if orders.summons and orders.summons.id != self._bookmark.summons:
            self._come_to(orders.summons)
        self.context.background.start(self._server.next_orders, self._obey)

    def _come_to(self, summons: Summons) -> None:
        self._bookmark, guide = replace(self._bookmark, summons=summons.id), self.context.guide
        progress = guide.progress if isinstance(guide, Tutor) else None
        place = progress and (progress.lesson.key, progress.index, progress.is_over)
        if place != (summons.lesson, summons.step, False):
            if (dialog := self.context.prompts.dialog) and dialog is not self._unseen_page:
                self.context.prompts.close(dialog)  # it belongs to the place that is left
            earlier = self._bookmark.interrupted
            if isinstance(guide, Tutor) and guide.progress.referee and not guide.progress.is_over:
                self._bookmark = replace(self._bookmark, interrupted=guide.visit)
            visit = earlier if earlier and earlier.index == summons.step else None
            self._open_lesson(summons.lesson, summons.step, visit)
            self.context.board.tell(Notice("Your teacher has brought the class here."))

    def close(self, patience: float) -> str:
        self._keep_place()
        return how_to_come_back(self._guest.name, self._code)

    def see_frame(self, rows: Callable[[], Rows]) -> None:
        """A dialog is never sent, since it may cover that sign, or show the guest's code."""
        self._keep_place()
        if self._unseen_page is not None and self._unseen_page.result is not None:
            self._unseen_page = None
            self._server.send(SeatMessage(has_seen_code=True))
        if self._is_watched and self.context.prompts.dialog is None:
            self._server.show(rows())
        elif self._is_watched:
            note = Canvas(*self.context.screen_size, self.context.theme.text)
            note.text(2, 2, "They have a dialog open, which is private.", self.context.theme.muted)
            self._server.show(note.rows)
