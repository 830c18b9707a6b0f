"""One suite, over every engine."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import ENGINES, REFERENCES, needs_torch, write_points
from tui_nn.engines.check import check_engine, check_network
from tui_nn.engines.vectorised import chunks
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.backward import backward
from tui_nn.nn.forward import outputs
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.network import Network
from tui_nn.nn.weights import draw_parameters
from tui_nn.plugins.catalogue import ENGINE

every_engine = pytest.mark.parametrize(
    "engine", ["numpy", "scalar", pytest.param("torch", marks=needs_torch)]
)


@st.composite
def networks(draw):
    loss = draw(st.sampled_from(list(LOSSES)))
    outputs = draw(st.integers(2, 5)) if loss == "cross-entropy" else 1
    sizes = draw(st.lists(st.integers(1, 5), min_size=1, max_size=4))
    return Network((*sizes, outputs), draw(st.sampled_from(list(ACTIVATIONS))), loss)


def problem(network, points, scale=1.0):
    random = np.random.default_rng(1)
    inputs = random.uniform(-scale, scale, (points, network.sizes[0]))
    targets = LOSSES[network.loss].readout.targets(
        random.integers(2, size=points) * 1.0, network.sizes[-1]
    )
    return draw_parameters(network, "spread", 0), inputs, targets


def assert_engines_agree(network, arguments):
    (loss, gradient), *others = (ENGINE.load(e)(network)(*arguments) for e in ENGINES)
    assert np.isfinite(gradient).all()
    for other_loss, other in others:
        assert loss == pytest.approx(other_loss, rel=1e-9)
        np.testing.assert_allclose(gradient, other, 1e-9, 1e-12 * max(1, abs(gradient).max()))


@every_engine
def test_the_gradient_check_passes(engine):
    check_engine(ENGINE.load(engine))


@every_engine
@given(network=networks(), seed=st.integers(0, 100))
def test_gradients_match_finite_differences(engine, network, seed):
    check_network(ENGINE.load(engine), network, seed)


@pytest.mark.parametrize(("loss_factor", "gradient_factor"), [(1, 1.001), (1.001, 1)])
def test_the_gradient_check_catches_a_small_fault(loss_factor, gradient_factor):
    def faulty(network):
        def function(*arguments):
            loss, gradient = ENGINE.load("numpy")(network)(*arguments)
            return loss * loss_factor, gradient * gradient_factor

        return function

    with pytest.raises(AssertionError, match="network with cross-entropy loss"):
        check_engine(faulty)


@given(network=networks(), scale=st.sampled_from([1, 1000]))
def test_the_engines_agree_even_on_inputs_of_a_thousand(network, scale):
    assert_engines_agree(network, problem(network, 9, scale))


def test_the_engines_agree_on_more_points_than_one_chunk():
    network = Network((2, 4, 1, 2), "tanh", "cross-entropy")
    assert len(list(chunks(network, 10_000))) > 1
    assert_engines_agree(network, problem(network, 10_000))


@every_engine
def test_arguments_and_earlier_results_are_left_alone(engine):
    network = Network((2, 3, 1), "relu", "hinge")
    function, arguments = ENGINE.load(engine)(network), problem(network, 5)
    for array in arguments:
        array.flags.writeable = False
    _, first = function(*arguments)
    kept = first.copy()
    function(arguments[0] * 2, *arguments[1:])
    assert np.array_equal(first, kept)


@every_engine
@pytest.mark.parametrize("name", REFERENCES)
def test_a_pytorch_reference_run_is_matched(tui_nn, engine, name):
    reference = REFERENCES[name]
    Path("init.json").write_text(json.dumps(reference["init"]))
    code, output, _ = tui_nn(
        "train", write_points("points.csv", reference["points"]),
        *(f"--{flag}={value}" for flag, value in reference["options"].items()),
        "--engine", engine, "--init", "init.json", "--no-shuffle", "--no-standardize",
        "--test-fraction", 0, "--log-every", 1, "--json",
    )  # fmt: skip
    assert code == 0
    losses = {str(row["epoch"]): row["loss"] for row in json.loads(output)["history"]}
    expected = reference["loss_at_epoch"]
    assert {epoch: losses[epoch] for epoch in expected} == pytest.approx(expected, rel=1e-9, abs=0)


@given(network=networks(), points=st.sampled_from([1, 9, 5000]))
def test_the_tuned_engine_is_the_plain_pass(network, points):
    parameters, inputs, targets = problem(network, points)
    engine = ENGINE.load("numpy")(network)
    for tuned, plain in zip(
        (*engine(parameters, inputs, targets), engine.outputs(parameters, inputs)),
        (*backward(network, parameters, inputs, targets), outputs(network, parameters, inputs)),
        strict=True,
    ):
        np.testing.assert_allclose(tuned, plain, rtol=1e-9, atol=1e-12)


def test_the_plain_pass_matches_finite_differences():
    check_engine(lambda network: partial(backward, network))


@pytest.mark.parametrize("dead", [(40, 0), (0, 40), (30, 50), (63, 62), (64, 0), (0, 64)])
@pytest.mark.parametrize("points", [64, 1000])
def test_leaving_out_dead_units_changes_no_gradient(dead, points):
    network = Network((2, 64, 64, 2), "relu", "cross-entropy")
    parameters, inputs, targets = problem(network, points)
    engine = ENGINE.load("numpy")(network)
    engine(parameters, inputs, targets)  # this leaves other numbers in the buffers
    for layer, count in zip(network.layers(parameters), dead, strict=False):
        layer[np.random.default_rng(0).permutation(64)[:count], -1] = -1000
    loss, gradient = engine(parameters, inputs, targets)
    plain_loss, plain = backward(network, parameters, inputs, targets)
    assert loss == pytest.approx(plain_loss, rel=1e-12)
    np.testing.assert_allclose(gradient, plain, rtol=1e-9, atol=1e-14)
