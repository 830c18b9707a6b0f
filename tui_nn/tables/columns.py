"""Which columns are the inputs and the label: what the user said, then names, then values."""

import re
import shlex

from tui_nn.data import names
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.data.inputs import Inputs
from tui_nn.data.splits import Split
from tui_nn.errors import UserError
from tui_nn.tables.fields import Field, describe, is_called_label, survey
from tui_nn.tables.options import NO_COLUMN, ChooseColumns, ReadOptions
from tui_nn.tables.spellings import quoted
from tui_nn.tables.suggestions import best_pair, label_choices
from tui_nn.tables.table import Table
from tui_nn.text import listing

_MAX_LISTED = 12


class _UnclearError(Exception):
    """The table does not make the choice plain. Its text is the reason, if there is one."""


def choose_columns(
    table: Table, options: ReadOptions, split: Split, regression: bool | None
) -> tuple[list[Field], Field]:
    """Return the inputs and the label, or ask which they are, or say why no choice would work."""
    try:
        return _infer(table, options)
    except _UnclearError as unclear:
        reason = str(unclear)
    body, fields, _ = survey(table)
    *inputs, label = _find_all(table, fields, options.x, _second(options), options.label)
    data = [field for field in fields if field.is_data]
    meant = [label] if label else [field for field in data if is_called_label(field.column)]
    for field in filter(None, [*meant, *inputs, *(data if len(data) <= 3 else ())]):
        body.check(field.column)
    if label and not (label.kinds > 1 and (label.is_numeric or label.kinds <= MAX_CLASSES)):
        raise UserError(
            f"{quoted(label.name)} in {table.name} has {_contents(label)}, so it cannot be "
            "the label; choose another column with --label."
        )
    if label_choices(table, label):
        raise _suggestion(table, options, reason, split, regression)
    shown = [field for field in fields if field.kinds or not field.is_readable][:_MAX_LISTED]
    contents = listing([f"{f.name} ({_contents(f)})" for f in shown] or ["gaps"], "and")
    raise UserError(
        f"{table.name} needs a column of numbers and one to predict, "
        f"but has only {contents}; add what is missing."
    )


def _suggestion(
    table: Table, options: ReadOptions, reason: str, split: Split, regression: bool | None
) -> ChooseColumns:
    fields = survey(table).fields
    x, y, chosen = _find_all(table, fields, options.x, _second(options), options.label)
    taken = [field.name for field in (x, y) if field]
    labels = label_choices(table, chosen)
    label = chosen.name if chosen else next((n for n in labels if n not in taken), labels[0])
    best = best_pair(table, label, split, regression)
    pair = [name for name in dict.fromkeys([*taken, *best]) if name != label]
    across, up = [*pair, None][:2]
    if up is None or _wants_one_input(options):
        up = NO_COLUMN
    advice = f"--x {shlex.quote(str(across))} --y {shlex.quote(up)} "
    if options.project:
        advice = "--project pca "
    advice += f"--label {shlex.quote(label)}"
    numeric = [field for field in _projectable(fields) if field.name != label]
    if options.x and not options.y and up != NO_COLUMN:
        advice += f", or --y {NO_COLUMN} for one input"
    elif len(numeric) > 2 and not options.project:
        advice += f", or --project pca in place of --x and --y to use {len(numeric)} inputs"
    doubt = f"as {reason}" if reason else f"out of {_listed(fields)}"
    if spoilt := next((field for field in reversed(fields) if not field.is_readable), None):
        doubt += f" ({spoilt.name} holds {spoilt.column.contents})"
    return ChooseColumns(
        f"It is not plain which columns of {table.name} to use, {doubt}; try {advice}.", table
    )


def _infer(table: Table, options: ReadOptions) -> tuple[list[Field], Field]:
    fields = survey(table).fields
    x, y, label = _find_all(table, fields, options.x, _second(options), options.label)
    if options.project:
        return _choose_for_projection(table, options, label)
    wanted = 1 if _wants_one_input(options) else 2
    named = [field for field in fields if field not in (x, y) and is_called_label(field.column)]
    if label is None and len(named) == 1:
        label = named[0]
    x, y = _named_pair(fields, x, y, label)
    if wanted == 1:
        y = None

    data = _data(fields, keep=[x, y, label])
    free = [field for field in data if field not in (x, y, label)]
    if label is None and y and not free and (options.y or names.stem(y.name) == "y"):
        label, y = y, None  # with nothing else to predict, what goes up is the value
    if label is None and len(named) < 2:
        label = _plain_label(data, free, is_narrow=len(data) <= 3)
    if label and x and y and not (options.label or options.y) and _is_doubtful(y, label, data):
        label = None

    if label:
        free = [field for field in free if field.can_be_input and field is not label]
        missing = wanted - len([field for field in (x, y) if field])
        if len(numeric := [field for field in free if field.is_numeric]) >= missing:
            free = numeric
        if not missing:
            free = []
        if len(free) <= missing and not any(_may_number_rows(field, data) for field in free):
            x = x or (free.pop(0) if free else None)
            inputs = [field for field in (x, y, *free) if field]
            if len(inputs) == 1 and wanted == 2 and not (options.x and options.label):
                reason = _spoilt_column(fields, label)
                if reason and inputs[0].is_data and label.is_data:
                    raise _UnclearError(reason)
            if inputs:
                return inputs, label
    raise _UnclearError


def _choose_for_projection(
    table: Table, options: ReadOptions, label: Field | None
) -> tuple[list[Field], Field]:
    if options.x or options.y:
        raise UserError("--project uses all the numeric columns; leave out --x and --y.")
    fields = survey(table).fields
    data = _data(fields, keep=[label])
    named = [field for field in fields if is_called_label(field.column)]
    if label is None and len(named) < 2:
        label = named[0] if named else _plain_label(data, data, is_narrow=len(data) <= 3)
    if label is None:
        raise _UnclearError
    inputs = [field for field in _projectable(fields) if field is not label]
    if len(inputs) < 2:
        raise UserError(
            f"--project needs two columns of numbers besides {quoted(label.name)}, "
            f"which {table.name} lacks; leave it out."
        )
    return inputs, label


def _projectable(fields: list[Field]) -> list[Field]:
    """A column that is mostly gaps would take most of the rows with it."""
    numeric = [f for f in fields if f.is_data and f.is_numeric and f.is_readable]
    return [f for f in numeric if not f.counts_up and 2 * f.filled >= len(f.column.values)]


def _data(fields: list[Field], keep: list[Field | None]) -> list[Field]:
    """Set aside ids and free text, and a column that counts up if three are left without it."""
    data = [field for field in fields if field.is_data or field in keep]
    varied = [field for field in data if not field.counts_up or field in keep]
    return varied if len(varied) >= 3 else data


def _may_number_rows(field: Field, data: list[Field]) -> bool:
    """In `level,salary` the count is the input. In `pupil,hours,score` it may not be one."""
    return field.counts_up and len(data) > 2 and not names.count_known([field.name])


def _plain_label(data: list[Field], free: list[Field], is_narrow: bool) -> Field | None:
    """Return the label among the free columns, if custom leaves no doubt of it."""
    if len(free) <= 1:
        return free[0] if free and len(data) > 1 else None
    first, last = data[0], data[-1]
    called_value = [field for field in free if names.stem(field.name) in names.VALUE]
    telling = called_value or [f for f in free if f.is_numeric and names.suggests_amount(f.name)]
    classes = [f for f in free if f.is_classes and (f.is_numeric or f.filled >= 1.5 * f.kinds)]
    text = [field for field in free if not field.is_numeric]

    if not is_narrow:
        numeric = [field for field in free if field.is_numeric]
        if telling == [last] and (len(free) < len(data) or not classes):
            return last
        if len(telling) == 1 and telling == numeric and last not in free:
            return telling[0]
        is_plain = not telling and classes in ([last], [first]) and (last in classes or text)
        return classes[0] if is_plain else None
    if last in text and telling and not names.coordinate_pair([field.name for field in data]):
        return None  # in `area,price,furnished`, either of the last two could be meant
    if last in classes and (last in text or last.kinds == 2):
        return last if all(field is last or field.can_be_input for field in free) else None
    if text:
        if telling == [last] and first not in text and all(f.can_be_input for f in text):
            return last
        is_series = any(names.stem(field.name) == "year" for field in free)  # country,year,value
        is_plain = text == [first] and first in classes and not (telling or is_series)
        return first if is_plain else None
    if len(called_value) == 1:
        return called_value[0]
    if telling:
        return last if last in telling else None
    if first in classes and last not in classes:
        return first if first.kinds == 2 else None
    return last if last in free else None


def _is_doubtful(y: Field, label: Field, data: list[Field]) -> bool:
    """In `x,x2,y`, a last column of 0 and 1 may be the label, though it is called y."""
    is_plain = label.is_classes or is_called_label(label.column)
    return y is data[-1] and y.kinds == 2 and not is_plain


def _spoilt_column(fields: list[Field], label: Field) -> str:
    """Say what is wrong with a column that may have been meant as the label or a second input."""
    for field in fields:
        if field is label or field.is_data or field.is_id or field.is_split or field.is_dates:
            continue
        if field.kinds == 0 and field.column.heading:
            return f"{quoted(field.name)} is empty"
        if field.kinds == 1:
            return f"{quoted(field.name)} is the same for every point"
        if field.kinds > 1 and not field.is_free_text:
            return f"{quoted(field.name)} has {field.kinds:,} classes, too many to learn"
    return ""


def _contents(field: Field) -> str:
    if field.is_dates:
        return "dates, which are not read"
    if not field.is_readable:
        return field.column.contents
    if field.kinds <= 1:
        return "one value" if field.kinds else "no values"
    if field.is_id or field.is_numeric:
        return "ids" if field.is_id else "numbers"
    return "classes" if field.is_classes else f"{field.kinds:,} different texts"


def find_inputs(table: Table, inputs: Inputs, label: str, options: ReadOptions) -> list[Field]:
    """Find the columns to predict from, given those that the network was trained on."""
    fields = [describe(column) for column in table.columns]
    chosen = _find_all(table, fields, options.x, _second(options))
    known = [_by_name(fields, name) for name in inputs.names]
    if inputs.projection:
        if any(chosen):
            raise UserError("This run takes all of its columns by name; leave out --x and --y.")
        if absent := [name for name, field in zip(inputs.names, known, strict=True) if not field]:
            raise UserError(f"{table.name} has no column {quoted(absent[0])}; add it, as trained.")
        return [field for field in known if field]
    if len(known) == 1 and chosen[1]:
        raise UserError(f"This run has one input, {quoted(inputs.names[0])}; leave out --y.")

    target = _by_name(fields, label)
    # "column 2" is only a position, which means little in a file of another shape.
    if table.columns[0].heading is None and not all(
        field and (field.is_numeric or trained.words) and not _may_number_rows(field, fields)
        for field, trained in zip(known, inputs.columns, strict=True)
    ):
        known, target = [None] * len(known), None
    found = [c or (k if k not in chosen else None) for c, k in zip(chosen, known, strict=False)]
    if len(found) == 2:
        found = list(_named_pair(fields, found[0], found[1], target))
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
        f"choose from {_listed(fields)} with {flags}."
    )


def _may_stand_for(given: str, trained: str) -> bool:
    """Two telling names have to agree: body mass is not bill depth."""
    keys = names.key(given), names.key(trained)
    return keys[0] == keys[1] or any(re.fullmatch(r"[xy][12]?|column \d+", key) for key in keys)


def _wants_one_input(options: ReadOptions) -> bool:
    return options.y is not None and names.key(options.y) == NO_COLUMN


def _second(options: ReadOptions) -> str | None:
    return None if _wants_one_input(options) else options.y


def _find_all(table: Table, fields: list[Field], *choices: str | None) -> list[Field | None]:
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
    raise UserError(f"{table.name} has no column {quoted(choice)}; choose from {_listed(fields)}.")


def _by_name(fields: list[Field], name: str) -> Field | None:
    headings = [field.column.heading or field.name for field in fields]
    for known in headings, [field.name for field in fields]:
        if (at := names.find(name, known)) is not None:
            return fields[at]
    return None


def _named_pair(
    fields: list[Field], across: Field | None, up: Field | None, label: Field | None
) -> tuple[Field | None, Field | None]:
    """Fill in x and y from names such as `x` and `y`, unless those columns have other jobs."""
    if pair := names.coordinate_pair([field.name for field in fields if field is not label]):
        x, y = (_by_name(fields, name) for name in pair)
        if x is not up and y is not across:
            return across or x, up or y
    return across, up


def _listed(fields: list[Field]) -> str:
    """List the names to choose from, less any unnamed column that is empty or numbers the rows."""
    shown = [field.name for field in fields if field.column.heading != "" or field.is_data]
    if len(shown) > _MAX_LISTED:
        shown[_MAX_LISTED:] = [f"{len(shown) - _MAX_LISTED} more"]
    return listing(shown or ["none"], "and")
