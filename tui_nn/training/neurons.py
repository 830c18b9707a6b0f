"""Looking at single units. Column 0 is the input features, and the last column is the outputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints
from tui_nn.engines.vectorised import NumpyEngine
from tui_nn.nn import forward
from tui_nn.training.model import Model


class Unit(NamedTuple):
    column: int
    row: int


def unit_name(model: Model, unit: Unit) -> str:
    """`x`, `h3`, `out2`; with several hidden layers, `h2.3` is unit 3 of the second."""
    sizes = model.network.sizes
    if unit.column == 0:
        return model.settings.features[unit.row]
    if unit.column == len(sizes) - 1:
        return "out" if sizes[-1] == 1 else f"out{unit.row + 1}"
    return f"h{unit.row + 1}" if len(sizes) == 3 else f"h{unit.column}.{unit.row + 1}"


def unit_values(model: Model, xy: Floats, units: Sequence[Unit]) -> Floats:
    """(units, points): what each of these units computes at each point, from one pass."""
    with np.errstate(all="ignore"):
        chunks = forward.in_chunks(model.network, model.parameters, model.inputs(xy))
        values = np.hstack([np.array([chunk[c][r] for c, r in units]) for chunk in chunks])
    return forward.finite(values)


def first_layer_sums(model: Model, xy: Floats) -> Floats:
    """(units, points), before the activation: each is zero along one line of the plane."""
    layer = model.network.layers(model.parameters)[0]
    with np.errstate(all="ignore"):
        return layer[:, :-1] @ model.inputs(xy).T + layer[:, -1:]


def dead_units(model: Model) -> set[Unit]:
    """ReLUs that are zero at every training point. No gradient reaches their weights."""
    network, data = model.network, model.data
    if network.activation != "relu" or not len(data.training_rows):
        return set()
    alive: list[Bools] = [np.zeros(size, dtype=bool) for size in network.sizes[1:-1]]
    with np.errstate(all="ignore"):
        for chunk in forward.in_chunks(
            network, model.parameters, model.inputs(data.xy[~data.test])
        ):
            for flags, values in zip(alive, chunk[1:-1], strict=True):
                flags |= values.max(axis=1) > 0
    return {Unit(c, int(r)) for c, flags in enumerate(alive, 1) for r in np.flatnonzero(~flags)}


def training_gradient(model: Model) -> Floats:
    """Of the mean loss over all the training points."""
    data, rows = model.data, model.data.training_rows
    if not len(rows):
        return np.zeros_like(model.parameters)
    with np.errstate(all="ignore"):
        inputs, targets = model.inputs(data.xy[rows]), model.targets(data.labels[rows])
        return NumpyEngine(model.network)(model.parameters, inputs, targets)[1]


def outgoing(model: Model, unit: Unit) -> Ints:
    """Where the weights that carry this unit to the next layer are in the flat vector."""
    network = model.network
    receivers = range(network.sizes[unit.column + 1])
    return np.array([network.index(unit.column, row, unit.row) for row in receivers])
