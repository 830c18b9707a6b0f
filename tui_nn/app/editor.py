"""Each board's point editor, with its axes, camera, cursor and tools, and the plane's style."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from tui_nn.app.board import Board, Notice
from tui_nn.app.session import Session
from tui_nn.arrays import Floats, Ints, Stream
from tui_nn.data import edits
from tui_nn.data.dataset import Dataset
from tui_nn.data.planes import Plane, Predictor, TwoColumns
from tui_nn.draw.canvas import Size
from tui_nn.draw.plane import LINES, PlaneStyle, cells_of
from tui_nn.draw.viewport import Camera, Point, Viewport
from tui_nn.errors import UserError
from tui_nn.runs.snapshot import Subject
from tui_nn.text import count, shortened
from tui_nn.training.model import Model
from tui_nn.training.own_plane import OwnPlane, unit_length

TURN = 0.35  # of the way to the network's newest directions, at each sight of it while it trains
NO_TEST_POINTS = "There are no test points; set a test share in the settings (tab)."
REACH = 2  # columns from the cursor to a point that it marks; a row counts as two
PEN_VALUES = 5  # in regression, the pen goes through this many values
SPRAY_POINTS = 4
ZOOM_STEP = 2**0.5


class AxesChoice:
    """They follow the network's own plane, unless that is held still or two columns are chosen."""

    def __init__(self) -> None:
        self.is_held = False
        self.columns: tuple[int, int] | None = None
        self.through: Floats | None = None  # the values of a row, to slice through
        self._plane: Plane | None = None
        self._last: tuple[Model, bool, Model] | None = None  # a model, and it on its plane

    def follow_network(self) -> None:
        self.is_held, self.columns, self.through, self._last = False, None, None, None

    def hold(self) -> None:
        self.is_held, self.columns, self.through, self._last = True, None, None, None

    def choose(self, across: int, up: int, through: Floats | None = None) -> None:
        self.columns, self.through, self._plane, self._last = (across, up), through, None, None

    def shown(self, model: Model, is_training: bool) -> Model:
        """Put the model on its plane. It is the same object for as long as nothing changes."""
        if model.data.inputs.row_is_place:
            return model
        if self._last is None or self._last[:2] != (model, is_training):
            self._plane = self._plane_for(model, is_training)
            self._last = model, is_training, model.on_plane(self._plane)
        return self._last[2]

    def _plane_for(self, model: Model, is_training: bool) -> Plane:
        data, before = model.data, self._plane
        if self.columns is not None:
            if isinstance(before, TwoColumns) and before.data is data:
                return before
            row = None if self.through is None else data.inputs.as_rows(self.through[None])[0]
            return TwoColumns(data, *self.columns, row)
        if not (isinstance(before, OwnPlane) and before.data.columns == data.columns):
            return model.plane
        if self.is_held:
            return model.plane_along(before.directions)
        directions = model.main_directions()
        # A direction's sign is arbitrary, so it keeps the one that it had.
        directions *= np.where((directions * before.directions).sum(axis=1) < 0, -1, 1)[:, None]
        if is_training:
            directions = unit_length(before.directions + TURN * (directions - before.directions))
        return model.plane_along(directions)


class Editor:
    """Cells mean nothing without the plane's size, so whatever works in cells is given that."""

    def __init__(self, subject: Board | Subject, sees_test_points: Callable[[], bool]) -> None:
        self.axes = AxesChoice()
        self._subject, self._sees_test_points = subject, sees_test_points
        self._pen = 0
        self._moved: tuple[Camera, Camera] | None = None  # from the whole view, to the user's
        self._cursor: Point | None = None  # None until it is moved
        self._stroke: Dataset | None = None  # the points as the stroke or move in hand left them
        self._carried: tuple[int, Dataset] | None = None
        self._stroke_began_with = 0  # points
        self.is_in_use = False  # until the user turns to the editor, its cursor is not drawn
        self.is_brushing = False

    @property
    def data(self) -> Dataset:
        subject = self._subject
        return subject.data if isinstance(subject, Board) else subject.snapshot().data

    @property
    def predictor(self) -> Predictor:
        """What is drawn, which knows the plane that it is drawn on."""
        if isinstance(self._subject, Subject):
            return self._subject.snapshot().predictor
        run = self._subject.run
        return self.axes.shown(run.model, run.status == "training")

    @property
    def plane(self) -> Plane:
        return self.predictor.plane

    @property
    def _board(self) -> Board:
        assert isinstance(self._subject, Board)  # no command that edits is offered otherwise
        return self._subject

    @property
    def camera(self) -> Camera:
        """A zoom or a pan lasts until other points are generated."""
        whole = Camera.on(self.predictor)
        return self._moved[1] if self._moved and self._moved[0] == whole else whole

    def _look_through(self, camera: Camera) -> None:
        self._moved = Camera.on(self.predictor), camera

    def cell(self, size: Size) -> tuple[int, int]:
        camera = self.camera
        viewport = camera.viewport(*size)
        return viewport.clamp(*viewport.cell_of(self._cursor or camera.centre))

    def cursor(self, size: Size) -> Point:
        return self.camera.viewport(*size).point_at(*self.cell(size))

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
        self.is_in_use = True
        pens = PEN_VALUES if self.data.is_regression else len(self.data.classes)
        self._pen, self._stroke = self._pen + 1 if self._pen + 1 < pens else 0, None

    def _require_pen(self) -> None:
        edits.require_places(self.data)
        if self.plane.height_is_label:
            raise UserError("With one input, a point's height is its label; move the cursor there.")

    def new_class(self) -> None:
        self._require_pen()
        self.is_in_use = True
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
        self.go_to(viewport.point_at(*viewport.clamp(column, row)))

    def go_to(self, point: Point) -> None:
        self._cursor, self.is_in_use = point, True

    def drag_to(self, size: Size, column: int, row: int) -> None:
        self.point_at(size, column, row)
        if (carried := self.carried_row) is not None:
            self._continue(edits.move(self.data, carried, self.cursor(size)), "Moved the point.")
            self._carried = carried, self.data
        elif self.is_brushing:
            self._spray(size)

    def click(self, size: Size, column: int, row: int) -> None:
        """Do what enter does, but on a cell that is full, remove its point."""
        if self.carried_row is None:
            self.point_at(size, column, row)
        else:
            self.drag_to(size, column, row)
        if not self.holds_tool and len(self._rows_near(size, reach=0)):
            self.delete(size)
        else:
            self.press(size)

    def press(self, size: Size) -> None:
        """Add a point, put down a carried one, or spray."""
        self._stroke = None
        self.go_to(self.cursor(size))
        if self.carried_row is not None:
            self._carried = None
        elif self.is_brushing:
            self._spray(size)
        else:
            data = edits.add(self.data, np.array([self.cursor(size)]), self.pen)
            self._board.edit(data, f"Added a point of {_label_of(data, -1)}.")

    def flip(self, size: Size) -> None:
        row = self._require_mark(size)
        data = edits.flip(self.data, row)
        self._board.edit(data, f"Flipped {_called(data, row)} to {_label_of(data, row)}.")

    def delete(self, size: Size) -> None:
        row = self._require_mark(size)
        cells, near = (
            cells_of(self.plane, self.camera.viewport(*size)),
            self._rows_near(size, REACH),
        )
        others = int((cells[near] == cells[row]).sum()) - 1
        left = f", and left {others} more in its cell" if others else ""
        done = f"Removed {_called(self.data, row)} of {_label_of(self.data, row)}{left}."
        self._board.edit(edits.remove(self.data, row), done)

    def carry(self, size: Size) -> None:
        """Pick up the marked point, or put down the one in hand."""
        edits.require_places(self.data)
        was_carrying = self.carried_row is not None
        self.drop_tools()
        if not was_carrying:
            row = self._require_mark(size)
            self._carried = row, self.data
            self.go_to(tuple(self.plane.spots[row]))
            self._board.tell(Notice("The arrows now move this point, and enter puts it down."))

    def toggle_brush(self) -> None:
        edits.require_places(self.data)
        self.is_brushing, self._stroke, self._carried = not self.is_brushing, None, None
        self.is_in_use = True

    def drop_tools(self) -> None:
        self.is_brushing, self._stroke, self._carried = False, None, None

    def put_away(self) -> None:
        """Drop any tool and hide the cursor, which keeps its place."""
        self.drop_tools()
        self.is_in_use = False

    def zoom(self, size: Size, direction: int) -> None:
        self.go_to(self.cursor(size))
        self._look_through(self.camera.zoomed(ZOOM_STEP**direction, about=self.cursor(size)))

    def centre(self, size: Size) -> None:
        x, y = self.cursor(size)
        self.go_to((x, y))
        centre_x, centre_y = self.camera.centre
        self._look_through(self.camera.panned(x - centre_x, y - centre_y))

    def reset_view(self) -> None:
        self._moved = None

    def marked_row(self, size: Size) -> int | None:
        """Find the point that flipping, moving and deleting would act on."""
        if self.carried_row is not None:
            return self.carried_row
        near = self._rows_near(size, REACH)
        if not len(near):
            return None
        here = self._rows_near(size, reach=0)
        return self.nearest(size, here if len(here) else near)

    def _require_mark(self, size: Size) -> int:
        was_in_use, self.is_in_use = self.is_in_use, True
        row = self.marked_row(size)
        if row is None:
            raise UserError("There is no point by the cursor; the arrows move it to one.")
        if not was_in_use:
            raise UserError("That acts on the point that is now marked; press it again to go on.")
        return row

    def nearest(self, size: Size, rows: Ints) -> int:
        """Of these rows, find the one closest to the cursor. In a tie, the newest wins."""
        rows, viewport = rows[::-1], self.camera.viewport(*size)
        offsets = (self.plane.spots[rows] - self.cursor(size)) / _pixel(viewport)
        return int(rows[np.hypot(*offsets.T).argmin()])

    def _rows_near(self, size: Size, reach: int) -> Ints:
        """Find the points on screen that are within this many columns of the cursor."""
        viewport, (column, row) = self.camera.viewport(*size), self.cell(size)
        cells, width = cells_of(self.plane, viewport), viewport.columns
        first, last = max(row - reach // 2, 0), row + reach // 2
        rows = np.flatnonzero((cells >= first * width) & (cells < (last + 1) * width))
        is_shown = self._sees_test_points() | ~self.data.test[rows]
        return rows[is_shown & (np.abs(cells[rows] % width - column) <= reach)]

    def _spray(self, size: Size) -> None:
        if self._stroke is not self.data:
            self._stroke_began_with = len(self.data)
        scatter = Stream.BRUSH.generator(len(self.data)).normal(size=(SPRAY_POINTS, 2))
        xy = self.cursor(size) + scatter * _pixel(self.camera.viewport(*size))
        data = edits.add(self.data, xy, self.pen)
        self._continue(data, f"Sprayed {count(len(data) - self._stroke_began_with, 'point')}.")

    def _continue(self, data: Dataset, done: str) -> None:
        self._board.edit(data, done, continuing=self._stroke is self.data)
        self._stroke = data


def _called(data: Dataset, row: int) -> str:
    return "a point" if data.inputs.row_is_place or not data.line_of(row) else data.place_of(row)


def _label_of(data: Dataset, row: int) -> str:
    if data.is_regression:
        return f"value {data.labels[row]:.3g}"
    return f"class {shortened(data.classes[data.class_indices[row]])}"


def _pixel(viewport: Viewport) -> Point:
    """Half a cell looks square."""
    return viewport.cell_width, viewport.cell_height / 2


class PlaneState:
    """How the plane is drawn, and each board's editor."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._editors: dict[Board | Subject, Editor] = {}
        self.style = PlaneStyle()

    @property
    def editor(self) -> Editor:
        subject = self._session.board if self._session.trains else self._session.subject
        if subject not in self._editors:
            self._editors = {key: e for key, e in self._editors.items() if isinstance(key, Board)}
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
