"""Reporting, and measuring the live app from outside, as a terminal sees it."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from tests.support.pty_terminal import ARROWS, TUI_NN, Terminal

SIZE = (120, 40)
ENDLESS = ["--epochs", "100000000"]


def report(work: str, figure: str, target: str = "", is_met: bool | None = None) -> None:
    verdict = "" if is_met is None else f"  [{target}: {'met' if is_met else 'MISSED'}]"
    print(f"{work:<52} {figure}{verdict}", flush=True)


def timed(command: list[str]) -> tuple[float, str]:
    started, quiet = time.perf_counter(), {**os.environ, "PYTHONWARNINGS": "ignore"}
    output = subprocess.run(command, capture_output=True, text=True, check=True, env=quiet).stdout
    return time.perf_counter() - started, output


@contextmanager
def running(arguments: list[str], command: list[str] = TUI_NN, **options) -> Iterator[Terminal]:
    with tempfile.TemporaryDirectory() as state:
        options = {
            "size": SIZE,
            **options,
            "env": {"XDG_STATE_HOME": state, **options.get("env", {})},
        }
        with Terminal([*command, *arguments], **options) as terminal:
            yield terminal


def megabytes(terminal: Terminal, kind: str = "rss") -> float:
    return sum(getattr(process.memory_full_info(), kind) for process in terminal.family) / 1e6


@dataclass
class Probe:
    """Counts frames by the header's epoch, and times keys until the row they change does change."""

    terminal: Terminal
    keys: tuple[str, ...] = (ARROWS["right"], ARROWS["left"])
    answer: str = r"cursor \S+ \S+"  # what a key changes
    rows: Sequence[int] = (-3, -2)  # where that shows
    key_gap: float = 0.21  # seconds
    frames: int = 0
    latencies: list[float] = field(default_factory=list)
    _epoch: str = ""
    _before: list[str] | None = None
    _pressed_at: float = 0.0

    def _shown(self) -> list[str]:
        lines = (self.terminal.line(row % self.terminal.screen.lines) for row in self.rows)
        return re.findall(self.answer, "".join(lines))

    def poll(self, timeout: float = 0.003) -> None:
        self.terminal.pump(timeout)
        now = time.monotonic()
        if self.terminal.screen.dirty:
            self.terminal.screen.dirty.clear()
            self._look(now)
        if self.keys and self._before is None and now - self._pressed_at > self.key_gap:
            self._before, self._pressed_at = self._shown(), now
            self.terminal.send(self.keys[len(self.latencies) % len(self.keys)])

    def press_blindly(self) -> None:
        """Press the keys on time, without looking for their effect."""
        self.terminal.pump(0)
        if time.monotonic() - self._pressed_at > self.key_gap:
            self._pressed_at, self.keys = time.monotonic(), self.keys[::-1]
            self.terminal.send(self.keys[0])

    def _look(self, now: float) -> None:
        if (epoch := re.search(r"epoch \d+/", self.terminal.line(0))) and epoch[0] != self._epoch:
            self._epoch, self.frames = epoch[0], self.frames + 1
        if self._before is not None and self._shown() != self._before:
            self.latencies.append(now - self._pressed_at)
            self._before = None

    def watch(self, seconds: float) -> "Probe":
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.poll()
        self.finish()
        return self

    def finish(self) -> None:
        """A key that is still unanswered counts with the time it has waited."""
        waited = time.monotonic() - self._pressed_at
        if self._before is not None and waited > max(self.latencies, default=0):
            self.latencies.append(waited)

    def p95(self, part: slice = slice(None)) -> float:
        """In milliseconds."""
        return 1000 * float(np.percentile(self.latencies[part], 95))
