"""From a table to the points in it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints, is_constant
from tui_nn.data import names
from tui_nn.data.dataset import MAX_CLASSES, Dataset, Spread
from tui_nn.data.inputs import Input, Inputs
from tui_nn.data.splits import USUAL_TEST_FRACTION, Split
from tui_nn.errors import UserError
from tui_nn.tables import gaps
from tui_nn.tables.columns import choose_columns
from tui_nn.tables.dates import read_dates
from tui_nn.tables.fields import Field, survey
from tui_nn.tables.finding import find_inputs
from tui_nn.tables.gaps import Markers
from tui_nn.tables.guessing import guess_column
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.own_split import read_split
from tui_nn.tables.spellings import count_numbers, quoted
from tui_nn.tables.suggestions import giveaways
from tui_nn.tables.table import Cells, Column, Kind, Table
from tui_nn.tables.values import as_classes, as_numbers, places_among
from tui_nn.text import count, listing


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
    fields, target, set_aside, is_place = choose_columns(table, options)
    body, every_field, _ = survey(table)
    columns = tuple(_as_input(field, every_field.index(field), is_place) for field in fields)
    has_categories = any(len(column.words or ()) > 2 for column in columns)
    if options.project and has_categories:
        raise UserError("--project needs numbers; leave the columns of words out of --inputs.")
    is_wide = has_categories or (len(columns) > 2 and not options.project)
    inputs = Inputs(
        columns, None, not is_place, is_wide, len(every_field), every_field.index(target)
    )
    given = _input_values(body, fields, inputs)
    regression = _is_regression(body, target, regression, is_chosen=options.label is not None)
    label_column = as_numbers(target.column) if regression else target.column
    body.check(label_column)

    needed = [*fields, target] if is_place else [target]
    used = ~np.isnan(label_column.values + (given.sum(axis=1) if is_place else 0))
    markers = gaps.named([field.column for field in needed], ~used)
    skipped = markers and f"skipped {count(int((~used).sum()), 'row')} with {markers}"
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

    marks = next((f for f in every_field if f.is_split and f not in (*fields, target)), None)
    own_test, remarks = _own_split(body, marks, used, split)
    namers = [f for f in every_field if set_aside.get(f.name) in ("ids", "free text")]
    ids = (
        np.array(list(map(str, namers[0].column.cells.tolist())), object)[used] if namers else None
    )
    dataset = Dataset(
        table.name, np.ascontiguousarray(given), labels, classes, ~used[used], label,
        (), Spread(0, 0, 0, 1), inputs, lines=body.lines[used], ids=ids,
    )  # fmt: skip
    unprojected = given if options.project else None
    originals = dataset.originals
    if own_test is not None and split.fraction is None:
        dataset = dataset.with_test_points(own_test, unprojected)
    else:
        fraction = USUAL_TEST_FRACTION if split.fraction is None else split.fraction
        dataset = dataset.hold_out(fraction, split.seed, unprojected)
    with_gaps = [f.column for f, own in zip(fields, given.T, strict=True) if np.isnan(own).any()]
    filled = with_gaps and f"filled the gaps, {gaps.named(with_gaps, used)}"
    remarks = [*_set_aside(set_aside), filled or "", skipped, *remarks, _copies(dataset, originals)]
    summary = _summary(table, dataset, remarks)
    return Reading(dataset, summary, given_classes, own_test, unprojected)


def read_inputs(
    table: Table, inputs: Inputs, label: str, options: ReadOptions | None = None
) -> tuple[Floats, str]:
    """Return (rows, inputs) for a trained network, with NaN for a gap, and what marked any gaps."""
    fields = find_inputs(table, inputs, label, options or ReadOptions())
    pairs = zip(fields, inputs.columns, strict=True)
    fields = [replace(f, column=gaps.without(f.column, set(known.codes))) for f, known in pairs]
    values = _input_values(table, fields, inputs)
    return values, gaps.named([field.column for field in fields], np.isnan(values.sum(axis=1)))


def _as_input(field: Field, position: int, is_place: bool) -> Input:
    """A coordinate that is mostly numbers is read as numbers, which names any line with a word."""
    if field.is_dates:
        return Input(field.name, date_format=read_dates(field.column).format, position=position)
    levels = [str(level) for level in field.column.levels[:MAX_CLASSES]]
    is_mostly_numbers = 2 * count_numbers(levels) > len(levels)
    if (
        field.is_numeric
        or not field.kinds
        or (is_mostly_numbers and (is_place or field.is_free_text))
    ):
        return Input(field.name, codes=field.column.codes, position=position)
    return Input(field.name, as_classes(field.column).names, position=position)


def _input_values(table: Table, fields: list[Field], inputs: Inputs) -> Floats:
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
    return column.values


def typed_value(text: str, known: Input) -> float:
    """Read one value of an input, as a person types it. Nothing at all is a gap."""
    column = replace(guess_column(Cells([text.strip()]), "", ".", Markers()), name=known.name)
    with suppress(UserError):
        value = float(input_values(Table("", (column,), np.ones(1, np.int64)), column, known)[0])
        if value == value or known.fill is not None or known.slots is not None:
            return value
    if known.words:
        raise UserError(f"{known.name} is {_some(known.words, 6).replace(' and ', ' or ')}.")
    kind = "number" if known.date_format is None else "date, such as 2024-12-31"
    raise UserError(f"{known.name} is a {kind}.")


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


def _copies(dataset: Dataset, originals: Ints) -> str:
    if np.array_equal(originals, np.arange(len(dataset))):
        return ""
    is_trained_on = np.bincount(originals[~dataset.test], minlength=len(dataset)) > 0
    if shared := is_trained_on[originals[dataset.test]].sum():
        return f"{shared} of its test points have the same inputs as a training point"
    is_copy = (originals != np.arange(len(dataset))) & (dataset.labels[originals] == dataset.labels)
    if 20 * is_copy.sum() < len(dataset) + 60 or not dataset.test.any():
        return ""
    return f"{is_copy.sum()} are copies, each kept on its original's side of the split"


def _set_aside(reasons: dict[str, str]) -> list[str]:
    by_reason = {
        why: [name for name in reasons if reasons[name] == why] for why in reasons.values()
    }
    parts = [f"{_some(them, 6)} ({why})" for why, them in by_reason.items()]
    return [f"set aside {', '.join(parts)}"] if parts else []


def _some(words: Sequence[str], most: int) -> str:
    return listing(
        words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1} more"],
        "and",
    )


def _summary(table: Table, dataset: Dataset, remarks: list[str]) -> str:
    inputs, label = dataset.inputs, dataset.label
    job, source = "value" if dataset.is_regression else "class", _some(inputs.names, 100)
    last = []
    if len(inputs.names) > 2 and len(source) > 90:  # a long list would push the rest out of sight
        source, last = f"{len(inputs.names)} columns", [f"the inputs are {source}"]
    elif len(inputs.names) > 2:
        source = f"{len(inputs.names)} columns ({source})"
    parts = [f"Read {count(len(dataset), 'point')} from {source}, with {label} as the {job}"]
    if telling := giveaways(dataset):
        verb = "gives" if len(telling) == 1 else "each give"
        parts.append(f"{_some(telling, 6)} {verb} the label away (--ignore leaves a column out)")
    if inputs.projection:
        parts.append(f"PC1 and PC2 keep {inputs.projection.variance_kept:.0%} of the variance")
    for column in inputs.columns:
        if column.words and not inputs.is_wide:
            parts.append(f"in {column.name}, {column.words[0]} is 0 and {column.words[1]} is 1")
    total_line = survey(table).total_line
    if total_line:
        parts.append(f"passed over the totals on line {total_line}")
    parts += remarks
    if dataset.classes and len(dataset) >= 10:  # often a misspelt label
        sizes = np.bincount(dataset.class_indices)
        if sizes.min() == 1:
            parts.append(f"{quoted(dataset.classes[sizes.argmin()])} has only one point")
    return "; ".join(filter(None, [*parts, *table.notes, *last])) + "."
