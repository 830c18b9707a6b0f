"""Each setting, described once: for its flag, its row in the panel, lessons and saved runs."""

import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from tui_nn.data.points import MAX_POINTS
from tui_nn.errors import UserError
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.optimizers import OPTIMIZERS
from tui_nn.training import parsers
from tui_nn.training.parsers import number, one_of, switch, whole
from tui_nn.training.settings import Settings

MAX_EPOCHS = 1_000_000_000
Changes = Mapping[str, Any]  # new values, by field of Settings


class Effect(Enum):
    """What becomes of a run when the setting changes."""

    LIVE = auto()  # it keeps its weights and its curve
    RESTART = auto()  # it starts again
    DATA = auto()  # it starts again, on other points or another split


@dataclass(frozen=True)
class Option:
    name: str  # the flag, without its dashes
    label: str  # in the settings panel
    effect: Effect
    parser: Callable[[str], Any]
    steps: str  # the values that the panel's arrow keys go through
    help: str

    @property
    def field(self) -> str:
        return self.name.replace("-", "_")

    @property
    def is_switch(self) -> bool:
        return self.parser is switch

    def parse(self, text: str, called: str | None = None) -> Any:
        try:
            return self.parser(text.strip())
        except ValueError as wanted:
            raise UserError(
                f"{called or '--' + self.name} must be {wanted}, not {text!r}."
            ) from None

    def show(self, settings: Settings) -> str:
        return as_text(getattr(settings, self.field))


def as_text(value: object) -> str:
    """The text that parses back to exactly this value."""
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


LIVE, RESTART, DATA = Effect
_RATES = "1e-05 0.0001 0.0003 0.001 0.003 0.01 0.03 0.1 0.3 1 3 10 30 100"
_PENALTIES = "0 0.0001 0.0003 0.001 0.003 0.01 0.03 0.1 0.3 1"
_SEED = whole(0, 2**32 - 1)

# fmt: off
OPTIONS = {option.name: option for option in (
    Option("hidden", "hidden", RESTART, parsers.hidden, "",
           "Units in each hidden layer, such as 8,8, or none"),
    Option("activation", "activation", RESTART, one_of(ACTIVATIONS), " ".join(ACTIVATIONS),
           "How each hidden unit bends its sum"),
    Option("features", "features", RESTART, parsers.features, "",
           "The network's inputs, from x,y,xx,yy,xy,sinx,siny"),
    Option("loss", "loss type", RESTART, one_of(LOSSES), " ".join(LOSSES),
           "How wrongness is measured"),
    Option("init", "weights", RESTART, parsers.init, "he spread zeros",
           "Starting weights: he, spread, zeros or a JSON file"),
    Option("seed", "seed", RESTART, _SEED, "",
           "Seeds the starting weights and the shuffling"),
    Option("engine", "engine", LIVE, str, "",
           "What computes the gradients: numpy, scalar or a plug-in"),
    Option("optimizer", "optimizer", LIVE, one_of(OPTIMIZERS), " ".join(OPTIMIZERS),
           "The rule that turns a gradient into a step"),
    Option("lr", "rate", LIVE, number(0, sys.float_info.max, above=True), _RATES,
           "Learning rate: the size of each step"),
    Option("batch", "batch", LIVE, parsers.batch, "1 2 4 8 16 32 64 128 256 512 all",
           "Points in each step, or all"),
    Option("shuffle", "shuffle", LIVE, switch, "off on",
           "Take the points in a new order each epoch"),
    Option("epochs", "epochs", LIVE, whole(0, MAX_EPOCHS),
           "10 20 50 100 150 200 300 500 1000 2000 5000 10000 100000 1000000",
           "Passes over the training points, in total"),
    Option("weight-decay", "decay", LIVE, number(0, 1e6), _PENALTIES,
           "AdamW's shrinking of every parameter"),
    Option("l1", "L1", LIVE, number(0, 1e6), _PENALTIES,
           "Penalty on the weights' sizes; drives some to zero"),
    Option("l2", "L2", LIVE, number(0, 1e6), _PENALTIES,
           "Penalty on the weights' squares; keeps them small"),
    Option("points", "points", DATA, whole(2, MAX_POINTS),
           "10 20 50 100 200 400 600 1000 2000 5000 10000",
           "How many points to generate, test points included"),
    Option("noise", "noise", DATA, number(0, 100), "0 0.02 0.05 0.1 0.15 0.2 0.3 0.4 0.5",
           "Deviation of the jitter on generated points"),
    Option("test-fraction", "test share", DATA, number(0, 0.95), "0 0.1 0.2 0.3 0.5 0.7 0.9",
           "Share of each class held out for testing"),
    Option("data-seed", "data seed", DATA, _SEED, "",
           "Seeds the points and the split (at first, the same as the seed)"),
    Option("standardize", "standardize", RESTART, switch, "off on",
           "Scale the inputs to mean 0 and deviation 1"),
)}
# fmt: on


def parse_options(values: Mapping[str, object]) -> dict[str, Any]:
    """{"lr": "0.1"} or {"lr": 0.1}, by flag name, as checked changes."""
    changes = {}
    for name, value in values.items():
        option = OPTIONS.get(name.lower().replace("_", "-"))
        if option is None:
            raise UserError(f"There is no setting called {name}; use {', '.join(OPTIONS)}.")
        changes[option.field] = option.parse(as_text(value))
    return changes


def differing(before: Settings, after: Settings) -> list[Option]:
    return [o for o in OPTIONS.values() if getattr(before, o.field) != getattr(after, o.field)]


def as_flags(options: Iterable[Option], settings: Settings) -> str:
    """`--lr 0.1 --no-shuffle`, quoted for a shell."""
    words = []
    for option in options:
        if option.is_switch:
            words.append(f"--{'' if getattr(settings, option.field) else 'no-'}{option.name}")
        else:
            words += [f"--{option.name}", option.show(settings)]
    return shlex.join(words)
