"""An optimizer turns a gradient into a step. Each is a pure rule, with PyTorch's conventions.

w  the parameters        g  their gradient        t  the number of this step, from 1
m  a running sum or mean of g                     v  a running mean of g²
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats

MOMENTUM = 0.9
RMS_DECAY = 0.99
BETA1, BETA2 = 0.9, 0.999
EPSILON = 1e-8


class Memory(NamedTuple):
    """What an optimizer carries from one step to the next."""

    t: int
    m: Floats
    v: Floats

    @classmethod
    def blank(cls, parameter_count: int) -> "Memory":
        zeros = np.zeros(parameter_count)
        return cls(0, zeros, zeros)


Update = tuple[Floats, Memory]


def running_mean(mean: Floats, latest: Floats, keep: float) -> Floats:
    """keep · mean + (1 - keep) · latest, with one multiplication."""
    return latest + keep * (mean - latest)


def sgd(w: Floats, g: Floats, memory: Memory, rate: float, decay: float) -> Update:
    """Straight downhill."""
    return w - rate * g, memory


def momentum(w: Floats, g: Floats, memory: Memory, rate: float, decay: float) -> Update:
    """Keep most of the last step's direction, as a rolling ball would."""
    m = MOMENTUM * memory.m + g
    return w - rate * m, Memory(memory.t + 1, m, memory.v)


def rmsprop(w: Floats, g: Floats, memory: Memory, rate: float, decay: float) -> Update:
    """Divide each gradient by its usual size, so that all parameters move at a like pace."""
    v = running_mean(memory.v, g * g, RMS_DECAY)
    return w - rate * g / (np.sqrt(v) + EPSILON), Memory(memory.t + 1, memory.m, v)


def adam(w: Floats, g: Floats, memory: Memory, rate: float, decay: float) -> Update:
    """Momentum and RMSprop together."""
    t = memory.t + 1
    m = running_mean(memory.m, g, BETA1)
    v = running_mean(memory.v, g * g, BETA2)
    # Both means start from zero, so at first they are too small, by these factors.
    m_bias, v_bias = 1 - BETA1**t, 1 - BETA2**t
    return w - rate / m_bias * m / (np.sqrt(v / v_bias) + EPSILON), Memory(t, m, v)


def adamw(w: Floats, g: Floats, memory: Memory, rate: float, decay: float) -> Update:
    """Shrink every parameter a little, then take Adam's step. Only this rule uses `decay`."""
    return adam(w * (1 - rate * decay), g, memory, rate, decay)


OPTIMIZERS: dict[str, Callable[[Floats, Floats, Memory, float, float], Update]] = {
    rule.__name__: rule for rule in (sgd, momentum, rmsprop, adam, adamw)
}
