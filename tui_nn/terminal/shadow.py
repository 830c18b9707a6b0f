"""A copy of what the terminal shows, so that only the cells that differ need be sent."""

import codecs
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from io import TextIOWrapper
from itertools import compress, count, repeat
from operator import ne
from typing import NamedTuple

from tui_nn.draw.canvas import Cell, Rows
from tui_nn.draw.colours import Depth, channels, nearest_of_16, nearest_of_256

_ASCII = str.maketrans(
    "┬┊─━│┃┤└┌┐┘╭╮╰╯▁▂▃▄▅▆▇█▀▔▊▎▌▐▶◀▲▼●■◆←→↑↓·…×²µ✓✗‖–—‹›−∂√βεΣ’“”",
    '+:--||+++++++++__..oo###-||||><^vo#*<>^v..x2u+x|--<>-dVbeS\'""',
)


class _Coded(NamedTuple):
    """A cell in the terminal's own terms. Two that look the same are equal."""

    glyph: str
    ink: str | None  # None: the ink does not show
    paper: str
    bold: bool
    reverse: bool


_UNKNOWN = _Coded("unknown", None, "", False, False)


class Shadow:
    """Remembers what the terminal shows, and makes the escape codes that update it."""

    def __init__(self, depth: Depth, ascii_only: bool) -> None:
        self._depth, self._ascii_only = depth, ascii_only
        self._code = lru_cache(maxsize=8192)(self._encode_cell)
        self._shown: list[list[_Coded]] = []
        self._sources: Rows = []
        self._pen: _Coded | None = None
        self._cursor: tuple[int, int] | None = None

    def forget(self) -> None:
        """The terminal's content is unknown, as after a resize: all of it will be sent."""
        self._shown, self._sources, self._pen = [], [], None

    def stale_rows(self, wanted: Rows) -> list[int]:
        if len(wanted) != len(self._shown) or (wanted and len(wanted[0]) != len(self._shown[0])):
            self._shown = [[_UNKNOWN] * len(row) for row in wanted]
            self._sources = [[] for _ in wanted]
        return [y for y, row in enumerate(wanted) if row != self._sources[y]]

    def catch_up(self, wanted: Rows, rows: Iterable[int] | None = None, limit: float = 1e9) -> str:
        """Return the text that brings these rows up to date, stopping after `limit` bytes."""
        stale = self.stale_rows(wanted)
        self._cursor = None
        parts, size = [], 0
        for y in stale if rows is None else rows:
            if size >= limit:
                break
            parts.append(self._row(y, wanted[y]))
            self._sources[y] = wanted[y].copy()
            size += len(parts[-1].encode())
        return "".join(parts)

    def _row(self, y: int, wanted: list[Cell]) -> str:
        """Only cells that were drawn differently are encoded, and compared with what is shown."""
        cells, parts, last, changed = self._shown[y], [], None, []
        differs = map(ne, wanted, self._sources[y] or repeat(None))
        for x in compress(count(), differs):
            if (cell := self._code(wanted[x])) != cells[x]:
                cells[x] = cell
                changed.append(x)
        for x in changed:
            if not (cell := cells[x]).glyph:
                continue
            if self._cursor != (x, y):
                parts.append(self._move(x, y, cells))
            if cell is not last:
                parts.append(self._change_pen(last := cell))
            parts.append(cell.glyph)
            # Terminals differ on the last column, and on the width of wide characters.
            self._cursor = (x + 1, y) if x + 1 < len(cells) and cells[x + 1].glyph else None
        return "".join(parts)

    def _move(self, x: int, y: int, cells: list[_Coded]) -> str:
        if self._cursor is None or self._cursor[1] != y:
            return f"\x1b[{y + 1};{x + 1}H"
        skipped = cells[self._cursor[0] : x]
        if len(skipped) < 4 and all(c.glyph == " " and self._fits_pen(c) for c in skipped):
            return " " * len(skipped)
        return f"\x1b[{len(skipped)}C"

    def _fits_pen(self, cell: _Coded) -> bool:
        pen = self._pen
        if pen is None or (cell.paper, cell.reverse) != (pen.paper, pen.reverse):
            return False
        return cell.ink is None or (cell.ink, cell.bold) == (pen.ink, pen.bold)

    def _change_pen(self, cell: _Coded) -> str:
        if self._fits_pen(cell):
            return ""
        pen, codes = self._pen, []
        if pen is None:
            pen, codes = _Coded("", "", "", False, False), ["0"]
        if cell.ink is None:
            cell = cell._replace(ink=pen.ink, bold=pen.bold)
        if cell.bold != pen.bold:
            codes.append("1" if cell.bold else "22")
        if cell.reverse != pen.reverse:
            codes.append("7" if cell.reverse else "27")
        codes += [
            new for new, old in ((cell.ink, pen.ink), (cell.paper, pen.paper)) if new and new != old
        ]
        self._pen = cell
        return f"\x1b[{';'.join(codes)}m"

    def _encode_cell(self, cell: Cell) -> _Coded:
        glyph, pen = cell
        if self._ascii_only and not (glyph and glyph.isascii()):
            glyph = to_ascii(glyph)
        ink, paper = self._colour(pen.ink, 30), self._colour(pen.paper, 40)
        is_text = self._depth is Depth.SIXTEEN and glyph != "▀"
        if is_text and nearest_of_16(pen.ink) == nearest_of_16(pen.paper):
            ink = "97" if paper in ("40", "100", "44") else "30"
        if glyph == " " and not pen.reverse:
            return _Coded(glyph, None, paper, False, False)
        return _Coded(glyph, ink, paper, pen.bold, pen.reverse)

    def _colour(self, colour: int, base: int) -> str:
        match self._depth:
            case Depth.TRUE:
                return "{};2;{};{};{}".format(base + 8, *channels(colour))
            case Depth.INDEXED:
                return f"{base + 8};5;{nearest_of_256(colour)}"
            case Depth.SIXTEEN:
                bright, hue = divmod(nearest_of_16(colour), 8)
                return str(base + 60 * bright + hue)
        return ""


def to_ascii(glyph: str) -> str:
    """Return a glyph's ASCII stand-in, such as e for é, or ? if it has none."""
    base = unicodedata.normalize("NFD", glyph.translate(_ASCII))[:1] or " "
    return base if base.isascii() else "?"


def keep_to_ascii(stream: TextIOWrapper) -> None:
    """From now on, write a stand-in for every other character."""
    codecs.register_error("ascii-stand-ins", _stand_ins)
    stream.reconfigure(encoding="ascii", errors="ascii-stand-ins")


def _stand_ins(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(to_ascii, error.object[error.start : error.end])), error.end
