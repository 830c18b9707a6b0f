"""A trained network as an ONNX model, from the data's own units to probabilities or a value."""

import ast
import json
import math
from collections.abc import Mapping
from itertools import groupby, zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from tui_nn import checksums
from tui_nn.data.derived import CYCLES, Bins, Calendar
from tui_nn.data.inputs import (
    GAP,
    OTHER,
    Clip,
    Features,
    FillAndOneHot,
    Input,
    Projection,
    Standardize,
    Step,
    cannot_spell,
)
from tui_nn.errors import UserError
from tui_nn.features.exports.formulas import activation_formula
from tui_nn.nn.features import FEATURES
from tui_nn.nn.readouts import EVEN_ODDS, ONE_PER_CLASS, SIGN, VALUE
from tui_nn.training.model import Model

_ARITHMETIC = {ast.Add: "Add", ast.Sub: "Sub", ast.Mult: "Mul", ast.Div: "Div", ast.Pow: "Pow"}
_COMPARISONS = {ast.Gt: "Greater", ast.Lt: "Less", ast.Eq: "Equal"}
_COMPARISONS |= {ast.GtE: "GreaterOrEqual", ast.LtE: "LessOrEqual"}
_FUNCTIONS = {"abs", "max", "min", "pow", "sqrt", "exp", "sin", "tanh"}
_ONLY_FLOAT32 = {"erf", "tan", "atan", "sinh", "cosh", "asinh"}  # in ONNX Runtime
_IN_OTHER_WORDS = {"cos": "sin(z + pi / 2)", "log1p": "log(1 + z)", "expm1": "exp(z) - 1"}


class Graph:
    """Each method adds to the graph, and returns the name of the result."""

    def __init__(self, float_type: type[np.floating[Any]]) -> None:
        self.float_type = float_type
        self.element_type = helper.np_dtype_to_tensor_dtype(np.dtype(float_type))
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, values: ArrayLike, dtype: type | None = None) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(
            numpy_helper.from_array(np.array(values, dtype or self.float_type), name)
        )
        return name

    def add(self, operation: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or f"{operation.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, inputs, [name], **attributes))
        return name

    def columns(self, rows: str, places: list[int]) -> str:
        return self.add("Gather", rows, self.constant(places, np.int64), axis=1)

    def formula(self, owner: str, formula: str, variables: Mapping[str, str]) -> str:
        """Compute the formula of the record called `owner`, for each element of its variables."""

        def build(node: ast.expr) -> str:
            match node:
                case ast.Constant(int() | float() as number):
                    return self.constant(number)
                case ast.Name(name) if name in variables:
                    return variables[name]
                case ast.Name("pi" | "e" | "tau" | "inf" as name):
                    return self.constant(getattr(math, name))
                case ast.UnaryOp(ast.USub(), operand):
                    return self.add("Neg", build(operand))
                case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                    return self.add(_ARITHMETIC[type(operator)], build(left), build(right))
                case ast.BinOp(left, ast.FloorDiv(), right):
                    return self.add("Floor", self.add("Div", build(left), build(right)))
                case ast.BinOp(left, ast.Mod(), right):  # ONNX's own takes the dividend's sign
                    pair = {"a": build(left), "b": build(right)}
                    return self.formula(owner, "a - a // b * b", pair)
                case ast.Compare(left, [operator], [right]) if type(operator) in _COMPARISONS:
                    truth = self.add(_COMPARISONS[type(operator)], build(left), build(right))
                    return self.add("Cast", truth, to=self.element_type)
                case ast.IfExp(test, yes, no):
                    truth = self.add("Cast", build(test), to=TensorProto.BOOL)
                    return self.add("Where", truth, build(yes), build(no))
                case ast.Call(ast.Name("log"), [argument], []):
                    return self.add("Log", build(argument))
                case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                    return self.add(name.capitalize(), *map(build, arguments))
                case ast.Call(ast.Name(name), [argument], []) if name in _IN_OTHER_WORDS:
                    return self.formula(owner, _IN_OTHER_WORDS[name], {"z": build(argument)})
                case ast.Call(ast.Name(name), [argument], []) if name in _ONLY_FLOAT32:
                    narrow = self.add("Cast", build(argument), to=TensorProto.FLOAT)
                    result = self.add(name.capitalize(), narrow)
                    return self.add("Cast", result, to=self.element_type)
            raise UserError(
                f"The formula of {owner} has {ast.unparse(node)}, which cannot be written as ONNX; "
                "spell it with arithmetic, exp, log, tanh, max or if."
            )

        return build(ast.parse(formula.strip(), mode="eval").body)


OPSET, IR_VERSION = 17, 8  # old enough for most runtimes
TOLERANCE = 1e-4  # of a probability, or of the deviation of the values


def onnx_file(model: Model, float64: bool = False) -> tuple[bytes, str]:
    """Return the file, and which type it takes. More runtimes can use float32, so that is usual."""
    if float64:
        return onnx_bytes(model, np.float64), "The model takes float64."
    # In float32, a date is right only to a minute or two, so new rows could get the wrong hour.
    has_hours = any(isinstance(step, Calendar) and "hour" in step.cycles for step in model.recipe)
    with np.errstate(all="ignore"):  # a number may be too large for float32
        content = onnx_bytes(model, np.float32)
        if not has_hours and _answers_alike(model, content):
            return content, "The model takes float32."
    return onnx_bytes(model, np.float64), (
        "The model takes float64, since float32 would change its answers; "
        "some runtimes, such as OpenCV and tract, cannot use it."
    )


def _answers_alike(model: Model, content: bytes) -> bool:
    """Run the file on the run's own points, a few thousand at a time."""
    data, evaluator = model.data, ReferenceEvaluator(content)
    for start in range(0, len(data), 4096):
        rows, projection = data.rows[start : start + 4096], data.inputs.projection
        points = projection.lift(rows) if projection else data.table_values[start : start + 4096]
        found, *decided = evaluator.run(None, {"points": points.astype(np.float32)})
        if data.is_regression:
            errors = (found[:, 0] - model.predict(rows)) / data.label_spread.deviation
        else:
            errors = found - model.probabilities(rows).T
        if not (np.abs(errors) <= TOLERANCE).all():
            return False
        answers = decided[0] if decided else found.argmax(axis=1)
        if data.classes and (answers != model.predict(rows)).any():
            return False
    return True


def onnx_bytes(model: Model, float_type: type[np.floating[Any]]) -> bytes:
    data, graph = model.data, Graph(float_type)
    inputs = "points"
    for step in model.recipe:
        inputs = _spell_step(graph, step, inputs)
    output = _answer(graph, model, _layers(graph, model, inputs))
    columns, answers = len(data.inputs.columns), len(data.classes) or 1
    outputs = [helper.make_tensor_value_info(output, graph.element_type, ["count", answers])]
    if model.threshold != EVEN_ODDS:  # the likeliest class is then not always the answer
        decided = _decided(graph, output, model.threshold)
        outputs.append(helper.make_tensor_value_info(decided, TensorProto.INT64, ["count"]))
    result = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "network",
            [helper.make_tensor_value_info("points", graph.element_type, ["count", columns])],
            outputs,
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="tui-nn",
        doc_string=checksums.BLANK,  # this field is written before the graph, near the top
    )
    metadata: dict[str, object] = {
        "inputs": data.inputs.names,
        "words": {column.name: column.words for column in data.inputs.columns if column.words},
        "dates": [c.name for c in data.inputs.columns if c.date_format is not None],
        "times": [column.name for column in data.inputs.columns if column.is_time],
        "label": data.label,
        "classes": data.classes,
    }
    if len(data.classes) == 2:
        metadata["threshold"] = model.threshold
    helper.set_model_props(result, {key: json.dumps(value) for key, value in metadata.items()})
    return checksums.filled_in_bytes(result.SerializeToString())


def _decided(graph: Graph, probabilities: str, threshold: float) -> str:
    second = graph.add("Gather", probabilities, graph.constant(1, np.int64), axis=1)
    is_second = graph.add("Greater", second, graph.constant(threshold))
    return graph.add("Cast", is_second, to=TensorProto.INT64, name="prediction")


def _spell_step(graph: Graph, step: Step, rows: str) -> str:
    match step:
        case FillAndOneHot(columns):
            return _encoded(graph, columns, _filled(graph, columns, rows))
        case Projection(means, deviations, axes):
            rows = _standardized(graph, rows, means, deviations)
            return graph.add("MatMul", rows, graph.constant(np.transpose(axes)))
        case Calendar(place, cycles, first, last):
            days = {"days": graph.columns(rows, [place])}
            added = [graph.formula(name, CYCLES[name].formula, days) for name in cycles]
            return graph.add("Concat", _held(graph, rows, place, first, last), *added, axis=1)
        case Bins(places, lows, highs):
            ramps = _standardized(graph, graph.columns(rows, places.tolist()), lows, highs - lows)
            ramps = graph.add("Clip", ramps, graph.constant(0), graph.constant(1))
            return graph.add("Concat", rows, ramps, axis=1)
        case Standardize(means, deviations):
            return _standardized(graph, rows, means, deviations)
        case Clip(limit):
            return graph.add("Clip", rows, graph.constant(-limit), graph.constant(limit))
        case Features(names, variables):
            named = {name: graph.columns(rows, [at]) for at, name in enumerate(variables)}
            features = [graph.formula(name, FEATURES[name].formula, named) for name in names]
            return graph.add("Concat", *features, axis=1)
    raise cannot_spell(step, "ONNX")


def _held(graph: Graph, rows: str, place: int, low: float, high: float) -> str:
    """Clip one number of each row."""
    held = graph.add("Clip", graph.columns(rows, [place]), *map(graph.constant, (low, high)))
    places = graph.add("Expand", graph.constant(place, np.int64), graph.add("Shape", held))
    return graph.add("ScatterElements", rows, places, held, axis=1)


def _standardized(graph: Graph, rows: str, means: ArrayLike, deviations: ArrayLike) -> str:
    centred = graph.add("Sub", rows, graph.constant(means))
    return graph.add("Div", centred, graph.constant(deviations))


def _filled(graph: Graph, columns: tuple[Input, ...], rows: str) -> str:
    """Put each column's stand-in where there is NaN, infinity, or a code such as -999."""
    fills = [GAP if column.slots else column.fill for column in columns]
    if None in fills:
        return rows
    is_gap = graph.add("Or", graph.add("IsNaN", rows), graph.add("IsInf", rows))
    for codes in zip_longest(*(column.codes for column in columns), fillvalue=math.nan):
        is_gap = graph.add("Or", is_gap, graph.add("Equal", rows, graph.constant(codes)))
    return graph.add("Where", is_gap, graph.constant(np.array(fills)), rows)


def _encoded(graph: Graph, columns: tuple[Input, ...], rows: str) -> str:
    """Make each column of words one-hot. Neighbouring columns of numbers pass through together."""
    if not any(column.slots for column in columns):
        return rows
    parts = []
    for slots, places in groupby(range(len(columns)), lambda at: columns[at].slots):
        if slots:
            parts += [_one_hot(graph, graph.columns(rows, [at]), slots) for at in places]
        else:
            parts.append(graph.columns(rows, list(places)))
    return graph.add("Concat", *parts, axis=1)


def _one_hot(graph: Graph, words: str, slots: tuple[int, ...]) -> str:
    hits = graph.add(
        "Cast", graph.add("Equal", words, graph.constant(slots)), to=graph.element_type
    )
    if OTHER not in slots:
        return hits
    missed = graph.add("Sub", graph.constant(1), graph.add("ReduceMax", hits, axes=[1]))
    return graph.add("Add", hits, graph.add("Mul", missed, graph.constant(np.equal(slots, OTHER))))


def _layers(graph: Graph, model: Model, h: str) -> str:
    activation, layers = model.settings.activation, model.network.layers(model.parameters)
    for layer in layers:
        weights, biases = graph.constant(layer[:, :-1]), graph.constant(layer[:, -1])
        h = graph.add("Gemm", h, weights, biases, transB=1)
        if layer is not layers[-1]:
            h = graph.formula(activation, activation_formula(activation), {"z": h})
    return h


def _answer(graph: Graph, model: Model, z: str) -> str:
    readout, scale = model.loss.readout, model.label_scale
    if readout is VALUE:
        stretched = graph.add("Mul", z, graph.constant(scale.deviation))
        if model.is_never_negative:
            value = graph.add("Add", stretched, graph.constant(scale.mean))
            return graph.add("Max", value, graph.constant(0), name="value")
        return graph.add("Add", stretched, graph.constant(scale.mean), name="value")
    if readout is SIGN:  # (1 + tanh z) / 2 is the softmax of -z and z
        z = graph.add("Concat", graph.add("Neg", z), z, axis=1)
    elif readout is not ONE_PER_CLASS:
        raise UserError(
            f"The outputs of the {model.settings.loss} loss cannot be written as ONNX; "
            "give it one of tui-nn's readouts."
        )
    return graph.add("Softmax", z, axis=1, name="probabilities")
