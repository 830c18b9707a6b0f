"""The four steps, driven by keys."""

import pytest

from tests.support.boards import weights
from tests.support.helpers import ENGINES, app, board


def test_the_four_steps_show_the_published_numbers():
    stages = (
        ["0.226028", "0.119427", "0.571670", "-0.469945", "-0.079600"],
        ["1.165535"],
        ["-2.145518"],
        ["0.400000 - 0.1 × -0.484948 = 0.448495"],
    )
    with app("--paused") as ui:
        ui.press("b", "#")
        for numbers in stages:
            assert all(number in ui.text for number in numbers)
            ui.press("tab")


@pytest.mark.parametrize("engine", ENGINES)
def test_applying_every_step_of_an_epoch_is_training(engine):
    with app("--paused", "--engine", engine) as ui:
        ui.press("b", "enter", "enter")
        assert "point 3 of 20" in ui.text
        ui.press(*["enter"] * 18)
        assert weights(ui.run) == weights(board("xor", epoch=1, engine=engine).run)


def test_another_point_is_only_a_preview():
    with app("--paused") as ui:
        ui.press("b", *"HHH")
        assert "preview only" in ui.text
        ui.press("enter")
        assert weights(ui.run) == ui.run.start.tolist()


def test_a_batch_shows_the_points_share_and_adamw_its_parts():
    with app("moons", "--paused") as ui:
        ui.press("b", "tab", "tab", "tab")
        assert all(
            part in ui.text for part in ("share of g, 1/400", "m =", "v =", "correction", "decay")
        )


def test_the_update_of_the_default_optimizer_fits_the_smallest_screen():
    with app("moons", "--paused") as ui:
        ui.press("b", "tab", "tab", "tab")
        assert "this point's loss" in ui.text


def test_a_relu_that_is_off_gives_zero_and_not_minus_zero():
    with app("moons", "--paused", "--hidden", 8, size=(120, 50)) as ui:
        for key in ("b", "tab", "tab"):
            ui.press(key)
            assert "-0.0000" not in ui.text
