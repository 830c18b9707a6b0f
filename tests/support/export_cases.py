"""Runs that between them use every kind of data and record, for the tests of exports."""

import math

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


def run_of(data="classes", stop=None, **settings):
    """Train a small network briefly. Settings are named as on the command line."""
    name, columns = DATA[data]()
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
