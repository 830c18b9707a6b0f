"""Lines and curves, drawn in dots that are finer than cells."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints
from tui_nn.data.planes import Predictor
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Viewport

ACROSS, DOWN = 2, 4
_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


def edges(regions: Ints | Bools) -> Bools:
    """The dots whose region differs from that of the dot to the right or below."""
    edge = np.zeros(regions.shape, dtype=bool)
    edge[..., :, :-1] = regions[..., :, :-1] != regions[..., :, 1:]
    edge[..., :-1, :] |= regions[..., :-1, :] != regions[..., 1:, :]
    return edge


def braille_cells(dots: Bools) -> list[tuple[int, int, int]]:
    """List (column, row, braille code) for every cell that has a dot."""
    blocks = dots.reshape(len(dots) // DOWN, DOWN, -1, ACROSS)
    codes = np.einsum("rdca,da->rc", blocks, _BITS)
    rows, columns = np.nonzero(codes)
    glyphs = 0x2800 + codes[rows, columns]
    return list(zip(columns.tolist(), rows.tolist(), glyphs.tolist(), strict=True))


def dotted_cells(dots: Bools, theme: Theme, in_ascii: str) -> Iterator[tuple[int, int, str]]:
    """Yield (column, row, glyph) for every cell that has a dot."""
    for column, row, code in braille_cells(dots):
        yield column, row, in_ascii if theme.ascii_only else chr(code)


@cache
def heavier(glyph: str) -> str:
    """Pair each of a cell's dots with the one above or below. Any other glyph stays as it is."""
    if ord(glyph) >> 8 != 0x28:
        return glyph
    dots = (ord(glyph) & _BITS).astype(bool)
    return chr(0x2800 + int(_BITS[dots | dots[[1, 0, 3, 2]]].sum()))


def across(viewport: Viewport) -> Floats:
    """Return a spot for each column of dots, as (dots, 2). Their height means nothing."""
    return viewport.grid(ACROSS, 1)[: viewport.columns * ACROSS]


def answer_dots(predictor: Predictor, viewport: Viewport) -> Bools | None:
    """Trace the answer, on a plane that draws it as a curve."""
    heights = predictor.plane.curve(predictor, across(viewport))
    return None if heights is None else curve_dots(heights, viewport)


def curve_dots(values: Floats, viewport: Viewport) -> Bools:
    """Trace a value for each column of dots, with no gaps where the curve is steep."""
    with np.errstate(all="ignore"):
        depths = ((viewport.top - values) / viewport.cell_height * DOWN).clip(-1e6, 1e6)
    halfway = (depths[:-1] + depths[1:]) / 2
    ends = np.floor([depths, np.r_[depths[0], halfway], np.r_[halfway, depths[-1]]])
    rows = np.arange(viewport.rows * DOWN)[:, None]
    dots: Bools = (ends.min(axis=0) <= rows) & (rows <= ends.max(axis=0))
    return dots


def thickened(dots: Bools) -> Bools:
    """Make a line two dots thick."""
    thick = dots.copy()
    thick[1:] |= dots[:-1]
    thick[:, 1:] |= dots[:, :-1]
    return thick
