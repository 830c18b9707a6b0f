"""What one learner did in one lesson. docs/reference/classes.md describes it.

A record carries an outline of its lesson, so whoever reads it needs no other file.
"""

import hashlib
import re
from typing import Annotated, Final, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from tui_nn.features.lessons.lesson import Lesson, LessonStep, Score

FORMAT: Final = 2  # format 1 lacks only fields that have defaults here
MET: Final = "met"
SKIPPED: Final = "skipped"
NOT_RECORDED: Final = "not recorded"  # the step was passed before this record began
LONGEST_NAME, LONGEST_LINE, LONGEST_PARAGRAPH = 60, 160, 400

Name = Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
Line = Annotated[str, Meta(max_length=LONGEST_LINE)]
Paragraph = Annotated[str, Meta(max_length=LONGEST_PARAGRAPH)]
Tally = Annotated[int, Meta(ge=0, le=1_000_000)]
Token = Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")]


class StepOutline(Struct, frozen=True, omit_defaults=True):
    """As much of a step as the teacher's screen shows. Answers are numbered from 1.

    They are in the file's order. For a number or a spot, 1 is the right one and 2 any other.
    """

    title: Line
    lead_in: Paragraph = ""  # the text before the question
    question: Paragraph = ""
    answers: Annotated[tuple[Line, ...], Meta(max_length=9)] = ()
    right: Annotated[tuple[int, ...], Meta(max_length=9)] = ()
    has_goal: bool = False  # or a challenge
    kind: Literal["choice", "number", "spot"] = "choice"
    in_order: bool = False
    score: Score | None = None  # of a challenge
    par: float = 0

    @property
    def order(self) -> list[int]:
        """List the answers' numbers as they are shown: shuffled, but alike on every screen."""
        numbers = list(range(1, len(self.answers) + 1))
        if self.in_order or any("of the above" in text.lower() for text in self.answers):
            return numbers

        def lot(number: int) -> bytes:
            return hashlib.sha256(f"{self.question} {self.answers[number - 1]}".encode()).digest()

        return sorted(numbers, key=lot)


class Outline(Struct, frozen=True):
    """Records belong to the same lesson if their outlines are equal, wherever its file was."""

    title: Line
    digest: Token
    steps: Annotated[tuple[StepOutline, ...], Meta(min_length=1, max_length=200)]


class Mark(Struct, frozen=True, omit_defaults=True):
    """What came of one step. None means nothing yet, or that the step asks for no such thing."""

    answer: int | Literal["skipped", "not recorded"] | None = None
    goal: Literal["met", "skipped", "not recorded"] | None = None
    given: Annotated[tuple[float, ...], Meta(max_length=2)] = ()  # the number, or the spot
    score: float | None = None  # the best in a challenge, once it is solved
    tries: Tally = 0
    hints: Tally = 0

    @property
    def is_answered(self) -> bool:
        return isinstance(self.answer, int)

    def followed_by(self, later: "Mark") -> "Mark":
        """The first answer stands, and a goal once met stays met. A challenge's count goes on."""
        first = self if self.is_answered or later.answer is None else later
        goal = MET if MET in (self.goal, later.goal) else later.goal or self.goal
        return replace(later, answer=first.answer, given=first.given, goal=goal)

    def passed(self, step: StepOutline, how: Literal["skipped", "not recorded"]) -> "Mark":
        """Fill in whatever the step asked for and did not get."""
        answer = self.answer or (how if step.answers else None)
        return replace(self, answer=answer, goal=self.goal or (how if step.has_goal else None))


class Record(Struct, frozen=True):
    """One learner's way through one lesson."""

    format: Literal[1, 2]
    id: Token  # random, so that no one can guess the file's name
    revision: int  # of two copies, the later has the higher
    name: Name
    lesson: Name
    steps_done: int  # before the step that the learner is at
    finished: bool  # ever, even if they have begun again
    marks: tuple[Mark, ...]
    outline: Outline
    has_left: bool = False  # the lesson, or the app
    is_remembered: bool = True  # if not, the learner's next session begins another record

    def __post_init__(self) -> None:
        steps = self.outline.steps
        if len(self.marks) != len(steps) or not 0 <= self.steps_done <= len(steps):
            raise ValueError("the record does not fit its lesson")
        for mark, step in zip(self.marks, steps, strict=True):
            if isinstance(mark.answer, int) and not 1 <= mark.answer <= len(step.answers):
                raise ValueError("the question has no such answer")
            if (mark.answer and not step.answers) or (mark.goal and not step.has_goal):
                raise ValueError("the step asks for no such thing")
            if mark.score is not None and step.score is None:
                raise ValueError("the step is no challenge")

    @property
    def place(self) -> int:
        """The index of the learner's step, or one past the last if they have finished."""
        return len(self.marks) if self.finished else self.steps_done

    @property
    def skips(self) -> int:
        return sum(SKIPPED in (mark.answer, mark.goal) for mark in self.marks)


def encode(record: Record) -> bytes:
    return msgspec.json.encode(record) + b"\n"


def decode(content: bytes) -> Record | None:
    """Return None for anything but a whole record. Mail programs may add a byte-order mark."""
    try:
        return msgspec.json.decode(content.removeprefix(b"\xef\xbb\xbf"), type=Record)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None


def outline_of(lesson: Lesson) -> Outline:
    """The digest covers what is asked. Other text can be reworded without parting the class."""
    title, steps = _cut(lesson.title, LONGEST_LINE), tuple(map(step_outline, lesson.steps))
    asked = [
        (step.data, step.settings, step.goal, step.answer and _one_line(step.text))
        for step in lesson.steps
    ]
    choices = [[answer.text for answer in step.answer] for step in lesson.steps]
    # Only the steps that have these add to the digest, so it holds for records of format 1.
    tasks = [
        (step.number and step.number.within, step.spot and replace(step.spot, why=""))
        for step in lesson.steps
        if step.number or step.spot
    ]
    rules = [(s.dials, replace(s.challenge, hints=[])) for s in lesson.steps if s.challenge]
    tables = [(s.label, s.inputs) for s in lesson.steps if s.label or s.inputs]
    parts = [title, steps, asked, choices, *tasks, *rules, *tables]
    content = msgspec.json.encode(parts, order="sorted")
    return Outline(title, hashlib.sha256(content).hexdigest()[:32], steps)


def step_outline(step: LessonStep) -> StepOutline:
    text = step.text.strip().removesuffix("Press a number.").strip() if step.asks else ""
    *lead_in, question = re.split(r"\n\s*\n", text)
    return StepOutline(
        _cut(step.title, LONGEST_LINE),
        _cut(" ".join(lead_in), LONGEST_PARAGRAPH),
        _cut(question, LONGEST_PARAGRAPH),
        tuple(_cut(answer.text, LONGEST_LINE) for answer in step.outcomes),
        tuple(number for number, answer in enumerate(step.outcomes, 1) if answer.right),
        bool(step.goal or step.challenge),
        "number" if step.number else "spot" if step.spot else "choice",
        step.in_order,
        step.challenge.score if step.challenge else None,
        step.challenge.par if step.challenge else 0,
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _cut(text: str, length: int) -> str:
    line = _one_line(text)
    return line if len(line) <= length else f"{line[: length - 1]}…"
