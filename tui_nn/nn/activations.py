"""Activations bend a unit's weighted sum z into its value a. Without them, layers only add up.

Each works in place, and gives its slope in terms of a, which the forward pass has kept.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Bools, Floats


class Activation(NamedTuple):
    apply: Callable[[Floats], object]  # z becomes a
    slope: Callable[[Floats], Floats | Bools | float]  # da/dz
    slope_formula: str


def _sigmoid(z: Floats) -> None:
    # 1 / (1 + e^-z) = (1 + tanh(z/2)) / 2, and this form cannot overflow.
    z[:] = 0.5 + 0.5 * np.tanh(0.5 * z)


def _relu(z: Floats) -> None:
    z.clip(0.0, np.inf, out=z)  # max(z, 0), at several times the speed of np.maximum


ACTIVATIONS = {
    "tanh": Activation(lambda z: np.tanh(z, out=z), lambda a: 1 - a * a, "1 - {a}²"),
    "relu": Activation(_relu, lambda a: a > 0, "1 if {a} > 0, else 0"),
    "sigmoid": Activation(_sigmoid, lambda a: a * (1 - a), "{a}(1 - {a})"),
    "linear": Activation(lambda z: None, lambda a: 1.0, "1"),
}
