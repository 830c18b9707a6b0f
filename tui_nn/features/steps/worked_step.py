"""One training step taken apart: the numbers behind forward, loss, backward and update.

The point's own numbers are read from the scalar network. The update is the trainer's own.
"""

from dataclasses import replace

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.engines.scalar import ScalarNetwork
from tui_nn.nn.activations import Activation
from tui_nn.nn.optimizers import clip_factor
from tui_nn.nn.regularization import penalty_gradient
from tui_nn.training.model import Model
from tui_nn.training.state import State
from tui_nn.training.trainer import Trainer, dropout_masks, hyperparameters


def next_batch(model: Model, state: State) -> Ints:
    """Return the rows of the dataset that the next step trains on."""
    with np.errstate(all="ignore"):
        rows = next(Trainer(model.settings, model.data).batches(state.position), slice(0))
    return model.data.training_rows[rows]


class WorkedStep:
    """One point's part in a step: the next in line, or any other, which then steps alone."""

    def __init__(self, model: Model, state: State, row: int | None = None) -> None:
        data, settings, batch = model.data, model.settings, next_batch(model, state)
        if row is None:
            row = int(batch[0] if len(batch) else data.training_rows[0])
        self.before, self.row, self.is_next = model, row, row in batch
        batch = batch if self.is_next else np.array([row])
        self.batch_size, self.memory = len(batch), state.memory
        self.hyperparameters = hyperparameters(settings, state.position.epoch)
        network, w = model.network, model.parameters
        self.masks = dropout_masks(settings, network, state.position) if settings.dropout else []
        with np.errstate(all="ignore"):
            inputs, targets = model.examples(np.array([row]))
            self.target: list[float] = targets[0].tolist()
            scalar = _masked(ScalarNetwork(network, w), self.masks)
            self.trace = scalar.forward(inputs[0].tolist(), self.target)
            self.trace.loss.backward()  # each Value now has both data and grad
            self.point_gradient = scalar.gradient()

            trainer = Trainer(replace(settings, engine="numpy"), data)
            _, self.batch_gradient = trainer.gradient(state, *model.examples(batch))
            self.penalty_gradient = penalty_gradient(network, w, *settings.penalties)
            whole = self.batch_gradient + self.penalty_gradient
            self.gradient_length = float(np.linalg.norm(whole))
            self.clip_factor = clip_factor(whole, settings.clip) if settings.clip else 1.0
            moved, _ = trainer.update(state, self.batch_gradient)
            self.after = replace(model, parameters=moved)
            self.loss_after, _ = trainer.gradient(state._replace(parameters=moved), inputs, targets)


def _masked(network: ScalarNetwork, masks: list[Floats]) -> ScalarNetwork:
    """Make each hidden neuron multiply its value by its dropout factor."""
    for layer, mask in zip(network.layers, masks, strict=False):
        for neuron, factor in zip(layer, mask.tolist(), strict=True):
            assert neuron.activation is not None
            neuron.activation = _times(neuron.activation, factor)
    return network


def _times(plain: Activation, factor: float) -> Activation:
    return replace(
        plain,
        value=lambda z: factor * plain.value(z),
        slope=lambda z, h: factor * plain.slope(z, plain.value(z)),
    )
