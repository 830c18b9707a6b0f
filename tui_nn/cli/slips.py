"""What a slip on the command line probably meant."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

import click

from tui_nn import files
from tui_nn.errors import UserError


def _verbs_like(word: str, verbs: Iterable[str]) -> list[str]:
    return get_close_matches(word, verbs, 1, 0.8)


def _flags_like(flag: str, command: click.Command) -> list[str]:
    """A flag may be misspelt, be named from its help like --rate, or be long like --batch-size."""
    helps = {p.opts[0]: p.help or "" for p in command.params if isinstance(p, click.Option)}
    words = re.escape(flag.strip("-").replace("-", " ").removesuffix("s"))
    described = [own for own, help in helps.items() if re.search(rf"(?i)\b{words}s?\b", help)]
    shorter = [own for own in helps if flag.startswith(f"{own}-")]
    return get_close_matches(flag, helps, 1, 0.83) or described or shorter


def refuse_misspelt_verb(word: str, verbs: Iterable[str]) -> None:
    alike = _verbs_like(word, verbs)
    if word.isalpha() and alike and not files.is_file(Path(word)):
        raise UserError(f"There is no command called {word}; did you mean tui-nn {alike[0]}?")


def explain(error: click.ClickException, name: str, arguments: list[str], verbs: list[str]) -> str:
    """Put click's complaint about the command `name` in words that show the way out."""
    if isinstance(error, click.NoSuchOption) and error.ctx:
        meant = _flags_like(error.option_name, error.ctx.command)
        return f"No such option {error.option_name}" + (f"; try {meant[0]}" if meant else "")
    if "extra argument" in error.message:
        meant = [verb for word in arguments for verb in _verbs_like(word, verbs)]
        if name == "tui-nn" and meant:
            return f"A command comes first, as in tui-nn {meant[0]} ..."
        return f"{error.message}; a value has no spaces, as in --hidden 8,8, or is in quotes"
    return error.format_message().rstrip(".")
