"""One training step taken apart: the numbers behind forward, loss, backward and update.

The point's own numbers are read from the scalar network. The update is the trainer's own.
"""

from dataclasses import dataclass, replace

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.engines.scalar import ScalarNetwork, Trace
from tui_nn.nn.activations import Activation
from tui_nn.nn.optimizers import Hyperparameters, Memory, clip_factor
from tui_nn.nn.regularization import penalty_gradient
from tui_nn.training.model import Model
from tui_nn.training.state import State
from tui_nn.training.trainer import Trainer, dropout_masks, hyperparameters


@dataclass(frozen=True, eq=False)
class WorkedStep:
    """One point's part in a step, and the step's result."""

    before: Model
    after: Model
    row: int  # the point's row in the dataset
    is_next: bool  # the point is in the batch that training takes next
    batch_size: int
    target: list[float]
    trace: Trace  # after its backward pass, so each Value has both data and grad
    point_gradient: Floats
    batch_gradient: Floats
    penalty_gradient: Floats
    gradient_length: float  # of the batch's, with penalties
    clip_factor: float
    masks: list[Floats]  # dropout's factor for each hidden unit; empty without dropout
    memory: Memory
    hyperparameters: Hyperparameters
    loss_after: float  # the point's loss after the update


def next_batch(model: Model, state: State) -> Ints:
    """Return the rows of the dataset that the next step trains on."""
    with np.errstate(all="ignore"):
        rows = next(Trainer(model.settings, model.data).batches(state.position), slice(0))
    return model.data.training_rows[rows]


def explain_step(model: Model, state: State, row: int | None = None) -> WorkedStep:
    """Work through the next point in line, or any other. One outside the batch steps alone."""
    data, settings, batch = model.data, model.settings, next_batch(model, state)
    if row is None:
        row = int(batch[0] if len(batch) else data.training_rows[0])
    is_next = row in batch
    batch = batch if is_next else np.array([row])
    with np.errstate(all="ignore"):
        masks = dropout_masks(settings, model.network, state.position) if settings.dropout else []
        scalar = _masked(ScalarNetwork(model.network, model.parameters), masks)
        inputs, targets = model.examples(np.array([row]))
        trace = scalar.forward(inputs[0].tolist(), targets[0].tolist())
        trace.loss.backward()

        trainer = Trainer(replace(settings, engine="numpy"), data)
        _, batch_gradient = trainer.gradient(state, *model.examples(batch))
        penalty = penalty_gradient(model.network, model.parameters, settings.l1, settings.l2)
        whole = batch_gradient + penalty
        parameters, _ = trainer.update(state, batch_gradient)
        after = replace(model, parameters=parameters)
        loss_after, _ = trainer.gradient(state._replace(parameters=parameters), inputs, targets)
        length = float(np.linalg.norm(whole))
        factor = clip_factor(whole, settings.clip) if settings.clip else 1.0
    return WorkedStep(
        before=model,
        after=after,
        row=row,
        is_next=is_next,
        batch_size=len(batch),
        target=targets[0].tolist(),
        trace=trace,
        point_gradient=scalar.gradient(),
        batch_gradient=batch_gradient,
        penalty_gradient=penalty,
        gradient_length=length,
        clip_factor=factor,
        masks=masks,
        memory=state.memory,
        hyperparameters=hyperparameters(settings, state.position.epoch),
        loss_after=loss_after,
    )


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
