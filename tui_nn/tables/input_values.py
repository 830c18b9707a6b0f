"""A table's columns as the values of a network's inputs, in training and in predicting."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.inputs import Input, Inputs
from tui_nn.errors import UserError
from tui_nn.tables import gaps
from tui_nn.tables.dates import read_dates
from tui_nn.tables.fields import Field
from tui_nn.tables.finding import find_inputs
from tui_nn.tables.gaps import Markers
from tui_nn.tables.guessing import guess_column
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.spellings import quoted
from tui_nn.tables.table import Cells, Column, Kind, Table
from tui_nn.tables.values import as_classes, as_numbers, places_among
from tui_nn.text import listing, plain


def read_inputs(
    table: Table, inputs: Inputs, label: str, options: ReadOptions | None = None
) -> tuple[Floats, str]:
    """Return (rows, inputs) for a trained network, with NaN for a gap, and what marked any gaps."""
    fields = find_inputs(table, inputs, label, options or ReadOptions())
    pairs = zip(fields, inputs.columns, strict=True)
    fields = [replace(f, column=gaps.without(f.column, set(known.codes))) for f, known in pairs]
    values = values_of(table, fields, inputs)
    return values, gaps.named([field.column for field in fields], np.isnan(values.sum(axis=1)))


def is_read_as_numbers(field: Field, is_place: bool) -> bool:
    """A coordinate that is mostly numbers is read as numbers, which names any line with a word."""
    return not field.is_dates and field.is_mostly_numbers and (is_place or field.is_free_text)


def with_numbers(fields: list[Field], wanted: list[bool], markers: Markers) -> list[Field]:
    """Read the wanted fields as numbers. Only then can codes such as -999 be found in text."""
    pairs = list(zip(fields, wanted, strict=True))
    if all(field.is_numeric for field, is_wanted in pairs if is_wanted):
        return fields
    columns = [as_numbers(f.column) if is_wanted else f.column for f, is_wanted in pairs]
    cleared = gaps.without_codes(columns, markers)
    return [replace(f, column=column) for f, column in zip(fields, cleared, strict=True)]


def as_input(field: Field, position: int, markers: Markers) -> Input:
    """A code that the user listed marks a gap in new rows, even if the table has none of it."""
    if field.is_dates:
        return Input(field.name, date_format=read_dates(field.column).format, position=position)
    if field.is_numeric or not field.kinds:
        codes = tuple(sorted({*field.column.codes, *markers.codes}))
        return Input(field.name, codes=codes, position=position)
    names, given, _ = as_classes(field.column)
    if not field.column.is_guessed:  # a frame's words may be padded, as a file's are not
        names = tuple(
            plain(g.strip()) if isinstance(g, str) else n for n, g in zip(names, given, strict=True)
        )
    return Input(field.name, tuple(dict.fromkeys(names)), position=position)


def values_of(table: Table, fields: list[Field], inputs: Inputs) -> Floats:
    pairs = zip(fields, inputs.columns, strict=True)
    return np.array([input_values(table, field.column, known) for field, known in pairs]).T


def input_values(table: Table, column: Column, known: Input) -> Floats:
    if known.words:
        return places_among(table, column, known.words, allows_others=known.slots is not None)
    if known.date_format is not None and not np.isnan(column.values).all():
        dates = read_dates(column, known.date_format)
        if problem := "numbers, not dates" if column.kind is Kind.NUMBERS else dates.problem:
            raise UserError(
                f"{quoted(column.name)} in {table.name} holds {problem}; write them as 2024-12-31."
            )
        return dates.days
    table.check(column := as_numbers(column))
    return gaps.without(column, set(known.codes)).values


def typed_value(text: str, known: Input) -> float:
    """Read one value of an input, as a person types it. Nothing at all is a gap."""
    column = replace(guess_column(Cells([text.strip()]), "", ".", Markers()), name=known.name)
    with suppress(UserError):
        value = float(input_values(Table("", (column,), np.ones(1, np.int64)), column, known)[0])
        if value == value or known.fill is not None or known.slots is not None:
            return value
    if known.words:
        raise UserError(f"{known.name} is {listing(known.words)}.")
    kind = "number" if known.date_format is None else "date, such as 2024-12-31"
    raise UserError(f"{known.name} is a {kind}.")
