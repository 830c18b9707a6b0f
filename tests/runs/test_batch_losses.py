"""Each step's own loss: what is kept of it, and how it is drawn."""

import json

import numpy as np
import pytest

from tests.support.helpers import app, board, load, save
from tui_nn.draw import charts
from tui_nn.draw.charts import Timeline, loss_scale
from tui_nn.draw.theme import Theme
from tui_nn.runs.history import sample_batch_losses
from tui_nn.training.state import Position


def test_they_are_the_losses_of_sgd_written_out_by_hand():
    changes = {"loss": "squared", "optimizer": "sgd", "lr": 0.05, "batch": 1, "shuffle": False}
    run = board("plane", 2, hidden=(), points=40, test_fraction=0.0, **changes).run
    points = run.data.rows, run.data.labels
    xy, labels = ((values - values.mean(axis=0)) / values.std(axis=0) for values in points)
    weights, expected = run.start.copy(), []
    for epoch in range(2):
        for step, inputs in enumerate(np.column_stack([xy, np.ones(40)])):
            error = weights @ inputs - labels[step]
            weights -= 0.05 * 2 * error * inputs
            if step % 3 == 0:
                expected.append((epoch + step / 40, error**2))
    np.testing.assert_allclose(run.batch_losses, expected, rtol=1e-9)


def test_a_full_batch_meets_the_loss_of_the_curve():
    run = board("moons", 5).run
    np.testing.assert_allclose(run.batch_losses, [row[:2] for row in run.history.rows[:-1]])


def test_a_million_epochs_keep_under_30_000():
    losses = [1.0] * 1000
    assert (
        sum(len(sample_batch_losses(losses, Position(e), 1, 1000)) for e in range(10**6)) < 30_000
    )


def test_single_steps_and_replays_keep_the_same_ones():
    run = board("xor").run
    for position in (Position(0, 3), Position(0, 4), Position(2, 7), Position(1), Position(4)):
        run.go_to(position)
    assert run.batch_losses == board("xor", 4).run.batch_losses


def test_a_change_after_a_rewind_cuts_them():
    b = board("xor", 4)
    old = list(b.run.batch_losses)
    b.run.go_to(Position(2, 10))
    b.configure({"lr": 0.5})
    assert b.run.batch_losses == old[:25]
    b.run.go_to(Position(4))
    assert len(b.run.batch_losses) == 40
    assert b.run.batch_losses[26:] != old[26:]


def test_they_are_saved_and_may_be_absent(tmp_path):
    b, path = board("xor", 3), tmp_path / "run.json"
    save(b, path)
    assert load(path).run.batch_losses == b.run.batch_losses
    content = json.loads(path.read_text())
    del content["batch_losses"]
    path.write_text(json.dumps(content))
    assert load(path).run.batch_losses == []


def test_a_dot_is_level_with_its_tick():
    scale, dots = loss_scale([0.011, 0.9], 9), [(0, 1.0), (5, 0.1), (10, 0.0)]
    rows = charts.chart([], (33, 11), Timeline(10), scale, Theme(ascii_only=True), dots)
    lines = ["".join(glyph for glyph, _ in row) for row in rows[:9]]
    found = {float(line[:5]): line.index(".", 6) for line in lines if "." in line[6:]}
    assert found == {1: 6, 0.1: 16, 0.01: 26}


@pytest.mark.parametrize(
    ("arguments", "keys"),
    [(["xor"], ["C"]), (["race", "xor", "--lane=--batch 1", "--lane=--batch all"], [])],
)
def test_the_key_shows_them_with_a_legend(arguments, keys):
    def dots():
        return sum(pen == ui.theme.dots for row in ui.cells for _, pen in row)

    with app(*arguments, "--epochs", 30) as ui:
        ui.see("done")
        ui.press(*keys)
        assert not dots()
        ui.press("E")
        assert "⠡⠌ batch" in ui.text
        assert dots() > 50
        ui.press("escape")
        assert "⠡⠌ batch" in ui.text
        ui.command("each batch")
        assert not dots()
