"""What a lesson says of training in general holds on four of five seeds that it does not show."""

import math

import numpy as np

from tests.support.learner import first_epoch, most, on_other_seeds
from tui_nn.evaluation.intervals import leader_on_rows
from tui_nn.evaluation.scores import Scores
from tui_nn.features.lessons.reading import load_lesson
from tui_nn.features.races.classics import Classic
from tui_nn.nn.metrics import ACCURACY
from tui_nn.runs.health import gradient_ratio, layer_health
from tui_nn.runs.opening import open_run
from tui_nn.settings.sources import Source
from tui_nn.tables.options import ReadOptions, as_list
from tui_nn.training.state import Position
from tui_nn.views.report.report import Report


def ends(runs):
    return [run.metrics for run in runs]


def test_xor():
    assert most(end.score == 0.75 for end in ends(on_other_seeds("xor", 3, epochs=30)))
    assert most(end.score == 1 for end in ends(on_other_seeds("xor", 5, epochs=60)))


def test_moons():
    spot = load_lesson("moons").steps[1].spot

    def share_at_the_tips(run):
        wrong = run.data.rows[run.model.predict(run.data.rows) != run.data.labels]
        return np.mean([min(math.dist(p, q) for q in spot.near) < spot.within for p in wrong])

    assert most(share_at_the_tips(run) > 0.75 for run in on_other_seeds("moons", 2, epochs=20))
    assert most(end.score < 0.91 for end in ends(on_other_seeds("moons", 8, activation="linear")))


def test_optimizers():
    def epochs(optimizer, lr, most_epochs=300):
        runs = on_other_seeds("optimizers", 1, optimizer=optimizer, lr=lr, epochs=most_epochs)
        return np.array([first_epoch(run, 0.99) for run in runs])

    usual, tuned, tuned_sgd = epochs("adamw", 0.01), epochs("adamw", 0.1), epochs("sgd", 3)
    assert most(usual < 250) and most(epochs("sgd", 0.1, 500) > 500)
    assert most(epochs("sgd", 1) < usual) and most(tuned_sgd < epochs("sgd", 10))
    assert (
        most(tuned < 55) and most(tuned_sgd < 100) and most(usual - tuned > abs(tuned_sgd - tuned))
    )
    assert most(
        run.has_diverged for run in on_other_seeds("optimizers", 1, optimizer="sgd", lr=300)
    )


def test_depth():
    for number in (1, 9):  # sigmoid units, and small weights
        assert most(end.loss > 0.69 for end in ends(on_other_seeds("depth", number)))
    for activation in ("relu", "tanh"):
        runs = on_other_seeds("depth", 1, activation=activation)
        assert most(run.metrics.loss < 0.3 for run in runs)
        assert most(gradient_ratio(layer_health(run.model)) > 0.05 for run in runs)
    assert most(run.has_diverged for run in on_other_seeds("depth", 5))
    assert most(end.epoch == 200 for end in ends(on_other_seeds("depth", 5, clip=1)))


def test_curves():
    few, many = ends(on_other_seeds("curves", 8)), ends(on_other_seeds("curves", 9, points=1000))
    assert most(end.score > 0.8 and end.score - end.test_score > 0.25 for end in few)
    assert most(b.test_score > a.test_score for a, b in zip(few, many, strict=True))
    assert most(end.score - end.test_score < 0.2 for end in many)
    three = ends(on_other_seeds("curves", 10, hidden=(3,)))  # enough in principle
    assert sum(end.score < 0.9 for end in three) >= 3


def test_overfitting():
    plain = on_other_seeds("overfitting", 1, epochs=600)
    peaks = [max(row.test_score for row in run.history.rows) for run in plain]
    assert most(peak > end.test_score + 0.02 for peak, end in zip(peaks, ends(plain), strict=True))
    for cure in ({"l2": 0.01}, {"dropout": 0.5}):
        pairs = zip(
            ends(plain), ends(on_other_seeds("overfitting", 1, epochs=600, **cure)), strict=True
        )
        assert most(b.score < a.score and b.test_score > a.test_score for a, b in pairs)


def test_noise():
    for run in on_other_seeds("noise", 1):
        dots = [loss for epoch, loss in run.batch_losses if epoch > 30]
        assert max(dots) > 10 * min(dots)
    plain, dropped = ends(on_other_seeds("noise", 3)), ends(on_other_seeds("noise", 3, dropout=0.5))
    assert most(end.score > 0.9 for end in plain)
    assert most(b.test_score > a.test_score + 0.03 for a, b in zip(plain, dropped, strict=True))
    rare = on_other_seeds("noise", 7)
    assert most(r.metrics.test_score > 0.94 and Scores(r.model, True).recall[0] < 0.5 for r in rare)


def test_tables():
    lesson = load_lesson("tables")
    step = lesson.steps[0]

    def runs(inputs, **changes):
        for seed in range(101, 106):
            settings = lesson.changes(step) | changes | {"seed": seed}
            options = ReadOptions(label=step.label, inputs=inputs)
            run = open_run(str(lesson.folder / step.data), settings, options).run
            run.go_to(Position(run.goal))
            yield run

    def rises(run):
        return Report(run.model, Source("tumours")).importance.rises

    def is_tie(a, b):
        answers = {run: Scores(run.model, True).answers for run in (a, b)}
        return leader_on_rows(answers, ACCURACY, np.arange(110)) is None

    small = list(runs(as_list(step.inputs)))
    for found in map(rises, small):
        size = sum(found[name] for name in ("radius", "perimeter", "area"))
        assert size > max(found["symmetry"], found["smoothness"])
    assert most(next(iter(rises(run))) == "treated" for run in runs(None))
    assert most(map(is_tie, small, runs(as_list(step.inputs), hidden=(32, 32))))


def test_tables_on_patients():
    lesson = load_lesson("tables")

    def scores(step):
        options = ReadOptions(
            label=step.label, inputs=step.inputs and as_list(step.inputs), group=step.group
        )
        for seed in range(101, 106):
            settings = lesson.changes(step) | {"seed": seed}
            run = open_run(str(lesson.folder / step.data), settings, options).run
            run.go_to(Position(run.goal))
            yield run.metrics.test_score

    assert min(scores(lesson.steps[7])) > 0.9
    assert most(score < 0.65 for score in scores(lesson.steps[9]))


def test_models():
    def scores(run):
        data = run.data
        for kind, value in (("knn", 1), ("knn", 15), ("knn", 149), ("tree", 4)):
            yield ACCURACY.of(Classic(kind, value, run.settings).fit(data).test)
        yield run.metrics.test_score

    found = [list(scores(run)) for run in on_other_seeds("models", 1)]
    assert most(some > max(one, all_but_one) for one, some, all_but_one, _, _ in found)
    assert most(np.ptp([some, tree, network]) < 0.06 for _, some, _, tree, network in found)
