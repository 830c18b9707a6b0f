"""Where the layers and their pictures go. A few units stand in a column, and many in a grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, product
from math import ceil
from typing import NamedTuple

import numpy as np

from tui_nn.app.panels.lists import (
    window,
)
from tui_nn.arrays import finite
from tui_nn.draw.canvas import Box, Size, width_of
from tui_nn.training.model import Model

PICTURES = ((24, 9), (19, 7), (16, 6), (13, 5), (11, 4), (8, 3), (6, 2), (4, 2))
MOST_IN_A_COLUMN = 8  # a layer of up to this many units is one column, if its pictures fit at all
LEAST_GAP, GOOD_GAP = 3, 6
LONGEST_INPUT, LONGEST_OUTPUT = 16, 14  # columns for a name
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
    title_width: int = 0  # that a name above a picture needs, if it may be wider than that
    shown: range = range(0)
    left: int = 0
    top: int = 0
    order: tuple[int, ...] = ()  # of its units, if it is a list of names with no pictures

    @property
    def units(self) -> Sequence[int]:
        """Those that are in sight."""
        return [self.unit_at(place) for place in self.shown]

    def unit_at(self, place: int) -> int:
        return self.order[place] if self.order else place

    def place_of(self, unit: int) -> int:
        return self.order.index(unit) if self.order else unit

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
        pictures = self.across * (self.picture[0] + 1) - 1
        return max(pictures + 2 * self.frame_width + self.name_width, self.title_width)

    @property
    def bottom(self) -> int:
        return self.top + ceil(len(self.shown) / self.across) * self.pitch

    def box(self, row: int) -> Box:
        """Place a unit's picture."""
        line, place = divmod(self.place_of(row) - self.shown.start, self.across)
        left = self.left + self.frame_width + self.name_width + place * (self.picture[0] + 1)
        return Box(left, self.top + line * self.pitch + self.name_rows, *self.picture)

    def name_box(self, row: int) -> Box:
        left, top, width, _ = self.box(row)
        if self.is_tight:
            return Box(self.left, top, self.name_width, 1)
        return Box(left, top - 1, max(width, self.title_width), 1)

    def middle(self, row: int) -> float:
        """Return the height, in rows, at which this unit's edges meet the block."""
        return self.box(row).top + (self.picture[1] - self.is_tight / 2) / 2


class Layers(NamedTuple):
    """What a layout needs to know of a network."""

    sizes: tuple[int, ...]
    list_width: int  # of a table's inputs, which are listed by name
    output_width: int


def layers_of(model: Model) -> Layers:
    names = () if model.data.inputs.takes_features else model.data.columns
    list_width = min(max(map(width_of, names)) + 1, LONGEST_INPUT) if names else 0
    classes = model.data.classes if model.loss.readout.has_output_per_class else ()
    output_width = min(max((width_of(name) + 3 for name in classes), default=4), LONGEST_OUTPUT)
    return Layers(model.shown_sizes, list_width, output_width)


def weightiest_first(model: Model) -> tuple[int, ...]:
    """Order a table's inputs by the size of their weights."""
    sizes = np.abs(finite(model.row_weights)).sum(axis=0)
    return tuple(np.argsort(-sizes, kind="stable").tolist())


def lay_out(
    layers: Layers,
    order: tuple[int, ...],
    size: Size,
    chosen_column: int = 0,
    row_in: Callable[[int], int] | None = None,
    names_grids: bool = True,
) -> list[Block]:
    """Place the layers in sight. The top row is for headings, and the last for what is hidden."""
    width, height = size[0], size[1] - 2
    inputs, *later = _fit(layers, width, height, names_grids)
    blocks = [replace(inputs, order=order if layers.list_width else ()), *later]
    if _spare(blocks, width) < LEAST_GAP:
        room = (width + LEAST_GAP) // (max(block.width for block in blocks) + LEAST_GAP)
        blocks = [blocks[column] for column in window(len(blocks), chosen_column, max(room, 2))]
    placed, left = [], 0
    for block, gap in zip(blocks, [*_gaps(blocks, width), 0], strict=True):
        all_lines = ceil(block.count / block.across)
        lines = min(all_lines, max(height // block.pitch, 1))
        chosen_line = block.place_of(row_in(block.column)) // block.across if row_in else 0
        first = min(chosen_line // lines * lines, all_lines - lines)  # a page at a time
        shown = range(first * block.across, min((first + lines) * block.across, block.count))
        top = 1 + (height + 1 - lines * block.pitch) // 2
        placed.append(replace(block, shown=shown, left=left, top=top))
        left += block.width + gap
    return placed


@lru_cache(maxsize=8)
def _fit(layers: Layers, width: int, height: int, names_grids: bool) -> list[Block]:
    """Find the largest pictures that show every unit, and leave room for edges, or weight grids."""
    styles = [(picture, False) for picture in PICTURES] if names_grids else []
    styles += [(picture, True) for picture in PICTURES]
    options = [_blocks(layers, picture, height, is_tight) for picture, is_tight in styles]
    narrow = [column for column, count in enumerate(layers.sizes) if count <= MOST_IN_A_COLUMN]
    fewest = sum(options[-1][column].is_grid for column in narrow)
    options = [o for o in options if sum(o[column].is_grid for column in narrow) <= fewest]
    for extra, blocks in product((GRID_GAP - GOOD_GAP, 0), options):
        grids = sum(left.is_grid and right.is_grid for left, right in pairwise(blocks))
        if _spare(blocks, width - grids * extra) >= max(GOOD_GAP, blocks[-1].picture[0]):
            return blocks
    if _spare(options[-1], width) >= LEAST_GAP:
        return options[-1]
    return _fit_some(_blocks(layers, (8, 3) if width >= 120 else (4, 2), height, True), width)


def _blocks(layers: Layers, picture: Size, height: int, prefers_tight: bool) -> list[Block]:
    """Give each layer as many columns as its units need, with pictures of this size."""
    blocks = []
    for column, count in enumerate(layers.sizes):
        if column == 0 and layers.list_width:
            blocks.append(Block(column, count, 1, (0, 1), True, layers.list_width))
            continue
        is_tight = count * (picture[1] + 1) > height
        if count <= MOST_IN_A_COLUMN:  # it is tight only if that keeps it to one column
            is_tight &= count * picture[1] <= height and (prefers_tight or picture[1] == 2)
        else:
            is_tight &= prefers_tight
        pitch = picture[1] if is_tight else picture[1] + 1
        across = ceil(count / max(height // pitch, 1))
        longest = {0: len("sinx  "), len(layers.sizes) - 1: layers.output_width}
        name_width = longest.get(column, len(f"h{count} ")) if is_tight and across == 1 else 0
        has_titles = column == len(layers.sizes) - 1 and across == 1 and not is_tight
        title_width = layers.output_width - 1 if has_titles else 0
        blocks.append(Block(column, count, across, picture, is_tight, name_width, title_width))
    return blocks


def _fit_some(blocks: list[Block], width: int) -> list[Block]:
    """Narrow the grids until every layer is in sight, or else until three are."""

    def narrowed(most: int) -> list[Block]:
        return [replace(block, across=min(block.across, most)) for block in blocks]

    is_listed = not blocks[0].picture[0]  # then the names matter more than the pictures
    for most in range(max(block.across for block in blocks), 0 if is_listed else 1, -1):
        if _spare(narrowed(most), width) >= LEAST_GAP:
            return narrowed(most)
    return narrowed(max((width - 2 * LEAST_GAP) // 4 // (blocks[-1].picture[0] + 1), 2))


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
