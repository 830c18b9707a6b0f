"""A sample of the user's rows, from arrays, a `Dataset` or a `DataLoader`, left as they were."""

import math
import sys
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nn.arrays import Ints
from tui_nn.errors import UserError
from tui_nn.features.monitor.copying import copy_of, leaving_no_trace
from tui_nn.features.monitor.log_format import MOST_POINTS

MOST_NUMBERS = 20_000_000  # in a sample, so one of large images has fewer rows
FEWEST_POINTS, LOADING_SECONDS = 100, 1.0  # a slow dataset gives fewer too
LABEL_KEYS = "label", "labels", "y", "target"
Given = Any  # rows as the user has them: an array, a tensor, a data frame, a list or `Arguments`


class Arguments(NamedTuple):
    """The rows of a model that takes several inputs."""

    by_place: tuple[Given, ...]
    by_name: dict[str, Given]

    @property
    def parts(self) -> list[Given]:
        return [*self.by_place, *self.by_name.values()]


def as_array(values: Given) -> NDArray[Any]:
    if hasattr(values, "detach"):  # a tensor, of a type that NumPy may lack
        values = values.detach().cpu()
        return np.asarray((values.double() if values.is_floating_point() else values).numpy())
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values)


def take(rows: Given, chosen: Ints) -> Given:
    """Copy some rows, in the type that they came in."""
    if isinstance(rows, Arguments):
        by_name = {name: take(part, chosen) for name, part in rows.by_name.items()}
        return Arguments(tuple(take(part, chosen) for part in rows.by_place), by_name)
    if isinstance(rows, list | tuple):
        return [rows[at] for at in chosen]
    if hasattr(rows, "iloc"):
        return rows.iloc[chosen]
    return (rows.detach() if hasattr(rows, "detach") else rows)[chosen]


def count_of(rows: Given) -> int:
    if isinstance(rows, Arguments):
        return count_of(rows.parts[0])
    return int(rows.shape[0]) if hasattr(rows, "shape") else len(rows)


def width_of(rows: Given) -> int:
    """Count the numbers in a row."""
    if isinstance(rows, Arguments):
        return sum(map(width_of, rows.parts))
    return math.prod(rows.shape[1:] if hasattr(rows, "shape") else np.shape(rows[0]))


class Sample(NamedTuple):
    """Some of the training rows, or of the test rows."""

    rows: Given
    y: NDArray[Any] | None  # theirs: (rows,) if each has one label
    all_y: NDArray[Any] | None  # or as much of it as was read, from which the classes are known
    out_of: int
    label: str = "label"

    @classmethod
    def of(cls, rows: Given, y: Given = None) -> "Sample":
        """A UserError says that the arguments do not fit together."""
        if isinstance(rows, Mapping):
            rows = Arguments((), dict(rows))
        elif type(rows) is tuple and all(hasattr(part, "shape") for part in rows):
            rows = Arguments(rows, {}) if y is None or len(rows) != count_of(y) else rows
        count, all_y = count_of(rows), None if y is None else _labels(y)
        if not count or (all_y is not None and len(all_y) != count):
            labels = 0 if all_y is None else len(all_y)
            raise UserError(f"X has {count:,} rows and y has {labels:,}; give a label for each.")
        size = min(count, MOST_POINTS, max(MOST_NUMBERS // max(width_of(rows), 1), 8))
        chosen = np.sort(np.random.default_rng(0).choice(count, size, False))
        label = str(getattr(y, "name", None) or "label")
        return cls(
            take(rows, chosen), None if all_y is None else all_y[chosen], all_y, count, label
        )

    @classmethod
    def loaded(cls, source: Any) -> "Sample":
        """Read a copy of a dataset or a loader. A UserError says why that cannot be done."""
        if isinstance(source, Iterator):
            raise UserError("its data is an iterator, which a sample would use up")
        with leaving_no_trace():
            batch, count = _one_batch(source)
        sample = cls.of(*_inputs_and_labels(batch))
        return sample._replace(out_of=max(count, sample.out_of))


def needs_loading(data: object) -> bool:
    torch = sys.modules.get("torch")
    kinds = (torch.utils.data.Dataset, torch.utils.data.DataLoader) if torch else ()
    return isinstance(data, (Iterator, *kinds))


def _labels(y: Given) -> NDArray[Any]:
    """A column, or a one-hot row, becomes one label. Any other row of targets stays as it is."""
    labels = as_array(y)
    if labels.size == len(labels):
        return labels.reshape(-1)
    if labels.ndim == 2 and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
        return np.asarray(labels.argmax(axis=1))
    return labels


def _one_batch(source: Any) -> tuple[Any, int]:
    """Return some items, put together as the loader would, and the number that there are."""
    data = sys.modules["torch"].utils.data
    loader = source if isinstance(source, data.DataLoader) else data.DataLoader(source)
    if loader.batch_sampler is None:
        raise UserError("its loader does not make batches of single rows")
    parts = loader.dataset, loader.batch_sampler, loader.collate_fn
    dataset, batches, collate = copy_of(parts, is_data=True)
    items, count = iter(()), 0
    if isinstance(dataset, data.IterableDataset):
        items = iter(dataset)
    else:
        takes_all = type(getattr(batches, "sampler", None)) in (
            data.SequentialSampler,
            data.RandomSampler,
        )
        # Any other sampler may keep to a part of the dataset, such as its training rows.
        indices = range(len(dataset)) if takes_all else _indices_of(batches)
        count = len(indices)
        chosen = np.random.default_rng(0).choice(count, min(count, MOST_POINTS), False)
        items = (dataset[indices[at]] for at in chosen.tolist())
    taken, started = list(islice(items, 8)), perf_counter()
    most = min(MOST_POINTS, MOST_NUMBERS // max(width_of(_inputs_and_labels(collate(taken))[0]), 1))
    for item in islice(items, max(most - len(taken), 0)):
        taken.append(item)
        if len(taken) >= FEWEST_POINTS and perf_counter() - started > LOADING_SECONDS:
            break
    return collate(taken), count


def _indices_of(batches: Any) -> list[int]:
    return sorted(set(map(int, islice(chain.from_iterable(batches), 1_000_000))))


def _inputs_and_labels(batch: Any) -> tuple[Given, Given]:
    """The labels come last, or go by one of the usual names. A batch need not have any."""
    if isinstance(batch, Mapping):
        inputs = {name: part for name, part in batch.items() if name not in LABEL_KEYS}
        y = next((batch[name] for name in LABEL_KEYS if name in batch), None)
        return next(iter(inputs.values())) if len(inputs) == 1 else Arguments((), inputs), y
    if not isinstance(batch, list | tuple):
        return batch, None
    if len(batch) <= 2:
        return batch[0], batch[1] if len(batch) == 2 else None
    return Arguments(tuple(batch[:-1]), {}), batch[-1]
