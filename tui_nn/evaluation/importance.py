"""Which columns matter, and which way each moves the answer.

A column matters by how much worse the test rows are predicted once it is shuffled. For classes,
worse means a higher log loss: accuracy would show nothing where the commonest class always wins.
For values, it means a higher RMSE, in the label's own units.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints, finite
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import Input, Inputs
from tui_nn.data.planes import Predictor
from tui_nn.engines.vectorised import quick_outputs
from tui_nn.evaluation.scores import positive_class
from tui_nn.nn.metrics import LOG_LOSS, RMSE, Answers
from tui_nn.text import amount, percent, shortened
from tui_nn.training.model import Model, as_network

SHARED_CREDIT = (
    "Columns that say the same thing share the credit, so each may seem to matter little."
)
REPEATS = 5
_ROUNDING = 1e-9  # a change below this share of the error is no change
BUDGET = 10_000_000_000  # multiplications: about a second
FEWEST_ROWS, MOST_ROWS = 100, 10_000

# Given a column's span and an order of the rows, it predicts them with that column in that order.
Shuffler = Callable[[slice, Ints], Floats]
ROWS, STEPS, MOST_WORDS = 300, 9, 8
_SLIGHT = 0.2  # of the whole movement; less than this in one direction is not worth a word


class Importance(NamedTuple):
    """The rise in error for each column, the largest first."""

    rises: dict[str, float]
    measure: str
    rows: int  # how many of the test rows were used

    @property
    def shares(self) -> list[float]:
        """Each rise as a share of the largest, for a bar. A fall is chance, and gets none."""
        largest = max(self.rises.values())
        return [rise / largest if rise > 0 else 0 for rise in self.rises.values()]


def importance(predictor: Predictor, unprojected: Floats | None = None) -> Importance:
    """`unprojected` holds the table's own columns, if the rows are their principal components."""
    data, random = predictor.data, np.random.default_rng(0)
    columns = data.inputs
    if columns.projection and unprojected is None:
        columns = Inputs.named(*data.columns)
    rows = np.flatnonzero(data.test)
    network = None if data.inputs.takes_features else as_network(predictor)
    row_cost = predictor.row_cost or 200 * data.width
    if network is not None:  # its first layer is not repeated
        row_cost -= network.network.sizes[0] * network.network.sizes[1]
    affordable = BUDGET // (len(columns.columns) * REPEATS * row_cost)
    if len(rows) > (most := min(max(affordable, FEWEST_ROWS), MOST_ROWS)):
        rows = random.choice(rows, most, replace=False)
    orders = [random.permutation(len(rows)) for _ in range(REPEATS)]

    if network is not None:
        shuffled = _network_shuffler(network, data.rows[rows])
    elif unprojected is not None:
        shuffled = _shuffler(predictor, unprojected[rows], columns.as_rows)
    else:
        shuffled = _shuffler(predictor, data.rows[rows], lambda rows: rows)

    def error(span: slice, order: Ints) -> float:
        answers, true = shuffled(span, order), data.labels[rows]
        if data.classes:
            return LOG_LOSS.of(Answers(true, answers.argmax(axis=0) * 1.0, answers)) or 0
        return RMSE.of(Answers(true, finite(answers), np.zeros((0, len(true))))) or 0

    with np.errstate(all="ignore"):
        before = error(slice(0), orders[0])
        rises = {
            name: float(np.mean([error(span, order) - before for order in orders]))
            for name, span in zip(columns.names, columns.spans, strict=True)
        }
    rises = {name: rise if abs(rise) > _ROUNDING * before else 0.0 for name, rise in rises.items()}
    ranked = dict(sorted(rises.items(), key=lambda pair: -pair[1]))
    return Importance(ranked, measure_for(data), len(rows))


def measure_for(data: Dataset) -> str:
    return "rise in log loss" if data.classes else "rise in RMSE"


def _shuffler(
    predictor: Predictor, values: Floats, as_rows: Callable[[Floats], Floats]
) -> Shuffler:
    answer = predictor.probabilities if predictor.data.classes else predictor.predict

    def shuffled(span: slice, order: Ints) -> Floats:
        changed = values.copy()
        changed[:, span] = values[order, span]
        return answer(as_rows(changed))

    return shuffled


def _network_shuffler(model: Model, rows: Floats) -> Shuffler:
    """Do the same without repeating the first layer, whose sums move only by one column's share."""
    inputs, first = model.inputs(rows).T.copy(), model.network.layers(model.parameters)[0]
    sums = first[:, :-1] @ inputs + first[:, -1:]  # (units, rows)
    rest = replace(model.network, sizes=model.network.sizes[1:])

    def shuffled(span: slice, order: Ints) -> Floats:
        moved = np.flatnonzero(np.isin(model.first_layer.origins, range(model.data.width)[span]))
        z = np.dot(first[:, moved], inputs[moved].take(order, axis=1) - inputs[moved])
        z += sums
        if model.settings.hidden:
            z = quick_outputs(rest, model.parameters[first.size :], model.activation.value(z).T)
        z = finite(z)
        return model.loss.readout.probabilities(z) if model.data.classes else model.answers(z)

    return shuffled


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
