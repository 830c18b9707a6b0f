"""A reply in the making: a choice, a number or a spot. Nothing counts until enter confirms it."""

from string import ascii_lowercase

from tui_nn.app.context import Context
from tui_nn.app.keymap import DIGITS, DIRECTIONS, Commands, command
from tui_nn.errors import UserError
from tui_nn.features.lessons.progress import LessonProgress
from tui_nn.features.lessons.record import step_outline
from tui_nn.settings import parsers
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
