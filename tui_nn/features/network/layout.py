"""Where the layers and their pictures go. Pictures shrink and form grids before any scrolls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil

from tui_nn.app.panels.parts import window
from tui_nn.draw.canvas import Box, Size

PICTURES = ((24, 9), (19, 7), (16, 6), (13, 5), (11, 4), (8, 3), (6, 2), (4, 2))
LEAST_GAP = 3
GRID_GAP = 20  # leaves room for the weights of sixteen units


@dataclass(frozen=True)
class Block:
    """One layer on screen. Its units run in reading order, each a name above a picture."""

    column: int
    count: int
    across: int
    shown: range
    picture: Size
    left: int
    top: int

    @property
    def width(self) -> int:
        return _width(self.across, self.picture)

    @property
    def bottom(self) -> int:
        return self.top + ceil(len(self.shown) / self.across) * (self.picture[1] + 1)

    @property
    def is_wide(self) -> bool:
        return self.across > 1

    def box(self, row: int) -> Box:
        line, place = divmod(row - self.shown.start, self.across)
        width, height = self.picture
        left, top = self.left + place * (width + 1), self.top + line * (height + 1)
        return Box(left, top, width, height + 1)

    def wire_row(self, row: int) -> int:
        """Return the screen row at which this unit's wires meet the block."""
        return self.box(row).top + 1 + self.picture[1] // 2


def lay_out(
    sizes: Sequence[int], size: Size, chosen_column: int, row_in: Callable[[int], int]
) -> list[Block]:
    """Place the layers in sight. The top row is for headings, and the last for what is hidden."""
    width, height = size[0], size[1] - 2
    pictures, across = _fit_all(sizes, width, height) or _fit_some(sizes, width, height)
    widths = [_width(*pair) for pair in zip(across, pictures, strict=True)]
    columns = range(len(sizes))
    if sum(widths) + LEAST_GAP * (len(sizes) - 1) > width:
        room = (width + LEAST_GAP) // (max(widths) + LEAST_GAP)
        columns = window(len(sizes), chosen_column, max(room, 2))
    gaps = _gaps([across[c] for c in columns], width - sum(widths[c] for c in columns))
    blocks, left = [], 0
    for c, gap in zip(columns, [*gaps, 0], strict=True):
        all_lines, pitch = ceil(sizes[c] / across[c]), pictures[c][1] + 1
        lines = min(all_lines, max(height // pitch, 1))
        first = min(row_in(c) // across[c] // lines * lines, all_lines - lines)  # a page at a time
        shown = range(first * across[c], min((first + lines) * across[c], sizes[c]))
        top = 1 + (height + 1 - lines * pitch) // 2
        blocks.append(Block(c, sizes[c], across[c], shown, pictures[c], left, top))
        left += widths[c] + gap
    return blocks


def _width(across: int, picture: Size) -> int:
    return across * (picture[0] + 1) - 1


def _across(sizes: Sequence[int], picture: Size, height: int) -> list[int]:
    return [ceil(count / max(height // (picture[1] + 1), 1)) for count in sizes]


def _fit_all(sizes: Sequence[int], width: int, height: int) -> tuple[list[Size], list[int]] | None:
    """Find the largest pictures that show every unit, in single columns if those are legible."""
    single = [p for p in PICTURES if p[1] > 2 and max(_across(sizes, p, height)) == 1]
    for picture in (*single, *PICTURES):
        across = _across(sizes, picture, height)
        gap = LEAST_GAP if picture[1] == 2 else picture[0] * 2 // 3
        needed = sum(_width(n, picture) for n in across) + gap * (len(sizes) - 1)
        if needed <= width:
            return [picture] * len(sizes), across
    return None


def _fit_some(sizes: Sequence[int], width: int, height: int) -> tuple[list[Size], list[int]]:
    """Take as many columns as leave every layer in sight, or else as leave three."""
    picture = (8, 3) if width >= 120 else (6, 2)
    wanted = _across(sizes, picture, height)
    for most in range(max(wanted), 0, -1):
        across = [min(n, most) for n in wanted]
        if sum(_width(n, picture) + LEAST_GAP for n in across) - LEAST_GAP <= width:
            return [picture] * len(sizes), across
    most = max((width - 2 * LEAST_GAP) // 4 // picture[0], 1)
    return [picture] * len(sizes), [min(n, most) for n in wanted]


def _gaps(across: Sequence[int], spare: int) -> list[int]:
    """Share out the spare columns. A gap between two wide layers comes first, for its grid."""
    count = len(across) - 1
    grids = [i for i in range(count) if across[i] > 1 and across[i + 1] > 1]
    gaps = [spare // count] * count
    if grids and len(grids) < count and spare // count < GRID_GAP:
        others = count - len(grids)
        wide = min((spare - LEAST_GAP * others) // len(grids), GRID_GAP)
        gaps = [wide if i in grids else (spare - wide * len(grids)) // others for i in range(count)]
    gaps[-1] += spare - sum(gaps)
    return gaps
