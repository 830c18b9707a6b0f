"""An activation bends a unit's weighted sum z into its value h. Without one, layers only add up."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tui_nn.arrays import Bools, Floats


@dataclass(frozen=True)
class Activation:
    """An activation and its slope. Both take an array or one number, and do not modify it."""

    value: Callable[[Floats], Floats]  # h, from z
    slope: Callable[[Floats, Floats], Any]  # dh/dz, from z and h
    formula: str = ""  # h, in terms of z
    slope_formula: str = ""  # dh/dz, in terms of z and h
    bounds: tuple[float, float] = (-math.inf, math.inf)  # h stays within these
    can_die: bool = False  # it is flat for all z below zero, so a unit can get stuck there

    @property
    def is_bounded(self) -> bool:
        return all(map(math.isfinite, self.bounds))

    @property
    def is_straight(self) -> bool:
        """Say whether the slope is the same everywhere."""
        z = np.linspace(-3, 3, 12)
        return bool(np.ptp(self.slope(z, self.value(z))) == 0)

    def is_saturated(self, h: Floats) -> Bools:
        """Mark the values within a fortieth of the range from a bound, where the curve is flat."""
        if not self.is_bounded:
            return np.zeros(h.shape, dtype=bool)
        low, high = self.bounds
        return np.minimum(h - low, high - h) < (high - low) / 40


def gelu(z: Floats) -> Floats:
    """ReLU with a smooth corner: z times a gate that opens gradually, from 0 to 1."""
    return z * _gate(z)


def gelu_slope(z: Floats, h: Floats) -> Floats:
    gate = _gate(z)
    gate_slope = 2 * gate * (1 - gate) * math.sqrt(2 / math.pi) * (1 + 3 * 0.044715 * z * z)
    return gate + z * gate_slope


def _gate(z: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(math.sqrt(2 / math.pi) * (z + 0.044715 * z * z * z))


ACTIVATIONS = {
    "tanh": Activation(
        value=np.tanh,
        slope=lambda z, h: 1 - h * h,
        formula="tanh(z)",
        slope_formula="1 - h**2",
        bounds=(-1, 1),
    ),
    "relu": Activation(
        value=lambda z: z * (z > 0),  # z where it is positive, and elsewhere 0
        slope=lambda z, h: 1.0 * (z > 0),
        formula="max(z, 0.0)",
        slope_formula="1 if z > 0 else 0",
        bounds=(0, math.inf),
        can_die=True,
    ),
    "leaky-relu": Activation(
        value=lambda z: np.maximum(z, 0.01 * z),
        slope=lambda z, h: np.where(z > 0, 1.0, 0.01),
        formula="max(z, 0.01 * z)",
        slope_formula="1 if z > 0 else 0.01",
    ),
    "gelu": Activation(
        value=gelu,
        slope=gelu_slope,
        formula="0.5 * z * (1 + tanh(sqrt(2 / pi) * (z + 0.044715 * z * z * z)))",
    ),
    "sigmoid": Activation(
        value=lambda z: 0.5 + 0.5 * np.tanh(z / 2),  # 1 / (1 + e^-z), without overflow
        slope=lambda z, h: h * (1 - h),
        formula="0.5 + 0.5 * tanh(z / 2)",
        slope_formula="h * (1 - h)",
        bounds=(0, 1),
    ),
    "linear": Activation(value=lambda z: z, slope=lambda z, h: 1.0, formula="z", slope_formula="1"),
}
