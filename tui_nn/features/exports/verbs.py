"""`tui-nn export` and `tui-nn predict`: what can be done with a saved run."""

import sys
from pathlib import Path

import click

from tui_nn import flags
from tui_nn.errors import tell
from tui_nn.features.exports.predictions import predictions_csv
from tui_nn.runs import run_file
from tui_nn.runs.changed_code import plugin_warning
from tui_nn.tables.layout.files import read_file
from tui_nn.tables.options import ReadOptions


@click.command(params=[flags.FORCE, flags.PLUGIN])
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--torch", is_flag=True, help="Make the .py a PyTorch script that repeats the run")
@click.option("--mark-test", is_flag=True, help="Give the .csv a column that says train or test")
@click.option("--float64", is_flag=True, help="Make the .onnx compute in float64")
@click.option("--curve", is_flag=True, help="Make the .svg the loss curve, and not the plane")
def export_command(run: Path, out: Path, force: bool, **kind: bool) -> None:
    """Write RUN's report (.html), points (.csv), plane (.svg), predict() (.py) or model (.onnx)."""
    from tui_nn.features.exports.formats import export  # `predict` need not wait for it

    saved = run_file.load(run)
    tell(plugin_warning(saved.run))
    tell(export(saved.source, saved.run, out, force, "--force", **kind))


@click.command(params=[*flags.COORDINATES, *flags.FORMAT, flags.PLUGIN])
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True))
@click.option("--mark-test", is_flag=True, help="Add a column that says train or test, if known")
@click.option("--keep", metavar="A,B", help="Print just these columns, and the answer as the label")
def predict_command(
    run: Path, file: Path, mark_test: bool, keep: str | None, **given: str | None
) -> None:
    """Print each row of FILE as CSV, with its class and the probabilities, or its value."""
    source, saved, _ = run_file.load(run)
    for flag in ("missing", "decimal"):  # these hold for new rows too
        given[flag] = given[flag] or source.options.given.get(flag)
    options = ReadOptions(**given)
    tell(plugin_warning(saved))
    table = read_file(file, options, saved.data.inputs.names)
    text, notes = predictions_csv(saved.model, table, options, mark_test, keep)
    sys.stdout.buffer.write(text.encode())
    for note in notes:
        tell(note)
