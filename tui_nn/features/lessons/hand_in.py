"""The folder that a class shares. Anyone may write in it, so nothing found there is trusted."""

import os
import re
import secrets
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from tui_nn import files
from tui_nn.app.background import Background, WorkQueue
from tui_nn.errors import UserError
from tui_nn.features.lessons.record import Record, decode, encode
from tui_nn.text import listing

MOST_FILES = 5000
MOST_BYTES_EACH = 1_000_000
MOST_BYTES_IN_ALL = 20_000_000
SILENT_SECONDS = 15 * 60  # after which a learner who could not say so is taken to have left


def account_name(uid: int) -> str:
    import pwd  # Windows has none, and can list the lessons without it

    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:  # as in a container
        return str(uid)


def hand_in(record: Record, folder: Path) -> Path:
    """Write a new file and rename it into place, which follows no link that may be there."""
    label = re.sub(r"[^a-z0-9]+", "-", f"{record.name} {record.lesson}".lower())
    path = folder / f"{label}-{record.id}.json".lstrip("-")
    draft = folder / f".{secrets.token_hex(16)}.tmp"
    with files.checked_access("write in", folder):
        # A set-group-ID folder gives its files the teacher's group, so no one else need read them.
        mode = 0o640 if folder.stat().st_mode & stat.S_ISGID else 0o644
        try:
            with draft.open("xb") as file:
                os.fchmod(file.fileno(), mode)  # whatever the umask
                file.write(encode(record))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return path


State = Literal["working", "left", "skipped some", "finished"]


class Submission(NamedTuple):
    """A record, and the account that owns its file."""

    record: Record
    account: str
    written: float = 0.0  # when its file was
    is_silent: bool = False

    @property
    def state(self) -> State:
        if self.record.finished:
            return "skipped some" if self.record.skips else "finished"
        return "left" if self.record.has_left or self.is_silent else "working"


class Collected(NamedTuple):
    """What a folder held at one moment."""

    papers: tuple[Submission, ...] = ()
    passed_over: int = 0
    is_cut_short: bool = False  # it has more entries than are looked at


class _ListedFile(NamedTuple):
    """A file as it was listed. It is read again only when this changes."""

    size: int
    path: str
    inode: int
    changed: int


class Collector:
    """Reads a folder again and again, opening only the files that have changed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._papers: dict[_ListedFile, Submission | None] = {}

    def collect(self) -> Collected:
        with files.checked_access("read", self.folder):
            found = list(islice(self._listing(), MOST_FILES + 1))
        visible = [item for item in found[:MOST_FILES] if not item.name.startswith(".")]
        entries = []
        for item in visible:
            with suppress(OSError):
                status = item.stat(follow_symlinks=False)
                size = status.st_size
                if stat.S_ISREG(status.st_mode) and size <= MOST_BYTES_EACH:
                    entries.append(_ListedFile(size, item.path, status.st_ino, status.st_ctime_ns))

        papers, room = {}, MOST_BYTES_IN_ALL
        for entry in sorted(entries):  # the smallest first, so that bulk crowds out no learner
            room -= entry.size
            if room >= 0:
                papers[entry] = self._papers[entry] if entry in self._papers else self._read(entry)
        self._papers = papers

        long_ago = time.time() - SILENT_SECONDS
        good = [p._replace(is_silent=p.written < long_ago) for p in papers.values() if p]
        good.sort(key=lambda paper: paper.record.revision)
        latest = {(paper.record.id, paper.record.name): paper for paper in good}  # of any copies
        in_order = tuple(latest[key] for key in sorted(latest))
        return Collected(in_order, len(visible) - len(good), len(found) > MOST_FILES)

    def _listing(self) -> Iterator[os.DirEntry[str]]:
        """A server's folder has one for each seat. Where others can write, that could be forged."""
        is_private = not self.folder.stat().st_mode & (stat.S_IWGRP | stat.S_IWOTH)
        if not (is_private and files.is_folder(self.folder / "seats")):
            with os.scandir(self.folder) as listing:
                yield from listing
            return
        for folder in self.folder.glob("seats/*/hand-in"):
            with suppress(FileNotFoundError), os.scandir(folder) as listing:  # it may be removed
                yield from listing

    def _read(self, entry: _ListedFile) -> Submission | None:
        """Since it was listed, the file may have grown, or become a link or a pipe."""

        def open_warily(name: str, flags: int) -> int:
            return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY)

        with suppress(OSError), open(entry.path, "rb", opener=open_warily) as file:
            status = os.fstat(file.fileno())
            if stat.S_ISREG(status.st_mode):
                # A learner's next version may have arrived, and be a little longer.
                record = decode(file.read(entry.size + 4096))
                if record is not None:
                    return Submission(record, account_name(status.st_uid), status.st_mtime)
        return None


PARTING_SECONDS = 3.0  # that the app waits for a slow folder as it ends


class Sender:
    """Delivers the latest of each record. What fails is tried again with the next."""

    def __init__(
        self, folder: Path, background: Background, tell: Callable[[str], object], reader: str = ""
    ) -> None:
        self.folder, self.reader = folder, reader
        self._background, self._tell = background, tell
        self.problem = ""
        self._has_complained = False
        self._latest: dict[str, Record] = {}  # by id
        self._delivered: dict[str, Record] = {}
        self._path = folder  # of the latest file, once there is one
        self._queue = WorkQueue()

    def send(self, record: Record) -> None:
        if record != self._latest.get(record.id):
            self.hold(record)
            self._background.start(self._deliver, self._report, self._queue, key=self)

    def hold(self, record: Record) -> None:
        """Keep it for the next delivery."""
        self._latest = self._latest | {record.id: record}  # a thread may be reading the old one

    def close(self, patience: float = PARTING_SECONDS) -> str:
        """Try once more, and return the parting words."""
        self._queue.put(self._deliver, key=self)
        self._queue.finish(min(patience, PARTING_SECONDS))
        missing = [r.lesson for r in self._latest.values() if r != self._delivered.get(r.id)]
        if not missing:
            receiver = f"to {self.reader}" if self.reader else f"as {self._path}"
            return f"Your answers are handed in {receiver}." if self._latest else ""
        cause = self.problem or f"{self.folder} is too slow."
        how = "open it again" if self.reader else "add --write-only"
        return f"{cause} To hand in {listing(missing, 'and')} later, {how}."

    def _deliver(self) -> None:
        try:
            for record in self._latest.values():
                if record != self._delivered.get(record.id):
                    self._path = hand_in(record, self.folder)
                    self._delivered[record.id] = record
            self.problem = ""
        except UserError as error:
            self.problem = str(error)

    def _report(self, result: Callable[[], None]) -> None:
        result()
        if self.problem and not self._has_complained:
            self._has_complained = True
            self._tell(f"{self.problem} Your answers are not shared yet, but the lesson goes on.")
