"""A class's records, gathered by lesson and counted."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

from msgspec.structs import replace

from tui_nn.features.lessons.card import tries
from tui_nn.features.lessons.challenge import cost, spelt
from tui_nn.features.lessons.hand_in import Collected, State, Submission
from tui_nn.features.lessons.record import MET, NOT_RECORDED, SKIPPED, Mark, Outline, StepOutline
from tui_nn.text import count

_COLUMNS = (
    "name", "account", "lesson", "step", "steps", "finished", "questions", "answered", "right",
    "goals", "met", "skipped", "not recorded", "state", "score", "par", "tries", "hints",
)  # fmt: skip


class Cohort(NamedTuple):
    """The learners who took one version of one lesson, in the order of their names."""

    label: str
    outline: Outline
    papers: list[Submission]

    def marks(self, index: int) -> list[Mark]:
        return [paper.record.marks[index] for paper in self.papers]

    def places(self, state: State) -> Counter[int]:
        return Counter(paper.record.place for paper in self.papers if paper.state == state)

    def ranking(self, index: int) -> list[tuple[str, Mark]]:
        """List the names and marks of those who solved a challenge. Fewer tries break a tie."""
        kind = self.outline.steps[index].score
        named = [(paper.record.name, paper.record.marks[index]) for paper in self.papers]
        solved = [
            ((cost(kind, mark.score), mark.tries, mark.hints), name, mark)
            for name, mark in named
            if kind and mark.score is not None
        ]
        return [(name, mark) for _, name, mark in sorted(solved, key=lambda entry: entry[0])]

    @property
    def likeliest_step(self) -> int:
        """The last question or challenge that half the class has taken on, or else the first."""
        tasks = [i for i, step in enumerate(self.outline.steps) if step.answers or step.score]
        for index in reversed(tasks):
            begun = (m.is_answered or m.tries > 0 or m.score is not None for m in self.marks(index))
            if 2 * sum(begun) >= len(self.papers):
                return index
        return tasks[0] if tasks else 0


def _one_for_each_learner(papers: Sequence[Submission]) -> list[Submission]:
    """A learner whose account remembers nothing hands in a new record from every session."""
    alike: defaultdict[object, list[Submission]] = defaultdict(list)
    for paper in sorted(papers, key=lambda paper: paper.written):
        alike[paper.account, paper.record.name.casefold(), paper.record.outline].append(paper)
    merged = []
    for own in alike.values():
        are_namesakes = all(paper.record.is_remembered for paper in own)
        merged += own if are_namesakes else [reduce(_joined, own)]
    return merged


def _joined(earlier: Submission, later: Submission) -> Submission:
    first, second, marks = earlier.record, later.record, []
    for old, new, step in zip(first.marks, second.marks, first.outline.steps, strict=True):
        scores = [mark.score for mark in (old, new) if mark.score is not None]
        best = min(scores, key=partial(cost, step.score), default=None) if step.score else None
        tally = {"tries": old.tries + new.tries, "hints": max(old.hints, new.hints)}
        marks.append(replace(old.followed_by(new), score=best, **tally))
    record = replace(second, marks=tuple(marks), finished=first.finished or second.finished)
    return later._replace(record=record)


def by_lesson(papers: Sequence[Submission]) -> list[Cohort]:
    """Where lessons share a name, the one with most learners has it, and the others a number."""
    alike: defaultdict[Outline, list[Submission]] = defaultdict(list)
    for paper in sorted(_one_for_each_learner(papers), key=lambda p: (_alphabetical(p), p.account)):
        alike[paper.record.outline].append(paper)
    groups, uses = [], Counter[str]()
    for outline, members in sorted(alike.items(), key=lambda item: -len(item[1])):
        name = Counter(paper.record.lesson for paper in members).most_common(1)[0][0]
        uses[name] += 1
        groups.append(
            Cohort(name if uses[name] == 1 else f"{name} ({uses[name]})", outline, members)
        )
    return sorted(groups, key=lambda group: group.label)


def head_count(groups: Sequence[Cohort]) -> int:
    """Count a learner once across lessons. Namesakes in one lesson are different people."""
    people = Counter[tuple[str, str]]()
    for group in groups:
        people |= Counter((p.record.name.casefold(), p.account) for p in group.papers)
    return people.total()


def left_out(collected: Collected) -> str:
    """Say how many files were passed over, if any."""
    if collected.is_cut_short:
        return f"{collected.passed_over + 1:,} or more files passed over"
    return f"{count(collected.passed_over, 'file')} passed over" if collected.passed_over else ""


def table(groups: Sequence[Cohort]) -> Iterator[list[str | float]]:
    """A header, then a row for each learner and lesson, which ends with a cell for each step."""
    most_steps = max((len(group.outline.steps) for group in groups), default=0)
    yield [*_COLUMNS, *(f"step {number}" for number in range(1, most_steps + 1))]
    rows = [(paper, group.label) for group in groups for paper in group.papers]
    for paper, label in sorted(rows, key=lambda row: _alphabetical(row[0])):
        record = paper.record
        steps, marks = record.outline.steps, record.marks
        pairs = list(zip(marks, steps, strict=True))
        outcomes = Counter(outcome for mark in marks for outcome in (mark.answer, mark.goal))
        yield [
            record.name,
            paper.account,
            label,
            min(record.place + 1, len(steps)),
            len(steps),
            "yes" if record.finished else "no",
            sum(bool(step.answers) for step in steps),
            sum(mark.is_answered for mark in marks),
            sum(mark.answer in step.right for mark, step in pairs),
            sum(step.has_goal for step in steps),
            outcomes[MET],
            outcomes[SKIPPED],
            outcomes[NOT_RECORDED],
            paper.state,
            *_last_challenge(pairs),
            *(_in_words(mark, step) for mark, step in pairs),
            *[""] * (most_steps - len(steps)),
        ]


def _alphabetical(paper: Submission) -> str:
    return unicodedata.normalize("NFKD", paper.record.name.casefold())


def _last_challenge(pairs: list[tuple[Mark, StepOutline]]) -> list[str | float]:
    for mark, step in reversed(pairs):
        if step.score:
            score, par = ("" if n is None else f"{n:.15g}" for n in (mark.score, step.par))
            return [score, par, mark.tries, mark.hints]
    return [""] * 4


def effort(mark: Mark) -> list[str]:
    parts = [tries(mark.tries)] if mark.tries else []
    return [*parts, count(mark.hints, "hint")] if mark.hints else parts


def _in_words(mark: Mark, step: StepOutline) -> str:
    if step.score:
        unsolved = mark.goal or ("unsolved" if effort(mark) else "")
        outcome = unsolved if mark.score is None else spelt(step.score, mark.score)
        return "; ".join([outcome, *effort(mark)])
    answer = str(mark.answer or "")
    if mark.is_answered:
        verdict = "right" if mark.answer in step.right else "wrong"
        given = " ".join(f"{value:.{10 if step.kind == 'number' else 3}g}" for value in mark.given)
        answer = f"{answer} {verdict}" if step.kind == "choice" else f"{verdict}: {given}"
    return "; ".join(filter(None, (answer, mark.goal and f"goal {mark.goal}")))
