"""The folder that lasts between sessions, and the preferences that are kept in it."""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from platformdirs import user_state_path

from tui_nn import files
from tui_nn.errors import UserError

PREFERENCES_FORMAT = 4


def state_folder() -> Path:
    return files.PrivatePath(user_state_path("tui-nn"))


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
