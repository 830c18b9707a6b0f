"""The numpy engine is nn/backward.py, tuned for speed. Read that first; the tests compare the two.

On small networks, allocating and slicing cost more than arithmetic, so they are done once. Each
layer's input has an extra row of ones, so that one matrix product applies weights and biases.
"""

import threading
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.nn.activations import ACTIVATIONS, Activation
from tui_nn.nn.losses import LOSSES, cross_entropy
from tui_nn.nn.network import Network

THIN = 3  # a matrix with at most this many rows counts as thin
WIDE = 64  # from this many units and points, it pays to look for units that pass nothing back


def chunks(network: Network, point_count: int) -> Iterator[slice]:
    """Split the points into slices that bound memory and keep the processor's cache warm."""
    size = max(256, 65_536 // sum(network.sizes))
    return (slice(start, start + size) for start in range(0, max(point_count, 1), size))


def _aligned(shape: tuple[int, ...], fill: float, bits: int) -> Floats:
    """Make an array that starts on a cache line, where the widest loads are quickest."""
    spare = np.full(shape[0] * shape[1] + 15, fill, f"float{bits}")
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + shape[0] * shape[1]].reshape(shape)


_zeros = lru_cache(maxsize=16)(lambda shape, bits: _aligned(shape, 0.0, bits))


class _InPlace(NamedTuple):
    """A quicker form of an activation whose slope needs only h, so that h can overwrite z."""

    apply: Callable[[Floats], object]
    slope: Callable[[Floats], Any]


_RELU = ACTIVATIONS["relu"]
_IN_PLACE: dict[Activation, _InPlace] = {
    ACTIVATIONS["tanh"]: _InPlace(lambda z: np.tanh(z, out=z), lambda h: 1 - h * h),
    # A maximum against an array of zeros is three times as fast as against the number 0.
    _RELU: _InPlace(
        lambda z: np.maximum(z, _zeros(z.shape, 8 * z.itemsize), out=z),
        lambda h: (h > 0).view(np.uint8),
    ),
}


def _cross_entropy_of_two(z: Floats, t: Floats) -> tuple[float, Floats]:
    """Give the plain loss's very numbers. To reduce over just two rows is slow in NumPy."""
    shifted = z - np.maximum(z[0], z[1])
    e = np.exp(shifted)
    total = e[0] + e[1]
    e /= total
    e -= t
    return float(np.add.reduce(np.log(total, out=total)) - np.vdot(shifted, t)), e


class _LayerBuffers(NamedTuple):
    """One layer's buffers."""

    matrix: Floats  # (units, inputs + 1)
    weights_back: Floats  # (inputs, units): the same without its biases, transposed
    gradient: Floats  # the loss's gradient for each entry of the matrix
    given: Floats  # (inputs + 1, points)
    inputs: Floats  # the same without its row of ones: the h of the layer before
    sums: Floats  # (inputs, points): the z of the layer before
    delta: Floats  # (inputs, points): dloss/dz of the layer before
    may_skip: bool  # the layer before is large, and made of ReLUs


class NumpyEngine:
    """The default engine. Its buffers make it unsafe to share between threads.

    With 32 bits, the layers are rounded to float32, whose matrix products take half the time.
    """

    def __init__(self, network: Network, bits: int = 64) -> None:
        self._network, self._bits = network, bits
        self._activation = ACTIVATIONS[network.activation]
        self._in_place = _IN_PLACE.get(self._activation)
        self.loss = LOSSES[network.loss].function
        if self.loss is cross_entropy and network.sizes[-1] == 2:
            self.loss = _cross_entropy_of_two
        self._parameters, self._gradient = np.empty((2, network.parameter_count), f"float{bits}")
        self._chunk_size = next(chunks(network, 1)).stop
        self._layers = lru_cache(maxsize=8)(self._allocate)
        self.last_outputs: list[Floats] = []  # of each chunk of the last call's points

    def __call__(self, parameters: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
        self._load(parameters)
        count, self.last_outputs = len(inputs), []
        if count <= self._chunk_size:
            return self._backward(inputs.T, targets.T) / count, self._gradient / np.float64(count)
        loss, gradient = 0.0, np.zeros(len(parameters))
        for rows in chunks(self._network, count):
            loss += self._backward(inputs[rows].T, targets[rows].T)
            gradient += self._gradient
        return loss / count, gradient / count

    def outputs(self, parameters: Floats, inputs: Floats) -> Floats:
        """Do what `nn.forward.outputs` does, for any number of points."""
        self._load(parameters)
        if len(inputs) <= self._chunk_size:
            return self._forward(inputs.T)
        return np.hstack([self._forward(inputs[r].T) for r in chunks(self._network, len(inputs))])

    def _load(self, parameters: Floats) -> None:
        self._parameters[:] = parameters
        if self._bits == 32:  # this rounds to 0 the tiniest weights, whose products are very slow
            self._parameters += 1e-6
            self._parameters -= 1e-6

    def _forward(self, x: Floats) -> Floats:
        last, *later = self._layers(x.shape[1])
        last.inputs[:] = x
        for layer in later:
            np.matmul(last.matrix, last.given, out=layer.sums)
            if self._in_place:
                self._in_place.apply(layer.sums)
            else:
                layer.inputs[:] = self._activation.value(layer.sums)
            last = layer
        return np.asarray(last.matrix @ last.given, float)

    def _backward(self, x: Floats, t: Floats) -> float:
        """Return the summed loss of these points, and leave its gradient in `_gradient`."""
        self.last_outputs.append(self._forward(x))
        loss, delta = self.loss(self.last_outputs[-1], t)
        delta = delta.astype(self._gradient.dtype, copy=False)
        first, *later = self._layers(x.shape[1])
        live = None  # the units that delta has rows for, when that is not all of them
        for layer in reversed(later):
            _find_gradient(layer, delta, live)
            weights = layer.weights_back if live is None else layer.matrix[live, :-1].T
            if self._in_place:
                slope = self._in_place.slope(layer.inputs)
            else:
                slope = self._activation.slope(layer.sums, layer.inputs)
            out, live = layer.delta, _live_units(slope) if layer.may_skip else None
            if live is not None:
                weights, slope, out = weights[live], slope[live], out[: len(live)]
            delta = np.matmul(weights, delta, out=out)
            delta *= slope
        _find_gradient(first, delta, live)
        return loss

    def _allocate(self, points: int) -> list[_LayerBuffers]:
        layers = []
        matrices, gradients = map(self._network.layers, (self._parameters, self._gradient))
        for matrix, gradient in zip(matrices, gradients, strict=True):
            given = _aligned((matrix.shape[1], points), 1.0, self._bits)
            inputs = given[:-1]
            sums = inputs if self._in_place else _aligned(inputs.shape, 0.0, self._bits)
            delta = _aligned(inputs.shape, 0.0, self._bits)
            back = matrix[:, :-1].T
            may_skip = self._activation is _RELU and min(inputs.shape) >= WIDE
            layers.append(
                _LayerBuffers(matrix, back, gradient, given, inputs, sums, delta, may_skip)
            )
        return layers


def quick_outputs(network: Network, parameters: Floats, inputs: Floats) -> Floats:
    """Do what `nn.forward.outputs` does, with buffers that this thread keeps."""
    record = ACTIVATIONS[network.activation]  # a name may be given to another record later
    return _engine_for(network, record, threading.get_ident()).outputs(parameters, inputs)


@lru_cache(maxsize=6)
def _engine_for(network: Network, activation: Activation, thread: int) -> NumpyEngine:
    return NumpyEngine(network)


def _live_units(slope: Any) -> Ints | None:
    """List the units that have a slope at some point, unless too few would be left out."""
    live: Ints = slope.view(bool).any(axis=1).nonzero()[0]
    return live if len(live) <= 0.9 * len(slope) else None


def _find_gradient(layer: _LayerBuffers, delta: Floats, live: Ints | None) -> None:
    """Fill in a layer's gradient. That of a unit which is not live is exactly zero."""
    if live is None:
        _times_transposed(delta, layer.given, out=layer.gradient)
    else:
        layer.gradient.fill(0.0)
        layer.gradient[live] = delta @ layer.given.T


def _times_transposed(a: Floats, b: Floats, out: Floats) -> None:
    """Find a · bᵀ. A thin factor goes row by row, so that BLAS need not repack the other."""
    if len(a) <= THIN:
        np.matmul(b, a[:, :, None], out=out[:, :, None])
    elif len(b) <= THIN:
        np.matmul(a, b[:, :, None], out=out.T[:, :, None])
    else:
        np.matmul(a, b.T, out=out)
