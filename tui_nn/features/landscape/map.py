"""The landscape's pictures: bands of equal loss, which seldom change, and the paths over them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tui_nn.app.scene import Scene
from tui_nn.arrays import Bools, Floats, Ints
from tui_nn.draw import lines
from tui_nn.draw.canvas import Cell, Pen, Rows, Size, Span
from tui_nn.draw.colours import XTERM, Depth, blend, channels
from tui_nn.draw.theme import BLACK, WHITE, Theme
from tui_nn.features.landscape.slices import (
    Axes,
    LossGrid,
    MapWindow,
    Slice,
    fit_slice,
    loss_grid,
    settled,
)
from tui_nn.runs.history import Waypoint
from tui_nn.runs.snapshot import Insides

_SIXTEEN = (0, 2, 6, 10, 14, 15)  # from low to high
BANDS, SMOOTH_BANDS = 8, 48
_LETTERS = "abcdef"  # name the contour lines, where there are no bands
WIDEST_RANGE = 1e4  # of the losses that the bands tell apart
HEAVY_NUMBERS = 200_000  # in the paths


class Contours(NamedTuple):
    """A map, and the key to it."""

    rows: Rows
    key: list[Span]


class Track(NamedTuple):
    """A path in a map's pixels, which are a cell wide and half a cell high."""

    pixels: Floats  # (points, 2)
    is_jump: Bools  # for each point, whether it was reached without training
    head: str  # the mark at its end
    ink: int | None = None  # by default black or white, whichever shows


def levels_of(losses: Floats, band_count: int) -> Floats:
    """Return the bands' limits, from the lowest loss to nearly the highest, on a log scale."""
    high = max(float(np.quantile(losses, 0.98)), 1e-12)
    low = max(float(losses.min()), high / WIDEST_RANGE)
    return np.geomspace(low, max(high, low * 1.001), band_count + 1)


def paint_contours(losses: Floats, theme: Theme, is_grey: bool) -> Contours:
    """Turn (2 × rows, columns) losses into cells."""
    ramp = _ramp(theme, is_grey)
    levels = levels_of(losses, len(ramp) or len(_LETTERS) + 1)
    bands = np.searchsorted(levels[1:-1], losses)
    if not ramp:
        named = [(f"{_LETTERS[i]} {levels[i + 1]:.2g}  ", theme.muted) for i in (0, 2, 5)]
        return Contours(_contour_lines(bands[0::2], theme), [("loss  ", theme.muted), *named])

    def cell(upper: int, lower: int) -> Cell:
        if upper == lower or theme.ascii_only:
            return " ", Pen(ramp[upper], ramp[upper])
        return "▀", Pen(ramp[upper], ramp[lower])

    rows = [list(map(cell, upper, lower)) for upper, lower in bands.reshape(-1, 2, bands.shape[1])]
    swatches = [("  ", Pen(colour, colour)) for colour in ramp[:: len(ramp) // BANDS or 1]]
    low, high = f"loss {levels[0]:.2g} ", f" {levels[-1]:.2g}, log scale"
    return Contours(rows, [(low, theme.muted), *swatches, (high, theme.muted)])


def _ramp(theme: Theme, is_grey: bool) -> list[int]:
    """It runs from dark to light in the theme's colours. Under a race's paths it is grey."""
    if not theme.has_colour or (is_grey and theme.depth is Depth.SIXTEEN):
        return []
    if theme.depth is Depth.SIXTEEN:
        return [XTERM[index] for index in _SIXTEEN]
    paper, ink = theme.text.paper, theme.text.ink
    dark, light = (paper, ink) if theme.is_dark else (ink, paper)
    deep = theme.fill[0 if theme.is_dark else -1].ink  # the loss's own colour
    bright = theme.good.ink if theme.is_dark else theme.fill[0].ink
    stops = [blend(dark, deep, 0.5), deep, bright, blend(bright, light, 0.7)]
    if is_grey:
        stops = sorted(blend(paper, ink, share) for share in (0, 0.2, 0.4, 0.6))
    places = np.linspace(0, 2.999, SMOOTH_BANDS if theme.depth is Depth.TRUE else BANDS)
    return [blend(stops[int(at)], stops[int(at) + 1], at % 1) for at in places.tolist()]


def _contour_lines(bands: Ints, theme: Theme) -> Rows:
    rows = [[(" ", theme.text)] * bands.shape[1] for _ in bands]
    padded = np.pad(bands, ((0, 1), (0, 1)), mode="edge")
    lowest = np.minimum.reduce([bands, padded[1:, :-1], padded[:-1, 1:]])
    for band, letter in enumerate(_LETTERS):
        for count, (y, x) in enumerate(np.argwhere(lines.edges(bands) & (lowest == band))):
            rows[y][x] = letter if count % 16 == 3 else ".", theme.muted
    return rows


def draw_tracks(background: Rows, tracks: list[Track], theme: Theme) -> Rows:
    """Draw each path as a line with a bead for each long step, then the starts and the heads."""
    rows = [list(row) for row in background]
    size = np.array([len(rows[0]), len(rows)])

    def put(x: int, y: int, glyph: str, ink: int | None, is_bold: bool = False) -> None:
        if 0 <= x < size[0] and 0 <= y < size[1]:
            paper = background[y][x][1].paper
            if ink is None:
                ink = BLACK if sum(channels(paper)) > 400 else WHITE
            rows[y][x] = glyph, Pen(ink, paper, bold=is_bold)

    bead, start = ("o", "S") if theme.ascii_only else ("•", "○")
    cells = [(track.pixels / (1, 2)).clip(-1e4, 1e4) for track in tracks]
    for track, points in zip(tracks, cells, strict=True):
        for x, y, glyph in lines.dotted_cells(_dots(points, track.is_jump, size), theme, "*"):
            put(x, y, glyph, track.ink)
        is_long = np.hypot(*np.diff(track.pixels, axis=0).T) >= 2.5
        for x, y in np.floor(points[1:][is_long & ~track.is_jump[1:]]).astype(int):
            put(x, y, bead, track.ink)
    for track, points in zip(tracks, cells, strict=True):
        for x, y in np.floor(np.vstack([points[:1], points[track.is_jump]])).astype(int):
            put(x, y, start, track.ink, is_bold=True)
    for track, points in zip(tracks, cells, strict=True):
        x, y = np.floor(points[-1]).clip(0, size - 1).astype(int)  # it waits at the edge
        ink = theme.text.ink if track.ink is None else track.ink
        rows[y][x] = track.head, Pen(ink, theme.text.paper, bold=True, reverse=True)
    return rows


def _dots(points: Floats, is_jump: Bools, size: Ints) -> Bools:
    """Join the points, which are in cells, on a grid of braille dots."""
    width, height = size * (lines.ACROSS, lines.DOWN)
    dots = np.zeros((height, width), dtype=bool)
    places = np.floor(points * (lines.ACROSS, lines.DOWN))
    is_drawn = ~is_jump[1:] & np.diff(places, axis=0).any(axis=1)
    for (start, end), drawn in zip(pairwise(places), is_drawn, strict=True):
        if drawn:
            count = min(int(np.abs(end - start).max()), 4 * width) + 1
            x, y = np.linspace(start, end, count).round().astype(int).T
            inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
            dots[y[inside], x[inside]] = True
    return dots


class MappedRun(NamedTuple):
    """A run on the map, with its mark and its colour."""

    run: Insides
    head: str
    ink: int | None


class Ground(NamedTuple):
    """The loss over a window, as numbers and as cells."""

    window: MapWindow
    grid: LossGrid
    contours: Contours


class Map(NamedTuple):
    """The ground with the paths on it."""

    ground: Ground
    rows: Rows
    share: float | None  # of the paths' variance that the slice holds; None until they move


def window_on(plane: Slice, size: Size) -> MapWindow:
    return MapWindow(plane, size[0], 2 * size[1])


def latest_map(
    scene: Scene, mapped: Sequence[MappedRun], size: Size, axes: Axes | None, held: Slice | None
) -> Map | None:
    """Return the newest map that is ready. The slice is fitted to the paths, unless one is held."""
    theme, model = scene.theme, mapped[0].run.model
    fitted = [] if held else [settled(each.run.trail) for each in mapped]

    def make_ground() -> Ground:
        window = window_on(held or fit_slice(model, fitted, axes), size)
        heights = loss_grid(model, window)
        is_grey = mapped[0].ink is not None
        return Ground(window, heights, paint_contours(heights.losses, theme, is_grey))

    # The last map serves until the next is ready, unless any of these has changed.
    is_arbitrary = axes is None and sum(map(len, fitted)) == len(mapped)
    place = ("landscape", size, model.network, model.data.name, axes, len(mapped), is_arbitrary)
    ends = [(len(path), path[-1].position, path[-1].distance) for path in fitted]
    start = mapped[0].run.trail.waypoints[0].parameters[:64].tobytes()
    subject = (ends, start, held, model.data, model.settings, theme)
    ground = scene.pictures.latest(place, subject, make_ground, heavy=True)
    if ground is None:
        return None
    paths = [_path(each.run) for each in mapped]
    return scene.pictures.latest(
        (*place, "paths"),
        (ground.window, [(each.run.trail, each.run.model) for each in mapped]),
        lambda: _with_paths(ground, mapped, paths, theme),
        heavy=sum(map(len, paths)) * len(model.parameters) > HEAVY_NUMBERS,
    )


def _path(run: Insides) -> list[Waypoint]:
    """List the waypoints as far as the state on screen, and end with that."""
    position, parameters = run.state.position, run.state.parameters
    is_unknown = run.trail.end.position < position  # the replay has not come this far yet
    return [*run.trail.until(position), Waypoint(position, parameters, is_jump=is_unknown)]


def _with_paths(
    ground: Ground, mapped: Sequence[MappedRun], paths: list[list[Waypoint]], theme: Theme
) -> Map:
    points = [np.array([waypoint.parameters for waypoint in path]) for path in paths]
    tracks = [
        Track(ground.window.pixels_of(vectors), np.array([f.is_jump for f in path]), head, ink)
        for (_, head, ink), path, vectors in zip(mapped, paths, points, strict=True)
    ]
    everything = np.vstack(points)
    has_moved = (everything != everything[0]).any()
    share = ground.window.slice.share_of(everything) if has_moved else None
    return Map(ground, draw_tracks(ground.contours.rows, tracks, theme), share)
