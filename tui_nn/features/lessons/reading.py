"""Finding a lesson, and checking all of it before the first step is shown.

Each mistake is a key, and what is wrong with it.
"""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, get_args

import msgspec
from msgspec import UNSET, Meta, Struct

from tui_nn import features, files
from tui_nn.app.board import Board
from tui_nn.app.context import View
from tui_nn.errors import UserError
from tui_nn.features.lessons.challenge import unseen_points
from tui_nn.features.lessons.keys import COMMANDS, misnamed_key, with_keys
from tui_nn.features.lessons.lesson import (
    COLUMNS,
    CONTROLS,
    Challenge,
    Goal,
    Lesson,
    LessonStep,
    Lines,
    Places,
    Score,
    Stage,
    Status,
    Tab,
)
from tui_nn.features.races.entries import parse_lane
from tui_nn.features.races.race import Race
from tui_nn.plugins.catalogue import ENGINE
from tui_nn.settings.option import Group
from tui_nn.settings.overrides import OPTIONS, parse_options
from tui_nn.text import listing

Mistakes = Iterator[tuple[str, str]]
_WITH_NEURONS = ("network", "layers", "neuron", "hidden", "health", "steps")
_REPORTS = ("classes", "training", "test")
BUILT_IN = (
    "xor", "loop", "moons", "landscape", "optimizers", "softmax", "depth", "curves", "overfitting",
    "noise", "tables", "models", "digits",
)  # fmt: skip
_FOLDER = Path(__file__).parent / "built_in"


_PLAINER = {
    "str": "text", "int": "a whole number", "float": "a number", "bool": "true or false",
    "array": "a list", "object": "a table",
}  # fmt: skip


def contradictions(step: LessonStep, is_first: bool) -> Mistakes:
    if is_first and not step.data:
        yield "data", 'the first step must name its data, such as data = "xor"'
    for key in ("columns", "label", "inputs", "group", "time", "image"):
        if getattr(step, key) and not step.data:
            yield key, "it chooses from a data file, so name one in this step"
    yield from _in_view(step)
    yield from _in_controls(step)
    yield from _in_question(step)
    for key, when in (("then", "met"), ("otherwise", "missed")):
        if getattr(step, key) and not (step.goal or step.challenge):
            yield key, f"it is shown when a goal is {when}, and this step has none"
    if step.goal:
        yield from _in_goal(step, step.goal)
    if step.challenge:
        yield from _in_challenge(step, step.challenge)
        yield from _in_scoring(step, step.challenge)


def _in_view(step: LessonStep) -> Mistakes:
    if step.view != "landscape" and (step.view == "race") != bool(step.lanes):
        yield "lanes", 'lanes and view = "race" go together'
    if step.axes and step.view != "landscape":
        yield "axes", 'they need view = "landscape"'
    if step.view != "plane" and not step.shading:
        yield "shading", "only the plane view can hide it"
    if step.view != "steps" and (step.stage or (step.goal and step.goal.stage)):
        yield "stage" if step.stage else "goal.stage", 'a stage needs view = "steps"'
    if step.neuron and step.view not in _WITH_NEURONS:
        yield "neuron", 'it is chosen in the network view, so give view = "network"'
    if step.tab and step.view not in _REPORTS:
        yield "tab", 'it belongs to the report, so give view = "test"'


def _in_controls(step: LessonStep) -> Mistakes:
    for unknown in sorted(set(step.controls or ()) - {*CONTROLS, *OPTIONS}):
        yield "controls", f"{unknown} is not {', '.join(CONTROLS)} or a setting's name"
    for unknown in sorted(set(step.dials) - {COLUMNS, *OPTIONS}):
        yield "dials", f"{unknown} is not {COLUMNS} or a setting's name"
    if "features" in step.dials:
        yield "dials", 'features need the settings panel, so give controls = ["features"]'
    if step.dials and (step.lanes or step.asks):
        yield "dials", "they cannot share a step with lanes or a question"
    if COLUMNS in step.dials and not step.inputs:
        yield "dials", "to choose columns, give this step the inputs to start from"


def _in_question(step: LessonStep) -> Mistakes:
    if step.answer and (len(step.answer) < 2 or not any(a.right for a in step.answer)):
        yield "answer", "a question needs two answers or more, one with right = true"
    questions = [kind for kind in (step.answer, step.number, step.spot) if kind]
    if len(questions) > 1:
        yield "spot" if step.spot else "number", "a step takes one of answer, number and spot"
    if step.spot and bool(step.spot.near and step.spot.within) == (step.spot.predicts is not None):
        yield "spot", "it needs either near and within, or predicts"
    if step.spot and step.view != "plane":
        yield "spot", "it is placed on the plane, so leave view out"
    if step.in_order and not step.answer:
        yield "in_order", "it keeps answers in order, and this step has none"
    if step.prediction is not None and not step.asks:
        yield "prediction", "it needs a question: answer, number or spot"


def _in_goal(step: LessonStep, goal: Goal) -> Mistakes:
    if goal == Goal():
        yield "goal", "it needs a condition, such as { accuracy = 1.0 }"
    if goal.before_epoch and not goal.has_score:
        yield "goal.before_epoch", "it says by when a loss or an accuracy is due, so give one"
    if goal.needs_training and not (step.play or step.epoch or step.offers("play")):
        yield "controls", 'the goal needs training, so offer "play", or set play = true'


def _in_challenge(step: LessonStep, challenge: Challenge) -> Mistakes:
    """Refuse whatever would let a learner change the task, or the budget."""
    if not step.data:
        yield "challenge", "it starts from a fresh board, so name its data in this step"
    if step.goal or step.asks or step.play or not step.shading:
        yield "challenge", "it cannot share a step with a goal, a question, play or no shading"
    if "rewind" in (step.controls or ()) and not challenge.unseen:
        yield "controls", "rewind is for stopping early before a final test, so give unseen"
    if set(step.controls or ()) - {"play", "restart", "edit", "rewind"}:
        yield "controls", "a challenge offers only play, restart and edit; make settings dials"
    for name in step.dials:
        if name == "epochs" or (name in OPTIONS and OPTIONS[name].group is Group.DATA):
            yield "dials", f"{name} would change the task itself"
    is_by_hand = challenge.score in ("weights", "points", "pixels")
    if step.offers("edit") != is_by_hand:
        yield "controls", 'offer "edit" if the score is weights, points or pixels, and only then'
    if challenge.score == "weights" and (step.offers("play") or step.dials):
        yield "controls", "weights are set by hand, so offer neither play nor dials"
    if challenge.score == "pixels" and (step.offers("play") or not isinstance(step.picture, int)):
        yield "challenge", "pixels are changed to fool a still network, so give a picture's line"
    if not (is_by_hand or step.dials):
        yield "dials", 'the learner needs something to choose, such as dials = ["lr"]'
    if not (is_by_hand or step.offers("play") or step.epoch):
        yield "controls", 'the challenge needs training, so offer "play", or give an epoch'


def _in_scoring(step: LessonStep, challenge: Challenge) -> Mistakes:
    aims = challenge.accuracy, challenge.recall, challenge.loss, challenge.winner
    if challenge.score == "pixels":
        if challenge != Challenge("pixels", challenge.par, hints=challenge.hints):
            yield "challenge", "its aim is to have the picture misread, so give only par and hints"
    elif all(aim is None for aim in aims):
        yield "challenge", "it needs an aim: accuracy, recall, loss or winner"
    if challenge.unseen and (challenge.loss is not None or step.lanes):
        yield "challenge.unseen", "new points judge one network, by accuracy or recall"
    if challenge.unseen and challenge.score == "epochs":
        yield "challenge.score", "new points are tested once, at the end, so epochs cannot vary"
    is_share = challenge.score in ("accuracy", "recall")
    if not challenge.unseen and (is_share or challenge.recall is not None):
        yield "challenge", "it is judged on new points, so give unseen = 2000, or a file"
    if is_share and challenge.par > 1:
        yield "challenge.par", "it is a share, from 0 to 1"
    if bool(challenge.winner) != bool(step.lanes) or (challenge.winner or 0) > len(step.lanes):
        yield "challenge.winner", "it is the number of one of the step's lanes, and lanes need it"
    if challenge.winner and (challenge.score != "points" or sum(a is not None for a in aims) > 1):
        yield "challenge.winner", 'it is the only aim, and goes with score = "points"'
    if challenge.tries and not (challenge.unseen or (step.offers("play") and not step.lanes)):
        yield "challenge.tries", "a try is a run or a final test, and this challenge has neither"


def misfits(step: LessonStep, board: Board) -> Mistakes:
    """Find what does not suit the step's data."""
    data = board.run.data
    if step.goal and step.goal.needs_test_points and not data.test.any():
        yield "goal", "it needs test points; set a test-fraction"
    if step.spot and step.spot.predicts not in (None, *data.classes):
        yield "spot", "predicts must name a class of these points"
    if step.spot and not data.inputs.row_is_place:
        yield "spot", "with many columns the plane has no fixed places; choose two columns"
    reads_pad = step.goal and not (step.goal.misread is step.goal.sure is UNSET)
    shows_gallery = lesson_views()[step.view][0].name == "gallery"
    if (reads_pad or shows_gallery or step.picture is not None) and not data.has_pictures:
        yield "data", 'this step needs pictures, such as data = "digits"'
    elif isinstance(step.picture, int) and (data.lines is None or step.picture not in data.lines):
        yield "picture", f"{data.name} has no picture on line {step.picture}"
    for name in step.dials:
        is_fixed = name in OPTIONS and not board.source.offers(OPTIONS[name], board.run.settings)
        if is_fixed and "optimizer" not in step.dials:
            yield "dials", f"{name} has no effect on this step's data and settings"


class _LessonFile(Struct, forbid_unknown_fields=True):
    title: str
    step: Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=200)]
    next: str | None = None


def lesson_views() -> dict[str, tuple[type[View], str | None]]:
    """A lesson names a view, or one of its pages by that page's first word."""
    views = [resolve_name(entry.place) for f in features.installed() for entry in f.views]
    named: dict[str, tuple[type[View], str | None]] = {view.name: (view, None) for view in views}
    for view in views:
        for page in filter(None, view.pages):
            named.setdefault(page.split()[0], (view, page))
    return named


def built_in_lessons() -> list[Lesson]:
    """List those whose views are all here."""
    views, lessons = lesson_views(), (_read(_FOLDER / f"{name}.toml", name) for name in BUILT_IN)
    return [lesson for lesson in lessons if all(step.view in views for step in lesson.steps)]


def load_lesson(name: str) -> Lesson:
    """Read a built-in lesson or a file."""
    if name.lower() in BUILT_IN:
        lesson = _read(_FOLDER / f"{name.lower()}.toml", name.lower())
        _check_views(lesson)
        lesson.require_extras()
        return lesson
    path = Path(name)
    with files.checked_access("read", path):
        if not files.exists(path):
            raise UserError(f"There is no lesson or file called {name}; try {listing(BUILT_IN)}.")
    lesson = _read(path, str(path.resolve()))
    _check_views(lesson)
    _check_keys(lesson)
    return lesson


def following(lesson: Lesson) -> Lesson | None:
    """Return the lesson that comes next, if there is one. A file is not checked until it begins."""
    if lesson.next is None:
        return None
    if lesson.next.lower() in BUILT_IN:
        return _read(_FOLDER / f"{lesson.next.lower()}.toml", lesson.next.lower())
    path = lesson.folder / lesson.next
    with files.checked_access("read", path):
        return _read(path, str(path.resolve()))


def _read(path: Path, key: str) -> Lesson:
    try:
        table = tomllib.loads(text := with_keys(files.read_text(path)))
        repr(table)  # fails on the long hexadecimal numbers and deep keys that tomllib lets by
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path.name} is not valid TOML: {error}.") from None
    except RecursionError:
        raise UserError(f"{path.name} is not valid TOML: it is nested too deeply.") from None
    except ValueError:
        raise UserError(f"{path.name} is not valid TOML: a number has too many digits.") from None
    places = Places(path.name, text)
    with _blame(places):
        file = msgspec.convert(table, _LessonFile)
    steps = []
    for number, step in enumerate(file.step, 1):
        with _blame(places, number):
            steps.append(msgspec.convert(step, LessonStep))
        for name, value in step.items():
            if slip := misnamed_key(str(value)):
                raise UserError(
                    f"{places.of(number, name)}: {slip} names no key; write it like {{play key}}, "
                    f"with {listing(COMMANDS)}."
                )
    return Lesson(key, file.title, steps, path.resolve().parent, file.next, places)


def _check_views(lesson: Lesson) -> None:
    views = lesson_views()
    for number, step in enumerate(lesson.steps, 1):
        if step.view not in views:
            raise UserError(f"{lesson.places.of(number, 'view')}: it must be {listing(views)}.")


def _check_keys(lesson: Lesson) -> None:
    """Try each key by itself, so that a mistake can be laid at the right one."""
    board: Board | None = None
    for number, step in enumerate(lesson.steps, 1):
        blame = partial(_blame, lesson.places, number)
        for key, mistake in contradictions(step, is_first=number == 1):
            raise UserError(f"{lesson.places.of(number, key)}: {mistake}.")
        tables = {"settings": step.settings, "goal.settings": step.goal and step.goal.settings}
        tables |= {f"lanes {n}": lane for n, lane in enumerate(step.lanes, 1)}
        for key, table in tables.items():
            parse = parse_lane if key.startswith("lanes") else parse_options
            for setting, value in (table or {}).items():
                with blame(f"{key}.{setting}"):
                    ENGINE.load(parse({setting: value}).get("engine", "numpy"))
        if step.data:
            with blame("data"):
                lesson.new_board(step, with_settings=False)
        with blame("settings"):
            board = lesson.new_board(step) if step.data or board is None else board
            board.configure(lesson.changes(step))
        for key, mistake in misfits(step, board):
            raise UserError(f"{lesson.places.of(number, key)}: {mistake}.")
        if step.lanes:
            with blame("lanes"):
                Race(board.source, board.run, [parse_lane(lane) for lane in step.lanes])
        if step.challenge and step.challenge.unseen:
            with blame("challenge.unseen"):
                unseen_points(step.challenge.unseen, board, lesson.folder)
        if step.prediction and lesson.experiment_for(number - 1) is None:
            place = lesson.places.of(number, "prediction")
            raise UserError(f"{place}: no later step shows the answer; add one, or leave this out.")
    with _blame(lesson.places, key="next"):
        following(lesson)


@contextmanager
def _blame(places: Places, step: int = 0, key: str = "") -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{places.of(step, key)}: {str(error).removeprefix('--')}") from None
    except msgspec.ValidationError as error:
        key, cause = _in_our_words(str(error))
        raise UserError(f"{places.of(step, key)}: {cause}.") from None


def _in_our_words(message: str) -> tuple[str, str]:
    """Reword a msgspec error, such as "Expected `int`, got `str` - at `$.goal.epoch`"."""
    cause, _, path = message.partition(" - at `$")
    keys = [re.sub(r"\[(\d+)\]", lambda m: f" {int(m[1]) + 1}", path).strip(".`")]
    if field := re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", cause):
        keys.append(field[2])
        cause = "there is no such key" if field[1].endswith("unknown") else "it is missing"
    if cause.startswith("Invalid enum"):
        words = {"lines": Lines, "stage": Stage, "status": Status, "score": Score, "tab": Tab}
        cause = f"it must be {listing(get_args(words[path.rpartition('.')[2].strip('`')]))}"
    cause = cause.replace("`", "").replace(" | null", "")
    for theirs, ours in _PLAINER.items():
        cause = re.sub(rf"\b{theirs}(?!\w)", ours, cause)
    return ".".join(filter(None, keys)), cause[0].lower() + cause[1:]
