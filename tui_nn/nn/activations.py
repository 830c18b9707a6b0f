"""Activations bend a unit's weighted sum z into its value a. Without them, layers only add up.

Each works in place, and gives its slope in terms of a, which the forward pass has kept.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, aligned


class Activation(NamedTuple):
    apply: Callable[[Floats], object]  # z becomes a
    slope: Callable[[Floats], Floats | float]  # da/dz
    slope_formula: str


def _sigmoid(z: Floats) -> None:
    # 1 / (1 + e^-z) = (1 + tanh(z/2)) / 2, and this form cannot overflow.
    z[:] = 0.5 + 0.5 * np.tanh(0.5 * z)


def _relu(z: Floats) -> None:
    np.maximum(z, _filled(z.shape, 0.0), out=z)  # three times as fast as against the number 0


_filled = lru_cache(maxsize=16)(aligned)


ACTIVATIONS = {
    "tanh": Activation(lambda z: np.tanh(z, out=z), lambda a: 1 - a * a, "1 - {a}²"),
    "relu": Activation(_relu, lambda a: (a > 0).astype(float), "1 if {a} > 0, else 0"),
    "sigmoid": Activation(_sigmoid, lambda a: a * (1 - a), "{a}(1 - {a})"),
    "linear": Activation(lambda z: None, lambda a: 1.0, "1"),
}
