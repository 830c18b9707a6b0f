"""What is on the pad, and the way back from each change to it."""

from enum import Enum
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tui_nn.app.panels.parts import row_name
from tui_nn.app.session import Session
from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import Dataset
from tui_nn.data.pictures import as_pictures, drawn_rows, shape_of, tones_of
from tui_nn.data.planes import Predictor
from tui_nn.features.pictures.strokes import hand_of, redrawn

YOURS = "your drawing"
MOST_UNDONE = 500
START = 1, 3  # of the cursor, where most digits begin


class Tool(Enum):
    """What the arrows do, besides moving the cursor."""

    NONE, PEN, MOVE = "", "pen down", "moving"


class Drawing(NamedTuple):
    """A sketch, which is redrawn for the network, or a picture, which it is given as it is."""

    ink: Floats  # each cell's share, from 0 to 1
    name: str = ""  # a sketch has none
    label: int | None = None  # in its table; a user's drawing has the one that the board gives it
    original: Floats | None = None  # the row that it was opened from

    @classmethod
    def of_row(cls, data: Dataset, row: int) -> "Drawing":
        values = data.rows[row]
        if row in drawn_rows(data):
            return cls(as_pictures(data, values)[0], YOURS, original=values)
        return cls(as_pictures(data, values)[0], row_name(data, row), int(data.labels[row]), values)

    @property
    def is_sketch(self) -> bool:
        return not self.name

    def as_row(self, data: Dataset) -> Floats:
        """Return what the network is given. Any pixel that was left alone keeps its exact value."""
        ink = redrawn(self.ink, hand_of(data), shape_of(data)) if self.is_sketch else self.ink
        values = tones_of(data).values(ink.ravel())
        if self.original is None:
            return values
        return np.where(ink.ravel() == tones_of(data).shares(self.original), self.original, values)


class _Earlier(NamedTuple):
    drawing: Drawing
    taught: list[float]  # the labels of the board's drawings then; a later change is undone first


class Pad:
    """Its attributes are for reading. Only its own methods change them."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self.side = 12 if max(shape_of(data)) <= 24 else 14  # of a sketch, in cells
        self.drawing = Drawing(np.zeros((self.side, self.side)))
        self.cursor = START  # down, and across
        self.tool, self.is_in_use, self.shows_evidence = Tool.NONE, False, False
        self._undo: list[_Earlier] = []
        self._redo: list[_Earlier] = []
        self._noises = 0

    def follow(self, data: Dataset) -> None:
        self._data = data

    @property
    def is_new(self) -> bool:
        return not (self._undo or self._redo or self.drawing.name)

    @property
    def shown(self) -> Drawing:
        """Until something is put on the pad, the network reads an example."""
        if self.is_new and len(self._data):
            return Drawing.of_row(self._data, int(self._data.test.argmax()))
        return self.drawing

    @property
    def given(self) -> Floats:
        return self.shown.as_row(self._data)

    @property
    def can_be_taught(self) -> bool:
        """A table's own picture is either a training row already, or is kept for the test."""
        return self.drawing.name in ("", YOURS) and bool(self.drawing.ink.any())

    @property
    def copies(self) -> Ints:
        """Find the rows that it has been added as."""
        drawn = drawn_rows(self._data)
        return drawn[np.flatnonzero((self._data.rows[drawn] == self.given).all(axis=1))]

    @property
    def label(self) -> int | None:
        copies = self.copies
        return int(self._data.labels[copies[0]]) if len(copies) else self.shown.label

    @property
    def pixels_changed(self) -> int:
        original = self.drawing.original
        return 0 if original is None else int(np.count_nonzero(self.given != original))

    def is_misread_by(self, predictor: Predictor) -> bool:
        return not self.is_new and self.label not in (None, predictor.predict(self.given[None])[0])

    def sureness_of(self, predictor: Predictor) -> float:
        return float(predictor.probabilities(self.given[None]).max())

    # Putting something else on it.

    def clear(self) -> None:
        self._put(Drawing(np.zeros((self.side, self.side))))

    def open(self, row: int) -> None:
        self._put(Drawing.of_row(self._data, row))
        self.shows_evidence = True

    def fill_with_noise(self) -> None:
        noise = np.random.default_rng(self._noises).random(shape_of(self._data))
        self._noises += 1
        self._put(Drawing(noise, "noise"))

    def begin_with(self, wanted: int | Literal["blank", "noise"]) -> None:
        """Start afresh, as a lesson's step does. A number is a picture's line in its table."""
        self._noises = 0
        if wanted == "blank":
            self.clear()
        elif wanted == "noise":
            self.fill_with_noise()
        else:
            self._put(Drawing.of_row(self._data, int(np.argmax(self._data.lines == wanted))))
        self._undo, self.is_in_use = [], False

    def _put(self, drawing: Drawing) -> None:
        height, width = drawing.ink.shape
        self._change(drawing)
        self.cursor = START if drawing.is_sketch else (height // 2, width // 2)
        self.tool, self.shows_evidence = Tool.NONE, False

    # Drawing on it.

    def take_up(self, tool: Tool) -> None:
        """Take the tool, or put it down if it is in hand."""
        self.tool, self.is_in_use = Tool.NONE if tool is self.tool else tool, True
        if self.tool is not Tool.NONE:
            self._change(self.drawing)  # all that it does is undone at once
        if self.tool is Tool.PEN:
            self._ink(1.0)

    def put_down(self) -> None:
        self.tool, self.is_in_use = Tool.NONE, self.tool is not Tool.NONE

    def steer(self, dx: int, dy: int) -> None:
        self.is_in_use = True
        if self.tool is Tool.MOVE:
            (height, width), margin = self.drawing.ink.shape, max(abs(dx), abs(dy))
            moved = np.pad(self.drawing.ink, margin)[margin - dy :, margin - dx :]
            self.drawing = self.drawing._replace(ink=moved[:height, :width])
        else:
            self.go_to(self.cursor[0] + dy, self.cursor[1] + dx, self.tool is Tool.PEN)

    def go_to(self, y: int, x: int, leaves_ink: bool = False) -> None:
        """Go in a straight line, and stop at the edge."""
        start, end = np.array(self.cursor), np.clip((y, x), 0, np.array(self.drawing.ink.shape) - 1)
        for down, across in np.linspace(start, end, np.abs(end - start).max() + 1).round():
            self.cursor = int(down), int(across)
            if leaves_ink:
                self._ink(1.0)

    def dab(self, share: float) -> None:
        """Give the cell under the cursor this share of ink."""
        self.is_in_use = True
        self._change(self.drawing)
        self._ink(share)

    def _ink(self, share: float) -> None:
        ink = self.drawing.ink.copy()
        ink[self.cursor] = share
        self.drawing = self.drawing._replace(ink=ink)

    def toggle_evidence(self) -> None:
        self.shows_evidence = not self.shows_evidence

    # Undoing.

    @property
    def _taught(self) -> list[float]:
        return list(self._data.labels[drawn_rows(self._data)])

    def _change(self, drawing: Drawing) -> None:
        self._undo = [*self._undo[-MOST_UNDONE:], _Earlier(self.drawing, self._taught)]
        self.drawing, self._redo = drawing, []

    def can_travel(self, is_back: bool) -> bool:
        steps = self._undo if is_back else self._redo
        return bool(steps) and steps[-1].taught == self._taught

    def travel(self, is_back: bool) -> None:
        source, target = (self._undo, self._redo) if is_back else (self._redo, self._undo)
        target.append(_Earlier(self.drawing, self._taught))
        self.drawing, self.tool = source.pop().drawing, Tool.NONE
        self.go_to(*self.cursor)


_pads: WeakKeyDictionary[object, Pad] = WeakKeyDictionary()


def pad_of(session: Session) -> Pad:
    """Each board has one pad, which all the views share."""
    owner = session.board if session.trains else session.subject
    if owner not in _pads:
        _pads[owner] = Pad(session.data)
    _pads[owner].follow(session.data)
    return _pads[owner]
