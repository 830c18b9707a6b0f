"""Test rows whose true score is known, to see how often an interval covers it."""

import numpy as np

from tui_nn.evaluation.intervals import interval, is_ahead
from tui_nn.nn.metrics import METRICS, Answers

BLOCKS = 8


def noise(random, kind, units, each):
    """Return standard normal noise for each row, and each row's unit."""
    rows = units * each
    if kind == "rows":
        return random.normal(size=rows), np.arange(rows)
    if kind == "groups":  # half of the variance is the subject's
        own = np.repeat(random.normal(size=units), each) + random.normal(size=rows)
        return own / 2**0.5, np.repeat(np.arange(units), each)
    weights = 0.8 ** np.arange(30)  # each row is much like the one before
    drifting = np.convolve(
        random.normal(size=rows + 29), weights / np.linalg.norm(weights), "valid"
    )
    return drifting, np.arange(rows) * BLOCKS // rows


def answers(random, labels, kind, units, each, models=1):
    """`labels` is even or rare for classes, and normal or skewed for values."""
    (signal, unit), (error, _) = (noise(random, kind, units, each) for _ in range(2))
    found = []
    for _ in range(models):
        seen = signal + (models > 1) * 0.5 * noise(random, kind, units, each)[0]
        if labels in ("even", "rare"):
            cut = 0 if labels == "even" else 1.84  # one row in twenty
            second = 1 / (1 + np.exp(-3 * (seen - cut)))
            true = 1.0 * (signal + 0.5 * error > cut)
            found.append(Answers(true, 1.0 * (seen > cut * 0.8), np.array([1 - second, second])))
        else:
            shape = np.exp if labels == "skewed" else np.positive
            found.append(
                Answers(shape(signal + 0.5 * error), shape(seen), np.zeros((0, len(seen))))
            )
    return *found, unit


def coverage(name, labels, kind, units, each, trials=1000):
    """Of the intervals that are given, find the share that holds the score on endless rows."""
    random, metric = np.random.default_rng(0), METRICS[name]
    truth = metric.of(answers(random, labels, "rows", 1_000_000, 1)[0])
    found = [interval(metric, *answers(random, labels, kind, units, each)) for _ in range(trials)]
    return np.mean([low <= truth <= high for low, high in filter(None, found)])


def ties(name, labels, kind, units, each, trials=1000):
    """Find how often neither of two equally good models is called the better."""
    random, metric, tied = np.random.default_rng(0), METRICS[name], 0
    for _ in range(trials):
        first, second, unit = answers(random, labels, kind, units, each, models=2)
        tied += not (is_ahead(metric, first, second, unit) or is_ahead(metric, second, first, unit))
    return tied / trials
