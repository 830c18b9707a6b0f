"""The code for an activation, a loss or an optimizer, written from its record's formulas.

A plug-in's formulas may be wrong, so each is first tried against the record's functions. Where
PyTorch has a name for a record, its script uses that instead.
"""

import ast
import math
from collections.abc import Collection
from itertools import cycle
from textwrap import indent

import numpy as np

from tui_nn.engines import torch_spellings
from tui_nn.engines.torch_spellings import Spelling
from tui_nn.errors import UserError
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.optimizers import EPSILON, OPTIMIZERS, Hyperparameters, Memory
from tui_nn.nn.readouts import softmax
from tui_nn.plugins.formulas import assignment, evaluate, gives
from tui_nn.settings.settings import Settings

_SAME_IN_TORCH = {
    *("abs", "sqrt", "pow", "exp", "expm1", "log", "log1p", "log2", "log10", "erf", "erfc"),
    *("sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "asinh", "copysign"),
}
_WINS = {"max": ">", "min": "<"}


def activation_formula(name: str) -> str:
    """Return an activation's formula, unless code made from it would compute something else."""
    activation, sums = ACTIVATIONS[name], np.append(np.linspace(-6, 6, 25), [-30, -10, 10, 30])
    if not activation.formula:
        raise UserError(
            f"The {name} activation has no formula to write out; give it one in its file, "
            'such as formula="z / (1 + exp(-z))".'
        )
    pairs = zip(sums.tolist(), activation.value(sums).tolist(), strict=True)
    if not all(gives(activation.formula, {"z": z}, h) for z, h in pairs):
        raise _mismatch(name, "z")
    return activation.formula


def _check_slope(name: str) -> None:
    """PyTorch finds an activation's slope from its formula, so the record's must be that one."""
    activation, z = ACTIVATIONS[name], np.linspace(-5.93, 6.11, 25)
    measured = (activation.value(z + 1e-6) - activation.value(z - 1e-6)) / 2e-6
    if not np.allclose(activation.slope(z, activation.value(z)), measured, 1e-4, 1e-6):
        raise UserError(
            f"The slope of {name} is not that of its values, so PyTorch would train it "
            "differently; correct the slope."
        )


def _loss_formulas(name: str) -> tuple[str, str]:
    """Return the formulas of a loss's output o, and of the loss of one point."""
    loss = LOSSES[name]
    for z in np.linspace(-2.1, 2.3, 9).tolist():
        if loss.readout.has_output_per_class:
            sums, targets = np.array([[z], [0.3], [-1.0]]), np.array([[1.0], [0.0], [0.0]])
            values = {"p": float(softmax(sums)[0, 0])}
            if not gives(loss.formula, values, loss(sums, targets)[0]):
                raise _mismatch(name, "p")
            continue
        for t in (-1.0, 1.0):
            values = {"o": evaluate(loss.output_formula, {"z": z}), "t": t}
            if not gives(loss.formula, values, loss(np.array([[z]]), np.array([[t]]))[0]):
                raise _mismatch(name, "o, t")
    return loss.output_formula, loss.formula


def _optimizer_formulas(name: str, steps: int) -> list[tuple[str, str]]:
    """Return an optimizer's assignments, as a name and a formula each, after trial steps.

    Those reach as far as the run's `steps`, since a rule may act differently late on.
    """
    optimizer, hyper = OPTIMIZERS[name], Hyperparameters(rate=0.1, decay=0.2, momentum=0.7)
    assignments = [assignment(line)[:2] for line in optimizer.formulas]
    w, memory = np.array([0.5, -1.5]), Memory.blank(2)  # two, as a rule might mix the parameters
    kept = {"w": 0.5, "m": 0.0, "v": 0.0}
    times = [1, 2, 3, 4, *np.unique(np.geomspace(5, max(steps, 5), 200).astype(int)).tolist()]
    for t, g in zip(times, cycle([0.3, -2.0, 0.01, 5.0, 0.0, -1e-6, 40.0])):
        w, memory = optimizer.rule(w, np.array([g, 1.0]), memory._replace(t=t), hyper)
        values = kept | hyper._asdict() | {"g": g, "t": t, "eps": EPSILON}
        for target, formula in assignments:
            values[target] = evaluate(formula, values)
        if not math.isclose(values["w"], w[0], rel_tol=1e-9, abs_tol=1e-12):
            raise _mismatch(name, "w, g, m, v, t, rate")
        kept = {key: values[key] for key in kept}
    return assignments


def _mismatch(name: str, variables: str) -> UserError:
    return UserError(
        f"The formula of {name} does not give its values; write it in plain Python, "
        f"with {variables} and the names of the math module."
    )


def _uses(formula: ast.AST, names: Collection[str]) -> bool:
    return any(isinstance(node, ast.Name) and node.id in names for node in ast.walk(formula))


def for_tensors(owner: str, formula: str, tensors: Collection[str]) -> str:
    """Rewrite the formula of the record called `owner`, in which these names are tensors."""

    def tensor(node: ast.expr) -> str:
        return write(node) if _uses(node, tensors) else f"torch.tensor(float({write(node)}))"

    def write(node: ast.expr) -> str:
        match node:
            case ast.Name(name) if name not in tensors and hasattr(math, name):
                return f"math.{name}"
            case ast.Name() | ast.Constant():
                return ast.unparse(node)
            case ast.BinOp(left, operator, right):
                return ast.unparse(ast.BinOp(number(left), operator, number(right)))
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return ast.unparse(ast.UnaryOp(sign, number(operand)))
            case ast.Compare(left, [comparison], [right]):
                return ast.unparse(ast.Compare(number(left), [comparison], [number(right)]))
            case ast.IfExp(ast.Compare() as test, yes, no) if _uses(test, tensors):
                return f"torch.where({write(test)}, {write(yes)}, {write(no)})"
            case ast.IfExp(test, yes, no) if not _uses(test, tensors):
                return f"({write(yes)} if {write(test)} else {write(no)})"
            case ast.Call(function, arguments, []) if not _uses(node, tensors):
                return f"{write(function)}({', '.join(map(write, arguments))})"
            case ast.Call(ast.Name(name), [_, _] as pair, []) if name in _WINS:
                # At a tie the constant wins, so the slope there is 0, as ReLU's is.
                a, b = map(write, sorted(pair, key=lambda part: not _uses(part, tensors)))
                return f"torch.where({a} {_WINS[name]} {b}, {a}, {b})"
            case ast.Call(ast.Name(name), [argument], []) if name in _SAME_IN_TORCH:
                return f"torch.{name}({write(argument)})"
            case ast.Call(ast.Name("pow" | "copysign" as name), [first, second], []):
                return f"torch.{name}({tensor(first)}, {tensor(second)})"
        raise UserError(
            f"The formula of {owner} has {ast.unparse(node)}, which cannot be written for PyTorch; "
            "spell it with arithmetic, exp, log, tanh, max or if."
        )

    def number(node: ast.expr) -> ast.expr:
        """A tensor of truth values takes no part in arithmetic until it is made one of numbers."""
        is_truth = isinstance(node, ast.Compare) and _uses(node, tensors)
        return _parsed(f"({write(node)}).double()" if is_truth else write(node))

    return ast.unparse(number(_parsed(formula)))


def _parsed(formula: str) -> ast.expr:
    return ast.parse(formula.strip(), mode="eval").body


_OWN_ACTIVATION = """\
class OwnActivation(nn.Module):
    def forward(self, z):
        return {formula}"""

_OWN_OPTIMIZER = """\
class OwnOptimizer(torch.optim.Optimizer):
    def __init__(self, parameters, lr):
        super().__init__(parameters, {{"lr": lr}})

    @torch.no_grad()
    def step(self):
        decay, momentum, eps = {constants}
        for group in self.param_groups:
            for parameter in group["params"]:
                memory, zeros = self.state[parameter], torch.zeros_like(parameter)
                t, m, v = memory.get("t", 0) + 1, memory.get("m", zeros), memory.get("v", zeros)
                w, g, rate = parameter.clone(), parameter.grad.clone(), group["lr"]
{rule}
                parameter.copy_(w)
                memory.update(t=t, m=m, v=v)"""


def torch_activation(name: str) -> Spelling:
    if name in torch_spellings.ACTIVATIONS:
        return Spelling(torch_spellings.ACTIVATIONS[name])
    formula = for_tensors(name, activation_formula(name), {"z"})
    _check_slope(name)
    return Spelling("OwnActivation()", _OWN_ACTIVATION.format(formula=formula))


def torch_loss(name: str) -> Spelling:
    if name in torch_spellings.LOSSES:
        return torch_spellings.LOSSES[name]
    output, formula = _loss_formulas(name)
    if LOSSES[name].readout.has_output_per_class:
        first = "p = z.softmax(dim=1).gather(1, t[:, None])  # the right class's probability"
    else:
        first = f"o = {for_tensors(name, output, {'z'})}"
    mean = f"torch.mean({for_tensors(name, formula, {'o', 'p', 't'})})"
    return Spelling("own_loss", f"def own_loss(z, t):\n    {first}\n    return {mean}")


def torch_optimizer(settings: Settings, steps: int) -> Spelling:
    name = settings.optimizer
    if name in torch_spellings.OPTIMIZERS:
        return Spelling(
            "torch.optim." + torch_spellings.OPTIMIZERS[name].format_map(vars(settings))
        )
    tensors, lines = {"w", "g", "m", "v"}, []
    for target, formula in _optimizer_formulas(name, steps):
        lines.append(f"{target} = {for_tensors(name, formula, tensors)}")
        if _uses(_parsed(formula), tensors):
            tensors.add(target)
    definition = _OWN_OPTIMIZER.format(
        constants=f"{settings.weight_decay!r}, {settings.momentum!r}, {EPSILON!r}",
        rule=indent("\n".join(lines), " " * 16),
    )
    return Spelling("OwnOptimizer(model.parameters(), lr=RATE)", definition)
