"""`tui-nn check`: test the code in a plug-in file."""

from pathlib import Path

import click

from tui_nn.cli import complain
from tui_nn.plugins.checks import check_file
from tui_nn.plugins.faults import PluginError
from tui_nn.plugins.loading import read
from tui_nn.text import plain


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def command(file: Path) -> int:
    """Run the Python FILE, and test its activations, optimizers and engines."""
    try:
        results = list(check_file(read(file)))
    except PluginError as error:
        return complain(str(error), exit_code=1)
    for _, sentence in results:
        click.echo(plain(sentence))
    return 0 if all(passed for passed, _ in results) else 1
