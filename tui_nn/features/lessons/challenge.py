"""A challenge is judged on the real run: its tries are counted, and each is kept to the budget."""

from dataclasses import replace as changed
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from tui_nn.app.board import Board
from tui_nn.app.session import Session
from tui_nn.arrays import Floats
from tui_nn.errors import UserError
from tui_nn.evaluation.scores import plain_metric
from tui_nn.features.lessons.keys import key_for
from tui_nn.features.lessons.lesson import Lesson, LessonStep, Score
from tui_nn.features.lessons.record import MET, Mark
from tui_nn.features.pictures.pad import pad_of
from tui_nn.features.races.race import Race
from tui_nn.features.races.results import measures
from tui_nn.runs.own_work import same_points
from tui_nn.tables.options import ReadOptions
from tui_nn.text import amount, percent
from tui_nn.training.metrics import Metrics
from tui_nn.training.state import Position

SHARES = {"accuracy": "accuracy", "recall": "mean recall"}  # the scores of which more is better
UNSEEN_SEED = 1000  # added to the seed of the step's own points


def spelt(score: Score, value: float) -> str:
    """`83.4%`, `6 epochs`."""
    if score in SHARES:
        return percent(value)
    return f"{value:g} {score.removesuffix('s') if value == 1 else score}"


def cost(score: Score, value: float) -> float:
    """Put any kind of score on a scale where less is better."""
    return -round(value, 3) if score in SHARES else value


def against_par(score: Score, value: float, par: float) -> str:
    gap = cost(score, value) - cost(score, par)
    if gap == 0:
        return "on par"
    if gap < 0:
        return "better than par"
    return "short of par" if score in SHARES else "over par"


def unseen_points(unseen: int | str, board: Board, folder: Path) -> tuple[Floats, Floats]:
    """Return the rows and labels of a final test. They are never on the board."""
    settings, data = board.run.settings, board.run.data
    if data.is_regression:
        raise UserError("A final test needs classes, and these points hold values.")
    if isinstance(unseen, int):
        if not board.source.is_generated:
            raise UserError(f"{data.name} has fixed points, so name a file of new ones.")
        seed = (settings.data_seed + UNSEEN_SEED) % 2**32
        new = changed(settings, points=unseen, data_seed=seed, test_fraction=0, label_noise=0)
        points = board.source.dataset(new)
        return points.rows, points.labels

    from tui_nn.tables.layout.files import read_file  # presets start sooner without the readers
    from tui_nn.tables.new_rows import find_inputs, read_labels, read_new_rows

    options = ReadOptions(missing=board.source.options.missing)
    layout = read_file(folder / unseen, options, data.inputs.names)
    columns = find_inputs(layout, data.inputs, data.label, options)
    values = read_new_rows(layout, columns, data.inputs, options).values
    if (labels := read_labels(layout, data)) is None:
        raise UserError(f"{layout.name} needs the column {data.label}.")
    if np.isnan(values).any() or not np.isin(labels, range(len(data.classes))).all():
        raise UserError(f"{layout.name} must have no gaps, and only the classes of {data.name}.")
    return data.inputs.as_rows(values), labels


class Ruling(NamedTuple):
    """What the referee last said of the try in hand."""

    words: str = ""
    is_good: bool | None = None


class Attempt(NamedTuple):
    """How the try in hand stands."""

    remark: Ruling
    is_counted: bool
    is_practice: bool
    is_tested: bool


class Referee:
    """Watches one visit to a challenge. The tally is in the mark that it is given and returns."""

    def __init__(self, lesson: Lesson, step: LessonStep, session: Session) -> None:
        assert step.challenge is not None
        self.challenge, self._folder, self._session = step.challenge, lesson.folder, session
        self.remark, self._line = Ruling(), step.picture
        self._trains = step.offers("play") and not step.lanes
        self._budget, self._points = session.run.goal, session.run.data
        self._try: object = None  # it differs whenever the learner has set up another
        self._run: object = None  # and this on a restart too, which only repeats the try
        self._is_counted = self._is_practice = self._is_tested = False

    @property
    def attempt(self) -> Attempt:
        return Attempt(self.remark, self._is_counted, self._is_practice, self._is_tested)

    def take_up(self, attempt: Attempt) -> None:
        """The run on screen is one that was reopened, and its try goes on."""
        run = self._session.run
        self.remark, self._is_counted, self._is_practice, self._is_tested = attempt
        self._run, self._try = run.identity, self._try_in_hand
        self._points = run.data if same_points(run.data, self._points) else self._points

    @property
    def _try_in_hand(self) -> object:
        run = self._session.run
        if not self._trains:
            return run.settings, run.data, run.model
        if self.challenge.unseen:  # each epoch is another network to test
            return run.settings, run.data, run.state.position
        return run.settings, run.data

    @property
    def is_spent(self) -> bool:
        """Say whether the try in hand has used its epochs."""
        run = self._session.run
        return self._trains and (run.epoch >= self._budget or run.has_diverged)

    def still_counts(self, mark: Mark) -> bool:
        is_under_way = self._is_counted and not (self._is_practice or self.is_spent)
        has_tries = self.challenge.tries is None or mark.tries < self.challenge.tries
        return has_tries or (is_under_way and not self.challenge.unseen)

    def follow(self, mark: Mark) -> Mark:
        run, this_try = self._session.run, self._try_in_hand
        if (run.identity, this_try) != (self._run, self._try):
            self._is_counted &= this_try == self._try
            self._run, self._try = run.identity, this_try
            self.remark, self._is_tested = Ruling(), False
        if self._trains:
            self._keep_to_budget()
        if self.challenge.unseen:
            if self._is_ready and not self._is_tested:
                key = key_for("final test")
                self.remark = Ruling(f"Ready. Change it, or press {key} for the final test.")
            return mark
        if self._trains and not self._is_counted:
            if not (run.epoch or run.has_diverged):
                return mark
            mark = self._count(mark)
        score = self._score_of_race() if self.challenge.winner else self._score_of_run()
        return mark if score is None else self._award(mark, score)

    def require_ready(self) -> None:
        if not self._is_ready:
            raise UserError("The final test is for a network that has trained, and then stopped.")

    def would_spend_a_try(self, mark: Mark) -> bool:
        tries = self.challenge.tries
        return not self._is_tested and tries is not None and mark.tries < tries

    def final_test(self, mark: Mark) -> Mark:
        """Judge the network on screen once, on points that had no part in any choice."""
        challenge, board = self.challenge, self._session.board
        assert challenge.unseen
        self.require_ready()
        if self._is_tested:
            return mark
        rows, labels = unseen_points(challenge.unseen, board, self._folder)
        is_right = board.run.model.predict(rows) == labels
        recalls = [is_right[labels == label].mean() for label in np.unique(labels)]
        shares = {"accuracy": float(is_right.mean()), "recall": float(np.mean(recalls))}
        mark, self._is_tested = self._count(mark), True
        aims = {"accuracy": challenge.accuracy, "recall": challenge.recall}
        said = ", ".join(
            f"{SHARES[name]} {percent(shares[name])}" for name in aims if aims[name] is not None
        )
        told = f"On {len(rows):,} new points: {said}."
        if any(round(shares[name], 3) < (aim or 0) for name, aim in aims.items()):
            self.remark = Ruling(f"{told} That falls short.", False)
            return mark
        if self._is_practice:
            self.remark = Ruling(f"{told} This is practice.")
            return mark
        return self._award(mark, shares.get(challenge.score) or self._size(), told)

    @property
    def _is_ready(self) -> bool:
        run = self._session.run
        is_still = run.destination is None and not (run.has_diverged or run.is_empty)
        return is_still and run.epoch > 0 and not (self._trains and run.status == "training")

    def _keep_to_budget(self) -> None:
        """A jump can overshoot it."""
        run = self._session.run
        if (run.destination or run.state.position).epoch > self._budget:
            run.seek(Position(self._budget))

    def _count(self, mark: Mark) -> Mark:
        self._is_practice = self.challenge.tries is not None and mark.tries >= self.challenge.tries
        self._is_counted = True
        return mark if self._is_practice else replace(mark, tries=mark.tries + 1)

    def _award(self, mark: Mark, score: float, told: str = "") -> Mark:
        kind = self.challenge.score
        solved = "Solved" if kind in SHARES else f"Solved with {spelt(kind, score)}"
        par = against_par(kind, score, self.challenge.par)
        self.remark = Ruling(f"{told} {solved}, {par}.".strip(), True)
        if self._is_practice:
            return mark
        is_best = mark.score is None or cost(kind, score) < cost(kind, mark.score)
        return replace(mark, goal=MET, score=score if is_best else mark.score)

    def _size(self) -> float:
        run = self._session.run
        return {
            "parameters": len(run.start),
            "weights": int(np.count_nonzero(~np.isclose(run.state.parameters, run.start))),
            "points": len(run.data),
            "columns": len(run.data.inputs.columns),
        }.get(self.challenge.score, 0)

    def _meets_aim(self, row: Metrics) -> bool:
        least, most = self.challenge.accuracy, self.challenge.loss
        return (least is None or row.score >= least) and (most is None or row.loss <= most)

    def _score_of_run(self) -> float | None:
        run, kind = self._session.run, self.challenge.score
        if kind != "points" and run.data is not self._points:
            self.remark = Ruling("The points have been changed; u undoes that.", False)
            return None
        if run.metrics is None or (kind == "pixels" and run.destination is not None):
            return None
        if kind == "pixels":
            return self._score_of_pad()
        rows = run.history.before(self._budget + 1).rows if self._trains else [run.metrics]
        if first := next(filter(self._meets_aim, rows), None):
            return first.epoch if kind == "epochs" else self._size()
        if run.has_diverged:
            self.remark = Ruling("It diverged.", False)
        elif self.is_spent:
            metric = plain_metric(run.data)
            end = f"{metric.title} {metric.text(run.metrics.score)}"
            end = end if self.challenge.loss is None else f"loss {amount(run.metrics.loss)}"
            self.remark = Ruling(f"Not within the budget: it ended at {end}.", False)
        return None

    def _score_of_pad(self) -> float | None:
        pad, data = pad_of(self._session), self._session.data
        original, self.remark = pad.drawing.original, Ruling()
        if original is None or not np.array_equal(original, data.rows[data.lines == self._line][0]):
            self.remark = Ruling("This is another picture; u undoes that.", False)
        elif pad.is_misread_by(self._session.run.model):
            return pad.pixels_changed
        return None

    def _score_of_race(self) -> float | None:
        race = self._session.front
        is_current = isinstance(race, Race) and race.data is self._session.run.data
        if not (isinstance(race, Race) and is_current and race.status == "done"):
            return None
        perfect = [n for n, lane in enumerate(race.lanes, 1) if measures(lane)[1] == 1]
        return self._size() if perfect == [self.challenge.winner] else None
