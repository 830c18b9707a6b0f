"""Training is one small step, repeated: forward, loss, backward, update.

The app's trainer takes the very same steps. It adds shuffling and penalties, and can be rewound.
"""

from tui_nn.arrays import Floats
from tui_nn.nn.backward import backward
from tui_nn.nn.network import Network
from tui_nn.nn.optimizers import OPTIMIZERS, Hyperparameters, Memory


def fit(
    network: Network,
    parameters: Floats,
    inputs: Floats,
    targets: Floats,
    epochs: int,
    batch_size: int,
    optimizer: str = "sgd",
    rate: float = 0.1,
) -> Floats:
    """Return the parameters after this many passes over the points."""
    rule = OPTIMIZERS[optimizer].rule
    hyper = Hyperparameters(rate, decay=0.01)  # only AdamW reads the decay
    memory = Memory.blank(len(parameters))
    for _ in range(epochs):
        for start in range(0, len(inputs), batch_size):
            batch = slice(start, start + batch_size)
            _, gradient = backward(network, parameters, inputs[batch], targets[batch])
            memory = memory._replace(t=memory.t + 1)  # Adam needs to know which step this is
            parameters, memory = rule(parameters, gradient, memory, hyper)
    return parameters
