"""The column picker, the switch between classes and values, and the choice of a penalty."""

import runpy
import threading
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import ROOT, app, board, clusters, load, save, write_points
from tests.support.voyage import voyage
from tui_nn import api
from tui_nn.app.commands import files as opening
from tui_nn.draw.viewport import Camera
from tui_nn.tables.layout import workbooks
from tui_nn.training import penalties

AWKWARD = ROOT / "tests/samples/awkward"
NOISY = ROOT / "tests/samples/tables/noisy-plane-overfits.csv"


@pytest.fixture
def wide():
    """Only `width` and `mass` together tell the kinds apart."""
    random = np.random.default_rng(0)
    rows = [
        (length, width, depth, mass, "ab"[width * mass > 0], f"note {n}")
        for n, (length, width, depth, mass) in enumerate(random.normal(size=(120, 4)).tolist())
    ]
    return write_points("wide.csv", rows, "length,width,depth,mass,kind,remark")


@pytest.fixture
def ratings():
    xy = np.random.default_rng(0).normal(size=(60, 2)).tolist()
    return write_points("ratings.csv", [(x, y, 10 * (1 + (x > 0) + (y > 0))) for x, y in xy])


@pytest.fixture
def unclear():
    """The last column is noise, and `sort` is what the others tell."""
    numbers = np.random.default_rng(0).normal(size=(120, 4)).round(3).tolist()
    rows = [
        ("ab"[u + v > 0], u, v, "pqr"[n % 3], w, f"note {n}", z)
        for n, (u, v, w, z) in enumerate(numbers)
    ]
    return write_points("unclear.csv", rows, "sort,u,v,site,w,remark,zed")


def test_the_picker_asks_for_the_label_over_the_users_own_table(unclear):
    with app(unclear, files=True) as ui:
        assert "xor" not in ui.text
        ui.see(r"→  sort +categories label +0  a, b .*\n.*\[✓\] u +numbers +input +0  0.126, ")
        ui.see(r"\[ \] remark +text +unused +0  note 0, .* free text")
        ui.see(r"Predict sort \(2 classes\) from 5 columns")
        ui.press("down")
        ui.see(r"Predict u \(values\) from 5 columns")
        ui.press("up", "enter")
        assert (ui.run.data.inputs.names, ui.run.data.label) == (
            ("u", "v", "site", "w", "zed"),
            "sort",
        )


def test_the_picker_has_a_tick_for_each_column(unclear):
    with app(unclear, files=True) as ui:
        ui.press("tab", "w", "space", "z", "space", "enter")
        assert ui.run.data.inputs.names == ("u", "v", "site")
        assert "--label sort --ignore w,zed" in ui.board.source.command_line(ui.run.settings)
        ui.command("other columns")
        ui.see(r"\[ \] w .* ignored")
        ui.press("tab", "z", "space", "enter")
        assert ui.run.data.inputs.names == ("u", "v", "site", "zed")


def test_the_picker_makes_categories_of_codes_in_place():
    with app(AWKWARD / "integer-codes.csv", "--l2", "0", files=True) as ui:
        ui.command("other columns")
        ui.see(r"reason +numbers +input")
        ui.press("shift+tab", "r", "space")
        ui.see(r"reason +categories input .* as asked")
        ui.press("enter")
        assert ui.run.data.inputs.columns[3].words[:3] == ("0", "1", "2")
        assert "--categories reason" in ui.board.source.command_line(ui.run.settings)


def test_the_opening_notice_is_three_whole_lines():
    voyage().to_csv("voyage.csv", index=False)
    with app("voyage.csv", "--speed", "1", files=True) as ui:
        lines = ui.context.prompts.notice.split("\n")
        assert len(lines) <= 3 and all(line in ui.text for line in lines)
        assert "tui-nn columns" in lines[-1]


def test_it_can_be_reopened_on_two_named_columns(wide):
    with app(wide, "--x", "length", "--y", "depth", files=True) as ui:
        ui.command("other columns")
        ui.see(r"\[✓\] length[\s\S]*\[ \] width[\s\S]*\[✓\] depth")
        ui.press("tab", "d", "space", "enter")
        assert ui.run.data.inputs.names == ("length",)


@pytest.mark.parametrize("seed", range(3))
def test_any_keys_leave_the_picker_with_a_choice_that_opens(unclear, seed):
    keys = ["up", "down", "tab", "left", "pagedown", "space", "s", "z"]
    with app(unclear, "--l2", "0", files=True) as ui:
        ui.burst(*np.random.default_rng(seed).choice(keys, 40).tolist())
        ui.press("enter")
        assert ui.run.data.name == "unclear.csv"


def test_a_projection_takes_the_original_columns_everywhere(wide):
    run = api.train(wide, label="length", project="pca", epochs=20)
    row = [0.3, -1.2, 0.8]
    run.save("run.json")
    run.export("out.py")
    (expected,) = run.predict([row])
    assert api.load("run.json").predict([row]) == [expected]
    assert runpy.run_path("out.py")["predict"](*row) == pytest.approx(expected)


def test_an_input_of_two_words_takes_either_the_words_or_their_numbers():
    path = ROOT / "tests/samples/tables/yes-no-input.csv"
    run = api.train(path, x="age", y="member", label="spend", epochs=20)
    run.export("out.py")
    expected = run.predict([(30, 0), (30, 1)])
    assert run.predict([(30, "no"), (30, "yes")]) == expected
    assert runpy.run_path("out.py")["predict"](30, "yes") == pytest.approx(expected[1])


def test_a_numeric_label_switches_between_classes_and_values_with_its_edits(ratings):
    with app(ratings, "--paused", files=True) as ui:
        assert ui.run.data.classes == ("10", "20", "30")
        ui.press("H", "K", "K", "K", "enter")
        count = len(ui.run.data)
        ui.command("classes and values")
        assert (set(ui.run.data.labels), len(ui.run.data)) == ({10, 20, 30}, count)
        assert ui.run.settings.loss == "squared" and ui.board.has_drawn_points
        ui.command("classes and values")
        assert (ui.run.data.classes, len(ui.run.data)) == (("10", "20", "30"), count)


def test_the_picker_switches_it_too(ratings):
    with app(ratings, files=True) as ui:
        ui.command("other columns")
        ui.press("shift+tab", "space", "enter")
        assert ui.run.data.is_regression


def test_names_do_not_become_values(wide):
    with app(wide, "--x", "width", "--y", "mass", files=True) as ui:
        ui.command("classes and values")
        assert "kind holds names" in ui.text


def test_the_penalty_is_announced_and_stored_and_flags_override_it(tui_nn):
    b = board(NOISY)
    assert f"chose L2 {b.run.settings.l2:g}" in tui_nn("train", NOISY)[2]
    save(b, "run.json")
    again = load("run.json")
    assert again.run.chooses_penalty and again.run.settings.l2 == b.run.settings.l2 > 0.005
    assert "chose" not in tui_nn("train", NOISY, "--l2", "0.5")[2]
    assert board(NOISY, l2=0.5).run.settings.l2 == 0.5


@pytest.mark.parametrize("typed", [None, "0.25"])
def test_keys_work_while_the_penalty_is_chosen(monkeypatch, typed):
    may_finish = threading.Event()
    monkeypatch.setattr(penalties, "_best_pair", lambda *_: may_finish.wait(60) and (0.125, 0.0))
    Path("noisy.csv").write_bytes(NOISY.read_bytes())
    with app(files=True) as ui:
        ui.context.background._is_inline = False
        ui.press("o")
        ui.type("noisy.csv")
        ui.press("enter")
        ui.wait_until(lambda: ui.run.data.name == "noisy.csv")
        ui.press("w")
        ui.advance(2)
        assert ui.run.epoch == 0 and ui.context.plane.style.lines == "boundary"
        if typed:
            ui.set("L2", *typed, "enter")
        may_finish.set()
        ui.wait_until(lambda: ui.run.epoch > 5)
        assert [change.settings.l2 for change in ui.run.changes] == [float(typed or 0.125)]


def test_a_lone_x_is_offered_as_the_one_input(tui_nn, wide):
    assert "--y none for one input" in tui_nn("train", wide, "--x", "mass", "--label", "kind")[2]


def test_columns_of_different_quantities_each_fill_their_axis(wide):
    assert not Camera.on(api.train(wide, x="width", y="mass", epochs=0)._saved.run.data).is_round
    assert Camera.on(board("moons").run.data).is_round


@pytest.mark.parametrize("flags", [["--paused"], []])
def test_paused_holds_for_the_columns_that_are_picked(unclear, flags):
    with app(unclear, *flags, files=True) as ui:
        ui.press("enter")
        assert ui.run.data.label == "sort"
        assert ui.run.paused == bool(flags)


def test_keys_work_while_a_workbook_is_looked_through(monkeypatch):
    may_finish, run_reader = threading.Event(), workbooks._run_reader
    monkeypatch.setattr(workbooks, "_run_reader", lambda *a: may_finish.wait(60) and run_reader(*a))
    Path("book.xlsx").write_bytes((ROOT / "tests/samples/tables/merged-labels.xlsx").read_bytes())
    with app("--paused", files=True) as ui:
        ui.context.background._is_inline = False
        ui.press("o")
        ui.type("book.xlsx")
        assert "60 points" not in ui.text and "›book.xlsx" in ui.text
        may_finish.set()
        ui.wait_until(lambda: "60 points" in ui.text)


def test_a_lack_of_memory_is_a_notice_and_keys_that_waited_still_act(monkeypatch):
    def too_large(name, changes, open_run=opening.open_run):
        if name.endswith("big.csv"):
            raise MemoryError
        return open_run(name, changes)

    write_points("big.csv", clusters("ab"))
    with app("--paused", files=True) as ui:
        ui.press("o", *"big.csv")
        monkeypatch.setattr(opening, "open_run", too_large)
        ui.press("enter")
        ui.see("not enough memory")
        ui.press("o", *"big.cs")
        ui.burst("enter", "2")
        ui.see("moons")


@pytest.mark.parametrize(("data", "seconds"), [(NOISY, 3), ("moons", 10)])
def test_the_automatic_pace_is_brisker_on_a_table_than_on_a_preset(data, seconds):
    with app(data, "--l2", "0.01") as ui:
        ui.advance(0.7 * seconds)
        assert 0 < ui.run.epoch < ui.run.goal
        ui.advance(0.5 * seconds)
        assert ui.run.epoch == ui.run.goal
