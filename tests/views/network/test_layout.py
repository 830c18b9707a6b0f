"""Where the network view puts its pictures, how arrows move among them, and the steps' diagram."""

import re
from itertools import pairwise, product

import pytest

from tests.support.helpers import app
from tui_nn.views.network.layout import Layers, lay_out
from tui_nn.views.network.pages import page_box

NETWORKS = [(2, 1), (1, 6, 1), (2, 32, 2), (2, 16, 16, 2), (7, 128, 20), (2, *[128] * 10, 2)]


def chosen(ui):
    return re.search(r"(\S+) = ", ui.text)[1]


@pytest.mark.parametrize("sizes", NETWORKS, ids=str)
def test_the_chosen_unit_is_in_sight_and_nothing_overlaps(sizes):
    stages = product((80, 97, 120, 200), (13, 21, 37, 52))
    for stage, column, share in product(stages, range(len(sizes)), (0, 0.5, 0.999)):
        width, height = page_box(stage).size
        blocks = lay_out(
            Layers(sizes, 0, 6), (), (width, height), column, lambda c, s=share: int(s * sizes[c])
        )
        assert int(share * sizes[column]) in {b.column: b.shown for b in blocks}[column]
        assert all(a.left + a.width + 3 <= b.left for a, b in pairwise(blocks))
        assert blocks[-1].left + blocks[-1].width <= width
        assert all(1 <= block.top < block.bottom < height for block in blocks)


@pytest.mark.parametrize("sizes", [(2, 4, 1), (2, 8, 2), (7, 8, 8, 4), (2, 8, 32, 8, 2)], ids=str)
@pytest.mark.parametrize("stage", [(80, 21), (120, 37), (200, 52)])
def test_a_layer_of_up_to_eight_units_is_one_column(sizes, stage):
    for block in lay_out(Layers(sizes, 0, 6), (), page_box(stage).size):
        assert block.count > 8 or (block.across, len(block.shown)) == (1, block.count)


def test_a_wide_layer_is_framed():
    with app("spirals", "--paused") as ui:
        ui.press("n")
        assert ui.text.count("╭") == ui.text.count("╯") == 2


@pytest.mark.parametrize(("width", "is_shown"), [(109, False), (110, True)])
def test_from_110_columns_the_main_screen_shows_the_network_as_it_learns(width, is_shown):
    with app("xor", "--paused", size=(width, 26)) as ui:
        assert ("layer 1" in ui.text) == is_shown
        if is_shown:
            x, y = ui.find("h1")
            before = [row[x : x + 12] for row in ui.cells[y : y + 3]]
            ui.press(">")
            assert before != [row[x : x + 12] for row in ui.cells[y : y + 3]]


def test_the_network_has_room_on_a_low_screen_too():
    with app("penguins", "--paused", size=(110, 24)) as ui:
        assert "layer 1" in ui.text and "accuracy" in ui.text


def test_all_of_moons_shows_at_120_by_40():
    with app("moons", "--paused", size=(120, 40)) as ui:
        ui.press("n")
        assert set(re.findall(r"h(\d+)", ui.text)) == {str(n) for n in range(1, 33)}
        assert "out of sight" not in ui.text


def test_units_out_of_sight_are_counted():
    with app("moons", "--paused", "--hidden", 99) as ui:
        ui.press("n", *"JJ")
        blocks = ui.context.view.current_page._blocks(1)
        shown = len(blocks[1].shown)
        assert ui.text.split("\n")[blocks[1].top + 3][:48].count("▀▀▀▀") >= blocks[1].across
        before, after = map(int, ui.see(r"╰(?:↑(\d+) )?↓(\d+) more").groups("0"))
        assert before + shown + after == 99 and before < int(chosen(ui)[1:]) <= before + shown
        assert f"{99 - shown} of 103 units out of sight" in ui.text


def test_arrows_move_to_the_next_picture_on_screen():
    with app("spirals", "--paused", size=(120, 40)) as ui:
        ui.press("n")
        walk = "right h1.2 down h1.4 right h2.3 right h2.4 right out1 right out1 left h2.8 H h1.8"
        for key, name in zip(walk.split()[::2], walk.split()[1::2], strict=True):
            ui.press(key)
            assert chosen(ui) == name


def test_hidden_space_opens_on_the_last_hidden_layer_and_enter_goes_round():
    with app("spirals", "--paused") as ui:
        ui.press("n", "shift+tab")
        assert "the 16 units of layer 2" in ui.text
        ui.press("right")
        assert re.search(r"across: h2\.\d+ .*up: h2\.", ui.text)
        ui.press("enter", "enter", "enter")
        assert "the 16 units of layer 1" in ui.text
        ui.press("up")
        assert "across: h1.1 " in ui.text


def lit_in_diagram(ui):
    _, top = ui.find("Network ─")
    rows = (row[:31] for row in ui.cells[top + 1 : -3])
    lit = " ".join("".join(g if pen == ui.theme.accent else " " for g, pen in row) for row in rows)
    return set(re.findall(r"\w+", lit))


def test_the_diagram_lights_the_part_in_hand():
    with app("xor", "--paused") as ui:
        ui.press("b", "pagedown", *["down"] * 4)  # the weight y → h2
        for names in ("x y h2", "out loss", "y h2 out loss", "y h2"):
            assert lit_in_diagram(ui) == set(names.split())
            ui.press("tab")
        ui.press("shift+tab")
        assert "the weight y → h2" in ui.text
