"""Boards saved in the background, so that `--resume` can bring them back.

Each is an ordinary saved run, named BOARD.SESSION.KIND.json. A session writes only its own files.
KIND is `edited` or `watched`, and only old watched ones are ever deleted.
"""

import hashlib
import os
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from tui_nn import files
from tui_nn.errors import UserError
from tui_nn.training import saved
from tui_nn.training.board import Board

PROGRESS_SECONDS = 2.0  # between saves while a board only trains
WATCHED_KEPT = 10
RESUMED_AT_MOST = 12


def state_folder() -> Path:
    return user_state_path("tui-nn")


class Kept(NamedTuple):
    modified: float
    board: str
    session: str
    is_edited: bool
    path: Path


def kept_boards() -> list[Kept]:
    """Newest first."""
    found = []
    with suppress(OSError):
        for path in (state_folder() / "boards").glob("*.*.*.json"):
            with suppress(OSError, ValueError):
                board, session, kind, _ = path.name.split(".")
                found.append(Kept(path.stat().st_mtime, board, session, kind == "edited", path))
    return sorted(found, reverse=True)


def reopen(kept: Kept) -> Board:
    board = saved.load(kept.path)
    board.revision = int(kept.is_edited)
    if kept.board != _file_stem(board):  # it was a lesson's, or came from a saved run
        board.key = kept.board
    return board


def resume() -> tuple[list[Board], list[str]]:
    """The latest version of each board, an edited one before any other, and what went wrong."""
    kept = kept_boards()
    # Starting the app and quitting leaves a lone watched xor, which is not where anyone left off.
    worked = {k.session for k in kept if k.is_edited or k.board != "xor"}
    boards: dict[Kept, Board] = {}
    problems = []
    for k in sorted(kept, key=lambda k: not k.is_edited):
        if all(other.board != k.board for other in boards) and len(boards) < RESUMED_AT_MOST:
            try:
                boards[k] = reopen(k)
            except UserError as error:
                problems.append(str(error))
    order = sorted(boards, key=lambda k: (k.session in worked, k.modified), reverse=True)
    return [boards[k] for k in order], problems


def _file_stem(board: Board) -> str:
    if re.fullmatch(r"[\w-]+", board.key, re.ASCII):
        return board.key
    name = re.sub(r"\W+", "-", board.run.data.name, flags=re.ASCII)[:40]
    return f"{name}-{hashlib.sha256(os.fsencode(board.key)).hexdigest()[:6]}"


class Autosaver:
    def __init__(self) -> None:
        self.problem: str | None = None
        self._session = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}-{id(self) % 9973}"
        self._seen: dict[Board, tuple[object, ...]] = {}
        self._progress_due = 0.0
        self._pending: dict[Path, Callable[[], bytes]] = {}
        self._wake = threading.Condition()
        self._is_closing = self._was_told = False
        self._thread = threading.Thread(target=self._write_pending, daemon=True)
        self._thread.start()

    def note(self, boards: list[Board]) -> None:
        """Queue whatever has changed. The board on screen goes last, so that it is the newest."""
        is_due = time.monotonic() >= self._progress_due
        for place, board in reversed(list(enumerate(boards))):
            run = board.run
            state = (run, run.version, board.revision, place == 0, run.state.position)
            seen = self._seen.get(board)
            only_trained = seen and seen[:-1] == state[:-1] and run.status == "training"
            if seen == state or (only_trained and not is_due):
                continue
            self._seen[board] = state
            self._progress_due = time.monotonic() + PROGRESS_SECONDS * (1 if run.is_light else 10)
            kind = "edited" if board.revision else "watched"
            path = state_folder() / "boards" / f"{_file_stem(board)}.{self._session}.{kind}.json"
            with self._wake:
                self._pending.pop(path, None)
                self._pending[path] = saved.freeze(board)
                self._wake.notify()

    def take_problem(self) -> str | None:
        """Why saving fails, the first time that anyone asks."""
        if self.problem is None or self._was_told:
            return None
        self._was_told = True
        return self.problem

    def close(self, boards: list[Board]) -> None:
        self._progress_due = 0.0
        self.note(boards)
        with self._wake:
            self._is_closing = True
            self._wake.notify()
        self._thread.join()
        counts: dict[str, int] = {}
        for kept in (k for k in kept_boards() if not k.is_edited):
            counts[kept.board] = counts.get(kept.board, 0) + 1
            if counts[kept.board] > WATCHED_KEPT:
                with suppress(OSError):
                    kept.path.unlink()

    def _write_pending(self) -> None:
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._pending or self._is_closing)
                batch, self._pending = self._pending, {}
            if not batch:
                return
            for path, encode in batch.items():
                try:
                    with files.explained("write", path.parent):
                        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                        files.write_atomically(path, encode())
                        now = time.time_ns()  # finer than the file system's own clock
                        os.utime(path, ns=(now, now))
                except UserError as error:
                    self.problem = str(error)
            with self._wake:  # a held key makes many edits; only the last need be written
                self._wake.wait_for(lambda: self._is_closing, timeout=0.1)
