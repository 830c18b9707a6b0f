"""What every dialog has, the two simplest, and `Prompts`, which holds any dialog and any notice."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from tui_nn.app.panels.lists import (
    LIST_KEYS,
    draw_scrollbar,
)
from tui_nn.draw.canvas import Canvas, glyphs, shorten, width_of, wrap
from tui_nn.draw.theme import Theme
from tui_nn.errors import UserError

if TYPE_CHECKING:
    from tui_nn.terminal.text_field import TextField

WIDTH = 80  # any narrower, and scraps of the screen show beside it
INNER_WIDTH = WIDTH - 4
Action = Callable[[], object]


def do_nothing() -> None:
    pass


class Dialog(ABC):
    """A box over the screen, which has all the keys and clicks while it is open."""

    result: Action | None = None  # what to do next; the dialog is closed once this is set

    @abstractmethod
    def press(self, key: str, screen_height: int) -> None: ...

    @abstractmethod
    def draw(self, screen: Canvas, theme: Theme) -> None: ...

    def paste(self, text: str) -> None:  # noqa: B027 (only dialogs that take text need this)
        pass

    def cancel(self) -> None:
        self.result = do_nothing

    def draw_box(self, screen: Canvas, theme: Theme, title: str, keys: str, rows: int) -> Canvas:
        """Draw a frame in the middle of the screen, and return the room inside it."""
        height = min(rows + 2, screen.height)
        box = screen.part((screen.width - WIDTH) // 2, (screen.height - height) // 2, WIDTH, height)
        screen.on_mouse(lambda x, y: self.cancel(), wheel=lambda direction: None)
        box.on_mouse()
        rule, edge = "─" * (WIDTH - 2), theme.accent._replace(bold=False)
        for y in range(1, height - 1):
            box.spans(0, y, [("│", edge), (" " * (WIDTH - 2), theme.text), ("│", edge)])
        box.text(0, 0, f"╭{rule}╮", edge)
        box.text(2, 0, f" {shorten(title, WIDTH - 8)} ", edge._replace(bold=True))
        box.text(0, height - 1, f"╰{rule}╯", edge)
        box.text_before(WIDTH - 2, height - 1, f" {theme.spell(keys)} ", theme.muted)
        return box.part(2, 1, INNER_WIDTH, height - 2)


def new_field(value: str = "", is_selected: bool = False) -> "TextField":
    from tui_nn.terminal.text_field import TextField  # Textual's widgets take 30 ms to import

    return TextField(value, is_selected)


def draw_field(line: Canvas, field: "TextField", theme: Theme, placeholder: str = "") -> None:
    """Draw the text, scrolled so that the cursor shows. A click moves the cursor."""
    pen = theme.banner._replace(reverse=False)
    line.fill(pen)
    text, cursor = field.value, field.cursor_position
    start, end = sorted(field.selection)
    first = next(i for i in range(cursor + 1) if width_of(text[i:cursor]) < line.width - 2)
    selected = text[max(start, first) : end] if start < end else text[start : start + 1] or " "
    after = text[max(end, start + 1) :]
    reversed_pen = theme.text._replace(reverse=True)
    line.spans(1, 0, [(text[first:start], pen), (selected, reversed_pen), (after, pen)])
    if not text:
        line.text(2, 0, placeholder, pen._replace(ink=theme.muted.ink))

    def move_cursor(x: int, y: int) -> None:
        field.cursor_position = first + len("".join(glyphs(text[first:])[: max(x - 1, 0)]))

    line.on_mouse(move_cursor)


class Question(Dialog):
    """A UserError from `submit` keeps the dialog open, and is shown in place of the hint.

    Typing replaces `value`, unless the user has just typed it. `then` runs after the dialog closes.
    """

    def __init__(
        self,
        title: str,
        submit: Callable[[str], object],
        value: str = "",
        hint: str = "",
        is_typed: bool = False,
        then: Callable[[str], object] = lambda answer: None,
    ) -> None:
        self._title, self._submit, self._hint, self._then = title, submit, hint, then
        self._field = new_field(value, is_selected=not is_typed)
        self._error = ""

    def press(self, key: str, screen_height: int) -> None:
        if key != "enter":
            self._field.press(key)
            return
        try:
            self._submit(self._field.value)
        except UserError as error:
            self._error = str(error)
        else:
            self.result = partial(self._then, self._field.value)

    def paste(self, text: str) -> None:
        self._field.write(text)

    def draw(self, screen: Canvas, theme: Theme) -> None:
        note = self._error or self._hint
        box = self.draw_box(
            screen, theme, self._title, "enter esc", 1 + len(wrap(note, INNER_WIDTH))
        )
        draw_field(box.part(height=1), self._field, theme)
        box.paragraph(1, note, theme.bad if self._error else theme.muted)


Section = tuple[str, Sequence[tuple[str, str]]]  # a heading, then rows of a key and its meaning
MARGIN_ROWS = 4  # the frame, and the screen's header and footer


class _PageLine(NamedTuple):
    key: str
    text: str
    is_heading: bool = False


class TextPage(Dialog):
    """Sections of text, with any keys in a column of their own. A `cover` is shown first, alone."""

    def __init__(
        self, title: str, sections: Sequence[Section], cover: Sequence[Section] = ()
    ) -> None:
        self._title = title
        widest = max(width_of(key) for _, rows in (*cover, *sections) for key, _ in rows)
        self._indent = widest + 2 if widest else 0
        self._cover, self._lines = self._laid_out(cover), self._laid_out([*cover, *sections])
        self._top = 0

    def _laid_out(self, sections: Sequence[Section]) -> list[_PageLine]:
        lines: list[_PageLine] = []
        for heading, rows in sections:
            if heading and lines:
                lines.append(_PageLine("", ""))
            if heading:
                lines.append(_PageLine("", heading, is_heading=True))
            for key, meaning in rows:
                first, *others = wrap(meaning, INNER_WIDTH - self._indent - 2) or [""]
                lines += [_PageLine(key, first), *(_PageLine("", line) for line in others)]
        return lines

    def press(self, key: str, screen_height: int) -> None:
        page, whole = screen_height - MARGIN_ROWS - 1, len(self._lines)
        steps = {**LIST_KEYS, "home": -whole, "end": whole}
        steps |= {"pageup": -page, "pagedown": page, "space": page}
        if key in steps:
            self._scroll(steps[key], screen_height)
        elif key in ("?", "q", "enter", "f1"):
            self.cancel()

    def _shown(self, screen_height: int) -> range:
        rows = min(len(self._cover or self._lines), screen_height - MARGIN_ROWS)
        top = max(0, min(self._top, len(self._lines) - rows))
        return range(top, top + rows)

    def _scroll(self, lines: int, screen_height: int) -> None:
        if not self._cover:
            self._top = self._shown(screen_height).start + lines
        elif lines > 0:
            is_to_end = lines >= len(self._lines)
            self._top, self._cover = lines if is_to_end else len(self._cover) + 1, []

    def draw(self, screen: Canvas, theme: Theme) -> None:
        shown = self._shown(screen.height)
        keys = "↑↓ scroll  esc close" if len(shown) < len(self._lines) else "esc close"
        if self._cover:
            keys = "↓ every key  esc close"
        box = self.draw_box(screen, theme, self._title, keys, len(shown))
        box.on_mouse(wheel=lambda direction: self._scroll(-3 * direction, screen.height))
        text = box.part(self._indent, 0, box.width - self._indent - 2)
        for y, line in enumerate(self._lines[shown.start : shown.stop]):
            box.text_before(self._indent - 2, y, line.key, theme.accent)
            if line.is_heading:
                text.spans(0, y, [(f"{line.text} ", theme.strong), ("─" * text.width, theme.faint)])
            else:
                text.text(0, y, line.text, theme.text)
        draw_scrollbar(box, shown, len(self._lines), theme)


class Prompts:
    """The notice and the dialog that are showing, if any."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self.notice, self.noticed_at = "", 0.0
        self._next_notice = ""
        self.dialog: Dialog | None = None

    def say(self, notice: str) -> None:
        self.notice, self.noticed_at = notice, self._clock()

    def say_next(self, notice: str) -> None:
        """Say this once the notice that is showing has had its time."""
        self._next_notice = notice
        if not self.notice:
            self.show_next_notice()

    def show_next_notice(self) -> None:
        self.say(self._next_notice)
        self._next_notice = ""

    def dismiss_notice(self) -> None:
        self.notice = self._next_notice = ""

    def open(self, dialog: Dialog) -> None:
        self.dialog = dialog

    def close(self, dialog: Dialog) -> None:
        """Its answer may have opened the next one already."""
        if self.dialog is dialog:
            self.dialog = None
