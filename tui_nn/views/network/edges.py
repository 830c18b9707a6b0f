"""How weights look: as curves between two layers, as a grid between wide ones, and as bars.

Each is blue or amber by its sign, and thicker the larger it is.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from tui_nn.app.panels.lists import (
    window,
)
from tui_nn.arrays import Floats
from tui_nn.draw import lines
from tui_nn.draw.canvas import Canvas, Pen, Rows, Size
from tui_nn.draw.colours import WIRES, XTERM, Depth, blend
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Viewport
from tui_nn.runs.neurons import Unit
from tui_nn.views.network.layout import Block

STRENGTHS = (0.1, 0.3, 0.6)  # the least share of the largest weight, for each step of strength
LEAST_GRID = 10  # columns
MOST_BETWEEN_GRIDS, MOST_IN_PASSING = 8, 4
FEW, ROOMY = 16, 8  # so few edges, in a gap of so many columns, can be thicker


def strength_of(share: float) -> int:
    """Grade a weight's share of the largest from 0, next to nothing, to 3."""
    return sum(abs(share) > least for least in STRENGTHS)


def weight_stroke(share: float, length: int, theme: Theme) -> tuple[str, Pen]:
    """A weight's bar is blue if negative, amber if positive, and thick if large."""
    is_large = strength_of(share) > 1
    if not theme.has_colour:
        glyph = "+" if share > 0 else "-"
    elif theme.ascii_only:
        glyph = "=" if is_large else "-"
    else:
        glyph = "━" if is_large else "─"
    pen = theme.class_pen(int(share > 0)) if share else theme.faint
    return glyph * length, pen._replace(bold=is_large and not theme.has_colour)


def shares_of(weights: Floats) -> Floats:
    """Divide weights by the largest of them. One that has diverged counts as zero."""
    weights = np.where(np.isfinite(weights), weights, 0.0)
    return np.asarray(weights / (np.abs(weights).max() or 1.0))


def has_half_rows(theme: Theme) -> bool:
    """Say whether a cell can show two weights, one above the other."""
    return theme.has_colour and not theme.ascii_only


def weight_grid(shares: Floats, theme: Theme, is_large: bool) -> Rows:
    """Draw a square for each weight: two cells if large, and otherwise half of one."""
    if is_large:
        shares = np.repeat(shares, 2, axis=1)
    if not theme.has_colour:
        signs = np.where(np.abs(shares) > STRENGTHS[1], np.where(shares > 0, "+", "-"), ".")
        return [[(sign, theme.text) for sign in row] for row in signs.tolist()]
    grades = np.sign(shares).astype(int) * np.searchsorted(STRENGTHS, np.abs(shares))
    colours = {grade: colour_of(grade, theme) for grade in range(-3, 4)}
    rows = [[colours[grade] for grade in row] for row in grades.tolist()]
    if is_large or not has_half_rows(theme):
        return [[(" ", Pen(colour, colour)) for colour in row] for row in rows]
    rows.append([theme.text.paper] * len(rows[0]))  # for under an odd last row
    return [
        [("▀", Pen(*pair)) for pair in zip(upper, lower, strict=True)]
        for upper, lower in zip(rows[0::2], rows[1::2], strict=False)
    ]


def colour_of(grade: int, theme: Theme) -> int:
    if theme.depth is Depth.SIXTEEN:
        return theme.class_pen(int(grade > 0)).ink if abs(grade) > 1 else theme.faint.ink
    if grade == 0:
        return blend(theme.text.paper, theme.text.ink, 0.13)
    blues, ambers = WIRES[theme.is_dark]
    return XTERM[(ambers if grade > 0 else blues)[abs(grade) - 1]]


def has_grid(left: Block, right: Block) -> bool:
    return left.is_grid and right.is_grid and right.left - left.left - left.width >= LEAST_GRID


def draw_grid(
    canvas: Canvas, column: int, weights: Floats, chosen: Unit | None, theme: Theme
) -> None:
    """Arrows point at the chosen neuron's weights: a row going in, or a column coming out."""
    chosen = chosen or Unit(-1, 0)
    width, height = canvas.width - 4, canvas.height - 6
    is_large = 2 * weights.shape[1] <= width and len(weights) <= height
    per_row = 2 if has_half_rows(theme) and not is_large else 1
    receiver = chosen.row if chosen.column == column + 1 else 0
    source = chosen.row if chosen.column == column else 0
    rows = window(len(weights), receiver, min(per_row * height, 32))
    columns = window(weights.shape[1], source, width)
    shares = shares_of(weights)[rows.start : rows.stop, columns.start : columns.stop]
    grid = weight_grid(shares, theme, is_large)
    x, y = (canvas.width - len(grid[0])) // 2, (canvas.height - len(grid)) // 2
    canvas.paste(grid, x, y)
    canvas.text(x, y - 1, "weights", theme.muted)
    if shares.shape != weights.shape:
        canvas.text(x, y + len(grid) + 1, "in part", theme.muted)
    if chosen.column == column + 1:
        canvas.text(x + len(grid[0]), y + rows.index(receiver) // per_row, "◀", theme.strong)
    elif chosen.column == column:
        place = columns.index(source) * len(grid[0]) // len(columns)
        canvas.text(x + place, y + len(grid), "↑", theme.strong)


class Edge(NamedTuple):
    """Its ends are heights, in rows."""

    strength: int  # from 0, next to nothing, to 3
    start: float
    end: float
    is_positive: bool  # last, so that in sorting neither sign comes out on top


def draw_edges(
    canvas: Canvas,
    left: Block,
    right: Block,
    weights: Floats,
    chosen: Unit | None,
    theme: Theme,
    is_sparse: bool,
) -> None:
    """weights[j, i] joins unit i on the left to unit j on the right.

    A row of a grid has one edge to each neighbour, for its largest weight. The strong edges lie on
    top of the weak, and those of the chosen unit on top of all. A sparse diagram has only the
    chosen unit's edges or, between other layers, the strongest few.
    """
    is_own = np.zeros(weights.shape, bool)
    if chosen and chosen.column == right.column:
        is_own[chosen.row] = True
    elif chosen and chosen.column == left.column:
        is_own[:, chosen.row] = True
    shares, found = shares_of(weights * is_own if is_sparse and is_own.any() else weights), []
    for sources, targets in product(_rows_of(left), _rows_of(right)):
        joining = shares[targets.start : targets.stop, sources.start : sources.stop]
        if share := float(joining.flat[np.abs(joining).argmax()]):
            is_chosen = chosen in (Unit(left.column, sources[0]), Unit(right.column, targets[0]))
            heights = left.middle(sources[0]), right.middle(targets[0])
            found.append((abs(share), is_chosen, Edge(strength_of(share), *heights, share > 0)))
    if is_sparse and not is_own.any():
        found = sorted(found)[-MOST_IN_PASSING:]
    elif is_sparse or (left.is_grid and right.is_grid):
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
    if block.order:
        return [range(unit, unit + 1) for unit in block.units]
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
