"""`tui-nn [DATA]`: the app."""

from typing import Any

import click

from tui_nn.cli import flags
from tui_nn.cli.grouped_help import GroupedCommand
from tui_nn.errors import UserError
from tui_nn.live import resuming
from tui_nn.live.board import Board
from tui_nn.live.loading import open_run
from tui_nn.live.news import News
from tui_nn.tables.options import ChooseColumns
from tui_nn.ui.shell.launch import Launch
from tui_nn.ui.shell.workbench import Workbench

HELP = """Watch a small neural network learn. DATA is a preset, a data file or a saved run.

\b
Other commands, each with its own --help:
  tui-nn lesson [NAME|FILE]    learn by predicting, then watching
  tui-nn class FOLDER          a class's progress and answers, live
  tui-nn train DATA            train without a screen
  tui-nn race DATA --lane ...  compare settings side by side
  tui-nn predict RUN FILE      predictions from a saved run, as CSV
  tui-nn export RUN OUT        a saved run as .py, .onnx, .svg or .csv
  tui-nn record TAPE -o OUT    a GIF or an asciicast, from a script
  tui-nn check FILE.py         test your own activation, optimizer or engine
  tui-nn list                  presets, engines, plug-ins and lessons
"""


@click.command(cls=GroupedCommand, params=[*flags.SETTINGS, *flags.COLUMNS, *flags.APP], help=HELP)
@click.argument("data", required=False)
@click.option("--resume", is_flag=True, help="Bring back the datasets and runs that you had open")
@click.version_option(package_name="tui-nn", message="tui-nn %(version)s")
def command(data: str | None, resume: bool, **values: Any) -> Launch:
    changes, columns = flags.changes(values), flags.columns(values)
    if resume:
        if data is not None:
            raise UserError("--resume brings back your own boards, so leave DATA out.")
        boards, news = resuming.resume()
        launch = flags.launch(boards or [Board.of_preset("xor")], values)
        launch.is_resumed = bool(boards) and not changes
        launch.boards[0].configure(changes)
        for item in news if boards else news or [News("There is nothing to resume.")]:
            launch.boards[0].tell(item)
        return launch

    name = "xor" if data is None else data
    try:
        board = Board.of(open_run(name, changes, columns))
    except ChooseColumns as question:
        return _with_column_picker(name, question, values)
    return flags.launch([board], values)


def _with_column_picker(name: str, question: ChooseColumns, values: flags.Values) -> Launch:
    """The picker opens over XOR, which is what is left if the user cancels."""

    def ask(bench: Workbench) -> None:
        changes, given = flags.changes(values), flags.columns(values)
        picker = bench.files.column_picker(
            name, question.table, changes, given, paused=values["paused"]
        )
        bench.prompts.open(picker)

    launch = flags.launch([Board.of_preset("xor")], values)
    launch.boards[0].run.pause()
    launch.openings.append(ask)
    return launch
