"""The classes' colours, and how right and wrong points are drawn in them."""

import colorsys
from itertools import combinations, pairwise

import numpy as np
import pytest

from tests.support.helpers import board, trained
from tui_nn.data import edits
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.draw.canvas import as_text
from tui_nn.draw.colours import MISTAKE, Depth, channels
from tui_nn.draw.plane import (
    PlaneStyle,
    boundary,
    mark_points,
    overlay,
    paint_plane,
    thumbnail_style,
)
from tui_nn.draw.theme import WHITE, Scheme, Theme
from tui_nn.draw.viewport import Camera
from tui_nn.features.exports.pictures import plane_svg
from tui_nn.training.model import Model

THEME = Theme()
THEMES = {
    "256": THEME,
    "dark": Theme(Depth.TRUE),
    "light": Theme(Depth.TRUE, scheme=Scheme(background=WHITE)),
}
in_full_colour = pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)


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
    for k, ink in enumerate((*palette.marks, palette.line)):
        assert min(contrast(ink, shade) for shade in palette.shades) >= 2, k
    for k, ink in enumerate(palette.marks):
        assert contrast(ink, palette.strongest(k)) >= 3, k


@in_full_colour
def test_a_point_has_its_shadings_hue_and_looks_as_its_legend_does(theme):
    for k in range(6):
        assert degrees_apart(theme.palette.marks[k], theme.palette.strongest(k)) <= (
            15 if k == 1 else 31
        )
    drawn = set(cells(draw(trained("blobs").model, theme)))
    assert {theme.swatch(k) for k in range(4)} <= drawn


def test_only_truecolor_on_a_dark_theme_has_a_dark_plane():
    is_dark = {name: max(map(luminance, t.palette.shades)) < 0.15 for name, t in THEMES.items()}
    assert is_dark == {"256": False, "dark": True, "light": False}


@in_full_colour
@pytest.mark.parametrize("name", ["moons", "spirals", "blobs", "checkerboard"])
def test_mistakes_are_crosses_in_their_class_ink_on_the_shading(theme, name):
    model = board(name).run.model
    data, view = model.data, Camera.on(model.data).viewport(46, 19)
    is_wrong = (model.predict(data.rows) != data.labels) & ~data.test
    places = view.flat_cells_of(data.rows)
    drawn, bare = cells(draw(model, theme)), cells(draw(model, theme, points=False))
    crossed = {i for i, (glyph, _) in enumerate(drawn) if glyph == MISTAKE}
    assert crossed == set(places[is_wrong])
    for i in crossed:
        inks = {theme.palette.marks[k] for k in data.class_indices[is_wrong & (places == i)]}
        assert drawn[i][1].ink in inks
    assert [pen.paper for _, pen in drawn] == [pen.paper for _, pen in bare]


@pytest.mark.parametrize("depth", Depth)
@pytest.mark.parametrize("is_small", [False, True])
def test_a_few_mistakes_have_the_same_mark_as_many(depth, is_small):
    model = trained("xor").model
    spots = model.data.rows[model.data.class_indices == 1][[0, -1]]
    model = Model(model.settings, edits.add(model.data, spots, 0), model.parameters)
    assert as_text(draw(model, Theme(depth), (18, 7), small_marks=is_small)).count(MISTAKE) == 2
    assert as_text(draw(model, Theme(depth, ascii_only=True), (18, 7))).count("!") == 2


@pytest.mark.parametrize("name", ["moons", "checkerboard", "bumps"])
def test_a_small_plane_shows_the_data_as_dots_on_the_shading(name):
    model = board(name, epoch=20).run.model
    assert thumbnail_style(model.data, 18 * 7).small_marks
    drawn = cells(draw(model, size=(18, 7), small_marks=True))
    assert {pen.ink for glyph, pen in drawn if glyph == "•"} == set(THEME.palette.marks[:2])
    bare = cells(draw(model, size=(18, 7), points=False))
    assert [pen.paper for _, pen in drawn] == [pen.paper for _, pen in bare]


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
