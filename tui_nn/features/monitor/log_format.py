"""A log is lines of JSON: a header, and then records. Arrays are base64 of zlib.

A script holds a lock on its log. The system lets go of it however the script ends.
"""

import math
import os
import zlib
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Annotated, Literal
from weakref import WeakSet

import numpy as np
from msgspec import Meta, Struct

from tui_nn.arrays import Floats
from tui_nn.data.dataset import MAX_CLASSES, MAX_MAGNITUDE
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.runs.health import LayerHealth

FORMAT, VERSION = "tui-nn log", 2
SIGNATURE = f'{{"format":"{FORMAT}"'.encode()
MOST_POINTS = 1000  # of the training points, and as many again of the test points
MOST_NAMES = 100
LARGEST_IMAGE = 64  # pixels along a side

Output = Literal["logits", "probabilities", "classes", "values"]
Step = Annotated[int, Meta(ge=0, le=2**53)]
Place = Annotated[float, Meta(ge=-10 * MAX_MAGNITUDE, le=10 * MAX_MAGNITUDE)]
Side = Annotated[int, Meta(ge=1, le=1024)]
ImageSide = Annotated[int, Meta(ge=1, le=LARGEST_IMAGE)]
Size = Annotated[float, Meta(ge=0)]
Entry = tuple[Step, float | None]  # null is a value that was not finite
_HELD: WeakSet[FileIO] = WeakSet()


class LoggedAxis(Struct):
    """One direction of the plane."""

    name: str
    places: list[Place]  # of the points
    words: tuple[str, ...] | None = None  # at 0, 1, 2 and so on
    low: Place = -1.0  # the ends of the pictures
    high: Place = 1.0


class LoggedImages(Struct):
    """Grey copies of the test rows, or without any of the training rows, if those are pictures."""

    shape: tuple[ImageSide, ImageSide]  # the height and the width
    pixels: bytes  # each one's share of ink


class LogHeader(Struct):
    """The points, if there are any: their places on the plane, or small pictures of them."""

    format: str
    version: int
    host: str
    model: str = ""
    axes: Annotated[list[LoggedAxis], Meta(max_length=2)] = []
    label: str = "label"
    classes: Annotated[tuple[str, ...], Meta(max_length=MAX_CLASSES)] = ()
    labels: Annotated[list[Place], Meta(max_length=2 * MOST_POINTS)] = []
    training_points: Step = 0  # the others are test points
    given_points: Step = 0  # of which these are a sample
    inputs: Step = 0  # with more than two, the plane is a summary
    is_unscaled: bool = False
    has_many_classes: bool = False  # too many to name, so it holds no labels either
    no_plane: str = ""  # the reason, if there are no axes
    images: LoggedImages | None = None


class Values(Struct, tag="values"):
    """What was logged since the last such record."""

    step: Step
    curves: dict[str, list[Entry]]
    latest: dict[str, Entry]  # which a long curve may have left out


class LoggedLayer(Struct):
    """One of a PyTorch module's layers of weights."""

    name: str
    units: Step
    activation: str  # one of tui-nn's, or "" if it is another
    health: LayerHealth
    has_gradient: bool = True  # one that is frozen, or far from any known loss, has none

    @property
    def measured(self) -> LayerHealth:
        return self.health if self.has_gradient else self.health._replace(gradient=math.nan)

    @property
    def is_straight(self) -> bool:
        return self.activation in ACTIVATIONS and ACTIVATIONS[self.activation].is_straight


class Picture(Struct, tag="picture"):
    """The model at one step: as much of this as has a meaning for it."""

    step: Step
    output: Output | None = None  # None if it gave no answers that could be scored
    size: tuple[Side, Side] = (1, 1)  # of the grid: across, and up
    grid: bytes = b""  # from the bottom left: values, or each probability but the first class's
    answers: bytes = b""  # for each point: a class, or a value
    loss: Size | None = None
    score: float | None = None
    test_loss: Size | None = None
    test_score: float | None = None
    layers: list[LoggedLayer] = []
    travel: Size | None = None  # of the weights, as a multiple of their length at the start
    chances: bytes = b""  # of each class at each point, where a rare class is judged by them
    sureness: bytes = b""  # the probability of the answer for each of the header's images


class PictureFault(Struct, tag="fault"):
    """Why the model could not be pictured."""

    step: Step
    reason: str


class End(Struct, tag="end"):
    """A log that lacks this is still being written, or its script has died."""

    step: Step
    how: Literal["finished", "interrupted", "failed"]
    error: str = ""


Record = Values | Picture | PictureFault | End


def pack(numbers: Floats, kind: str) -> bytes:
    return zlib.compress(numbers.astype(kind).tobytes(), 1)


def unpack(content: bytes, kind: str, count: int) -> Floats:
    """It raises ValueError unless there are just so many numbers."""
    try:
        raw = zlib.decompressobj().decompress(content, count * np.dtype(kind).itemsize + 1)
    except zlib.error as error:
        raise ValueError(str(error)) from None
    return np.frombuffer(raw, kind).reshape(count).astype(float)


# A probability is kept in 255ths, and a class as its number. A value is kept as a float32.
SHARES, CLASSES, VALUES = "u1", "u1", "<f4"


def hold_lock(file: FileIO) -> None:
    with suppress(ImportError, OSError):  # Windows and some file systems have no such locks
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _HELD.add(file)


def is_locked(path: Path) -> bool:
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
