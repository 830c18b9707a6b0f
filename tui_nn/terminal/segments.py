"""Between our cells and Textual's styled segments."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from tui_nn.draw.canvas import Cell, Pen, glyphs
from tui_nn.draw.colours import channels, pack

_glyph, _pen = itemgetter(0), itemgetter(1)


def to_strip(cells: list[Cell]) -> Strip:
    runs = groupby(cells, _pen)
    return Strip([Segment("".join(map(_glyph, run)), _style(pen)) for pen, run in runs], len(cells))


def to_cells(segments: Iterable[Segment], width: int) -> list[Cell]:
    """Exactly `width` of them."""
    cells: list[Cell] = []
    for text, style, _ in segments:
        cells += _segment_cells(text, style)
    return cells[:width] + [(" ", _pen_of(None))] * (width - len(cells))


@lru_cache(maxsize=8192)
def _segment_cells(text: str, style: Style | None) -> list[Cell]:
    pen = _pen_of(style)
    return [(glyph if glyph.isprintable() else " ", pen) for glyph in glyphs(text)]


@lru_cache(maxsize=4096)
def _style(pen: Pen) -> Style:
    ink, paper = (Color.from_rgb(*channels(colour)) for colour in (pen.ink, pen.paper))
    return Style(color=ink, bgcolor=paper, bold=pen.bold, reverse=pen.reverse)


@lru_cache(maxsize=4096)
def _pen_of(style: Style | None) -> Pen:
    style = style or Style.null()
    ink = pack(*style.color.get_truecolor()) if style.color else 0xFFFFFF
    paper = pack(*style.bgcolor.get_truecolor(foreground=False)) if style.bgcolor else 0
    return Pen(ink, paper, bool(style.bold), bool(style.reverse))
