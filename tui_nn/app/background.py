"""Slow work, off the event loop. NumPy and files let go of the GIL, so threads keep keys quick."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

from tui_nn.errors import UserError

T = TypeVar("T")
Callback = Callable[[], object]  # to be called on the event loop


class Background:
    """Runs work on threads, and hands each result back to the event loop."""

    def __init__(self, deliver: Callable[[Callback], object], is_inline: bool) -> None:
        self._deliver, self._is_inline = deliver, is_inline
        self._pictures: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._painter: threading.Thread | None = None
        self._writer = ThreadPoolExecutor(max_workers=1)  # so the later of two saves wins
        self._last_write: Future[None] | None = None
        self._unheard: list[str] = []

    def paint(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """Pictures take turns on one thread, which the app does not wait for when it ends."""
        if self._is_inline:
            self._attempt(work, done)
            return
        if self._painter is None:
            self._painter = threading.Thread(target=self._paint_for_ever, daemon=True)
            self._painter.start()
        self._pictures.put(partial(self._attempt, work, done))

    def read(self, work: Callable[[], T], done: Callable[[Callable[[], T]], object]) -> None:
        """`done` gets a function that returns the result, or raises what the work raised."""
        future: Future[T] = Future()

        def attempt() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
            self._deliver(partial(done, future.result))

        if self._is_inline:
            attempt()
        else:
            threading.Thread(target=attempt, daemon=True).start()

    def write(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """A UserError from the work becomes a notice."""
        if self._is_inline:
            self._attempt(work, done)
        else:
            self._last_write = self._writer.submit(self._attempt, work, done)

    def close(self, patience: float = math.inf) -> list[str]:
        """Wait for the writing, if there is time. Return the failures that nobody has heard of."""
        if not patience and self._last_write is not None and not self._last_write.done():
            return [*self._unheard, "A file was not written, and any older one is as it was."]
        self._writer.shutdown()
        return self._unheard

    def _paint_for_ever(self) -> None:
        while True:
            self._pictures.get()()

    def _attempt(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        try:
            callback: Callback = partial(done, work())
        except Exception as error:
            self._unheard += [str(error)] if isinstance(error, UserError) else []
            callback = partial(self._raise, error)
        self._deliver(callback)

    def _raise(self, error: Exception) -> None:
        self._unheard = [message for message in self._unheard if message != str(error)]
        raise error
