"""With one input, whatever a network computes is a curve: the input across, the value up."""

import numpy as np

from tui_nn.arrays import Bools, Floats
from tui_nn.data.planes import plane_of
from tui_nn.data.points import Predictor
from tui_nn.draw import lines
from tui_nn.draw.canvas import Pen, Rows
from tui_nn.draw.look import Look
from tui_nn.draw.viewport import Viewport


def across(viewport: Viewport) -> Floats:
    """Return a spot for each column of dots, as (dots, 2). Their height means nothing."""
    return viewport.grid(lines.ACROSS, 1)[: viewport.columns * lines.ACROSS]


def answer_dots(predictor: Predictor, viewport: Viewport) -> Bools | None:
    """Trace the answer, on a plane that draws it as a curve."""
    heights = plane_of(predictor.data).curve(predictor, across(viewport))
    return None if heights is None else curve_dots(heights, viewport)


def curve_dots(values: Floats, viewport: Viewport) -> Bools:
    """Trace a value for each column of dots, with no gaps where the curve is steep."""
    with np.errstate(all="ignore"):
        depths = ((viewport.top - values) / viewport.cell_height * lines.DOWN).clip(-1e6, 1e6)
    halfway = (depths[:-1] + depths[1:]) / 2
    ends = np.floor([depths, np.r_[depths[0], halfway], np.r_[halfway, depths[-1]]])
    rows = np.arange(viewport.rows * lines.DOWN)[:, None]
    dots: Bools = (ends.min(axis=0) <= rows) & (rows <= ends.max(axis=0))
    return dots


def draw_curve(rows: Rows, dots: Bools, look: Look, colour: int = 1) -> None:
    """Draw in a class's colour. The cells are tinted, so the curve shows through any points."""
    palette = look.palette
    tint = palette.shades[colour * palette.levels + max(1, palette.levels // 3)]
    for column, row, glyph in lines.dotted_cells(dots, look, "*"):
        rows[row][column] = glyph, Pen(palette.marks[colour], tint, bold=True)
