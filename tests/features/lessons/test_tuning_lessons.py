"""The lessons on optimizers and overfitting are played by keys, and checked against the run."""

import numpy as np
import pytest

from tests.support.helpers import app, trained
from tests.support.learner import Learner, first_epoch, lesson

RATES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)


def epochs_to_99(optimizer, rate):
    rows = trained("moons", optimizer=optimizer, lr=rate, epochs=120).history.rows
    return next((row.epoch for row in rows if row.score >= 0.99), np.inf)


def test_optimizers():
    with lesson("optimizers") as (ui, learner):
        learner.go_on()
        learner.answer(1)
        learner.reach_goal("space")
        adamw, sgd = ui.bench.session.stand_in.lanes
        assert np.array_equal(adamw.run.start, sgd.run.start)
        assert adamw.time_to_target.epoch == pytest.approx(165, abs=3)
        assert (sgd.run.epoch, round(sgd.run.metrics.score, 2)) == (500, 0.94)
        learner.go_on("about 165 epochs", "94% at epoch 500")

        ui.press("tab", "right", "r")
        ui.see("done")
        learner.reach_goal("right", "r")
        assert ui.run.settings.lr == 1
        assert first_epoch(ui.run, 0.99) == pytest.approx(100, abs=8)
        learner.go_on("At rate 1, for example, SGD needs about 100 epochs")

        learner.reach_goal("space")
        adamw, sgd = ui.bench.session.stand_in.lanes
        assert np.array_equal(adamw.run.start, sgd.run.start)
        for settings in (adamw.run.settings, sgd.run.settings):
            assert min(RATES, key=lambda r: epochs_to_99(settings.optimizer, r)) == settings.lr
        assert adamw.time_to_target.epoch == pytest.approx(18, abs=2)
        assert sgd.time_to_target.epoch / adamw.time_to_target.epoch == pytest.approx(2, abs=0.4)
        assert max(row.loss for row in sgd.run.history.rows) > 10  # wild, as the next step says
        learner.go_on("its fastest rate", "about 18 epochs", "about twice that")

        learner.reach_goal("tab", "right", "r", "right", "r", "right", "r")
        assert ui.run.has_diverged
        learner.go_on("At 10 it is wild, but faster than at 3", "diverged")
        assert (ui.run.status, ui.run.epoch, ui.run.settings.lr) == ("diverged", 2, 100)
        learner.reach_goal("<")
        assert np.array_equal(ui.run.state.parameters, ui.run.start)
        learner.go_on("than epoch 2")
        learner.reach_goal("tab", *["left"] * 4, "space")
        assert ui.run.ghost.rows
        learner.go_on()


def test_a_rate_that_the_learner_chose_does_not_reach_later_steps():
    with app("lesson", "optimizers") as ui:
        ui.press(*"ggg", "tab", *["right"] * 6, "r")
        ui.see("diverged")
        ui.press("g", "g")
        ui.advance(1)
        assert (ui.run.settings.lr, Learner(ui).progress.is_waiting) == (3, True)


def test_overfitting():
    with lesson("overfitting") as (ui, learner):
        data = ui.run.data
        assert (len(data.training_rows), data.test.sum(), len(ui.run.start)) == (150, 1000, 1218)
        learner.go_on("150 points", "1,218", "1,000")
        learner.answer(3, "1,500 epochs")
        learner.reach_goal("space")
        rows, end = ui.run.history.rows, ui.run.metrics
        assert (end.epoch, end.score) == (1500, 1)
        assert end.test_score == pytest.approx(0.78, abs=0.015)
        assert rows[0].test_score < rows[24].test_score
        assert max(row.test_score for row in rows) == pytest.approx(0.84, abs=0.015)
        learner.go_on("peak of about 84% to about 78%")

        learner.reach_goal("*")
        assert ui.run.epoch == 24
        assert ui.run.metrics.test_score == pytest.approx(0.83, abs=0.01)
        learner.go_on("At epoch 24", "about 83%", "tends to flatter")

        learner.answer(2)
        learner.reach_goal("space")
        plain, l2, dropout = (lane.run.metrics for lane in ui.bench.session.stand_in.lanes)
        scores = [plain.test_score, l2.test_score, dropout.test_score]
        assert scores == pytest.approx([0.78, 0.84, 0.82], abs=0.015)
        assert max(l2.score, dropout.score) < 0.95 < plain.score
        assert all(f"{score:.1%}" in ui.text for score in scores)
        learner.go_on("about 84% with L2 and 82% with dropout, against 78%")

        ui.set("optimizer", "right")
        assert ui.run.settings.optimizer == "adamw"
        learner.go_on("too gentle", "4 units in each layer")


@pytest.mark.parametrize(
    ("changes", "cures"),
    [({"optimizer": "adamw"}, False), ({"hidden": (4, 4)}, True)],
)
def test_the_other_cures_for_overfitting(changes, cures):
    assert (trained("overfit", **changes).metrics.test_score > 0.805) == cures
