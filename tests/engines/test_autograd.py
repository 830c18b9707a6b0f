import doctest
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import board
from tui_nn.engines import autograd, scalar
from tui_nn.engines.autograd import Value, weighted_sum

EXPRESSIONS = {
    "arithmetic": lambda a, b: (a + b) * (a - b) / (b * b + 1),
    "with plain numbers": lambda a, b: 2 - 3 * a + 1 / (b + 5) - (-b) / 4 + (7 + a),
    "powers": lambda a, b: (a + 4) ** 0.5 + b**3 + a**0,
    "curves": lambda a, b: (a.tanh() * b.sigmoid() + 2).log() + (a * b).exp(),
    "relu": lambda a, b: (a + 4).relu() * b + (a - 4).relu(),
    "dot": lambda a, b: weighted_sum([a, b, a], [b, b, a * b], a),
    "powers of values": lambda a, b: (a + 3) ** b + 2**a,
}


@pytest.mark.parametrize("name", EXPRESSIONS)
@given(x=st.floats(-2, 2), y=st.floats(-2, 2))
def test_gradients_match_finite_differences(name, x, y):
    def f(x, y):
        return EXPRESSIONS[name](Value(x), Value(y)).data

    a, b, h = Value(x), Value(y), 1e-6
    EXPRESSIONS[name](a, b).backward()
    assert a.grad == pytest.approx((f(x + h, y) - f(x - h, y)) / (2 * h), rel=1e-5, abs=1e-6)
    assert b.grad == pytest.approx((f(x, y + h) - f(x, y - h)) / (2 * h), rel=1e-5, abs=1e-6)


def test_a_reused_node_gathers_every_path():
    a = Value(3.0)
    square = a * a
    (square * square + square).backward()
    assert a.grad == 4 * 27 + 6


def test_a_second_backward_pass_adds_the_same_gradient_again():
    a = Value(3.0)
    result = (a * a + 1) * 2
    result.backward()
    result.backward()
    assert a.grad == 2 * 12


def test_a_chain_far_deeper_than_the_recursion_limit():
    a = total = Value(1.0)
    for _ in range(50_000):
        total = total + a
    total.backward()
    assert a.grad == 50_001


@pytest.mark.parametrize(("x", "squashed"), [(-1000.0, 0.0), (1000.0, 1.0)])
def test_large_inputs_saturate_without_overflow(x, squashed):
    a = Value(x)
    result = a.sigmoid()
    (result + a.tanh()).backward()
    assert (result.data, a.grad) == (squashed, 0.0)


def test_a_root_of_a_negative_number_is_an_error_and_not_complex():
    with pytest.raises(ValueError, match=r"domain|negative|expected"):
        Value(-1.0) ** 0.5
    assert math.isclose((Value(-2.0) ** 2).data, 4)


@pytest.mark.parametrize("module", [autograd, scalar])
def test_the_example_in_the_docstring(module):
    results = doctest.testmod(module)
    assert results.attempted and not results.failed


def test_a_negative_base_has_a_slope_even_if_its_exponent_has_none():
    base, exponent = Value(-3.0), Value(2.0)
    (base**exponent).backward()
    assert (base.grad, math.isnan(exponent.grad)) == (-6, True)


def test_micrograds_update_trains_a_scalar_network_as_the_trainer_does():
    run = board("xor").run
    model = scalar.ScalarNetwork(run.model.network, run.start)
    for point, target in zip(*run.model.examples(run.data.training_rows), strict=True):
        model.zero_grad()
        model.forward(point.tolist(), target.tolist()).loss.backward()
        for p in model.parameters():
            p.data -= 0.1 * p.grad
    expected = board("xor", epoch=1).run.state.parameters
    assert [p.data for p in model.parameters()] == pytest.approx(expected, rel=1e-12)
