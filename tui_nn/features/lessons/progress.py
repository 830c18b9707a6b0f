"""A learner's way through one lesson, acted out on the live session."""

import hashlib
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tui_nn.app.autosave import file_stem
from tui_nn.app.board import Board, Notice, Remedy
from tui_nn.app.session import Session
from tui_nn.data.dataset import Dataset
from tui_nn.features.lessons.challenge import Attempt, Referee
from tui_nn.features.lessons.lesson import Lesson, LessonStep
from tui_nn.features.lessons.record import MET, Mark, outline_of
from tui_nn.features.races.entries import parse_lane
from tui_nn.features.races.race import Race
from tui_nn.settings.overrides import OPTIONS
from tui_nn.training.state import Position

Recall = Callable[[Board], Dataset | None]  # finds what was drawn in an earlier session


class Visit(Struct, frozen=True):
    """All that is needed, besides the board, to go on with a step just as it was left."""

    lesson: str  # the digest of its outline
    index: int
    board: str  # a digest of its name and its settings
    marks: tuple[Mark, ...]
    seen: frozenset[int]
    goal_is_met: bool
    is_over: bool
    is_arriving: bool
    points_before: int
    attempt: Attempt | None
    hint: int = 0
    dial: str = ""  # the label of the chosen one
    page: str | None = None  # of the step's view


def _digest_of(board: Board) -> str:
    settings = [option.show(board.run.settings) for option in OPTIONS.values()]
    return hashlib.sha256(repr((file_stem(board), settings)).encode()).hexdigest()[:16]


class LessonProgress:
    """Sets each step up, and knows what has come of each."""

    def __init__(
        self,
        lesson: Lesson,
        session: Session,
        marks: Sequence[Mark],
        index: int = 0,
        recall: Recall = lambda board: None,
    ) -> None:
        self.lesson, self._session = lesson, session
        self.index = index
        self.marks, self.digest = list(marks), outline_of(lesson).digest
        self.goal_is_met = False  # on this visit to the step
        self.is_over = False  # the learner has gone on from the last step
        self.referee: Referee | None = None
        self.on_outcome: Callable[[], object] = lambda: None  # the step's mark has changed
        self._seen = {  # the steps that have shown what they had to show
            at for at in range(index) if marks[at].goal == MET or not lesson.steps[at].goal
        }
        self._is_arriving = False
        self._points_before = 0
        self._drawn_on: list[Board] = []  # boards that have been offered the learner's drawing
        self.go_to(index, recall)

    @property
    def visit(self) -> Visit:
        return Visit(
            self.digest,
            self.index,
            _digest_of(self._session.board),
            tuple(self.marks),
            frozenset(self._seen),
            self.goal_is_met,
            self.is_over,
            self.is_arriving,
            self._points_before,
            self.referee.attempt if self.referee else None,
        )

    def take_up(self, visit: Visit, boards: Sequence[Board]) -> None:
        """Go on with one of these boards. If the visit's was not kept, the step begins again."""
        self._seen = set(visit.seen)
        board = next((board for board in boards if _digest_of(board) == visit.board), None)
        if board is None:
            return
        board.take_place_of(self._session.board)
        self._session.show(board)
        self._drawn_on.append(board)
        self.start_race(self.step)
        self.goal_is_met, self._points_before = visit.goal_is_met, visit.points_before
        self._is_arriving = visit.is_arriving
        if visit.is_arriving and self.step.epoch is not None:
            board.run.seek(Position(self.step.epoch))
        if self.referee is not None and visit.attempt is not None:
            self.referee.take_up(visit.attempt)

    @property
    def step(self) -> LessonStep:
        return self.lesson.steps[self.index]

    @property
    def is_last(self) -> bool:
        return self.index == len(self.lesson.steps) - 1

    @property
    def mark(self) -> Mark:
        return self.marks[self.index]

    @property
    def is_asking(self) -> bool:
        return self.step.asks and not (self.mark.is_answered or self.is_over)

    @property
    def is_waiting(self) -> bool:
        """Say whether the step still waits for an answer or a goal. The learner can skip it."""
        if self.referee is not None:
            return self.mark.goal != MET and self.referee.still_counts(self.mark)
        return self.is_asking or (self.step.goal is not None and not self.goal_is_met)

    @property
    def has_fallen_short(self) -> bool:
        """Say whether the run in hand has ended, and missed the step's aim."""
        if self.referee is not None:
            return self.referee.remark.is_good is False
        has_ended = self._session.status in ("done", "diverged")
        return has_ended and self.step.goal is not None and not self.shows_success

    @property
    def shows_success(self) -> bool:
        """Say whether the step's `then` is true of the screen. A dial may have undone it."""
        if self.referee is not None:
            return bool(self.referee.remark.is_good)
        goal = self.step.goal
        if self.goal_is_met and goal and goal.has_score and self.step.dials:
            return goal.is_met(self._session, self._points_before, goal.stage)
        return self.goal_is_met

    @property
    def is_arriving(self) -> bool:
        """Say whether the run is still on its way to the epoch that the step speaks of."""
        return self._is_arriving and self._session.run.destination is not None

    def is_settled(self, question: int) -> bool:
        """Say whether a reply may be marked. A prediction waits for its experiment."""
        experiment = self.lesson.experiment_for(question)
        return experiment is None or experiment in self._seen

    @property
    def questions_in_view(self) -> list[int]:
        """List the answered questions of this step, and the predictions that it is to test."""
        return [
            at
            for at in range(self.index + 1)
            if self.marks[at].is_answered and self.index <= (self.lesson.experiment_for(at) or at)
        ]

    def answer(self, number: int, given: tuple[float, ...] = ()) -> None:
        self._note(replace(self.mark, answer=number, given=given))

    def count_hints(self, read: int) -> None:
        self._note(replace(self.mark, hints=max(self.mark.hints, read)))

    def take_final_test(self) -> None:
        assert self.referee is not None
        self._note(self.referee.final_test(self.mark))

    def _note(self, mark: Mark) -> None:
        if mark != self.mark:
            self.marks[self.index] = mark
            self.on_outcome()

    def check(self, stage: str | None) -> bool:
        """Follow the run, and say whether there is news. A goal once met stays met."""
        step, session = self.step, self._session
        before = self.mark, self.goal_is_met, len(self._seen), self.referee and self.referee.remark
        self._is_arriving &= session.run.destination is not None
        if self.referee is not None:
            self._note(self.referee.follow(self.mark))
        elif session.run.destination is not None:
            return False
        elif step.goal is None:
            if not step.play or session.status in ("done", "diverged"):
                self._seen.add(self.index)
        elif not self.goal_is_met and step.goal.is_met(session, self._points_before, stage):
            self.goal_is_met = True
            self._seen.add(self.index)
            self._note(replace(self.mark, goal=MET))
        now = self.mark, self.goal_is_met, len(self._seen), self.referee and self.referee.remark
        return now != before

    def finish(self) -> None:
        self.is_over = True
        self._session.live.pause()

    def go_to(self, index: int, recall: Recall = lambda board: None) -> None:
        """Set up a step. The next one builds on the current board; any other is rebuilt."""
        steps, session = self.lesson.steps, self._session
        step = steps[index]
        if index == self.index + 1 and not step.data:
            board = session.board
            if step.clear:  # the board so far stays as it is, for going back to
                board = Board(board.source, board.run.copy(), key=self._key(index))
            self._set_up(step, board)
        else:
            board = self._set_by_hand(self._rebuild(index), step)
        self._points_before = len(board.run.data)
        self._bring_drawing(board, index, recall)
        left = session.board
        if left is not board and left.key.startswith("lesson") and left.own_work.weights:
            board.tell(
                Notice("Your edited weights stay behind until after the lesson.", Remedy.OPEN)
            )
        session.show(board)
        self.start_race(step)
        session.live.pause(not step.play)
        self.index, self.goal_is_met, self.is_over = index, False, False
        self.referee = Referee(self.lesson, step, session) if step.challenge else None
        self._is_arriving = step.epoch is not None

    def start_race(self, step: LessonStep) -> None:
        board = self._session.board
        if step.lanes and not board.run.is_empty:
            lanes = [parse_lane(lane) for lane in step.lanes]
            self._session.put_in_front(Race(board.source, board.run, lanes))

    @property
    def steps_on_this_board(self) -> list[LessonStep]:
        steps = self.lesson.steps[: self.index + 1]
        return steps[max(at for at, step in enumerate(steps) if step.data) :]

    def _first_on_these_points(self, index: int) -> int:
        steps = self.lesson.steps
        return max(i for i in range(index + 1) if steps[i].data or steps[i].clear)

    def _key(self, index: int) -> str:
        return f"lesson {self.lesson.key} {self._first_on_these_points(index)}"

    def _rebuild(self, index: int) -> Board:
        steps = self.lesson.steps
        first = max(i for i in range(index + 1) if steps[i].data)
        board = Board(*self.lesson.new_board(steps[first]).to_save(), key=self._key(index))
        for step in steps[first : index + 1]:
            self._set_up(step, board)
        return board

    def _set_by_hand(self, fresh: Board, step: LessonStep) -> Board:
        """A challenge's typed weights wait for the learner, unless they were trained meanwhile."""
        if step.challenge is None or step.challenge.score != "weights":
            return fresh
        for board in self._session.boards:
            is_alike = board.key == fresh.key and board.run.settings == fresh.run.settings
            is_untrained = board.run.furthest.position == Position(0)
            if is_alike and is_untrained and board.own_work.weights and not board.has_drawn_points:
                return board
        return fresh

    def _set_up(self, step: LessonStep, board: Board) -> None:
        is_untouched = board.is_disposable
        if step.clear:
            board.start_empty()
        if not step.data:
            board.configure(self.lesson.changes(step))
        if step.restart:
            board.restart()
        if step.epoch is not None:
            board.run.seek(Position(step.epoch))
        if is_untouched:  # what the lesson changed is not the learner's to undo
            board.forget_edits()

    def _bring_drawing(self, board: Board, index: int, recall: Recall) -> None:
        """Put back the learner's drawing, if this step or an earlier one lets them draw."""
        steps = self.lesson.steps[self._first_on_these_points(index) : index + 1]
        is_fixed = any(s.challenge and s.challenge.score != "points" for s in steps)
        if is_fixed or board in self._drawn_on or not any(step.offers("edit") for step in steps):
            return
        self._drawn_on.append(board)
        versions = [b for b in self._session.boards if b.key == board.key]
        drawings = (version.own_work.drawing for version in versions)
        drawing = next(filter(None, drawings), None) or recall(board)
        if drawing is not None and not board.has_drawn_points:
            destination = board.run.destination
            board.edit(drawing)
            if destination is not None:
                board.run.seek(destination)
