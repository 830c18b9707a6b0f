"""Ctrl+C, a hang-up and `kill` end the app, even when its own thread is stuck in a plug-in."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

PATIENCE_SECONDS = 1.2  # for the app to end by itself
_LAST_MOMENT_SECONDS = 0.2


class Watchdog:
    """Waits on a thread of its own. If the app is late in ending, it ends the process instead."""

    def __init__(self) -> None:
        self.is_alerted = False
        self.restore_terminal: Callable[[], object] = lambda: None
        self._exit_codes: SimpleQueue[int | None] = SimpleQueue()  # safe in a signal handler
        self._has_ended, self._keeping = threading.Event(), threading.Lock()
        self._keep_work: Callable[[], object] = lambda: None

    def start(self, keep_work: Callable[[], object], say_goodbye: Callable[[], object]) -> None:
        """`keep_work` gets as long as it needs. `say_goodbye` is cut short if nobody is reading."""
        self._keep_work = keep_work
        threading.Thread(target=self._watch, args=[say_goodbye], daemon=True).start()

    def keep_work(self) -> None:
        """Keep it, unless that has been done. If the watchdog is at it, wait."""
        with self._keeping:
            keep, self._keep_work = self._keep_work, lambda: None
            keep()

    def alert(self, exit_code: int) -> None:
        """Note that the app has been asked to end. Any thread or signal handler may call this."""
        self.is_alerted = True
        self._exit_codes.put(exit_code)

    def stand_down(self) -> None:
        self._has_ended.set()
        self._exit_codes.put(None)

    def _watch(self, say_goodbye: Callable[[], object]) -> None:
        exit_code = self._exit_codes.get()
        if exit_code is None or self._has_ended.wait(PATIENCE_SECONDS):
            return
        with suppress(Exception):  # whatever state the app is in, it has to end
            self.keep_work()
        if self._has_ended.wait(_LAST_MOMENT_SECONDS):  # it was only busy with that same work
            return

        def last_words() -> None:
            self.restore_terminal()
            say_goodbye()

        writer = threading.Thread(target=last_words, daemon=True)
        writer.start()
        writer.join(_LAST_MOMENT_SECONDS)
        os._exit(exit_code)
