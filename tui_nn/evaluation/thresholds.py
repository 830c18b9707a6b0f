"""What a threshold between two classes trades, and which to choose."""

from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.nn.metrics import BALANCED_ACCURACY, F1, Answers, Metric
from tui_nn.nn.readouts import EVEN_ODDS
from tui_nn.settings.overrides import OPTIONS

STEPS = np.array(OPTIONS["threshold"].steps.split(), float)


class Trade(NamedTuple):
    """Of the class that is looked for, at each threshold. With nothing to count, one is NaN."""

    recall: Floats
    precision: Floats
    false_alarms: Floats  # the share of the other class that is taken for it


def trade(answers: Answers, thresholds: Floats) -> Trade:
    def count_said(probabilities: Floats) -> Floats:
        not_above = np.searchsorted(np.sort(probabilities), thresholds, "right")
        return np.asarray(len(probabilities) - not_above if answers.positive else not_above, float)

    second, is_member = answers.probabilities[1], answers.true == answers.positive
    found, mistaken = count_said(second[is_member]), count_said(second[~is_member])
    with np.errstate(invalid="ignore"):
        return Trade(
            found / is_member.sum(), found / (found + mistaken), mistaken / (~is_member).sum()
        )


def best_threshold(answers: Answers, metric: Metric) -> float:
    """Choose by F1 if that is the metric, and otherwise by the mean of the two recalls."""
    metric = F1 if metric is F1 else BALANCED_ACCURACY

    def merit(threshold: float) -> tuple[float, float]:
        said = 1.0 * (answers.probabilities[1] > threshold)
        return metric.of(answers._replace(predicted=said)) or 0, -abs(threshold - EVEN_ODDS)

    return float(max(STEPS, key=merit))
