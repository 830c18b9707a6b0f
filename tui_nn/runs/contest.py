"""What the session needs of a race or a grid, which trains several runs in place of one."""

from abc import abstractmethod

from tui_nn.runs.run import Run
from tui_nn.runs.snapshot import Headline, Playback, Snapshot


class Contest(Playback):
    """Variations on a run, which train in its place, as a race's lanes do."""

    unit = "epoch"  # what the header calls the things that it counts

    def __init__(self, base: Run, goal: int) -> None:
        super().__init__(goal)
        self._base = base

    def snapshot(self) -> Snapshot:
        """It is of the run that they vary. Each lane has a snapshot of its own."""
        return self._base.snapshot()

    @property
    def headline(self) -> Headline:
        progress = f"{self.unit} {self.epoch}/{self.goal}" if self.goal else ""
        return Headline(self._base.data.name, self.status, progress)

    @property
    @abstractmethod
    def runs(self) -> list[Run]:
        """Those that are still training."""

    @abstractmethod
    def drop(self, task: int, failure: str) -> str:
        """Go on without the lane whose part of the last job failed, and return a sentence on it."""
