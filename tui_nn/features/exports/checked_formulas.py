"""Exports are written from a record's formulas, so each is first tried against its functions."""

import math
from itertools import cycle

import numpy as np

from tui_nn.errors import UserError
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.optimizers import EPSILON, OPTIMIZERS, Hyperparameters, Memory
from tui_nn.nn.readouts import softmax
from tui_nn.plugins.formulas import assignment, evaluate, gives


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


def check_slope(name: str) -> None:
    """PyTorch finds an activation's slope from its formula, so the record's must be that one."""
    activation, z = ACTIVATIONS[name], np.linspace(-5.93, 6.11, 25)
    measured = (activation.value(z + 1e-6) - activation.value(z - 1e-6)) / 2e-6
    if not np.allclose(activation.slope(z, activation.value(z)), measured, 1e-4, 1e-6):
        raise UserError(
            f"The slope of {name} is not that of its values, so PyTorch would train it "
            "differently; correct the slope."
        )


def loss_formulas(name: str) -> tuple[str, str]:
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


def optimizer_formulas(name: str, steps: int) -> list[tuple[str, str]]:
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
