"""Finding a lesson, and checking all of it before the first step is shown."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tui_nn import files
from tui_nn.engines.registry import load_engine
from tui_nn.errors import UserError
from tui_nn.lessons.lesson import CONTROLS, Lesson, Step
from tui_nn.text import listing
from tui_nn.training.board import Board
from tui_nn.training.options import OPTIONS, parse_options
from tui_nn.training.race import Race

BUILT_IN = ("xor", "loop", "moons", "optimizers", "overfitting")
_FOLDER = Path(__file__).parent / "built_in"


class _File(Struct, forbid_unknown_fields=True):
    title: str
    step: Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=200)]


def load_lesson(name: str) -> Lesson:
    if name.lower() in BUILT_IN:
        return _read(_FOLDER / f"{name.lower()}.toml", name.lower())
    path = Path(name)
    with files.explained("read", path):
        if not path.exists():
            raise UserError(f"There is no lesson or file called {name}; try {listing(BUILT_IN)}.")
    lesson = _read(path, str(path.resolve()))
    rehearse(lesson, path.name)
    return lesson


def _read(path: Path, key: str) -> Lesson:
    try:
        table = tomllib.loads(files.read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path.name} is not valid TOML: {error}.") from None
    with _blame(path.name):
        file = msgspec.convert(table, _File)
    steps = []
    for number, step in enumerate(file.step, 1):
        with _blame(f"{path.name}, step {number}"):
            steps.append(msgspec.convert(step, Step))
    return Lesson(key, file.title, steps, path.resolve().parent)


def rehearse(lesson: Lesson, name: str) -> None:
    """Set every step up, without training, so that a mistake shows now and not in class."""
    board: Board | None = None
    for number, step in enumerate(lesson.steps, 1):
        place = f"{name}, step {number}, key "
        for setting, value in step.settings.items():
            with _blame(f"{place}settings.{setting}"):
                if engine := parse_options({setting: value}).get("engine"):
                    load_engine(engine)
        with _blame(place + ("data" if board is None or step.data else "settings")):
            if step.data:
                board = lesson.new_board(step)
            elif board is None:
                raise UserError('the first step must name its data, such as data = "xor".')
            else:
                board.configure(lesson.changes(step))
        with _blame(place + "lanes"):
            if (step.view == "race") != bool(step.lanes):
                raise UserError('lanes and view = "race" go together.')
            if step.lanes:
                Race(board, [parse_options(lane) for lane in step.lanes])
        with _blame(place + "controls"):
            if unknown := sorted(set(step.controls or ()) - {*CONTROLS, *OPTIONS}):
                raise UserError(f"{unknown[0]} is not {', '.join(CONTROLS)} or a setting's name.")
        with _blame(place + "answer"):
            if step.answer and (len(step.answer) < 2 or not any(a.right for a in step.answer)):
                raise UserError("a question needs two answers or more, one with right = true.")
        with _blame(place + "goal"):
            parse_options((step.goal and step.goal.settings) or {})
            if step.goal and step.goal.before_epoch is not None and step.goal.accuracy is None:
                raise UserError("before_epoch says by when an accuracy is due, so give one.")
            if step.goal and step.goal.stage and step.view != "steps":
                raise UserError('a stage can only be reached with view = "steps".')


@contextmanager
def _blame(place: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None
    except msgspec.ValidationError as error:
        raise UserError(f"{place}{_in_our_words(str(error))}.") from None


def _in_our_words(message: str) -> str:
    """msgspec says "Expected `int`, got `str` - at `$.goal.epoch`"."""
    cause, _, path = message.partition(" - at `$")
    keys = [re.sub(r"\[(\d+)\]", lambda m: f" {int(m[1]) + 1}", path).strip(".`")]
    if field := re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", cause):
        keys.append(field[2])
        cause = "there is no such key" if field[1].endswith("unknown") else "it is missing"
    cause = cause.replace("`", "").replace(" | null", "").replace("enum value", "value")
    return f", key {'.'.join(filter(None, keys))}: {cause[0].lower()}{cause[1:]}"
