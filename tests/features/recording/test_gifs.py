import json
import shutil
import subprocess
import sys
import tracemalloc
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.support.helpers import ROOT
from tests.support.pty_terminal import TUI_NN, Terminal, events_of, last_picture
from tui_nn.draw.canvas import Pen, as_text, glyphs
from tui_nn.features.recording.casts import Cast
from tui_nn.features.recording.gif import screens
from tui_nn.features.recording.raster import Fonts, Painter, as_channels

V2 = {"version": 2, "width": 20, "height": 4}
V3 = {"version": 3, "term": {"cols": 20, "rows": 4}}
APP = "Run xor --paused\nSet ShowKeys off\n"


def write_cast(events, header=V2):
    lines = [line if isinstance(line, str) else json.dumps(line) for line in [header, *events]]
    Path("a.cast").write_text("\n".join(lines) + "\n")


def frames(path="a.gif"):
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        return [
            (np.asarray(frame.convert("RGB"), int), frame.info["duration"])
            for frame in ImageSequence.Iterator(gif)
        ]


def texts():
    with Path("a.cast").open("rb") as file:
        return [as_text(rows) for _, rows in screens(Cast("a.cast", file), 15)]


def ink(*lines, bold=False):
    rows = [[(glyph, Pen(255, 0, bold)) for glyph in glyphs(line)] for line in lines]
    return Painter((len(rows[0]), len(rows)), Fonts()).paint(rows) / 255


def test_timing_is_true_and_unchanged_frames_are_merged(tui_nn):
    counting = [[n / 15, "o", f"\r{n}"] for n in range(151)]
    write_cast([*counting, [11, "o", "\r150"], [12, "o", "!"], [1412, "m", ""]])
    assert tui_nn("record", "a.cast")[2] == "Recorded a.gif: 1412.0 s.\n"
    delays = [delay for _, delay in frames()]
    assert (set(delays[:150]), sum(delays[:150]), delays[150]) == ({60, 70}, 10_000, 2000)
    assert sum(delays) == 1_412_000


def test_version_3_gives_the_same_gif_as_version_2(tui_nn):
    write_cast([[1, "o", "a"], [2, "o", "b"], [3, "o", "c"], [5, "i", "q"]])
    tui_nn("record", "a.cast", "-o", "2.gif")
    events = [[1, "o", "a"], "# a note", [1, "o", "b"], [1, "o", "c"], [60, "x", "0"]]
    write_cast(events, {**V3, "idle_time_limit": 2})
    tui_nn("record", "a.cast", "-o", "3.gif")
    assert Path("2.gif").read_bytes() == Path("3.gif").read_bytes()


def test_colours_are_exact_and_a_resized_screen_is_centred(tui_nn):
    cells = "\x1b[48;2;1;2;3m \x1b[48;5;208m \x1b[0;7m \x1b[0;38:2::9:8:7m█"
    light = {**V2, "theme": {"fg": "#102030", "bg": "#fafafa"}}
    write_cast([[0, "o", cells], [1, "r", "24x6"], [2, "r", "20x4"]], light)
    tui_nn("record", "a.cast")
    (small, _), (large, _), (again, _) = frames()
    wanted = [[1, 2, 3], [255, 135, 0], [16, 32, 48], [9, 8, 7], [250, 250, 250]]
    assert large.shape == (120, 240, 3)
    assert large[0, :50:10].tolist() == small[20, 20:70:10].tolist() == wanted
    assert (again == small).all()


@pytest.mark.parametrize("theme", ["nord", "textual-light"])
def test_a_gif_ends_on_the_whole_screen_as_a_screenshot_shows_it(tui_nn, theme):
    Path("a.tape").write_text(f"Run moons\nSet Theme {theme}\nSleep 500ms\nScreenshot a.png")
    assert tui_nn("record", "a.tape", "-o", "a.gif")[0] == 0
    with Image.open("a.png") as png:
        error = abs(frames()[-1][0] - np.asarray(png, int))
    assert (error.mean() < 0.5, error.max() < 32) == (True, True)


def test_a_frame_with_too_many_colours_stays_close(tui_nn):
    colours = np.array([n << 16 | m << 8 for n in range(0, 200, 5) for m in range(0, 100, 5)])
    rgb = as_channels(colours)
    text = "".join("\x1b[38;2;{};{};{}m█".format(*colour) for colour in rgb)
    write_cast([[0, "o", text]], {**V2, "height": 40})
    tui_nn("record", "a.cast")
    assert abs(frames()[0][0][::20, ::10].reshape(-1, 3) - rgb).max() <= 10


def test_shapes_have_no_seams():
    assert ink("██", "██").all()
    for one, other in ("▀▄", "▌▐", "▘▟", "▝▙", "▖▜", "▗▛", "▚▞"):
        assert (ink(one) + ink(other) == 1).all()
    assert ink("▘")[:10, :5].all() and ink("▝")[:10, 5:].all() and ink("▖")[10:, :5].all()
    for eighths, (low, left) in enumerate(zip("▁▂▃▄▅▆▇█", "▏▎▍▌▋▊▉█", strict=True), 1):
        assert ink(low)[-1].all() and ink(low).mean() == pytest.approx(eighths / 8, abs=0.03)
        assert ink(left)[:, 0].all() and ink(left).mean() == pytest.approx(eighths / 8, abs=0.06)
    box = ink("╭─┬─┐", "│ │ │", "├─┼─┤", "└─┴─╯")
    assert box[9, 9:45].all() and box[49, 4:45].all() and box[69, 4:40].all()
    assert box[14:70, 4].all() and box[9:70, 24].all() and box[9:65, 44].all()
    assert not (box[:9].any() or box[70:].any() or box[:, :4].any() or box[:, 45:].any())
    assert ink("⠁")[:5, :5].sum() == ink("⢀")[15:, 5:].sum() == ink("⣿").sum() / 8 > 0


def test_marks_bold_and_wide_characters():
    marks = "●▲■◆○△✓✗▶‖∂δᵀᵢ★\uffff"
    for bold in (False, True):
        assert len({ink(mark, bold=bold).tobytes() for mark in marks}) == len(marks)
    assert ink("a", bold=True).sum() > 1.2 * ink("a").sum()
    assert (ink("猫a")[:, 20:] == ink("a")).all()


def test_what_pyte_mishandles_leaves_no_garbage_wherever_it_is_cut():
    text = (
        "$ app\r\n\x1b[?1049h\x1b[H\x1b[>4;1m\x1b[<u\x1b[=1;1u\x1b[?4m\x1b[4:3m\x1b[1;2;3A\x1b[5K"
        "\x1bP+q54\x1b\\\x1b]8;;link\x07\x1bktitle\x1b\\\x1b[2 q\x1b(B✓\ufe0fok"
        "\x1b[0m\x1b[H\x1b[J\x1b[?1049l"
    )
    for cut in range(text.index("\x1b[?1049l")):
        write_cast([[0, "o", text[:cut]], [1, "o", text[cut:]], [2, "o", "$ exit\r\n"]])
        if cut < text.index("ok") + 3:
            assert texts()[-1].strip() == "✓ok"


def test_the_shell_comes_back_when_the_recording_goes_on():
    write_cast([[0, "o", "$ app\r\n\x1b[?1049hinside"], [1, "o", "\x1b[?1049l"],
                [2, "o", "more\r\n" * 5]])  # fmt: skip
    assert [text.split()[-1] for text in texts()] == ["inside", "app", "more"]


def test_a_real_asciinema_recording_ends_on_the_app():
    inner = subprocess.list2cmdline([*TUI_NN, "--speed", "max"])
    command = [sys.executable, "-m", "asciinema", "rec", "-q", "-c", inner, "a.cast"]
    with Terminal(command, env={"LC_ALL": "C.UTF-8"}) as terminal:
        terminal.see("done")
        terminal.send("q")
        assert terminal.exit_code() == 0
    assert "done" in texts()[-1] and texts()[-1].split("\n")[23].strip()


@pytest.mark.parametrize(
    ("header", "events", "cause"),
    [
        ("hello", [], "version 2 or 3"),
        ({**V2, "version": 1}, [], "version 2 or 3"),
        ({**V2, "width": 9999}, [], "9999x4"),
        (V2, [], "shows nothing"),
        (V2, [[0, "o", "a"], "[1, "], "line 3"),
        (V2, [[0, "r", "wide"]], "line 2"),
        (V2, [[0, "r", "0x0"]], "0x0"),
        (V3, [[3000, "o", "a"], [3000, "o", "b"]], "over an hour"),
    ],
)
def test_a_bad_cast_is_refused_and_nothing_is_written(tui_nn, header, events, cause):
    write_cast(events, header)
    code, _, error = tui_nn("record", "a.cast")
    assert (code, cause in error) == (2, True)
    assert {path.name for path in Path().iterdir()} == {"a.cast", "home"}


def test_a_huge_cast_is_refused_but_a_cut_or_resaved_one_is_not(tui_nn):
    write_cast([[0, "o", "a"]])
    odd = b"\xef\xbb\xbf" + Path("a.cast").read_bytes().replace(b"\n", b"\r\n") + b'[1, "o", "b'
    Path("a.cast").write_bytes(odd)
    assert texts()[-1].strip() == "a"
    with Path("a.cast").open("ab") as file:
        file.truncate(201_000_000)
    assert "200 MB" in tui_nn("record", "a.cast")[2]


def test_memory_does_not_grow_with_length(tui_nn):
    def peak(count):
        write_cast([[n / 15, "o", f"\r{n}"] for n in range(count)])
        tracemalloc.start()
        tui_nn("record", "a.cast")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(10)
    assert peak(500) < peak(50) + 2_000_000  # its frames would take 32 MB


def test_only_unchanged_pictures_of_ours_are_replaced(tui_nn):
    Path("a.tape").write_text(f"{APP}Output a.gif\nOutput a.cast\nScreenshot a.png")
    assert [tui_nn("record", "a.tape")[0] for _ in range(2)] == [0, 0]
    with Image.open("a.png") as png:
        png.verify()
    for path in (Path("a.gif"), Path("a.png")):
        path.write_bytes(changed := path.read_bytes() + b"mine")
        assert ("--force" in tui_nn("record", "a.tape")[2], path.read_bytes()) == (True, changed)
        assert tui_nn("record", "a.tape", "--force")[0] == 0
    assert "only become a GIF" in tui_nn("record", "a.cast", "-o", "a.cast", "--force")[2]


def test_output_colours_click_and_playback_speed(tui_nn):
    lines = "Click@1s 20 10\nSet PlaybackSpeed 4\nSleep 2s"
    Path("a.tape").write_text(f"{APP}Output a.gif\nOutput a.cast\n{lines}")
    tui_nn("record", "a.tape", "-o", "b.cast")
    assert not Path("a.gif").exists() and "8;2;" not in Path("b.cast").read_text()
    assert (events_of("b.cast")[-1][0], "21 points" in last_picture("b.cast")) == (1.5, True)
    tui_nn("record", "a.tape")
    assert "38;2;" in Path("a.cast").read_text()
    Path("a.tape").write_text(f"{APP}Set Colors 256\nOutput a.gif\nOutput a.cast\nSleep 0")
    tui_nn("record", "a.tape")
    assert "38;2;" not in Path("a.cast").read_text()


@pytest.mark.parametrize("line", ["Output a.gif", "Screenshot a.png"])
def test_without_the_extra_one_sentence_comes_before_the_work(tui_nn, monkeypatch, line):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    Path("a.tape").write_text(f"{line}\nWait@1s /never/")
    code, _, error = tui_nn("record", "a.tape")
    assert (code, "pip install 'tui-nn[gif]'" in error, error.count("\n")) == (2, True, 1)


def test_a_curses_program_keeps_its_box_and_its_repeats():
    shutil.copy(ROOT / "tests/samples/casts/line-drawing.cast", "a.cast")
    lines = texts()[-1].split("\n")
    assert (lines[0], lines[7]) == ("┌" + "─" * 58 + "┐", "└" + "─" * 58 + "┘")
    assert f"[{'#' * 30}] done" in lines[2] and "loss 0.1000000000 end" in lines[3]


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("a\x1b[sbcd\x1b[uX\x1b[uY", "aYcd"),
        ("a\x1b7bcd\x1b8X\x1b8Y", "aYcd"),
        ("\x1b)0q\x0eq\x0fqé", "q─qé"),
        ("ac\x1b[2G\x1b[4hb\x1b[4l", "abc"),
        ("a\t\tc\x1b[2Zb", "a       b       c"),
    ],
)
def test_other_sequences_that_programs_send(sent, shown):
    write_cast([[0, "o", sent]])
    assert texts()[-1].split("\n")[0].rstrip() == shown


def test_characters_that_the_font_lacks_are_named_and_another_font_draws_them(tui_nn):
    stix = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/STIXGeneral.ttf")
    write_cast([[0, "o", "a 猫 ⦿"], [1, "o", ""]])
    assert "lacks ⦿ 猫, drawn as empty boxes" in tui_nn("record", "a.cast")[2]
    assert "lacks 猫," in tui_nn("record", "a.cast", "-o", "b.gif", "--font", stix)[2]
    changed = np.flatnonzero((frames()[0][0] != frames("b.gif")[0][0]).any(axis=(0, 2)))
    assert set(changed // 10) == {5}
    assert "is not a font" in tui_nn("record", "a.cast", "--font", "a.cast")[2]


def test_every_output_is_written(tui_nn):
    Path("a.tape").write_text(APP + "Sleep 1s")
    assert tui_nn("record", "a.tape", "-o", "b.cast", "-o", "b.gif")[0] == 0
    assert tui_nn("record", "b.cast", "-o", "c.gif", "-o", "d.gif")[0] == 0
    assert {path.name for path in Path().glob("[bcd].*")} == {"b.cast", "b.gif", "c.gif", "d.gif"}
