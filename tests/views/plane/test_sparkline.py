"""The sparkline's bars stand on zero, and are as tall as the loss."""

import re

import numpy as np
import pytest

from tests.support.helpers import app
from tests.support.pictures import is_dotted
from tui_nn.app.panels.chart import Series

EIGHTHS = " ▁▂▃▄▅▆▇█"


def read(ui):
    """The cells of each column from the bottom up, the loss at the top, and the last epoch."""
    (left, heading), lines = ui.find("Loss, epochs"), ui.text.split("\n")
    bottom = next(y for y in range(heading + 2, len(lines)) if lines[y][left : left + 5] == "   0 ")
    rows = [ui.cells[y][left + 5 : -1] for y in range(bottom, heading, -1)]
    last = int(re.search(r"epochs 0-(\d+)", lines[heading])[1])
    return list(zip(*rows, strict=True)), float(lines[heading + 1][left : left + 5]), last


def bars(ui):
    columns, top, _ = read(ui)
    eighths = [sum(EIGHTHS.index(glyph) for glyph, _ in column) for column in columns]
    return np.array(eighths) * top / (8 * len(columns[0]))


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
def test_the_bars_are_the_loss_over_the_whole_run(size):
    with app("moons", "--epochs", 200, "--speed", "max", size=size) as ui:
        ui.see("done")
        shown, losses = bars(ui), [row.loss for row in ui.run.history.rows]
        half = 100 / (len(shown) - 1)
        starts = np.ceil(np.linspace(0, 200, len(shown)) - half).clip(0).astype(int)
        assert shown == pytest.approx([losses[start] for start in starts], abs=0.012)
        assert read(ui)[2] == 200


def test_a_flat_loss_looks_flat():
    flags = "circles --hidden none --test-fraction 0 --init zeros --speed max"
    with app(*flags.split()) as ui:
        ui.see("done")
        assert bars(ui) == pytest.approx(0.693, abs=0.005)


def test_the_test_loss_is_a_line_on_the_same_scale():
    with app("overfit", "--speed", "max") as ui:
        ui.see("done")
        columns, top, _ = read(ui)
        levels = [
            y for y, (g, pen) in enumerate(columns[-1]) if is_dotted(g) and pen == ui.theme.test
        ]
        wanted = ui.run.metrics.test_loss / top * len(columns[-1])
        assert np.mean(levels) + 0.5 == pytest.approx(wanted, abs=0.8)


def test_a_spike_between_two_columns_is_not_lost():
    values = np.where(np.arange(1001) == 517, 9.0, 1.0)
    assert (
        Series(np.arange(1001.0), values).in_columns(11, 1000).tolist() == [1] * 5 + [9] + [1] * 5
    )


def test_after_a_rewind_the_rest_of_the_run_is_grey():
    with app("moons", "--speed", "max") as ui:
        ui.see("done")
        ui.press(*"<" * 5)
        is_past = [column[0][1] in ui.theme.fill for column in read(ui)[0]]
        assert is_past == [True] * 13 + [False] * 12


def test_the_test_line_is_unbroken_where_it_meets_low_bars():
    with app("circles", "--speed", "max") as ui:
        ui.see("done")
        pens = [column[0][1] for column in read(ui)[0][-10:]]
        assert pens.count(ui.theme.test) == 10
