"""Nothing that is said to the user hides the data."""

from pathlib import Path

import pytest

from tests.support.helpers import app

LONG = "A notice that goes on. " * 8


@pytest.mark.parametrize("notice", ["A notice.", LONG])
def test_a_notice_covers_no_point(notice):
    with app("--paused") as ui:
        ui.bench.prompts.say(notice)
        ui.resize(80, 24)
        lines = ui.text.split("\n")
        assert ui.find("A notice")[1] > ui.find("wrong")[1] > ui.find("-1    ")[1]
        assert "q quit" in lines[-1] and "rate 0.1" in ui.text


def test_a_caption_leaves_the_status_and_the_footer_and_moves_nothing():
    with app("--paused") as ui:
        ui.context.subtitles.make_room_for([LONG, "Short"])
        ui.context.subtitles.show_keys(True)
        ui.press("w")
        before = ui.text.split("\n")
        ui.context.subtitles.show_caption(LONG)
        ui.resize(80, 24)
        after = ui.text.split("\n")
        assert [y for y in range(24) if before[y] != after[y]] == [19, 20, 21]
        assert "n network" in after[22] and "q quit" in after[23] and " w  Lines" in after[0]


def test_the_cursor_shows_only_once_it_is_used():
    with app("--paused") as ui:
        assert "+" not in ui.text
        ui.press("right")
        assert "+" in ui.text


def test_a_recording_has_no_hint_for_newcomers():
    with app("--paused", files=True) as ui:
        assert "new here?" in ui.text
        ui.command("record to")
        ui.press("enter")
        assert "new here?" not in ui.text
        assert "● rec" in ui.text
        ui.command("stop recording")
        assert "● rec" not in Path("demo.cast").read_text()
    with app("--paused") as ui:
        assert "new here?" not in ui.text


def test_the_way_out_of_a_divergence_works_from_another_view():
    with app("moons", "--optimizer", "sgd", "--lr", 100, "--speed", "max") as ui:
        ui.press("C")
        assert "then escape and tab" in " ".join(ui.text.split())
        ui.press("<", "escape", "tab")
        assert "‹100›" in ui.text


def test_a_notice_that_does_not_fit_says_so():
    with app("--paused") as ui:
        ui.bench.prompts.say(LONG * 3)
        ui.resize(80, 24)
        assert ui.text.split("\n")[-2].rstrip().endswith("…")
