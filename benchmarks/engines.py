"""Training speed against scikit-learn, PyTorch and micrograd. A missing peer is skipped."""

import math
import statistics
import time
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np

from benchmarks.common import report
from tui_nn import api
from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import Dataset
from tui_nn.runs.opening import open_run
from tui_nn.settings.overrides import parse_options

LARGE = {"points": 10000, "hidden": "64,64", "activation": "relu", "test-fraction": 0, "epochs": 40}
BATCH = 256
L2 = 1e-4


def ours(data: api.Data, options: dict[str, object]) -> float:
    """Time the whole call: making the points, training, and measuring every epoch."""
    started = time.perf_counter()
    run = api.train(data, **options)
    seconds = time.perf_counter() - started
    assert len(run.history) == run.epoch + 1
    return seconds


def scikit_learn(
    rows: Floats, labels: Ints, hidden: tuple[int, ...], epochs: int, **options: object
) -> float:
    from sklearn.neural_network import MLPClassifier

    options = {"batch_size": len(rows), "shuffle": False, **options}
    started = time.perf_counter()
    model = MLPClassifier(
        hidden, learning_rate_init=0.01, max_iter=epochs, n_iter_no_change=epochs,
        random_state=0, **options,
    )  # fmt: skip
    with warnings.catch_warnings(action="ignore"):
        model.fit(rows, labels)
    assert model.n_iter_ == epochs
    return time.perf_counter() - started


def pytorch(data: Dataset) -> float:
    import torch
    from torch import nn

    started = time.perf_counter()
    model = nn.Sequential(nn.Linear(2, 32), nn.ReLU(), nn.Linear(32, 2)).double()
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01, weight_decay=0.01)
    x, y = torch.tensor(data.rows), torch.tensor(data.class_indices)
    for _ in range(500):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimizer.step()
    return time.perf_counter() - started


def micrograd(data: Dataset) -> float:
    """One epoch's gradient. It has no exp or log, so the softmax is done for it, for free."""
    from micrograd.nn import MLP

    model = MLP(2, [32, 2])
    started = time.perf_counter()
    for point, label in zip(data.rows.tolist(), data.labels.tolist(), strict=True):
        first, second = model(point)
        slope = 1 / (1 + math.exp(first.data - second.data)) - label
        (second * slope + first * -slope).backward()
    return time.perf_counter() - started


def compare(
    work: str,
    peer: str,
    target: float | None,
    mine: Callable[[], float],
    theirs: Callable[[], float],
    rounds: int = 15,
) -> None:
    if find_spec(peer) is None:
        report(work, f"skipped: {peer} is not installed")
        return
    mine(), theirs()  # imports and caches
    our_times, their_times = zip(*((mine(), theirs()) for _ in range(rounds)), strict=True)
    a, b = statistics.median(our_times), statistics.median(their_times)
    report(
        work,
        f"{b / a:.1f}× ({a * 1e3:.1f} ms against {b * 1e3:.0f} ms)",
        f"{target}×",
        None if target is None else b / a >= target,
    )


def compare_in_batches(points: int, units: int, epochs: int, rounds: int) -> None:
    """Train on shuffled batches: of a preset, of its points as a table, and of 30 columns."""
    options = {
        "hidden": f"{units},{units}", "activation": "relu", "optimizer": "adam", "lr": 0.01,
        "batch": BATCH, "epochs": epochs, "test-fraction": 0,
    }  # fmt: skip
    moons = open_run("moons", parse_options({"points": points, **options})).run.data
    random = np.random.default_rng(0)
    table = random.normal(size=(points, 30))
    scores = np.tanh(table @ random.normal(size=(30, 8)) / 3).sum(axis=1)
    pair = table, (scores + random.normal(0, 0.3, points) > 0).astype(int)
    for data, extra, (rows, labels), l2 in (
        ("moons", {"points": points}, (moons.rows, moons.class_indices), 0.0),
        (places := (moons.rows, moons.class_indices), {}, places, L2),
        (pair, {"bins": 0}, pair, L2),
    ):
        noun = "rows" if l2 else "moons"
        alpha = l2 * BATCH  # scikit-learn divides its penalty by the size of the batch
        peer = {"batch_size": BATCH, "shuffle": True, "alpha": alpha}
        compare(
            f"{points:,} {noun}, {rows.shape[1]}-{units}-{units}-2, against scikit-learn",
            "sklearn",
            2,
            partial(ours, data, {**options, **extra, "l2": l2}),
            partial(scikit_learn, rows, labels, (units, units), epochs, **peer),
            rounds,
        )


def compare_on_pictures() -> None:
    """Most of our time goes on reading and checking the columns, which the peer does not do."""
    random = np.random.default_rng(0)
    pixels = random.integers(0, 256, (5000, 784)) / 255
    labels = pixels[:, :10].argmax(axis=1)
    options = {"hidden": 64, "epochs": 5, "batch": BATCH, "l2": L2, "test-fraction": 0}
    compare(
        "5,000 rows, 784-64-10, against scikit-learn",
        "sklearn",
        1,
        partial(ours, (pixels, labels), options),
        partial(scikit_learn, pixels, labels, (64,), 5, batch_size=BATCH, shuffle=True),
        rounds=7,
    )


def main() -> None:
    moons = open_run("moons", {}).with_penalty().run.data
    large = open_run("spirals3", parse_options(LARGE)).with_penalty().run.data
    # micrograd goes first: once PyTorch is imported, garbage collection slows it several times.
    compare(
        "scalar moons epoch, against micrograd",
        "micrograd",
        20,
        lambda: ours("moons", {"engine": "scalar", "epochs": 10}) / 10,
        lambda: micrograd(moons),
    )
    compare(
        "api.train(moons), against scikit-learn",
        "sklearn",
        2,
        lambda: ours("moons", {}),
        lambda: scikit_learn(moons.rows, moons.class_indices, (32,), 500),
    )
    compare(
        "api.train(moons), against PyTorch eager",
        "torch",
        None,
        lambda: ours("moons", {}),
        lambda: pytorch(moons),
    )
    compare(
        "10,000 points, 2-64-64-3, against scikit-learn",
        "sklearn",
        1.3,
        lambda: ours("spirals3", LARGE),
        lambda: scikit_learn(large.rows, large.class_indices, (64, 64), 40),
    )
    compare_in_batches(points=5000, units=32, epochs=50, rounds=15)
    compare_in_batches(points=50000, units=128, epochs=10, rounds=3)
    compare_on_pictures()


if __name__ == "__main__":
    main()
