"""A job is a stretch of training, timed and measured as it goes, which any process can do.

The app, its worker, races, tapes and `tui-nn train` all train through here.
"""

from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache
from time import perf_counter
from typing import NamedTuple

import numpy as np

from tui_nn.data.points import Dataset
from tui_nn.engines.vectorised import NumpyEngine
from tui_nn.runs import batch_losses
from tui_nn.runs.batch_losses import BatchLoss
from tui_nn.runs.history import is_charted
from tui_nn.runs.trail import Footprint, footprint_taker
from tui_nn.settings.settings import Settings
from tui_nn.training.metrics import Judge, Metrics
from tui_nn.training.state import Position, State
from tui_nn.training.trainer import DivergedError, Trainer

STEP_OVERHEAD = 100_000  # a step costs about this many multiplications, however small it is


class Leg(NamedTuple):
    """A stretch of a run over which nothing changes."""

    settings: Settings
    state: State
    stop: Position
    charted: bool = True  # measure the epochs on the way, not just the last
    target: float | None = None  # a score to watch for at every epoch, on any test points
    since: Position = Position(0)  # the last change, after which footprints are dense again


class Job(NamedTuple):
    """Legs to train on one dataset: one for a run, or one for each lane of a race."""

    data: Dataset
    legs: list[Leg]
    is_trial: bool = False  # only its duration is wanted
    is_retrace: bool = False  # only its footprints are wanted


class Arrival(NamedTuple):
    """When a score was first reached."""

    epoch: int
    seconds: float


@dataclass
class Progress:
    """How far a leg came, and what was measured on the way."""

    state: State
    metrics: Metrics | None = None  # measured at `state`; None if even the start had exploded
    rows: list[Metrics] = field(default_factory=list)
    seconds: float = 0.0  # the time spent in training steps alone
    diverged: bool = False
    arrival: Arrival | None = None  # when the leg's target was first met
    batch_losses: list[BatchLoss] = field(default_factory=list)
    footprints: list[Footprint] = field(default_factory=list)


def estimated_work(settings: Settings, data: Dataset, epochs: int) -> int:
    """Count the multiplications of some epochs. A billion take a second or so."""
    steps = 1 + len(data) // (settings.batch or len(data) + 1)
    return epochs * (len(data) * settings.network(data).parameter_count + steps * STEP_OVERHEAD)


@lru_cache(maxsize=4)  # one for each lane of a race
def _prepared(settings: Settings, data: Dataset) -> tuple[Trainer, Judge]:
    trainer = Trainer(settings, data)
    return trainer, Judge(trainer, data)


def train(data: Dataset, leg: Leg) -> Progress:
    if not len(data.training_rows):
        return Progress(leg.state)
    with np.errstate(all="ignore"):  # overflow is caught as divergence
        return _Stint(*_prepared(leg.settings, data), leg).complete()


class _Stint:
    """The work on one leg. A state is measured after the epoch that starts from it."""

    def __init__(self, trainer: Trainer, judge: Judge, leg: Leg) -> None:
        self._trainer, self._judge, self._leg = trainer, judge, leg
        self._progress = progress = Progress(leg.state)
        self._take_footprint = footprint_taker(
            trainer, leg.state.position, leg.since, progress.footprints
        )
        self._losses: list[float] = []  # of the steps of one epoch
        self._recent = deque([leg.state], maxlen=3)

    def complete(self) -> Progress:
        leg, progress = self._leg, self._progress
        if leg.state.position < leg.stop:
            self._finish_importing()
        try:
            while progress.state.position < leg.stop:
                origin, seconds = progress.state, progress.seconds
                self._epoch()
                if self._is_wanted(origin):
                    self._record(origin, self._measure_origin(origin), seconds)
            self._record(progress.state, self._judge.measure(progress.state), progress.seconds)
        except DivergedError:
            _fall_back(self._judge, progress, [*reversed(self._recent), leg.state])
            end = progress.state.position.in_epochs(len(self._trainer.inputs))
            progress.batch_losses = batch_losses.before(progress.batch_losses, end)
        return progress

    def _finish_importing(self) -> None:
        """Load PyTorch or NumPy's generators now, or the first epoch would seem to be slow."""
        _ = self._trainer.engine
        if self._leg.settings.batch or self._leg.settings.dropout:
            _ = np.random

    def _epoch(self) -> None:
        trainer, progress, origin = self._trainer, self._progress, self._progress.state
        self._losses = []
        started = perf_counter()
        if origin.position.offset >= len(trainer.inputs):  # points were removed in mid-epoch
            progress.state = origin._replace(position=Position(origin.position.epoch + 1))
        else:
            progress.state = trainer.epoch(origin, self._leg.stop, self._watch)
        progress.seconds += perf_counter() - started
        self._recent.append(progress.state)
        if self._leg.charted:
            progress.batch_losses += batch_losses.sample(
                self._losses, origin.position, trainer.batch_size, len(trainer.inputs)
            )

    def _watch(self, state: State) -> None:
        self._take_footprint(state)
        self._losses.append(state.batch_loss)

    def _is_wanted(self, state: State) -> bool:
        leg = self._leg
        if state is leg.state and state.position != Position(0):  # an earlier leg ended with it
            return False
        is_watched = leg.target is not None and self._progress.arrival is None
        return is_watched or (leg.charted and is_charted(state.position.epoch))

    def _measure_origin(self, origin: State) -> Metrics:
        """A step on all the points has just made the very forward pass that measuring needs."""
        trainer = self._trainer
        is_whole = origin.position.offset == 0 and trainer.batch_size >= len(trainer.inputs)
        if not (is_whole and isinstance(trainer.engine, NumpyEngine)) or trainer.settings.dropout:
            return self._judge.measure(origin)
        z, *others = trainer.engine.last_outputs
        if others:  # their losses were summed in another order, which would change the last digit
            return self._judge.complete(origin, np.hstack([z, *others]))
        return self._judge.complete(origin, z, self._losses[0])

    def _record(self, state: State, row: Metrics, seconds: float) -> None:
        progress, target = self._progress, self._leg.target
        progress.metrics = row
        if state.position.offset == 0:
            progress.rows.append(row)
        if target is not None and progress.arrival is None and row.judged_score >= target:
            progress.arrival = Arrival(row.epoch, seconds)


def _fall_back(judge: Judge, progress: Progress, newest_first: list[State]) -> None:
    """Keep the last state whose loss is still sound."""
    progress.diverged, progress.metrics = True, None
    for state in newest_first:
        progress.state = state
        try:
            progress.metrics = judge.measure(state)
        except DivergedError:
            continue
        if state.position.offset == 0:
            progress.rows.append(progress.metrics)
        return
