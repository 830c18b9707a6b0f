"""A grid of character cells to draw on. Text is only ever text here: there is no markup."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import get_character_cell_size

from tui_nn.text import plain


class Pen(NamedTuple):
    """The colours and the emphasis of a cell."""

    ink: int  # 0xRRGGBB
    paper: int
    bold: bool = False
    reverse: bool = False


Cell = tuple[str, Pen]  # a wide character is followed by a cell that holds ""
Span = tuple[str, Pen]
Rows = list[list[Cell]]


Size = tuple[int, int]  # columns and rows


class Box(NamedTuple):
    """A rectangle within a canvas. A layout is a few of these, worked out from a size alone."""

    left: int
    top: int
    width: int
    height: int

    @property
    def size(self) -> Size:
        return self.width, self.height


class Hotspot(NamedTuple):
    """A rectangle of the screen that takes the mouse. Its handlers get the place within it."""

    left: int
    top: int
    size: Size
    click: Callable[[int, int], object]
    drag: Callable[[int, int], object] | None = None
    wheel: Callable[[int], object] | None = None

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.left < self.size[0] and 0 <= y - self.top < self.size[1]


@lru_cache(maxsize=4096)
def glyphs(text: str) -> Sequence[str]:
    """One string for each cell that the text covers."""
    if text.isascii():
        return text
    cells: list[str] = []
    for character in text:
        width = get_character_cell_size(character)
        if width:
            cells += [character, ""][:width]
        elif cells and character not in "\u200d\ufe0f":  # terminals disagree on what these do
            cells[-1 if cells[-1] else -2] += character
    return cells


@lru_cache(maxsize=1024)
def width_of(text: str) -> int:
    return len(glyphs(plain(text)))


@lru_cache(maxsize=1024)
def shorten(text: str, width: int) -> str:
    cells = list(glyphs(plain(text)))
    if len(cells) <= width:
        return "".join(cells)
    kept = max(width - 1, 0)
    if cells[kept] == "":  # the cut would split a wide character
        kept -= 1
    return "".join(cells[:kept]) + "…"


@lru_cache(maxsize=256)
def wrap(text: str, width: int) -> Sequence[str]:
    from rich.console import Console  # slow to import, and `train` wraps nothing
    from rich.text import Text

    lines = Text("\n".join(map(plain, text.split("\n")))).wrap(Console(), max(width, 2))
    return [line.plain.rstrip() for line in lines]


@lru_cache(maxsize=2048)
def _written(text: str, pen: Pen) -> list[Cell]:
    return [(glyph, pen) for glyph in glyphs(plain(text))]


class Canvas:
    """A rectangle of a shared grid. Whatever is drawn outside it is cut off."""

    def __init__(self, width: int, height: int, pen: Pen) -> None:
        self.rows: Rows = [[(" ", pen)] * width for _ in range(height)]
        self.hotspots: list[Hotspot] = []
        self.urgent_rows: list[int] = []  # where the effect of a key is likeliest to show
        self.left, self.top, self.width, self.height = 0, 0, width, height

    @property
    def size(self) -> Size:
        return self.width, self.height

    def part(
        self, x: int = 0, y: int = 0, width: int | None = None, height: int | None = None
    ) -> "Canvas":
        """Return a smaller rectangle. Without a width or height, it reaches this one's edge."""
        part = object.__new__(Canvas)
        part.rows, part.hotspots, part.urgent_rows = self.rows, self.hotspots, self.urgent_rows
        part.left, part.top = self.left + x, self.top + y
        part.width = max(0, self.width - x if width is None else min(width, self.width - x))
        part.height = max(0, self.height - y if height is None else min(height, self.height - y))
        return part

    def put(self, x: int, y: int, cells: list[Cell]) -> None:
        if x < 0:
            x, cells = 0, cells[-x:]
        count = min(len(cells), self.width - x)
        if count <= 0 or not 0 <= y < self.height:
            return
        row, start = self.rows[self.top + y], self.left + x
        end = start + count
        # A wide character that loses one half becomes a space.
        if not row[start][0]:
            row[start - 1] = (" ", row[start - 1][1])
        if end < len(row) and not row[end][0]:
            row[end] = (" ", row[end][1])
        row[start:end] = cells[:count]
        if not cells[0][0]:
            row[start] = (" ", cells[0][1])
        if count < len(cells) and not cells[count][0]:
            row[end - 1] = (" ", cells[count][1])

    def cell(self, x: int, y: int) -> Cell:
        return self.rows[self.top + y][self.left + x]

    def paste(self, rows: Rows, x: int = 0, y: int = 0) -> None:
        for offset, cells in enumerate(rows):
            self.put(x, y + offset, cells)

    def stamp(self, picture: "Canvas") -> None:
        """Paste a canvas that was drawn earlier, along with what a click on it does."""
        self.paste(picture.rows)
        for spot in picture.hotspots:
            self.hotspots.append(spot._replace(left=self.left + spot.left, top=self.top + spot.top))

    def fill(self, pen: Pen) -> None:
        self.paste([[(" ", pen)] * self.width] * self.height)

    def text(self, x: int, y: int, text: str, pen: Pen) -> int:
        """Write the text, and return the column after it."""
        cells = _written(text, pen)
        self.put(x, y, cells)
        return x + len(cells)

    def spans(self, x: int, y: int, spans: Iterable[Span]) -> int:
        for text, pen in spans:
            x = self.text(x, y, text, pen)
        return x

    def text_before(self, end: int, y: int, text: str, pen: Pen) -> None:
        self.text(end - width_of(text), y, text, pen)

    def paragraph(self, y: int, text: str, pen: Pen, indent: int = 0) -> int:
        """Write the text wrapped to the canvas's width, and return the row after it."""
        for line in wrap(text, self.width - indent):
            self.text(indent, y, line, pen)
            y += 1
        return y

    def on_mouse(
        self,
        click: Callable[[int, int], object] = lambda x, y: None,
        drag: Callable[[int, int], object] | None = None,
        wheel: Callable[[int], object] | None = None,
    ) -> None:
        self.hotspots.append(Hotspot(self.left, self.top, self.size, click, drag, wheel))

    def on_click(self, action: Callable[[], object]) -> None:
        self.on_mouse(lambda x, y: action())


def as_text(rows: Rows) -> str:
    return "\n".join("".join(glyph for glyph, _ in row) for row in rows)
