"""The loop of `nn.fit`, with every setting, and taken apart so that it can stop anywhere.

A step is a pure function from a state to the next. Even the order of the points comes from the
seed and the epoch, so the same state always leads to the same future.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from tui_nn.arrays import Floats, Ints, Stream
from tui_nn.data.dataset import Dataset
from tui_nn.engines import Engine, GradientFunction
from tui_nn.engines.vectorised import NumpyEngine
from tui_nn.nn.network import Network
from tui_nn.nn.optimizers import OPTIMIZERS, Hyperparameters, Memory, Update, clip_factor
from tui_nn.nn.regularization import draw_masks, penalty_gradient, weight_factors
from tui_nn.nn.schedules import SCHEDULES
from tui_nn.plugins.catalogue import ENGINE
from tui_nn.settings.settings import Settings
from tui_nn.training.model import Encoding
from tui_nn.training.state import Position, State

EXPLOSION = 1e6  # a loss this many times the data's own scale counts as divergence
Batch = slice | Ints  # some of the training points
Watcher = Callable[[State], None]  # is shown the state after each step


class DivergedError(Exception):
    """The loss has exploded."""


class Trainer:
    """Trains the network that these settings describe, on this dataset's training points."""

    def __init__(self, settings: Settings, data: Dataset) -> None:
        self.settings = settings
        self.network = settings.network(data)
        inputs, targets = Encoding(settings, data).examples(data.training_rows)
        self.inputs = inputs.astype(f"float{settings.bits}", copy=False)
        self.targets = np.asfortranarray(targets)  # a loss reads them output by output
        self.batch_size = settings.batch or len(self.inputs)
        scale = np.vdot(inputs, inputs) + np.vdot(self.targets, self.targets)
        self.highest_sound_loss = EXPLOSION * (1 + float(scale) / max(len(self.inputs), 1))

    @cached_property
    def engine(self) -> GradientFunction:
        engine: Engine = ENGINE.load(self.settings.engine)
        if engine is NumpyEngine:
            return NumpyEngine(self.network, self.settings.bits)
        return engine(self.network)

    def epoch(self, state: State, stop: Position, watch: Watcher = lambda state: None) -> State:
        """Take a step on each batch that is left of this epoch, unless `stop` comes first."""
        for rows in self.batches(state.position):
            state = self.step(state, rows)
            watch(state)
            if state.position >= stop:
                break
        return state

    def step(self, state: State, rows: Batch) -> State:
        """Move every parameter a little, so as to lower the loss of these points."""
        loss, gradient = self.gradient(state, *self.examples(rows))
        if not loss < self.highest_sound_loss:  # NaN fails this test too
            raise DivergedError
        parameters, memory = self.update(state, gradient)
        position = state.position.after(self.batch_size, len(self.inputs))
        return State(position, parameters, memory, loss)

    def examples(self, rows: Batch) -> tuple[Floats, Floats]:
        """Gather the inputs and the targets of these points."""
        if isinstance(rows, slice):
            return self.inputs[rows], self.targets[rows]
        return _take_rows(self.inputs, rows), _take_rows(self.targets, rows)

    def gradient(self, state: State, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
        """Ask the engine for the loss and its gradient, with any dropped units silenced."""
        if not self.settings.dropout:
            return self.engine(state.parameters, inputs, targets)
        masks = dropout_masks(self.settings, self.network, state.position)
        factors = weight_factors(self.network, masks)
        loss, gradient = self.engine(state.parameters * factors, inputs, targets)
        return loss, gradient * factors  # the chain rule, back through the scaling

    def update(self, state: State, gradient: Floats) -> Update:
        """Add any penalties to the gradient, clip it, and let the optimizer make a step of it."""
        settings, w, (t, m, v) = self.settings, state.parameters, state.memory
        if any(settings.penalties):
            gradient = gradient + penalty_gradient(self.network, w, *settings.penalties)
        if settings.clip:
            gradient = gradient * clip_factor(gradient, settings.clip)
        rule = OPTIMIZERS[settings.optimizer].rule
        hyper = hyperparameters(settings, state.position.epoch)
        return rule(w, gradient, Memory(t + 1, m, v), hyper)

    def batches(self, position: Position) -> Iterator[Batch]:
        """Deal out the points that this epoch has not used yet."""
        count, size = len(self.inputs), self.batch_size
        spans = (slice(start, start + size) for start in range(position.offset, count, size))
        is_one_batch = size >= count and position.offset == 0  # then the order makes no difference
        if is_one_batch or not self.settings.shuffle:
            return spans
        order = Stream.SHUFFLE.generator(self.settings.seed, position.epoch).permutation(count)
        return (order[span] for span in spans)


def _take_rows(array: Floats, rows: Ints) -> Floats:
    """`take` is quicker than indexing, but would first copy all of a column-major array."""
    return array.T.take(rows, axis=1).T if array.flags.f_contiguous else array.take(rows, axis=0)


def hyperparameters(settings: Settings, epoch: int) -> Hyperparameters:
    """Work out the rate in force. Training asks here, and so does whatever shows the rate."""
    rate = settings.lr * SCHEDULES[settings.schedule](epoch, settings.schedule_epochs)
    return Hyperparameters(rate, settings.weight_decay, settings.momentum)


def dropout_masks(settings: Settings, network: Network, position: Position) -> list[Floats]:
    """Draw the masks of the step that starts here. All the points of its batch share them."""
    random = Stream.DROPOUT.generator(settings.seed, *position)
    return draw_masks(network, settings.dropout, random)
