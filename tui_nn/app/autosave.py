"""Boards are saved to the state folder in the background, so `--resume` can bring them back.

They are ordinary saved runs, named BOARD.SESSION-NUMBER.KIND.json. Where one holds the user's own
work, its NUMBER is followed by an underscore and that work's digest. A large table's points are
written once, in boards/tables, and its boards name that file.
"""

import hashlib
import os
import re
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from tui_nn import files
from tui_nn.app.background import WorkQueue
from tui_nn.app.board import Board
from tui_nn.app.state_folder import state_folder, write_private
from tui_nn.errors import UserError
from tui_nn.runs import run_file
from tui_nn.runs.own_work import OwnWork, Worth, may_prune
from tui_nn.runs.run import Run
from tui_nn.settings.sources import PRESETS, Source
from tui_nn.training.state import Position

PROGRESS_SECONDS = 5.0  # the gap between saves during training; ten times that for a large run
REMAKEABLE_KEPT = 24
ABANDONED_SECONDS = 3600  # a half-written file this old has no writer any more
Slot = tuple[Board, int]  # each draft of a board has one file


class Autosave(NamedTuple):
    """An autosaved board, as its file's name describes it."""

    modified: float
    board: str
    session: str
    kind: Worth
    digest: str
    path: Path

    @property
    def is_plain_preset(self) -> bool:
        return self.kind is Worth.WATCHED and self.board in PRESETS

    @property
    def name(self) -> str:
        return re.sub(r"-[0-9a-f]{6}$", "", self.board)


def tables_folder() -> Path:
    return state_folder() / "boards" / run_file.TABLES_FOLDER


def kept_boards() -> list[Autosave]:
    """List the autosaved boards, newest first."""
    found = []
    with suppress(OSError):
        for path in (state_folder() / "boards").glob("*.*.*.json"):
            with suppress(OSError, ValueError):
                board, copy, kind, _ = path.name.split(".")
                session, digest = copy.rpartition("-")[0], copy.partition("_")[2]
                found.append(
                    Autosave(path.stat().st_mtime, board, session, Worth(kind), digest, path)
                )
    return sorted(found, reverse=True)


def prune(session: str) -> None:
    """Keep one copy of each piece of work, and the latest few boards that can be made again.

    Only a file of this session, which has ended, takes the place of an older copy of the same work.
    Another session may still be running, and go on to change its own.
    """
    seen: set[tuple[str, Worth, str]] = set()
    repeats, remakeable = [], []
    boards = kept_boards()
    for kept in boards:
        if (kept.board, kept.kind, kept.digest) in seen:
            repeats.append(kept)
        elif kept.kind is not Worth.EDITED:
            remakeable.append(kept)
        if kept.kind is not Worth.EDITED or kept.session == session:
            seen.add((kept.board, kept.kind, kept.digest))
    unwanted = []
    for kept in (*repeats, *remakeable[REMAKEABLE_KEPT:]):
        newer = [other.path for other in boards[: boards.index(kept)] if other.board == kept.board]
        if may_prune(kept.path, newer):
            unwanted.append(kept.path)
    with suppress(OSError):
        unwanted += filter(_is_abandoned, (state_folder() / "boards").rglob(".*.tmp"))
    for path in unwanted:
        with suppress(OSError):
            path.unlink()
    _prune_tables()


def _is_abandoned(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > ABANDONED_SECONDS


def _prune_tables() -> None:
    """Keep those that a board names, or may be about to. In any doubt, keep them all."""
    with suppress(OSError, msgspec.DecodeError, RecursionError):
        if tables := list(tables_folder().glob("*.json")):
            named = {run_file.table_named_by(kept.path) for kept in kept_boards()}
            for path in tables:
                if _is_abandoned(path) and path.name not in named:
                    path.unlink()


def file_stem(board: Board) -> str:
    key = board.key
    if re.fullmatch(r"[\w-]+", key, re.ASCII):
        return key
    name = re.sub(r"\W+", "-", board.run.data.name)[:40].encode("ascii", "ignore").decode()
    return f"{name}-{hashlib.sha256(os.fsencode(key)).hexdigest()[:6]}"


def _stamp(run: Run, is_on_screen: bool) -> tuple[object, Position]:
    """The first part differs whenever the user has done something, and the second after a step."""
    return (run, run.version, is_on_screen), run.state.position


class _Pending(NamedTuple):
    """A snapshot that is waiting to be written."""

    stem: str
    kind: Worth
    work: OwnWork
    saved: run_file.SavedRun


class Autosaver:
    """Saves boards on a thread of its own. Each copy of the app writes only its own files."""

    def __init__(self, already_saved: list[Board] | None = None) -> None:
        self.problem: str | None = None
        self.on_problem: Callable[[str], object] = lambda problem: None  # or its end, with ""
        self._session = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self._seen = {
            (board, board.draft): _stamp(board.run, place == 0)
            for place, board in enumerate(already_saved or ())
        }
        self._numbers: dict[Slot, int] = {}
        self._written: dict[Slot, Path] = {}
        self._tables: WeakKeyDictionary[Source, Path] = WeakKeyDictionary()
        self._progress_due = 0.0
        self._pending: dict[Slot, _Pending] = {}  # what fails stays here, to be tried again
        self._pending_lock = threading.Lock()
        self._writer = WorkQueue(rest_seconds=0.1)  # of a held key's edits, the last is enough

    def note(self, boards: list[Board]) -> None:
        """Queue whatever has changed. The run on screen goes last, so that it is the newest."""
        is_due = time.monotonic() >= self._progress_due
        for board in reversed(boards):
            for draft, run in [*board.set_aside.items(), (board.draft, board.run)]:
                seen = self._seen.get((board, draft))
                now = _stamp(run, run is boards[0].run)
                only_trained = seen and seen[0] == now[0] and run.status == "training"
                if seen != now and (is_due or not only_trained):
                    self._seen[board, draft] = now
                    self._queue(board, draft, run)

    def close(self, boards: list[Board]) -> None:
        self._progress_due = 0.0
        self.note(boards)
        self._writer.put(self._write_pending, key=self)
        self._writer.finish()
        prune(self._session)

    def _queue(self, board: Board, draft: int, run: Run) -> None:
        self._progress_due = time.monotonic() + PROGRESS_SECONDS * (1 if run.is_light else 10)
        work = OwnWork.of(board.source, run.changes)
        kind = Worth.of(board.source, run)
        pending = _Pending(file_stem(board), kind, work, board.to_save(run))
        with self._pending_lock:
            self._pending.pop((board, draft), None)  # so that it goes last
            self._pending[board, draft] = pending
        self._writer.put(self._write_pending, key=self)

    def _write_pending(self) -> None:
        with self._pending_lock:
            due, self._pending = self._pending, {}
        problem = None
        for slot, pending in list(due.items()):
            try:
                self._write(slot, pending)
                del due[slot]
            except UserError as error:
                problem = str(error)
            except MemoryError:
                problem = "There is too little memory to save this board."
            except Exception as error:  # a bug with one board must not lose the others
                problem = f"This board cannot be saved ({error!r})."
        with self._pending_lock:
            self._pending = due | self._pending
        if problem != self.problem:
            self.problem = problem
            self.on_problem(problem or "")

    def _write(self, slot: Slot, pending: _Pending) -> None:
        copy = f"{self._session}-{self._numbers.setdefault(slot, len(self._numbers))}"
        if pending.work:
            copy += f"_{pending.work.digest()}"
        path = state_folder() / "boards" / f"{pending.stem}.{copy}.{pending.kind}.json"
        table = self._keep_table(pending.saved.source)
        write_private(path, run_file.encode(pending.saved, table))
        previous, self._written[slot] = self._written.get(slot, path), path
        if previous != path:
            with suppress(OSError):
                previous.unlink()

    def _keep_table(self, source: Source) -> str:
        """Write a large table once, and return its file's name. A small one stays in its run."""
        if not run_file.has_large_table(source):
            return ""
        if source not in self._tables or not files.is_lasting(self._tables[source]):
            name, content = run_file.encode_table(source)
            path = tables_folder() / name
            if not files.is_lasting(path):
                write_private(path, content)
            self._tables[source] = path
        with suppress(OSError):
            os.utime(self._tables[source])  # so that no other session takes it for abandoned
        return self._tables[source].name
