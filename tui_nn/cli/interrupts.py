"""What can befall a command: ctrl+c, a dropped connection, `kill`, and streams that are closed."""

import io
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from types import FrameType
from typing import Any

from tui_nn.terminal.watchdog import Watchdog

SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGHUP", "SIGTERM") if hasattr(signal, n)]
_SHOW_CURSOR = b"\x1b[?25h\n"  # a progress bar hides it


class Interrupted(KeyboardInterrupt):
    """A signal has asked the command to end."""

    def __init__(self, signal_number: int) -> None:
        super().__init__()
        self.exit_code = 128 + signal_number


@contextmanager
def raised(
    keep_work: Callable[[], object] = lambda: None, signals: Sequence[int] = SIGNALS
) -> Iterator[Watchdog]:
    """Within this, the first of the signals raises Interrupted, and later ones do nothing.

    A plug-in may swallow that exception, so a watchdog then keeps the work and ends the process.
    """
    watchdog = Watchdog()

    def interrupt(number: int, frame: FrameType | None) -> None:
        if not watchdog.is_alerted:  # a dropped connection sends SIGHUP twice
            watchdog.alert(128 + number)
            raise Interrupted(number)

    watchdog.start(keep_work, say_goodbye=lambda: os.isatty(2) and os.write(2, _SHOW_CURSOR))
    try:
        with _handled(interrupt, signals):
            yield watchdog
    finally:
        watchdog.stand_down()


def ignored() -> AbstractContextManager[None]:
    return _handled(lambda number, frame: None)


@contextmanager
def postponed() -> Iterator[None]:
    """A signal waits until the end of this block, which must not be left half done."""
    heard: list[int] = []
    with _handled(lambda number, frame: heard.append(number)):
        yield
    if heard:
        signal.raise_signal(heard[0])


@contextmanager
def _handled(
    handler: Callable[[int, FrameType | None], None], signals: Sequence[int] = SIGNALS
) -> Iterator[None]:
    heeded = [n for n in signals if signal.getsignal(n) != signal.SIG_IGN]  # as nohup asks
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


class _QuietFile(io.FileIO):
    """What cannot be written is dropped, as there is nowhere left to complain."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


@contextmanager
def guarded_streams() -> Iterator[None]:
    # The next file to be opened would take the number of a closed stream, and get its output.
    # A read-only stand-in keeps the place, and still refuses every write.
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    if sys.stdout is None:
        sys.stdout = io.TextIOWrapper(io.FileIO(1, "w", closefd=False), write_through=True)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every locale can spell R²
    sys.stderr = io.TextIOWrapper(
        _QuietFile(2, "w", closefd=False),
        sys.stdout.encoding,
        "backslashreplace",
        write_through=True,
    )
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # Python would try once more as it exits, and print the error
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
