"""Starting the live app, and leaving nothing behind when it ends."""

import gc
import shlex
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from io import TextIOWrapper
from pathlib import Path

from tui_nn.live.autosave import Autosaver
from tui_nn.live.board import Board
from tui_nn.live.pace import Pace
from tui_nn.live.session import Session
from tui_nn.live.worker import WorkerRunner
from tui_nn.plugins.loading import plugin_flags
from tui_nn.store.preferences import Preferences
from tui_nn.store.state_folder import state_folder
from tui_nn.terminal import environment
from tui_nn.ui.shell.host import Surroundings
from tui_nn.ui.shell.workbench import Workbench

_BORROWED_SIGNALS = ("HUP", "INT", "TERM", "QUIT", "TSTP", "CONT", "WINCH", "TTIN", "TTOU")


@dataclass(eq=False, repr=False)
class Launch:
    """What the command line asked for."""

    boards: list[Board]
    openings: list[Callable[[Workbench], object]] = field(default_factory=list)
    speed: float | None = None
    fps: float | None = None
    max_bandwidth: float | None = None
    ascii_only: bool = False
    record: str | None = None
    shows_keys: bool = False
    is_resumed: bool = False  # the boards are in the state folder already
    # Each is told how many seconds it may wait, and gives parting words.
    closings: list[Callable[[float], str]] = field(default_factory=list)

    def open(self, bench: Workbench) -> None:
        bench.subtitles.show_keys(self.shows_keys)
        for opening in self.openings:
            opening(bench)


def run_live(launch: Launch) -> int:
    """Returns the exit code."""
    environment.require_terminal()
    sys.setswitchinterval(0.0005)  # a thread that paints or saves soon gives way to a key
    with closing(WorkerRunner()) as runner:
        from tui_nn.terminal.app import Display
        from tui_nn.ui.shell.app import Setup, TuiNN

        session = Session(launch.boards, runner, time.monotonic, Pace(launch.speed))
        ascii_only = launch.ascii_only or not environment.speaks_utf8()
        if ascii_only and not launch.ascii_only:
            launch.openings.insert(0, lambda bench: bench.prompts.say(environment.ascii_hint()))
        display = Display(environment.colour_depth(), ascii_only, launch.max_bandwidth)
        surroundings = Surroundings(
            Preferences(state_folder() / "preferences.json"),
            is_filmed=environment.is_under_asciinema(),
        )
        autosaver = Autosaver(launch.boards if launch.is_resumed else None)
        app = TuiNN(Setup(session, display, launch.open, launch.fps or 30, surroundings, autosaver))
        runner.on_outcome = app.wake
        if launch.record:
            app.start_recording(Path(launch.record))

        def keep_work() -> None:
            runner.close()
            launch.boards = session.boards
            autosaver.close(session.boards)
            app.bench.prompts.dismiss_notice()
            app.stop_recording()

        def goodbye(patience: float) -> Iterator[str]:
            if any(not board.is_disposable for board in session.boards):
                command = shlex.join(["tui-nn", "--resume", *plugin_flags()])
                yield autosaver.problem or f"To come back to this, run: {command}"
            yield from app.background.close(patience)
            yield app.bench.prompts.notice
            yield from (close(patience) for close in launch.closings)

        return app.run_and_tidy(keep_work, goodbye)


def run_inside_script(launch: Launch) -> Board:
    """Run the app, put back what it changed of the process, and return the board on screen."""
    borrowed = (signal.Signals[f"SIG{name}"] for name in _BORROWED_SIGNALS)
    handlers = {number: signal.getsignal(number) for number in borrowed}
    interval, encoding, errors = sys.getswitchinterval(), sys.stderr.encoding, sys.stderr.errors
    try:
        exit_code = run_live(launch)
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
