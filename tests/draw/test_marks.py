"""The classes' colours, and how right and wrong points are drawn in them."""

import colorsys
from itertools import combinations, pairwise

import numpy as np
import pytest

from tests.support.helpers import board, trained
from tui_nn.data import edits
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.draw import marks
from tui_nn.draw.canvas import as_text
from tui_nn.draw.colours import Depth, channels
from tui_nn.draw.palettes import CROSS, RED_INK
from tui_nn.draw.plane import (
    PlaneStyle,
    boundary,
    mark_points,
    overlay,
    paint_plane,
    thumbnail_style,
)
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Camera
from tui_nn.features.exports.pictures import plane_svg
from tui_nn.training.model import Model

THEME = Theme()
in_full_colour = pytest.mark.parametrize("theme", [THEME, Theme(Depth.TRUE)], ids=["256", "true"])


def degrees_apart(first, second):
    one, other = (360 * colorsys.rgb_to_hsv(*channels(c))[0] for c in (first, second))
    return abs((one - other + 180) % 360 - 180)


def luminance(colour):
    rgb = np.array(channels(colour)) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722)


def contrast(first, second):
    """The WCAG contrast ratio, which should be 3 for a symbol and 4.5 for text."""
    dark, light = sorted(map(luminance, (first, second)))
    return (light + 0.05) / (dark + 0.05)


def draw(model, theme=THEME, size=(46, 19), **style):
    return paint_plane(model, Camera.on(model.data).viewport(*size), theme, PlaneStyle(**style))


def cells(rows):
    return [cell for row in rows for cell in row]


@pytest.mark.parametrize("k", range(MAX_CLASSES))
def test_in_256_colours_a_class_keeps_one_hue_and_darkens(k):
    light, strong = THEME.palette.lightest(k), THEME.palette.strongest(k)
    assert THEME.palette.levels == 2
    assert degrees_apart(light, strong) <= (0.5 if k < 3 else 20)
    assert luminance(light) > luminance(strong)


def test_neighbouring_classes_differ_and_no_shade_is_shared():
    palette = THEME.palette
    assert len(set(palette.shades)) == len(palette.shades)
    for pair in [*pairwise(range(MAX_CLASSES)), *combinations(range(6), 2)]:
        assert degrees_apart(*map(palette.strongest, pair)) >= 29 or 7 in pair, pair  # 7 is grey


@in_full_colour
def test_every_mark_stands_out_on_every_shade(theme):
    palette = theme.palette
    for ink in (*palette.marks, RED_INK):
        assert min(contrast(ink, shade) for shade in palette.shades) >= 3, hex(ink)
    for k in range(MAX_CLASSES):
        _, pen = marks.tile(theme, k)
        assert contrast(pen.ink, pen.paper) >= 4.5, k


@in_full_colour
@pytest.mark.parametrize("name", ["moons", "spirals", "blobs", "checkerboard"])
def test_many_mistakes_are_crosses_in_their_class_ink_on_the_shading(theme, name):
    model = board(name).run.model
    data, view = model.data, Camera.on(model.data).viewport(46, 19)
    is_wrong = (model.predict(data.rows) != data.labels) & ~data.test
    places = view.flat_cells_of(data.rows)
    drawn, bare = cells(draw(model, theme)), cells(draw(model, theme, points=False))
    crossed = {i for i, (glyph, _) in enumerate(drawn) if glyph == CROSS}
    assert crossed == set(places[is_wrong])
    for i in crossed:
        inks = {theme.palette.marks[k] for k in data.class_indices[is_wrong & (places == i)]}
        assert drawn[i][1].ink in inks
    assert [pen.paper for _, pen in drawn] == [pen.paper for _, pen in bare]


@in_full_colour
@pytest.mark.parametrize("is_small", [False, True])
def test_two_mistakes_are_the_only_dark_cells(theme, is_small):
    model = trained("xor").model
    spots = model.data.rows[model.data.class_indices == 1][[0, -1]]
    model = Model(model.settings, edits.add(model.data, spots, 0), model.parameters)
    drawn = cells(draw(model, theme, (18, 7), small_marks=is_small))
    assert [cell for cell in drawn if luminance(cell[1].paper) < 0.3] == [marks.tile(theme, 0)] * 2


def test_where_ink_cannot_tell_the_class_a_mistake_keeps_its_glyph():
    paper = THEME.palette.shades[0]
    assert marks.one_of_many(THEME, 2, 13, paper, False, False)[0] == "■"
    for theme in (Theme(Depth.SIXTEEN), Theme(Depth.NONE), Theme(ascii_only=True)):
        wrong = marks.one_of_many(theme, 1, 2, paper, False, False)
        right = marks.plain(theme, 1, paper, False, False)
        assert wrong[0] == right[0]
        assert wrong[1] != right[1]


@pytest.mark.parametrize("name", ["moons", "checkerboard", "bumps"])
def test_a_small_plane_shows_the_data_and_leaves_half_its_cells_to_the_shading(name):
    model = board(name, epoch=20).run.model
    assert thumbnail_style(model.data, 18 * 7).small_marks
    drawn = cells(draw(model, size=(18, 7), small_marks=True))
    assert {pen.ink for glyph, pen in drawn if glyph == "•"} == set(THEME.palette.marks[:2])
    assert sum(glyph in " ▀" for glyph, _ in drawn) >= len(drawn) / 2


def test_small_marks_give_way_to_a_line():
    model = board("moons").run.model
    view, rows = Camera.on(model.data).viewport(46, 19), draw(model, points=False)
    overlay(rows, boundary(model, view), THEME, 0, "#")
    line = {i: cell for i, cell in enumerate(cells(rows)) if cell[0] not in " ▀"}
    mark_points(
        rows,
        model.data,
        model,
        view.flat_cells_of(model.data.rows),
        THEME,
        PlaneStyle(small_marks=True),
    )
    assert "•" in as_text(rows)
    assert line.items() <= dict(enumerate(cells(rows))).items()


def test_the_svg_rings_each_mistake():
    model = board("moons", epoch=20).run.model
    mistakes = (model.predict(model.data.rows) != model.data.labels).sum()
    assert plane_svg(model).count("<circle") == mistakes > 0


@pytest.mark.parametrize("theme", [THEME, Theme(Depth.TRUE), Theme(Depth.SIXTEEN)])
@pytest.mark.parametrize("class_count", [2, 13])
def test_a_cell_can_be_recognised_as_a_point_and_as_a_mistake(theme, class_count):
    paper = theme.palette.strongest(0)
    right = marks.plain(theme, 1, paper, False, False)
    wrong = [marks.tile(theme, 1), marks.one_of_many(theme, 1, class_count, paper, False, False)]
    assert [marks.is_mistake(theme, cell) for cell in (right, *wrong)] == [False, True, True]
    assert all(marks.is_point(glyph) for glyph, _ in (right, *wrong))
    assert not any(map(marks.is_point, " ▀⠒"))
