"""A race is several models on the same points, with its networks kept level epoch by epoch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tui_nn.data.dataset import Dataset
from tui_nn.data.planes import Predictor
from tui_nn.errors import UserError
from tui_nn.evaluation.intervals import leader_on_rows
from tui_nn.evaluation.scores import answers_of, guesses, metric_for, plain_metric
from tui_nn.features.races.classics import Classic, Fit, Fitted
from tui_nn.features.races.entries import enter, short_names
from tui_nn.nn.metrics import Answers
from tui_nn.runs.contest import Contest
from tui_nn.runs.jobs import Job, TimeToTarget
from tui_nn.runs.run import Run
from tui_nn.runs.snapshot import Snapshot
from tui_nn.settings.overrides import Overrides
from tui_nn.settings.settings import Settings
from tui_nn.settings.sources import Source
from tui_nn.training.metrics import Metrics
from tui_nn.training.state import Position

DEFAULT_TARGET = 0.99
MOST_SIDE_BY_SIDE = 4


@dataclass(eq=False)
class Lane:
    """One of a race's runs, and how it has fared."""

    name: str
    run: Run
    seconds: float = 0.0
    time_to_target: TimeToTarget | None = None
    best: Metrics | None = None  # its first epoch with its highest score, until it arrives
    failure: str | None = None  # why its engine could not go on

    @property
    def predictor(self) -> Predictor:
        return self.run.model

    def snapshot(self) -> Snapshot:
        return self.run.snapshot()

    @property
    def is_out(self) -> bool:
        return self.run.has_diverged or bool(self.failure)


@dataclass(eq=False)
class ClassicLane:
    """A model that has no epochs, and is fitted once before the networks start."""

    name: str
    classic: Classic
    predictor: Fitted | None = None  # until it is fitted, that of the race before an edit
    fit: Fit | None = None
    score: float | None = None
    test_score: float | None = None
    seconds: float = 0.0
    failure: str | None = None

    @property
    def is_out(self) -> bool:
        return bool(self.failure)

    def snapshot(self) -> Snapshot | None:
        return None if self.predictor is None else Snapshot(self.predictor)

    def take(self, fit: Fit, data: Dataset) -> None:
        self.predictor = Fitted(self.classic.settings, data, fit.estimator)
        self.fit, self.seconds = fit, fit.seconds
        self.score, self.test_score = map(plain_metric(data).of, (fit.training, fit.test))


class Standing(NamedTuple):
    """All that a judge needs of a lane. It is frozen, so that a thread can do the judging."""

    lane: Lane | ClassicLane
    subject: Predictor | Answers  # a classic model has given its answers already
    arrival: int | None = None  # the epoch at which it reached a target that counts


class Judgement(NamedTuple):
    """Each lane's score by the race's metric, and who leads."""

    scores: dict[Lane | ClassicLane, float | None]
    leader: Lane | ClassicLane | None = None


class Race(Contest):
    """Variations on a run, each with some settings of its own, trained side by side."""

    def __init__(
        self, source: Source, base: Run, lanes: Sequence[Overrides], target: float = DEFAULT_TARGET
    ) -> None:
        if not 2 <= len(lanes) <= MOST_SIDE_BY_SIDE:
            raise UserError(f"A race needs two to four lanes, not {len(lanes)}.")
        if any("epochs" in changes for changes in lanes):
            raise UserError(
                "All lanes share --epochs; give it once, outside the lanes, or --try it."
            )
        entries = enter(source, base, lanes)
        self.lanes: list[Lane | ClassicLane] = [
            ClassicLane(e.name, e.classic) if e.classic else Lane(e.name, e.run) for e in entries
        ]
        self.networks = [lane for lane in self.lanes if isinstance(lane, Lane)]
        self.classics = [lane for lane in self.lanes if isinstance(lane, ClassicLane)]
        super().__init__(base, base.settings.epochs if self.networks else 0)
        self.lane_settings, self.target, self.data = lanes, target, base.data
        self.short_names = short_names([entry.changes for entry in entries])
        self._settings = entries[0].run.settings
        self.metric = metric_for(base.settings.metric, self.data)
        self._judged_rows = np.flatnonzero(self.data.test == self.has_test_points)
        self.guessing = self.metric.of(guesses(self.data, self.metric, self._judged_rows))
        self._steps = 0  # epochs asked for while paused

    @property
    def running(self) -> list[Lane]:
        return [lane for lane in self.networks if not lane.is_out]

    @property
    def unfitted(self) -> list[ClassicLane]:
        return [lane for lane in self.classics if lane.fit is None and not lane.is_out]

    @property
    def runs(self) -> list[Run]:
        return [lane.run for lane in self.running]

    @property
    def alike_lanes(self) -> list[Lane]:
        """The largest group of lanes whose parameters mean the same, so that they share a map."""
        models = [lane.run.model for lane in self.networks]
        kinds = [(m.network, m.settings.features, m.settings.standardize) for m in models]
        commonest = max(kinds, key=kinds.count, default=None)
        return [lane for lane, kind in zip(self.networks, kinds, strict=True) if kind == commonest]

    @property
    def epoch(self) -> int:
        return max((lane.run.epoch for lane in self.networks), default=0)

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def epoch_seconds(self) -> float:
        return sum(lane.run.epoch_seconds or 0 for lane in self.running)

    @property
    def status(self) -> str:
        if all(lane.is_out for lane in self.lanes):
            return "paused" if any(lane.failure for lane in self.lanes) else "diverged"
        if not self.unfitted and (self.epoch >= self.goal or not self.running):
            return "done"
        return "paused" if self.paused else "training"

    @property
    def has_test_points(self) -> bool:
        return bool(self.data.test.any())

    @property
    def can_be_judged(self) -> bool:
        """A tree can learn any training points by heart, so those cannot rank kinds of model."""
        return self.has_test_points or not self.classics

    @property
    def standings(self) -> list[Standing]:
        """List the lanes that are in the race, or none while it is too early to tell."""
        if not self.can_be_judged or self.unfitted or (self.running and not self.epoch):
            return []
        standings = [Standing(lane, lane.fit.test) for lane in self.classics if lane.fit]
        for lane in self.running:
            if lane.run.metrics is not None:
                standings.append(Standing(lane, lane.run.model, self.arrival(lane)))
        return standings

    @property
    def has_plain_metric(self) -> bool:
        """Say whether it is judged by what the lanes' curves show, and what the target is for."""
        return self.metric is plain_metric(self.data)

    def arrival(self, lane: Lane | ClassicLane) -> int | None:
        """Say when a lane reached a target on training points, if it is still there."""
        if self.has_test_points or not self.has_plain_metric:
            return None
        if not isinstance(lane, Lane) or not lane.time_to_target:
            return None
        is_there = lane.run.metrics is not None and lane.run.metrics.score >= self.target
        return lane.time_to_target.epoch if is_there else None

    def judge(self, standings: Sequence[Standing]) -> Judgement:
        """The first lane to arrive leads. Failing that, one that is clearly ahead of the rest."""
        answers = {
            lane: subject
            if isinstance(subject, Answers)
            else answers_of(subject, self._judged_rows)
            for lane, subject, _ in standings
        }
        scores = {lane: self.metric.of(own) for lane, own in answers.items()}
        if arrivals := [each.arrival for each in standings if each.arrival is not None]:
            first, *level = (each for each in standings if each.arrival == min(arrivals))
            return Judgement(scores, None if level else first.lane)
        units = self.data.units(self._judged_rows)
        return Judgement(scores, leader_on_rows(answers, self.metric, units))

    @property
    def leader(self) -> Lane | ClassicLane | None:
        return self.judge(self.standings).leader

    def again(self, source: Source, base: Run) -> "Race":
        race = Race(source, base, self.lane_settings, self.target)
        if race.data.classes == self.data.classes:
            for lane, before in zip(race.classics, self.classics, strict=True):
                lane.predictor = before.predictor
        return race

    @property
    def can_train_on(self) -> bool:
        return bool(self.running)

    def step(self) -> None:
        self.pause()
        if self.running:
            self._steps += 1
        self.goal = max(self.goal, self.epoch + self._steps)

    def plan(self, epochs: int) -> Job | None:
        if self.unfitted:
            classic = self.unfitted[0].classic
            return Job(self.data, [], errands=[classic.errand(classic.fit, self.data)])
        if any(lane.run.awaits_penalty for lane in self.running):
            return None
        if any(lane.run.needs_measuring for lane in self.running):
            stop = self.epoch
        elif self.running and (self._steps or (epochs and self.status == "training")):
            stop = min(self.epoch + (self._steps or epochs), self.goal)
        else:
            return None
        segments = []
        for lane in self.running:
            (segment,) = lane.run.job_towards(Position(stop)).segments
            segments.append(segment._replace(target=None if lane.time_to_target else self.target))
        return Job(self.data, segments)

    def absorb(self, job: Job, results: list[Any]) -> None:
        if job.errands:
            self.unfitted[0].take(results[0], self.data)
            return
        self._steps = 0
        for lane, segment, progress in zip(self.running, job.segments, results, strict=True):
            lane.run.absorb(Job(job.data, [segment]), [progress])
            if lane.time_to_target is None:
                rows = [lane.best, *progress.rows] if lane.best else progress.rows
                lane.best = max(rows, key=lambda row: row.judged_score, default=None)
            if time_to_target := progress.time_to_target:
                lane.time_to_target = TimeToTarget(
                    time_to_target.epoch, lane.seconds + time_to_target.seconds
                )
            lane.seconds += progress.seconds

    def drop(self, task: int, failure: str) -> str:
        lane = self.unfitted[0] if self.unfitted else self.running[task]
        lane.failure = failure
        return f"Lane {self.lanes.index(lane) + 1} is out. {failure}"
