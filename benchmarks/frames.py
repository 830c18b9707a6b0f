"""The app's CPU time for a frame and for a key at 80×24."""

import statistics
import time

from benchmarks.common import Probe, report, running
from tests.support.pty_terminal import ARROWS

ROUNDS, KEYS = 3, 150


def cpu_seconds(terminal) -> float:
    """Of the app's own process, with all its threads. The worker is not counted."""
    return sum(terminal.family[0].cpu_times()[:2])


def costs() -> tuple[float, float]:
    """Return the milliseconds of a frame of moons at the default speed, and of a cursor move."""
    with running(["moons", "--paused"], size=(80, 24)) as terminal:
        terminal.see("q quit")
        terminal.send("..")  # the chart imports its library
        terminal.see("epoch 2/")
        probe, before = Probe(terminal, keys=()), cpu_seconds(terminal)
        terminal.send(" ")
        while "done" not in terminal.line(0):
            probe.poll()
        frame = (cpu_seconds(terminal) - before) / probe.frames
        terminal.pump_for(1)
        probe = Probe(terminal, keys=(ARROWS["right"], ARROWS["left"]), key_gap=0.02)
        before, deadline = cpu_seconds(terminal), time.monotonic() + 60
        while len(probe.latencies) < KEYS and time.monotonic() < deadline:
            probe.poll()
        return 1000 * frame, 1000 * (cpu_seconds(terminal) - before) / len(probe.latencies)


def main() -> None:
    frame, key = map(statistics.median, zip(*(costs() for _ in range(ROUNDS)), strict=True))
    report("CPU for a frame", f"{frame:.1f} ms")
    report("CPU for a key", f"{key:.1f} ms")


if __name__ == "__main__":
    main()
