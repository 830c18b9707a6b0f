"""Races whose true winner is known."""

import numpy as np

from tui_nn.runs.jobs import perform
from tui_nn.runs.opening import open_table
from tui_nn.tables.layout.frames import layout_of_data
from tui_nn.tables.options import ReadOptions


def simulated(seed, weight_of_x):
    """The class depends on x and y. With a weight of 1, neither input is the better one."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(150, 2))
    labels = (rows @ (weight_of_x, 1) + 0.5 * random.normal(size=150) > 0).astype(int)
    table, options = layout_of_data((rows, labels), ReadOptions())
    changes = {"hidden": (), "l2": 0.0, "epochs": 6, "optimizer": "sgd", "lr": 2.0}
    source, run, _ = open_table("points", table, changes, options).saved
    return source, run, [{"features": ("x",)}, {"features": ("y",)}]


def finished(contest):
    while job := contest.plan(100):
        contest.absorb(job, perform(job))
    return contest
