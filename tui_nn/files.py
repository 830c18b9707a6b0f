"""Reading and writing files so that a failure is a sentence and loses nothing.

Every path that a user or a file names passes through `checked_access`, where a guard can
refuse it.
"""

import errno
import os
import select
import shutil
import stat
import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from tui_nn.errors import UserError

STANDARD_INPUT = Path("-")
Guard = Callable[[str, Path, int], None]  # raises OSError for a verb, a path and any bytes written
_guards: list[Guard] = []


if TYPE_CHECKING:
    _SystemPath = Path
else:
    _SystemPath = type(Path())  # before Python 3.12, Path itself can have no subclass


class PrivatePath(_SystemPath):
    """One that the app made for its own records. Nobody typed it, so a guard may allow it more."""


def guard_with(guard: Guard) -> None:
    _guards.append(guard)


@contextmanager
def guarded(guard: Guard) -> Iterator[None]:
    guard_with(guard)
    try:
        yield
    finally:
        _guards.remove(guard)


def _ask_guards(verb: str, path: Path, size: int = 0) -> None:
    for guard in _guards:
        guard(verb, path, size)


@contextmanager
def checked_access(verb: str, path: Path) -> Iterator[None]:
    """Ask the guards, and turn any refusal into `Cannot read x: permission denied.`"""
    try:
        if b"\0" in os.fsencode(path):
            raise OSError("a name cannot hold a null character")
        _ask_guards(verb, path)
        yield
    except (OSError, UnicodeEncodeError, RuntimeError) as error:
        # Before Python 3.13, `resolve` wraps the error of a loop of links in a RuntimeError.
        refusal = error.__context__ if isinstance(error, RuntimeError) else error
        if isinstance(refusal, UnicodeEncodeError):
            refusal = OSError("this locale lacks some of its characters")
        if not isinstance(refusal, OSError):
            raise
        name = f"{str(path)[:30]}..." if refusal.errno == errno.ENAMETOOLONG else path
        cause = (refusal.strerror or str(refusal)).lower()
        raise UserError(f"Cannot {verb} {name}: {cause}.") from None


def _mode(path: Path) -> int:
    """It is 0 where there is no file. From Python 3.14, `Path.exists` hides other errors too."""
    try:
        return path.stat().st_mode
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            return 0
        raise
    except ValueError:  # no file can have this name
        return 0


def exists(path: Path) -> bool:
    return _mode(path) != 0


def is_file(path: Path) -> bool:
    return stat.S_ISREG(_mode(path))


def is_folder(path: Path) -> bool:
    return stat.S_ISDIR(_mode(path))


def read_bytes(path: Path, limit_mb: int) -> bytes:
    """All of a file, or of a pipe that some program is writing to."""

    def open_at_once(name: str, flags: int) -> int:  # a plain open waits for a pipe's writer
        return os.open(name, flags | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOCTTY", 0))

    limit = limit_mb * 1_000_000
    with checked_access("read", path), open(path, "rb", opener=open_at_once) as file:
        if file.isatty():
            raise OSError("it is a terminal, not a file")
        if is_pipe := path.is_fifo():
            select.select([file], [], [], 1.0)  # its writer may be only just starting
        if hasattr(os, "O_NONBLOCK"):  # Windows has none
            os.set_blocking(file.fileno(), True)
        # A pipe has no size to ask for, so the read is bounded as well.
        size = os.fstat(file.fileno()).st_size
        if size > limit or len(content := _read_past(file, limit, size)) > limit:
            raise UserError(f"{path.name} is over the limit of {limit_mb} MB; use a smaller file.")
        if is_pipe and not content:
            raise OSError("nothing is writing to this pipe")
    return content


def _read_past(file: BinaryIO, limit: int, size: int = 0) -> bytes:
    """Read to the end, or past the limit. One large read would reserve the whole limit."""
    block = max(size, 1_000_000)
    return b"".join(islice(iter(partial(file.read, block), b""), limit // block + 1))


def read_standard_input(limit_mb: int) -> bytes:
    """Read all of it, then put the terminal in its place, so that the app can read keys there."""
    limit = limit_mb * 1_000_000
    with checked_access("read", Path("standard input")), open(0, "rb", closefd=False) as file:
        if file.isatty():
            raise UserError("Nothing is piped in; try cat points.csv | tui-nn -, or name a file.")
        if len(content := _read_past(file, limit)) > limit:
            raise UserError(f"stdin is over the limit of {limit_mb} MB; use a smaller file.")
    with suppress(OSError), Path("/dev/tty").open("r+b", buffering=0) as terminal:  # if any
        os.dup2(terminal.fileno(), 0)
    return content


def read_text(path: Path) -> str:
    """A short file that someone typed, such as a lesson or a tape."""
    try:
        return read_bytes(path, limit_mb=1).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path.name} is not UTF-8 text; save it as UTF-8.") from None


def refuse_pipe(path: Path) -> None:
    """Where keys would have to wait for the reading, a pipe's silent writer would stop them."""
    with checked_access("read", path):
        if stat.S_ISFIFO(mode := _mode(path)) or stat.S_ISCHR(mode):
            raise OSError("it is not an ordinary file")


def is_lasting(path: Path) -> bool:
    """Say whether this is an ordinary file, which unlike a pipe can be read again."""
    with suppress(UserError), checked_access("read", path):
        return path != STANDARD_INPUT and is_file(path)
    return False


def entries(folder: Path) -> list[Path]:
    """List what can be read in a folder, which is nothing if the folder itself cannot."""
    found = []
    with suppress(UserError), checked_access("read", folder):
        for path in sorted(folder.iterdir()):
            with suppress(OSError):
                _ask_guards("read", path)
                found.append(path)
    return found


class Fingerprint(NamedTuple):
    """Enough of some bytes to know a file that holds them."""

    size: int
    checksum: int

    @classmethod
    def of(cls, content: bytes) -> "Fingerprint":
        return cls(len(content), zlib.crc32(content))

    def matches(self, path: Path) -> bool:
        is_alike = is_file(path) and path.stat().st_size == self.size
        return is_alike and Fingerprint.of(path.read_bytes()) == self


class Version(NamedTuple):
    """A file as it was at one moment. If it no longer equals this, someone else has written it."""

    path: Path
    modified: int

    @classmethod
    def of(cls, path: Path) -> "Version":
        with checked_access("read", path):
            return cls(path.resolve(), path.stat().st_mtime_ns)


def starts_with(path: Path, signature: bytes) -> bool:
    with checked_access("read", path), path.open("rb") as file:
        return file.read(len(signature)) == signature


def is_read_only(path: Path) -> bool:
    """The mode counts too, as root may write to anything."""
    return not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)


def check_writable(path: Path) -> None:
    """Find out now, and not after the work, whether a file can be made here."""
    with checked_access("write", path):
        if not is_folder(path.parent):
            raise UserError(f"Cannot write {path}: there is no folder {path.parent}.")
        is_loop = path.resolve().is_symlink()  # from Python 3.13, `resolve` stops at a loop
        if is_loop or (exists(path) and not is_file(path)):
            raise UserError(f"Cannot write {path}: it is not an ordinary file.")
        tempfile.TemporaryFile(dir=path.resolve().parent).close()


def write_atomically(path: Path, content: bytes, is_private: bool = False) -> None:
    with replacing(path, is_private) as file:
        file.write(content)


@contextmanager
def replacing(path: Path, is_private: bool = False) -> Iterator[BinaryIO]:
    """Whatever happens, the file holds either all of the old content or all of the new."""
    with checked_access("write", path):
        target = path.resolve()
        draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            draft.touch(0o600 if is_private else 0o666, exist_ok=False)
            with draft.open("w+b") as file:
                if is_file(target) and not is_private:
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                _ask_guards("write", target, file.tell() or 1)
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
