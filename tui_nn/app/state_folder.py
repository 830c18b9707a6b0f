"""The folder that lasts between sessions: where it is, and what is kept in it.

Boards are ordinary saved runs, named BOARD.SESSION-NUMBER.KIND.json. Where one holds the user's
own work, its NUMBER is followed by an underscore and that work's digest. A large table's
points are written once, in boards/tables, and its boards name that file.
"""

import os
import re
import time
from contextlib import suppress
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from platformdirs import user_state_path

from tui_nn import files
from tui_nn.errors import UserError
from tui_nn.runs import run_file
from tui_nn.settings.presets import PRESETS

PREFERENCES_FORMAT = 4
REMAKEABLE_KEPT = 24
ABANDONED_SECONDS = 3600  # a half-written file this old has no writer any more


class Worth(StrEnum):
    """How much an autosaved board is worth keeping, from most to least."""

    EDITED = "edited"  # it holds the user's own work
    CHANGED = "changed"  # only its settings are the user's
    WATCHED = "watched"


class Autosave(NamedTuple):
    """An autosaved board, as its file's name describes it."""

    modified: float
    board: str
    session: str
    kind: Worth
    digest: str
    path: Path

    @property
    def is_plain_preset(self) -> bool:
        return self.kind is Worth.WATCHED and self.board in PRESETS

    @property
    def name(self) -> str:
        return re.sub(r"-[0-9a-f]{6}$", "", self.board)


def state_folder() -> Path:
    return files.PrivatePath(user_state_path("tui-nn"))


def tables_folder() -> Path:
    return state_folder() / "boards" / run_file.TABLES_FOLDER


def write_private(path: Path, content: bytes) -> None:
    """Write a file in the state folder, where no other account can read it or see its name."""
    with files.checked_access("write", path.parent):
        outer = (f for f in reversed(path.parents[1:]) if f.is_relative_to(state_folder()))
        for folder in (*outer, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.chmod(0o700)
        files.write_atomically(path, content, is_private=True)
        now = time.time_ns()  # finer than the file system's own clock
        os.utime(path, ns=(now, now))


def kept_boards() -> list[Autosave]:
    """List the autosaved boards, newest first."""
    found = []
    with suppress(OSError):
        for path in (state_folder() / "boards").glob("*.*.*.json"):
            with suppress(OSError, ValueError):
                board, copy, kind, _ = path.name.split(".")
                session, digest = copy.rpartition("-")[0], copy.partition("_")[2]
                found.append(
                    Autosave(path.stat().st_mtime, board, session, Worth(kind), digest, path)
                )
    return sorted(found, reverse=True)


def prune(session: str) -> None:
    """Keep one copy of each piece of work, and the latest few boards that can be made again.

    Only a file of this session, which has ended, takes the place of an older copy of the same work.
    Another session may still be running, and go on to change its own. A board that needs a
    plug-in which this session lacks is left alone, and so is the last copy of a pipe's points, or
    of a file's that is gone.
    """
    seen: set[tuple[str, Worth, str]] = set()
    unwanted, remakeable = [], []
    boards = kept_boards()
    for kept in boards:
        if (kept.board, kept.kind, kept.digest) in seen:
            unwanted.append(kept.path)
        elif kept.kind is not Worth.EDITED:
            remakeable.append(kept.path)
        if kept.kind is not Worth.EDITED or kept.session == session:
            seen.add((kept.board, kept.kind, kept.digest))
    with suppress(OSError):
        for path in (state_folder() / "boards").rglob(".*.tmp"):
            if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                unwanted.append(path)
    doomed, only_copy = {*unwanted, *remakeable[REMAKEABLE_KEPT:]}, cache(run_file.only_copy)
    for at, kept in enumerate(boards):
        if kept.path in doomed and (points := only_copy(kept.path)):
            newer = (other.path for other in boards[:at] if other.board == kept.board)
            if points not in map(only_copy, newer):
                doomed.remove(kept.path)
    for path in doomed:
        with suppress(OSError):
            if not run_file.lacks_plug_in(path):
                path.unlink()
    _prune_tables()


def _prune_tables() -> None:
    """Keep those that a board names, or may be about to. In any doubt, keep them all."""
    with suppress(OSError, msgspec.DecodeError, RecursionError):
        if tables := list(tables_folder().glob("*.json")):
            named = {run_file.table_named_by(kept.path) for kept in kept_boards()}
            for path in tables:
                is_abandoned = time.time() - path.stat().st_mtime > ABANDONED_SECONDS
                if is_abandoned and path.name not in named:
                    path.unlink()


class _Remembered(msgspec.Struct):
    format: int = PREFERENCES_FORMAT
    theme: str | None = None
    places: dict[str, int] = {}  # the steps done, by lesson
    steps_done: dict[str, int] = {}  # the same, from before a built-in lesson's steps moved

    def __post_init__(self) -> None:
        if self.format < 4 and "tables" in self.places:  # format 4 gave that lesson more steps
            self.steps_done["tables"] = self.places.pop("tables")
        self.format = max(self.format, PREFERENCES_FORMAT)


class Preferences:
    """The theme and lesson progress. With no writable file, they last until the app ends."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._values = _Remembered()
        self._reload()

    @property
    def theme(self) -> str | None:
        return self._values.theme

    @property
    def has_met_lessons(self) -> bool:
        return bool(self._values.places or self._values.steps_done)

    def steps_done(self, lesson: str) -> int:
        return max(self._values.places.get(lesson, 0), 0)

    def earlier_steps_done(self, lesson: str) -> int:
        return max(self._values.steps_done.get(lesson, 0), 0)

    def has_begun(self, lesson: str) -> bool:
        return lesson in self._values.places

    @property
    def records_folder(self) -> Path | None:
        """Where learners' answers are kept, if anything is."""
        return self._path and self._path.with_name("records")

    def remember_theme(self, theme: str) -> None:
        self._reload()  # another copy of the app may have written since
        self._values.theme = theme
        self._store()

    def remember_steps(self, lesson: str, done: int) -> None:
        self._reload()
        self._values.places[lesson] = done
        self._store()

    def _reload(self) -> None:
        if self._path is not None:
            with suppress(UserError, ValueError, RecursionError, msgspec.DecodeError):
                content = files.read_bytes(self._path, limit_mb=1)
                self._values = msgspec.json.decode(content, type=_Remembered)

    def _store(self) -> None:
        if self._path is not None:
            with suppress(OSError, UserError, UnicodeError):
                write_private(self._path, msgspec.json.encode(self._values))
