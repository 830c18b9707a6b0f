"""When a logged run explodes or stalls, this names the likely cause and a cure."""

import math
from functools import lru_cache

import numpy as np

from tui_nn.data.dataset import Dataset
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
STALLED_STEPS = 300  # before a run that is still going is judged


class _LogEvidence:
    """What a log's first and latest pictures say of the layers."""

    def __init__(self, log: Log, picture: Picture, losses: Curve) -> None:
        now = log.probe_at(picture.step) or picture
        first = next((each for each in log.pictures if each.layers), now)
        self.log, self.layers, self.travel = log, now.layers, now.travel or 0.0
        self.at_start = [layer.health for layer in first.layers]
        self.now = [layer.health for layer in now.layers]
        self.is_roomy = min((layer.units for layer in now.layers[:-1]), default=0) > 3
        self.losses = np.array([loss for _, loss in losses])


@lru_cache(maxsize=16)
def advice(log: Log, step: int, version: int) -> str:
    """Say what had gone wrong by this step, and what to try. It is empty if all is well."""
    losses, now = [entry for entry in log.losses()[0] if entry[0] <= step], log.picture_at(step)
    if not losses or now is None:
        return ""
    evidence, limit = _LogEvidence(log, now, losses), EXPLOSION * _first_sound(losses)
    if not losses[-1][1] <= limit or now.score is None:
        when = next((at for at, loss in losses if not loss <= limit), now.step)
        cause = _unscaled(evidence) or large_start(evidence)
        cause = cause or "the steps overshoot; try a lower rate, or clip the gradient"
        return f"The loss exploded at step {when}: {cause}."
    if _has_stalled(evidence, now, is_over=step >= log.step and log.state == "finished"):
        causes = (
            _unmoved,
            _unscaled,
            symmetry,
            large_start,
            stuck_units,
            _vanishing,
            _slow,
            _no_bend,
        )
        layered = causes if evidence.at_start and evidence.now else (_unscaled,)
        cause = next(filter(None, (cause(evidence) for cause in layered)), "")
        return f"Learning stalled: {cause}." if cause else _by_the_curve(evidence)
    return ""


def _first_sound(losses: Curve) -> float:
    return next((loss for _, loss in losses if 0 < loss < math.inf), 1.0)


def _has_stalled(evidence: _LogEvidence, now: Picture, is_over: bool) -> bool:
    """The score is poor though the points allow better, and the run has ended or long been flat."""
    score, losses = now.score or 0.0, evidence.losses
    if score > 1 - health.SHORTFALL or len(losses) < 4 or now.step < health.FAIR_EPOCHS:
        return False
    _, before, _, lately = map(np.mean, np.array_split(losses, 4))
    if not (is_over or (now.step >= STALLED_STEPS and lately > (1 - health.FLAT) * before)):
        return False
    return health.falls_short(
        score, _neighbours_score(evidence.log.data), len(evidence.log.data.training_rows)
    )


@lru_cache(maxsize=16)
def _neighbours_score(data: Dataset) -> float:
    sample = health.sample_of(data)
    settings = Settings(features=tuple(features_for(data)[: data.width]))
    return health.neighbours_score(Encoding(settings, sample)) if len(sample) >= 4 else -math.inf


def _unmoved(evidence: _LogEvidence) -> str:
    if not evidence.travel and any(layer.gradient for layer in evidence.now):
        return "the weights have not changed; check that the loop calls backward() and step()"
    return ""


def _unscaled(evidence: _LogEvidence) -> str:
    if evidence.log.header.is_unscaled:
        return "the inputs are far from mean 0 and deviation 1; try standardizing"
    return ""


def _vanishing(evidence: _LogEvidence) -> str:
    is_frozen = not evidence.at_start[0].gradient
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
    if evidence.travel > 8 or lately > 1.5 * evidence.losses[0]:
        return "Learning stalled: the steps overshoot; start again at a lower rate."
    if lately < 0.95 * before:
        return "It stopped too soon: the loss is still falling; try more steps, or a higher rate."
    return "Learning stalled: nearby points predict better; try a larger model, or another rate."
