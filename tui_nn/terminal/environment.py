"""What the environment says about the terminal and the way to it."""

import locale
import os
import sys
from pathlib import Path
from typing import NamedTuple

from tui_nn.draw.colours import Depth
from tui_nn.errors import NEEDS_WSL, UserError

_MODERN = ("256", "alacritty", "foot", "ghostty", "kitty", "wezterm")


def require_unix() -> None:
    try:
        import termios  # noqa: F401
    except ImportError:
        raise UserError(NEEDS_WSL) from None


def has_terminal() -> bool:
    streams = (sys.stdin, sys.stdout)
    return all(s is not None and s.isatty() for s in streams) and os.environ.get("TERM") != "dumb"


def require_terminal() -> None:
    require_unix()
    if not has_terminal():
        raise UserError(
            "The app needs a terminal (over SSH, use ssh -t); without one, "
            "use tui-nn train, or race with --json."
        )


def colour_depth() -> Depth:
    term = os.environ.get("TERM", "")
    if os.environ.get("NO_COLOR") or term.startswith("vt"):
        return Depth.NONE
    if os.environ.get("COLORTERM") in ("truecolor", "24bit") or term.endswith("-direct"):
        # GNU screen passes on the outer terminal's COLORTERM, but garbles its colour codes.
        return Depth.INDEXED if _is_in_gnu_screen() else Depth.TRUE
    return Depth.INDEXED if any(name in term for name in _MODERN) else Depth.SIXTEEN


def speaks_utf8() -> bool:
    """Go by the locale's name, since it describes the terminal even if it is not installed here."""
    if not _names_utf8(sys.stdout.encoding):
        return False
    if (chosen := chosen_locale()) is None:
        # Nearly every terminal speaks UTF-8, but tmux and screen want a locale that says so.
        return not is_multiplexed()
    if locale.setlocale(locale.LC_CTYPE) == chosen.name:  # en_IN, say, is UTF-8 without saying so
        return _names_utf8(locale.nl_langinfo(locale.CODESET))
    return _names_utf8(chosen.name)


def ascii_hint() -> str:
    """Say how to get every glyph, for when the locale has ruled them out."""
    chosen = chosen_locale()
    advice = f"For the full picture, export {chosen.variable if chosen else 'LANG'}=C.UTF-8"
    if not is_multiplexed():
        return f"{advice} and start again."
    return f"{advice} outside and inside {'screen' if _is_in_gnu_screen() else 'tmux'}."


def _names_utf8(name: str) -> bool:
    return "utf8" in name.lower().replace("-", "")


def is_multiplexed() -> bool:
    """Say whether we are in tmux or screen, which answer queries in the terminal's place."""
    return _any_set("TMUX", "STY") or os.environ.get("TERM", "").startswith(("tmux", "screen"))


def mouse_holds_up_escape() -> bool:
    """While it reports the mouse, GNU screen 4.9 keeps escape back until the next key.

    The two then read as Alt with that key. A plain TERM=screen is not enough to go by, since
    tmux, which has no such fault, sets it too.
    """
    return _any_set("STY") or os.environ.get("TERM", "").startswith("screen.")


def _is_in_gnu_screen() -> bool:
    """sudo drops STY but keeps TERM, which tmux may also set to screen."""
    is_named = os.environ.get("TERM", "").startswith("screen")
    return _any_set("STY") or (is_named and not _any_set("TMUX"))


def is_under_asciinema() -> bool:
    """Say whether asciinema is recording. A replay would send our queries to the viewer."""
    return _any_set("ASCIINEMA_REC", "ASCIINEMA_SESSION")


def is_remote() -> bool:
    return _any_set("SSH_CONNECTION", "SSH_TTY")


def _any_set(*names: str) -> bool:
    return any(os.environ.get(name) for name in names)


_VARIABLES = ("LC_ALL", "LC_CTYPE", "LANG")  # the first that is set decides
_PYTHONS_CHOICES = ("C.UTF-8", "C.utf8", "UTF-8")
_FIRST_ENVIRONMENT = Path("/proc/self/environ")


class ChosenLocale(NamedTuple):
    """A locale's name, and the environment variable that set it."""

    variable: str
    name: str


def chosen_locale() -> ChosenLocale | None:
    for variable in _VARIABLES:
        name = os.environ.get(variable, "")
        if variable == "LC_CTYPE" and name in _PYTHONS_CHOICES:
            name = _ctype_at_start()
        if name:
            return ChosenLocale(variable, name)
    return None


def _ctype_at_start() -> str:
    try:
        entries = os.fsdecode(_FIRST_ENVIRONMENT.read_bytes()).split("\0")
    except OSError:
        # Only Linux keeps the original. Elsewhere, UTF-8 mode is the sign that Python stepped in,
        # unless it was asked for or, as from Python 3.15, is always on.
        is_asked_for = os.environ.get("PYTHONUTF8") or "utf8" in sys._xoptions
        is_a_sign = sys.flags.utf8_mode and sys.version_info < (3, 15) and not is_asked_for
        return "" if is_a_sign else os.environ["LC_CTYPE"]
    for entry in entries:
        variable, _, name = entry.partition("=")
        if variable == "LC_CTYPE":
            return name
    return ""
