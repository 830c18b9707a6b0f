"""The main screen, driven by keys and clicks."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

from tests.support.boards import weights
from tests.support.helpers import (
    ENGINES,
    HOSTILE_NAMES,
    app,
    clusters,
    load,
    trained,
    write_points,
)
from tui_nn.app.state_folder import Preferences
from tui_nn.settings.sources import PRESETS

TOP_OF_SPARKLINE = r"Loss, epochs.*\n.{49} *([\de.]+)"
WORDS = (
    r"moons  . training  epoch 0/500  400 points",
    r"loss \d\.\d{4}",
    r"accuracy \d+/400",
)


@pytest.mark.parametrize(
    "size", [(80, 24), (81, 25), (100, 30), (120, 40), (140, 24), (140, 40), (300, 90)]
)
def test_the_promised_words_show_at_every_size(size):
    with app("moons", size=size) as ui:
        assert [words for words in WORDS if not re.search(words, ui.text)] == []
        ui.press("e", "right")
        assert re.search(r"engine scalar[\s\S]*cursor -?\d\.\d\d, -?\d\.\d\d", ui.text)


def test_the_first_screen_has_one_sentence_and_six_keys_until_the_user_acts():
    with app(files=True) as ui:
        ui.advance(12)
        *_, sentence, keys = ui.text.split("\n")
        assert sentence.strip().startswith("The colours are the network's guesses")
        assert sentence.strip().endswith(".") and len(re.split("  ", keys.strip())) == 7
        assert not re.search("engine|speed|/epoch|cursor|optimizer", ui.text)
        ui.press("space")
        assert "guesses" not in ui.text and "e engine" in ui.text and "n network" in ui.text
        ui.press(*"e" * len(ENGINES))
        assert "engine numpy" in ui.text


def test_the_header_counts_the_points_that_are_shown():
    with app("overfit", "--paused") as ui:
        assert "  150 of 1150 points" in ui.text
        ui.press("T")
        assert "  1150 points" in ui.text


def test_help_opens_on_one_page_for_a_beginner():
    with app("--paused") as ui:
        ui.press("?")
        assert all(words in ui.text for words in ("What you see", "enter adds a point", "Quit"))
        assert "Reseed" not in ui.text


def test_a_small_terminal_is_told_what_is_needed():
    with app() as ui:
        ui.resize(60, 20)
        assert "needs 80x24, and has 60x20" in ui.text
        ui.press("X", "d")
        ui.resize(1, 1)
        ui.resize(80, 23)  # tmux's status bar
        assert "epoch 0/150  20 points" in ui.text


def test_xor_trains_in_about_ten_seconds_then_on_request_trains_on():
    with app() as ui:
        ui.advance(1.5)
        assert 0.7 <= ui.run.metrics.score < 1  # the boundary is bending
        ui.advance(9)
        assert "done  epoch 150/150" in ui.text
        ui.press("space")
        ui.see("done  epoch 300/300")


def test_pause_step_speed_restart_and_reseed():
    with app("--paused") as ui:
        ui.press(".", ".", ".", ",")
        assert "paused  epoch 2/150" in ui.text
        ui.press("-", "-", "-", "+", "space")
        ui.advance(2)
        assert "speed 2 epochs/s" in ui.text
        assert ui.run.epoch == 6
        ui.press("r")
        assert "loss 1.0809" in ui.text
        ui.press("R")
        assert "epoch 0/150" in ui.text
        assert "loss 1.0809" not in ui.text


def test_each_dataset_keeps_its_edits_and_progress():
    with app("--speed", 10) as ui:
        ui.press("enter")
        ui.advance(1)
        ui.press("space", "d")
        ui.see("moons .* epoch 20/500  400 points")
        ui.press("d")
        assert "xor  ‖ paused  epoch 10/150  21 points" in ui.text
        ui.press("2")
        assert "epoch 20/500" in ui.text


def test_swapping_the_engine_leaves_the_curve_alone():
    with app("--speed", 50, files=True) as ui:
        ui.advance(1)
        ui.press("e")
        ui.see(r"done[\s\S]*engine scalar[\s\S]* [\d.]+ .s/epoch")
        losses = [row.loss for row in ui.run.history.rows]
        assert losses == pytest.approx([row.loss for row in trained("xor").history.rows], rel=1e-9)


def test_divergence_says_why_and_the_way_out_works():
    with app("moons", "--optimizer", "sgd", "--lr", 100) as ui:
        ui.see(r"diverged[\s\S]*exploded[\s\S]*lower")
        ui.press("<")
        ui.set("rate", "1", "enter")
        ui.press("space")
        ui.see(r"done[\s\S]*accuracy 400/400")


def test_zoom_and_pan():
    with app("--paused") as ui:
        editor = ui.editor
        whole = editor.camera.viewport(*ui.plane_size)
        ui.press("z", "z")
        assert editor.camera.viewport(*ui.plane_size).cell_width == pytest.approx(
            whole.cell_width / 2
        )
        left = editor.camera.viewport(*ui.plane_size).left
        ui.press(*"LLLLLL")
        assert editor.camera.viewport(*ui.plane_size).left > left
        ui.press("0")
        assert editor.camera.viewport(*ui.plane_size) == whole


def test_every_row_of_the_settings_panel_changes_its_setting():
    with app("circles", "--paused") as ui:
        for row in ui.setting_rows:
            ui.set(row.label, *{"features": ["enter"], "batch": ["left"]}.get(row.label, ["right"]))
            after = {r.label: r.value for r in ui.setting_rows}
            assert after[row.label] != row.value
            if row.label == "optimizer":  # the decay row is AdamW's
                ui.set(row.label, "left")


def test_a_bad_typed_value_is_explained_and_changes_nothing():
    with app("--paused") as ui:
        ui.set("rate", "enter", "-", "1", "enter")
        assert "The rate must be a number above 0" in ui.text
        ui.press("escape")
        assert ui.run.settings.lr == 0.1


def test_a_test_split_shows_both_scores_and_its_points_on_request():
    with app("penguins", "--speed", "max") as ui:
        assert re.search(r"loss \S+ +test \S+[\s\S]*accuracy \d+/240.* test \d+%", ui.text)
        assert "□" not in ui.text
        ui.press("T")
        assert "□" in ui.text
        ui.press("i", "T")
        counts = [
            re.search(rf"{name} +(.*)", ui.text)[1].replace("·", "0").split()[:3]
            for name in ui.run.data.classes
        ]
        assert np.array(counts, int).sum(axis=1).tolist() == [45, 20, 37]
        assert np.trace(np.array(counts, int)) == round(102 * ui.run.metrics.test_score)


def test_the_picker_previews_and_opens_presets_and_files():
    write_points("mine.csv", clusters("abc"), "wide,tall,kind")
    with app("--paused", files=True) as ui:
        ui.press("o")
        ui.type("checker")
        assert "Sixteen squares" in ui.text
        ui.press("enter", "o")
        ui.type("mine")
        ui.press("enter")
        assert re.search(r"mine.csv .* 36 points[\s\S]*wide", ui.text)
        ui.press("d")
        assert "checkerboard" in ui.text


def test_saving_asks_before_replacing_a_file_that_it_did_not_open():
    Path("xor.json").write_text("precious")
    with app("--paused", files=True) as ui:
        ui.press("s", "enter")
        assert "xor.json already exists" in ui.text
        ui.press("enter")
        assert Path("xor.json").read_text() == "precious"
        ui.press("s", "enter", "down", "enter", ".", "s", "enter")
        assert "Saved xor.json" in ui.text
    assert load(Path("xor.json")).run.epoch == 1


def test_saving_asks_again_if_another_program_has_written_the_file():
    with app("--paused", files=True) as ui:
        ui.press("s", "enter")
        os.utime("xor.json", (0, 0))
        ui.press("s", "enter")
        assert "xor.json already exists" in ui.text


def test_the_picker_walks_into_folders():
    Path("class/week 1").mkdir(parents=True)
    write_points("class/week 1/points.tr", clusters("ab"))
    with app("--paused", files=True) as ui:
        ui.press("o", *"class/", "enter", "enter")
        assert re.search("points.tr .* 24 points", ui.text)


def test_the_app_will_not_export_over_the_data_file():
    with app(write_points("mine.csv", clusters("ab")), files=True) as ui:
        ui.command("export")
        ui.type("mine.csv")
        ui.press("enter")
        assert "is your data file" in ui.text


def test_names_stay_text_on_every_screen():
    with app(
        write_points("[b]\x1b[2J.csv", clusters(HOSTILE_NAMES)), size=(120, 40), files=True
    ) as ui:
        assert "[b]\\x1b[2J.csv" in ui.text
        ui.press("i")
        assert all(name in ui.text for name in ("[red]", "=1+1", "</svg>", "\\x1b]0;owned"))
        for keys in (["o", "["], ["s"], ["v"]):
            ui.press(*keys)
            assert ui.text.count("[b]\\x1b[2J") >= 2
            ui.press("escape")


def test_the_command_line_is_shown_and_copied():
    with app("moons", "--paused") as ui:
        ui.set("rate", "right")
        ui.command("command line")
        assert ui.textual.clipboard == "tui-nn moons --lr 0.03"
        assert ui.textual.clipboard in ui.text


def test_the_theme_is_remembered(tmp_path):
    with app(preferences=Preferences(tmp_path / "p.json")) as ui:
        ui.command("theme")
        ui.type("textual-light")
        ui.press("enter")
    with app(preferences=Preferences(tmp_path / "p.json")) as ui:
        assert not ui.theme.is_dark


def test_keys_that_a_split_arrow_could_leave_do_nothing():
    with app() as ui:
        assert not set("[OABD") & {key for declared in ui.declarations for key in declared.keys}


def test_the_help_lists_every_key():
    with app(size=(100, 150)) as ui:
        ui.press("?", "down")
        for command in (command for command in ui.declarations if command.keys):
            assert command.title in ui.text


def test_a_palette_entry_that_has_gone_stale_does_nothing():
    with app("race", "xor") as ui:
        ui.press("ctrl+p", *"again")
        ui.bench.session.show_preset("moons")  # as when a file that was being read arrives
        ui.advance(0.25)
        ui.press("enter")
        assert "400 points" in ui.text


def test_every_presets_summary_fits_the_picker():
    with app("--paused") as ui:
        ui.press("o")
        for preset in PRESETS.values():
            assert preset.summary in ui.text
            ui.press("down")


def test_an_exploded_old_curve_does_not_flatten_the_new_one():
    with app("moons", "--optimizer", "sgd", "--lr", 100, "--speed", "max") as ui:
        assert float(ui.see(TOP_OF_SPARKLINE)[1]) >= 1e4
        ui.press("<")
        ui.set("rate", "1", "enter")
        ui.press("space")
        assert float(ui.see(TOP_OF_SPARKLINE)[1]) < 15


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (["ctrl+a", *"my-"], "my-xor.json"),
        (["ctrl+a", "ctrl+e", "2"], "xor.json2"),
        (["home", "right", "ctrl+k"], "x"),
        (["home", "ctrl+right", "ctrl+u"], "json"),
        (["home", "ctrl+d", "shift+right", "ctrl+x", "end", "ctrl+v"], "r.jsono"),
    ],
)
def test_a_text_field_has_textuals_editing_keys(keys, text):
    with app() as ui:
        ui.press("s", *keys)
        assert re.search(rf"│  {re.escape(text)} +│", ui.text)


def test_the_palette_matches_fuzzily_and_finds_themes_by_name():
    with app("--paused") as ui:
        ui.command("clrbrd")
        assert " 0 points" in ui.text
        ui.command("gruvbox")
        assert ui.textual.terminal_commands.theme_name == "gruvbox"


def test_looking_never_changes_the_run():
    with app("moons", "--speed", 100) as ui:
        for keys in (
            "n",
            ["down", "right", "tab", "down", "tab", "left", "enter"],
            "bl",
            ["right"] * 3,
            "iiww",
        ):
            ui.press(*keys)
            ui.advance(0.5)
        ui.press("v", "enter")
        ui.advance(1)
        ui.press("escape")
        ui.see("done")
        assert weights(ui.run) == weights(trained("moons"))


def test_w_adds_the_boundary_then_the_units_lines():
    with app("moons", "--speed", "max") as ui:
        counts = []
        for _ in range(4):
            counts.append(sum("⠀" < glyph <= "⣿" for glyph in ui.text))
            ui.press("w")
        assert counts[3] == counts[0] < counts[1] < counts[2]


def test_rewinding_by_key_and_by_click_then_playing_repeats_the_run():
    with app("--speed", 100) as ui:
        ui.advance(0.5)
        ui.press("e")
        ui.see("done")
        end = weights(ui.run)
        (column, _), (_, row) = ui.find("Loss, epochs"), ui.find("◆")
        ui.press(",", "<")
        assert "paused  epoch 134/150" in ui.text
        ui.click(column + 1, row - 1)
        assert re.search(r"epoch 0/150[\s\S]*loss 1.0809[\s\S]*engine numpy", ui.text)
        ui.press("space")
        ui.see(r"done[\s\S]*engine scalar")
        assert weights(ui.run) == end


def test_the_palette_finds_a_setting_by_its_help():
    with app("--paused") as ui:
        ui.command("learning rate")
        ui.press(*"0.5", "enter")
        assert ui.run.settings.lr == 0.5
