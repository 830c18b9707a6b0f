"""The monitor only ever asks a copy of the model, so that watching cannot change the training.

The copy is made by pickling. A function is copied with whatever it refers to, so a lambda around
a module, or a hook that fills a list, gets a module or a list of its own.
"""

import copy
import dis
import io
import math
import pickle
import random
import sys
import sysconfig
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypeVar

import numpy as np

import tui_nn
from tui_nn.errors import UserError

T = TypeVar("T")
MOST_BYTES = 500_000_000  # of tensors; a larger copy could leave the loop short of memory
MOST_DATA_BYTES = 100_000_000  # of a dataset's arrays; any further ones are shared
_HOOKS = "_forward_pre_hooks", "_forward_hooks", "_backward_pre_hooks", "_backward_hooks"
_OURS = str(Path(tui_nn.__file__).parent)
_LIBRARIES = (*map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), "<frozen", _OURS)
_LOCKS = type(threading.Lock()), type(threading.RLock())


@contextmanager
def leaving_no_trace() -> Iterator[None]:
    """A copy still shares the global generators, so take back its draws. Hide its warnings too."""
    with ExitStack() as undo, np.errstate(all="ignore"):
        # `catch_warnings` would make the loop's own warnings, which show once, show again.
        undo.callback(setattr, warnings, "filters", warnings.filters)
        warnings.filters = [("ignore", None, Warning, None, 0)]
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        torch = sys.modules.get("torch")
        for value in _own_globals():
            kind = type(value)
            if kind is random.Random:
                undo.callback(value.setstate, value.getstate())
            elif kind is np.random.Generator:
                undo.callback(setattr, value.bit_generator, "state", value.bit_generator.state)
            elif kind is np.random.RandomState or (torch and kind is torch.Generator):
                undo.callback(value.set_state, value.get_state())
        if torch:
            undo.callback(torch.set_rng_state, torch.get_rng_state())
            if torch.cuda.is_initialized():
                undo.callback(torch.cuda.set_rng_state_all, torch.cuda.get_rng_state_all())
            undo.enter_context(torch.no_grad())
        yield


def _own_globals() -> Iterator[Any]:
    """Yield what the user's modules hold, and what the classes defined in them hold."""
    for names in _own_namespaces(len(sys.modules)):
        for value in list(names.values()):
            yield value
            if issubclass(type(value), type) and value.__module__ == names["__name__"]:
                yield from list(vars(value).values())


@lru_cache(maxsize=1)
def _own_namespaces(module_count: int) -> list[dict[str, Any]]:
    """They are looked for again after any import, which changes the count."""
    modules = [module for module in list(sys.modules.values()) if type(module) is ModuleType]
    return [
        names
        for names in map(vars, modules)
        if names.get("__name__") == "__main__" or _is_own_file(names.get("__file__"))
    ]


def copy_of(thing: T, is_data: bool = False) -> T:
    """Its PyTorch modules are in evaluation mode."""
    file = io.BytesIO()
    copier = _Copier(file, is_data)
    try:
        copier.dump(thing)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        what = "its data" if is_data else "the model"
        raise UserError(f"{what} cannot be copied: {error}") from None
    file.seek(0)
    return _Loader(file, copier.kept).load()  # type: ignore[no-any-return]


class _Loader(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, kept: dict[int, tuple[object, object]]) -> None:
        super().__init__(file)
        self._kept = kept

    def persistent_load(self, key: int) -> object:
        return self._kept[key][1]


class _Copier(pickle.Pickler):
    def __init__(self, file: io.BytesIO, is_data: bool) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.kept: dict[int, tuple[object, object]] = {}  # by id: a thing, and what stands for it
        self._torch: Any = sys.modules.get("torch")
        self._is_data, self._bytes = is_data, 0

    def persistent_id(self, thing: Any) -> int | None:
        """Whatever gets an id here is not pickled: it is shared, or its twin stands for it."""
        if id(thing) not in self.kept:
            if type(thing) in (str, int, bool, dict, tuple) or (twin := self._twin(thing)) is None:
                return None
            self.kept[id(thing)] = thing, twin
        return id(thing)

    def _twin(self, thing: Any) -> object:
        torch = self._torch
        if isinstance(thing, type | ModuleType | CodeType | _Shared):
            return thing
        if isinstance(thing, FunctionType) and not (thing.__closure__ or _is_own(thing)):
            return thing
        if isinstance(thing, _LOCKS):
            return threading.RLock()
        is_tensor = torch is not None and isinstance(thing, torch.Tensor)
        if self._is_data and (is_tensor or isinstance(thing, np.ndarray)):
            return self._copied_if_small(thing)
        if is_tensor:
            return self._cloned(thing)
        if torch is not None and isinstance(thing, torch.jit.ScriptModule):
            return copy.deepcopy(thing).eval()
        return None

    def _copied_if_small(self, array: Any) -> Any:
        size = math.prod(array.shape) * array.dtype.itemsize
        if self._bytes + size > MOST_DATA_BYTES:
            return array
        self._bytes += size
        return array.copy() if isinstance(array, np.ndarray) else array.detach().clone()

    def _cloned(self, tensor: Any) -> Any:
        self._bytes += tensor.numel() * tensor.element_size()
        if self._bytes > MOST_BYTES:
            raise UserError(f"it is over {MOST_BYTES // 10**6} MB, which is too large to copy")
        with self._torch.inference_mode(False):
            twin = tensor.detach().clone()
            is_parameter = isinstance(tensor, self._torch.nn.Parameter)
            return self._torch.nn.Parameter(twin, tensor.requires_grad) if is_parameter else twin

    def reducer_override(self, thing: Any) -> Any:
        """Say how to rebuild what pickle would refuse, or would only name."""
        if isinstance(thing, MethodType):
            return MethodType, (thing.__func__, thing.__self__)
        if isinstance(thing, FunctionType):
            if compiled := vars(thing).get("_torchdynamo_orig_callable"):
                return _itself, (compiled,)
            return _reduced_function(thing)
        if self._torch is not None and isinstance(thing, self._torch.nn.Module):
            return self._reduced_module(thing)
        return NotImplemented

    def _reduced_module(self, module: Any) -> Any:
        nn = self._torch.nn
        if "_orig_mod" in module._modules:  # or it would be compiled again
            return _itself, (module._orig_mod,)
        if isinstance(module, nn.parallel.DistributedDataParallel):
            return _itself, (module.module,)  # or it would wait for the other processes
        refuses = nn.utils.parametrize.is_parametrized(module)
        state = (vars(module) if refuses else module.__getstate__()) | {"training": False}
        state.pop("_compiled_call_impl", None)
        for name in _HOOKS:
            state[name] = copy.copy(state[name])
            for key in [key for key, hook in state[name].items() if not _may_change_values(hook)]:
                del state[name][key]
        if _is_own(type(module).forward):  # which may draw from a global generator
            state.setdefault("forward", MethodType(type(module).forward, module))
        return _blank, (type(module),), state


class _Shared:
    """Something that a copy has in common with its original."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _is_own(function: Any) -> bool:
    """Say whether it is the user's code, whose global names may hold their state."""
    if not isinstance(function, FunctionType):
        return False
    return _is_own_file(function.__code__.co_filename)


def _is_own_file(file: str | None) -> bool:
    return file is not None and not (file.startswith(_LIBRARIES) or "site-packages" in file)


def _may_change_values(hook: Any) -> bool:
    """A hook that only looks is left out. PyTorch's own, as for `weight_norm`, are kept."""
    if type(hook).__module__.startswith("torch.nn.utils"):
        return True
    function = getattr(hook, "func", hook)  # of a partial
    if not hasattr(function, "__code__"):
        return False
    return any(
        step.opname == "RETURN_VALUE" and (before.opname, before.argval) != ("LOAD_CONST", None)
        for before, step in pairwise(dis.get_instructions(function.__code__))
    )


def _names_in(code: CodeType) -> set[str]:
    inner = (part for part in code.co_consts if isinstance(part, CodeType))
    own = {step.argval for step in dis.get_instructions(code) if "GLOBAL" in step.opname}
    return own.union(*map(_names_in, inner))


def _reduced_function(function: FunctionType) -> Any:
    """It is made empty and then filled, since what it refers to may refer to it."""
    names = _names_in(function.__code__) if _is_own(function) else set()
    cells = enumerate(function.__closure__ or ())
    state = (
        {name: value for name in names if (value := function.__globals__.get(name)) is not None},
        {at: cell.cell_contents for at, cell in cells if _is_filled(cell)},
        function.__defaults__,
        function.__kwdefaults__,
    )
    return _blank_function, (_Shared(function),), state, None, None, _fill_function


def _is_filled(cell: CellType) -> bool:
    return cell != CellType()


def _blank_function(original: _Shared) -> FunctionType:
    function = original.value
    cells = tuple(CellType() for _ in function.__closure__ or ())
    return FunctionType(function.__code__, dict(function.__globals__), closure=cells)


def _fill_function(function: Any, state: Any) -> None:
    named, contents, function.__defaults__, function.__kwdefaults__ = state
    function.__globals__.update(named)
    for at, value in contents.items():
        function.__closure__[at].cell_contents = value


def _blank(kind: Any) -> Any:
    return kind.__new__(kind)


def _itself(thing: T) -> T:
    return thing
