"""Engines are found by name. Two are built in, a third needs PyTorch, and packages add more."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.engines import Engine, GradientFunction
from tui_nn.engines.faults import PluginError, cause, place, prints_diverted
from tui_nn.engines.scalar import ScalarEngine
from tui_nn.engines.vectorised import NumpyEngine
from tui_nn.nn.network import Network
from tui_nn.text import listing

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

BUILT_IN: dict[str, Engine] = {"numpy": NumpyEngine, "scalar": ScalarEngine}
NO_TORCH = "The torch engine needs PyTorch; get it with pip install 'tui-nn[torch]'."
FROM_FILES: dict[str, tuple[Engine, str]] = {}  # each with the path of its plug-in file
REFUSED: dict[str, str] = {}  # why each engine of a file could not be loaded
_REMEDY = "; use another engine"


class EngineError(PluginError):
    """An engine could not be loaded, or failed at its work."""


@cache
def has_torch() -> bool:
    return find_spec("torch") is not None  # this does not import it


def _torch_engine(network: Network) -> GradientFunction:
    """PyTorch is imported only here, when a process is about to train with it."""
    with _guard("torch"):
        from tui_nn.engines.pytorch import torch_engine
    return torch_engine(network)


@cache
def installed() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points  # slow, and most runs never ask

    return {point.name: point for point in entry_points(group="tui_nn.engines")}


def engine_names() -> list[str]:
    ours = [*BUILT_IN, "torch"] if has_torch() else [*BUILT_IN]
    return [*ours, *FROM_FILES, *sorted(installed().keys() - {*BUILT_IN, "torch"})]


def require_engine(name: str) -> None:
    """Check that the engine is installed, without running any of its code."""
    if name == "torch" and not has_torch():
        raise EngineError(NO_TORCH)
    if name not in (*BUILT_IN, "torch", *FROM_FILES) and name not in installed():
        if name in REFUSED:
            raise EngineError(REFUSED[name])
        raise EngineError(
            f"There is no engine called {name}; use {listing(engine_names())}, "
            "or name its file with --plugin."
        )


def load_engine(name: str) -> Engine:
    """Return an engine. A plug-in is imported only now, and its faults become EngineErrors."""
    require_engine(name)
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name == "torch":
        return _torch_engine
    if name in FROM_FILES:
        return guarded_engine(name, *FROM_FILES[name])

    with _guard(name):
        engine: Engine = installed()[name].load()
    return guarded_engine(name, engine)


def guarded_engine(name: str, engine: Engine, file: str = "", remedy: str = _REMEDY) -> Engine:
    """Wrap an engine so that it works on copies, and its results are checked."""

    def guarded(network: Network) -> GradientFunction:
        build = cache(lambda: engine(network))

        def function(parameters: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
            with _guard(name, file, engine, remedy):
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
def _guard(
    name: str, file: str = "", culprit: object = None, remedy: str = _REMEDY
) -> Iterator[None]:
    try:
        with prints_diverted():
            yield
    except PluginError:  # an activation has failed, and has said so
        raise
    except (Exception, SystemExit) as error:
        where = f"{place(file, culprit, error)}: " if file else ""
        raise EngineError(f"The {name} engine failed ({where}{cause(error)}){remedy}.") from error
