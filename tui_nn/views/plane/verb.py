"""`tui-nn [DATA]` and `tui-nn new`: the app."""

from typing import Any

import click

from tui_nn import flags
from tui_nn.app import resuming
from tui_nn.app.board import Board, Notice
from tui_nn.app.commands.files import OpenCommands
from tui_nn.app.context import Context
from tui_nn.app.launch import Launch
from tui_nn.errors import UserError
from tui_nn.flags import GroupedCommand
from tui_nn.runs.opening import open_run
from tui_nn.tables.options import ChooseColumns

HELP = """Watch a small neural network learn. DATA is a preset such as moons or digits,
a table such as birds.csv, or a saved run. In the app, ? lists the keys."""


@click.command(cls=GroupedCommand, params=[*flags.SETTINGS, *flags.COLUMNS, *flags.APP], help=HELP)
@click.argument("data", required=False)
@click.option("--resume", is_flag=True, help="Bring back the datasets and runs that you had open")
@click.version_option(package_name="tui-nn", message="tui-nn %(version)s")
def command(data: str | None, resume: bool, **values: Any) -> Launch:
    changes, columns = flags.changes(values), flags.columns(values)
    if resume:
        if data is not None:
            raise UserError("--resume brings back your own boards, so leave DATA out.")
        boards, notices = resuming.resume()
        launch = flags.launch(boards or [Board.of_preset("xor")], values)
        launch.is_resumed = bool(boards) and not changes
        launch.boards[0].configure(changes)
        for item in notices if boards else notices or [Notice("There is nothing to resume.")]:
            launch.boards[0].tell(item)
        return launch

    name = "xor" if data is None else data
    try:
        board = Board.of(open_run(name, changes, columns))
    except ChooseColumns as question:
        return _with_column_picker(name, question, values)
    return flags.launch([board], values)


@click.command(cls=GroupedCommand, params=[*flags.SETTINGS, *flags.APP])
@click.argument("name", default="drawing")
def new_command(name: str, **values: Any) -> Launch:
    """Draw your own points on an empty plane, and watch a network learn them."""
    return flags.launch([Board.blank(name, **flags.changes(values))], values)


def _with_column_picker(name: str, question: ChooseColumns, values: flags.Values) -> Launch:
    """The picker opens over XOR, which is what is left if the user cancels."""

    def ask(context: Context) -> None:
        changes, given = flags.changes(values), flags.columns(values)
        picker = OpenCommands(context).column_picker(
            name, question.table.layout, changes, given, paused=values["paused"]
        )
        context.prompts.open(picker)

    launch = flags.launch([Board.of_preset("xor")], values)
    launch.boards[0].run.pause()
    launch.openings.append(ask)
    return launch
