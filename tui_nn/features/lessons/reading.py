"""This module finds a lesson, and checks all of it before the first step is shown."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from tui_nn import features, files
from tui_nn.app.board import Board
from tui_nn.app.context import View
from tui_nn.errors import UserError
from tui_nn.features.lessons.lesson import CONTROLS, Goal, Lesson, LessonStep, Lines, Stage, Status
from tui_nn.features.races.entries import parse_lane
from tui_nn.features.races.race import Race
from tui_nn.plugins.catalogue import ENGINE
from tui_nn.settings.overrides import OPTIONS, parse_options
from tui_nn.text import listing

BUILT_IN = (
    "xor", "loop", "moons", "landscape", "optimizers", "depth", "curves", "overfitting", "noise",
)  # fmt: skip
_FOLDER = Path(__file__).parent / "built_in"


_PLAINER = {
    "str": "text", "int": "a whole number", "float": "a number", "bool": "true or false",
    "array": "a list", "object": "a table",
}  # fmt: skip


class _File(Struct, forbid_unknown_fields=True):
    title: str
    step: Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=200)]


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
        _check_views(lesson, lesson.key)
        return lesson
    path = Path(name)
    with files.explained("read", path):
        if not path.exists():
            raise UserError(f"There is no lesson or file called {name}; try {listing(BUILT_IN)}.")
    lesson = _read(path, str(path.resolve()))
    _check_views(lesson, path.name)
    _check_keys(lesson, path.name)
    return lesson


def _read(path: Path, key: str) -> Lesson:
    try:
        table = tomllib.loads(files.read_text(path))
        repr(table)  # fails on the long hexadecimal numbers and deep keys that tomllib lets by
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path.name} is not valid TOML: {error}.") from None
    except RecursionError:
        raise UserError(f"{path.name} is not valid TOML: it is nested too deeply.") from None
    except ValueError:
        raise UserError(f"{path.name} is not valid TOML: a number has too many digits.") from None
    with _blame(path.name):
        file = msgspec.convert(table, _File)
    steps = []
    for number, step in enumerate(file.step, 1):
        with _blame(f"{path.name}, step {number}"):
            steps.append(msgspec.convert(step, LessonStep))
    return Lesson(key, file.title, steps, path.resolve().parent)


def _check_views(lesson: Lesson, name: str) -> None:
    views = lesson_views()
    for number, step in enumerate(lesson.steps, 1):
        if step.view not in views:
            raise UserError(f"{name}, step {number}, key view: it must be {listing(views)}.")


def _check_keys(lesson: Lesson, name: str) -> None:
    """Try each key by itself, so that a mistake can be laid at the right one."""
    board: Board | None = None
    for number, step in enumerate(lesson.steps, 1):
        place = f"{name}, step {number}, key "
        for key, mistake in _contradictions(step, is_first=number == 1):
            raise UserError(f"{place}{key}: {mistake}.")
        tables = {"settings": step.settings, "goal.settings": step.goal and step.goal.settings}
        tables |= {f"lanes {n}": lane for n, lane in enumerate(step.lanes, 1)}
        for key, table in tables.items():
            for setting, value in (table or {}).items():
                with _blame(f"{place}{key}.{setting}"):
                    ENGINE.load(parse_options({setting: value}).get("engine", "numpy"))
        if step.data:
            with _blame(place + "data"):
                lesson.new_board(step, with_settings=False)
        with _blame(place + "settings"):
            board = lesson.new_board(step) if step.data or board is None else board
            board.configure(lesson.changes(step))
        if step.goal and step.goal.needs_test_points and not board.run.data.test.any():
            raise UserError(f"{place}goal: it needs test points; set a test-fraction.")
        if step.lanes:
            with _blame(place + "lanes"):
                Race(board.source, board.run, [parse_lane(lane) for lane in step.lanes])


def _contradictions(step: LessonStep, is_first: bool) -> Iterator[tuple[str, str]]:
    goal = step.goal
    if is_first and not step.data:
        yield "data", 'the first step must name its data, such as data = "xor"'
    if step.columns and not step.data:
        yield "columns", "they choose from a data file, so name one in this step"
    if step.view != "landscape" and (step.view == "race") != bool(step.lanes):
        yield "lanes", 'lanes and view = "race" go together'
    if step.axes and step.view != "landscape":
        yield "axes", 'they need view = "landscape"'
    if step.view != "plane" and not step.shading:
        yield "shading", "only the plane view can hide it"
    if step.view != "steps" and (step.stage or (goal and goal.stage)):
        yield "stage" if step.stage else "goal.stage", 'a stage needs view = "steps"'
    if step.neuron and step.view not in ("network", "layers", "neuron", "hidden", "health"):
        yield "neuron", 'it is chosen in the network view, so give view = "network"'
    for unknown in sorted(set(step.controls or ()) - {*CONTROLS, *OPTIONS}):
        yield "controls", f"{unknown} is not {', '.join(CONTROLS)} or a setting's name"
    if step.answer and (len(step.answer) < 2 or not any(a.right for a in step.answer)):
        yield "answer", "a question needs two answers or more, one with right = true"
    if step.then and goal is None:
        yield "then", "it is shown when a goal is met, and this step has none"
    if goal == Goal():
        yield "goal", "it needs a condition, such as { accuracy = 1.0 }"
    if goal and goal.before_epoch and not goal.has_score:
        yield "goal.before_epoch", "it says by when a loss or an accuracy is due, so give one"
    if goal and goal.needs_training and not (step.play or step.epoch or step.offers("play")):
        yield "controls", 'the goal needs training, so offer "play", or set play = true'


@contextmanager
def _blame(place: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {str(error).removeprefix('--')}") from None
    except msgspec.ValidationError as error:
        raise UserError(f"{place}{_in_our_words(str(error))}.") from None


def _in_our_words(message: str) -> str:
    """Reword a msgspec error, such as "Expected `int`, got `str` - at `$.goal.epoch`"."""
    cause, _, path = message.partition(" - at `$")
    keys = [re.sub(r"\[(\d+)\]", lambda m: f" {int(m[1]) + 1}", path).strip(".`")]
    if field := re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", cause):
        keys.append(field[2])
        cause = "there is no such key" if field[1].endswith("unknown") else "it is missing"
    if cause.startswith("Invalid enum"):
        words = {"lines": Lines, "stage": Stage, "status": Status}
        cause = f"it must be {listing(get_args(words[path.rpartition('.')[2].strip('`')]))}"
    cause = cause.replace("`", "").replace(" | null", "")
    for theirs, ours in _PLAINER.items():
        cause = re.sub(rf"\b{theirs}(?!\w)", ours, cause)
    return f", key {'.'.join(filter(None, keys))}: {cause[0].lower()}{cause[1:]}"
