"""Blocks, braille and box lines are drawn as shapes, since a font would leave seams."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

from tui_nn.draw.svg import CELL_HEIGHT as HEIGHT
from tui_nn.draw.svg import CELL_WIDTH as WIDTH

Mask = NDArray[np.float64]  # (height, width): how much of each pixel the ink covers, from 0 to 1

_BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))  # across, down
_QUADRANTS = {(0, 0): "▘▙▚▛▜", (1, 0): "▝▛▜▞▟", (0, 1): "▖▙▛▞▟", (1, 1): "▗▙▚▜▟"}
_ARMS = {"HORIZONTAL": ["LEFT", "RIGHT"], "VERTICAL": ["UP", "DOWN"]}
_THICKNESS = {"LIGHT": 1, "HEAVY": 3}
_MIDDLE_X, _MIDDLE_Y = WIDTH // 2 - 1, HEIGHT // 2 - 1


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
