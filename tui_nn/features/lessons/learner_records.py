"""A learner's records, kept privately in the state folder, and their place in each lesson.

A record of a built-in lesson's earlier edition is never changed. Its answers belong to the
questions in its own outline.
"""

import hashlib
import os
import secrets
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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
    Record,
    decode,
    encode,
    outline_of,
)
from tui_nn.text import plain


class Edition(NamedTuple):
    """An earlier edition of a lesson."""

    digest: str  # that its records are filed under
    places: Sequence[int]  # for each of its steps, the index of the one that teaches that now

    def moved_place(self, done: int, lesson: Lesson) -> int:
        """Turn a count of steps done then into one of today. A finished lesson stays finished."""
        return self.places[done] if done < len(self.places) else len(lesson.steps)


# Each lesson's editions, oldest first.
EARLIER = {
    "xor": [
        Edition("30d578c549829377da125ca11d7d3978", (0, 1, 2, 3, 3, 4, 5, 7, 7)),
        Edition("cb23fa83a269f8f1949b3eda69c9d5d8", range(10)),
    ],
    "loop": [Edition("cdae82f29891bda781cd0a175481bc80", (0, 1, 5, 6, 7, 9, 10))],
    "moons": [Edition("05163f6ca0c4e48b3eab1becb61c94a5", (0, 1, 3, 4, 5, 6, 7))],
    "landscape": [Edition("aaa772802a9cb9d90a247be44485dd76", (0, 1, 2, 3, 4, 6, 7, 8, 9))],
    "optimizers": [Edition("537e5ab484aef319a266b1f345f6f985", (0, 1, 2, 3, 4, 6, 7, 8))],
    "depth": [
        Edition("c21896752bd467563eb08f851e687935", (0, 1, 2, 3, 4, 5, 7, 8)),
        Edition("4496bc6dd6d7fe70f43a682601655f0c", range(11)),
    ],
    "curves": [Edition("3c595850a30b084e9ada56f46593f2ab", (0, 1, 2, 3, 4, 5, 6, 7, 8))],
    "overfitting": [
        Edition("3358cab7f7bfdc20fd197781ad44160a", (0, 1, 2, 3, 4, 5, 6)),
        Edition("01f7d55ddd2bd61ac80bc314fc125176", range(7)),
    ],
    "noise": [Edition("0ad0ad2427fb68e95b3ba9a4862c5350", (0, 1, 2, 3, 4, 5, 6, 7, 8))],
    "tables": [Edition("f2e510dfe9718dd39442dffa7a5ced36", (0, 1, 2, 3, 4, 5, 6, 10))],
    "models": [Edition("02754e412e455d82cecf9e25053a87bd", range(7))],
}


class LearnerRecords:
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
            return self._accounts_place(lesson)
        return self._record(lesson).steps_done

    def marks(self, lesson: Lesson, index: int, is_afresh: bool) -> tuple[Mark, ...]:
        """A second time through, questions from this step on are asked again. No try comes back."""
        record = self._record(lesson)
        if not (is_afresh or record.finished):
            return record.marks
        pairs = enumerate(zip(record.marks, lesson.steps, strict=True))
        return tuple(mark if at < index or step.challenge else Mark() for at, (mark, step) in pairs)

    def has_record(self, lesson: Lesson) -> bool:
        return bool(self._record(lesson).revision or self._earlier(lesson))

    def progress_in(self, lesson: Lesson) -> str:
        done = self.steps_done(lesson)
        if done >= len(lesson.steps):
            return "finished"
        return f"at step {done + 1}" if done else ""

    def is_shared_with_others(self, lesson: Lesson) -> bool:
        """Say whether the account has a record of this lesson under another name, or under none."""
        earlier = [edition.digest for edition in EARLIER.get(lesson.key, [])]
        for digest in (outline_of(lesson).digest, *earlier):
            with suppress(OSError):
                own = self._path(digest)
                if own and any(path != own for path in own.parent.glob(f"*-{digest}.json")):
                    return True
        return False

    def note(self, progress: LessonProgress, goes_on: bool = False, leaves: bool = False) -> None:
        """Note how the step stands. If the learner goes on, what it still waits for is skipped."""
        record, index = self._record(progress.lesson), progress.index
        marks = list(record.marks)
        marks[index] = marks[index].followed_by(progress.mark)
        if goes_on:
            marks[index] = marks[index].passed(record.outline.steps[index], SKIPPED)
        done = index + 1 if progress.is_over else index
        finished = record.finished or progress.is_over
        noted = replace(
            record, marks=tuple(marks), steps_done=done, finished=finished, has_left=leaves
        )
        if noted != record or not record.revision:
            noted = self._keep(noted)
        key, preferences = progress.lesson.key, self._preferences
        is_remembered = preferences.has_begun(key) and preferences.steps_done(key) == done
        if self._given_name is None and not is_remembered:
            preferences.remember_steps(key, done)
        self.on_note(noted)

    def homework(self, lesson: Lesson) -> list[Record]:
        """List what there is to hand in. A name with no record signs the account's own."""
        record, earlier = self._record(lesson), self._earlier(lesson)
        if not (record.revision or earlier) and self._given_name is not None:
            own = LearnerRecords(self._preferences).homework(lesson)
            return [replace(each, name=self.name) for each in own]
        if not (record.revision or record.steps_done or earlier):
            raise UserError(
                f"Nothing is remembered of {lesson.name} as it is now; "
                "take the lesson first, or give the name that you took it under, with --name."
            )
        if not (record.revision or earlier):
            record = self._keep(record)
        found = [each for each in (*earlier.values(), record) if each.revision]
        return [replace(each, format=FORMAT, has_left=True) for each in found]

    def _accounts_place(self, lesson: Lesson) -> int:
        if self._preferences.has_begun(lesson.key):
            return self._preferences.steps_done(lesson.key)
        done = self._preferences.earlier_steps_done(lesson.key)
        return EARLIER[lesson.key][0].moved_place(done, lesson) if lesson.key in EARLIER else done

    def _earlier(self, lesson: Lesson) -> dict[Edition, Record]:
        """Find the records of a built-in lesson's earlier editions, oldest first."""
        stored = {edition: self._stored(edition.digest) for edition in EARLIER.get(lesson.key, [])}
        return {edition: record for edition, record in stored.items() if record}

    def _record(self, lesson: Lesson) -> Record:
        outline = outline_of(lesson)
        # Another copy of the app may have written since.
        copies = self._records.get(outline.digest), self._stored(outline.digest)
        known = [record for record in copies if record and record.outline == outline]
        if known:
            return max(known, key=lambda record: record.revision)
        # A place without a record is from before records were kept, or before the lesson changed.
        done = min(self._accounts_place(lesson), len(outline.steps))
        if self._given_name is not None and (earlier := self._earlier(lesson)):
            edition, latest = earlier.popitem()
            done = edition.moved_place(latest.steps_done, lesson)
        elif self._given_name is not None and self.is_shared_with_others(lesson):
            done = 0  # that place is someone else's
        marks = tuple(
            Mark().passed(step, NOT_RECORDED) if index < done else Mark()
            for index, step in enumerate(outline.steps)
        )
        token, label = secrets.token_hex(16), plain(lesson.name)[:LONGEST_NAME]
        return Record(FORMAT, token, 0, self.name, label, done, done == len(marks), marks, outline)

    def _stored(self, digest: str) -> Record | None:
        if (path := self._path(digest)) is not None:
            with suppress(UserError):
                return decode(files.read_bytes(path, limit_mb=2))
        return None

    def _keep(self, record: Record) -> Record:
        record = replace(record, format=FORMAT, revision=record.revision + 1, is_remembered=False)
        if (path := self._path(record.outline.digest)) is not None:
            with suppress(OSError, UserError):
                remembered = replace(record, is_remembered=True)
                write_private(path, encode(remembered))
                record = remembered
        self._records[record.outline.digest] = record
        return record

    def _path(self, digest: str) -> Path | None:
        if (folder := self._preferences.records_folder) is None:
            return None
        learner = hashlib.sha256((self._given_name or "").casefold().encode()).hexdigest()[:16]
        return folder / f"{learner}-{digest}.json"


def parse_name(text: str, called: str = "--name") -> str:
    name = plain(unicodedata.normalize("NFC", " ".join(text.split())))
    if not 1 <= len(name) <= LONGEST_NAME:
        raise UserError(f'{called} must be 1 to {LONGEST_NAME} characters, such as "Ada L".')
    return name
