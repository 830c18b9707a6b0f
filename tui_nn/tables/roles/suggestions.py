"""Which label to suggest, by custom and by how well the other columns predict it."""

from collections.abc import Sequence

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data import names
from tui_nn.data.inputs import Input
from tui_nn.tables.roles.flaws import Role, holds_classes, is_called_label, usual_roles
from tui_nn.tables.table import Column, Rule, Table

SAMPLE, MOST_PREDICTORS = 1000, 200  # rows, and columns
FEWEST_ROWS = 30  # with fewer, a column may fit the label by chance


def may_be_label(column: Column, rule: Rule[Role]) -> bool:
    """Say whether it holds varying numbers or classes, and has no other job."""
    varies = column.kinds > 1 or bool(column.faults)
    is_free = rule.outcome not in (Role.ID, Role.SPLIT)
    return varies and is_free and (column.is_numeric or holds_classes(column))


def label_choices(table: Table, taken: Sequence[Column] = ()) -> list[Column]:
    """List the columns that can be the label, with those first that custom and the data favour."""
    roles = usual_roles(table)
    inputs = [column for column in roles if roles[column].outcome is Role.INPUT]
    labels = [c for c in roles if may_be_label(c, roles[c]) and inputs not in ([], [c])]
    labels = [column for column in labels if column not in taken] or labels
    varied = [column for column in labels if not column.counts_up] or labels

    def likelihood(column: Column) -> float:
        is_telling = names.stem(column.name) in names.VALUE or names.suggests_amount(column.name)
        is_classes = holds_classes(column)
        custom = 0.0
        if is_called_label(column):
            custom += 2
        if is_telling:
            custom += 0.55
        if column is varied[-1]:
            custom += 0.4
        elif column is varied[0] and is_classes:
            custom += 0.2
        if not custom:
            return -0.5 if is_classes else -1
        if column.kinds == 2:
            custom += 0.1
        return custom + predictability(column, inputs)

    return sorted(labels, key=likelihood)[::-1]  # in a tie, the later comes first


def predictability(label: Column, inputs: Sequence[Column]) -> float:
    """Return the R² of a ridge regression from the other columns, on rows that it has not seen."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(label.values)))[:SAMPLE]
    others = [c for c in inputs if c is not label and not c.counts_up][:MOST_PREDICTORS]
    if len(rows) < FEWEST_ROWS or not others:
        return 0.0
    given = np.hstack([_standardized(column, rows) for column in others])[:, : 2 * MOST_PREDICTORS]
    wanted, half = _standardized(label, rows), 2 * len(rows) // 3
    known = given[:half]
    ridge = known.T @ known + 10 * np.eye(known.shape[1])
    errors = given[half:] @ np.linalg.solve(ridge, known.T @ wanted[:half]) - wanted[half:]
    return max(1 - float(np.square(errors).sum() / (np.square(wanted[half:]).sum() or 1)), 0.0)


def _standardized(column: Column, rows: Ints) -> Floats:
    words = column.categories.names if column.has_words and column.categories else None
    values = column.values[rows]
    numbers = Input(column.name, words).fitted(values, is_one_hot=True).encoded(values)
    numbers = numbers - numbers.mean(axis=0)
    return numbers if words else np.asarray(numbers / (numbers.std() or 1))
