"""The picker of a table's label and inputs, over the table's own first rows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from tui_nn.app.dialogs.dialog import Dialog, draw_scrollbar
from tui_nn.app.panels.parts import draw_tabs, window
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.draw.canvas import Canvas, shorten
from tui_nn.draw.theme import Theme
from tui_nn.errors import UserError
from tui_nn.tables.columns import Choice, choose_columns
from tui_nn.tables.fields import Field, survey
from tui_nn.tables.finding import find_field
from tui_nn.tables.options import ReadOptions, as_list
from tui_nn.tables.suggestions import label_choices
from tui_nn.tables.table import Table
from tui_nn.text import count

NAME_WIDTH, CELL_WIDTH, ROWS_SHOWN = 22, 10, 5
LABEL, INPUTS, TASK = "label", "inputs", "read as"
_QUESTIONS = {
    LABEL: "Which column should the network predict?",
    INPUTS: "Which columns may it learn from?",
    TASK: "Are its numbers classes, or values?",
}
_KEYS = {LABEL: "↑↓ choose", INPUTS: "↑↓ space tick", TASK: "↑↓ switch"}
_STEPS = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}
_TURNS = {"tab": 1, "right": 1, "shift+tab": -1, "left": -1}

# It is given the columns, and whether the label holds values, if the user has said.
Pick = Callable[[ReadOptions, bool | None], object]


class ColumnPicker(Dialog):
    """Each column is a line. The first page moves the label among them, and the next ticks them."""

    def __init__(
        self, table: Table, given: ReadOptions, regression: bool | None, pick: Pick
    ) -> None:
        self._table, self._regression, self._pick = table, regression, pick
        self._fields = [f for f in survey(table).fields if f.kinds or f.column.heading]
        first_rows = np.arange(min(len(survey(table).table), ROWS_SHOWN))
        self._cells = {f: f.column.cells.take(first_rows).tolist() for f in self._fields}
        choices = [given.label] if given.label else []
        self._labels = [find_field(table, name) for name in choices + label_choices(table, given)]
        self._options = replace(given, label=self._labels[0].name)
        self._page, self._cursor = LABEL, self._labels[0]
        self._choice: Choice | None = None
        self._problem = ""
        self._refresh()
        if self._choice is None:  # the inputs that were given will not do, so start from them all
            self._choose_label(self._cursor)

    @property
    def _label(self) -> Field:
        return find_field(self._table, self._options.label or "")

    @property
    def _inputs(self) -> list[Field]:
        return self._choice.inputs if self._choice else []

    @property
    def _pages(self) -> list[str]:
        label = self._label
        can_switch = (label.is_numeric or label.spells_numbers) and label.kinds <= MAX_CLASSES
        return [LABEL, INPUTS, TASK][: 2 + can_switch]

    @property
    def _is_regression(self) -> bool:
        by_itself = self._label.is_numeric and not self._label.is_classes
        return by_itself if self._regression is None else self._regression

    def _refresh(self) -> None:
        try:
            self._choice, self._problem = choose_columns(self._table, self._options), ""
        except UserError as error:
            self._choice, self._problem = None, str(error)

    def _choose_label(self, label: Field) -> None:
        """The ticks stay as they were, unless the new label spoils them."""
        self._options, self._regression = replace(self._options, label=label.name), None
        self._refresh()
        if self._choice is None:
            self._options = replace(self._options, x=None, y=None, inputs=None, ignore=None)
            self._refresh()

    def _tick(self, field: Field) -> None:
        """Write the ticks as the shorter flag: the columns to leave out, if that gives them."""
        ticked = [f for f in self._fields if (f in self._inputs) != (f is field)]
        if field is self._label or not ticked:
            return
        bare = replace(self._options, x=None, y=None, inputs=None, ignore=None)
        self._options = replace(bare, inputs=as_list(f.name for f in ticked))
        with suppress(UserError):
            usual = choose_columns(self._table, bare)
            if set(ticked) <= set(usual.inputs) and not usual.is_place:
                left_out = [f.name for f in usual.inputs if f not in ticked]
                self._options = replace(bare, ignore=as_list(left_out) if left_out else None)
        self._refresh()

    def _go_to(self, field: Field) -> None:
        self._cursor = field
        if self._page == LABEL and field in self._labels:
            self._choose_label(field)

    def _turn_to(self, page: str) -> None:
        self._page, self._cursor = page, self._cursor if page == INPUTS else self._label

    def press(self, key: str, screen_height: int) -> None:
        fields = [f for f in self._fields if self._page == INPUTS or f in self._labels]
        at = fields.index(self._cursor) if self._cursor in fields else 0
        if key == "enter":
            self._finish()
        elif key in _TURNS:
            self._turn_to(
                self._pages[(self._pages.index(self._page) + _TURNS[key]) % len(self._pages)]
            )
        elif self._page == TASK:
            self._regression = self._is_regression != (key in ("up", "down", "space"))
        elif key == "space" and self._page == INPUTS:
            self._tick(self._cursor)
        elif key in _STEPS:
            self._go_to(fields[(at + _STEPS[key]) % len(fields)])
        elif len(key) == 1:  # a letter goes to the next name that starts with it
            following = fields[at + 1 :] + fields[: at + 1]
            self._go_to(
                next((f for f in following if f.name[0].lower() == key.lower()), fields[at])
            )

    def _click(self, field: Field) -> None:
        if self._page == LABEL and field is self._label:
            self._finish()
        elif self._page == INPUTS:
            self._cursor = field
            self._tick(field)
        elif field in self._labels:
            self._turn_to(LABEL)
            self._go_to(field)

    def _finish(self) -> None:
        if self._choice is not None:
            self.result = partial(self._pick, self._options, self._regression)

    def draw(self, screen: Canvas, theme: Theme) -> None:
        screen.fill(theme.text)
        keys = f"{_KEYS[self._page]}  tab next  enter train  esc"
        title = f"Columns of {self._table.name}"
        box = self.draw_box(screen, theme, title, keys, len(self._fields) + 5)
        box.text(
            draw_tabs(box, self._pages, self._page, theme, self._turn_to) + 1,
            0,
            _QUESTIONS[self._page],
            theme.strong,
        )
        lines = box.part(0, 2, height=box.height - 5)
        shown = window(len(self._fields), self._fields.index(self._cursor), lines.height)
        lines.on_mouse(wheel=lambda direction: self.press("up" if direction > 0 else "down", 0))
        for y, place in enumerate(shown):
            self._draw_column(lines.part(0, y, lines.width - 1, 1), self._fields[place], theme)
        draw_scrollbar(lines, shown, len(self._fields), theme)
        kind = "values" if self._is_regression else f"{self._label.kinds} classes"
        words = f"Predict {self._label.name} ({kind}) from {count(len(self._inputs), 'column')}."
        box.paragraph(
            box.height - 2, self._problem or words, theme.bad if self._problem else theme.text
        )

    def _draw_column(self, line: Canvas, field: Field, theme: Theme) -> None:
        is_label, is_input = field is self._label, field in self._inputs
        mark = (
            (" → ", theme.accent)
            if is_label
            else ("[✓]", theme.good)
            if is_input
            else ("[ ]", theme.muted)
        )
        pen = theme.text if is_input or is_label else theme.muted
        name = shorten(field.name, NAME_WIDTH - 5)
        line.spans(
            0, 0, [mark, (" ", pen), (name, theme.selected if field is self._cursor else pen)]
        )
        why = self._choice.set_aside.get(field.name, "") if self._choice else ""
        cells = self._cells[field][: 2 if why else None]
        for place, cell in enumerate(cells):
            line.text(
                NAME_WIDTH + place * CELL_WIDTH, 0, shorten(str(cell), CELL_WIDTH - 1), theme.muted
            )
        line.text(NAME_WIDTH + 2 * CELL_WIDTH, 0, shorten(why, 32), theme.accent)
        line.on_click(partial(self._click, field))
