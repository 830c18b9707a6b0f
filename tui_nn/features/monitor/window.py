"""Opening the app beside a script, in a process of its own, and keeping what the script prints."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from tui_nn.terminal.environment import has_terminal

INTERRUPTED = 130  # the app's exit code after ctrl+c


def can_open() -> bool:
    """A job in the background has a terminal too, but may not use it."""
    try:
        return has_terminal() and os.name == "posix" and os.tcgetpgrp(0) == os.getpgrp()
    except (OSError, ValueError):
        return False


class Printed:
    """A file that stands in for the terminal. It is in memory, so no full disk can fail a print."""

    def __init__(self, descriptor: int | None = None) -> None:
        if descriptor is not None:
            self.descriptor = descriptor
        elif hasattr(os, "memfd_create"):
            self.descriptor = os.memfd_create("printed")
        else:
            with tempfile.TemporaryFile() as file:
                self.descriptor = os.dup(file.fileno())
        self._given = 0

    def give_back(self, terminal: int) -> None:
        with suppress(OSError):  # the terminal may be gone
            while text := os.pread(self.descriptor, 1 << 16, self._given):
                self._given += os.write(terminal, text)


class Window:
    """It outlasts the loop. The script goes on, and only its exit waits for the user to quit."""

    _open: ClassVar["Window | None"] = None

    def __init__(self, log: Path) -> None:
        if Window._open is not None:
            Window._open.close()
        _flush()
        self._printed = printed = Printed()
        arguments = log.absolute(), printed.descriptor, os.getpid()
        self._app = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.beside_script", *map(str, arguments)],
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            pass_fds=[printed.descriptor],
        )
        self._terminals = {stream: os.dup(stream) for stream in (1, 2) if os.isatty(stream)}
        for stream in self._terminals:
            os.dup2(printed.descriptor, stream)
        self._waiter = threading.Thread(target=self._wait_for_app, daemon=False)
        self._waiter.start()
        Window._open = self

    def _wait_for_app(self) -> None:
        exit_code = self._app.wait()
        self._printed.give_back(self._terminals[1])
        for stream, terminal in self._terminals.items():
            os.dup2(terminal, stream)
            os.close(terminal)
        self._printed.give_back(1)
        Window._open = None
        if exit_code == INTERRUPTED and threading.main_thread().is_alive():
            os.kill(os.getpid(), signal.SIGINT)

    def loop_has_ended(self) -> None:
        if not self._waiter.is_alive():  # a process that the loop started may have printed more
            self._printed.give_back(1)
        elif sys.flags.interactive or hasattr(sys, "ps1"):  # its prompt would need the terminal
            self._waiter.join()

    def close(self) -> None:
        self._app.terminate()
        self._waiter.join()


def is_open() -> bool:
    return Window._open is not None


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()
