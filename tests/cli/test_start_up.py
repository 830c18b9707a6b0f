"""ctrl+c while the program is starting."""

import sys
import termios
import tomllib
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.helpers import ROOT
from tests.support.pty_terminal import Terminal, is_gone

# Runs the installed command's entry point, and interrupts it at the moment that is named.
INTERRUPTED = """
import os, signal, sys, psutil

def interrupt():
    with open("workers", "w") as file:
        print(*(child.pid for child in psutil.Process().children()), file=file)
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise ImportError("as a compiled module reports it") from None

def watch(frame, event, _):
    if event == "call" and moment in (frame.f_code.co_qualname, frame.f_globals.get("__name__")):
        sys.setprofile(None)
        interrupt()

module, function, moment = sys.argv[1:]
del sys.argv[1:]
sys.setprofile(watch)
getattr(__import__(module, fromlist=[function]), function)()
"""


@pytest.mark.parametrize(
    "moment",
    [
        "click",
        "numpy",
        "textual",
        "App.run_async",
        "LinuxDriver.start_application_mode",
        "TuiNN.on_mount",
    ],
)
def test_ctrl_c_at_any_moment_leaves_nothing_behind(moment):
    entry = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]["tui-nn"]
    with Terminal([sys.executable, "-c", INTERRUPTED, *entry.split(":"), moment]) as terminal:
        assert terminal.exit_code() == 130
        assert b"Traceback" not in terminal.output
        assert termios.tcgetattr(terminal.fd) == terminal.first_modes
        assert terminal.output.count(b"\x1b[?1049h") == terminal.output.count(b"\x1b[?1049l")
        workers = [int(pid) for pid in Path("workers").read_text().split()]
        terminal.until(lambda: all(map(is_gone, workers)))


def test_the_first_frame_waits_for_nothing_that_it_does_not_show():
    script = (
        "import sys, tui_nn.cli\n"
        "try: tui_nn.cli.main()\n"
        "finally: print(*sys.modules, file=open('loaded', 'w'))"
    )
    with Terminal([sys.executable, "-c", script, "--paused"]) as terminal:
        terminal.see("paused")
        terminal.send("q")
        assert terminal.exit_code() == 0
    loaded = Path("loaded").read_text().split()
    assert "tui_nn.views.plane.view" in loaded
    later = ("exports.formats", "lessons.lesson", "races.race", "serve.verb")
    for module in ("tables.cells", "views.network.view", *(f"features.{name}" for name in later)):
        assert find_spec(f"tui_nn.{module}") and f"tui_nn.{module}" not in loaded
    assert not {"asyncssh", "pygments", "pyte", "PIL", "sklearn"} & {*loaded}
