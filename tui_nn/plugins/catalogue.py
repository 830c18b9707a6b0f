"""Activations and optimizers are found by name: built in, from a file, or from a package."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from tui_nn.engines.faults import PluginError, cause, place, prints_diverted
from tui_nn.nn import activations, optimizers
from tui_nn.plugins import guards

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Record = TypeVar("Record", activations.Activation, optimizers.Optimizer)


@dataclass
class Catalogue(Generic[Record]):
    """Adds plug-ins to the table that the rest of the program reads."""

    noun: str
    record_type: type[Record]
    table: dict[str, Record]
    guarded: Callable[[str, Record, str], Record]
    tried: Callable[[Record], Record]
    files: dict[str, str] = field(default_factory=dict)  # where each plug-in in the table is from
    refused: dict[str, str] = field(default_factory=dict)  # why each of a file's was not loaded

    @cached_property
    def installed(self) -> dict[str, "EntryPoint"]:
        from importlib.metadata import entry_points  # slow, and most runs never ask

        return {point.name.lower(): point for point in entry_points(group=f"tui_nn.{self.noun}s")}

    def has(self, name: str) -> bool:
        """Look for a name, without running any code."""
        return name in self.table or name in self.installed

    def names(self) -> list[str]:
        return [*self.table, *sorted(self.installed.keys() - self.table.keys())]

    def usable_names(self) -> list[str]:
        for name in self.names():
            with suppress(PluginError):  # `tui-nn list` says what is wrong with it
                self.load(name)
        return list(self.table)

    def is_plug_in(self, name: str) -> bool:
        return name in self.files or name not in self.table

    def load(self, name: str) -> None:
        """Import a package's record, unless the table has this name already."""
        if name in self.table:
            return
        point = self.installed[name]
        try:
            with prints_diverted():
                record = point.load()
            if not isinstance(record, self.record_type):
                raise TypeError(f"{point.value} is not an {self.record_type.__name__}")
        except (Exception, SystemExit) as error:
            where = place(file_of(point), error=error)
            raise PluginError(f"The {name} {self.noun} failed ({where}: {cause(error)}).") from None
        file = file_of(point)
        self.table[name], self.files[name] = self.tried(self.guarded(name, record, file)), file


def file_of(point: "EntryPoint") -> str:
    from importlib.util import find_spec

    with suppress(Exception, SystemExit):  # finding a module imports its package, which may fail
        if (spec := find_spec(point.module)) and spec.origin:
            return spec.origin
    return point.module


ACTIVATION = Catalogue(
    "activation",
    activations.Activation,
    activations.ACTIVATIONS,
    guards.guarded_activation,
    guards.tried_activation,
)
OPTIMIZER = Catalogue(
    "optimizer",
    optimizers.Optimizer,
    optimizers.OPTIMIZERS,
    guards.guarded_optimizer,
    guards.tried_optimizer,
)
CATALOGUES: list[Catalogue[Any]] = [ACTIVATION, OPTIMIZER]
