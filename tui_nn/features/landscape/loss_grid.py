"""The loss at every pixel of a window, with short cuts where that would take too long."""

import math
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.features.landscape.slices import MapWindow
from tui_nn.training.model import Model

WORK = 1_500_000_000  # multiplications for one map
FEWEST_POINTS, MOST_POINTS, MOST_SPOTS = 100, 2000, 4000
NUMBERS_AT_ONCE = 26_000  # few enough to stay in the processor's cache
HIGHEST_LOSS = 1e300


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
