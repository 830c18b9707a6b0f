"""The colours and glyphs of the classes, picked by hand for each colour depth.

An automatic downgrade of a blue-to-amber ramp gains teal and olive bands, so none is used.
"""

from typing import NamedTuple

from tui_nn.draw.colours import XTERM, Depth, blend

# The first two are blue and amber. Each is three shades, light to strong, then a dark mark.
# fmt: off
_INDEXED = (
    (153, 117, 75, 18), (223, 222, 215, 94), (194, 157, 114, 22), (189, 183, 141, 54),
    (224, 218, 211, 89), (195, 123, 80, 23), (230, 229, 227, 58), (253, 250, 247, 16),
    (224, 217, 209, 52), (193, 191, 148, 28), (225, 219, 177, 90), (189, 146, 103, 17),
    (187, 186, 143, 236), (158, 121, 84, 22), (181, 174, 138, 52), (159, 87, 51, 24),
    (229, 221, 178, 58), (151, 108, 71, 22), (219, 213, 206, 53), (152, 109, 73, 23),
)
# Two shades, then a mark. With so few colours, later classes reuse them and differ by glyph.
_SIXTEEN = (
    (12, 4, 15), (11, 3, 0), (10, 2, 0), (13, 5, 15), (14, 6, 0), (8, 8, 15),
    (12, 12, 0), (11, 11, 4), (10, 10, 4), (13, 13, 0), (14, 14, 4), (0, 0, 15),
    (4, 4, 11), (3, 3, 4), (2, 2, 15), (5, 5, 11), (6, 6, 15), (8, 8, 0), (15, 15, 0), (0, 0, 11),
)
# fmt: on
# Wires, weak to strong, in blue and in amber: on a dark background, then on a light one.
WIRES = {True: ((24, 32, 75), (94, 172, 215)), False: ((153, 75, 26), (223, 215, 130))}
_TRUE_PAPER = 0xF4F2EE
_TRUE_BLUE_AND_AMBER = ((0x5AA7F7, 0x0B2A85), (0xFBAA4B, 0x7A3E00))
_TRUE_LEVELS = 8

MARKS = "●▲■◆▼★♠♣♥◀▶ABDEFGHKM"
TEST_MARKS = "○△□◇▽☆♤♧♡◁▷abdefghkm"
ASCII_MARKS = "OXVWSZCUNRTABDEFGHKM"
TEXTURES = "./-|:\\~^_=,'`\";!()<>"  # what stands in for shading where there is no colour


class Palette(NamedTuple):
    """Shade 0 is "undecided". Then come `levels` shades for each class, light to strong."""

    levels: int
    shades: tuple[int, ...]
    marks: tuple[int, ...]
    alarm: int  # behind a misclassified point

    def strongest(self, class_index: int) -> int:
        return self.shades[(class_index + 1) * self.levels]


def palette_for(depth: Depth) -> Palette:
    if depth is Depth.TRUE:
        pairs = [*_TRUE_BLUE_AND_AMBER, *((XTERM[c[2]], XTERM[c[3]]) for c in _INDEXED[2:])]
        steps = [level / _TRUE_LEVELS for level in range(1, _TRUE_LEVELS + 1)]
        shades = [blend(_TRUE_PAPER, strong, step) for strong, _ in pairs for step in steps]
        return Palette(_TRUE_LEVELS, (_TRUE_PAPER, *shades), tuple(m for _, m in pairs), 0xD7263D)
    if depth is Depth.SIXTEEN:
        return _from_table(_SIXTEEN, undecided=7, alarm=1)
    return _from_table(_INDEXED, undecided=255, alarm=160)


def _from_table(table: tuple[tuple[int, ...], ...], undecided: int, alarm: int) -> Palette:
    shades = [undecided, *(shade for row in table for shade in row[:-1])]
    marks = tuple(XTERM[row[-1]] for row in table)
    return Palette(len(table[0]) - 1, tuple(XTERM[shade] for shade in shades), marks, XTERM[alarm])
