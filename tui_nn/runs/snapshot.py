"""A snapshot is all that a picture may know of what has been learnt, frozen at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset, Predictor
from tui_nn.runs.history import BatchLoss, History
from tui_nn.runs.run import Run
from tui_nn.runs.trail import Trail
from tui_nn.training.metrics import Metrics
from tui_nn.training.model import Model
from tui_nn.training.state import Position, State


class Insides(NamedTuple):
    """What only our own network can show."""

    model: Model
    state: State
    start: Floats
    trail: Trail
    epoch_seconds: float | None
    chooses_penalty: bool

    @classmethod
    def of(cls, run: Run) -> "Insides":
        return cls(
            run.model, run.state, run.start, run.trail, run.epoch_seconds, run.chooses_penalty
        )


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A predictor, and any history and insides. It has no way back to the run."""

    predictor: Predictor
    history: History = field(default_factory=History)
    metrics: Metrics | None = None  # measured at `position`
    position: Position = Position(0)  # noqa: RUF009
    furthest: Position = Position(0)  # noqa: RUF009
    goal: int = 0
    ghost: History = field(default_factory=History)  # a future that was abandoned after a rewind
    batch_losses: Sequence[BatchLoss] = ()
    changed_at: Sequence[int] = ()  # the epochs of the user's changes
    note: str = ""  # on the last of them before `position`
    insides: Insides | None = None
    identity: object = None  # the same in all the snapshots of one run
    version: int = 0  # it differs once anything but training has changed that run
    unit: str = "epoch"  # what its positions count

    @classmethod
    def of(cls, run: Run) -> "Snapshot":
        position = run.state.position
        return cls(
            run.model,
            History(run.history.rows),
            run.metrics,
            position,
            run.furthest.position,
            run.goal,
            run.ghost,
            run.batch_losses_so_far(),
            [change.position.epoch for change in run.changes[1:]],
            run.change_at(position).note,
            Insides.of(run),
            run.identity,
            run.version,
        )

    @property
    def data(self) -> Dataset:
        return self.predictor.data

    @property
    def epoch(self) -> int:
        return self.position.epoch

    @property
    def is_rewound(self) -> bool:
        return self.position < self.furthest

    @property
    def is_empty(self) -> bool:
        return not len(self.data.training_rows)
