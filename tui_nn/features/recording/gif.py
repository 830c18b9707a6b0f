"""A GIF from a cast, which is played into pyte, a terminal emulator.

It is written one frame at a time, so its length costs no memory.
"""

import re
import struct
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any, BinaryIO

import numpy as np
import pyte
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image
from pyte import graphics
from pyte.screens import Char, Margins

from tui_nn import checksums
from tui_nn.draw.canvas import Cell, Pen, Rows, Size
from tui_nn.draw.colours import XTERM
from tui_nn.draw.svg import CELL_HEIGHT, CELL_WIDTH
from tui_nn.errors import UserError
from tui_nn.features.recording.casts import Cast
from tui_nn.features.recording.raster import Fonts, Painter, Pixels, as_channels

_SECOND_SCREEN = 1049
# tui-nn wipes the screen as it quits, and its casts end by erasing a row for the prompt.
_TIDYING_UP = re.compile(r"\x1b\[0m\x1b\[(?:H\x1b\[J|\d+;1H\x1b\[J\x1b\[\?25h)")
# pyte prints parts of some sequences and raises on others, so it gets only those that it knows.
_KNOWN_OR_NOT = re.compile(
    r"""( \x1b\[ (?: [0-9;]{0,99}m | [0-9]{0,4}(?:;[0-9]{0,4})?[Hfr] | [012]?[JK]
                   | [0-9]{0,4}[@A-GLMPSTXZ`abde] | [su] | 4[hl] | [03]?g | \?(?:7|1049)[hl] )
        | \x1b[78DEHMc] | \x1b[()][0B] )
      | \x1b\[ [0-?]* [ -/]* [@-~]                     # any other control sequence
      | \x1b[\]PX^_k] [^\x07\x1b]* (?:\x07|\x1b\\)?    # a title, a query or a picture
      | \x1b [ -/]* [0-~]?
      | [\x00-\x06\x10-\x1f\x7f-\x9f\u200b-\u200f\ufe00-\ufe0f]""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(r"\x1b(?:\[[ -?]{0,99}|[\]PX^_k][^\x07\x1b]{0,9999}\x1b?|[ -/]?)\Z")
_COLON_COLOUR = re.compile(r"\x1b\[(?:[0-9;]{0,99};)?[34]8:[25]:[0-9:;]{0,99}m")  # 38:2::R:G:B
MAX_FPS = 50  # browsers stretch any delay under two centiseconds to ten
_LONGEST_DELAY = 60_000  # centiseconds; the field has 16 bits
_MAX_COLOURS = 255  # one more index means "as it was"
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_LEAVE_IN_PLACE = 1  # what happens to a frame when the next is drawn


def screens(cast: Cast, fps: float) -> Iterator[tuple[float, Rows]]:
    """Yield the time and the screen, at most `fps` times a second. Blank screens are left out."""
    has_shown = False
    for seconds, rows in _samples(cast, fps):
        if any(glyph.strip() for row in rows for glyph, _ in row):
            has_shown = True
            yield seconds, _centred(rows, cast.largest_size)
    if not has_shown:
        raise UserError(f"{cast.name} shows nothing, so there is no GIF to make.")


def _samples(cast: Cast, fps: float) -> Iterator[tuple[float, Rows]]:
    terminal, tick = _Emulator(cast), 0
    for seconds, change in cast.events():
        if round(seconds * fps) > tick:
            yield tick / fps, terminal.rows()
            tick = round(seconds * fps)
        if isinstance(change, str):
            terminal.write(change)
        else:
            terminal.resize(change)
    yield tick / fps, terminal.rows()


def _centred(rows: Rows, size: Size) -> Rows:
    """A GIF has one size, so a smaller screen gets a margin in its own background colour."""
    across, down = size[0] - len(rows[0]), size[1] - len(rows)
    if not across and not down:
        return rows
    paper = Counter(pen.paper for row in rows for _, pen in row).most_common(1)[0][0]
    blank = [(" ", Pen(paper, paper))]
    middle = [blank * (across // 2) + row + blank * (across - across // 2) for row in rows]
    return [blank * size[0]] * (down // 2) + middle + [blank * size[0]] * (down - down // 2)


class _Screen(pyte.Screen):
    """Adds what pyte lacks: the second screen, scrolling by command, repeats and back-tabs."""

    _first_screen: tuple[dict[int, Any], int, int] | None = None
    _last_character = " "

    def draw(self, data: str) -> None:
        self._last_character = data[-1:]
        super().draw(data)

    def repeat(self, count: int = 1) -> None:
        self.draw(self._last_character * (count or 1))

    def erase_in_display(self, how: int = 0, *others: Any, **options: Any) -> None:
        """Erasing paints the background, but pyte would paint only cells that were written."""
        if self.cursor.attrs.bg != "default":
            for y, x in product(range(self.lines), range(self.columns)):
                self.buffer[y].setdefault(x, self.default_char)
        super().erase_in_display(how, *others, **options)

    def back_tab(self, count: int = 1) -> None:
        stops = [0, *sorted(stop for stop in self.tabstops if stop < self.cursor.x)]
        self.cursor.x = stops[-min(count or 1, len(stops))]

    def save_cursor(self, *_: int) -> None:
        """A terminal keeps one place, which it can restore many times. pyte keeps a stack."""
        self.savepoints.clear()
        super().save_cursor()

    def restore_cursor(self, *_: int) -> None:
        super().restore_cursor()
        self.save_cursor()

    def set_mode(self, *modes: int, **options: Any) -> None:
        super().set_mode(*modes, **options)
        if _SECOND_SCREEN in modes and self._first_screen is None:
            self._first_screen = dict(self.buffer), self.cursor.y, self.cursor.x
            self._show({})

    def reset_mode(self, *modes: int, **options: Any) -> None:
        super().reset_mode(*modes, **options)
        if _SECOND_SCREEN in modes and self._first_screen is not None:
            (lines, y, x), self._first_screen = self._first_screen, None
            self._show(lines)
            self.cursor_position(y + 1, x + 1)

    def scroll_up(self, count: int = 1) -> None:
        self._scroll(count, is_up=True)

    def scroll_down(self, count: int = 1) -> None:
        self._scroll(count, is_up=False)

    def _scroll(self, count: int, is_up: bool) -> None:
        y, (top, bottom) = self.cursor.y, self.margins or Margins(0, self.lines - 1)
        self.cursor.y, step = (bottom, self.index) if is_up else (top, self.reverse_index)
        for _ in range(min(count or 1, self.lines)):
            step()
        self.cursor.y = y

    def _show(self, lines: dict[int, Any]) -> None:
        self.buffer.clear()
        self.buffer.update(lines)
        self.dirty.update(range(self.lines))


class _CastStream(pyte.Stream):
    csi = pyte.Stream.csi | {"S": "scroll_up", "T": "scroll_down", "Z": "back_tab", "b": "repeat"}
    csi |= {"s": "save_cursor", "u": "restore_cursor", "`": "cursor_to_column"}
    events = pyte.Stream.events | set(csi.values())


class _Emulator:
    """Takes a cast's text, and gives cells."""

    def __init__(self, cast: Cast) -> None:
        self._screen = _Screen(*cast.first_size)
        self._stream = _CastStream(self._screen)
        self._stream.use_utf8 = False  # or it would ignore the switch to line drawing
        self._unfinished = ""  # a recorder may cut a sequence in two
        self._rows: dict[int, list[Cell]] = {}
        self._cell = lru_cache(maxsize=8192)(self._convert)
        theme = cast.theme
        own = [int(colour[1:], 16) for colour in theme.palette.split(":")] if theme.palette else []
        sixteen = own + XTERM[len(own) : 16]
        self._inks = {"default": int(theme.fg[1:], 16)}
        self._papers = {"default": int(theme.bg[1:], 16)}
        for hue in range(8):
            self._inks[graphics.FG_ANSI[30 + hue]] = sixteen[hue]
            self._inks[graphics.FG_AIXTERM[90 + hue]] = sixteen[8 + hue]
            self._papers[graphics.BG_ANSI[40 + hue]] = sixteen[hue]
            self._papers[graphics.BG_AIXTERM[100 + hue]] = sixteen[8 + hue]

    def write(self, text: str) -> None:
        text, self._unfinished = self._unfinished + text, ""
        if unfinished := _UNFINISHED.search(text):
            text, self._unfinished = text[: unfinished.start()], unfinished[0]
        text = _COLON_COLOUR.sub(lambda found: re.sub(":+", ";", found[0]), text)
        self._stream.feed(_KNOWN_OR_NOT.sub(r"\1", _TIDYING_UP.sub("\x1b[0m", text)))

    def resize(self, size: Size) -> None:
        """pyte would drop the top rows, even when the rows below the cursor are empty."""
        screen, (columns, rows) = self._screen, size
        screen.set_margins()
        if (excess := screen.cursor.y + 1 - rows) > 0:
            screen.scroll_up(excess)
        for y in range(rows, screen.lines):
            screen.buffer.pop(y, None)
        screen.lines = rows
        screen.resize(rows, columns)
        screen.ensure_hbounds()
        screen.ensure_vbounds()
        screen.dirty.update(range(rows))

    def rows(self) -> Rows:
        screen = self._screen
        for y in screen.dirty:
            line = screen.buffer[y]
            self._rows[y] = [self._cell(line[x]) for x in range(screen.columns)]
        screen.dirty.clear()
        return [self._rows[y] for y in range(screen.lines)]

    def _convert(self, char: Char) -> Cell:
        ink, paper = _colour(char.fg, self._inks), _colour(char.bg, self._papers)
        return char.data, Pen(ink, paper, char.bold, char.reverse)


def _colour(name: str, named: dict[str, int]) -> int:
    return named[name] if name in named else int(name, 16) & 0xFFFFFF


def write_gif(file: BinaryIO, cast: Cast, fps: float, fonts: Fonts) -> float:
    """Write a cast as a GIF, and return its length in seconds."""
    fps = min(fps, MAX_FPS)
    columns, rows = cast.largest_size
    file.write(b"GIF89a" + struct.pack("<HH3B", columns * CELL_WIDTH, rows * CELL_HEIGHT, 0, 0, 0))
    comment = checksums.BLANK.encode()
    file.write(_LOOP_FOR_EVER + b"!\xfe" + bytes([len(comment)]) + comment + b"\0")

    painter = Painter(cast.largest_size, fonts)
    shown: Pixels | None = None
    waiting: Pixels | None = None  # a frame's delay is known only when the next one comes
    start = since = 0
    for seconds, screen in screens(cast, fps):
        # Rounding the clock, and not each delay, keeps the errors from adding up.
        now, pixels = round(seconds * 100), painter.paint(screen)
        if waiting is None:
            waiting, start, since = pixels, now, now
        elif not np.array_equal(pixels, waiting):
            _write_frame(file, shown, waiting, now - since)
            shown, waiting, since = waiting, pixels, now
    assert waiting is not None  # `screens` refuses a cast that shows nothing
    end = max(round(cast.seconds * 100), since + round(100 / fps))
    _write_frame(file, shown, waiting, end - since)
    file.write(b";")
    checksums.fill_in(file)
    return (end - start) / 100


def _write_frame(file: BinaryIO, before: Pixels | None, after: Pixels, delay: int) -> None:
    """Write the rectangle that has changed, with a palette of its own."""
    while delay > _LONGEST_DELAY:
        _write_frame(file, before, after, _LONGEST_DELAY // 2)
        before, delay = after, delay - _LONGEST_DELAY // 2
    changed = np.ones(after.shape, bool) if before is None else before != after
    if not changed.any():
        changed[0, 0] = True  # a frame cannot be empty
    ys, xs = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
    box = np.s_[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1]
    changed = changed[box]
    palette, indices = _with_palette(after[box][changed])
    frame = np.full(changed.shape, len(palette), np.uint8)
    frame[changed] = indices
    image = Image.fromarray(frame)
    image.putpalette(as_channels(palette).tobytes() + bytes(3))
    options = {"transparency": len(palette)} if before is not None else {}
    parts = GifImagePlugin.getdata(
        image,
        (int(xs[0]), int(ys[0])),
        duration=delay * 10,
        disposal=_LEAVE_IN_PLACE,
        include_color_table=True,
        **options,
    )
    file.writelines(parts)
    parts.clear()  # Pillow's list would otherwise live until the next garbage collection


def _with_palette(pixels: Pixels) -> tuple[Pixels, NDArray[np.intp]]:
    """Return a palette and each pixel's index in it. Colours are exact if they all fit."""
    colours, counts = np.unique(pixels, return_counts=True)
    indices = np.searchsorted(colours, pixels)
    if len(colours) <= _MAX_COLOURS:
        return colours, indices
    # Take, again and again, the colour whose absence does the most harm.
    rgb = as_channels(colours).astype(np.int64)
    errors = np.full(len(colours), 3 * 256**2)
    nearest, chosen = np.zeros(len(colours), np.intp), []
    for index in range(_MAX_COLOURS):
        chosen.append(np.argmax(errors * counts))
        distances = ((rgb - rgb[chosen[-1]]) ** 2).sum(axis=1)
        nearest[distances < errors] = index
        errors = np.minimum(errors, distances)
    return colours[chosen], nearest[indices]
