"""A learner's way through one lesson, acted out on the live session."""

from collections.abc import Callable

from tui_nn.app.board import Board, Notice, Remedy
from tui_nn.app.session import Session
from tui_nn.data.dataset import Dataset
from tui_nn.features.lessons.lesson import Answer, Lesson, LessonStep
from tui_nn.features.races.entries import parse_lane
from tui_nn.features.races.race import Race
from tui_nn.training.state import Position

Recall = Callable[[Board], Dataset | None]  # finds what was drawn in an earlier session


class LessonProgress:
    """Sets each step up, and knows the learner's answer and whether the goal is met."""

    def __init__(
        self, lesson: Lesson, session: Session, index: int = 0, recall: Recall = lambda board: None
    ) -> None:
        self.lesson, self._session = lesson, session
        self.index = index
        self.chosen: Answer | None = None
        self.goal_is_met = False
        self.on_outcome: Callable[[], object] = lambda: None  # an answer is given, or a goal met
        self._is_arriving = False
        self._points_before = 0
        self._drawn_on: list[Board] = []  # boards that have been offered the learner's drawing
        self.go_to(index, recall)

    @property
    def step(self) -> LessonStep:
        return self.lesson.steps[self.index]

    @property
    def is_last(self) -> bool:
        return self.index == len(self.lesson.steps) - 1

    @property
    def is_waiting(self) -> bool:
        """Say whether the step still waits for an answer or a goal. The learner can skip it."""
        unanswered = bool(self.step.answer) and self.chosen is None
        return unanswered or (self.step.goal is not None and not self.goal_is_met)

    @property
    def is_arriving(self) -> bool:
        """Say whether the run is still on its way to the epoch that the step speaks of."""
        return self._is_arriving and self._session.run.destination is not None

    @property
    def chosen_number(self) -> int | None:
        return next((n for n, a in enumerate(self.step.answer, 1) if a is self.chosen), None)

    def answer(self, index: int) -> None:
        if index < len(self.step.answer):
            self.chosen = self.step.answer[index]
            self.on_outcome()

    def check_goal(self, stage: str | None) -> bool:
        """Say whether the goal has just been met. Once met, it stays met."""
        self._is_arriving &= self._session.run.destination is not None
        if self.step.goal is None or self.goal_is_met or self._session.run.destination is not None:
            return False
        self.goal_is_met = self.step.goal.is_met(self._session, self._points_before, stage)
        if self.goal_is_met:
            self.on_outcome()
        return self.goal_is_met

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
            board = self._rebuild(index)
        self._points_before = len(board.run.data)
        self._bring_drawing(board, index, recall)
        left = session.board
        if left is not board and left.key.startswith("lesson") and left.own_work.weights:
            board.tell(
                Notice("Your edited weights stay behind until after the lesson.", Remedy.OPEN)
            )
        session.show(board)
        if step.lanes and not board.run.is_empty:
            session.set_stand_in(
                Race(board.source, board.run, [parse_lane(lane) for lane in step.lanes])
            )
        session.live.pause(not step.play)
        self.index, self.chosen, self.goal_is_met = index, None, False
        self._is_arriving = step.epoch is not None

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
        if board in self._drawn_on or not any(step.offers("edit") for step in steps):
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
