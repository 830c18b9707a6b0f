"""What only training again can tell: a random split's score, and answers for unseen rows."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from tui_nn.data.dataset import Dataset, cached_until_edit
from tui_nn.data.planes import Predictor
from tui_nn.data.splits import By
from tui_nn.evaluation.scores import Scores, positive_class
from tui_nn.nn.metrics import Answers, Metric
from tui_nn.nn.weights import SCHEMES
from tui_nn.plugins.faults import PluginError
from tui_nn.settings.settings import Settings
from tui_nn.training.cross_validation import Folds, estimated_work, run_trial
from tui_nn.training.model import Model, as_network
from tui_nn.training.penalties import penalty_for

FOLDS = 4
USUAL_WORK, MOST_WORK = 4_000_000_000, 60_000_000_000  # multiplications, for all trials and for one


def trial_settings(predictor: Predictor) -> Settings | None:
    """Give what a trial of this network depends on, unless that would take too long to train."""
    if (network := as_network(predictor)) is None:
        return None
    settings = network.settings
    if not 0 < estimated_work(settings, predictor.data, settings.epochs) <= MOST_WORK:
        return None
    init = settings.init if settings.init in SCHEMES else Settings.init
    return replace(
        settings, engine="numpy", init=init, threshold=Settings.threshold, metric=Settings.metric
    )


def random_split_score(predictor: Predictor, metric: Metric, chooses_penalty: bool) -> float | None:
    """Train a network like this on a split that ignores the subjects or the time, and score it."""
    settings = trial_settings(predictor)
    if settings is None or predictor.split_by not in (By.GROUPS, By.TIME):
        return None
    if (model := _on_random_split(settings, predictor.data, chooses_penalty)) is None:
        return None
    model = replace(model, settings=replace(model.settings, threshold=predictor.threshold))
    return metric.of(Scores(model, of_test=True).answers)


@cached_until_edit(1)
def _on_random_split(settings: Settings, data: Dataset, chooses_penalty: bool) -> Model | None:
    shuffled = replace(data, grouping=None, keys=None)
    shuffled = shuffled.hold_out(settings.test_fraction or 0, settings.data_seed)
    if not shuffled.test.any():
        return None
    if chooses_penalty:  # random folds would have chosen a weaker one, which flatters still more
        with suppress(PluginError):
            l2, input_l1, _ = penalty_for(settings, shuffled)
            settings = replace(settings, l2=l2, input_l1=input_l1)
    return _trained(settings, shuffled)


def fold_answers(predictor: Predictor) -> Answers | None:
    """Answer for training rows, each by a network like this one that was trained without it."""
    settings = trial_settings(predictor)
    return None if settings is None else _fold_answers(settings, predictor.data)


@cached_until_edit(1)
def _fold_answers(settings: Settings, data: Dataset) -> Answers | None:
    folds = Folds(data, FOLDS, settings.data_seed)
    affordable = max(USUAL_WORK // estimated_work(settings, data, settings.epochs), 1)
    models = [_trained(settings, folds[number]) for number in range(min(len(folds), affordable))]
    found = [Scores(model, of_test=True).answers for model in models if model is not None]
    if not found:
        return None
    true, predicted, probabilities, _ = zip(*found, strict=True)
    return Answers(
        np.hstack(true), np.hstack(predicted), np.hstack(probabilities), positive_class(data)
    )


def _trained(settings: Settings, data: Dataset) -> Model | None:
    try:
        trial = run_trial(settings, data)
    except PluginError:  # the run itself will meet it too, and say so
        return None
    return trial.model if trial else None
