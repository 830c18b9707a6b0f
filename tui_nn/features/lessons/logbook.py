"""A learner's records, kept privately in the state folder, and their place in each lesson."""

import hashlib
import os
import secrets
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from tui_nn import files
from tui_nn.app.state_folder import Preferences, write_private
from tui_nn.errors import UserError
from tui_nn.features.lessons.hand_in import account_name
from tui_nn.features.lessons.lesson import Lesson
from tui_nn.features.lessons.progress import LessonProgress
from tui_nn.features.lessons.record import (
    FORMAT,
    LONGEST_NAME,
    NOT_RECORDED,
    SKIPPED,
    Mark,
    Outline,
    Record,
    decode,
    encode,
    outline_of,
)
from tui_nn.text import plain


class Logbook:
    """The account's own, or that of one name. Each record has a file, so no two writers meet."""

    def __init__(self, preferences: Preferences, name: str | None = None) -> None:
        self._preferences, self._given_name = preferences, name
        self._records: dict[str, Record] = {}  # by digest; they serve if nothing can be written
        self.on_note: Callable[[Record], object] = lambda record: None

    @property
    def name(self) -> str:
        return self._given_name or account_name(os.getuid())[:LONGEST_NAME]

    def steps_done(self, lesson: Lesson) -> int:
        if self._given_name is None:
            return self._preferences.steps_done(lesson.key)
        return self._record(lesson).steps_done

    def progress_in(self, lesson: Lesson) -> str:
        done = self.steps_done(lesson)
        return "finished" if done >= len(lesson.steps) else f"at step {done + 1}" if done else ""

    def is_shared_with_others(self, lesson: Lesson) -> bool:
        """Say whether the account has a record of this lesson under another name, or under none."""
        outline = outline_of(lesson)
        if (own := self._path(outline)) is not None:
            with suppress(OSError):
                return any(path != own for path in own.parent.glob(f"*-{outline.digest}.json"))
        return False

    def note(self, progress: LessonProgress, goes_on: bool = False) -> None:
        """Note how the step stands. If the learner goes on, what it still waits for is skipped."""
        record, index = self._record(progress.lesson), progress.index
        marks = list(record.marks)
        marks[index] = marks[index].updated(progress.chosen_number, progress.goal_is_met)
        if goes_on:
            marks[index] = marks[index].passed(record.outline.steps[index], SKIPPED)
        is_over = goes_on and progress.is_last
        done = index + 1 if is_over else index
        noted = replace(
            record, marks=tuple(marks), steps_done=done, finished=record.finished or is_over
        )
        if noted != record or not record.revision:
            noted = self._keep(noted)
        key, preferences = progress.lesson.key, self._preferences
        is_remembered = preferences.has_begun(key) and preferences.steps_done(key) == done
        if self._given_name is None and not is_remembered:
            preferences.remember_steps(key, done)
        self.on_note(noted)

    def homework(self, lesson: Lesson) -> Record:
        """Return what there is to hand in. A name with no record signs the account's own."""
        record = self._record(lesson)
        if not record.revision and self._given_name is not None:
            return replace(Logbook(self._preferences).homework(lesson), name=self.name)
        if not (record.revision or record.steps_done):
            raise UserError(
                f"Nothing is remembered of {lesson.name} as it is now; "
                "take the lesson first, or give the --name that you took it under."
            )
        return record if record.revision else self._keep(record)

    def _record(self, lesson: Lesson) -> Record:
        outline = outline_of(lesson)
        # Another copy of the app may have written since.
        known = [r for r in (self._records.get(outline.digest), self._stored(outline)) if r]
        if known:
            return max(known, key=lambda record: record.revision)
        # A place without a record is from before records were kept, or before the lesson changed.
        done = min(self._preferences.steps_done(lesson.key), len(outline.steps))
        if self._given_name is not None and self.is_shared_with_others(lesson):
            done = 0  # that place is someone else's
        marks = tuple(
            Mark().passed(step, NOT_RECORDED) if index < done else Mark()
            for index, step in enumerate(outline.steps)
        )
        token, label = secrets.token_hex(16), plain(lesson.name)[:LONGEST_NAME]
        return Record(FORMAT, token, 0, self.name, label, done, done == len(marks), marks, outline)

    def _stored(self, outline: Outline) -> Record | None:
        if (path := self._path(outline)) is not None:
            with suppress(UserError):
                record = decode(files.read_bytes(path, limit_mb=2))
                return record if record and record.outline == outline else None
        return None

    def _keep(self, record: Record) -> Record:
        record = replace(record, revision=record.revision + 1)
        self._records[record.outline.digest] = record
        if (path := self._path(record.outline)) is not None:
            with suppress(OSError, UserError):
                write_private(path, encode(record))
        return record

    def _path(self, outline: Outline) -> Path | None:
        if (folder := self._preferences.records_folder) is None:
            return None
        learner = hashlib.sha256((self._given_name or "").casefold().encode()).hexdigest()[:16]
        return folder / f"{learner}-{outline.digest}.json"


def parse_name(text: str) -> str:
    name = plain(unicodedata.normalize("NFC", " ".join(text.split())))
    if not 1 <= len(name) <= LONGEST_NAME:
        raise UserError(f'--name must be 1 to {LONGEST_NAME} characters, as in --name "Ada L".')
    return name
