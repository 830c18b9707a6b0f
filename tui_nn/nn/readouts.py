"""A readout says what a network's outputs z mean: a class, a side of a boundary, or a value.

z is (outputs, points). A `class_count` of 0 stands for regression.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tui_nn.arrays import Floats

EVEN_ODDS = 0.5  # the usual threshold, at which the likelier of two classes wins


@dataclass(frozen=True)
class Readout:
    """How labels become targets, and outputs become answers."""

    suits: Callable[[int], bool]  # whether it works with this many classes
    targets: Callable[[Floats, int], Floats]  # (points, outputs), from labels and the class count
    decide: Callable[[Floats], Floats]  # a class number or a value for each point
    probabilities: Callable[[Floats], Floats]  # (classes, points)
    formula: str  # `decide` in plain Python, where z is one point's list of outputs
    has_output_per_class: bool = False

    def decide_at(self, z: Floats, threshold: float) -> Floats:
        """Of two classes, choose the second wherever its probability is above the threshold."""
        if threshold == EVEN_ODDS:
            return self.decide(z)
        return np.where(self.probabilities(z)[1] > threshold, 1.0, 0.0)


def softmax(z: Floats) -> Floats:
    e: Floats = np.exp(z - z.max(axis=0))  # the shift changes nothing, but e^z cannot overflow
    e /= e.sum(axis=0)
    return e


def _two_sides(z: Floats) -> Floats:
    second = (1 + np.tanh(z[0])) / 2
    return np.stack([1 - second, second])


# The largest output wins. A point's target is 1 for its own class and 0 for the others.
ONE_PER_CLASS = Readout(
    suits=lambda class_count: class_count > 0,
    targets=lambda labels, class_count: np.eye(class_count)[:, labels.astype(int)].T,
    decide=lambda z: z.argmax(axis=0).astype(float),
    probabilities=softmax,
    formula="z.index(max(z))",
    has_output_per_class=True,
)

# One output tells two classes apart by its sign. The targets are -1 and +1.
SIGN = Readout(
    suits=lambda class_count: class_count == 2,
    targets=lambda labels, class_count: (2 * labels - 1).reshape(-1, 1),
    decide=lambda z: (z[0] > 0).astype(float),
    probabilities=_two_sides,
    formula="int(z[0] > 0)",
)

# One output is the predicted number itself, so there are no classes to have probabilities.
VALUE = Readout(
    suits=lambda class_count: class_count == 0,
    targets=lambda labels, class_count: labels.reshape(-1, 1),
    decide=lambda z: z[0],
    probabilities=lambda z: z[:0],
    formula="z[0]",
)
