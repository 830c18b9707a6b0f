"""A script holds a lock on its log. The system lets go of it however the script ends."""

import os
from contextlib import suppress
from io import FileIO
from pathlib import Path
from weakref import WeakSet

_HELD: WeakSet[FileIO] = WeakSet()


def hold(file: FileIO) -> None:
    with suppress(ImportError, OSError):  # Windows and some file systems have no such locks
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _HELD.add(file)


def is_held(path: Path) -> bool:
    try:
        import fcntl

        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (ImportError, OSError) as error:
        return isinstance(error, BlockingIOError)
    return False


def _let_go_in_child() -> None:
    """A data loader's workers may outlive the script, and must not make it seem alive."""
    for file in _HELD:
        file.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_let_go_in_child)
