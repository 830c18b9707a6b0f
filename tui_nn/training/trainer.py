"""One step of training, as a pure function from a state to the next.

Nothing else is remembered, so rewinding, resuming and racing are only a matter of keeping states.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints, Stream
from tui_nn.data.points import Dataset
from tui_nn.engines import GradientFunction
from tui_nn.engines.registry import load_engine
from tui_nn.nn import forward, losses
from tui_nn.nn.optimizers import OPTIMIZERS, Memory, Update
from tui_nn.nn.penalties import penalty_gradient
from tui_nn.training.history import Metrics
from tui_nn.training.model import Model
from tui_nn.training.settings import Settings

EXPLOSION = 1e6  # a loss this many times the data's own scale counts as divergence


class Position(NamedTuple):
    epoch: int  # full passes made
    offset: int = 0  # points of the next pass already used

    def after(self, batch: int | None, point_count: int) -> "Position":
        """One step on."""
        offset = self.offset + (batch or point_count)
        return Position(self.epoch, offset) if offset < point_count else Position(self.epoch + 1)


class State(NamedTuple):
    position: Position
    parameters: Floats
    memory: Memory

    @classmethod
    def start(cls, parameters: Floats) -> "State":
        return cls(Position(0), parameters, Memory.blank(len(parameters)))


class DivergedError(Exception):
    """The loss has exploded."""


class Trainer:
    def __init__(self, settings: Settings, data: Dataset) -> None:
        self.settings = settings
        self.network = settings.network(data)
        encoder = Model(settings, data, np.empty(0))
        self.inputs, self._test_inputs = (
            encoder.inputs(data.xy[m]) for m in (~data.test, data.test)
        )
        self.targets = encoder.targets(data.labels[~data.test])
        self._test_targets = encoder.targets(data.labels[data.test])
        scale = np.vdot(self.inputs, self.inputs) + np.vdot(self.targets, self.targets)
        self._ceiling = EXPLOSION * (1 + float(scale) / max(len(self.inputs), 1))
        self._order: tuple[int, Ints] | None = None

    @cached_property
    def _engine(self) -> GradientFunction:
        return load_engine(self.settings.engine)(self.network)

    def step(self, state: State) -> State:
        rows = self.batch(state.position)
        position = state.position.after(self.settings.batch, len(self.inputs))
        inputs = self.inputs[rows]
        if not len(inputs):  # points were removed in the middle of this epoch
            return state._replace(position=position)
        loss, gradient = self._engine(state.parameters, inputs, self.targets[rows])
        if not loss < self._ceiling:  # NaN fails this test too
            raise DivergedError
        return State(position, *self.update(state, gradient))

    def batch(self, position: Position) -> slice | Ints:
        """Which training points the step at this position uses."""
        count = len(self.inputs)
        size = self.settings.batch or count
        span = slice(position.offset, position.offset + size)
        if not self.settings.shuffle or (size >= count and not position.offset):
            return span
        if self._order is None or self._order[0] != position.epoch:
            random = Stream.SHUFFLE.generator(self.settings.seed, position.epoch)
            self._order = position.epoch, random.permutation(count)
        return self._order[1][span]

    def update(self, state: State, gradient: Floats) -> Update:
        settings, parameters = self.settings, state.parameters
        if settings.l1 or settings.l2:
            gradient = gradient + penalty_gradient(
                self.network, parameters, settings.l1, settings.l2
            )
        rule = OPTIMIZERS[settings.optimizer]
        return rule(parameters, gradient, state.memory, settings.lr, settings.weight_decay)

    def measure(self, state: State) -> Metrics:
        loss, score = self._judge(state.parameters, self.inputs, self.targets)
        # Saturated units can hide infinite parameters behind a finite loss.
        numbers = (state.parameters, state.memory.m, state.memory.v)
        if not (loss < self._ceiling and all(np.abs(n).max() < 1e150 for n in numbers)):
            raise DivergedError
        if len(self._test_inputs):
            test = self._judge(state.parameters, self._test_inputs, self._test_targets)
            if math.isfinite(sum(test)):
                return Metrics(state.position.epoch, loss, score, *test)
        return Metrics(state.position.epoch, loss, score)

    def _judge(self, parameters: Floats, inputs: Floats, targets: Floats) -> tuple[float, float]:
        """The mean loss, and the accuracy or R². Always by NumPy, whichever engine trains."""
        kind, y = self.settings.loss, targets.T
        z = forward.outputs(self.network, parameters, inputs)
        loss = losses.LOSSES[kind](z, y)[0] / len(inputs)
        if kind == "squared":
            variance = float(y.var())
            return loss, max(1 - loss / variance, -1e300) if variance else 0.0
        return loss, int((losses.decide(kind, z) == losses.decide(kind, y)).sum()) / len(inputs)
