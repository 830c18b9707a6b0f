"""The parts of the terminal layer, each on its own: the shadow screen, pacing and input."""

import heapq

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import app, clusters, write_points
from tests.support.pty_terminal import appearance
from tui_nn.draw.canvas import Canvas, Pen
from tui_nn.draw.colours import XTERM, Depth
from tui_nn.terminal.app import Display
from tui_nn.terminal.keyboard import SequenceGuard
from tui_nn.terminal.link import DEFAULT_BUDGET, FIRST_FRAME, Link
from tui_nn.terminal.shadow import Shadow


def painted_afresh(rows, display):
    screen = pyte.Screen(len(rows[0]), len(rows))
    pyte.Stream(screen).feed(Shadow(display.depth, display.ascii_only).catch_up(rows))
    return screen


pens = st.builds(Pen, *[st.sampled_from(XTERM[70:74])] * 2, st.booleans(), st.booleans())
scribbles = st.tuples(st.integers(-1, 11), st.integers(0, 2), st.text("a ▀猫é", max_size=6), pens)


@given(st.lists(st.tuples(scribbles, st.integers(1, 200)), max_size=20))
def test_changed_cells_add_up_to_the_picture(steps):
    canvas = Canvas(12, 3, Pen(XTERM[16], XTERM[17]))
    shadow, screen = Shadow(Depth.INDEXED, ascii_only=False), pyte.Screen(12, 3)
    stream = pyte.Stream(screen)
    for scribble, limit in steps:
        canvas.text(*scribble)
        stream.feed(shadow.catch_up(canvas.rows, limit=limit))
    stream.feed(shadow.catch_up(canvas.rows))
    assert shadow.catch_up(canvas.rows) == ""
    for y, row in enumerate(canvas.rows):
        for x, (glyph, pen) in enumerate(row):
            cell = screen.buffer[y][x]
            assert (cell.data, cell.bg, cell.reverse) == (glyph, f"{pen.paper:06x}", pen.reverse)
            assert glyph in " " or (cell.fg, cell.bold) == (f"{pen.ink:06x}", pen.bold)


@pytest.mark.parametrize(
    "display", [Display(depth) for depth in Depth] + [Display(ascii_only=True)]
)
def test_the_screen_equals_a_full_repaint_through_dialogs_themes_and_resizes(display):
    shadow, screen = Shadow(display.depth, display.ascii_only), pyte.Screen(80, 24)
    stream = pyte.Stream(screen)
    with app(
        write_points("猫と犬.csv", clusters(["猫猫", "é犬x"])), display=display, files=True
    ) as ui:
        script = [
            "i",
            "?",
            "down",
            "escape",
            (101, 31),
            "o",
            *"猫",
            "escape",
            "s",
            "left",
            (80, 24),
        ]
        script += ["escape", "ctrl+p", *"theme", "enter", "up", "up", "enter", "n", (140, 40), "b"]
        for step in script:
            if isinstance(step, tuple):
                ui.resize(*step)
                screen.resize(*reversed(step))
            else:
                ui.press(step)
            ui.advance(0.25)
            sent = shadow.catch_up(ui.cells)
            stream.feed(sent)
            assert appearance(screen) == appearance(painted_afresh(ui.cells, display))
            assert sent.isascii() or not display.ascii_only


def simulate(rate, round_trip, frame_bytes=2500, answers=lambda number: True, **options):
    """Offer 30 frames a second for 20 s. Gives the frames sent, and how long each queued."""
    now, free_at, receipts, waits = 0.0, 0.0, [], []
    link = Link(lambda: now, **{"asks": True, "budget": None, **options})
    for tick in range(20_000):
        now = tick / 1000
        while receipts and receipts[0][0] <= now:
            link.receive(heapq.heappop(receipts)[1])
        is_frame = tick % 33 == 0 and link.room() > 0
        if is_frame or link.is_overdue:
            text = link.send("x" * frame_bytes * is_frame, columns=80)
            waits += [max(free_at - now, 0)] * is_frame
            free_at = max(free_at, now) + len(text) / rate
            if text.endswith("\x1b[6n") and answers(tick):
                heapq.heappush(
                    receipts, (free_at + round_trip, int(text[:-5].rpartition(";")[2]) - 1)
                )
    return len(waits), waits


def test_a_fast_link_with_a_long_round_trip_carries_every_frame():
    assert simulate(rate=1e7, round_trip=0.1)[0] > 580


@pytest.mark.parametrize("round_trip", [0.002, 0.1, 0.4])
def test_a_slow_link_is_well_used_and_builds_no_queue(round_trip):
    frames, waits = simulate(rate=32_000, round_trip=round_trip)
    assert frames * 2500 > 0.6 * 32_000 * 20
    assert max(waits[-100:]) < 0.2


def test_lost_receipts_stall_nothing():
    assert simulate(rate=1e7, round_trip=0.01, answers=lambda tick: tick % 5000 > 400)[0] > 450


@pytest.mark.parametrize(
    ("options", "budget"),
    [({"answers": lambda tick: False}, DEFAULT_BUDGET), ({"budget": 5000}, 5000)],
)
def test_without_receipts_or_on_request_there_is_a_budget(options, budget):
    frames, _ = simulate(rate=1e7, round_trip=0.01, **options)
    assert 0.85 * 20 * budget < frames * 2500 < 20 * budget + FIRST_FRAME + 2500


SEQUENCES = [
    "\x1b[2;17R",
    "\x1b[A",
    "\x1bOB",
    "\x1b[<0;12;7m",
    "\x1b[3~",
    "\x1b[200~q\x1b[201~",
    "é",
]


@given(st.lists(st.sampled_from([*SEQUENCES, "q", "["])), st.data())
def test_however_the_bytes_are_split_the_tokens_are_the_same(tokens, data):
    guard, remaining, found = SequenceGuard(), "".join(tokens).encode(), []
    while remaining:
        size = data.draw(st.integers(1, 5))
        found += guard.feed(remaining[:size], now=0)
        remaining = remaining[size:]
    assert found == tokens


def test_a_tail_that_comes_after_the_wait_for_it_is_still_no_key():
    guard = SequenceGuard()
    assert guard.feed(b"\x1b", 0) == []
    assert guard.release_escape() == ["\x1b"]
    assert guard.feed(b"[2;1Rq", 3) == ["\x1b[2;1R", "q"]


def test_a_paste_that_stalls_is_still_a_paste():
    guard = SequenceGuard()
    assert guard.feed(b"\x1b[200~ab", 0) + guard.feed(b"Xq\x1b[201~", 99) == [
        "\x1b[200~abXq\x1b[201~"
    ]


def test_ctrl_c_gets_through_a_paste_that_never_ends():
    assert SequenceGuard().feed(b"\x1b[200~abc\x03", 0)[-1] == "\x03"


def test_stray_bytes_are_nothing():
    assert SequenceGuard().feed(b"\x1b\xffd", 0) == ["d"]
    assert SequenceGuard().feed(b"\xff\xfed", 0) == ["d"]
