"""Runs that between them use every kind of data and record, for the tests of exports."""

import csv
import math
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import HOSTILE_NAMES, ROOT, clusters, write_points
from tui_nn.nn.activations import ACTIVATIONS, Activation
from tui_nn.nn.losses import LOSSES, Loss, cross_entropy
from tui_nn.nn.optimizers import OPTIMIZERS, Memory, Optimizer
from tui_nn.nn.readouts import ONE_PER_CLASS, SIGN
from tui_nn.runs.opening import open_run
from tui_nn.settings.overrides import parse_options
from tui_nn.tables.options import ReadOptions
from tui_nn.training.state import Position

DATA = {
    "classes": lambda: ("moons", {}),
    "odd names": lambda: (write_points("odd.csv", clusters(HOSTILE_NAMES, each=5)), {}),
    "one input": lambda: (ROOT / "tests/samples/tables/one-input.csv", {}),
    "words": lambda: (ROOT / "tests/samples/tables/yes-no-input.csv", {}),
    "large offset": lambda: (ROOT / "tests/samples/tables/large-offset.csv", {}),
    "pca": lambda: (ROOT / "datasets/penguins.csv", {"project": "pca", "label": "species"}),
}


ODD_WORD = "=1+1 '''\"\"\"</svg> \\N{猫}"
SHOP_COLUMNS = ["size", "town", "member", "opened", "{rent}\\", "code", "kind", "takings"]


def shop_rows():
    """They have gaps, a code for one, an outlier, rare and odd words, and day-first dates."""
    random = np.random.default_rng(0)
    for n in range(90):
        size, rent = random.normal(50, 10, 2).round(2).tolist()
        town = {7: "Rare", 8: "Rarer"}.get(n, ["Leeds", "York", ODD_WORD, "Hull", ""][n % 5])
        member = "" if n == 11 else ["no", "yes"][n % 3 == 0]
        opened = f"{n % 28 + 1:02}/{n % 12 + 1:02}/{2001 + n % 9}" if n % 13 else ""
        code = "aa" if n == 20 else ["AA", "B"][n % 4 == 0]
        kind = "big" if size > 55 else "=north" if town == "York" else "small"
        rent = 5000 if n == 3 else rent if n % 10 else -999
        yield [size if n % 9 else "", town, member, opened, rent, code, kind, size + n % 5 * 9]


def shops():
    with Path("shops.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([SHOP_COLUMNS, *shop_rows()])
    return "shops.csv"


TABLES = {
    "wide": lambda: (shops(), {"label": "kind", "ignore": "takings"}),
    "wide values": lambda: (shops(), {"label": "takings", "ignore": "kind"}),
    "two words": lambda: (shops(), {"label": "takings", "inputs": "town,member"}),
    "gaps": lambda: (shops(), {"label": "kind", "inputs": "size,member"}),
    "dates": lambda: (shops(), {"label": "takings", "inputs": "opened"}),
    "dated places": lambda: (shops(), {"label": "kind", "x": "opened", "y": "size"}),
}


def run_of(data="classes", stop=None, **settings):
    """Train a small network briefly. Settings are named as on the command line."""
    name, columns = (DATA | TABLES)[data]()
    usual = {"hidden": "4,3", "epochs": 6}
    usual |= {"points": 50, "test-fraction": 0.2} if name == "moons" else {}
    run = (
        open_run(str(name), parse_options(usual | settings), ReadOptions(**columns))
        .with_penalty()
        .run
    )
    run.go_to(stop or Position(run.goal))
    assert not run.has_diverged
    return run


def nesterov(w, g, memory, hyper):
    m = hyper.momentum * memory.m + g
    return w - hyper.rate / math.sqrt(memory.t) * (g + m), Memory(memory.t, m, memory.v)


def exponential(z, t):
    miss = np.exp(-t * z)
    return float(miss.sum()), -t * miss


@pytest.fixture
def own_records(monkeypatch):
    """Register records as a plug-in would, so that no table of spellings has them."""
    activations = {
        "elu": Activation(
            lambda z: np.where(z > 0, z, np.expm1(z)),
            lambda z, h: np.where(z > 0, 1, h + 1),
            "z if z > 0 else expm1(z)",
        ),
        "wavy": Activation(
            lambda z: np.maximum(z, 0) + np.cos(z) / math.sqrt(math.pi),
            lambda z, h: (z > 0) - np.sin(z) / math.sqrt(math.pi),
            "max(0, z) + cos(z) / sqrt(pi)",
        ),
    }
    for name, activation in activations.items():
        monkeypatch.setitem(ACTIVATIONS, name, activation)
    monkeypatch.setitem(LOSSES, "exponential", Loss(exponential, SIGN, "exp(-t * o)"))
    monkeypatch.setitem(LOSSES, "surprise", Loss(cross_entropy, ONE_PER_CLASS, "-log(p)"))
    formulas = "m = momentum * m + g  # a sum", "size = rate / sqrt(t)", "w = w - size * (g + m)"
    monkeypatch.setitem(OPTIMIZERS, "nesterov", Optimizer(nesterov, formulas))
