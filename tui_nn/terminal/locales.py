"""The locale that the user chose, which is not always the one that Python runs in.

Given the C locale, none, or one that is not installed, Python switches to UTF-8 and overwrites
LC_CTYPE in its own environment (PEPs 538 and 540). That suits files, but not a terminal.
"""

import os
import sys
from pathlib import Path
from typing import NamedTuple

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
