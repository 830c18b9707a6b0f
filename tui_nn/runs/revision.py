"""What becomes of a run when some of its settings change."""

from dataclasses import replace

from tui_nn.data.dataset import Dataset
from tui_nn.runs.run import Run
from tui_nn.settings.option import Effect
from tui_nn.settings.overrides import OPTIONS, Overrides, differing
from tui_nn.settings.sources import Source
from tui_nn.training.penalty import PENALTY_FIELDS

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
