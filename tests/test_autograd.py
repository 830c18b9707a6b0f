import doctest
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_nn.engines import autograd
from tui_nn.engines.autograd import Value, Vector

EXPRESSIONS = {
    "arithmetic": lambda a, b: (a + b) * (a - b) / (b * b + 1),
    "with plain numbers": lambda a, b: 2 - 3 * a + 1 / (b + 5) - (-b) / 4 + (7 + a),
    "powers": lambda a, b: (a + 4) ** 0.5 + b**3 + a**0,
    "curves": lambda a, b: (a.tanh() * b.sigmoid() + 2).log() + (a * b).exp(),
    "relu": lambda a, b: (a + 4).relu() * b + (a - 4).relu(),
    "dot": lambda a, b: Vector([a, b, a]).dot(Vector([b, b, a * b])),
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


def test_the_example_in_the_docstring():
    results = doctest.testmod(autograd)
    assert results.attempted and not results.failed
