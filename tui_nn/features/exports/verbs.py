"""`tui-nn export` and `tui-nn predict`: what can be done with a saved run."""

import sys
from pathlib import Path

import click
import numpy as np

from tui_nn import flags
from tui_nn.errors import tell
from tui_nn.features.exports.formats import export
from tui_nn.runs import run_file
from tui_nn.runs.changed_code import plugin_warning
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.points import read_inputs
from tui_nn.tables.reading import read_table
from tui_nn.tables.spellings import UNSAVED, to_name
from tui_nn.tables.writing import csv_text
from tui_nn.text import count


@click.command(params=[flags.FORCE, flags.PLUGIN])
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--torch", is_flag=True, help="Make the .py a PyTorch script that repeats the run")
@click.option("--mark-test", is_flag=True, help="Give the .csv a column that says train or test")
@click.option("--float64", is_flag=True, help="Make the .onnx compute in float64")
def export_command(run: Path, out: Path, force: bool, **kind: bool) -> None:
    """Write RUN's points (.csv), plane (.svg), predict(x, y) (.py) or model (.onnx) to OUT."""
    saved = run_file.load(run)
    tell(plugin_warning(saved.run))
    tell(export(saved.source, saved.run, out, force, "--force", **kind))


def _as_given(cell: str) -> str:
    return "" if cell == UNSAVED else to_name(cell)


@click.command(params=[*flags.COORDINATES, *flags.FORMAT, flags.PLUGIN])
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True))
def predict_command(run: Path, file: Path, **given: str | None) -> None:
    """Print each row of FILE as CSV, with its class and the probabilities, or its value."""
    source, saved, _ = run_file.load(run)
    if given["missing"] is None:
        given["missing"] = source.options.missing
    options = ReadOptions(**given)
    tell(plugin_warning(saved))
    model = saved.model
    data = model.data
    table = read_table(file, options)
    values, markers = read_inputs(table, data.inputs, data.label, options)
    is_whole = data.inputs.fills_gaps | ~np.isnan(values.sum(axis=1))
    xy = data.inputs.as_rows(values[is_whole])
    predictions = model.predict(xy).tolist()
    if data.classes:
        pairs = zip(predictions, model.probabilities(xy).T.tolist(), strict=True)
        answers = iter([data.classes[int(index)], *chances] for index, chances in pairs)
    else:
        answers = iter([value] for value in predictions)

    added = ["prediction", *(f"p({name})" for name in data.classes)]
    header = [*(column.heading or column.name for column in table.columns), *added]
    cells = zip(*(column.cells.tolist() for column in table.columns), strict=True)
    rows = [
        (line, [*map(_as_given, row), *(next(answers) if whole else [""] * len(added))])
        for line, row, whole in zip(table.lines.tolist(), cells, is_whole, strict=True)
    ]
    # An empty row inside the table keeps its place, so that answers line up with their rows.
    empty = [line for line in table.empty_lines if table.lines[0] < line < table.lines[-1]]
    rows += [(line, [""] * len(header)) for line in empty]
    rows.sort(key=lambda row: row[0])
    sys.stdout.buffer.write(csv_text([header, *(row for _, row in rows)]).encode())
    for note in table.notes:
        tell(f"{table.name}: {note}.")
    if missing := len(rows) - len(xy):
        cause = markers or "a missing value"
        tell(f"No prediction for {count(missing, 'row')} with {cause}.")
