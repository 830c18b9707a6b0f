"""These functions look at single units. Column 0 is the inputs, and the last is the outputs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints, finite
from tui_nn.engines.vectorised import NumpyEngine, chunks
from tui_nn.errors import UserError
from tui_nn.nn.forward import forward
from tui_nn.training.model import Model
from tui_nn.training.state import Position
from tui_nn.training.trainer import dropout_masks


class Unit(NamedTuple):
    """A place in the network: an input, a hidden unit or an output."""

    column: int
    row: int


def unit_name(model: Model, unit: Unit) -> str:
    """Name a unit, such as `x`, `h3` or `out2`. `h2.3` is unit 3 of the second hidden layer."""
    sizes = model.network.sizes
    if unit.column == 0:
        return model.first_layer.names[unit.row]
    if unit.column == len(sizes) - 1:
        return "out" if sizes[-1] == 1 else f"out{unit.row + 1}"
    return f"h{unit.row + 1}" if len(sizes) == 3 else f"h{unit.column}.{unit.row + 1}"


def class_of(model: Model, unit: Unit) -> str:
    """Name the class that a unit speaks for, if it is the output of one."""
    is_output = unit.column == len(model.network.sizes) - 1
    has_class = is_output and model.loss.readout.has_output_per_class
    return model.data.classes[unit.row] if has_class else ""


def parameter_name(model: Model, index: int) -> str:
    """Name it as `x to h1` or `bias of out`."""
    layer, row, source = model.network.locate(index)
    unit = unit_name(model, Unit(layer + 1, row))
    if source == model.network.sizes[layer]:
        return f"bias of {unit}"
    return f"{unit_name(model, Unit(layer, source))} to {unit}"


def layer_name(model: Model, column: int) -> str:
    names = {0: "inputs", len(model.network.sizes) - 1: "output"}
    return names.get(column, f"layer {column}")


def find_unit(model: Model, name: str) -> Unit:
    sizes = model.network.sizes
    units = [Unit(column, row) for column, size in enumerate(sizes) for row in range(size)]
    by_name = {unit_name(model, unit).lower(): unit for unit in units}
    if name.lower() not in by_name:
        example = unit_name(model, Unit(1, 0))
        raise UserError(f"A {model.network} network has no neuron {name}; one is called {example}.")
    return by_name[name.lower()]


def layer_values(model: Model, rows: Floats) -> Iterator[list[Floats]]:
    """Yield every layer's values for a few points at a time, so that any number fits in memory."""
    for some in chunks(model.network, len(rows)):
        with np.errstate(all="ignore"):
            values = forward(model.network, model.parameters, model.inputs(rows[some])).values
        yield values


def unit_values(model: Model, rows: Floats, units: Sequence[Unit]) -> Floats:
    """Return what each of these units computes at each point, as (units, points)."""
    parts = [np.array([values[c][r] for c, r in units]) for values in layer_values(model, rows)]
    return finite(np.hstack(parts))


def dead_units(model: Model) -> set[Unit]:
    """Find the units that are zero at every training point. No gradient reaches their weights."""
    data = model.data
    if not (model.activation.can_die and len(data.training_rows)):
        return set()
    alive: list[Bools] = [np.zeros(size, dtype=bool) for size in model.settings.hidden]
    for layers in layer_values(model, data.rows[~data.test]):
        for flags, values in zip(alive, layers[1:-1], strict=True):
            flags |= values.max(axis=1) > 0
    return {Unit(c, int(r)) for c, flags in enumerate(alive, 1) for r in np.flatnonzero(~flags)}


def dropped_units(model: Model, position: Position) -> set[Unit]:
    """Find the units that dropout silences in the step that starts here."""
    if not model.settings.dropout:
        return set()
    masks = dropout_masks(model.settings, model.network, position)
    return {Unit(c, int(r)) for c, mask in enumerate(masks, 1) for r in np.flatnonzero(mask == 0)}


def training_gradient(model: Model) -> Floats:
    """Find the gradient of the mean loss over all the training points."""
    rows = model.data.training_rows
    if not len(rows):
        return np.zeros_like(model.parameters)
    with np.errstate(all="ignore"):
        return NumpyEngine(model.network)(model.parameters, *model.examples(rows))[1]


def outgoing(model: Model, unit: Unit) -> Ints:
    """Return the indices of the weights that carry this unit, and any bins of it, onwards."""
    network, senders = model.network, [unit.row]
    if unit.column == 0:
        senders += np.flatnonzero(model.first_layer.origins == unit.row)[1:].tolist()
    receivers = range(network.sizes[unit.column + 1])
    return np.array([network.index(unit.column, row, at) for row in receivers for at in senders])
