"""The charts say what the run's history says."""

import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import app
from tui_nn.draw import charts
from tui_nn.draw.canvas import as_text
from tui_nn.draw.charts import Timeline, loss_scale, score_scale
from tui_nn.draw.theme import Theme

THEME = Theme()


def is_dotted(glyph):
    return "\u2800" < glyph <= "\u28ff"


def plot_rows(ui):
    left, bottom = ui.find("└")
    return range(ui.find("Loss, log scale")[1] + 1, bottom), left + 1


@given(st.lists(st.floats(min_value=0) | st.just(math.nan), max_size=12), st.booleans())
def test_no_value_breaks_a_chart(values, is_log):
    values = values if is_log else [1 - value for value in values]
    sound = [value for value in values if math.isfinite(value)]
    scale = loss_scale(sound, 7) if is_log else score_scale(sound, 7, as_percent=False)
    curve = charts.Curve(list(enumerate(values)), THEME.train)
    rows = charts.chart([curve], (27, 9), Timeline(12, is_log), scale, THEME)
    assert {len(row) for row in rows} == {27}
    assert not re.search("nan|inf", as_text(rows))
    assert any(map(is_dotted, as_text(rows))) == (len(sound) > 1)


@given(st.floats(1e-12, 1e9), st.floats(1, 1e8), st.integers(3, 50))
def test_ticks_are_round_and_where_they_say(low, factor, rows):
    scale = loss_scale([low, low * factor], rows)
    assert scale.low <= math.log10(low) and math.log10(low * factor) <= scale.high
    assert len(scale.ticks) >= 1
    for height, label in scale.ticks.items():
        assert re.fullmatch(r"0\.0*[125]|[125]0*|[125]e-?\d+", label) and len(label) <= 5
        assert math.log10(float(label)) == pytest.approx(height)


@pytest.mark.parametrize("is_log", [False, True])
def test_both_curves_lie_where_the_axes_say(is_log):
    with app("circles", "--noise", 0.3, "--epochs", 100, "--speed", 500, size=(120, 40)) as ui:
        ui.see("done")
        ui.press("C")
        if is_log:
            ui.command("Epochs on a log")
        lines, (rows, left) = ui.text.split("\n"), plot_rows(ui)
        found = [(row, re.search(r"([\d.]+)┤", lines[row])) for row in rows]
        ticks = [(row, math.log10(float(match[1]))) for row, match in found if match]
        slope, offset = np.polyfit(*np.transpose(ticks), 1)
        history, width = np.array(ui.run.history.rows), 113 - left
        for pen, losses in ((ui.theme.train, history[:, 1]), (ui.theme.test, history[:, 3])):
            seen = 0
            for column in range(left + width // 8, 113):
                share = (column - left + 0.5) / width
                epoch = 101**share - 1 if is_log else 100 * share
                cells = [(row, *ui.cells[row][column]) for row in rows]
                dots = [row for row, glyph, own in cells if is_dotted(glyph) and own.ink == pen.ink]
                if pen == ui.theme.train:  # the top of its bar, which the other curve may cross
                    greens = {green.ink for green in ui.theme.fill}
                    drawn = [
                        (row, {own.ink, own.paper}) for row, glyph, own in cells if glyph != " "
                    ]
                    dots = [min(row for row, colours in drawn if colours & greens)]
                if dots:
                    wanted = (np.interp(epoch, range(101), np.log10(losses)) - offset) / slope
                    assert np.mean(dots) == pytest.approx(wanted, abs=1.3)
                    seen += 1
            assert seen > width / 3
        assert {ui.theme.train.ink, ui.theme.test.ink}.isdisjoint(
            ui.theme.class_pen(index).ink for index in range(2)
        )


def test_curves_that_coincide_both_show():
    points = [(epoch, 1 / (1 + epoch)) for epoch in range(11)]
    curves = [charts.Curve(points, THEME.train), charts.Curve(points, THEME.test)]
    rows = charts.chart(curves, (40, 10), Timeline(10), loss_scale([0.09, 1], 8), THEME)
    pens = [pen for row in rows for glyph, pen in row if is_dotted(glyph)]
    assert min(pens.count(THEME.train), pens.count(THEME.test)) > len(pens) / 3


def test_curves_are_named_at_their_ends_in_the_order_in_which_they_end():
    ends = {"a": 0.102, "b": 0.9, "c": 0.1, "d": 0.101}
    curves = [
        charts.Curve([(0, 1), (5, end)], THEME.lane_pen(0), label=n) for n, end in ends.items()
    ]
    rows = charts.chart(curves, (40, 12), Timeline(10), loss_scale([0.1, 1], 10), THEME)
    assert "".join(row[22][0] for row in rows[:10]) == "b      adc"


def test_a_logarithmic_epoch_axis_says_so():
    with app("--paused") as ui:
        ui.press("C")
        assert "epochs on a log scale" not in ui.text
        ui.command("Epochs on a log")
        assert "epochs on a log scale" in ui.text


def test_the_cursor_reads_the_curve_and_rewinds():
    with app("circles", "--speed", 5000) as ui:
        ui.see("done")
        ui.press("C", "tab", "H", "H", "left")
        epoch, loss, test_loss, accuracy = ui.see(
            r"epoch (\d+)   loss (\S+)  test (\S+)   accuracy (\S+)%"
        ).groups()
        row = ui.run.history.rows[int(epoch)]
        assert 0 < row.epoch < 300 and ui.run.epoch == 300 and "Accuracy" in ui.text
        assert (float(loss), float(test_loss)) == pytest.approx((row.loss, row.test_loss), abs=1e-4)
        assert float(accuracy) == pytest.approx(100 * row.score, abs=0.06)
        ui.press("enter")
        assert ui.run.epoch == row.epoch


def test_the_cursor_reaches_every_early_epoch():
    with app("circles", "--speed", 5000) as ui:
        ui.see("done")
        ui.press("C")
        ui.command("Epochs on a log")
        ui.press(*"H" * 15)
        for epoch in range(6):
            assert f"epoch {epoch}   loss" in ui.text
            ui.press("right")


def test_an_early_best_epoch_is_marked_well_away_from_the_edge():
    with app("overfit", "--speed", 5000) as ui:
        ui.see("done")
        ui.press("C")
        ui.command("Epochs on a log")
        best = int(np.argmin([row.test_loss for row in ui.run.history.rows]))
        column, _ = ui.find(f"* best test loss, at {best} ")
        assert column == pytest.approx(7 + 66 * math.log1p(best) / math.log1p(ui.run.goal), abs=1)


def test_one_runs_best_epoch_is_never_shown_on_the_next():
    with app("circles", "--epochs", 20) as ui:
        ui.see("done")
        ui.press("C")
        assert "best test loss, at 20" in ui.text
        ui.burst("R")
        assert "best test loss, at 0" in ui.text


def test_a_training_loss_near_zero_runs_along_a_bottom_that_says_so():
    with app("overfit", "--speed", 5000) as ui:
        ui.see("done")
        ui.press("C", "tab")
        column, row = ui.find("<0.01┤")
        assert ui.run.metrics.loss < 0.01 and row == plot_rows(ui)[0][-1]
        assert ui.cells[row][column + 70][0] == "▁"
