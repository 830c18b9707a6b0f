"""What watching costs a PyTorch loop, with and without the app, beside livelossplot."""

import contextlib
import io
import os
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import count, pairwise
from pathlib import Path

import torch
from sklearn import datasets
from torch import nn

from benchmarks.common import report
from tests.support.helpers import ROOT
from tests.support.pty_terminal import Terminal
from tui_nn import api
from tui_nn.features.monitor.reader import Log

# The rows, the layers' sizes, the batch size, and the steps.
MODELS = {
    "2-32-32-2": (datasets.make_moons(400, noise=0.2, random_state=0), (2, 32, 32, 2), 400, 10_000),
    "784-1024-1024-10": (
        datasets.make_classification(10_000, 784, n_informative=30, n_classes=10, random_state=0),
        (784, 1024, 1024, 10), 250, 600,
    ),
}  # fmt: skip
PEER_UPDATES = 20  # livelossplot redraws at each, so it is given only a few


def loop(name: str, watcher: Callable) -> float:
    """Time the whole `with` block, and the making of its watcher."""
    (rows, labels), sizes, batch, steps = MODELS[name]
    rows, labels = torch.tensor(rows).float(), torch.tensor(labels)
    torch.manual_seed(0)
    layers = [part for pair in pairwise(sizes) for part in (nn.Linear(*pair), nn.ReLU())]
    model = nn.Sequential(*layers[:-1])
    optimizer = torch.optim.Adam(model.parameters(), 1e-4)
    started = time.perf_counter()
    with watcher(model, rows, labels, steps) as log:
        for step in range(steps):
            chosen = slice(first := step * batch % len(rows), first + batch)
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(model(rows[chosen]), labels[chosen])
            loss.backward()
            optimizer.step()
            log(loss=loss)
    return time.perf_counter() - started


@contextlib.contextmanager
def nothing(*_: object) -> Iterator[Callable]:
    yield lambda loss: None


@contextlib.contextmanager
def ours(model: nn.Module, rows: torch.Tensor, labels: torch.Tensor, _: int) -> Iterator[Callable]:
    with api.monitor(model, rows, labels, force=True) as monitor:
        yield monitor.log


@contextlib.contextmanager
def peer(
    model: nn.Module, rows: torch.Tensor, labels: torch.Tensor, steps: int
) -> Iterator[Callable]:
    import matplotlib

    matplotlib.use("Agg")
    from livelossplot import PlotLosses
    from livelossplot.outputs import MatplotlibPlot

    plot, calls = PlotLosses(outputs=[MatplotlibPlot(figpath="plot.png")]), count(1)

    def log(loss: torch.Tensor) -> None:
        if next(calls) % (steps // PEER_UPDATES) == 0:
            plot.update({"loss": loss.item()})
            plot.send()

    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        yield log


def share_inside(name: str) -> float:
    """Clock the monitor's own calls. A shared machine's noise hides so small a cost otherwise."""
    inside = 0.0

    @contextlib.contextmanager
    def clocked(*arguments: object) -> Iterator[Callable]:
        def log(loss: torch.Tensor) -> None:
            nonlocal inside
            inside -= time.perf_counter()
            own_log(loss=loss)
            inside += time.perf_counter()

        nonlocal inside
        inside -= time.perf_counter()
        with ours(*arguments) as own_log:
            inside += time.perf_counter()
            yield log
            inside -= time.perf_counter()
        inside += time.perf_counter()

    total = loop(name, clocked)
    return inside / (total - inside)


def measure(name: str) -> None:
    share, log = share_inside(name), Log(Path("fit.nnlog"))
    pairs = [(loop(name, nothing), loop(name, ours)) for _ in range(3)]
    plain = statistics.median(alone for alone, _ in pairs)
    whole = statistics.median(watched / alone for alone, watched in pairs) - 1
    pictures = f"{len(log.pictures)} pictures, {log.path.stat().st_size / 1000:.0f} KB"
    report(f"{name}, a loop of {plain:.1f} s", f"{share:.1%} ({pictures})", "5%", share < 0.05)
    report("  whole runs, in turn (median of 3)", f"{whole:+.1%}")
    with Terminal(
        [sys.executable, "-m", __spec__.name, name], env={"PYTHONPATH": str(ROOT)}
    ) as app:
        app.until(Path("shown").exists, timeout=300)
        app.send("q")
        app.exit_code()
    report("  with the app open, in a new process", Path("shown").read_text())
    Path("shown").unlink()
    if find_spec("livelossplot"):
        report(f"  livelossplot, {PEER_UPDATES} redraws", f"{loop(name, peer) / plain - 1:+.0%}")


def main() -> None:
    torch.set_num_threads(1)
    if len(sys.argv) > 1:
        alone, watched = (loop(sys.argv[1], watcher) for watcher in (nothing, ours))
        Path("shown").write_text(f"{watched / alone - 1:+.1%}")
        return
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["XDG_STATE_HOME"] = folder
        for name in MODELS:
            measure(name)


if __name__ == "__main__":
    main()
