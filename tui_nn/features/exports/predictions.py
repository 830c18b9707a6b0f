"""A table with a run's answers beside its rows, and which of those it held out, as CSV."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data import names
from tui_nn.data.dataset import MAX_MAGNITUDE, Dataset
from tui_nn.tables.cells import MISSING, UNSAVED, TextCells, to_name
from tui_nn.tables.encoding import row_names
from tui_nn.tables.new_rows import NewRows, find_inputs, notes_on, read_labels, read_new_rows
from tui_nn.tables.options import EVERY_LINE, ReadOptions
from tui_nn.tables.printing import on_passed_over
from tui_nn.tables.roles.rules import names_rows, usual_roles
from tui_nn.tables.roles.splitting import TEST, TRAIN
from tui_nn.tables.spellings import is_gap
from tui_nn.tables.table import EMPTY_ROW, Layout, RawColumn, find_columns
from tui_nn.tables.types.kinds import read_types
from tui_nn.tables.writing import csv_lines, csv_text, number_fields, text_fields
from tui_nn.text import count
from tui_nn.training.model import Model

EITHER = "either"  # for a row that is just like some on each side


def predictions_csv(
    model: Model,
    table: Layout,
    options: ReadOptions,
    mark_test: bool = False,
    keep: str | None = None,
) -> tuple[str, list[str]]:
    """Return the text, and what the user should know of it. `keep` lists the columns to show."""
    data, inputs = model.data, model.data.inputs
    kept = table.columns if keep is None else find_columns(table, keep)
    found = find_inputs(table, inputs, data.label, options)
    new = read_new_rows(table, found, inputs, options)
    remarks = [remark for remark in (*table.remarks, *on_passed_over(table)) if remark.brief]
    notes = [f"{table.name}: {r.text} ({r.remedy})." for r in remarks]
    given, added = list(map(_fields, kept)), []
    if mark_test:
        sides = _sides_of(data, table, new.values)
        given.append(["" if side == EITHER else side for side in sides])
        added.append(names.SPLIT)
        notes += _on_unmarked(sides)
    if keep is None and len(places := _places_of_empty_rows(table)):
        values = np.insert(new.values, places, np.nan, axis=0)
        new = NewRows(values, new.gaps or "an empty row")
        given = [np.insert(np.array(fields, object), places, "").tolist() for fields in given]

    is_answered = inputs.fills_gaps | ~np.isnan(new.values).any(axis=1)
    answers = _answers(model, inputs.as_rows(new.values[is_answered]))
    if not is_answered.all():
        padded = np.full((len(answers), len(new.values)), "", object)
        padded[:, is_answered] = np.array(answers, object)
        answers = padded.tolist()
    if keep is None:
        added += ["prediction", *(f"p({name})" for name in data.classes)]
    else:
        added, answers = [*added, data.label], answers[:1]
    header = _header([column.name for column in kept], added)
    return csv_text([header]) + csv_lines([*given, *answers]), notes + notes_on(data, new)


def _places_of_empty_rows(table: Layout) -> Ints:
    """An empty row inside the table keeps its place, so that answers line up with their rows."""
    empty = [line for line, why in table.passed_over.items() if why == EMPTY_ROW]
    places = np.searchsorted(table.lines, sorted(empty))
    return places[(places > 0) & (places < len(table))]


def _header(given: list[str], added: list[str]) -> list[str]:
    """A new column gives way to any of the file's own that has its name."""
    header, taken = list(given), set(map(names.key, given))
    for name in added:
        while names.key(name) in taken:
            name += " (run)"
        header.append(name)
        taken.add(names.key(name))
    return header


def _fields(column: RawColumn) -> list[str]:
    cells = column.cells.tolist()
    if not isinstance(column.cells, TextCells):
        cells = ["" if is_gap(cell, ()) else to_name(cell) for cell in cells]
    return text_fields(cells, _as_given)


def _on_unmarked(sides: list[str]) -> list[str]:
    causes = {"": "that the run does not have", EITHER: "just like both training and test rows"}
    return [
        f"The split is empty for {count(sides.count(side), 'row')} {cause}."
        for side, cause in causes.items()
        if side in sides
    ]


def _as_given(cell: str) -> str:
    """An apostrophe before a marker such as NA stays, or the word would read back as a gap."""
    if cell == UNSAVED:
        return ""
    return cell if is_gap(cell[1:], MISSING) else to_name(cell)


def _answers(model: Model, rows: Floats) -> list[list[str]]:
    """Give the column of predictions, and then a column of probabilities for each class."""
    if model.data.is_regression:
        return [number_fields(model.predict(rows))]
    outputs, readout = model.outputs(rows), model.loss.readout
    classes = np.array(text_fields(list(model.data.classes)), object)
    winners = classes[readout.decide_at(outputs, model.threshold).astype(np.int64)].tolist()
    return [winners, *map(number_fields, readout.probabilities(outputs))]


def _sides_of(data: Dataset, table: Layout, values: Floats) -> list[str]:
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
            known = set(lines)  # a row that the user drew has no line, so it goes by its contents
            own = [line or row for line, row in zip(lines, own, strict=True)]
            theirs = [line if line in known else row for line, row in on_line.items()]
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
