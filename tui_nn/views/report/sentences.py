"""The verdict in words."""

from typing import NamedTuple

import numpy as np

from tui_nn.data.giveaways import giveaways
from tui_nn.data.inputs import as_date
from tui_nn.data.splits import By
from tui_nn.evaluation import intervals
from tui_nn.evaluation.importance import Importance
from tui_nn.evaluation.linear import fitted_rows
from tui_nn.evaluation.scores import Scores, class_shares, trade
from tui_nn.evaluation.verdict import Verdict
from tui_nn.nn.metrics import ACCURACY, AUC, MAE, R2, RMSE
from tui_nn.nn.readouts import EVEN_ODDS
from tui_nn.text import count, listing, percent, shortened
from tui_nn.training.model import as_network

NO_TEST_ROWS = "No rows are held out, so there is no test score."
_SLIGHT = 0.01  # one point of a score, or this share of an error
_RANKS_WELL = 0.6  # an AUC
_UNITS = {By.ROWS: "row", By.GROUPS: "group", By.TIME: "block"}
_WHY_RANDOM_FLATTERS = {
    By.GROUPS: "since it tests on other rows of the very groups that it trains on",
    By.TIME: "since it tests on rows that lie between those that it trains on",
}


class Sentence(NamedTuple):
    """A page shows a warning in red."""

    text: str
    is_warning: bool = False


def on_errors(test: Scores) -> Sentence:
    errors = f"Test RMSE {test.text(RMSE)} and MAE {test.text(MAE)}"
    return Sentence(f"{errors}, in the units of {shortened(test.data.label)}.")


def on_score(verdict: Verdict, linear: float | None) -> Sentence:
    test, metric, threshold = verdict.test, verdict.metric, verdict.test.predictor.threshold
    if verdict.score is None:
        return Sentence(f"There is no test {metric.title}, which needs test rows that differ.")
    own = f"Test {metric.title} {metric.text(verdict.score)}"
    if threshold != EVEN_ODDS and metric.follows_threshold:
        own += f" at threshold {threshold:g}"
    own += f" on {count(len(test.rows), 'row')}"
    if verdict.interval is not None:
        own += f" (95% interval {' to '.join(map(metric.text, verdict.interval))})"
    elif len(test.rows) < intervals.FEWEST_ROWS:
        own += " (too few for an interval)"
    elif verdict.units < intervals.FEWEST_UNITS:
        units = "dates" if test.data.by is By.TIME else "groups"
        own += f" (of too few {units} for an interval)"
    others = (
        f"guessing scores {metric.text(verdict.guessing)}, and a linear model {metric.text(linear)}"
    )
    if (fitted := len(fitted_rows(test.data))) < len(test.data.training_rows):
        others += f", fitted to {fitted:,} of the training rows"
    network = as_network(test.predictor)
    holds_trend = network is not None and network.settings.calendar and test.data.by is By.TIME
    if holds_trend and metric is R2 and linear is not None and linear > verdict.score + 0.1:
        others += " (it may follow a trend, as the network can with --no-calendar)"
    return Sentence(f"{own}; {others}.")


def held_out(test: Scores) -> str:
    """Say what was held out, of a table with subjects or in order of time."""
    data = test.data
    assert data.grouping is not None and data.keys is not None
    column, keys = shortened(data.grouping.column), data.keys[~np.isnan(data.keys)]
    tested = data.keys[data.test & ~np.isnan(data.keys)]
    if data.by is By.GROUPS:
        return f"{len(np.unique(tested))} of the {len(np.unique(keys))} groups in {column}, whole"
    first = float(tested.min(initial=keys.max()))
    start = as_date(first) if data.grouping.is_date else f"{first:.15g}"
    return f"the latest rows, from {column} {start} on"


def on_sides(scores: Scores, column: str | None) -> str:
    """Say how the rows were split, by any means. `column` is the one that decided it."""
    data, by = scores.data, scores.predictor.split_by
    if not scores.of_test:
        return NO_TEST_ROWS
    sizes = (
        f"{count(len(data.training_rows), 'row')} for training and {len(scores.rows)} for testing"
    )
    if by is By.OWN:
        return f"The table's own split gives {sizes}" + (f", in {column}." if column else ".")
    how = "rows at random" if by is By.ROWS else held_out(scores)
    return f"There are {sizes}. Held out: {how}."


def on_split(verdict: Verdict, random_score: float | None) -> list[Sentence]:
    metric, by = verdict.metric, verdict.test.data.by
    flag = "--group" if by is By.GROUPS else "--time"
    sentences = [Sentence(f"Held out {held_out(verdict.test)} ({flag} none turns that off).")]
    if random_score is not None and verdict.score is not None:
        claim = f"A random split would have claimed {metric.title} {metric.text(random_score)}"
        gain = metric.merit(random_score - verdict.score)
        flatters = gain > _SLIGHT * (metric.best or verdict.score)
        reason = _WHY_RANDOM_FLATTERS[by] if flatters else "so here it would hardly have flattered"
        sentences.append(Sentence(f"{claim} from the same inputs, {reason}."))
    return sentences


def on_doubtful_split(test: Scores) -> list[Sentence]:
    """A table's own split may part a subject's rows. Any but a random one may miss a class."""
    data, doubts = test.data, []
    if data.grouping and (shared := data.groups_on_both_sides):
        groups = f"{count(shared, 'group')} in {shortened(data.grouping.column)}"
        doubts.append(f"Training and test rows share {groups}, so this is no score for new ones.")
    if data.classes and data.grouping:
        for side, labels in (("test", test.true), ("training", data.labels[data.training_rows])):
            if absent := np.setdiff1d(data.labels, labels).astype(int).tolist():
                names = listing(shortened(data.classes[number]) for number in absent)
                doubts.append(f"No {side} row has the class {names}.")
    return [Sentence(doubt, is_warning=True) for doubt in doubts]


def on_guessing(verdict: Verdict, learner: str) -> Sentence:
    """The `learner` is a noun, such as "network"."""
    data = verdict.test.data
    if verdict.beats_guessing:
        return Sentence(f"The {learner} is better than guessing on the same rows.")
    if verdict.leads:
        units = count(verdict.units, f"test {_UNITS[data.by]}")
        units += " of time" if data.by is By.TIME else ""
        doubt = f"on {units}, its lead could be chance"
        return Sentence(f"The {learner} may be no better than guessing: {doubt}.", True)
    opening = f"By {verdict.metric.title}, the" if data.classes else "The"
    return Sentence(f"{opening} {learner} is no better than guessing.", True)


def on_suspicion(verdict: Verdict, importance: Importance | None) -> Sentence:
    """`importance` is needed only if no columns give the label away outright."""
    found = giveaways(verdict.test.data)
    if importance is None:
        columns, finding = list(found.columns), str(found)
    else:
        shares = zip(importance.rises, importance.shares, strict=True)
        columns = [name for name, share in shares if share > 0.25][:3] or list(importance.rises)[:1]
        finding = f"it rests most on {listing(map(shortened, columns), 'and')}"
    question = f"Would {'it' if len(columns) == 1 else 'they'} be known for a new row?"
    return Sentence(f"A score this high is a question: {finding}. {question}", True)


def on_rare_class(verdict: Verdict) -> Sentence:
    test, data = verdict.test, verdict.test.data
    commonest = int(class_shares(data).argmax())
    name, share = shortened(data.classes[commonest]), percent(class_shares(data)[commonest])
    return Sentence(
        f"The class {name} has {share} of the training rows, "
        f"so accuracy ({test.text(ACCURACY)}) says little."
    )


def on_threshold(test: Scores, suggested: float | None) -> list[Sentence]:
    """Give recall and precision now, and at a threshold that the test rows had no part in."""

    def at(threshold: float) -> str:
        recall, precision, _ = (float(own[0]) for own in trade(test.answers, np.array([threshold])))
        if np.isnan(precision):
            return (
                f"recall is {ACCURACY.text(recall)}, with no precision, as it is never the answer"
            )
        return f"recall is {ACCURACY.text(recall)} and precision {ACCURACY.text(precision)}"

    now, name = test.predictor.threshold, shortened(test.data.classes[test.answers.positive])
    sentences = [Sentence(f"For the class {name} at threshold {now:g}, {at(now)}.")]
    if suggested is not None and suggested != now:
        chosen = f"Try --threshold {suggested:g}, chosen on folds of the training rows"
        sentences.append(Sentence(f"{chosen}: then {at(suggested)}."))
    return sentences


def on_never_predicted(verdict: Verdict) -> Sentence:
    classes, missed = verdict.test.data.classes, verdict.never_predicted
    names = listing(shortened(classes[index]) for index in missed)
    has_both = len(classes) == 2 and class_shares(verdict.test.data).all()
    # A threshold helps only if the rows are ranked well.
    could_help = has_both and (AUC.of(verdict.test.answers) or 0) > _RANKS_WELL
    advice = f"; try a {'lower' if missed[0] else 'higher'} threshold" if could_help else ""
    noun = "class" if len(missed) == 1 else "classes"
    return Sentence(f"On the test rows, it never predicts the {noun} {names}{advice}.", True)
