"""Which column is the label, and which are the inputs: by default, all that are usable."""

import shlex
from typing import NamedTuple

from tui_nn.data import names
from tui_nn.errors import UserError
from tui_nn.tables.custom import NARROW, is_spoilt_label, plain_label
from tui_nn.tables.fields import Field, is_called_label, survey
from tui_nn.tables.finding import (
    find_all,
    find_several,
    listed,
    named_pair,
    second_input,
    wants_one_input,
)
from tui_nn.tables.options import NO_COLUMN, ChooseColumns, ReadOptions
from tui_nn.tables.spellings import quoted
from tui_nn.tables.suggestions import label_choices
from tui_nn.tables.table import Table
from tui_nn.text import listing


class Choice(NamedTuple):
    """The columns that have a job, and why each of the others has none."""

    inputs: list[Field]
    label: Field
    set_aside: dict[str, str]
    is_place: bool = False  # the inputs are coordinates, or are projected to some


def choose_columns(table: Table, options: ReadOptions) -> Choice:
    """Choose them, or ask for the label, or say why no choice would work."""
    fields = survey(table).fields
    x, y, label = find_all(table, fields, options.x, second_input(options), options.label)
    wanted, ignored = find_several(table, options.inputs), find_several(table, options.ignore)
    if (options.x or options.y) and (options.project or options.inputs):
        flag = "--project" if options.project else "--inputs"
        raise UserError(f"{flag} chooses all the inputs; leave out --x and --y.")
    for field in (x, y, label, *wanted):
        if field and (field in ignored or (field is label and field in wanted)):
            raise UserError(f"{quoted(field.name)} is chosen twice; choose different columns.")
    fields = [field for field in fields if field not in ignored]
    named = [f for f in fields if is_called_label(f.column) and f not in (x, y, *wanted)]
    label = label or (named[0] if len(named) == 1 else None)
    if not (options.project or wanted):
        x, y = named_pair(fields, x, y, label)
        y = None if wants_one_input(options) else y
    if label is None and len(named) < 2:
        label = plain_label(fields, options, x, y, wanted)
        y = None if y is label else y
    if label is None:
        raise _question(table, options)

    flaws = _input_flaws(table, label)
    usable = [field for field in fields if not flaws.get(field, "unusable")]
    if options.project:
        inputs = wanted or _projectable(table, usable, label)
        return Choice(inputs, label, _reasons(flaws, inputs, ignored, "not projected"), True)
    is_asked = bool(options.x or options.y)
    is_named = bool(x and y) and {names.stem(f.name) for f in (x, y) if f} == {"x", "y"}
    if is_asked or is_named or (x and y and set(usable) <= {x, y}):
        inputs = _coordinates(table, options, usable, x, y)
        told = {f: flaw for f, flaw in flaws.items() if not (f.is_readable and (is_asked or flaw))}
        reasons = _reasons(told, inputs, ignored, "not x or y; --inputs adds any")
        return Choice(inputs, label, reasons, is_place=True)
    data = [field for field in fields if field.is_data]
    for field in data if len(data) <= NARROW and not wanted else ():
        survey(table).table.check(field.column)  # so few columns are all meant
    if not (wanted or usable):
        raise _question(table, options)
    return Choice(wanted or usable, label, _reasons(flaws, wanted or usable, ignored, ""))


def _input_flaws(table: Table, label: Field) -> dict[Field, str]:
    """For each column that might be an input, say why it is set aside, or else nothing."""
    fields = [f for f in survey(table).fields if f is not label and not f.is_split]
    flaws = {field: field.flaw for field in fields}
    for field in (field for field in fields if not (field.is_readable or field.is_id)):
        strays = field.column.faults[0].rows
        flaws[field] += f" on line {table.lines[strays.argmax()]}"
        flaws[field] += f", and {strays.sum() - 1} more" * bool(strays.sum() > 1)
    counters = [f for f in fields if f.counts_up and not (flaws[f] or names.suggests_time(f.name))]
    if any(not flaws[field] and field not in counters for field in fields):
        flaws |= {f: "row numbers" for f in counters if not names.count_known([f.name])}
    return flaws


def _reasons(
    flaws: dict[Field, str], inputs: list[Field], ignored: list[Field], otherwise: str
) -> dict[str, str]:
    reasons = {f: "ignored" if f in ignored else flaw or otherwise for f, flaw in flaws.items()}
    real = [f for f in flaws if f.kinds or f.column.heading or f.column.faults]  # not mere padding
    return {field.name: reasons[field] for field in real if reasons[field] and field not in inputs}


def _coordinates(
    table: Table, options: ReadOptions, usable: list[Field], x: Field | None, y: Field | None
) -> list[Field]:
    """A coordinate that was not given is the one usable column that is left."""
    missing = (1 if wants_one_input(options) else 2) - len([field for field in (x, y) if field])
    free = [field for field in usable if field not in (x, y)] if missing else []
    if len(numeric := [field for field in free if field.is_numeric]) >= missing:
        free = numeric
    for field in filter(None, (x, y)):
        survey(table).table.check(field.column)
    if len(free) > missing or not (x or y or free):
        raise ChooseColumns(
            f"--x and --y go together, and {table.name} has {listed(survey(table).fields)}; give "
            f"both, or --y {NO_COLUMN} for one input, or list any number with --inputs.",
            table,
        )
    x = x or (free.pop(0) if free else None)
    return [field for field in (x, y, *free) if field]


def _projectable(table: Table, usable: list[Field], label: Field) -> list[Field]:
    """A column that is mostly gaps would take most of the rows with it."""
    inputs = [
        f
        for f in usable
        if f.is_numeric and not f.counts_up and 2 * f.filled >= len(f.column.values)
    ]
    if len(inputs) < 2:
        raise UserError(
            f"--project needs two columns of numbers besides {quoted(label.name)}, "
            f"which {table.name} lacks; leave it out."
        )
    return inputs


def _question(table: Table, options: ReadOptions) -> UserError:
    """Ask for the label, unless no answer would do."""
    body, fields, _ = survey(table)
    (label,) = find_all(table, fields, options.label)
    data = [field for field in fields if field.is_data]
    meant = [label] if label else [field for field in data if is_called_label(field.column)]
    for field in [*meant, *(data if len(data) <= NARROW else ())]:
        body.check(field.column)
    if not label and (labels := label_choices(table, options)):
        doubt = f"out of {listed(fields)}"
        if spoilt := next(
            (
                f
                for f in fields[::-1]
                if not f.is_readable or (len(data) < NARROW and is_spoilt_label(f))
            ),
            None,
        ):
            doubt += f" ({spoilt.name} holds {_contents(spoilt)})"
        return ChooseColumns(
            f"It is not plain which column of {table.name} to predict, {doubt}; "
            f"try --label {shlex.quote(labels[0])}.",
            table,
        )
    shown = [field for field in fields if field.kinds or not field.is_readable][:12]
    contents = listing([f"{f.name} ({_contents(f)})" for f in shown] or ["gaps"], "and")
    return UserError(
        f"{table.name} needs a column to learn from and one to predict, "
        f"but has only {contents}; add what is missing."
    )


def _contents(field: Field) -> str:
    if field.is_dates:
        return field.flaw or "dates"
    if not field.is_readable:
        return field.column.contents
    if field.kinds <= 1:
        return "one value" if field.kinds else "no values"
    if field.is_id or field.is_numeric:
        return "ids" if field.is_id else "numbers"
    return "classes" if field.is_classes else f"{field.kinds:,} different texts"
