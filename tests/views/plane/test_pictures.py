"""What the pictures teach, read off the screen and checked against the oracle."""

import re

import numpy as np
import pytest

from tests.support.helpers import app, clusters, write_points
from tests.support.pictures import (
    LARGE,
    MARKS,
    NUMBER,
    Plot,
    check_shading,
    class_of,
    oracle_of,
    warmth,
)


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
            lambda glyph, pen: 2 * class_of(ui, glyph, pen) + (glyph == "✘"),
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
        assert "✘" not in ui.text


def test_the_settings_panel_has_these_rows():
    expected = [
        "Network", "layers", "units", "activation", "features", "loss type", "start with",
        "start size", "seed",
        "Training", "rate", "optimizer", "batch", "schedule", "clip", "decay", "L1", "L2",
        "dropout", "epochs", "shuffle", "engine", "threshold", "metric",
        "Data", "points", "noise", "label noise", "balance", "test share", "data seed",
        "standardize",
        "View", "speed", "shading", "lines",
    ]  # fmt: skip
    with app("moons", "--paused", size=(100, 70)) as ui:
        ui.press("tab")
        left, top = ui.find("Network ─")
        rows = [line[left:].strip() for line in ui.text.split("\n")[top:-2]]
        labels = [row.rsplit(" ", 1)[0] for row in rows if row and "sinx" not in row]
        assert labels == expected


def write_mass_and_age(label):
    """Mass runs from 1,000 to 2,000 and age from 0 to 10, so that neither passes for the other."""
    mass, age = np.random.default_rng(0).uniform((1000, 0), (2000, 10), (60, 2)).T
    rows = zip(mass.tolist(), age.tolist(), label(mass, age).tolist(), strict=True)
    return write_points("pets.csv", rows, "mass,age,price"), "--x", "mass", "--y", "age"


def test_each_axis_bears_the_name_of_the_column_that_its_numbers_come_from():
    with app(*write_mass_and_age(lambda mass, age: mass * age), "--paused") as ui:
        spots, _ = Plot(ui).shading()
        assert spots.mean(axis=0) == pytest.approx([1500, 5], rel=0.1)
        assert re.search(r"↑ age +mass →", ui.text)
        ui.press("right")
        cursor = re.search(rf"cursor ({NUMBER}), ({NUMBER})", ui.text).groups()
        assert np.array(cursor, float) == pytest.approx([1500, 5], rel=0.1)


def test_the_ends_of_a_regressions_legend_have_the_colours_of_their_values():
    with app(*write_mass_and_age(lambda mass, age: 100 + 10 * age), "--epochs", 50) as ui:
        ui.see("done")
        spots, warmths = Plot(ui).shading()
        row, line = next((y, t) for y, t in enumerate(ui.text.split("\n")) if "T test" in t)
        ends = list(re.finditer(NUMBER, line[: line.index("T test")]))[::2]
        swatches = ui.cells[row][ends[0].end() + 1 : ends[1].start() - 1]
        for end, (_, pen) in zip(ends, (swatches[0], swatches[-1]), strict=True):
            nearest = np.abs(100 + 10 * spots[:, 1] - float(end[0])).argmin()
            assert np.sign(warmth(pen.paper)) == np.sign(warmths[nearest]) != 0


def test_the_legend_gives_each_class_the_mark_of_its_points():
    with app(
        write_points("pets.csv", clusters(["cat", "ant", "bee"])), "--paused", size=LARGE
    ) as ui:
        named = dict(re.findall(rf"([{MARKS}])  (cat|ant|bee)", ui.text))
        data = ui.run.data.take(ui.run.data.training_rows)
        names = np.select([data.rows[:, 0] < 2, data.rows[:, 0] < 5], ["cat", "ant"], "bee")
        Plot(ui).check_marks(data.rows, names, lambda *cell: named[MARKS[class_of(ui, *cell)]])


def test_training_and_test_numbers_and_curves_are_under_their_own_names():
    with app("overfit", "--speed", "max", size=LARGE) as ui:
        ui.see("done")
        now = ui.run.metrics
        assert now.loss < now.test_loss / 5
        shown = re.search(rf" loss ({NUMBER}) +test ({NUMBER})", ui.text).groups()
        assert np.array(shown, float) == pytest.approx([now.loss, now.test_loss], abs=1e-4)
        ui.press("C")
        heights = {}
        for name in ("train", "test"):
            x, row = ui.find(f" {name} ")
            ink = ui.cells[row][x + 1][1].ink
            cells = [(x, y) for y in range(2, 36) for x in range(90, 120)]
            inks = {pen.ink for pen in ui.theme.fill} if name == "train" else {ink}
            drawn = [(x, -y) for x, y in cells if ui.cells[y][x][0] != " "]
            heights[name] = -max((x, y) for x, y in drawn if ui.cells[-y][x][1].ink in inks)[1]
            assert abs(heights[name] - row) <= 1
        assert heights["test"] < heights["train"]  # rows count downwards
