"""A trained network as a Python file that needs nothing installed.

The functions that read a cell are copied from `tables/spellings.py`, so a script reads a row as
tui-nn does. The PyTorch script carries them too.
"""

import ast
import inspect
from textwrap import fill, indent

from tui_nn import checksums
from tui_nn.arrays import Floats
from tui_nn.data.derived import CYCLES, Bins, Calendar
from tui_nn.data.inputs import (
    GAP,
    OTHER,
    Clip,
    Features,
    FillAndOneHot,
    Input,
    Inputs,
    Projection,
    Standardize,
    Step,
    cannot_spell,
)
from tui_nn.features.exports.formulas import activation_formula
from tui_nn.nn.features import FEATURES
from tui_nn.nn.readouts import EVEN_ODDS, ONE_PER_CLASS, SIGN
from tui_nn.plugins.formulas import functions_in
from tui_nn.tables import spellings
from tui_nn.tables.cells import UNSAVED
from tui_nn.tables.types.gaps import Markers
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
    """Write the model. Names and words from the user's data appear only as string literals."""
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
        more_imports, definitions = encoder(data.inputs, missing)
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
        case Calendar(place, cycles, first, last):
            return [
                f"days = row[{place}]  # a date",
                *(f"row.append({CYCLES[name].formula})  # its {name}" for name in cycles),
                f"row[{place}] = max({first!r}, min(days, {last!r}))  # a trend is not extended",
            ]
        case Bins():
            ramp = "max(0.0, min((row[at] - low) / (high - low), 1.0))"
            return [f"row += [{ramp} for at, low, high in BINS]"]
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
        if isinstance(step, Bins):
            bins = zip(step.places.tolist(), step.lows.tolist(), step.highs.tolist(), strict=True)
            blocks.append(
                "# Each bin has a number's place in the row, and where its ramp starts and ends.\n"
                + "\n".join(["BINS = [", *(f"    {each}," for each in bins), "]"])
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
    value = f"{formula} * {scale.deviation!r} + {scale.mean!r}"
    if model.is_never_negative:
        value = f"max({value}, 0.0)  # no training label is negative"
    return f"z = outputs({arguments})\nreturn {value}"


def _arguments(inputs: Inputs) -> str:
    columns_are_place = inputs.row_is_place and not inputs.projection
    return ", ".join("xy"[: len(inputs.columns)]) if columns_are_place else "*row"


def _needs_encoding(columns: tuple[Input, ...]) -> bool:
    """Plain numbers need none, if they have no gaps to fill."""
    return any(not c.is_number or c.codes or c.unit or c.fill is not None for c in columns)


_MARKERS_ON_A_LINE = 8
_NUMBER = '''\
def number(cell, read, fill=None, codes=(), unit="", **how):
    """`fill` stands in for a gap, for infinity, and for the codes that mark a gap."""
    bare = without_unit(cell, unit)
    if not (is_gap(cell, GAPS_IN_NUMBERS) or is_gap(bare, GAPS_IN_NUMBERS)):
        value = read(bare, **how)
        if abs(value) != float("inf") and value not in codes:
            return value
    if fill is None:
        raise ValueError(f"{cell!r} is a gap, and this network was trained without any.")
    return fill'''

_PLACE = '''\
def place(cell, words, fill=None):
    """The first word is 0 and the second is 1."""
    found = find_word(cell, word_places(words))
    return number(cell, to_number, fill) if found is None else float(found)'''

_ONE_HOT = f'''\
GAP, OTHER = {GAP}, {OTHER}  # the slots for no word at all, and for a rare or unseen one


def one_hot(cell, words, slots):
    """Give 1 to the cell's slot, which is its place among the words, and 0 to the others."""
    found = find_word(cell, word_places(words))
    if found is None and is_gap(cell, GAPS_IN_WORDS):
        found = GAP
    return [float(slot == (found if found in slots else OTHER)) for slot in slots]'''

_ENCODED = '''\
def encoded(row):
    """Turn a value for each input of COLUMNS into numbers."""
    if len(row) != {count}:
        raise ValueError(f"Give {count} values, in the order of COLUMNS, not {{len(row)}}.")
    return [
{lines}
    ]'''


def encoder(inputs: Inputs, missing: str | None = None) -> tuple[list[str], str]:
    """Write `encoded(row)` and whatever it needs. The lines of imports come first, apart."""
    columns, markers = inputs.columns, Markers.parse(missing).in_new_rows()
    calls = [_call(column, f"row[{at}]", markers) for at, column in enumerate(columns)]
    lines = [f"        {call},  # {c.name!a}" for call, c in zip(calls, columns, strict=True)]
    parts = [_ENCODED.format(count=len(columns), lines="\n".join(lines)), _NUMBER]
    if any(column.words and column.slots is None for column in columns):
        parts.append(_PLACE)
    if any(column.slots is not None for column in columns):
        parts += [_ONE_HOT, _constant("GAPS_IN_WORDS", markers.among_words)]
    parts.append(_constant("GAPS_IN_NUMBERS", markers.among_numbers))
    imports, constants, functions = _copied_for(ast.parse("\n".join(parts)))
    return imports, "\n\n\n".join([*parts, "\n".join(constants), *functions])


def _copied_for(code: ast.Module) -> tuple[list[str], list[str], list[str]]:
    """Return the imports, the constants and the functions of `spellings` that this code uses."""
    source = inspect.getsource(spellings)
    imports, constants, functions = [], [], []
    used = _names_in(code)
    for statement in reversed(ast.parse(source).body):  # each uses only those above it
        text = ast.get_source_segment(source, statement) or ""
        text = text.encode("ascii", "backslashreplace").decode()
        match statement:
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                if used.intersection(alias.name for alias in aliases):
                    imports.append(text)
            case ast.Assign([ast.Name(name)]) if name in used:
                constants.append(text)
                used |= _names_in(statement)
            case ast.FunctionDef(name) if name in used:
                functions.append(text)
                used |= _names_in(statement)
    return imports[::-1], constants[::-1], functions[::-1]


def _names_in(code: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(code) if isinstance(node, ast.Name)}


def _constant(name: str, markers: frozenset[str]) -> str:
    spelt = [f"{marker!a}," for marker in sorted(markers - {UNSAVED.lower()})]
    starts = range(0, len(spelt), _MARKERS_ON_A_LINE)
    lines = [f"    {' '.join(spelt[at : at + _MARKERS_ON_A_LINE])}\n" for at in starts]
    return f"{name} = [\n{''.join(lines)}]"


def _call(column: Input, cell: str, markers: Markers) -> str:
    if column.words and column.slots is not None:
        words = _words_to_know(column, markers)
        slots = [words.index(column.words[slot]) if slot >= 0 else slot for slot in column.slots]
        spelt = ", ".join({GAP: "GAP", OTHER: "OTHER"}.get(slot, str(slot)) for slot in slots)
        return f"*one_hot({cell}, {words!a}, [{spelt}])"
    if column.words:
        return f"place({cell}, {list(column.words)!a}, fill={column.fill!r})"
    usual, read = Input(column.name), "to_hours" if column.is_time else "to_number"
    if column.date_format is not None:
        read = "to_days"
    fields = "fill", "codes", "unit", "decimal", "date_format", "first_year"
    unusual = [field for field in fields if getattr(column, field) != getattr(usual, field)]
    arguments = [cell, read, *(f"{field}={getattr(column, field)!a}" for field in unusual)]
    return f"number({', '.join(arguments)})"


def _words_to_know(column: Input, markers: Markers) -> list[str]:
    """A rare word is left out, unless it could then be taken for another word, or for a gap."""
    words = column.words or ()
    keys = {spellings.word_key(words[slot]) for slot in column.slots or () if slot >= 0}
    return [
        word
        for word in words
        if spellings.word_key(word) in keys or spellings.is_gap(word, markers.among_words)
    ]
