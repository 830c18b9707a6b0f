"""Reading and writing casts. A cast is a JSON header, and then a line of JSON for each event.

Asciicast v2 and v3 are read, a line at a time, and v2 is written.
"""

import json
import math
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, BinaryIO, NamedTuple, TextIO

import msgspec

from tui_nn import checksums, files
from tui_nn.draw.canvas import Rows, Size
from tui_nn.draw.colours import Depth
from tui_nn.errors import UserError
from tui_nn.terminal.shadow import Shadow

MAX_MEGABYTES = 200
MAX_SECONDS = 3600
MAX_COLUMNS, MAX_ROWS = 500, 200
LEAVE_SECOND_SCREEN = "\x1b[?1049l"
# curses erases the bottom row as it leaves.
_LAST_ERASING = re.compile(r"\x1b\[K(?:\x1b\[[\d;]{0,12}[Hm]|\r){0,4}\Z")
_LONGEST_LINE = 10_000_000
_PARTING_LINES = 4  # an app's last words, a prompt and `exit`

_Seconds = Annotated[float, msgspec.Meta(ge=0)]
_Colour = Annotated[str, msgspec.Meta(pattern=r"^#[0-9a-fA-F]{6}$")]
_Colours = Annotated[str, msgspec.Meta(pattern=r"^#[0-9a-fA-F]{6}(:#[0-9a-fA-F]{6})*$")]


class CastTheme(msgspec.Struct):
    """The colours of the terminal that was recorded."""

    fg: _Colour = "#e5e5e5"
    bg: _Colour = "#121212"
    palette: _Colours | None = None


class _Terminal(msgspec.Struct):
    cols: int
    rows: int
    theme: CastTheme | None = None


class _Header(msgspec.Struct):
    version: int
    width: int = 0  # v2 has these three, and v3 has `term`
    height: int = 0
    theme: CastTheme | None = None
    term: _Terminal | None = None
    idle_time_limit: _Seconds | None = None


class Event(NamedTuple):
    """Text that the terminal was sent, or its new size."""

    seconds: float
    change: str | Size


class Cast:
    """A recording. It is read through once here, so that damage is found before any work."""

    def __init__(self, name: str, file: BinaryIO) -> None:
        self.name, self._file = name, file
        if file.seek(0, 2) > MAX_MEGABYTES * 1_000_000:
            raise UserError(f"{name} is over the limit of {MAX_MEGABYTES} MB; record less.")
        self._header = header = self._read_header()
        terminal = header.term or _Terminal(header.width, header.height, header.theme)
        self.theme = terminal.theme or CastTheme()
        self.first_size = self.largest_size = self._checked(terminal.cols, terminal.rows)
        self.seconds, self._app_end = 0.0, -1
        lines_since, app_seconds = 0, 0.0
        for index, (self.seconds, change) in enumerate(self._all_events()):  # noqa: B020
            if self.seconds > MAX_SECONDS:
                raise UserError(f"{name} lasts over an hour, which is too long for a GIF.")
            if not isinstance(change, str):
                columns, rows = map(max, self.largest_size, change)
                self.largest_size = columns, rows
                continue
            _, has_left, after = change.rpartition(LEAVE_SECOND_SCREEN)
            if has_left:
                self._app_end, app_seconds, lines_since = index, self.seconds, 0
            lines_since += after.count("\n")
            if "\x1b[?1049h" in after or lines_since > _PARTING_LINES:
                self._app_end = -1
        if self._app_end >= 0:
            self.seconds = app_seconds

    def events(self) -> Iterator[Event]:
        """If little follows the end of a full-screen app, stop at its last picture."""
        for index, (seconds, change) in enumerate(self._all_events()):
            if index == self._app_end and isinstance(change, str):
                yield Event(
                    seconds, _LAST_ERASING.sub("", change.rpartition(LEAVE_SECOND_SCREEN)[0])
                )
                return
            yield Event(seconds, change)

    def _lines(self) -> Iterator[bytes]:
        self._file.seek(0)
        return iter(partial(self._file.readline, _LONGEST_LINE), b"")

    def _read_header(self) -> _Header:
        line = next(self._lines(), b"").removeprefix(b"\xef\xbb\xbf")
        try:
            header = msgspec.json.decode(line, type=_Header)
        except (ValueError, RecursionError):
            header = _Header(version=0)
        if header.version not in (2, 3):
            raise UserError(f"{self.name} does not begin as an asciicast of version 2 or 3 does.")
        return header

    def _all_events(self) -> Iterator[Event]:
        decoder = msgspec.json.Decoder(tuple[_Seconds, str, str])
        seconds = last_stamp = 0.0
        for number, line in enumerate(self._lines(), 1):
            if number == 1 or line.startswith(b"#") or not line.strip():
                continue
            try:
                stamp, kind, data = decoder.decode(line)
            except ValueError:
                if not line.endswith(b"\n") and not self._file.read(1):
                    return  # the recorder was killed while it wrote its last line
                raise self._damage(number) from None
            gap = stamp if self._header.version == 3 else max(0, stamp - last_stamp)
            last_stamp = max(last_stamp, stamp)
            seconds += min(gap, self._header.idle_time_limit or math.inf)
            if kind == "r":
                if not (size := re.fullmatch(r"(\d{1,9})x(\d{1,9})", data)):
                    raise self._damage(number)
                yield Event(seconds, self._checked(int(size[1]), int(size[2])))
            else:  # keys, markers and the exit status show nothing, but time passes
                yield Event(seconds, data if kind == "o" else "")

    def _damage(self, number: int) -> UserError:
        return UserError(f"{self.name}, line {number}: this is not an event; mend or delete it.")

    def _checked(self, columns: int, rows: int) -> Size:
        if not (0 < columns <= MAX_COLUMNS and 0 < rows <= MAX_ROWS):
            raise UserError(
                f"{self.name} has a screen of {columns}x{rows}; "
                f"a GIF takes from 1x1 to {MAX_COLUMNS}x{MAX_ROWS}."
            )
        return columns, rows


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
