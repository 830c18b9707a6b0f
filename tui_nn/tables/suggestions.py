"""How well columns predict one another: which label to suggest, and which input gives it away."""

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data import names
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import Input
from tui_nn.tables.fields import Field, is_called_label, survey
from tui_nn.tables.finding import find_several
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.table import Table

SAMPLE, MOST_PREDICTORS = 1000, 200  # rows, and columns
FEWEST_ROWS = 30  # with fewer, a column may fit the label by chance
NEARLY_ALL = 0.995


def label_choices(table: Table, options: ReadOptions) -> list[str]:
    """List the columns that can be the label, with those first that custom and the data favour."""
    taken = find_several(table, options.inputs) + find_several(table, options.ignore)
    taken += [
        f
        for f in survey(table).fields
        if names.key(f.name) in map(names.key, filter(None, (options.x, options.y)))
    ]
    inputs = [field for field in survey(table).fields if not (field.flaw or field.is_split)]
    labels = [f for f in survey(table).fields if f.is_data and inputs not in ([], [f])]
    labels = [field for field in labels if field not in taken] or labels
    varied = [field for field in labels if not field.counts_up] or labels

    def likelihood(field: Field) -> float:
        is_telling = names.stem(field.name) in names.VALUE or names.suggests_amount(field.name)
        custom = 2 * is_called_label(field.column) + 0.55 * is_telling
        custom += 0.4 if field is varied[-1] else 0.2 * (field is varied[0] and field.is_classes)
        if not custom:
            return -1 + field.is_classes / 2
        return custom + 0.1 * (field.kinds == 2) + _predictability(field, inputs)

    return [field.name for field in sorted(labels, key=likelihood)][::-1]  # in a tie, the later


def _predictability(label: Field, inputs: list[Field]) -> float:
    """Return the R² of a ridge regression from the other columns, on rows that it has not seen."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(label.column.values)))
    rows = rows[:SAMPLE]
    others = [f for f in inputs if f is not label and not f.counts_up][:MOST_PREDICTORS]
    if len(rows) < FEWEST_ROWS or not others:
        return 0.0
    given = np.hstack([_standardized(field, field.column.values[rows]) for field in others])
    given = given[:, : 2 * MOST_PREDICTORS]
    wanted, half = _standardized(label, label.column.values[rows]), 2 * len(rows) // 3
    known = given[:half]
    ridge = known.T @ known + 10 * np.eye(known.shape[1])
    errors = given[half:] @ np.linalg.solve(ridge, known.T @ wanted[:half]) - wanted[half:]
    return max(1 - float(np.square(errors).sum() / (np.square(wanted[half:]).sum() or 1)), 0.0)


def _standardized(field: Field, values: Floats) -> Floats:
    words = None if field.is_numeric else tuple(map(str, field.column.levels))
    numbers = Input(field.name, words).fitted(values, is_one_hot=True).encoded(values)
    numbers = numbers - numbers.mean(axis=0)
    return numbers if words else np.asarray(numbers / (numbers.std() or 1))


def giveaways(data: Dataset) -> list[str]:
    """Name the inputs that each tell the training points' labels by themselves."""
    rows = np.random.default_rng(0).permutation(data.training_rows)[: 2 * SAMPLE]
    if len(rows) < FEWEST_ROWS or len(data.inputs.columns) < 3 or data.inputs.projection:
        return []
    labels = data.labels[rows]
    return [
        column.name
        for column, values in zip(data.inputs.columns, data.table_values[rows].T, strict=True)
        if _tells(np.nan_to_num(values, nan=-1e200), labels, data, bool(column.words))
    ]


def _tells(values: Floats, labels: Floats, data: Dataset, are_words: bool) -> bool:
    """A value's giveaway keeps its order. A class's sorts the points into runs of one class."""
    if data.is_regression:
        ranks = np.array(
            [np.searchsorted(np.sort(numbers), numbers) for numbers in (values, labels)]
        )
        varies = not are_words and bool(np.ptp(ranks, axis=1).all())
        return varies and bool(np.abs(np.corrcoef(ranks)).min() > 0.9995)
    groups = np.unique(values, return_inverse=True)[1]
    counts = np.zeros((groups.max() + 1, len(data.classes)))
    np.add.at(counts, (groups, labels.astype(np.int64)), 1)
    runs = len(counts) if are_words else 1 + np.count_nonzero(np.diff(counts.argmax(axis=1)))
    guessing = counts.sum(axis=0).max()
    is_pure = counts.max(axis=1).sum() - guessing >= NEARLY_ALL * (len(labels) - guessing)
    return bool(is_pure and runs <= (len(labels) / 5 if are_words else len(data.classes)))
