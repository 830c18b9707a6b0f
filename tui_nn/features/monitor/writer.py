"""Writing a log. It grows by whole lines, and is written anew with fewer pictures when too long."""

import os
import uuid
from contextlib import suppress
from io import FileIO
from itertools import count
from pathlib import Path

import msgspec
import numpy as np

from tui_nn import files
from tui_nn.errors import UserError
from tui_nn.features.monitor.log_format import (
    SIGNATURE,
    End,
    Entry,
    LogHeader,
    Picture,
    PictureFault,
    Values,
    hold_lock,
    is_locked,
)

MOST_BYTES = 4_000_000  # besides the points and the curves


def make_room(path: Path, force: bool) -> str:
    """An earlier log cannot be made again, so it is kept under another name. Say if it was."""
    with suppress(OSError):  # whatever stops the writing is told then
        if force or not (files.is_file(path) and path.stat().st_size) or is_locked(path):
            return ""
        if files.is_read_only(path) or not files.starts_with(path, SIGNATURE):
            reason = "is read-only" if files.is_read_only(path) else "may hold work of yours"
            raise UserError(f"{path} {reason}; choose another name, or replace it with force=True.")
        names = (path.with_stem(f"{path.stem}.{number}") for number in count(1))
        kept = path.resolve().rename(next(name for name in names if not os.path.lexists(name)))
        return f"The earlier {path.name} is now {kept.name}; force=True replaces it instead."
    return ""


class LogWriter:
    """Holds the log's lock, by which a reader knows that the script is alive."""

    def __init__(self, path: Path, header: LogHeader, force: bool) -> None:
        self._path, self._header = path.resolve(), _line(header)
        self._curves: dict[str, list[Entry]] = {}
        self._values = Values(0, self._curves, {})
        self._pictures: list[tuple[int, bytes]] = []  # each with its step
        self._fault = b""
        self._is_broken = False  # it keeps its lock even then, as the script is still alive
        self._file: FileIO | None = None
        self._spare_bytes = 0  # those that a new file could do without
        if files.exists(path) and not files.is_file(path):
            raise OSError("it is not an ordinary file")
        if files.exists(path) and is_locked(path):
            raise OSError("another script is writing to it")
        if files.exists(path) and path.stat().st_size and not force:
            raise OSError("what it holds could not be moved aside")
        self._write_anew()

    def add_values(self, values: Values) -> None:
        for name, entries in values.curves.items():
            self._curves.setdefault(name, []).extend(entries)
        self._values = Values(values.step, self._curves, self._values.latest | values.latest)
        self._append(_line(values))

    def add_picture(self, picture: Picture) -> None:
        self._pictures.append((picture.step, _line(picture)))
        self._append(self._pictures[-1][1])

    def add_fault(self, fault: PictureFault) -> None:
        self._fault = _line(fault)
        self._append(self._fault)

    def last_step_of(self, name: str) -> int:
        return self._values.latest.get(name, (0, None))[0]

    def forget_from(self, step: int) -> None:
        for entries in self._curves.values():
            entries[:] = [entry for entry in entries if entry[0] < step]
        latest = {name: entries[-1] for name, entries in self._curves.items() if entries}
        self._values = Values(step, self._curves, latest)
        self._pictures = [picture for picture in self._pictures if picture[0] < step]
        self._write_anew()

    def forget_pictures(self) -> None:
        self._pictures = []
        self._write_anew()

    def end(self, end: End) -> None:
        try:
            if self._is_broken:  # there may be room on the disk again
                self._write_anew()
            self._append(_line(end), may_thin=False)
        finally:
            self.close()

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            file.close()

    def _append(self, line: bytes, may_thin: bool = True) -> None:
        self._spare_bytes += len(line)
        if may_thin and self._spare_bytes > MOST_BYTES:
            self._thin_pictures()
            self._write_anew()
        elif self._file is not None and not self._is_broken:
            self._is_broken = True  # nothing can follow half a line
            _write_all(self._file, line)
            self._is_broken = False

    def _thin_pictures(self) -> None:
        """Keep half of the room's worth. Most learning happens early, so more of them are early."""
        if self._pictures:
            places = np.sqrt([step for step, _ in self._pictures])
            affordable = MOST_BYTES // 2 // max(len(line) for _, line in self._pictures)
            wanted = np.linspace(places[0], places[-1], max(affordable, 2))
            kept = np.unique(np.searchsorted(places, wanted).clip(max=len(places) - 1))
            self._pictures = [self._pictures[at] for at in kept]
        self._spare_bytes = sum(len(line) for _, line in self._pictures)

    def _write_anew(self) -> None:
        """A reader sees either all of the old file or all of the new."""
        draft = self._path.with_name(f".{uuid.uuid4().hex}.tmp")
        lines = [
            self._header,
            _line(self._values),
            self._fault,
            *(line for _, line in self._pictures),
        ]
        self._is_broken = True
        before, file = self._file, FileIO(draft, "x")
        try:
            hold_lock(file)
            _write_all(file, b"".join(lines))
            draft.replace(self._path)
        except BaseException:
            file.close()
            draft.unlink(missing_ok=True)
            raise
        self._file, self._is_broken = file, False
        if before is not None:
            before.close()


def _line(record: msgspec.Struct) -> bytes:
    return msgspec.json.encode(record) + b"\n"


def _write_all(file: FileIO, content: bytes) -> None:
    while content:
        content = content[file.write(content) :]
