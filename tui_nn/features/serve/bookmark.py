"""Where a guest was, so that a dropped link, a takeover or a restart brings them back there."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from tui_nn import files
from tui_nn.app.state_folder import state_folder, write_private
from tui_nn.errors import UserError
from tui_nn.features.lessons.progress import Visit


class Bookmark(Struct, frozen=True):
    """The boards themselves are autosaved. A lesson goes by its key, and an empty key is none."""

    served: str = ""  # the lesson that the teacher had set
    current: str = ""  # the lesson that was open
    visit: Visit | None = None  # to its step
    interrupted: Visit | None = None  # to a challenge that the teacher called the guest away from
    data: str = ""  # a digest of the teacher's data, and of the flags that it was read with
    data_board: str = ""  # the name under which its board is autosaved
    summons: str = ""  # the id of the last one that was obeyed

    @classmethod
    def read(cls) -> "Bookmark":
        with suppress(UserError, msgspec.DecodeError):
            return msgspec.json.decode(files.read_text(_path()), type=cls)
        return cls()

    def write(self) -> None:
        write_private(_path(), msgspec.json.encode(self))


def _path() -> Path:
    return state_folder() / "bookmark.json"
