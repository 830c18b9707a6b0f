"""Which part of the plane is on screen, and its axes.

A cell is twice as tall as it is wide, and y points up.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import Dataset, Spread, cached_until_edit
from tui_nn.data.inputs import as_date
from tui_nn.data.planes import Plane, Predictor, Ticks, plane_of
from tui_nn.draw.canvas import Canvas, Size, shorten, width_of
from tui_nn.draw.theme import Theme

MARGIN = 1.12
ALIKE = 2.5  # axes whose ranges are within this factor are taken to share their units
MAX_ZOOM = 64.0
LONGEST_WORD = 11  # beside the upright axis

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
    ticks: tuple[Ticks, Ticks] = Plane.ticks

    @classmethod
    def on(cls, subject: Dataset | Predictor) -> "Camera":
        return cls._over(plane_of(subject) if isinstance(subject, Dataset) else subject.plane)

    @classmethod
    @cached_until_edit(4)
    def _over(cls, plane: Plane) -> "Camera":
        x, y = plane.spreads
        width, height = _extent(x), _extent(y)
        centre = (x.low + x.high) / 2, (y.low + y.high) / 2
        is_round = 1 / ALIKE <= width / height <= ALIKE and plane.shares_units
        return cls(centre, (width * MARGIN, height * MARGIN), is_round, ticks=plane.ticks)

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
    (width, height), gutter = size, 1 if camera.ticks[1].words == () else 5
    for _ in range(2):  # long labels need a wider gutter, which changes the viewport a little
        labels = _y_ticks(camera.viewport(width - gutter, height - 1), camera.ticks[1]).values()
        gutter = max(gutter, min(max(map(width_of, labels), default=0) + 1, 17))
    return camera.viewport(width - gutter, height - 1)


def _y_ticks(view: Viewport, kind: Ticks) -> dict[float, str]:
    bottom = view.top - view.rows * view.cell_height
    return labelled_ticks(kind, bottom, view.top, max(3, view.rows // 3), LONGEST_WORD)


def labelled_ticks(
    kind: Ticks, low: float, high: float, at_most: int, longest: int
) -> dict[float, str]:
    if kind.words is not None:
        return {
            at: shorten(word, longest) for at, word in enumerate(kind.words) if low <= at <= high
        }
    if kind.is_date and high - low > 3 * 365:
        years = ticks(
            1970 + low / 365.2425, 1970 + high / 365.2425, min(at_most, int(high - low) // 365)
        )
        return {(year - 1970) * 365.2425: f"{year:.0f}" for year in years}
    if kind.is_date:
        return {day: as_date(day)[:16] for day in ticks(low, high, at_most)}
    return {value: f"{value + 0.0:.15g}" for value in ticks(low, high, at_most)}


def draw_axes(canvas: Canvas, camera: Camera, theme: Theme) -> tuple[Canvas, Viewport]:
    """Return the room that is left for the picture, and the viewport that fits it."""
    view = fit_inside_axes(canvas.size, camera)
    draw_ticks(canvas, view, theme, camera.ticks)
    return canvas.part(canvas.width - view.columns, 0, view.columns, view.rows), view


def draw_ticks(
    canvas: Canvas, view: Viewport, theme: Theme, kinds: tuple[Ticks, Ticks] = Plane.ticks
) -> None:
    """Label a picture that stands in the canvas's top right corner."""
    for x, y, label in _labels(view, canvas.width - view.columns, kinds):
        if x >= 0:  # a number that is cut short would be another number
            canvas.text(x, y, label, theme.muted)


@lru_cache(maxsize=8)
def _labels(view: Viewport, gutter: int, kinds: tuple[Ticks, Ticks]) -> list[tuple[int, int, str]]:
    """List each label, with the column and the row where it starts."""
    up = {
        view.clamp(*view.cell_of((view.left, y)))[1]: label
        for y, label in _y_ticks(view, kinds[1]).items()
    }
    labels, free_from = [(gutter - 1 - width_of(label), row, label) for row, label in up.items()], 0
    right, room = view.left + view.columns * view.cell_width, int(min(1 / view.cell_width, 40))
    for x, label in labelled_ticks(
        kinds[0], view.left, right, max(3, view.columns // 7), max(room - 1, 4)
    ).items():
        start = gutter + view.cell_of((x, view.top))[0] - width_of(label) // 2
        if start >= free_from and start + width_of(label) <= gutter + view.columns:
            labels.append((start, view.rows, label))
            free_from = start + width_of(label) + 1
    return labels
