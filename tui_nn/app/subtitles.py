"""Words for the viewers of a recording: a caption, and the key that was just pressed."""

import re
from collections.abc import Callable, Iterable

from tui_nn.draw.canvas import Canvas, Span, shorten, width_of, wrap
from tui_nn.draw.theme import Theme

KEY_SECONDS = 1.5
MOST_CAPTION_ROWS = 3


class Subtitles:
    """A caption has rows of its own, and a key goes in the header, so neither hides anything."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._caption = ""
        self._expected: list[str] = []
        self._pressed = "", "", 0.0  # a key, its command's title, and when
        self.shows_keys = False

    @property
    def key(self) -> tuple[str, str] | None:
        key, title, when = self._pressed
        return (key, title) if key and self._clock() - when <= KEY_SECONDS else None

    def make_room_for(self, captions: Iterable[str]) -> None:
        """Keep rows free for these, so that the picture stays still as they come and go."""
        self._expected = [caption for caption in captions if caption]

    def show_caption(self, text: str) -> None:
        self._caption = text

    def show_keys(self, is_on: bool) -> None:
        self.shows_keys, self._pressed = is_on, ("", "", 0.0)

    def note_key(self, key: str, title: str) -> None:
        if self.shows_keys:
            self._pressed = key, title, self._clock()

    def caption_lines(self, width: int, theme: Theme) -> list[Span]:
        lines = wrap(self._caption, width) if self._caption else []
        rows = max([len(lines), *(len(wrap(caption, width)) for caption in self._expected)])
        centred = [(" " * ((width - width_of(line)) // 2) + line, theme.selected) for line in lines]
        return [*centred, *[("", theme.text)] * (rows - len(lines))][:MOST_CAPTION_ROWS]

    def draw_key(self, canvas: Canvas, theme: Theme) -> None:
        if self.key:
            key, title = self.key
            title = shorten(re.split(r"[:;,]|\.\.\.", title)[0], canvas.width - width_of(key) - 6)
            start = canvas.width - width_of(key + title) - 5
            canvas.spans(start, 0, [(f" {key} ", theme.selected), (f" {title} ", theme.banner)])
