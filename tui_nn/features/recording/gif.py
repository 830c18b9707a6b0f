"""This module writes a looping GIF one frame at a time, so its length costs no memory."""

import struct
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from tui_nn import checksums
from tui_nn.draw.svg import CELL_HEIGHT, CELL_WIDTH
from tui_nn.features.recording.cast_reader import Cast
from tui_nn.features.recording.raster import Fonts, Painter, Pixels, as_channels
from tui_nn.features.recording.replay import screens

MAX_FPS = 50  # browsers stretch any delay under two centiseconds to ten
_LONGEST_DELAY = 60_000  # centiseconds; the field has 16 bits
_MAX_COLOURS = 255  # one more index means "as it was"
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_LEAVE_IN_PLACE = 1  # what happens to a frame when the next is drawn


def write_gif(file: BinaryIO, cast: Cast, fps: float, fonts: Fonts) -> float:
    """Write a cast as a GIF, and return its length in seconds."""
    fps = min(fps, MAX_FPS)
    columns, rows = cast.largest_size
    file.write(b"GIF89a" + struct.pack("<HH3B", columns * CELL_WIDTH, rows * CELL_HEIGHT, 0, 0, 0))
    comment = checksums.BLANK.encode()
    file.write(_LOOP_FOR_EVER + b"!\xfe" + bytes([len(comment)]) + comment + b"\0")

    painter = Painter(cast.largest_size, fonts)
    shown: Pixels | None = None
    waiting: Pixels | None = None  # a frame's delay is known only when the next one comes
    start = since = 0
    for seconds, screen in screens(cast, fps):
        # Rounding the clock, and not each delay, keeps the errors from adding up.
        now, pixels = round(seconds * 100), painter.paint(screen)
        if waiting is None:
            waiting, start, since = pixels, now, now
        elif not np.array_equal(pixels, waiting):
            _write_frame(file, shown, waiting, now - since)
            shown, waiting, since = waiting, pixels, now
    assert waiting is not None  # `screens` refuses a cast that shows nothing
    end = max(round(cast.seconds * 100), since + round(100 / fps))
    _write_frame(file, shown, waiting, end - since)
    file.write(b";")
    checksums.fill_in(file)
    return (end - start) / 100


def _write_frame(file: BinaryIO, before: Pixels | None, after: Pixels, delay: int) -> None:
    """Write the rectangle that has changed, with a palette of its own."""
    while delay > _LONGEST_DELAY:
        _write_frame(file, before, after, _LONGEST_DELAY // 2)
        before, delay = after, delay - _LONGEST_DELAY // 2
    changed = np.ones(after.shape, bool) if before is None else before != after
    if not changed.any():
        changed[0, 0] = True  # a frame cannot be empty
    ys, xs = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
    box = np.s_[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1]
    changed = changed[box]
    palette, indices = _with_palette(after[box][changed])
    frame = np.full(changed.shape, len(palette), np.uint8)
    frame[changed] = indices
    image = Image.fromarray(frame)
    image.putpalette(as_channels(palette).tobytes() + bytes(3))
    options = {"transparency": len(palette)} if before is not None else {}
    parts = GifImagePlugin.getdata(
        image,
        (int(xs[0]), int(ys[0])),
        duration=delay * 10,
        disposal=_LEAVE_IN_PLACE,
        include_color_table=True,
        **options,
    )
    file.writelines(parts)
    parts.clear()  # Pillow's list would otherwise live until the next garbage collection


def _with_palette(pixels: Pixels) -> tuple[Pixels, NDArray[np.intp]]:
    """Return a palette and each pixel's index in it. Colours are exact if they all fit."""
    colours, counts = np.unique(pixels, return_counts=True)
    indices = np.searchsorted(colours, pixels)
    if len(colours) <= _MAX_COLOURS:
        return colours, indices
    # Take, again and again, the colour whose absence does the most harm.
    rgb = as_channels(colours).astype(np.int64)
    errors = np.full(len(colours), 3 * 256**2)
    nearest, chosen = np.zeros(len(colours), np.intp), []
    for index in range(_MAX_COLOURS):
        chosen.append(np.argmax(errors * counts))
        distances = ((rgb - rgb[chosen[-1]]) ** 2).sum(axis=1)
        nearest[distances < errors] = index
        errors = np.minimum(errors, distances)
    return colours[chosen], nearest[indices]
