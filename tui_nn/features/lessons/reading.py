"""This module finds a lesson, and checks all of it before the first step is shown."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from tui_nn import features, files
from tui_nn.app.board import Board
from tui_nn.app.context import View
from tui_nn.errors import UserError
from tui_nn.features.lessons.challenge import unseen_points
from tui_nn.features.lessons.lesson import Lesson, LessonStep, Lines, Score, Stage, Status, Tab
from tui_nn.features.lessons.mistakes import contradictions, misfits
from tui_nn.features.lessons.places import Places
from tui_nn.features.races.entries import parse_lane
from tui_nn.features.races.race import Race
from tui_nn.plugins.catalogue import ENGINE
from tui_nn.settings.overrides import parse_options
from tui_nn.text import listing

BUILT_IN = (
    "xor", "loop", "moons", "landscape", "optimizers", "depth", "curves", "overfitting", "noise",
    "tables", "models",
)  # fmt: skip
_FOLDER = Path(__file__).parent / "built_in"


_PLAINER = {
    "str": "text", "int": "a whole number", "float": "a number", "bool": "true or false",
    "array": "a list", "object": "a table",
}  # fmt: skip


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
        table = tomllib.loads(text := files.read_text(path))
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
