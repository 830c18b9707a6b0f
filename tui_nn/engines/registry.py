"""Finding engines by name: the two built in, and any that other packages add."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.engines import Engine, GradientFunction
from tui_nn.engines.scalar import ScalarEngine
from tui_nn.engines.vectorised import NumpyEngine
from tui_nn.errors import UserError
from tui_nn.nn.network import Network
from tui_nn.text import listing

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

BUILT_IN: dict[str, Engine] = {"numpy": NumpyEngine, "scalar": ScalarEngine}


class EngineError(UserError):
    """An engine could not be loaded, or failed at its work."""


@cache
def _plug_ins() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points  # slow, and most runs never ask

    return {point.name: point for point in entry_points(group="tui_nn.engines")}


def engine_names() -> list[str]:
    return [*BUILT_IN, *sorted(_plug_ins().keys() - BUILT_IN.keys())]


def load_engine(name: str) -> Engine:
    """A plug-in is imported only now, and whatever it does wrong becomes an EngineError."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name not in _plug_ins():
        raise EngineError(f"There is no engine called {name}; use {listing(engine_names())}.")

    def failure(error: BaseException) -> EngineError:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        return EngineError(f"The {name} engine failed ({cause}); use another engine.")

    try:
        engine: Engine = _plug_ins()[name].load()
    except (Exception, SystemExit) as error:
        raise failure(error) from error

    def guarded(network: Network) -> GradientFunction:
        build = cache(lambda: engine(network))

        def function(parameters: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
            try:
                loss, gradient = build()(parameters.copy(), inputs.copy(), targets.copy())
                return float(loss), np.array(gradient, dtype=float).reshape(parameters.shape)
            except (Exception, SystemExit) as error:
                raise failure(error) from error

        return function

    return guarded
