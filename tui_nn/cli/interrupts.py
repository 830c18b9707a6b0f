"""Ctrl+C, a dropped connection and `kill` raise one exception, so a command can save first."""

import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGHUP", "SIGTERM") if hasattr(signal, n)]


class Interrupted(KeyboardInterrupt):
    """A signal has asked the command to end."""

    def __init__(self, signal_number: int) -> None:
        super().__init__()
        self.exit_code = 128 + signal_number


def raised() -> AbstractContextManager[None]:
    """Within this, the first of the signals raises Interrupted, and later ones do nothing."""
    heard: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        heard.append(number)
        if len(heard) == 1:  # a dropped connection sends SIGHUP twice
            raise Interrupted(number)

    return _handled(interrupt)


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
def _handled(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    heeded = [n for n in SIGNALS if signal.getsignal(n) != signal.SIG_IGN]  # as nohup asks
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
