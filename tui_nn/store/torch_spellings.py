"""A script's activation, loss, optimizer and schedule.

One that PyTorch has no name for, such as a plug-in's, is written out from its formulas.
"""

from textwrap import indent

from tui_nn.engines import torch_spellings
from tui_nn.engines.torch_spellings import Spelling
from tui_nn.errors import UserError
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.optimizers import EPSILON
from tui_nn.settings.settings import Settings
from tui_nn.store import checked_formulas
from tui_nn.store.torch_formulas import for_tensors, parsed, uses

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
    (scheduler, step), length = (
        torch_spellings.SCHEDULES[settings.schedule],
        settings.schedule_epochs,
    )
    scheduler = scheduler.format(length=length, half=length // 2, three_quarters=3 * length // 4)
    return f"scheduler = lr_scheduler.{scheduler}", step
