"""Giving every column its role. By default, all that are usable are inputs."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_nn.data import names
from tui_nn.data.pictures import SMALLEST_SIDE, parse_size, square_size
from tui_nn.data.splits import By
from tui_nn.errors import UserError
from tui_nn.tables.cells import looks_numeric, quoted
from tui_nn.tables.options import NONE, ChooseColumns, ReadOptions, advice, is_none
from tui_nn.tables.roles.label import (
    NARROW,
    Candidates,
    guess_label,
    is_spoilt_label,
    label_beside_picture,
    label_choices,
    may_be_label,
)
from tui_nn.tables.roles.rules import CLASS_RULES, FAULTY, Role, is_called_label, usual_roles
from tui_nn.tables.roles.splitting import Grouped, find_grouping
from tui_nn.tables.table import Column, Kind, Rule, Table, first_rule, listed
from tui_nn.tables.types.values import check, summary_of_fault
from tui_nn.text import count, listing

IGNORED, NOT_CHOSEN = "ignored", "not chosen"


class Assignment(NamedTuple):
    """A column's role, and the reason for any but a plain input's."""

    role: Role
    why: str = ""


@dataclass(frozen=True)
class Roles:
    """What each of a table's columns does."""

    jobs: dict[Column, Assignment]
    inputs: list[Column]  # in the order that the network takes them
    is_place: bool  # the inputs are coordinates, or are projected to some
    label: Column
    is_regression: bool
    why_so: str  # the rule by which the label holds values, or classes
    grouped: Grouped | None
    subjects_as_input: Column | None  # it would have been held out, had it not been named


class Named(NamedTuple):
    """The columns that flags name."""

    x: Column | None
    y: Column | None
    label: Column | None
    inputs: list[Column]
    ignored: list[Column]

    @classmethod
    def of(cls, table: Table, options: ReadOptions) -> "Named":
        choices = options.x, options.second_input, options.label
        x, y, label = (None if choice is None else table.find(choice) for choice in choices)
        named = cls(x, y, label, table.find_all(options.inputs), table.find_all(options.ignore))
        if options.image is not None:
            options.refuse("--image gives a picture", "x", "y", "project", "categories")
        if (options.x or options.y) and (options.project or options.inputs):
            flag = "--project" if options.project else "--inputs"
            raise UserError(f"{flag} chooses all the inputs; leave out --x and --y.")
        every = [*named.taken, *filter(None, [label])]
        for column in every:
            if every.count(column) > 1:
                raise UserError(f"{quoted(column.name)} is chosen twice; choose different columns.")
        return named

    @property
    def taken(self) -> list[Column]:
        return [*filter(None, (self.x, self.y)), *self.inputs, *self.ignored]


def choose_roles(table: Table, options: ReadOptions, regression: bool | None = None) -> Roles:
    """Choose them, or ask for the label, or say why no choice would work."""
    named = Named.of(table, options)
    usual = {c: rule for c, rule in usual_roles(table).items() if c not in named.ignored}
    given = [
        table.find(flag) for flag in (options.group, options.time) if flag and not is_none(flag)
    ]
    named, why = _with_label(table, {c: usual[c] for c in usual if c not in given}, named, options)
    assert named.label is not None
    jobs = usual_jobs(table, named.label)
    usable = [column for column in usual if jobs[column].role is Role.INPUT]
    named_inputs = [*filter(None, (named.x, named.y)), *named.inputs]
    only_input = usable if len(usable) == 1 and options.group is None else []
    grouped = find_grouping(table, named.label, options, named_inputs + only_input)
    forgone = (
        None if grouped or not named_inputs else find_grouping(table, named.label, options, [])
    )
    if grouped and grouped.grouping.by is By.GROUPS:
        usual.pop(grouped.column, None)
        usable = [column for column in usable if column in usual]
    if options.image is None:
        inputs, is_place = _choose_inputs(table, usual, usable, named, options)
    else:
        pixels = named.inputs or possible_pixels({column: jobs[column] for column in usual})
        inputs, is_place = _whole_picture(table, pixels, options.image), False

    for column, job in jobs.items():
        if column in inputs:
            check(table, column)
            jobs[column] = Assignment(Role.INPUT)
        elif column in named.ignored and job.role is not Role.SPLIT:
            jobs[column] = Assignment(Role.UNUSED, IGNORED)
        elif job.role is Role.INPUT:
            is_asked = options.inputs or options.x or options.y
            other = "not projected" if options.project else "not x or y"
            jobs[column] = Assignment(Role.UNUSED, NOT_CHOSEN if is_asked else other)
    if grouped is not None:
        role = Role.TIME if grouped.grouping.by is By.TIME else Role.GROUP
        jobs[grouped.column] = Assignment(role, grouped.why)
    is_regression, because = _is_regression(table, named.label, regression, options)
    jobs[named.label] = Assignment(Role.LABEL, why)
    subjects = forgone.column if forgone else None
    return Roles(jobs, inputs, is_place, named.label, is_regression, because, grouped, subjects)


def usual_jobs(table: Table, label: Column | None) -> dict[Column, Assignment]:
    """Row numbers are set aside too, unless they may be a time, or nothing else is left."""
    jobs = {
        column: Assignment(role, summary_of_fault(table, column) if why == FAULTY else why)
        for column, (why, _, role) in usual_roles(table).items()
    }
    if label is not None:
        jobs[label] = Assignment(Role.LABEL)
    inputs = [column for column in jobs if jobs[column].role is Role.INPUT]
    counters = [c for c in inputs if c.counts_up and not names.suggests_time(c.name)]
    if len(counters) < len(inputs):
        unmeant = [column for column in counters if not names.count_known([column.name])]
        jobs |= dict.fromkeys(unmeant, Assignment(Role.ID, "row numbers"))
    return jobs


def _with_label(
    table: Table, usual: dict[Column, Rule[Role]], named: Named, options: ReadOptions
) -> tuple[Named, str]:
    """Fill in the label, and any x and y that go by their names. Return the reason too."""
    called = [c for c in usual if is_called_label(c) and c not in named.taken]
    label, why = named.label, "--label says so"
    if label is None and len(called) > 1:
        raise _question(table, named, "two names could mark it")
    if label is None and called:
        label, why = called[0], "its name says so"

    if label is None and (end := label_beside_picture(usual)) and end not in named.taken:
        pixels = [column for column in usual if column is not end]
        if options.image is not None or likely_size(pixels):
            label, why = end, "beside the pixels"

    x, y = named.x, named.y
    if not (options.project or options.image or named.inputs):
        x, y = named_pair([column for column in usual if column is not label], x, y)
        y = None if options.wants_one_input else y
    if label is None:
        taken = [*filter(None, (x, y)), *named.inputs]
        candidates = Candidates(usual, taken, up=None if named.y else y)
        label, why = guess_label(candidates)
        if y and not candidates.free and (named.y or names.stem(y.name) == "y"):
            label, why, y = y, "what goes up is the value", None
    if label is None:
        raise _question(table, named, why)
    return named._replace(x=x, y=y, label=label), why


def named_pair(
    columns: list[Column], across: Column | None, up: Column | None
) -> tuple[Column | None, Column | None]:
    """Fill in x and y from names such as `x` and `y`, unless those columns have other jobs."""
    by_name = {column.name: column for column in columns}
    if pair := names.coordinate_pair(list(by_name)):
        x, y = by_name[pair[0]], by_name[pair[1]]
        if x is not up and y is not across:
            return across or x, up or y
    return across, up


def _choose_inputs(
    table: Table,
    usual: dict[Column, Rule[Role]],
    usable: list[Column],
    named: Named,
    options: ReadOptions,
) -> tuple[list[Column], bool]:
    """Return them, and whether they are a place."""
    if options.project:
        return named.inputs or _projectable(table, usable), True
    if named.inputs:
        return named.inputs, False
    given = [c for c in usual if not (c.raw.is_index or usual[c].outcome is Role.SPLIT)]
    if table.layout.is_pair and 1 < len(given) <= 3 and not (options.x or options.y):
        return given[:-1], False  # so few are all meant, even one that counts up
    if named.x and named.y:
        are_x_and_y = {names.stem(named.x.name), names.stem(named.y.name)} == {"x", "y"}
        if are_x_and_y or set(usable) <= {named.x, named.y}:
            return [named.x, named.y], True
    if options.x or options.y:
        return _coordinates(table, usable, named, 1 if options.wants_one_input else 2), True
    _check_narrow(table, usual)
    if not usable:
        raise _nothing_to_learn(table)
    return usable, False


def possible_pixels(jobs: dict[Column, Assignment]) -> list[Column]:
    """A picture needs all its columns of numbers, even a corner that is always blank."""
    return [
        column
        for column, job in jobs.items()
        if job.role in (Role.INPUT, Role.UNUSED) and column.is_numeric and column.variety
    ]


def likely_size(pixels: list[Column]) -> tuple[int, int] | None:
    """Give the size of the square pictures that these columns look like, if they do."""
    if len(pixels) < SMALLEST_SIDE**2 or not all(column.is_numeric for column in pixels):
        return None
    return square_size(np.array([column.values[:1000] for column in pixels]).T)


def _whole_picture(table: Table, pixels: list[Column], size: str) -> list[Column]:
    width, height = parse_size(size)
    if len(pixels) != width * height or not all(column.is_numeric for column in pixels):
        found = count(sum(column.is_numeric for column in pixels), "column")
        raise UserError(
            f"--image {width}x{height} needs {width * height} columns of numbers besides the "
            f"label, and {table.name} has {found}; change the size, or --ignore any others."
        )
    return pixels


def _coordinates(table: Table, usable: list[Column], named: Named, wanted: int) -> list[Column]:
    """A coordinate that was not given is the one usable column that is left."""
    given = list(filter(None, (named.x, named.y)))
    missing = wanted - len(given)
    free = [column for column in usable if column not in given] if missing else []
    if len(numeric := [column for column in free if column.is_numeric]) >= missing:
        free = numeric
    for column in given:
        check(table, column)
    if len(free) > missing or not (given or free):
        raise ChooseColumns(
            f"--x and --y go together, and {table.name} has {listed(table.layout)}; give "
            f"both, or --y {NONE} for one input, or list any number with --inputs.",
            table,
        )
    return given + free if named.x else free + given


def _projectable(table: Table, usable: list[Column]) -> list[Column]:
    """A column that is mostly gaps would take most of the rows with it."""
    numeric = [column for column in usable if column.is_numeric and not column.counts_up]
    inputs = [column for column in numeric if 2 * column.filled >= len(table.layout)]
    if len(inputs) < 2:
        raise UserError(
            f"--project needs two columns of numbers besides the label, which {table.name} lacks; "
            "leave it out."
        )
    return inputs


def _check_narrow(table: Table, usual: dict[Column, Rule[Role]]) -> None:
    """So few columns are all meant, so a bad cell in any of them stops the reading."""
    data = [column for column in usual if may_be_label(column, usual[column])]
    for column in data if len(data) <= NARROW else ():
        check(table, column)


def _question(table: Table, named: Named, doubt: str) -> UserError:
    """Ask for the label, unless no answer would do."""
    usual = {c: rule for c, rule in usual_roles(table).items() if c not in named.ignored}
    _check_narrow(table, usual)
    if not (labels := label_choices(table, named.taken)):
        return _nothing_to_learn(table)
    is_narrow = sum(may_be_label(column, usual[column]) for column in usual) < NARROW
    for column, rule in usual.items():
        if column.faults or (is_narrow and is_spoilt_label(column, rule)):
            doubt = f"{column.name} holds {_contents(table, column)}"
    return ChooseColumns(
        f"It is not plain which column of {table.name} to predict, out of {listed(table.layout)} "
        f"({doubt}); {advice('label', labels[0].name)}.",
        table,
    )


def _nothing_to_learn(table: Table) -> UserError:
    if len(table.layout) == 1:
        return UserError(f"{table.name} has 1 row; choose a table with a row per point.")
    for column in table.columns[:NARROW]:
        check(table, column)
    shown = [column for column in table.columns if column.variety or column.faults][:12]
    contents = listing([f"{c.name} ({_contents(table, c)})" for c in shown] or ["gaps"], "and")
    marks = Counter(re.findall(r"[^\w\s.-]", str(table.columns[0].raw.cells[1])))
    way_out = "add what is missing"
    if len(table.columns) == 1 and table.layout.separator and marks:
        way_out = advice("separator", marks.most_common(1)[0][0])
    return UserError(
        f"{table.name} needs a column to learn from and one to predict, "
        f"but has only {contents}; {way_out}."
    )


def _contents(table: Table, column: Column) -> str:
    if column.faults:
        return summary_of_fault(table, column)
    if column.variety <= 1:
        return "one value" if column.variety else "no values"
    if usual_roles(table)[column].outcome is Role.ID:
        return "ids"
    return f"{column.variety:,} different texts" if column.has_words else column.kind


def _is_regression(
    table: Table, label: Column, asked: bool | None, options: ReadOptions
) -> tuple[bool, str]:
    """Say whether the label holds values, and why; or refuse one that holds neither."""
    check(table, label)
    words = label.categories.names if label.categories else ()
    is_unique = label.kind is Kind.TEXT and label.variety == label.filled > 2
    problem = ""
    if label.kind is Kind.DATES and (asked or label.filled < 1.5 * label.variety):
        problem = "holds dates, which cannot be the label;"
    elif asked and label.has_words and not all(map(looks_numeric, words)):
        problem = "holds text, but regression needs numbers; leave out --loss squared, or"
    elif is_unique and asked is None and options.label is None:
        problem = "never repeats, so it has no classes to learn; add more rows, or"
    if problem:
        raise UserError(
            f"{quoted(label.name)} in {table.name} {problem} choose another column with --label."
        )
    why, _, is_classes = first_rule(CLASS_RULES, label)
    if asked is None:
        return not is_classes, why
    return asked, "that was asked for"
