"""A model's plane as SVG: its shading, its points, its axes and a legend."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints
from tui_nn.data.dataset import Predictor
from tui_nn.data.planes import agreement, plane_of, would_mislead
from tui_nn.draw import lines, shading, svg
from tui_nn.draw.canvas import shorten, width_of
from tui_nn.draw.colours import Depth
from tui_nn.draw.svg import END, MIDDLE
from tui_nn.draw.theme import WHITE, Scheme, Theme
from tui_nn.draw.viewport import Camera, Viewport, labelled_ticks
from tui_nn.text import percent

COLUMNS, ROWS, PIXEL = 240, 90, 3
TOP, WIDTH, HEIGHT = 20, COLUMNS * PIXEL, 2 * ROWS * PIXEL
INK, LETTER, LONGEST_TICK = 0x333333, 7.3, 18
CROWD = 5000  # points; of more than this, those that others would hide are left out


@dataclass(frozen=True)
class _Frame:
    """Where the plane lies in the picture, and what is written along its two sides."""

    view: Viewport
    across: dict[float, str]
    up: dict[float, str]
    left: int
    slant: int  # the room below for ticks that are too long to stand side by side

    @classmethod
    def around(cls, model: Predictor) -> "_Frame":
        view, (x, y) = Camera.on(model).viewport(COLUMNS, ROWS), plane_of(model).ticks
        right, bottom = view.left + COLUMNS * view.cell_width, view.top - ROWS * view.cell_height
        across = labelled_ticks(x, view.left, right, 6 if x.is_date else 8, LONGEST_TICK)
        up = labelled_ticks(y, bottom, view.top, 8, LONGEST_TICK)
        wide, high = (LETTER * max(map(width_of, t.values()), default=0) for t in (across, up))
        slant = round(0.7 * wide) if x.words and wide + 4 > PIXEL / view.cell_width else 0
        left = round(high) + 34 if y.words or y.is_date else 0
        return cls(view, across, up, max(left, slant, 80), slant)

    def x(self, values: Floats) -> Floats:
        return np.round(self.left + (values - self.view.left) / self.view.cell_width * PIXEL, 1)

    def y(self, values: Floats) -> Floats:
        return np.round(TOP + 2 * (self.view.top - values) / self.view.cell_height * PIXEL, 1)


def plane_svg(model: Predictor, chosen: Ints | None = None) -> str:
    """Draw the prediction, a legend and the points. Test points are hollow, wrong ones ringed."""
    frame, theme = _Frame.around(model), Theme(Depth.TRUE, scheme=Scheme(background=WHITE))
    parts = [*_prediction(model, frame, theme), *_points(model, frame, theme, chosen)]
    parts += [*_axes(model, frame), *_legend(model, frame, theme)]
    width, height = frame.left + WIDTH + 220, HEIGHT + frame.slant + 80
    if plane_of(model).is_a_summary:
        parts.append(svg.text(frame.left, height + 6, _trust(model), INK))
        height += 20
    return svg.document(width, height, 12, [svg.rect(0, 0, width, height, WHITE), *parts])


def _trust(model: Predictor) -> str:
    share = agreement(model)
    measure = (
        f"with R² {share:.2f}" if model.data.is_regression else f"on {percent(share, 0)} of rows"
    )
    if would_mislead(model):
        return f"No shading: it would agree with the network only {measure}. Colours are answers."
    return f"The shading agrees with the network {measure}."


def _prediction(model: Predictor, frame: _Frame, theme: Theme) -> Iterator[str]:
    plane, view, palette = plane_of(model), frame.view, theme.palette
    shades = np.zeros(2 * ROWS * COLUMNS, np.int64)
    if plane.is_shaded and not would_mislead(model):
        shades = shading.shade(*shading.verdicts(model, view.grid()), palette.levels)
    for row, line in enumerate(shades.reshape(2 * ROWS, -1).tolist()):
        x = frame.left
        for shade, pixels in groupby(line):
            length = PIXEL * len(list(pixels))
            yield svg.rect(x, TOP + row * PIXEL, length, PIXEL, palette.shades[shade])
            x += length
    if not plane.is_shaded:
        spots = lines.across(view)
        heights = model.predict(plane.lift(spots))
        heights = heights.clip(view.top - ROWS * view.cell_height, view.top)
        corners = zip(frame.x(spots[:, 0]).tolist(), frame.y(heights).tolist(), strict=True)
        yield svg.polyline(list(corners), palette.curves[1])


def _points(model: Predictor, frame: _Frame, theme: Theme, chosen: Ints | None) -> Iterator[str]:
    """A mark's shape is its label. So is its colour, unless that must stand in for the shading."""
    data, plane, palette = model.data, plane_of(model), theme.palette
    drawn = np.flatnonzero(frame.view.flat_cells_of(plane.spots) >= 0)
    drawn = drawn if chosen is None else np.intersect1d(drawn, chosen)

    def sides(values: Floats) -> Ints:
        if data.is_regression:
            return ((shading.centred(data, values) > 0) & plane.is_shaded).astype(np.int64)
        return values.astype(np.int64)

    shapes = colours = sides(data.labels[drawn])
    is_test, is_wrong = data.test[drawn], np.zeros(len(drawn), bool)
    if data.classes or would_mislead(model):
        answers = sides(model.predict(data.rows[drawn]))
        is_wrong = (answers != shapes) & bool(data.classes)
        colours = answers if would_mislead(model) else shapes
    x, y = frame.x(plane.spots[drawn, 0]), frame.y(plane.spots[drawn, 1])
    kept = _unhidden(x, y, 2 * shapes + is_test, is_wrong) if len(drawn) > CROWD else slice(None)
    parts = (part[kept].tolist() for part in (x, y, shapes, colours, is_test, is_wrong))
    for across, down, shape, colour, hollow, ringed in zip(*parts, strict=True):
        if ringed:
            yield svg.ring(across, down, palette.alarm)
        yield svg.text(across, down + 4, theme.mark(shape, hollow), palette.marks[colour], MIDDLE)


def _unhidden(x: Floats, y: Floats, marks: Ints, is_wrong: Bools) -> Ints:
    """Keep the last of like marks in a square. Mistakes have smaller squares, and go on top."""
    size = np.where(is_wrong, 1, PIXEL)
    squares = (x // size * 10_000 + y // size).astype(np.int64)
    keys = 2 * (squares * (marks.max() + 1) + marks) + is_wrong
    kept = np.sort(len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1])
    return kept[np.argsort(is_wrong[kept], kind="stable")]


def _axes(model: Predictor, frame: _Frame) -> Iterator[str]:
    bottom, middle, names = TOP + HEIGHT, TOP + HEIGHT / 2, plane_of(model).names
    for x, label in zip(frame.x(np.array([*frame.across])), frame.across.values(), strict=True):
        slanted = END + svg.turned(-45, x, bottom + 18)
        yield svg.text(x, bottom + 18, label, INK, slanted if frame.slant else MIDDLE)
    for y, label in zip(frame.y(np.array([*frame.up])), frame.up.values(), strict=True):
        yield svg.text(frame.left - 6, y + 4, label, INK, END)
    across, up = shorten(names[0], int(WIDTH / LETTER)), shorten(names[1], int(HEIGHT / LETTER))
    yield svg.text(frame.left + WIDTH / 2, bottom + frame.slant + 42, across, INK, MIDDLE)
    yield svg.text(16, middle, up, INK, MIDDLE + svg.turned(-90, 16, middle))


def _legend(model: Predictor, frame: _Frame, theme: Theme) -> Iterator[str]:
    names = (model.data.classes or ("low", "high")) if plane_of(model).is_shaded else ()
    for index, name in enumerate(names):
        x, y = frame.left + WIDTH + 16, TOP + 24 * index
        yield svg.rect(x, y, 20, 20, theme.palette.strongest(index))
        yield svg.text(x + 10, y + 14, theme.mark(index), theme.palette.marks[index], MIDDLE)
        yield svg.text(x + 28, y + 14, shorten(name, 22), INK)
