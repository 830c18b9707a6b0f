"""Dialogs: a searchable list, a one-line question, and a page to read.

The app hands them each key in turn, rather than through Textual's focus queues, so that keys typed
ahead over a slow link reach the dialog that the user had in mind.
"""

from collections.abc import Callable, Sequence

from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from tui_nn.draw.canvas import Canvas, shorten, width_of
from tui_nn.draw.look import Look
from tui_nn.errors import UserError
from tui_nn.text import plain
from tui_nn.ui.host import Ask, Choice, Choose, Read
from tui_nn.ui.surface import Surface

WIDTH = 80  # any narrower, and scraps of the screen show beside it
PREVIEW_WIDTH, PREVIEW_HEIGHT = 40, 15
Finish = Callable[[Callable[[], object]], None]  # closes the dialog, then does this for the user


class Dialog(ModalScreen[None]):
    DEFAULT_CSS = f"""
    Dialog {{ align: center middle; background: $background 0%; }}
    Dialog #box {{
        width: {WIDTH}; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        border: round $accent; background: $background; border-title-style: bold;
        border-subtitle-color: $foreground 62%;
    }}
    Dialog Input, Dialog Input:focus {{
        border: none; height: 1; padding: 0 1; background: $foreground 12%; background-tint: 0%;
    }}
    Dialog Input > .input--cursor, Dialog Input > .input--selection {{
        background: $background; color: $foreground; text-style: reverse;
    }}
    Dialog Input > .input--placeholder {{ color: $foreground 62%; }}
    Dialog OptionList {{ border: none; padding: 0; background: $background; width: 1fr; }}
    Dialog OptionList > .option-list--option-highlighted {{
        background: $accent; color: $background; text-style: bold;
    }}
    Dialog OptionList, Dialog VerticalScroll {{
        scrollbar-size-vertical: 1; scrollbar-background: $background;
        scrollbar-color: $foreground 40%;
    }}
    Dialog VerticalScroll {{ height: auto; max-height: 84vh; }}
    Dialog Surface {{ width: {PREVIEW_WIDTH}; height: {PREVIEW_HEIGHT}; margin-left: 1; }}
    Dialog #note {{ color: $foreground 62%; }}
    Dialog #note.error {{ color: $error; text-style: bold; }}
    """
    ALLOW_SELECT = False

    def __init__(self, title: str, keys: str, finish: Finish) -> None:
        super().__init__()
        self._finish = finish
        self._box = Vertical(id="box")
        self._box.border_title = Content(shorten(title, WIDTH - 8))
        self._box.border_subtitle = Content(keys)

    def press(self, key: str) -> None:
        raise NotImplementedError

    def paste(self, text: str) -> None:
        """Only dialogs that take text do anything."""

    def cancel(self) -> None:
        self._finish(lambda: None)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self and self.is_active:
            self.cancel()


class _Line(Input):
    def __init__(self, value: str, hint: str, is_selected: bool) -> None:
        super().__init__(plain(value), placeholder=hint, select_on_focus=False, max_length=1000)
        self.cursor_blink = False  # a blink is output, and an idle app sends none
        self._is_selected = is_selected

    def on_mount(self) -> None:
        if self._is_selected:
            self.select_all()
        else:
            self.action_end()

    def press(self, key: str) -> None:
        editing: dict[str, Callable[[], object]] = {
            "backspace": self.action_delete_left,
            "delete": self.action_delete_right,
            "left": self.action_cursor_left,
            "right": self.action_cursor_right,
            "home": self.action_home,
            "end": self.action_end,
            "ctrl+u": self.action_delete_left_all,
            "ctrl+w": self.action_delete_left_word,
        }
        if key in editing:
            editing[key]()
        elif key == "space" or len(key) == 1:
            self.write(" " if key == "space" else key)

    def write(self, text: str) -> None:
        self.replace(plain(text.partition("\n")[0].rstrip("\r")), *self.selection)


class Chooser(Dialog):
    def __init__(self, request: Choose, look: Callable[[], Look], finish: Finish) -> None:
        super().__init__(request.title, "↑↓ enter esc", finish)
        self._request, self._look = request, look
        self._line = _Line(request.query, request.hint, is_selected=False)
        self._list = OptionList()
        self._list.can_focus = False
        self._preview = Surface() if any(choice.preview for choice in request.choices) else None
        self._matches: Sequence[Choice] = ()

    def compose(self) -> ComposeResult:
        rows = PREVIEW_HEIGHT if self._preview else min(max(len(self._request.choices), 1), 15)
        with self._box:
            yield self._line
            with Horizontal() as body:
                body.styles.height = self._list.styles.height = rows
                yield self._list
                if self._preview:
                    yield self._preview

    def on_mount(self) -> None:
        self._line.display = bool(self._request.hint)
        self._search(self._request.start)

    def press(self, key: str) -> None:
        steps = {"up": -1, "down": 1, "tab": 1, "shift+tab": -1, "pageup": -10, "pagedown": 10}
        if key == "enter":
            self._pick(self._list.highlighted)
        elif key in steps and self._matches:
            self._highlight(((self._list.highlighted or 0) + steps[key]) % len(self._matches))
        elif self._request.hint:
            query = self._line.value
            self._line.press(key)
            if self._line.value != query:
                self._search()

    def paste(self, text: str) -> None:
        self._line.write(text)
        self._search()

    def cancel(self) -> None:
        self._finish(self._request.cancel)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self._pick(event.option_index)

    def _pick(self, index: int | None) -> None:
        if index is not None and index < len(self._matches):
            self._finish(self._matches[index].pick)

    def _search(self, start: int = 0) -> None:
        query = self._line.value.strip()
        words = query.lower().split()
        extra = self._request.for_query(query) if query else []
        found = [c for c in self._request.choices if all(word in c.label.lower() for word in words)]
        found.sort(key=lambda choice: not choice.label.lower().startswith(query.lower()))
        self._matches = [*extra, *(c for c in found if all(c.label != e.label for e in extra))]
        self._list.clear_options().add_options(map(self._prompt, self._matches))
        self._highlight(start)

    def _prompt(self, choice: Choice, pointer: str = " ") -> Content:
        width = WIDTH - 5 - (PREVIEW_WIDTH + 1 if self._preview else 0)
        detail = shorten(choice.detail, width * 3 // 4)
        label = shorten(choice.label, width - width_of(detail) - 3)
        gap = " " * (width - 2 - width_of(label) - width_of(detail))
        return Content(f"{pointer}{label}{gap}{detail}")

    def _highlight(self, index: int) -> None:
        choice = self._matches[index] if self._matches else None
        if (previous := self._list.highlighted) is not None:
            self._list.replace_option_prompt_at_index(
                previous, self._prompt(self._matches[previous])
            )
        self._list.highlighted = index if choice else None
        if choice:  # a pointer too, for terminals without colour
            self._list.replace_option_prompt_at_index(index, self._prompt(choice, "›"))
        self._box.border_subtitle = Content("↑↓ enter esc" if choice else "nothing matches")
        if choice and choice.highlight:
            choice.highlight()
        if self._preview:
            canvas = Canvas(PREVIEW_WIDTH, PREVIEW_HEIGHT, self._look().text)
            if choice and choice.preview:
                choice.preview(canvas)
            self._preview.show(canvas.rows)


class Question(Dialog):
    def __init__(self, request: Ask, finish: Finish) -> None:
        super().__init__(request.title, "enter esc", finish)
        self._request = request
        self._line = _Line(request.value, "", is_selected=not request.is_typed)
        self._note = Static(Content(plain(request.hint)), id="note")

    def compose(self) -> ComposeResult:
        with self._box:
            yield self._line
            yield self._note

    def paste(self, text: str) -> None:
        self._line.write(text)

    def press(self, key: str) -> None:
        if key != "enter":
            self._line.press(key)
            return
        try:
            self._request.submit(self._line.value)
        except UserError as error:
            self._note.update(Content(plain(str(error))))
            self._note.add_class("error")
        else:
            self.cancel()


class Page(Dialog):
    def __init__(self, request: Read, look: Look, finish: Finish) -> None:
        super().__init__(request.title, "↑↓ scroll  esc close", finish)
        self._request, self._look = request, look
        self._scroller = VerticalScroll()

    def compose(self) -> ComposeResult:
        accent = f"#{self._look.accent.ink:06x}"
        table = Table.grid(padding=(0, 2) if len(self._request.sections) > 1 else 0)
        table.add_column(justify="right", style=accent, no_wrap=True)
        table.add_column(overflow="fold")
        for index, (heading, rows) in enumerate(self._request.sections):
            if heading:
                table.add_row("", Text("\n" * bool(index) + f"{heading} ".ljust(56, "─"), "bold"))
            for key, meaning in rows:
                table.add_row(Text(key), Text(plain(meaning)))
        with self._box, self._scroller:
            yield Static(table)

    def press(self, key: str) -> None:
        page = self._scroller.size.height - 1
        steps = {"up": -1, "k": -1, "down": 1, "j": 1, "home": -999, "end": 999}
        steps |= {"pageup": -page, "pagedown": page, "space": page}
        if key in steps:
            self._scroller.scroll_relative(y=steps[key], animate=False, immediate=True)
        elif key in ("?", "q", "enter", "f1"):
            self.cancel()
