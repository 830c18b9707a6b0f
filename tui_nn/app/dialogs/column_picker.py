"""The picker of a table's columns, with a live scatter of the choice."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tui_nn.app.dialogs.dialog import Dialog, draw_scrollbar
from tui_nn.data.dataset import Dataset
from tui_nn.data.edits import switch_task
from tui_nn.data.splits import Split
from tui_nn.draw.canvas import Canvas, shorten
from tui_nn.draw.plane import scatter
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Camera, draw_axes
from tui_nn.errors import UserError
from tui_nn.tables.columns import find_field
from tui_nn.tables.options import NO_COLUMN, ReadOptions
from tui_nn.tables.points import read_points
from tui_nn.tables.suggestions import best_pair, input_choices, label_choices
from tui_nn.tables.table import Table
from tui_nn.text import count

ROWS = 20
LIST_WIDTH = 30
PREVIEW_POINTS = 1000
ACROSS, UP, LABEL, TASK = "across", "up", "label", "read as"
ALL_COLUMNS, ONE_INPUT = "all columns, by PCA", "none: one input"
CLASSES, VALUES = "classes", "values"
_STEPS = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}
_TURNS = {"tab": 1, "right": 1, "shift+tab": -1, "left": -1}

# It is given the columns, and whether the label holds values, if the user has said.
Pick = Callable[[ReadOptions, bool | None], object]


class ColumnPicker(Dialog):
    """Each role has a column. Up and down change the one in hand, and tab takes the next role."""

    def __init__(
        self, table: Table, given: ReadOptions, split: Split, regression: bool | None, pick: Pick
    ) -> None:
        self._table, self._given, self._pick = table.sample(PREVIEW_POINTS), given, pick
        self._split, self._best_pair = split, partial(best_pair, table, split=split)
        asked = find_field(table, given.label) if given.label else None
        self._labels, self._inputs = label_choices(table, asked), input_choices(table)
        label = self._labels[0]
        x, y = self._best_pair(label, regression=regression)
        y = ONE_INPUT if given.y == NO_COLUMN else _spelt_as_in(table, given.y, self._inputs) or y
        x = ALL_COLUMNS if given.project else _spelt_as_in(table, given.x, self._inputs) or x
        self._chosen = {LABEL: label, ACROSS: x, UP: y or ONE_INPUT}
        self._follows_label = not (given.x or given.y or given.project)
        self._regression, self._role = regression, LABEL
        self._data: Dataset | None = None
        self._problem = ""
        self._refresh()

    @property
    def _options(self) -> ReadOptions:
        x, y, label = (self._chosen[role] for role in (ACROSS, UP, LABEL))
        if x == ALL_COLUMNS:
            return replace(self._given, x=None, y=None, label=label, project="pca")
        y = NO_COLUMN if y == ONE_INPUT else y
        return replace(self._given, x=x, y=y, label=label, project=None)

    def _choices(self, role: str) -> list[str]:
        if role == LABEL:
            return self._labels
        if role == TASK:
            return [CLASSES, VALUES]
        free = [name for name in self._inputs if name != self._chosen[LABEL]]
        if role == UP:
            return [*(name for name in free if name != self._chosen[ACROSS]), ONE_INPUT]
        return [*free, ALL_COLUMNS] if len(free) > 2 else free

    def _refresh(self) -> None:
        """Mend a column that has two roles, and read the sample afresh."""
        for role in (ACROSS, UP):
            if self._chosen[role] not in (choices := self._choices(role)):
                self._chosen[role] = choices[0]
        self._roles = (
            [LABEL, ACROSS] if self._chosen[ACROSS] == ALL_COLUMNS else [LABEL, ACROSS, UP]
        )
        try:
            reading = read_points(self._table, self._options, self._regression, self._split)
            self._data = reading.dataset
        except UserError as error:
            self._data, self._problem = None, str(error)
            return
        self._chosen[TASK] = VALUES if self._data.is_regression else CLASSES
        if _can_switch(self._data):
            self._roles.append(TASK)

    def _choose(self, name: str) -> None:
        role, before = self._role, self._chosen[self._role]
        self._chosen[role] = name
        if role == TASK:
            self._regression = name == VALUES
        elif role == LABEL:
            self._regression = None
            if self._follows_label:
                x, y = self._best_pair(name)
                self._chosen |= {ACROSS: x, UP: y or ONE_INPUT}
        else:
            self._follows_label = False
            if role == ACROSS and name == self._chosen[UP]:
                self._chosen[UP] = before
        self._refresh()

    def _turn_to(self, role: str) -> None:
        self._role = role

    def press(self, key: str, screen_height: int) -> None:
        choices = self._choices(self._role)
        at = choices.index(self._chosen[self._role])
        if key == "enter":
            self._finish()
        elif key in _TURNS:
            place = self._roles.index(self._role) if self._role in self._roles else 0
            self._turn_to(self._roles[(place + _TURNS[key]) % len(self._roles)])
        elif key in _STEPS:
            self._choose(choices[(at + _STEPS[key]) % len(choices)])
        elif len(key) == 1:  # a letter goes to the next name that starts with it
            following = choices[at + 1 :] + choices[: at + 1]
            self._choose(next((n for n in following if n[0].lower() == key.lower()), choices[at]))

    def _finish(self) -> None:
        if self._data is not None:
            self.result = partial(self._pick, self._options, self._regression)

    def draw(self, screen: Canvas, theme: Theme) -> None:
        keys = "↑↓ choose  tab next  enter open  esc"
        box = self.draw_box(screen, theme, f"Columns of {self._table.name}", keys, ROWS)
        side = box.part(width=LIST_WIDTH)
        for y, role in enumerate(self._roles):
            row, is_in_hand = side.part(0, y, height=1), role == self._role
            row.text_before(7, 0, role, theme.accent if is_in_hand else theme.muted)
            name = shorten(self._chosen[role], LIST_WIDTH - 8)
            row.text(8, 0, name, theme.accent._replace(bold=True) if is_in_hand else theme.text)
            row.on_click(partial(self._turn_to, role))
        side.text(0, 4, "─" * LIST_WIDTH, theme.faint)
        self._draw_choices(side.part(0, 5), theme)
        self._draw_preview(box.part(LIST_WIDTH + 1), theme)

    def _draw_choices(self, canvas: Canvas, theme: Theme) -> None:
        choices = self._choices(self._role)
        at = choices.index(self._chosen[self._role])
        first = max(0, min(at - canvas.height // 2, len(choices) - canvas.height))
        shown = range(first, min(len(choices), first + canvas.height))
        canvas.on_mouse(wheel=lambda direction: self.press("up" if direction > 0 else "down", 0))
        for y, index in enumerate(shown):
            row = canvas.part(0, y, canvas.width - 1, 1)
            pen, pointer = (theme.selected, "›") if index == at else (theme.text, " ")
            row.fill(pen)
            row.text(0, 0, pointer + shorten(choices[index], row.width - 1), pen)
            row.on_click(self._finish if index == at else partial(self._choose, choices[index]))
        draw_scrollbar(canvas, shown, len(choices), theme)

    def _draw_preview(self, canvas: Canvas, theme: Theme) -> None:
        data = self._data
        if data is None:
            canvas.part(1).paragraph(0, self._problem, theme.bad)
            return
        plane, viewport = draw_axes(canvas.part(height=canvas.height - 1), Camera.on(data), theme)
        plane.paste(scatter(data, viewport, theme))
        facts = "values" if data.is_regression else f"{len(data.classes)} classes"
        if projection := data.inputs.projection:
            columns = count(len(data.inputs.columns), "column")
            facts += f"; {columns}, {projection.variance_kept:.0%} of variance"
        canvas.text_before(canvas.width, canvas.height - 1, facts, theme.muted)


def _spelt_as_in(table: Table, choice: str | None, usable: list[str]) -> str | None:
    """Find the usable column that a flag has named or numbered."""
    name = find_field(table, choice).name if choice else None
    return name if name in usable else None


def _can_switch(data: Dataset) -> bool:
    try:
        switch_task(data)
    except UserError:
        return False
    return True
