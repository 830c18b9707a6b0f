"""`tui-nn race`: settings side by side, on screen or as JSON."""

import json
import shlex
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import click

from tui_nn import flags
from tui_nn.app.board import Board
from tui_nn.errors import UserError, complain, tell
from tui_nn.features.races.race import DEFAULT_TARGET, Lane, Race
from tui_nn.features.races.ready import ready_races
from tui_nn.flags import GroupedCommand
from tui_nn.plugins.catalogue import ENGINE
from tui_nn.plugins.faults import PluginError
from tui_nn.runs.jobs import Failure, Job, Outcome, perform
from tui_nn.runs.opening import open_run
from tui_nn.settings.overrides import Overrides

if TYPE_CHECKING:
    from tui_nn.app.context import Context
    from tui_nn.app.launch import Launch

_LANE = click.Command("--lane", params=flags.SETTINGS, add_help_option=False)


@click.command(cls=GroupedCommand, params=[*flags.SETTINGS, *flags.COLUMNS, *flags.APP])
@click.argument("data")
@click.option("--lane", "lanes", multiple=True, metavar='"OPTIONS"', help="One lane's own settings")
@click.option("--target", metavar="N", help="The (test) accuracy or R² to time (default 0.99)")
@click.option("--json", "as_json", is_flag=True, help="Print the result, and use no screen")
def command(
    data: str, lanes: tuple[str, ...], target: str | None, as_json: bool, **values: Any
) -> "Launch | int":
    """Race two to four lanes on DATA (by default, optimizers). Other options apply to all."""
    opened = open_run(data, flags.changes(values), flags.columns(values))
    source, run, _ = opened.saved
    changes = [_lane_changes(n, lane) for n, lane in enumerate(lanes, 1)]
    score = flags.bounded("--target", target, 0, 1)
    changes = changes or ready_races(run.settings, run.data)["optimizers"]
    race = Race(source, run, changes, DEFAULT_TARGET if score is None else score)
    if as_json:
        tell(opened.summary)
        return _run_without_screen(race)

    def begin(context: "Context") -> None:
        from tui_nn.features.races.view import RaceView

        context.show(RaceView(context, race=race))

    race.pause(values["paused"])
    launch = flags.launch([Board.of(opened)], values)
    launch.openings.append(begin)
    return launch


def _lane_changes(number: int, text: str) -> Overrides:
    """Parse one lane's flags. Its engine is not loaded yet, so a broken one fails only its lane."""
    try:
        changes = flags.typed_settings(_LANE.make_context("--lane", shlex.split(text)).params)
        ENGINE.require(changes.get("engine", "numpy"))
        return changes
    except click.ClickException as error:
        raise UserError(f"Lane {number}: {error.format_message()}") from None
    except (ValueError, UserError) as error:
        raise UserError(f"Lane {number}: {error}") from None


def _run_without_screen(race: Race) -> int:
    for lane in race.lanes:
        try:
            lane.run.choose_penalty_here()
        except PluginError:  # training will meet it too, and drop the lane
            lane.run.leave_penalty_to_trials(False)
    with _performer(race) as perform_job:
        while job := race.plan(epochs=100):
            uncharted = [segment._replace(charted=False) for segment in job.segments]
            outcome = perform_job(job._replace(segments=uncharted))
            if not isinstance(outcome, Failure):
                race.absorb(job, outcome)
            elif outcome.culprit is not None:
                complain(race.drop(outcome.culprit, outcome.message))
            else:
                return complain(outcome.message, exit_code=1)
    lanes = [_result(lane, "r2" if race.data.is_regression else "accuracy") for lane in race.lanes]
    result = {
        "points": len(race.data),
        "target": race.target,
        "judged_on": "test" if race.has_test_points else "training",
        "leader": race.lanes.index(race.leader) + 1 if race.leader else None,
        "lanes": lanes,
    }
    click.echo(json.dumps(result))
    if any(lane.failure for lane in race.lanes):
        return 1
    return 0 if race.running else complain("Every lane diverged; try lower rates.", exit_code=1)


@contextmanager
def _performer(race: Race) -> Iterator[Callable[[Job], Outcome]]:
    """A plug-in may end the process that it runs in, so a race with one uses a worker."""
    if not any(lane.run.settings.plug_ins for lane in race.lanes):
        yield perform
        return
    from tui_nn.runs.worker import WorkerRunner

    def perform_in_worker(job: Job) -> Outcome:
        runner.submit(job)
        while (outcome := runner.poll()) is None:
            woken.acquire()
        return outcome

    with closing(WorkerRunner()) as runner:
        woken = threading.Semaphore(0)
        runner.on_outcome = woken.release
        yield perform_in_worker


def _result(lane: Lane, score: str) -> dict[str, object]:
    metrics, time_to_target = lane.run.metrics, lane.time_to_target
    return {
        "name": lane.name,
        "diverged": lane.run.has_diverged,
        "failure": lane.failure,
        "epoch": lane.run.epoch,
        "loss": metrics and metrics.loss,
        score: metrics and metrics.score,
        "test_loss": metrics and metrics.test_loss,
        f"test_{score}": metrics and metrics.test_score,
        "parameters": len(lane.run.start),
        "l2": lane.run.settings.l2,
        "seconds": lane.seconds,
        "epochs_to_target": time_to_target and time_to_target.epoch,
        "seconds_to_target": time_to_target and time_to_target.seconds,
    }
