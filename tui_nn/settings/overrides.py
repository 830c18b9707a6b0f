"""Settings as people give them: by name and as text, on top of a preset's own."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, get_type_hints

from tui_nn.errors import UserError
from tui_nn.nn.optimizers import OPTIMIZERS
from tui_nn.settings.option import Option, as_text
from tui_nn.settings.settings import Settings

Overrides = Mapping[str, Any]  # new values, by field of Settings


def _declared_options() -> dict[str, Option]:
    options = {}
    for field, hint in get_type_hints(Settings, include_extras=True).items():
        option = hint.__metadata__[0]
        option = replace(option, field=field, label=option.label or field.replace("_", " "))
        options[option.name] = option
    return options


OPTIONS = _declared_options()  # by the flag's name


def parse_options(values: Mapping[str, object]) -> dict[str, Any]:
    """Check values such as {"lr": "0.1"} or {"lr": 0.1}, given by their flags' names."""
    overrides = {}
    for name, value in values.items():
        option = OPTIONS.get(name.lower().replace("_", "-"))
        if option is None:
            raise UserError(f"There is no setting called {name}; use {', '.join(OPTIONS)}.")
        overrides[option.field] = option.parse(option.none if value is None else as_text(value))
    return overrides


def optimizers_that_read(option: Option) -> list[str]:
    """List the optimizers that have this setting to themselves. For most settings, none has."""
    return [name for name, optimizer in OPTIMIZERS.items() if option.field in optimizer.settings]


def suits_optimizer(option: Option, settings: Settings) -> bool:
    owners = optimizers_that_read(option)
    return not owners or settings.optimizer in owners


def differing(before: Settings, after: Settings) -> list[Option]:
    return [o for o in OPTIONS.values() if getattr(before, o.field) != getattr(after, o.field)]


def as_flags(options: Iterable[Option], settings: Settings) -> str:
    """Write these settings as flags for a shell, such as `--lr 0.1 --no-shuffle`."""
    words = []
    for option in options:
        if option.is_switch:
            words.append(f"--{'' if getattr(settings, option.field) else 'no-'}{option.name}")
        else:
            words += [f"--{option.name}", option.show(settings)]
    return shlex.join(words)
