"""What the server, the zygote and the seats say to one another, as lines of JSON."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tui_nn.features.lessons.tutor import Hold

Colour = Annotated[int, Meta(ge=0, le=0xFFFFFF)]
TextRun = tuple[str, tuple[Colour, Colour, bool, bool]]  # some text, and its pen


class Course(Struct):
    """What every seat opens, and what it may read."""

    folder: str  # the class's own
    lesson: str | None = None
    data: str | None = None
    columns: dict[str, str] = {}  # the flags that say how to read the data
    share: str | None = None
    hidden: list[str] = []  # folders that no share can lay open


class Guest(Struct):
    """Who a new seat is for."""

    name: str
    folder: str
    code: str
    is_new: bool
    environment: dict[str, str]


class Summons(Struct):
    """A step that the teacher brings everyone to. A seat obeys each summons once."""

    lesson: str  # its key
    step: int  # from 0
    id: str


class Orders(Struct):
    """All that the teacher asks of a seat at present."""

    code: str  # the guest's own, which the teacher may replace
    hold: Hold | None = None
    is_watched: bool = False
    summons: Summons | None = None


class SeatMessage(Struct, omit_defaults=True):
    """From a seat, or from the zygote once it is ready."""

    pid: int | None = None
    screen: list[list[TextRun]] | None = None
    has_seen_code: bool = False
    problem: str | None = None  # in keeping the guest's work; it is empty once there is none
    exit_code: int | None = None
    error: str = ""


def line(message: Struct) -> bytes:
    return msgspec.json.encode(message) + b"\n"
