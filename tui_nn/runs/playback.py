"""The screen shows one subject, such as a run, a race or a log, by asking it for a snapshot."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from tui_nn.runs.jobs import Job
from tui_nn.runs.snapshot import Snapshot
from tui_nn.settings.settings import Settings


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
