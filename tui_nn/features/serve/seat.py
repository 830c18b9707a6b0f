"""One guest's process, from its fork to its end."""

import hashlib
import os
import signal
import socket
import sys
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from msgspec.structs import replace

from tui_nn import features, files
from tui_nn.app import resuming
from tui_nn.app.application import run_live
from tui_nn.app.autosave import file_stem
from tui_nn.app.board import Board, Notice, Remedy
from tui_nn.app.context import Context
from tui_nn.app.launch import Launch
from tui_nn.errors import UserError, tell
from tui_nn.features.lessons.first_screen import LessonsSign
from tui_nn.features.lessons.lesson import Lesson
from tui_nn.features.lessons.reading import BUILT_IN, following, load_lesson
from tui_nn.features.lessons.verb import rehearse
from tui_nn.features.serve.confinement import (
    OWN_FOLDERS,
    Bounds,
    confine_with_landlock,
    has_landlock,
    limit_memory,
    lower_priority,
)
from tui_nn.features.serve.guest import (
    Bookmark,
    GuestCommands,
    GuestDisk,
    ServerLine,
    how_to_come_back,
)
from tui_nn.features.serve.messages import Course, Guest, SeatMessage, line
from tui_nn.runs.opening import open_run
from tui_nn.runs.worker import WorkerRunner
from tui_nn.tables.options import ReadOptions

_NOT_FOR_GUESTS = "serve", "classroom", "monitor", "recording"
FEATURES = [name for name in features.NAMES if name not in _NOT_FOR_GUESTS]


def check_course(course: Course) -> list[Lesson]:
    """Open what every seat will, so that the teacher hears of any mistake.

    Return the course's lesson, and any of the teacher's own that follow it.
    """
    if course.data is not None:
        _board_for(course.data, course)
    lessons = [] if course.lesson is None else [load_lesson(course.lesson)]
    for lesson in lessons:
        if lesson.key not in BUILT_IN:
            rehearse(lesson)
            if (later := following(lesson)) and later.key not in (each.key for each in lessons):
                lessons.append(load_lesson(later.key))
    return lessons


def _board_for(data: str, course: Course) -> Board:
    return Board.of(open_run(data, {}, ReadOptions(**course.columns)))


def live(
    course: Course,
    lessons: list[Lesson],
    guest: Guest,
    needed: Collection[Path],
    terminal: int,
    control: int,
) -> NoReturn:
    """Nothing may return from here into the zygote's loop."""
    exit_code, server = 1, None
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _take_terminal(terminal)
        give_way = lower_priority()
        _confine(course, guest, needed)
        runner = WorkerRunner()
        runner.fork_now(closing=[control])
        give_way.start()
        server = ServerLine(socket.socket(fileno=control))
        server.send(SeatMessage(pid=os.getpid()))
        print(how_to_come_back(guest.name, guest.code), flush=True)  # in case the link drops
        launch = guests_launch(course, lessons, guest, server)
        exit_code = run_live(launch, features.installed(FEATURES), runner)
    except (UserError, OSError) as error:
        tell(str(error))
    finally:
        if server is not None:
            server.send(SeatMessage(exit_code=exit_code))
        os._exit(exit_code)


def _confine(course: Course, guest: Guest, needed: Collection[Path]) -> None:
    seat, share = Path(guest.folder), None if course.share is None else Path(course.share)
    for name in OWN_FOLDERS:
        (seat / name).mkdir(parents=True, exist_ok=True)
    os.chdir(seat / "files")
    if Path("shared").is_symlink():
        Path("shared").unlink()
    if share is not None:
        with suppress(FileExistsError):
            Path("shared").symlink_to(share)
    os.environ.update(guest.environment, HOME=str(seat / "files"), SSH_TTY="seat")
    os.environ["XDG_STATE_HOME"] = str(seat / "state")
    if "LC_CTYPE" not in guest.environment:  # Python may have set one for the zygote
        os.environ.pop("LC_CTYPE", None)
    limit_memory()
    sys.dont_write_bytecode = True
    bounds = Bounds(seat, share, needed, [Path(folder) for folder in course.hidden])
    if has_landlock():
        confine_with_landlock(bounds)
    files.guard_with(bounds.check_named)
    sys.addaudithook(bounds.audit)


def _take_terminal(terminal: int) -> None:
    os.login_tty(terminal)
    signal.signal(signal.SIGTSTP, signal.SIG_IGN)  # there is no shell to come back from
    sys.stdin = sys.__stdin__ = open(0, closefd=False)  # type: ignore[misc]  # noqa: SIM115
    sys.stdout = sys.__stdout__ = open(1, "w", closefd=False)  # type: ignore[misc]  # noqa: SIM115
    sys.stderr = sys.__stderr__ = open(2, "w", closefd=False)  # type: ignore[misc]  # noqa: SIM115


def _digest_of_data(course: Course) -> str:
    if course.data is None:
        return ""
    digest = hashlib.sha256(line(Course("", data=course.data, columns=course.columns)))
    if files.is_lasting(path := Path(course.data)):
        digest.update(files.read_bytes(path, limit_mb=1000))
    return digest.hexdigest()


def _with_course(course: Course, served: str, boards: list[Board]) -> tuple[list[Board], Bookmark]:
    """A guest comes back to where they were, unless the teacher has set something else since."""
    bookmark, digest = Bookmark.read(), _digest_of_data(course)
    stems = list(map(file_stem, boards))
    if bookmark.served != served:
        bookmark = Bookmark(served, current=served, summons=bookmark.summons)
    if course.data is None or (bookmark.data == digest and bookmark.data_board in stems):
        return boards, bookmark
    fresh = _board_for(course.data, course)
    bookmark = replace(bookmark, data_board=file_stem(fresh))
    if bookmark.data_board in stems:
        earlier = boards[stems.index(bookmark.data_board)]
        if not bookmark.data and _is_read_alike(earlier, fresh):  # version 0.3.0 kept no digest
            return boards, replace(bookmark, data=digest)
        fresh.take_notices()  # they would crowd this one out
        fresh.tell(
            Notice(f"Your teacher has changed {fresh.data.name}; yours is kept.", Remedy.OPEN)
        )
    return [fresh, *boards], replace(bookmark, current="", visit=None, data=digest)


def _is_read_alike(a: Board, b: Board) -> bool:
    return (a.source.fingerprint, a.data.label) == (b.source.fingerprint, b.data.label)


def guests_launch(
    course: Course, lessons: list[Lesson], guest: Guest, server: ServerLine
) -> Launch:
    resumed, notices = resuming.resume()
    boards, bookmark = _with_course(course, lessons[0].key if lessons else "", resumed)
    is_resumed = bool(resumed) and boards is resumed
    launch = Launch(boards or [Board.of_preset("xor")], is_resumed=is_resumed, is_served=True)
    for notice in notices:
        launch.boards[0].tell(notice)
    launch.disk = GuestDisk()
    launch.extensions.append(partial(GuestCommands, guest=guest, server=server, bookmark=bookmark))

    def begin(context: Context) -> None:
        taking = context.extension(LessonsSign).lessons
        taking.enrol(guest.name, files.PrivatePath(guest.folder, "hand-in"), reader="your teacher")
        own = [Path(lesson.key) for lesson in lessons if lesson.key not in BUILT_IN]
        shared = [path.resolve() for path in files.entries(Path("shared"))]
        taking.files = [*dict.fromkeys(own + [path for path in shared if path.suffix == ".toml"])]
        context.extension(GuestCommands).greet()

    launch.openings.append(begin)
    return launch
