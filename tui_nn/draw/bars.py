"""Bars that stand on zero, as in a sparkline or a histogram."""

import math
from collections.abc import Sequence

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.draw.canvas import Canvas, Pen

EIGHTHS = " ▁▂▃▄▅▆▇█"
_ROUND = (1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 4, 5, 6, 7, 8, 10)


def round_top(highest: float) -> float:
    """Find a round number a little above this one, so that a scale seldom has to change."""
    highest = min(max(highest, 1e-9), 1e99)
    power = 10.0 ** math.floor(math.log10(highest))
    tops = (float(f"{digits * power:.2g}") for digits in _ROUND)
    return next(top for top in tops if top >= highest)


def draw_bars(canvas: Canvas, shares: Floats, pens: Sequence[Pen]) -> None:
    """Give each column a bar of this share of the height. The pens run from the bottom up."""
    eighths = np.rint(shares.clip(0, 1) * 8 * canvas.height).astype(int)
    eighths[(eighths == 0) & (shares > 0)] = 1  # only zero has no bar
    for level in range(canvas.height):
        pen = pens[level * len(pens) // canvas.height]
        cells = [(glyph, pen) for glyph in EIGHTHS]
        row = [cells[filled] for filled in (eighths - 8 * level).clip(0, 8).tolist()]
        canvas.put(0, canvas.height - 1 - level, row)
