"""Whole screens, as text and colours. `pytest tests/app/test_snapshots.py --renew` renews them."""

from string import ascii_letters, digits

import pytest

from tests.support.helpers import ROOT, app

FOLDER = ROOT / "tests/samples/snapshots"
SYMBOLS = "." + ascii_letters + digits + "".join(map(chr, range(0xC0, 0x250)))
# XOR's points and starting weights are fixed, so no screen depends on a random generator.
SCREENS = {
    "main": [*"....."],
    "settings": ["tab"],
    "network": [".", "n"],
    "hidden_space": [".", "n", "shift+tab"],
    "steps": ["b", "right", "right"],
}


def style(pen):
    words = [f"#{pen.ink:06x} on #{pen.paper:06x}"]
    return " ".join(words + [word for word in ("bold", "reverse") if getattr(pen, word)])


def snapshot(ui):
    """The text, then a map with a symbol for each cell's style, then what the symbols mean."""
    styles = [[style(pen) for _, pen in row] for row in ui.cells]
    used = sorted({name for row in styles for name in row})
    commonest = max(used, key=lambda name: sum(row.count(name) for row in styles))
    symbols = dict(zip(sorted(used, key=lambda name: name != commonest), SYMBOLS, strict=False))
    text = [line.rstrip() for line in ui.text.split("\n")]
    colours = ["".join(symbols[name] for name in row) for row in styles]
    key = [f"{symbol} {name}" for name, symbol in symbols.items()]
    return "\n".join([*text, "", *colours, "", *key, ""])


@pytest.mark.parametrize("name", SCREENS)
def test_the_screen_looks_as_it_did(name, request):
    with app("xor", "--paused") as ui:
        ui.press(*SCREENS[name])
        screen = snapshot(ui)
    path = FOLDER / f"{name}.txt"
    if request.config.getoption("--renew"):
        path.write_text(screen, encoding="utf-8")
    assert screen == path.read_text(encoding="utf-8"), "If this is meant, run again with --renew."
