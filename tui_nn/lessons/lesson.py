"""What a lesson file holds. docs/lessons.md describes each key."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tui_nn.lessons.goals import Count, Goal, SettingValue, Stage
from tui_nn.live.board import Board
from tui_nn.live.loading import open_run
from tui_nn.runs.cross_validation import penalty_for
from tui_nn.settings.overrides import parse_options
from tui_nn.settings.presets import PRESETS
from tui_nn.tables.options import ReadOptions

CONTROLS = ("play", "rewind", "restart", "edit", "settings", "views")
Lines = Literal["none", "boundary", "units"]
Words = Annotated[str, Meta(min_length=1, max_length=2000)]


class Answer(Struct, forbid_unknown_fields=True):
    """One choice in a question, with the reason why it is right or wrong."""

    text: Words
    why: Words
    right: bool = False


class LessonStep(Struct, forbid_unknown_fields=True):
    """One step of a lesson: what it says, what it sets up, and what it asks or waits for."""

    text: Words
    title: str = ""

    data: str | None = None
    columns: tuple[str, str, str] | None = None
    settings: dict[str, SettingValue] = {}
    clear: bool = False
    restart: bool = False
    epoch: Count | None = None
    play: bool = False

    view: str = "plane"
    stage: Stage | None = None
    neuron: str | None = None
    lanes: list[dict[str, SettingValue]] = []
    axes: tuple[str, str] | None = None
    shading: bool = True
    lines: Lines = "none"
    test_points: bool = False
    batch_losses: bool = False
    controls: list[str] | None = None

    answer: Annotated[list[Answer], Meta(max_length=9)] = []
    goal: Goal | None = None
    then: str = ""  # shown in place of the text once the goal is met

    def offers(self, control: str) -> bool:
        """Say whether the learner may use this control, one of CONTROLS or a setting's name."""
        if control == "views" and not self.shading:  # they would give the prediction away
            return False
        if self.controls is None or control in self.controls:
            return True
        if control == "settings":
            return not set(self.controls) <= set(CONTROLS)
        return control not in CONTROLS and "settings" in self.controls


@dataclass(frozen=True)
class Lesson:
    """A title and a list of steps, read from one file."""

    key: str  # a built-in lesson's name, or a file's full path
    title: str
    steps: list[LessonStep]
    folder: Path  # data files are looked for here
    # By step. They are chosen when the lesson is checked, so that no key waits for them later.
    _penalties: dict[int, float] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        return Path(self.key).stem

    def new_board(self, step: LessonStep, with_settings: bool = True) -> Board:
        assert step.data is not None
        name = step.data.lower() if step.data.lower() in PRESETS else str(self.folder / step.data)
        changes = self.changes(step) if with_settings else {}
        board = Board(*open_run(name, changes, ReadOptions(*step.columns or ())).saved)
        if board.run.awaits_penalty and with_settings:
            at = self.steps.index(step)
            if at not in self._penalties:
                self._penalties[at] = penalty_for(board.run.settings, board.run.data).l2
            board.run.take_penalty(self._penalties[at])
        return board

    def changes(self, step: LessonStep) -> dict[str, object]:
        changes = parse_options(step.settings)
        if str(changes.get("init")).lower().endswith(".json"):
            changes["init"] = str(self.folder / changes["init"])
        return changes
