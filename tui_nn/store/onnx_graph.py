"""An ONNX graph, built one operation or one formula at a time."""

import ast
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

from tui_nn.errors import UserError

_ARITHMETIC = {ast.Add: "Add", ast.Sub: "Sub", ast.Mult: "Mul", ast.Div: "Div", ast.Pow: "Pow"}
_COMPARISONS = {
    ast.Gt: "Greater",
    ast.GtE: "GreaterOrEqual",
    ast.Lt: "Less",
    ast.LtE: "LessOrEqual",
    ast.Eq: "Equal",
}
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
