"""The table that `tui-nn columns` prints, in which the label, inputs and types can be changed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from tui_nn.app.dialogs.dialog import Dialog
from tui_nn.app.panels.lists import (
    DIALOG_KEYS,
    list_lines,
    moved,
)
from tui_nn.app.panels.parts import draw_tabs
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.draw.canvas import Canvas, Pen, shorten, width_of
from tui_nn.draw.theme import Theme
from tui_nn.errors import UserError
from tui_nn.tables.options import ReadOptions, as_list
from tui_nn.tables.printing import HEADINGS, ColumnEntry, count_of_lines
from tui_nn.tables.roles.jobs import Assignment, Named, Roles, choose_roles, usual_jobs
from tui_nn.tables.roles.label import label_choices
from tui_nn.tables.roles.rules import Role
from tui_nn.tables.table import Column, Layout
from tui_nn.tables.types.kinds import read_types
from tui_nn.text import count

LABEL, INPUTS, TYPES = PAGES = "label", "inputs", "types"
_QUESTIONS = {
    LABEL: "Which column should the network predict?",
    INPUTS: "Which columns may it learn from?",
    TYPES: "Are any numbers only codes, or classes?",
}
_KEYS = {LABEL: "↑↓ choose", INPUTS: "↑↓ space tick", TYPES: "↑↓ space switch"}
_TURNS = {"tab": 1, "right": 1, "shift+tab": -1, "left": -1}
_LONGEST_NAME, _NAME_AND_EXAMPLES = 17, 27
_ROWS_AROUND_LIST = 7

# It is given the columns, and whether the label holds values, if the user has said.
Pick = Callable[[ReadOptions, bool | None], object]


class ColumnPicker(Dialog):
    """Each column is a line, known by its position. Every change is a change to the flags."""

    def __init__(
        self, layout: Layout, given: ReadOptions, regression: bool | None, pick: Pick
    ) -> None:
        self._table, self._regression, self._pick = read_types(layout, given), regression, pick
        named = Named.of(self._table, given)
        labels = [*filter(None, [named.label]), *label_choices(self._table, named.taken)]
        self._labels = [column.raw.position for column in labels]
        self._shown = [c.raw.position for c in self._table.columns if c.variety or c.raw.heading]
        self._page, self._cursor = LABEL, self._labels[0]
        longest = max(width_of(column.name) for column in self._table.columns)
        self._name_width = min(max(longest, len(HEADINGS.column)), _LONGEST_NAME)
        self._examples_width = _NAME_AND_EXAMPLES - self._name_width
        self._options = replace(given, label=labels[0].name)
        self._roles: Roles | None = None
        self._problem = ""
        self._refresh(may_reset_inputs=True)

    @property
    def _label(self) -> Column:
        return self._table.find(self._options.label or "")

    @property
    def _bare_options(self) -> ReadOptions:
        return replace(self._options, x=None, y=None, inputs=None, ignore=None)

    def _refresh(self, may_reset_inputs: bool = False) -> None:
        try:
            self._roles = choose_roles(self._table, self._options, self._regression)
            self._problem = ""
        except UserError as error:
            self._roles, self._problem = None, str(error)
            if may_reset_inputs:
                self._options = self._bare_options
                self._refresh()

    def _tick(self, column: Column) -> None:
        """Write the ticks as the shorter flag: the columns to leave out, if that gives them."""
        inputs = self._roles.inputs if self._roles else []
        ticked = [c for c in self._table.columns if (c in inputs) != (c is column)]
        if column is self._label or not ticked:
            return
        bare = self._bare_options
        self._options = replace(bare, inputs=as_list(c.name for c in ticked))
        with suppress(UserError):
            usual = choose_roles(self._table, bare)
            if set(ticked) <= set(usual.inputs) and not usual.is_place:
                left_out = [c.name for c in usual.inputs if c not in ticked]
                self._options = replace(bare, ignore=as_list(left_out) or None)
        self._refresh()

    def _switch_type(self, column: Column) -> None:
        """A label switches between classes and values, and any other between codes and numbers."""
        listed = self._table.find_all(self._options.categories)
        if column is self._label and column not in listed:
            if column.variety <= MAX_CLASSES:
                self._regression = bool(self._roles and not self._roles.is_regression)
        elif column in listed or not column.has_words:
            chosen = [c.name for c in self._table.columns if (c in listed) != (c is column)]
            self._options = replace(self._options, categories=as_list(chosen) or None)
            self._table = read_types(self._table.layout, self._options)
        self._refresh()

    def _go_to(self, position: int) -> None:
        self._cursor = position
        if self._page == LABEL:  # the ticks stay as they were, unless the new label spoils them
            self._options = replace(self._options, label=self._table.columns[position].name)
            self._regression = None
            self._refresh(may_reset_inputs=True)

    def _turn_to(self, page: str) -> None:
        self._page = page
        if page == LABEL:
            self._cursor = self._label.raw.position

    def _change(self) -> None:
        if self._page == INPUTS:
            self._tick(self._table.columns[self._cursor])
        elif self._page == TYPES:
            self._switch_type(self._table.columns[self._cursor])

    def press(self, key: str, screen_height: int) -> None:
        stops = [at for at in self._shown if self._page != LABEL or at in self._labels]
        here = stops.index(self._cursor)
        if key == "enter":
            self._finish()
        elif key == "space":
            self._change()
        elif key in _TURNS:
            self._turn_to(PAGES[(PAGES.index(self._page) + _TURNS[key]) % len(PAGES)])
        elif key in DIALOG_KEYS:
            self._go_to(stops[moved(here, DIALOG_KEYS[key], len(stops), wraps=True)])
        elif len(key) == 1:  # a letter goes to the next name that starts with it
            for at in stops[here + 1 :] + stops[:here]:
                if self._table.columns[at].name[0].lower() == key.lower():
                    self._go_to(at)
                    break

    def _roll(self, place: int) -> None:
        """The wheel passes over what cannot be the label, as the arrows do."""
        if self._shown[place] != self._cursor:
            self.press("up" if self._shown[place] < self._cursor else "down", 0)

    def _click(self, place: int) -> None:
        position = self._shown[place]
        if self._page != LABEL:
            self._cursor = position
            self._change()
        elif position == self._cursor:
            self._finish()
        elif position in self._labels:
            self._go_to(position)

    def _finish(self) -> None:
        if self._roles is not None:
            self.result = partial(self._pick, self._options, self._regression)

    def draw(self, screen: Canvas, theme: Theme) -> None:
        screen.fill(theme.text)
        keys = f"{_KEYS[self._page]}  tab next  enter train  esc"
        title = f"Columns of {self._table.name}"
        box = self.draw_box(screen, theme, title, keys, len(self._shown) + _ROWS_AROUND_LIST)
        after_tabs = draw_tabs(box, PAGES, self._page, theme, self._turn_to)
        box.text(after_tabs + 1, 0, _QUESTIONS[self._page], theme.strong)
        self._draw_list(box.part(0, 2, height=box.height - _ROWS_AROUND_LIST + 1), theme)
        if self._roles is None:
            box.paragraph(box.height - 3, self._problem, theme.bad)
            return
        label, column = self._label, self._table.columns[self._cursor]
        kind = "values" if self._roles.is_regression else f"{label.variety} classes"
        inputs = count(len(self._roles.inputs), "column")
        lines = [
            (f"Predict {shorten(label.name, 30)} ({kind}) from {inputs}.", theme.text),
            (f"{column.name}: {self._entry(column).why}.", theme.muted),
            (count_of_lines(self._table.layout), theme.muted),
        ]
        for y, (text, pen) in enumerate(lines, box.height - len(lines)):
            box.text(0, y, shorten(text, box.width), pen)

    def _entry(self, column: Column) -> ColumnEntry:
        jobs = self._roles.jobs if self._roles else usual_jobs(self._table, self._label)
        job = Assignment(Role.LABEL, "chosen") if column is self._label else jobs[column]
        return ColumnEntry.of(column, job, self._examples_width)

    def _draw_list(self, canvas: Canvas, theme: Theme) -> None:
        self._draw_entry(
            canvas.part(4, 0, canvas.width - 5, 1), HEADINGS, theme.muted, theme.muted, theme
        )
        chosen = self._shown.index(self._cursor)
        lines = list_lines(
            canvas.part(0, 1), theme, len(self._shown), chosen, self._roll, self._click
        )
        marks = dict.fromkeys(self._roles.inputs if self._roles else (), ("[✓]", theme.good))
        marks[self._label] = " → ", theme.accent
        for place, line in lines:
            position = self._shown[place]
            column = self._table.columns[position]
            entry = self._entry(column)
            line.spans(0, 0, [marks.get(column, ("[ ]", theme.muted))])
            pen = theme.text if column in marks else theme.muted
            name_pen = theme.selected if position == self._cursor else pen
            self._draw_entry(line.part(4, 0, line.width - 5), entry, name_pen, pen, theme)

    def _draw_entry(
        self, line: Canvas, entry: ColumnEntry, name_pen: Pen, pen: Pen, theme: Theme
    ) -> None:
        line.text(0, 0, shorten(entry.column, self._name_width), name_pen)
        facts = f" {entry.type:<11}{entry.role:<6}{entry.gaps:>5}  "
        x = line.text(self._name_width, 0, facts, pen)
        line.text(x, 0, shorten(entry.examples, self._examples_width), theme.muted)
        x += self._examples_width + 1
        why_pen = (
            theme.accent
            if entry.role in (Role.ID, Role.UNUSED, Role.GROUP, Role.TIME)
            else theme.muted
        )
        line.text(x, 0, shorten(entry.why, line.width - x), why_pen)
