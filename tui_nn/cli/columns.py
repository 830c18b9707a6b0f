"""`tui-nn columns`: the record of how a table is read."""

from pathlib import Path
from typing import Any

import click

from tui_nn import files, flags
from tui_nn.errors import UserError, complain
from tui_nn.flags import GroupedCommand
from tui_nn.runs import run_file
from tui_nn.runs.opening import asked_split, asked_task
from tui_nn.settings.sources import PRESETS
from tui_nn.tables.layout.files import read_file
from tui_nn.tables.options import ChooseColumns
from tui_nn.tables.printing import as_text, on_passed_over
from tui_nn.tables.reading import read
from tui_nn.tables.roles.jobs import usual_jobs
from tui_nn.tables.types.kinds import read_types


@click.command(cls=GroupedCommand, params=[*flags.COLUMNS, *flags.SETTINGS, flags.PLUGIN])
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True))
def command(file: Path, **values: Any) -> int:
    """Say what every line of FILE is, and each column's type and role, and why."""
    if (str(file) in PRESETS and not files.exists(file)) or run_file.is_saved_run(file):
        raise UserError(f"{file} is a preset or a saved run; name a data file.")
    changes, options = flags.changes(values), flags.columns(values)
    layout = read_file(file, options)
    try:
        click.echo(read(layout, options, asked_task(changes), asked_split(changes)))
    except UserError as error:  # what was found until then may show the way out
        table = read_types(layout, options)
        remarks = [*on_passed_over(layout), *layout.remarks]
        click.echo(as_text(table, usual_jobs(table, None), remarks))
        return complain(str(error), exit_code=0 if isinstance(error, ChooseColumns) else 2)
    return 0
