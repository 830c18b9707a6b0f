"""Ten copies at once at the default speed, as a class on one server would run them."""

import os
import time
from contextlib import ExitStack

from benchmarks.common import Probe, megabytes, report, running

COPIES, SECONDS = 10, 20


def main() -> None:
    if hasattr(os, "sched_setaffinity"):  # the copies inherit this; our emulators share it too
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with ExitStack() as stack:
        terminals = [
            stack.enter_context(running(["moons", "--paused"], size=(80, 24)))
            for _ in range(COPIES)
        ]
        for terminal in terminals:
            terminal.see("q quit")
        for terminal in terminals:
            terminal.send(" ")
        # Each presses about five keys a second, and not all at the same instant.
        probes = [Probe(terminal, key_gap=0.18 + 0.007 * n) for n, terminal in enumerate(terminals)]
        started = restarted_at = time.monotonic()
        while time.monotonic() - started < SECONDS:
            is_restart_due = time.monotonic() - restarted_at > 10
            restarted_at += 10 * is_restart_due
            for probe in probes:
                probe.poll(timeout=0)
                if is_restart_due:
                    probe.terminal.send("r")
            time.sleep(0.002)
        for number, probe in enumerate(probes, 1):
            probe.finish()
            resident, share = megabytes(probe.terminal), megabytes(probe.terminal, "pss")
            figure = (
                f"key p95 {probe.p95():.0f} ms, {probe.frames / SECONDS:.0f} frames/s, "
                f"{resident:.0f} MB resident, {share:.0f} MB as its share"
            )
            report(f"copy {number}", figure, "100 ms", probe.p95() < 100)


if __name__ == "__main__":
    main()
