"""The card that holds a step's words, and the lines that it shares with the recap."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from tui_nn.draw.canvas import Box, Canvas, Pen, Size, Span, shorten, width_of, wrap
from tui_nn.draw.theme import Theme
from tui_nn.features.lessons.challenge import spelt
from tui_nn.features.lessons.hand_in import Sender
from tui_nn.features.lessons.keys import key_for
from tui_nn.features.lessons.lesson import Challenge, LessonStep
from tui_nn.features.lessons.progress import LessonProgress
from tui_nn.features.lessons.record import MET, Mark
from tui_nn.text import count

LONGEST_LINE = 110
VIEW_ROWS = 13  # that a view keeps when the card goes under it: a whole chart, and the scores
FRAME_ROWS = 3  # the screen's header, status line and footer
FEWEST_ROWS, MOST_ROWS = 6, 10  # of the card, with its edges
TALL_SCREEN = 36  # rows, from which the card is taller
PADDING = 2  # columns from a card's outer edge to its text
Hint = tuple[str, str]  # a key, and a word for it


class Line(NamedTuple):
    """A row of text, and what a click on it does, given the column."""

    spans: list[Span]
    click: Callable[[int], object] | None = None


Block = list[Line]  # blocks are parted by blank lines, if there is room


def paragraphs(text: str) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text.strip())]


def prose(text: str, pen: Pen, width: int, theme: Theme, sign: Span | None = None) -> Block:
    """Wrap one paragraph. A sign hangs to the left of it."""
    if sign is None:
        return [Line([(line, pen)]) for line in wrap(theme.spell(text), width)]
    lines = enumerate(wrap(theme.spell(text), width - 2))
    return [Line([(" ", pen) if row else sign, (f" {line}", pen)]) for row, line in lines]


def reply_words(step: LessonStep, mark: Mark) -> str:
    assert isinstance(mark.answer, int)
    if step.number is not None and mark.given:
        return step.number.spelt(mark.given[0])
    if step.spot is not None and len(mark.given) == 2:
        return "the spot at {:.1f}, {:.1f}".format(*mark.given)
    return step.outcomes[mark.answer - 1].text


def is_right(step: LessonStep, mark: Mark) -> bool:
    return isinstance(mark.answer, int) and step.outcomes[mark.answer - 1].right


def held(step: LessonStep, mark: Mark, width: int, theme: Theme) -> Block:
    words = f"Your prediction: {reply_words(step, mark)}"
    return prose(words, theme.accent, width, theme, ("?", theme.selected))


def verdict(step: LessonStep, mark: Mark, width: int, theme: Theme) -> Block:
    """Say what the learner said, what the answer is if that differs, and why."""
    assert isinstance(mark.answer, int)
    said, right = reply_words(step, mark), next(a.text for a in step.outcomes if a.right)
    words = f"You said: {said.removesuffix('.')}."
    if said != right and not (step.answer and is_right(step, mark)):
        words += f" Answer: {right.removesuffix('.')}."
    sign = ("✓", theme.good) if is_right(step, mark) else ("✗", theme.bad)
    why = " ".join(step.outcomes[mark.answer - 1].why.split())
    lines = prose(words, sign[1]._replace(bold=False), width, theme, sign)
    return lines + prose(why, theme.text, width, theme, (" ", theme.text))


def standing(challenge: Challenge, mark: Mark, still_counts: bool | None = None) -> str:
    """`par 6 epochs, your best 8, 3 tries, 1 hint`. While it is on, say how many tries are left."""
    parts = [f"par {spelt(challenge.score, challenge.par)}"]
    if mark.score is not None:
        parts.append(f"your best {spelt(challenge.score, mark.score).split()[0]}")
    if challenge.tries is None or still_counts is None:
        if mark.tries:
            parts.append(tries(mark.tries))
    elif (left := challenge.tries - mark.tries) > 0:
        parts.append(f"{count(left, 'final test') if challenge.unseen else tries(left)} left")
    else:
        parts.append("the last try" if still_counts else "no tries left: the rest is practice")
    if mark.hints:
        parts.append(count(mark.hints, "hint"))
    return ", ".join(parts)


def tries(number: int) -> str:
    return "1 try" if number == 1 else f"{number} tries"


def layout(size: Size, screen_height: int) -> tuple[Box, Box]:
    """Place the view and the card. No step has a say, so the view keeps its size throughout."""
    width, height = size
    rows = min(max(screen_height - FRAME_ROWS - VIEW_ROWS, FEWEST_ROWS), MOST_ROWS)
    if screen_height >= TALL_SCREEN:
        rows = min(screen_height // 3, MOST_ROWS + 2)
    return Box(0, 0, width, height - rows), Box(0, height - rows, width, rows)


class Card:
    """Draws a frame with the title and the progress, and pages what does not fit inside."""

    def __init__(self, progress: LessonProgress, sender: Sender | None) -> None:
        self._progress, self._sender = progress, sender
        self._page = 0

    def turn_page(self) -> None:
        self._page += 1

    def back_to_top(self) -> None:
        self._page = 0

    def draw(
        self,
        canvas: Canvas,
        theme: Theme,
        title: str,
        write: Callable[[int], list[Block]],
        hints: Sequence[Hint],
        shrinks: bool = False,
    ) -> None:
        """`write` gives the text for a width. A card that `shrinks` is no taller than its text."""
        room, width = canvas.height - 2, min(canvas.width - 2 * PADDING, LONGEST_LINE)
        hints, *more = _in_rows(hints, canvas.width - 2, theme)
        keys = [Line(_spans_of(row, theme)) for row in more]
        lines = _spaced([block for block in (*write(width), keys) if block], room)
        if len(lines) > room:
            pages = -(-len(lines) // room)
            page = self._page % pages
            lines = lines[page * room :][:room]
            hints = [(key_for("read on"), f"reads on ({page + 1}/{pages})"), *hints]
            canvas.on_click(self.turn_page)
        if shrinks:
            canvas = canvas.part(height=len(lines) + 2)
        self._draw_frame(canvas, theme, title, hints)
        left, top = (canvas.width - width) // 2, (canvas.height - len(lines)) // 2
        text = canvas.part(left, top if room > MOST_ROWS - 2 else 1, width, len(lines))
        for y, (spans, click) in enumerate(lines):
            text.spans(0, y, spans)
            if click is not None:
                text.part(0, y, height=1).on_mouse(partial(_click, click))

    def _draw_frame(self, canvas: Canvas, theme: Theme, title: str, hints: Sequence[Hint]) -> None:
        rule, bottom, edge = "─" * (canvas.width - 2), canvas.height - 1, theme.dots
        canvas.text(0, 0, f"╭{rule}╮", edge)
        for y in range(1, bottom):
            canvas.text(0, y, "│", edge)
            canvas.text(canvas.width - 1, y, "│", edge)
        canvas.text(0, bottom, f"╰{rule}╯", edge)

        corner = self._corner(canvas.width - width_of(title) - 8, theme)
        end = _draw_before(canvas.part(width=canvas.width - 1), 0, corner)
        canvas.text(1, 0, f" {shorten(title, end - 4)} ", theme.accent._replace(bold=True))
        hints = list(hints)
        while _width(spans := _spans_of(hints, theme)) > canvas.width - 2:
            hints.pop()
        if hints:
            _draw_before(canvas.part(width=canvas.width - 1), bottom, spans)

    def _corner(self, room: int, theme: Theme) -> list[Span]:
        """Give the place in the lesson, then any sharing, then a dot for each step if they fit."""
        progress, steps = self._progress, len(self._progress.lesson.steps)
        is_done = progress.goal_is_met or (progress.referee and progress.mark.goal == MET)
        place = [
            ("✓ " if is_done else "", theme.good),
            (f"{progress.index + 1}/{steps} ", theme.muted),
        ]
        if progress.is_over:
            place = [("the end ", theme.muted)]
        sharing = self._sharing(room - _width(place) - steps - 2, theme)
        dots = [
            ("●" * (progress.index + 1), theme.accent),
            ("·" * (steps - progress.index - 1) + " ", theme.muted),
        ]
        if _width([*sharing, *dots, *place]) >= room:
            dots = []
        return [(" ", theme.text), *sharing, *dots, *place]

    def _sharing(self, room: int, theme: Theme) -> list[Span]:
        """For as long as answers are handed in, say so, and where if there is room."""
        if self._sender is None:
            return []
        if self._sender.problem:
            return [("not shared  ", theme.bad)]
        reader = self._sender.reader
        words = f"shared with {reader}  " if reader else f"shared in {self._sender.folder}  "
        return [(words if width_of(words) <= room else "shared  ", theme.muted)]


def _spaced(blocks: list[Block], room: int) -> list[Line]:
    """Use any spare rows between the blocks, from the last gap up, and then above and below."""
    blank, spare = Line([]), room - sum(map(len, blocks))
    lines: list[Line] = []
    for gaps_after, block in enumerate(reversed(blocks)):
        has_gap = 0 < gaps_after <= spare
        lines = [*block, blank, *lines] if has_gap else [*block, *lines]
    return [blank, *lines, blank] if len(lines) + 2 <= room else lines


def _in_rows(hints: Sequence[Hint], width: int, theme: Theme) -> list[list[Hint]]:
    """The first row goes on the card's edge, and any others inside it."""
    rows: list[list[Hint]] = [[]]
    for hint in hints:
        room = width if len(rows) == 1 else width - 2
        if _width(_spans_of([*rows[-1], hint], theme)) > room:
            rows.append([])
        rows[-1].append(hint)
    return rows


def _click(action: Callable[[int], object], x: int, y: int) -> None:
    action(x)


def _spans_of(hints: Sequence[Hint], theme: Theme) -> list[Span]:
    pairs = [((f" {theme.spell(k)}", theme.accent), (f" {word} ", theme.text)) for k, word in hints]
    return [span for pair in pairs for span in pair]


def _width(spans: Sequence[Span]) -> int:
    return sum(width_of(text) for text, _ in spans)


def _draw_before(canvas: Canvas, y: int, spans: Sequence[Span]) -> int:
    """Write against the right edge, and return the column at which that starts."""
    start = canvas.width - _width(spans)
    canvas.spans(start, y, spans)
    return start
