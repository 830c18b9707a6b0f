"""The keys that cards and lessons name. Each is read from its command, so none can go stale."""

import re
from pkgutil import resolve_name

_TUTOR = "tui_nn.features.lessons.tutor:Tutor"
_TRAINING, _PLANE = "tui_nn.app.commands.training", "tui_nn.views.plane"
COMMANDS = {
    "go on": f"{_TUTOR}.go_on",
    "hint": f"{_TUTOR}.read_hint",
    "final test": f"{_TUTOR}.ask_for_final_test",
    "next lesson": f"{_TUTOR}.begin_next",
    "read on": f"{_TUTOR}.turn_page",
    "play": f"{_TRAINING}:PlayCommands.toggle",
    "faster": f"{_TRAINING}:PlayCommands.speed_up",
    "restart": f"{_TRAINING}:RunCommands.restart",
    "best epoch": f"{_TRAINING}:RunCommands.jump_to_best",
    "settings": f"{_PLANE}.view:PlaneView.focus_settings",
    "flip": f"{_PLANE}.editing:PointCommands.flip",
    "page": "tui_nn.app.context:PagedView.turn_page",
    "silence": "tui_nn.views.network.view:NetworkView.silence",
}
_NAMED = re.compile(r"\{([\w ]+) key\}")


def key_for(name: str) -> str:
    return str(resolve_name(COMMANDS[name]).declared.shown_keys)


def with_keys(text: str) -> str:
    """Turn `{hint key}` into that key. Any other braces stay as they are."""
    return _NAMED.sub(lambda found: key_for(found[1]) if found[1] in COMMANDS else found[0], text)


def misnamed_key(text: str) -> str | None:
    """Find what `with_keys` has left, but was meant for it, such as `{plya key}` or `{play}`."""
    found = _NAMED.search(text) or re.search(r"\{(" + "|".join(COMMANDS) + r")\}", text)
    return found[0] if found else None
