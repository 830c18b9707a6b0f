"""The command line: its own verbs and the features', each imported only when it is used."""

import errno
import gc
import os
import signal
import sys
from copy import copy
from pkgutil import resolve_name
from typing import NoReturn

import click

from tui_nn import features
from tui_nn.app.feature import Verb
from tui_nn.cli import interrupts, slips
from tui_nn.cli.interrupts import guarded_streams
from tui_nn.errors import NEEDS_WSL, UserError, complain
from tui_nn.terminal.environment import has_terminal, require_terminal

_TRAIN = Verb("train", f"{__name__}.train:command", "DATA", "train without a screen")
_COLUMNS = Verb("columns", f"{__name__}.columns:command", "FILE", "how a table is read, and why")
_CHECK, _LIST = f"{__name__}.plug_ins:check_command", f"{__name__}.plug_ins:list_command"
_ON_PLUG_INS = [
    Verb("check", _CHECK, "FILE.py", "test your own activation, optimizer or engine"),
    Verb("list", _LIST, "", "presets, engines, plug-ins and lessons"),
]
# These matrices are small: a second thread makes them slower, and burns a core doing it.
_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_ONLY_ON_UNIX = ("fcntl", "pwd", "termios", "tty")
_WRITE_ERRORS = (errno.EBADF, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.ENOSPC)


def verbs() -> dict[str, Verb]:
    theirs = [verb for feature in features.installed() for verb in feature.verbs]
    return {verb.name: verb for verb in (_TRAIN, _COLUMNS, *theirs, *_ON_PLUG_INS)}


def _names_file_for(verb: Verb, arguments: list[str]) -> bool:
    return bool(verb.suffix) and any(word.lower().endswith(verb.suffix) for word in arguments)


def find_command(arguments: list[str]) -> tuple[click.Command, str, list[str]]:
    """Return the command, its name and its arguments. Anything else starts the app."""
    named = verbs()
    own = named.pop("")
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:], "--help"]
    for variant in (each for feature in features.installed() for each in feature.variants):
        if arguments[:1] == [variant.name] and _names_file_for(variant, arguments):
            named[variant.name] = variant
    if arguments and (verb := named.get(arguments[0])):
        return resolve_name(verb.place), f"tui-nn {verb.name}", arguments[1:]
    for verb in named.values():
        if _names_file_for(verb, arguments):
            return resolve_name(verb.place), f"tui-nn {verb.name}", arguments
    if arguments:
        slips.refuse_misspelt_verb(arguments[0], named)
    command: click.Command = copy(resolve_name(own.place))
    lines = [f"  {f'tui-nn {v.name} {v.arguments}':<29}{v.summary}" for v in named.values()]
    command.help = "\n".join(
        [f"{command.help}\n\n\b\nOther commands, each with its own --help:", *lines]
    )
    return command, "tui-nn", arguments


def run(arguments: list[str]) -> int:
    """Run the command that these arguments name, and return its exit code."""
    name = "tui-nn"
    try:
        command, name, arguments = find_command(arguments)
        with (
            interrupts.raised(signals=[signal.SIGINT]),  # so that a command can tidy up
            command.make_context(
                name, [*arguments], help_option_names=["-h", "--help"], obj=find_command
            ) as context,
        ):
            result = command.invoke(context)
            if getattr(result, "without_screen", None) and not has_terminal():
                result = result.without_screen()
            sys.stdout.flush()
        if not isinstance(result, int | None):  # a command that needs the app returns a Launch
            require_terminal()
            from tui_nn.app.application import run_live

            result = run_live(result, features.installed())
        return int(result or 0)
    except click.exceptions.Exit as leaving:
        return leaving.exit_code
    except click.ClickException as error:
        slip = slips.explain(error, name, arguments, list(verbs()))
        return complain(f"{slip} (see {name} --help).")
    except UserError as error:
        return complain(str(error))
    except ImportError as error:
        if error.name not in _ONLY_ON_UNIX:
            raise
        return complain(NEEDS_WSL)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `tui-nn predict ... | head`
        return 0
    except OSError as error:  # trouble with a named file is a UserError by now
        task = "write the results" if error.errno in _WRITE_ERRORS else "go on"
        cause = "the output is closed" if error.errno == errno.EBADF else error.strerror or error
        return complain(f"Cannot {task}: {str(cause).lower()}.", exit_code=1)


def main() -> NoReturn:
    for variable in _ONE_THREAD:
        os.environ.setdefault(variable, "1")
    gc.set_threshold(200_000)  # collections hold up start-up and keys, and find little here
    with guarded_streams():
        sys.exit(run(sys.argv[1:]))
