"""When a run explodes or stalls, this names the likely cause and a cure."""

from dataclasses import replace
from functools import cached_property
from typing import Protocol

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.nn.regularization import penalty_gradient
from tui_nn.runs import health
from tui_nn.runs.neurons import training_gradient
from tui_nn.runs.run import Run
from tui_nn.training.metrics import Evaluator
from tui_nn.training.state import Position
from tui_nn.training.trainer import DivergedError, Trainer, hyperparameters

TRIAL_STEPS = 20


def advice(run: Run) -> str:
    """Say what went wrong and what to try, or nothing if all is well. It changes nothing."""
    with np.errstate(all="ignore"):
        if run.has_diverged:
            return _explosion(_RunEvidence(run))
        if health.has_stalled(run):
            return f"Learning stalled: {_stall(_RunEvidence(run))}."
    return ""


class LayerEvidence(Protocol):
    """What is known of any network's layers, whether it is ours or not."""

    at_start: list[health.LayerHealth]
    now: list[health.LayerHealth]

    @property
    def is_roomy(self) -> bool: ...

    @property
    def travel(self) -> float: ...


class _RunEvidence:
    """What is known of a run that went wrong, measured on a sample of its training points."""

    def __init__(self, run: Run) -> None:
        self.run, self.settings = run, run.settings
        self.model = replace(run.model, data=health.sample_of(run.data))
        self.at_start = health.layer_health(replace(self.model, parameters=run.start))
        self.now = health.layer_health(self.model)
        self.rate = f"{hyperparameters(run.settings, run.epoch).rate:g}"

    @property
    def is_roomy(self) -> bool:
        """A network of very few units strains and bounces even at a good rate."""
        return min(self.settings.hidden, default=0) > 3

    @property
    def travel(self) -> float:
        """How far the parameters have come, as a multiple of their length at the start."""
        start = self.run.start
        return float(np.linalg.norm(self.model.parameters - start) / (np.linalg.norm(start) or 1))

    @cached_property
    def trial(self) -> Floats:
        """The loss now and after each of a few more steps, as a multiple of the loss now."""
        trainer = Trainer(replace(self.settings, engine="numpy", dropout=0), self.model.data)
        evaluator = Evaluator(trainer, self.model.data)
        state = self.run.state._replace(position=Position(self.run.epoch))
        try:
            losses = [evaluator.measure(state).loss]
            for _ in range(TRIAL_STEPS):
                state = trainer.step(state, next(trainer.batches(state.position)))
                losses.append(evaluator.measure(state).loss)
        except DivergedError:
            return np.array([1, np.inf])
        return np.array([loss / (losses[0] or 1) for loss in losses])


def _explosion(evidence: _RunEvidence) -> str:
    run, cause = evidence.run, _unscaled_data(evidence) or _large_start(evidence)
    if run.metrics is None:
        return f"The loss is too large to train on: {cause or 'try smaller weights'}."
    cause = cause or f"steps at rate {evidence.rate} overshoot; try a lower rate"
    return f"The loss exploded after epoch {run.epoch}: {cause}."


def _stall(evidence: _RunEvidence) -> str:
    """Take the first cause that fits. One that would bring on another comes before it."""
    causes = (
        _unscaled_data, symmetry, _large_start, _small_start, _heavy_penalty, stuck_units,
        _high_rate, vanishing_gradient, _fading_values, _low_rate, _no_bend, _unfinished,
    )  # fmt: skip
    for cause in causes:
        if words := cause(evidence):
            return words
    return "the network is too small, or caught in a local minimum; try more units, or another seed"


def _unscaled_data(evidence: _RunEvidence) -> str:
    if evidence.settings.standardize:
        return ""
    data = evidence.model.data
    columns = {"inputs": data.spreads}
    if data.is_regression:
        columns["values to predict"] = (data.label_spread,)
    for name, spreads in columns.items():
        if any(abs(s.mean) + s.deviation > 5 or s.deviation < 0.05 for s in spreads):
            return f"the {name} are far from mean 0 and deviation 1; try standardizing"
    return ""


def symmetry(evidence: LayerEvidence) -> str:
    if any(layer.is_symmetric for layer in evidence.now):
        return "a layer's units are all alike, so they learn alike; try random starting weights"
    return ""


def _large_start(evidence: _RunEvidence) -> str:
    if evidence.settings.init_scale <= 1 and not evidence.at_start[-1].spread > health.HUGE_SPREAD:
        return ""
    return large_start(evidence, widest=10)


def large_start(evidence: LayerEvidence, widest: float = health.HUGE_SPREAD) -> str:
    saturated = max((layer.saturated for layer in evidence.at_start), default=0)
    spread = max((layer.spread for layer in evidence.at_start), default=0)
    if saturated >= 0.25:
        return f"large starting weights saturated {saturated:.0%} of a layer; try smaller ones"
    if spread > widest:
        return (
            f"large starting weights spread the values to {health.brief(spread)}; try smaller ones"
        )
    return ""


def _small_start(evidence: _RunEvidence) -> str:
    if evidence.settings.init_scale < 1 and evidence.now[-1].spread < 10 * health.TINY_SPREAD:
        return "the values fade away through small starting weights; try larger ones"
    return ""


def _heavy_penalty(evidence: _RunEvidence) -> str:
    model, settings = evidence.model, evidence.settings
    if settings.l1 + settings.l2 < 0.01:
        return ""
    pull = penalty_gradient(model.network, model.parameters, *settings.penalties)
    gradient = training_gradient(model)[model.network.is_weight]
    if np.linalg.norm(pull) <= 0.5 * np.linalg.norm(gradient):
        return ""
    if evidence.run.chooses_penalty:  # so less of it would only let the network learn by heart
        return "cross-validation found that a closer fit does worse on rows that are held out"
    return "the penalty holds the weights near zero; try less L1 or L2"


def stuck_units(evidence: LayerEvidence) -> str:
    dead = max(layer.dead for layer in evidence.now)
    saturated = max(layer.saturated for layer in evidence.now)
    was_alive = max(layer.dead for layer in evidence.at_start) < health.MOST
    if dead >= health.MOST and was_alive and evidence.travel > 1:
        return f"large steps left {dead:.0%} of a layer dead; start again at a lower rate"
    if dead >= health.MOST:
        return f"{dead:.0%} of a layer is dead and cannot learn; try leaky-relu, or more units"
    if saturated >= health.MOST and evidence.travel > 5 and evidence.is_roomy:
        return f"large steps left {saturated:.0%} of a layer saturated; start again at a lower rate"
    return ""


def _high_rate(evidence: _RunEvidence) -> str:
    limit = 1.1
    if evidence.settings.batch is not None:  # then some bouncing is only chance
        limit = 1.5 if evidence.is_roomy else 5
    bounce = np.max(evidence.trial / np.minimum.accumulate(evidence.trial))
    if bounce > limit:
        return f"the loss bounces, as steps at rate {evidence.rate} overshoot; try a lower rate"
    if evidence.is_roomy and evidence.travel > 8 and evidence.settings.init_scale >= 1:
        return f"steps at rate {evidence.rate} threw the weights far; start again at a lower rate"
    return ""


def vanishing_gradient(evidence: LayerEvidence) -> str:
    if health.gradient_vanishes(evidence.at_start):
        return (
            f"the gradient vanishes, as the first layer began with "
            f"{health.brief(health.gradient_ratio(evidence.at_start) or 0)} of the last layer's; "
            "try tanh, or fewer layers"
        )
    return ""


def _fading_values(evidence: _RunEvidence) -> str:
    if len(evidence.now) > 2 and all(map(health.values_fade, (evidence.at_start, evidence.now))):
        return "the values fade from layer to layer; try tanh, or larger starting weights"
    return ""


def has_hardly_moved(evidence: LayerEvidence) -> bool:
    return evidence.travel < 0.3 and any(layer.gradient > 0.01 for layer in evidence.now)


def _low_rate(evidence: _RunEvidence) -> str:
    if has_hardly_moved(evidence) and evidence.trial[-1] < 1:
        return f"steps at rate {evidence.rate} have hardly moved the weights; try a higher rate"
    return ""


def _no_bend(evidence: _RunEvidence) -> str:
    if not evidence.settings.hidden:
        return "with no hidden layer, the network cannot bend to fit the points; try adding one"
    if evidence.model.activation.is_straight:
        return "layers of straight units add up to one, which cannot bend; try tanh"
    return ""


def _unfinished(evidence: _RunEvidence) -> str:
    """Look for a loss that would lose a tenth more if the run went on as long again."""
    steps = max(evidence.run.state.memory.t, TRIAL_STEPS)
    is_steady = bool((np.diff(evidence.trial) < 0).all())
    if is_steady and evidence.trial[-1] ** (steps / TRIAL_STEPS) < 0.9:
        return "the loss is falling, but slowly; try more epochs, or a higher rate"
    return ""
