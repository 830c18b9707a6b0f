"""A plug-in file is read once and run. The worker is sent that text, whatever the file becomes."""

import ast
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from tui_nn import engines, files
from tui_nn.engines import registry
from tui_nn.engines.faults import PluginError, cause, place, prints_diverted
from tui_nn.plugins.catalogue import CATALOGUES
from tui_nn.text import plain

_CATALOGUES = {catalogue.noun: catalogue for catalogue in CATALOGUES}
_KINDS = ("Activation", "Optimizer", "Engine")


class Engine(NamedTuple):
    """Marks a function of a plug-in file as an engine. `tui_nn.engines` has the contract."""

    build: engines.Engine


class PluginFile(NamedTuple):
    """A plug-in file as it was when it was read."""

    name: str  # as the user typed it
    path: str  # absolute
    code: bytes


LOADED: list[PluginFile] = []


class Offer(NamedTuple):
    """One of a file's records, or the reason why it cannot be used."""

    name: str
    noun: str
    record: Any
    fault: str = ""


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Run a Python file, and make its activations, optimizers and engines usable by name.

    A record that fails is left out, with a sentence on stderr, unless it leaves nothing to use.
    """
    for fault in load(read(Path(path))):
        print(plain(fault), file=sys.stderr)


def record_name(variable: str) -> str:
    return variable.lower().replace("_", "-")


def read(path: Path) -> PluginFile:
    with files.explained("read", path):
        return PluginFile(str(path), str(path.resolve()), files.read_bytes(path, limit_mb=1))


def is_loaded(path: Path) -> bool:
    with files.explained("read", path):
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
    offers = [_tried(offer, file) for offer in offers_in(file)]
    if all(offer.fault for offer in offers):
        raise PluginError(offers[0].fault)
    for name, noun, record, fault in offers:
        catalogue = _CATALOGUES.get(noun)
        if fault:
            (catalogue.refused if catalogue else registry.REFUSED)[name] = fault
        elif catalogue:
            catalogue.table[name], catalogue.files[name] = record, file.path
        else:
            registry.FROM_FILES[name] = record.build, file.path
    LOADED.append(file)
    return [offer.fault for offer in offers if offer.fault]


def _tried(offer: Offer, file: PluginFile) -> Offer:
    if offer.fault or (catalogue := _CATALOGUES.get(offer.noun)) is None:
        return offer
    try:
        record = catalogue.tried(catalogue.guarded(offer.name, offer.record, file.path))
    except PluginError as error:
        return offer._replace(fault=str(error))
    return offer._replace(record=record)


def offers_in(file: PluginFile) -> list[Offer]:
    """Run the file, and return its records."""
    types: tuple[type, ...] = (Engine, *(catalogue.record_type for catalogue in CATALOGUES))
    known = [record for catalogue in CATALOGUES for record in catalogue.table.values()]
    offers = []
    for variable, record in _run(file).items():
        if variable.startswith("_") or any(record is other for other in known):
            continue
        if isinstance(record, Offer):
            offers.append(record)
        elif isinstance(record, types):
            noun = next(kind for kind in types if isinstance(record, kind)).__name__.lower()
            offers.append(_unless_taken(Offer(record_name(variable), noun, record), file))
    if not offers:
        raise PluginError(
            f"{file.name} offers nothing; end it with a line such as "
            "mine = Activation(value, slope), Optimizer(rule) or Engine(engine)."
        )
    return offers


def _unless_taken(offer: Offer, file: PluginFile) -> Offer:
    name, noun, catalogue = offer.name, offer.noun, _CATALOGUES.get(offer.noun)
    if name not in (catalogue.names() if catalogue else [*registry.engine_names(), "torch"]):
        return offer
    fault = f"There is already an {noun} called {name}; rename the one in {file.name}."
    return offer._replace(fault=fault)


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
                    variables[variable] = Offer(record_name(variable), kind.lower(), None, fault)
                case _:
                    raise


def _run(file: PluginFile) -> dict[str, Any]:
    module = ModuleType(f"tui_nn_plugin_{len(LOADED)}")
    module.__file__ = file.path
    sys.modules[module.__name__] = module  # dataclasses look for their module there
    tables = [dict(catalogue.table) for catalogue in CATALOGUES]
    try:
        with prints_diverted():
            _execute(file, vars(module))
        if tables != [catalogue.table for catalogue in CATALOGUES]:
            raise PluginError(
                f"{file.name} changes tui-nn's own tables; give each record a variable instead, "
                "as in mine = Activation(value, slope)."
            )
    except PluginError:
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(f"{place(file.path, error=error)}: {cause(error)}.") from error
    finally:
        for catalogue, table in zip(CATALOGUES, tables, strict=True):
            if catalogue.table != table:
                catalogue.table.clear()
                catalogue.table.update(table)
    return vars(module)
