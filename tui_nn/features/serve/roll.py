"""What the server keeps private: its host key, the class's codes, and a seat for each name."""

import fcntl
import hmac
import re
import secrets
import shutil
import time
import unicodedata
from pathlib import Path

import asyncssh
import msgspec

from tui_nn import files
from tui_nn.app.state_folder import state_folder, write_private
from tui_nn.errors import UserError

NAME_RULE = "Use your own name, of up to 32 letters, digits, dots and hyphens: ssh ada@host."
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none of which can be taken for another


class _Codes(msgspec.Struct):
    """The content of `roll.json`."""

    version: int = 1
    class_code: str = ""
    seats: dict[str, str] = {}  # each learner's own code, by name
    unseen: set[str] = set()  # the names of those who have yet to see theirs


def is_name(text: str) -> bool:
    """NAME is only the invitation's example. Many scripts write their vowels as marks."""
    is_plain = all(unicodedata.category(c)[0] in "LMN" or c in "._-" for c in text)
    return is_plain and text[:1].isalnum() and len(text) <= 32 and text != "name"


def host_key() -> asyncssh.SSHKey:
    """Every class has the same, or ssh would refuse a learner who was in an earlier one."""
    path = state_folder() / "host_key"
    if not files.exists(path):
        write_private(path, asyncssh.generate_private_key("ssh-ed25519").export_private_key())
    try:
        return asyncssh.import_private_key(files.read_bytes(path, limit_mb=1))
    except asyncssh.KeyImportError:
        raise UserError(f"{path} is damaged; delete it, and a new key is made.") from None


def new_code(length: int) -> str:
    halves = ("".join(secrets.choice(_LETTERS) for _ in range(length // 2)) for _ in range(2))
    return "-".join(halves)


def _bare(code: str) -> bytes:
    return re.sub(r"[\s-]", "", code).casefold().encode(errors="replace")


class Roll:
    """Names are the same in any letter case, and are kept in lower case."""

    def __init__(self, folder: Path, class_code: str | None) -> None:
        self.folder = folder
        if class_code is not None and len(_bare(class_code)) < 4:
            raise UserError("--code needs at least four letters or digits.")
        with files.checked_access("write", folder):
            self._take_folder()
        self._codes = self._read()
        self._codes.class_code = class_code or self._codes.class_code or new_code(8)
        self._write()

    def _take_folder(self) -> None:
        folder = self.folder
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not files.is_folder(folder / "seats") and any(folder.iterdir()):
            raise UserError(f"{folder} holds other files; name a new folder for the class.")
        folder.chmod(0o700)
        (folder / "seats").mkdir(exist_ok=True)
        self._lock = (folder / ".lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another server is using {folder}; name another folder.") from None

    def _read(self) -> _Codes:
        path = self.folder / "roll.json"
        if not files.exists(path):
            return _Codes()
        try:
            codes = msgspec.json.decode(files.read_bytes(path, limit_mb=1), type=_Codes)
        except (msgspec.DecodeError, ValueError):
            raise UserError(f"{path} is damaged; restore it, or name another folder.") from None
        if codes.version > 1:
            raise UserError(f"{path} was written by a newer tui-nn; upgrade tui-nn to use it.")
        return codes

    def _write(self) -> None:
        content = msgspec.json.format(msgspec.json.encode(self._codes))
        files.write_atomically(self.folder / "roll.json", content, is_private=True)

    @property
    def class_code(self) -> str:
        return self._codes.class_code

    @property
    def names(self) -> list[str]:
        return sorted(self._codes.seats)

    def own_code(self, name: str) -> str | None:
        return self._codes.seats.get(name)

    def is_new(self, name: str) -> bool:
        """A learner whose link dropped before they saw their own code is still new."""
        return name not in self._codes.seats or name in self._codes.unseen

    def is_own_code(self, name: str, code: str) -> bool:
        own = self.own_code(name)
        return own is not None and hmac.compare_digest(_bare(code), _bare(own))

    def is_class_code(self, code: str) -> bool:
        return hmac.compare_digest(_bare(code), _bare(self.class_code))

    def seat_folder(self, name: str) -> Path:
        return self.folder / "seats" / name

    def give_new_code(self, name: str, is_seen: bool = True) -> str:
        unseen = self._codes.unseen - {name} if is_seen else self._codes.unseen | {name}
        self._change(seats=self._codes.seats | {name: new_code(6)}, unseen=unseen)
        return self._codes.seats[name]

    def note_seen(self, name: str) -> None:
        if name in self._codes.unseen:
            self._change(unseen=self._codes.unseen - {name})

    def _change(self, **changes: object) -> None:
        """Nothing changes unless it can be written."""
        before, self._codes = self._codes, msgspec.structs.replace(self._codes, **changes)
        try:
            self._write()
        except UserError:
            self._codes = before
            raise

    def remove(self, name: str) -> None:
        """Free the name. Its work is moved aside, where no new owner of the name can reach it."""
        if files.exists(seat := self.seat_folder(name)):
            kept = self.folder / "removed" / f"{name}-{time.time_ns()}"
            with files.checked_access("write", kept):
                kept.parent.mkdir(exist_ok=True)
                shutil.move(seat, kept)
        self._codes.seats.pop(name, None)
        self._codes.unseen.discard(name)
        self._write()
