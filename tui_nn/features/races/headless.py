"""Racing without a screen. A comparison's trials are shared among all the cores."""

import json
import os
from contextlib import closing
from itertools import islice
from typing import Any

import click

from tui_nn.errors import UserError, complain, tell
from tui_nn.features.races import results
from tui_nn.features.races.comparison import Comparison
from tui_nn.features.races.race import Race
from tui_nn.plugins.faults import PluginError
from tui_nn.runs.jobs import Failure, InlineRunner, Pool
from tui_nn.terminal.progress import ProgressBar
from tui_nn.training.cross_validation import estimated_work

QUICK_WORK = 500_000_000  # multiplications, which are done sooner than workers could start
WORKERS_MEMORY = 4e9  # bytes, in all; each has a few copies of the points


def _pool(size: int, has_plug_ins: bool) -> Pool[Any]:
    """A plug-in may end the process that it runs in, so it is never run in this one."""
    if os.name != "posix" or (size == 1 and not has_plug_ins):
        return Pool([InlineRunner()])
    from tui_nn.runs.worker import WorkerRunner

    return Pool([WorkerRunner() for _ in range(size)])


def run_and_print(contest: Race | Comparison, as_json: bool) -> int:
    """Return the exit code."""
    try:
        if isinstance(contest, Race):
            run_race(contest)
            text = (
                json.dumps(results.race_json(contest)) if as_json else results.race_table(contest)
            )
            fates = [(lane.failure, lane.is_out) for lane in contest.lanes]
        else:
            run_comparison(contest)
            text = (
                json.dumps(results.comparison_json(contest))
                if as_json
                else results.comparison_table(contest)
            )
            fates = [(cell.failure, cell.is_out) for cell in contest.cells]
    except UserError as error:
        return complain(str(error), exit_code=1)
    click.echo(text)
    if any(failure for failure, _ in fates):
        return 1
    if all(is_out for _, is_out in fates):
        return complain("Every lane diverged; try lower rates.", exit_code=1)
    return 0


def run_race(race: Race) -> None:
    for lane in race.networks:
        try:
            lane.run.choose_penalty_here()
        except PluginError:  # training will meet it too, and drop the lane
            lane.run.leave_penalty_to_trials(False)
    has_plug_ins = any(run.settings.plug_ins for run in race.runs)
    with closing(_pool(1, has_plug_ins)) as pool, closing(ProgressBar(race.goal)) as bar:
        while job := race.plan(epochs=100):
            uncharted = [segment._replace(charted=False) for segment in job.segments]
            pool.submit(job._replace(segments=uncharted), tag=race)
            _, outcome = pool.next_outcome()
            if not isinstance(outcome, Failure):
                race.absorb(job, outcome)
            elif outcome.culprit is not None:
                tell(race.drop(outcome.culprit, outcome.message))
            else:
                raise UserError(outcome.message)
            bar.show(race.epoch)


def run_comparison(comparison: Comparison) -> None:
    has_plug_ins = any(cell.entry.run.settings.plug_ins for cell in comparison.cells)
    with (
        closing(_pool(_pool_size(comparison), has_plug_ins)) as pool,
        closing(ProgressBar(comparison.goal)) as bar,
    ):
        while comparison.due:
            waiting = (task for task in comparison.due if task not in pool.tags)
            for task in islice(waiting, pool.idle):
                pool.submit(comparison.job_for(task), tag=task)
            task, outcome = pool.next_outcome()
            if isinstance(outcome, Failure):
                tell(comparison.fail(task, outcome.message))
            else:
                comparison.settle(task, outcome[0])
            bar.show(comparison.epoch)


def _pool_size(comparison: Comparison) -> int:
    data, entries = comparison.data, [cell.entry for cell in comparison.cells]
    is_plain = not any(entry.classic or entry.run.chooses_penalty for entry in entries)
    work = sum(estimated_work(e.run.settings, data, e.run.settings.epochs) for e in entries)
    if is_plain and work * len(comparison.splits) < QUICK_WORK:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    affordable = int(WORKERS_MEMORY / (5 * data.rows.nbytes))
    return max(min(cores or 1, comparison.goal, affordable), 1)
