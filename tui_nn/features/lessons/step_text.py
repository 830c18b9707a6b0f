"""What the card says at a step, and which keys it names."""

from dataclasses import dataclass
from functools import partial

from tui_nn.draw.canvas import Span, shorten, width_of
from tui_nn.draw.theme import Theme
from tui_nn.features.lessons.card import (
    Block,
    Hint,
    Line,
    held,
    paragraphs,
    prose,
    standing,
    verdict,
)
from tui_nn.features.lessons.challenge import Referee
from tui_nn.features.lessons.controls import LONGEST_NUMBER, Dials, Replying
from tui_nn.features.lessons.keys import key_for
from tui_nn.features.lessons.lesson import COLUMNS
from tui_nn.features.lessons.progress import LessonProgress


@dataclass(frozen=True, eq=False)
class StepText:
    """The words of one frame."""

    progress: LessonProgress
    replying: Replying
    dials: Dials
    hint: int  # the one that is being read, from 1, or 0 for none
    theme: Theme

    def blocks(self, width: int) -> list[Block]:
        progress, step, theme = self.progress, self.progress.step, self.theme
        if progress.is_arriving and not step.dials:  # its words are not true of the screen yet
            return [prose(f"Going to epoch {step.epoch:,}…", theme.muted, width, theme)]
        blocks = [*self._words(width), self._reply(width)]
        for at in progress.questions_in_view:
            tell = verdict if progress.is_settled(at) else held
            blocks.append(tell(progress.lesson.steps[at], progress.marks[at], width, theme))
        blocks.append(self._dials(width))
        if progress.referee is not None:
            blocks.append(self._standing(progress.referee, width))
        return blocks

    def _words(self, width: int) -> list[Block]:
        progress, step, theme = self.progress, self.progress.step, self.theme
        if step.challenge and self.hint:
            hints = step.challenge.hints
            words = f"Hint {self.hint} of {len(hints)}: {' '.join(hints[self.hint - 1].split())}"
            return [prose(words, theme.text, width, theme)]
        outcome = ""
        if progress.shows_success:
            outcome = step.then
        elif progress.has_fallen_short:
            outcome = step.otherwise
        if outcome and not progress.is_asking:
            return [prose(text, theme.text, width, theme) for text in paragraphs(outcome)]
        *lead_in, last = paragraphs(step.text)
        if step.asks and not progress.is_asking and not step.goal:  # the reply needs the room
            return [prose(last, theme.muted, width, theme)]
        pen = theme.strong if progress.is_asking and lead_in else theme.text
        blocks = [prose(text, theme.text, width, theme) for text in lead_in]
        return [*blocks, prose(last, pen, width, theme)]

    def _reply(self, width: int) -> Block:
        step, replying, theme = self.progress.step, self.replying, self.theme
        if not self.progress.is_asking or step.spot:
            return []
        if step.number:
            field = [
                (f" {replying.typed}", theme.banner),
                (" ", theme.selected),
                (" " * (LONGEST_NUMBER - len(replying.typed)), theme.banner),
            ]
            return [Line([("› ", theme.accent), *field, (f" {step.number.unit}", theme.muted)])]
        lines = []
        for place, number in enumerate(replying.order):
            pen = theme.selected if place == replying.selected else theme.text
            text, sign = step.answer[number - 1].text, (str(place + 1), theme.accent)
            block = prose(f"{text} ", pen, width, theme, sign)
            lines += [Line(line.spans, partial(self._click_answer, place)) for line in block]
        return lines

    def _click_answer(self, place: int, column: int) -> None:
        self.replying.click(place)

    def _dials(self, width: int) -> Block:
        """Set them side by side, on as few lines as they fit."""
        theme, rows = self.theme, self.dials.rows
        lines: list[list[tuple[str, list[Span]]]] = []
        for row in rows:
            value = shorten(row.value, width - width_of(row.label) - 3)
            is_chosen = row.label == self.dials.chosen.label
            shown = (f"‹{value}›", theme.selected) if is_chosen else (f" {value} ", theme.strong)
            dial = row.label, [(f"{row.label} ", theme.muted), shown, ("  ", theme.text)]
            if lines and _end_of([*lines[-1], dial]) - 2 <= width:
                lines[-1].append(dial)
            else:
                lines.append([dial])
        return [
            Line([span for _, spans in line for span in spans], partial(self._click_dial, line))
            for line in lines
        ]

    def _click_dial(self, line: list[tuple[str, list[Span]]], column: int) -> None:
        """A click chooses a dial. It turns the chosen one: down at its left, and else up."""
        for at, (label, _) in enumerate(line):
            if (start := _end_of(line[:at])) <= column < _end_of(line[: at + 1]) - 2:
                if label == self.dials.chosen.label:
                    self.dials.turn("left" if column <= start + width_of(label) + 1 else "right")
                self.dials.choose(label)

    def _standing(self, referee: Referee, width: int) -> Block:
        theme, (words, is_good) = self.theme, referee.remark
        mark = self.progress.mark
        tally = standing(referee.challenge, mark, referee.still_counts(mark))
        lines = prose(tally, theme.muted, width, theme, ("◆", theme.accent))
        signs = {True: ("✓", theme.good), False: ("✗", theme.bad), None: ("›", theme.accent)}
        sign = signs[is_good]
        if words:
            lines += prose(words, sign[1]._replace(bold=False), width, theme, sign)
        return lines

    def keys(self, go_word: str, can_play: bool, status: str) -> list[Hint]:
        """List the keys that the step calls for now, the most needed first."""
        progress, step = self.progress, self.progress.step
        if progress.is_asking:
            how = ("arrows", "place") if step.spot else ("0-9", "type")
            return [
                (f"1-{len(step.answer)}", "choose") if step.answer else how,
                ("enter", "confirm"),
            ]
        keys = [] if progress.is_waiting else [(key_for("go on"), go_word)]
        if rows := self.dials.rows:
            keys.append(("←→", COLUMNS if self.dials.chosen.label == COLUMNS else "change"))
            if len(rows) > 1:
                keys.append(("↑↓", "dial"))
        if can_play and progress.is_waiting and step.goal and step.play:  # it trains by itself
            if status == "training":
                keys.append((key_for("faster"), "faster"))
            elif status == "paused":
                keys.append((key_for("play"), "train"))
        if step.challenge is not None:
            if can_play:
                keys.append((key_for("play"), "train" if step.challenge.unseen else "try"))
            if step.challenge.unseen:
                keys.append((key_for("final test"), "final test"))
            if hints := step.challenge.hints:
                keys.append((key_for("hint"), "the task" if self.hint == len(hints) else "hint"))
        if rows and self.dials.chosen.submit:
            keys.append(("0-9", "type"))
        return keys


def _end_of(dials: list[tuple[str, list[Span]]]) -> int:
    return sum(width_of(text) for _, spans in dials for text, _ in spans)
