"""Finding a table's columns: those that the user names, and those that a network was trained on."""

import csv
import re

from tui_nn.data import names
from tui_nn.data.inputs import Inputs
from tui_nn.errors import UserError
from tui_nn.tables.fields import Field, describe, is_called_label, survey
from tui_nn.tables.options import NO_COLUMN, ReadOptions
from tui_nn.tables.spellings import quoted
from tui_nn.tables.table import Table
from tui_nn.text import listing

_MAX_LISTED = 12


def find_inputs(table: Table, inputs: Inputs, label: str, options: ReadOptions) -> list[Field]:
    """Find the columns to predict from, given those that the network was trained on."""
    fields = [describe(column) for column in table.columns]
    chosen = find_all(table, fields, options.x, second_input(options))
    known = [_by_name(fields, name) for name in inputs.names]
    if inputs.projection or len(known) > 2:
        if any(chosen):
            raise UserError("This run takes all of its columns by name; leave out --x and --y.")
        if table.columns[0].heading is None and inputs.table_width:
            if (places := inputs.places_among(len(fields))) is None:
                raise UserError(
                    f"{table.name} has {len(fields)} columns and no header; give the {len(known)} "
                    f"inputs in their order, or the {inputs.table_width} columns of training."
                )
            return [fields[place] for place in places]
        if absent := [name for name, field in zip(inputs.names, known, strict=True) if not field]:
            raise UserError(f"{table.name} has no column {quoted(absent[0])}; add it, as trained.")
        return [field for field in known if field]
    if inputs.is_wide and all(known) and not any(chosen):
        return [field for field in known if field]
    if len(known) == 1 and chosen[1]:
        raise UserError(f"This run has one input, {quoted(inputs.names[0])}; leave out --y.")

    target = _by_name(fields, label)
    # "column 2" is only a position, which means little in a file of another shape.
    if table.columns[0].heading is None and not all(
        field and (field.is_numeric or trained.words) and not (field.counts_up and len(fields) > 2)
        for field, trained in zip(known, inputs.columns, strict=True)
    ):
        known, target = [None] * len(known), None
    found = [c or (k if k not in chosen else None) for c, k in zip(chosen, known, strict=False)]
    if len(found) == 2:
        found = list(named_pair(fields, found[0], found[1], target))
    free = [
        f
        for f in fields
        if f.is_numeric and not (f.is_id or f.is_split) and f not in (*found, target)
    ]
    if len(free) > found.count(None):
        free = [f for f in free if not f.counts_up and not is_called_label(f.column)]
    if len(free) == found.count(None) + 1 and target is None and free[-1] is fields[-1]:
        free.pop()  # the label comes last by custom
    if None not in found or len(free) == found.count(None):
        result = [field or free.pop(0) for field in found]
        pairs = zip(result, inputs.names, strict=True)
        if all(
            field in (*chosen, *known) or _may_stand_for(field.name, name) for field, name in pairs
        ):
            return result
    flags = "--x" if len(found) == 1 else "--x and --y"
    raise UserError(
        f"It is not plain where {table.name} has {listing(inputs.names, 'and')}; "
        f"choose from {listed(fields)} with {flags}."
    )


def _may_stand_for(given: str, trained: str) -> bool:
    """Two telling names have to agree: body mass is not bill depth."""
    keys = names.key(given), names.key(trained)
    return keys[0] == keys[1] or any(re.fullmatch(r"[xy][12]?|column \d+", key) for key in keys)


def wants_one_input(options: ReadOptions) -> bool:
    return options.y is not None and names.key(options.y) == NO_COLUMN


def second_input(options: ReadOptions) -> str | None:
    return None if wants_one_input(options) else options.y


def find_all(table: Table, fields: list[Field], *choices: str | None) -> list[Field | None]:
    found = [None if choice is None else _find(table, fields, choice) for choice in choices]
    for field in found:
        if field and found.count(field) > 1:
            raise UserError(f"{quoted(field.name)} is chosen twice; choose different columns.")
    return found


def find_field(table: Table, choice: str) -> Field:
    return _find(table, survey(table).fields, choice)


def _find(table: Table, fields: list[Field], choice: str) -> Field:
    by_number = {str(at): field for at, field in enumerate(fields, start=1)}
    if field := _by_name(fields, choice) or by_number.get(choice.strip()):
        return field
    raise UserError(f"{table.name} has no column {quoted(choice)}; choose from {listed(fields)}.")


def _by_name(fields: list[Field], name: str) -> Field | None:
    headings = [field.column.heading or field.name for field in fields]
    for known in headings, [field.name for field in fields]:
        if (at := names.find(name, known)) is not None:
            return fields[at]
    return None


def named_pair(
    fields: list[Field], across: Field | None, up: Field | None, label: Field | None
) -> tuple[Field | None, Field | None]:
    """Fill in x and y from names such as `x` and `y`, unless those columns have other jobs."""
    if pair := names.coordinate_pair([field.name for field in fields if field is not label]):
        x, y = (_by_name(fields, name) for name in pair)
        if x is not up and y is not across:
            return across or x, up or y
    return across, up


def listed(fields: list[Field]) -> str:
    """List the names to choose from, less any unnamed column that is empty or numbers the rows."""
    shown = [field.name for field in fields if field.column.heading != "" or field.is_data]
    if len(shown) > _MAX_LISTED:
        shown[_MAX_LISTED:] = [f"{len(shown) - _MAX_LISTED} more"]
    return listing(shown or ["none"], "and")


def find_several(table: Table, choices: str | None) -> list[Field]:
    """Read a list such as `a,b`. Among others, a name with a comma needs quotation marks."""
    fields = survey(table).fields
    if choices is None:
        return []
    if alone := _by_name(fields, choices):
        return [alone]
    words = next(csv.reader([" ".join(choices.splitlines())], skipinitialspace=True), [])
    return list(dict.fromkeys(_find(table, fields, word) for word in words if word.strip()))
