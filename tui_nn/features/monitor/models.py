"""Asking any kind of model for its answers: logits, probabilities, classes or values.

Asking must leave the model, and every source of chance, just as they were.
"""

import inspect
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial
from types import ModuleType
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from tui_nn.arrays import Floats
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.errors import UserError
from tui_nn.features.monitor.log_format import Output
from tui_nn.features.monitor.points import Given, UserPoints, as_array, count_of, take
from tui_nn.nn.readouts import softmax
from tui_nn.text import count, listing

MOST_OBJECTS = 300  # that are looked through for modules and generators
NUMBERS_AT_ONCE, ROWS_AT_ONCE = 200_000, 4096  # so that no batch takes much of a GPU's memory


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


class UserModel:
    """The user's model."""

    def __init__(self, model: Any, output: str | None) -> None:
        if output not in (None, *get_args(Output)):
            raise UserError(f"output must be {listing(get_args(Output))}, not {output!r}.")
        self.name = getattr(model, "__name__", type(model).__name__).replace("<lambda>", "function")
        torch = sys.modules.get("torch")
        self.is_module = torch is not None and isinstance(model, torch.nn.Module)
        if self.is_module and torch:
            model = getattr(model, "_orig_mod", model)  # a compiled one would be compiled again
            if isinstance(model, torch.nn.parallel.DistributedDataParallel):
                model = model.module  # or it would wait for the other processes
            self.name = type(model).__name__
        elif not (callable(model) or hasattr(model, "predict")):
            raise UserError(
                f"The model cannot be a {type(model).__name__}; give a PyTorch module, "
                "a scikit-learn estimator, or a function from rows to answers."
            )
        self.model, self.given_output = model, output
        self.output: Output | None = output  # type: ignore[assignment]

    @property
    def is_regression(self) -> bool | None:
        """It is None where only the labels can tell."""
        if self.given_output:
            return self.given_output == "values"
        if hasattr(self.model, "__sklearn_tags__"):
            kind = self.model.__sklearn_tags__().estimator_type
        else:
            kind = getattr(self.model, "_estimator_type", None)
        return {"regressor": True, "classifier": False}.get(kind or "")

    def outputs(self, rows: Given, width: int) -> NDArray[Any]:
        """Return (rows, outputs). The model is given copies, which it may change."""
        total, size = count_of(rows), min(max(NUMBERS_AT_ONCE // width, 16), ROWS_AT_ONCE)
        batches = np.array_split(np.arange(total), -(-total // size))
        parts = [as_array(self.call(take(rows, batch))) for batch in batches]
        for part, batch in zip(parts, batches, strict=True):
            if part.shape[:1] != batch.shape:
                raise UserError(
                    f"for {len(batch)} rows the model gave the shape {part.shape}, "
                    "and it needs a row of answers for each"
                )
        return np.concatenate(parts).reshape(total, -1)

    def call(self, rows: Given) -> Any:
        model = self.model
        if self.is_module:
            result = model(self._as_tensor(rows))
            return result[0] if isinstance(result, tuple) else getattr(result, "logits", result)
        if hasattr(model, "predict"):
            for method, output in (
                ("predict_proba", "probabilities"),
                ("decision_function", "logits"),
            ):
                if hasattr(model, method) and self.given_output in (None, output):
                    self.output = output  # type: ignore[assignment]
                    return getattr(model, method)(rows)
            return model.predict(rows)
        return model(rows)

    def _as_tensor(self, rows: Given) -> Any:
        """Put rows on the model's device. They take its dtype, unless they may be indices."""
        torch = sys.modules["torch"]
        tensor = rows if isinstance(rows, torch.Tensor) else torch.as_tensor(as_array(rows).copy())
        if (weight := next(self.model.parameters(), None)) is None:
            return tensor
        has_indices = not tensor.is_floating_point() and any(
            isinstance(module, torch.nn.Embedding) for module in self.model.modules()
        )
        return tensor.to(weight.device, tensor.dtype if has_indices else weight.dtype)

    def read(self, outputs: NDArray[Any], points: UserPoints, is_unbounded: bool) -> Floats:
        """Turn outputs into (classes, rows) probabilities, or into (1, rows) values."""
        classes, width = points.classes, outputs.shape[1]
        if not len(classes):
            self.output = "values"
            if width > 1:
                raise UserError(
                    f"the model gave {width} numbers for each row, but y holds values, "
                    f"or more than {MAX_CLASSES} classes"
                )
            return outputs.astype(float).T
        self.output = self._kind_of(outputs, points, is_unbounded)
        if self.output == "classes":
            numbers = points.numbered(outputs[:, 0])
            if np.isnan(numbers).any():  # they may be the classes' numbers, and not their names
                numbers = outputs[:, 0].astype(float)
            if width > 1 or not np.isin(numbers, range(len(classes))).all():
                raise UserError("the model's answers are not all among the classes of y")
            return np.eye(len(classes))[:, numbers.astype(int)]
        z = outputs.astype(float).T
        if width == 1 and len(classes) == 2:
            z = np.vstack([0 * z if self.output == "logits" else 1 - z, z])
        if len(z) != len(classes):
            raise UserError(
                f"the model gave {count(width, 'number')} for each row, and y has "
                f'{len(classes)} classes; if y holds values, give output="values"'
            )
        chances = softmax(z) if self.output == "logits" else z.clip(0, 1)
        order = getattr(self.model, "classes_", classes)
        return chances[np.argsort(points.numbered(np.asarray(order)))]

    def _kind_of(self, outputs: NDArray[Any], points: UserPoints, is_unbounded: bool) -> Output:
        """Numbers that have once been logits stay so, even if they now look like probabilities."""
        if self.output and (self.given_output or self.output == "logits"):
            return self.output
        is_single = outputs.shape[1] == 1
        if is_single and outputs.dtype.kind != "f":
            return "classes"
        if is_unbounded:
            return "logits"
        if is_single and not np.isnan(points.numbered(outputs[:, 0])).any():
            return "classes"
        if np.isnan(outputs).any():
            return self.output or "logits"
        return "logits" if outputs.min() < 0 or outputs.max() > 1 else "probabilities"
