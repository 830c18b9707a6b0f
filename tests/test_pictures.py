"""What the pictures teach, read off the screen and checked against the oracle."""

import colorsys
import re

import numpy as np
import pytest

from tests.helpers import app
from tests.oracle import Oracle

LARGE = (120, 40)
MARKS = "●▲■◆"
NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
MARGIN = 1.12  # A thumbnail has no axes. It shows the data's range and this much more.


def oracle_of(ui):
    return Oracle(ui.run.model)


def losses_so_far(ui):
    return np.array([row.loss for row in ui.run.history.rows])


def is_marked_wrong(ui, pen):
    """A few mistakes sit on tiles. The crosses for many are checked in test_marks.py."""
    return pen.paper in ui.theme.palette.marks[: len(MARKS)]


def warmth(colour):
    """Below 0 for blue and above 0 for amber, and further from 0 for a stronger colour."""
    hue, saturation, _ = colorsys.rgb_to_hsv(*colour.to_bytes(3))
    return saturation * (1 if 0.03 < hue < 0.19 else -1 if 0.5 < hue < 0.72 else 0)


def is_dotted(glyph):
    return "⠀" < glyph <= "⣿"


def pixels(ui, columns, rows):
    """The place, in cells, and the warmth of each half of each cell that holds only shading."""
    found = [
        (column, row + offset, warmth(colour))
        for row in rows
        for column in columns
        for glyph, pen in [ui.cells[row][column]]
        if glyph in " ▀"
        for offset, colour in ((-0.25, pen.ink if glyph == "▀" else pen.paper), (0.25, pen.paper))
    ]
    return np.array(found)[:, :2], np.array(found)[:, 2]


class Plot:
    """The picture on the left of the screen, placed by the numbers along its axes."""

    def __init__(self, ui):
        self.ui, lines = ui, ui.text.split("\n")
        top = 2 if "hidden space" in lines[1] else 1
        paper = ui.cells[-1][0][1].paper
        bottom = next(row for row in range(top, len(lines)) if ui.cells[row][20][1].paper == paper)
        self.rows = range(top, bottom)
        self.columns = []
        for column, (_, pen) in enumerate(ui.cells[top]):
            if pen.paper != paper:
                self.columns.append(column)
            elif self.columns:
                break
        across = [
            (match.start() + len(match[0]) // 2, float(match[0]))
            for match in re.finditer(NUMBER, lines[bottom][: self.columns[-1] + 1])
        ]
        labels = {row: lines[row][: self.columns[0]].strip() for row in self.rows}
        up = [(row, float(label)) for row, label in labels.items() if label]
        fits = [np.polyfit(*np.transpose(ticks), 1) for ticks in (across, up)]
        self.step, self.origin = np.transpose(fits)

    def shading(self):
        places, warmths = pixels(self.ui, self.columns, self.rows)
        return self.origin + self.step * places, warmths

    def check_marks(self, xy, kinds, kind_of):
        """Every mark stands on a point of its kind, and every point has a mark close by."""
        places, marked = (xy - self.origin) / self.step, np.zeros(len(xy), dtype=bool)
        for row in self.rows:
            for column in self.columns:
                glyph, pen = self.ui.cells[row][column]
                is_near = np.abs(places - (column, row)).max(axis=1) < 1.1
                if glyph in MARKS:
                    assert kind_of(glyph, pen) in kinds[is_near], (column, row, glyph)
                if glyph in MARKS + "+":
                    marked |= is_near
        assert marked.all()


def check_shading(warmths, values):
    """Values run from -1, which is strong blue, to +1, which is strong amber."""
    is_clear = np.abs(values) > 0.4
    assert is_clear.sum() > 10
    assert (np.sign(warmths[is_clear]) == np.sign(values[is_clear])).all()
    assert np.corrcoef(warmths, values.clip(-1, 1))[0, 1] > 0.9
    assert np.corrcoef(np.abs(warmths), np.abs(values).clip(0, 1))[0, 1] > 0.7


def unit_strength(oracle, xy, column, row):
    values = oracle.values(xy)[column][:, row]
    is_bounded = column > 0 and oracle.settings.activation in ("tanh", "sigmoid")
    return values if is_bounded else values / np.abs(values).max()


def thumbnail(ui, name):
    """The columns and rows of the picture under a unit's name."""
    top, left = next(
        (row + 1, match.start())
        for row, line in enumerate(ui.text.split("\n"))
        if (match := re.search(rf"(?<!\w){name}(?![\w.])", line[: len(line) * 2 // 3]))
    )
    cells, paper = ui.cells, ui.cells[-2][0][1].paper
    right = next(x for x in range(left, len(cells[top])) if cells[top][x][1].paper == paper)
    bottom = next(y for y in range(top, len(cells)) if cells[y][right - 1][1].paper == paper)
    return range(left, right), range(top, bottom)


@pytest.mark.parametrize(
    "flags",
    [
        "moons --activation tanh --loss tanh-squared",
        "circles --activation sigmoid --loss hinge",
        "blobs --activation relu",
        "bumps --activation tanh",
        "moons --activation linear",
    ],
)
def test_weights_and_gradients_are_the_oracles(flags):
    with app(*flags.split(), "--hidden", "3,3", "--paused") as ui:
        ui.press(".", "n")
        oracle, largest = oracle_of(ui), 0
        for key in ["down", "right", "down", "right", "left"]:
            name = re.search(r"(h\d\.\d|out\d?) = ", ui.text)[1]
            layer = int(name[1]) - 1 if name[0] == "h" else 2
            unit = 0 if name == "out" else int(name[-1]) - 1
            shown = re.findall(rf"(?:[xy]|h\d\.\d|bias)[ ━─]+({NUMBER}) +({NUMBER}) *\n", ui.text)
            weights, gradients = np.array(shown, dtype=float).T
            slopes = [oracle.gradient(layer, unit, source) for source in range(len(weights))]
            assert weights == pytest.approx(oracle.layers[layer][unit], abs=6e-5)
            assert gradients == pytest.approx(slopes, abs=6e-5)
            largest = max(largest, *np.abs(slopes))
            ui.press(key)
        assert largest > 0.005


@pytest.mark.parametrize("activation", ["tanh", "relu", "linear"])
def test_thumbnails_show_what_each_unit_computes(activation):
    with app("xor", "--activation", activation, "--paused", size=LARGE) as ui:
        ui.press("n")
        oracle = oracle_of(ui)
        low, high = oracle.rows.min(axis=0), oracle.rows.max(axis=0)
        for name, unit in {"x": (0, 0), "y": (0, 1), "h1": (1, 0), "h2": (1, 1)}.items():
            columns, rows = thumbnail(ui, name)
            places, warmths = pixels(ui, columns, rows)
            cell = MARGIN * ((high - low) / (len(columns), 2 * len(rows))).max()
            xy = (low + high) / 2 + (places - places.mean(axis=0)) * (cell, -2 * cell)
            check_shading(warmths, unit_strength(oracle, xy, *unit))


@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid"])
def test_the_neuron_page_shows_what_the_unit_computes(activation):
    with app("xor", "--activation", activation, "--paused", size=LARGE) as ui:
        ui.press("n", "down", "tab")
        xy, warmths = Plot(ui).shading()
        check_shading(warmths, unit_strength(oracle_of(ui), xy, 1, 1))


def test_a_wire_carries_its_weight_in_blue_when_negative_and_amber_when_positive():
    with app("xor", "--paused", size=LARGE) as ui:
        ui.press("n")
        hidden, output = oracle_of(ui).layers
        for unit in range(4):
            wires = {"x": hidden[unit, 0], "y": hidden[unit, 1], "out": output[0, unit]}
            for name, weight in wires.items():
                columns, rows = thumbnail(ui, name)
                y = rows[len(rows) // 2]
                x = columns.start - 1 if name == "out" else columns.stop
                assert np.sign(warmth(ui.cells[y][x][1].ink)) == np.sign(weight)
                numbers = re.findall(r"[━─] ([-+][\d.]+) [━─]", ui.text.split("\n")[y])
                assert float(numbers[-1 if name == "out" else 0]) == pytest.approx(weight, abs=5e-3)
            ui.press("down")


def test_the_weight_grid_has_a_row_for_each_receiver_and_a_column_for_each_source():
    with app("spirals", "--paused", size=LARGE) as ui:
        ui.press("n", "L", "down", "down")
        left, top = ui.find("weights")
        _, warmths = pixels(ui, range(left, left + 16), range(top + 1, top + 9))
        seen = warmths.reshape(8, 16, 2).transpose(0, 2, 1).reshape(16, 16)
        weights = oracle_of(ui).layers[1][:, :-1]
        is_clear = np.abs(weights) > 0.1 * np.abs(weights).max()
        assert (np.sign(seen) == np.sign(weights))[is_clear].all()
        assert "h2.5 = " in ui.text
        assert ui.find("◀") == (left + 16, top + 3)


def test_the_bars_beside_names_are_the_chosen_neurons_weights():
    with app("moons", "--paused", size=LARGE) as ui:
        ui.press("n", "L")
        chosen = int(re.search(r"out(\d) = ", ui.text)[1]) - 1
        weights = oracle_of(ui).layers[1][chosen, :-1]
        for unit, weight in enumerate(weights, 1):
            columns, rows = thumbnail(ui, f"h{unit}")
            bar = [
                pen
                for glyph, pen in ui.cells[rows[0] - 1][columns.start : columns.stop]
                if glyph in "─━"
            ]
            room = len(columns) - len(f"h{unit}")
            assert len(bar) == round(room * abs(weight) / np.abs(weights).max())
            assert all(np.sign(warmth(pen.ink)) == np.sign(weight) for pen in bar)


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_hidden_space_puts_each_point_where_the_named_units_do(activation):
    with app("xor", "--activation", activation, "--paused", size=LARGE) as ui:
        ui.press("n", "shift+tab")
        oracle = oracle_of(ui)
        for key in ("right", "up", "right"):
            units = [int(n) - 1 for n in re.search(r"across: h(\d).*up: h(\d)", ui.text).groups()]
            places = oracle.values(oracle.rows)[1][:, units]
            Plot(ui).check_marks(places, oracle.labels, lambda glyph, _: MARKS.index(glyph))
            ui.press(key)


@pytest.mark.parametrize("flags", ["xor", "xor --loss hinge", "moons --points 40"])
def test_the_plane_is_shaded_by_the_prediction(flags):
    with app(*flags.split(), "--paused", size=LARGE) as ui:
        xy, warmths = Plot(ui).shading()
        check_shading(warmths, oracle_of(ui).chances(xy) @ (-1, 1))


@pytest.mark.parametrize("flags", ["xor", "blobs --points 40 --test-fraction 0"])
def test_exactly_the_misclassified_points_are_marked_wrong(flags):
    with app(*flags.split(), "--paused", size=LARGE) as ui:
        ui.press(".")
        oracle = oracle_of(ui)
        is_wrong = oracle.predict(oracle.rows) != oracle.labels
        assert 0 < is_wrong.mean() < 1
        Plot(ui).check_marks(
            oracle.rows,
            2 * oracle.labels + is_wrong,
            lambda glyph, pen: 2 * MARKS.index(glyph) + is_marked_wrong(ui, pen),
        )


def test_a_regression_is_shaded_by_its_value_and_no_point_is_wrong():
    with app("bumps", "--speed", "max", "--epochs", 100, size=LARGE) as ui:
        ui.see("done")
        oracle, plot = oracle_of(ui), Plot(ui)
        xy, warmths = plot.shading()
        check_shading(
            warmths,
            np.interp(oracle.predict(xy), (min(oracle.labels), max(oracle.labels)), (-1, 1)),
        )
        pens = [ui.cells[y][x][1] for y in plot.rows for x in plot.columns]
        assert not any(is_marked_wrong(ui, pen) for pen in pens)


def test_the_confusion_matrix_has_true_rows_and_predicted_columns():
    with app("blobs", "--paused") as ui:
        ui.press("i")
        oracle = oracle_of(ui)
        for rows in (oracle.training, ~oracle.training):
            counts = np.zeros((4, 4), dtype=int)
            np.add.at(
                counts, (oracle.labels[rows].astype(int), oracle.predict(oracle.rows[rows])), 1
            )
            shown = re.findall(rf"[{MARKS}] \d((?: +[\d·]+){{4}}) ", ui.text)
            assert [[int(n) for n in row.replace("·", "0").split()] for row in shown] == (
                counts.tolist()
            )
            ui.press("tab")


def test_the_settings_panel_has_these_rows():
    expected = [
        "Network", "layers", "units", "activation", "features", "loss type", "weights",
        "their scale", "seed",
        "Training", "rate", "optimizer", "batch", "schedule", "clip", "decay", "L1", "L2",
        "dropout", "epochs", "shuffle", "engine",
        "Data", "points", "noise", "label noise", "balance", "test share", "data seed",
        "standardize",
        "View", "speed", "shading", "lines",
    ]  # fmt: skip
    with app("moons", "--paused", size=(140, 44)) as ui:
        ui.press("tab")
        left, top = ui.find("Network ─")
        rows = [line[left:].strip() for line in ui.text.split("\n")[top:-2]]
        labels = [row.rsplit(" ", 1)[0] for row in rows if row and "sinx" not in row]
        assert labels == expected
