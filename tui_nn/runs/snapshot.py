"""A snapshot is all that a picture may know of what has been learnt, frozen at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset
from tui_nn.data.planes import Predictor
from tui_nn.runs.history import BatchLoss, History
from tui_nn.runs.trail import Trail
from tui_nn.settings.sources import Source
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
    source: Source | None = None  # of its points, if they are a board's
    is_picture: bool = False  # of a model elsewhere, so it has answers only for its own points
    has_answers: bool = True  # a picture may be missing, or not finite

    @property
    def data(self) -> Dataset:
        return self.predictor.data

    @property
    def model(self) -> Model:
        """Only a view that says that it needs the network may ask."""
        assert self.insides is not None
        return self.insides.model

    @property
    def epoch(self) -> int:
        return self.position.epoch

    @property
    def is_rewound(self) -> bool:
        return self.position < self.furthest

    @property
    def is_empty(self) -> bool:
        return not len(self.data.training_rows)
