"""A board is one dataset as the user has it: its run, its edits, and the way back from each."""

import itertools
import re
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tui_nn import files
from tui_nn.arrays import Floats, Ints
from tui_nn.data import edits
from tui_nn.data.dataset import Dataset, forget_old_versions
from tui_nn.data.edits import Patch
from tui_nn.errors import UserError
from tui_nn.nn.weights import RANDOM_SCHEMES
from tui_nn.runs.opening import Opened, Revision, start_run
from tui_nn.runs.own_work import OwnWork, describe
from tui_nn.runs.run import Run
from tui_nn.runs.run_file import SavedRun
from tui_nn.settings.overrides import Overrides, differing
from tui_nn.settings.settings import Settings, losses_for
from tui_nn.settings.sources import BLANK, Source
from tui_nn.text import count

if TYPE_CHECKING:
    from tui_nn.tables.table import Layout


class Remedy(Enum):
    """What the user can do about it. The screen knows the keys, and puts it into words."""

    UNDO = auto()
    REDO = auto()
    BRING_BACK = auto()  # work that was replaced, by undo
    BRING_BACK_BY_REDO = auto()
    PLAY = auto()
    OPEN = auto()


class Notice(NamedTuple):
    """One sentence for the user, and what they can do about it."""

    sentence: str
    remedy: Remedy | None = None


class PointsEdit(NamedTuple):
    """Take these points, and the settings that go with them."""

    data: Dataset | Patch  # a patch is to the source's points
    settings: dict[str, Any]


class WeightsEdit(NamedTuple):
    """Give these parameters these values."""

    values: dict[int, float]


class RunEdit(NamedTuple):
    """Go back to this run, as it was before a jump."""

    run: Run


class DraftEdit(NamedTuple):
    """Go back to a whole run that was set aside."""

    draft: int


Edit = PointsEdit | WeightsEdit | RunEdit | DraftEdit


def drop_weight_edits(stack: list[Edit]) -> None:
    """Drop the weight edits of a run that is gone. Those beneath a draft are its own, and stay."""
    drafts = [place for place, edit in enumerate(stack) if isinstance(edit, DraftEdit)]
    top = drafts[-1] + 1 if drafts else 0
    stack[top:] = [edit for edit in stack[top:] if isinstance(edit, PointsEdit)]


def _cost(data: Dataset | Patch) -> int:
    """Count its memory as so many points of two inputs."""
    if isinstance(data, Patch):
        return data.rows_changed
    return len(data) * max(data.width // 2, 1)


def _board_name(text: str) -> str:
    """It is also the name that is offered for the board's files."""
    name = " ".join(text.split())
    if not re.fullmatch(rf"\w[\w .,'()+-]{{0,{LONGEST_NAME - 1}}}", name):
        raise UserError(
            f"A board's name is up to {LONGEST_NAME} letters, digits, spaces and hyphens."
        )
    return name


LONGEST_NAME = 40
UNDO_POINTS = 5_000_000  # the undo list holds this many points in all: about 125 MB
LOGGED_POINTS = 1_000_000


class Board:
    """A dataset with its run and its undo list.

    Whenever an action would destroy the user's own work, the run is first set aside as a draft.
    The user is told, undo brings the draft back, and autosave gives it a file of its own.

    Its attributes are for reading. Only its own methods change them.
    """

    def __init__(
        self,
        source: Source,
        run: Run,
        trains_through_edits: bool = False,
        key: str | None = None,
        layout: "Layout | None" = None,
    ) -> None:
        self.source = source
        self.run = run
        self.key = key or source.name  # boards with the same key are versions of one another
        self.trains_through_edits = trains_through_edits
        self.layout = layout  # kept only if its file cannot be read again
        self.draft = 0  # the number of the run in hand
        self.set_aside: dict[int, Run] = {}  # the other drafts, by number
        self._notices: list[Notice] = []
        self._file: tuple[files.Version, int] | None = None  # a saved run, and the draft in it
        self._draft_numbers = itertools.count(1)
        self._undo: list[Edit] = []
        self._redo: list[Edit] = []

    @classmethod
    def of(cls, opened: Opened) -> "Board":
        key = str(opened.file.resolve()) if opened.file else None
        source, run, trains_through_edits = opened.saved
        board = cls(source, opened.replaced or run, trains_through_edits, key, opened.layout)
        if opened.file:
            board.note_saved(opened.file, board.draft)
        if opened.replaced is not None:  # as if the user had done it here, so that undo works
            board.adopt(opened.run)
        if opened.reading is not None:
            board.tell(Notice(opened.reading.notice("More: tui-nn columns, or ctrl+p.")))
        if opened.warning:
            board.tell(Notice(opened.warning))
        return board

    @classmethod
    def of_preset(cls, name: str, **changes: Any) -> "Board":
        return cls(*start_run(Source(name), changes))

    @classmethod
    def blank(cls, name: str, **changes: Any) -> "Board":
        """Make an empty plane to draw on."""
        source, run, _ = start_run(Source(BLANK.name), changes)
        name = _board_name(name)
        return cls(
            source, run.afresh(run.settings, replace(run.data, name=name)), key=f"new-{name}"
        )

    def take_place_of(self, other: "Board") -> None:
        """A board that was reopened knows only the name of its file, until it is told its key."""
        self.key = other.key

    def rename(self, name: str) -> None:
        name = _board_name(name)
        self.edit(replace(self.latest_data, name=name), f"Named the board {name}.")
        self.key = f"new-{name}"

    @property
    def data(self) -> Dataset:
        return self.run.data

    @property
    def latest_data(self) -> Dataset:
        """The points with every edit, even when the run has been rewound to before some."""
        return self.run.changes[-1].data

    @property
    def own_work(self) -> OwnWork:
        return OwnWork.of(self.source, self.run.changes)

    @property
    def has_drawn_points(self) -> bool:
        return self.own_work.drawing is not None

    @property
    def is_disposable(self) -> bool:
        """Say whether closing the board would lose no work, not even any that undo could reach."""
        return not (self.own_work or self.set_aside)

    def adds_nothing_to(self, other: "Board") -> bool:
        """Say whether all of this board's work is on the other too."""
        return not (self.set_aside or self._redo) and other.own_work.includes(self.own_work)

    @property
    def file(self) -> Path | None:
        """The saved run that the board came from or last went to."""
        return self._file[0].path if self._file else None

    def to_save(self, run: Run | None = None) -> SavedRun:
        """Take the run, or a draft, as it is now, so that any thread can save it later."""
        return SavedRun(self.source, (run or self.run).copy(), self.trains_through_edits)

    def note_saved(self, path: Path, draft: int) -> None:
        self._file = files.Version.of(path), draft

    def carries_on(self, path: Path) -> bool:
        """Say whether this is the board's file, untouched, and no work has been replaced since."""
        return self._file == (files.Version.of(path), self.draft)

    def tell(self, notice: Notice) -> None:
        self._notices.append(notice)

    def take_notices(self) -> list[Notice]:
        notices, self._notices = self._notices, []
        return notices

    def with_other_task(self) -> "Board":
        """Make a board on which a numeric label's classes are values, or the reverse."""
        if self.source.points is None:
            raise UserError("Only a data file's label can be read in another way.")
        from tui_nn.tables.types.categories import typed_names  # too slow for start-up

        points = edits.switch_task(self.source.points)
        source = replace(
            self.source,
            points=points,
            given_classes=typed_names(points.classes),
            split=None,
            account=None,
        )
        settings = self.run.settings
        saved = start_run(source, {"engine": settings.engine, "seed": settings.seed})
        board = Board(*saved, layout=self.layout)
        if self.has_drawn_points:
            board.edit(replace(edits.switch_task(self.latest_data), test=self.latest_data.test))
        return board

    def toggle_training_through_edits(self) -> None:
        self.trains_through_edits = not self.trains_through_edits

    def restart(self) -> None:
        self._do(partial(self._begin, self.run.settings, self.latest_data))

    def reseed(self) -> None:
        """Start again from new random weights, on the same points."""
        settings = self.run.settings
        scheme = settings.init if settings.init in RANDOM_SCHEMES else "spread"
        self.configure({"seed": (settings.seed + 1) % 2**32, "init": scheme})

    def configure(self, changes: Overrides) -> None:
        revision, data = Revision(self.source, self.run, changes), self.latest_data

        def revise() -> PointsEdit | None:
            before, self.run = self.run.settings, revision.apply()
            return None if revision.points is None else self._way_back(before, data)

        self._do(revise, made_from=data if revision.keeps_edits else None)

    def edit(self, data: Dataset, done: str = "", continuing: bool = False) -> None:
        """Take these points. A `continuing` edit, as in a brush stroke, is undone with the last."""
        apply = partial(self._apply, PointsEdit(data, {}))
        self._do(apply, done, made_from=self.run.data, continuing=continuing)

    def clear(self) -> None:
        done = f"Cleared {count(len(self.data), 'point')}."
        self._do(partial(self._apply, PointsEdit(edits.clear(self.data), {})), done)

    def start_empty(self) -> None:
        """Begin with no points, on a board that is not yet the user's."""
        self._begin(self.run.settings, edits.clear(self.run.data))

    def restore(self) -> None:
        data = replace(self.source.dataset(self.run.settings), name=self.data.name)
        self._do(partial(self._apply, PointsEdit(data, {})), "Restored the original points.")

    def set_weights(self, indices: Ints, values: Floats, done: str = "") -> None:
        edit = WeightsEdit(dict(zip(indices.tolist(), values.tolist(), strict=True)))
        self._do(partial(self._apply, edit), done)

    def jump(self, parameters: Floats) -> None:
        """Move all the parameters at once. Undo brings back the whole run, not just them."""

        def go() -> RunEdit:
            before = self.run.copy()
            self.run.alter("weights edited", jump=parameters)
            return RunEdit(before)

        self._do(go, "Moved all the weights to that spot.")

    def adopt(self, run: Run) -> None:
        """Make another run on these points, such as a race's lane, the board's own."""

        def take() -> None:
            self.run = run

        self._do(take)

    def forget_edits(self) -> None:
        """Empty the undo and redo lists, so that the board as it is becomes its beginning."""
        self._undo, self._redo = [], []

    def undo(self) -> bool:
        return self._travel(self._undo, self._redo, way_back=Remedy.BRING_BACK_BY_REDO)

    def redo(self) -> bool:
        return self._travel(self._redo, self._undo, way_back=Remedy.BRING_BACK)

    def _do(
        self,
        action: Callable[[], Edit | None],
        done: str = "",
        made_from: Dataset | None = None,
        continuing: bool = False,
    ) -> None:
        """Act, say what was `done`, and keep for undo any reversing edit that is returned."""
        run = self.run
        reverse = self._keeping_own_work(action, made_from, way_back=Remedy.BRING_BACK)
        if done:
            self._notices.insert(0, Notice(done, Remedy.UNDO))
        if self.run is not run:
            drop_weight_edits(self._redo)
            if not isinstance(reverse, DraftEdit):
                drop_weight_edits(self._undo)
        if reverse is None:
            return
        if isinstance(reverse, DraftEdit) or not (continuing and self._undo):
            self._undo.append(reverse)
        held = reverse.data if isinstance(reverse, PointsEdit) else self.run.data
        affordable = max(UNDO_POINTS // max(_cost(held), 500), 3)
        self._undo, self._redo = self._undo[-affordable:], []

    def _travel(self, source: list[Edit], target: list[Edit], way_back: Remedy) -> bool:
        if not source:
            return False
        edit = source.pop()
        if isinstance(edit, DraftEdit):
            target.append(self._return_to(edit.draft))
            return True
        if isinstance(edit, RunEdit):
            target.append(RunEdit(self.run))
            edit.run.pause(edit.run.paused or self.run.paused)
            self.run = edit.run
            return True
        run = self.run
        run.catch_up_with_changes()
        reverse = self._keeping_own_work(partial(self._apply, edit), self.latest_data, way_back)
        assert reverse is not None
        target.append(reverse)
        if self.run is not run:
            drop_weight_edits(self._undo)
        return True

    def _keeping_own_work(
        self, action: Callable[[], Edit | None], made_from: Dataset | None, way_back: Remedy
    ) -> Edit | None:
        """Act, and set the old run aside if it had work that the new one lacks.

        `made_from` is the points that any new ones were made from, and so carry on.
        """
        run, before, had_drawing = self.run, self.run.copy(), self.has_drawn_points
        reverse = action()

        drawing = before.changes[-1].data
        if drawing is not self.latest_data:
            forget_old_versions()
        lost_points = had_drawing and drawing not in (self.latest_data, made_from)
        dropped = before.changes
        if self.run is run:  # only a future that was rewound from can have gone
            kept_until = max(before.state.position, run.changes[-1].position)
            dropped = [change for change in dropped if change.position > kept_until]
        lost_weights = any(change.sets_weights for change in dropped)
        if not (lost_points or lost_weights):
            return reverse
        lost = describe(lost_points, lost_weights)
        self.tell(Notice(f"Your {lost} are replaced.", way_back))
        old, self.draft = self.draft, next(self._draft_numbers)
        self.set_aside[old] = before
        return DraftEdit(old)

    def _return_to(self, draft: int) -> DraftEdit:
        reverse, run = DraftEdit(self.draft), self.set_aside.pop(draft)
        run.pause(self.run.paused)
        self.set_aside[self.draft] = self.run
        self.run, self.draft = run, draft
        return reverse

    def _apply(self, edit: PointsEdit | WeightsEdit) -> Edit:
        """Make the edit, and return the one that reverses it."""
        if isinstance(edit, PointsEdit):
            return self._apply_points(edit)
        parameters = self.run.state.parameters
        self.run.alter("weights edited", weights=edit.values)
        return WeightsEdit({index: float(parameters[index]) for index in edit.values})

    def _apply_points(self, edit: PointsEdit) -> PointsEdit:
        run, before, data = self.run, self.run.settings, self.latest_data
        settings, points = replace(before, **edit.settings), edit.data
        if isinstance(points, Patch):
            assert self.source.points is not None
            points = points.applied_to(self.source.points)
        if settings.loss not in losses_for(points):
            settings = replace(settings, loss=losses_for(points)[0])
            self.tell(
                Notice(f"{before.loss} needs two classes, so the loss is now {settings.loss}.")
            )
        is_same_network = settings.network(points) == before.network(data)
        if is_same_network and not edit.settings and self._can_train_through():
            run.alter("points edited", data=points)
            run.train_on()
        else:
            try:
                self._begin(settings, points)
            except UserError:  # undo has brought back given weights, but the network has changed
                self._begin(replace(settings, init="spread"), points)
        return self._way_back(before, data)

    def _way_back(self, before: Settings, data: Dataset) -> PointsEdit:
        changed = differing(before, self.run.settings)
        points = Patch.between(self.source.points, data) or data
        return PointsEdit(points, {o.field: getattr(before, o.field) for o in changed})

    def _can_train_through(self) -> bool:
        """A run keeps every version of its points, for rewinding, so there has to be a limit."""
        if not self.trains_through_edits:
            return False
        if sum(map(_cost, {change.data for change in self.run.changes})) <= LOGGED_POINTS:
            return True
        self.tell(Notice("This run has as many edits as it can hold, so it starts again."))
        return False

    def _begin(self, settings: Settings, data: Dataset) -> None:
        run = self.run.afresh(settings, data)
        run.pause(self.run.paused)
        self.run = run
