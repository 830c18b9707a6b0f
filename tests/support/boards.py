"""Boards with work on them."""

import numpy as np

from tests.support.helpers import board
from tui_nn.data import edits
from tui_nn.training.state import Position


def weights(run):
    return run.state.parameters.tolist()


def eventful_board():
    """Its run has every kind of change, one of them in the middle of an epoch."""
    b, seen = board("moons", points=40, batch=16, hidden=(5,), epochs=30), {}
    b.trains_through_edits = True
    events = {
        3: lambda: b.configure({"engine": "scalar"}),
        7: lambda: (b.run.go_to(Position(7, 16)), b.configure({"lr": 0.05, "batch": 7})),
        12: lambda: b.configure({"optimizer": "momentum", "engine": "numpy", "l1": 0.001}),
        16: lambda: b.set_weights(np.array([2]), np.array([1.5])),
        21: lambda: b.edit(edits.remove(b.run.data, 3)),
    }
    for epoch in range(31):
        b.run.go_to(Position(epoch))
        events.get(epoch, lambda: None)()
        b.run.measure_here()
        seen[b.run.state.position] = weights(b.run)
    return b, seen


def draw(b, x=0.0):
    b.edit(edits.add(b.run.data, np.array([[x, 0.0]]), 0))
    return b


def type_weight(b, value=7.5):
    b.set_weights(np.array([0]), np.array([value]))
    return b
