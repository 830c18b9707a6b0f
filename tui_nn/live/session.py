"""The one object that owns what is live: the boards, any race, and the job in flight.

It knows nothing of screens. Whoever shows it changes a board, then calls `tick`.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from tui_nn.live.board import Board
from tui_nn.live.news import News, Remedy
from tui_nn.live.pace import Pace
from tui_nn.live.runners import Failure, Runner
from tui_nn.plugins.catalogue import ENGINE
from tui_nn.plugins.faults import PluginError
from tui_nn.runs.jobs import Job, Progress
from tui_nn.runs.playback import Playback
from tui_nn.runs.race import Race
from tui_nn.runs.run import Run
from tui_nn.settings.option import Option
from tui_nn.settings.settings import losses_for

MAX_JOB_EPOCHS = 2000
FRAME_WAIT_SECONDS = 0.2  # training waits no longer than this for its last result to be shown


class _InFlight(NamedTuple):
    """The job in progress, with the run or race that planned it and its version then."""

    job: Job
    owner: Playback
    version: int


class Session:
    """Keeps one job in flight for whatever is on screen, and recovers when a job fails."""

    def __init__(
        self, boards: list[Board], runner: Runner, clock: Callable[[], float], pace: Pace
    ) -> None:
        self.boards = boards  # the one on screen first, then by how recently each was
        self.race: Race | None = None
        self.pace = pace
        self.clock = clock
        self._runner = runner
        self._in_flight: _InFlight | None = None
        self._has_screen = False
        self._waits_until = 0.0
        self._broken_engines: set[str] = set()
        self._has_just_failed = False
        self._retraces = False
        self._halted: tuple[Playback, int] | None = None  # no more tries until it is changed

    @property
    def board(self) -> Board:
        return self.boards[0]

    @property
    def run(self) -> Run:
        return self.board.run

    @property
    def live(self) -> Playback:
        return self.race or self.run

    @property
    def awaiting_penalty(self) -> Run | None:
        """A run on screen that cannot train until its L2 has been chosen."""
        runs = [lane.run for lane in self.race.running] if self.race else [self.run]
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

    def show(self, board: Board) -> None:
        """Bring a board to the front. An older version of it stays open if it has other work."""
        others = [b for b in self.boards if b.key != board.key or not b.adds_nothing_to(board)]
        self.boards = [board, *(other for other in others if other is not board)]
        self.race = None

    def start_race(self, race: Race) -> None:
        self.race = race

    def end_race(self) -> None:
        self.race = None

    def retrace(self, is_wanted: bool) -> None:
        """While a reopened run's trail is wanted, replaying it comes before training on."""
        self._retraces = is_wanted

    def show_preset(self, name: str) -> None:
        known = next((board for board in self.boards if board.key == name), None)
        self.show(known or Board.of_preset(name, engine=self.run.settings.engine))

    def toggle_board(self) -> None:
        if len(self.boards) > 1:
            self.show(self.boards[1])
        else:
            self.show_preset(self.other_name)

    def shift_speed(self, direction: int) -> None:
        self.pace.shift(direction, self.live.epoch, self.live.settings.epochs)

    def step_setting(self, option: Option, direction: int) -> None:
        """Give a setting its next value, passing over broken engines and unsuitable losses."""
        usable = {"engine": self.engines, "loss": losses_for(self.run.data)}.get(option.field)

        def is_allowed(value: object) -> bool:
            if option.field == "test_fraction" and value is None:
                return self.board.source.own_test is not None
            return usable is None or value in usable

        current = getattr(self.run.settings, option.field)
        value = option.stepped(current, direction, is_allowed)
        if value != current:
            self.board.configure({option.field: value})

    def note_frame(self) -> None:
        """The live app calls this. One job for each frame costs less than many small ones."""
        self._has_screen, self._waits_until = True, 0.0

    def tick(self) -> bool:
        """Take in finished work and start what is due. Say whether anything came in."""
        advanced = False
        if self.live is self.run and self.run.needs_measuring and self.run.is_light:
            with suppress(PluginError):  # the job that measures instead will report it
                self.run.measure_here()  # quicker than a blank frame
                advanced = True
        while self._keep_or_start_job() and (outcome := self._runner.poll()) is not None:
            assert self._in_flight is not None
            job, self._in_flight = self._in_flight.job, None
            if isinstance(outcome, Failure):
                self._recover(job, outcome)
            else:
                self.live.absorb(job, outcome)
                self._has_just_failed = False
            advanced = True
        return advanced

    def _keep_or_start_job(self) -> bool:
        live, flight = self.live, self._in_flight
        is_unwanted = flight and flight.job.is_retrace and not self._retraces
        if flight and flight.owner is live and flight.version == live.version and not is_unwanted:
            return True
        job = None if self._halted == (live, live.version) else self._next_job()
        if job or flight:
            self._runner.submit(job)
        self._in_flight = _InFlight(job, live, live.version) if job else None
        return job is not None

    def _next_job(self) -> Job | None:
        retrace = self.run.job_to_retrace() if self._retraces and not self.race else None
        return retrace or self.live.plan(self._epochs_due())

    def _epochs_due(self) -> int:
        live = self.live
        if live.status != "training" or self.awaiting_penalty:
            self.pace.rest()
            return 0
        now = self.clock()
        if now < self._waits_until:
            return 0
        affordable = self._runner.slice_seconds / live.epoch_seconds if live.epoch_seconds else 1
        most = max(1, int(min(affordable, MAX_JOB_EPOCHS)))
        epochs = self.pace.take(now, self.pace.rate(live.epoch, live.settings.epochs), most)
        if self._has_screen and 0 < epochs < most:  # it has caught up with the pace
            self._waits_until = now + FRAME_WAIT_SECONDS
        return epochs

    def _recover(self, job: Job, failure: Failure) -> None:
        """Deal with a failed job. A switch of engine is logged like any other change."""
        run, tell = self.run, self.board.tell
        origin = job.legs[0].state
        if failure.culprit is None:  # the worker was killed; a new one gets one more try
            if self._has_just_failed:
                run.halt()
                self.live.pause()
                tell(News(f"{failure.message} Nothing is lost.", Remedy.PLAY))
                self._halted = self.live, self.live.version
            self._has_just_failed = True
        elif self.race is not None:
            tell(News(self.race.drop(failure.culprit, failure.message)))
        elif job.is_retrace:
            run.absorb(job, [Progress(origin)])
            tell(News(f"The path stops at epoch {origin.position.epoch}. {failure.message}"))
        elif not failure.is_engine:
            run.halt()
            tell(News(f"{failure.message} Stopped at epoch {run.epoch}; nothing is lost."))
            self._halted = run, run.version
        elif not run.is_rewound and (job.is_trial or origin.position == run.state.position):
            tell(News(f"{failure.message} Switched to {self._replace_engine()}."))
        elif job.is_trial:  # the cost of an epoch stays unknown
            run.absorb(job, [Progress(origin)])
        else:  # another engine would replay to other weights than the run had
            run.seek(origin.position)
            tell(News(f"Stopped at epoch {origin.position.epoch}. {failure.message}"))

    def _replace_engine(self) -> str:
        """Go on with the next engine that has not failed, and return its name."""
        broken, names = self.run.settings.engine, self.engines
        following = names[names.index(broken) + 1 :] if broken in names else []
        stand_in = following[0] if following else "numpy"
        self._broken_engines.add(broken)
        self.board.configure({"engine": stand_in})
        return stand_in
