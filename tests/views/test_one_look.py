"""A skewed regression, a row and a table's network can be read."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.support.helpers import app
from tui_nn.draw import marks
from tui_nn.views.plane.row import pulls


@pytest.fixture
def prices():
    """The price falls with age, and a few are enormous."""
    random = np.random.default_rng(0)
    age, rooms, noise = random.normal(size=(3, 401))
    price = np.round(150_000 * np.exp(0.3 * rooms - 0.7 * age), -2)
    table = pd.DataFrame({"noise": noise, "rooms_in_all": rooms, "age": age, "label": price})
    table.to_csv("prices.csv", index=False)
    with app("prices.csv", "--l2=0.001", "--input-l1=0.003", "--speed=max") as ui:
        ui.see("done")
        yield ui, price


def test_a_skewed_label_has_even_colours_and_a_legend_in_its_own_spelling(prices):
    ui, price = prices
    assert marks.point_classes(ui.run.data).mean() == pytest.approx(0.5, abs=0.02)
    assert re.search(rf"{price.min():.0f} .* {np.median(price):.0f} .* {price.max():.0f}", ui.text)


def test_the_value_rises_to_the_right_whichever_way_the_directions_point(prices):
    ui, price = prices
    model = ui.run.model
    for plane in ui.editor.plane, model.plane, model.plane_along(-model.main_directions()):
        assert np.corrcoef(plane.spots[:, 0], np.log(price))[0, 1] > 0.9
    assert "less age" in ui.text


def test_a_rows_bars_have_their_amounts_and_its_slice_its_range(prices):
    ui, _ = prices
    ui.press("I")
    view, model = ui.context.view, ui.run.model
    wanted = pulls(model, model.data.rows[view._row], model.data.inputs.spans)
    for name, pull in zip(("rooms_in_all", "age"), wanted[1:], strict=True):
        assert re.search(rf"{name} +\S+ +{re.escape(f'{pull:+.0f}')}", ui.text), ui.text
    papers = {pen.paper for row in ui.bench.draw().rows[4:19] for _, pen in row[52:]}
    palette = ui.context.theme.palette
    assert len(papers & set(palette.shades)) >= 5


def test_a_slice_is_amber_where_its_answers_are_highest(prices):
    ui, _ = prices
    ui.press("I")
    if "age →" not in ui.text:
        ui.press("down")
    assert "age →" in ui.text  # and the price falls with it
    palette = ui.context.theme.palette
    blues = palette.shades[1 : palette.levels + 1]
    ambers = palette.shades[palette.levels + 1 : 2 * palette.levels + 1]
    cells = [(x, pen.paper) for row in ui.cells[5:17] for x, (_, pen) in enumerate(row) if x > 50]
    amber_at, blue_at = ([x for x, paper in cells if paper in own] for own in (ambers, blues))
    assert np.mean(amber_at) < np.mean(blue_at)


def test_a_tables_inputs_are_listed_by_name_with_the_weightiest_first(prices):
    ui, _ = prices
    ui.press("n")
    names = re.findall(r"^ (age|rooms_in_all|noise)\b", ui.text, re.MULTILINE)
    assert names == ["age", "rooms_in_all", "noise"]
    ui.press("left", "up", "up", "up", "down")
    assert "input rooms_in_all" in ui.text


def test_an_output_is_named_for_its_class():
    with app("penguins", "--paused") as ui:
        ui.press("n")
        assert all(name in ui.text for name in ui.run.data.classes)
