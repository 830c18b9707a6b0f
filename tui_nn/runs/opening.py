"""The way from a name to a run: table, dataset, run. Python, `train` and the app all take it."""

from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tui_nn import files
from tui_nn.data.splits import USUAL_TEST_FRACTION, Split
from tui_nn.errors import UserError
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.readouts import VALUE
from tui_nn.runs import run_file
from tui_nn.runs.changed_code import plugin_warning
from tui_nn.runs.cross_validation import PENALTY_FIELDS
from tui_nn.runs.revision import Revision
from tui_nn.runs.run import Run
from tui_nn.runs.run_file import SavedRun
from tui_nn.settings.overrides import Overrides
from tui_nn.settings.presets import PRESETS
from tui_nn.settings.sources import Source, starting_parameters
from tui_nn.tables.options import ReadOptions

if TYPE_CHECKING:
    from tui_nn.tables.table import Table


class Opened(NamedTuple):
    """A run that has just been opened, and what to tell the user about it."""

    saved: SavedRun
    summary: str = ""  # what the user should know of how it was read
    file: Path | None = None  # the saved run that it came from
    replaced: Run | None = None  # the run in that file, if other settings have started it again
    table: "Table | None" = None  # kept only if it cannot be read again

    @property
    def run(self) -> Run:
        return self.saved.run

    def with_penalty(self) -> "Opened":
        """Choose any penalty now. The app does so in the background instead."""
        if not (notice := self.run.choose_penalty_here()):
            return self
        summary = f"{self.summary} {notice.removesuffix('.')}; --l2 overrides it."
        return self._replace(summary=summary.strip())


def start_run(source: Source, changes: Overrides) -> SavedRun:
    if "seed" in changes:
        changes = {"data_seed": changes["seed"], **changes}
    settings = source.revise(source.defaults, changes)
    if settings.has_schedule and "schedule_epochs" not in changes:
        settings = replace(settings, schedule_epochs=max(settings.epochs, 1))
    data = source.dataset(settings)
    settings.check_against(data)
    run = Run(settings, data, starting_parameters(settings, data))
    run.leave_penalty_to_trials(source.points is not None and PENALTY_FIELDS.isdisjoint(changes))
    return SavedRun(source, run)


def open_run(name: str, changes: Overrides, options: ReadOptions | None = None) -> Opened:
    """Open a preset, a data file or a saved run, with these changes to its settings."""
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
    if command := {".tape": "record", ".toml": "lesson", ".nnlog": "watch"}.get(
        path.suffix.lower()
    ):
        raise UserError(f"{path.name} is not data; run it with tui-nn {command} {name}.")
    if not (is_preset or is_saved_run(path)):
        from tui_nn.tables.reading import read_table  # presets start sooner without the readers

        table = read_table(path, options)
        return open_table(name, table, changes, options)
    if options.given:
        raise UserError(f"--{next(iter(options.given))} is for a data file, and {name} is none.")
    if is_preset:
        return Opened(start_run(Source(name.lower()), changes))
    saved = run_file.load(path)
    warning, run = plugin_warning(saved.run), Revision(saved.source, saved.run, changes).apply()
    if run is not saved.run:
        warning = f"These settings start {path.name} again, from epoch 0."
    elif changes.get("epochs", run.epoch) < run.epoch:
        raise UserError(f"--epochs is the total, and {path.name} is already at epoch {run.epoch}.")
    return Opened(saved._replace(run=run), warning, path, None if run is saved.run else saved.run)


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
    """Start a run on a table that has been read. A pipe gives its table only once."""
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
    return Opened(start_run(source, changes), summary, table=None if is_file else table)


def asked_split(changes: Overrides) -> Split:
    return Split(changes.get("test_fraction"), changes.get("data_seed", changes.get("seed", 0)))
