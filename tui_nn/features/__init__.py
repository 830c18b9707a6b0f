"""Each feature is a folder with its logic, views, commands and verbs. The core imports none."""

from collections.abc import Sequence
from importlib import import_module

from tui_nn import views
from tui_nn.app.feature import Feature

NAMES = [
    "steps",
    "races",
    "chart",
    "landscape",
    "pictures",
    "monitor",
    "lessons",
    "classroom",
    "serve",
    "exports",
    "recording",
]


def installed(names: Sequence[str] = NAMES) -> list[Feature]:
    """List the core's own views, and then these features."""
    return [*views.CORE, *(import_module(f"{__name__}.{name}").FEATURE for name in names)]
