"""How one point looks, whether the network gets it right or wrong.

A few mistakes are each put on a dark tile, so that they catch the eye. Many tiles would merge and
hide the shading, so many mistakes are drawn as crosses instead. Both keep their class's colour.
"""

from functools import lru_cache

from tui_nn.draw import palettes
from tui_nn.draw.canvas import Cell, Pen
from tui_nn.draw.colours import Depth
from tui_nn.draw.theme import BLACK, Theme

MOST_CROSSED_CLASSES = 4  # any more cannot be told apart by their ink alone


def most_tiles(cell_count: int) -> int:
    """How many mistakes still count as a few in a picture of this size."""
    return min(max(cell_count // 60, 3), 24)


@lru_cache(maxsize=4096)  # thousands of points share a handful of looks
def plain(theme: Theme, class_index: int, paper: int, is_test: bool, is_small: bool) -> Cell:
    """A point that is not a mistake: its class's mark, or a dot in a small picture."""
    palette = theme.palette
    ink = palette.marks[class_index]
    if theme.depth is Depth.SIXTEEN and paper == palette.shades[0] and ink != BLACK:
        ink = palette.strongest(class_index)  # white would vanish
    dot = "*" if theme.ascii_only else "•"
    glyph = dot if is_small else theme.mark(class_index, is_test)
    return glyph, Pen(ink, paper, bold=not theme.has_colour)


def tile(theme: Theme, class_index: int, is_test: bool = False) -> Cell:
    """One of a few mistakes: its class's mark, light on dark."""
    palette, pen = theme.palette, theme.wrong
    if has_inks(theme):
        pen = Pen(palette.lightest(class_index), palette.marks[class_index])
    return theme.mark(class_index, is_test), pen


@lru_cache(maxsize=4096)
def one_of_many(
    theme: Theme, class_index: int, class_count: int, paper: int, is_test: bool, is_small: bool
) -> Cell:
    """One of many mistakes: a cross, or a red mark where only the glyph can tell the class."""
    if not has_inks(theme):
        return tile(theme, class_index, is_test)
    if not uses_crosses(theme, class_count):
        return theme.mark(class_index, is_test), Pen(palettes.RED_INK, paper)
    cross = palettes.TEST_CROSS if is_test else palettes.CROSS
    return palettes.SMALL_CROSS if is_small else cross, Pen(theme.palette.marks[class_index], paper)


def is_point(glyph: str) -> bool:
    return glyph.isalpha() or glyph in (*palettes.MARKS, *palettes.TEST_MARKS, *palettes.CROSSES)


def is_mistake(theme: Theme, cell: Cell) -> bool:
    """Whether a cell of a coloured plane holds a misclassified point."""
    glyph, pen = cell
    is_tile = pen == theme.wrong or (has_inks(theme) and pen.paper in theme.palette.marks)
    return is_tile or glyph in palettes.CROSSES or pen.ink == palettes.RED_INK


def has_inks(theme: Theme) -> bool:
    """Whether every class's ink can be read on every other class's shading."""
    return theme.depth in (Depth.INDEXED, Depth.TRUE)


def uses_crosses(theme: Theme, class_count: int) -> bool:
    return has_inks(theme) and not theme.ascii_only and class_count <= MOST_CROSSED_CLASSES
