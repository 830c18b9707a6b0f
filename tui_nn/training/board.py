"""A board is one dataset as the user has it: its run, its edits, and the way back from each."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tui_nn import files
from tui_nn.arrays import Floats, Ints
from tui_nn.data import edits
from tui_nn.data.points import Dataset
from tui_nn.errors import UserError
from tui_nn.training.options import OPTIONS, Changes, Effect, as_flags, differing
from tui_nn.training.run import Run
from tui_nn.training.settings import PRESET_WEIGHTS, Settings, losses_for
from tui_nn.training.sources import Source, starting_parameters

UNDO_POINTS = 5_000_000  # the undo list holds this many points in all: about 125 MB
LOGGED_POINTS = 1_000_000


class PointsEdit(NamedTuple):
    data: Dataset
    settings: dict[str, Any]  # those that changed along with the points


class WeightsEdit(NamedTuple):
    indices: Ints
    values: Floats


Edit = PointsEdit | WeightsEdit


class Board:
    def __init__(self, source: Source, run: Run) -> None:
        self.source = source
        self.run = run
        self.key = source.name  # boards with the same key are versions of one another
        self.file: files.Version | None = None  # the saved run that it came from or went to
        self.trains_through_edits = False
        self.revision = 0  # counts what the user has changed
        self.has_own_points = False
        self.wipes = 0  # times that those were replaced wholesale
        self.news: list[str] = []  # what happened that the user did not ask for, and should hear
        self._undo: list[Edit] = []
        self._redo: list[Edit] = []

    @classmethod
    def new(cls, source: Source, changes: Changes) -> "Board":
        if "seed" in changes:
            changes = {"data_seed": changes["seed"], **changes}
        if source.points is not None and changes.keys() & {"hidden", "optimizer", "init"}:
            changes = {"l2": 0.0, **changes}  # a design of one's own gets no unasked-for penalty
        settings = source.revise(source.defaults, changes)
        data = source.dataset(settings)
        settings.check_against(data)
        board = cls(source, Run(settings, data, starting_parameters(settings, data)))
        board.revision = len(changes.keys() - {"engine"})
        return board

    @property
    def latest_data(self) -> Dataset:
        """With every edit, even when the run has been rewound to before some."""
        return self.run.changes[-1].data

    def restart(self) -> None:
        self._begin(self.run.settings, self.latest_data)

    def reseed(self) -> None:
        """Start again from new random weights, on the same points."""
        settings = self.run.settings
        scheme = settings.init if settings.init in ("he", "spread") else "spread"
        self.configure({"seed": (settings.seed + 1) % 2**32, "init": scheme})

    def configure(self, changes: Changes) -> None:
        before, data = self.run.settings, self.latest_data
        settings = self.source.revise(before, changes)
        settings.check_against(data)
        changed = [option for option in differing(before, settings) if option.name != "epochs"]
        effects = {option.effect for option in changed}
        if Effect.DATA in effects:
            redrawn = {option.name for option in changed} & {"points", "noise", "data-seed"}
            if redrawn and self.source.is_generated:
                data = self.source.dataset(settings)
                self._note_wipe()
            else:
                data = data.hold_out(settings.test_fraction, settings.data_seed)
            moved = {o.field: getattr(settings, o.field) for o in changed}
            self._do(PointsEdit(data, moved))
        elif Effect.RESTART in effects:
            self._begin(settings, data)
        elif changed:
            self._keep_later_edits()
            self.run.alter(", ".join(f"{o.label} {o.show(settings)}" for o in changed), settings)
        if "epochs" in changes:
            self.run.set_goal(settings.epochs)
        self.revision += any(option.name != "engine" for option in changed)

    def edit(self, data: Dataset, continuing: bool = False) -> None:
        """Take these points. A `continuing` edit, as in a brush stroke, is undone with the last."""
        self._do(PointsEdit(data, {}), continuing)
        self.has_own_points = True

    def clear(self) -> None:
        self._note_wipe()
        self._do(PointsEdit(edits.clear(self.run.data), {}))

    def restore(self) -> None:
        self._note_wipe()
        self._do(PointsEdit(self.source.dataset(self.run.settings), {}))

    def set_weights(self, indices: Ints, values: Floats) -> None:
        self._do(WeightsEdit(indices, values))

    def forget_edits(self) -> None:
        """Take the board as it is for its beginning."""
        self.revision, self._undo, self._redo = 0, [], []

    def _note_wipe(self) -> None:
        if self.has_own_points:
            self.has_own_points, self.wipes = False, self.wipes + 1
            self.news.append("Your edited points are replaced; u brings them back.")

    def _keep_later_edits(self) -> None:
        """After a rewind, a new future lacks the points edited in the old one. Undo gets them."""
        if self.run.data is not self.latest_data:
            self._undo.append(PointsEdit(self.latest_data, {}))
            self._note_wipe()

    def adopt(self, run: Run) -> None:
        self._keep_later_edits()
        self._replace_run(run)
        self.revision += 1

    def undo(self) -> bool:
        return self._travel(self._undo, self._redo)

    def redo(self) -> bool:
        return self._travel(self._redo, self._undo)

    def check_target(self, path: Path, signature: bytes | None) -> None:
        self.source.protect(path)
        files.check_target(path, signature)

    def command_line(self) -> str:
        """The command that starts a fresh run with the settings now in force."""
        settings, points = self.run.settings, self.source.points
        implied = replace(self.source.defaults, data_seed=settings.seed)
        if settings.optimizer != "adamw":
            implied = replace(implied, weight_decay=settings.weight_decay)
        options = differing(implied, settings)
        if settings.init == PRESET_WEIGHTS and any(o.effect is Effect.RESTART for o in options):
            options.append(OPTIONS["init"])  # or the preset's weights would give way
        if points is not None and OPTIONS["l2"] not in options:
            options.append(OPTIONS["l2"])
        words = ["tui-nn", self.source.name]
        if points is not None:
            for flag, column in zip(("--x", "--y", "--label"), points.columns, strict=True):
                words += [flag, column]
            if points.is_regression:
                words += ["--loss", "squared"]
        return f"{shlex.join(words)} {as_flags(options, settings)}".strip()

    def _do(self, edit: Edit, continuing: bool = False) -> None:
        reverse = self._apply(edit)
        if not (continuing and self._undo):
            self._undo.append(reverse)
        affordable = UNDO_POINTS // max(len(self.run.data), 500)
        self._undo, self._redo = self._undo[-affordable:], []

    def _travel(self, source: list[Edit], target: list[Edit]) -> bool:
        if not source:
            return False
        edit = source.pop()
        target.append(self._apply(edit))
        self.has_own_points |= isinstance(edit, PointsEdit)
        return True

    def _apply(self, edit: Edit) -> Edit:
        """Make the edit, and return the one that reverses it."""
        self.revision += 1
        return (
            self._apply_weights(edit) if isinstance(edit, WeightsEdit) else self._apply_points(edit)
        )

    def _apply_weights(self, edit: WeightsEdit) -> WeightsEdit:
        self._keep_later_edits()
        parameters = self.run.state.parameters.copy()
        reverse = WeightsEdit(edit.indices, parameters[edit.indices])
        parameters[edit.indices] = edit.values
        self.run.alter("weights edited", parameters=parameters)
        return reverse

    def _apply_points(self, edit: PointsEdit) -> PointsEdit:
        run, before, data = self.run, self.run.settings, self.latest_data
        if run.data is not data:
            self._note_wipe()
        settings = replace(before, **edit.settings)
        if settings.loss not in losses_for(edit.data):
            settings = replace(settings, loss=losses_for(edit.data)[0])
            self.news.append(
                f"{before.loss} needs two classes, so the loss is now {settings.loss}."
            )
        is_same_network = settings.network(edit.data) == before.network(data)
        if is_same_network and not edit.settings and self._can_train_through():
            run.alter("points edited", data=edit.data)
            run.goal = max(run.goal, run.epoch + settings.epochs)
        else:
            try:
                self._begin(settings, edit.data)
            except UserError:  # undo has brought back given weights, but the network has changed
                self._begin(replace(settings, init="spread"), edit.data)
        changed = differing(before, self.run.settings)
        return PointsEdit(data, {o.field: getattr(before, o.field) for o in changed})

    def _can_train_through(self) -> bool:
        """A run keeps every version of its points, for rewinding, so there has to be a limit."""
        if not self.trains_through_edits:
            return False
        if sum(map(len, {change.data for change in self.run.changes})) <= LOGGED_POINTS:
            return True
        self.news.append("This run has as many edits as it can hold, so it starts again.")
        return False

    def _begin(self, settings: Settings, data: Dataset) -> None:
        run = self.run.afresh(settings, data)
        run.paused = self.run.paused
        self._replace_run(run)

    def _replace_run(self, run: Run) -> None:
        self.run = run
        for stack in (self._undo, self._redo):  # edited weights belonged to the old run
            stack[:] = [edit for edit in stack if isinstance(edit, PointsEdit)]
