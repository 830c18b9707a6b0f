"""What a learner works on the card: a reply in the making, and the step's dials.

No reply counts until enter confirms it. The dials work in any view.
"""

from collections.abc import Callable
from functools import partial
from string import ascii_lowercase

from msgspec.structs import replace

from tui_nn.app.board import Board
from tui_nn.app.context import Context
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.dialogs.dialog import Question
from tui_nn.app.keymap import DIGITS, DIRECTIONS, Commands, command
from tui_nn.errors import UserError
from tui_nn.features.lessons.lesson import COLUMNS, Lesson, LessonStep
from tui_nn.features.lessons.progress import LessonProgress
from tui_nn.features.lessons.record import step_outline
from tui_nn.runs.opening import UNLOGGED
from tui_nn.settings import parsers
from tui_nn.settings.overrides import OPTIONS, differing
from tui_nn.training.state import Position
from tui_nn.views.plane.settings import Row, settings_rows
from tui_nn.views.plane.view import PlaneView

RIGHT, WRONG = 1, 2  # the outcomes of a number or a spot
LONGEST_NUMBER = 12
# Once a number is begun these are typed too, or 15/20 would be taken for 1520.
_OTHER_TEXT = " ".join(sorted(set(ascii_lowercase + "/^*+%()=") - set("gqy")))
_in_range = parsers.number(-1e12, 1e12)


class Replying(Commands):
    """Has the keys for one question, until it is answered."""

    heading = "Lessons"

    def __init__(self, context: Context, progress: LessonProgress) -> None:
        self._context, self._progress, self._step = context, progress, progress.step
        self.order = step_outline(self._step).order  # the answers' numbers, as they are shown
        self.selected: int | None = None  # a place in that order
        self.typed = ""

    def _is_choice(self) -> bool:
        return bool(self._step.answer)

    def _is_number(self) -> bool:
        return self._step.number is not None

    @property
    def _is_view_idle(self) -> bool:
        return self._context.view is self._context.home and not self._context.offers("edit")

    def _has_arrows(self) -> bool:
        return self._is_choice() and self._is_view_idle

    def _is_ready(self) -> bool:
        """Until there is something to confirm, enter stays with a view that can use it."""
        return self._is_view_idle or self.selected is not None or bool(self.typed)

    @command(f"{DIGITS} 0", "Choose an answer", label="1-9", when=_is_choice)
    def choose(self, digit: str) -> None:
        """Typing an answer that is itself a number, such as 162, also chooses it."""
        self.typed = (self.typed + digit)[-LONGEST_NUMBER:]
        texts = [self._step.answer[number - 1].text.replace(",", "") for number in self.order]
        if spelt_out := [t for t in texts if len(t) > 1 and self.typed.endswith(t)]:
            self.selected = texts.index(max(spelt_out, key=len))
        elif 1 <= int(digit) <= len(texts):
            self.selected = int(digit) - 1

    @command("up down", "Choose the answer above or below", label="↑↓", when=_has_arrows)
    def move(self, key: str) -> None:
        direction = DIRECTIONS[key][1]
        start = min(-direction, 0) if self.selected is None else self.selected
        self.selected, self.typed = (start + direction) % len(self.order), ""

    def click(self, place: int) -> None:
        """A second click confirms."""
        if place == self.selected:
            self.confirm("enter")
        self.selected, self.typed = place, ""

    @command(f"0 {DIGITS} . , - backspace", "Type a number", label="0-9", when=_is_number)
    def type(self, key: str) -> None:
        self.typed = self.typed[:-1] if key == "backspace" else (self.typed + key)[:LONGEST_NUMBER]

    def _is_begun(self) -> bool:
        return self._is_number() and bool(self.typed)

    @command(_OTHER_TEXT, "Type its unit, if you like", label="a-z", when=_is_begun)
    def type_more(self, key: str) -> None:
        self.type(key)

    @command("enter", "Confirm the answer", label="enter", when=_is_ready)
    def confirm(self, key: str) -> None:
        number, spot, view = self._step.number, self._step.spot, self._context.view
        if number is not None:
            value = _parse(self.typed, number.unit)
            is_right = round(abs(value - number.right), 9) <= number.within
            self._progress.answer(RIGHT if is_right else WRONG, (value,))
        elif spot is not None and isinstance(view, PlaneView):
            editor = self._context.plane.editor
            if not editor.is_in_use:
                raise UserError("Move the cursor first, with the arrows or a click.")
            x, y = editor.cursor(view.plane_size)
            is_right = spot.holds(x, y, self._context.run.model)
            self._progress.answer(RIGHT if is_right else WRONG, (float(x), float(y)))
            editor.put_away()
        elif self.selected is None:
            raise UserError("Choose an answer first, by its number or with the arrows.")
        else:
            self._progress.answer(self.order[self.selected])


def _parse(text: str, unit: str) -> float:
    """A comma parts thousands if three digits follow it, and is otherwise a decimal point."""
    if unit.lower().startswith(ending := text.lstrip("-.,0123456789")):
        text = text.removesuffix(ending)
    whole, *groups = text.partition(".")[0].split(",")
    parts_thousands = whole.strip("-0") and all(len(group) == 3 for group in groups)
    try:
        return _in_range(text.replace(",", "" if parts_thousands else "."))
    except ValueError:
        raise UserError("Type one number, such as 12 or 0.5; backspace corrects it.") from None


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

    @command("down up", "Choose a dial on the card", label="↑↓", when=_has_several)
    def move(self, key: str) -> None:
        labels = [row.label for row in self.rows]
        at = labels.index(self.chosen.label) + (1 if key == "down" else -1)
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
