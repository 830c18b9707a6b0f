"""Each board's point editor, with its camera, cursor, pen and brush, and the plane's style."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from tui_nn.app.board import Board
from tui_nn.app.session import Session
from tui_nn.arrays import Ints, Stream
from tui_nn.data import edits
from tui_nn.data.dataset import Dataset
from tui_nn.data.planes import plane_of
from tui_nn.draw.canvas import Size
from tui_nn.draw.plane import LINES, PlaneStyle
from tui_nn.draw.viewport import Camera, Point, Viewport
from tui_nn.errors import UserError
from tui_nn.runs.snapshot import Snapshot

NO_TEST_POINTS = "There are no test points; set a test share in the settings (tab)."
PEN_VALUES = 5  # in regression, the pen goes through this many values
SPRAY_POINTS = 4
ZOOM_STEP = 2**0.5


class Editor:
    """Cells mean nothing without the plane's size, so whatever works in cells is given that."""

    def __init__(self, subject: Board | Snapshot, sees_test_points: Callable[[], bool]) -> None:
        self._subject, self._sees_test_points = subject, sees_test_points
        self._pen = 0
        self._moved: tuple[Camera, Camera] | None = None  # from the whole view, to the user's
        self._cursor: Point | None = None  # None until it is used
        self._stroke: Dataset | None = None  # the points as the stroke or move in hand left them
        self._carried: tuple[int, Dataset] | None = None
        self._has_been_used = False
        self.is_brushing = False

    @property
    def data(self) -> Dataset:
        return self._subject.data

    @property
    def _board(self) -> Board:
        assert isinstance(self._subject, Board)  # no command that edits is offered otherwise
        return self._subject

    @property
    def camera(self) -> Camera:
        """A zoom or a pan lasts until other points are generated."""
        whole = Camera.on(self.data)
        return self._moved[1] if self._moved and self._moved[0] == whole else whole

    def _look_through(self, camera: Camera) -> None:
        self._moved = Camera.on(self.data), camera

    def cell(self, size: Size) -> tuple[int, int]:
        camera = self.camera
        viewport = camera.viewport(*size)
        return viewport.clamp(*viewport.cell_of(self._cursor or camera.centre))

    def cursor(self, size: Size) -> Point:
        return self.camera.viewport(*size).point_at(*self.cell(size))

    @property
    def is_in_use(self) -> bool:
        """Until the user turns to the editor, its cursor is not drawn."""
        return self._cursor is not None or self._has_been_used or self.is_brushing

    @property
    def holds_tool(self) -> bool:
        return self.is_brushing or self.carried_row is not None

    @property
    def pen(self) -> float:
        """A class number (one past the last, for a new class) or a value."""
        if self.data.is_regression:
            low, high = self.data.label_spread[:2]
            return low + (high - low) * self._pen / (PEN_VALUES - 1)
        return min(self._pen, len(self.data.classes))

    @property
    def carried_row(self) -> int | None:
        """Any other change to the points puts a carried one down."""
        return self._carried[0] if self._carried and self._carried[1] is self.data else None

    def next_pen(self) -> None:
        self._require_pen()
        self._has_been_used = True
        count = PEN_VALUES if self.data.is_regression else len(self.data.classes)
        self._pen, self._stroke = self._pen + 1 if self._pen + 1 < count else 0, None

    def _require_pen(self) -> None:
        if plane_of(self.data).height_is_label:
            raise UserError("With one input, a point's height is its label; move the cursor there.")

    def new_class(self) -> None:
        self._require_pen()
        self._has_been_used = True
        if self.data.is_regression:
            raise UserError("These points hold values, not classes; c changes the pen's value.")
        edits.next_class_name(self.data)
        self._pen, self._stroke = len(self.data.classes), None

    def steer(self, size: Size, dx: int, dy: int) -> None:
        """Move the cursor. When zoomed in, pushing against the edge pans."""
        viewport, (column, row) = self.camera.viewport(*size), self.cell(size)
        target, inside = (column + dx, row + dy), viewport.clamp(column + dx, row + dy)
        if self.camera.zoom > 1.01:
            across, down = target[0] - inside[0], target[1] - inside[1]
            self._look_through(
                self.camera.panned(across * viewport.cell_width, -down * viewport.cell_height)
            )
        self.drag_to(size, *inside)

    def point_at(self, size: Size, column: int, row: int) -> None:
        viewport = self.camera.viewport(*size)
        self._cursor = viewport.point_at(*viewport.clamp(column, row))

    def go_to(self, point: Point) -> None:
        self._cursor = point

    def drag_to(self, size: Size, column: int, row: int) -> None:
        self.point_at(size, column, row)
        if (carried := self.carried_row) is not None:
            self._continue(edits.move(self.data, carried, self.cursor(size)))
            self._carried = carried, self.data
        elif self.is_brushing:
            self._spray(size)

    def click(self, size: Size, column: int, row: int) -> None:
        if self.carried_row is None:
            self.point_at(size, column, row)
        else:
            self.drag_to(size, column, row)
        self.press(size)

    def press(self, size: Size) -> None:
        """Add a point, or remove the one here; put down a carried point; or spray."""
        self._stroke, self._cursor = None, self.cursor(size)
        if self.carried_row is not None:
            self._carried = None
        elif self.is_brushing:
            self._spray(size)
        elif len(here := self._rows_under_cursor(size)):
            self._board.edit(edits.remove(self.data, self.nearest(size, here)))
        else:
            self._board.edit(edits.add(self.data, np.array([self.cursor(size)]), self.pen))

    def flip(self, size: Size) -> None:
        self._board.edit(edits.flip(self.data, self.nearest(size)))

    def delete(self, size: Size) -> None:
        self._board.edit(edits.remove(self.data, self.nearest(size)))

    def carry(self, size: Size) -> None:
        """Pick up the nearest point, or put down the one in hand."""
        self._stroke, self.is_brushing = None, False
        if self.carried_row is not None:
            self._carried = None
            return
        row = self.nearest(size)
        self._carried = row, self.data
        self._cursor = tuple(plane_of(self.data).spots[row])

    def toggle_brush(self) -> None:
        self.is_brushing, self._stroke, self._carried = not self.is_brushing, None, None

    def drop_tools(self) -> None:
        self.is_brushing, self._stroke, self._carried = False, None, None

    def zoom(self, size: Size, direction: int) -> None:
        self._cursor = self.cursor(size)
        self._look_through(self.camera.zoomed(ZOOM_STEP**direction, about=self._cursor))

    def centre(self, size: Size) -> None:
        self._cursor = x, y = self.cursor(size)
        centre_x, centre_y = self.camera.centre
        self._look_through(self.camera.panned(x - centre_x, y - centre_y))

    def reset_view(self) -> None:
        self._moved = None

    def nearest(self, size: Size, rows: Ints | None = None) -> int:
        """Of these rows, or else of the visible ones, find the one closest to the cursor."""
        self._has_been_used = True
        viewport = self.camera.viewport(*size)
        rows = self._visible_rows(viewport) if rows is None else rows
        if not len(rows):
            raise UserError("There is no point in view; enter adds one.")
        offsets = (plane_of(self.data).spots[rows] - self.cursor(size)) / _pixel(viewport)
        return int(rows[np.hypot(*offsets.T).argmin()])

    def _visible_rows(self, viewport: Viewport) -> Ints:
        on_screen = viewport.flat_cells_of(plane_of(self.data).spots) >= 0
        return np.flatnonzero(on_screen & (self._sees_test_points() | ~self.data.test))

    def _rows_under_cursor(self, size: Size) -> Ints:
        viewport, (column, row) = self.camera.viewport(*size), self.cell(size)
        rows = self._visible_rows(viewport)
        cells = viewport.flat_cells_of(plane_of(self.data).spots[rows])
        return rows[np.flatnonzero(cells == row * viewport.columns + column)]

    def _spray(self, size: Size) -> None:
        scatter = Stream.BRUSH.generator(len(self.data)).normal(size=(SPRAY_POINTS, 2))
        xy = self.cursor(size) + scatter * _pixel(self.camera.viewport(*size))
        self._continue(edits.add(self.data, xy, self.pen))

    def _continue(self, data: Dataset) -> None:
        self._board.edit(data, continuing=self._stroke is self.data)
        self._stroke = data


def _pixel(viewport: Viewport) -> Point:
    """Half a cell looks square."""
    return viewport.cell_width, viewport.cell_height / 2


class PlaneState:
    """How the plane is drawn, and each board's editor."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._editors: dict[Board | Snapshot, Editor] = {}
        self.style = PlaneStyle()

    @property
    def editor(self) -> Editor:
        subject = self._session.exhibit or self._session.board
        if subject not in self._editors:
            self._editors[subject] = Editor(subject, lambda: self.style.test_points)
        return self._editors[subject]

    def restyle(self, **changes: Any) -> None:
        self.style = replace(self.style, **changes)

    def cycle_lines(self, direction: int) -> None:
        self.restyle(lines=LINES[(LINES.index(self.style.lines) + direction) % len(LINES)])

    def toggle_batch_losses(self) -> None:
        self.restyle(batch_losses=not self.style.batch_losses)

    def toggle_test_points(self) -> None:
        if not self._session.data.test.any():
            raise UserError(NO_TEST_POINTS)
        self.restyle(test_points=not self.style.test_points)
