"""A job is a stretch of training, timed and measured as it goes, which any process can do.

The app, its worker, races, tapes and `tui-nn train` all train through here.
"""

import math
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from time import perf_counter
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from tui_nn.data.dataset import Dataset, cached_until_edit
from tui_nn.engines.vectorised import NumpyEngine
from tui_nn.errors import UserError
from tui_nn.plugins.faults import EngineError
from tui_nn.runs import history
from tui_nn.runs.history import BatchLoss, Waypoint, waypoint_taker
from tui_nn.settings.settings import Settings
from tui_nn.training.metrics import Evaluator, Metrics
from tui_nn.training.state import Position, State
from tui_nn.training.trainer import DivergedError, Trainer

Tag = TypeVar("Tag")


class Segment(NamedTuple):
    """A stretch of a run over which nothing changes."""

    settings: Settings
    state: State
    stop: Position
    charted: bool = True  # measure the epochs on the way, not just the last
    target: float | None = None  # a score to watch for at every epoch, on any test points
    since: Position = Position(0)  # the last change, after which waypoints are dense again


class Errand(NamedTuple):
    """Work that is done in one go, such as fitting a tree or scoring a whole run."""

    settings: Settings  # which name any plug-ins that it needs
    work: Callable[[Dataset], object]
    is_one_long_call: bool = False  # to a library, so that only ending its process stops it


class Purpose(Enum):
    """What is wanted of a job."""

    TRAINING = auto()
    TIMING = auto()  # only its duration
    RETRACING = auto()  # only the path of its parameters


class Job(NamedTuple):
    """Work on one dataset: a segment for a run, one for each lane of a race, or errands."""

    data: Dataset
    segments: list[Segment]
    purpose: Purpose = Purpose.TRAINING
    errands: Sequence[Errand] = ()

    @property
    def tasks(self) -> list[Segment | Errand]:
        return [*self.segments, *self.errands]


class TimeToTarget(NamedTuple):
    """When a score was first reached."""

    epoch: int
    seconds: float


@dataclass
class Progress:
    """How far a segment came, and what was measured on the way."""

    state: State
    metrics: Metrics | None = None  # measured at `state`; None if even the start had exploded
    rows: list[Metrics] = field(default_factory=list)
    seconds: float = 0.0  # the time spent in training steps alone
    diverged: bool = False
    time_to_target: TimeToTarget | None = None  # when the segment's target was first met
    batch_losses: list[BatchLoss] = field(default_factory=list)
    waypoints: list[Waypoint] = field(default_factory=list)


@cached_until_edit(4)  # one for each lane of a race
def _prepared(settings: Settings, data: Dataset) -> tuple[Trainer, Evaluator]:
    trainer = Trainer(settings, data)
    return trainer, Evaluator(trainer, data)


def train(data: Dataset, segment: Segment) -> Progress:
    if not len(data.training_rows):
        return Progress(segment.state)
    with np.errstate(all="ignore"):  # overflow is caught as divergence
        trainer, evaluator = _prepared(segment.settings, data)
        return _SegmentTrainer(trainer, evaluator, segment).complete()


class _SegmentTrainer:
    """The work on one segment. A state is measured after the epoch that starts from it."""

    def __init__(self, trainer: Trainer, evaluator: Evaluator, segment: Segment) -> None:
        self._trainer, self._evaluator, self._segment = trainer, evaluator, segment
        self._progress = progress = Progress(segment.state)
        self._take_waypoint = waypoint_taker(
            trainer, segment.state.position, segment.since, progress.waypoints
        )
        self._losses: list[float] = []  # of the steps of one epoch
        self._recent = deque([segment.state], maxlen=3)

    def complete(self) -> Progress:
        segment, progress = self._segment, self._progress
        if segment.state.position < segment.stop:
            self._finish_importing()
        try:
            while progress.state.position < segment.stop:
                origin, seconds = progress.state, progress.seconds
                self._epoch()
                if self._is_wanted(origin):
                    self._record(origin, self._measure_origin(origin), seconds)
            self._record(progress.state, self._evaluator.measure(progress.state), progress.seconds)
        except DivergedError:
            _fall_back(self._evaluator, progress, [*reversed(self._recent), segment.state])
            end = progress.state.position.in_epochs(len(self._trainer.inputs))
            progress.batch_losses = history.batch_losses_before(progress.batch_losses, end)
        return progress

    def _finish_importing(self) -> None:
        """Load PyTorch or NumPy's generators now, or the first epoch would seem to be slow."""
        _ = self._trainer.engine
        if self._segment.settings.batch or self._segment.settings.dropout:
            _ = np.random

    def _epoch(self) -> None:
        trainer, progress, origin = self._trainer, self._progress, self._progress.state
        self._losses = []
        started = perf_counter()
        if origin.position.offset >= len(trainer.inputs):  # points were removed in mid-epoch
            progress.state = origin._replace(position=Position(origin.position.epoch + 1))
        else:
            progress.state = trainer.epoch(origin, self._segment.stop, self._watch)
        progress.seconds += perf_counter() - started
        self._recent.append(progress.state)
        if self._segment.charted:
            progress.batch_losses += history.sample_batch_losses(
                self._losses, origin.position, trainer.batch_size, len(trainer.inputs)
            )

    def _watch(self, state: State) -> None:
        self._take_waypoint(state)
        self._losses.append(state.batch_loss)

    def _is_wanted(self, state: State) -> bool:
        segment = self._segment
        if state is segment.state and state.position != Position(
            0
        ):  # an earlier segment ended with it
            return False
        is_watched = segment.target is not None and self._progress.time_to_target is None
        return is_watched or (segment.charted and history.is_charted(state.position.epoch))

    def _measure_origin(self, origin: State) -> Metrics:
        """A step on all the points has just made the very forward pass that measuring needs."""
        trainer = self._trainer
        is_whole = origin.position.offset == 0 and trainer.batch_size >= len(trainer.inputs)
        if not (is_whole and isinstance(trainer.engine, NumpyEngine)) or trainer.settings.dropout:
            return self._evaluator.measure(origin)
        z, *others = trainer.engine.last_outputs
        if others:  # their losses were summed in another order, which would change the last digit
            return self._evaluator.complete(origin, np.hstack([z, *others]))
        return self._evaluator.complete(origin, z, self._losses[0])

    def _record(self, state: State, row: Metrics, seconds: float) -> None:
        progress, target = self._progress, self._segment.target
        progress.metrics = row
        if state.position.offset == 0:
            progress.rows.append(row)
        if target is not None and progress.time_to_target is None and row.judged_score >= target:
            progress.time_to_target = TimeToTarget(row.epoch, seconds)


def _fall_back(evaluator: Evaluator, progress: Progress, newest_first: list[State]) -> None:
    """Keep the last state whose loss is still sound."""
    progress.diverged, progress.metrics = True, None
    for state in newest_first:
        progress.state = state
        try:
            progress.metrics = evaluator.measure(state)
        except DivergedError:
            continue
        if state.position.offset == 0:
            progress.rows.append(progress.metrics)
        return


class Failure(NamedTuple):
    """Why a job could not be finished."""

    message: str
    culprit: int | None = None  # the index of the task that is at fault, if one is
    is_engine: bool = True  # another engine can stand in, but no other activation or optimizer


Outcome = list[Any] | Failure  # a segment's Progress, or what an errand's work returns, for each


def perform(job: Job, before_task: Callable[[int], object] = lambda index: None) -> Outcome:
    results = []
    for index, task in enumerate(job.tasks):
        try:
            before_task(index)
            results.append(
                task.work(job.data) if isinstance(task, Errand) else train(job.data, task)
            )
        except UserError as error:
            return Failure(str(error), index, isinstance(error, EngineError))
    return results


class Runner(Protocol):
    """Does one job at a time, and is polled for its outcome."""

    slice_seconds: float  # how long a job should take, for the picture to keep moving
    on_outcome: Callable[[], object]  # another thread may call it when `poll` has something

    def submit(self, job: Job | None) -> None:
        """Abandon any earlier job, and start this one."""

    def poll(self) -> Outcome | None:
        """Return the last job's outcome once it is ready. Each outcome is returned only once."""

    def close(self) -> None: ...


class InlineRunner:
    """A runner that does the job in this process, at the moment when it is polled."""

    slice_seconds = math.inf

    def __init__(self) -> None:
        self._job: Job | None = None
        self.on_outcome: Callable[[], object] = lambda: None

    def submit(self, job: Job | None) -> None:
        self._job = job

    def poll(self) -> Outcome | None:
        job, self._job = self._job, None
        return None if job is None else perform(job)

    def close(self) -> None:
        self._job = None


class Pool(Generic[Tag]):
    """Several runners, for a command with no screen. A tag says which job an outcome is of."""

    def __init__(self, runners: Sequence[Runner]) -> None:
        self._runners, self._woken = runners, threading.Semaphore(0)
        self._busy: dict[Runner, Tag] = {}
        for runner in runners:
            runner.on_outcome = self._woken.release

    @property
    def idle(self) -> int:
        return len(self._runners) - len(self._busy)

    @property
    def tags(self) -> list[Tag]:
        return list(self._busy.values())

    def submit(self, job: Job, tag: Tag) -> None:
        runner = next(runner for runner in self._runners if runner not in self._busy)
        self._busy[runner] = tag
        runner.submit(job)

    def next_outcome(self) -> tuple[Tag, Outcome]:
        """Wait for whichever job finishes first."""
        while True:
            for runner in self._busy:
                if (outcome := runner.poll()) is not None:
                    return self._busy.pop(runner), outcome
            self._woken.acquire()

    def close(self) -> None:
        for runner in self._runners:
            runner.close()
