"""A trained network as a Python file that needs nothing installed."""

from textwrap import indent

from tui_nn import checksums
from tui_nn.data.inputs import Inputs
from tui_nn.features.exports import row_code
from tui_nn.features.exports.checked_formulas import activation_formula
from tui_nn.nn.features import FEATURES
from tui_nn.nn.readouts import EVEN_ODDS, ONE_PER_CLASS, SIGN
from tui_nn.plugins.formulas import functions_in
from tui_nn.training.model import CLIP, Model

_TEMPLATE = '''\
"""A network trained with tui-nn. Call predict({arguments}) in the data's own units."""

# {checksum}

{imports}COLUMNS = {columns}  # the inputs, then what is predicted
{classes}{scales}
# A row for each unit: its weights, then its bias.
LAYERS = [
{layers}
]
{encoding}

def activation(z):
    return {activation}


def outputs({arguments}):
{preparation}
    values = {features}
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
    settings, data = model.settings, model.data
    features = f"[{', '.join(FEATURES[name].formula for name in settings.features)}]"
    is_scaled = data.is_wide and settings.standardize
    if data.is_wide:
        features = f"[max(-{CLIP}, min(v, {CLIP})) for v in row]" if is_scaled else "row"
    activation = activation_formula(settings.activation)
    lines, probabilities = _PROBABILITY_LINES.get(model.loss.readout, ""), ""
    if lines:
        probabilities = _PROBABILITIES.format(
            arguments=arguments(data.inputs), lines=indent(lines, "    ")
        )
    needed = ", ".join(functions_in(f"{features} {activation} {lines}"))
    imports = [f"from math import {needed}"] if needed else []
    encoding = ""
    if _needs_encoding(data.inputs):
        more_imports, definitions = row_code.encoder(data.inputs, missing)
        imports, encoding = more_imports + imports, f"\n\n{definitions}\n"
    layers = [
        "    [\n" + "".join(f"        {unit},\n" for unit in layer.tolist()) + "    ],"
        for layer in model.network.layers(model.parameters)
    ]
    return _TEMPLATE.format(
        checksum=checksums.BLANK,
        imports="\n".join(imports) + "\n\n" if imports else "",
        scales=f"\n{row_code.scales(model)}\n" if is_scaled else "",
        encoding=encoding,
        columns=ascii((*data.inputs.names, data.label)),
        classes="".join(f"{line}\n" for line in class_constants(model)),
        layers="\n".join(layers),
        activation=activation,
        arguments=arguments(data.inputs),
        preparation=indent(preparation(model), "    "),
        features=features,
        answer=indent(_answer(model), "    "),
        probabilities=probabilities,
    )


def class_constants(model: Model) -> list[str]:
    lines = [f"CLASSES = {model.data.classes!a}"] if model.data.classes else []
    if model.threshold != EVEN_ODDS:
        lines.append(f"THRESHOLD = {model.threshold!r}  # on the probability of CLASSES[1]")
    return lines


def _answer(model: Model) -> str:
    """Write the body of `predict`."""
    given, formula = arguments(model.data.inputs), model.loss.readout.formula
    if model.threshold != EVEN_ODDS:
        return f"return CLASSES[int(probabilities({given})[1] > THRESHOLD)]"
    value = model.label_scale
    scaled = f"{formula} * {value.deviation!r} + {value.mean!r}"
    return f"z = outputs({given})\nreturn {f'CLASSES[{formula}]' if model.data.classes else scaled}"


def arguments(inputs: Inputs) -> str:
    return "*row" if inputs.projection or inputs.is_wide else ", ".join("xy"[: len(inputs.columns)])


def _needs_encoding(inputs: Inputs) -> bool:
    is_plain = all(c.is_number and not (c.codes or c.unit) for c in inputs.columns)
    return inputs.is_wide or inputs.fills_gaps or not is_plain


def preparation(model: Model) -> str:
    """Write the lines that turn the arguments into a standardized row, or into x and any y."""
    inputs, lines = model.data.inputs, []
    count, projection = len(inputs.columns), inputs.projection
    if _needs_encoding(inputs):
        row = "row" if projection or inputs.is_wide else f"[{arguments(inputs)}]"
        lines.append(f"{row} = encoded({row})")
    if inputs.is_wide:
        if model.settings.standardize:
            lines.append("row = [(v - m) / d for v, m, d in zip(row, MEANS, DEVIATIONS)]")
        return "\n".join(lines)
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
