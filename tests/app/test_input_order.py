"""Keys, clicks, pastes and resizes act in the order in which they came, however fast."""

import os
import random
from pathlib import Path

import pytest

from tests.support.helpers import app, board, clusters, save, write_points
from tests.support.pty_terminal import (
    ARROWS,
    ENTER,
    ESCAPE,
    PALETTE,
    TAB,
    assert_restored,
    click,
    round_trip,
    start,
)
from tui_nn.app import autosave
from tui_nn.app.input_queue import REPEAT_SECONDS
from tui_nn.app.resuming import reopen


def test_a_click_between_keys_in_one_write_keeps_its_place():
    with start("--paused") as terminal:
        terminal.send("o" + click(10, 6) + "zz" + PALETTE + "restart" + click(10, 5) + "." * 3)
        terminal.see("moons  . paused  epoch 3/500  400 points")


def test_keys_typed_ahead_wait_for_the_file_that_they_are_meant_for():
    write_points("mine.csv", clusters("ab"))
    with start("--paused") as terminal:
        terminal.send(f"omine{ENTER}{ENTER}Xd")
        terminal.see(r"xor .* 20 points[\s\S]*d mine.csv")
        terminal.send("d")
        terminal.see("mine.csv .* 0 points")


def test_a_double_click_on_a_saved_run_only_opens_it():
    save(board("moons", epoch=500), Path("mine.json"))
    with app("--paused", files=True) as ui:
        ui.press("o", "up")
        x, y = ui.find("mine.json")
        for slip in (0, 0, 1):
            ui.click(x + 5 + slip, y)
            ui.advance(0.25)
        assert "epoch 500/500  400 points" in ui.text
        ui.advance(REPEAT_SECONDS)
        ui.click(x + 5, y)
        assert "401 points" in ui.text


@pytest.mark.parametrize(
    "keys",
    [["o"], ["?"], ["s"], ["v"], ["v", "enter", "down"], ["t"], ["ctrl+p", *"hard"]],
    ids=" ".join,
)
def test_enter_held_down_never_edits_the_board(keys):
    with app("--paused", files=True) as ui:
        ui.press(*keys)
        for _ in range(12):
            ui.press("enter")
            ui.advance(0.25)
        assert all(b.is_disposable and not b.undo() for b in ui.bench.session.boards)


def test_one_enter_too_many_after_the_column_picker_adds_no_point():
    rows = [(i * 0.61 % 1, i * 0.23 % 1, i * 0.37 % 1) for i in range(9)]
    with app(write_points("wide.csv", rows, "price,width,area"), files=True) as ui:
        ui.press(*["enter"] * 5)
        assert "wide.csv" in ui.text and "9 points" in ui.text
        ui.advance(REPEAT_SECONDS)
        ui.press("enter")
        assert "10 points" in ui.text


def test_a_double_click_that_leaves_the_settings_adds_no_point():
    with app("--paused", files=True) as ui:
        ui.press("tab")
        ui.click(28, 5)
        ui.click(28, 5)
        assert "20 points" in ui.text


def random_input(chance):
    x, y = chance.randrange(80), chance.randrange(24)
    return chance.choice(
        [
            *[chance.choice("hjklHJcfmxXauUzZp0wTinbvCMMtgGyrRde123.,<>*+-?:[ ")] * 8,
            *[chance.choice([ENTER, ENTER, TAB, *ARROWS.values(), "\x1b[Z", "\x7f", "\x1bf"])] * 5,
            *[click(x, y)] * 3,
            click(x, y) * 2,
            chance.choice(["o", PALETTE]) + click(x % 30, y) + "zz",
            f"\x1b[<0;{x};{y}M\x1b[<32;{x + 3};{y + 1}M\x1b[<0;{x + 3};{y + 1}m",
            f"\x1b[<{chance.choice([64, 65])};{x};{y}M",
            "\x1b[200~q 猫\rq\x1b[201~",
            ESCAPE + "\x1b[<0;1;1m",
        ]
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_SEEDS", 2))))
def test_bursts_of_random_input_crash_nothing(seed):
    """Each burst is one write. A palette row may be Quit, so the app may also end cleanly."""
    chance = random.Random(seed)
    with start("--speed", "20") as terminal:
        for _ in range(25):
            if chance.random() < 0.3:
                terminal.resize(chance.choice([(80, 24), (80, 24), (121, 33), (140, 40), (40, 9)]))
            terminal.send("".join(random_input(chance) for _ in range(chance.randrange(5, 35))))
            terminal.pump_for(0.02)
        terminal.send("\x03")
        assert terminal.exit_code() == 0
        assert b"Traceback" not in terminal.output
        assert_restored(terminal)
    assert all(reopen(kept) for kept in autosave.kept_boards())


def test_a_paste_is_text_in_a_dialog_and_nothing_elsewhere():
    with start("--paused") as terminal:
        terminal.send("\x1b[200~Xq\x1b[201~o\x1b[200~circ\nq\x1b[201~" + ENTER)
        terminal.see("circles .* 400 points")
        round_trip(terminal)
