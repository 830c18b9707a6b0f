"""Which part of the plane is on screen, and its axes.

A cell is twice as tall as it is wide, and y points up.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import Dataset, Spread
from tui_nn.data.planes import plane_of
from tui_nn.draw.canvas import Canvas, Size
from tui_nn.draw.theme import Theme

MARGIN = 1.12
ALIKE = 2.5  # axes whose ranges are within this factor are taken to share their units
MAX_ZOOM = 64.0

Point = tuple[float, float]


@dataclass(frozen=True)
class Viewport:
    """A rectangle of the plane divided into cells. It converts between points and cells."""

    left: float
    top: float
    cell_width: float
    cell_height: float
    columns: int
    rows: int

    def point_at(self, column: float, row: float) -> Point:
        """The middle of a cell."""
        across, down = (column + 0.5) * self.cell_width, (row + 0.5) * self.cell_height
        return self.left + across, self.top - down

    def cells_of(self, spots: Floats) -> tuple[Ints, Ints]:
        """Each point's column and row, which may be off screen."""
        with np.errstate(over="ignore"):
            places = (spots - (self.left, self.top)) / (self.cell_width, -self.cell_height)
        columns, rows = np.floor(places.clip(-1e6, 1e6)).astype(np.int64).T
        return columns, rows

    def cell_of(self, point: Point) -> tuple[int, int]:
        across = (float(point[0]) - self.left) / self.cell_width
        down = (self.top - float(point[1])) / self.cell_height
        return math.floor(min(max(across, -1e6), 1e6)), math.floor(min(max(down, -1e6), 1e6))

    def flat_cells_of(self, spots: Floats) -> Ints:
        """Return row × columns + column for each point, or -1 where it is off screen."""
        columns, rows = self.cells_of(spots)
        inside = (columns >= 0) & (columns < self.columns) & (rows >= 0) & (rows < self.rows)
        return np.where(inside, rows * self.columns + columns, -1)

    def clamp(self, column: int, row: int) -> tuple[int, int]:
        return max(0, min(column, self.columns - 1)), max(0, min(row, self.rows - 1))

    def grid(self, across: int = 1, down: int = 2) -> Floats:
        """Return `across` × `down` sample points for every cell, in reading order."""
        return _grid(self, across, down)


@lru_cache(maxsize=8)
def _grid(view: Viewport, across: int, down: int) -> Floats:
    x = view.left + (np.arange(view.columns * across) + 0.5) * view.cell_width / across
    y = view.top - (np.arange(view.rows * down) + 0.5) * view.cell_height / down
    grid = np.stack([np.tile(x, len(y)), np.repeat(y, len(x))]).T
    grid.flags.writeable = False  # it is shared
    return grid


@dataclass(frozen=True)
class Camera:
    """What the user is looking at, whatever the size of the picture."""

    centre: Point
    span: Point  # the width and height that must be visible at zoom 1
    is_round: bool
    zoom: float = 1.0

    @classmethod
    @lru_cache(maxsize=4)
    def on(cls, data: Dataset) -> "Camera":
        plane = plane_of(data)
        x, y = plane.spreads
        width, height = _extent(x), _extent(y)
        centre = (x.low + x.high) / 2, (y.low + y.high) / 2
        is_round = 1 / ALIKE <= width / height <= ALIKE and plane.shares_units
        return cls(centre, (width * MARGIN, height * MARGIN), is_round)

    def viewport(self, columns: int, rows: int) -> Viewport:
        columns, rows = max(columns, 1), max(rows, 1)
        width, height = self.span[0] / self.zoom / columns, self.span[1] / self.zoom / rows
        if self.is_round:
            width = max(width, height / 2)
            height = 2 * width
        x, y = self.centre
        return Viewport(
            x - width * columns / 2, y + height * rows / 2, width, height, columns, rows
        )

    def zoomed(self, factor: float, about: Point) -> "Camera":
        zoom = min(max(self.zoom * factor, 1 / 8), MAX_ZOOM)
        x, y = (a + (c - a) * self.zoom / zoom for c, a in zip(self.centre, about, strict=True))
        return replace(self, centre=(x, y), zoom=zoom)

    def panned(self, dx: float, dy: float) -> "Camera":
        return replace(self, centre=(self.centre[0] + dx, self.centre[1] + dy))


def _extent(spread: Spread) -> float:
    extent = spread.high - spread.low
    return max(extent, abs(spread.high) * 1e-12, 1e-290) if extent else abs(spread.high) or 2.0


def ticks(low: float, high: float, at_most: int) -> list[float]:
    """List round numbers from low to high. They are multiples of 1, 2 or 5 times a power of ten."""
    least = (high - low) / max(at_most, 1)
    if least <= 0:
        return [low]
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * n for n in (1, 2, 5, 10, 20) if power * n >= least)
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [float(f"{n * step:.15g}") for n in multiples]


def coordinate(value: float, resolution: float) -> str:
    """Write a number with enough digits to tell neighbouring cells apart."""
    places = -math.floor(math.log10(resolution))
    if places <= 7 and abs(value) < 1e15:
        places = 0 if places <= 0 and abs(value) >= 1e4 else max(places, 2)
        return f"{round(value, places) + 0.0:.{places}f}"
    digits = places + math.floor(math.log10(abs(value) or resolution))
    return f"{value:.{min(max(digits, 2), 16)}e}"


@lru_cache(maxsize=8)
def fit_inside_axes(size: Size, camera: Camera) -> Viewport:
    """Find the viewport that fills what the labels leave of this much room."""
    (width, height), gutter = size, 5
    for _ in range(2):  # long labels need a wider gutter, which changes the viewport a little
        labels = map(_label, _y_ticks(camera.viewport(width - gutter, height - 1)))
        gutter = max(gutter, min(max(map(len, labels), default=0) + 1, 17))
    return camera.viewport(width - gutter, height - 1)


def _y_ticks(view: Viewport) -> list[float]:
    return ticks(view.top - view.rows * view.cell_height, view.top, max(3, view.rows // 3))


def draw_axes(canvas: Canvas, camera: Camera, theme: Theme) -> tuple[Canvas, Viewport]:
    """Return the room that is left for the picture, and the viewport that fits it."""
    view = fit_inside_axes(canvas.size, camera)
    draw_ticks(canvas, view, theme)
    return canvas.part(canvas.width - view.columns, 0, view.columns, view.rows), view


def draw_ticks(canvas: Canvas, view: Viewport, theme: Theme) -> None:
    """Label a picture that stands in the canvas's top right corner."""
    for x, y, label in _labels(view, canvas.width - view.columns):
        if x >= 0:  # a number that is cut short would be another number
            canvas.text(x, y, label, theme.muted)


@lru_cache(maxsize=8)
def _labels(view: Viewport, gutter: int) -> list[tuple[int, int, str]]:
    """List each label, with the column and the row where it starts."""
    labels, free_from = [], 0
    for y in _y_ticks(view):
        _, row = view.clamp(*view.cell_of((view.left, y)))
        labels.append((gutter - 1 - len(_label(y)), row, _label(y)))
    right = view.left + view.columns * view.cell_width
    for x in ticks(view.left, right, max(3, view.columns // 7)):
        start = gutter + view.cell_of((x, view.top))[0] - len(_label(x)) // 2
        if start >= free_from and start + len(_label(x)) <= gutter + view.columns:
            labels.append((start, view.rows, _label(x)))
            free_from = start + len(_label(x)) + 1
    return labels


def _label(value: float) -> str:
    return f"{value + 0.0:.15g}"
