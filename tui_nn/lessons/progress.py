"""A learner's way through one lesson, acted out on the live session."""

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
        if index == self.index + 1 and not steps[index].data:
            self._set_up(steps[index], session.board)
            self._points_before = len(session.run.data)
            session.race = None
        else:
            self._rebuild(index)
        if steps[index].lanes and not session.run.is_empty:
            session.race = Race(session.board, [parse_options(lane) for lane in steps[index].lanes])
        session.live.pause(not steps[index].play)
        self.index, self.chosen, self.goal_is_met = index, None, False

    def _rebuild(self, index: int) -> None:
        steps, boards = self.lesson.steps, self._session.boards
        first = max(i for i in range(index + 1) if steps[i].data)
        board = self.lesson.new_board(steps[first])
        board.key, board.file, board.revision = f"lesson {self.lesson.key} {first}", None, 0
        for step in steps[first : index + 1]:
            self._set_up(step, board)
        self._points_before = len(board.run.data)
        earlier = next((b for b in boards if b.key == board.key and b.has_own_points), None)
        if earlier is not None and steps[index].offers("edit"):  # the learner's drawing comes along
            destination = board.run.destination
            board.edit(earlier.latest_data)
            board.run.destination = destination
            boards.remove(earlier)
        self._session.show(board)

    def _set_up(self, step: Step, board: Board) -> None:
        is_untouched = not board.revision
        if not step.data:
            board.configure(self.lesson.changes(step))
        if step.clear:
            board.clear()
        if step.restart:
            board.restart()
        if step.epoch is not None:
            board.run.seek(Position(step.epoch))
        if is_untouched:  # what the lesson changed is not the learner's work, nor theirs to undo
            board.forget_edits()
