"""The numpy engine: backpropagation written out by hand, for many points at once.

Arrays have a row per unit and a column per point. Each layer's input has one more row, of ones,
so that a single matrix product applies both the weights and the biases.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, aligned
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.network import Network

THIN = 3  # rows


class _Layer(NamedTuple):
    """On small networks, allocating and slicing cost more than arithmetic, so we do them once."""

    matrix: Floats  # (units, inputs + 1)
    weights_back: Floats  # (inputs, units): the same without its biases, transposed
    gradient: Floats  # of the matrix
    given: Floats  # (inputs + 1, points)
    inputs: Floats  # the same without its row of ones
    blame: Floats  # (inputs, points): dloss/dinputs


class NumpyEngine:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._activation = ACTIVATIONS[network.activation]
        self._loss = LOSSES[network.loss]
        self._parameters = np.empty(network.parameter_count)
        self._gradient = np.empty(network.parameter_count)
        self._layers = lru_cache(maxsize=4)(self._allocate)

    def __call__(self, parameters: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
        self._parameters[:] = parameters
        count, chunk = len(inputs), self._network.chunk
        if count <= chunk:
            return self._backpropagate(inputs.T, targets.T) / count, self._gradient / count
        loss, gradient = 0.0, np.zeros(len(parameters))
        for i in range(0, count, chunk):
            loss += self._backpropagate(inputs[i : i + chunk].T, targets[i : i + chunk].T)
            gradient += self._gradient
        return loss / count, gradient / count

    def _backpropagate(self, x: Floats, y: Floats) -> float:
        """Return the summed loss of these points, and leave its gradient in `_gradient`."""
        first, *later = self._layers(x.shape[1])

        # Forward: activation(matrix · given) is the next layer's input.
        first.inputs[:] = x
        last = first
        for layer in later:
            np.matmul(last.matrix, last.given, out=layer.inputs)
            self._activation.apply(layer.inputs)
            last = layer
        loss, dz = self._loss(last.matrix @ last.given, y)

        # Backward: dz is dloss/dz, where z is the weighted sums of the layer in hand.
        for layer in reversed(later):
            _times_transposed(dz, layer.given, out=layer.gradient)
            dz = np.matmul(layer.weights_back, dz, out=layer.blame)  # back through the weights,
            dz *= self._activation.slope(layer.inputs)  # then through the activation before them
        _times_transposed(dz, first.given, out=first.gradient)
        return loss

    def _allocate(self, points: int) -> list[_Layer]:
        layers = []
        matrices, gradients = map(self._network.layers, (self._parameters, self._gradient))
        for matrix, gradient in zip(matrices, gradients, strict=True):
            given = aligned((matrix.shape[1], points), 1.0)
            inputs, blame = given[:-1], aligned((len(given) - 1, points), 0.0)
            layers.append(_Layer(matrix, matrix[:, :-1].T, gradient, given, inputs, blame))
        return layers


def _times_transposed(a: Floats, b: Floats, out: Floats) -> None:
    """a · bᵀ. A thin factor goes row by row: for that, BLAS need not first repack the other."""
    if len(a) <= THIN:
        np.matmul(b, a[:, :, None], out=out[:, :, None])
    elif len(b) <= THIN:
        np.matmul(a, b[:, :, None], out=out.T[:, :, None])
    else:
        np.matmul(a, b.T, out=out)
