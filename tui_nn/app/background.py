"""Slow work, off the event loop. NumPy and files let go of the GIL, so threads keep keys quick.

Every piece of it goes through a `WorkQueue`. Of requests with one key, the latest wins. Training
is too long for a thread, and has a process instead: see runs/worker.py.
"""

import math
import threading
import traceback
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial
from typing import Generic, TypeVar

from tui_nn.errors import UserError
from tui_nn.plugins.faults import PluginError

T = TypeVar("T")
Result = Callable[[], T]  # it returns what the work returned, or raises what the work raised

IDLE_SECONDS = 2.0  # after which a thread ends, until there is more work


class WorkQueue:
    """A thread that does work in turn. The app does not wait for it, unless it calls `finish`."""

    def __init__(self, rest_seconds: float = 0) -> None:
        """A rest after each piece lets a burst of requests collapse into its last."""
        self._rest_seconds = rest_seconds
        self._waiting: dict[Hashable, Callable[[], object]] = {}
        self._changed = threading.Condition()
        self._has_thread = self._is_working = self._is_finishing = False

    def put(self, work: Callable[[], object], key: Hashable = None) -> None:
        """Work with a key takes the place of any with that key which has not begun."""
        with self._changed:
            self._waiting[object() if key is None else key] = work
            self._changed.notify_all()
            if not self._has_thread:
                threading.Thread(target=self._serve, daemon=True).start()
                self._has_thread = True

    def finish(self, patience: float = math.inf) -> bool:
        """Wait up to so many seconds, and say whether all the work is done."""
        with self._changed:
            self._is_finishing = True
            self._changed.notify_all()
            timeout = None if patience == math.inf else patience
            return self._changed.wait_for(lambda: not (self._waiting or self._is_working), timeout)

    def _serve(self) -> None:
        while self._do_next():
            with self._changed:
                self._is_working = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._is_finishing, self._rest_seconds)

    def _do_next(self) -> bool:
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting, IDLE_SECONDS):
                self._has_thread = False
                return False
            work, self._is_working = self._waiting.pop(next(iter(self._waiting))), True
        try:
            work()
        except Exception:  # a bug in one piece must not hold up the rest, or the app's end
            traceback.print_exc()
        return True


def attempt(work: Callable[[], T]) -> Result[T]:
    future: Future[T] = Future()
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)
    return future.result


class Background:
    """Hands the result of each piece of work back to the event loop. A tape's is done inline."""

    def __init__(self, deliver: Callable[[Callable[[], object]], object], is_inline: bool) -> None:
        self._deliver, self._is_inline = deliver, is_inline
        self.painter = WorkQueue()  # pictures take turns, so that together they use one core
        self._writer = WorkQueue()  # so the later of two saves wins
        self._unheard: list[str] = []

    def start(
        self,
        work: Callable[[], T],
        done: Callable[[Result[T]], object],
        queue: WorkQueue | None = None,
        key: Hashable = None,
    ) -> None:
        """With no queue, the work has a thread to itself."""

        def work_and_deliver() -> None:
            self._deliver(partial(done, attempt(work)))

        if self._is_inline:
            work_and_deliver()
        else:
            (queue or WorkQueue()).put(work_and_deliver, key)

    def write(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """A UserError from the work becomes a notice, or if the app ends first, its last words."""

        def write_or_note_failure() -> T:
            try:
                return work()
            except MemoryError:
                failure = UserError("There is too little memory to write the file.")
            except UserError as error:
                failure = error
            self._unheard.append(str(failure))
            raise failure

        def hear(result: Result[T]) -> None:
            try:
                value = result()
            except UserError as error:
                self._unheard.remove(str(error))
                raise
            done(value)

        self.start(write_or_note_failure, hear, self._writer)

    def close(self, patience: float = math.inf) -> list[str]:
        """Wait for the writing, if there is time. Return the failures that nobody has heard of."""
        if self._writer.finish(patience):
            return self._unheard
        return [*self._unheard, "A file was not written, and any older one is as it was."]


class Latest(Generic[T]):
    """What is worked out from a subject that keeps changing, such as a picture of a model."""

    def __init__(self, background: Background, queue: WorkQueue | None = None) -> None:
        self._background, self._queue = background, queue or WorkQueue()
        self._asked: object = None  # the subject of the newest request
        self._requests = 0
        self._answered = 0  # the request that `_subject` and `_value` belong to
        self._subject: object = None
        self._value: T | PluginError | None = None

    def ask(self, subject: object, work: Callable[[], T], at_once: bool = False) -> None:
        """Do the work, unless it has been asked for already for this subject."""
        if subject == self._asked:
            return
        self._asked, self._requests = subject, self._requests + 1
        keep = partial(self._keep, self._requests, subject)
        if at_once:
            keep(attempt(work))
        else:
            self._background.start(work, keep, self._queue, key=self)

    def _keep(self, request: int, subject: object, result: Result[T]) -> None:
        if request > self._answered:  # quick work may have overtaken slow work
            try:
                self._value = result()
            except PluginError as error:
                self._value = error
            self._answered, self._subject = request, subject

    @property
    def value(self) -> T | None:
        """The newest that is ready, which may be of an earlier subject."""
        if isinstance(self._value, PluginError):
            raise self._value.with_traceback(None)
        return self._value

    def value_for(self, subject: object) -> T | None:
        return self.value if self._subject == subject else None
