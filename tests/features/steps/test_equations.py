"""Every equation in the four steps evaluates to the number beside it."""

import math
import re

import pytest

from tests.support.equations import (
    NUMBER,
    assert_adds_up,
    assert_loss_holds,
    assert_slopes_hold,
    evaluate,
    sheet,
    stages,
    sums_on,
)
from tests.support.helpers import app
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.optimizers import OPTIMIZERS


def flags_for(loss):
    return ["plane" if loss == "squared" else "circles", "--loss", loss, "--points", 20]


@pytest.mark.parametrize("activation", list(ACTIVATIONS))
def test_each_activation(activation):
    forward, _, backward, _ = stages("xor", "--hidden", 3, "--activation", activation)
    assert_adds_up(forward, at_least=5)
    assert_adds_up(backward, at_least=5)
    assert_slopes_hold(forward, backward)
    assert ("∂h/∂z" in "".join(backward)) == (activation == "gelu")  # too long to write out


@pytest.mark.parametrize("loss", list(LOSSES))
def test_each_loss(loss):
    forward, page, backward, _ = stages(*flags_for(loss), "--hidden", 3)
    assert_adds_up(forward + page + backward, at_least=11)
    assert_loss_holds(page, backward)


@pytest.mark.parametrize("optimizer", list(OPTIMIZERS))
def test_each_optimizer(optimizer):
    *_, update = stages("xor", "--optimizer", optimizer, "--l2", 0.1, "--batch", 5)
    formulas = OPTIMIZERS[optimizer].formulas
    assert_adds_up(update, at_least=1 + len(formulas))
    assert "its step" not in "\n".join(update)


@pytest.mark.parametrize("optimizer", list(OPTIMIZERS))
def test_the_last_line_of_the_update_is_the_weight_that_the_step_gives(optimizer):
    with app("xor", "--optimizer", optimizer, "--l1", 0.01, "--paused") as ui:
        ui.press(".", "b", "pagedown", "tab", "tab", "tab")
        (shown,) = re.findall(
            rf"= ({NUMBER})\s+(?:with all|this point.s loss)", "\n".join(sheet(ui))
        )
        ui.press("enter")
        assert ui.run.state.parameters[0] == pytest.approx(float(shown), abs=5e-5)


def rounding_of(number):
    digits, _, exponent = number.partition("e")
    return 0.5 * 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))


def leeway(working):
    """How far the result can move when each rounded number moves by half its last digit."""
    moves = []
    for found in re.finditer(r"\d+\.(?:\d{4}|\d\de[-+]\d+)(?!\d)", working):
        moved = f"{float(found[0]) + rounding_of(found[0]):.20f}"
        moves.append(evaluate(working[: found.start()] + moved + working[found.end() :]))
    return sum(abs(move - evaluate(working)) for move in moves)


@pytest.mark.parametrize(
    "flags",
    [["xor", "--optimizer", name, "--l2", 0.1, "--batch", 5] for name in OPTIMIZERS]
    + [["xor", "--activation", name] for name in ACTIVATIONS]
    + [flags_for(name) for name in LOSSES],
    ids=lambda flags: flags[2],
)
def test_with_few_digits_each_equation_holds_within_the_rounding(flags):
    lines = [line for page in stages(*flags, keys=()) for line in page]
    sums = list(sums_on(lines))
    assert len(sums) >= 10
    for working, result in sums:
        own = 5e-5 if abs(result) >= 0.01 else 5e-3 * abs(result)
        assert abs(evaluate(working) - result) <= 1.05 * (leeway(working) + own), working
    assert not re.search(r"= -?\d+\.\d{5}", "\n".join(lines))


def test_the_terms_of_a_sum_add_up_to_it():
    forward, *_ = stages("circles", "--features", "x,y", "--hidden", "30,3", keys=("#", "pagedown"))
    start = next(i for i, line in enumerate(forward) if line.startswith("layer 2"))
    end = next(i for i, line in enumerate(forward) if "h2.1 = " in line)
    terms = [float(line.rpartition(" = ")[2]) for line in forward[start + 1 : end]]
    assert "more such terms" in "\n".join(forward[start:end])
    assert sum(terms) == pytest.approx(
        float(re.search(rf"\(({NUMBER})", forward[end])[1]), abs=1e-5
    )


def test_dropout_clipping_and_a_schedule_are_all_written_out():
    flags = ["--dropout", 0.5, "--clip", 0.01, "--schedule", "cosine", "--epochs", 5, "--l2", 0.1]
    forward, _, backward, update = stages("xor", "--hidden", 6, "--seed", 2, *flags)
    assert_adds_up(forward, at_least=9)
    assert_adds_up(backward, at_least=7)
    assert {"0", "2"} == set(re.findall(r"tanh\(\S+\) × (\d)", "\n".join(forward[:-1])))
    text = "\n".join(update)
    for words in ("with penalty", "clipped", "rate, by its schedule"):
        working, result = re.search(rf"{words}: (.*) = ({NUMBER})", text).groups()
        assert evaluate(working) == pytest.approx(float(result), rel=2e-3, abs=2e-6)
    assert float(result) == pytest.approx(
        0.001 + 0.099 * (1 + math.cos(0.4 * math.pi)) / 2, abs=1e-6
    )
    assert "sgd: w = w - rate × g" in update
