"""A screen of cells as an SVG file, and the shapes that any SVG picture is made of."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby

from tui_nn import checksums
from tui_nn.draw.canvas import Pen, Rows
from tui_nn.text import plain

CELL_WIDTH, CELL_HEIGHT = 10, 20
MIDDLE, END = ' text-anchor="middle"', ' text-anchor="end"'
_FONT = "DejaVu Sans Mono, Menlo, Consolas, monospace"


def screen_svg(rows: Rows) -> str:
    """Blocks and braille are drawn as shapes, so that they look the same in every font."""
    papers: list[str] = []
    inks: list[str] = []
    for y, row in enumerate(rows):
        top, x = y * CELL_HEIGHT, 0
        for paper, cells in groupby(row, lambda cell: _shown(cell[1])[1]):
            width = CELL_WIDTH * len(list(cells))
            papers.append(rect(x, top, width, CELL_HEIGHT, paper))
            x += width
        for column, (glyph, pen) in enumerate(row):
            if glyph.strip():
                inks += _glyph(glyph, pen, column * CELL_WIDTH, top)
    return document(len(rows[0]) * CELL_WIDTH, len(rows) * CELL_HEIGHT, 16, [*papers, *inks])


def _shown(pen: Pen) -> tuple[int, int]:
    return (pen.paper, pen.ink) if pen.reverse else (pen.ink, pen.paper)


def _glyph(glyph: str, pen: Pen, x: int, y: int) -> Iterator[str]:
    ink, code = _shown(pen)[0], ord(glyph[0])
    if glyph == "▀":
        yield rect(x, y, CELL_WIDTH, CELL_HEIGHT / 2, ink)
    elif "▁" <= glyph <= "█":
        height = CELL_HEIGHT * (code - ord("▀")) / 8
        yield rect(x, y + CELL_HEIGHT - height, CELL_WIDTH, height, ink)
    elif 0x2800 <= code <= 0x28FF:
        places = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
        for bit, (across, down) in enumerate(places):
            if code >> bit & 1:
                yield rect(x + 1 + 5 * across, y + 1 + 5 * down, 3, 3, ink)
    else:
        yield text(x, y + 15, glyph, ink, ' font-weight="bold"' if pen.bold else "")


def document(width: int, height: int, font_size: int, parts: Iterable[str]) -> str:
    return (
        f'<svg class="tui-nn" xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width}" height="{height}" font-family="{_FONT}" font-size="{font_size}" '
        f'shape-rendering="crispEdges">\n<!-- {checksums.BLANK} -->\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def rect(x: float, y: float, width: float, height: float, colour: int) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="#{colour:06x}"/>'


def ring(x: float, y: float, colour: int) -> str:
    style = f'fill="none" stroke="#{colour:06x}" shape-rendering="auto"'
    return f'<circle cx="{x:g}" cy="{y:g}" r="6.5" {style}/>'


def dot(x: float, y: float, colour: int) -> str:
    style = f'fill="#{colour:06x}" fill-opacity="0.45" shape-rendering="auto"'
    return f'<circle cx="{x:g}" cy="{y:g}" r="2.5" {style}/>'


def polyline(corners: list[tuple[float, float]], colour: int, width: int = 3) -> str:
    points = " ".join(f"{x:g},{y:g}" for x, y in corners)
    style = f'fill="none" stroke="#{colour:06x}" stroke-width="{width}" shape-rendering="auto"'
    return f'<polyline points="{points}" {style}/>'


def turned(degrees: int, x: float, y: float) -> str:
    return f' transform="rotate({degrees} {x:g} {y:g})"'


def text(x: float, y: float, text: str, colour: int, attributes: str = "") -> str:
    return (
        f'<text x="{x:g}" y="{y:g}" fill="#{colour:06x}"{attributes}>{escape(plain(text))}</text>'
    )
