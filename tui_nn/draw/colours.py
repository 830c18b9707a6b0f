"""Colours are 0xRRGGBB numbers. Here are the nearest that a terminal has, and the classes' own.

Each colour depth has a palette of its own, since an automatic downgrade of a blue-to-amber ramp
gains teal and olive bands.
"""

from enum import Enum
from functools import cache
from typing import NamedTuple

# The first two are blue and amber. Each is a light and a strong shade of one hue, then a dark mark.
# The 256 colours have no third shade between those two that keeps the hue, and their dark shades
# are muddy, so the plane stays light on any theme.
# fmt: off
_INDEXED = (
    (153, 75, 18), (223, 215, 94), (194, 114, 22), (183, 177, 90), (218, 211, 89),
    (159, 80, 23), (230, 227, 58), (253, 248, 16), (217, 210, 52), (193, 149, 22),
    (225, 213, 53), (189, 147, 17), (187, 143, 236), (158, 85, 23), (224, 181, 52),
    (195, 51, 23), (229, 184, 236), (151, 108, 22), (219, 212, 53), (152, 109, 23),
)
# With so few colours, later classes reuse them and differ by glyph.
_SIXTEEN = (
    (12, 4, 15), (11, 3, 0), (10, 2, 0), (13, 5, 15), (14, 6, 0), (8, 8, 15),
    (12, 12, 0), (11, 11, 4), (10, 10, 4), (13, 13, 0), (14, 14, 4), (0, 0, 15),
    (4, 4, 11), (3, 3, 4), (2, 2, 15), (5, 5, 11), (6, 6, 15), (8, 8, 0), (15, 15, 0), (0, 0, 11),
)
# fmt: on
# Wires, weak to strong, in blue and in amber: on a dark background, then on a light one.
WIRES = {True: ((24, 32, 75), (94, 172, 215)), False: ((153, 75, 26), (223, 215, 130))}
# In truecolor a class is its strongest shade, and its mark. The plane is as dark as the theme.
_TRUE_BLUE_AND_AMBER = {
    True: ((0x1B4680, 0x8FCBFF), (0x75480F, 0xFFC266)),
    False: ((0x8CC2FB, 0x123FA8), (0xFCC685, 0x9A4E00)),
}
_TRUE_UNDECIDED = {True: 0x1D1D21, False: 0xF4F2EE}
_TRUE_LEVELS = 7

MARKS = "●▲■◆▼★♠♣♥◀▶ABDEFGHKM"
TEST_MARKS = "○△□◇▽☆♤♧♡◁▷abdefghkm"
ASCII_MARKS = "OXVWSZCUNRTABDEFGHKM"
MISTAKE, ASCII_MISTAKE = "✘", "!"
TEXTURES = "./-|:\\~^_=,'`\";[()<>"  # what stands in for shading where there is no colour


class Depth(Enum):
    """How many colours a terminal can show."""

    NONE = 0
    SIXTEEN = 16
    INDEXED = 256
    TRUE = 1 << 24


def channels(colour: int) -> tuple[int, int, int]:
    return colour >> 16, colour >> 8 & 255, colour & 255


def pack(red: int, green: int, blue: int) -> int:
    return red << 16 | green << 8 | blue


def blend(start: int, end: int, share: float) -> int:
    pairs = zip(channels(start), channels(end), strict=True)
    return pack(*(round(a + (b - a) * share) for a, b in pairs))


_CUBE = (0, 95, 135, 175, 215, 255)
# fmt: off
XTERM = [
    0x000000, 0xCD0000, 0x00CD00, 0xCDCD00, 0x0000EE, 0xCD00CD, 0x00CDCD, 0xE5E5E5,
    0x7F7F7F, 0xFF0000, 0x00FF00, 0xFFFF00, 0x5C5CFF, 0xFF00FF, 0x00FFFF, 0xFFFFFF,
    *(pack(red, green, blue) for red in _CUBE for green in _CUBE for blue in _CUBE),
    *(pack(grey, grey, grey) for grey in range(8, 239, 10)),
]
# fmt: on


@cache
def nearest_of_256(colour: int) -> int:
    """Find the nearest colour's index. The first sixteen are skipped, as themes redefine them."""
    if colour in XTERM[16:]:
        return XTERM.index(colour, 16)
    rgb = channels(colour)
    return min(
        range(16, 256),
        key=lambda i: sum((a - b) ** 2 for a, b in zip(rgb, channels(XTERM[i]), strict=True)),
    )


@cache
def nearest_of_16(colour: int) -> int:
    """Match a colour by its hue. Matching by distance would turn amber red and most others grey."""
    if colour in XTERM[:16]:
        return XTERM.index(colour)
    rgb = channels(colour)
    low, high = min(rgb), max(rgb)
    if high - low < 60:
        return 0 if high < 90 else 8 if high < 140 else 7 if high < 235 else 15
    hue = sum(1 << bit for bit, value in enumerate(rgb) if value - low > 0.45 * (high - low))
    return hue + 8 if high > 215 else hue


class Palette(NamedTuple):
    """Shade 0 is "undecided". Then come `levels` shades for each class, weak to strong."""

    levels: int
    shades: tuple[int, ...]
    marks: tuple[int, ...]
    alarm: int  # a red that calls for attention
    line: int = XTERM[0]  # the boundary's ink
    faint_line: int = XTERM[242]
    curves: tuple[int, int] = XTERM[26], XTERM[166]  # blue and amber, for the undecided shade

    def lightest(self, class_index: int) -> int:
        return self.shades[class_index * self.levels + 1]

    def strongest(self, class_index: int) -> int:
        return self.shades[(class_index + 1) * self.levels]


def palette_for(depth: Depth, is_dark: bool) -> Palette:
    if depth is Depth.TRUE:
        return _in_truecolor(is_dark)
    if depth is Depth.SIXTEEN:
        palette = _from_table(_SIXTEEN, undecided=7, alarm=1)
        return palette._replace(faint_line=XTERM[8], curves=(XTERM[4], XTERM[1]))
    return _from_table(_INDEXED, undecided=255, alarm=160)


def _in_truecolor(is_dark: bool) -> Palette:
    """The shading is muted, so that the points are the subject."""
    undecided, pairs = _TRUE_UNDECIDED[is_dark], list(_TRUE_BLUE_AND_AMBER[is_dark])
    for _, strong, mark in ([XTERM[index] for index in row] for row in _INDEXED[2:]):
        bright = blend(strong, XTERM[15], 0.3)
        pairs.append((blend(undecided, strong, 0.3), bright) if is_dark else (strong, mark))
    steps = [level / _TRUE_LEVELS for level in range(1, _TRUE_LEVELS + 1)]
    shades = (undecided, *(blend(undecided, strong, step) for strong, _ in pairs for step in steps))
    marks = tuple(mark for _, mark in pairs)
    if is_dark:
        curves = marks[0], marks[1]
        return Palette(_TRUE_LEVELS, shades, marks, 0xFF6B7A, XTERM[15], XTERM[247], curves)
    return Palette(_TRUE_LEVELS, shades, marks, 0xD7263D)


def _from_table(table: tuple[tuple[int, ...], ...], undecided: int, alarm: int) -> Palette:
    shades = [undecided, *(shade for row in table for shade in row[:-1])]
    marks = tuple(XTERM[row[-1]] for row in table)
    return Palette(len(table[0]) - 1, tuple(XTERM[shade] for shade in shades), marks, XTERM[alarm])
