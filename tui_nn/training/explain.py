"""One training step taken apart: the numbers behind forward, loss, backward and update.

The point's own numbers are read from the scalar tape. The update is the trainer's own.
"""

from dataclasses import dataclass, replace

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.engines.scalar import ScalarNetwork, Trace
from tui_nn.engines.vectorised import NumpyEngine
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.optimizers import Memory
from tui_nn.nn.penalties import penalty_gradient
from tui_nn.training.model import Model
from tui_nn.training.trainer import State, Trainer


@dataclass(frozen=True, eq=False)
class Step:
    before: Model
    after: Model
    row: int  # the point, in the dataset
    is_next: bool  # the point is in the batch that training takes next
    batch_size: int
    target: list[float]
    trace: Trace  # after its backward pass, so each Value has both data and grad
    point_gradient: Floats
    batch_gradient: Floats
    penalty_gradient: Floats
    memory_before: Memory
    memory_after: Memory
    loss_after: float  # the point's


def explain_step(model: Model, state: State, row: int | None = None) -> Step:
    """For the next point in line, or any other: a point outside the next batch steps alone."""
    data, settings = model.data, model.settings
    with np.errstate(all="ignore"):
        trainer = Trainer(settings, data)
        batch: Ints = data.training_rows[trainer.batch(state.position)]
        if row is None:
            row = int(batch[0] if len(batch) else data.training_rows[0])
        is_next = row in batch
        batch = batch if is_next else np.array([row])

        scalar = ScalarNetwork(model.network, model.parameters)
        target = model.targets(data.labels[[row]])[0].tolist()
        trace = scalar.forward(model.inputs(data.xy[[row]])[0].tolist(), target)
        trace.loss.backward()

        inputs, targets = model.inputs(data.xy[batch]), model.targets(data.labels[batch])
        _, batch_gradient = NumpyEngine(model.network)(model.parameters, inputs, targets)
        parameters, memory = trainer.update(state, batch_gradient)
        after = replace(model, parameters=parameters)
        loss_after, _ = LOSSES[model.network.loss](after.outputs(data.xy[[row]]), np.c_[target])
    return Step(
        before=model,
        after=after,
        row=row,
        is_next=is_next,
        batch_size=len(batch),
        target=target,
        trace=trace,
        point_gradient=scalar.gradient(),
        batch_gradient=batch_gradient,
        penalty_gradient=penalty_gradient(
            model.network, model.parameters, settings.l1, settings.l2
        ),
        memory_before=state.memory,
        memory_after=memory,
        loss_after=loss_after,
    )
