"""Thirty copies at once at the default speed, as a class on one server would run them."""

import os
import statistics
import time
from contextlib import ExitStack

import numpy as np

from benchmarks.common import Probe, megabytes, report, running

COPIES, EMULATED, SECONDS = 30, 3, 20


class Drain:
    """Stands in for an emulator, which would cost more than the app. It only gives receipts."""

    def __init__(self, terminal) -> None:
        self._terminal, self._tail = terminal, b""

    def feed(self, data: bytes) -> None:
        *queries, self._tail = (self._tail + data).split(b"\x1b[6n")
        self._tail = self._tail[-20:]
        for before in queries:
            self._terminal.send(b"\x1b[" + before.rpartition(b"\x1b[")[2].removesuffix(b"H") + b"R")


def crowd() -> tuple[float, float, float]:
    """Return the keys' p95 in milliseconds, the frames a second, and a copy's share of memory."""
    with ExitStack() as stack:
        terminals = []
        for number in range(COPIES):
            terminal = stack.enter_context(running(["moons", "--paused"], size=(80, 24)))
            terminal.see("q quit")
            terminal.send(".")  # the worker has started once this shows
            terminal.see("epoch 1/")
            if number >= EMULATED:
                terminal.stream = Drain(terminal)
            terminals.append(terminal)
        # Each presses about five keys a second, and not all at the same instant.
        gaps = np.linspace(0.18, 0.24, COPIES)
        probes = [Probe(t, key_gap=gap) for t, gap in zip(terminals, gaps, strict=True)]
        for terminal in terminals:
            terminal.send(" ")
        started = restarted_at = time.monotonic()
        while time.monotonic() - started < SECONDS:
            is_restart_due = time.monotonic() - restarted_at > 10
            restarted_at += 10 * is_restart_due
            for number, probe in enumerate(probes):
                if number < EMULATED:
                    probe.poll(timeout=0)
                else:
                    probe.press_blindly()
                if is_restart_due:
                    probe.terminal.send("r")
            time.sleep(0.004)
        for probe in probes[:EMULATED]:
            probe.finish()
        latencies = [seconds for probe in probes[:EMULATED] for seconds in probe.latencies]
        frames = statistics.mean(probe.frames for probe in probes[:EMULATED]) / SECONDS
        return 1000 * float(np.percentile(latencies, 95)), frames, megabytes(terminals[0], "pss")


def main() -> None:
    if hasattr(os, "sched_setaffinity"):  # the copies inherit this; our emulators share it too
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    p95, frames, memory = crowd()
    report(f"{COPIES} copies: key to screen, p95", f"{p95:.0f} ms", "200 ms", p95 <= 200)
    report(f"{COPIES} copies: frames a second", f"{frames:.1f}", "6", frames >= 6)
    report(f"{COPIES} copies: one copy's share of memory", f"{memory:.0f} MB")


if __name__ == "__main__":
    main()
