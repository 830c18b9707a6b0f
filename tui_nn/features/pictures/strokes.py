"""From a sketch to a picture like those that the network was trained on.

A network knows only its own data's size, place and pen. So a sketch is redrawn with all three.
"""

from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Bools, Floats
from tui_nn.data.dataset import Dataset, cached_until_edit
from tui_nn.data.pictures import as_pictures, usual_rows

_SHARPER = 0.85  # coarse pixels make strokes look thicker than the pen that drew them
_ONWARD = (0, 1), (1, -1), (1, 0), (1, 1)  # a cell's neighbours, so that each pair comes once


class Hand(NamedTuple):
    """How the training pictures are usually drawn, in pixels. Each pair is (down, across)."""

    size: Floats
    centre: Floats  # of the ink
    pen: float  # its width


@cached_until_edit(2)
def hand_of(data: Dataset) -> Hand:
    pictures = as_pictures(data, usual_rows(data))
    pictures = pictures[pictures.any(axis=(1, 2))]
    if not len(pictures):
        shape = np.array(pictures.shape[1:], float)
        return Hand(shape, (shape - 1) / 2, 1.0)
    heights, widths = (pictures.max(axis=axis).sum(axis=1) for axis in (2, 1))
    # A stroke has two sides, so its width is its area over half of its outline.
    padded = np.pad(pictures, ((0, 0), (1, 1), (1, 1)))
    outline = np.hypot(np.diff(padded, axis=1)[:, :, 1:], np.diff(padded, axis=2)[:, 1:]).sum()
    size = np.array([np.median(heights), np.median(widths)])
    return Hand(size, _centre_of(pictures.sum(axis=0)), _SHARPER * 2 * pictures.sum() / outline)


def redrawn(sketch: Floats, hand: Hand, shape: tuple[int, int]) -> Floats:
    """Give each pixel its share of ink, with the sketch at the usual size and place."""
    if not sketch.any():
        return np.zeros(shape)
    starts, ends = _strokes(sketch > 0)
    low, span = starts.min(axis=0), np.ptp(starts, axis=0)
    room = np.maximum(hand.size - hand.pen + 0.5, 1)
    scales = np.minimum(room[0] / max(span[0], span[1] / 2, 1), room / np.maximum(span, 1))
    starts, ends = ((points - low - span / 2) * scales + hand.centre for points in (starts, ends))
    picture = _inked(starts, ends, hand.pen, shape)
    # The picture may move only as far as its edges allow.
    slack = (np.array(shape) - span * scales - hand.pen).clip(0) / 2
    shift = (hand.centre - _centre_of(picture)).clip(-slack, slack)
    return _inked(starts + shift, ends + shift, hand.pen, shape)


def _strokes(is_inked: Bools) -> tuple[Floats, Floats]:
    """Join each inked cell to itself and to its inked neighbours. Return the lines' two ends."""
    cells = {(int(y), int(x)) for y, x in np.argwhere(is_inked)}
    pairs = [((y, x), (y + dy, x + dx)) for y, x in sorted(cells) for dy, dx in ((0, 0), *_ONWARD)]
    lines = np.array([pair for pair in pairs if pair[1] in cells], float)
    return lines[:, 0], lines[:, 1]


def _inked(starts: Floats, ends: Floats, pen: float, shape: tuple[int, int]) -> Floats:
    """A pixel is inked as far as it lies within half a pen of some line."""
    pixels = np.indices(shape).reshape(2, -1).T[:, None]  # (pixels, 1, 2)
    lines, offsets = ends - starts, pixels - starts
    along = ((offsets * lines).sum(axis=2) / (np.square(lines).sum(axis=1) + 1e-12)).clip(0, 1)
    distances = np.linalg.norm(offsets - along[:, :, None] * lines, axis=2).min(axis=1)
    return np.asarray((pen / 2 + 0.5 - distances).clip(0, 1).reshape(shape))


def _centre_of(picture: Floats) -> Floats:
    return np.asarray((np.indices(picture.shape) * picture).sum(axis=(1, 2)) / picture.sum())
