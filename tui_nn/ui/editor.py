"""The point editor for one board: its camera, cursor, pen and brush."""

import numpy as np

from tui_nn.arrays import Ints, Stream
from tui_nn.data import edits
from tui_nn.data.points import Dataset
from tui_nn.draw.viewport import Camera, Point, Viewport
from tui_nn.errors import UserError
from tui_nn.training.board import Board

PEN_VALUES = 5  # in regression, the pen goes through this many values
SPRAY_POINTS = 4
ZOOM_STEP = 2**0.5


class Editor:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._pen = 0
        self._bounds = self._bounds_now()
        self._camera = Camera.on(self.data)
        self._cursor: Point = self._camera.centre
        self._stroke: Dataset | None = None  # the points as the stroke or move in hand left them
        self._carried: tuple[int, Dataset] | None = None
        self.size = 48, 20  # of the plane, as last drawn
        self.is_brushing = False
        self.sees_test_points = False

    @property
    def data(self) -> Dataset:
        return self._board.run.data

    def _bounds_now(self) -> object:
        return [spread[:2] for spread in self.data.spreads[:2]]

    @property
    def camera(self) -> Camera:
        if self._bounds != self._bounds_now():  # other points have been generated
            self.reset_view()
        return self._camera

    @property
    def viewport(self) -> Viewport:
        return self.camera.viewport(*self.size)

    @property
    def cell(self) -> tuple[int, int]:
        viewport = self.viewport
        return viewport.clamp(*viewport.cell_of(self._cursor))

    @property
    def cursor(self) -> Point:
        return self.viewport.point_at(*self.cell)

    @property
    def pen(self) -> float:
        """A class number (one past the last, for a new class) or a value."""
        if self.data.is_regression:
            low, high = self.data.spreads[2][:2]
            return low + (high - low) * self._pen / (PEN_VALUES - 1)
        return min(self._pen, len(self.data.classes))

    @property
    def carried_row(self) -> int | None:
        """Any other change to the points puts a carried one down."""
        return self._carried[0] if self._carried and self._carried[1] is self.data else None

    def next_pen(self) -> None:
        count = PEN_VALUES if self.data.is_regression else len(self.data.classes)
        self._pen, self._stroke = self._pen + 1 if self._pen + 1 < count else 0, None

    def new_class(self) -> None:
        if self.data.is_regression:
            raise UserError("These points hold values, not classes; c changes the pen's value.")
        edits.next_class_name(self.data)
        self._pen, self._stroke = len(self.data.classes), None

    def steer(self, dx: int, dy: int) -> None:
        """When zoomed in, pushing against the edge pans."""
        viewport, (column, row) = self.viewport, self.cell
        target, inside = (column + dx, row + dy), viewport.clamp(column + dx, row + dy)
        if self.camera.zoom > 1.01:
            across, down = target[0] - inside[0], target[1] - inside[1]
            self._camera = self.camera.panned(
                across * viewport.cell_width, -down * viewport.cell_height
            )
        self.drag_to(*inside)

    def point_at(self, column: int, row: int) -> None:
        self._cursor = self.viewport.point_at(*self.viewport.clamp(column, row))

    def go_to(self, point: Point) -> None:
        self._cursor = point

    def drag_to(self, column: int, row: int) -> None:
        self.point_at(column, row)
        if (carried := self.carried_row) is not None:
            self._continue(edits.move(self.data, carried, self.cursor))
            self._carried = carried, self.data
        elif self.is_brushing:
            self._spray()

    def click(self, column: int, row: int) -> None:
        if self.carried_row is None:
            self.point_at(column, row)
        else:
            self.drag_to(column, row)
        self.press()

    def press(self) -> None:
        """Add a point, or remove the one here; put down a carried point; or spray."""
        self._stroke = None
        if self.carried_row is not None:
            self._carried = None
        elif self.is_brushing:
            self._spray()
        elif len(here := self._rows_under_cursor()):
            self._board.edit(edits.remove(self.data, self.nearest(here)))
        else:
            self._board.edit(edits.add(self.data, np.array([self.cursor]), self.pen))

    def flip(self) -> None:
        self._board.edit(edits.flip(self.data, self.nearest()))

    def delete(self) -> None:
        self._board.edit(edits.remove(self.data, self.nearest()))

    def carry(self) -> None:
        """Pick up the nearest point, or put down the one in hand."""
        self._stroke, self.is_brushing = None, False
        if self.carried_row is not None:
            self._carried = None
            return
        row = self.nearest()
        self._carried = row, self.data
        self._cursor = self.data.xy[row, 0], self.data.xy[row, 1]

    def toggle_brush(self) -> None:
        self.is_brushing, self._stroke, self._carried = not self.is_brushing, None, None

    def drop_tools(self) -> None:
        self.is_brushing, self._stroke, self._carried = False, None, None

    def zoom(self, direction: int) -> None:
        self._cursor = self.cursor
        self._camera = self.camera.zoomed(ZOOM_STEP**direction, about=self._cursor)

    def centre(self) -> None:
        (x, y), (centre_x, centre_y) = self.cursor, self.camera.centre
        self._camera, self._cursor = self.camera.panned(x - centre_x, y - centre_y), (x, y)

    def reset_view(self) -> None:
        self._bounds, self._camera = self._bounds_now(), Camera.on(self.data)

    def nearest(self, rows: Ints | None = None) -> int:
        """The visible point that looks closest to the cursor."""
        rows = self._visible_rows() if rows is None else rows
        if not len(rows):
            raise UserError("There is no point in view; enter adds one.")
        viewport = self.viewport
        offsets = (self.data.xy[rows] - self.cursor) / (
            viewport.cell_width,
            viewport.cell_height / 2,
        )
        return int(rows[np.hypot(*offsets.T).argmin()])

    def _visible_rows(self) -> Ints:
        on_screen = self.viewport.flat_cells_of(self.data.xy) >= 0
        return np.flatnonzero(on_screen & (self.sees_test_points | ~self.data.test))

    def _rows_under_cursor(self) -> Ints:
        (column, row), rows = self.cell, self._visible_rows()
        cells = self.viewport.flat_cells_of(self.data.xy[rows])
        return rows[np.flatnonzero(cells == row * self.size[0] + column)]

    def _spray(self) -> None:
        viewport = self.viewport
        scatter = Stream.BRUSH.generator(len(self.data)).normal(size=(SPRAY_POINTS, 2))
        xy = self.cursor + scatter * (viewport.cell_width, viewport.cell_height / 2)
        self._continue(edits.add(self.data, xy, self.pen))

    def _continue(self, data: Dataset) -> None:
        self._board.edit(data, continuing=self._stroke is self.data)
        self._stroke = data
