"""The settings as a list: up and down choose, left and right change, enter types a value."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tui_nn import files
from tui_nn.app.context import Context
from tui_nn.app.dialogs.dialog import Question
from tui_nn.app.keymap import DIGITS, DIRECTIONS, Commands, command
from tui_nn.app.panels.lists import (
    LIST_KEYS,
    draw_scrollbar,
    list_command,
    moved,
    window,
)
from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.panels.scores import epoch_cost
from tui_nn.app.scene import Scene
from tui_nn.app.session import parse_speed
from tui_nn.draw.canvas import Canvas, shorten
from tui_nn.draw.theme import Theme
from tui_nn.errors import UserError
from tui_nn.nn.features import FEATURES
from tui_nn.settings.option import Group, Option, next_number
from tui_nn.settings.overrides import OPTIONS
from tui_nn.settings.parsers import MAX_LAYERS
from tui_nn.settings.settings import Settings, features_for

WIDTHS = (1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)


class Row(NamedTuple):
    """A line of the panel, with what the arrow keys do there, and what a typed value does."""

    group: str
    label: str
    value: str
    help: str
    control: str  # what a lesson must offer for it to be shown
    nudge: Callable[[int], object]
    submit: Callable[[str], object] | None = None


def settings_rows(context: Context) -> Iterator[Row]:
    snapshot = context.snapshot
    settings, classes = snapshot.model.settings, snapshot.data.classes
    for option in sorted(OPTIONS.values(), key=lambda option: list(Group).index(option.group)):
        if not (snapshot.source and snapshot.source.offers(option, settings)):
            continue
        row = _row(context, option, settings)
        if option.name == "threshold":
            if len(classes) != 2:  # a third has been drawn
                continue
            row = row._replace(help=f"Answer {shorten(classes[1], 30)} above this probability")
        if option.name == "hidden":  # the layers and their width each need the arrow keys
            layers, help = str(len(settings.hidden)), "How many hidden layers"
            yield Row(row.group, "layers", layers, help, row.control, partial(_layers, context))
            row = row._replace(label="units", nudge=partial(_units, context))
        yield row
    yield from _view_rows(context)


def _row(context: Context, option: Option, settings: Settings) -> Row:
    def submit(text: str) -> None:
        value = option.parse(text, f"The {option.label}")
        if option.name == "init":
            files.refuse_pipe(Path(value))
        context.board.configure({option.field: value})

    is_typed = not (option.is_switch or option.choices or option.name == "features")
    return Row(
        option.group,
        option.label,
        option.show(settings),
        option.help,
        option.name,
        lambda direction: context.session.step_setting(option, direction),
        submit if is_typed else None,
    )


def _view_rows(context: Context) -> Iterator[Row]:
    plane, style = context.plane, context.plane.style

    def row(label: str, value: str, help: str, nudge: Callable[[int], object]) -> Row:
        return Row("View", label, value, help, "views", nudge)

    help = "Epochs a second, max or auto"
    speed = row("speed", str(context.pace), help, lambda way: context.session.shift_speed(way))
    yield speed._replace(submit=lambda text: context.pace.choose(parse_speed(text, "The speed")))
    shading, help = "hard" if style.hard else "soft", "Soft shading shows how sure the network is"
    yield row("shading", shading, help, lambda _: plane.restyle(hard=not style.hard))
    help = "The boundary, and where each first-layer unit crosses zero"
    yield row("lines", style.lines, help, plane.cycle_lines)
    if context.snapshot.data.test.any():
        shown, help = "shown" if style.test_points else "hidden", "Draw them too, with hollow marks"
        yield row("test points", shown, help, lambda _: plane.toggle_test_points())


def toggle_feature(context: Context, name: str) -> None:
    chosen = set(context.run.settings.features) ^ {name}
    if not chosen:
        raise UserError("The network needs at least one feature.")
    context.board.configure({"features": tuple(f for f in FEATURES if f in chosen)})


def _layers(context: Context, direction: int) -> None:
    hidden = context.run.settings.hidden
    widths = hidden or context.board.source.defaults.hidden or (4,)
    deeper = (*hidden, widths[-1])[:MAX_LAYERS]
    context.board.configure({"hidden": deeper if direction > 0 else hidden[:-1]})


def _units(context: Context, direction: int) -> None:
    hidden = tuple(next_number(WIDTHS, width, direction) for width in context.run.settings.hidden)
    if not hidden and direction > 0:
        hidden = (1,)
    context.board.configure({"hidden": hidden})


LABEL_WIDTH = 11
FEWEST_ROWS_WITH_HEADINGS = 6


class SettingsPanel(Commands):
    """While it has the focus, its commands come before all others."""

    heading = "Settings panel"

    def __init__(self, context: Context) -> None:
        self._context = context
        self.has_focus = False
        self._label = ""  # of the chosen row, since rows come and go
        self._feature = 0

    @property
    def rows(self) -> list[Row]:
        return [row for row in settings_rows(self._context) if self._context.offers(row.control)]

    @property
    def _row(self) -> Row | None:
        rows = self.rows
        return next((row for row in rows if row.label == self._label), rows[0] if rows else None)

    @property
    def _features(self) -> list[str]:
        return features_for(self._context.snapshot.data)

    def help(self, scene: Scene) -> str:
        if (row := self._row) is None:
            return ""
        cost = epoch_cost(scene) if row.label in ("engine", "speed") else ""
        return f"{row.help} (now {cost})" if cost else row.help

    def _enter_word(self) -> str:
        return "type" if self._row and self._row.submit else "switch"

    def focus(self, label: str | None = None) -> None:
        self._context.plane.editor.put_away()
        if label is None and self._context.run.explodes:
            label = OPTIONS["lr"].label
        self.has_focus, self._label = bool(self.rows), label or self._label

    @list_command("Choose a setting", "choose", also="home end", rank=1)
    def move(self, key: str) -> None:
        labels = [row.label for row in self.rows]
        index = labels.index(self._label) if self._label in labels else 0
        step = {**LIST_KEYS, "home": -len(labels), "end": len(labels)}[key]
        self._label = labels[moved(index, step, len(labels), wraps=True)] if labels else ""

    @command("left right h l", "Change it", label="←→", hint="change", rank=2)
    def nudge(self, key: str) -> None:
        direction = DIRECTIONS[key][0]
        if (row := self._row) and row.label == "features":
            self._feature = (self._feature + direction) % len(self._features)
        elif row:
            row.nudge(direction)

    @command("enter", "Type a value, or switch it", hint=_enter_word, rank=3)
    def activate(self) -> None:
        if (row := self._row) and row.label == "features":
            toggle_feature(self._context, self._features[self._feature % len(self._features)])
        elif row and row.submit:
            self._context.prompts.open(
                Question(row.label.capitalize(), row.submit, row.value, row.help)
            )
        elif row:
            row.nudge(1)

    @command(f"0 {DIGITS}", "Start typing a value", label="0-9")
    def type(self, digit: str) -> None:
        if (row := self._row) and row.submit:
            question = Question(row.label.capitalize(), row.submit, digit, row.help, is_typed=True)
            self._context.prompts.open(question)

    @command(
        "escape tab shift+tab",
        "Back to the plane",
        hint=lambda self: self._context.home.name,
        rank=4,
    )
    def blur(self) -> None:
        self.has_focus = False

    def _scroll(self, direction: int) -> None:
        self.focus()
        self.move("up" if direction > 0 else "down")

    def draw(self, canvas: Canvas, theme: Theme) -> None:
        rows, chosen = self.rows, self._row
        if chosen is None:
            return
        lines: list[tuple[str, Row]] = []
        for index, row in enumerate(rows):
            is_first = index == 0 or row.group != rows[index - 1].group
            if is_first and canvas.height >= FEWEST_ROWS_WITH_HEADINGS:
                lines.append(("heading", row))
            lines.append(("row", row))
            if row.label == "features":
                lines.append(("features", row))
        at = [(kind, row.label) for kind, row in lines].index(("row", chosen.label))
        shown = window(len(lines), at, canvas.height)
        if canvas.height >= FEWEST_ROWS_WITH_HEADINGS:  # the top row always names its group
            lines[shown.start] = "heading", lines[shown.start + 1][1] if shown.start else rows[0]

        canvas.on_mouse(wheel=self._scroll)
        for y, (kind, row) in enumerate(lines[shown.start : shown.stop]):
            line = canvas.part(0, y, height=1)
            is_chosen = self.has_focus and row.label == chosen.label
            if kind == "heading":
                draw_heading(line, row.group, theme)
            elif kind == "features":
                self._draw_features(line, theme, is_chosen)
            else:
                self._draw_row(line, theme, row, is_chosen)
        draw_scrollbar(canvas, shown, len(lines), theme)

    def _draw_row(self, line: Canvas, theme: Theme, row: Row, is_chosen: bool) -> None:
        value = shorten(row.value, line.width - LABEL_WIDTH - 3)
        line.text_before(LABEL_WIDTH, 0, row.label, theme.accent if is_chosen else theme.muted)
        if is_chosen and row.label != "features":
            end = line.text(LABEL_WIDTH + 1, 0, f"‹{value}›", theme.selected)
            line.on_click(self.activate)
            line.part(LABEL_WIDTH, 0, 2).on_click(partial(self.nudge, "left"))
            line.part(end - 1, 0, 2).on_click(partial(self.nudge, "right"))
        else:
            line.text(LABEL_WIDTH + 1, 0, value, theme.text)
            line.on_click(partial(self.focus, row.label))

    def _draw_features(self, line: Canvas, theme: Theme, is_chosen: bool) -> None:
        x, chosen = 3, self._feature % len(self._features)
        for index, name in enumerate(self._features):
            is_used = name in self._context.snapshot.model.settings.features
            pen = theme.good._replace(bold=True) if is_used else theme.muted
            end = line.text(x, 0, name, pen._replace(reverse=is_chosen and index == chosen))
            line.part(x, 0, end - x).on_click(partial(toggle_feature, self._context, name))
            x = end + 1
