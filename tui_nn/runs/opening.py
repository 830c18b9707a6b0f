"""The way to a run: from a name to a table, a dataset and a run, or from a run to its revision.

Python, `train` and the app all come this way.
"""

from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tui_nn import files
from tui_nn.data.dataset import Dataset
from tui_nn.data.splits import USUAL_TEST_FRACTION, Split
from tui_nn.errors import UserError
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.readouts import VALUE
from tui_nn.runs import run_file
from tui_nn.runs.changed_code import plugin_warning
from tui_nn.runs.run import Run
from tui_nn.runs.run_file import SavedRun
from tui_nn.settings.option import Effect
from tui_nn.settings.overrides import OPTIONS, Overrides, differing
from tui_nn.settings.sources import PRESETS, Source, starting_parameters
from tui_nn.tables.options import ReadOptions
from tui_nn.training.penalties import PENALTY_FIELDS

if TYPE_CHECKING:
    from tui_nn.tables.reading import Reading
    from tui_nn.tables.table import Layout

UNLOGGED = "threshold", "metric"  # they change no weights, so they hold throughout a run


class Revision:
    """It is worked out first, so that a change that is refused leaves the run as it was."""

    def __init__(self, source: Source, run: Run, changes: Overrides) -> None:
        self._run, self._changes = run, changes
        before, data = run.settings, run.changes[-1].data
        # A schedule that is chosen on the way lasts until the epoch that the run is heading for.
        is_under_way = all(o.effect is Effect.LIVE for o in OPTIONS.values() if o.field in changes)
        settings = source.revise(
            replace(before, epochs=run.goal) if is_under_way else before, changes
        )
        self.settings = settings = replace(settings, epochs=changes.get("epochs", before.epochs))
        settings.check_against(data)
        self.changed = [option for option in differing(before, settings) if option.name != "epochs"]

        effects = {option.effect for option in self.changed}
        self.starts_again = bool(effects - {Effect.LIVE})
        self.points: Dataset | None = None  # if it needs other points, or another split
        self.keeps_edits = False
        if effects & {Effect.POINTS, Effect.SPLIT}:
            is_redrawn = source.is_generated and Effect.POINTS in effects
            self.keeps_edits = source.can_split_anew(settings) and not is_redrawn
            if self.keeps_edits:
                self.points = data.hold_out(settings.test_fraction or 0, settings.data_seed)
            else:
                self.points = replace(source.dataset(settings), name=data.name)

    def apply(self) -> Run:
        """Return the run itself, changed, or a new one if it has to start again."""
        run, settings = self._run, self.settings
        if self.starts_again:
            run = run.afresh(settings, run.changes[-1].data if self.points is None else self.points)
            run.pause(self._run.paused)
        else:
            if settings.threshold != run.settings.threshold:
                run.set_threshold(settings.threshold)
            if settings.metric != run.settings.metric:
                run.set_metric(settings.metric)
            if logged := [option for option in self.changed if option.name not in UNLOGGED]:
                run.alter(", ".join(f"{o.label} {o.show(settings)}" for o in logged), settings)
        if not PENALTY_FIELDS.isdisjoint(self._changes):
            run.leave_penalty_to_trials(False)
        if "epochs" in self._changes:
            run.set_goal(settings.epochs)
        return run


class Opened(NamedTuple):
    """A run that has just been opened, and what to tell the user about it."""

    saved: SavedRun
    warning: str = ""
    file: Path | None = None  # the saved run that it came from
    replaced: Run | None = None  # the run in that file, if other settings have started it again
    reading: "Reading | None" = None  # of the table that it came from
    layout: "Layout | None" = None  # kept only if the table cannot be read again
    penalty: str = ""  # a sentence on the one that was chosen

    @property
    def run(self) -> Run:
        return self.saved.run

    @property
    def notice(self) -> str:
        return self.warning if self.reading is None else self.reading.notice()

    def with_penalty(self) -> "Opened":
        """Choose any penalty now. The app does so in the background instead."""
        chosen = self.run.choose_penalty_here()
        return self._replace(penalty=chosen and f"{chosen.removesuffix('.')}; --l2 overrides it.")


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
    with files.checked_access("read", path):
        is_preset = name in PRESETS or (name.lower() in PRESETS and not files.exists(path))
        if not (is_preset or path == files.STANDARD_INPUT or files.exists(path)):
            close = get_close_matches(name.lower(), PRESETS, n=1)
            hint = (
                f"did you mean {close[0]}?" if close else f"the presets are {', '.join(PRESETS)}."
            )
            raise UserError(f"There is no preset or file called {name}; {hint}")
    if command := {".tape": "record", ".toml": "lesson", ".nnlog": "watch"}.get(
        path.suffix.lower()
    ):
        raise UserError(f"{path.name} is not data; run it with tui-nn {command} {name}.")
    if not (is_preset or run_file.is_saved_run(path)):
        from tui_nn.tables.layout.files import read_file  # presets start sooner without it

        return open_table(name, read_file(path, options), changes, options)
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


def open_table(
    name: str,
    layout: "Layout",
    changes: Overrides,
    options: ReadOptions,
    regression: bool | None = None,
) -> Opened:
    """Start a run on a table that has been read. A pipe gives its table only once."""
    from tui_nn.tables.reading import read

    split = asked_split(changes)
    reading = read(
        layout, options, asked_task(changes) if regression is None else regression, split
    )
    data, _, given_classes, own_split, unprojected, _ = reading.points
    if split.fraction is None and own_split is None:
        split = split._replace(fraction=USUAL_TEST_FRACTION)
    is_file = files.is_lasting(Path(name))
    name = str(Path(name).resolve()) if is_file else name
    own_test = None if own_split is None else own_split.test
    source = Source(
        name, data, options, given_classes, own_test, unprojected, split, layout.fingerprint,
        reading.account,
    )  # fmt: skip
    return Opened(start_run(source, changes), reading=reading, layout=None if is_file else layout)


def asked_task(changes: Overrides) -> bool | None:
    """Say whether a loss that was given asks for values, or for classes."""
    return LOSSES[changes["loss"]].readout is VALUE if "loss" in changes else None


def asked_split(changes: Overrides) -> Split:
    return Split(changes.get("test_fraction"), changes.get("data_seed", changes.get("seed", 0)))
