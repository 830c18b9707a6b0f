"""Changing, rewinding and editing a run."""

import math
import shlex

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.boards import eventful_board, weights
from tests.support.helpers import ENGINES, board, clusters, told, trained, write_points
from tui_nn import api, cli
from tui_nn.app.session import Pace
from tui_nn.data import edits
from tui_nn.draw.charts import Timeline
from tui_nn.features.steps.workings import WorkedStep
from tui_nn.runs import history as trail
from tui_nn.runs.history import History
from tui_nn.training.metrics import Metrics
from tui_nn.training.state import Position, State


@given(st.permutations(range(31)))
def test_any_epoch_comes_back_exactly(order):
    b, seen = eventful_board()
    for position in (sorted(seen)[index] for index in order):
        b.run.go_to(position)
        assert weights(b.run) == seen[position]


def test_a_live_change_keeps_the_weights_and_the_curve():
    b = board("moons", epoch=50)
    before, curve = weights(b.run), list(b.run.history.rows)
    b.configure({"lr": 0.1, "l2": 0.01, "batch": 32, "optimizer": "sgd"})
    assert (b.run.epoch, weights(b.run), b.run.history.rows) == (50, before, curve)


@pytest.mark.parametrize(
    "change", [{"hidden": (3,)}, {"features": ("xy",)}, {"noise": 0.2}, {"test_fraction": 0.5}]
)
def test_a_change_of_network_or_data_starts_again(change):
    b = board("moons", epoch=50)
    b.configure(change)
    b.run.go_to(Position(20))
    assert weights(b.run) == weights(board("moons", epoch=20, **change).run)


def test_a_change_after_a_rewind_starts_a_new_future():
    b = board("moons", epoch=100)
    old = list(b.run.history.rows)
    b.run.go_to(Position(40))
    b.configure({"lr": 0.1})
    b.run.go_to(Position(100))
    assert b.run.ghost.rows == old
    assert b.run.history.rows[:41] == old[:41]
    assert b.run.history.rows[41] != old[41]


def test_an_edit_retrains_from_the_starting_weights():
    b = board("xor", epoch=20)
    start = b.run.start
    b.edit(edits.flip(b.run.data, 0))
    assert (b.run.epoch, weights(b.run)) == (0, start.tolist())


def test_reseeding_keeps_the_points():
    b = board("moons")
    data, start = b.run.data, weights(b.run)
    b.reseed()
    assert b.run.data is data
    assert weights(b.run) != start


EDITS = {
    "add": lambda b: b.edit(edits.add(b.run.data, np.array([[0.5, 0.5]]), 1)),
    "new class": lambda b: b.edit(edits.add(b.run.data, np.zeros((1, 2)), len(b.run.data.classes))),
    "clear": lambda b: b.clear(),
    "restore": lambda b: b.restore(),
    "split": lambda b: b.configure({"test_fraction": b.run.settings.test_fraction + 0.05}),
    "more points": lambda b: b.configure({"points": b.run.settings.points + 1}),
}


@given(st.lists(st.sampled_from(list(EDITS)), max_size=8))
def test_undo_and_redo_retrace_every_edit(names):
    b = board("moons", points=10, loss="hinge")
    seen = [(b.run.data, b.run.settings)]
    for name in names:
        EDITS[name](b)
        seen.append((b.run.data, b.run.settings))
    for expected in reversed(seen[:-1]):
        assert b.undo()
        assert (b.run.data, b.run.settings) == expected
    assert not b.undo()
    for expected in seen[1:]:
        assert b.redo()
        assert (b.run.data, b.run.settings) == expected


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("rate", [100, 1e30, 1e300])
def test_a_diverging_run_keeps_its_last_finite_state(engine, rate):
    run = trained("moons", optimizer="sgd", lr=rate, engine=engine, points=60)
    assert run.status == "diverged"
    assert np.isfinite(run.state.parameters).all()
    assert all(math.isfinite(row.loss) for row in run.history.rows)
    assert run.history.rows[-1] == run.metrics


def test_after_divergence_rewind_lower_the_rate_and_go_on():
    b = board("moons", epoch=500, optimizer="sgd", lr=100)
    b.run.go_to(Position(0))
    b.configure({"lr": 1.0})
    b.run.go_to(Position(500))
    assert (b.run.status, b.run.metrics.score) == ("done", 1)


def test_history_and_checkpoints_stay_small():
    history, kept = History(), trail.Checkpoints()
    start = State.start(np.zeros(162))
    for epoch in range(1_000_001):
        history.add(Metrics(epoch, 1.0, 1.0))
        if epoch % 100 == 0:
            kept.offer(start._replace(position=Position(epoch)), seconds=0.03)
    assert len(history.rows) < 12_000
    assert len(history.at(Timeline(history.rows[-1].epoch).spread(80))) == 80
    assert 500 < len(kept.states) <= 2048
    assert kept.nearest(Position(500_000)).position.epoch > 495_000


@pytest.mark.parametrize("total", [150, 500, 2000])
def test_the_automatic_pace_takes_about_ten_seconds(total):
    pace, epoch, times = Pace(), 0, [0.0]
    while epoch < total:
        times.append(times[-1] + 1 / 30)
        epoch += pace.take(times[-1], pace.rate(epoch, total), 1000)
    assert 9 < times[-1] < 11
    assert pace.rate(0, total) < pace.rate(total, total) / 5


def test_the_first_xor_step_has_the_published_numbers():
    run = board("xor").run
    step = WorkedStep(run.model, run.state)
    hidden = [value.data for value in step.trace.values[1]]
    assert hidden == pytest.approx([0.226028, 0.119427, 0.571670, -0.469945], abs=5e-7)
    assert step.trace.loss.data == pytest.approx(1.165535, abs=5e-7)
    assert step.trace.sums[1][0].grad == pytest.approx(-2.145518, abs=5e-7)
    assert step.after.parameters[12] == pytest.approx(0.448495, abs=5e-7)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "rmsprop", "adam", "adamw"])
def test_the_previewed_step_is_the_one_that_training_takes(optimizer):
    run = board("spirals3", epoch=2, batch=50, l2=0.01, optimizer=optimizer).run
    step = WorkedStep(run.model, run.state)
    run.go_to(Position(2, 50))
    assert step.after.parameters.tolist() == weights(run)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("xor", [{"lr": 0.3}, {"shuffle": True}]),
        ("xor", [{"standardize": True}, {"hidden": (3, 3)}, {"hidden": (4,)}]),
        (
            "moons",
            [{"weight_decay": 0.1}, {"optimizer": "sgd"}, {"seed": 5}, {"features": ("xy", "x")}],
        ),
        ("bumps", [{"data_seed": 3}, {"points": 50}, {"batch": 8}]),
        ("my points.csv", [{"test_fraction": 0.5}, {"hidden": ()}]),
    ],
)
def test_the_command_line_reproduces_the_settings(name, changes):
    write_points("my points.csv", clusters("abc"), "the x,it's y,kind")
    b = board(name)
    for change in changes:
        b.configure(change)
    b.restart()
    command, program, arguments = cli.find_command(
        shlex.split(b.source.command_line(b.run.settings))[1:]
    )
    (copy,) = command.invoke(command.make_context(program, arguments)).boards
    for run in (b.run, copy.run):
        run.go_to(Position(5))
    assert weights(copy.run) == weights(b.run)


@pytest.mark.parametrize(
    "change",
    [
        lambda b: b.configure({"engine": "scalar"}),
        lambda b: b.configure({"hidden": (3,)}),
        lambda b: b.restart(),
        lambda b: b.undo(),
        lambda b: b.edit(edits.flip(b.run.data, 0)),
        lambda b: b.set_weights(np.array([0]), np.array([1.0])),
    ],
)
def test_points_edited_later_survive_a_change_after_a_rewind(change):
    b = board("xor", epoch=5)
    b.trains_through_edits = True
    b.edit(edits.add(b.run.data, np.zeros((3, 2)), 0))
    b.run.go_to(Position(7))
    b.set_weights(np.array([1]), np.array([0.0]))
    b.run.go_to(Position(2))
    change(b)
    assert len(b.run.data) == 23 or "are replaced" in told(b)[0]
    while len(b.run.data) != 23:
        assert b.undo()


def test_undo_goes_on_when_given_weights_no_longer_fit():
    b = board("xor")
    b.edit(edits.add(b.run.data, np.zeros((1, 2)), 2))
    b.configure({"hidden": (8,)})
    assert b.undo()
    assert (len(b.run.data), b.run.model.network.sizes) == (20, (2, 8, 1))


def test_no_change_leaves_a_hole_in_the_curve():
    b, _ = eventful_board()
    b.run.go_to(Position(30, 7))
    b.set_weights(np.array([0]), np.array([1.0]))
    b.run.metrics = None  # as after reopening
    b.configure({"lr": 0.01})
    b.run.go_to(Position(32))
    assert [row.epoch for row in b.run.history.rows] == list(range(33))


def test_training_through_edits_is_bounded(monkeypatch):
    monkeypatch.setattr("tui_nn.app.board.LOGGED_POINTS", 50)
    b = board("xor")
    b.trains_through_edits, epochs = True, []
    for _ in range(3):
        b.run.go_to(Position(b.run.epoch + 1))
        b.edit(edits.flip(b.run.data, 0))
        epochs.append(b.run.epoch)
    assert epochs == [1, 2, 0]
    assert "starts again" in told(b)[0]


def test_the_history_ends_at_the_last_epoch_even_where_it_is_thinned(tmp_path):
    run = api.train("moons", epochs=5003, points=10, hidden=[2])
    assert [row.epoch for row in run.history[-3:]] == [4996, 5000, 5003]
    run.save("run.json")
    assert [row.epoch for row in api.train("run.json", epochs=5005).history[-2:]] == [5004, 5005]


@pytest.mark.parametrize("changes", [{}, {"points": 4000, "hidden": (64,)}, {"dropout": 0.3}])
def test_the_history_is_the_same_however_the_training_is_cut_up(changes):
    whole, in_pieces = (board("circles", **changes).run for _ in range(2))
    whole.go_to(Position(6))
    for epoch in range(7):
        in_pieces.go_to(Position(epoch))
    assert whole.history.rows == in_pieces.history.rows
