"""Taking a layout through the other three steps, and the one record of how it was read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.data.giveaways import giveaways
from tui_nn.data.pictures import spelt_size
from tui_nn.data.splits import By, Split
from tui_nn.tables.cells import quoted
from tui_nn.tables.encoding import Points, encode, needed_columns
from tui_nn.tables.options import Account, ReadOptions
from tui_nn.tables.printing import as_text, count_of_lines, notice, on_passed_over, reason
from tui_nn.tables.roles.jobs import (
    IGNORED,
    NOT_CHOSEN,
    Roles,
    choose_roles,
    likely_size,
    possible_pixels,
)
from tui_nn.tables.roles.rules import Role
from tui_nn.tables.table import Layout, Remark, Table
from tui_nn.tables.types import gaps
from tui_nn.tables.types.kinds import read_types
from tui_nn.text import count, numbers_in_runs, shortened, some_of


@dataclass(frozen=True, eq=False)
class Reading:
    """What each step decided. Notices, `tui-nn columns` and the picker all print from it."""

    table: Table
    roles: Roles
    points: Points
    split: Split

    @cached_property
    def remarks(self) -> list[Remark]:
        """The first says what was read. The others follow, with the most pressing first."""
        layout = self.table.layout
        return [
            _on_task(self),
            *_on_skipped(self),
            *_on_picture(self),
            *_on_giveaways(self),
            *_on_grouping(self),
            *on_passed_over(layout),
            *layout.remarks,
            *_on_set_aside(self),
            *_on_split(self),
            *_on_filled(self),
            *_on_encoding(self),
            _on_label(self.roles),
        ]

    @cached_property
    def likely_image(self) -> str | None:
        """Give the size of the pictures that the rows look like, if they were not read as any."""
        if self.points.dataset.inputs.image:
            return None
        size = likely_size(possible_pixels(self.roles.jobs))
        return size and spelt_size(size)

    @property
    def has_warning(self) -> bool:
        return any(remark.is_warning for remark in self.remarks)

    def notice(self, pointer: str = "tui-nn columns says more.") -> str:
        return notice(self.remarks, pointer)

    @property
    def account(self) -> Account:
        jobs, own = self.roles.jobs.items(), self.points.own_split
        columns = tuple(
            (c.name, c.kind, job.role, str(c.gaps.sum()), reason(c, job)) for c, job in jobs
        )
        remarks = tuple(remark.text for remark in self.remarks if remark.brief)
        return Account(count_of_lines(self.table.layout), columns, remarks, own and own.column)

    def __repr__(self) -> str:
        return as_text(self.table, self.roles.jobs, self.remarks)


def read(
    layout: Layout,
    options: ReadOptions,
    regression: bool | None = None,
    split: Split = Split(),  # noqa: B008
) -> Reading:
    """Whatever the options leave open is guessed, and so is `regression` if it is None."""
    table = read_types(layout, options)
    roles = choose_roles(table, options, regression)
    points = encode(table, roles, options, split)
    return Reading(table, roles, points, split)


def _on_task(reading: Reading) -> Remark:
    data = reading.points.dataset
    read, job = f"Read {count(len(data), 'point')}", "value" if data.is_regression else "class"
    label, names = f"with {shortened(data.label, 24)} as the {job}", data.inputs.names
    if data.inputs.image:
        read = f"Read {count(len(data), 'picture')}"
    brief = f"{read} from {count(len(names), 'column')}, {label}"
    return Remark(f"{read} from {some_of(names, 2)}, {label}" if len(names) <= 2 else brief, brief)


def _on_label(roles: Roles) -> Remark:
    kind, loss = ("values", "cross-entropy") if roles.is_regression else ("classes", "squared")
    can_switch = roles.label.is_numeric and roles.label.variety <= MAX_CLASSES
    remedy = f"--loss {loss} switches" if can_switch else ""
    return Remark(f"The label holds {kind}, since {roles.why_so}", remedy=remedy)


def _on_skipped(reading: Reading) -> Iterator[Remark]:
    if not (used := reading.points.used).all():
        skipped = f"Skipped {count(int((~used).sum()), 'row')}"
        cause = gaps.described((c.raw, c.gaps) for c in needed_columns(reading.roles))
        lines = numbers_in_runs("line", reading.table.layout.lines[~used].tolist())
        remedy = f"{lines}; {gaps.HOW_TO_CHANGE}"
        yield Remark(f"{skipped} with {cause}", f"{skipped} with gaps", remedy, is_warning=True)


def _on_picture(reading: Reading) -> Iterator[Remark]:
    if size := reading.likely_image:
        yield Remark(words := f"The rows look like pictures: --image {size} shows them", words)
    elif (data := reading.points.dataset).inputs.image and data.is_regression:
        yield Remark(words := "There is no pad, as the labels are not classes", words)


def _on_giveaways(reading: Reading) -> Iterator[Remark]:
    if (found := giveaways(reading.points.dataset)).columns:
        brief = f"{count(len(found.columns), 'column')} {found.verb} the label away"
        yield Remark(str(found), brief, "--ignore leaves a column out", is_warning=True)


def _on_grouping(reading: Reading) -> Iterator[Remark]:
    data = reading.points.dataset
    if subjects := reading.roles.subjects_as_input:
        words = f"{subjects.name} seems to mark subjects, but as an input it is not held out"
        remedy = "--group holds it out, and --group none says that it is meant"
        yield Remark(words, "Subjects may lie on both sides", remedy, is_warning=True)
    if data.grouping is None:
        return
    what, flag = ("whole groups", "group") if data.by is By.GROUPS else ("the latest rows", "time")
    is_own = reading.points.own_split is not None and reading.split.fraction is None
    brief = f"{'Folds hold' if is_own else 'Holds'} out {what}"
    remedy = f"--{flag} none splits at random"
    yield Remark(f"{brief}, by {data.grouping.column}", brief, remedy, is_warning=not is_own)
    if shared := data.groups_on_both_sides:
        words = f"{count(shared, 'group')} of its test rows also have training rows"
        yield Remark(words, "Groups lie on both sides", "--test-fraction splits anew", True)


def _on_set_aside(reading: Reading) -> Iterator[Remark]:
    names_by_reason: dict[str, list[str]] = {}
    for column, (role, why) in reading.roles.jobs.items():
        is_padding = not (column.variety or column.faults or column.raw.heading)
        is_guess = role in (Role.ID, Role.UNUSED) and why not in (IGNORED, NOT_CHOSEN)
        if is_guess and not is_padding:
            names_by_reason.setdefault(why, []).append(column.name)
    if names_by_reason:
        parts = [f"{some_of(names, 6)} ({why})" for why, names in names_by_reason.items()]
        brief = f"Set aside {count(sum(map(len, names_by_reason.values())), 'column')}"
        is_sound = not any(column.faults for column in reading.table.columns)
        remedy = "--inputs overrules it" if is_sound else "--inputs takes one, or says why not"
        yield Remark(f"Set aside {', '.join(parts)}", brief, remedy, is_warning=True)


def _on_split(reading: Reading) -> Iterator[Remark]:
    data, own = reading.points.dataset, reading.points.own_split
    marks = [column.name for column, job in reading.roles.jobs.items() if job.role is Role.SPLIT]
    if own is not None and reading.split.fraction is None:
        held = f"holds out {own.test.sum()} for testing"
        remedy = "--test-fraction overrides it"
        yield Remark(f"The column {marks[0]} {held}", f"The table {held}", remedy)
        if own.trains_on_validation:
            yield Remark(words := "Its validation rows are trained on", words)
    elif marks:
        yield Remark(f"--test-fraction overrides the column {marks[0]}", "Split it anew")

    originals = reading.points.originals
    is_trained_on = np.bincount(originals[~data.test], minlength=len(data)) > 0
    is_copy = (originals != np.arange(len(data))) & (data.labels[originals] == data.labels)
    if data.grouping is not None:  # two subjects, or two days, may well have the same inputs
        return
    if shared := is_trained_on[originals[data.test]].sum():
        words = f"{shared} of its test points have the same inputs as a training point"
        yield Remark(words, f"{shared} test points are copies", is_warning=True)
    elif 20 * is_copy.sum() >= len(data) + 60 and data.test.any():
        copies = f"{is_copy.sum()} are copies"
        yield Remark(f"{copies}, each kept on its original's side of the split", copies)


def _on_filled(reading: Reading) -> Iterator[Remark]:
    filled = [(column.raw, column.gaps & reading.points.used) for column in reading.roles.inputs]
    if total := sum(int(rows.sum()) for _, rows in filled):
        brief = f"Filled {count(total, 'gap')}"
        is_guess = any(
            c.raw.is_untyped or c.form.codes for c in reading.roles.inputs if c.gaps.any()
        )
        yield Remark(f"{brief}: {gaps.described(filled)}", brief, gaps.HOW_TO_CHANGE, is_guess)


def _on_encoding(reading: Reading) -> Iterator[Remark]:
    data = reading.points.dataset
    if data.classes and len(data) >= 10 and (sizes := np.bincount(data.class_indices)).min() == 1:
        rarest = quoted(data.classes[sizes.argmin()])  # which is often misspelt
        yield Remark(f"{rarest} has only one point", "A class has only one point")
    if projection := data.inputs.projection:
        kept = f"PC1 and PC2 keep {projection.variance_kept:.0%}"
        yield Remark(f"{kept} of the variance", kept)
    for column in data.inputs.columns:
        if column.words and column.slots is None:
            zero, one = column.words
            yield Remark(f"In {column.name}, {zero} is 0 and {one} is 1", "Two words are 0 and 1")
