"""Rows to predict from. Their types are not guessed: they are those that the run has saved."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data import names
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import CLIP, OTHER, Input, Inputs
from tui_nn.errors import UserError
from tui_nn.tables.cells import Cells, quoted
from tui_nn.tables.options import EVERY_LINE, NONE, ReadOptions, advice
from tui_nn.tables.roles.jobs import named_pair
from tui_nn.tables.roles.rules import Role, is_called_label, usual_roles
from tui_nn.tables.table import Column, Fault, Layout, RawColumn, by_name, listed
from tui_nn.tables.types import gaps
from tui_nn.tables.types.gaps import Markers
from tui_nn.tables.types.kinds import read_types
from tui_nn.tables.types.values import (
    Faults,
    decimal_mark,
    read_dates,
    read_numbers,
    read_values,
    refusal,
)
from tui_nn.text import count, listing


class NewRows(NamedTuple):
    """The values of a network's inputs."""

    values: Floats  # (rows, inputs), with NaN for a gap
    gaps: str  # what marked any gaps, and where


def read_new_rows(
    layout: Layout, columns: Sequence[RawColumn], inputs: Inputs, options: ReadOptions
) -> NewRows:
    """Read each of these columns as the input that it stands for."""
    markers = Markers.parse(options.missing).in_new_rows()
    has_commas = any(known.decimal == "," for known in inputs.columns)
    decimal = decimal_mark(layout, options.decimal, trained="," if has_commas else ".")
    values = []
    for column, known in zip(columns, inputs.columns, strict=True):
        own, faults = _read(column.cells, known, markers, decimal)
        if faults := (*column.faults, *faults):
            raise refusal(layout, column, faults[0], "leave it empty")
        values.append(own)
    described = gaps.described(zip(columns, map(np.isnan, values), strict=True))
    return NewRows(np.column_stack(values), described)


def _read(cells: Cells, known: Input, markers: Markers, decimal: str) -> tuple[Floats, Faults]:
    if known.is_number:
        codes = tuple({*known.codes, *markers.codes})
        return read_numbers(cells, replace(known, codes=codes), markers, decimal)[1:]
    values, faults = read_values(cells, known, markers)
    if not faults or known.date_format is None:
        return values, faults
    # A spreadsheet may have saved the dates in another format, which will do if it is plain.
    own, other_values, other_faults = read_dates(cells, known, markers)
    starts = {(own.date_format or "")[:3], known.date_format[:3]}
    if any(starts == {f"%d{mark}", f"%m{mark}"} for mark in "/-. "):
        problem = "has the day and month the other way round; write dates as 2024-12-31"
        return values, (Fault(faults[0].rows, problem, "swapped dates"),)
    return (values, faults) if other_faults else (other_values, ())


def notes_on(data: Dataset, new: NewRows) -> list[str]:
    """Say where an answer rests on a guess. The command and Python say the same."""
    inputs, notes = data.inputs, []
    has_gap = np.isnan(new.values).any(axis=1)
    if new.gaps and inputs.fills_gaps:
        notes.append(f"Filled the gaps, {new.gaps}.")
    elif new.gaps:
        notes.append(f"No prediction for {count(int(has_gap.sum()), 'row')} with {new.gaps}.")
    rows = inputs.as_rows(new.values[inputs.fills_gaps | ~has_gap])
    return notes + _far_values(data, rows) + _new_words(inputs, new.values)


def _far_values(data: Dataset, rows: Floats) -> list[str]:
    """A year of 1980, where training had 70 to 82, gets an answer that means nothing."""
    far = [
        name
        for name, own, (low, high, mean, deviation) in zip(
            data.inputs.encoded_names, rows.T, data.spreads, strict=False
        )
        if (((own < low) | (own > high)) & (np.abs(own - mean) > CLIP * deviation)).any()
    ]
    if not far:
        return []
    where = "" if data.inputs.projection else f" under {listing(far, 'and')}"
    return [f"Some values{where} lie far outside the training rows', so doubt those answers."]


def _new_words(inputs: Inputs, values: Floats) -> list[str]:
    pairs = zip(inputs.columns, values.T, strict=True)
    new = [column.name for column, own in pairs if column.slots and OTHER in own]
    return [f"Some words under {listing(new, 'and')} are new to the network."] if new else []


def read_labels(layout: Layout, data: Dataset) -> Floats | None:
    """Read any labels. With no header, the table must be as wide as it was in training."""
    column = by_name(layout.columns, data.label)
    if column is None or (
        column.heading is None and len(layout.columns) != data.inputs.table_width
    ):
        return None
    form = Input(data.label, data.classes or None, slots=())
    labels = _read(column.cells, form, Markers(), decimal_mark(layout, None, trained="."))[0]
    return None if np.isnan(labels).all() else labels


def typed_value(text: str, known: Input) -> float:
    """Read one value of an input, as a person types it. Nothing at all is a gap."""
    (value,), faults = _read(Cells([text]), known, Markers(), ".")
    may_be_gap = known.fill is not None or known.slots is not None
    if not faults and (may_be_gap or not np.isnan(value)):
        return float(value)
    if known.words:
        raise UserError(f"{known.name} is {listing(known.words)}.")
    other = "time, such as 14:30" if known.is_time else "date, such as 2024-12-31"
    raise UserError(f"{known.name} is a {'number' if known.is_number else other}.")


def find_inputs(
    layout: Layout, inputs: Inputs, label: str, options: ReadOptions
) -> list[RawColumn]:
    """Find a file's columns to predict from: by their names or, with no header, by their order."""
    known = [by_name(layout.columns, name) for name in inputs.names]
    has_header, is_chosen = layout.columns[0].heading is not None, options.x or options.y
    if has_header and all(known) and not is_chosen:
        return list(filter(None, known))
    is_as_trained = not has_header and len(layout.columns) == inputs.table_width
    if len(known) <= 2 and not inputs.projection and (is_chosen or not is_as_trained):
        return [column.raw for column in _find_coordinates(layout, inputs, label, options)]
    if is_chosen:
        raise UserError("This run takes all of its columns by name; leave out --x and --y.")
    if has_header:
        absent = quoted(inputs.names[known.index(None)])
        way_out = "" if any(known) else f", or if it has no header, {advice('header', NONE)}"
        raise UserError(f"{layout.name} has no column {absent}; add it, as trained{way_out}.")
    if (places := inputs.places_among(len(layout.columns))) is None:
        raise UserError(
            f"{layout.name} has {len(layout.columns)} columns and no header; give the {len(known)} "
            f"inputs in their order, or the {inputs.table_width} columns of training."
        )
    return [layout.columns[place] for place in places]


def _find_coordinates(
    layout: Layout, inputs: Inputs, label: str, options: ReadOptions
) -> list[Column]:
    """For one or two inputs, a file's columns of numbers will do under any names."""
    if len(inputs.columns) == 1 and options.second_input:
        raise UserError(f"This run has one input, {quoted(inputs.names[0])}; leave out --y.")
    table = read_types(layout, replace(EVERY_LINE, missing=options.missing))
    columns, roles = list(table.columns), usual_roles(table)
    chosen = [
        table.find(choice) if choice else None for choice in (options.x, options.second_input)
    ]

    def called(name: str) -> Column | None:
        return columns[raw.position] if (raw := by_name(layout.columns, name)) else None

    def is_plausible(column: Column | None, trained: Input) -> bool:
        if column is None or (trained.is_number and not column.is_numeric):
            return False
        return len(columns) <= 2 or not column.counts_up

    known, target = list(map(called, inputs.names)), called(label)
    # "column 2" is only a position, which means little in a file of another shape.
    if layout.columns[0].heading is None and not all(map(is_plausible, known, inputs.columns)):
        known, target = [None] * len(known), None
    not_chosen = [None if column in chosen else column for column in known]
    found = [choice or column for choice, column in zip(chosen, not_chosen, strict=False)]
    if len(found) == 2:
        found = list(named_pair([c for c in columns if c is not target], found[0], found[1]))

    free = [c for c in columns if c.is_numeric and c not in (*found, target)]
    free = [column for column in free if roles[column].outcome not in (Role.ID, Role.SPLIT)]
    if len(free) > found.count(None):
        free = [column for column in free if not (column.counts_up or is_called_label(column))]
    if len(free) == found.count(None) + 1 and target is None and free[-1] is columns[-1]:
        free.pop()  # the label comes last by custom
    if None not in found or len(free) == found.count(None):
        result = [column or free.pop(0) for column in found]
        pairs = zip(result, inputs.names, strict=True)
        if all(c in (*chosen, *known) or _may_stand_for(c.name, name) for c, name in pairs):
            return result
    flags = "--x" if len(found) == 1 else "--x and --y"
    raise UserError(
        f"It is not plain where {layout.name} has {listing(inputs.names, 'and')}; "
        f"choose from {listed(layout)} with {flags}."
    )


def _may_stand_for(given: str, trained: str) -> bool:
    """Two telling names have to agree: body mass is not bill depth."""
    keys = names.key(given), names.key(trained)
    return keys[0] == keys[1] or any(re.fullmatch(r"[xy][12]?|column \d+", key) for key in keys)
