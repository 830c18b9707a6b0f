"""The Textual app: it feeds the workbench with keys and time, and shows what it draws."""

import asyncio
import gc
import shlex
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from io import TextIOWrapper

from tui_nn.app.autosave import Autosaver
from tui_nn.app.background import Background
from tui_nn.app.board import Board
from tui_nn.app.commands.terminal import TerminalCommands
from tui_nn.app.context import Context
from tui_nn.app.feature import Feature
from tui_nn.app.launch import Launch
from tui_nn.app.resuming import Disk
from tui_nn.app.session import Pace, Session
from tui_nn.app.state_folder import Preferences, state_folder
from tui_nn.app.workbench import Workbench
from tui_nn.draw.theme import Theme
from tui_nn.plugins.loading import plugin_flags
from tui_nn.runs.worker import WorkerRunner
from tui_nn.terminal import environment
from tui_nn.terminal.app import Display, FrugalApp
from tui_nn.terminal.events import Event

TICK_SECONDS = 0.1  # training keeps its pace however rare the frames
DRAWING_SHARE = 0.6  # of the time, at most, goes on frames that no key asked for
CROWDED_BACK_OFF = 15  # seconds without a frame, for each second that one waited for a core


_BORROWED_SIGNALS = ("HUP", "INT", "TERM", "QUIT", "TSTP", "CONT", "WINCH", "TTIN", "TTOU")


class TuiNN(FrugalApp):
    """Hosts the workbench. Textual supplies the event loop, the input parser and the themes."""

    TITLE = "tui-nn"

    def __init__(
        self, launch: Launch, session: Session, display: Display, autosaver: Autosaver | None = None
    ) -> None:
        """With no autosaver it has no timers or threads either, and its clock's holder steps it."""
        super().__init__(display)
        self._autosaver, self._is_stepped = autosaver, autosaver is None
        self._fps = launch.fps or 30
        self._is_stale = self._is_urgent = self._pulse_is_queued = False
        self._frame_due = 0.0
        self._frame_timer: asyncio.TimerHandle | None = None
        self._rows_of_interest: list[int] = []  # in the last frame
        session.put_in_front(launch.subject)
        background = Background(partial(self.call_later, self._call_back), self._is_stepped)
        self.context = Context(
            launch, session, background, Theme(display.depth, display.ascii_only)
        )
        self.terminal_commands = TerminalCommands(self.context, self)
        self.bench = Workbench(self.context, self.terminal_commands)

    def on_mount(self) -> None:
        def open_as_asked() -> None:
            self.context.subtitles.show_keys(self.context.launch.shows_keys)
            for opening in self.context.launch.openings:
                opening(self.context)

        self.bench.act(open_as_asked)
        self.show_soon()
        if not self._is_stepped:
            gc.freeze()  # what start-up made will live on, and need not lengthen every collection

    def handle(self, event: Event) -> None:
        self.bench.handle(event)
        self.show_soon()

    def show_soon(self) -> None:
        self._is_stale = self._is_urgent = True
        self.wake()

    def wake(self) -> None:
        """Ask for a pulse, from any thread. Requests collapse, so a held key costs one frame."""
        if not self._pulse_is_queued:
            self._pulse_is_queued = True
            if self._is_stepped:
                self.call_later(self.pulse)
            else:
                self.call_directly(self.pulse)

    link_freed = wake

    def pulse(self) -> None:
        """Move the run on, and draw a frame if one is due and the link has room for it."""
        self._pulse_is_queued = False
        self._is_stale |= self.bench.tick()
        if self._is_stepped:
            if self._is_stale:
                self._draw()
            return
        self._autosave()
        loop = asyncio.get_running_loop()
        started = loop.time()
        # A key's frame is drawn anyway, so it stands in for one that is nearly due.
        slack = self.bench.frame_seconds / 2 if self._is_urgent else 0
        is_due = started >= self._frame_due - slack - 0.002
        period = 1 / self._fps
        if self._is_urgent or (self._is_stale and is_due and self.link_is_free):
            rest = self._draw_and_time()
            # On a crowded machine, each key must not bring a new picture to pay for.
            if is_due or rest <= period:
                self.bench.session.note_frame(rest)
            self._is_stale |= self.bench.tick()
            if is_due:
                last = max(self._frame_due - slack, started - period / 2)
                self._frame_due = last + max(period, rest)
        elif self._is_stale and is_due:
            self.wait_for_link()
        if self._frame_timer is not None:
            self._frame_timer.cancel()
        if self.bench.is_moving or self._is_stale:
            is_ahead = self._frame_due > started + 0.002
            when = self._frame_due if is_ahead else started + period / 2
            self._frame_timer = loop.call_at(min(when, started + TICK_SECONDS), self.wake)

    def _draw_and_time(self) -> float:
        """Returns how far apart frames should be, given what they have cost lately."""
        wall, cpu = time.perf_counter(), time.thread_time()
        self._draw()
        wall, cpu = time.perf_counter() - wall, time.thread_time() - cpu
        wanted = cpu / DRAWING_SHARE + max(wall - cpu, 0) * CROWDED_BACK_OFF
        self.bench.frame_seconds += (wanted - self.bench.frame_seconds) / 8
        return self.bench.frame_seconds

    def _draw(self) -> None:
        if not self.is_measured:
            return
        canvas = self.bench.draw()
        urgent = [*canvas.urgent_rows, *self._rows_of_interest] if self._is_urgent else []
        self._rows_of_interest = canvas.urgent_rows
        self._is_stale = self._is_urgent = False
        notice = self.context.prompts.notice
        for extension in self.context.extensions:
            extension.see_frame(partial(self.bench.for_viewers, canvas))
        if self.context.prompts.notice != notice:
            self.show_soon()
        self.show_cells(canvas.rows, urgent)

    def _autosave(self) -> None:
        if (autosaver := self._autosaver) is not None and self.context.launch.subject is None:
            autosaver.note(self.bench.session.boards)
            self._is_stale |= self.bench.note_autosave(autosaver.problem)

    def _call_back(self, callback: Callable[[], object]) -> None:
        self.bench.act(callback)
        self._is_stale = True
        self.wake()


def run_live(
    launch: Launch, features: Sequence[Feature], runner: WorkerRunner | None = None
) -> int:
    """Run the app in the terminal, leave nothing behind, and return the exit code."""
    launch.features = features
    launch.disk = launch.disk if isinstance(launch.disk, Disk) else Disk()
    launch.is_filmed = environment.is_under_asciinema()
    launch.preferences = Preferences(state_folder() / "preferences.json")
    ascii_only = launch.ascii_only or not environment.speaks_utf8()
    if ascii_only and not launch.ascii_only:
        launch.openings.insert(0, lambda context: context.prompts.say(environment.ascii_hint()))
    display = Display(environment.colour_depth(), ascii_only, launch.max_bandwidth)
    sys.setswitchinterval(0.0005)  # a thread that paints or saves soon gives way to a key
    with closing(runner or WorkerRunner()) as worker:
        session = Session(launch.boards, worker, time.monotonic, Pace(launch.speed))
        autosaver = Autosaver(launch.boards if launch.is_resumed else None)
        app = TuiNN(launch, session, display, autosaver)
        worker.on_outcome = app.wake

        def note_problem(problem: str) -> None:
            launch.autosave_problem = problem
            app.show_soon()

        autosaver.on_problem = note_problem

        def keep_work() -> None:
            worker.close()
            launch.boards = session.boards
            autosaver.close([] if launch.subject else session.boards)

        def goodbye(patience: float) -> Iterator[str]:
            if any(not board.is_disposable for board in session.boards):
                command = shlex.join(["tui-nn", "--resume", *plugin_flags()])
                way_back = "" if launch.is_served else f"To come back to this, run: {command}"
                yield autosaver.problem or way_back
            yield from app.context.background.close(patience)
            yield from (extension.close(patience) for extension in app.context.extensions)

        return app.run_and_tidy(keep_work, goodbye)


def run_inside_script(launch: Launch, features: Sequence[Feature]) -> Board:
    """Run the app, put back what it changed of the process, and return the board on screen."""
    borrowed = (signal.Signals[f"SIG{name}"] for name in _BORROWED_SIGNALS)
    handlers = {number: signal.getsignal(number) for number in borrowed}
    interval, encoding, errors = sys.getswitchinterval(), sys.stderr.encoding, sys.stderr.errors
    try:
        exit_code = run_live(launch, features)
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if isinstance(sys.stderr, TextIOWrapper):
            sys.stderr.reconfigure(encoding=encoding, errors=errors)
    if exit_code:  # a signal or a crash ends the script too
        raise SystemExit(exit_code)
    return launch.boards[0]
