"""`tui-nn race`: settings and kinds of model side by side, on screen, as a table or as JSON.

Without a screen, a comparison's trials are shared among all the cores.
"""

import json
import os
import shlex
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from tui_nn import flags
from tui_nn.app.board import Board
from tui_nn.errors import UserError, complain, tell, tell_lines
from tui_nn.features.races import results
from tui_nn.features.races.comparison import USUAL_FOLDS, Comparison
from tui_nn.features.races.entries import MODEL_OPTIONS, combinations, parse_lane, parse_try
from tui_nn.features.races.race import DEFAULT_TARGET, MOST_SIDE_BY_SIDE, Race
from tui_nn.features.races.ready import optimizer_lanes
from tui_nn.flags import GroupedCommand
from tui_nn.plugins.catalogue import ENGINE
from tui_nn.plugins.faults import PluginError
from tui_nn.runs.jobs import Failure, InlineRunner, Pool
from tui_nn.runs.opening import open_run
from tui_nn.runs.run_file import SavedRun
from tui_nn.settings.overrides import Overrides
from tui_nn.settings.parsers import number, whole
from tui_nn.terminal.progress import ProgressBar
from tui_nn.training.cross_validation import estimated_work

if TYPE_CHECKING:
    from tui_nn.app.context import Context
    from tui_nn.app.launch import Launch

QUICK_WORK = 500_000_000  # multiplications, which are done sooner than workers could start
WORKERS_MEMORY = 4e9  # bytes, in all; each has a few copies of the points
_MODEL_FLAGS = [
    click.Option(
        ["--C", "--c", "c"] if name == "c" else [f"--{name}"],
        metavar="NAME" if option.choices else "N",
        help=option.help,
    )
    for name, option in MODEL_OPTIONS.items()
]
_LANE = click.Command("--lane", params=[*_MODEL_FLAGS, *flags.SETTINGS], add_help_option=False)
_OWN_FLAGS = [
    click.Option(
        ["--lane", "lanes"], multiple=True, metavar='"OPTIONS"', help="One lane's own settings"
    ),
    click.Option(
        ["--try", "tries"], multiple=True, metavar="NAME=A/B/C",
        help="Race every combination, on folds of the training points",
    ),
    click.Option(
        ["--repeats"], callback=flags.checked_by(whole(1, 1000)), default="1", metavar="N",
        help="Repeat with new weights and a new split, to measure the noise",
    ),
    click.Option(
        ["--folds"], callback=flags.checked_by(whole(2, 20)), metavar="N",
        help=f"Judge on this many folds (with --try, {USUAL_FOLDS} by default)",
    ),
    click.Option(
        ["--target"], callback=flags.checked_by(number(0, 1)), metavar="N",
        help="The (test) accuracy or R² to time (default 0.99)"
    ),
    click.Option(["--table"], is_flag=True, help="Print a table, and use no screen"),
    click.Option(["--json", "as_json"], is_flag=True, help="Print JSON, and use no screen"),
]  # fmt: skip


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


@click.command(
    cls=GroupedCommand,
    params=[*_OWN_FLAGS, *_MODEL_FLAGS, *flags.SETTINGS, *flags.COLUMNS, *flags.APP],
)
@click.argument("data")
def command(data: str, table: bool, as_json: bool, **values: Any) -> "Launch | int":
    """Race lanes of settings on DATA (by default, optimizers). Other options apply to all."""
    opened = open_run(data, flags.changes(values), flags.columns(values))
    contest = _contest(opened.saved, values)

    def without_screen() -> int:
        tell_lines(opened.notice)
        return run_and_print(contest, as_json)

    if table or as_json:
        return without_screen()
    contest.pause(values["paused"])
    launch = flags.launch([Board.of(opened)], values)
    launch.openings.append(partial(_show, contest))
    launch.without_screen = None if values["paused"] or values["record"] else without_screen
    return launch


def _show(contest: Race | Comparison, context: "Context") -> None:
    from tui_nn.features.races.view import show_contest

    show_contest(context, contest)


def _contest(saved: SavedRun, values: flags.Values) -> Race | Comparison:
    source, run, _ = saved
    lanes = [_lane_changes(number, text) for number, text in enumerate(values["lanes"], 1)]
    tries, shared = [parse_try(text) for text in values["tries"]], _model_changes(values)
    if not (lanes or tries):  # a model is raced against the network, and otherwise optimizers race
        lanes, shared = [{}, shared] if shared else optimizer_lanes(run.settings), {}
    lanes = combinations(lanes or [{}], tries, shared)
    repeats, folds = values["repeats"], values["folds"] or (USUAL_FOLDS if tries else None)
    target = values["target"]
    if repeats == 1 and not folds and len(lanes) <= MOST_SIDE_BY_SIDE:
        return Race(source, run, lanes, DEFAULT_TARGET if target is None else target)
    if target is not None:
        raise UserError("--target times a single race of two to four lanes; leave it out here.")
    return Comparison(source, run, lanes, repeats, folds)


def _model_changes(values: flags.Values) -> dict[str, Any]:
    return parse_lane({name: values[name] for name in MODEL_OPTIONS if values[name] is not None})


def _lane_changes(number: int, text: str) -> Overrides:
    """Parse one lane's flags. Its engine is not loaded yet, so a broken one fails only its lane."""
    try:
        values = _LANE.make_context("--lane", shlex.split(text)).params
        changes = _model_changes(values) | flags.typed_settings(values)
        ENGINE.require(changes.get("engine", "numpy"))
        return changes
    except click.ClickException as error:
        cause = error.format_message().rstrip(".")
        raise UserError(f'Lane {number}: {cause}; give flags, as in --lane "--lr 0.1".') from None
    except (ValueError, UserError) as error:
        raise UserError(f"Lane {number}: {error}") from None
