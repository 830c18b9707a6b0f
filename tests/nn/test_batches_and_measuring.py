"""The trainer's quick ways to gather and to measure give the plain ways' numbers."""

import numpy as np
import pytest

from tui_nn.nn.forward import outputs
from tui_nn.nn.losses import cross_entropy
from tui_nn.nn.network import Network
from tui_nn.nn.regularization import penalty_gradient
from tui_nn.nn.weights import draw_parameters
from tui_nn.runs.opening import open_run
from tui_nn.training.metrics import Evaluator
from tui_nn.training.state import State
from tui_nn.training.trainer import Trainer


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("rows", [slice(3, 9), np.array([7, 0, 31]), np.array([5])])
def test_a_batch_is_the_same_however_the_inputs_are_laid_out(order, rows):
    run = open_run("moons", {}).run
    trainer = Trainer(run.settings, run.data)
    trainer.inputs = np.asarray(trainer.inputs, order=order)
    inputs, targets = trainer.examples(rows)
    assert np.array_equal(inputs, trainer.inputs[rows])
    assert np.array_equal(targets, trainer.targets[rows])


@pytest.mark.parametrize("preset", ["moons", "spirals3"])
def test_the_measured_loss_is_the_plain_loss(preset):
    run = open_run(preset, {}).run
    trainer = Trainer(run.settings, run.data)
    parameters = draw_parameters(trainer.network, "spread", 0)
    total, _ = cross_entropy(
        outputs(trainer.network, parameters, trainer.inputs), trainer.targets.T
    )
    measured = Evaluator(trainer, run.data).measure(State.start(parameters))
    assert measured.loss == pytest.approx(total / len(trainer.inputs), rel=1e-12)


def test_penalties_pull_on_every_weight_and_on_no_bias():
    network = Network((3, 4, 2), "relu", "cross-entropy")
    pull = penalty_gradient(network, np.ones(network.parameter_count), 0.1, 0.2, 0.3)
    assert np.array_equal(pull != 0, network.is_weight)
