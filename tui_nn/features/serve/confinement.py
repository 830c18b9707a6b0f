"""What a seat may reach. `files` asks here before it touches any path, or says if it exists.

Behind that, an audit hook refuses whatever goes round `files`, and any use of the network.
Behind both, on Linux, is `landlock`.
"""

import errno
import os
import resource
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tui_nn
from tui_nn.data.generators import SHIPPED_FOLDER
from tui_nn.files import PrivatePath

QUOTAS_MB = {"files": 50, "state/tui-nn/boards": 150, "state": 10, "hand-in": 10}  # by folder
OWN_FOLDERS = "files", "state", "hand-in"
MEMORY_MB = 600  # for the app, and as much for its worker
NICENESS = 10
SMALLEST_FILE = 4096  # bytes, as a disk counts them
_OURS = Path(tui_nn.__file__).parent.resolve(), SHIPPED_FOLDER.resolve()
_CHANGES = {f"os.{name}" for name in ("mkdir", "remove", "rename", "rmdir", "chmod", "utime")}
_NEVER = {"os.system", "os.exec", "os.link", "os.symlink", "socket.connect", "socket.bind"}


@dataclass(frozen=True)
class Bounds:
    """All of its paths are real, with no link left in them."""

    seat: Path
    share: Path | None
    needed: Collection[Path]  # the files of the teacher's lesson or data
    hidden: Collection[Path]

    def _own_folder(self, path: Path) -> str | None:
        return next((name for name in QUOTAS_MB if path.is_relative_to(self.seat / name)), None)

    def may_read(self, path: Path) -> bool:
        if self._own_folder(path) or path in self.needed:
            return True
        if any(map(path.is_relative_to, self.hidden)):
            return False
        if self.share is not None and path.is_relative_to(self.share):
            return not any(part.startswith(".") for part in path.relative_to(self.share).parts)
        is_built_in = path.suffix in (".csv", ".json", ".toml")  # a preset or a lesson
        return is_built_in and any(map(path.is_relative_to, _OURS))

    def check_named(self, verb: str, path: Path, size: int = 0) -> None:
        """A path that a guest can type does not reach the records that are kept of them."""
        folder = self._own_folder(Path(os.path.realpath(path)))
        if folder not in (None, "files") and not isinstance(path, PrivatePath):
            raise _refusal(verb)
        self.check(verb, path, size)

    def check(self, verb: str, path: Path, size: int = 0) -> None:
        """Raise OSError unless the path may be read, or written with so many more bytes."""
        real = Path(os.path.realpath(path))
        if verb == "read":
            if not self.may_read(real):
                raise _refusal(verb)
        elif (folder := self._own_folder(real)) is None:
            raise _refusal(verb)
        elif size and self._used(folder, but_for=real) > QUOTAS_MB[folder] * 1e6:
            raise OSError(errno.EDQUOT, f"a seat has {QUOTAS_MB[folder]} megabytes for such files")

    def _used(self, folder: str, but_for: Path) -> int:
        used = 0
        for parent, _, names in os.walk(self.seat / folder):
            if self._own_folder(Path(parent)) == folder:
                for path in {Path(parent, name) for name in names} - {but_for}:
                    with suppress(OSError):
                        used += max(path.lstat().st_size, SMALLEST_FILE)
        return used

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """A file that is given by its number was checked as it was opened."""
        if event == "open" and not isinstance(arguments[0], int):
            path = Path(os.fsdecode(arguments[0]))
            if path == Path(os.devnull):
                return
            if arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT):
                self.check("write", path)
            elif not _is_library(path):
                self.check("read", path)
        elif event in ("os.listdir", "os.scandir") and not isinstance(arguments[0], int):
            if not _is_library(path := Path(os.fsdecode(arguments[0] or "."))):
                self.check("read", path)
        elif event in _CHANGES and not isinstance(arguments[0], int):
            for name in arguments[: 2 if event == "os.rename" else 1]:
                self.check("write", Path(os.fsdecode(name)))
        elif event in _NEVER or (event == "subprocess.Popen" and arguments[0] != sys.executable):
            raise PermissionError(errno.EACCES, "a guest gets the app and nothing else")


def _refusal(verb: str) -> PermissionError:
    if verb == "read":
        return PermissionError(errno.EACCES, "a guest reads only their own and shared files")
    return PermissionError(errno.EACCES, "a guest writes only in their own seat's files")


def _is_library(path: Path) -> bool:
    """Python goes on importing its own modules, and scikit-learn looks at its threads."""
    real = Path(os.path.realpath(path))
    return any(map(real.is_relative_to, LIBRARIES)) or real == Path("/proc/self/maps").resolve()


LIBRARIES = [*_OURS, *(Path(p).resolve() for p in sys.path if "python" in p or "packages" in p)]


def limit_memory() -> None:
    """Allow so much more than the zygote has. Only Linux says how much that is."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError, ValueError):
        pages = int(Path("/proc/self/statm").read_text().split()[5])
        most = pages * resource.getpagesize() + MEMORY_MB * 1_000_000
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def lower_priority() -> threading.Thread:
    """The server, which every key passes through, comes first. Start the thread after any fork.

    Linux may share the cores between sessions before it heeds any process's niceness. It lets one
    session's be changed each tenth of a second, so the thread keeps trying.
    """
    os.nice(NICENESS)

    def lower_session(session: int) -> None:
        while True:
            try:
                os.write(session, str(NICENESS).encode())
                return
            except BlockingIOError:
                time.sleep(0.1)
            except OSError:
                return

    with suppress(OSError):
        session = os.open("/proc/self/autogroup", os.O_WRONLY)
        return threading.Thread(target=lower_session, args=[session], daemon=True)
    return threading.Thread()
