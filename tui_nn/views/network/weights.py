"""How a weight's sign and size look, as a bar and in the grid between two wide layers."""

import numpy as np

from tui_nn.app.panels.lists import (
    window,
)
from tui_nn.arrays import Floats
from tui_nn.draw.canvas import Canvas, Pen, Rows
from tui_nn.draw.colours import XTERM, Depth, blend
from tui_nn.draw.palettes import WIRES
from tui_nn.draw.theme import Theme
from tui_nn.runs.neurons import Unit
from tui_nn.views.network.layout import Block

STRENGTHS = (0.1, 0.3, 0.6)  # the least share of the largest weight, for each step of strength
LEAST_GRID = 10  # columns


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
