"""What the user can do. Keys, pastes, the mouse and resizes reach the app as these, in order."""

from msgspec import Struct


class Key(Struct, frozen=True):
    name: str  # a character, or a name such as "enter"


class Paste(Struct, frozen=True):
    text: str


class Click(Struct, frozen=True):
    x: int
    y: int


class Drag(Struct, frozen=True):
    x: int
    y: int


class Release(Struct, frozen=True):
    pass


class Wheel(Struct, frozen=True):
    x: int
    y: int
    direction: int  # +1 is up


class Resize(Struct, frozen=True):
    width: int
    height: int


Event = Key | Paste | Click | Drag | Release | Wheel | Resize
