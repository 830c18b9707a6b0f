"""A script's activation, loss, optimizer and schedule.

One that PyTorch has no name for, such as a plug-in's, is written out from its formulas.
"""

import ast
import math
from collections.abc import Collection
from textwrap import indent

from tui_nn.engines import torch_spellings
from tui_nn.engines.torch_spellings import Spelling
from tui_nn.errors import UserError
from tui_nn.features.exports import checked_formulas
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.optimizers import EPSILON
from tui_nn.settings.settings import Settings

_SAME_IN_TORCH = {
    *("abs", "sqrt", "pow", "exp", "expm1", "log", "log1p", "log2", "log10", "erf", "erfc"),
    *("sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "asinh", "copysign"),
}
_WINS = {"max": ">", "min": "<"}


def uses(formula: ast.AST, names: Collection[str]) -> bool:
    return any(isinstance(node, ast.Name) and node.id in names for node in ast.walk(formula))


def for_tensors(owner: str, formula: str, tensors: Collection[str]) -> str:
    """Rewrite the formula of the record called `owner`, in which these names are tensors."""

    def tensor(node: ast.expr) -> str:
        return write(node) if uses(node, tensors) else f"torch.tensor(float({write(node)}))"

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
            case ast.IfExp(ast.Compare() as test, yes, no) if uses(test, tensors):
                return f"torch.where({write(test)}, {write(yes)}, {write(no)})"
            case ast.IfExp(test, yes, no) if not uses(test, tensors):
                return f"({write(yes)} if {write(test)} else {write(no)})"
            case ast.Call(function, arguments, []) if not uses(node, tensors):
                return f"{write(function)}({', '.join(map(write, arguments))})"
            case ast.Call(ast.Name(name), [_, _] as pair, []) if name in _WINS:
                # At a tie the constant wins, so the slope there is 0, as ReLU's is.
                a, b = map(write, sorted(pair, key=lambda part: not uses(part, tensors)))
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
        is_truth = isinstance(node, ast.Compare) and uses(node, tensors)
        return parsed(f"({write(node)}).double()" if is_truth else write(node))

    return ast.unparse(number(parsed(formula)))


def parsed(formula: str) -> ast.expr:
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


def activation(name: str) -> Spelling:
    if name in torch_spellings.ACTIVATIONS:
        return Spelling(torch_spellings.ACTIVATIONS[name])
    formula = for_tensors(name, checked_formulas.activation_formula(name), {"z"})
    checked_formulas.check_slope(name)
    return Spelling("OwnActivation()", _OWN_ACTIVATION.format(formula=formula))


def loss(name: str) -> Spelling:
    if name in torch_spellings.LOSSES:
        return torch_spellings.LOSSES[name]
    output, formula = checked_formulas.loss_formulas(name)
    if LOSSES[name].readout.has_output_per_class:
        first = "p = z.softmax(dim=1).gather(1, t[:, None])  # the right class's probability"
    else:
        first = f"o = {for_tensors(name, output, {'z'})}"
    mean = f"torch.mean({for_tensors(name, formula, {'o', 'p', 't'})})"
    return Spelling("own_loss", f"def own_loss(z, t):\n    {first}\n    return {mean}")


def optimizer(settings: Settings, steps: int) -> Spelling:
    name = settings.optimizer
    if name in torch_spellings.OPTIMIZERS:
        return Spelling(
            "torch.optim." + torch_spellings.OPTIMIZERS[name].format_map(vars(settings))
        )
    tensors, lines = {"w", "g", "m", "v"}, []
    for target, formula in checked_formulas.optimizer_formulas(name, steps):
        lines.append(f"{target} = {for_tensors(name, formula, tensors)}")
        if uses(parsed(formula), tensors):
            tensors.add(target)
    definition = _OWN_OPTIMIZER.format(
        constants=f"{settings.weight_decay!r}, {settings.momentum!r}, {EPSILON!r}",
        rule=indent("\n".join(lines), " " * 16),
    )
    return Spelling("OwnOptimizer(model.parameters(), lr=RATE)", definition)


def schedule(settings: Settings) -> tuple[str, str]:
    """Return the line that makes the scheduler, and the lines that end an epoch."""
    if not settings.has_schedule:
        return "", ""
    if settings.schedule not in torch_spellings.SCHEDULES:
        raise UserError(f"PyTorch has no {settings.schedule} schedule; export a run with another.")
    (scheduler, step) = torch_spellings.SCHEDULES[settings.schedule]
    length = settings.schedule_epochs
    scheduler = scheduler.format(length=length, half=length // 2, three_quarters=3 * length // 4)
    return f"scheduler = lr_scheduler.{scheduler}", step
