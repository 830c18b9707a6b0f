"""One set of keys: what is learnt on the main screen holds in every view."""

from pkgutil import resolve_name

import pytest

from tests.support.helpers import app
from tui_nn import features
from tui_nn.app.context import PagedView
from tui_nn.app.keymap import DIRECTIONS, Commands
from tui_nn.features.lessons.keys import COMMANDS, key_for, with_keys

# These move, confirm or go back, whatever is on screen.
EVERYDAY = {*DIRECTIONS, "enter", "escape"}
# For each other key of the main screen, the commands elsewhere that do the same thing there.
SAME_MEANING = {
    "tab": {"turn_page", "blur", "toggle_editing", "toggle_seats", "go_back"},
    "shift+tab": {"turn_page", "blur"},
    "x": {"silence", "remove"},  # take away what is chosen
    "0": {"reset", "follow", "choose_next"},  # undo any looking around
    "r": {"restart", "race_again", "go_to_start"},
    "space": {"toggle", "toggle_hold"},
    "P": {"choose_axes", "slice_plane"},
    "T": {"swap"},
    "E": {"toggle_batch_losses"},
    "i": {"open_report"},
    "n": {"show_layers"},
    "C": {"show_curves"},
    ".": {"step_on"},
    "c": {"ask_for_class"},
    "q": {"stop"},
    "ctrl+c": {"interrupt"},
}
TYPING = {"type", "type_more", "choose"}  # into a field or a question, which has the keys


def every_class(kind=Commands):
    for subclass in kind.__subclasses__():
        if subclass.__module__.startswith("tui_nn."):
            yield subclass
            yield from every_class(subclass)


def test_a_key_of_the_main_screen_means_the_same_everywhere():
    for feature in features.installed():
        for place in [entry.place for entry in feature.views] + [v.place for v in feature.verbs]:
            resolve_name(place)
    for place in (
        "serve.teacher",
        "monitor.view",
        "monitor.beside_script",
        "lessons.tutor",
        "pictures.view",
    ):
        resolve_name(f"tui_nn.features.{place}")
    with app("wine", "--paused") as ui:
        main = {key: c.declared for c in ui.bench.commands() for key in c.declared.keys}
    assert {"f", "r", "i", "n", "x", "p"} <= main.keys()
    clashes = set()
    for kind in every_class():
        for declared in kind.declarations:
            name = declared.method.__name__
            for key in set(declared.keys) & main.keys() - EVERYDAY:
                own = getattr(main[key].method, "__name__", "")
                is_typed = name in TYPING and len(declared.keys) >= 9 and "1" in declared.keys
                is_same = name == own or name in SAME_MEANING.get(key, ())
                if not (is_same or is_typed or name == "type_more"):
                    clashes.add(f"{key} in {kind.__name__}.{name}")
    assert clashes == set()


@pytest.mark.parametrize("key", "nibC")
def test_tab_turns_the_pages_of_every_view_that_has_any(key):
    with app("wine", "--epochs=3", "--speed=max") as ui:
        ui.see("done")
        ui.press(key)
        first = ui.text
        assert isinstance(ui.context.view, PagedView) and " tab " in first.split("\n")[-1]
        ui.press("tab")
        assert ui.text != first
        ui.press("shift+tab")
        assert ui.text == first


@pytest.mark.parametrize(
    ("keys", "word"),
    [
        ("n", "network"),
        ("i", "report"),
        ("b", "steps"),
        ("C", "chart"),
        ("M", "map"),
        ("w", "plane"),
    ],
)
def test_the_strip_names_the_views_and_marks_the_open_one(keys, word):
    with app("moons", "--paused") as ui:
        assert "n network" in ui.text.split("\n")[-1]
        ui.press(keys)
        *_, strip, footer = ui.bench.draw().rows
        assert "".join(glyph for glyph, _ in strip).split()[1::2] == [
            "plane", "network", "report", "steps", "race", "chart", "map",
        ]  # fmt: skip
        assert "".join(glyph for glyph, pen in strip if pen.reverse).endswith(f" {word}")
        assert ("esc " in "".join(glyph for glyph, _ in footer)) == (word != "plane")
        ui.click(*ui.find("C chart"))
        assert ui.context.view.name == ("plane" if word == "chart" else "chart")


@pytest.mark.parametrize("keys", [["right"], ["tab"], ["I"], ["v", "enter"], ["t", "enter"]])
def test_esc_is_in_the_footer_wherever_it_does_something(keys):
    with app("moons", "--paused") as ui:
        ui.press(*keys)
        assert " esc " in ui.text.split("\n")[-1]


def test_a_table_of_ones_own_is_not_offered_xor_or_lessons():
    from tests.support.voyage import voyage

    voyage().to_csv("voyage.csv", index=False)
    with app("voyage.csv", "--label=survived", "--l2=0.01", "--paused") as ui:
        for _ in "at first", "after a key":
            assert "xor" not in ui.text and "lessons" not in ui.text
            ui.press("w")


def test_a_lesson_names_keys_by_their_jobs():
    assert all(map(key_for, COMMANDS))
    text = "Press {final test key}, then {play key}. {x} and {no such key} stay."
    assert with_keys(text) == "Press F, then space. {x} and {no such key} stay."
