"""Schedules, clipping, dropout, starting weights, flipped labels and uneven classes."""

import math
import shlex

import numpy as np
import pytest

from tests.support.helpers import ENGINES, app, board, load, save, trained
from tui_nn.errors import UserError
from tui_nn.features.steps.workings import WorkedStep
from tui_nn.runs.neurons import dropped_units
from tui_nn.training.state import Position
from tui_nn.training.trainer import dropout_masks, hyperparameters

ALL_AT_ONCE = {
    "activation": "gelu", "init": "xavier", "init_scale": 2.0, "optimizer": "momentum",
    "momentum": 0.5, "schedule": "cosine", "clip": 0.2, "dropout": 0.3, "label_noise": 0.1,
    "balance": 0.3, "batch": 16, "points": 50, "hidden": (5, 4), "epochs": 12,
}  # fmt: skip


def test_both_engines_agree_and_rewinding_and_saving_are_exact():
    numpy, *others = (trained("circles", **ALL_AT_ONCE, engine=engine) for engine in ENGINES)
    for other in others:
        assert other.state.parameters == pytest.approx(numpy.state.parameters, rel=1e-9)
    b = board("circles", epoch=12, **ALL_AT_ONCE)
    b.run.go_to(Position(5, 16))
    save(b, "run.json")
    again = load("run.json")
    assert again.run.settings == numpy.settings and not again.own_work
    again.run.go_to(Position(11))
    numpy.go_to(Position(11))
    assert np.array_equal(again.run.state.parameters, numpy.state.parameters)


def test_the_command_line_gives_the_same_settings():
    b = board("circles", **ALL_AT_ONCE)
    b.configure({"epochs": 50})
    with app(*shlex.split(b.source.command_line(b.run.settings))[1:]) as ui:
        assert ui.run.settings == b.run.settings


def test_the_four_steps_preview_the_step_that_is_taken():
    run = board("circles", epoch=3, **ALL_AT_ONCE).run
    step = WorkedStep(run.model, run.state)
    run.go_to(Position(3, 16))
    assert step.after.parameters == pytest.approx(run.state.parameters, rel=1e-12)


def test_a_schedule_keeps_its_length_and_then_its_last_rate():
    b = board("moons", schedule="step", epochs=100)
    b.configure({"epochs": 400})
    rates = [hyperparameters(b.run.settings, epoch).rate for epoch in (0, 49, 50, 74, 75, 399)]
    assert rates == pytest.approx([0.01, 0.01, 1e-3, 1e-3, 1e-4, 1e-4])
    b.configure({"schedule": "cosine"})
    rates = [hyperparameters(b.run.settings, epoch).rate for epoch in (0, 200, 400, 900)]
    assert rates == pytest.approx([0.01, 0.00505, 1e-4, 1e-4])


def test_a_schedule_chosen_while_training_on_lasts_until_the_new_goal():
    with app("moons", "--epochs", 20, "--speed", 1000) as ui:
        ui.see("done")
        ui.press("space", "space")
        ui.set("schedule", "right")
        assert (ui.run.settings.schedule_epochs, ui.run.settings.epochs) == (40, 20)
        rate = 0.0001 + 0.0099 * (1 + math.cos(math.pi * ui.run.epoch / 40)) / 2
        assert f"rate {rate:.3g} " in ui.text


def test_dropout_is_a_smaller_network_whose_units_are_louder():
    run = board("circles", hidden=(6,), dropout=0.5, optimizer="sgd", lr=1.0).run
    (mask,) = dropout_masks(run.settings, run.model.network, Position(0))
    assert set(mask) == {0, 2}
    first, second = (layer.copy() for layer in run.model.network.layers(run.start))
    x, t = run.model.examples(run.data.training_rows)
    h = np.tanh(x @ first[:, :2].T + first[:, 2])
    e = np.exp(h * mask @ second[:, :6].T + second[:, 6])
    delta = (e / e.sum(axis=1, keepdims=True) - t) / len(x)
    back = delta @ second[:, :6] * mask * (1 - h * h)
    run.go_to(Position(1))
    new_first, new_second = run.model.network.layers(run.state.parameters)
    assert second[:, :6] - new_second[:, :6] == pytest.approx(delta.T @ (h * mask))
    assert first[:, :2] - new_first[:, :2] == pytest.approx(back.T @ x)


def test_dropout_drops_its_share_afresh_each_step_and_never_in_a_score():
    run = board("moons", dropout=0.25).run
    draws = [frozenset(dropped_units(run.model, Position(e, o))) for e in range(50) for o in (0, 8)]
    assert len(set(draws)) == 100
    assert np.mean([len(draw) for draw in draws]) == pytest.approx(8, abs=0.7)
    assert run.metrics == board("moons").run.metrics


def test_the_network_view_shows_who_is_dropped():
    with app("xor", "--dropout", 0.5, "--paused") as ui:
        ui.press("n", ".")
        lines = ui.text.split("\n")
        dropped = {unit.row for unit in dropped_units(ui.run.model, ui.run.state.position)}
        assert 0 < len(dropped) < 4
        for row in range(4):
            x, y = ui.find(f" h{row + 1} ")
            assert ("dropped" in lines[y + 2][x : x + 10]) == (row in dropped)


def test_xavier_and_the_scale():
    run = board("moons", hidden=(100, 50), init="xavier").run
    middle = run.model.network.layers(run.start)[1]
    assert middle[:, :-1].var() == pytest.approx(2 / 150, rel=0.05) and not middle[:, -1].any()
    for name in ("moons", "xor"):
        b = board(name, init_scale=0.5)
        b.configure({"init_scale": 3.0})
        assert b.run.start == pytest.approx(3 * board(name).run.start)


@pytest.mark.parametrize("name", ["circles", "blobs"])
def test_only_training_labels_are_flipped_even_after_a_new_split(name):
    b = board(name, label_noise=0.25)
    for fraction in (0.2, 0.5):
        b.configure({"test_fraction": fraction})
        data = b.run.data
        is_flipped = data.labels != board(name).run.data.labels
        assert is_flipped[~data.test].mean() == 0.25 and not is_flipped[data.test].any()
        assert not b.own_work


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("moons", [40, 360]), ("blobs", [40, 120, 120, 120]), ("quadrants", [40, 360])],
)
def test_the_balance_is_the_first_classes_share(name, sizes):
    assert np.bincount(board(name, balance=0.1).run.data.class_indices).tolist() == sizes


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("xor", {"label_noise": 0.1}, "fixed points"),
        ("bumps", {"balance": 0.1}, "generated classes"),
        ("moons", {"momentum": 0.5}, "belongs to momentum"),
        ("moons", {"schedule_epochs": 5}, "--schedule"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(name, change, cause):
    with pytest.raises(UserError, match=cause):
        board(name, **change)


def test_one_line_splits_the_gaussians():
    run = trained("gaussians")
    assert not run.settings.hidden and run.metrics.score > 0.99 and run.metrics.test_score > 0.97
