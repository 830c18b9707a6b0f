"""What could not be made again, and so must never be lost without a word.

That is the user's own work (drawn points and typed weights), and points whose file is gone.
Undo, autosave, its pruning, `--resume` and every check before overwriting ask this module. Own
work is read from a run's log alone, so a run knows it after saving and reopening too.
"""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tui_nn import checksums, files
from tui_nn.data.dataset import Dataset
from tui_nn.errors import UserError
from tui_nn.runs import run_file
from tui_nn.runs.changes import Change
from tui_nn.runs.run import Run
from tui_nn.runs.run_file import SavedRun
from tui_nn.settings.option import Effect
from tui_nn.settings.overrides import OPTIONS, differing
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


class Worth(StrEnum):
    """How much a run is worth keeping, from most to least."""

    EDITED = "edited"  # it holds the user's own work
    CHANGED = "changed"  # only its settings are the user's
    WATCHED = "watched"

    @classmethod
    def of(cls, source: Source, run: Run) -> "Worth":
        if OwnWork.of(source, run.changes):
            return cls.EDITED
        changed = {option.name for option in differing(source.defaults, run.settings)}
        changed -= {"engine", "l2", "input-l1"} if run.chooses_penalty else {"engine"}
        return cls.CHANGED if changed else cls.WATCHED


def check_target(
    path: Path, force: bool, saving: SavedRun | None = None, override: str = "--force"
) -> None:
    """Refuse a target before the work is done. `saving` is any run that will take its place."""
    files.check_writable(path)
    if not force and (reason := reason_to_keep(path, saving)):
        raise UserError(f"{path} {reason}; choose another name, or replace it with {override}.")


def reason_to_keep(path: Path, saving: SavedRun | None) -> str:
    """Say why this file should not be replaced, or return "" if nothing would be lost."""
    with files.checked_access("write", path):
        if not files.exists(path):
            return ""
        if files.is_read_only(path):
            return "is read-only"
        if not path.stat().st_size or checksums.is_intact(path):
            return ""
    if not run_file.is_signed(path):
        return "already exists, and may hold work of yours"
    if run_file.lacks_plug_in(path):
        return "is a saved run that needs a plug-in"
    try:
        source, run, _ = run_file.load(path)
    except UserError:
        return "is a saved run that this tui-nn cannot read"
    work = OwnWork.of(source, run.changes)
    if not (OwnWork.of(saving.source, saving.run.changes) if saving else OwnWork()).includes(work):
        return f"holds {work} that would be lost"
    if source.points is None or source.file_is_unchanged:
        return ""
    is_newer_file = saving and source.file_exists and saving.source.name == source.name
    if is_newer_file or (saving and saving.source.has_points_of(source)):
        return ""
    return "may be the only copy of its points, since no file that they came from still has them"


def may_prune(path: Path, newer: Sequence[Path]) -> bool:
    """Say whether an autosaved run that adds no work may go, given its board's newer ones.

    One that needs a missing plug-in stays, and so does the last copy of points whose file is gone.
    """
    points = run_file.digest_of_orphaned_points(path)
    if points is not None and points not in map(run_file.digest_of_orphaned_points, newer):
        return False
    return not run_file.lacks_plug_in(path)
