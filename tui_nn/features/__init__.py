"""Each feature is a folder with its logic, views, commands and verbs. The core imports none."""

from importlib import import_module

from tui_nn.app.feature import Feature

NAMES = [
    "plane",
    "network",
    "steps",
    "races",
    "report",
    "chart",
    "landscape",
    "monitor",
    "lessons",
    "classroom",
    "serve",
    "exports",
    "recording",
]


def installed() -> list[Feature]:
    return [import_module(f"{__name__}.{name}").FEATURE for name in NAMES]
