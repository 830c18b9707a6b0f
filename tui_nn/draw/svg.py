"""Pictures as SVG files: a whole screen of cells, or the plane by itself."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby

import numpy as np

from tui_nn import checksums
from tui_nn.data.planes import plane_of
from tui_nn.data.points import Predictor
from tui_nn.draw import curves, shading
from tui_nn.draw.canvas import Pen, Rows, shorten
from tui_nn.draw.colours import Depth
from tui_nn.draw.look import WHITE, Look
from tui_nn.draw.viewport import Camera, ticks
from tui_nn.text import plain

CELL_WIDTH, CELL_HEIGHT = 10, 20
_FONT = "DejaVu Sans Mono, Menlo, Consolas, monospace"


def screen_svg(rows: Rows) -> str:
    """Blocks and braille are drawn as shapes, so that they look the same in every font."""
    papers: list[str] = []
    inks: list[str] = []
    for y, row in enumerate(rows):
        top, x = y * CELL_HEIGHT, 0
        for paper, cells in groupby(row, lambda cell: _shown(cell[1])[1]):
            width = CELL_WIDTH * len(list(cells))
            papers.append(_rect(x, top, width, CELL_HEIGHT, paper))
            x += width
        for column, (glyph, pen) in enumerate(row):
            if glyph.strip():
                inks += _glyph(glyph, pen, column * CELL_WIDTH, top)
    return _document(len(rows[0]) * CELL_WIDTH, len(rows) * CELL_HEIGHT, 16, [*papers, *inks])


def _shown(pen: Pen) -> tuple[int, int]:
    return (pen.paper, pen.ink) if pen.reverse else (pen.ink, pen.paper)


def _glyph(glyph: str, pen: Pen, x: int, y: int) -> Iterator[str]:
    ink, code = _shown(pen)[0], ord(glyph[0])
    if glyph == "▀":
        yield _rect(x, y, CELL_WIDTH, CELL_HEIGHT / 2, ink)
    elif "▁" <= glyph <= "█":
        height = CELL_HEIGHT * (code - ord("▀")) / 8
        yield _rect(x, y + CELL_HEIGHT - height, CELL_WIDTH, height, ink)
    elif 0x2800 <= code <= 0x28FF:
        places = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
        for bit, (across, down) in enumerate(places):
            if code >> bit & 1:
                yield _rect(x + 1 + 5 * across, y + 1 + 5 * down, 3, 3, ink)
    else:
        yield _text(x, y + 15, glyph, ink, ' font-weight="bold"' if pen.bold else "")


def plane_svg(model: Predictor) -> str:
    """Draw the prediction, a legend and the points. Test points are hollow, wrong ones ringed."""
    data, plane, look = model.data, plane_of(model.data), Look(Depth.TRUE)
    palette, pixel, left, top, ink = look.palette, 3, 80, 20, 0x333333
    view = Camera.on(data).viewport(240, 90)
    width, height = view.columns * pixel, 2 * view.rows * pixel

    def place(x: float, y: float) -> tuple[float, float]:
        across, down = (x - view.left) / view.cell_width, 2 * (view.top - y) / view.cell_height
        return round(left + across * pixel, 1), round(top + down * pixel + 4, 1)

    parts = [_rect(0, 0, width + 300, height + 80, WHITE)]
    shades = shading.shade(*shading.verdicts(model, view.grid()), palette.levels)
    if not plane.is_shaded:
        shades[:] = 0
    for row, line in enumerate(shades.reshape(2 * view.rows, -1).tolist()):
        x = left
        for shade, pixels in groupby(line):
            length = pixel * len(list(pixels))
            parts.append(_rect(x, top + row * pixel, length, pixel, palette.shades[shade]))
            x += length

    middle, end = ' text-anchor="middle"', ' text-anchor="end"'
    if not plane.is_shaded:
        xy = curves.across(view)
        heights = model.predict(plane.lift(xy)).clip(
            view.top - view.rows * view.cell_height, view.top
        )
        corners = [place(x, y) for x, y in zip(xy[:, 0], heights, strict=True)]
        parts.append(_polyline([(x, y - 4) for x, y in corners], palette.strongest(1)))
        classes, wrong, names = np.zeros(len(data), np.int64), np.zeros(len(data), bool), []
    elif data.is_regression:
        classes = (shading.centred(data, data.labels) > 0).astype(np.int64)
        wrong, names = np.zeros(len(data), dtype=bool), ["low", "high"]
    else:
        classes, names = data.class_indices, list(data.classes)
        wrong = model.predict(data.rows) != data.labels
    for i in np.flatnonzero(view.flat_cells_of(plane.spots) >= 0).tolist():
        across, down = place(*plane.spots[i])
        if wrong[i]:
            parts.append(_ring(across, down - 4, palette.alarm))
        mark = look.mark(classes[i], data.test[i])
        parts.append(_text(across, down, mark, palette.marks[classes[i]], middle))

    for tick in ticks(view.left, view.left + view.columns * view.cell_width, 8):
        parts.append(_text(place(tick, 0)[0], top + height + 18, f"{tick:.10g}", ink, middle))
    for tick in ticks(view.top - view.rows * view.cell_height, view.top, 8):
        parts.append(_text(left - 6, place(0, tick)[1], f"{tick:.10g}", ink, end))
    parts.append(_text(left + width / 2, top + height + 42, plane.names[0], ink, middle))
    turned = f'{middle} transform="rotate(-90 16 {top + height / 2:g})"'
    parts.append(_text(16, top + height / 2, plane.names[1], ink, turned))
    for index, name in enumerate(names):
        x, y = left + width + 16, top + 24 * index
        parts.append(_rect(x, y, 20, 20, palette.strongest(index)))
        parts.append(_text(x + 10, y + 14, look.mark(index), palette.marks[index], middle))
        parts.append(_text(x + 28, y + 14, shorten(name, 22), ink))
    return _document(width + 300, height + 80, 12, parts)


def _document(width: int, height: int, font_size: int, parts: Iterable[str]) -> str:
    return (
        f'<svg class="tui-nn" xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width}" height="{height}" font-family="{_FONT}" font-size="{font_size}" '
        f'shape-rendering="crispEdges">\n<!-- {checksums.BLANK} -->\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def _rect(x: float, y: float, width: float, height: float, colour: int) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="#{colour:06x}"/>'


def _ring(x: float, y: float, colour: int) -> str:
    style = f'fill="none" stroke="#{colour:06x}" shape-rendering="auto"'
    return f'<circle cx="{x:g}" cy="{y:g}" r="6.5" {style}/>'


def _polyline(corners: list[tuple[float, float]], colour: int) -> str:
    points = " ".join(f"{x:g},{y:g}" for x, y in corners)
    style = f'fill="none" stroke="#{colour:06x}" stroke-width="3" shape-rendering="auto"'
    return f'<polyline points="{points}" {style}/>'


def _text(x: float, y: float, text: str, colour: int, attributes: str = "") -> str:
    return (
        f'<text x="{x:g}" y="{y:g}" fill="#{colour:06x}"{attributes}>{escape(plain(text))}</text>'
    )
