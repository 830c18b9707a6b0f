"""What to offer someone who has to choose columns: the likeliest label, and its best inputs."""

from collections import Counter
from itertools import combinations

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints
from tui_nn.data import names
from tui_nn.data.splits import USUAL_TEST_FRACTION, Split, choose_test_rows, find_originals
from tui_nn.tables.fields import Field, is_called_label, survey
from tui_nn.tables.own_split import read_split
from tui_nn.tables.table import Table
from tui_nn.tables.values import as_classes, as_numbers

_SHORTLIST = 12  # inputs that are tried in pairs
_NEIGHBOURS = 7


def label_choices(table: Table, given: Field | None = None) -> list[str]:
    """List the columns that can be the label: any that the user gave, and then the likeliest."""
    fields, inputs = _usable(table), input_choices(table)

    has_amount = len(fields) == 3 and any(names.suggests_amount(field.name) for field in fields)

    def likelihood(field: Field) -> tuple[bool, ...]:
        is_last = field is fields[-1]
        return (
            is_called_label(field.column),
            not field.counts_up,
            is_last
            and field.is_classes
            and field.kinds == 2
            and (field.is_numeric or not has_amount),
            names.stem(field.name) in names.VALUE and field.name.lower() not in ("y", "z"),
            names.suggests_amount(field.name),
            is_last and field.is_classes,
            field is fields[0] and field.is_classes,
            is_last,
            field.is_classes,
        )

    labels = sorted(fields, key=likelihood)[::-1]  # in a tie, the later column is likelier
    labels = list(dict.fromkeys([given, *labels])) if given else labels
    return [field.name for field in labels if inputs not in ([], [field.name])]


def input_choices(table: Table) -> list[str]:
    """List the columns that can be an input, in the table's order."""
    return [field.name for field in _usable(table) if field.can_be_input]


def best_pair(
    table: Table, label: str, split: Split, regression: bool | None = None
) -> tuple[str, str | None]:
    """Find the two inputs from which nearest neighbours best predict the label.

    Only the rows that a run on those two would train on have a say.
    """
    target = next(field for field in survey(table).fields if field.name == label)
    inputs = [field for field in _usable(table) if field.can_be_input and field is not target]
    if len(inputs) > 2:
        inputs = _comparable(inputs, target)
    if len(inputs) <= 2:
        return inputs[0].name, inputs[1].name if len(inputs) == 2 else None

    is_values = target.is_numeric and (not target.is_classes if regression is None else regression)
    labels = target.column.values if is_values else as_classes(target.column).places
    used = ~np.isnan(labels) & ~np.isnan(inputs[0].column.values)
    labels, given = labels[used], np.column_stack([_numbers(field)[used] for field in inputs])

    def test_rows(columns: Floats) -> Bools:
        marks = next((f for f in survey(table).fields if f.is_split and f is not target), None)
        if marks and split.fraction is None:
            return read_split(table, marks.column, used).test
        originals = find_originals(columns, labels if is_values else None)
        fraction = USUAL_TEST_FRACTION if split.fraction is None else split.fraction
        return choose_test_rows(
            0 * labels if is_values else labels, originals, fraction, split.seed
        )

    rows = np.random.default_rng(0).permutation(np.flatnonzero(~test_rows(given)))
    rows = rows[: min(300, 100_000 // len(inputs))]
    while len(rows) >= 3:
        x, y = _best_on(rows, given, labels, inputs, is_values)
        # Rows that are equal in just these two columns are copies too, and so move the split.
        if not (is_test := test_rows(given[:, [x, y]])[rows]).any():
            return inputs[x].name, inputs[y].name
        rows = rows[~is_test]
    return inputs[0].name, inputs[1].name


def _usable(table: Table) -> list[Field]:
    return [field for field in survey(table).fields if field.is_data and field.is_readable]


def _comparable(inputs: list[Field], target: Field) -> list[Field]:
    """Keep inputs that have their gaps in the same rows, so that every pair has the same split."""
    # Row numbers give the label away in a sorted file, and a sparse column loses most rows.
    sound = [f for f in inputs if not f.counts_up and 2 * f.filled >= target.filled]
    inputs = sound if len(sound) >= 2 else inputs
    is_labelled = ~np.isnan(target.column.values)
    gaps = {field: np.isnan(field.column.values[is_labelled]).tobytes() for field in inputs}
    commonest, count = Counter(gaps.values()).most_common(1)[0]
    if count >= 2:
        return [field for field in inputs if gaps[field] == commonest]
    return sorted(inputs, key=lambda field: -field.filled)[:2]


def _numbers(field: Field) -> Floats:
    if field.is_numeric or field.spells_numbers:
        return as_numbers(field.column).values
    return as_classes(field.column).places


def _best_on(
    rows: Ints, given: Floats, labels: Floats, inputs: list[Field], is_values: bool
) -> tuple[int, int]:
    wanted = labels[rows, None]  # (rows, 1), or one column for each class
    if not is_values:
        wanted = (wanted == np.unique(wanted)).astype(float)
    scores = np.array([(c - c.mean()) / (c.std() or 1.0) for c in given[rows].T])

    correlation = np.square(scores @ (wanted - wanted.mean(axis=0))).sum(axis=1)
    shortlist = sorted(np.argsort(-correlation, kind="stable")[:_SHORTLIST].tolist())
    gaps = {at: np.square(scores[at, :, None] - scores[at]) for at in shortlist}

    def cost(pair: tuple[int, int]) -> float:
        # Two words make a poorer picture than numbers do, so they have to win clearly.
        handicap = 1.0 if all(inputs[at].is_numeric for at in pair) else 1.15
        return handicap * _error(gaps[pair[0]] + gaps[pair[1]], wanted)

    return min(combinations(shortlist, 2), key=cost)


def _error(distances: Floats, wanted: Floats) -> float:
    """Return the squared error of giving each point the mean of its neighbours."""
    np.fill_diagonal(distances, np.inf)
    count = min(_NEIGHBOURS, max(len(wanted) // 5, 1))
    reach = np.partition(distances, count - 1, axis=1)[:, count - 1, None]
    near = distances <= reach
    return float(np.square(near @ wanted / near.sum(axis=1, keepdims=True) - wanted).sum())
