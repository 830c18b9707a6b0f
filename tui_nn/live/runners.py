"""A runner does training jobs. The live app's uses a worker process; the others work inline."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

from tui_nn.plugins.faults import EngineError, PluginError
from tui_nn.runs.jobs import Job, Progress, train


class Failure(NamedTuple):
    """Why a job could not be finished."""

    message: str
    culprit: int | None = None  # the index of the leg whose plug-in is at fault, if one is
    is_engine: bool = True  # another engine can stand in, but no other activation or optimizer


Outcome = list[Progress] | Failure


def perform(job: Job, before_leg: Callable[[int], object] = lambda index: None) -> Outcome:
    results = []
    for index, leg in enumerate(job.legs):
        try:
            before_leg(index)
            results.append(train(job.data, leg))
        except PluginError as error:
            return Failure(str(error), index, isinstance(error, EngineError))
    return results


class Runner(Protocol):
    """Does one job at a time, and is polled for its outcome."""

    slice_seconds: float  # how long a job should take, for the picture to keep moving

    def submit(self, job: Job | None) -> None:
        """Abandon any earlier job, and start this one."""

    def poll(self) -> Outcome | None:
        """Return the last job's outcome once it is ready. Each outcome is returned only once."""


class InlineRunner:
    """A runner that does the job in this process, at the moment when it is polled."""

    slice_seconds = math.inf

    def __init__(self) -> None:
        self._job: Job | None = None

    def submit(self, job: Job | None) -> None:
        self._job = job

    def poll(self) -> Outcome | None:
        job, self._job = self._job, None
        return None if job is None else perform(job)
