"""The lessons on optimizers and overfitting are played by keys, and checked against the run."""

import numpy as np
import pytest

from tests.support.learner import first_epoch, lesson, taking


def test_optimizers():
    with lesson("optimizers") as (ui, learner):
        learner.go_on("stochastic gradient descent")
        assert (ui.run.settings.optimizer, ui.run.settings.lr) == ("adamw", 0.01)
        learner.answer("AdamW", "0.01, this app's rate", "at 0.001")
        learner.watch()
        adamw, sgd = learner.lanes
        assert np.array_equal(adamw.run.start, sgd.run.start)
        assert adamw.time_to_target.epoch == 165
        assert (sgd.run.epoch, round(sgd.run.metrics.score, 2)) == (500, 0.94)
        assert "to 99%, or best" in ui.text and "best 94." in ui.text
        learner.go_on("about 165 epochs", "94% at epoch 500")

        ui.press("right")
        learner.rest()
        learner.reach_goal("right")
        assert ui.run.settings.lr == 1
        assert first_epoch(ui.run, 0.99) == pytest.approx(100, abs=8)
        learner.go_on("At rate 1, for example, SGD needs about 100 epochs")

        learner.answer(34, "3 for SGD, and 0.1 for AdamW")
        learner.watch()
        assert [lane.run.settings.lr for lane in learner.lanes] == [0.1, 3]
        epochs = [lane.time_to_target.epoch for lane in learner.lanes]
        assert epochs == pytest.approx([34, 43], abs=2)
        learner.go_on("about 34 epochs", "about 43")

        ui.press("right")
        learner.rest()
        assert ui.run.settings.lr == 10 and max(row.loss for row in ui.run.history.rows) > 10
        learner.told("At 10 it is wild")
        learner.reach_goal("right", "right")
        learner.go_on("diverged")
        assert (ui.run.status, ui.run.epoch, ui.run.settings.lr) == ("diverged", 2, 100)
        learner.told("than epoch 2")
        learner.reach_goal("<")
        assert np.array_equal(ui.run.state.parameters, ui.run.start)
        learner.go_on()
        learner.reach_goal("tab", *["left"] * 4, "space")
        assert ui.run.ghost.rows
        learner.go_on()


def test_a_rate_that_the_learner_chose_does_not_reach_later_steps():
    with taking("optimizers") as (ui, learner):
        ui.press(*"ggg", *["right"] * 6)
        ui.see("diverged")
        ui.press(*"ggg")
        learner.rest()
        assert (ui.run.settings.lr, learner.progress.is_waiting) == (3, True)


def test_overfitting():
    with lesson("overfitting") as (ui, learner):
        data = ui.run.data
        assert (len(data.training_rows), data.test.sum(), len(ui.run.start)) == (150, 1000, 1218)
        learner.go_on("150 points", "1,218", "1,000")
        learner.answer("Rise, then fall", "1,500 epochs")
        learner.watch()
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

        stated = learner.progress.step.number.right
        learner.answer(stated, "an L2 of 0.01")
        learner.watch()
        plain, l2, dropout = (lane.run.metrics for lane in learner.lanes)
        scores = [plain.test_score, l2.test_score, dropout.test_score]
        assert scores == pytest.approx([0.78, 0.84, 0.82], abs=0.015)
        assert round(100 * l2.score) == stated and dropout.score < 0.95 < plain.score
        assert all(f"{score:.1%}" in ui.text for score in scores)
        assert "so far" in ui.text and "epochs to" not in ui.text
        learner.go_on("about 84% with L2 and 82% with dropout, against 78%")
