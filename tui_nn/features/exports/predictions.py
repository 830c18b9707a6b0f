"""A table with a run's answers beside its rows, as CSV."""

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import OTHER, Inputs
from tui_nn.data.names import SPLIT
from tui_nn.features.exports.held_out import EITHER, sides_of
from tui_nn.tables.input_values import read_inputs
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.spellings import UNSAVED, to_name
from tui_nn.tables.table import Table
from tui_nn.tables.writing import csv_lines, csv_text, number_fields, text_fields
from tui_nn.text import count, listing
from tui_nn.training.model import CLIP, Model


def predictions_csv(
    model: Model, table: Table, options: ReadOptions, mark_test: bool = False
) -> tuple[str, list[str]]:
    """Return the text, and what the user should know of it."""
    data, inputs = model.data, model.data.inputs
    values, markers = read_inputs(table, inputs, data.label, options)
    given = [text_fields(column.cells.tolist(), _as_given) for column in table.columns]
    sides = sides_of(data, table, values) if mark_test else []
    if mark_test:
        given.append(["" if side == EITHER else side for side in sides])
    # An empty row inside the table keeps its place, so that answers line up with their rows.
    if empty := [line for line in table.empty_lines if table.lines[0] < line < table.lines[-1]]:
        places = np.searchsorted(table.lines, empty)
        values = np.insert(values, places, np.nan, axis=0)
        given = [np.insert(np.array(fields, object), places, "").tolist() for fields in given]

    is_answered = inputs.fills_gaps | ~np.isnan(values).any(axis=1)
    rows = inputs.as_rows(values[is_answered])
    answers = _answers(model, rows)
    notes = [f"{table.name}: {note}." for note in table.notes] + _far_values(model.data, rows)
    if unanswered := int((~is_answered).sum()):
        padded = np.full((len(answers), len(values)), "", object)
        padded[:, is_answered] = np.array(answers, object)
        answers = padded.tolist()
        cause = markers or "a missing value"
        notes.append(f"No prediction for {count(unanswered, 'row')} with {cause}.")
    elif markers:
        notes.append(f"Filled the gaps, {markers}.")
    header = [column.heading or column.name for column in table.columns]
    if mark_test:
        header.append(f"{SPLIT} (run)" if SPLIT in header else SPLIT)
        notes += _on_unmarked(sides)
    header += ["prediction", *(f"p({name})" for name in data.classes)]
    return csv_text([header]) + csv_lines([*given, *answers]), notes + _new_words(inputs, values)


def _on_unmarked(sides: list[str]) -> list[str]:
    causes = {"": "that the run does not have", EITHER: "just like both training and test rows"}
    return [
        f"The split is empty for {count(sides.count(side), 'row')} {cause}."
        for side, cause in causes.items()
        if side in sides
    ]


def _as_given(cell: str) -> str:
    return "" if cell == UNSAVED else to_name(cell)


def _answers(model: Model, rows: Floats) -> list[list[str]]:
    """Give the column of predictions, and then a column of probabilities for each class."""
    if model.data.is_regression:
        return [number_fields(model.predict(rows))]
    outputs, readout = model.outputs(rows), model.loss.readout
    names = np.array(text_fields(list(model.data.classes)), object)
    winners = names[readout.decide_at(outputs, model.threshold).astype(np.int64)].tolist()
    return [winners, *map(number_fields, readout.probabilities(outputs))]


def _far_values(data: Dataset, rows: Floats) -> list[str]:
    """A year of 1980, where training had 70 to 82, gets an answer that means nothing."""
    names = [
        name
        for name, own, (low, high, mean, deviation) in zip(
            data.inputs.encoded_names, rows.T, data.spreads, strict=False
        )
        if (((own < low) | (own > high)) & (np.abs(own - mean) > CLIP * deviation)).any()
    ]
    if not names:
        return []
    where = "" if data.inputs.projection else f" under {listing(names, 'and')}"
    return [f"Some values{where} lie far outside the training rows', so doubt those answers."]


def _new_words(inputs: Inputs, values: Floats) -> list[str]:
    pairs = zip(inputs.columns, values.T, strict=True)
    names = [column.name for column, own in pairs if column.slots and OTHER in own]
    return [f"Some words under {listing(names, 'and')} are new to the network."] if names else []
