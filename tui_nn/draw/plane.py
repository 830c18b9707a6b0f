"""The plane: the prediction as shading, any lines over that, and the points on top."""

from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints
from tui_nn.data.dataset import Dataset, cached_until_edit
from tui_nn.data.planes import Plane, Predictor, plane_of, would_mislead
from tui_nn.draw import lines, marks, shading
from tui_nn.draw.canvas import Pen, Rows
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Viewport

LINES = ("none", "boundary", "units")  # the units' lines come on top of the boundary
FEW_POINTS = 20  # which never hide much of a curve


@dataclass(frozen=True)
class PlaneStyle:
    """What is drawn on the plane."""

    shaded: bool = True  # False hides everything that gives the prediction away
    hard: bool = False
    points: bool = True
    small_marks: bool = False  # dots, where full marks would hide the shading or the lines
    most_points: int | None = None  # that are drawn; any more would bury a tiny picture
    small_test_marks: bool = False
    shows_answers: bool = False  # a class's, behind each point, in place of the shading
    test_points: bool = False
    lines: str = "none"
    batch_losses: bool = False  # on the loss charts, as dots


@runtime_checkable
class HasUnits(Protocol):
    """A predictor whose first layer's units each draw a line, where their sum is zero."""

    def hidden_sums(self, rows: Floats) -> Floats:
        """Return (units, rows)."""


def thumbnail_style(data: Dataset, cell_count: int) -> PlaneStyle:
    """Choose a small picture's style. If points would hide the shading, they shrink to dots."""
    is_crowded = len(data.training_rows) > cell_count and cell_count < 400
    return PlaneStyle(small_marks=is_crowded and plane_of(data).is_shaded)


def paint_plane(predictor: Predictor, viewport: Viewport, theme: Theme, style: PlaneStyle) -> Rows:
    shades = np.zeros(2 * viewport.rows * viewport.columns, dtype=np.int64)
    if style.shaded and would_mislead(predictor):
        style = replace(style, shows_answers=True, lines="none")
    elif style.shaded and len(predictor.data) and predictor.plane.is_shaded:
        winners, lead = shading.verdicts(predictor, viewport.grid())
        shades = shading.shade(
            winners, np.ones_like(lead) if style.hard else lead, theme.palette.levels
        )
    return decorate(shades, predictor, viewport, theme, style)


def scatter(data: Dataset, viewport: Viewport, theme: Theme) -> Rows:
    """Draw the points alone, before anything has learnt them."""
    rows = shading.half_blocks(np.zeros((2 * viewport.rows, viewport.columns), np.int64), theme)
    mark_points(rows, data, None, cells_of(plane_of(data), viewport), theme, PlaneStyle())
    return rows


def decorate(
    shades: Ints, predictor: Predictor, viewport: Viewport, theme: Theme, style: PlaneStyle
) -> Rows:
    """Turn shades into cells, and draw the predictor's lines and the points over them."""
    data, plane = predictor.data, predictor.plane
    rows = shading.half_blocks(shades.reshape(2 * viewport.rows, viewport.columns), theme)
    palette = theme.palette
    if style.shaded and style.lines == "units" and isinstance(predictor, HasUnits):
        sums = predictor.hidden_sums(plane.lift(viewport.grid(lines.ACROSS, lines.DOWN)))
        sides = sums.reshape(len(sums), viewport.rows * lines.DOWN, viewport.columns * lines.ACROSS)
        dots = np.asarray(lines.edges(sides > 0).any(axis=0))
        overlay(rows, dots, theme, palette.faint_line, ":")
    if style.shaded and len(data):
        if (curve := lines.answer_dots(predictor, viewport)) is not None:
            ink = palette.line if plane.is_shaded else palette.curves[1]
            overlay(rows, lines.thickened(curve), theme, ink, "*")
        if not plane.is_shaded:  # many points would bury the curve, so they shrink and give way
            most = max(viewport.columns // 2, FEW_POINTS)
            is_crowded = style.small_marks or len(data.training_rows) > most
            style = replace(style, small_marks=is_crowded, small_test_marks=len(data) > most)
        if style.lines != "none" and plane.is_shaded:
            overlay(rows, boundary(predictor, viewport), theme, palette.line, "#")
    if style.points:
        mark_points(rows, data, predictor, cells_of(plane, viewport), theme, style)
    return rows


@cached_until_edit(4)
def cells_of(plane: Plane, viewport: Viewport) -> Ints:
    return viewport.flat_cells_of(plane.spots)


def boundary(predictor: Predictor, viewport: Viewport) -> Bools:
    """Trace where the answer changes. Where there is only a curve, that is the curve itself."""
    if not predictor.plane.is_shaded:
        return np.asarray(lines.answer_dots(predictor, viewport))
    winners, _ = shading.verdicts(predictor, viewport.grid(lines.ACROSS, lines.DOWN))
    return lines.edges(winners.reshape(viewport.rows * lines.DOWN, -1))


def overlay(rows: Rows, dots: Bools, theme: Theme, ink: int, in_ascii: str) -> None:
    is_bold = ink != theme.palette.faint_line
    for column, row, glyph in lines.dotted_cells(dots, theme, in_ascii):
        rows[row][column] = glyph, Pen(ink, rows[row][column][1].paper, is_bold)


def mark_points(
    rows: Rows,
    data: Dataset,
    predictor: Predictor | None,
    cells: Ints,
    theme: Theme,
    style: PlaneStyle,
) -> None:
    """Draw each point in its cell. `cells` holds -1 for a point that is off screen."""
    palette, classes = theme.palette, marks.point_classes(data)
    shown = np.flatnonzero((cells >= 0) & (style.test_points | ~data.test))
    if style.most_points is not None:
        shown = np.random.default_rng(0).permutation(shown)[: style.most_points]
    wrong = np.zeros(len(data), dtype=bool)
    if style.shaded and predictor is not None and not data.is_regression:
        wrong[shown] = predictor.predict(data.rows[shown]) != data.labels[shown]
    points, width = marks.topmost(shown, cells, classes, wrong, data.test), len(rows[0])
    # A value carries its own shade, so it stands out until the network agrees.
    shows_values = data.is_regression and plane_of(data).is_shaded and not style.small_marks
    own_shades = shading.signed_shade(shading.centred(data, data.labels[points]), palette.levels)
    if style.shows_answers and predictor is not None and not data.is_regression:
        shows_values = True
        own_shades = shading.shade(*shading.answers(predictor, data.rows[points]), palette.levels)
    facts = (cells[points], classes[points], wrong[points], data.test[points], own_shades)
    for cell, class_index, is_wrong, is_test, own_shade in zip(
        *(fact.tolist() for fact in facts), strict=True
    ):
        row, column = divmod(cell, width)
        under, pen = rows[row][column]
        paper = palette.shades[own_shade] if shows_values else pen.paper
        is_small = style.small_marks or (is_test and style.small_test_marks)
        if is_small and _is_line(under):
            continue
        if is_wrong:
            rows[row][column] = marks.mistake(theme, class_index, paper)
        else:
            rows[row][column] = marks.plain(theme, class_index, paper, is_test, is_small)


def _is_line(glyph: str) -> bool:
    return "⠀" < glyph <= "⣿" or glyph in ":#*"
