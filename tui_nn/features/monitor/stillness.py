"""Asking a model for answers must leave it, and every source of chance, just as they were."""

import inspect
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

MOST_OBJECTS = 300  # that are looked through for modules and generators


class NotReadyError(Exception):
    """A lazy module would draw its weights if it were called now."""


@contextmanager
def held_still(model: object) -> Iterator[None]:
    """Within this, PyTorch's modules are in evaluation mode, and random draws are taken back."""
    torch = sys.modules.get("torch")
    with ExitStack() as undo, np.errstate(all="ignore"):
        # `catch_warnings` would make the loop's own warnings, which show once, show again.
        undo.callback(setattr, warnings, "filters", warnings.filters)
        warnings.filters = [("ignore", None, Warning, None, 0)]
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        if torch:
            undo.callback(torch.set_rng_state, torch.get_rng_state())
            if torch.cuda.is_initialized():
                undo.callback(torch.cuda.set_rng_state, torch.cuda.get_rng_state())
            undo.enter_context(torch.no_grad())
        for thing in _within_reach(model, torch.nn.Module if torch else ()):
            if isinstance(thing, np.random.Generator):
                undo.callback(setattr, thing.bit_generator, "state", thing.bit_generator.state)
            elif isinstance(thing, np.random.RandomState):
                undo.callback(thing.set_state, thing.get_state())
            elif torch and isinstance(thing, torch.nn.Module):
                _hold_module(thing, undo, torch)
            elif type(thing).__module__ == getattr(model, "__module__", None):  # the user's own
                _keep_attributes(thing, undo)
        yield


def _keep_attributes(thing: object, undo: ExitStack) -> None:
    def put_back(before: dict[str, object]) -> None:
        for added in vars(thing).keys() - before.keys():
            del vars(thing)[added]
        vars(thing).update(before)

    if type(getattr(thing, "__dict__", None)) is dict:
        undo.callback(put_back, dict(vars(thing)))


def _hold_module(model: Any, undo: ExitStack, torch: Any) -> None:
    """`eval()` is not called, since a module may override it to change its weights."""
    for module in model.modules():
        if getattr(module, "has_uninitialized_params", bool)():
            raise NotReadyError
        _keep_attributes(module, undo)
        for name, value in list(vars(module).items()):  # such as a recurrent state, or a counter
            if not name.startswith("_") and isinstance(value, torch.Tensor | list | dict):
                vars(module)[name] = getattr(value, "clone", partial(copy, value))()
        if isinstance(module, torch.jit.RecursiveScriptModule):  # which keeps them outside Python
            for name in module._concrete_type.get_attributes().keys() - module._parameters.keys():
                undo.callback(setattr, module, name, value := getattr(module, name))
                setattr(module, name, value.clone() if torch.is_tensor(value) else value)
        if module.training:
            undo.callback(setattr, module, "training", True)
            module.training = False
        for name, buffer in list(module.named_buffers(recurse=False)):  # some change even then
            undo.callback(setattr, module, name, buffer)
            setattr(module, name, buffer.clone())
        if getattr(module, "max_norm", None):  # an embedding that rescales the rows that it reads
            undo.callback(setattr, module, "weight", module.weight)
            module.weight = torch.nn.Parameter(module.weight.clone())


def _within_reach(model: object, opaque: Any) -> list[object]:
    """List the model and what it refers to. A function may call a module, or hold a generator."""
    found, seen = [model], {id(model)}
    for thing in found:
        for part in () if isinstance(thing, opaque) else _parts(thing):
            if id(part) not in seen and len(found) < MOST_OBJECTS:
                seen.add(id(part))
                found.append(part)
    return found


def _parts(thing: object) -> list[object]:
    if inspect.ismethod(thing):
        return [thing.__self__, thing.__func__]
    if inspect.isfunction(thing):
        named = [thing.__globals__.get(name) for name in thing.__code__.co_names]
        cells = [cell for cell in thing.__closure__ or () if cell != type(cell)()]  # not empty
        return [*(cell.cell_contents for cell in cells), *named, *(thing.__defaults__ or ())]
    if isinstance(thing, partial):
        return [thing.func, *thing.args, *thing.keywords.values()]
    if isinstance(thing, list | tuple):
        return list(thing[:20])
    is_plain = not isinstance(thing, type | ModuleType)
    return list(getattr(thing, "__dict__", {}).values()) if is_plain else []
