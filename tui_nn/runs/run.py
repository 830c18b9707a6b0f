"""A run is its starting weights and a log of changes. Any epoch can be rebuilt from those.

A Run plans its next job and absorbs the result, wherever that was computed.
"""

from bisect import bisect_right
from copy import copy
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset
from tui_nn.nn.weights import SCHEMES
from tui_nn.runs.changes import Change
from tui_nn.runs.history import (
    BatchLoss,
    Checkpoints,
    History,
    Trail,
    batch_losses_before,
    extend_batch_losses,
)
from tui_nn.runs.jobs import Job, Progress, Purpose, Segment, train
from tui_nn.runs.snapshot import Headline, Insides, Playback, Snapshot
from tui_nn.settings.settings import Settings
from tui_nn.settings.sources import starting_parameters
from tui_nn.training.metrics import Metrics
from tui_nn.training.model import Model
from tui_nn.training.penalties import Penalty, penalty_basis, penalty_for
from tui_nn.training.state import Position, State

LIGHT_WORK = 2_000_000  # points × parameters that NumPy gets through in a few milliseconds
_position = attrgetter("position")


class RunRecord(NamedTuple):
    """All of a run that is worth saving."""

    start: Floats
    changes: list[Change]
    state: State
    furthest: State
    checkpoints: list[State]
    history: list[Metrics]
    ghost: list[Metrics]
    goal: int
    paused: bool
    explodes: bool
    batch_losses: list[BatchLoss]
    chooses_penalty: bool
    saved_digests: dict[str, str]


class Run(Playback):
    """One network's training, with every change that was made to it on the way."""

    def __init__(self, settings: Settings, data: Dataset, start: Floats) -> None:
        super().__init__(settings.epochs)
        self.chooses_penalty = False  # whether its L2 comes from cross-validation
        self.saved_digests: dict[str, str] = {}  # of its plug-ins' code, if it has been reopened
        self._penalty_is_for: Settings | None = None  # the trials that chose the one in force
        self.identity = object()  # its copies share it
        self.start = start
        self.state = self.furthest = State.start(start)  # the one shown, and the latest reached
        self.changes = [Change(Position(0), settings, data)]
        self.metrics: Metrics | None = None  # measured at `state`
        self.history = History()
        self.ghost = History()  # a future that was abandoned after a rewind
        self.batch_losses: list[BatchLoss] = []
        self.checkpoints = Checkpoints()
        self.trail = Trail.at(self.state)  # it is not saved, but can be retraced
        self.explodes = False  # whether the loss explodes on the step after `furthest`
        self.destination: Position | None = None  # where a seek is heading
        self._epoch_seconds: float | None = None
        self._seek_state: State | None = None  # how far a seek has come, across changes
        self._was_timed = False
        self._measured: State | None = None
        self._model = Model(settings, data, start)

    @classmethod
    def from_record(cls, record: RunRecord) -> "Run":
        run = cls(record.changes[0].settings, record.changes[0].data, record.start)
        run.changes, run.state, run.furthest = record.changes, record.state, record.furthest
        run.checkpoints = Checkpoints(record.checkpoints)
        run.history, run.ghost = History(record.history), History(record.ghost)
        run.goal, run.paused, run.explodes = record.goal, record.paused, record.explodes
        run.batch_losses, run.chooses_penalty = record.batch_losses, record.chooses_penalty
        if record.furthest.position > Position(0):
            run.saved_digests = record.saved_digests
            run._penalty_is_for = penalty_basis(record.changes[0].settings)
        run.trail = Trail.at(record.changes[0].applied_to(State.start(record.start)))
        return run

    @property
    def epoch_seconds(self) -> float | None:
        return self._epoch_seconds

    @property
    def epoch(self) -> int:
        return self.state.position.epoch

    @property
    def settings(self) -> Settings:
        return self.change_at(self.state.position).settings

    @property
    def data(self) -> Dataset:
        return self.change_at(self.state.position).data

    @property
    def model(self) -> Model:
        """The same object for as long as nothing changes, so that pictures of it can be cached."""
        model, parameters = self._model, self.state.parameters
        is_current = model.settings is self.settings and model.data is self.data
        if not (is_current and model.parameters is parameters):
            self._model = Model(self.settings, self.data, parameters)
        return self._model

    def snapshot(self) -> Snapshot:
        position = self.state.position
        return Snapshot(
            self.model,
            History(self.history.rows),
            self.metrics,
            position,
            self.furthest.position,
            self.goal,
            self.ghost,
            self.batch_losses_so_far(),
            [change.position.epoch for change in self.changes[1:]],
            self.change_at(position).note,
            self.insides,
            self.identity,
            self.version,
        )

    @property
    def insides(self) -> Insides:
        return Insides(
            self.model, self.state, self.start, self.trail, self.epoch_seconds, self.chooses_penalty
        )

    @property
    def headline(self) -> Headline:
        progress = f"epoch {self.epoch}/{self.goal}"
        if offset := self.state.position.offset:
            progress += f" +{offset}"
        return Headline(self.data.name, self.status, progress)

    @property
    def shape(self) -> str:
        """Such as `2-4-1 tanh`. With no hidden layer, no activation is used."""
        network = self.model.network
        return f"{network} {network.activation}" if self.settings.hidden else str(network)

    @property
    def description(self) -> str:
        settings, network = self.settings, self.model.network
        words = (
            f"{self.data.name} at epoch {self.epoch}: a {self.shape} network of "
            f"{network.parameter_count} parameters, {settings.optimizer} at {settings.lr:g}"
        )
        return f"{words}, which then diverged" if self.has_diverged else words

    @property
    def is_rewound(self) -> bool:
        return self.state.position < self.furthest.position

    @property
    def has_diverged(self) -> bool:
        return self.explodes and not self.is_rewound

    @property
    def is_empty(self) -> bool:
        return not len(self.data.training_rows)

    @property
    def is_light(self) -> bool:
        return len(self.data) * len(self.start) <= LIGHT_WORK

    @property
    def status(self) -> str:
        if self.has_diverged:
            return "diverged"
        if self.is_empty or (self.paused and self.epoch < self.goal):
            return "paused"
        return "training" if self.epoch < self.goal else "done"

    @property
    def needs_measuring(self) -> bool:
        return self._measured is not self.state and not self.is_empty

    @property
    def awaits_penalty(self) -> bool:
        """Say whether its L2 is yet to be chosen for these settings. Until then it cannot train."""
        if not self.chooses_penalty or self.furthest.position > Position(0) or self.is_empty:
            return False
        return penalty_basis(self.settings) != self._penalty_is_for

    def leave_penalty_to_trials(self, is_left: bool) -> None:
        self.chooses_penalty = is_left

    def take_penalty(self, penalty: Penalty) -> None:
        """Use what `penalty_for` gave for the present settings."""
        self._penalty_is_for = penalty_basis(self.settings)
        destination = self.destination
        self.alter(
            self.changes[0].note, replace(self.settings, l2=penalty.l2, input_l1=penalty.input_l1)
        )
        self.destination = destination

    def choose_penalty_here(self) -> str:
        """Choose it now if it is awaited, without a thread. Return any news of it."""
        if not self.awaits_penalty:
            return ""
        penalty = penalty_for(self.settings, self.data)
        self.take_penalty(penalty)
        return penalty.notice

    def change_at(self, position: Position) -> Change:
        return self.changes[bisect_right(self.changes, position, key=_position) - 1]

    def batch_losses_so_far(self) -> list[BatchLoss]:
        """List those of the steps that led to the state shown."""
        now = self.state.position.in_epochs(len(self.data.training_rows))
        return batch_losses_before(self.batch_losses, now)

    def copy(self) -> "Run":
        """A run that stays as this one is now. Arrays are shared, as nothing writes to them."""
        twin = copy(self)
        twin.history = History(self.history.rows)
        twin.checkpoints = Checkpoints(self.checkpoints.states)
        twin.batch_losses = list(self.batch_losses)
        return twin

    def toggle(self) -> None:
        self.destination = None
        super().toggle()

    def halt(self) -> None:
        """Pause, and give up any seek."""
        self.destination = None
        self.pause()

    def step(self) -> None:
        self.travel(+1)

    def travel(self, epochs: int) -> None:
        """Seek this many epochs on or back, from wherever an earlier seek is heading."""
        if self.is_empty and not (self.epoch or self.is_rewound):
            return
        epoch, offset = self.destination or self.state.position
        if epochs < 0 and offset > 0:  # from within an epoch, the first step back is to its start
            epoch += 1
        self.seek(Position(max(0, epoch + epochs)))

    def seek(self, position: Position) -> None:
        """Pause, and head for this position, whether it lies behind or ahead."""
        self.paused, self.destination = True, position
        self.version += 1

    def plan(self, epochs: int) -> Job | None:
        if self.awaits_penalty:
            return None
        if self.destination is not None:
            return self.job_towards(self.destination)
        if self.needs_measuring:
            return self.job_towards(self.state.position)
        if self.status == "training":
            stop = Position(min(self.epoch + epochs, self.goal))
            return self.job_towards(stop) if epochs else None
        if not self._was_timed and self.is_light:
            start = self.state._replace(position=Position(0))
            trial = Segment(self.settings, start, Position(1), charted=False)
            return Job(self.data, [trial], purpose=Purpose.TIMING)
        return None

    def job_towards(self, stop: Position) -> Job:
        """Train from the nearest known state as far as `stop`, or the first change on the way."""
        known = [self.furthest, self.state, self._seek_state, self.checkpoints.nearest(stop)]
        known.append(State.start(self.start))
        origin = max((s for s in known if s and s.position <= stop), key=_position)
        change = self.change_at(origin.position)
        if change.position == origin.position and origin is not self.state:
            origin = change.applied_to(origin)
        if self.explodes:
            stop = min(stop, self.furthest.position)
        stop = min([stop, *(c.position for c in self.changes if c.position > origin.position)])
        is_new_ground = stop > self.furthest.position
        segment = Segment(
            change.settings, origin, stop, charted=is_new_ground, since=change.position
        )
        return Job(change.data, [segment])

    def plan_retracing(self) -> Job | None:
        """A run's path is not saved, so after reopening, a replay has to find it again."""
        origin = self.trail.end
        if origin.position >= self.furthest.position or self.destination or self.needs_measuring:
            return None
        change, epoch = self.change_at(origin.position), origin.position.epoch
        stops = [self.furthest.position, Position(epoch + 1 + epoch // 2)]
        stops += [c.position for c in self.changes if c.position > origin.position]
        segment = Segment(change.settings, origin, min(stops), charted=False, since=change.position)
        return Job(change.data, [segment], purpose=Purpose.RETRACING)

    def _extend_trail(self, segment: Segment, progress: Progress) -> None:
        """Add the way that this segment came, if it leads on from the trail's end."""
        end, change = progress.state, self.change_at(progress.state.position)
        if segment.state.position <= self.trail.end.position < end.position:
            self.trail = self.trail.extended(progress.waypoints, end)
            if segment.state.position < change.position:
                self.trail = self.trail.branched(end, change.applied_to(end))

    def absorb(self, job: Job, results: list[Progress]) -> None:
        (segment,), (progress,) = job.segments, results
        if job.purpose is Purpose.RETRACING:
            is_stuck = progress.state.position <= segment.state.position  # the rest stays blank
            self._extend_trail(segment, Progress(self.furthest) if is_stuck else progress)
            return
        self._time(segment, progress)
        if job.purpose is Purpose.TIMING:
            self._was_timed = True
            return
        state, change = progress.state, self.change_at(progress.state.position)
        has_met_change = segment.state.position < change.position
        if has_met_change:
            state = change.applied_to(state)
        self._extend_trail(segment, progress)
        self.checkpoints.offer(state, progress.seconds)
        if has_met_change and self.destination and state.position < self.destination:
            self._seek_state = state
            return

        self.state, self.metrics = state, progress.metrics
        self._measured = None if has_met_change else state
        self.destination = self._seek_state = None
        for row in progress.rows:
            self.history.add(row)
        extend_batch_losses(self.batch_losses, progress.batch_losses)
        if not self.is_rewound:
            self.furthest = self.state
            self.explodes |= progress.diverged
        self.goal = max(self.goal, self.epoch)

    def _time(self, segment: Segment, progress: Progress) -> None:
        epochs = progress.state.position.epoch - segment.state.position.epoch
        if epochs and not segment.state.position.offset:
            latest = progress.seconds / epochs
            self._epoch_seconds = 0.8 * (self._epoch_seconds or latest) + 0.2 * latest
            self._was_timed = True

    def go_to(self, stop: Position) -> None:
        """Train or replay here and now, without a worker."""
        if stop > Position(0):
            self.choose_penalty_here()
        self.destination = stop
        while self.destination is not None or self.needs_measuring:
            job = self.job_towards(self.destination or self.state.position)
            self.absorb(job, [train(job.data, job.segments[0])])
        self.version += 1

    def measure_here(self) -> None:
        destination = self.destination
        try:
            self.go_to(self.state.position)
        finally:
            self.destination = destination

    def catch_up_with_changes(self) -> None:
        """After a rewind to before the last change, return to the latest state."""
        if self.state.position < self.changes[-1].position:
            self.state, self.metrics, self.destination = self.furthest, None, None
            self.version += 1

    def alter(
        self,
        note: str,
        settings: Settings | None = None,
        data: Dataset | None = None,
        weights: dict[int, float] | None = None,
        jump: Floats | None = None,
    ) -> None:
        """Change something from here on. After a rewind, this starts a new future."""
        state, position, before = self.state, self.state.position, self.settings
        settings = settings or before
        change = self.change_at(position)
        if change.position < position:  # changes at one position add up to a single entry
            change = Change(position, before, self.data)
        change = change._replace(
            settings=settings,
            data=self.data if data is None else data,
            note=note,
            resets_optimizer=change.resets_optimizer or settings.optimizer != before.optimizer,
        )
        if jump is not None:
            change = change._replace(jump=jump, typed=())
        if weights:
            change = change.with_weights(weights, state.parameters)
            parameters = state.parameters.copy()
            parameters[list(weights)] = list(weights.values())
            state = state._replace(parameters=parameters)
        state = change.applied_to(state)

        if (settings.engine, settings.batch) != (before.engine, before.batch):
            self._epoch_seconds, self._was_timed = None, False
        first_stale_epoch = position.epoch + 1
        moves_the_loss = weights or data is not None or jump is not None
        if moves_the_loss or self.needs_measuring:
            self.metrics = None
        if moves_the_loss and position.offset == 0:
            first_stale_epoch = position.epoch
        if self.is_rewound:
            self.ghost = self.history
        self.history = self.history.before(first_stale_epoch)
        self.batch_losses = self.batch_losses_so_far()
        self.checkpoints.branch_at(state)
        if position <= self.trail.end.position:
            self.trail = self.trail.branched(self.state, state)
        self.changes = [c for c in self.changes if c.position < position] + [change]
        self.state = self.furthest = state
        self._measured = state if self.metrics else None
        self.explodes, self.destination, self._seek_state = False, None, None
        self.version += 1

    def set_goal(self, epochs: int) -> None:
        """Set the epoch to stop at. This changes no weights, so it adds nothing to the log."""
        self._set_throughout(epochs=epochs)
        self.goal = max(epochs, self.epoch)

    def set_threshold(self, threshold: float) -> None:
        """This changes no weights either, so any future stays. The score is measured again."""
        self._set_throughout(threshold=threshold)
        self.metrics = self._measured = None
        if not (self.is_rewound or self.state.position.offset):
            self.history = self.history.before(self.epoch)

    def set_metric(self, metric: str) -> None:
        """This changes only how the run is judged."""
        self._set_throughout(metric=metric)

    def _set_throughout(self, **values: Any) -> None:
        self.changes = [c._replace(settings=replace(c.settings, **values)) for c in self.changes]
        self.version += 1

    def train_on(self) -> None:
        """Put the goal at least a whole run's epochs ahead."""
        self.goal = max(self.goal, self.epoch + self.settings.epochs)

    def afresh(self, settings: Settings, data: Dataset) -> "Run":
        """Make a new run, from this one's starting weights if they still apply."""
        old = self.settings
        is_same_shape = settings.network(data).sizes == self.model.network.sizes
        is_given = settings.init == old.init and old.init not in SCHEMES
        if is_given and not is_same_shape:
            settings = replace(settings, init="spread")
        if is_given and is_same_shape:
            run = Run(settings, data, self.start * (settings.init_scale / old.init_scale))
        else:
            run = Run(settings, data, starting_parameters(settings, data))
        run.chooses_penalty, run._penalty_is_for = self.chooses_penalty, self._penalty_is_for
        return run
