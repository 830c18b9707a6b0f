"""Activations, optimizers and engines go by name: built in, from a file, or from a package."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from tui_nn import engines
from tui_nn.engines.scalar import ScalarEngine
from tui_nn.engines.vectorised import NumpyEngine
from tui_nn.nn.activations import ACTIVATIONS, Activation
from tui_nn.nn.network import Network
from tui_nn.nn.optimizers import OPTIMIZERS, Optimizer
from tui_nn.plugins import guards
from tui_nn.plugins.faults import EngineError, PluginError, cause, place, prints_diverted
from tui_nn.text import listing

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

NO_TORCH = "The torch engine needs PyTorch; get it with pip install 'tui-nn[torch]'."


class Engine(NamedTuple):
    """Marks a function of a plug-in file as an engine. `tui_nn.engines` has the contract."""

    build: engines.Engine


@dataclass
class Catalogue:
    """Adds plug-ins of one kind to the table that the rest of the program reads."""

    noun: str
    record_type: type
    table: dict[str, Any]
    adopt: Callable[[str, Any, str], Any]  # guards a named record from a file, for the table
    error_type: type[PluginError] = PluginError
    files: dict[str, str] = field(default_factory=dict)  # where each plug-in in the table is from
    refused: dict[str, str] = field(default_factory=dict)  # why each of a file's was not loaded

    @cached_property
    def installed(self) -> dict[str, "EntryPoint"]:
        from importlib.metadata import entry_points  # slow, and most runs never ask

        return {point.name.lower(): point for point in entry_points(group=f"tui_nn.{self.noun}s")}

    def has(self, name: str) -> bool:
        """Look for a name, without running any code."""
        return name in self.table or name.lower() in self.installed

    def names(self) -> list[str]:
        return [*self.table, *sorted(self.installed.keys() - self.table.keys())]

    def usable_names(self) -> list[str]:
        for name in self.names():
            with suppress(PluginError):  # `tui-nn list` says what is wrong with it
                self.load(name)
        return list(self.table)

    def is_plug_in(self, name: str) -> bool:
        return name in self.files or name not in self.table

    def require(self, name: str) -> None:
        if not self.has(name):
            unknown = f"There is no {self.noun} called {name}; use {listing(self.names())}"
            raise self.error_type(
                self.refused.get(name, f"{unknown}, or name its file with --plugin.")
            )

    def add(self, name: str, record: Any, file: str) -> None:
        self.table[name], self.files[name] = self.adopt(name, record, file), file

    def load(self, name: str) -> Any:
        """Return what the table has. A package's record is imported only now."""
        self.require(name)
        if name not in self.table:
            point = self.installed[name.lower()]
            try:
                with prints_diverted():
                    record = point.load()
                if self.record_type is Engine and not isinstance(record, Engine):
                    record = Engine(record)  # its group already says what it is
                if not isinstance(record, self.record_type):
                    raise TypeError(f"{point.value} is not an {self.record_type.__name__}")
            except (Exception, SystemExit) as error:
                words = f"{place(file_of(point), error=error)}: {cause(error)}"
                remedy = guards.REMEDY if self.record_type is Engine else ""
                raise self.error_type(f"The {name} {self.noun} failed ({words}){remedy}.") from None
            self.add(name, record, file_of(point))
        return self.table[name]


def file_of(point: "EntryPoint") -> str:
    with suppress(Exception, SystemExit):  # finding a module imports its package, which may fail
        if (spec := find_spec(point.module)) and spec.origin:
            return spec.origin
    return point.module


def _torch_engine(network: Network) -> engines.GradientFunction:
    """PyTorch is imported only here, when a process is about to train with it."""
    with guards.blaming_engine("torch"):
        from tui_nn.engines.pytorch import torch_engine
    return torch_engine(network)


ACTIVATION = Catalogue(
    "activation",
    Activation,
    ACTIVATIONS,
    lambda *offer: guards.tried_activation(guards.guarded_activation(*offer)),
)
OPTIMIZER = Catalogue(
    "optimizer",
    Optimizer,
    OPTIMIZERS,
    lambda *offer: guards.tried_optimizer(guards.guarded_optimizer(*offer)),
)
ENGINE = Catalogue(
    "engine",
    Engine,
    {"numpy": NumpyEngine, "scalar": ScalarEngine},
    lambda name, record, file: guards.guarded_engine(name, record.build, file),
    EngineError,
)
if find_spec("torch"):  # this does not import it
    ENGINE.table["torch"] = _torch_engine
else:
    ENGINE.refused["torch"] = NO_TORCH
CATALOGUES = {catalogue.noun: catalogue for catalogue in (ENGINE, ACTIVATION, OPTIMIZER)}
