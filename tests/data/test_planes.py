"""A point's inputs are one thing, and its place on the screen is another."""

import numpy as np
import pytest

from tests.support.helpers import ENGINES, board
from tui_nn.data import edits
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import Inputs
from tui_nn.data.planes import plane_of
from tui_nn.draw.plane import PlaneStyle, paint_plane
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Camera
from tui_nn.runs.run import Run
from tui_nn.settings.settings import Settings
from tui_nn.settings.sources import starting_parameters
from tui_nn.training.state import Position

ROWS = np.random.default_rng(0).normal(3, (1, 2, 3, 4, 5), (300, 5))
LABELS = (ROWS[:, 2:] - 3) @ (1 / 3, -1 / 4, 1 / 5) > 0  # the first two inputs are noise
FIVE = Dataset.of("five", ROWS, LABELS, ("a", "b"), Inputs.named(*"uvwxy")).hold_out(0.3, 0)


def trained_on_five(**changes):
    settings = Settings(hidden=(4,), lr=0.05, **changes)
    run = Run(settings, FIVE, starting_parameters(settings, FIVE))
    run.go_to(Position(settings.epochs))
    return run


def test_five_inputs_train_and_can_be_drawn():
    run = trained_on_five(epochs=100)
    assert (str(run.model.network), run.metrics.test_score > 0.95) == ("5-4-2", True)
    assert (
        len(paint_plane(run.model, Camera.on(FIVE).viewport(40, 12), Theme(), PlaneStyle())) == 12
    )


def test_every_engine_trains_five_inputs_alike():
    losses = [trained_on_five(epochs=2, engine=engine).metrics.loss for engine in ENGINES]
    assert losses == pytest.approx([losses[0]] * len(ENGINES), rel=1e-9)


@pytest.mark.parametrize("data", [board("moons").run.data, board("wave").run.data])
def test_a_point_lies_at_the_spot_where_it_was_put(data):
    spots = np.array([[0.25, 1.0], [-2.0, 0.0]])
    added = edits.add(data, spots, pen=1)
    assert added.width == data.width
    assert plane_of(added).spots[-2:].tolist() == spots.tolist()
    assert plane_of(edits.move(data, 3, (0.5, 0.75))).spots[3].tolist() == [0.5, 0.75]
