"""What a setting's declaration holds. It feeds the flag, the panel row, lessons and saved runs."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any

from tui_nn.errors import UserError
from tui_nn.settings import parsers
from tui_nn.text import shortened


class MissingPluginError(UserError):
    """A setting names an activation or an optimizer that nothing has loaded."""

    def __init__(self, refusal: str, needed: str) -> None:
        super().__init__(f"{refusal}; for one of your own, name its file with --plugin.")
        self.needed = needed


class Group(StrEnum):
    """The heading that a setting is listed under."""

    NETWORK = "Network"
    TRAINING = "Training"
    DATA = "Data"


class Effect(Enum):
    """What becomes of a run when the setting changes."""

    LIVE = auto()  # it keeps its weights and its curve
    RESTART = auto()  # it starts again
    SPLIT = auto()  # it starts again, with other points held out
    POINTS = auto()  # it starts again, on new points if they are generated


class Prerequisite(StrEnum):
    """What a setting means nothing without."""

    GENERATOR = "generated data such as moons"
    GENERATED_CLASSES = "generated classes such as those of moons"
    FEW_INPUTS = "one or two inputs"
    MANY_INPUTS = "a table with many inputs"
    TABLE = "a table of your own"
    DATES = "a table with many inputs, and a date among them"
    VALUES = "a table of your own whose label holds values"
    SCHEDULE = "a --schedule that changes the rate"
    TWO_CLASSES = "data with two classes"


@dataclass(frozen=True)
class Option:
    """How one setting is named, read, shown and stepped through."""

    group: Group
    effect: Effect
    parser: Callable[[str], Any]
    help: str
    label: str = ""  # what the settings panel calls it, if not by its name
    steps: str = ""  # the values that the panel's arrow keys go through
    choices: Callable[[], Iterable[str]] | None = None  # every value, where there are only a few
    needs: Prerequisite | None = None
    none: str = "all"  # the word for the value None, where there is one
    field: str = ""  # the name of its field in Settings

    @property
    def name(self) -> str:
        """The flag, without its dashes."""
        return self.field.replace("_", "-")

    @property
    def is_switch(self) -> bool:
        return self.parser is parsers.switch

    def parse(self, text: str, called: str | None = None) -> Any:
        try:
            return self.parser(text.strip())
        except ValueError as wanted:
            subject = called or f"--{self.name}"
            refusal = f"{subject} must be {wanted}, not {shortened(text)!r}"
            if isinstance(wanted, parsers.UnknownNameError):
                raise MissingPluginError(refusal, f"the {self.name} {shortened(text)}") from None
            raise UserError(f"{refusal}.") from None

    def stepped(self, current: Any, direction: int, allowed: Callable[[Any], bool]) -> Any:
        """Return the next value in this direction, as the panel's arrow keys give it."""
        if self.is_switch:
            return not current
        texts = self.choices() if self.choices else self.steps.split()
        steps = list(filter(allowed, map(self.parse, texts)))
        if isinstance(current, str):
            place = steps.index(current) if current in steps else -1
            return steps[(place + direction) % len(steps)]
        if steps:
            return next_number(steps, current, direction)
        with suppress(UserError):  # a number without steps, such as a seed, counts up and down
            return self.parse(as_text(current + direction))
        return current

    def show(self, settings: object) -> str:
        value = getattr(settings, self.field)
        return self.none if value is None else as_text(value)


def next_number(steps: Iterable[Any], current: Any, direction: int) -> Any:
    """Find the next step above or below. None, such as a batch of all the points, comes last."""

    def size(value: Any) -> float:
        return direction * (math.inf if value is None else float(value))

    return min((step for step in steps if size(step) > size(current)), key=size, default=current)


def as_text(value: object) -> str:
    """Return the text that parses back to exactly this value."""
    match value:
        case None:
            return "all"
        case bool():
            return "on" if value else "off"
        case tuple() | list():
            return ",".join(map(str, value)) or "none"
        case float():
            return repr(float(value)).removesuffix(".0")
    return str(value)
