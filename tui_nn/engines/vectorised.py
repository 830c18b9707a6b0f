"""The numpy engine: backpropagation written out by hand, for many points at once.

Arrays have a row per unit and a column per point. Each layer's input has one more row, of ones,
so that a single matrix product applies both the weights and the biases.
"""

from functools import lru_cache

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.network import Network


class NumpyEngine:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._activation = ACTIVATIONS[network.activation]
        self._loss = LOSSES[network.loss]
        # On small networks, allocating and slicing cost more than arithmetic, so do them once.
        self._parameters = np.empty(network.parameter_count)
        self._gradient = np.empty(network.parameter_count)
        self._layers = network.layers(self._parameters)
        self._layer_gradients = network.layers(self._gradient)
        self._buffers = lru_cache(maxsize=4)(self._allocate)

    def __call__(self, parameters: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
        self._parameters[:] = parameters
        loss, gradient = 0.0, np.zeros(len(parameters))
        for start in range(0, len(inputs), self._network.chunk):
            chunk = slice(start, start + self._network.chunk)
            loss += self._backpropagate(inputs[chunk].T, targets[chunk].T)
            gradient += self._gradient
        return loss / len(inputs), gradient / len(inputs)

    def _backpropagate(self, x: Floats, y: Floats) -> float:
        """Return the summed loss of these points, and leave its gradient in `_gradient`."""
        layers = self._layers
        given, blame = self._buffers(x.shape[1])

        # Forward: a = activation(W · given), which the next layer is given in turn.
        given[0][:-1] = x
        for i in range(len(layers) - 1):
            a = given[i + 1][:-1]
            np.matmul(layers[i], given[i], out=a)
            self._activation.apply(a)
        loss, dz = self._loss(layers[-1] @ given[-1], y)

        # Backward: dz is dloss/dz for layer i, whose weighted sums are z.
        for i in reversed(range(len(layers))):
            np.matmul(dz, given[i].T, out=self._layer_gradients[i])  # dloss/dW = dz · givenᵀ
            if i > 0:
                dz = np.matmul(layers[i][:, :-1].T, dz, out=blame[i])  # back through the weights,
                dz *= self._activation.slope(given[i][:-1])  # then through the activation
        return loss

    def _allocate(self, points: int) -> tuple[list[Floats], list[Floats]]:
        sizes = self._network.sizes[:-1]
        return [np.ones((n + 1, points)) for n in sizes], [np.empty((n, points)) for n in sizes]
