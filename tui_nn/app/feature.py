"""What a feature offers. Each part is named as `module:name`, and imported only when it is used."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple


class Needs(Enum):
    """What a view cannot be shown without."""

    ANSWERS = auto()  # for the points, at least
    PREDICTOR = auto()  # which answers for any row
    HISTORY = auto()
    NETWORK = auto()  # ours, with its insides
    PICTURES = auto()  # for rows


class ViewEntry(NamedTuple):
    """A view, and its place in the keys, the palette, the help and lesson files."""

    key: str  # that opens it; the view that the app opens on has none
    place: str
    title: str  # of the command that opens it
    needs: Needs = Needs.PREDICTOR
    word: str = ""  # its name in the strip of views, if it is there


class Verb(NamedTuple):
    """A command of the command line, as in `tui-nn race`. The app's own has no name."""

    name: str
    place: str
    arguments: str = ""
    summary: str = ""
    suffix: str = ""  # of the files that it opens even when it is not named


class Feature(NamedTuple):
    """A folder's `FEATURE`."""

    views: Sequence[ViewEntry] = ()
    verbs: Sequence[Verb] = ()
    variants: Sequence[Verb] = ()  # that take a verb's place, for files with their suffix
    extension: str = ""  # an `Extension`, which adds commands to the whole app
    listing: str = ""  # a function that prints its part of `tui-nn list`
    row_view: str = ""  # a `View` that takes a `row`, which any list of rows can then open
    picture_views: Mapping[str, str] = {}  # that stand in for those named, if rows are pictures
