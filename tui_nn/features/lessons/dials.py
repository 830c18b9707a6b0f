"""The settings that a step puts on its card. They work in any view."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from tui_nn.app.board import Board
from tui_nn.app.context import Context
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.dialogs.dialog import Question
from tui_nn.app.keymap import DIGITS, DIRECTIONS, Commands, command
from tui_nn.errors import UserError
from tui_nn.features.lessons.lesson import COLUMNS, Lesson, LessonStep
from tui_nn.runs.revision import UNLOGGED
from tui_nn.settings.overrides import OPTIONS, differing
from tui_nn.training.state import Position
from tui_nn.views.plane.settings import Row, settings_rows


class Dials(Commands):
    """They are rows of the settings panel, and one more for the columns of a table."""

    heading = "Lessons"

    def __init__(self, context: Context, lesson: Lesson, step: LessonStep) -> None:
        self._context, self._lesson, self._step = context, lesson, step
        self.label = "units"  # of the chosen one, since they come and go

    @property
    def _inputs(self) -> tuple[str, ...]:
        return self._context.run.data.inputs.names

    @property
    def rows(self) -> list[Row]:
        if not self._step.dials:
            return []
        columns = Row("", COLUMNS, ", ".join(self._inputs), "", COLUMNS, self._choose_columns)
        known = [*settings_rows(self._context), columns]
        return [row for name in self._step.dials for row in known if row.control == name]

    @property
    def chosen(self) -> Row:
        rows = self.rows
        return next((row for row in rows if row.label == self.label), rows[0])

    def choose(self, label: str) -> None:
        self.label = label

    def _has_several(self) -> bool:
        return len(self.rows) > 1

    def _is_typed(self) -> bool:
        return self.chosen.submit is not None

    @command("down tab up shift+tab", "Choose a dial on the card", label="↑↓", when=_has_several)
    def move(self, key: str) -> None:
        labels = [row.label for row in self.rows]
        at = labels.index(self.chosen.label) + (1 if key in ("down", "tab") else -1)
        self.choose(labels[at % len(labels)])

    @command("left right", "Turn that dial", label="←→")
    def turn(self, key: str) -> None:
        self._change(partial(self.chosen.nudge, DIRECTIONS[key][0]))

    @command(f"0 {DIGITS}", "Type that dial's value", label="0-9", when=_is_typed)
    def type(self, digit: str) -> None:
        row = self.chosen

        def submit(text: str) -> None:
            assert row.submit is not None
            self._change(partial(row.submit, text))

        question = Question(row.label.capitalize(), submit, digit, row.help, is_typed=True)
        self._context.prompts.open(question)

    def _change(self, change: Callable[[], object]) -> None:
        """Start again from epoch 0, unless the change has no bearing on training."""
        before = self._context.run.settings
        change()
        if any(o.name not in UNLOGGED for o in differing(before, self._context.run.settings)):
            self._context.board.restart()
            self._set_off()

    def _set_off(self) -> None:
        self._context.run.pause(not self._step.play)
        if self._step.epoch is not None:
            self._context.run.seek(Position(self._step.epoch))

    def _choose_columns(self, direction: int) -> None:
        from tui_nn.tables.layout.files import read_file  # presets start sooner without it

        board = self._context.board
        table = read_file(self._lesson.folder / str(self._step.data), board.source.options)
        names = [column.name for column in table.columns if column.name != board.data.label]

        def toggle(name: str) -> None:
            try:
                self._use([n for n in names if (n in self._inputs) != (n == name)])
            except UserError as error:
                self._context.prompts.say(str(error))
            ask(names.index(name))

        def ask(at: int) -> None:
            ticks = {name: "✓" if name in self._inputs else "·" for name in names}
            choices = [Choice(f"{ticks[name]} {name}", partial(toggle, name)) for name in names]
            title = "Columns: enter takes or drops one, and escape closes"
            self._context.prompts.open(Chooser(title, choices, hint="", start=at))

        ask(0)

    def _use(self, inputs: list[str]) -> None:
        if not inputs:
            raise UserError("The network needs at least one column; take another first.")
        old = self._context.board
        fields = [OPTIONS[name].field for name in self._step.dials if name != COLUMNS]
        dialled = {field: getattr(old.run.settings, field) for field in fields}
        board = self._lesson.new_board(replace(self._step, inputs=inputs), dialled=dialled)
        self._context.session.show(Board(*board.to_save(), key=old.key))
        self._set_off()
