"""A plug-in's functions are wrapped, so that its mistakes can harm nothing.

They always get arrays, and only copies. What they return is checked, then copied too.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from tui_nn import engines
from tui_nn.arrays import Floats
from tui_nn.engines import GradientFunction
from tui_nn.engines.vectorised import NumpyEngine
from tui_nn.nn.activations import Activation
from tui_nn.nn.network import Network
from tui_nn.nn.optimizers import Hyperparameters, Memory, Optimizer, Update
from tui_nn.plugins.faults import EngineError, PluginError, cause, place, prints_diverted

HUGE = 1e30  # with numbers beyond this the run has diverged, and a NaN is not the plug-in's fault
REMEDY = "; use another engine"
_WANTS_ONE_NUMBER = ("truth value of an array", "converted to Python scalars")


@dataclass(frozen=True)
class _Suspect:
    """One of a plug-in's functions, and what to say when it fails."""

    title: str  # such as "The silu activation"
    file: str
    function: Callable[..., Any]
    signature: str

    def __call__(self, *arguments: object) -> Any:
        try:
            with prints_diverted(), np.errstate(all="ignore"):
                return self.function(*arguments)
        except (Exception, SystemExit) as error:
            words = cause(error)
            if any(sign in words for sign in _WANTS_ONE_NUMBER):
                words = "it is given whole arrays, so use np.where for if, and np.exp for math.exp"
            elif error.__traceback__ and not error.__traceback__.tb_next:  # it never began
                words += f"; it is called as {self.signature}"
            raise self.fault(words, error) from error

    def fault(self, words: str, error: BaseException | None = None) -> PluginError:
        where = place(self.file, self.function, error)
        return PluginError(f"{self.title} failed ({where}: {words}).")

    def array(self, result: Any, name: str, shape: tuple[int, ...]) -> Floats:
        try:
            array = np.asarray(result).astype(float, casting="same_kind")
        except (TypeError, ValueError, RuntimeError):
            found = "None" if result is None else "not made of real numbers"
            raise self.fault(f"the {name} that it returned is {found}") from None
        if array.shape != shape:
            raise self.fault(f"the {name} that it returned has shape {array.shape}, not {shape}")
        return array


def guarded_activation(name: str, plain: Activation, file: str) -> Activation:
    value = _Suspect(f"The {name} activation", file, plain.value, "value(z)")
    slope = _Suspect(f"The {name} activation", file, plain.slope, "slope(z, h)")

    def apply(suspect: _Suspect, result_name: str, *given: Floats) -> Floats:
        z = np.atleast_1d(given[0])  # the scalar engine passes single numbers
        result = suspect(*(np.array(array, float, ndmin=1) for array in given))
        if suspect is slope and isinstance(result, int | float):  # a straight line has one slope
            result = np.full(z.shape, result)
        array = suspect.array(result, result_name, z.shape)
        if not np.isfinite(array).all():
            culprits = z[~np.isfinite(array) & (np.abs(z) < HUGE)]
            if len(culprits):
                raise suspect.fault(
                    f"its {result_name} is NaN or infinite at z = {culprits[0]:.4g}"
                )
        return array if np.ndim(given[0]) else array[0]

    try:
        low, high = map(float, plain.bounds)
    except (TypeError, ValueError):
        low = high = 0.0
    if not low < high:
        raise value.fault("its bounds must be a low and a high number, such as (-1, 1)")
    return Activation(
        value=lambda z: apply(value, "value", z),
        slope=lambda z, h: apply(slope, "slope", z, h),
        formula=str(plain.formula or ""),
        slope_formula=str(plain.slope_formula or ""),
        bounds=(low, high),
        can_die=bool(plain.can_die),
    )


def guarded_optimizer(name: str, plain: Optimizer, file: str) -> Optimizer:
    suspect = _Suspect(f"The {name} optimizer", file, plain.rule, "rule(w, g, memory, hyper)")

    def rule(w: Floats, g: Floats, memory: Memory, hyper: Hyperparameters) -> Update:
        t, m, v = memory
        result = suspect(w.copy(), g.copy(), Memory(t, m.copy(), v.copy()), hyper)
        match result:
            case [new_w, [_, new_m, new_v]]:
                new = {"w": new_w, "m": new_m, "v": new_v}
            case _:
                raise suspect.fault("it must end with return w, Memory(t, m, v)")
        new = {key: suspect.array(array, key, w.shape) for key, array in new.items()}
        for key, array in new.items():
            if not np.isfinite(array).all() and np.abs([*w, *g, *m, *v, *hyper]).max() < HUGE:
                raise suspect.fault(f"its {key} is NaN or infinite at step {t}")
        if (new["v"] < 0).any():  # a saved run could not hold it
            raise suspect.fault("v is for squares and cannot be negative; keep signed sums in m")
        return new["w"], Memory(t, new["m"], new["v"])

    formulas: Any = plain.formulas or ()
    lines = formulas if isinstance(formulas, tuple | list) else str(formulas).splitlines()
    return Optimizer(rule, tuple(map(str, lines)))


def tried_activation(activation: Activation) -> Activation:
    """Call it once, so that most faults show at the start, and see whether its units can die."""
    z = np.linspace(-3, 3, 12).reshape(3, 4)
    h = activation.value(z)
    activation.slope(z, h)
    return replace(activation, can_die=activation.can_die or bool(h.any() and not h[z < 0].any()))


def tried_optimizer(optimizer: Optimizer) -> Optimizer:
    """Take a few steps, so that most faults show at the start, and see which settings it reads."""

    def end(hyper: Hyperparameters) -> Floats:
        w, memory = np.linspace(-1, 2, 5), Memory.blank(5)
        for t in (1, 2, 3):
            w, memory = optimizer.rule(w, w, memory._replace(t=t), hyper)
        return w

    usual = Hyperparameters(rate=0.1, decay=0.01)
    others = {"momentum": usual._replace(momentum=0.1), "weight_decay": usual._replace(decay=0.5)}
    read = [name for name, other in others.items() if (end(other) != end(usual)).any()]
    return replace(optimizer, settings=tuple(read))


def guarded_engine(
    name: str, engine: engines.Engine, file: str = "", remedy: str = REMEDY
) -> engines.Engine:
    """Wrap an engine so that it works on copies, and its results are checked."""

    def guarded(network: Network) -> GradientFunction:
        build = cache(lambda: engine(network))

        def function(parameters: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
            with blaming_engine(name, file, engine, remedy):
                loss, gradient = build()(parameters.copy(), inputs.copy(), targets.copy())
                if np.size(gradient) != parameters.size:
                    sizes = f"{parameters.size} in all, not {np.size(gradient)}"
                    raise ValueError(f"the gradient needs a number for each parameter, {sizes}")
                loss, gradient = float(loss), np.array(gradient, float).reshape(parameters.shape)
                if not np.isfinite(loss + gradient.sum()):  # its fault, or has the run diverged?
                    true_loss, true_gradient = NumpyEngine(network)(parameters, inputs, targets)
                    if np.isfinite(true_loss + true_gradient.sum()):
                        raise ArithmeticError("it returned NaN or infinity")
                return loss, gradient

        return function

    return guarded


@contextmanager
def blaming_engine(
    name: str, file: str = "", culprit: object = None, remedy: str = REMEDY
) -> Iterator[None]:
    try:
        with prints_diverted():
            yield
    except PluginError:  # an activation has failed, and has said so
        raise
    except (Exception, SystemExit) as error:
        where = f"{place(file, culprit, error)}: " if file else ""
        raise EngineError(f"The {name} engine failed ({where}{cause(error)}){remedy}.") from error
