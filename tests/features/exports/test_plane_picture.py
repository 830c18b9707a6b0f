"""The plane as SVG, for wide tables and for crowded ones."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np

from tests.support.export_cases import run_of
from tests.support.helpers import trained
from tui_nn.data import planes
from tui_nn.data.planes import TwoColumns, agreement
from tui_nn.draw.colours import MARKS, TEST_MARKS
from tui_nn.features.exports import pictures
from tui_nn.features.exports.pictures import plane_svg


def found(picture, tag):
    return ElementTree.fromstring(picture).findall(f".//{{*}}{tag}")


def words(picture):
    return [text.text for text in found(picture, "text") if text.text not in (*MARKS, *TEST_MARKS)]


def marks(picture):
    return [text for text in found(picture, "text") if text.text in (*MARKS, *TEST_MARKS)]


def mistakes(model):
    return int((model.predict(model.data.rows) != model.data.labels).sum())


def test_the_own_plane_has_named_axes_no_scale_and_its_agreement():
    model = run_of("wide", epochs=30, bins=0).model
    picture = plane_svg(model)
    trust = f"The shading agrees with the network on {agreement(model):.0%} of rows."
    assert words(picture) == [*model.plane.names, *model.data.classes, trust]
    assert len(found(picture, "circle")) == mistakes(model) > 0


def test_where_shading_would_mislead_the_marks_take_the_answers_colours(monkeypatch):
    monkeypatch.setattr(planes, "POOR_AGREEMENT", 1.1)
    model = run_of("wide", epochs=30).model
    picture = plane_svg(model)
    assert len({r.get("fill") for r in found(picture, "rect") if r.get("height") == "3"}) == 1
    assert words(picture)[-1].startswith("No shading")
    *points, first, second, third = [mark.get("fill") for mark in marks(picture)]
    assert points == [(first, second, third)[int(at)] for at in model.predict(model.data.rows)]


def test_words_and_dates_have_ticks_of_their_own():
    model = run_of("wide").model
    picture = plane_svg(replace(model, chosen_plane=TwoColumns(model.data, 1, 3)))
    assert {"town", "Leeds", "York", "(other)", "opened", "2004", "2006"} <= set(words(picture))


def test_a_notebook_draws_fewer_points_on_the_same_plane(monkeypatch):
    monkeypatch.setattr(pictures, "MOST_POINTS", 20)
    run = run_of("wide")
    page, whole = f"<div>{pictures.run_html(run, '')}</div>", plane_svg(run.model)
    assert len(marks(page)) == 20 + len(run.data.classes)
    assert {tuple(m.items()) for m in marks(page)} < {tuple(m.items()) for m in marks(whole)}


def test_a_crowd_is_thinned_but_keeps_its_shape_and_its_mistakes(monkeypatch):
    model = trained("moons", points=12_000, epochs=3).model
    thinned = plane_svg(model)
    monkeypatch.setattr(pictures, "CROWD", 12_000)
    whole = plane_svg(model)

    def squares(elements, x, y, size):
        return {(e.text, *np.array([e.get(x), e.get(y)], float) // size) for e in elements}

    rings = [squares(found(picture, "circle"), "cx", "cy", 1) for picture in (thinned, whole)]
    assert rings[0] == rings[1] and len(found(whole, "circle")) == mistakes(model) > 100
    assert len(marks(thinned)) < 0.9 * len(marks(whole))
    kept, every = (squares(marks(picture), "x", "y", 1) for picture in (thinned, whole))
    near = [(across, down) for across in range(-3, 4) for down in range(-3, 4)]
    assert all(any((mark, x + a, y + d) in kept for a, d in near) for mark, x, y in every)
