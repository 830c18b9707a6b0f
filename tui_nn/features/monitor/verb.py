"""`tui-nn watch LOG...`, which is also what `tui-nn fit.nnlog` does."""

from pathlib import Path
from typing import Any

import click

from tui_nn import files, flags
from tui_nn.app.board import Board
from tui_nn.app.launch import Launch
from tui_nn.errors import UserError
from tui_nn.evaluation.scores import plain_metric
from tui_nn.features.monitor.curves import number_text, verdict_words
from tui_nn.features.monitor.reader import Log, value_at
from tui_nn.features.monitor.replay import Replay, trouble
from tui_nn.features.monitor.view import LogCommands, LogView
from tui_nn.nn.metrics import name_of
from tui_nn.runs.own_work import check_target
from tui_nn.text import plain

MOST_LOGS = 8
_SCREEN = [flag for flag in flags.SCREEN if flag.name not in ("speed", "paused")]


@click.command(params=[*_SCREEN, flags.FORCE])
@click.argument("paths", metavar="LOG...", nargs=-1, required=True, type=click.Path(path_type=Path))
def command(paths: tuple[Path, ...], **values: Any) -> Launch:
    """Follow the log that api.monitor writes, or play it back. Several stand side by side."""
    if len(paths) > MOST_LOGS:
        raise UserError(f"Up to {MOST_LOGS} logs stand side by side, not {len(paths)}.")
    launch = flags.launch([Board.of_preset("xor")], {**values, "speed": None, "paused": True})
    return on_logs(launch, [Log(path) for path in paths])


def on_logs(launch: Launch, logs: list[Log]) -> Launch:
    def print_summary() -> int:
        click.echo("\n".join(map(summary, logs)))
        return 0

    launch.subject, launch.home, launch.without_screen = Replay(logs), LogView, print_summary
    launch.extensions.append(LogCommands)
    return launch


def summary(log: Log) -> str:
    facts = [f"{name} {number_text(value_at(log.curve(name), log.step))}" for name in log.names]
    if (picture := log.picture_at(log.step)) and picture.output:
        metric = plain_metric(log.data)
        facts.append(f"{metric.title} {metric.text(picture.score)}")
        if picture.test_score is not None:
            facts.append(f"test {metric.title} {metric.text(picture.test_score)}")
    line = f"{log.path}: {log.state}, at step {log.step}; {', '.join(facts)}".removesuffix("; ")
    sentences = f"{line}.", verdict_words(log, log.step), trouble(log, log.step)
    return plain(" ".join(filter(None, sentences)))


@click.command(params=[flags.FORCE])
@click.argument("log_path", metavar="LOG", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def export_command(log_path: Path, out: Path, force: bool) -> None:
    """Write LOG's curves as CSV: a row for each step, and a column for each name."""
    from tui_nn.tables.writing import csv_text

    log = Log(log_path)
    if out.suffix.lower() != ".csv":
        raise UserError(f"A log's curves are written as CSV; end {out.name} in .csv.")
    check_target(out, force)
    score = name_of(plain_metric(log.data))
    curves = [(name, dict(log.curve(name))) for name in log.names]
    for field in ("loss", "score", "test_loss", "test_score"):
        if measured := log.measured(field):
            curves.append((f"measured_{field.replace('score', score)}", dict(measured)))
    steps = sorted({step for _, values in curves for step in values})
    rows = [[step, *(values.get(step, "") for _, values in curves)] for step in steps]
    files.write_atomically(out, csv_text([["step", *(name for name, _ in curves)], *rows]).encode())
