"""Finding a run's own rows in a table, by what they hold, to say which were held out."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.dataset import MAX_MAGNITUDE, Dataset
from tui_nn.tables.encoding import row_names
from tui_nn.tables.new_rows import read_labels
from tui_nn.tables.options import EVERY_LINE
from tui_nn.tables.roles.flaws import names_rows, usual_roles
from tui_nn.tables.roles.own_split import TEST, TRAIN
from tui_nn.tables.table import Layout
from tui_nn.tables.types.kinds import read_types

EITHER = "either"  # for a row that is just like some on each side


def sides_of(data: Dataset, table: Layout, values: Floats) -> list[str]:
    """Say train, test, either or nothing for each row of a table, whose inputs are these `values`.

    A row is the run's if it has the same inputs, and the same label and id if the table has those.
    Rows that are alike in all of that go by their lines, provided that none of the run's has moved.
    """
    sides = [TEST if is_test else TRAIN for is_test in data.test.tolist()]
    own, theirs = _contents(data, table, values)
    if (ids := _ids(data, table)) is not None:
        own_named = list(zip(own, map(data.id_of, range(len(data))), strict=True))
        theirs_named = list(zip(theirs, ids, strict=True))
        is_renumbered = Counter(own) <= Counter(theirs) and not set(own_named) <= set(theirs_named)
        if not is_renumbered:
            own, theirs = own_named, theirs_named
    if data.lines is not None and data.lines.any():
        on_line = dict(zip(table.lines.tolist(), theirs, strict=True))
        lines = data.lines.tolist()
        if all(on_line.get(line) == row for line, row in zip(lines, own, strict=True) if line):
            own, theirs = lines, table.lines.tolist()
    side_of: dict[Hashable, str] = {}
    for row, side in zip(own, sides, strict=True):
        side_of[row] = side if side_of.get(row, side) == side else EITHER
    return [side_of.get(row, "") for row in theirs]


def _contents(
    data: Dataset, table: Layout, values: Floats
) -> tuple[Sequence[Hashable], Sequence[Hashable]]:
    """Give the run's rows and the table's, in a form in which equal ones compare as equal."""
    own = data.table_values
    if data.inputs.projection:  # the run keeps only components, whose last digits may vary
        own, values = own.round(8), data.inputs.as_rows(values).round(8)
    if (labels := read_labels(table, data)) is not None:
        own, values = np.column_stack([own, data.labels]), np.column_stack([values, labels])
    ours, theirs = (np.nan_to_num(rows, nan=-MAX_MAGNITUDE) + 0.0 for rows in (own, values))
    return [row.tobytes() for row in ours], [row.tobytes() for row in theirs]


def _ids(data: Dataset, table: Layout) -> list[str] | None:
    """Of the columns that could name the rows, take the one that has most of the run's names."""
    if data.ids is None:
        return None
    taken, known = {*data.inputs.names, data.label}, set(data.ids)
    candidates = []
    for column, rule in usual_roles(read_types(table, EVERY_LINE)).items():
        cells = row_names(column)
        are_known = len(known.intersection(cells)) == len(cells)  # too few may not look like ids
        if column.name not in taken and (are_known or names_rows(column, rule)):
            candidates.append(cells)
    return max(candidates, key=lambda cells: len(known.intersection(cells)), default=None)
