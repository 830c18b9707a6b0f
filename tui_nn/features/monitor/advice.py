"""When a logged run explodes or stalls, this names the likely cause and a cure."""

import math
from functools import lru_cache

import numpy as np

from tui_nn.data.dataset import Dataset
from tui_nn.evaluation.scores import class_shares
from tui_nn.features.monitor.log_format import Picture
from tui_nn.features.monitor.reader import Curve, Log
from tui_nn.runs import health
from tui_nn.runs.advice import (
    has_hardly_moved,
    large_start,
    stuck_units,
    symmetry,
    vanishing_gradient,
)
from tui_nn.settings.settings import Settings, features_for
from tui_nn.training.model import Encoding

EXPLOSION = 1000  # a loss that is this many times the first one
DISAGREEMENT = 3  # times as far
STALLED_STEPS = 300  # before a run that is still going is judged


class _LogEvidence:
    """What a log's first and latest pictures say of the layers."""

    def __init__(self, log: Log, picture: Picture, losses: Curve) -> None:
        now = log.probe_at(picture.step) or picture
        first = next((each for each in log.pictures if each.layers), now)
        self.log, self.layers, self.travel = log, now.layers, now.travel or 0.0
        self.at_start = [layer.measured for layer in first.layers]
        self.now = [layer.measured for layer in now.layers]
        self.is_roomy = min((layer.units for layer in now.layers[:-1]), default=0) > 3
        self.losses = np.array([loss for _, loss in losses])


@lru_cache(maxsize=16)
def advice(log: Log, step: int, version: int) -> str:
    """Say what had gone wrong by this step, and what to try. It is empty if all is well."""
    losses = [entry for entry in log.losses()[0] if entry[0] <= step]
    if not losses:
        return ""
    now, limit = log.picture_at(step) or Picture(0), EXPLOSION * _first_sound(losses)
    evidence = _LogEvidence(log, now, losses)
    if not losses[-1][1] <= limit:
        when = next(at for at, loss in losses if not loss <= limit)
        cause = _unscaled(evidence) or large_start(evidence)
        return f"The loss exploded at step {when}: {cause or 'try a lower rate, or clipping'}."
    if now.output and now.score is None:
        return f"The model's answers were not finite at step {now.step}."
    if now.score is None or not _is_flat_and_poor(evidence, now, step):
        return ""
    data = log.data
    could_do_better = health.falls_short(
        now.score, _neighbours_score(log), len(data.training_rows) or 1
    )
    guessing = class_shares(data).max() if data.classes else 0
    if evidence.now and evidence.now[-1].dead:
        return "Some classes' outputs are always zero; take the activation off the last layer."
    if _curve_disagrees(evidence, now):
        return ""
    if not (could_do_better or now.score <= guessing + health.SHORTFALL):
        return ""
    causes = _unmoved, _unscaled, symmetry, large_start, stuck_units, _vanishing, _slow, _no_bend
    for find in causes if evidence.now else (_unscaled,):
        if cause := find(evidence):
            return f"Learning stalled: {cause}."
    return _by_the_curve(evidence) if could_do_better else ""


def _first_sound(losses: Curve) -> float:
    return next((loss for _, loss in losses if 0 < loss < math.inf), 1.0)


def _is_flat_and_poor(evidence: _LogEvidence, now: Picture, step: int) -> bool:
    """The score is poor, and the run has ended or long been flat."""
    log, losses = evidence.log, evidence.losses
    if (now.score or 0) > 1 - health.SHORTFALL or len(losses) < 4 or now.step < health.FAIR_EPOCHS:
        return False
    _, before, _, lately = map(np.mean, np.array_split(losses, 4))
    is_over = step >= log.step and log.state == "finished"
    return is_over or (now.step >= STALLED_STEPS and lately > (1 - health.FLAT) * before)


def _curve_disagrees(evidence: _LogEvidence, now: Picture) -> bool:
    """The logged loss fell much further than the measured one, as when old weights are put back."""
    start = next((each.loss for each in evidence.log.pictures if each.loss), None)
    if not (start and now.loss):
        return False
    lately = np.array_split(evidence.losses, 4)[-1].mean()
    return bool(DISAGREEMENT * lately < evidence.losses[0] * now.loss / start)


def _neighbours_score(log: Log) -> float:
    """A summary's places were fitted to the training labels, so only its test rows can tell."""
    return _score_among(log.data, of_test=log.header.inputs > 2) if log.header.axes else -math.inf


@lru_cache(maxsize=16)
def _score_among(data: Dataset, of_test: bool) -> float:
    sample = data.take(np.flatnonzero(data.test == of_test))
    settings = Settings(features=tuple(features_for(data)[: data.width]))
    return health.neighbours_score(Encoding(settings, sample)) if len(sample) >= 4 else -math.inf


def _unmoved(evidence: _LogEvidence) -> str:
    if not evidence.travel and any(layer.gradient > 0 for layer in evidence.now):
        return "the weights have not changed; check that the loop calls backward() and step()"
    return ""


def _unscaled(evidence: _LogEvidence) -> str:
    if evidence.log.header.is_unscaled:
        return "the inputs are far from mean 0 and deviation 1; try standardizing"
    return ""


def _vanishing(evidence: _LogEvidence) -> str:
    is_frozen = not evidence.at_start[0].gradient  # as format 1 marks it
    return "" if is_frozen else vanishing_gradient(evidence)


def _slow(evidence: _LogEvidence) -> str:
    if has_hardly_moved(evidence):
        return "the steps have hardly moved the weights; try a higher rate"
    return ""


def _no_bend(evidence: _LogEvidence) -> str:
    hidden, is_plain = evidence.layers[:-1], evidence.log.header.model in ("Linear", "Sequential")
    if (hidden or is_plain) and all(layer.is_straight for layer in hidden):
        return "with no activation between layers, the model cannot bend to fit the points; add one"
    return ""


def _by_the_curve(evidence: _LogEvidence) -> str:
    _, before, _, lately = map(np.mean, np.array_split(evidence.losses, 4))
    if lately > 1.5 * evidence.losses[0]:
        return "Learning stalled: the loss has risen; start again at a lower rate."
    if evidence.travel > 8 and lately > 0.95 * before:
        return "Learning stalled: the weights have grown a long way; try a lower rate."
    if lately < 0.95 * before:
        return "It stopped too soon: the loss is still falling; try more steps, or a higher rate."
    return "Learning stalled: nearby points predict better; try a larger model, or another rate."
