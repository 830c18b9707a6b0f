import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import board, trained
from tui_nn.data import edits
from tui_nn.draw import marks
from tui_nn.draw.canvas import Canvas, as_text, shorten
from tui_nn.draw.colours import XTERM, Depth
from tui_nn.draw.plane import PlaneStyle, paint_plane
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Camera, ticks
from tui_nn.training.model import Model

THEME = Theme()


@given(
    centre=st.tuples(st.floats(-1e6, 1e6), st.floats(-1e6, 1e6)),
    span=st.tuples(st.floats(1e-3, 1e6), st.floats(1e-3, 1e6)),
    is_round=st.booleans(),
    size=st.tuples(st.integers(1, 200), st.integers(1, 80)),
    share=st.tuples(st.floats(0, 0.999), st.floats(0, 0.999)),
)
def test_a_viewport_shows_the_span_and_maps_cells_both_ways(centre, span, is_round, size, share):
    view = Camera(centre, span, is_round).viewport(*size)
    cell = int(share[0] * size[0]), int(share[1] * size[1])
    assert view.cell_of(view.point_at(*cell)) == cell
    assert view.point_at(0, 0)[1] > view.point_at(0, 1)[1]
    assert view.cell_width * view.columns >= span[0] * 0.999
    assert view.cell_height * view.rows >= span[1] * 0.999
    assert not is_round or view.cell_height == 2 * view.cell_width


def test_ticks_are_round():
    assert ticks(-0.35, 0.75, 6) == [-0.2, 0, 0.2, 0.4, 0.6]


def plane(model, theme=THEME, **style):
    view = Camera.on(model.data).viewport(40, 20)
    return paint_plane(model, view, theme, PlaneStyle(**style)), view


def test_xor_is_amber_at_the_top_right_and_blue_at_the_top_left():
    rows, _ = plane(trained("xor").model)
    assert (rows[0][0][1].paper, rows[0][-1][1].paper) == (XTERM[75], XTERM[215])
    assert [as_text(rows).count(glyph) for glyph in "●▲"] == [10, 10]


def test_a_misclassified_point_wins_a_shared_cell():
    model = trained("xor").model
    spot = model.data.rows[:1]
    data = edits.add(edits.add(model.data, spot, 0), spot.repeat(5, axis=0), 1)
    rows, view = plane(Model(model.settings, data, model.parameters))
    column, row = view.cell_of(spot[0])
    assert rows[row][column] == marks.mistake(THEME, 0, rows[row][column][1].paper)


def test_the_commonest_class_wins_a_shared_cell():
    model = trained("xor").model
    spot = model.data.rows[:1]
    data = edits.add(edits.add(model.data, spot.repeat(5, axis=0), 0), spot, 1)
    rows, view = plane(Model(model.settings, data, model.parameters), shaded=False)
    column, row = view.cell_of(spot[0])
    assert rows[row][column][0] == "●"


def test_without_colour_glyphs_tell_regions_and_classes_apart():
    top, *_ = lines = as_text(
        plane(trained("xor").model, Theme(Depth.NONE, ascii_only=True))[0]
    ).split("\n")
    assert (top[0], top[-1]) == (".", "/")
    assert set("".join(lines)) == set("./OX ")


@pytest.mark.parametrize("depth", Depth)
def test_twenty_classes_are_distinct(depth):
    for theme in (Theme(depth), Theme(depth, ascii_only=True)):
        assert len({theme.mark(k, is_test) for k in range(20) for is_test in (False, True)}) == 40
    if depth in (Depth.INDEXED, Depth.TRUE):
        assert len({Theme(depth).palette.strongest(k) for k in range(20)}) == 20


def test_hard_shading_has_one_shade_a_class():
    rows, _ = plane(board("moons", epoch=5).run.model, hard=True, points=False)
    assert {pen.paper for row in rows for _, pen in row} == {XTERM[75], XTERM[215]}


def test_wide_characters_are_never_left_in_halves():
    canvas = Canvas(7, 1, THEME.text)
    canvas.text(0, 0, "猫猫猫猫", THEME.text)
    canvas.text(1, 0, "ab", THEME.text)
    assert as_text(canvas.rows) == " ab 猫 "
    assert shorten("猫猫猫", 4) == "猫…"
