"""A flat slice through the space of parameters, and the loss at every pixel of a window on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.errors import UserError
from tui_nn.runs.history import Trail, Waypoint
from tui_nn.runs.neurons import Unit, parameter_name, unit_name
from tui_nn.text import shortened
from tui_nn.training.model import Model

GROWTH = 1.12  # the slice is fitted again when a path has gone this many times as far
MARGIN = 1.4  # so the window is wider than the path, which has room to grow until then
SMALLEST_RADIUS = 0.25
FITTED_NUMBERS = 1_000_000  # in the points that the principal components are found from
SKETCHED_PARAMETERS = 500
BOWL_POINTS = 2000
Axes = tuple[int, int]  # two parameters, by their places in the flat vector
WORK = 1_500_000_000  # multiplications for one map
FEWEST_POINTS, MOST_POINTS, MOST_SPOTS = 100, 2000, 4000
NUMBERS_AT_ONCE = 26_000  # few enough to stay in the processor's cache
HIGHEST_LOSS = 1e300


@dataclass(frozen=True, eq=False)
class Slice:
    """The parameters `origin + across · directions[0] + up · directions[1]`, and a window there."""

    origin: Floats
    directions: Floats  # (2, parameters), of length 1 and at right angles
    centre: Floats  # of the window, as (across, up)
    radii: Floats  # how far the window must reach from its centre, each way

    def parameters_at(self, places: Floats) -> Floats:
        return self.origin + places @ self.directions

    def places_of(self, parameters: Floats) -> Floats:
        """Return the nearest place in the slice to each row of parameters."""
        return (parameters - self.origin) @ self.directions.T

    def share_of(self, path: Floats) -> float:
        """Return the share of the path's variance that lies along the slice."""
        total = path.var(axis=0).sum()
        return min(float(self.places_of(path).var(axis=0).sum() / total), 1.0) if total else 1.0


class MapWindow(NamedTuple):
    """A slice's window on a grid of square pixels. Both directions have the same scale."""

    slice: Slice
    width: int
    height: int

    @property
    def _steps(self) -> Floats:
        across, up = self.slice.radii
        pixel = 2 * max(across / self.width, up / self.height)
        return np.array([pixel, -pixel])

    def places_at(self, pixels: Floats) -> Floats:
        """Pixels are (x, y) from the top left corner, so the first one's middle is (0.5, 0.5)."""
        return self.slice.centre + (pixels - (self.width / 2, self.height / 2)) * self._steps

    def parameters_at(self, pixels: Floats) -> Floats:
        return self.slice.parameters_at(self.places_at(pixels))

    def pixels_of(self, parameters: Floats) -> Floats:
        pixels: Floats = (self.slice.places_of(parameters) - self.slice.centre) / self._steps
        pixels += (self.width / 2, self.height / 2)
        return pixels


def settled(trail: Trail) -> Sequence[Waypoint]:
    """Return the part of a trail that the slice is fitted to. It grows only now and then."""
    return trail.waypoints[: _milestones(trail.waypoints)[-1]]


def _milestones(path: Sequence[Waypoint]) -> list[int]:
    """List the lengths that the settled part of this path has had."""
    lengths, reach = [1], SMALLEST_RADIUS
    for count, waypoint in enumerate(path, 1):
        if waypoint.distance > GROWTH * reach or count >= min(3 * lengths[-1], lengths[-1] + 32):
            lengths.append(count)
            reach = max(reach, waypoint.distance)
    return lengths


def fit_slice(model: Model, paths: Sequence[Sequence[Waypoint]], axes: Axes | None) -> Slice:
    """Slice along two parameters, or else along the paths' first two principal components."""
    count = len(model.parameters)
    most = min(max(FITTED_NUMBERS // (count * len(paths)), 4), 256 // len(paths))
    samples = [_evenly(path, most) for path in paths]
    points = np.vstack(samples)
    if axes is None:
        origin = points.mean(axis=0)
        directions, stride = _main_directions(samples), count // SKETCHED_PARAMETERS + 1
        if directions[1, ::stride] @ _earlier_up(paths, stride) < 0:
            directions[1] *= -1
    else:
        origin = samples[0][-1].copy()  # the other parameters stay where the path has come to
        origin[list(axes)] = 0
        directions = np.zeros((2, count))
        directions[[0, 1], axes] = 1
    places = (points - origin) @ directions.T
    centre = (places.min(axis=0) + places.max(axis=0)) / 2
    radii = MARGIN * np.abs(places - centre).max(axis=0)
    if count == 2 and model.data.is_regression:  # a bowl, which is best seen around its bottom
        centre = (_best_line(model) - origin) @ directions.T
        radii = 1.15 * np.abs(places - centre).max(axis=0)
    elif axes is None:
        radii[1] = max(radii[1], 0.45 * radii[0])  # a straight path may yet turn
    return Slice(origin, directions, centre, np.maximum(radii, SMALLEST_RADIUS))


def _evenly(path: Sequence[Waypoint], most: int, stride: int = 1) -> Floats:
    chosen = np.linspace(0, len(path) - 1, min(len(path), most)).round().astype(int)
    return np.array([path[index].parameters[::stride] for index in chosen])


def _principal_components(centred: Floats) -> Floats:
    """Find the two directions of most variance. Where there is none, any direction will do."""
    centred = centred / (np.abs(centred).max() or 1.0)
    variances, mixtures = np.linalg.eigh(centred @ centred.T)  # in rising order
    found = mixtures.T[variances > 1e-12 * variances[-1]][::-1][:2] @ centred
    spare = np.random.default_rng(0).normal(size=(2, centred.shape[1]))
    directions: Floats = np.linalg.qr(np.vstack([found, spare])[:2].T)[0].T
    return directions


def _main_directions(samples: Sequence[Floats]) -> Floats:
    """Turn the principal components, so that the first path sets off down and ends to the right."""
    points, path = np.vstack(samples), samples[0]
    directions = _principal_components(points - points.mean(axis=0))
    places = (path - path[0]) @ directions.T
    if not places[-1].any():
        return directions
    across = places[-1] / np.hypot(*places[-1])
    up = np.array([-across[1], across[0]])
    if places.sum(axis=0) @ up > 0:
        up = -up
    turned: Floats = np.array([across, up]) @ directions
    return turned


def _earlier_up(paths: Sequence[Sequence[Waypoint]], stride: int) -> Floats:
    """Follow "up" through the earlier slices, keeping each the same way up as the one before.

    A principal component's sign is arbitrary, so without this the map would sometimes flip. To be
    quick, it looks only at every `stride`th parameter.
    """
    up = np.zeros_like(paths[0][0].parameters[::stride])
    ends = {path[length - 1].position for path in paths for length in _milestones(path)[2:]}
    for end in sorted(ends):
        parts = [[f for f in path if f.position <= end] for path in paths]
        new = _main_directions([_evenly(part, 24, stride) for part in parts])[1]
        up = -new if new @ up < 0 else new
    return up


def _best_line(model: Model) -> Floats:
    """Return the slope and the bias with the least squared error."""
    rows = model.data.training_rows
    inputs, targets = model.examples(rows[:: len(rows) // BOWL_POINTS + 1])
    design = np.hstack([inputs, np.ones_like(inputs)])
    return np.asarray(np.linalg.lstsq(design, targets[:, 0], rcond=None)[0], dtype=float)


def find_parameter(model: Model, name: str) -> int | None:
    sizes, words = model.network.sizes, name.split()
    for layer, count in enumerate(sizes[1:]):
        for row in range(count):
            if words[-1:] == [unit_name(model, Unit(layer + 1, row))]:
                first = model.network.index(layer, row, 0)
                indices = range(first, first + sizes[layer] + 1)
                return next((i for i in indices if parameter_name(model, i).split() == words), None)
    return None


def find_axes(model: Model, names: Sequence[str]) -> tuple[int, int]:
    """Find two different parameters by name."""
    indices = []
    for name in names:
        if (index := find_parameter(model, name)) is None:
            first, last = (parameter_name(model, i) for i in (0, len(model.parameters) - 1))
            raise UserError(
                f'There is no parameter "{shortened(name)}"; they run from "{first}" to "{last}".'
            )
        indices.append(index)
    across, up = indices
    if across == up:
        raise UserError("A map needs two different parameters.")
    return across, up


class LossGrid(NamedTuple):
    """The loss over a window, and what was left out to afford it."""

    losses: Floats  # (height, width)
    point_count: int  # of the training points that were used
    is_coarse: bool  # some pixels were interpolated


def loss_grid(model: Model, window: MapWindow) -> LossGrid:
    """Measure the loss of the model's network. Its own parameters play no part."""
    # A unit's activation costs about as much as 30 multiplications.
    passes = WORK // (len(model.parameters) + 30 * sum(model.network.sizes[1:]))
    pixel_count, rows = window.width * window.height, model.data.training_rows
    affordable = min(max(passes // min(pixel_count, MOST_SPOTS), FEWEST_POINTS), MOST_POINTS)
    if len(rows) > affordable:
        rows = np.random.default_rng(0).choice(rows, affordable, replace=False)
    fineness = min(math.sqrt(min(passes / len(rows), MOST_SPOTS) / pixel_count), 1)
    xs, ys = (
        np.linspace(0.5, length - 0.5, max(round(length * fineness), min(length, 7)))
        for length in (window.width, window.height)
    )
    lines = (window.parameters_at(np.column_stack([xs, np.full_like(xs, y)])) for y in ys)
    losses = np.array([losses_at(model, vectors, rows) for vectors in lines])
    if losses.size == pixel_count:
        return LossGrid(losses, len(rows), is_coarse=False)
    logs = _stretched(_stretched(np.log(losses + 1e-300), xs, window.width).T, ys, window.height)
    return LossGrid(np.exp(logs.T), len(rows), is_coarse=True)


def losses_at(model: Model, vectors: Floats, rows: Ints) -> Floats:
    """Return the mean loss on these points for each of (vectors, parameters)."""
    inputs, targets = model.examples(rows)
    at_once = max(NUMBERS_AT_ONCE // (len(rows) * max(model.network.sizes)), 1)
    with np.errstate(all="ignore"):
        totals = [
            model.loss(z, targets.T)[0]
            for start in range(0, len(vectors), at_once)
            for z in _outputs(model, vectors[start : start + at_once], inputs)
        ]
    losses: Floats = np.fmin(np.array(totals) / len(rows), HIGHEST_LOSS)  # fmin replaces NaN too
    return losses


def _outputs(model: Model, vectors: Floats, inputs: Floats) -> Floats:
    """Run the forward pass of many networks at once. Returns (vectors, outputs, points)."""
    values, start = inputs.T, 0
    for units, columns in model.network.shapes:
        layer = vectors[:, start : start + units * columns].reshape(-1, units, columns)
        z = layer[:, :, :-1] @ values
        z += layer[:, :, -1:]
        start += units * columns
        values = z if start == vectors.shape[1] else model.activation.value(z)
    return values


def _stretched(table: Floats, known: Floats, length: int) -> Floats:
    return np.array([np.interp(np.arange(length) + 0.5, known, row) for row in table])
