import numpy as np
import pytest

from tests.support.helpers import ENGINES, REFERENCES, board, trained
from tui_nn.nn.weights import to_layers
from tui_nn.settings.sources import PRESETS


@pytest.mark.parametrize("engine", ENGINES)
def test_xor_follows_its_published_curve(engine):
    rows = trained("xor", engine=engine).history.rows
    losses = [rows[epoch].loss for epoch in (0, 30, 150)]
    assert losses == pytest.approx([1.080924736688, 0.005519766266, 0.000622913440], abs=1e-12)


def test_xor_ships_the_reference_points_and_weights():
    run = board("xor").run
    assert np.column_stack([run.data.rows, run.data.labels]).tolist() == REFERENCES["xor"]["points"]
    assert (
        to_layers(run.model.network, run.start)[0].weights
        == REFERENCES["xor"]["init"][0]["weights"]
    )


def test_no_straight_line_learns_xor():
    assert max(row.score for row in trained("xor", hidden=()).history.rows) <= 0.75


@pytest.mark.parametrize("change", [{"hidden": (5,)}, {"seed": 1}, {"activation": "relu"}])
def test_the_fixed_weights_give_way(change):
    assert board("xor", **change).run.settings.init == "spread"


def test_moons_are_where_the_formula_puts_them():
    data = board("moons", noise=0.0).run.data
    upper, lower = data.rows[data.labels == 0], (1, 0.5) - data.rows[data.labels == 1]
    for arc in (upper, lower):
        assert len(arc) == 200
        assert np.hypot(*arc.T) == pytest.approx(1)
        assert arc[:, 1].min() >= 0
    assert (board("moons").run.data.rows - data.rows).std() == pytest.approx(0.1, rel=0.1)


def test_moons_ends_with_every_point_right():
    run = trained("moons")
    assert (len(run.start), run.metrics.score) == (162, 1)
    assert run.metrics.loss < 0.01


@pytest.mark.parametrize("name", list(PRESETS)[2:11])
def test_a_preset_is_solved_on_nine_seeds_of_ten(name):
    ends = [trained(name, seed=seed).metrics for seed in range(10)]
    least, least_test = (0.9, 0.9) if PRESETS[name].settings.loss == "squared" else (0.97, 0.93)
    assert sum(end.score >= least and end.test_score >= least_test for end in ends) >= 9


def test_penguins_are_all_there():
    data = board("penguins").run.data
    counts = dict(zip(data.classes, np.bincount(data.class_indices).tolist(), strict=True))
    assert counts == {"Adelie": 151, "Chinstrap": 68, "Gentoo": 123}
    assert np.bincount(data.class_indices[data.test]).tolist() == [45, 20, 37]


def test_points_split_and_weights_have_streams_of_their_own():
    plain = board("circles").run
    assert np.array_equal(board("circles", points=50, test_fraction=0.5).run.start, plain.start)
    assert np.array_equal(
        board("circles", hidden=(3,), test_fraction=0.5).run.data.rows, plain.data.rows
    )
    assert not np.array_equal(board("circles", seed=1).run.data.rows, plain.data.rows)


def test_standardizing_uses_the_training_points_alone():
    run = board("penguins").run
    inputs = run.model.inputs(run.data.rows[~run.data.test])
    assert inputs.mean(axis=0) == pytest.approx([0, 0], abs=1e-12)
    assert inputs.std(axis=0) == pytest.approx([1, 1])
