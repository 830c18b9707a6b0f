"""A progress bar on stderr, for the verbs that have no screen."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE_SECONDS = 1.0


class ProgressBar:
    """Shows how much is done, once training has taken more than a second."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._started = time.monotonic()
        self._bar: Progress | None = None

    def show(self, done: int) -> None:
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=done)
        elif time.monotonic() - self._started > PATIENCE_SECONDS and sys.stderr.isatty():
            from rich import console, progress

            self._bar = progress.Progress(
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=sys.stdout.isatty(),  # so that rows are printed above the bar
            )
            self._bar.add_task("training", total=self._total, completed=done)
            self._bar.start()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
