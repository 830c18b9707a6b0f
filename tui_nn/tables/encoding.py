"""Step 4, the encoding: from columns with roles to a dataset, fitted to its training rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nn.arrays import Bools, Floats, Ints, is_constant
from tui_nn.data.dataset import MAX_CLASSES, Dataset
from tui_nn.data.inputs import Input, Inputs
from tui_nn.data.pictures import parse_size
from tui_nn.data.splits import USUAL_TEST_FRACTION, Split
from tui_nn.errors import UserError
from tui_nn.tables.cells import number_name, quoted
from tui_nn.tables.options import ReadOptions, advice
from tui_nn.tables.roles.jobs import Roles
from tui_nn.tables.roles.rules import Role, names_rows, usual_roles
from tui_nn.tables.roles.splitting import OwnSplit, read_split
from tui_nn.tables.spellings import to_number
from tui_nn.tables.table import Categories, Column, Table
from tui_nn.tables.types import gaps
from tui_nn.tables.types.categories import find_categories
from tui_nn.text import count, listing, plain


class Points(NamedTuple):
    """A table's points, split for testing, and what else it says of them."""

    dataset: Dataset
    used: Bools  # for each of the table's rows, whether it is a point
    given_classes: tuple[object, ...]  # in the types that the table has for them
    own_split: OwnSplit | None
    unprojected: Floats | None  # (points, columns), if the dataset holds their components
    originals: Ints  # for each point, the one that it is a copy of


def encode(table: Table, roles: Roles, options: ReadOptions, split: Split) -> Points:
    forms, columns = zip(*map(_as_input, roles.inputs), strict=True)
    inputs = _inputs(table, roles, forms, options)
    used = ~np.any([column.gaps for column in needed_columns(roles)], axis=0)
    if used.sum() < 2:
        raise _too_few(table, roles, used)
    values = np.array(columns).compress(used, axis=1).T
    if len(forms) <= 2 and not options.project:
        for column, own, flag in zip(roles.inputs, values.T, ("--x", "--y"), strict=False):
            _check_variety(table, column, own[~np.isnan(own)], flag)
    classes, given_classes, labels = _labels(table, roles, used)
    _check_variety(table, roles.label, labels, "--label")

    dataset = Dataset.unsplit(table.name, values, labels, classes, inputs, roles.label.name)
    dataset = replace(dataset, lines=table.layout.lines[used], ids=_ids(table, roles, used))
    if roles.grouped is not None:
        dataset = replace(dataset, grouping=roles.grouped.grouping, keys=roles.grouped.keys[used])
    unprojected, originals = values if options.project else None, dataset.originals
    own_split = _own_split(table, roles, used, split)
    if own_split is not None and split.fraction is None:
        dataset = dataset.with_test_points(own_split.test, unprojected)
    else:
        fraction = USUAL_TEST_FRACTION if split.fraction is None else split.fraction
        dataset = dataset.hold_out(fraction, split.seed, unprojected)
    return Points(dataset, used, given_classes, own_split, unprojected, originals)


def needed_columns(roles: Roles) -> list[Column]:
    """A row is skipped if it has a gap in one of these. A place on the plane is never made up."""
    return [*roles.inputs, roles.label] if roles.is_place else [roles.label]


def _as_input(column: Column) -> tuple[Input, Floats]:
    """A frame's words lose any padding, and its 3 and "3" are one word, as they are in a file."""
    if not (column.has_words and column.categories and column.variety):
        return column.form, column.values
    names, given, places = column.categories
    if not column.raw.is_untyped:
        names = tuple(
            number_name(g) if isinstance(g, float) else plain(str(g).strip()) for g in given
        )
    place_of = {word: place for place, word in enumerate(dict.fromkeys(names))}
    merged = np.array([*map(place_of.get, names), np.nan])
    values = merged[np.nan_to_num(places, nan=-1).astype(np.int64)]
    return replace(column.form, words=tuple(place_of)), values


def _inputs(table: Table, roles: Roles, forms: tuple[Input, ...], options: ReadOptions) -> Inputs:
    is_projected = bool(options.project)
    has_categories = any(len(form.words or ()) > 2 for form in forms)
    if is_projected and has_categories:
        raise UserError("--project needs numbers; leave the columns of words out of --inputs.")
    return Inputs(
        forms,
        fills_gaps=not roles.is_place,
        is_wide=has_categories or (len(forms) > 2 and not is_projected),
        table_width=sum(not column.raw.is_index for column in table.columns),
        label_position=roles.label.raw.position,
        image=None if options.image is None else parse_size(options.image),
    )


def _labels(table: Table, roles: Roles, used: Bools) -> Categories:
    """Return the classes' names, the same as they were given, and each used row's label."""
    label = roles.label
    if roles.is_regression and label.has_words and label.categories:  # they spell numbers
        numbers = np.array(list(map(to_number, label.categories.names)))
        return Categories((), (), numbers[label.values[used].astype(np.int64)])
    if roles.is_regression:
        return Categories((), (), label.values[used])

    values = label.values * 0 if label.has_words else label.values
    names, given, places = find_categories(label.raw, np.where(used, values, np.nan))
    subject = f"{quoted(label.name)} in {table.name}"
    if len(names) > MAX_CLASSES:
        way_out = advice("loss", "squared") if label.is_numeric else "choose another with --label"
        raise UserError(
            f"{subject} has {len(names):,} classes, over the limit of {MAX_CLASSES}; "
            f"merge some, or {way_out}."
        )
    texts = {value.strip(): value for value in given if isinstance(value, str)}
    for value in given:
        if not isinstance(value, str) and str(value) in texts:
            raise UserError(
                f"{subject} mixes types, as in the {type(value).__name__} {value} and the str "
                f"{texts[str(value)]!r}; convert the column to one type."
            )
    return Categories(names, given, places[used])


def _too_few(table: Table, roles: Roles, used: Bools) -> UserError:
    needed = needed_columns(roles)
    wanted = "every input"
    if len(needed) <= 3:
        wanted = listing([quoted(column.name) for column in needed], "and")
    cause = gaps.described((column.raw, column.gaps) for column in needed)
    others = f", and others with {cause}" if cause else ""
    return UserError(
        f"{table.name} has {count(int(used.sum()), 'row')} with values for {wanted}{others}; "
        "add more, or choose other columns with --x, --y and --label."
    )


def _check_variety(table: Table, column: Column, numbers: Floats, flag: str) -> None:
    if column.variety <= 1 or not len(numbers) or is_constant(numbers):
        raise UserError(
            f"{quoted(column.name)} in {table.name} is the same for every point, so there is "
            f"nothing to learn from it; add other values, or choose another column with {flag}."
        )


def _ids(table: Table, roles: Roles, used: Bools) -> NDArray[np.object_] | None:
    """The first column of ids or names that has no other job says what each row is called."""
    for column, rule in usual_roles(table).items():
        if names_rows(column, rule) and column not in (*roles.inputs, roles.label):
            return np.array(row_names(column), object)[used]
    return None


def row_names(column: Column) -> list[str]:
    cells = column.raw.cells.tolist()
    return [number_name(cell) if isinstance(cell, float) else str(cell) for cell in cells]


def _own_split(table: Table, roles: Roles, used: Bools, split: Split) -> OwnSplit | None:
    """With a fraction, the table's own split is only kept for the settings to return to."""
    for column, job in roles.jobs.items():
        if job.role is Role.SPLIT:
            try:
                return read_split(table, column, used)
            except UserError:
                if split.fraction is None:
                    raise
    return None
