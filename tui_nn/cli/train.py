"""`tui-nn train`: the same loop as the app's, without a screen."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import click

from tui_nn import files, flags
from tui_nn.cli import interrupts
from tui_nn.draw.viewport import ticks
from tui_nn.errors import UserError, complain, tell, tell_lines
from tui_nn.flags import GroupedCommand
from tui_nn.plugins.faults import PluginError
from tui_nn.runs import run_file
from tui_nn.runs.advice import advice
from tui_nn.runs.jobs import train
from tui_nn.runs.opening import open_run
from tui_nn.runs.own_work import check_target
from tui_nn.runs.run import Run
from tui_nn.runs.run_file import SavedRun
from tui_nn.settings.parsers import whole
from tui_nn.settings.sources import PRESETS
from tui_nn.terminal.progress import ProgressBar
from tui_nn.text import duration
from tui_nn.training.metrics import Metrics
from tui_nn.training.state import Position
from tui_nn.views.report.report import Report

SLICE_SECONDS = 0.2  # the time between updates of the progress bar


@click.command(
    cls=GroupedCommand, params=[*flags.SETTINGS, *flags.COLUMNS, flags.FORCE, flags.PLUGIN]
)
@click.argument("data")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of a table")
@click.option(
    "--log-every",
    callback=flags.checked_by(whole(1, 10**9)),
    metavar="N",
    help="Print every Nth epoch",
)
@click.option("--save", type=click.Path(path_type=Path), metavar="RUN.json", help="Save the run")
def command(
    data: str, as_json: bool, log_every: int | None, save: Path | None, force: bool, **values: Any
) -> int:
    """Train without a screen. DATA is a preset, a data file or a saved run."""
    opened = open_run(data, flags.changes(values), flags.columns(values)).with_penalty()
    saved = opened.saved
    if save is not None:
        saved.source.protect(save)
        check_target(save, force, saved)
    run = saved.run
    if run.is_empty:
        raise UserError(f"{data} has no points to train on; add some in the app first.")
    tell_lines(opened.notice)
    tell(opened.penalty)

    rows, seconds = [], 0.0
    table = _EpochPrinter(run, is_essential=save is None)
    with interrupts.raised(lambda: _save(saved, save, force) if save else None) as watchdog:
        try:
            for row, so_far in _log(run, _logged_epochs(saved, log_every), save is not None):
                rows.append(row)
                seconds = so_far
                if not as_json:
                    table.print(row)
        except PluginError as error:
            return complain(str(error), exit_code=1)
        except interrupts.Interrupted as interruption:
            return interruption.exit_code
        finally:
            with interrupts.ignored():
                watchdog.keep_work()
    if table.failure is not None:
        raise table.failure
    report = Report.of(saved.source, run)
    if as_json:
        judged = {"split": report.split_json(), "verdict": report.verdict_json()}
        click.echo(json.dumps(_report(run, rows, seconds) | judged))
    words = advice(run)
    if run.has_diverged:
        return complain(f"Diverged: {words[0].lower()}{words[1:]}", exit_code=1)
    if not as_json:
        size = f"{run.shape}, {run.model.network.parameter_count} parameters"
        tell(f"{size}: {duration(seconds)} on the {run.settings.engine} engine")
    tell(words)
    if not as_json:
        for sentence in (report.note_on_loss, *report.verdict_texts):
            tell(sentence)
    return 0


def _save(saved: SavedRun, path: Path, force: bool) -> None:
    check_target(path, force, saved)  # someone may have written to it during training
    verb = "Replaced" if files.exists(path) else "Saved"
    run_file.save(saved, path)
    tell(f"{verb} {path}, at epoch {saved.run.epoch}.")


class _EpochPrinter:
    """Prints the rows. If their reader goes away, training goes on unless they are essential."""

    def __init__(self, run: Run, is_essential: bool) -> None:
        self._run, self._is_essential = run, is_essential
        self._is_empty = True
        self.failure: OSError | None = None

    def print(self, row: Metrics) -> None:
        try:
            if self.failure is None:
                _print_row(self._run, row, is_first=self._is_empty)
        except OSError as error:
            if self._is_essential:
                raise
            self.failure = error
        self._is_empty = False


def _logged_epochs(saved: SavedRun, every: int | None) -> Sequence[int]:
    total, preset = saved.run.goal, PRESETS.get(saved.source.name)
    if every is not None:
        return range(0, total, every)
    if preset and preset.logged_epochs and total <= 2 * preset.settings.epochs:
        *_, before, last = preset.logged_epochs
        return [*preset.logged_epochs, *range(2 * last - before, total, last - before)]
    return sorted({int(tick) for tick in ticks(0, total, 10)})


def _train_to(run: Run, stop: Position, bar: ProgressBar, keeps_curve: bool) -> float:
    """Train in slices, so that the bar moves. Return the seconds that the steps took."""
    seconds = 0.0
    while run.needs_measuring or (run.state.position < stop and not run.has_diverged):
        epochs = max(1, int(SLICE_SECONDS / run.epoch_seconds)) if run.epoch_seconds else 1
        job = run.job_towards(min(stop, Position(run.epoch + epochs)))
        progress = train(job.data, job.segments[0]._replace(charted=keeps_curve))
        with interrupts.postponed():
            run.absorb(job, [progress])
        seconds += progress.seconds
        bar.show(run.epoch)
    return seconds


def _log(run: Run, epochs: Sequence[int], keeps_curve: bool) -> Iterator[tuple[Metrics, float]]:
    """Yield the row and the time so far at these epochs and the last, old rows included."""
    start, logged, seconds = run.state.position, None, 0.0
    yield from ((row, 0.0) for row in run.history.before(start.epoch).rows if row.epoch in epochs)
    stops = (Position(epoch) for epoch in epochs if start <= Position(epoch) and epoch < run.goal)
    with closing(ProgressBar(run.goal)) as bar:
        for stop in chain(stops, [max(start, Position(run.goal))]):
            seconds += _train_to(run, stop, bar, keeps_curve)
            if run.metrics is not None and run.epoch != logged:
                logged = run.epoch
                yield run.metrics, seconds
            if run.has_diverged:
                return


def _fields(run: Run, row: Metrics) -> dict[str, float]:
    score = "r2" if run.data.is_regression else "accuracy"
    names = ("epoch", "loss", score, "test_loss", f"test_{score}")
    return {name: value for name, value in zip(names, row, strict=True) if value is not None}


def _print_row(run: Run, row: Metrics, is_first: bool) -> None:
    fields = _fields(run, row)
    if is_first:
        print(
            "".join(f"{name.replace('_', ' '):>{7 if name == 'epoch' else 15}}" for name in fields)
        )
    cells = [f"{row.epoch:>7}"]
    for name, value in list(fields.items())[1:]:
        if name.endswith("accuracy"):
            total = int((run.data.test == name.startswith("test")).sum())
            cells.append(f"{f'{round(value * total)}/{total}':>15}")
        else:
            cells.append(
                f"{value:>15.6f}" if value == 0 or 1e-5 <= abs(value) < 1e7 else f"{value:>15.3e}"
            )
    print("".join(cells), flush=True)


def _report(run: Run, rows: list[Metrics], seconds: float) -> dict[str, object]:
    return {
        "points": len(run.data),
        "classes": run.data.classes,
        "parameters": run.model.network.parameter_count,
        "engine": run.settings.engine,
        "seconds": seconds,
        "history": [_fields(run, row) for row in rows],
    }
