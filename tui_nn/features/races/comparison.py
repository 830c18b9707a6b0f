"""A comparison tries every lane on the same several splits, to tell real leads from lucky ones.

A few lanes are repeated on new splits of all the points. A search among many would flatter its
winner, so it sees only folds of the training points, and its best lane is tested once afterwards.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.splits import USUAL_TEST_FRACTION, By
from tui_nn.errors import UserError
from tui_nn.evaluation.intervals import Gap, Place, gap_over_splits, leader
from tui_nn.evaluation.scores import metric_for
from tui_nn.features.races.entries import Entry, enter
from tui_nn.features.races.race import MOST_SIDE_BY_SIDE
from tui_nn.features.races.trials import Resplit, Result, TrialFold, penalty_errand, trial_errand
from tui_nn.runs.contest import Contest
from tui_nn.runs.jobs import Job
from tui_nn.runs.run import Run
from tui_nn.settings.overrides import Overrides
from tui_nn.settings.parsers import PRESET_WEIGHTS
from tui_nn.settings.settings import Settings
from tui_nn.settings.sources import Source
from tui_nn.training.penalties import Penalty, penalty_basis

USUAL_FOLDS = 5
ENOUGH_SPLITS = 25  # more would narrow an interval by under a tenth
MOST_PICTURED = 64  # lanes
PENALTY, TEST = -1, -2  # in place of a split's number: the tasks before and after the trials


@dataclass(eq=False)
class Cell:
    """A lane, and the results of its trials so far."""

    number: int
    entry: Entry
    results: dict[int, Result] = field(default_factory=dict)  # by split
    has_diverged: bool = False
    failure: str | None = None

    @property
    def is_out(self) -> bool:
        return self.has_diverged or bool(self.failure)

    @property
    def scores(self) -> Floats:
        """One is NaN for every lane if its split has none, as one with no rare row has no AUC."""
        return np.array([self.results[split].score for split in sorted(self.results)], dtype=float)

    @property
    def mean(self) -> float:
        return float(np.nanmean(self.scores))

    @property
    def spread(self) -> float:
        """The standard deviation of its scores."""
        scale = float(np.nanmax(np.abs(self.scores))) or 1.0  # a wild R²'s square could overflow
        return scale * float(np.nanstd(self.scores / scale, ddof=1))


class Task(NamedTuple):
    """One job's worth of a comparison."""

    cell: Cell
    split: int


class Comparison(Contest):
    """Lanes × splits. Its tasks can be done one by one, or several at once in any order."""

    unit = "trial"

    def __init__(
        self,
        source: Source,
        base: Run,
        lanes: Sequence[Overrides],
        repeats: int = 1,
        folds: int | None = None,
    ) -> None:
        if len(lanes) < 2:
            raise UserError(f"A race needs at least two lanes, not {len(lanes)}.")
        settings, self.data, self.repeats = base.settings, base.data, repeats
        if repeats > 1 and settings.init == PRESET_WEIGHTS:  # which would be the same each time
            base = base.afresh(replace(settings, init="spread"), base.data)
        self.cells = [Cell(n, entry) for n, entry in enumerate(enter(source, base, lanes), 1)]
        self.metric = metric_for(settings.metric, self.data)
        has_one_test = self.data.by is By.TIME or not source.can_split_anew(settings)
        needs_folds = len(lanes) > MOST_SIDE_BY_SIDE or has_one_test
        self.folds = folds or (USUAL_FOLDS if needs_folds or repeats == 1 else None)
        self.splits: list[TrialFold | Resplit]
        if self.folds:
            seed = settings.data_seed
            self.splits = [
                TrialFold(r, n, self.folds, seed) for r in range(repeats) for n in range(self.folds)
            ]
        else:
            share = settings.test_fraction or USUAL_TEST_FRACTION
            settings = replace(settings, test_fraction=share)
            self.splits = [Resplit(r, share, settings.data_seed) for r in range(repeats)]
        if len(self.data) < 1000:  # a few points may be too few, which is better said at once
            self.splits[0].of(self.data)
        super().__init__(base, len(lanes) * len(self.splits))
        self.is_pictured = False
        self.test: Result | None = None  # of the best lane, after folds
        self.due = list(self._first_tasks())
        self._settings, self._lanes, self._trials_done = settings, lanes, 0
        self._in_hand: Cell | None = None  # the lane that the app is working through

    def _awaited(self, cell: Cell) -> Settings | None:
        """Say what a lane's penalty is yet to be chosen for. Lanes that agree share one choice."""
        if self.folds and cell.entry.run.awaits_penalty and not cell.entry.classic:
            return penalty_basis(cell.entry.run.settings)
        return None

    def _first_tasks(self) -> Iterator[Task]:
        asked = set()
        for cell in self.cells:
            if (basis := self._awaited(cell)) is None:
                yield from self._trials(cell)
            elif basis not in asked:
                asked.add(basis)
                yield Task(cell, PENALTY)

    def _waiting_with(self, cell: Cell) -> list[Cell]:
        basis = self._awaited(cell)
        return [c for c in self.cells if basis and not c.is_out and self._awaited(c) == basis]

    def _trials(self, cell: Cell) -> list[Task]:
        return [Task(cell, split) for split in range(len(self.splits))]

    @property
    def ends_with_a_test(self) -> bool:
        return bool(self.folds and self.data.test.any())

    def keep_pictures(self) -> None:
        self.is_pictured = len(self.cells) <= MOST_PICTURED

    # The work.

    def job_for(self, task: Task) -> Job:
        entry = task.cell.entry
        if task.split == PENALTY:
            return Job(self.data, [], errands=[penalty_errand(entry)])
        split = None if task.split == TEST else self.splits[task.split]
        is_pictured = self.is_pictured and task.split == 0
        return Job(self.data, [], errands=[trial_errand(entry, split, self.data, is_pictured)])

    def settle(self, task: Task, outcome: Result | Penalty) -> None:
        cell = task.cell
        if cell.is_out:  # another of its trials has put it out meanwhile
            return
        self.due.remove(task)
        if isinstance(outcome, Penalty):
            for waiting in self._waiting_with(cell):
                waiting.entry.run.take_penalty(outcome)
                self.due += self._trials(waiting)
        elif task.split == TEST:
            self.test = outcome
        elif outcome.score is None:
            cell.has_diverged = True
            self._put_out(cell)
        else:
            cell.results[task.split] = outcome
            if len(cell.results) == len(self.splits) and len(self._independent(cell.scores)) < 2:
                del cell.results[task.split]
                self.fail(
                    task, f"Too few splits have any {self.metric.title}; try another --metric."
                )
            else:
                self._count(1)

    def fail(self, task: Task, failure: str) -> str:
        """Go on without this task's lane, and return a sentence on it."""
        if task.cell.is_out:
            return ""
        task.cell.failure = failure
        self._put_out(task.cell)
        self.due[:0] = [Task(cell, PENALTY) for cell in self._waiting_with(task.cell)[:1]]
        return f"Lane {task.cell.number} is out. {failure}"

    def _put_out(self, cell: Cell) -> None:
        self.due = [task for task in self.due if task.cell is not cell]
        skipped, cell.results = len(self.splits) - len(cell.results), {}
        self._count(skipped)

    def _count(self, trials: int) -> None:
        self._trials_done += trials
        for stale in ("ranking", "places"):
            vars(self).pop(stale, None)
        if self._trials_done == self.goal and self.ends_with_a_test and self.ranking:
            self.due = [Task(self.ranking[0], TEST)]

    # The results.

    @cached_property
    def ranking(self) -> list[Cell]:
        """The lanes that have finished, the best first. Rounding errors break no tie."""
        finished = [cell for cell in self.cells if len(cell.results) == len(self.splits)]
        return sorted(finished, key=lambda cell: -round(self.metric.merit(cell.mean), 12))

    @property
    def guessing(self) -> float | None:
        results = self.ranking[0].results.values() if self.ranking else ()
        return float(np.nanmean([result.guessing for result in results])) if results else None

    def _independent(self, scores: Floats) -> Floats:
        """Folds of time are the same in every repeat, so each counts once."""
        if self.data.by is By.TIME:
            scores = scores.reshape(self.repeats, -1).mean(axis=0)
        return scores[~np.isnan(scores)]

    def gap(self, cell: Cell) -> Gap:
        """Say how a finished lane differs from the best."""
        differences, results = cell.scores - self.ranking[0].scores, cell.results.values()
        trained_on = sum(result.trained_on for result in results) / len(results)
        tested_on = sum(result.tested_on for result in results) / len(results)
        with np.errstate(all="ignore"):
            return gap_over_splits(
                self._independent(differences), trained_on, tested_on, self.metric
            )

    @cached_property
    def places(self) -> dict[Cell, Place]:
        """Say how each finished lane stands to the best."""
        return {
            cell: self.gap(cell).place(self.metric, self.ranking[0].mean) if rank else Place.BEST
            for rank, cell in enumerate(self.ranking)
        }

    @property
    def leader(self) -> Cell | None:
        if self._trials_done < self.goal:
            return None
        means = {cell: cell.mean for cell in self.ranking}
        return leader(means, self.metric, lambda _, cell: self.places[cell] is Place.BEHIND)

    @property
    def more_repeats(self) -> int | None:
        """Give a number of repeats that might settle a doubt, if more could help."""
        is_spent = self.data.by is By.TIME or len(self.splits) >= ENOUGH_SPLITS
        if is_spent or Place.TOO_NOISY not in self.places.values():
            return None
        return math.ceil(ENOUGH_SPLITS / (self.folds or 1))

    def repeated(self, source: Source, base: Run, repeats: int) -> "Comparison":
        return Comparison(source, base, self._lanes, repeats, self.folds)

    # In the app, the header counts trials, and the speed is in lanes.

    @property
    def epoch(self) -> int:
        return self._trials_done

    @property
    def settings(self) -> Settings:
        return replace(self._settings, epochs=self.goal)

    @property
    def status(self) -> str:
        if not self.due:
            return "diverged" if all(cell.has_diverged for cell in self.cells) else "done"
        return "paused" if self.paused else "training"

    @property
    def epoch_seconds(self) -> None:
        return None

    @property
    def runs(self) -> list[Run]:
        return []

    @property
    def can_train_on(self) -> bool:
        return False

    def toggle(self) -> None:
        self._in_hand = None
        super().toggle()

    def step(self) -> None:
        self.pause()
        self._in_hand = self.due[0].cell if self.due else None

    def plan(self, epochs: int) -> Job | None:
        if self.due and epochs:
            self._in_hand = self.due[0].cell
        return self.job_for(self.due[0]) if self.due and self.due[0].cell is self._in_hand else None

    def absorb(self, job: Job, results: list[Any]) -> None:
        self.settle(self.due[0], results[0])

    def drop(self, task: int, failure: str) -> str:
        return self.fail(self.due[0], failure)
