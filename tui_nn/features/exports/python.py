"""A trained network as a Python file that needs nothing installed."""

from textwrap import indent

from tui_nn import checksums
from tui_nn.data.inputs import Inputs
from tui_nn.features.exports.checked_formulas import activation_formula
from tui_nn.nn.features import FEATURES
from tui_nn.nn.readouts import ONE_PER_CLASS, SIGN
from tui_nn.plugins.formulas import functions_in
from tui_nn.training.model import Model

_TEMPLATE = '''\
"""A network trained with tui-nn. Call predict({arguments}) in the data's own units."""

# {checksum}

{imports}COLUMNS = {columns}  # the inputs, then what is predicted
{classes}
# A row for each unit: its weights, then its bias.
LAYERS = [
{layers}
]


def activation(z):
    return {activation}


def outputs({arguments}):
{preparation}
    values = [{features}]
    for layer in LAYERS:
        z = [sum(w * v for w, v in zip(unit, values)) + unit[-1] for unit in layer]
        if layer is not LAYERS[-1]:
            values = [activation(total) for total in z]
    return z


def predict({arguments}):
    z = outputs({arguments})
    return {answer}
{probabilities}'''

_PROBABILITIES = '''

def probabilities({arguments}):
    """Return the probability of each of CLASSES, in that order."""
    z = outputs({arguments})
{lines}
'''
_PROBABILITY_LINES = {
    ONE_PER_CLASS: "sizes = [exp(total - max(z)) for total in z]\n"
    "return [size / sum(sizes) for size in sizes]",
    SIGN: "second = (1 + tanh(z[0])) / 2\nreturn [1 - second, second]",
}


def python_source(model: Model) -> str:
    """Write the model as Python. Names from the user's data appear only as string literals."""
    settings, data = model.settings, model.data
    value = model.label_scale
    answer = model.loss.readout.formula
    if data.is_regression:
        answer += f" * {value.deviation!r} + {value.mean!r}"
    else:
        answer = f"CLASSES[{answer}]"
    features = ", ".join(FEATURES[name].formula for name in settings.features)
    activation = activation_formula(settings.activation)
    lines, probabilities = _PROBABILITY_LINES.get(model.loss.readout, ""), ""
    if lines:
        probabilities = _PROBABILITIES.format(
            arguments=arguments(data.inputs), lines=indent(lines, "    ")
        )
    needed = ", ".join(functions_in(f"{features} {activation} {lines}"))
    layers = [
        "    [\n" + "".join(f"        {unit},\n" for unit in layer.tolist()) + "    ],"
        for layer in model.network.layers(model.parameters)
    ]
    return _TEMPLATE.format(
        checksum=checksums.BLANK,
        imports=f"from math import {needed}\n\n" if needed else "",
        columns=ascii((*data.inputs.names, data.label)),
        classes="" if data.is_regression else f"CLASSES = {data.classes!a}\n",
        layers="\n".join(layers),
        activation=activation,
        arguments=arguments(data.inputs),
        preparation=indent(preparation(model), "    "),
        features=features,
        answer=answer,
        probabilities=probabilities,
    )


def arguments(inputs: Inputs) -> str:
    return "*row" if inputs.projection else ", ".join("xy"[: len(inputs.columns)])


def preparation(model: Model) -> str:
    """Write the lines that turn the arguments into the standardized x, and y if there is one."""
    inputs, lines = model.data.inputs, []
    count, projection = len(inputs.columns), inputs.projection
    names = [f"row[{at}]" for at in range(count)] if projection else list("xy"[:count])
    if projection:
        lines.append("row = list(row)")
    for name, column in zip(names, inputs.columns, strict=True):
        if column.words:
            numbers = {word: number for number, word in enumerate(column.words)}
            lines.append(f"{name} = {numbers!a}.get({name}, {name})")
    if projection:
        lines += [
            "# The first two principal components of the standardized columns.",
            f"means = {projection.means}",
            f"deviations = {projection.deviations}",
            f"axes = {projection.axes}",
            "row = [(v - m) / d for v, m, d in zip(row, means, deviations, strict=True)]",
            "x, y = (sum(w * v for w, v in zip(axis, row)) for axis in axes)",
        ]
    for name, scale in zip("xy"[:count], model.scales, strict=False):
        lines.append(f"{name} = ({name} - {scale.mean!r}) / {scale.deviation!r}")
    return "\n".join(lines)
