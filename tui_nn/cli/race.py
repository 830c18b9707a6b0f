"""`tui-nn race`: settings side by side, on screen or as JSON."""

import json
import shlex
from typing import TYPE_CHECKING, Any

import click

from tui_nn.cli import complain, flags
from tui_nn.engines.registry import EngineError
from tui_nn.errors import UserError
from tui_nn.text import plain
from tui_nn.training.loop import train
from tui_nn.training.opening import open_board
from tui_nn.training.options import Changes
from tui_nn.training.race import DEFAULT_TARGET, Lane, Race, ready_races

if TYPE_CHECKING:
    from tui_nn.ui.launch import Launch
    from tui_nn.ui.workbench import Workbench

_LANE = click.Command("--lane", params=flags.SETTINGS, add_help_option=False)


@click.command(params=[*flags.SETTINGS, *flags.COLUMNS, *flags.APP])
@click.argument("data")
@click.option("--lane", "lanes", multiple=True, metavar='"OPTIONS"', help="One lane's own settings")
@click.option("--target", metavar="N", help="The accuracy or R² to time (default 0.99)")
@click.option("--json", "as_json", is_flag=True, help="Print the result, and use no screen")
def command(
    data: str, lanes: tuple[str, ...], target: str | None, as_json: bool, **values: Any
) -> "Launch | int":
    """Race two to four lanes on DATA (by default, optimizers). Other options apply to all."""
    board, summary = open_board(data, flags.changes(values), flags.columns(values))
    changes = [_lane_changes(n, lane) for n, lane in enumerate(lanes, 1)]
    score = flags.bounded("--target", target, 0, 1)
    race = Race(
        board,
        changes or ready_races(board.run.settings)["optimizers"],
        DEFAULT_TARGET if score is None else score,
    )
    if as_json:
        if summary:
            click.echo(plain(summary), err=True)
        return _run_without_screen(race)

    def begin(bench: "Workbench") -> None:
        from tui_nn.ui.views.race import RaceView

        bench.show(RaceView(bench, race))

    race.paused = values["paused"]
    launch = flags.launch([board], values)
    launch.openings.append(begin)
    return launch


def _lane_changes(number: int, text: str) -> Changes:
    try:
        return flags.changes(_LANE.make_context("--lane", shlex.split(text)).params)
    except click.ClickException as error:
        raise UserError(f"Lane {number}: {error.format_message()}") from None
    except (ValueError, UserError) as error:
        raise UserError(f"Lane {number}: {error}") from None


def _run_without_screen(race: Race) -> int:
    try:
        while job := race.plan(epochs=100):
            legs = [leg._replace(charted=False) for leg in job.legs]
            race.absorb(job, [train(job.data, leg) for leg in legs])
    except EngineError as error:
        return complain(str(error), exit_code=1)
    lanes = [_result(lane, "r2" if race.data.is_regression else "accuracy") for lane in race.lanes]
    click.echo(json.dumps({"points": len(race.data), "target": race.target, "lanes": lanes}))
    return 0 if race.running else complain("Every lane diverged; try lower rates.", exit_code=1)


def _result(lane: Lane, score: str) -> dict[str, object]:
    metrics, arrival = lane.run.metrics, lane.arrival
    return {
        "name": lane.name,
        "diverged": lane.run.has_diverged,
        "epoch": lane.run.epoch,
        "loss": metrics and metrics.loss,
        score: metrics and metrics.score,
        "seconds": lane.seconds,
        "epochs_to_target": arrival and arrival.epoch,
        "seconds_to_target": arrival and arrival.seconds,
    }
