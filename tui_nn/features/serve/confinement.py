"""What a seat may reach. `files` asks here before it touches any path, or says if it exists.

Behind that, an audit hook refuses whatever goes round `files`, and any use of the network.
Behind both, on Linux, is Landlock, which also holds for a library's compiled code.
"""

import errno
import os
import resource
import sys
import threading
import time
from collections.abc import Collection, Iterable, Iterator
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
# Later imports load shared libraries, and a worker that has died is started anew.
_PROGRAMS = "/usr", "/lib", "/lib64", "/nix/store", sys.prefix, sys.base_prefix, sys.executable
_SYSTEM_FACTS = (
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/passwd",
    "/proc",
    "/sys/devices/system/cpu",
)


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


def has_landlock() -> bool:
    if sys.platform != "linux":
        return False
    from py_landlock import LandlockError, get_abi_version

    with suppress(LandlockError, OSError):
        return get_abi_version() > 0
    return False


def confine_with_landlock(bounds: Bounds) -> None:
    """Confine this thread and all that it starts. They also lose TCP, and signals to outsiders."""
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)  # an older kernel enforces as much as it knows

    def allow(access: AccessFs, paths: Iterable[Path | str]) -> None:
        for path in _without(bounds.hidden, map(Path, paths)):
            listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
            rules.add_path_rule(path, access=access | listing)

    shared = [] if bounds.share is None else [bounds.share]
    allow(AccessFs.READ_FILE | AccessFs.EXECUTE, _PROGRAMS)
    allow(AccessFs.READ_FILE, [*LIBRARIES, *_SYSTEM_FACTS, *shared])
    folders = [path for path in (*map(Path, sys.path), *shared) if path.is_dir()]
    rules.add_path_rule(*folders, access=AccessFs.READ_DIR)
    rules.add_path_rule(*filter(Path.is_file, bounds.needed), access=AccessFs.READ_FILE)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(*(bounds.seat / name for name in OWN_FOLDERS))
    rules.apply()


def _without(hidden: Collection[Path], paths: Iterable[Path]) -> Iterator[Path]:
    """Landlock opens a folder only whole, so one that holds a secret is opened part by part."""
    for path in (path.resolve() for path in paths if path.exists()):
        if any(map(path.is_relative_to, hidden)):
            continue
        if any(secret.is_relative_to(path) for secret in hidden):
            parts = (p for p in path.iterdir() if not (p.name.startswith(".") or p.is_symlink()))
            yield from _without(hidden, parts)
        else:
            yield path
