"""`tui-nn export`: a saved run as points, a picture, Python or an ONNX model."""

from pathlib import Path

import click

from tui_nn.cli import flags
from tui_nn.runs.changed_code import plugin_warning
from tui_nn.store import run_file
from tui_nn.store.exports import export


@click.command(params=[flags.FORCE, flags.PLUGIN])
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--torch", is_flag=True, help="Make the .py a PyTorch script that repeats the run")
@click.option("--mark-test", is_flag=True, help="Give the .csv a column that says train or test")
@click.option("--float64", is_flag=True, help="Make the .onnx compute in float64")
def command(run: Path, out: Path, force: bool, **kind: bool) -> None:
    """Write RUN's points (.csv), plane (.svg), predict(x, y) (.py) or model (.onnx) to OUT."""
    saved = run_file.load(run)
    if warning := plugin_warning(saved.run):
        click.echo(warning, err=True)
    if note := export(saved.source, saved.run, out, force, "--force", **kind):
        click.echo(note, err=True)
