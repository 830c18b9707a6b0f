"""Which way a column moves the answer: give every row one value of it, and average the answers."""

from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.inputs import Input
from tui_nn.data.planes import Predictor
from tui_nn.evaluation.scores import positive_class
from tui_nn.text import amount, percent, shortened

ROWS, STEPS, MOST_WORDS = 300, 9, 8
_SLIGHT = 0.2  # of the whole movement; less than this in one direction is not worth a word


class ColumnEffect(NamedTuple):
    """The mean answer at each of some values of one column, which is its partial dependence."""

    column: Input
    values: Floats
    answers: Floats
    subject: str  # what the answers are: the label, or a class's probability
    is_probability: bool

    @property
    def in_words(self) -> str:
        write, answers = percent if self.is_probability else amount, self.answers
        lowest, highest = int(answers.argmin()), int(answers.argmax())
        if answers[lowest] == answers[highest]:
            return f"{self.subject} does not move"
        if self.column.words:
            ends = (f"{write(answers[at])} for {self._value(at)}" for at in (lowest, highest))
            return f"{self.subject} goes from {' to '.join(ends)}"
        steps = np.diff(answers)
        up, down = steps.clip(0).sum(), -steps.clip(max=0).sum()
        span = f"from {self._value(0)} to {self._value(-1)}"
        if min(up, down) > _SLIGHT * (up + down):
            way = "rises, then falls," if steps[steps != 0][0] > 0 else "falls, then rises,"
            reach = f"{write(answers[lowest])} to {write(answers[highest])}"
            return f"{span}, {self.subject} {way} within {reach}"
        way = "rises" if up > down else "falls"
        return f"{span}, {self.subject} {way} from {write(answers[0])} to {write(answers[-1])}"

    def _value(self, at: int) -> str:
        given = self.column.as_given(float(self.values[at]))
        return amount(given) if isinstance(given, float) else shortened(str(given), 20)


def effect_of(predictor: Predictor, name: str) -> ColumnEffect | None:
    """Numbers span the 5th to the 95th percentile. Of many classes, the most moved is shown."""
    data = predictor.data
    if data.inputs.projection:
        return None
    at = data.inputs.names.index(name)
    column, known = data.inputs.columns[at], data.table_values[data.training_rows, at]
    if not len(known := known[~np.isnan(known)]):
        return None
    if column.words:
        words, counts = np.unique(known, return_counts=True)
        values = np.sort(words[np.argsort(-counts, kind="stable")[:MOST_WORDS]])
    else:
        values = np.unique(np.quantile(known, np.linspace(0.05, 0.95, STEPS), method="nearest"))
        values = values if len(values) > 1 else np.array([known.min(), known.max()])
    rows = data.table_values[np.random.default_rng(0).permutation(data.training_rows)[:ROWS]]

    def mean_answers(value: float) -> Floats:
        rows[:, at] = value
        inputs = data.inputs.as_rows(rows)
        answers = (
            predictor.probabilities(inputs) if data.classes else predictor.predict(inputs)[None]
        )
        return np.asarray(answers.mean(axis=1))

    curves = np.array(list(map(mean_answers, values))).T  # (classes, values)
    if data.is_regression:
        return ColumnEffect(column, values, curves[0], shortened(data.label), False)
    shown = positive_class(data) if len(curves) == 2 else int(np.ptp(curves, axis=1).argmax())
    return ColumnEffect(column, values, curves[shown], f"p({shortened(data.classes[shown])})", True)
