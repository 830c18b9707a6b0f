"""Two ways to keep a network from memorising noise.

A penalty makes large weights costly. Dropout silences some hidden units at each step, so that no
unit can rely on another. Those that stay are made louder to match, so nothing changes afterwards.
"""

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.nn.network import Network


def penalty_gradient(
    network: Network, parameters: Floats, l1: float, l2: float, input_l1: float = 0
) -> Floats:
    """Return the gradient of l1·Σ|w| + (l2/2)·Σw². Biases are not penalised.

    `input_l1` is an L1 on the first layer alone, which silences the inputs that do not help.
    """
    gradient = l2 * parameters
    if l1:
        gradient += l1 * np.sign(parameters)
    if input_l1:
        network.layers(gradient)[0] += input_l1 * np.sign(network.layers(parameters)[0])
    for layer in network.layers(gradient):
        layer[:, -1] = 0  # the biases
    return gradient


def draw_masks(network: Network, share: float, random: "np.random.Generator") -> list[Floats]:
    """Give each hidden unit a factor: 0 if it is dropped, and otherwise 1 / (1 - share)."""
    return [(random.random(units) >= share) / (1 - share) for units in network.sizes[1:-1]]


def weight_factors(network: Network, masks: list[Floats]) -> Floats:
    """Scaling a unit's value is the same as scaling the weights that carry it onwards."""
    factors = np.ones(network.parameter_count)
    for layer, mask in zip(network.layers(factors)[1:], masks, strict=True):
        layer[:, :-1] = mask
    return factors
