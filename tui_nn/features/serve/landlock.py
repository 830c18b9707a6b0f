"""Linux's own guard on a seat. Unlike Python's checks, it also holds for a library's C code."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tui_nn.features.serve.confinement import LIBRARIES, OWN_FOLDERS, Bounds

# Later imports load shared libraries, and a worker that has died is started anew.
_PROGRAMS = "/usr", "/lib", "/lib64", "/nix/store", sys.prefix, sys.base_prefix, sys.executable
_SYSTEM_FACTS = (
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/passwd",
    "/proc",
    "/sys/devices/system/cpu",
)


def is_available() -> bool:
    if sys.platform != "linux":
        return False
    from py_landlock import LandlockError, get_abi_version

    with suppress(LandlockError, OSError):
        return get_abi_version() > 0
    return False


def confine(bounds: Bounds) -> None:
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
