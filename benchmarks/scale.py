"""How time and memory grow: with a file's rows, a network's size and a run's length."""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.common import report
from tui_nn.data.generators import SPIRALS3
from tui_nn.draw import charts
from tui_nn.draw.charts import Timeline, loss_scale
from tui_nn.draw.theme import Theme
from tui_nn.runs.opening import open_run
from tui_nn.runs.run import Run
from tui_nn.tables.writing import points_csv
from tui_nn.training.state import Position

# The kernel's own high-water mark: getrusage would count this process's memory too.
WITH_PEAK = """
import sys
from tui_nn import cli
assert cli.run(sys.argv[1:]) == 0
print(open("/proc/self/status").read())
"""


def cost(*arguments: str) -> tuple[float, float]:
    """Seconds, and peak megabytes, of one `tui-nn train`."""
    started = time.perf_counter()
    result = subprocess.run(
        [sys.executable, "-c", WITH_PEAK, "train", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    return time.perf_counter() - started, int(
        re.findall(r"VmHWM:\s+(\d+)", result.stdout)[0]
    ) / 1000


def files() -> None:
    costs = {}
    with tempfile.TemporaryDirectory() as folder:
        for rows in (20_000, 200_000):
            path = Path(folder, f"{rows}.csv")
            path.write_text(points_csv(SPIRALS3.generate("spirals3", rows, 0.02, seed=0)))
            runs = [cost(str(path), "--epochs", "20", "--batch", "256") for _ in range(5)]
            costs[rows] = [statistics.median(column) for column in zip(*runs, strict=True)]
    for index, (name, unit) in enumerate((("time", "s"), ("memory", "MB"))):
        small, large = (each[index] for each in costs.values())
        figure = f"{large / small:.1f}× ({large:.2f} against {small:.2f} {unit})"
        report(f"200,000 rows against 20,000: {name}", figure, "10×", large <= 10 * small)


def largest_network() -> None:
    _, peak = cost(
        "spirals", "--hidden", ",".join(["128"] * 10), "--points", "200000", "--epochs", "1"
    )
    report("10×128 units, a full batch of 160,000 points", f"{peak:.0f} MB at the peak")


def chart_seconds(run: Run) -> float:
    theme, times = Theme(), []
    for _ in range(30):
        started = time.perf_counter()
        timeline = Timeline(run.epoch)
        points = [(row.epoch, row.loss) for row in run.history.at(timeline.spread(72))]
        scale = loss_scale([loss for _, loss in points], 12)
        charts.chart([charts.Curve(points, theme.accent)], (36, 14), timeline, scale, theme)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def long_run() -> None:
    run = open_run("moons", {"epochs": 1_000_000}).with_penalty().run
    run.go_to(Position(1000))
    early_chart, before = chart_seconds(run), psutil.Process().memory_info().rss
    while run.epoch < run.goal:
        run.go_to(Position(min(run.epoch + 250, run.goal)))
    grown = (psutil.Process().memory_info().rss - before) / 1e6
    report("a million epochs of moons: memory added", f"{grown:.0f} MB", "50 MB", grown < 50)
    late_chart = chart_seconds(run)
    figure = f"{late_chart / early_chart:.2f}× ({late_chart * 1e3:.1f} ms)"
    report(
        "its chart, against one at epoch 1,000", figure, "no growth", late_chart < 1.3 * early_chart
    )
    times = []
    for epoch in range(999_999, 0, -37_037):
        started = time.perf_counter()
        run.go_to(Position(epoch))
        times.append(time.perf_counter() - started)
    report("its slowest rewind, of 27", f"{max(times) * 1e3:.0f} ms")


if __name__ == "__main__":
    files()
    largest_network()
    long_run()
