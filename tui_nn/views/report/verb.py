"""`tui-nn report`: the report on a saved run, as text or as JSON."""

import json
from pathlib import Path

import click

from tui_nn import flags
from tui_nn.draw.canvas import as_text
from tui_nn.draw.colours import Depth
from tui_nn.draw.theme import Theme
from tui_nn.errors import tell
from tui_nn.runs import run_file
from tui_nn.runs.changed_code import plugin_warning
from tui_nn.runs.run import Run
from tui_nn.text import plain
from tui_nn.views.report import tables
from tui_nn.views.report.plots import predicted_against_true
from tui_nn.views.report.report import Report
from tui_nn.views.report.tables import TextTable

PLOT_SIZE = 60, 18


@click.command(params=[flags.PLUGIN])
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of tables")
def command(run: Path, as_json: bool) -> None:
    """Say how good RUN is, which columns matter to it, and which rows it gets most wrong."""
    source, saved, _ = run_file.load(run)
    tell(plugin_warning(saved))
    report = Report.of(source, saved)
    click.echo(json.dumps(report.as_json()) if as_json else _as_text(saved, report))


def _as_text(run: Run, report: Report) -> str:
    judged = report.judged
    sections = [[run.description], report.verdict_texts, _section(tables.scores_table(report))]
    if report.data.classes:
        sections.append(_section(tables.confusion_table(judged)))
    else:
        plot = predicted_against_true(judged, PLOT_SIZE, Theme(Depth.NONE, ascii_only=True))
        title = f"Predicted against true, for the {judged.name} rows"
        sections.append([title, *(f"  {line}" for line in as_text(plot).split("\n"))])
    if report.importance is not None:
        sections.append(_section(tables.importance_table(report.importance)))
    if report.effects:
        effects = tables.effects_table(report.effects)
        sections.append(_section(effects, longest=100))
    sections.append(_section(tables.worst_table(judged)))
    return "\n\n".join("\n".join(plain(line).rstrip() for line in lines) for lines in sections)


def _section(table: TextTable, longest: int = 30) -> list[str]:
    return [table.title, *(f"  {line}" for line in (*tables.as_lines(table, longest), table.note))]
