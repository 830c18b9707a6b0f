"""A table with a run's answers beside its rows, as CSV."""

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data import names
from tui_nn.features.exports.held_out import EITHER, sides_of
from tui_nn.tables.cells import MISSING, UNSAVED, TextCells, to_name
from tui_nn.tables.new_rows import NewRows, find_inputs, notes_on, read_new_rows
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.printing import on_passed_over
from tui_nn.tables.spellings import is_gap
from tui_nn.tables.table import EMPTY_ROW, Layout, RawColumn, find_columns
from tui_nn.tables.writing import csv_lines, csv_text, number_fields, text_fields
from tui_nn.text import count
from tui_nn.training.model import Model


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
        sides = sides_of(data, table, new.values)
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
    return "" if cell == UNSAVED else cell if is_gap(cell[1:], MISSING) else to_name(cell)


def _answers(model: Model, rows: Floats) -> list[list[str]]:
    """Give the column of predictions, and then a column of probabilities for each class."""
    if model.data.is_regression:
        return [number_fields(model.predict(rows))]
    outputs, readout = model.outputs(rows), model.loss.readout
    classes = np.array(text_fields(list(model.data.classes)), object)
    winners = classes[readout.decide_at(outputs, model.threshold).astype(np.int64)].tolist()
    return [winners, *map(number_fields, readout.probabilities(outputs))]
