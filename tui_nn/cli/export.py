"""`tui-nn export`: a saved run as points, a picture or a Python function."""

import click

from tui_nn import api


@click.command()
@click.argument("run")
@click.argument("out")
def command(run: str, out: str) -> None:
    """Write RUN's points (.csv), its plane (.svg) or a standalone predict(x, y) (.py) to OUT."""
    api.load(run).export(out)
