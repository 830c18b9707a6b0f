"""The health of each layer of a PyTorch module, from one pass forward and one back.

The gradient is that of tui-nn's own loss, so it does not matter when the loop clears its own.
"""

import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tui_nn.arrays import Floats, finite
from tui_nn.errors import UserError
from tui_nn.features.monitor.log_format import LoggedLayer
from tui_nn.features.monitor.models import UserModel
from tui_nn.features.monitor.points import UserPoints
from tui_nn.features.monitor.samples import as_array, take, width_of
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.runs.health import measure_layer

PROBED_POINTS, PROBED_NUMBERS = 200, 2_000_000  # so of large images, it takes fewer
MOST_VALUES = 100_000  # of a layer, which are looked at
MOST_LAYERS = 100
FOLLOWED_WEIGHTS = 500  # of each layer, to tell how far they have come
Tensor = Any


@dataclass(eq=False)
class _Pass:
    """What went through a layer of weights, and through the activation after it."""

    name: str
    module: Any
    sums: Tensor  # which the activation was given
    values: Tensor = None


class Probed(NamedTuple):
    """What a probe found."""

    layers: list[LoggedLayer]
    travel: float | None
    is_unbounded: bool  # the output comes straight from a layer of weights


class Probe:
    """It is used on the model's copy."""

    def __init__(self, subject: UserModel, points: UserPoints) -> None:
        self._subject, self._points = subject, points
        training = np.flatnonzero(~points.test)
        most = min(PROBED_POINTS, max(PROBED_NUMBERS // max(width_of(points.given[0]), 1), 8))
        self._chosen = np.random.default_rng(0).permutation(training)[:most]
        self._start: dict[str, Floats] = {}

    def measure(self) -> Probed:
        torch = sys.modules["torch"]
        # Without the cache, a layer under `weight_norm` would give a new weight at each look.
        with torch.inference_mode(False), torch.enable_grad(), torch.nn.utils.parametrize.cached():
            passes, output = self._forward(torch)
            if not passes or not bool(passes[-1].sums.isfinite().all()):
                return Probed([], None, False)
            last = passes[-1]
            is_unbounded = output is not None and torch.equal(last.sums.flatten(), output.flatten())
            last.values = last.sums
            weights = [_weight(each.module) for each in passes]
            trained = [weight for weight in weights if weight.requires_grad]
            loss = None if output is None else self._loss(torch, output, is_unbounded)
            gradients = {}
            if trained and loss is not None and loss.requires_grad:
                found = torch.autograd.grad(loss, trained, allow_unused=True)
                gradients = dict(zip(map(id, trained), found, strict=True))
        layers = [
            _layer(each, gradients.get(id(weight)), is_hidden=each is not last)
            for each, weight in zip(passes, weights, strict=True)
        ]
        layers[-1].health = layers[-1].health._replace(dead=self._share_of_dead_classes(output))
        layers[MOST_LAYERS - 1 : -1] = []
        return Probed(layers, self._travel(passes), is_unbounded)

    def _share_of_dead_classes(self, output: Tensor | None) -> float:
        """An activation after the last layer can hold a class's output at zero."""
        classes = len(self._points.classes)
        if output is None or classes < 2 or output.shape[1:] != (classes,):
            return 0.0
        wanted = np.unique(self._points.labels[self._chosen]).astype(int)
        return float((as_array(output)[:, wanted] == 0).all(axis=0).mean())

    def _forward(self, torch: Any) -> tuple[list[_Pass], Tensor]:
        """A layer's values are what an activation module gives, or else what the next is given."""
        passes: list[_Pass] = []

        def before(module: Any, arguments: tuple[Tensor, ...]) -> None:
            if passes and passes[-1].values is None and arguments and torch.is_tensor(arguments[0]):
                if _has_weights(module):
                    passes[-1].values = arguments[0].detach()
                elif passes[-1].module is not module:  # an activation may work in place
                    passes[-1].sums = arguments[0].detach().clone()

        def after(module: Any, arguments: object, output: Tensor) -> None:
            while isinstance(output, tuple):  # a recurrent layer gives its state too
                output = output[0]
            if _has_weights(module):
                if all(each.module is not module for each in passes):
                    passes.append(_Pass(names[module], module, output.detach().clone()))
            elif passes and passes[-1].values is None:
                passes[-1].values = output.detach()

        names = {module: name for name, module in self._subject.copy.named_modules()}
        with ExitStack() as hooks:
            for module in names:
                if isinstance(module, torch.jit.ScriptModule):
                    break  # it takes no hooks
                if _has_weights(module) or _is_activation(module, torch):
                    hooks.enter_context(module.register_forward_pre_hook(before))
                    hooks.enter_context(module.register_forward_hook(after))
            result = self._subject.forward(take(self._points.given[0], self._chosen))
        output = None
        with suppress(UserError):  # with no known answer there is no loss, but the rest holds
            output = self._subject.pick(result, len(self._chosen))
        if passes and passes[-1].values is not None:  # an activation on the output is no layer's
            passes[-1].values = None
        return passes, output

    def _loss(self, torch: Any, output: Tensor, is_unbounded: bool) -> Tensor | None:
        """It is cross-entropy for classes, and squared error for targets of the output's shape."""
        points, z = self._points, output.reshape(len(output), -1).float()
        if points.targets is None:
            return None
        wanted = (points.labels if len(points.labels) else points.targets)[self._chosen]
        labels = torch.as_tensor(wanted).to(z.device, z.dtype)
        if not len(points.classes):
            if labels.numel() != z.numel():
                return None
            is_several_labels = is_unbounded and wanted.ndim > 1 and np.isin(wanted, (0, 1)).all()
            chosen = z.sigmoid() if is_several_labels else z
            return (chosen - labels.reshape(z.shape)).square().mean()
        is_chance = not is_unbounded and bool(((z >= 0) & (z <= 1)).all())
        if z.shape[1] == 1:
            z = torch.cat([1 - z if is_chance else 0 * z, z], dim=1)
        logits = z.clamp_min(1e-30).log() if is_chance else z
        return torch.nn.functional.cross_entropy(logits, labels.long().clamp_max(z.shape[1] - 1))

    def _travel(self, passes: list[_Pass]) -> float:
        moved = length = 0.0
        for each in passes:
            weights = _weight(each.module).detach().flatten()
            now = finite(as_array(weights[:: max(len(weights) // FOLLOWED_WEIGHTS, 1)]))
            start = self._start.setdefault(each.name, now)
            moved, length = moved + np.square(now - start).sum(), length + np.square(start).sum()
        return float(np.sqrt(moved / (length or 1)))


def _weight(module: Any) -> Tensor:
    """A recurrent layer, or one of attention, is known by the weights on its input."""
    weights = (getattr(module, name, None) for name in ("weight", "weight_ih_l0", "in_proj_weight"))
    return next((weight for weight in weights if getattr(weight, "ndim", 0) >= 2), None)


def _has_weights(module: Any) -> bool:
    return _weight(module) is not None


def _is_activation(module: Any, torch: Any) -> bool:
    is_attention = isinstance(module, torch.nn.MultiheadAttention)
    return type(module).__module__ == "torch.nn.modules.activation" and not is_attention


def _layer(each: _Pass, gradient: Tensor | None, is_hidden: bool) -> LoggedLayer:
    values = each.sums if each.values is None else each.values
    weight = _weight(each.module).detach()
    is_convolution = weight.ndim > 2 and values.ndim == weight.ndim
    units = values.movedim(1 if is_convolution else -1, 0).flatten(1)
    h = finite(as_array(units[:, :: max(units.numel() // MOST_VALUES, 1)]).astype(float))
    activation = _activation_between(each.sums, values) if hasattr(each.module, "weight") else ""
    size = 0.0 if gradient is None else float(gradient.to_dense().float().norm())
    is_symmetric = len(weight) > 1 and all(bool((row == weight[0]).all()) for row in weight[1:3])
    health = measure_layer(
        float(finite(np.array(size))), h, ACTIVATIONS.get(activation), is_symmetric, is_hidden
    )
    kind = type(each.module).__name__
    name = f"{each.name} {kind}".strip() if each.name.rpartition(".")[2].isdigit() else each.name
    return LoggedLayer(name or kind, len(h), activation, health, gradient is not None)


def _activation_between(sums: Tensor, values: Tensor) -> str:
    """Know an activation by what it does, since `forward` may call it as a function."""
    if sums.shape != values.shape:
        return ""
    stride = max(sums.numel() // 64, 1) | 1
    z, h = (as_array(tensor.flatten()[::stride]).astype(float) for tensor in (sums, values))
    errors = {name: np.abs(ACTIVATIONS[name].value(z) - h).max() for name in _KNOWN}
    nearest = min(errors, key=errors.__getitem__)
    return nearest if errors[nearest] <= 0.01 * (np.abs(h).max() + 1e-9) else ""


_KNOWN = "relu", "linear", "tanh", "sigmoid", "leaky-relu", "gelu"
