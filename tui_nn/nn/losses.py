"""A loss says how wrong the outputs z are, given the targets y. Training makes it smaller.

z and y are (outputs, points). Each function returns the loss summed over the points, and dloss/dz.
"""

from collections.abc import Callable

import numpy as np

from tui_nn.arrays import Floats


def softmax(z: Floats) -> Floats:
    e: Floats = np.exp(z - z.max(axis=0))  # the shift changes nothing, but e^z cannot overflow
    e /= e.sum(axis=0)
    return e


def cross_entropy(z: Floats, y: Floats) -> tuple[float, Floats]:
    """-log p of the right class, where p = softmax(z) and y is 1 for that class, else 0."""
    shifted = z - np.maximum.reduce(z)
    e = np.exp(shifted)
    total = np.add.reduce(e)
    # log p = shifted - log(total), which stays finite where p itself would round to 0.
    return float(np.add.reduce(np.log(total)) - np.vdot(shifted, y)), e / total - y


def tanh_squared(z: Floats, y: Floats) -> tuple[float, Floats]:
    """(o - y)², where o = tanh(z) and y is -1 or +1."""
    o = np.tanh(z)
    error = o - y
    return float(np.vdot(error, error)), 2 * error * (1 - o * o)


def hinge(z: Floats, y: Floats) -> tuple[float, Floats]:
    """max(0, 1 - yz), where y is -1 or +1: no loss once a point is well on its own side."""
    shortfall = np.maximum(1 - y * z, 0)
    return float(shortfall.sum()), -y * (shortfall > 0)


def squared(z: Floats, y: Floats) -> tuple[float, Floats]:
    """(z - y)², where y is any number."""
    error = z - y
    return float(np.vdot(error, error)), 2 * error


LOSSES: dict[str, Callable[[Floats, Floats], tuple[float, Floats]]] = {
    "cross-entropy": cross_entropy,
    "tanh-squared": tanh_squared,
    "hinge": hinge,
    "squared": squared,
}


def encode_targets(loss: str, labels: Floats, class_count: int) -> Floats:
    """Class numbers or values as the y that this loss expects, in rows of (points, outputs)."""
    if loss == "cross-entropy":
        return np.asarray(np.arange(class_count)[:, None] == labels, dtype=float).T
    return (labels if loss == "squared" else 2 * labels - 1).reshape(-1, 1)


def probabilities(loss: str, z: Floats) -> Floats:
    """(classes, points). A single output is squashed by tanh and shared between two classes."""
    if loss == "cross-entropy":
        return softmax(z)
    second = (1 + np.tanh(z[0])) / 2
    return np.stack([1 - second, second])


def decide(loss: str, z: Floats) -> Floats:
    """Each point's predicted class number, or its value. A tie goes to the first class."""
    if loss == "squared":
        return z.ravel()
    choice = z.argmax(axis=0) if loss == "cross-entropy" else z[0] > 0
    return np.asarray(choice, dtype=float)
