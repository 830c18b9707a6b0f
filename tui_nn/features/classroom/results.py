"""A class's records, gathered by lesson and counted."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tui_nn.features.lessons.hand_in import Collected, Submission
from tui_nn.features.lessons.record import MET, NOT_RECORDED, SKIPPED, Mark, Outline
from tui_nn.text import count

_COLUMNS = (
    "name", "account", "lesson", "step", "steps", "finished", "questions", "answered", "right",
    "goals", "met", "skipped", "not recorded",
)  # fmt: skip


class Cohort(NamedTuple):
    """The learners who took one version of one lesson, in the order of their names."""

    label: str
    outline: Outline
    papers: list[Submission]

    def marks(self, index: int) -> list[Mark]:
        return [paper.record.marks[index] for paper in self.papers]

    @property
    def places(self) -> Counter[int]:
        return Counter(paper.record.place for paper in self.papers)

    @property
    def likeliest_step(self) -> int:
        """The last question that half the class has answered, or else the first."""
        questions = [i for i, step in enumerate(self.outline.steps) if step.answers]
        for index in reversed(questions):
            if 2 * sum(isinstance(m.answer, int) for m in self.marks(index)) >= len(self.papers):
                return index
        return questions[0] if questions else 0


def by_lesson(papers: Sequence[Submission]) -> list[Cohort]:
    """Where lessons share a name, the one with most learners has it, and the others a number."""
    alike: defaultdict[Outline, list[Submission]] = defaultdict(list)
    for paper in sorted(papers, key=lambda p: (_alphabetical(p), p.account)):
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
    for (record, account), label in sorted(rows, key=lambda row: _alphabetical(row[0])):
        steps, marks = record.outline.steps, record.marks
        pairs = list(zip(marks, steps, strict=True))
        outcomes = Counter(outcome for mark in marks for outcome in (mark.answer, mark.goal))
        yield [
            record.name,
            account,
            label,
            min(record.place + 1, len(steps)),
            len(steps),
            "yes" if record.finished else "no",
            sum(bool(step.answers) for step in steps),
            sum(isinstance(mark.answer, int) for mark in marks),
            sum(mark.answer in step.right for mark, step in pairs),
            sum(step.has_goal for step in steps),
            outcomes[MET],
            outcomes[SKIPPED],
            outcomes[NOT_RECORDED],
            *(_in_words(mark, step.right) for mark, step in pairs),
            *[""] * (most_steps - len(steps)),
        ]


def _alphabetical(paper: Submission) -> str:
    return unicodedata.normalize("NFKD", paper.record.name.casefold())


def _in_words(mark: Mark, right: tuple[int, ...]) -> str:
    if isinstance(mark.answer, int):
        answer = f"{mark.answer} {'right' if mark.answer in right else 'wrong'}"
    else:
        answer = mark.answer or ""
    return "; ".join(filter(None, (answer, mark.goal and f"goal {mark.goal}")))
