"""Small training loops under the monitor."""

from pathlib import Path

import numpy as np

from tui_nn import api
from tui_nn.features.monitor import monitor
from tui_nn.features.monitor.reader import Log

_random = np.random.default_rng(0)
X = _random.normal(size=(300, 2))
Y = (X[:, 0] + 0.5 * X[:, 1] ** 2 + 0.4 * _random.normal(size=300) > 0.5).astype(int)


def logit(rows):
    rows = np.asarray(rows)
    return 3 * (rows[:, 0] + 0.5 * rows[:, 1] ** 2 - 0.5)


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def picture_every_step(monkeypatch):
    monkeypatch.setattr(monitor, "PERIOD", 0)
    monkeypatch.setattr(monitor, "PROBE_PERIOD", 0)
    monkeypatch.setattr(monitor, "PICTURES_SHARE", 1e9)


def watched(model, rows=X, labels=Y, steps=2, path="fit.nnlog", **options):
    with api.monitor(model, rows, labels, path=path, **options) as watcher:
        for step in range(steps):
            watcher.log(loss=1 / (1 + step))
    return Log(Path(path))


def last_predictor(log):
    return log.snapshot(log.step).predictor


def turning_log(path="fit.nnlog", steps=20, sign=1):
    """The answers start upside down, and end right. It needs `picture_every_step`."""
    share = -1.0

    def model(rows):
        return sign * share * logit(rows)

    test = X[200:], Y[200:]
    with api.monitor(model, X[:200], Y[:200], test, path, output="logits") as watcher:
        for step in range(1, steps + 1):
            share = 2 * step / steps - 0.99
            watcher.log(loss=1 / step, rate=step / 100)
    return path
