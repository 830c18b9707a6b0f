"""The plane: the prediction as shading, any lines over that, and the points on top."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol, runtime_checkable

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints
from tui_nn.data.dataset import MAX_CLASSES, Dataset, Predictor
from tui_nn.data.planes import plane_of
from tui_nn.draw import lines, marks, shading
from tui_nn.draw.canvas import Pen, Rows
from tui_nn.draw.colours import XTERM, Depth
from tui_nn.draw.theme import BLACK, Theme
from tui_nn.draw.viewport import Viewport

LINES = ("none", "boundary", "units")  # the units' lines come on top of the boundary


@dataclass(frozen=True)
class PlaneStyle:
    """What is drawn on the plane."""

    shaded: bool = True  # False hides everything that gives the prediction away
    hard: bool = False
    points: bool = True
    small_marks: bool = False  # dots, where full marks would hide the shading or the lines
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
    if style.shaded and len(predictor.data) and plane_of(predictor.data).is_shaded:
        winners, lead = shading.verdicts(predictor, viewport.grid())
        shades = shading.shade(
            winners, np.ones_like(lead) if style.hard else lead, theme.palette.levels
        )
    return decorate(shades, predictor, viewport, theme, style)


def scatter(data: Dataset, viewport: Viewport, theme: Theme) -> Rows:
    """Draw the points alone, before anything has learnt them."""
    rows = shading.half_blocks(np.zeros((2 * viewport.rows, viewport.columns), np.int64), theme)
    mark_points(rows, data, None, cells_of(data, viewport), theme, PlaneStyle())
    return rows


def decorate(
    shades: Ints, predictor: Predictor, viewport: Viewport, theme: Theme, style: PlaneStyle
) -> Rows:
    """Turn shades into cells, and draw the predictor's lines and the points over them."""
    data, plane = predictor.data, plane_of(predictor.data)
    rows = shading.half_blocks(shades.reshape(2 * viewport.rows, viewport.columns), theme)
    if style.shaded and style.lines == "units" and isinstance(predictor, HasUnits):
        sums = predictor.hidden_sums(plane.lift(viewport.grid(lines.ACROSS, lines.DOWN)))
        sides = sums.reshape(len(sums), viewport.rows * lines.DOWN, viewport.columns * lines.ACROSS)
        grey = XTERM[8 if theme.depth is Depth.SIXTEEN else 242]
        overlay(rows, np.asarray(lines.edges(sides > 0).any(axis=0)), theme, grey, ":")
    if style.shaded and len(data):
        curve = lines.answer_dots(predictor, viewport)
        if curve is not None and plane.is_shaded:
            overlay(rows, curve, theme, BLACK, "*")
        elif curve is not None:
            lines.draw_curve(rows, curve, theme)
        if style.lines != "none" and plane.is_shaded:
            overlay(rows, boundary(predictor, viewport), theme, BLACK, "#")
    if style.points:
        mark_points(rows, data, predictor, cells_of(data, viewport), theme, style)
    return rows


@lru_cache(maxsize=4)
def cells_of(data: Dataset, viewport: Viewport) -> Ints:
    return viewport.flat_cells_of(plane_of(data).spots)


@lru_cache(maxsize=4)
def point_classes(data: Dataset) -> Ints:
    """Choose each point's glyph and colour. On a shaded plane, values are either low or high."""
    if not data.is_regression:
        return data.class_indices
    is_high = shading.centred(data, data.labels) > 0
    return (is_high & plane_of(data).is_shaded).astype(np.int64)


def boundary(predictor: Predictor, viewport: Viewport) -> Bools:
    """Trace where the answer changes. Where there is only a curve, that is the curve itself."""
    if not plane_of(predictor.data).is_shaded:
        return np.asarray(lines.answer_dots(predictor, viewport))
    winners, _ = shading.verdicts(predictor, viewport.grid(lines.ACROSS, lines.DOWN))
    return lines.edges(winners.reshape(viewport.rows * lines.DOWN, -1))


def overlay(rows: Rows, dots: Bools, theme: Theme, ink: int, in_ascii: str) -> None:
    for column, row, glyph in lines.dotted_cells(dots, theme, in_ascii):
        rows[row][column] = glyph, Pen(ink, rows[row][column][1].paper, bold=ink == BLACK)


def mark_points(
    rows: Rows,
    data: Dataset,
    predictor: Predictor | None,
    cells: Ints,
    theme: Theme,
    style: PlaneStyle,
) -> None:
    """Draw each point in its cell. `cells` holds -1 for a point that is off screen.

    In a shared cell a misclassified point wins, and failing that, the commonest class.
    """
    palette, is_shaded = theme.palette, plane_of(data).is_shaded
    shown = np.flatnonzero((cells >= 0) & (style.test_points | ~data.test))
    wrong = np.zeros(len(data), dtype=bool)
    classes = point_classes(data)
    if data.is_regression:
        # A point carries the shade of its own value, so it stands out until the network agrees.
        own_shades = shading.signed_shade(shading.centred(data, data.labels), palette.levels)
    elif style.shaded and predictor is not None:
        wrong[shown] = predictor.predict(data.rows[shown]) != data.labels[shown]

    kinds = cells[shown] * MAX_CLASSES + classes[shown]
    shown = shown[np.argsort(np.bincount(kinds)[kinds], kind="stable")]  # the commonest goes last
    top = np.full(len(rows) * len(rows[0]), -1)
    correct, misclassified = shown[~wrong[shown]], shown[wrong[shown]]
    top[cells[correct]] = correct
    top[cells[misclassified]] = misclassified
    is_wrong_cell = np.zeros(len(top), dtype=bool)
    is_wrong_cell[cells[misclassified]] = True
    are_few = is_wrong_cell.sum() <= marks.most_tiles(len(top))
    is_small, width, class_count = style.small_marks, len(rows[0]), len(data.classes)
    occupied = np.flatnonzero(top >= 0)
    if is_small and len(occupied) > len(top) / 2:  # leave every other cell to the shading
        is_even = (occupied // width + occupied % width) % 2 == 0
        occupied = occupied[is_even | (is_wrong_cell[occupied] & are_few)]
    points = top[occupied]
    shows_values = data.is_regression and is_shaded and not is_small
    facts = (occupied, points, classes[points], wrong[points], data.test[points])
    for cell, point, class_index, is_wrong, is_test in zip(
        *(f.tolist() for f in facts), strict=True
    ):
        row, column = divmod(cell, width)
        under, pen = rows[row][column]
        paper = pen.paper
        if is_wrong and are_few:
            rows[row][column] = marks.tile(theme, class_index, is_test)
        elif is_small and _is_line(under):
            continue
        elif is_wrong:
            rows[row][column] = marks.one_of_many(
                theme, class_index, class_count, paper, is_test, is_small
            )
        else:
            if shows_values:
                paper = palette.shades[own_shades[point]]
            rows[row][column] = marks.plain(theme, class_index, paper, is_test, is_small)


def _is_line(glyph: str) -> bool:
    return "⠀" < glyph <= "⣿" or glyph in (":", "#")
