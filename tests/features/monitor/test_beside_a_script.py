"""In a real terminal the app opens by itself, and the script keeps what is its own."""

import re
import sys
from pathlib import Path

import pytest

from tests.support.helpers import ROOT
from tests.support.pty_terminal import Terminal, assert_restored, is_gone
from tui_nn.features.monitor.reader import Log

SCRIPT = """
import os, sys, time
from tests.support.logs import X, Y, api, logit
with api.monitor(logit, X, Y, show={show}) as monitor:
    print("from print")
    os.write(2, b"from C\\n")
    while not os.path.exists("go"):
        monitor.log(loss=0.5)
        time.sleep(0.01)
    print("at the end")
    {last}
open("saved", "w").close()
"""


def script(last="", show=True, shell="exec {}"):
    Path("train.py").write_text(SCRIPT.format(last=last, show=show))
    command = ["bash", "-mc", shell.format(f"{sys.executable} train.py")]
    return Terminal(command, env={"PYTHONPATH": str(ROOT)})


def test_the_app_stays_while_the_script_goes_on_and_then_gives_back_its_prints():
    with script() as terminal:
        terminal.see("running")
        Path("go").touch()
        terminal.see("finished")
        terminal.until(Path("saved").exists)
        assert b"from" not in terminal.output
        terminal.send("q")
        assert terminal.exit_code() == 0
        assert terminal.text.split() == ["from", "print", "from", "C", "at", "the", "end"]
        assert_restored(terminal)


def test_q_lets_training_go_on():
    with script() as terminal:
        terminal.see("running")
        terminal.send("q")
        terminal.see("from C")
        assert Log(Path("fit.nnlog")).state == "running"
        Path("go").touch()
        assert terminal.exit_code() == 0
        assert "at the end" in terminal.text


def test_ctrl_c_interrupts_the_script():
    with script() as terminal:
        terminal.see("running")
        terminal.send("\x03")
        assert terminal.exit_code() != 0
        assert "KeyboardInterrupt" in terminal.text
        assert Log(Path("fit.nnlog")).state == "interrupted"
        assert_restored(terminal)


def test_a_traceback_is_given_back():
    Path("go").touch()
    with script("1 / 0") as terminal:
        terminal.see(r"failed[\s\S]*ZeroDivisionError: division by zero")
        terminal.send("\x03")
        assert terminal.exit_code() == 1
        assert terminal.text.count("Traceback") == 1


def test_the_app_leaves_with_a_script_that_is_killed():
    with script(shell="{}; sleep 100") as terminal:
        terminal.see("running")
        _, python, viewer = terminal.family
        python.kill()
        terminal.until(lambda: is_gone(viewer))
        terminal.see("from C")
        assert terminal.output.rindex(b"\x1b[?1049l") > terminal.output.rindex(b"\x1b[?1049h")


def test_a_second_monitor_takes_over_the_terminal():
    Path("go").touch()
    second = "\nwith api.monitor(logit, X, Y, path='next.nnlog'): print('second')"
    with script(second) as terminal:
        terminal.see("next.nnlog")
        terminal.send("q")
        assert terminal.exit_code() == 0
        assert re.search(rb"(?s)from print.*at the end.*next\.nnlog.*second", terminal.output)


@pytest.mark.parametrize(
    "how", [{"show": False}, {"shell": "nohup {}"}, {"shell": "{} | cat"}, {"shell": "{} & wait"}]
)
def test_with_no_terminal_of_its_own_nothing_is_drawn(how):
    Path("go").touch()
    with script(**how) as terminal:
        assert terminal.exit_code() == 0
        assert b"\x1b" not in terminal.output
    assert Log(Path("fit.nnlog")).state == "finished"
