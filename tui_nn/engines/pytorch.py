"""The same gradients from PyTorch: write the forward pass, and its autograd does the rest.

Importing PyTorch takes a second or more, so this module is imported only in order to train.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from tui_nn.arrays import Floats
from tui_nn.engines import GradientFunction, torch_spellings
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.network import Network

torch.set_num_threads(1)  # on networks this small, more threads only wait for each other


def torch_engine(network: Network) -> GradientFunction:
    activation, mean_loss = activation_function(network.activation), loss_function(network.loss)

    def gradient(parameters: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
        layers = [torch.tensor(layer, requires_grad=True) for layer in network.layers(parameters)]
        h = torch.tensor(inputs)  # (points, features)
        for layer in layers:
            weights, biases = layer[:, :-1], layer[:, -1]
            z = h @ weights.T + biases
            h = z if layer is layers[-1] else activation(z)
        loss = mean_loss(h, torch.tensor(targets))
        gradients = torch.autograd.grad(loss, layers)
        return loss.item(), torch.cat([layer.flatten() for layer in gradients]).numpy()

    return gradient


def _spelt(expression: str, definition: str = "") -> Any:
    names = {"nn": torch.nn}
    exec(definition, names)
    return eval(expression, names)


def activation_function(name: str) -> Callable[[Tensor], Tensor]:
    def from_record(z: Tensor) -> Tensor:
        sums = z.detach().numpy()
        values = ACTIVATIONS[name].value(sums)
        slopes = ACTIVATIONS[name].slope(sums, values)
        return torch.tensor(values, dtype=z.dtype) + _zero_with_slopes(z, slopes)

    known = torch_spellings.ACTIVATIONS
    return _spelt(known[name]) if name in known else from_record


def loss_function(name: str) -> Callable[[Tensor, Tensor], Tensor]:
    """The function takes z and t as (points, outputs), and gives the mean over the points."""

    def from_record(z: Tensor, t: Tensor) -> Tensor:
        total, slopes = LOSSES[name](z.detach().numpy().T, t.numpy().T)
        return (float(total) + _zero_with_slopes(z, slopes.T).sum()) / len(z)

    known = torch_spellings.LOSSES
    return _spelt(*known[name]) if name in known else from_record


def _zero_with_slopes(z: Tensor, slopes: object) -> Tensor:
    """Autograd cannot see into NumPy. Adding this changes no value, but tells it the slopes."""
    return (z - z.detach()) * torch.tensor(slopes, dtype=z.dtype)
