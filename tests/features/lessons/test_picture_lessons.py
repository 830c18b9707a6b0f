"""The lessons on softmax and on digits say only what their screens, and other seeds, bear out."""

import math
import re

import numpy as np
import pytest

from tests.support.learner import first_epoch, lesson, most, on_other_seeds
from tests.support.sketches import SQUARE, draw, sketch_of
from tui_nn.data import edits
from tui_nn.errors import UserError
from tui_nn.features.lessons.reading import load_lesson
from tui_nn.features.pictures.network import lighting
from tui_nn.features.pictures.pad import Drawing
from tui_nn.training.state import Position


def moved_right(run, pixels=2):
    """Return the share of the test pictures that are read rightly once they are moved."""
    data = run.data
    pictures = np.pad(data.rows[data.test].reshape(-1, 8, 8), ((0, 0), (0, 0), (pixels, 0)))
    return np.mean(run.model.predict(pictures[:, :, :8].reshape(-1, 64)) == data.labels[data.test])


def sure_of_noise(run):
    noise = np.random.default_rng(0).integers(0, 17, (1000, 64)).astype(float)
    return np.mean(run.model.probabilities(noise).max(axis=0) >= 0.9)


def test_softmax():
    with lesson("softmax") as (ui, learner):
        learner.rest()
        scores = np.array(re.findall(r"out\d = (\S+)", ui.text), float)
        assert np.exp(scores).round(2).tolist() == [12.72, 0.61, 0.13]
        learner.answer(94.5, "12.7, 0.61 and 0.13")
        assert "-log(0.9450) = 0.0566" in ui.text
        learner.go_on("p is 0.945, so it is only 0.057")
        assert not ui.run.model.parameters.any()
        learner.answer("The log of 3", "every weight at zero")
        learner.rest()
        assert ui.run.metrics.loss == pytest.approx(math.log(3))
        learner.reach_goal("space")
        assert round(ui.run.metrics.loss, 2) == 0.11
        learner.go_on("from 1.099 to 0.11")
        assert (
            ui.run.data.rows[:, 0].min().round() == 32 == ui.run.data.rows[:, 0].max().round() - 28
        )
        learner.answer("All but 100%", "from 32 to 60 mm")
        ui.press(*"ZZZHHHH")
        assert re.search(r"cursor \d\.\d+, .* predicts ● 100%", ui.text)
        learner.go_on("says 100%")
        learner.rest()
        assert (
            ui.run.metrics.score < 0.005 and "(0.9999 - -1) × (1 - 0.9999²) = 4.12e-04" in ui.text
        )
        sure = ui.run.model.probabilities(ui.run.data.rows)
        learner.go_on("wrong about almost every point", "the miss is 2")
        learner.watch()
        assert ui.run.epoch == 100 and ui.run.metrics.score < 0.01
        learner.go_on("still gets almost every point wrong")
        assert ui.run.model.probabilities(ui.run.data.rows) == pytest.approx(sure)
        learner.answer("It turns", "just as sure")
        learner.watch()
        assert first_epoch(ui.run, 0.95) <= 50
        learner.go_on("95% right within 50 epochs")


def test_softmax_on_other_seeds():
    far = np.array([[5.0, 17.0]])
    assert most(run.model.probabilities(far).max() > 0.999 for run in on_other_seeds("softmax", 1))
    folder = load_lesson("softmax").folder
    squared = on_other_seeds("softmax", 7, init=str(folder / "sure-squared.json"))
    softmax = on_other_seeds("softmax", 9, init=str(folder / "sure-softmax.json"))
    assert most(run.metrics.score < 0.05 for run in squared)
    assert most(first_epoch(run, 0.95) <= 50 for run in softmax)


def test_digits():
    with lesson("digits") as (ui, learner):
        assert len(ui.run.start) == 650 and "is 3" in ui.text and "%" not in ui.text
        learner.answer(650, "this 3 is 64 numbers")
        learner.watch()
        assert (ui.run.model.row_weights[0].reshape(8, 8)[3:5, 3:5] < 0).all()
        assert round(ui.run.metrics.test_score, 2) == 0.97
        learner.go_on("The 0 is blue in the middle", "97%")
        learner.watch()
        data, model = ui.run.data, ui.run.model
        lights = np.array([lighting(model, row) for row in data.rows])
        assert 3 < np.count_nonzero(lights[15]) < 15 and data.labels[15] == 5
        for unit in lights.T[lights.any(axis=0)]:
            assert sum((unit[data.labels == digit] > 0).mean() > 0.5 for digit in range(10)) > 1
        learner.go_on("No unit belongs to one digit", "This 5")
        assert round(ui.run.metrics.test_score, 2) == 0.97 and round(moved_right(ui.run), 2) == 0.16
        learner.answer("Fewer than", "reads this 5 rightly", "97%")
        ui.press("m", "right")
        learner.reach_goal("right")
        learner.go_on("same 5", "16%")
        learner.answer("It names a digit")
        ui.press("~")
        learner.reach_goal("~")
        assert 0.22 < sure_of_noise(ui.run) < 0.28
        learner.go_on("one such picture in four")
        draw(ui, *SQUARE["2"])
        assert ui.run.model.predict(ui.context.view.pad.given[None]) != 2
        learner.reach_goal("2")
        assert ui.run.model.predict(ui.context.view.pad.given[None]) == 2
        learner.go_on("it joins the training rows")


def test_digits_on_other_seeds():
    assert most(run.metrics.test_score > 0.95 for run in on_other_seeds("digits", 1))
    runs = on_other_seeds("digits", 3)
    assert most(run.metrics.test_score > 0.96 for run in runs)
    assert most(moved_right(run) < 0.25 for run in runs)
    assert most(sure_of_noise(run) > 0.08 for run in runs)
    data, labels = runs[0].data, np.array(list(SQUARE), float)
    rows = np.array([Drawing(sketch_of(*SQUARE[digit])).as_row(data) for digit in SQUARE])
    assert most((run.model.predict(rows) != labels).any() for run in runs)
    taught = runs[0].afresh(runs[0].settings, edits.add_rows(data, rows, labels))
    taught.go_to(Position(taught.goal))
    assert (taught.model.predict(rows) == labels).all()


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ('data = "xor"\npicture = 3', "needs pictures"),
        ('data = "xor"\ngoal = { misread = true }', "needs pictures"),
        ('data = "xor"\nview = "gallery"', "needs pictures"),
        ('data = "digits"\npicture = 1', "no picture on line 1"),
        ('data = "digits"\ncontrols = ["edit"]\nchallenge = { score = "pixels", par = 1 }', "line"),
    ],
)
def test_a_step_that_cannot_show_its_picture_is_refused(step, cause, tmp_path):
    path = tmp_path / "my.toml"
    path.write_text(f'title = "T"\n[[step]]\ntext = "Words"\n{step}\n')
    with pytest.raises(UserError, match=cause):
        load_lesson(str(path))
