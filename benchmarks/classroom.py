"""A class at the default speed: as the seats of `tui-nn serve`, and as separate copies."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from itertools import count
from typing import NamedTuple

import numpy as np

from benchmarks.common import Probe, megabytes, report, running
from tests.support.pty_terminal import Terminal
from tests.support.serving import serving

EMULATED, SECONDS = 3, 20


class Room(NamedTuple):
    """A way to open one more terminal on the app, and to weigh all that are open."""

    enter: Callable[[], Terminal]
    megabytes: Callable[[], float]


class Drain:
    """Stands in for an emulator, which would cost more than the app. It only gives receipts."""

    def __init__(self, terminal) -> None:
        self._terminal, self._tail = terminal, b""

    def feed(self, data: bytes) -> None:
        *queries, self._tail = (self._tail + data).split(b"\x1b[6n")
        self._tail = self._tail[-20:]
        for before in queries:
            self._terminal.send(b"\x1b[" + before.rpartition(b"\x1b[")[2].removesuffix(b"H") + b"R")


@contextmanager
def separate_copies() -> Iterator[Room]:
    with ExitStack() as stack:
        terminals = []

        def enter() -> Terminal:
            terminals.append(stack.enter_context(running(["moons"], size=(80, 24))))
            return terminals[-1]

        yield Room(enter, lambda: sum(megabytes(terminal, "pss") for terminal in terminals))


@contextmanager
def served_seats() -> Iterator[Room]:
    """The memory is that of the server and all its processes, without the clients'."""
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        serving("--data", "moons") as server,
        ExitStack() as stack,
    ):
        names, asking = count(), server.asking()

        def enter() -> Terminal:
            command = server.ssh_command(f"n{next(names)}")
            return stack.enter_context(Terminal(command, env=asking))

        yield Room(enter, lambda: sum(p.memory_full_info().pss for p in server.family) / 1e6)


def first_frame(room: Room) -> float:
    """Time it from the start of the command, with ssh's handshake and its password."""
    started = time.monotonic()
    terminal = room.enter()
    terminal.until(lambda: b"accuracy" in terminal.output)
    seconds = time.monotonic() - started
    terminal.send("\x03")
    terminal.exit_code()
    return seconds


def crowd(place: Callable, size: int) -> tuple[float, float, float]:
    """Return the keys' p95 in milliseconds, the frames a second, and the memory for each."""
    with place() as room:
        terminals = []
        for number in range(size):
            terminal = room.enter()
            terminal.see("epoch [1-9]")  # so the worker has started
            terminal.send("q r" if "Write it down" in terminal.text else " r")
            terminal.see("paused")
            if number >= EMULATED:
                terminal.stream = Drain(terminal)
            terminals.append(terminal)
        # Each presses about five keys a second, and not all at the same instant.
        gaps = np.linspace(0.18, 0.24, size)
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
        return 1000 * float(np.percentile(latencies, 95)), frames, room.megabytes() / size


def main() -> None:
    if hasattr(os, "sched_setaffinity"):  # the copies inherit this; our emulators share it too
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with separate_copies() as copies, served_seats() as seats:
        pairs = [(first_frame(copies), first_frame(seats)) for _ in range(9)]
    theirs, ours = map(statistics.median, zip(*pairs, strict=True))
    figure = f"{ours / theirs:.2f} ({ours:.2f} s against {theirs:.2f})"
    report("Time to a seat's first frame, against a copy's", figure, "1/3", ours <= theirs / 3)
    memory = {}
    for name, place, size in (
        ("copies", separate_copies, 30), ("seats", served_seats, 30), ("seats", served_seats, 60),
    ):  # fmt: skip
        p95, frames, memory[name, size] = crowd(place, size)
        report(f"{size} {name}: key to screen, p95", f"{p95:.0f} ms", "200 ms", p95 <= 200)
        report(f"{size} {name}: frames a second", f"{frames:.1f}", "6", frames >= 6)
        report(f"{size} {name}: memory for each", f"{memory[name, size]:.0f} MB")
    share = memory["seats", 30] / memory["copies", 30]
    report("A seat's memory, against a copy's", f"{share:.2f}", "1/2", share <= 0.5)


if __name__ == "__main__":
    main()
