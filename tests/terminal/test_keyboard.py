"""A key that starts with ESC is one key, and escape is still escape."""

import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from textual import events

from tests.support.pty_terminal import round_trip, start
from tui_nn.terminal.driver import parse_token
from tui_nn.terminal.keyboard import SequenceGuard

KEYS = {
    "\x1bq": "alt+q",
    "\x1bX": "alt+shift+x",
    "\x1b1": "alt+1",
    "\x1b.": "alt+full_stop",
    "\x1b ": "alt+space",
    "\x1bé": "alt+é",
    "\x1bf": "ctrl+right",
    "\x1b\t": "shift+tab",
    "\x1b\r": "alt+enter",
    "\x1b\x7f": "ctrl+w",
    "\x1b\x08": "alt+backspace",
    "\x1b\x1a": "alt+ctrl+z",
    "\x1b[1;3A": "alt+up",
    "\x1b\x1b[A": "alt+up",
    "\x1b\x1bOA": "alt+up",
    "\x1b\x1b[3~": "alt+delete",
    "\x1b[3$": "shift+delete",
    "\x1b\x1b[3$": "alt+shift+delete",
}


def heard(*bursts, pause=0.1):
    """The events for these writes, with a key given by its name and any other by its type."""
    guard, tokens = SequenceGuard(), []
    for number, burst in enumerate(bursts):
        tokens += guard.feed(burst.encode(), now=number * pause)
    tokens += guard.release_escape()
    found = [event for token in tokens for event in parse_token(token)]
    return [event.key if isinstance(event, events.Key) else type(event) for event in found]


@pytest.mark.parametrize(("sent", "name"), KEYS.items())
def test_it_is_one_key_and_the_next_is_not_lost(sent, name):
    assert heard(sent + "q") == [name, "q"]
    assert heard(*sent, "q", pause=0.001) == [name, "q"]


def test_no_key_with_alt_types_a_character():
    for character in set(string.printable) - set("[O]P_"):
        (token,) = SequenceGuard().feed(f"\x1b{character}".encode(), 0)
        (key,) = parse_token(token)
        assert "+" in key.key
        assert not key.is_printable


@pytest.mark.parametrize(
    "sent", ["\x1b]", "\x1bP", "\x1b_", "\x1b[2$", "\x1b[5^", "\x1bO2P", "\x1b[", "\x1bO"]
)
def test_a_rare_key_is_no_command_and_does_not_swallow_the_next(sent):
    *rare, last = heard(sent, "q")
    assert last == "q"
    assert len(rare) <= 1
    assert all(len(name) > 1 and name != "escape" for name in rare)


@pytest.mark.parametrize(
    ("sent", "name"), [("f", "f"), ("\t", "tab"), ("\x1b[A", "up"), ("\x1b", "escape")]
)
def test_escape_and_a_later_key_are_two_keys(sent, name):
    assert heard("\x1b", sent) == ["escape", name]


@pytest.mark.parametrize(
    ("sent", "event"),
    [
        ("\x1b[2;7R", events.CursorPosition),
        ("\x1b[<0;3;4M", events.MouseDown),
        ("\x1b[200~a\x1b[201~", events.Paste),
        ("\x03", "ctrl+c"),
        ("\x1b", "escape"),
    ],
)
def test_what_cannot_take_alt_leaves_escape_as_it_is(sent, event):
    assert heard("\x1b" + sent) == ["escape", event]
    assert heard("\x1b", *sent, pause=0.001) == ["escape", event]


pieces = st.sampled_from(["\x1b", "\x1b[", "\x1b\x1b[", "\x1bO", *"[OMAR~$;<12f\té"])


@settings(max_examples=500)
@given(st.lists(st.lists(pieces).map("".join)), st.sampled_from([0, 0.1, 11]))
def test_after_any_jumble_ctrl_c_is_heard(bursts, pause):
    assert heard(*bursts, "\x03\x03\x03\x03", pause=pause)[-1] == "ctrl+c"


def test_keys_with_alt_neither_edit_nor_quit():
    with start("--paused") as terminal:
        terminal.send("\x1bq\x1bX\x1bd\x1b\r\x1b\x7f\x1b.\x1b \x1b[2$")
        round_trip(terminal)
        assert "paused  epoch 0/150  20 points" in terminal.text


REPLIES = [
    "\x1b]11;rgb:1414/1919/1f1f\x1b\\",
    "\x1b]4;1;rgb:cd/00/00\x07",
    "\x1b]52;c;" + "ZHg=" * 100 + "\x07",
    "\x1bP>|tmux 3.3a\x1b\\",
    "\x1bP1+r544e=787465726d\x1b\\",
    "\x1bP!|00000000\x1b\\",
    "\x1b_Gi=1;OK\x1b\\",
]


@pytest.mark.parametrize("reply", REPLIES, ids=range(len(REPLIES)))
def test_a_terminals_reply_is_no_key_wherever_the_link_cuts_it(reply):
    for cut in range(min(len(reply), 40)):
        assert heard("a" + reply[:cut], reply[cut:] + "b") == ["a", "b"]


def test_a_reply_that_never_ends_keeps_back_neither_ctrl_c_nor_an_arrow():
    assert heard("\x1b]11;rgb:14", "\x03") == ["ctrl+c"]
    assert heard("\x1bP>|tm", "\x1b[A", "d") == ["up", "d"]


def test_replies_leave_the_app_as_it_was():
    with start("--paused") as terminal:
        terminal.send("".join(REPLIES))
        round_trip(terminal)
        terminal.see(r"xor .*epoch 0/150 +20 points")
