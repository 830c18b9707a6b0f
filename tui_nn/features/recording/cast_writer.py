"""A cast is an asciicast v2 file. It has a JSON header, then a line of JSON for each event."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TextIO

from tui_nn import checksums, files
from tui_nn.draw.canvas import Rows
from tui_nn.draw.colours import Depth
from tui_nn.errors import UserError
from tui_nn.terminal.shadow import Shadow


class CastWriter:
    """Writes frames to a cast. Each is flushed whole, so the file plays whenever the app ends."""

    def __init__(self, file: TextIO, depth: Depth, ascii_only: bool, is_live: bool = False) -> None:
        self._file, self._is_live = file, is_live
        self._shadow = Shadow(depth, ascii_only)
        self._size: tuple[int, int] | None = None

    def frame(self, seconds: float, rows: Rows) -> None:
        width, height = size = len(rows[0]), len(rows)
        prefix = "" if size == self._size else "\x1b[?25l\x1b[2J"
        if self._size is None:
            header = {"version": 2, "title": "tui-nn", "width": width, "height": height}
            if not self._is_live:  # a tape can make it again
                header["generator"] = checksums.BLANK
            self._line({**header, "env": {"TERM": "xterm-256color"}})
        elif size != self._size:
            self._event(seconds, "r", f"{width}x{height}")
        self._size = size
        if changes := self._shadow.catch_up(rows):
            self._event(seconds, "o", prefix + changes)

    def marker(self, seconds: float, label: str) -> None:
        self._event(seconds, "m", label)

    def finish(self, seconds: float) -> None:
        """Keep the last picture, and give the viewer's prompt an empty row beneath it."""
        if self._size is not None:
            self._event(seconds, "o", f"\x1b[0m\x1b[{self._size[1]};1H\x1b[J\x1b[?25h")

    def _event(self, seconds: float, kind: str, data: str) -> None:
        self._line([round(seconds, 4), kind, data])

    def _line(self, value: object) -> None:
        self._file.write(json.dumps(value, ensure_ascii=False) + "\n")
        self._file.flush()


class LiveRecording:
    """A cast of the running app. A full disk ends the recording, not the app."""

    def __init__(self, path: Path, depth: Depth, ascii_only: bool) -> None:
        self._path = path
        with files.checked_access("write", path):
            path.resolve().unlink(missing_ok=True)  # the user has agreed, even if it is read-only
            self._file = path.open("w", encoding="utf-8")
        self._writer = CastWriter(self._file, depth, ascii_only, is_live=True)
        self._started: float | None = None
        self.problem: str | None = None

    def frame(self, rows: Rows) -> None:
        self._started = self._started or time.monotonic()
        self._attempt(partial(self._writer.frame, time.monotonic() - self._started, rows))

    def close(self) -> str:
        """End the recording, and return a sentence that says how it went."""
        self._attempt(partial(self._writer.finish, time.monotonic() - (self._started or 0)))
        with suppress(OSError):
            self._file.close()
        return self.problem or f"Recorded {self._path}."

    def _attempt(self, write: Callable[[], None]) -> None:
        try:
            if self.problem is None:
                with files.checked_access("write", self._path):
                    write()
        except UserError as error:
            self.problem = f"{error} The recording has stopped."
