"""A plug-in file is read once and run. The worker is sent that text, whatever the file becomes."""

import ast
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from tui_nn import files
from tui_nn.errors import tell
from tui_nn.plugins.catalogue import CATALOGUES, Catalogue
from tui_nn.plugins.faults import PluginError, cause, place, prints_diverted

_KINDS = ("Activation", "Optimizer", "Engine")


class PluginFile(NamedTuple):
    """A plug-in file as it was when it was read."""

    name: str  # as the user typed it
    path: str  # absolute
    code: bytes


LOADED: list[PluginFile] = []


class Offer(NamedTuple):
    """One of a file's records, or the reason why it cannot be used."""

    name: str
    catalogue: Catalogue
    record: Any
    fault: str = ""


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Run a Python file, and make its activations, optimizers and engines usable by name.

    A record that fails is left out, with a sentence on stderr, unless it leaves nothing to use.
    """
    for fault in load(read(Path(path))):
        tell(fault)


def record_name(variable: str) -> str:
    return variable.lower().replace("_", "-")


def read(path: Path) -> PluginFile:
    with files.checked_access("read", path):
        return PluginFile(str(path), str(path.resolve()), files.read_bytes(path, limit_mb=1))


def is_loaded(path: Path) -> bool:
    with files.checked_access("read", path):
        return any(file.path == str(path.resolve()) for file in LOADED)


def plugin_flags() -> list[str]:
    """Return the words that load the same files again."""
    return [word for file in LOADED for word in ("--plugin", file.name)]


def load(file: PluginFile) -> list[str]:
    """Add the records that the file offers, and return the faults of those that it cannot."""
    if earlier := next((other for other in LOADED if other.path == file.path), None):
        if earlier.code != file.code:  # a run could no longer replay its own past
            raise PluginError(f"{file.name} has changed since it was loaded; restart Python.")
        return []
    offers, faults = offers_in(file), []
    for name, catalogue, record, fault in offers:
        try:
            if fault:
                raise PluginError(fault)
            catalogue.add(name, record, file.path)
        except PluginError as error:
            catalogue.refused[name] = str(error)
            faults.append(str(error))
    if len(faults) == len(offers):
        raise PluginError(faults[0])
    LOADED.append(file)
    return faults


def offers_in(file: PluginFile) -> list[Offer]:
    """Run the file, and return its records."""
    known = [record for catalogue in CATALOGUES.values() for record in catalogue.table.values()]
    offers = []
    for variable, record in _run(file).items():
        if variable.startswith("_") or any(record is other for other in known):
            continue
        if isinstance(record, Offer):
            offers.append(record)
        for catalogue in (c for c in CATALOGUES.values() if isinstance(record, c.record_type)):
            name, fault = record_name(variable), ""
            if catalogue.has(name) or (catalogue.noun, name) == ("engine", "torch"):
                fault = f"There is already an {catalogue.noun} called {name}; "
                fault += f"rename the one in {file.name}."
            offers.append(Offer(name, catalogue, record, fault))
    if not offers:
        raise PluginError(
            f"{file.name} offers nothing; end it with a line such as "
            "mine = Activation(value, slope), Optimizer(rule) or Engine(engine)."
        )
    return offers


def _execute(file: PluginFile, variables: dict[str, Any]) -> None:
    """Run a statement at a time, so that a line that fails to make a record spoils only that."""
    tree = ast.parse(file.code, file.path)
    futures = [s for s in tree.body if isinstance(s, ast.ImportFrom) and s.module == "__future__"]
    for statement in tree.body:
        try:
            exec(compile(ast.Module([*futures, statement], []), file.path, "exec"), variables)
        except Exception as error:
            match statement:
                case ast.Assign([ast.Name(variable)], ast.Call(ast.Name(kind))) if kind in _KINDS:
                    fault = f"{place(file.path, error=error)}: {cause(error)}."
                    variables[variable] = Offer(
                        record_name(variable), CATALOGUES[kind.lower()], None, fault
                    )
                case _:
                    raise


def _run(file: PluginFile) -> dict[str, Any]:
    module = ModuleType(f"tui_nn_plugin_{len(LOADED)}")
    module.__file__ = file.path
    sys.modules[module.__name__] = module  # dataclasses look for their module there
    tables = [dict(catalogue.table) for catalogue in CATALOGUES.values()]
    try:
        with prints_diverted():
            _execute(file, vars(module))
        if tables != [catalogue.table for catalogue in CATALOGUES.values()]:
            raise PluginError(
                f"{file.name} changes tui-nn's own tables; give each record a variable instead, "
                "as in mine = Activation(value, slope)."
            )
    except PluginError:
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(f"{place(file.path, error=error)}: {cause(error)}.") from error
    finally:
        for catalogue, table in zip(CATALOGUES.values(), tables, strict=True):
            if catalogue.table != table:
                catalogue.table.clear()
                catalogue.table.update(table)
    return vars(module)
