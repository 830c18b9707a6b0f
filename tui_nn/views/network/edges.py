"""The edges between two layers: a curve for each weight, blue or amber, and thick if large."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.draw import lines
from tui_nn.draw.canvas import Canvas, Pen, Rows, Size
from tui_nn.draw.colours import Depth
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Viewport
from tui_nn.runs.neurons import Unit
from tui_nn.views.network.layout import Block
from tui_nn.views.network.weights import colour_of, shares_of, strength_of

MOST_BETWEEN_GRIDS = 8
FEW, ROOMY = 16, 8  # so few edges, in a gap of so many columns, can be thicker


class Edge(NamedTuple):
    """Its ends are heights, in rows."""

    strength: int  # from 0, next to nothing, to 3
    start: float
    end: float
    is_positive: bool  # last, so that in sorting neither sign comes out on top


def draw_edges(
    canvas: Canvas, left: Block, right: Block, weights: Floats, chosen: Unit | None, theme: Theme
) -> None:
    """weights[j, i] joins unit i on the left to unit j on the right.

    A row of a grid has one edge to each neighbour, for its largest weight. The strong edges lie on
    top of the weak, and those of the chosen unit on top of all.
    """
    shares, found = shares_of(weights), []
    for sources, targets in product(_rows_of(left), _rows_of(right)):
        joining = shares[targets.start : targets.stop, sources.start : sources.stop]
        if share := float(joining.flat[np.abs(joining).argmax()]):
            is_chosen = chosen in (Unit(left.column, sources[0]), Unit(right.column, targets[0]))
            heights = left.middle(sources[0]), right.middle(targets[0])
            found.append((abs(share), is_chosen, Edge(strength_of(share), *heights, share > 0)))
    if left.is_grid and right.is_grid:
        found = sorted(found)[-MOST_BETWEEN_GRIDS:]
    in_order = sorted((is_chosen, edge) for _, is_chosen, edge in found)
    canvas.paste(_painted(tuple(edge for _, edge in in_order), canvas.size, theme))


def draw_links(
    canvas: Canvas, ends: Iterable[tuple[int, int]], pen: Pen, theme: Theme, is_thick: bool = False
) -> None:
    """Join rows of the left side to rows of the right with edges that stand for no number."""
    codes: dict[tuple[int, int], int] = defaultdict(int)
    thickness, in_ascii = (2, "#") if is_thick else (1, ".")
    for start, end in ends:
        for x, y, code in _path(start + 0.4, end + 0.4, canvas.size, thickness, not is_thick):
            codes[x, y] |= code
    for (x, y), code in codes.items():
        canvas.put(x, y, [(in_ascii if theme.ascii_only else chr(code), pen)])


def _rows_of(block: Block) -> list[range]:
    return [block.shown[at : at + block.across] for at in range(0, len(block.shown), block.across)]


@lru_cache(maxsize=32)
def _painted(edges: tuple[Edge, ...], size: Size, theme: Theme) -> Rows:
    """A cell has one colour, so an edge passes over those of the other sign, and joins its own."""
    canvas = Canvas(*size, theme.text)
    thickness = (1, 1, 2, 3) if len(edges) <= FEW and canvas.width >= ROOMY else (1, 1, 1, 2)
    drawn: dict[tuple[int, int], tuple[bool, int]] = {}
    for edge in edges:
        pen, plain = _pen(edge, theme), _plain_glyph(edge, theme)
        dots = 1 if plain else thickness[edge.strength]
        for x, y, code in _path(edge.start, edge.end, size, dots, is_dotted=not edge.strength):
            sign, earlier = drawn.get((x, y), (edge.is_positive, 0))
            drawn[x, y] = edge.is_positive, code | earlier if sign == edge.is_positive else code
            canvas.put(x, y, [(plain or chr(drawn[x, y][1]), pen)])
    return canvas.rows


@lru_cache(maxsize=2048)
def _path(
    start: float, end: float, size: Size, thickness: int, is_dotted: bool
) -> list[tuple[int, int, int]]:
    """List the cells of an S-shaped curve, each with the code of its braille dots."""
    along = np.linspace(0, 1, lines.ACROSS * size[0])
    depths = start + (end - start) * (along + along**2 * (3 - 2 * along)) / 2
    dots = lines.curve_dots(0.01 - depths, Viewport(0, 0, 1, 1, *size))
    if is_dotted:
        down, across = np.nonzero(dots)
        dots[down[(down + across) % 3 > 0], across[(down + across) % 3 > 0]] = False
    if thickness > 1:
        dots[1:] |= dots[:-1].copy()
    if thickness > 2:
        dots[:-1] |= dots[1:].copy()
    return lines.braille_cells(dots)


def _pen(edge: Edge, theme: Theme) -> Pen:
    if theme.depth in (Depth.SIXTEEN, Depth.NONE):
        return theme.class_pen(edge.is_positive)._replace(bold=edge.strength > 1)
    grade = max(edge.strength, 1)
    return theme.text._replace(ink=colour_of(grade if edge.is_positive else -grade, theme))


def _plain_glyph(edge: Edge, theme: Theme) -> str:
    """Without colour the glyph has to give the sign, and without braille the size."""
    if not theme.has_colour:
        if not edge.strength:
            return "."
        return "+" if edge.is_positive else "-"
    return ".:*#"[edge.strength] if theme.ascii_only else ""
