"""This module turns a screen of cells into pixels."""

import io
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from tui_nn import checksums
from tui_nn.draw.canvas import Pen, Rows, Size
from tui_nn.draw.colours import blend
from tui_nn.draw.svg import CELL_HEIGHT, CELL_WIDTH
from tui_nn.errors import UserError
from tui_nn.features.recording.shapes import Mask, shape_of

Pixels = NDArray[np.uint32]  # 0xRRGGBB

_FONT_SIZE, _BASELINE = 16, 15
_EDGE_STEPS = 4  # from paper to ink; a GIF's frame has too few colours for finer ones
_NO_SUCH_CHARACTER = "\uffff"


class Fonts:
    """DejaVu and the user's fonts, which come first if they are monospaced.

    It notes the characters that none of them has.
    """

    def __init__(self, own: Sequence[str] = ()) -> None:
        fonts = [_open_font(name) for name in own]
        self._ahead = [font for font in fonts if font.getlength("i") == font.getlength("M")]
        self._behind = [font for font in fonts if font not in self._ahead]
        self.lacking: set[str] = set()

    def choose(self, character: str, is_bold: bool) -> ImageFont.FreeTypeFont:
        """Choose the first that has the character. If none has it, it shows as an empty box."""
        names = ["DejaVuSansMono", "DejaVuSans"]
        if is_bold:
            names.insert(0, "DejaVuSansMono-Bold")
        for font in (*self._ahead, *map(_dejavu, names), *self._behind):
            if character == " " or _shape(font, character) != _shape(font, _NO_SUCH_CHARACTER):
                return font
        self.lacking.add(character)
        return _dejavu(names[-1])


class Painter:
    """Keeps a picture of one size, and paints only the cells that have changed."""

    def __init__(self, size: Size, fonts: Fonts) -> None:
        self._fonts = fonts
        width, height = size
        self._pixels = np.zeros((height * CELL_HEIGHT, width * CELL_WIDTH), np.uint32)
        self._painted: Rows = [[] for _ in range(height)]

    def paint(self, rows: Rows) -> Pixels:
        for y, (row, old) in enumerate(zip(rows, self._painted, strict=True)):
            if row == old:
                continue
            strip = self._pixels[y * CELL_HEIGHT : (y + 1) * CELL_HEIGHT]
            for x, (glyph, pen) in enumerate(row):
                is_wide = x + 1 < len(row) and not row[x + 1][0]
                is_second_half = not glyph and x > 0 and row[x - 1][0]
                if not is_second_half and row[x : x + 2] != old[x : x + 2]:
                    cells = 2 if glyph and is_wide else 1
                    tile = _tile(glyph or " ", pen, cells, self._fonts)
                    strip[:, x * CELL_WIDTH : (x + cells) * CELL_WIDTH] = tile
            self._painted[y] = row.copy()
        return self._pixels.copy()


def screen_png(rows: Rows, fonts: Fonts) -> bytes:
    pixels = Painter((len(rows[0]), len(rows)), fonts).paint(rows)
    notes, file = PngImagePlugin.PngInfo(), io.BytesIO()
    notes.add_text("Comment", checksums.BLANK)
    Image.fromarray(as_channels(pixels)).save(file, "PNG", pnginfo=notes)
    return checksums.filled_in_png(file.getvalue())


def as_channels(colours: Pixels) -> NDArray[np.uint8]:
    return np.stack([colours >> 16, colours >> 8, colours], axis=-1).astype(np.uint8)


@lru_cache(maxsize=8192)
def _tile(glyph: str, pen: Pen, cells: int, fonts: Fonts) -> Pixels:
    ink, paper = (pen.paper, pen.ink) if pen.reverse else (pen.ink, pen.paper)
    ramp = [blend(paper, ink, step / _EDGE_STEPS) for step in range(_EDGE_STEPS + 1)]
    return np.array(ramp, np.uint32)[_steps(glyph, pen.bold, cells, fonts)]


@lru_cache(maxsize=2048)
def _steps(glyph: str, is_bold: bool, cells: int, fonts: Fonts) -> NDArray[np.uint8]:
    mask = shape_of(glyph[0]) if cells == 1 else None
    if mask is None:
        mask = _letter(glyph, fonts.choose(glyph[0], is_bold), cells * CELL_WIDTH)
    return np.rint(mask * _EDGE_STEPS).astype(np.uint8)


def _letter(glyph: str, font: ImageFont.FreeTypeFont, width: int) -> Mask:
    """Centre a glyph in its cells, and squeeze it if it is too wide for them."""
    advance = round(font.getlength(glyph[0]))
    image = Image.new("L", (max(width, advance), CELL_HEIGHT))
    place = (image.width - advance) // 2, _BASELINE
    ImageDraw.Draw(image).text(place, glyph, fill=255, font=font, anchor="ls")
    return np.asarray(image.resize((width, CELL_HEIGHT)), np.float64) / 255


def _shape(font: ImageFont.FreeTypeFont, character: str) -> bytes:
    return bytes(font.getmask(character))


@cache
def _dejavu(name: str) -> ImageFont.FreeTypeFont:
    # Importing matplotlib would be slow, and would make folders in the user's home.
    path = distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{name}.ttf")
    return _open_font(str(path))


def _open_font(name: str) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.truetype(name, _FONT_SIZE, layout_engine=ImageFont.Layout.BASIC)
    except (OSError, ValueError):
        raise UserError(f"{name} is not a font; give --font a .ttf, .otf or .ttc file.") from None
