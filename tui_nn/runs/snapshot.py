"""The screen shows one subject, such as a run, a race or a log, by asking it for a snapshot.

A snapshot is all that a picture may know of what has been learnt, frozen at one moment.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset
from tui_nn.data.planes import Predictor
from tui_nn.runs.history import BatchLoss, History, Trail
from tui_nn.runs.jobs import Job
from tui_nn.settings.settings import Settings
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
    changed_at: Sequence[int] = ()  # the epochs of the user's changes, or of a log's measurements
    note: str = ""  # on the last of them before `position`
    insides: Insides | None = None
    identity: object = None  # the same in all the snapshots of one run
    version: int = 0  # it differs once anything but training has changed that run
    unit: str = "epoch"  # what its positions count
    held_out_side: str = "test"  # a script may call its second loss "val"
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


class Headline(NamedTuple):
    """What the header says of a subject."""

    name: str
    state: str = ""  # such as "training"
    progress: str = ""
    remark: str = ""


class Subject(ABC):
    """Whatever the screen can show."""

    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    @property
    @abstractmethod
    def headline(self) -> Headline: ...

    @property
    @abstractmethod
    def status(self) -> str:
        """It is "training" while the screen changes, or else "paused", "done" or "diverged"."""

    @property
    def notice(self) -> str:
        """Whatever the user should know, for as long as it is so."""
        return ""

    def tick(self, now: float) -> bool:
        """Follow whatever changes by itself, and say whether there is something new to show."""
        return False


class Still(Subject):
    """A model that no longer changes, such as a fitted tree."""

    def __init__(self, snapshot: Snapshot, name: str = "") -> None:
        self._snapshot, self._name = snapshot, name or snapshot.data.name

    def snapshot(self) -> Snapshot:
        return self._snapshot

    @property
    def headline(self) -> Headline:
        return Headline(self._name)

    @property
    def status(self) -> str:
        return "done"


class Playback(Subject):
    """A subject that trains towards a goal. It plans each job, and absorbs the result.

    Its attributes are for reading. Only its own methods change them.
    """

    def __init__(self, goal: int) -> None:
        self.goal = goal  # the epoch to stop at
        self.paused = False
        self.version = 0  # goes up whenever a job that was planned earlier would be stale

    @property
    @abstractmethod
    def epoch(self) -> int: ...

    @property
    @abstractmethod
    def settings(self) -> Settings: ...

    @property
    @abstractmethod
    def epoch_seconds(self) -> float | None:
        """How long an epoch has taken lately, once that is known."""

    @property
    def can_train_on(self) -> bool:
        """Say whether there is any more to do once the goal is reached."""
        return True

    @abstractmethod
    def plan(self, epochs: int) -> Job | None:
        """Return the next piece of work, with at most this many epochs of ordinary play."""

    @abstractmethod
    def absorb(self, job: Job, results: list[Any]) -> None:
        """Take in the results of a job, wherever it was done."""

    @abstractmethod
    def step(self) -> None:
        """Train one more epoch, and then pause."""

    def toggle(self) -> None:
        """Play or pause. If training is done, go on for as many epochs again."""
        if self.status == "done":
            self.goal = self.epoch + max(self.settings.epochs, 1)
            self.pause(False)
        else:
            self.pause(not self.paused)

    def pause(self, is_paused: bool = True) -> None:
        self.paused = is_paused
        self.version += 1
