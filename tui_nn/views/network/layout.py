"""Where the layers and their pictures go. A few units stand in a column, and many in a grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, product
from math import ceil

from tui_nn.app.panels.lists import (
    window,
)
from tui_nn.draw.canvas import Box, Size

PICTURES = ((24, 9), (19, 7), (16, 6), (13, 5), (11, 4), (8, 3), (6, 2), (4, 2))
MOST_IN_A_COLUMN = 8  # a layer of up to this many units is one column, if its pictures fit at all
LEAST_GAP, GOOD_GAP = 3, 6
GRID_GAP = 20  # leaves room for the weights of sixteen units


@dataclass(frozen=True)
class Block:
    """One layer on screen. Its units run in reading order, each a name above a picture.

    A tight block has no rows for names. A column then has them at its side, and a grid has none.
    """

    column: int
    count: int
    across: int
    picture: Size
    is_tight: bool
    name_width: int  # at the side
    shown: range = range(0)
    left: int = 0
    top: int = 0

    @property
    def is_grid(self) -> bool:
        """A wide layer has a frame, so that its grid does not read as several layers."""
        return self.across > 1

    @property
    def frame_width(self) -> int:
        return 1 if self.is_grid else 0

    @property
    def name_rows(self) -> int:
        """Each picture has its name above it, unless the layout is tight."""
        return 0 if self.is_tight else 1

    @property
    def pitch(self) -> int:
        return self.picture[1] + self.name_rows

    @property
    def width(self) -> int:
        return self.across * (self.picture[0] + 1) - 1 + 2 * self.frame_width + self.name_width

    @property
    def bottom(self) -> int:
        return self.top + ceil(len(self.shown) / self.across) * self.pitch

    def box(self, row: int) -> Box:
        """Place a unit's picture."""
        line, place = divmod(row - self.shown.start, self.across)
        left = self.left + self.frame_width + self.name_width + place * (self.picture[0] + 1)
        return Box(left, self.top + line * self.pitch + self.name_rows, *self.picture)

    def name_box(self, row: int) -> Box:
        left, top, width, _ = self.box(row)
        if self.is_tight:
            return Box(self.left, top, self.name_width, 1)
        return Box(left, top - 1, width, 1)

    def middle(self, row: int) -> float:
        """Return the height, in rows, at which this unit's edges meet the block."""
        return self.box(row).top + (self.picture[1] - self.is_tight / 2) / 2


def lay_out(
    sizes: Sequence[int],
    size: Size,
    chosen_column: int = 0,
    row_in: Callable[[int], int] = lambda column: 0,
    names_grids: bool = True,
) -> list[Block]:
    """Place the layers in sight. The top row is for headings, and the last for what is hidden."""
    width, height = size[0], size[1] - 2
    blocks = _fit(tuple(sizes), width, height, names_grids)
    if _spare(blocks, width) < LEAST_GAP:
        room = (width + LEAST_GAP) // (max(block.width for block in blocks) + LEAST_GAP)
        blocks = [blocks[column] for column in window(len(sizes), chosen_column, max(room, 2))]
    placed, left = [], 0
    for block, gap in zip(blocks, [*_gaps(blocks, width), 0], strict=True):
        all_lines = ceil(block.count / block.across)
        lines = min(all_lines, max(height // block.pitch, 1))
        chosen_line = row_in(block.column) // block.across
        first = min(chosen_line // lines * lines, all_lines - lines)  # a page at a time
        shown = range(first * block.across, min((first + lines) * block.across, block.count))
        top = 1 + (height + 1 - lines * block.pitch) // 2
        placed.append(replace(block, shown=shown, left=left, top=top))
        left += block.width + gap
    return placed


@lru_cache(maxsize=8)
def _fit(sizes: tuple[int, ...], width: int, height: int, names_grids: bool) -> list[Block]:
    """Find the largest pictures that show every unit, and leave room for edges, or weight grids."""
    styles = [(picture, False) for picture in PICTURES] if names_grids else []
    styles += [(picture, True) for picture in PICTURES]
    options = [_blocks(sizes, picture, height, is_tight) for picture, is_tight in styles]
    narrow = [column for column, count in enumerate(sizes) if count <= MOST_IN_A_COLUMN]
    fewest = sum(options[-1][column].is_grid for column in narrow)
    options = [o for o in options if sum(o[column].is_grid for column in narrow) <= fewest]
    for extra, blocks in product((GRID_GAP - GOOD_GAP, 0), options):
        grids = sum(left.is_grid and right.is_grid for left, right in pairwise(blocks))
        if _spare(blocks, width - grids * extra) >= max(GOOD_GAP, blocks[0].picture[0]):
            return blocks
    if _spare(options[-1], width) >= LEAST_GAP:
        return options[-1]
    return _fit_some(_blocks(sizes, (8, 3) if width >= 120 else (4, 2), height, True), width)


def _blocks(sizes: Sequence[int], picture: Size, height: int, prefers_tight: bool) -> list[Block]:
    """Give each layer as many columns as its units need, with pictures of this size."""
    blocks = []
    for column, count in enumerate(sizes):
        is_tight = count * (picture[1] + 1) > height
        if count <= MOST_IN_A_COLUMN:  # it is tight only if that keeps it to one column
            is_tight &= count * picture[1] <= height and (prefers_tight or picture[1] == 2)
        else:
            is_tight &= prefers_tight
        pitch = picture[1] if is_tight else picture[1] + 1
        across = ceil(count / max(height // pitch, 1))
        longest = f"h{count} " if 0 < column < len(sizes) - 1 else "out20 "
        name_width = len(longest) if is_tight and across == 1 else 0
        blocks.append(Block(column, count, across, picture, is_tight, name_width))
    return blocks


def _fit_some(blocks: list[Block], width: int) -> list[Block]:
    """Narrow the grids until every layer is in sight, or else until three are."""

    def narrowed(most: int) -> list[Block]:
        return [replace(block, across=min(block.across, most)) for block in blocks]

    for most in range(max(block.across for block in blocks), 1, -1):
        if _spare(narrowed(most), width) >= LEAST_GAP:
            return narrowed(most)
    return narrowed(max((width - 2 * LEAST_GAP) // 4 // (blocks[0].picture[0] + 1), 2))


def _spare(blocks: Sequence[Block], width: int) -> int:
    """Count the columns that each gap could have."""
    return (width - sum(block.width for block in blocks)) // (len(blocks) - 1)


def _gaps(blocks: Sequence[Block], width: int) -> list[int]:
    """Share out the spare columns. A gap between two wide layers comes first, for its grid."""
    count, spare = len(blocks) - 1, width - sum(block.width for block in blocks)
    grids = [i for i in range(count) if blocks[i].is_grid and blocks[i + 1].is_grid]
    gaps = [spare // count] * count
    if grids and len(grids) < count and GOOD_GAP < spare // count < GRID_GAP:
        others = count - len(grids)
        wide = min((spare - GOOD_GAP * others) // len(grids), GRID_GAP)
        gaps = [wide if i in grids else (spare - wide * len(grids)) // others for i in range(count)]
    gaps[-1] += spare - sum(gaps)
    return gaps
