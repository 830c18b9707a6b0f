"""Choosing a lesson in the app, and beginning it."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tui_nn.app.board import Notice
from tui_nn.app.context import Context, HelpGroup
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.dialogs.dialog import Question
from tui_nn.features.lessons.controls import Dials, Replying
from tui_nn.features.lessons.hand_in import Sender, account_name
from tui_nn.features.lessons.learner_records import LearnerRecords, parse_name
from tui_nn.features.lessons.lesson import Lesson
from tui_nn.features.lessons.progress import LessonProgress, Visit
from tui_nn.features.lessons.reading import BUILT_IN, built_in_lessons, load_lesson
from tui_nn.features.lessons.record import outline_of
from tui_nn.features.lessons.tutor import Hold, Tutor


class _NameQuestion(Question):
    """Escape goes on without a name, and so without handing in."""

    def __init__(
        self, submit: Callable[[str], object], then: Callable[[str], object], advice: str
    ) -> None:
        hint = f"{advice} Escape takes the lesson without handing it in."
        super().__init__("Your name, for the teacher", submit, hint=hint, then=then)

    def cancel(self) -> None:
        self.result = partial(self._then, "")


class Lessons:
    """Keeps the learner's logbook, and hands their lessons in."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._logbook = LearnerRecords(context.launch.preferences)
        self._sender: Sender | None = None
        self.last: Lesson | None = None
        self._hold: Hold | None = None
        self.files: list[Path] = []  # a teacher's lessons, which are listed after ours

    def help_groups(self) -> list[HelpGroup]:
        return [[Tutor, Replying, Dials]]

    def choose(self) -> None:
        last, lessons = self.last, built_in_lessons()
        if last is not None and last.key not in BUILT_IN:
            lessons.insert(0, last)
        choices, unfinished = [], []
        for lesson in lessons:
            progress = self._logbook.progress_in(lesson)
            label = f"{lesson.name:<12} {lesson.title}"
            choices.append(Choice(label, partial(self.begin, lesson), progress))
            if progress != "finished":
                unfinished.append(lesson)
        for path in self.files:
            if last is None or str(path) != last.key:
                choices.append(Choice(path.stem, partial(self._begin_by_name, str(path)), "file"))
        likeliest = last if last and last in unfinished else next(iter(unfinished), lessons[0])
        start = lessons.index(likeliest)
        self.context.prompts.open(Chooser("Lessons: predict, then watch", choices, start=start))

    def enrol(self, name: str | None, folder: Path | None, reader: str = "") -> None:
        """Keep every lesson from now on under this name, and hand each in to this folder.

        Given a `reader`, the learner is told who reads it, and not where it is.
        """
        self._logbook = LearnerRecords(self.context.launch.preferences, name)
        if folder is not None:
            self._sender = Sender(folder, self.context.background, self._tell, reader)
            self._logbook.on_note = self._sender.send

    def ask_name(self, lesson: Lesson, folder: Path, then: Callable[[], object]) -> None:
        """Learners may share an account, so its login cannot stand for them unless they say so."""

        login, advice = account_name(os.getuid()), "Give the same name each time."
        if self._logbook.has_record(lesson):
            advice = f"If you began this lesson with no name, type {login} to go on from there."

        def submit(text: str) -> None:
            name = parse_name(text, "A name")
            self.enrol(None if name == login else name, folder)

        self.context.run.pause()
        self.context.prompts.open(_NameQuestion(submit, lambda name: then(), advice))

    def hold_at(self, hold: Hold | None) -> None:
        """Let no one go on from this step of its lesson, or with None, release them."""
        self._hold = hold
        if isinstance(self.context.guide, Tutor):
            self.context.guide.obey(hold)

    def _tell(self, sentence: str) -> None:
        self.context.board.tell(Notice(sentence))

    @property
    def problem(self) -> str:
        """Say why answers are not being handed in, if they are not."""
        return self._sender.problem if self._sender else ""

    def begin(
        self,
        lesson: Lesson,
        from_the_start: bool = False,
        step: int | None = None,
        visit: Visit | None = None,
    ) -> Tutor:
        """Go to this step or visit. Failing those, go to where the learner left off."""
        lesson.require_extras()
        self._note_leaving()
        context, boards = self.context, self.context.session.boards
        context.show()
        if visit is not None and visit.lesson != outline_of(lesson).digest:
            visit = None
        if visit is not None and step is None:
            index, marks = visit.index, visit.marks
        else:
            done = self._logbook.steps_done(lesson) if step is None else step
            index = 0 if from_the_start or done >= len(lesson.steps) else done
            marks = self._logbook.marks(lesson, index, from_the_start)
        recall = context.launch.disk.latest_drawing if index else lambda board: None
        progress = LessonProgress(lesson, context.session, marks, index, recall)
        is_another = self.last is None or self.last.key != lesson.key
        self.last = lesson
        context.guide = tutor = Tutor(
            progress, context, self._logbook, self._sender, self._begin_by_name
        )
        if self._sender is not None and not self._sender.problem and is_another:
            self._tell(
                f"Your name ({self._logbook.name}), your first answers and your progress "
                f"are shared with {self._sender.reader or f'whoever reads {self._sender.folder}'}."
            )
        tutor.obey(self._hold)
        if visit is None:
            tutor.present_step()
        else:
            tutor.take_up(visit, boards)
        return tutor

    def _begin_by_name(self, name: str) -> None:
        self.context.wait_for_file(Path(name).name, partial(load_lesson, name), self.begin)

    def _note_leaving(self) -> None:
        if isinstance(self.context.guide, Tutor):
            self._logbook.note(self.context.guide.progress, leaves=True)

    def close(self, patience: float) -> str:
        if self._sender is None:
            return ""
        self._logbook.on_note = self._sender.hold  # there is no event loop left to send with
        self._note_leaving()
        return self._sender.close(patience)
