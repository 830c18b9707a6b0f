"""How things look on this terminal, in this theme: the pens and glyphs that all drawing uses."""

from typing import NamedTuple

from tui_nn.draw.canvas import Cell, Pen
from tui_nn.draw.colours import (
    ASCII_MARKS,
    MARKS,
    TEST_MARKS,
    TEXTURES,
    XTERM,
    Depth,
    blend,
    channels,
    palette_for,
)

WHITE, BLACK = 0xFFFFFF, 0x000000


_SPELLINGS = {
    "←→": "left/right", "↑↓": "up/down", " → ": " -> ", "δ": "delta", "²": "^2", "Σ": "sum",
    "×": "*", "·": "*", "√v'": "sqrt(v')", "√v": "sqrt(v)", "ε": "eps",
}  # fmt: skip


class Scheme(NamedTuple):
    """A theme's colours for everything around the plane."""

    background: int = XTERM[233]
    foreground: int = XTERM[253]
    accent: int = XTERM[215]
    good: int = XTERM[114]
    bad: int = XTERM[203]


class Theme:
    """The pens and glyphs for one theme, fitted to the colours and characters of a terminal."""

    def __init__(
        self, depth: Depth = Depth.INDEXED, ascii_only: bool = False, scheme: Scheme | None = None
    ) -> None:
        self.depth, self.ascii_only = depth, ascii_only
        paper, ink, accent, good, bad = scheme or Scheme()
        self.is_dark = sum(channels(paper)) < 384
        self.palette = palette_for(depth, self.is_dark)
        self.has_dark_plane = self.is_dark and depth is Depth.TRUE
        muted, faint, panel = (
            blend(paper, ink, share) for share in (0.62 if self.is_dark else 0.85, 0.3, 0.13)
        )
        if depth is Depth.SIXTEEN:
            picks = (0, 15, 11, 10, 9, 7, 8, 0) if self.is_dark else (15, 0, 4, 2, 1, 8, 8, 7)
            paper, ink, accent, good, bad, muted, faint, panel = (XTERM[i] for i in picks)
        self.text = Pen(ink, paper)
        self.strong = Pen(ink, paper, bold=True)
        self.muted = Pen(muted, paper)
        self.faint = Pen(faint, paper)
        self.accent = Pen(accent, paper, bold=not self.has_colour)
        # The curves have colours that the first two classes do not.
        self.train = Pen(XTERM[78 if self.is_dark else 28], paper)
        self.fill = [Pen(green, paper) for green in self._greens()]  # from the bottom up
        self.test = Pen(XTERM[213 if self.is_dark else 163], paper)
        self.dots = Pen(XTERM[8] if depth is Depth.SIXTEEN else blend(paper, ink, 0.45), paper)
        self.good = Pen(good, paper)
        self.bad = Pen(bad, paper, bold=True)
        self.selected = Pen(accent, paper, bold=True, reverse=True)
        self.banner = Pen(ink, panel, reverse=not self.has_colour)
        self.wrong = Pen(
            WHITE,
            XTERM[1 if depth is Depth.SIXTEEN else 160],
            bold=True,
            reverse=not self.has_colour,
        )
        self.cursor = Pen(WHITE, BLACK, True, reverse=self.has_dark_plane or not self.has_colour)

    def _greens(self) -> list[int]:
        if self.depth is Depth.TRUE:
            low, high = (0x1E7A4C, 0x6FDC9A) if self.is_dark else (0x6FCF97, 0x1E7A4C)
            return [blend(low, high, step / 11) for step in range(12)]
        if self.depth is Depth.SIXTEEN:
            return [XTERM[2]]
        return [XTERM[index] for index in ((29, 35, 41) if self.is_dark else (78, 35, 29))]

    @property
    def has_colour(self) -> bool:
        return self.depth is not Depth.NONE

    def spell(self, text: str) -> str:
        """In ASCII, spell out the symbols and arrows for which one character would mislead."""
        if self.ascii_only:
            for symbol, words in _SPELLINGS.items():
                text = text.replace(symbol, words)
        return text

    def mark(self, class_index: int, is_test: bool = False) -> str:
        if self.ascii_only:
            glyph = ASCII_MARKS[class_index]
            return glyph.lower() if is_test else glyph
        return (TEST_MARKS if is_test else MARKS)[class_index]

    def class_pen(self, class_index: int) -> Pen:
        """A class's colour as text on the theme's background."""
        palette = self.palette
        ink = palette.marks[class_index]
        if self.is_dark and not self.has_dark_plane:
            ink = palette.strongest(class_index)
        elif class_index == 1 and not self.is_dark:  # its mark's ink is too dark to read as amber
            ink = XTERM[130]
        if self.depth is Depth.SIXTEEN:
            ink = palette.shades[class_index * palette.levels + (1 if self.is_dark else 2)]
        is_lost = ink == self.text.paper or (not self.is_dark and ink in (XTERM[3], XTERM[11]))
        return self.text._replace(ink=self.text.ink if is_lost else ink)

    def lane_pen(self, lane: int) -> Pen:
        """A race's lanes have colours that the first two classes do not."""
        if self.depth is Depth.SIXTEEN:
            return self.text._replace(
                ink=XTERM[(2, 5, 6, 1)[lane % 4] + (8 if self.is_dark else 0)]
            )
        inks = (114, 211, 227, 141) if self.is_dark else (34, 161, 16, 63)
        return self.text._replace(ink=XTERM[inks[lane % 4]])

    def swatch(self, class_index: int) -> Cell:
        """A class's point on its own shading, exactly as the plane has it."""
        if not self.has_colour:
            return self.mark(class_index) + TEXTURES[class_index], self.strong
        pen = Pen(self.palette.marks[class_index], self.palette.strongest(class_index))
        return self.mark(class_index), pen
