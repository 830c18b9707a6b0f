"""The live app on a fast link: frames, keys, start-up, memory and rest."""

import statistics
import sys
import time

from benchmarks.common import ENDLESS, Probe, megabytes, report, running
from tests.support.pty_terminal import ARROWS, TAB

SECONDS = 10
BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("epoch 0/")
Bare().run()
"""
LARGEST = ["--hidden", ",".join(["128"] * 10)]


def flat_out(work: str, arguments: list[str], wants_frames: bool = False) -> None:
    with running([*arguments, "--speed", "max", *ENDLESS]) as terminal:
        terminal.see("q quit")
        terminal.pump_for(1)
        if wants_frames:  # without keys, since each of those draws a frame of its own
            rate = Probe(terminal, keys=()).watch(SECONDS).frames / SECONDS
            report(f"{work}: frames a second", f"{rate:.1f}", "28", rate >= 28)
        p95 = Probe(terminal).watch(SECONDS).p95()
        report(f"{work}: key to screen, p95", f"{p95:.0f} ms", "100 ms", p95 < 100)
        size = megabytes(terminal)
        report(
            f"{work}: memory, both processes",
            f"{size:.0f} MB",
            "150 MB",
            size < 150 if wants_frames else None,
        )


def view(work: str, arguments: list[str], opening: str, probe: dict[str, object]) -> None:
    with running([*arguments, "--speed", "max", *ENDLESS]) as terminal:
        terminal.see("q quit")
        terminal.send(opening)
        terminal.pump_for(1.5)
        p95 = Probe(terminal, **probe).watch(SECONDS).p95()
        report(f"{work}: key to screen, p95", f"{p95:.0f} ms", "100 ms", p95 < 100)


def first_frame(**options) -> float:
    started = time.monotonic()
    with running([], **options) as terminal:
        terminal.until(lambda: b"epoch" in terminal.output)
        return time.monotonic() - started


def start_up() -> None:
    pairs = [
        (first_frame(), first_frame(command=[sys.executable, "-c", BARE_APP])) for _ in range(9)
    ]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    figure = f"{ours / bare:.2f}× ({ours * 1e3:.0f} ms against {bare * 1e3:.0f} ms)"
    report("first frame, against a bare Textual app", figure, "1.6×", ours / bare <= 1.6)


def at_rest(state: str, arguments: list[str]) -> None:
    with running(arguments) as terminal:
        terminal.see(state)
        terminal.pump_for(2)

        def used() -> tuple[int, float]:
            return len(terminal.output), sum(sum(p.cpu_times()[:2]) for p in terminal.family)

        before = used()
        terminal.pump_for(5)
        sent, cpu = (b - a for a, b in zip(before, used(), strict=True))
        report(
            f"{state} for 5 s",
            f"{sent} bytes, {cpu:.2f} s of CPU",
            "none",
            sent == 0 and cpu < 0.015,
        )


def main() -> None:
    start_up()
    at_rest("paused", ["--paused"])
    at_rest("done", ["--speed", "max"])
    for engine in ("numpy", "scalar"):
        flat_out(f"moons, {engine}", ["moons", "--engine", engine], wants_frames=True)
    flat_out(
        "10×128 units, 200,000 points, scalar",
        ["spirals", *LARGEST, "--points", "200000", "--engine", "scalar"],
    )
    flat_out("10×128 units, 200,000 points, numpy", ["spirals", *LARGEST, "--points", "200000"])
    sideways = (ARROWS["right"], ARROWS["left"])
    for name, network in (("64,64", ["--hidden", "64,64"]), ("10×128", LARGEST)):
        pages = {"keys": (TAB, "\x1b[Z"), "answer": "is negative|choose a weight"}
        view(f"network view, {name}", ["moons", *network], "n", pages)
        stages = {
            "keys": (TAB, "\x1b[Z"),
            "answer": "blame δ is|small step|the weight",
            "rows": range(2, 5),
        }
        view(
            f"four steps while training, {name}",
            ["moons", *network],
            "b " + TAB * 2,
            stages,
        )
    view(
        "loss landscape",
        ["moons"],
        "M" + sideways[0],
        {"answer": r"cursor ─+ loss \S+", "rows": [1]},
    )
    view("drawing on the pad", ["digits"], "~a", {"answer": r"pixel_\S+"})
    view("race of four", ["moons"], "v\r", {"keys": ("-", "+"), "answer": r"speed \w+"})


if __name__ == "__main__":
    main()
