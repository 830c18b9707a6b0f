"""The scalar engine: write down the loss, one number at a time, and let autograd do the rest.

There is no derivative in this file.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.engines.autograd import Value, Vector
from tui_nn.nn.network import Network

ACTIVATIONS: dict[str, Callable[[Value], Value]] = {
    "tanh": Value.tanh,
    "relu": Value.relu,
    "sigmoid": Value.sigmoid,
    "linear": lambda z: z + 0.0,
}


def cross_entropy(z: list[Value], y: list[float]) -> Value:
    # Shifting every output by the largest changes nothing, but then exp cannot overflow.
    largest = max(output.data for output in z)
    shifted = [output - largest for output in z]
    first, *others = [output.exp() for output in shifted]
    return sum(others, first).log() - shifted[y.index(1.0)]


def squared(output: Value, target: float) -> Value:
    error = output - target
    return error * error


LOSSES: dict[str, Callable[[list[Value], list[float]], Value]] = {
    "cross-entropy": cross_entropy,
    "tanh-squared": lambda z, y: squared(z[0].tanh(), y[0]),
    "hinge": lambda z, y: (1 - y[0] * z[0]).relu(),
    "squared": lambda z, y: squared(z[0], y[0]),
}


class Trace(NamedTuple):
    """One point's way through the network, layer by layer."""

    inputs: list[list[Value]]  # what each layer was given
    sums: list[list[Value]]  # its units' weighted sums
    loss: Value


class ScalarNetwork:
    """A network whose every parameter is a Value."""

    def __init__(self, network: Network, parameters: Floats) -> None:
        self.layers = [
            [Vector([Value(number) for number in unit]) for unit in layer.tolist()]
            for layer in network.layers(parameters)
        ]
        self._activation = ACTIVATIONS[network.activation]
        self._loss = LOSSES[network.loss]

    def forward(self, point: list[float], target: list[float]) -> Trace:
        inputs = [[Value(feature) for feature in point]]
        sums = []
        for layer in self.layers:
            given = Vector([*inputs[-1], Value(1.0)])  # a bias is a weight whose input is always 1
            sums.append([unit.dot(given) for unit in layer])
            if layer is not self.layers[-1]:
                inputs.append(list(map(self._activation, sums[-1])))
        return Trace(inputs, sums, self._loss(sums[-1], target))

    def gradient(self) -> Floats:
        return np.array([w.grad for layer in self.layers for unit in layer for w in unit.values])


class ScalarEngine:
    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, parameters: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
        model = ScalarNetwork(self._network, parameters)
        total = 0.0
        for point, target in zip(inputs, targets, strict=True):
            loss = model.forward(point.tolist(), target.tolist()).loss
            loss.backward()  # a short tape for each point; the parameters' gradients add up
            total += loss.data
        return total / len(inputs), model.gradient() / len(inputs)
