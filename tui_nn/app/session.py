"""The one object that owns what is live: the boards, the pace, and the job in flight.

It knows nothing of screens. Whoever shows it changes a board, then calls `tick`.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tui_nn.app.board import Board, Notice, Remedy
from tui_nn.data.dataset import Dataset
from tui_nn.errors import UserError
from tui_nn.plugins.catalogue import ENGINE
from tui_nn.plugins.faults import PluginError
from tui_nn.runs.contest import Contest
from tui_nn.runs.jobs import Failure, Job, Progress, Purpose, Runner
from tui_nn.runs.run import Run
from tui_nn.runs.snapshot import Playback, Snapshot, Subject
from tui_nn.settings.option import Option
from tui_nn.settings.settings import Settings, losses_for, metrics_for

FLAT_OUT = math.inf
SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, FLAT_OUT)
AUTO_SECONDS, OWN_TABLE_SECONDS = 10, 3  # a preset is there to be watched, and a table for answers
SPEED_UP = 10  # the automatic pace ends about this many times as fast as it begins
SLOWEST_START = 7.5  # epochs a second; at this, XOR's boundary bends within two seconds


def parse_speed(text: str, called: str = "--speed") -> float | None:
    named = {"auto": None, "max": FLAT_OUT}
    if text.strip().lower() in named:
        return named[text.strip().lower()]
    try:
        if 0.1 <= float(text) <= 1e9:
            return float(text)
    except ValueError:
        pass
    raise UserError(f"{called} must be epochs a second from 0.1 up, max or auto, not {text!r}.")


class Pace:
    """Hands out epochs at the chosen speed."""

    def __init__(self, speed: float | None = None, top_speed: float = FLAT_OUT) -> None:
        self._top_speed = top_speed
        self.speed = speed  # epochs a second; None is automatic
        self._credit = 0.0
        self._since: float | None = None

    def rate(self, epoch: int, total: int, seconds: float = AUTO_SECONDS) -> float:
        """Return epochs a second. Most learning happens early, so the automatic pace speeds up."""
        if self.speed is not None:
            return self.speed
        growth = math.log(1 + SPEED_UP) / seconds
        slowest = min(max(total / seconds, 1.0), SLOWEST_START)
        return max(slowest, growth * (min(epoch, total) + total / SPEED_UP))

    def choose(self, speed: float | None) -> None:
        self.speed = None if speed is None else min(speed, self._top_speed)

    def shift(self, direction: int, rate: float) -> None:
        """Go to the next fixed speed above or below the present rate."""
        if direction > 0:
            self.choose(min((s for s in SPEEDS if s > rate), default=FLAT_OUT))
        else:
            self.speed = max((s for s in SPEEDS if s < rate), default=min(rate, SPEEDS[0]))

    def take(self, now: float, rate: float, at_most: int) -> int:
        """Return how many whole epochs are due. An engine that cannot keep up runs up no debt."""
        if rate == FLAT_OUT:
            return at_most
        elapsed = 0.0 if self._since is None else now - self._since
        self._since = now
        self._credit = min(self._credit + rate * elapsed, 1 + rate / 4)
        epochs = min(int(self._credit), at_most)
        self._credit -= epochs
        return epochs

    def rest(self) -> None:
        self._credit, self._since = 0.0, None

    def __str__(self) -> str:
        if self.speed is None:
            return "auto"
        return "max" if self.speed == FLAT_OUT else f"{self.speed:g}"


MAX_JOB_EPOCHS = 2000
FRAME_WAIT_SECONDS = 0.2  # training waits at least this long for its last result to be shown


class _InFlight(NamedTuple):
    """The job in progress, with what was on screen and its version then."""

    job: Job
    owner: Playback
    version: int


class Session:
    """Keeps one job in flight for whatever is on screen, and recovers when a job fails."""

    def __init__(
        self, boards: list[Board], runner: Runner, clock: Callable[[], float], pace: Pace
    ) -> None:
        self.boards = boards  # the one on screen first, then by how recently each was
        self.front: Subject | None = None  # on screen in place of the run, as a race or a log is
        self.needs_trail = False  # so the run must find its path again, if that is not known
        self.pace = pace
        self.clock = clock
        self._runner = runner
        self._in_flight: _InFlight | None = None
        self._frame_wait = 0.0  # with no screen, training never waits
        self._waits_until = 0.0
        self._broken_engines: set[str] = set()
        self._has_swapped_engine = False
        self._has_just_failed = False
        self._halted: tuple[Playback, int] | None = None  # no more tries until it is changed

    @property
    def board(self) -> Board:
        return self.boards[0]

    @property
    def run(self) -> Run:
        return self.board.run

    @property
    def subject(self) -> Subject:
        """What is on screen."""
        return self.front or self.run

    @property
    def live(self) -> Playback:
        """What playing and pausing act on."""
        return self.front if isinstance(self.front, Playback) else self.run

    @property
    def trains(self) -> bool:
        return self.front is None or isinstance(self.front, Playback)

    @property
    def data(self) -> Dataset:
        return self.run.data if self.trains else self.subject.snapshot().data

    @property
    def status(self) -> str:
        return self.subject.status

    @property
    def rate(self) -> float:
        """The epochs a second that are wanted now."""
        seconds = AUTO_SECONDS if self.board.source.points is None else OWN_TABLE_SECONDS
        return self.pace.rate(self.live.epoch, self.live.settings.epochs, seconds)

    def snapshot(self) -> Snapshot:
        snapshot = self.subject.snapshot()
        return replace(snapshot, source=self.board.source) if self.trains else snapshot

    @property
    def awaiting_penalty(self) -> Run | None:
        """A run on screen that cannot train until its L2 has been chosen."""
        runs = self.front.runs if isinstance(self.front, Contest) else [self.run]
        return next((run for run in runs if run.awaits_penalty), None)

    @property
    def other_name(self) -> str:
        """The name of the board that `toggle_board` would show."""
        if len(self.boards) > 1:
            return self.boards[1].run.data.name
        return "moons" if self.board.key == "xor" else "xor"

    @property
    def engines(self) -> list[str]:
        return [name for name in ENGINE.names() if name not in self._broken_engines]

    @property
    def engine_is_chosen(self) -> bool:
        """The usual engine is nothing to tell a beginner about, until they have tried another."""
        return self._has_swapped_engine or self.run.settings.engine != Settings.engine

    def show(self, board: Board) -> None:
        """Bring a board to the front. An older version of it stays open if it has other work."""
        others = [b for b in self.boards if b.key != board.key or not b.adds_nothing_to(board)]
        self.boards = [board, *(other for other in others if other is not board)]
        self.front = None

    def put_in_front(self, subject: Subject | None, needs_trail: bool = False) -> None:
        self.front, self.needs_trail = subject, needs_trail

    def show_preset(self, name: str) -> None:
        known = next((board for board in self.boards if board.key == name), None)
        self.show(known or Board.of_preset(name, engine=self.run.settings.engine))

    def toggle_board(self) -> None:
        if len(self.boards) > 1:
            self.show(self.boards[1])
        else:
            self.show_preset(self.other_name)

    def shift_speed(self, direction: int) -> None:
        self.pace.shift(direction, self.rate)

    def step_setting(self, option: Option, direction: int) -> None:
        """Give a setting its next value, passing over broken engines and unsuitable losses."""
        data = self.run.data
        choices = {"engine": self.engines, "loss": losses_for(data), "metric": metrics_for(data)}
        usable = choices.get(option.field)

        def is_allowed(value: object) -> bool:
            if option.field == "test_fraction" and value is None:
                return self.board.source.own_test is not None
            return usable is None or value in usable

        current = getattr(self.run.settings, option.field)
        value = option.stepped(current, direction, is_allowed)
        if value != current:
            self.board.configure({option.field: value})
            self._has_swapped_engine |= option.field == "engine"

    def note_frame(self, seconds_to_next: float) -> None:
        """The live app calls this. One job for each frame costs less than many small ones."""
        self._frame_wait, self._waits_until = max(FRAME_WAIT_SECONDS, seconds_to_next), 0.0

    def tick(self) -> bool:
        """Take in finished work and start what is due. Say whether anything came in."""
        if not self.trains:
            return self.subject.tick(self.clock())
        advanced = False
        if self.live is self.run and self.run.needs_measuring and self.run.is_light:
            with suppress(PluginError):  # the job that measures instead will report it
                self.run.measure_here()  # quicker than a blank frame
                advanced = True
        while self._keep_or_start_job() and (outcome := self._runner.poll()) is not None:
            assert self._in_flight is not None
            flight, self._in_flight = self._in_flight, None
            if isinstance(outcome, Failure):
                self._recover(flight.job, outcome)
            else:
                self.live.absorb(flight.job, outcome)
                self._has_just_failed = False
            advanced = True
        return advanced

    def _keep_or_start_job(self) -> bool:
        live, flight = self.live, self._in_flight
        if flight is not None and self._is_wanted(flight):
            return True
        job = None if self._halted == (live, live.version) else self._plan()
        if job or flight:
            self._runner.submit(job)
        self._in_flight = _InFlight(job, live, live.version) if job else None
        return job is not None

    def _is_wanted(self, flight: _InFlight) -> bool:
        if flight.job.purpose is Purpose.RETRACING and not self.needs_trail:
            return False
        return flight.owner is self.live and flight.version == self.live.version

    def _plan(self) -> Job | None:
        if self.needs_trail and (job := self.run.plan_retracing()):
            return job
        return self.live.plan(self._epochs_due())

    def _epochs_due(self) -> int:
        live = self.live
        if self.status != "training" or self.awaiting_penalty:
            self.pace.rest()
            return 0
        now = self.clock()
        if now < self._waits_until:
            return 0
        affordable = self._runner.slice_seconds / live.epoch_seconds if live.epoch_seconds else 1
        most = max(1, int(min(affordable, MAX_JOB_EPOCHS)))
        epochs = self.pace.take(now, self.rate, most)
        if 0 < epochs < most:  # it has caught up with the pace
            self._waits_until = now + self._frame_wait
        return epochs

    def _recover(self, job: Job, failure: Failure) -> None:
        """Deal with a failed job. A switch of engine is logged like any other change."""
        run, tell = self.run, self.board.tell
        if failure.culprit is None:  # the worker was killed; a new one gets one more try
            if self._has_just_failed:
                run.halt()
                self.live.pause()
                tell(Notice(f"{failure.message} Nothing is lost.", Remedy.PLAY))
                self._halted = self.live, self.live.version
            self._has_just_failed = True
        elif job.purpose is Purpose.RETRACING:
            origin = job.segments[0].state
            run.absorb(job, [Progress(origin)])
            tell(Notice(f"The path stops at epoch {origin.position.epoch}. {failure.message}"))
        elif isinstance(self.front, Contest):
            tell(Notice(self.front.drop(failure.culprit, failure.message)))
        elif not failure.is_engine:
            run.halt()
            tell(Notice(f"{failure.message} Stopped at epoch {run.epoch}; nothing is lost."))
            self._halted = run, run.version
        else:
            self._go_on_without_engine(job, failure)

    def _go_on_without_engine(self, job: Job, failure: Failure) -> None:
        run, tell, origin = self.run, self.board.tell, job.segments[0].state
        is_timing = job.purpose is Purpose.TIMING
        if not run.is_rewound and (is_timing or origin.position == run.state.position):
            tell(Notice(f"{failure.message} Switched to {self._replace_engine()}."))
        elif is_timing:  # the cost of an epoch stays unknown
            run.absorb(job, [Progress(origin)])
        else:  # another engine would replay to other weights than the run had
            run.seek(origin.position)
            tell(Notice(f"Stopped at epoch {origin.position.epoch}. {failure.message}"))

    def _replace_engine(self) -> str:
        """Go on with the next engine that has not failed, and return its name."""
        broken, names = self.run.settings.engine, self.engines
        following = names[names.index(broken) + 1 :] if broken in names else []
        successor = following[0] if following else "numpy"
        self._broken_engines.add(broken)
        self.board.configure({"engine": successor})
        return successor
