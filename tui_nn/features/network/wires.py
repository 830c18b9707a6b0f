"""Wires between two layers, and the grid of weights that replaces them between wide layers."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.draw.canvas import Canvas, Pen, Rows
from tui_nn.draw.colours import XTERM, Depth, blend
from tui_nn.draw.palettes import WIRES
from tui_nn.draw.theme import Theme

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
