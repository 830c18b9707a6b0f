"""Checks of a student's code. Each raises AssertionError with a sentence on what is wrong."""

from collections.abc import Iterator

import numpy as np

from tui_nn.arrays import Bools, Floats
from tui_nn.engines.check import check_engine, mismatch, require
from tui_nn.nn.activations import Activation
from tui_nn.nn.optimizers import EPSILON, Hyperparameters, Memory, Optimizer
from tui_nn.plugins.faults import PluginError
from tui_nn.plugins.formulas import assignment, evaluate, gives
from tui_nn.plugins.guards import guarded_activation, guarded_engine, guarded_optimizer
from tui_nn.plugins.loading import PluginFile, offers_in

NUDGE = 1e-6
HYPER = Hyperparameters(rate=0.01, decay=0.01)


def check_file(file: PluginFile) -> Iterator[tuple[bool, str]]:
    """Yield for each of the file's records whether it passed, and a sentence."""
    for name, catalogue, record, fault in offers_in(file):
        title = f"The {name} {catalogue.noun}"
        try:
            if fault:
                yield False, fault
            elif isinstance(record, Activation):
                check_activation(guarded_activation(name, record, file.path))
                yield True, f"{title} passes: its slope matches its values."
            elif isinstance(record, Optimizer):
                check_optimizer(guarded_optimizer(name, record, file.path))
                yield True, f"{title} passes: it goes downhill."
            else:
                check_engine(guarded_engine(name, record.build, file.path, remedy=""))
                yield True, f"{title} passes: its gradients match finite differences."
        except AssertionError as error:
            yield False, f"{title} is not right yet. {error}"
        except PluginError as error:
            yield False, str(error)


def check_activation(activation: Activation) -> None:
    z = np.linspace(-6, 6, 120) + 0.0013  # clear of the round numbers where corners usually are
    h = activation.value(z.reshape(8, -1)).ravel()
    alone = [activation.value(number) for number in z]
    require(np.allclose(h, alone), "Each h must come from its own z alone, the same every time.")
    require(np.ptp(h) > 0, f"Its value is {h[0]:.4g} for every z, so nothing can pass through it.")
    if activation.formula:
        _check_formula("value", activation.formula, z, h, h)

    slope = activation.slope(z, h)
    true = (activation.value(z + NUDGE) - activation.value(z - NUDGE)) / (2 * NUDGE)
    is_wrong = ~np.isclose(slope, true, rtol=1e-5, atol=1e-6)
    if is_wrong.any():
        at = min(np.flatnonzero(is_wrong), key=lambda i: abs(abs(z[i]) - 1))
        raise AssertionError(
            f"Its slope is {mismatch(slope[is_wrong], true[is_wrong])}{_region(z, is_wrong)}: at "
            f"z = {z[at]:.4g} it gives {slope[at]:.6g}, but nudging z gives {true[at]:.6g}."
        )
    if activation.slope_formula:
        _check_formula("slope", activation.slope_formula, z, h, slope)
    low, high = activation.bounds
    require(
        low <= h.min() and h.max() <= high, f"Its values leave its bounds, {low:g} to {high:g}."
    )
    for far in (-1000.0, 1000.0):  # training at a high rate gets this far
        sums = np.array([far])
        activation.slope(sums, activation.value(sums))


def _region(z: Floats, is_wrong: Bools) -> str:
    if (z[is_wrong] < 0).all():
        return " where z < 0"
    return " where z > 0" if (z[is_wrong] > 0).all() else ""


def _check_formula(noun: str, formula: str, z: Floats, h: Floats, results: Floats) -> None:
    for i in np.argsort(np.abs(np.abs(z) - 1)):
        values = {"z": float(z[i])} | ({"h": float(h[i])} if noun == "slope" else {})
        expected = evaluate(formula, values)
        require(
            not np.isnan(expected),
            f"The formula {formula} cannot be worked out; use plain Python and the names of math.",
        )
        require(
            gives(formula, values, results[i]),
            f"At z = {z[i]:.4g} its {noun} is {results[i]:.6g}, "
            f"but the formula {formula} gives {expected:.6g}.",
        )


def check_optimizer(optimizer: Optimizer) -> None:
    rule, w, g = optimizer.rule, np.array([0.5, -1.0, 2.0, -0.3]), np.array([1.5, 0.4, -2.0, -0.7])
    blank = Memory.blank(len(w))._replace(t=1)
    moved, memory = rule(w, g, blank, HYPER)
    require((moved != w).any(), "It leaves w where it was; return the new w.")
    require((moved - w) @ g < 0, "It goes uphill: g points up, so subtract the step from w.")
    require(
        np.array_equal(moved, rule(w, g, blank, HYPER)[0]),
        "The same arguments gave two different steps, so a rewind would not replay the run; "
        "keep what it remembers in memory.m and memory.v.",
    )
    require(
        (moved != rule(w, g, blank, HYPER._replace(rate=0.1))[0]).any(),
        "It ignores the learning rate, hyper.rate.",
    )
    for name in ("m", "v"):
        zeros = np.zeros_like(w)
        filled = Memory(1, np.abs(w), zeros) if name == "m" else Memory(1, zeros, np.abs(w))
        is_read = (rule(w, g, filled, HYPER)[0] != moved).any()
        require(
            getattr(memory, name).any() or not is_read,
            f"It forgets its memory: it reads {name}, but returns the old one; "
            "return Memory(t, m, v) with the new values.",
        )

    start, memory = w, blank
    for t in range(1, 201):  # down the bowl whose height is w²/2, and whose gradient is w
        memory = memory._replace(t=t)
        moved, remembered = rule(w, w, memory, HYPER)
        if optimizer.formulas:
            _check_step(optimizer.formulas, float(w[0]), memory, float(moved[0]))
        w, memory = moved, remembered
    require(w @ w < start @ start, "After 200 steps in a simple bowl, it is higher than it began.")


def _check_step(formulas: tuple[str, ...], w: float, memory: Memory, moved: float) -> None:
    values = {"w": w, "g": w, "m": memory.m[0], "v": memory.v[0], "t": memory.t, "eps": EPSILON}
    values |= HYPER._asdict()
    for line in formulas:
        target, formula, _ = assignment(line)
        values[target] = evaluate(formula, values)
        require(not np.isnan(values[target]), f"The formula {line} cannot be worked out.")
    require(
        gives("w", values, moved),
        f"Step {memory.t} takes w from {w:.6g} to {moved:.6g}, "
        f"but its formulas give {values['w']:.6g}.",
    )
