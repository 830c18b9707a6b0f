"""An engine that knows no calculus: it nudges each parameter, and sees what the loss does."""

import numpy as np

from tui_nn.nn.forward import outputs
from tui_nn.nn.losses import LOSSES
from tui_nn.plugins import Engine

STEP = 1e-6


def engine(network):
    def loss_and_gradient(parameters, inputs, targets):
        def loss(at):
            total, _ = LOSSES[network.loss](outputs(network, at, inputs), targets.T)
            return total / len(inputs)

        nudges = STEP * np.eye(len(parameters))
        rises = [loss(parameters + nudge) - loss(parameters - nudge) for nudge in nudges]
        return loss(parameters), np.array(rises) / (2 * STEP)

    return loss_and_gradient


nudge = Engine(engine)
