"""Going through a lesson with no screen, so that a mistake shows now and not in class."""

from pathlib import Path

from tui_nn.draw.look import Look
from tui_nn.errors import UserError
from tui_nn.lessons.lesson import Lesson
from tui_nn.live.board import Board
from tui_nn.live.pace import Pace
from tui_nn.live.runners import InlineRunner
from tui_nn.live.session import Session
from tui_nn.ui.shell.host import Surroundings
from tui_nn.ui.shell.stage import Stage
from tui_nn.ui.state.background import Background
from tui_nn.ui.state.disk import EmptyDisk


def rehearse(lesson: Lesson) -> None:
    """Set every step up on a real stage, as for a learner who skips them all. Nothing trains."""
    session = Session([Board.of_preset("xor")], InlineRunner(), lambda: 0.0, Pace())
    stage = Stage(
        session,
        Look,
        Background(lambda callback: callback(), is_inline=True),
        Surroundings(disk=EmptyDisk()),
    )
    for number in range(1, len(lesson.steps) + 1):
        try:
            if stage.tutor is None:
                stage.begin_lesson(lesson)
            else:
                stage.tutor.go_on()
        except UserError as error:
            raise UserError(f"{Path(lesson.key).name}, step {number}: {error}") from None
