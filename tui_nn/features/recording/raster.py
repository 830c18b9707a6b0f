"""Turning a screen of cells into pixels.

Blocks, braille and box lines are drawn as shapes, since a font would leave seams between them.
"""

import io
import re
import unicodedata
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
from tui_nn.draw.svg import CELL_HEIGHT as HEIGHT
from tui_nn.draw.svg import CELL_WIDTH as WIDTH
from tui_nn.errors import UserError

Mask = NDArray[np.float64]  # (height, width): how much of each pixel the ink covers, from 0 to 1

_BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))  # across, down
_QUADRANTS = {(0, 0): "▘▙▚▛▜", (1, 0): "▝▛▜▞▟", (0, 1): "▖▙▛▞▟", (1, 1): "▗▙▚▜▟"}
_ARMS = {"HORIZONTAL": ["LEFT", "RIGHT"], "VERTICAL": ["UP", "DOWN"]}
_THICKNESS = {"LIGHT": 1, "HEAVY": 3}
_MIDDLE_X, _MIDDLE_Y = WIDTH // 2 - 1, HEIGHT // 2 - 1
Pixels = NDArray[np.uint32]  # 0xRRGGBB

_FONT_SIZE, _BASELINE = 16, 15
_EDGE_STEPS = 4  # from paper to ink; a GIF's frame has too few colours for finer ones
_NO_SUCH_CHARACTER = "\uffff"


def shape_of(character: str) -> Mask | None:
    """Return a character's shape, or None if it is left to the font."""
    if "▀" <= character <= "▟":
        return _block(character)
    if "\u2800" <= character <= "\u28ff":
        return _braille(ord(character) - 0x2800)
    if "╭" <= character <= "╰":
        return _round_corner(character)
    if "─" <= character <= "╿":
        name = unicodedata.name(character)
        if not re.search("DOUBLE|DASH|DIAGONAL", name):
            return _lines(name)
    return None


def _block(character: str) -> Mask:
    mask = np.zeros((HEIGHT, WIDTH))
    if character == "▀":
        mask[: HEIGHT // 2] = 1
    elif character <= "█":
        mask[-_eighths(ord(character) - ord("▀"), HEIGHT) :] = 1
    elif character <= "▏":
        mask[:, : _eighths(ord("▐") - ord(character), WIDTH)] = 1
    elif character == "▐":
        mask[:, WIDTH // 2 :] = 1
    elif character in "░▒▓":
        mask[:] = (ord(character) - ord("▐")) / 4
    elif character == "▔":
        mask[: _eighths(1, HEIGHT)] = 1
    elif character == "▕":
        mask[:, -_eighths(1, WIDTH) :] = 1
    else:
        for (across, down), characters in _QUADRANTS.items():
            if character in characters:
                left, top = across * WIDTH // 2, down * HEIGHT // 2
                mask[top : top + HEIGHT // 2, left : left + WIDTH // 2] = 1
    return mask


def _eighths(count: int, pixels: int) -> int:
    return round(count * pixels / 8)


def _braille(bits: int) -> Mask:
    mask = np.zeros((HEIGHT, WIDTH))
    for bit, (across, down) in enumerate(_BRAILLE_DOTS):
        if bits >> bit & 1:
            left, top = 1 + across * WIDTH // 2, 1 + down * HEIGHT // 4
            mask[top : top + 3, left : left + 3] = 1
    return mask


def _lines(name: str) -> Mask:
    """A name such as BOX DRAWINGS DOWN LIGHT AND RIGHT HEAVY lists the arms and their weights."""
    mask, thickness = np.zeros((HEIGHT, WIDTH)), 1
    for part in name.removeprefix("BOX DRAWINGS ").split(" AND "):
        words = part.split()
        thickness = next((_THICKNESS[word] for word in words if word in _THICKNESS), thickness)
        left, top = _MIDDLE_X - thickness // 2, _MIDDLE_Y - thickness // 2
        right, bottom = left + thickness, top + thickness
        for arm in (arm for word in words for arm in _ARMS.get(word, [word])):
            match arm:
                case "LEFT":
                    mask[top:bottom, :right] = 1
                case "RIGHT":
                    mask[top:bottom, left:] = 1
                case "UP":
                    mask[:bottom, left:right] = 1
                case "DOWN":
                    mask[top:, left:right] = 1
    return mask


def _round_corner(character: str) -> Mask:
    radius = _MIDDLE_X
    y, x = np.indices((HEIGHT, WIDTH))
    across = x - _MIDDLE_X if character in "╭╰" else _MIDDLE_X - x
    down = y - _MIDDLE_Y if character in "╭╮" else _MIDDLE_Y - y
    # Past the circle's centre only one of the two distances counts, so the arc runs on straight.
    distance = np.hypot(np.maximum(radius - across, 0), np.maximum(radius - down, 0))
    mask: Mask = np.clip(1 - abs(distance - radius), 0, 1)
    return mask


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
