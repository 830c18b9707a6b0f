"""`tui-nn class FOLDER`: what a class has handed in, live or as CSV."""

from pathlib import Path

import click

from tui_nn.errors import tell
from tui_nn.features.classroom.results import by_lesson, left_out, table
from tui_nn.features.lessons.hand_in import Collector
from tui_nn.tables.writing import csv_text
from tui_nn.terminal import environment


@click.command()
@click.argument("folder")
@click.option("--csv", "as_csv", is_flag=True, help="Print a row for each learner and lesson")
@click.option("--ascii", "ascii_only", is_flag=True, help="Draw with ASCII characters only")
def command(folder: str, as_csv: bool, ascii_only: bool) -> int:
    """Watch a class. Learners hand in with: tui-nn lesson NAME --hand-in FOLDER"""
    environment.require_unix()  # records are told apart by their files' owners
    collector = Collector(Path(folder).absolute())
    collected = collector.collect()
    if as_csv:
        click.echo(csv_text(table(by_lesson(collected.papers))), nl=False)
        if words := left_out(collected):
            tell(f"{words}: damaged, unreadable, past a limit, or no record.")
        return 0

    environment.require_terminal()
    from tui_nn.features.classroom.screen import ClassApp

    return ClassApp(collector, ascii_only).run_and_tidy()
