"""The landscape's two pictures: the ground, which seldom changes, and the paths over it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Rows, Size
from tui_nn.draw.theme import Theme
from tui_nn.features.landscape.contours import Contours, Track, draw_tracks, paint_contours
from tui_nn.features.landscape.loss_grid import LossGrid, loss_grid
from tui_nn.features.landscape.slices import Axes, MapWindow, Slice, fit_slice, settled
from tui_nn.runs.snapshot import Insides
from tui_nn.runs.trail import Waypoint

HEAVY_NUMBERS = 200_000  # in the paths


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
