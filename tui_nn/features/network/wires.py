"""Wires between two layers, and the grid of weights that replaces them between wide layers."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise, product

import numpy as np

from tui_nn.app.panels.parts import window
from tui_nn.arrays import Floats
from tui_nn.draw.canvas import Canvas, Pen, Rows
from tui_nn.draw.colours import XTERM, Depth, blend
from tui_nn.draw.palettes import WIRES
from tui_nn.draw.theme import Theme
from tui_nn.features.network import wires
from tui_nn.features.network.layout import Block
from tui_nn.runs.neurons import Unit

STRENGTHS = (0.1, 0.3, 0.6)  # the least share of the largest weight, for each step of strength
_SIDES = {(-1, 0): 1, (1, 0): 2, (0, -1): 4, (0, 1): 8}
# Each is indexed by the sum of the sides that a cell's lines touch.
_THIN, _THICK = " ───│╯╰┴│╮╭┬│┤├┼", " ━━━┃┛┗┻┃┓┏┳┃┫┣╋"
_THIN_ASCII, _THICK_ASCII = " ---|+++|+++|+++", " ===############"


def draw_wires(
    canvas: Canvas,
    ends: Iterable[tuple[int, int]],
    trunk: int,
    theme: Theme,
    pen: Pen,
    is_thick: bool = False,
) -> None:
    """Join rows of the left edge to rows of the right edge. All turn in the column `trunk`."""
    sides: dict[tuple[int, int], int] = defaultdict(int)
    for left, right in ends:
        step = 1 if right > left else -1
        path = [(x, left) for x in range(-1, trunk)]
        path += [(trunk, y) for y in range(left, right, step)]
        path += [(x, right) for x in range(trunk, canvas.width + 1)]
        for (x, y), (next_x, next_y) in pairwise(path):
            sides[x, y] |= _SIDES[next_x - x, next_y - y]
            sides[next_x, next_y] |= _SIDES[x - next_x, y - next_y]
    thin, thick = (_THIN_ASCII, _THICK_ASCII) if theme.ascii_only else (_THIN, _THICK)
    for (x, y), touched in sides.items():
        canvas.text(x, y, (thick if is_thick else thin)[touched], pen)


def strength_of(share: float) -> int:
    """Grade a weight's share of the largest from 0, next to nothing, to 3."""
    return sum(abs(share) > least for least in STRENGTHS)


def weight_stroke(share: float, length: int, theme: Theme) -> tuple[str, Pen]:
    """A weight's stretch of wire is blue if negative, amber if positive, and thick if large."""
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
    colours = {grade: _colour(grade, theme) for grade in range(-3, 4)}
    rows = [[colours[grade] for grade in row] for row in grades.tolist()]
    if is_large or not has_half_rows(theme):
        return [[(" ", Pen(colour, colour)) for colour in row] for row in rows]
    rows.append([theme.text.paper] * len(rows[0]))  # for under an odd last row
    return [
        [("▀", Pen(*pair)) for pair in zip(upper, lower, strict=True)]
        for upper, lower in zip(rows[0::2], rows[1::2], strict=False)
    ]


def _colour(grade: int, theme: Theme) -> int:
    if theme.depth is Depth.SIXTEEN:
        return theme.class_pen(int(grade > 0)).ink if abs(grade) > 1 else theme.faint.ink
    if grade == 0:
        return blend(theme.text.paper, theme.text.ink, 0.13)
    return XTERM[WIRES[theme.is_dark][grade > 0][abs(grade) - 1]]


LEAST_GRID = 10  # columns


def has_grid(left: Block, right: Block) -> bool:
    return left.is_wide and right.is_wide and right.left - left.left - left.width >= LEAST_GRID


def draw_wiring(
    canvas: Canvas, left: Block, right: Block, weights: Floats, chosen: Unit, theme: Theme
) -> None:
    """weights[j, i] joins unit i on the left to unit j on the right."""
    trunk = canvas.width // 2
    if canvas.width > 5 and chosen.column in (left.column, right.column):
        trunk = 2 if chosen.column == left.column else canvas.width - 3
    # All wires share the trunk, so each row needs drawing only once.
    starts, ends = _wire_rows(left), _wire_rows(right)
    every = [*product(starts, ends[:1]), *product(starts[:1], ends)]
    wires.draw_wires(canvas, every, trunk, theme, theme.faint)
    if chosen.column == right.column:
        lit = product(starts, [right.wire_row(chosen.row)])
        wires.draw_wires(canvas, lit, trunk, theme, theme.strong, not theme.has_colour)
        _draw_branches(canvas.part(width=trunk), left, weights[chosen.row], theme)
    elif chosen.column == left.column:
        lit = product([left.wire_row(chosen.row)], ends)
        wires.draw_wires(canvas, lit, trunk, theme, theme.strong, not theme.has_colour)
        _draw_branches(canvas.part(trunk + 1), right, weights[:, chosen.row], theme)


def _wire_rows(block: Block) -> list[int]:
    return [block.wire_row(row) for row in block.shown[:: block.across]]


def _draw_branches(canvas: Canvas, block: Block, weights: Floats, theme: Theme) -> None:
    """Colour the chosen neuron's wire to each unit, and write its weight on it."""
    if block.is_wide:  # A branch serves a whole row, so each weight is beside its unit's name.
        return
    shares = wires.shares_of(weights)
    for row in block.shown:
        stroke, pen = wires.weight_stroke(shares[row], canvas.width, theme)
        number = f"{weights[row]:+.2f}"
        if len(number) + 3 <= canvas.width:  # Without a space, a minus looks like more wire.
            number = f" {number} "
        if not theme.has_colour and len(number) <= canvas.width:  # The number has the sign.
            stroke = ("=" if theme.ascii_only else "━") * canvas.width
        canvas.text(0, block.wire_row(row), stroke, pen)
        if len(number) <= canvas.width:
            canvas.text((canvas.width - len(number) + 1) // 2, block.wire_row(row), number, pen)


def draw_grid(canvas: Canvas, column: int, weights: Floats, chosen: Unit, theme: Theme) -> None:
    """Arrows point at the chosen neuron's weights: a row going in, or a column coming out."""
    width, height = canvas.width - 4, canvas.height - 6
    is_large = 2 * weights.shape[1] <= width and len(weights) <= height
    per_row = 2 if wires.has_half_rows(theme) and not is_large else 1
    receiver = chosen.row if chosen.column == column + 1 else 0
    source = chosen.row if chosen.column == column else 0
    rows = window(len(weights), receiver, min(per_row * height, 32))
    columns = window(weights.shape[1], source, width)
    shares = wires.shares_of(weights)[rows.start : rows.stop, columns.start : columns.stop]
    grid = wires.weight_grid(shares, theme, is_large)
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
