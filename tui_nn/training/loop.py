"""The one training loop. The app, its worker, races, tapes and `tui-nn train` all run this."""

from dataclasses import dataclass, field
from functools import lru_cache
from time import perf_counter
from typing import NamedTuple

import numpy as np

from tui_nn.data.points import Dataset
from tui_nn.training.history import Metrics, is_charted
from tui_nn.training.settings import Settings
from tui_nn.training.trainer import DivergedError, Position, State, Trainer

_trainer = lru_cache(maxsize=4)(Trainer)  # one for each lane of a race


class Leg(NamedTuple):
    """A stretch of a run over which nothing changes."""

    settings: Settings
    state: State
    stop: Position
    charted: bool = True  # measure the epochs on the way, not just the last
    target: float | None = None  # a score to watch for at every epoch


class Job(NamedTuple):
    """Legs to train on one dataset: one for a run, or one for each lane of a race."""

    data: Dataset
    legs: list[Leg]
    is_trial: bool = False  # only its duration is wanted


class Arrival(NamedTuple):
    epoch: int
    seconds: float


@dataclass
class Progress:
    state: State
    metrics: Metrics | None = None  # of `state`; None if even the leg's start had exploded
    rows: list[Metrics] = field(default_factory=list)
    seconds: float = 0.0  # in training steps alone
    diverged: bool = False
    arrival: Arrival | None = None  # when the leg's target was first met


def train(data: Dataset, leg: Leg) -> Progress:
    if not len(data.training_rows):
        return Progress(leg.state)
    with np.errstate(all="ignore"):  # overflow is caught as divergence
        trainer = _trainer(leg.settings, data)
        progress = Progress(leg.state)
        previous = leg.state
        try:
            if leg.state.position == Position(0) and leg.stop != Position(0):
                _observe(trainer, leg, progress)
            while progress.state.position < leg.stop:
                started = perf_counter()
                state = progress.state
                end = min(leg.stop, Position(state.position.epoch + 1))
                while state.position < end:
                    state = trainer.step(state)
                progress.seconds += perf_counter() - started
                previous, progress.state = progress.state, state
                if state.position < leg.stop:
                    _observe(trainer, leg, progress)
            _record(trainer, leg, progress)
        except DivergedError:
            _fall_back(trainer, progress, [progress.state, previous, leg.state])
        return progress


def _observe(trainer: Trainer, leg: Leg, progress: Progress) -> None:
    is_watched = leg.target is not None and progress.arrival is None
    if is_watched or (leg.charted and is_charted(progress.state.position.epoch)):
        _record(trainer, leg, progress)


def _record(trainer: Trainer, leg: Leg, progress: Progress) -> None:
    row = progress.metrics = trainer.measure(progress.state)
    if progress.state.position.offset == 0:
        progress.rows.append(row)
    if leg.target is not None and progress.arrival is None and row.score >= leg.target:
        progress.arrival = Arrival(row.epoch, progress.seconds)


def _fall_back(trainer: Trainer, progress: Progress, newest_first: list[State]) -> None:
    """Keep the last state whose loss is still sound."""
    progress.diverged, progress.metrics = True, None
    for state in newest_first:
        progress.state = state
        try:
            progress.metrics = trainer.measure(state)
        except DivergedError:
            continue
        if state.position.offset == 0:
            progress.rows.append(progress.metrics)
        return
