"""A network made of single numbers. It only computes forwards, and autograd finds the gradient.

It can be trained by hand:

>>> network = Network((1, 1), "linear", "squared")
>>> model = ScalarNetwork(network, np.zeros(network.parameter_count))
>>> for _ in range(100):
...     model.zero_grad()
...     model.forward([1.0], target=[3.0]).loss.backward()
...     for p in model.parameters():
...         p.data -= 0.1 * p.grad
>>> round(model.forward([1.0], target=[3.0]).outputs[0].data, 6)
3.0
"""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.engines.autograd import Value, weighted_sum
from tui_nn.nn.activations import ACTIVATIONS, Activation
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.network import Network


class Neuron:
    """A neuron weighs its inputs, and adds its bias."""

    def __init__(self, weights: list[float], bias: float) -> None:
        self.weights = [Value(weight) for weight in weights]
        self.bias = Value(bias)

    def sum_of(self, inputs: list[Value]) -> Value:
        return weighted_sum(self.weights, inputs, self.bias)


def activate(activation: Activation, sums: list[Value]) -> list[Value]:
    """Bend each of a layer's sums. One call serves them all, as NumPy is slow on single numbers."""
    z = np.array([total.data for total in sums])
    h = activation.value(z)
    slopes = np.full(len(z), activation.slope(z, h), float)
    each = zip(h.tolist(), sums, slopes.tolist(), strict=True)
    return [Value(value, (total,), (slope,)) for value, total, slope in each]


class Trace(NamedTuple):
    """One point's way through the network."""

    sums: list[list[Value]]  # each layer's z
    values: list[list[Value]]  # the inputs, then each layer's h
    loss: Value

    @property
    def outputs(self) -> list[Value]:
        return self.sums[-1]


class ScalarNetwork:
    """Layers of neurons, in which every weight and bias is a Value."""

    def __init__(self, network: Network, parameters: Floats) -> None:
        matrices = [layer.tolist() for layer in network.layers(parameters)]
        self.layers = [[Neuron(row[:-1], row[-1]) for row in rows] for rows in matrices]
        self.activations = [ACTIVATIONS[network.activation] for _ in self.layers[:-1]]
        self._loss = LOSSES[network.loss]

    def forward(self, point: list[float], target: list[float]) -> Trace:
        sums, values = [], [[Value(feature) for feature in point]]
        for layer, activation in zip_longest(self.layers, self.activations):  # the last has none
            sums.append([neuron.sum_of(values[-1]) for neuron in layer])
            values.append(activate(activation, sums[-1]) if activation else sums[-1])
        # The loss is one more operation, with a slope for each output.
        loss, slopes = self._loss(np.array([[z.data] for z in sums[-1]]), np.array([target]).T)
        return Trace(sums, values, Value(loss, sums[-1], slopes.ravel().tolist()))

    def parameters(self) -> list[Value]:
        neurons = [neuron for layer in self.layers for neuron in layer]
        return [p for neuron in neurons for p in (*neuron.weights, neuron.bias)]

    def zero_grad(self) -> None:
        for p in self.parameters():
            p.grad = 0.0

    def gradient(self) -> Floats:
        return np.array([p.grad for p in self.parameters()])


class ScalarEngine:
    """The engine that takes the points one at a time through a ScalarNetwork."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, parameters: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
        model = ScalarNetwork(self._network, parameters)
        total = 0.0
        for point, target in zip(inputs, targets, strict=True):
            loss = model.forward(point.tolist(), target.tolist()).loss
            loss.backward()  # each point adds its share to the parameters' gradients
            total += loss.data
        return total / len(inputs), model.gradient() / len(inputs)
