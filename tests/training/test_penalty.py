"""Choosing the L2 penalty by cross-validation."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from tests.support.helpers import ROOT
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import Inputs
from tui_nn.nn.network import Network
from tui_nn.nn.weights import draw_parameters
from tui_nn.runs.jobs import Segment, train
from tui_nn.runs.opening import open_run
from tui_nn.settings.settings import Settings
from tui_nn.settings.table_defaults import settings_for_file
from tui_nn.training.cross_validation import Folds
from tui_nn.training.penalties import L2S, TRIAL_STEPS, penalty_for
from tui_nn.training.state import Position, State
from tui_nn.training.trainer import Trainer

pytestmark = pytest.mark.filterwarnings("error")
TABLES = ROOT / "tests/samples/tables"
GIVEN = 0.042  # an L2 that is not among the candidates


def choose_penalty(settings, data):
    """The L2 that trials chose, or None if they could not tell."""
    penalty = penalty_for(settings, data)
    return penalty.l2 if penalty.notice else None


def table(name):
    return open_run(str(TABLES / name), {}).with_penalty().run.data


def scattered(labels, classes):
    xy = np.random.default_rng(0).normal(size=(len(labels), 2))
    return Dataset.of("scattered", xy, np.array(labels), tuple(classes))


def final_metrics(settings, data):
    start = State.start(draw_parameters(settings.network(data), settings.init, settings.seed))
    return train(data, Segment(settings, start, Position(settings.epochs), charted=False)).metrics


@pytest.fixture
def steps(monkeypatch):
    """The trainer of each step that a choice takes. The steps themselves are skipped."""
    taken = []
    monkeypatch.setattr(Trainer, "step", lambda self, state, rows: taken.append(self) or state)
    return taken


@pytest.mark.parametrize("name", ["noisy-plane-overfits.csv", "overlap-overfits.csv"])
def test_noisy_points_get_a_penalty_that_stops_overfitting(name):
    data = table(name)
    settings = settings_for_file(data)
    l2 = choose_penalty(settings, data)
    chosen, weak = (final_metrics(replace(settings, l2=each), data) for each in (l2, 0.001))
    assert l2 >= 0.03
    assert chosen.test_loss < 0.8 * weak.test_loss


def test_intricate_points_get_a_penalty_that_lets_them_be_learnt():
    data = open_run("spirals", {}).with_penalty().run.data
    settings = settings_for_file(data)
    l2 = choose_penalty(replace(settings, l2=0.1), data)
    assert final_metrics(replace(settings, l2=l2), data).test_score > 0.95


def test_the_features_given_decide_what_can_be_learnt():
    x = np.linspace(-3, 3, 40)
    data = Dataset.of("bowl", x[:, None], x * x, (), Inputs.named("x"), "value")
    line = replace(settings_for_file(data), hidden=())
    assert choose_penalty(line, data) >= 0.1
    assert choose_penalty(replace(line, features=("xx",), standardize=False), data) <= 0.003


def test_test_points_have_no_influence():
    data = table("noisy-plane-overfits.csv")
    xy, labels = data.rows.copy(), data.labels.copy()
    xy[data.test] = labels[data.test] = np.nan  # any trial that used one would diverge
    poisoned = replace(data, rows=xy, labels=labels).with_test_points(data.test)
    assert data.test.any()
    settings = replace(settings_for_file(data), l2=GIVEN, epochs=40)
    assert choose_penalty(settings, poisoned) == choose_penalty(settings, data) is not None


def test_threads_choose_alike():
    data = table("overlap-overfits.csv")
    settings = replace(settings_for_file(data), epochs=40)
    with ThreadPoolExecutor(3) as pool:
        choices = set(pool.map(choose_penalty, [settings] * 3, [data] * 3))
    assert choices == {choose_penalty(settings, data)}


def test_each_point_is_held_out_once_unless_it_is_alone_in_its_class():
    data = scattered([0] * 8 + [1] * 4 + [2], "abc")
    folds = Folds(data, 4, seed=0)
    assert [fold.labels[fold.test].tolist() for fold in folds] == [[0, 0, 1]] * 4
    assert sum(fold.test for fold in folds).tolist() == [1] * 12 + [0]


@pytest.mark.parametrize(
    ("labels", "classes", "expected"),
    [
        ([], "ab", [GIVEN]),
        ([0, 1], "ab", [GIVEN]),
        ([0.5, 7.0], "", [GIVEN]),
        ([0, 1, 2, 3], "abcd", [GIVEN]),
        ([0, 0, 0, 1], "ab", L2S),
        ([3.0] * 5, "", L2S),
    ],
)
def test_tiny_data_gets_an_answer(labels, classes, expected):
    data = scattered(labels, classes)
    settings = Settings(loss="cross-entropy" if classes else "squared", l2=GIVEN, epochs=20)
    assert (choose_penalty(settings, data) or GIVEN) in expected


def test_no_trials_are_run_for_no_epochs(steps):
    data = table("noisy-plane-overfits.csv")
    steps.clear()
    assert choose_penalty(replace(settings_for_file(data), epochs=0), data) is None
    assert not steps


def test_trials_have_the_runs_depth_and_activation_and_drop_the_worst_after_each_fold(steps):
    given = Settings(hidden=(3, 99, 5), activation="relu", loss="hinge", lr=0.5, engine="scalar")
    choose_penalty(given, scattered([0, 1] * 10, "ab"))
    tried = {(t.network, t.settings.lr, t.settings.engine) for t in steps}
    assert tried == {(Network((2, 16, 16, 16, 1), "relu", "hinge"), Settings.lr, "numpy")}
    assert {trainer.settings.l2 for trainer in steps} == set(L2S)
    assert len(steps) == TRIAL_STEPS * (7 + 3 + 2)


def test_one_choice_serves_any_rate_width_or_seed(steps):
    data = scattered([0, 1] * 10, "ab")
    first = penalty_for(Settings(), data)
    steps.clear()
    other = Settings(hidden=(4, 64), lr=1.0, optimizer="sgd", seed=7, epochs=3, batch=2)
    assert penalty_for(other, data) == first and not steps
    penalty_for(Settings(hidden=(4,)), data)
    assert steps


def test_the_largest_data_is_sampled_and_its_penalty_scaled_down(steps):
    data = scattered(np.arange(200_000) % 20, "abcdefghijklmnopqrst")
    l2 = choose_penalty(settings_for_file(data), data)
    assert sum(len(trainer.inputs) for trainer in steps) < 1_100_000
    sample_size = len(steps[0].inputs) * 4 / 3
    assert l2 == pytest.approx(L2S[0] * sample_size / len(data), rel=0.3)  # all are tied


def test_only_a_few_values_get_a_single_hidden_layer():
    assert settings_for_file(scattered(range(99), "")).hidden == (16,)
    assert settings_for_file(scattered(range(100), "")).hidden == (16, 16)
    assert settings_for_file(scattered([0, 1] * 10, "ab")).hidden == (16, 16)
