"""Advice names the cause of a failure, its cure works, and a healthy run gets none."""

import pytest

from tests.support.helpers import ROOT, app, trained
from tui_nn.runs.advice import advice
from tui_nn.settings.sources import PRESETS

SGD = {"optimizer": "sgd", "lr": 0.1}
DEEP = {**SGD, "hidden": (16,) * 8, "epochs": 200}
# The data, the fault, what the advice says, and each cure that it offers.
# A high rate can be chaotic, so choose one that ends alike however the processor rounds.
# fmt: off
FAULTS = [
    ("plane", {**SGD, "lr": 3}, ("exploded", "lower rate"), [{"lr": 0.1}]),
    ("plane", {"optimizer": "adamw", "lr": 5}, ("bounces", "lower rate"), [{"lr": 0.1}]),
    ("xor", {"lr": 5}, ("threw", "lower rate"), [{"lr": 0.1}]),
    ("moons", {**DEEP, "init_scale": 3}, ("exploded", "smaller"), [{"init_scale": 1}]),
    ("circles", {**SGD, "lr": 0.3, "init_scale": 100}, ("saturated", "smaller"),
     [{"init_scale": 1}]),
    ("moons", {**DEEP, "init_scale": 0.3}, ("fade", "larger"), [{"init_scale": 1}]),
    ("penguins", {**SGD, "standardize": False}, ("standardizing",), [{"standardize": True}]),
    ("moons", {**DEEP, "activation": "sigmoid"}, ("vanishes", "tanh", "fewer layers"),
     [{"activation": "tanh"}, {"hidden": (16,)}]),
    ("moons", {"lr": 100}, ("dead", "lower rate"), [{"lr": 0.1}]),
    ("moons", {"hidden": (2, 2, 2), "seed": 2}, ("dead", "leaky-relu", "more units"),
     [{"activation": "leaky-relu"}, {"hidden": (8, 8, 8)}]),
    ("circles", {"lr": 100}, ("saturated", "lower rate"), [{"lr": 0.1}]),
    ("xor", {"init": "zeros"}, ("alike", "random"), [{"init": "spread"}]),
    ("moons", {"lr": 1e-5}, ("hardly moved", "higher rate"), [{"lr": 0.01}]),
    ("moons", {"l2": 1}, ("penalty", "less"), [{"l2": 0.001}]),
    ("circles", {"hidden": ()}, ("no hidden layer",), [{"hidden": (8,)}]),
    ("circles", {"activation": "linear"}, ("straight", "tanh"), [{"activation": "tanh"}]),
    ("circles", {"hidden": (2,)}, ("too small", "more units"), [{"hidden": (8,)}]),
    ("xor", {"hidden": (1,)}, ("too small", "more units"), [{"hidden": (8,)}]),
    ("xor", {"seed": 4}, ("local minimum", "more units", "another seed"),
     [{"hidden": (8,)}, {"seed": 5}]),
]
# fmt: on


@pytest.mark.parametrize(("name", "fault", "words", "cures"), FAULTS)
def test_following_the_advice_helps(name, fault, words, cures):
    sick = trained(name, **fault)
    said = advice(sick)
    assert all(word in said for word in words), said
    for cure in cures:
        cured = trained(name, **{**fault, **cure})
        assert not cured.has_diverged
        assert cured.metrics.score > max(sick.metrics.score + 0.1, 0.8), cure


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_gets_no_advice(name, seed):
    assert not advice(trained(name, seed=seed))


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("moons", {"label_noise": 0.3}),
        ("gaussians", {"label_noise": 0.2}),
        ("gaussians", {"noise": 1.5, "balance": 0.9}),
        ("plane", {"noise": 1}),
        ("overfit", {"l2": 0.01}),
        ("wave", {"test_fraction": 0.2}),
        ("spirals", {"epochs": 5}),
        (ROOT / "tests/samples/tables/overlap-overfits.csv", {}),
        (ROOT / "tests/samples/tables/noisy-plane-overfits.csv", {}),
    ],
)
def test_noise_or_a_short_run_is_not_a_stall(name, changes):
    assert not advice(trained(name, **changes))


def test_train_reports_a_stall_and_still_succeeds(tui_nn):
    code, out, error = tui_nn("train", "xor", "--seed", "4")
    assert code == 0
    assert "15/20" in out
    assert "local minimum" in error


def test_the_notice_comes_at_the_end_and_goes_on_a_rewind():
    with app("xor", "--seed", "4") as ui:
        assert "stalled" not in ui.text
        ui.see("Learning stalled", within=60)
        assert ui.run.status == "done"
        ui.press("<")
        ui.advance(0.5)
        assert "stalled" not in ui.text


def test_a_long_run_is_told_once_it_has_been_flat_for_long():
    with app("moons", "--init", "zeros", "--epochs", "100000") as ui:
        ui.run.go_to(ui.run.state.position._replace(epoch=600))
        ui.see("all alike", within=2)
        assert ui.run.status == "training"


def test_a_penalty_that_cross_validation_chose_is_not_blamed():
    voices = ROOT / "tui_nn/features/lessons/built_in/voices.csv"
    assert "closer fit does worse" in advice(trained(voices))
    assert "try less L1 or L2" in advice(trained(voices, l2=0.2, input_l1=0.06))
