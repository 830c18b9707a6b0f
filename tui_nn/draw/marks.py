"""The points on a plane. Each has its class's colour, and its glyph unless it is a mistake."""

from functools import lru_cache

import numpy as np

from tui_nn.arrays import Bools, Ints
from tui_nn.data.dataset import MAX_CLASSES, Dataset, cached_until_edit
from tui_nn.data.planes import plane_of
from tui_nn.draw import shading
from tui_nn.draw.canvas import Cell, Pen
from tui_nn.draw.colours import ASCII_MISTAKE, MISTAKE, Depth
from tui_nn.draw.theme import BLACK, Theme


@lru_cache(maxsize=4096)  # thousands of points share a handful of looks
def plain(theme: Theme, class_index: int, paper: int, is_test: bool, is_small: bool) -> Cell:
    """A point that is not a mistake: its class's mark, or a dot in a crowded picture."""
    palette = theme.palette
    ink = palette.marks[class_index]
    if theme.depth is Depth.SIXTEEN and paper == palette.shades[0] and ink != BLACK:
        ink = palette.strongest(class_index)  # white would vanish
    training_dot, test_dot = "o." if theme.ascii_only else "•◦"
    dot = test_dot if is_test else training_dot
    glyph = dot if is_small else theme.mark(class_index, is_test)
    return glyph, Pen(ink, paper, bold=not theme.has_colour)


@lru_cache(maxsize=4096)
def mistake(theme: Theme, class_index: int, paper: int) -> Cell:
    """With sixteen colours or none, a class's ink cannot be read on every other's shading."""
    glyph = ASCII_MISTAKE if theme.ascii_only else MISTAKE
    if theme.depth in (Depth.SIXTEEN, Depth.NONE):
        return glyph, theme.wrong
    return glyph, Pen(theme.palette.marks[class_index], paper, bold=True)


def marked(theme: Theme, class_index: int, is_test: bool) -> Cell:
    """The point that an edit would act on: its class's mark, with its colours reversed."""
    palette, pen = theme.palette, theme.cursor
    if theme.depth in (Depth.INDEXED, Depth.TRUE):
        pen = Pen(palette.shades[0], palette.marks[class_index], bold=True)
    return theme.mark(class_index, is_test), pen


@cached_until_edit(4)
def point_classes(data: Dataset) -> Ints:
    """Choose each point's glyph and colour. On a shaded plane, values are either low or high."""
    if not data.is_regression:
        return data.class_indices
    is_high = shading.centred(data, data.labels) > 0
    return (is_high & plane_of(data).is_shaded).astype(np.int64)


def topmost(shown: Ints, cells: Ints, classes: Ints, is_wrong: Bools, is_test: Bools) -> Ints:
    """Pick one of the shown points for each cell: a mistake, or else a training point.

    Among those that are left, the commonest class wins.
    """
    kinds = cells[shown] * MAX_CLASSES + classes[shown]
    precedence = np.bincount(kinds)[kinds] + len(shown) * (2 * is_wrong[shown] + ~is_test[shown])
    shown = shown[np.argsort(precedence, kind="stable")]
    top = np.full(cells.max(initial=0) + 1, -1)
    top[cells[shown]] = shown  # the last to be put in a cell stays
    return top[top >= 0]
