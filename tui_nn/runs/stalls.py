"""Telling a run that has stalled from one that does as well as noisy points allow."""

import numpy as np

from tui_nn.runs.health import sample_of
from tui_nn.runs.run import Run
from tui_nn.training.metrics import r_squared
from tui_nn.training.model import Encoding

FAIR_STEPS, FAIR_EPOCHS = 100, 10  # since the last change, before a run is judged
LONG = 300  # epochs
FLAT = 0.01  # a loss that falls by less than this share of itself
SHORTFALL = 0.08  # of accuracy or R²


def may_have_stalled(run: Run) -> bool:
    """Say whether the run has ended, or long been flat, below a good score. This reads no point."""
    if run.metrics is None or run.metrics.score > 1 - SHORTFALL or run.is_empty:
        return False
    epochs = run.epoch - run.change_at(run.state.position).position.epoch
    points = len(run.data.training_rows)
    steps = epochs * max(points // (run.settings.batch or points), 1)
    if epochs < FAIR_EPOCHS or steps < FAIR_STEPS:
        return False
    if run.status == "done":
        return True
    if epochs < 2 * LONG:
        return False
    rows = run.history.at([run.epoch - epochs // 2], until=run.epoch)
    return len(rows) == 2 and rows[1].loss > (1 - FLAT) * rows[0].loss


def has_stalled(run: Run) -> bool:
    """Say whether, besides, the points plainly allow a better score."""
    if run.metrics is None or not may_have_stalled(run):
        return False
    sample = sample_of(run.data)
    if len(sample) < 4:
        return False
    luck = 1 / np.sqrt(len(sample))  # the fewer the points, the more a score varies by chance
    shortfall = neighbours_score(Encoding(run.settings, sample)) - max(run.metrics.score, 0)
    return bool(shortfall > max(SHORTFALL, luck))


def neighbours_score(encoding: Encoding) -> float:
    """Score a guess of each label from the nearest other points.

    Noise misleads the neighbours as it does a network, so a network should do about as well.
    """
    data = encoding.data
    distances = np.zeros((len(data), len(data)))
    for feature in encoding.inputs(data.rows).T:
        scaled = feature / (np.ptp(feature) or 1)
        distances += (scaled[:, None] - scaled) ** 2
    np.fill_diagonal(distances, np.inf)
    count = 3 if len(data) < 100 else 7
    labels = data.labels[np.argpartition(distances, count - 1)[:, :count]]  # (points, count)
    if data.is_regression:
        return r_squared(labels.mean(axis=1), data.labels)
    votes = np.array([(labels == label).sum(axis=1) for label in range(len(data.classes))])
    return float((votes.argmax(axis=0) == data.labels).mean())
