"""What a lesson file holds, and where in the file. docs/reference/lessons.md describes each key."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType

from tui_nn.app.board import Board
from tui_nn.app.session import Session
from tui_nn.errors import UserError
from tui_nn.features.pictures.pad import pad_of
from tui_nn.features.races.classics import KINDS, NO_SKLEARN, has_sklearn
from tui_nn.features.races.race import Race
from tui_nn.features.races.results import measures
from tui_nn.runs.opening import open_run
from tui_nn.settings.overrides import Overrides, parse_options
from tui_nn.settings.sources import PRESETS
from tui_nn.tables.options import ReadOptions, as_list
from tui_nn.training.metrics import Metrics
from tui_nn.training.model import Model
from tui_nn.training.penalties import Penalty, penalty_for

_STEP = re.compile(r"^[ \t]*\[\[[ \t]*step[ \t]*\]\]", re.MULTILINE)
_PROSE = re.compile(r'""".*?"""|\'\'\'.*?\'\'\'|"(?:\\.|[^"\\\n])*"|\'[^\'\n]*\'|#[^\n]*', re.S)
SettingValue = str | int | float | bool | list[int | str]
Count = Annotated[int, Meta(ge=0, le=1_000_000)]
Status = Literal["done", "diverged", "paused", "training"]
Stage = Literal["forward", "loss", "backward", "update"]


class Places:
    """tomllib keeps no positions, so this searches the text, without its strings and comments."""

    def __init__(self, file_name: str, text: str) -> None:
        self._file_name, self._text = file_name, text

    def of(self, step: int, key: str = "") -> str:
        """Give, for example, `my.toml, line 9, step 2, key goal.epoch`. Step 0 is the top."""
        parts = [self._file_name, f"line {self._line(step, key)}"]
        if step:
            parts.append(f"step {step}")
        if key:
            parts.append(f"key {key}")
        return ", ".join(parts)

    def _line(self, step: int, key: str) -> int:
        """Follow the key's parts as far as they are there, as in `answer 2.why`."""
        bare = _PROSE.sub(lambda match: "\n" * match[0].count("\n"), self._text)
        starts = [0, *(match.start() for match in _STEP.finditer(bare)), len(bare)]
        at, end = starts[step : step + 2] if step + 1 < len(starts) else (0, 0)
        for part in filter(None, key.split(".")):
            name, _, nth = part.partition(" ")
            pattern = re.compile(rf"(?<![\w-]){re.escape(name)}[ \t]*[=.\]]")
            if found := [match.start() for match in pattern.finditer(bare, at, end)]:
                at = found[min(int(nth), len(found)) - 1 if nth.isdecimal() else 0]
        return bare.count("\n", 0, at) + 1


class Goal(Struct, forbid_unknown_fields=True):
    """The conditions that a step waits for. Every one that is given must hold."""

    epoch: Count | None = None
    accuracy: Annotated[float, Meta(ge=0, le=1)] | None = None
    test_accuracy: Annotated[float, Meta(ge=0, le=1)] | None = None
    loss: Annotated[float, Meta(ge=0)] | None = None  # at most
    test_loss: Annotated[float, Meta(ge=0)] | None = None
    before_epoch: Annotated[int, Meta(ge=1)] | None = None  # by which those must have been reached
    points_added: Count | None = None
    classes: Count | None = None  # how many classes must have at least one point
    mistakes: Count | UnsetType = UNSET  # at least; a None would change older lessons' digests
    misread: bool | UnsetType = UNSET  # the picture on the pad
    sure: Annotated[float, Meta(ge=0, le=1)] | UnsetType = UNSET  # of its answer, at least
    status: Status | None = None
    settings: dict[str, SettingValue] | None = None
    rewound: bool | None = None
    best_test: bool | None = None
    stage: Stage | None = None
    steps: Count | None = None  # how many training steps must have been taken in all

    @property
    def has_score(self) -> bool:
        return self.needs_test_points or self.accuracy is not None or self.loss is not None

    @property
    def needs_test_points(self) -> bool:
        return bool(self.best_test) or self.test_accuracy is not None or self.test_loss is not None

    @property
    def needs_training(self) -> bool:
        return bool(
            self.epoch or self.has_score or self.steps or self.status in ("done", "diverged")
        )

    def _is_reached_by(self, row: Metrics) -> bool:
        floors = ((self.accuracy, row.score), (self.test_accuracy, row.test_score))
        ceilings = ((self.loss, row.loss), (self.test_loss, row.test_loss))
        return all(
            least is None or (value is not None and value >= least) for least, value in floors
        ) and all(most is None or (value is not None and value <= most) for most, value in ceilings)

    def is_met(self, session: Session, points_before: int, stage: str | None) -> bool:
        run, live = session.run, session.live
        runs = [lane.run for lane in live.networks] if isinstance(live, Race) else [run]
        rows = [r.metrics for r in runs if r.metrics]
        if self.before_epoch is not None:
            rows = [row for r in runs for row in r.history.before(self.before_epoch).rows]
        wanted = parse_options(self.settings or {})
        return all(
            (
                self.epoch is None or live.epoch >= self.epoch,
                not self.has_score or any(map(self._is_reached_by, rows)),
                self.points_added is None or len(run.data) - points_before >= self.points_added,
                self.classes is None or len(set(run.data.labels.tolist())) >= self.classes,
                self.mistakes is UNSET or _most_mistakes(session) >= self.mistakes,
                self.misread is UNSET or pad_of(session).is_misread_by(run.model) == self.misread,
                self.sure is UNSET or pad_of(session).sureness_of(run.model) >= self.sure,
                self.status is None or live.status == self.status,
                all(getattr(run.settings, field) == value for field, value in wanted.items()),
                self.rewound is None or run.is_rewound == self.rewound,
                self.best_test is None
                or (run.epoch == run.history.best_test_epoch()) == self.best_test,
                self.stage is None or stage == self.stage,
                self.steps is None or _steps_taken(session) >= self.steps,
            )
        )


def _most_mistakes(session: Session) -> int:
    run, live = session.run, session.live
    scores = [run.metrics.score if run.metrics else None]
    if isinstance(live, Race):
        scores = [measures(lane)[1] for lane in live.lanes]
    worst = min((score for score in scores if score is not None), default=1)
    return round((1 - worst) * len(run.data.training_rows))


def _steps_taken(session: Session) -> int:
    run = session.run
    count = max(len(run.data.training_rows), 1)
    batch = run.settings.batch or count
    return run.epoch * -(-count // batch) + run.state.position.offset // batch


CONTROLS = ("play", "rewind", "restart", "edit", "settings", "views")
Tab = Literal["columns", "worst rows"]
Lines = Literal["none", "boundary", "units"]
Words = Annotated[str, Meta(min_length=1, max_length=2000)]


class Answer(Struct, forbid_unknown_fields=True):
    """One choice in a question, with the reason why it is right or wrong."""

    text: Words
    why: Words
    right: bool = False


Finite = Annotated[float, Meta(ge=-1e12, le=1e12)]
Share = Annotated[float, Meta(ge=0, le=1)]


class NumberQuestion(Struct, forbid_unknown_fields=True):
    """A question that is answered by typing a number."""

    right: Finite
    why: Words
    within: Annotated[float, Meta(ge=0, le=1e12)] = 0
    unit: Annotated[str, Meta(max_length=20)] = ""

    def spelt(self, value: float) -> str:
        return f"{value:,.10g}{'' if self.unit in ('', '%') else ' '}{self.unit}"


SURE = 0.9  # the probability from which a spot is well inside a class's colour


class Spot(Struct, forbid_unknown_fields=True):
    """A question that is answered by placing the cursor near some point, or on a class's colour."""

    text: Words  # where that is, in words
    why: Words
    near: Annotated[list[tuple[Finite, Finite]], Meta(max_length=20)] = []
    within: Annotated[float, Meta(ge=0, le=1e12)] = 0
    predicts: str | None = None

    def holds(self, x: float, y: float, model: Model) -> bool:
        if self.predicts is None:
            return any(math.dist((x, y), near) <= self.within for near in self.near)
        probabilities = model.probabilities(model.plane.lift(np.array([[x, y]])))
        return bool(probabilities[model.data.classes.index(self.predicts), 0] >= SURE)


Score = Literal[
    "epochs", "parameters", "weights", "points", "pixels", "columns", "accuracy", "recall"
]


class Challenge(Struct, forbid_unknown_fields=True):
    """A task for the learner's own choices. The step's epochs are the budget of each try."""

    score: Score
    par: Annotated[float, Meta(ge=0, le=1e12)]
    accuracy: Share | None = None  # at least
    recall: Share | None = None  # at least, as a mean over the classes
    loss: Annotated[float, Meta(ge=0)] | None = None  # at most
    winner: Annotated[int, Meta(ge=1)] | None = None  # the only lane to get every point right
    unseen: Annotated[int, Meta(ge=10, le=100_000)] | str | None = None  # new points, or a file
    tries: Annotated[int, Meta(ge=1, le=1000)] | None = None  # that count
    hints: Annotated[list[Words], Meta(max_length=9)] = []


COLUMNS = "columns"  # the one dial that is not a setting


class LessonStep(Struct, forbid_unknown_fields=True):
    """One step of a lesson: what it says, what it sets up, and what it asks or waits for."""

    text: Words
    title: str = ""

    data: str | None = None
    columns: tuple[str, str, str] | None = None
    label: str | None = None
    inputs: Annotated[list[str], Meta(min_length=1)] | None = None
    group: str | None = None
    time: str | None = None
    image: str | None = None
    settings: dict[str, SettingValue] = {}
    clear: bool = False
    restart: bool = False
    epoch: Count | None = None
    play: bool = False

    view: str = "plane"
    stage: Stage | None = None
    last_stage: Stage = "update"
    neuron: str | None = None
    tab: Tab | None = None
    picture: Count | Literal["blank", "noise"] | None = None  # on the pad; a number is its line
    lanes: list[dict[str, SettingValue]] = []
    axes: tuple[str, str] | None = None
    shading: bool = True
    lines: Lines = "none"
    test_points: bool = False
    batch_losses: bool = False
    controls: list[str] | None = None
    dials: Annotated[list[str], Meta(max_length=5)] = []

    answer: Annotated[list[Answer], Meta(max_length=9)] = []
    in_order: bool = False
    number: NumberQuestion | None = None
    spot: Spot | None = None
    prediction: bool | None = None
    goal: Goal | None = None
    challenge: Challenge | None = None
    then: str = ""  # shown in place of the text once the goal is met
    otherwise: str = ""  # and this, when a run has ended short of it

    @property
    def outcomes(self) -> list[Answer]:
        """List what a reply can come to. A number or a spot is either the right one or not."""
        if self.number is not None:
            right, why = self.number.spelt(self.number.right), self.number.why
        elif self.spot is not None:
            right, why = self.spot.text, self.spot.why
        else:
            return self.answer
        return [Answer(right, why, right=True), Answer("Something else", why)]

    @property
    def asks(self) -> bool:
        return bool(self.answer or self.number or self.spot)

    def offers(self, control: str) -> bool:
        """Say whether the learner may use this control, one of CONTROLS or a setting's name."""
        if control == "views" and not self.shading:  # they would give the prediction away
            return False
        if control == "edit" and self.spot:  # enter and a click give the answer
            return False
        if control in self.dials:
            return True
        if self.controls is None:
            return self.challenge is None or control in ("play", "restart")
        if control in self.controls:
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
    next: str | None  # a built-in lesson's name, or a file in the folder
    places: Places = field(compare=False)
    # By board. They are chosen when the lesson is checked, so that no key waits for them later.
    _penalties: dict[str, Penalty] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        return Path(self.key).stem

    def require_extras(self) -> None:
        models = {str(lane.get("model")).lower() for step in self.steps for lane in step.lanes}
        if not models.isdisjoint(KINDS) and not has_sklearn():
            raise UserError(NO_SKLEARN)

    def experiment_for(self, index: int) -> int | None:
        """Find the step that shows a question's answer. With none, it is marked at once."""
        question = self.steps[index]
        if question.prediction is False:
            return None
        for at, step in enumerate(self.steps[index:], index):
            if step.challenge:
                break
            if step.goal:
                return at
            if not step.asks:
                uncovers = step.shading and not question.shading
                shows_it = question.prediction or uncovers or step.play or step.epoch
                return at if shows_it else None
        return None

    def new_board(
        self, step: LessonStep, with_settings: bool = True, dialled: Overrides | None = None
    ) -> Board:
        assert step.data is not None
        name = step.data.lower() if step.data.lower() in PRESETS else str(self.folder / step.data)
        changes = {**self.changes(step), **(dialled or {})} if with_settings else {}
        options = ReadOptions(*step.columns or ())
        label, inputs = step.label or options.label, as_list(step.inputs or ()) or None
        options = replace(
            options, label=label, inputs=inputs, group=step.group, time=step.time, image=step.image
        )
        board = Board(*open_run(name, changes, options).saved)
        if board.run.awaits_penalty and with_settings:
            at = repr((step.data, options, changes))
            if at not in self._penalties:
                self._penalties[at] = penalty_for(board.run.settings, board.run.data)
            board.run.take_penalty(self._penalties[at])
        return board

    def changes(self, step: LessonStep) -> dict[str, object]:
        changes = parse_options(step.settings)
        if str(changes.get("init")).lower().endswith(".json"):
            changes["init"] = str(self.folder / changes["init"])
        return changes
