"""Asking any kind of model for its answers: logits, probabilities, classes or values."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, cast, get_args

import numpy as np
from numpy.typing import NDArray

from tui_nn.arrays import Floats
from tui_nn.errors import UserError
from tui_nn.features.monitor.copying import copy_of, leaving_no_trace
from tui_nn.features.monitor.log_format import Output
from tui_nn.features.monitor.points import UserPoints
from tui_nn.features.monitor.samples import Arguments, Given, as_array, count_of, take, width_of
from tui_nn.nn.readouts import softmax
from tui_nn.text import count, listing

NUMBERS_AT_ONCE, ROWS_AT_ONCE = 200_000, 4096  # so that no batch takes much of a GPU's memory


class Replies(NamedTuple):
    """What a model says of some rows."""

    answers: Floats  # (rows,): class numbers, or values
    read: Floats  # (classes, rows) probabilities, or (1, rows) values
    outputs: NDArray[Any]  # (rows, outputs), as it gave them


class UserModel:
    """The user's model. It can be asked only within `copied`."""

    def __init__(self, model: Any, output: str | Callable[[Any], Any] | None) -> None:
        if not (callable(output) or output in (None, *get_args(Output))):
            raise UserError(
                f"output must be {listing(get_args(Output))}, or a function, not {output!r}."
            )
        if not (callable(model) or hasattr(model, "predict")):
            raise UserError(
                f"The model cannot be a {type(model).__name__}; give a PyTorch module, "
                "a scikit-learn estimator, or a function from rows to answers."
            )
        torch, inner = sys.modules.get("torch"), getattr(model, "_orig_mod", model)
        self.is_module = torch is not None and isinstance(model, torch.nn.Module)
        self.name = getattr(model, "__name__", type(inner).__name__).replace("<lambda>", "function")
        self._original = model
        self.copy: Any = None
        self._pick = output if callable(output) else None
        self.given_output = cast(Output | None, None if callable(output) else output)
        self.output: Output | None = self.given_output
        self.widths: set[int] = set()  # that its answer for a row could have

    @contextmanager
    def copied(self) -> Iterator[None]:
        with leaving_no_trace():
            self.copy = copy_of(self._original)
            try:
                yield
            finally:
                self.copy = None

    @property
    def is_regression(self) -> bool | None:
        """It is None where only the labels can tell."""
        if self.given_output:
            return self.given_output == "values"
        if hasattr(self._original, "__sklearn_tags__"):
            kind = self._original.__sklearn_tags__().estimator_type
        else:
            kind = getattr(self._original, "_estimator_type", None)
        return {"regressor": True, "classifier": False}.get(kind or "")

    @property
    def _is_estimator(self) -> bool:
        return not self.is_module and hasattr(self._original, "predict")

    def count_outputs(self, rows: Given) -> int:
        """It is 0 where the model cannot say yet, as before it is fitted."""
        try:
            with self.copied():
                return int(self._outputs(self._ask, take(rows, np.arange(2))).shape[1])
        except Exception:
            return 0

    def forward(self, rows: Given) -> Any:
        by_place, by_name = rows if isinstance(rows, Arguments) else ((rows,), {})
        if self.is_module:
            by_place = tuple(map(self._as_tensor, by_place))
            by_name = {name: self._as_tensor(part) for name, part in by_name.items()}
        return (self.copy.predict if self._is_estimator else self.copy)(*by_place, **by_name)

    def pick(self, result: Any, rows: int) -> Any:
        """Of several outputs, take the one that is called logits, or the only one that fits."""
        if self._pick is not None:
            return self._pick(result)
        if isinstance(result, Mapping):
            result = result["logits"] if "logits" in result else tuple(result.values())
        result = getattr(result, "logits", result)
        if not isinstance(result, tuple | list) or (type(result) is list and len(result) == rows):
            return result
        arrays = [part for part in result if getattr(part, "shape", ())[:1] == (rows,)]
        fitting = [part for part in arrays if width_of(part) in self.widths] or arrays
        if len(fitting) != 1:
            raise UserError(
                f"it gives {len(result)} outputs; pick one, as with output=lambda out: out[1]"
            )
        return fitting[0]

    def _ask(self, rows: Given) -> Any:
        return self.pick(self.forward(rows), count_of(rows))

    def _as_tensor(self, rows: Given) -> Any:
        """Put rows on the model's device. They take its dtype, unless they may be indices."""
        torch = sys.modules["torch"]
        tensor = rows if isinstance(rows, torch.Tensor) else torch.as_tensor(as_array(rows).copy())
        if (weight := next(self.copy.parameters(), None)) is None:
            return tensor
        has_indices = not tensor.is_floating_point() and any(
            isinstance(module, torch.nn.Embedding) for module in self.copy.modules()
        )
        return tensor.to(weight.device, tensor.dtype if has_indices else weight.dtype)

    def _outputs(self, ask: Callable[[Given], Any], *parts: Given) -> NDArray[Any]:
        """Return (rows, outputs). The model is given copies, which it may change."""
        outputs = []
        for rows in parts:
            total = count_of(rows)
            size = min(max(NUMBERS_AT_ONCE // max(width_of(rows), 1), 16), ROWS_AT_ONCE)
            for batch in np.array_split(np.arange(total), -(-total // size)):
                output = as_array(ask(take(rows, batch)))
                if output.shape[:1] != batch.shape:
                    raise UserError(
                        f"for {len(batch)} rows the model gave the shape {output.shape}, "
                        "and it needs a row of answers for each"
                    )
                outputs.append(output.reshape(len(batch), -1))
        return np.concatenate(outputs)

    def replies(self, parts: list[Given], points: UserPoints, is_unbounded: bool) -> Replies:
        """`is_unbounded` says that the outputs are known to come straight from a layer."""
        outputs = self._outputs(self._ask, *parts)
        if not len(points.classes):
            self.output = "values"
            if (width := outputs.shape[1]) > 1:
                raise UserError(f"the model gave {width} numbers for each row, but y holds values")
            return Replies(outputs[:, 0].astype(float), outputs.astype(float).T, outputs)
        if self._is_estimator and self._gives_chances(outputs):
            return self._with_chances(_class_numbers(outputs, points), parts, points)
        self.output = self._kind_of(outputs, points, is_unbounded)
        if self.output == "classes":
            return _certain(_class_numbers(outputs, points), points)
        read = self._probabilities(outputs, points)
        return Replies(read.argmax(axis=0).astype(float), read, outputs)

    def _gives_chances(self, predicted: NDArray[Any]) -> bool:
        has_method = hasattr(self.copy, "predict_proba") or hasattr(self.copy, "decision_function")
        return has_method and predicted.shape[1] == 1 and self.output != "classes"

    def _with_chances(self, answers: Floats, parts: list[Given], points: UserPoints) -> Replies:
        """An estimator's `predict` decides. Its other methods only say how sure it is."""
        has_chances = hasattr(self.copy, "predict_proba") and self.given_output != "logits"
        self.output = "probabilities" if has_chances else "logits"
        method = self.copy.predict_proba if has_chances else self.copy.decision_function
        outputs = self._outputs(method, *parts)
        if has_chances or outputs.shape[1] <= len(points.classes):
            read = self._probabilities(outputs, points)
            if has_chances or (read.argmax(axis=0) == answers).all():
                return Replies(answers, read, outputs)
        self.output = "classes"  # its margins mean something else, such as one class against one
        return _certain(answers, points)

    def _probabilities(self, outputs: NDArray[Any], points: UserPoints) -> Floats:
        """A class that only the test rows have may be unknown to the model."""
        z = outputs.astype(float).T
        if len(z) == 1:
            z = np.vstack([0 * z if self.output == "logits" else 1 - z, z])
        known = points.classes if len(z) == len(points.classes) else points.training_classes
        places = points.numbered(np.asarray(getattr(self.copy, "classes_", known)))
        if len(z) != len(places):
            raise UserError(
                f"the model gave {count(outputs.shape[1], 'number')} for each row, and y has "
                f'{len(points.classes)} classes; if y holds values, give output="values"'
            )
        if np.isnan(places).any():
            raise UserError("the model has classes that y lacks")
        chances = np.zeros((len(points.classes), len(outputs)))
        chances[places.astype(int)] = softmax(z) if self.output == "logits" else z.clip(0, 1)
        return chances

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


def _class_numbers(outputs: NDArray[Any], points: UserPoints) -> Floats:
    numbers = points.numbered(outputs[:, 0])
    if np.isnan(numbers).any():  # they may be the classes' numbers, and not their names
        numbers = outputs[:, 0].astype(float)
    if outputs.shape[1] > 1 or not np.isin(numbers, range(len(points.classes))).all():
        raise UserError("the model's answers are not all among the classes of y")
    return numbers


def _certain(answers: Floats, points: UserPoints) -> Replies:
    read = (np.arange(len(points.classes))[:, None] == answers).astype(float)
    return Replies(answers, read, answers[:, None])
