"""An optimizer turns a gradient into a step. Each is a pure rule, with PyTorch's conventions.

w  the parameters        g  their gradient        t  the number of this step, from 1
m  a running sum or mean of g                     v  a running mean of g²
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats

EPSILON = 1e-8  # keeps a division by a tiny number in bounds


class Memory(NamedTuple):
    """What an optimizer carries from one step to the next. The trainer counts t."""

    t: int
    m: Floats
    v: Floats

    @classmethod
    def blank(cls, parameter_count: int) -> "Memory":
        zeros = np.zeros(parameter_count)
        return cls(0, zeros, zeros)


class Hyperparameters(NamedTuple):
    """The numbers that the user chooses."""

    rate: float
    decay: float = 0.0
    momentum: float = 0.9


Update = tuple[Floats, Memory]


@dataclass(frozen=True)
class Optimizer:
    """An update rule, with formulas that retell it for one parameter and end with the new w."""

    rule: Callable[[Floats, Floats, Memory, Hyperparameters], Update]
    formulas: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()  # the settings that only this optimizer reads


def sgd(w: Floats, g: Floats, memory: Memory, hyper: Hyperparameters) -> Update:
    """Step straight downhill."""
    return w - hyper.rate * g, memory


def momentum(w: Floats, g: Floats, memory: Memory, hyper: Hyperparameters) -> Update:
    """Keep most of the last step's direction, as a rolling ball would."""
    t, m, v = memory
    m = hyper.momentum * m + g
    return w - hyper.rate * m, Memory(t, m, v)


def rmsprop(w: Floats, g: Floats, memory: Memory, hyper: Hyperparameters) -> Update:
    """Divide each gradient by its usual size, so that all parameters move at a like pace."""
    t, m, v = memory
    v = running_mean(v, g * g, keep=0.99)
    return w - hyper.rate * g / (np.sqrt(v) + EPSILON), Memory(t, m, v)


def adam(w: Floats, g: Floats, memory: Memory, hyper: Hyperparameters) -> Update:
    """Use momentum and RMSprop together."""
    t, m, v = memory
    m = running_mean(m, g, keep=0.9)
    v = running_mean(v, g * g, keep=0.999)
    # Both means start from zero, so at first they are too small, by these factors.
    m_bias, v_bias = 1 - 0.9**t, 1 - 0.999**t
    return w - hyper.rate / m_bias * m / (np.sqrt(v / v_bias) + EPSILON), Memory(t, m, v)


def adamw(w: Floats, g: Floats, memory: Memory, hyper: Hyperparameters) -> Update:
    """Shrink every parameter a little, then take Adam's step."""
    return adam(w * (1 - hyper.rate * hyper.decay), g, memory, hyper)


def running_mean(mean: Floats, latest: Floats, keep: float) -> Floats:
    """This is keep · mean + (1 - keep) · latest."""
    return latest + keep * (mean - latest)


_ADAM = (
    "m = 0.9 * m + 0.1 * g  # running mean",
    "v = 0.999 * v + 0.001 * g**2",
    "m_hat = m / (1 - 0.9**t)  # bias correction",
    "v_hat = v / (1 - 0.999**t)",
    "w = w - rate * m_hat / (sqrt(v_hat) + eps)",
)

OPTIMIZERS = {
    "sgd": Optimizer(sgd, ("w = w - rate * g",)),
    "momentum": Optimizer(momentum, ("m = momentum * m + g", "w = w - rate * m"), ("momentum",)),
    "rmsprop": Optimizer(
        rmsprop, ("v = 0.99 * v + 0.01 * g**2", "w = w - rate * g / (sqrt(v) + eps)")
    ),
    "adam": Optimizer(adam, _ADAM),
    "adamw": Optimizer(adamw, ("w = w * (1 - rate * decay)", *_ADAM), ("weight_decay",)),
}


def clip_factor(gradient: Floats, longest: float) -> float:
    """Find what shortens a huge gradient to this length, so that it throws nothing far away."""
    return min(1.0, longest / (float(np.linalg.norm(gradient)) + 1e-6))
