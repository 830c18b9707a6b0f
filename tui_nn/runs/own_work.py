"""The user's own work is what no preset, file or flag can make again: drawn points, typed weights.

Undo, notices, autosave, `--resume` and every check before overwriting ask this module. The answer
comes from the run's log alone, so a run knows it after saving and reopening too.
"""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nn.data.dataset import Dataset
from tui_nn.runs.changes import Change
from tui_nn.settings.option import Effect
from tui_nn.settings.overrides import OPTIONS
from tui_nn.settings.settings import Settings
from tui_nn.settings.sources import Source
from tui_nn.training.state import Position

_ALL = -1  # the parameter of a jump, which sets every one


class TypedIn(NamedTuple):
    """A weight that the user typed, with the network and the position at which they typed it."""

    network: str
    position: Position
    parameter: int
    value: float  # of a jump, its checksum


@dataclass(frozen=True, eq=False)
class OwnWork:
    """What a run holds that was made by hand. It is false when there is nothing."""

    drawing: Dataset | None = None
    weights: frozenset[TypedIn] = frozenset()

    @classmethod
    def of(cls, source: Source, changes: Sequence[Change]) -> "OwnWork":
        latest, settings = changes[-1], changes[-1].settings
        network = f"{settings.network(latest.data)!r} {settings.features} {settings.seed}"
        weights = [
            TypedIn(network, c.position, w.parameter, w.now) for c in changes for w in c.typed
        ]
        jumps = ((c.position, c.jump) for c in changes if c.jump is not None)
        weights += [TypedIn(network, at, _ALL, zlib.crc32(jump.tobytes())) for at, jump in jumps]
        return cls(latest.data if _is_drawn(source, latest) else None, frozenset(weights))

    def __bool__(self) -> bool:
        return self.drawing is not None or bool(self.weights)

    def __str__(self) -> str:
        return describe(self.drawing is not None, bool(self.weights))

    def includes(self, other: "OwnWork") -> bool:
        """Say whether all of the other's work is here too, as it is in a run's continuation."""
        if other.drawing is None:
            return other.weights <= self.weights
        has_drawing = self.drawing is not None and same_points(self.drawing, other.drawing)
        return has_drawing and other.weights <= self.weights

    def digest(self) -> str:
        """A short name that is the same for the same work, however far its run has trained."""
        content = hashlib.sha256(repr(sorted(self.weights)).encode())
        if self.drawing is not None:
            for numbers in (self.drawing.rows, self.drawing.labels):
                content.update(np.ascontiguousarray(numbers).ravel().data)
        return content.hexdigest()[:16]


def describe(has_points: bool, has_weights: bool) -> str:
    if has_points and has_weights:
        return "edited points and weights"
    return "edited points" if has_points else "edited weights"


def _is_drawn(source: Source, change: Change) -> bool:
    """Say whether these points differ from the source's. An empty board is nobody's work."""
    data, settings = change.data, change.settings
    if source.points is None:
        fields = [o.field for o in OPTIONS.values() if o.effect is Effect.POINTS]
        recipe = {field: getattr(settings, field) for field in fields}
        split = settings.test_fraction if settings.label_noise else 0  # it decides what is flipped
        original = _original(source, Settings(**recipe, test_fraction=split))
    else:
        original = source.points
    if source.unprojected is not None and len(data) == len(original):
        # Each split has its own projection, whose last digits differ from machine to machine.
        xy = data.inputs.as_rows(source.unprojected)
        return not (
            np.array_equal(data.labels, original.labels) and np.allclose(data.rows, xy, 0, 1e-9)
        )
    return len(data) > 0 and not same_points(data, original)


_original = lru_cache(maxsize=4)(Source.dataset)


def same_points(a: Dataset, b: Dataset) -> bool:
    if not np.array_equal(a.labels, b.labels):
        return False
    ours, theirs = a.table_values, b.table_values
    return ours is theirs or np.array_equal(ours, theirs, equal_nan=True)
