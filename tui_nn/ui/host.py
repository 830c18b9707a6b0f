"""What the workbench asks of the app around it: dialogs, themes, the clipboard, a way out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from tui_nn.draw.canvas import Canvas
from tui_nn.ui.background import Background


@dataclass(frozen=True)
class Choice:
    label: str
    pick: Callable[[], object]
    detail: str = ""
    preview: Callable[[Canvas], object] | None = None
    highlight: Callable[[], object] | None = None  # a live preview, undone by `Choose.cancel`


@dataclass(frozen=True)
class Choose:
    title: str
    choices: Sequence[Choice]
    hint: str = "type to search"
    for_query: Callable[[str], Sequence[Choice]] = lambda query: ()  # listed ahead of the matches
    cancel: Callable[[], object] = lambda: None
    start: int = 0
    query: str = ""


@dataclass(frozen=True)
class Ask:
    title: str
    submit: Callable[[str], object]  # a UserError keeps the dialog open, and is shown in it
    value: str = ""
    hint: str = ""
    is_typed: bool = False  # the value was typed, so more typing adds to it


@dataclass(frozen=True)
class Read:
    title: str
    sections: Sequence[tuple[str, Sequence[tuple[str, str]]]]  # heading, then (key, meaning) rows


Dialog = Choose | Ask | Read


class Host(Protocol):
    background: Background

    @property
    def is_recording(self) -> bool: ...
    def open_dialog(self, dialog: Dialog) -> None: ...
    def choose_theme(self) -> None: ...
    def copy_to_clipboard(self, text: str) -> None: ...
    def start_recording(self, name: str) -> None: ...
    def stop_recording(self) -> None: ...
    def redraw_everything(self) -> None: ...
    def action_suspend_process(self) -> None: ...
    def exit(self) -> None: ...
