"""The health of each layer: how large its gradient is, how its values vary, and what is stuck."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Stream, finite
from tui_nn.data.dataset import Dataset
from tui_nn.nn.activations import Activation
from tui_nn.nn.backward import backward
from tui_nn.nn.forward import forward
from tui_nn.nn.readouts import EVEN_ODDS
from tui_nn.runs.run import Run
from tui_nn.training.metrics import r_squared
from tui_nn.training.model import Encoding, Model

SAMPLE = 1000  # training points that are measured at most
NEARLY_ALWAYS = 0.9  # a unit counts as saturated if it is so at this share of the points
VANISHING = 0.01  # the first layer's gradient, as a share of the last layer's
FADING = 0.1  # the last hidden layer's spread, as a share of the first one's
HUGE_SPREAD, SMALL_SPREAD, TINY_SPREAD = 30.0, 0.05, 0.001
HUGE_GRADIENT = 100.0
MOST = 0.7  # of a layer's units


class LayerHealth(NamedTuple):
    """One layer of units, measured over the training points."""

    gradient: float  # the length of the gradient of its weights, or NaN if it is not measured
    spread: float  # a unit's deviation from point to point, averaged over the units
    dead: float  # the share of its units that are zero at every point
    saturated: float  # the share of its units that are nearly always at a bound
    is_symmetric: bool  # it has several units, and all have the same weights


def sample_of(data: Dataset) -> Dataset:
    """Keep only training points, and of very many only a sample, which is always the same."""
    rows = data.training_rows
    if len(rows) > SAMPLE:
        rows = Stream.SPLIT.generator().choice(rows, SAMPLE, replace=False)
    return data.take(rows)


def layer_health(model: Model) -> list[LayerHealth]:
    """Measure each hidden layer, and then the output layer. There must be a training point."""
    model = replace(model, data=sample_of(model.data))
    network, parameters = model.network, model.parameters
    inputs, targets = model.examples(model.data.training_rows)
    with np.errstate(all="ignore"):
        values = forward(network, parameters, inputs).values[1:]
        gradients = network.layers(backward(network, parameters, inputs, targets)[1])
        return [
            measure_layer(
                float(np.linalg.norm(finite(gradient)[:, :-1])),
                finite(h),
                model.activation,
                is_symmetric=len(layer) > 1 and bool((layer == layer[0]).all()),
                is_hidden=h is not values[-1],
            )
            for layer, gradient, h in zip(
                network.layers(parameters), gradients, values, strict=True
            )
        ]


def measure_layer(
    gradient: float, h: Floats, activation: Activation | None, is_symmetric: bool, is_hidden: bool
) -> LayerHealth:
    """`h` is the layer's values, as (units, points). Their activation may be unknown."""
    spread = float(h.std(axis=1).mean())
    if not is_hidden:
        return LayerHealth(gradient, spread, dead=0.0, saturated=0.0, is_symmetric=False)
    dead = float((h.max(axis=1) <= 0).mean()) if activation and activation.can_die else 0.0
    is_saturated = activation.is_saturated(h) if activation else np.zeros(h.shape)
    saturated = float((is_saturated.mean(axis=1) >= NEARLY_ALWAYS).mean())
    return LayerHealth(gradient, spread, dead, saturated, is_symmetric)


def gradient_ratio(layers: list[LayerHealth]) -> float | None:
    """Return the first layer's gradient as a share of the last one's, if both are known."""
    first, last = layers[0].gradient, layers[-1].gradient
    return first / last if last > 0 and not math.isnan(first) else None


def gradient_vanishes(layers: list[LayerHealth]) -> bool:
    ratio = gradient_ratio(layers)
    return len(layers) > 2 and ratio is not None and ratio < VANISHING


def values_fade(layers: list[LayerHealth]) -> bool:
    """Say whether the output hardly varies, or varies little because the layers shrink it."""
    output = layers[-1].spread
    is_shrunk = len(layers) > 2 and layers[-2].spread < FADING * layers[0].spread
    return output < TINY_SPREAD or (is_shrunk and output < SMALL_SPREAD)


def symptom(layers: list[LayerHealth]) -> str:
    """Say in a line what is most amiss with the layers as they are now, if anything is."""
    if layers[-1].dead:
        return f"Dead outputs: those of {layers[-1].dead:.0%} of the classes are always zero."
    for number, layer in enumerate(layers, 1):
        if layer.is_symmetric:
            return f"Symmetry: every unit of layer {number} has the same weights."
        if layer.dead >= MOST:
            return f"Dead units: {layer.dead:.0%} of layer {number} is zero at every point."
        if layer.saturated >= MOST:
            return f"Saturated units: {layer.saturated:.0%} of layer {number} is nearly flat."
    widest = max(layer.spread for layer in layers)
    if widest > HUGE_SPREAD:
        return f"Large values: their spread reaches {brief(widest)}."
    if gradient_vanishes(layers):
        ratio = brief(gradient_ratio(layers) or 0)
        return f"Vanishing gradient: the first layer gets {ratio} times the last layer's."
    if values_fade(layers):
        return f"Fading values: their spread is only {brief(layers[-1].spread)} at the output."
    return ""


def brief(value: float) -> str:
    """Write a size in few characters: `0.62`, `0.004`, `480`, `3e-5`."""
    if 9.95 <= value < 9999.5:
        return f"{value:.0f}"
    if value == 0 or 0.01 <= value < 9.95:
        return f"{value:.2g}"
    if 0.001 <= value < 0.01:
        return f"{value:.1g}"
    return f"{value:.0e}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


FAIR_STEPS, FAIR_EPOCHS = 100, 10  # since the last change, before a run is judged
LONG = 300  # epochs
FLAT = 0.01  # a loss that falls by less than this share of itself
SHORTFALL = 0.08  # of accuracy or R²


def may_have_stalled(run: Run) -> bool:
    """Say whether the run has ended, or long been flat, below a good score. This reads no point."""
    if run.metrics is None or run.metrics.score > 1 - SHORTFALL or run.is_empty:
        return False
    epochs = run.epoch - run.change_at(run.state.position).position.epoch
    points = len(run.data.training_rows)
    steps = epochs * max(points // (run.settings.batch or points), 1)
    if epochs < FAIR_EPOCHS or steps < FAIR_STEPS:
        return False
    if run.status == "done":
        return True
    if epochs < 2 * LONG:
        return False
    rows = run.history.at([run.epoch - epochs // 2], until=run.epoch)
    return len(rows) == 2 and rows[1].loss > (1 - FLAT) * rows[0].loss


def has_stalled(run: Run) -> bool:
    """Say whether, besides, the points plainly allow a better score."""
    if run.metrics is None or not may_have_stalled(run):
        return False
    sample = sample_of(run.data)
    if len(sample) < 4:
        return False
    score, model = run.metrics.score, run.model
    if model.threshold != EVEN_ODDS:  # accuracy that was traded for recall is no stall
        score = float(np.mean(model.probabilities(sample.rows).argmax(axis=0) == sample.labels))
    possible = neighbours_score(Encoding(replace(run.settings, bins=0), sample))
    return falls_short(score, possible, len(sample))


def falls_short(score: float, possible: float, points: int) -> bool:
    luck = 1 / np.sqrt(points)  # the fewer the points, the more a score varies by chance
    return bool(possible - max(score, 0) > max(SHORTFALL, luck))


def neighbours_score(encoding: Encoding) -> float:
    """Score a guess of each label from the nearest other points.

    Noise misleads the neighbours as it does a network, so a network should do about as well.
    """
    data = encoding.data
    inputs = encoding.inputs(data.rows)
    extents = np.ptp(inputs, axis=0)
    scaled = (inputs - inputs.mean(axis=0)) / np.where(extents > 0, extents, 1)
    # |a - b|² is |a|² - 2a·b + |b|², and the first term is the same for all of a's neighbours.
    distances = np.square(scaled).sum(axis=1) - 2 * scaled @ scaled.T
    np.fill_diagonal(distances, np.inf)
    count = 3 if len(data) < 100 else 7
    labels = data.labels[np.argpartition(distances, count - 1)[:, :count]]  # (points, count)
    if data.is_regression:
        return r_squared(labels.mean(axis=1), data.labels)
    votes = np.array([(labels == label).sum(axis=1) for label in range(len(data.classes))])
    return float((votes.argmax(axis=0) == data.labels).mean())
