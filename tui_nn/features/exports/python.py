"""A trained network as a Python file that needs nothing installed."""

from textwrap import fill, indent

from tui_nn import checksums
from tui_nn.arrays import Floats
from tui_nn.data.inputs import FillAndOneHot, Input, Inputs
from tui_nn.data.recipe import Clip, Features, Projection, Standardize, Step, cannot_spell
from tui_nn.features.exports import row_code
from tui_nn.features.exports.checked_formulas import activation_formula
from tui_nn.nn.features import FEATURES
from tui_nn.nn.readouts import EVEN_ODDS, ONE_PER_CLASS, SIGN
from tui_nn.plugins.formulas import functions_in
from tui_nn.training.model import Model

_TEMPLATE = '''\
"""A network trained with tui-nn. Call predict({arguments}) in the data's own units."""

# {checksum}

{imports}COLUMNS = {columns}  # the inputs, then what is predicted
{classes}{constants}
# A row for each unit: its weights, then its bias.
LAYERS = [
{layers}
]
{encoding}

def inputs(row):
    """Turn a row in the data's own units into what the first layer is given."""
{recipe}


def activation(z):
    return {activation}


def outputs({arguments}):
    values = inputs([{arguments}])
    for layer in LAYERS:
        z = [sum(w * v for w, v in zip(unit, values)) + unit[-1] for unit in layer]
        if layer is not LAYERS[-1]:
            values = [activation(total) for total in z]
    return z


def predict({arguments}):
{answer}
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


def python_source(model: Model, missing: str | None = None) -> str:
    """Write the model as Python. Names from the user's data appear only as string literals."""
    data, arguments = model.data, _arguments(model.data.inputs)
    recipe = [line for step in model.recipe for line in _spell_step(step)]
    activation = activation_formula(model.settings.activation)
    lines, probabilities = _PROBABILITY_LINES.get(model.loss.readout, ""), ""
    if lines:
        probabilities = _PROBABILITIES.format(arguments=arguments, lines=indent(lines, "    "))
    needed = ", ".join(functions_in(" ".join([*recipe, activation, lines])))
    imports = [f"from math import {needed}"] if needed else []
    encoding = ""
    if _needs_encoding(data.inputs.columns):
        more_imports, definitions = row_code.encoder(data.inputs, missing)
        imports, encoding = more_imports + imports, f"\n\n{definitions}\n"
    layers = [
        "    [\n" + "".join(f"        {unit},\n" for unit in layer.tolist()) + "    ],"
        for layer in model.network.layers(model.parameters)
    ]
    return _TEMPLATE.format(
        checksum=checksums.BLANK,
        imports="\n".join(imports) + "\n\n" if imports else "",
        columns=ascii((*data.inputs.names, data.label)),
        classes="".join(f"{line}\n" for line in class_constants(model)),
        constants="".join(f"\n{block}\n" for block in recipe_constants(model)),
        layers="\n".join(layers),
        encoding=encoding,
        recipe=indent("\n".join([*recipe, "return row"]), "    "),
        activation=activation,
        arguments=arguments,
        answer=indent(_answer(model, arguments), "    "),
        probabilities=probabilities,
    )


def _spell_step(step: Step) -> list[str]:
    """Write the lines that take `row`, a list, through one step of the recipe."""
    match step:
        case FillAndOneHot(columns):
            return ["row = encoded(row)"] if _needs_encoding(columns) else []
        case Projection(means, deviations, axes):
            return [
                "# The first two principal components of the standardized columns.",
                f"means = {means}",
                f"deviations = {deviations}",
                f"axes = {axes}",
                "row = [(v - m) / d for v, m, d in zip(row, means, deviations, strict=True)]",
                "row = [sum(w * v for w, v in zip(axis, row)) for axis in axes]",
            ]
        case Standardize():
            return ["row = [(v - m) / d for v, m, d in zip(row, MEANS, DEVIATIONS)]"]
        case Clip(limit):
            return [f"row = [max(-{limit}, min(v, {limit})) for v in row]  # to tame outliers"]
        case Features(names, variables):
            formulas = ", ".join(FEATURES[name].formula for name in names)
            return [f"{unpacking(variables)} = row", f"row = [{formulas}]  # the features"]
    raise cannot_spell(step, "Python")


def unpacking(variables: tuple[str, ...]) -> str:
    """Write the left side of an assignment that gives each of these its part of a sequence."""
    return f"({variables[0]},)" if len(variables) == 1 else ", ".join(variables)


def recipe_constants(model: Model) -> list[str]:
    """Write the long lists of numbers that steps refer to, which would crowd their lines."""
    blocks = []
    for step in model.recipe:
        if isinstance(step, Standardize):
            blocks.append(
                "# Of each number in a row, measured on the training rows.\n"
                f"MEANS = {_wrapped(step.means)}\nDEVIATIONS = {_wrapped(step.deviations)}"
            )
    return blocks


def _wrapped(numbers: Floats) -> str:
    lines = fill(", ".join(map(repr, numbers.tolist())), 92, break_on_hyphens=False)
    return f"[\n{indent(lines, '    ')},\n]"


def class_constants(model: Model) -> list[str]:
    lines = [f"CLASSES = {model.data.classes!a}"] if model.data.classes else []
    if model.threshold != EVEN_ODDS:
        lines.append(f"THRESHOLD = {model.threshold!r}  # on the probability of CLASSES[1]")
    return lines


def _answer(model: Model, arguments: str) -> str:
    """Write the body of `predict`."""
    if model.threshold != EVEN_ODDS:
        return f"return CLASSES[int(probabilities({arguments})[1] > THRESHOLD)]"
    formula, scale = model.loss.readout.formula, model.label_scale
    if model.data.classes:
        return f"z = outputs({arguments})\nreturn CLASSES[{formula}]"
    return f"z = outputs({arguments})\nreturn {formula} * {scale.deviation!r} + {scale.mean!r}"


def _arguments(inputs: Inputs) -> str:
    columns_are_place = inputs.row_is_place and not inputs.projection
    return ", ".join("xy"[: len(inputs.columns)]) if columns_are_place else "*row"


def _needs_encoding(columns: tuple[Input, ...]) -> bool:
    """Plain numbers need none, if they have no gaps to fill."""
    return any(not c.is_number or c.codes or c.unit or c.fill is not None for c in columns)
