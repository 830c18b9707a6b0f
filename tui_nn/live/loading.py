"""This module opens a preset, a data file or a saved run as a board."""

from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tui_nn import files
from tui_nn.data.splits import USUAL_TEST_FRACTION, Split
from tui_nn.errors import UserError
from tui_nn.live.board import Board
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.readouts import VALUE
from tui_nn.runs.changed_code import plugin_warning
from tui_nn.settings.overrides import Overrides
from tui_nn.settings.presets import PRESETS
from tui_nn.settings.sources import Source
from tui_nn.store import run_file
from tui_nn.tables.options import ReadOptions

if TYPE_CHECKING:
    from tui_nn.tables.table import Table


class Opened(NamedTuple):
    """A board that has just been opened, and what to tell the user about it."""

    board: Board
    summary: str = ""  # what the user should know of how it was read


def open_board(name: str, changes: Overrides, options: ReadOptions | None = None) -> Opened:
    """Open it ready to train. For a data file, that includes choosing the penalty."""
    return with_penalty(open_at_once(name, changes, options))


def with_penalty(opened: Opened) -> Opened:
    board, summary = opened
    if news := board.run.choose_penalty_here():
        summary = f"{summary} {news.removesuffix('.')}; --l2 overrides it.".strip()
    return Opened(board, summary)


def open_at_once(name: str, changes: Overrides, options: ReadOptions | None = None) -> Opened:
    """Open it, and leave any choice of a penalty for the app to make in the background."""
    options = options or ReadOptions()
    path = Path(name)
    with files.explained("read", path):
        is_preset = name in PRESETS or (name.lower() in PRESETS and not path.exists())
        if not (is_preset or path == files.STANDARD_INPUT or path.exists()):
            close = get_close_matches(name.lower(), PRESETS, n=1)
            hint = (
                f"did you mean {close[0]}?" if close else f"the presets are {', '.join(PRESETS)}."
            )
            raise UserError(f"There is no preset or file called {name}; {hint}")
    if command := {".tape": "record", ".toml": "lesson"}.get(path.suffix.lower()):
        raise UserError(f"{path.name} is not data; run it with tui-nn {command} {name}.")
    if not (is_preset or is_saved_run(path)):
        from tui_nn.tables.reading import read_table  # presets start sooner without the readers

        table = read_table(path, options)
        return open_table(name, table, changes, options)
    if options.given:
        raise UserError(f"--{next(iter(options.given))} is for a data file, and {name} is none.")
    if is_preset:
        return Opened(Board.new(Source(name.lower()), changes))
    board = Board(*run_file.load(path), key=str(path.resolve()))
    board.note_saved(path, board.draft)
    run, warning = board.run, plugin_warning(board.run)
    board.configure(changes)
    if board.run is not run:
        return Opened(board, f"These settings start {path.name} again, from epoch 0.")
    if changes.get("epochs", run.epoch) < run.epoch:
        raise UserError(f"--epochs is the total, and {path.name} is already at epoch {run.epoch}.")
    return Opened(board, warning)


def is_saved_run(path: Path) -> bool:
    is_json = path.suffix.lower() == ".json"
    return is_json or (path.is_file() and files.starts_with(path, run_file.SIGNATURE))


def open_table(
    name: str,
    table: "Table",
    changes: Overrides,
    options: ReadOptions,
    regression: bool | None = None,
) -> Opened:
    """Make a board from a file that has been read. A pipe gives its table only once."""
    from tui_nn.tables.points import read_points

    if regression is None and "loss" in changes:
        regression = LOSSES[changes["loss"]].readout is VALUE
    split = asked_split(changes)
    data, summary, given_classes, own_test, unprojected = read_points(
        table, options, regression, split
    )
    if split.fraction is None and own_test is None:
        split = split._replace(fraction=USUAL_TEST_FRACTION)
    is_file = files.is_lasting(Path(name))
    name = str(Path(name).resolve()) if is_file else name
    source = Source(
        name, data, options, given_classes, own_test, unprojected, split, table.fingerprint
    )
    return Opened(Board.new(source, changes, None if is_file else table), summary)


def asked_split(changes: Overrides) -> Split:
    return Split(changes.get("test_fraction"), changes.get("data_seed", changes.get("seed", 0)))
