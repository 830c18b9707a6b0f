"""A learner's way through one lesson, acted out on the live session."""

from tui_nn.data import edits
from tui_nn.lessons.lesson import Answer, Lesson, Step
from tui_nn.training.board import Board
from tui_nn.training.options import parse_options
from tui_nn.training.race import Race
from tui_nn.training.session import Session
from tui_nn.training.trainer import Position


class LessonProgress:
    def __init__(self, lesson: Lesson, session: Session, index: int = 0) -> None:
        self.lesson, self._session = lesson, session
        self.index = index
        self.chosen: Answer | None = None
        self.goal_is_met = False
        self._points_before = 0
        self.go_to(index)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def is_last(self) -> bool:
        return self.index == len(self.lesson.steps) - 1

    @property
    def is_waiting(self) -> bool:
        """For an answer or a goal. The learner can still skip."""
        unanswered = bool(self.step.answer) and self.chosen is None
        return unanswered or (self.step.goal is not None and not self.goal_is_met)

    def check_goal(self, stage: str | None) -> bool:
        """Says whether the goal has just been met. Once met, it stays met."""
        if self.step.goal is None or self.goal_is_met:
            return False
        self.goal_is_met = self.step.goal.is_met(self._session, self._points_before, stage)
        return self.goal_is_met

    def go_to(self, index: int) -> None:
        """The next step builds on the board as it is. Any other is rebuilt from its data."""
        steps, session = self.lesson.steps, self._session
        first = index
        if index != self.index + 1:
            first = max(i for i in range(index + 1) if steps[i].data)
        board = session.board
        for step in steps[first : index + 1]:
            if step.data:
                board = self.lesson.new_board(step)
                board.key, board.path = f"lesson {self.lesson.key}", None
            self._set_up(step, board)
        session.show(board)
        if steps[index].lanes and not board.run.is_empty:
            session.race = Race(board, [parse_options(lane) for lane in steps[index].lanes])
        session.live.paused = not steps[index].play
        self.index, self.chosen, self.goal_is_met = index, None, False
        self._points_before = len(board.run.data)

    def _set_up(self, step: Step, board: Board) -> None:
        revision = board.revision
        if not step.data:
            board.configure(self.lesson.changes(step))
        if step.clear:
            board.edit(edits.clear(board.run.data))
        if step.restart:
            board.restart()
        if step.epoch is not None:
            board.run.seek(Position(step.epoch))
        board.run.version += 1
        if not revision:  # what the lesson changed is not the learner's work
            board.revision = 0
