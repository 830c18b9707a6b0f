"""Reading a tape. Its commands are those of VHS, and docs/reference/tapes.md lists them."""

import re
import shlex
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tui_nn import files
from tui_nn.draw.colours import Depth
from tui_nn.errors import UserError

MAX_SECONDS = 3600.0
MAX_REPEATS = 1000
KEYS = ("space", "enter", "tab", "escape", "backspace", "delete", "up", "down", "left", "right",
        "pageup", "pagedown", "home", "end", "shift+tab")  # fmt: skip
_WORD = re.compile(
    r"""\s*(?:\#.*
        | "([^"]*)" | '([^']*)' | `([^`]*)` | “([^”]*)”
        | (/.+?/(?=\s|$) | [^\s"'`“]+(?:(?<=\d)\s+(?:ms|s)\b)?)  # a pattern, a word, or "2 s"
    )""",
    re.VERBOSE,
)


class Press(NamedTuple):
    """Press these keys, one after another."""

    keys: list[str]
    gap: float  # seconds after each


class ClickAt(NamedTuple):
    """Click this cell, counted from 0."""

    x: int
    y: int
    gap: float


class DragThrough(NamedTuple):
    """Hold the mouse button down from the first of these cells to the last."""

    cells: list[tuple[int, int]]
    gap: float  # seconds at each


class PlaybackSpeed(NamedTuple):
    """Play what follows this many times as fast."""

    factor: float


class Sleep(NamedTuple):
    """Let this much time pass."""

    seconds: float


class Wait(NamedTuple):
    """Let time pass until the pattern appears on screen."""

    pattern: re.Pattern[str]
    timeout: float


class Visible(NamedTuple):
    """Start or stop recording frames."""

    is_visible: bool


class Screenshot(NamedTuple):
    """Save the screen as an SVG or PNG file."""

    path: Path


class Caption(NamedTuple):
    """Show this text as a subtitle."""

    text: str


class Marker(NamedTuple):
    """Put a named marker in the cast."""

    text: str


class ShowKeys(NamedTuple):
    """Start or stop showing each key as it is pressed."""

    is_on: bool


Action = (
    Press | ClickAt | DragThrough | Sleep | Wait | Visible | Screenshot | Caption | Marker
    | ShowKeys | PlaybackSpeed
)  # fmt: skip


@dataclass
class Tape:
    """A script for the app: how to start it, and each action with its line number."""

    name: str
    arguments: list[str] = field(default_factory=list)
    run_line: int = 0
    size: tuple[int, int] = (80, 24)
    outputs: list[tuple[int, Path]] = field(default_factory=list)
    fps: float | None = None  # the defaults of these two depend on the output
    depth: Depth | None = None
    theme: str | None = None
    theme_line: int = 0
    typing_speed: float = 0.1
    wait_timeout: float = 60.0
    actions: list[tuple[int, Action]] = field(default_factory=list)

    @contextmanager
    def blame(self, line: int) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            raise (UserError(f"{self.name}, line {line}: {error}") if line else error) from None


_PLAY_BACK = "Set ShowKeys off\nHide\nType r\nShow\nSleep 0.5s\nSpace\nSleep 10s"


def read_tape(path: Path) -> Tape:
    """For a monitor's log, it is a tape that plays the log back."""
    tape, is_log = Tape(path.name), path.suffix.lower() == ".nnlog"
    text = _PLAY_BACK if is_log else files.read_text(path)
    if is_log:
        tape.arguments = ["watch", "--", str(path)]
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        with tape.blame(number):
            _read_line(tape, number, line.strip())
    if not tape.actions:
        raise UserError(f"{path.name} does nothing; add a line such as Wait /done/.")
    return tape


def _read_line(tape: Tape, number: int, line: str) -> None:
    if line.lower().split()[:1] == ["run"]:
        _require_start(tape, "Run")
        if tape.run_line:
            raise UserError("a tape has only one Run.")
        try:
            tape.arguments, tape.run_line = shlex.split(line, comments=True)[1:], number
            if tape.arguments[:1] == ["tui-nn"]:
                del tape.arguments[0]
        except ValueError:
            raise UserError("a quotation mark is not closed.") from None
        return
    words = _words(line)
    while words:  # as in VHS, a line may hold several commands
        if (action := _take_command(tape, number, words)) is not None:
            tape.actions.append((number, action))
        if words and isinstance(action, Caption | Marker):
            raise UserError("put the words between quotation marks.")


def _words(line: str) -> list[str]:
    words, position = [], 0
    while position < len(line):
        if not (match := _WORD.match(line, position)):
            raise UserError("a quotation mark is not closed.")
        words += [group for group in match.groups() if group is not None]
        position = match.end()
    return words


def _take_command(tape: Tape, number: int, words: list[str]) -> Action | None:
    written, _, at = words.pop(0).partition("@")
    verb = {"esc": "escape", "wait+screen": "wait", "wait+line": "wait"}.get(
        written.lower(), written.lower()
    )

    def argument(example: str) -> str:
        if not words:
            raise UserError(f"{written} needs more, as in {written} {example}.")
        return words.pop(0)

    def file_name(example: str, suffixes: tuple[str, str]) -> Path:
        name = argument(example)
        if Path(name).suffix.lower() in suffixes:
            return Path(name)
        for count, word in enumerate(words, 1):
            if word.lower().endswith(suffixes) and not Path(name).suffix:
                whole = " ".join([name, *words[:count]])
                raise UserError(f'put a name with a space in quotation marks: {written} "{whole}".')
        raise UserError(f"the name after {written} must end in {' or '.join(suffixes)}.")

    gap = _seconds(at) if at else tape.typing_speed
    if verb in KEYS or re.fullmatch(r"ctrl\+[a-z]", verb):
        repeats = words.pop(0) if words and re.match(r"-?\d", words[0]) else "1"
        if not (repeats.isdecimal() and len(repeats) < 9 and 1 <= int(repeats) <= MAX_REPEATS):
            raise UserError(f"a key is pressed from 1 to {MAX_REPEATS} times, not {repeats}.")
        return Press([verb] * int(repeats), gap)
    match verb:
        case "type":
            text = argument('"d"')
            if not tape.run_line and re.match(r"\s*(\S+ ){0,3}tui-nn(\s|$)", text):
                arguments = text.partition("tui-nn")[2].strip() or "xor"
                raise UserError(
                    f"a tape has no shell to type in; start the app with Run {arguments}, "
                    "and no Enter."
                )
            return Press(["space" if key == " " else key for key in text], gap)
        case "click":
            return ClickAt(*_cell(tape, "Click", argument("20 10"), argument("20 10")), gap)
        case "drag":
            corners: list[tuple[int, int]] = []
            while len(corners) < 2 or (words and re.match(r"-?\d", words[0])):
                corners.append(_cell(tape, "Drag", argument("10 5 30 12"), argument("10 5 30 12")))
            return DragThrough(_cells_along(corners), gap)
        case "sleep":
            return Sleep(_seconds(argument("2s")))
        case "wait":
            return Wait(_pattern(argument("/done/")), gap if at else tape.wait_timeout)
        case "hide" | "show":
            return Visible(verb == "show")
        case "screenshot":
            return Screenshot(file_name("plane.png", (".svg", ".png")))
        case "caption":
            return Caption(argument('"Watch it bend"'))
        case "marker":
            return Marker(argument('"moons"'))
        case "output":
            tape.outputs.append((number, file_name("demo.gif", (".gif", ".cast"))))
            return None
        case "set":
            return _set(tape, number, argument("Size 100x30"), argument("Size 100x30"))
    raise UserError(
        f"{written} is not a command; use Run, Output, Set, Type, a key such as Enter, Click, "
        "Drag, Sleep, Wait, Hide, Show, Screenshot, Caption or Marker."
    )


def _cell(tape: Tape, command: str, column: str, row: str) -> tuple[int, int]:
    for text, limit in zip((column, row), tape.size, strict=True):
        if not (re.fullmatch(r"\d{1,3}", text) and 1 <= int(text) <= limit):
            raise UserError(
                f"{command} takes a column from 1 to {tape.size[0]} and a row from 1 to "
                f"{tape.size[1]}, not {column} {row}."
            )
    return int(column) - 1, int(row) - 1


def _cells_along(corners: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join the corners with straight lines, a cell at a time, as a terminal reports a mouse."""
    cells = corners[:1]
    for (x, y), (to_x, to_y) in pairwise(corners):
        steps = max(abs(to_x - x), abs(to_y - y))
        shares = (step / steps for step in range(1, steps + 1))
        cells += [(round(x + (to_x - x) * s), round(y + (to_y - y) * s)) for s in shares]
    return cells


def _set(tape: Tape, number: int, name: str, value: str) -> Action | None:
    match name.lower():
        case "size":
            _require_start(tape, "Set Size")
            size = re.fullmatch(r"(\d{2,3})[x×](\d{2,3})", value.lower())
            if not (size and 80 <= int(size[1]) <= 400 and 24 <= int(size[2]) <= 200):
                raise UserError(f"a size is written 100x30, from 80x24 to 400x200, not {value}.")
            tape.size = int(size[1]), int(size[2])
        case "framerate":
            _require_start(tape, "Set Framerate")
            if not (re.fullmatch(r"\d{1,2}", value) and 1 <= int(value) <= 60):
                raise UserError(f"the frame rate goes from 1 to 60, not {value}.")
            tape.fps = int(value)
        case "theme":
            _require_start(tape, "Set Theme")
            tape.theme, tape.theme_line = value.lower().replace(" ", "-"), number
        case "colors" | "colours":
            _require_start(tape, "Set Colors")
            if value.lower() not in ("truecolor", "256"):
                raise UserError(f"Set Colors takes truecolor or 256, not {value}.")
            tape.depth = Depth.INDEXED if value == "256" else Depth.TRUE
        case "playbackspeed":
            if not (re.fullmatch(r"\d*\.?\d+", value) and 0.1 <= float(value) <= 10):
                raise UserError(f"the playback speed goes from 0.1 to 10, not {value}.")
            return PlaybackSpeed(float(value))
        case "typingspeed":
            tape.typing_speed = _seconds(value)
        case "waittimeout":
            tape.wait_timeout = _seconds(value)
        case "showkeys" if value.lower() in ("on", "off", "true", "false"):
            return ShowKeys(value.lower() in ("on", "true"))
        case "width" | "height" | "fontsize":
            raise UserError("the picture's size is set in cells, as in Set Size 100x30.")
        case _:
            raise UserError(
                "Set takes Size, Framerate, Theme, Colors, PlaybackSpeed, TypingSpeed, "
                "WaitTimeout, or ShowKeys on or off."
            )
    return None


def _require_start(tape: Tape, command: str) -> None:
    if any(
        isinstance(action, Press | ClickAt | DragThrough | Sleep | Wait | Screenshot)
        for _, action in tape.actions
    ):
        raise UserError(f"{command} must come before the first key, Sleep or Wait.")


def _seconds(text: str) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d*)?|\.\d+)\s*(ms|s|m)?", text.lower())
    seconds = float(match[1]) * {"ms": 0.001, "m": 60}.get(match[2], 1) if match else -1
    if not 0 <= seconds <= MAX_SECONDS:
        raise UserError(f"a time is written 2s or 500ms, up to an hour, not {text}.")
    return seconds


def _pattern(text: str) -> re.Pattern[str]:
    if len(text) < 3 or text[0] != "/" or text[-1] != "/":
        raise UserError(f"Wait takes a pattern between slashes, such as /done/, not {text}.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about what a later Python may change
            return re.compile(text[1:-1], re.MULTILINE)
    except re.error as error:
        cause = error.msg
    except RecursionError:
        cause = "it is nested too deeply"
    except (OverflowError, ValueError) as error:
        cause = str(error).partition(":")[0]  # the rest is advice for programmers
    raise UserError(f"{text} is not a valid pattern ({cause}).")
