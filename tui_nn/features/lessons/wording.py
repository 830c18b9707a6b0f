"""The lines that the card and the recap share: prose, and what came of each step."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tui_nn.draw.canvas import Pen, Span, wrap
from tui_nn.draw.theme import Theme
from tui_nn.features.lessons.challenge import spelt
from tui_nn.features.lessons.lesson import Challenge, LessonStep
from tui_nn.features.lessons.record import Mark
from tui_nn.text import count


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
