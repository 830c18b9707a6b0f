"""This module reads asciicast v2 and v3, a line at a time."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Annotated, BinaryIO, NamedTuple

import msgspec

from tui_nn.draw.canvas import Size
from tui_nn.errors import UserError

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
