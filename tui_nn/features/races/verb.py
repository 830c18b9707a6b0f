"""`tui-nn race`: settings and kinds of model side by side, on screen, as a table or as JSON."""

import shlex
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from tui_nn import flags
from tui_nn.app.board import Board
from tui_nn.errors import UserError, tell_lines
from tui_nn.features.races.comparison import USUAL_FOLDS, Comparison
from tui_nn.features.races.entries import MODEL_OPTIONS, combinations, parse_lane, parse_try
from tui_nn.features.races.headless import run_and_print
from tui_nn.features.races.race import DEFAULT_TARGET, MOST_SIDE_BY_SIDE, Race
from tui_nn.features.races.ready import optimizer_lanes
from tui_nn.flags import GroupedCommand
from tui_nn.plugins.catalogue import ENGINE
from tui_nn.runs.opening import open_run
from tui_nn.runs.run_file import SavedRun
from tui_nn.settings.overrides import Overrides

if TYPE_CHECKING:
    from tui_nn.app.context import Context
    from tui_nn.app.launch import Launch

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
        ["--repeats"], type=click.IntRange(1, 1000), default=1, metavar="N",
        help="Repeat with new weights and a new split, to measure the noise",
    ),
    click.Option(
        ["--folds"], type=click.IntRange(2, 20), metavar="N",
        help=f"Judge on this many folds (with --try, {USUAL_FOLDS} by default)",
    ),
    click.Option(
        ["--target"], metavar="N", help="The (test) accuracy or R² to time (default 0.99)"
    ),
    click.Option(["--table"], is_flag=True, help="Print a table, and use no screen"),
    click.Option(["--json", "as_json"], is_flag=True, help="Print JSON, and use no screen"),
]  # fmt: skip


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
    target = flags.bounded("--target", values["target"], 0, 1)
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
        raise UserError(f"Lane {number}: {error.format_message()}") from None
    except (ValueError, UserError) as error:
        raise UserError(f"Lane {number}: {error}") from None
