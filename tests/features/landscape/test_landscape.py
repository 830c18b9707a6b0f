"""The loss landscape: its path, its slice, its heights, and the view."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import app, board, load, save, trained
from tests.support.oracle import Oracle
from tests.support.pictures import LARGE, Plot
from tui_nn.draw.colours import Depth
from tui_nn.draw.theme import Theme
from tui_nn.features.landscape.map import Track, draw_tracks, paint_contours
from tui_nn.features.landscape.slices import (
    MapWindow,
    find_parameter,
    fit_slice,
    loss_grid,
    settled,
)
from tui_nn.runs import history
from tui_nn.runs.jobs import train
from tui_nn.runs.neurons import parameter_name
from tui_nn.training.model import Model
from tui_nn.training.state import Position

BOWL = {"hidden": (), "standardize": False, "epochs": 60, "seed": 19}


def path_of(run):
    return np.array([waypoint.parameters for waypoint in run.trail.waypoints])


def slice_of(run, axes=None):
    return fit_slice(run.model, [settled(run.trail)], axes)


def true_loss(run, parameters):
    return Oracle(Model(run.settings, run.data, parameters)).loss()


def test_the_trail_has_each_early_step_however_the_work_is_cut_up():
    whole, pieces = board("xor", epoch=40).run, board("xor").run
    for step in range(1, 65):
        pieces.go_to(Position(*divmod(step, 20)))
        assert np.array_equal(path_of(whole)[step], pieces.state.parameters)
    for epoch in (7, 2, 23, 40):
        pieces.go_to(Position(epoch))
    assert np.array_equal(path_of(whole), path_of(pieces))
    assert len(path_of(whole)) < 200


def test_the_trail_is_bounded(monkeypatch):
    monkeypatch.setattr(history, "MOST_WAYPOINTS", 30)
    run = board("xor", epoch=40).run
    assert len(run.trail.waypoints) <= 30 and np.array_equal(path_of(run)[0], run.start)


def test_a_change_cuts_the_trail_and_a_reopened_run_retraces_it():
    b = board("xor", epoch=30)
    b.run.go_to(Position(10, 3))
    b.set_weights(np.array([0]), np.array([2.0]))
    assert b.run.trail.waypoints[-1][::3] == (Position(10, 3), True)
    b.run.go_to(Position(15))
    b.configure({"batch": 3})
    b.run.go_to(Position(50))
    save(b, "run.json")
    run = load("run.json").run
    run.measure_here()
    while job := run.plan_retracing():
        run.absorb(job, [train(job.data, job.segments[0])])
    assert run.epoch == 50 and np.array_equal(path_of(run), path_of(b.run))


@pytest.mark.parametrize("name", ["xor", "blobs", "plane"])
@pytest.mark.parametrize("axes", [None, (0, 5)])
def test_every_height_is_the_loss_there(name, axes):
    run = board(name, epoch=20).run
    window = MapWindow(slice_of(run, axes), 9, 8)
    for (y, x), loss in np.ndenumerate(loss_grid(run.model, window).losses):
        pixel = np.array([x + 0.5, y + 0.5])
        assert loss == pytest.approx(true_loss(run, window.parameters_at(pixel)), rel=1e-9)
        assert window.pixels_of(window.parameters_at(pixel)) == pytest.approx(pixel)


def test_a_coarse_map_is_near_the_true_one():
    run = board("moons", epoch=20, hidden=(64, 64, 64)).run
    window = MapWindow(slice_of(run), 46, 38)
    result = loss_grid(run.model, window)
    assert result.is_coarse and result.point_count < 400
    for x, y in [(3, 30), (12, 10), (10, 20)]:
        expected = true_loss(run, window.parameters_at(np.array([x + 0.5, y + 0.5])))
        assert result.losses[y, x] == pytest.approx(expected, rel=0.35)


def test_the_share_is_that_of_the_first_two_principal_components():
    run = trained("moons")
    path = path_of(run)
    variances = np.linalg.svd(path - path.mean(axis=0), compute_uv=False) ** 2
    best = variances[:2].sum() / variances.sum()
    assert fit_slice(run.model, [run.trail.waypoints], None).share_of(path) == pytest.approx(best)
    assert best - 0.02 < slice_of(run).share_of(path) <= best
    share = path[:, [3, 7]].var(axis=0).sum() / path.var(axis=0).sum()
    assert slice_of(run, (3, 7)).share_of(path) == pytest.approx(share)


@pytest.mark.parametrize("name", ["moons", "circles", "spirals", "xor"])
def test_the_map_neither_flips_nor_jumps_nor_loses_the_path(name):
    run, windows = board(name, epoch=3).run, {}
    for epoch in range(4, 300):
        run.go_to(Position(epoch))
        if (length := len(settled(run.trail))) not in windows:
            windows[length] = MapWindow(slice_of(run), 46, 38), path_of(run)
        x, y = windows[length][0].pixels_of(run.state.parameters)
        assert 0 < x < 46 and 0 < y < 38
    assert len(windows) < 30
    for (old, path), (new, _) in pairwise(windows.values()):
        assert (np.diag(old.slice.directions @ new.slice.directions.T) > 0).all()
        assert np.abs(old.pixels_of(path) - new.pixels_of(path)).max() < 46 / 6


def test_the_loss_under_the_path_is_near_the_runs_own():
    run = trained("moons")
    plane, path = slice_of(run), path_of(run)
    under = plane.parameters_at(plane.places_of(path))
    mapped, true = (np.array([true_loss(run, p) for p in points]) for points in (under, path))
    assert np.median(np.abs(mapped / true - 1)) < 0.05


def test_the_bowl_shows_creep_zigzag_and_overshoot():
    def offsets(optimizer, lr):
        run = trained("wave", **BOWL, optimizer=optimizer, lr=lr)
        window = MapWindow(slice_of(run, (0, 1)), 46, 38)
        heights = loss_grid(run.model, window).losses
        assert heights[18:20, 22:24].min() == heights.min()
        return (window.pixels_of(path_of(run)) - (23, 19)).T

    across, _ = offsets("sgd", 0.01)
    assert (np.diff(across) > 0).all() and across[-1] < -10
    _, down = offsets("sgd", 0.9)
    assert (down[:5] * down[1:6] < -3).all()
    across, _ = offsets("momentum", 0.05)
    assert across[0] < -15 and across.max() > 5 and abs(across[-1]) < 1
    run = trained("wave", **BOWL, optimizer="sgd", lr=1.05)
    assert (np.diff([row.loss for row in run.history.rows[3:]]) > 0).all()


def test_the_bands_and_the_path_are_where_the_numbers_say():
    theme, losses = Theme(), np.repeat(np.geomspace(0.01, 1, 16)[None], 8, axis=0)
    rows, key = paint_contours(losses, theme, is_grey=False)
    swatches = [pen.paper for _, pen in key[1:-1]]
    assert [pen.paper for _, pen in rows[0]] == [colour for colour in swatches for _ in "ab"]
    assert (key[0][0], key[-1][0]) == ("loss 0.01 ", " 1, log scale")
    track = Track(np.array([[1.5, 1], [8.5, 1], [8.5, 7]]), np.zeros(3, dtype=bool), "●")
    drawn = draw_tracks(rows, [track], theme)
    assert [drawn[y][x][0] for x, y in [(1, 0), (8, 0), (8, 3), (3, 3)]] == list("○•● ")
    plain = draw_tracks(*paint_contours(losses, Theme(Depth.NONE), False)[:1], [track], theme)
    assert {"a", "f", "."} <= {glyph for row in plain for glyph, _ in row}


def test_every_parameter_is_found_by_its_name():
    model = board("blobs", hidden=(3, 2)).run.model
    names = [parameter_name(model, index) for index in range(len(model.parameters))]
    assert names[1:3] == ["y to h1.1", "bias of h1.1"]
    assert [find_parameter(model, name) for name in names] == list(range(len(names)))


@pytest.mark.parametrize("grouping", ["press", "burst"])
def test_the_cursor_only_looks_and_enter_goes_to_the_loss_that_it_showed(grouping):
    with app("moons", "--paused") as ui:
        ui.press(">", "M", "H", "up")
        shown, before = float(ui.see(r"At the cursor ─+ loss (\S+)")[1]), ui.run.state.parameters
        assert ui.board.is_disposable
        getattr(ui, grouping)("M", "M", "H", "up", "enter", "space")
        assert true_loss(ui.run, ui.run.changes[-1].jump) == pytest.approx(shown, abs=1e-4)
        ui.press(">", "u")
        assert np.array_equal(ui.run.state.parameters, before)
        assert (ui.run.furthest is ui.run.state, ui.board.is_disposable) == (True, True)


def test_undoing_a_jump_from_a_paused_run_pauses_it_again():
    with app("moons", "--paused") as ui:
        ui.press(">", "M", "H", "enter")
        assert not ui.run.paused
        ui.press("u")
        assert ui.run.paused


def test_two_parameters_can_be_chosen():
    with app("xor", "--paused") as ui:
        ui.press(">", "M", "P", "down", "enter")
        ui.type("bias of out")
        ui.press("enter")
        ui.see("Across: x to h1. Up: bias of out. A slice: 15 more")


def test_a_reopened_run_shows_the_same_map():
    with app("xor", "--paused") as ui:
        ui.press(">", ">", "M")
        save(ui.board, "run.json")
        expected = [row[:48] for row in ui.cells[1:22]]
    with app("run.json", "--paused", files=True) as ui:
        ui.press("M")
        ui.wait_until(lambda: [row[:48] for row in ui.cells[1:22]] == expected, seconds=10)


@pytest.mark.parametrize("key", ["M", "escape"])
def test_a_race_goes_on_under_the_map(key):
    with app("race", "xor", "--lane", "--hidden 3", "--lane", "--lr 1", "--lane", "--lr 0.1") as ui:
        race = ui.bench.session.front
        ui.press("M")
        ui.see(r"of the paths[\s\S]*1 hidden 3 +other network")
        ui.press(key)
        assert ui.bench.session.front is race and ui.context.view.name == "race"


@pytest.mark.parametrize("flags", ["xor", "wave --hidden none --optimizer sgd --lr 50"])
def test_the_map_outlasts_divergence_and_an_empty_board(flags):
    with app(*flags.split()) as ui:
        ui.press("M")
        ui.advance(2)
        ui.see("log scale")
        ui.press("M", "X", "M", "left", "enter")
        ui.see("There are no points")


def test_a_lesson_maps_a_race_on_two_parameters(tui_nn):
    text = 'title = "T"\n[[step]]\ntext = "Look."\ndata = "xor"\nview = "landscape"\n'
    text += 'lanes = [{ lr = 0.1 }, { lr = 1 }]\naxes = ["x to h1", "y to h1"]\n'
    Path("map.toml").write_text(text)
    with app("lesson", "map.toml") as ui:
        ui.see(r"2 rate 1[\s\S]*Across: x to h1. Up: y to h1.")
    Path("map.toml").write_text(text.replace("y to h1", "y to h9"))
    assert 'step 1: There is no parameter "y to h9"' in tui_nn("lesson", "map.toml")[2]


def test_a_map_that_holds_little_of_the_paths_says_that_it_misleads():
    lanes = [word for seed in range(4) for word in ("--lane", f"--seed {seed}")]
    with app("race", "moons", *lanes, "--epochs", 60, "--speed", 500) as ui:
        ui.see("done")
        ui.press("M")
        assert int(ui.see(r"with (\d+)% of the paths")[1]) < 90
        assert "the ground under it is not its loss" in ui.text


def test_the_ends_of_the_key_have_the_colours_of_their_losses():
    with app("xor", "--epochs", 30, "--speed", "max") as ui:
        ui.see("done")
        ui.press("M")
        ends = ui.see(r"loss (\S+) ( +) (\S+), log scale")
        x, y = ui.find(ends[0])
        start = x + ends.start(2) - ends.start()
        key = [pen.paper for _, pen in ui.cells[y][start : start + len(ends[2])]]
        heights = np.geomspace(float(ends[1]), float(ends[3]), len(key))
        for x, y in [(7, 3), (20, 10), (40, 18), (25, 5), (10, 15)]:
            colour = ui.cells[y][x][1].ink
            ui.click(x, y)
            loss = float(ui.see(r"At the cursor.* loss (\S+)")[1])
            if colour in key:
                assert heights[key.index(colour)] == pytest.approx(loss, rel=0.5)


def test_the_ticks_give_the_two_parameters_under_the_cursor():
    with app("wave", "--hidden", "none", "--epochs", 50, "--speed", "max", size=LARGE) as ui:
        ui.see("done")
        ui.press("M")
        plot = Plot(ui, top=2)
        for place in [(12, 5), (60, 30)]:
            ui.click(*place)
            ui.press("enter")
            jump = ui.run.changes[-1].jump
            assert (np.abs((jump - plot.origin) / plot.step - place) < 1).all()
