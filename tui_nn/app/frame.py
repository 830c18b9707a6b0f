"""What surrounds every view: the header, notices, subtitles, the status line and the footer."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from tui_nn.app.board import Notice, Remedy
from tui_nn.app.keymap import Command, Declaration
from tui_nn.data.dataset import Dataset
from tui_nn.draw.canvas import Canvas, Pen, Span, shorten, width_of, wrap
from tui_nn.draw.theme import Theme
from tui_nn.runs.run import Run
from tui_nn.runs.snapshot import Headline
from tui_nn.text import count

MIN_WIDTH, MIN_HEIGHT = 80, 24
STATUS_BAR_ROWS = 2  # that tmux or screen may take from those
MOST_NOTICE_ROWS = 6
STATE_GLYPHS = {
    "training": "▶",
    "paused": "‖",
    "done": "✓",
    "diverged": "✗",  # of a run
    "running": "▶",
    "interrupted": "‖",
    "finished": "✓",
    "failed": "✗",
    "dead": "✗",  # a log
}
_REMEDIES = {
    Remedy.UNDO: "u undoes it",
    Remedy.REDO: "U redoes it",
    Remedy.BRING_BACK: "u brings them back",
    Remedy.BRING_BACK_BY_REDO: "U brings them back",
    Remedy.PLAY: "space goes on",
    Remedy.OPEN: "o lists them",
}
Perform = Callable[[Declaration], None]
ALWAYS_SHOWN = "escape", "?", "q"  # at the end of the footer, wherever they do something
KEY_SECONDS = 1.5
MOST_CAPTION_ROWS = 3


class Hint(NamedTuple):
    """A command's keys, and one word for it."""

    declared: Declaration
    word: str


def fits(width: int, height: int) -> bool:
    return width >= MIN_WIDTH and height >= MIN_HEIGHT - STATUS_BAR_ROWS


def notice_lines(text: str, width: int, pen: Pen) -> list[Span]:
    lines = list(wrap(text, width)) if text else []
    if len(lines) > MOST_NOTICE_ROWS:
        lines[MOST_NOTICE_ROWS - 1 :] = [shorten(" ".join(lines[MOST_NOTICE_ROWS - 1 :]), width)]
    return [(line, pen) for line in lines]


def draw_notices(canvas: Canvas, lines: Sequence[Span]) -> None:
    for y, (text, pen) in enumerate(lines):
        canvas.part(0, y, height=1).fill(pen)
        canvas.text(1, y, text, pen)


def worded(notices: Sequence[Notice]) -> str:
    """Put them one after another. Each key is named once, by the last notice that needs it."""
    keys = [_REMEDIES[remedy].split()[0] if remedy else None for _, remedy in notices]
    return " ".join(
        f"{sentence.removesuffix('.')}; {_REMEDIES[remedy]}."
        if remedy and keys[place] not in keys[place + 1 :]
        else sentence
        for place, (sentence, remedy) in enumerate(notices)
    )


def standing_notice(run: Run, advice: str, is_on_plane: bool) -> str:
    """Say why the run cannot go on or has stalled, for as long as that is so."""
    if run.has_diverged:
        keys = "tab" if is_on_plane else "escape and tab"
        back = f"Press < to rewind, then {keys}" if run.epoch else f"Press {keys}"
        return f"{advice} {back} to change it."
    return advice


def draw_too_small(canvas: Canvas, theme: Theme) -> None:
    needs = f"tui-nn needs {MIN_WIDTH}x{MIN_HEIGHT}, and has {canvas.width}x{canvas.height}."
    row = canvas.paragraph(0, needs, theme.strong)
    canvas.paragraph(row, "Enlarge the window, or press q to quit.", theme.muted)


def count_of_points(data: Dataset, with_test: bool) -> str:
    if data.has_pictures:
        return count(len(data), "picture")
    points, shown = count(len(data), "point"), len(data.training_rows)
    return f"{shown} of {points}" if shown < len(data) and not with_test else points


def state_span(state: str, theme: Theme) -> Span:
    glyph = STATE_GLYPHS[state]
    pen = {"‖": theme.accent, "✗": theme.bad}.get(glyph, theme.good)
    return f"{glyph} {state}", pen


def draw_header(
    canvas: Canvas, headline: Headline, points: str, warnings: Sequence[str], theme: Theme
) -> int:
    """Return the column after it."""
    facts = [state_span(headline.state, theme)] if headline.state else []
    facts += [(headline.progress, theme.text), (headline.remark, theme.accent)]
    facts += [(points, theme.muted), *((warning, theme.bad) for warning in warnings)]
    facts = [(f"  {text}", pen) for text, pen in facts if text]
    name = shorten(headline.name, canvas.width - 9 - sum(width_of(text) for text, _ in facts))
    return canvas.spans(1, 0, [("tui-nn ", theme.accent), (f" {name}", theme.strong), *facts])


def draw_status(canvas: Canvas, spans: list[Span], theme: Theme) -> int:
    """Return the column after it."""
    return canvas.spans(1, 0, [(theme.spell(text), pen) for text, pen in spans])


def draw_strip(
    canvas: Canvas, views: Sequence[Hint], open_word: str, theme: Theme, perform: Perform
) -> None:
    """Name the views with their keys, if they all fit, and mark the one that is open."""
    line = _line_of_hints(tuple(views), theme, theme.muted, perform, open_word)
    if line.width <= canvas.width:
        canvas.part(1 if canvas.left == 0 else canvas.width - line.width + 1).stamp(line)


def draw_footer(
    canvas: Canvas,
    commands: list[Command],
    theme: Theme,
    perform: Perform,
    wanted: Sequence[str] = (),
) -> None:
    """Show the hints by rank. If some keys are `wanted`, show those alone, after any of rank 0."""
    hints, taken = [], set[str]()
    for command in commands:
        keys = command.declared.keys
        if (word := command.hint) and not (keys and keys[0] in taken):
            hints.append(Hint(command.declared, shorten(word, 12)))
        taken.update(keys)
    by_key = {hint.declared.shown_keys: hint for hint in hints}
    hints.sort(key=lambda hint: hint.declared.rank)
    if wanted:
        hints = [hint for hint in hints if hint.declared.rank == 0]
        hints += [by_key[key] for key in wanted if key in by_key]
    last = tuple(by_key[key] for key in ALWAYS_SHOWN if key in by_key)
    shown = _fitted(tuple(hint for hint in hints if hint not in last), last, canvas.width, theme)
    canvas.part(1).stamp(_line_of_hints(shown, theme, theme.text, perform))


@lru_cache(maxsize=8)
def _fitted(
    hints: tuple[Hint, ...], last: tuple[Hint, ...], width: int, theme: Theme
) -> tuple[Hint, ...]:
    """Drop hints from the end until there is room for the `last` ones."""
    while hints and _width(hints + last, theme) > width:
        hints = hints[:-1]
    return hints + last


def _label(hint: Hint, theme: Theme) -> str:
    return theme.spell(hint.declared.shown_keys).replace("escape", "esc")


def _width(hints: Sequence[Hint], theme: Theme) -> int:
    return sum(len(_label(hint, theme)) + width_of(hint.word) + 3 for hint in hints)


@lru_cache(maxsize=8)
def _line_of_hints(
    hints: tuple[Hint, ...], theme: Theme, pen: Pen, perform: Perform, marked: str = ""
) -> Canvas:
    canvas, x = Canvas(_width(hints, theme), 1, theme.text), 0
    for hint in hints:
        spans = [(_label(hint, theme), theme.accent), (f" {hint.word}", pen)]
        if hint.word == marked:
            spans = [(text, theme.strong._replace(reverse=True)) for text, _ in spans]
        end = canvas.spans(x, 0, spans)
        if not hint.declared.needs_key:
            canvas.part(x, 0, end - x).on_click(partial(perform, hint.declared))
        x = end + 2
    return canvas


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
