"""Ctrl+C, a dropped connection and `kill` raise one exception, so a command can save first."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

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
