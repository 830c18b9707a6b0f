"""Play and pause, which work the same for a run and for a race."""

from abc import ABC, abstractmethod
from typing import Any

from tui_nn.runs.jobs import Job
from tui_nn.settings.settings import Settings


class Playback(ABC):
    """Something that trains towards a goal. It plans each job, and absorbs the result.

    Its attributes are for reading. Only its own methods change them.
    """

    unit = "epoch"  # what the header calls the things that it counts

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
    def status(self) -> str:
        """The status is "training", "paused", "done" or "diverged"."""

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
