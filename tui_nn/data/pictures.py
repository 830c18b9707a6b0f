"""Rows that are pictures: their size, whether some columns look like one, and their ink."""

import math
import re
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import Dataset, cached_until_edit
from tui_nn.data.planes import SAMPLE
from tui_nn.errors import UserError

SMALLEST_SIDE = 6  # of a picture that is told by its looks alone
_SAMPLE = 200  # rows
_ALIKE = 0.9  # neighbours differ by less than this share of what distant pixels do


def parse_size(text: str) -> tuple[int, int]:
    """Read a width and a height, such as `28x28`."""
    found = re.fullmatch(r"(\d{1,4}) *[x×,] *(\d{1,4})", text.strip().lower())
    if found is None or min(int(found[1]), int(found[2])) < 2:
        raise UserError(f"--image must be a width and a height, such as 28x28, not {text!r}.")
    return int(found[1]), int(found[2])


def spelt_size(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"


def square_size(rows: Floats) -> tuple[int, int] | None:
    """If these rows look like square pictures, return their size."""
    side = math.isqrt(rows.shape[1])
    is_square = side * side == rows.shape[1]
    return (side, side) if is_square and look_like_pictures(rows, side) else None


def look_like_pictures(rows: Floats, width: int) -> bool:
    """A pixel is like the one beside it and the one below it, but not like one half a line away.

    A spectrum or a series is smooth too, but the further apart its numbers, the more they differ.
    """
    if min(width, rows.shape[1] // width) < SMALLEST_SIDE:
        return False
    sample = np.nan_to_num(rows[:: max(len(rows) // _SAMPLE, 1)])
    beside, below, away = (
        np.abs(sample[:, gap:] - sample[:, :-gap]).mean() for gap in (1, width, width // 2)
    )
    return bool(max(beside, below) < _ALIKE * away)


class Tones(NamedTuple):
    """The values of a blank pixel and of one that is full of ink. Either may be the larger."""

    paper: float
    ink: float

    @classmethod
    def of(cls, rows: Floats, width: int) -> "Tones":
        """The paper is whichever extreme the pictures' edges are nearer to."""
        if not len(rows):
            return cls(0.0, 1.0)
        low, high = float(rows.min()), float(rows.max())
        edges = rows.reshape(-1, width)[:, [0, -1]].mean()
        return cls(high, low) if high - edges < edges - low else cls(low, high)

    def shares(self, values: Floats) -> Floats:
        """Give each pixel its share of ink, from 0 to 1."""
        return np.asarray(((values - self.paper) / (self.ink - self.paper or 1.0)).clip(0, 1))

    def values(self, shares: Floats) -> Floats:
        """On a scale such as 0 to 255, they are whole numbers."""
        values = self.paper + shares * (self.ink - self.paper)
        is_whole = self.paper % 1 == self.ink % 1 == 0 and abs(self.ink - self.paper) > 2
        return values.round() if is_whole else values


def judged_rows(data: Dataset) -> Ints:
    """A gallery shows the test rows, if there are any."""
    return np.flatnonzero(data.test) if data.test.any() else data.training_rows


def shape_of(data: Dataset) -> tuple[int, int]:
    """Return the (height, width) of the array that one of its rows folds into."""
    assert data.inputs.image is not None
    width, height = data.inputs.image
    return height, width


def drawn_rows(data: Dataset) -> Ints:
    """Find those that the user added, which are on no line of the table."""
    return np.flatnonzero(data.lines == 0)


def usual_rows(data: Dataset) -> Floats:
    """Sample the table's own training rows, so that adding a drawing changes no later one."""
    rows = np.flatnonzero(~data.test & (data.lines != 0))
    return data.rows[rows[:: len(rows) // SAMPLE + 1]]


@cached_until_edit(4)
def tones_of(data: Dataset) -> Tones:
    return Tones.of(usual_rows(data), shape_of(data)[1])


def as_pictures(data: Dataset, rows: Floats) -> Floats:
    """Turn (points, pixels) into (points, height, width) shares of ink."""
    return tones_of(data).shares(rows).reshape(-1, *shape_of(data))
