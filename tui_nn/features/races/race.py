"""A race is several runs on the same points, kept level epoch by epoch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tui_nn.errors import UserError
from tui_nn.runs.cross_validation import PENALTY_FIELDS
from tui_nn.runs.jobs import Job, Progress, TimeToTarget
from tui_nn.runs.run import Run, StandIn
from tui_nn.settings.option import Effect, as_text
from tui_nn.settings.overrides import OPTIONS, Overrides
from tui_nn.settings.settings import Settings
from tui_nn.settings.sources import Source
from tui_nn.training.metrics import Metrics
from tui_nn.training.state import Position

DEFAULT_TARGET = 0.99
SHARED = [
    o for o in OPTIONS.values() if o.effect in (Effect.SPLIT, Effect.POINTS) or o.name == "epochs"
]


@dataclass(eq=False)
class Lane:
    """One of a race's runs, and how it has fared."""

    name: str
    run: Run
    seconds: float = 0.0
    time_to_target: TimeToTarget | None = None
    best: Metrics | None = None  # its first epoch with its highest score, until it arrives
    failure: str | None = None  # why its engine could not go on


class Race(StandIn):
    """Variations on a run, each with some settings of its own, trained side by side."""

    def __init__(
        self, source: Source, base: Run, lanes: Sequence[Overrides], target: float = DEFAULT_TARGET
    ) -> None:
        super().__init__(base.settings.epochs)
        if not 2 <= len(lanes) <= 4:
            raise UserError(f"A race needs two to four lanes, not {len(lanes)}.")
        if base.is_empty:
            raise UserError("There is nothing to race on; add some points first.")
        self.lane_settings, self.target, self.data = lanes, target, base.data
        self.lanes = [_lane(n, source, base, changes) for n, changes in enumerate(lanes, 1)]
        self.short_names = short_names(
            [_telling(c, lane.run) for c, lane in zip(lanes, self.lanes, strict=True)]
        )
        self._steps = 0  # epochs asked for while paused

    @property
    def running(self) -> list[Lane]:
        return [lane for lane in self.lanes if not (lane.run.has_diverged or lane.failure)]

    @property
    def runs(self) -> list[Run]:
        return [lane.run for lane in self.running]

    @property
    def alike_lanes(self) -> list[Lane]:
        """The largest group of lanes whose parameters mean the same, so that they share a map."""
        models = [lane.run.model for lane in self.lanes]
        kinds = [(m.network, m.settings.features, m.settings.standardize) for m in models]
        commonest = max(kinds, key=kinds.count)
        return [lane for lane, kind in zip(self.lanes, kinds, strict=True) if kind == commonest]

    @property
    def epoch(self) -> int:
        return max(lane.run.epoch for lane in self.lanes)

    @property
    def settings(self) -> Settings:
        return self.lanes[0].run.settings

    @property
    def epoch_seconds(self) -> float:
        return sum(lane.run.epoch_seconds or 0 for lane in self.running)

    @property
    def status(self) -> str:
        if not self.running:
            return "paused" if any(lane.failure for lane in self.lanes) else "diverged"
        return "done" if self.epoch >= self.goal else "paused" if self.paused else "training"

    @property
    def has_test_points(self) -> bool:
        return bool(self.data.test.any())

    @property
    def leader(self) -> Lane | None:
        """Of the lanes at the target, the first to get there; failing that, the best score.

        The lower loss breaks a tie. Nobody leads at the start, or in a dead heat.
        """
        standings = {lane: self._standing(lane) for lane in self.running}
        best = min(standings.values(), default=None)
        leaders = [lane for lane, standing in standings.items() if standing == best]
        return leaders[0] if self.epoch and len(leaders) == 1 else None

    def is_at_target(self, lane: Lane) -> bool:
        return lane.run.metrics is not None and lane.run.metrics.judged_score >= self.target

    def _standing(self, lane: Lane) -> tuple[float, float, float]:
        if (metrics := lane.run.metrics) is None:
            return math.inf, math.inf, math.inf
        if lane.time_to_target and self.is_at_target(lane):
            return -self.target, lane.time_to_target.epoch, metrics.judged_loss
        return -metrics.judged_score, math.inf, metrics.judged_loss

    def again(self, source: Source, base: Run) -> "Race":
        return Race(source, base, self.lane_settings, self.target)

    def step(self) -> None:
        self.pause()
        self._steps += 1
        self.goal = max(self.goal, self.epoch + self._steps)

    def plan(self, epochs: int) -> Job | None:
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

    def absorb(self, job: Job, results: list[Progress]) -> None:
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

    def drop(self, segment: int, failure: str) -> str:
        """Take out the lane whose part of the last job failed, and return a sentence on it."""
        lane = self.running[segment]
        lane.failure = failure
        return f"Lane {self.lanes.index(lane) + 1} is out. {failure}"


def _lane(number: int, source: Source, base: Run, changes: Overrides) -> Lane:
    try:
        run = _lane_run(source, base, changes)
    except UserError as error:
        raise UserError(f"Lane {number}: {error}") from None
    return Lane(lane_name(_telling(changes, run)), run)


def _telling(changes: Overrides, run: Run) -> Overrides:
    """The rate decides a race of optimizers, so it is named even if it is not the lane's own."""
    return {**changes, "lr": run.settings.lr} if "optimizer" in changes else changes


def _lane_run(source: Source, base: Run, changes: Overrides) -> Run:
    for option in SHARED:
        if option.field in changes:
            raise UserError(f"All lanes share --{option.name}; give it once, outside the lanes.")
    settings = source.revise(base.settings, changes)
    if base.chooses_penalty and not PENALTY_FIELDS.isdisjoint(changes):  # as `train` would have it
        usual = {
            field: changes.get(field, getattr(source.defaults, field)) for field in PENALTY_FIELDS
        }
        settings = replace(settings, **usual)
    settings.check_against(base.data)
    if not {"init", "seed"} & changes.keys():  # given weights stay wherever they fit
        settings = replace(settings, init=base.settings.init)
    run = base.afresh(settings, base.data)
    run.leave_penalty_to_trials(base.chooses_penalty and PENALTY_FIELDS.isdisjoint(changes))
    return run


SHORT = 15  # the columns that a name has in the table, on the smallest screen


def lane_name(changes: Overrides) -> str:
    """Name a lane by its settings, as in `sgd rate 0.1`. A value that is a word needs no label."""
    words = []
    for option in sorted(OPTIONS.values(), key=lambda option: option.choices is None):
        if option.field in changes:
            value = changes[option.field]
            words.append(value if isinstance(value, str) else f"{option.label} {as_text(value)}")
    return " ".join(words) or "unchanged"


def short_names(lanes: Sequence[Overrides]) -> list[str]:
    """Where full names are too long, name each lane by what sets it apart."""
    names = [lane_name(lane) for lane in lanes]
    if max(map(len, names)) <= SHORT:
        return names
    return [_brief_name(_distinctive(lane, lanes)) for lane in lanes]


def _distinctive(lane: Overrides, lanes: Sequence[Overrides]) -> Overrides:
    """Leave out a setting that every lane has, and a number that three have."""

    def is_common(field: str, value: object) -> bool:
        count = sum((field, value) in other.items() for other in lanes)
        return count == len(lanes) or (count == 3 and not isinstance(value, str))

    return {field: value for field, value in lane.items() if not is_common(field, value)}


def _brief_name(changes: Overrides) -> str:
    hidden = changes.get("hidden", ())
    if len(hidden) > 1 and len(set(hidden)) == 1:
        changes = {**changes, "hidden": f"hidden {hidden[0]}×{len(hidden)}"}
    if not changes:
        return "plain"
    name = lane_name(changes)
    return name.replace(" rate ", " ") if "optimizer" in changes else name
