import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.helpers import ROOT
from tests.support.pty_terminal import TUI_NN, Terminal, events_of, last_picture, replayed
from tui_nn.app.state_folder import Preferences, state_folder
from tui_nn.features.recording.tape import read_tape

TAPE = """\
# every kind of line
Run moons --engine scalar --points 40 --epochs 30
Set ShowKeys on
Caption "Watch [it] </svg>"
Sleep 500ms
Type "o" Down 2 Escape
Hide
Wait /done/
Show
Marker "edit"
Right 5
Enter
Ctrl+P
Type@20ms "theme"
Enter Down Enter
Screenshot shot.svg
Sleep 1s
"""


def test_a_played_cast_leaves_the_prompt_an_empty_row_under_the_picture(tui_nn):
    Path("demo.tape").write_text("Sleep 100ms")
    tui_nn("record", "demo.tape")
    script = f"{shlex.quote(sys.executable)} -m asciinema play demo.cast; printf 'prompt$'"
    with Terminal(["sh", "-c", script], env={"LC_ALL": "C.UTF-8"}) as terminal:
        assert terminal.exit_code() == 0
        assert ("epoch" in terminal.line(0), terminal.line(23).strip()) == (True, "prompt$")


def test_a_tape_gives_the_same_bytes_whatever_the_users_state(tui_nn):
    Path("demo.tape").write_text(TAPE)
    assert tui_nn("record", "demo.tape", "-o", "first.cast")[0] == 0
    picture = Path("shot.svg").read_bytes()
    assert not state_folder().exists()

    Preferences(state_folder() / "preferences.json").remember_theme("nord")
    Path("a-new-file.csv").write_text("1,2,a\n")
    env = {
        **os.environ,
        "NO_COLOR": "1",
        "TEXTUAL_THEME": "gruvbox",
        "COLUMNS": "30",
        "TERM": "dumb",
    }
    command = [*TUI_NN, "record", "demo.tape", "-o", "second.cast"]
    subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    assert Path("second.cast").read_bytes() == Path("first.cast").read_bytes()
    assert Path("shot.svg").read_bytes() == picture
    assert ElementTree.fromstring(picture).get("width") == "800"

    events = events_of("first.cast")
    assert [event for event in events if event[1] == "m"] == [
        [0.9, "m", "edit"]
    ]  # hidden time is cut
    screen = last_picture("first.cast")
    assert all(words in screen for words in ("41 points", "engine scalar", "Watch [it] </svg>"))
    assert "/epoch" not in screen


def test_a_tape_shows_its_keys(tui_nn):
    Path("demo.tape").write_text('Type "d"')
    tui_nn("record", "demo.tape")
    assert " d  Switch between" in last_picture("demo.cast")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Jump 3", "Jump is not a command"),
        ("Sleep soon", "a time is written"),
        ('Type "d', "quotation mark"),
        ("Type", "needs more"),
        ("Caption Watch it", "quotation marks"),
        ("Output demo.mp4", "end in .gif or .cast"),
        ("Output no/demo.gif", "no folder"),
        ("Output my demo.gif", 'Output "my demo.gif"'),
        ("Screenshot my best shot.png", 'Screenshot "my best shot.png"'),
        ('Type "tui-nn moons" Enter', "Run moons"),
        ("Click 81 1", "column from 1 to 80"),
        ("Set Colors 16", "truecolor or 256"),
        ("Set PlaybackSpeed 0", "from 0.1 to 10"),
        ("Right 0", "from 1 to"),
        ("Wait done", "between slashes"),
        ("Wait /(/", "not a valid pattern"),
        ("Set Size 10x10", "from 80x24"),
        ("Set Theme plaid", "no theme called plaid"),
        ("Screenshot x.jpg", "end in .svg or .png"),
        ("Screenshot no/x.svg", "no folder"),
        ("Run moons --speed max", "--speed max"),
        ("Run moons --lr 0", "--lr must"),
        ("Run --resume", "cannot use --resume"),
        ("Run train moons", "does not open the app"),
    ],
)
def test_a_mistake_names_its_line_and_nothing_is_written(tui_nn, line, cause):
    Path("bad.tape").write_text(f"# a comment\n\n{line}\nScreenshot early.svg\nSleep 1s\n")
    code, _, error = tui_nn("record", "bad.tape")
    assert (code, error.startswith("bad.tape, line 3: "), cause in error) == (2, True, True)
    assert {path.name for path in Path().iterdir()} == {"bad.tape", "home"}


def test_a_wait_that_never_matches_times_out(tui_nn):
    Path("bad.tape").write_text("Wait@2s /never/")
    assert tui_nn("record", "bad.tape") == (
        1,
        "",
        "bad.tape, line 1: /never/ did not appear within 2 s.\n",
    )
    assert not Path("bad.cast").exists()


def test_a_tape_waits_for_the_screens_own_words_and_goes_no_further_than_q(tui_nn):
    Path("a.tape").write_text(
        "Run tui-nn --speed 500\nWait /epoch 150/150/\nType “q”\nSleep 1 s\nEnter"
    )
    assert tui_nn("record", "a.tape")[2].startswith("a.tape, line 5: the app has already quit")


def test_a_tape_as_people_save_it():
    Path("clean.tape").write_text('Set Size 100x30\nType "d#"\nRight 5\nSleep 2s\nWait /a b/\n')
    Path("odd.tape").write_bytes(
        b"\xef\xbb\xbfset size 100X30\r\n\ttype  'd#' # go\r\nRIGHT\t5\rsleep 2\r\nwait /a b/"
    )
    clean, odd = read_tape(Path("clean.tape")), read_tape(Path("odd.tape"))
    assert (odd.size, odd.actions) == (clean.size, clean.actions)


def test_the_shipped_demo_is_small_plays_and_can_be_remade(tui_nn, monkeypatch):
    shipped = ROOT / "docs/media/demo.cast"
    assert shipped.stat().st_size < 1_500_000
    shutil.copytree(shipped.parent, "media")
    monkeypatch.chdir("media")
    assert tui_nn("record", "demo.tape", "-o", "again.cast")[0] == 0
    size = 110, 28
    assert "The network learns your drawing" in replayed(shipped, size)
    assert last_picture("again.cast", size) == last_picture(shipped, size)
    assert not any("…" in data for _, _, data in events_of(shipped, size))  # nothing is cut off
