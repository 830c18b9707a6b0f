"""A list to pick from, which narrows as the user types."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter

from tui_nn.app.dialogs import dialog
from tui_nn.app.dialogs.dialog import Action, Dialog
from tui_nn.app.panels.lists import (
    DIALOG_KEYS,
    list_lines,
    moved,
)
from tui_nn.draw.canvas import Canvas, shorten, width_of
from tui_nn.draw.theme import Theme

ROWS = 15
PREVIEW_WIDTH = 40
_STEPS = {**DIALOG_KEYS, "tab": 1, "shift+tab": -1}


@dataclass(frozen=True)
class Choice:
    """One row of a chooser."""

    label: str
    pick: Action
    detail: str = ""
    preview: Callable[[Canvas, Theme], object] | None = None
    highlight: Action = dialog.do_nothing  # a live preview, which the chooser's `on_cancel` undoes
    is_listed: bool = True  # if not, only a search finds it


class Chooser(Dialog):
    """Without a `hint` there is no search. `for_query` gives choices to list ahead of the rest."""

    def __init__(
        self,
        title: str,
        choices: Sequence[Choice],
        hint: str = "type to search",
        for_query: Callable[[str], Sequence[Choice]] = lambda query: (),
        on_cancel: Action = dialog.do_nothing,
        start: int = 0,
        query: str = "",
    ) -> None:
        self._title, self._choices, self._hint = title, choices, hint
        self._for_query, self._on_cancel = for_query, on_cancel
        self._field = dialog.new_field(query)
        self._has_previews = any(choice.preview for choice in choices)
        self._rows = ROWS if self._has_previews else min(max(len(choices), 1), ROWS)
        self._matches: Sequence[Choice] = ()
        self._index = 0
        self._search(start)

    def press(self, key: str, screen_height: int) -> None:
        if key == "enter":
            self._pick(self._index)
        elif key in _STEPS:
            self._highlight(moved(self._index, _STEPS[key], len(self._matches), wraps=True))
        elif self._hint:
            query = self._field.value
            self._field.press(key)
            if self._field.value != query:
                self._search()

    def paste(self, text: str) -> None:
        if self._hint:
            self._field.write(text)
            self._search()

    def cancel(self) -> None:
        self.result = self._on_cancel

    def _pick(self, index: int) -> None:
        if self._matches:
            self.result = self._matches[index].pick

    def _search(self, start: int = 0) -> None:
        query = self._field.value.strip()
        extra = self._for_query(query) if query else []
        ranks = [(_rank(query, c.label), c) for c in self._choices if query or c.is_listed]
        found = [c for rank, c in sorted(ranks, key=itemgetter(0)) if rank < math.inf]
        self._matches = [*extra, *(c for c in found if all(c.label != e.label for e in extra))]
        self._highlight(start)

    def _highlight(self, index: int) -> None:
        self._index = moved(index, 0, len(self._matches))
        if self._matches:
            self._matches[self._index].highlight()

    def draw(self, screen: Canvas, theme: Theme) -> None:
        keys = "↑↓ enter esc" if self._matches else "nothing matches"
        field_rows = 1 if self._hint else 0
        box = self.draw_box(screen, theme, self._title, keys, field_rows + self._rows)
        if self._hint:
            dialog.draw_field(box.part(height=1), self._field, theme, self._hint)
        listing = box.part(0, field_rows)
        if self._has_previews:
            if self._matches and (preview := self._matches[self._index].preview):
                preview(listing.part(listing.width - PREVIEW_WIDTH), theme)
            listing = listing.part(width=listing.width - PREVIEW_WIDTH - 1)
        if not self._matches:
            listing.text(1, 0, "Nothing matches.", theme.muted)
        count = len(self._matches)
        for at, line in list_lines(listing, theme, count, self._index, self._highlight, self._pick):
            self._draw_row(line.part(width=line.width - 1), at, theme)

    def _draw_row(self, row: Canvas, index: int, theme: Theme) -> None:
        choice, is_highlighted = self._matches[index], index == self._index
        pen = theme.selected if is_highlighted else theme.text
        detail = shorten(choice.detail, row.width * 3 // 4)
        label = shorten(choice.label, row.width - width_of(detail) - 3)
        row.fill(pen)
        row.text(0, 0, f"›{label}" if is_highlighted else f" {label}", pen)
        row.text_before(row.width - 1, 0, detail, pen if is_highlighted else theme.muted)


def _rank(query: str, label: str) -> float:
    """The lower, the better the match: a beginning, then whole words, then scattered letters."""
    query, label = query.lower(), label.lower().strip()
    if label.startswith(query):
        return 0
    if all(word in label for word in query.split()):
        return 1
    places = [-1]
    for letter in query.replace(" ", ""):
        places.append(label.find(letter, places[-1] + 1))
        if places[-1] < 0:
            return math.inf
    return 2 + places[-1] - places[1]
