"""From a table to the points in it."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nn.arrays import Bools, Floats, is_constant
from tui_nn.data import names
from tui_nn.data.dataset import MAX_CLASSES, Dataset
from tui_nn.data.inputs import Inputs
from tui_nn.data.splits import USUAL_TEST_FRACTION, Split
from tui_nn.errors import UserError
from tui_nn.tables import gaps
from tui_nn.tables.columns import choose_columns
from tui_nn.tables.fields import Field, survey
from tui_nn.tables.gaps import Markers
from tui_nn.tables.input_values import as_input, is_read_as_numbers, values_of, with_numbers
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.own_split import read_split
from tui_nn.tables.spellings import quoted
from tui_nn.tables.summary import on_copies, on_set_aside, summarize
from tui_nn.tables.table import Column, Kind, Table
from tui_nn.tables.values import as_classes
from tui_nn.text import count


class Reading(NamedTuple):
    """A table's points, split for testing, and what else it says of them."""

    dataset: Dataset
    summary: str  # which columns were used, and which rows were not
    given_classes: tuple[object, ...]  # in the types that the table has for them
    own_test: Bools | None  # the points that the table itself holds out
    unprojected: Floats | None  # (points, columns), if the dataset holds their components


def read_points(
    table: Table,
    options: ReadOptions | None = None,
    regression: bool | None = None,
    split: Split = Split(),  # noqa: B008
) -> Reading:
    """Columns that are not given are inferred, and so is `regression` if it is None."""
    options = options or ReadOptions()
    chosen, target, set_aside, is_place = choose_columns(table, options)
    body, every_field, _ = survey(table)
    markers = Markers.parse(options.missing)
    regression = _is_regression(body, target, regression, is_chosen=options.label is not None)
    are_numbers = [*(is_read_as_numbers(field, is_place) for field in chosen), regression]
    *fields, label_field = with_numbers([*chosen, target], are_numbers, markers)
    columns = tuple(
        as_input(field, every_field.index(original), markers)
        for field, original in zip(fields, chosen, strict=True)
    )
    has_categories = any(len(column.words or ()) > 2 for column in columns)
    if options.project and has_categories:
        raise UserError("--project needs numbers; leave the columns of words out of --inputs.")
    is_wide = has_categories or (len(columns) > 2 and not options.project)
    inputs = Inputs(
        columns, None, not is_place, is_wide, len(every_field), every_field.index(target)
    )
    given = values_of(body, fields, inputs)
    label_column = label_field.column
    body.check(label_column)

    needed = [field.column for field in fields if is_place] + [label_column]
    used = ~np.isnan(label_column.values + (given.sum(axis=1) if is_place else 0))
    cause = gaps.named(needed, ~used)
    skipped = cause and f"skipped {count(int((~used).sum()), 'row')} with {cause}"
    label = names.unmarked(target.name)
    if used.sum() < 2:
        wanted = "every input" if options.project else ", ".join(map(quoted, inputs.names))
        wanted = f"{wanted} and " * is_place
        raise UserError(
            f"{table.name} has {count(int(used.sum()), 'row')} with values for {wanted}"
            f"{quoted(label)}{f', having {skipped}' if skipped else ''}; "
            "add more, or choose other columns with --x, --y and --label."
        )
    given = given if used.all() else given[used]
    if len(fields) <= 2 and not options.project:
        for field, column, flag in zip(fields, given.T, ("--x", "--y"), strict=False):
            _check_variety(table, field, column[~np.isnan(column)], flag)
    classes, given_classes, labels = _labels(table, label_column, used, regression)
    _check_variety(table, target, labels, "--label")

    marks = next((f for f in every_field if f.is_split and f not in (*chosen, target)), None)
    own_test, remarks = _own_split(body, marks, used, split)
    dataset = Dataset.unsplit(table.name, given, labels, classes, inputs, label)
    dataset = replace(
        dataset, lines=body.lines[used], ids=_ids(every_field, [*chosen, target], used)
    )
    unprojected = given if options.project else None
    originals = dataset.originals
    if own_test is not None and split.fraction is None:
        dataset = dataset.with_test_points(own_test, unprojected)
    else:
        fraction = USUAL_TEST_FRACTION if split.fraction is None else split.fraction
        dataset = dataset.hold_out(fraction, split.seed, unprojected)
    with_gaps = [f.column for f, own in zip(fields, given.T, strict=True) if np.isnan(own).any()]
    filled = with_gaps and f"filled the gaps, {gaps.named(with_gaps, used)}"
    remarks = [
        *on_set_aside(set_aside),
        filled or "",
        skipped,
        *remarks,
        on_copies(dataset, originals),
    ]
    summary = summarize(table, dataset, remarks)
    return Reading(dataset, summary, given_classes, own_test, unprojected)


def _ids(fields: list[Field], taken: list[Field], used: Bools) -> "NDArray[np.object_] | None":
    """The first column of ids or names that has no other job says what each row is called."""
    for field in fields:
        if field not in taken and not field.is_dates and field.names_rows:
            return np.array(list(map(str, field.column.cells.tolist())), object)[used]
    return None


def _is_regression(table: Table, target: Field, asked: bool | None, is_chosen: bool) -> bool:
    if asked is None and names.is_marked(target.name):
        asked = target.name.endswith(names.REGRESSION_SUFFIX)
    if target.is_numeric or not target.kinds:
        return not target.is_classes if asked is None else asked
    if asked and target.spells_numbers:
        return True
    is_unique = target.column.kind is Kind.TEXT and target.kinds == target.filled > 2
    if target.is_dates and (asked or target.is_free_text):
        problem = "holds dates, which cannot be the label;"
    elif asked:
        problem = "holds text, but regression needs numbers; leave out --loss squared, or"
    elif is_unique and asked is None and not is_chosen:
        problem = "never repeats, so it has no classes to learn; add more rows, or"
    else:
        return False
    raise UserError(
        f"{quoted(target.name)} in {table.name} {problem} choose another column with --label."
    )


def _labels(
    table: Table, column: Column, used: Bools, regression: bool
) -> tuple[tuple[str, ...], tuple[object, ...], Floats]:
    """Return the classes' names, the same as they were given, and each used row's label."""
    if regression:
        return (), (), column.values[used]
    column = column if used.all() else column.take(np.flatnonzero(used))
    if (kinds := len(column.distinct)) <= MAX_CLASSES:
        classes = as_classes(column)
        if (kinds := len(classes.names)) <= MAX_CLASSES:
            return classes
    raise UserError(
        f"{quoted(names.unmarked(column.name))} in {table.name} has {kinds:,} classes, over the "
        f"limit of {MAX_CLASSES}; merge some, or choose another column with --label."
    )


def _check_variety(table: Table, field: Field, numbers: Floats, flag: str) -> None:
    if field.kinds <= 1 or not len(numbers) or is_constant(numbers):
        raise UserError(
            f"{quoted(field.name)} in {table.name} is the same for every point, so there is "
            f"nothing to learn from it; add other values, or choose another column with {flag}."
        )


def _own_split(
    table: Table, marks: Field | None, used: Bools, split: Split
) -> tuple[Bools | None, list[str]]:
    if marks is None:
        return None, []
    if split.fraction is not None:
        kept = None
        with suppress(UserError):  # the settings can return to it, if it is sound
            kept = read_split(table, marks.column, used).test
        return kept, [f"--test-fraction overrides {_called(marks)}"]
    test, remark = read_split(table, marks.column, used)
    held = f"{_called(marks)} holds out {int(test.sum())} for testing"
    return test, [f"{held} (--test-fraction overrides it)", remark]


def _called(field: Field) -> str:
    return f"the column {field.name}" if field.column.heading else field.name
