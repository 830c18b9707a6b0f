"""The app as a script opens it: `python -m` this, with the log and what the script prints to."""

import os
import signal
import sys
import threading
import time
from pathlib import Path

from tui_nn import features
from tui_nn.app.application import run_live
from tui_nn.app.board import Board
from tui_nn.app.context import Extension
from tui_nn.app.keymap import command
from tui_nn.app.launch import Launch
from tui_nn.errors import UserError, complain
from tui_nn.features.monitor.reader import Log
from tui_nn.features.monitor.verb import on_logs
from tui_nn.features.monitor.window import INTERRUPTED, Printed

GLANCE_SECONDS = 0.1


class ScriptCommands(Extension):
    """The script hears of ctrl+c through the exit code, once the terminal is its own again."""

    was_interrupted = False

    @command("ctrl+c", "Interrupt the script")
    def interrupt(self) -> None:
        ScriptCommands.was_interrupted = True
        os.kill(os.getpid(), signal.SIGTERM)


def _end_with(script: int) -> None:
    """A script that is killed leaves the terminal to the shell, so the app must go too."""
    while os.getppid() == script:
        time.sleep(GLANCE_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)


def main(log: str, printed: str, script: str) -> int:
    os.nice(5)  # the training comes first
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # before the app has the keys, the script gets it
    try:
        launch = on_logs(Launch([Board.of_preset("xor")]), [Log(Path(log))])
    except UserError as error:
        return complain(str(error))
    launch.extensions.append(ScriptCommands)
    threading.Thread(target=_end_with, args=[int(script)], daemon=True).start()
    exit_code = run_live(launch, features.installed())
    if os.getppid() != int(script):
        Printed(int(printed)).give_back(1)
    return INTERRUPTED if ScriptCommands.was_interrupted else exit_code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
