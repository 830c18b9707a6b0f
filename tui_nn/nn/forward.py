"""The forward pass: from inputs to outputs, one layer at a time.

Arrays here have a row per unit and a column per point, so each unit's values lie side by side.
"""

from collections.abc import Iterator

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.network import Network


def layer_values(network: Network, parameters: Floats, inputs: Floats) -> list[Floats]:
    """What every layer holds for these (points, features): the inputs first, the outputs last."""
    values = [inputs.T]
    layers = network.layers(parameters)
    for layer in layers:
        weights, biases = layer[:, :-1], layer[:, -1:]
        z = weights @ values[-1]
        z += biases
        if layer is not layers[-1]:
            ACTIVATIONS[network.activation].apply(z)
        values.append(z)
    return values


def in_chunks(network: Network, parameters: Floats, inputs: Floats) -> Iterator[list[Floats]]:
    """The same, a few points at a time, so that any number of them fits in memory."""
    for start in range(0, max(len(inputs), 1), network.chunk):
        yield layer_values(network, parameters, inputs[start : start + network.chunk])


def outputs(network: Network, parameters: Floats, inputs: Floats) -> Floats:
    """The last layer's weighted sums, as (outputs, points). The loss says what they mean."""
    return np.hstack([values[-1] for values in in_chunks(network, parameters, inputs)])


def finite(values: Floats) -> Floats:
    """Far from the data, values can overflow. A picture of them still needs numbers."""
    return np.where(np.isnan(values), 0.0, values.clip(-1e150, 1e150))
