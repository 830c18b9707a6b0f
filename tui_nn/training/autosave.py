"""Boards saved in the background, so that `--resume` can bring them back.

Each is an ordinary saved run, named BOARD.COPY.KIND.json. A session writes only its own files.
KIND is `edited` or `watched`, and only old watched ones are ever deleted.
"""

import hashlib
import os
import re
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from tui_nn import files
from tui_nn.errors import UserError
from tui_nn.training import saved
from tui_nn.training.board import Board
from tui_nn.training.presets import PRESETS
from tui_nn.training.trainer import Position

PROGRESS_SECONDS = 2.0  # between saves while a board only trains; ten times that for a large one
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

    @property
    def is_work(self) -> bool:
        """A preset that was only watched can be had again in seconds."""
        return self.is_edited or self.board not in PRESETS

    @property
    def name(self) -> str:
        return re.sub(r"-[0-9a-f]{6}$", "", self.board)


def kept_boards() -> list[Kept]:
    """Newest first."""
    found = []
    with suppress(OSError):
        for path in (state_folder() / "boards").glob("*.*.*.json"):
            with suppress(OSError, ValueError):
                board, copy, kind, _ = path.name.split(".")
                session = copy.rpartition("-")[0]
                found.append(Kept(path.stat().st_mtime, board, session, kind == "edited", path))
    return sorted(found, reverse=True)


def reopen(kept: Kept) -> Board:
    board = saved.load(kept.path)
    board.revision, board.has_own_points = int(kept.is_edited), kept.is_edited
    if kept.board != _file_stem(board):  # it was a lesson's, or came from a saved run
        board.key = kept.board
    return board


def resume() -> tuple[list[Board], list[str]]:
    """The latest version of each board, with work before mere watching, and any news."""
    kept = kept_boards()
    boards: dict[Kept, Board] = {}
    news = []
    for k in sorted(kept, key=lambda k: not k.is_work):
        if all(other.board != k.board for other in boards) and len(boards) < RESUMED_AT_MOST:
            try:
                boards[k] = reopen(k)
            except UserError as error:
                news.append(str(error))
    if any(k.is_edited and k not in boards for k in kept):
        news.append("Earlier versions are listed under o.")
    # Starting the app and quitting leaves a lone watched xor, which is not where anyone left off.
    used = {k.session for k in kept if k.is_work or k.board != "xor"}
    order = sorted(boards, key=lambda k: (k.session in used, k.modified), reverse=True)
    return [boards[k] for k in order], news


def _file_stem(board: Board) -> str:
    key = board.key.rstrip("+")  # a second board of the same name is still a version of it
    if re.fullmatch(r"[\w-]+", key, re.ASCII):
        return key
    name = re.sub(r"\W+", "-", board.run.data.name)[:40].encode("ascii", "ignore").decode()
    return f"{name}-{hashlib.sha256(os.fsencode(key)).hexdigest()[:6]}"


class _Fingerprint(NamedTuple):
    changes: tuple[object, ...]  # differs whenever the user has done something
    position: Position

    @classmethod
    def of(cls, board: Board, is_first: bool) -> "_Fingerprint":
        run = board.run
        return cls((run, run.version, board.revision, is_first), run.state.position)


class Autosaver:
    def __init__(self, already_saved: list[Board] | None = None) -> None:
        self.problem: str | None = None
        self._session = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self._seen = {b: _Fingerprint.of(b, i == 0) for i, b in enumerate(already_saved or ())}
        self._copies: dict[tuple[Board, int], int] = {}
        self._progress_due = 0.0
        self._pending: dict[Path, Callable[[], bytes]] = {}
        self._wake = threading.Condition()
        self._is_closing = False
        self._thread = threading.Thread(target=self._write_pending, daemon=True)
        self._thread.start()

    def note(self, boards: list[Board]) -> None:
        """Queue whatever has changed. The board on screen goes last, so that it is the newest."""
        is_due = time.monotonic() >= self._progress_due
        for place, board in reversed(list(enumerate(boards))):
            run, seen, now = board.run, self._seen.get(board), _Fingerprint.of(board, place == 0)
            only_trained = seen and seen.changes == now.changes and run.status == "training"
            if seen == now or (only_trained and not is_due):
                continue
            self._seen[board] = now
            self._progress_due = time.monotonic() + PROGRESS_SECONDS * (1 if run.is_light else 10)
            path = self._path(board)
            with self._wake:
                self._pending.pop(path, None)
                self._pending[path] = saved.freeze(board)
                self._wake.notify()

    def _path(self, board: Board) -> Path:
        """After a wipe the board gets a new file, so that the points before it are kept too."""
        copy = self._copies.setdefault((board, board.wipes), len(self._copies))
        kind = "edited" if board.revision else "watched"
        return state_folder() / "boards" / f"{_file_stem(board)}.{self._session}-{copy}.{kind}.json"

    def close(self, boards: list[Board]) -> None:
        self._progress_due = 0.0
        self.note(boards)
        with self._wake:
            self._is_closing = True
            self._wake.notify()
        self._thread.join()
        counts: Counter[str] = Counter()
        for kept in (k for k in kept_boards() if not k.is_edited):
            counts[kept.board] += 1
            if counts[kept.board] > WATCHED_KEPT:
                with suppress(OSError):
                    kept.path.unlink()

    def _write_pending(self) -> None:
        unwritten: dict[Path, Callable[[], bytes]] = {}  # failures are tried again later
        is_last_round = False
        while not is_last_round:
            with self._wake:
                self._wake.wait_for(lambda: self._pending or self._is_closing)
                unwritten, self._pending = unwritten | self._pending, {}
                is_last_round = self._is_closing
            problem = None
            for path, encode in list(unwritten.items()):
                try:
                    _write(path, encode)
                    del unwritten[path]
                except UserError as error:
                    problem = str(error)
            self.problem = problem
            with self._wake:  # a held key makes many edits; only the last need be written
                self._wake.wait_for(lambda: self._is_closing, timeout=0.1)


def _write(path: Path, encode: Callable[[], bytes]) -> None:
    with files.explained("write", path.parent):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.write_atomically(path, encode())
        now = time.time_ns()  # finer than the file system's own clock
        os.utime(path, ns=(now, now))
