"""What every verb of the command line shares: flags, their values, and the form of its help."""

import re
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tui_nn.errors import UserError
from tui_nn.plugins.catalogue import ENGINE
from tui_nn.plugins.loading import is_loaded, load_plugin
from tui_nn.runs.own_work import check_target
from tui_nn.settings.option import Option
from tui_nn.settings.overrides import OPTIONS, parse_options
from tui_nn.settings.parsers import number
from tui_nn.settings.settings import Settings
from tui_nn.tables.options import ReadOptions

if TYPE_CHECKING:
    from tui_nn.app.board import Board
    from tui_nn.app.launch import Launch

Values = dict[str, Any]


IN_A_TAPE = object()  # the `obj` of a click context whose arguments come from a tape


class _ChoiceFlag(click.Option):
    """Lists its choices only when help is asked for, since looking for plug-ins is slow."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        record, choices = super().get_help_record(ctx), OPTIONS[self.opts[0][2:]].choices
        assert record is not None and choices is not None
        return record[0], f"{record[1]}: {', '.join(choices())}"


def checked_by(parser: Callable[[str], Any]) -> Callable[..., Any]:
    """Read a flag with a setting's parser, so that a mistake is worded in the same way."""

    def read(context: click.Context, flag: click.Parameter, text: object) -> Any:
        try:
            return None if text is None else parser(str(text))
        except ValueError as wanted:
            raise UserError(f"{flag.opts[0]} must be {wanted}, not {text!r}.") from None

    return read


def _load_plugins(context: click.Context, _: click.Parameter, paths: tuple[Path, ...]) -> None:
    for path in paths:
        if context.obj is not IN_A_TAPE:
            load_plugin(path)
        elif not is_loaded(path):
            raise UserError(
                f"a tape cannot load code; if you trust {path}, add --plugin {path} "
                "to tui-nn record."
            )


def _setting_flag(option: Option) -> click.Option:
    name, help = option.name, option.help
    if option.is_switch:
        return click.Option([f"--{name}/--no-{name}"], default=None, help=help)
    if option.choices:
        return _ChoiceFlag([f"--{name}"], metavar="TEXT", help=help)
    is_text = isinstance(getattr(Settings(), option.field), str | tuple)
    return click.Option([f"--{name}"], metavar="TEXT" if is_text else "N", help=help)


SETTINGS: list[click.Parameter] = [_setting_flag(option) for option in OPTIONS.values()]
COORDINATES: list[click.Parameter] = [
    click.Option(
        ["--x"], metavar="COLUMN", help="Learn from this column and --y alone; it goes across"
    ),
    click.Option(["--y"], metavar="COLUMN", help="The column that goes up, or none for one input"),
]
FORMAT: list[click.Parameter] = [
    click.Option(["--sheet"], metavar="NAME", help="A workbook's sheet (default: the largest)"),
    click.Option(
        ["--separator"],
        metavar="TEXT",
        help="One character between cells, or tab, space or aligned",
    ),
    click.Option(["--header"], metavar="LINE", help="The line with the columns' names, or none"),
    click.Option(["--lines"], metavar="4-120", help="The lines that are rows of data"),
    click.Option(["--decimal"], metavar=".|,", help="The decimal mark, where 1.234 is ambiguous"),
    click.Option(["--encoding"], metavar="NAME", help="A text file's encoding, such as shift-jis"),
    click.Option(["--missing"], metavar="TEXT", help="What marks a gap, such as NA,-999, or none"),
]
COLUMNS = [
    *COORDINATES,
    click.Option(["--label"], metavar="COLUMN", help="The column to predict"),
    click.Option(
        ["--inputs"], metavar="A,B,C", help="The columns to learn from (default: all usable)"
    ),
    click.Option(["--ignore"], metavar="A,B", help="Columns to leave out"),
    click.Option(["--categories"], metavar="A,B", help="Columns whose numbers are only codes"),
    click.Option(
        ["--group"],
        metavar="COLUMN",
        help="Test on whole subjects, which this column names; or none",
    ),
    click.Option(
        ["--time"], metavar="COLUMN", help="Test on the latest rows, by this column; or none"
    ),
    click.Option(
        ["--project"],
        type=click.Choice(["pca"], case_sensitive=False),
        help="Use all the numeric columns, as their first two principal components",
    ),
    click.Option(
        ["--image"], metavar="28x28", help="Each row is a picture of this width and height"
    ),
    *FORMAT,
]
PLUGIN = click.Option(
    ["--plugin"],
    type=click.Path(path_type=Path),
    metavar="FILE.py",
    multiple=True,
    is_eager=True,
    expose_value=False,
    callback=_load_plugins,
    help="Run this file, and use its activations, optimizers and engines",
)
FORCE = click.Option(
    ["--force"], is_flag=True, help="Replace an output file, even if work in it is lost"
)
SCREEN: list[click.Parameter] = [
    click.Option(["--paused"], is_flag=True, help="Wait for space before training"),
    click.Option(["--speed"], metavar="N", help="Epochs a second, max, or auto (the default)"),
    click.Option(
        ["--fps"],
        callback=checked_by(number(1, 120)),
        metavar="N",
        help="Frames a second, at most (default 30)",
    ),
    click.Option(["--max-bandwidth"], metavar="N", help="Bytes a second, at most, such as 16K"),
    click.Option(["--ascii"], is_flag=True, help="Draw with ASCII characters only"),
    click.Option(["--record"], metavar="OUT.cast", help="Record the session as an asciicast"),
    click.Option(["--show-keys"], is_flag=True, help="Show each key as it is pressed"),
]
APP = [*SCREEN, FORCE, PLUGIN]


def typed_settings(values: Values) -> dict[str, Any]:
    typed = {name: values[o.field] for name, o in OPTIONS.items() if values[o.field] is not None}
    return parse_options(typed)


def changes(values: Values) -> dict[str, Any]:
    """Return the settings that were given as flags, once any engine among them has loaded."""
    parsed = typed_settings(values)
    if "engine" in parsed:
        ENGINE.load(parsed["engine"])
    return parsed


def columns(values: Values) -> ReadOptions:
    return ReadOptions(**{field.name: values[field.name] for field in fields(ReadOptions)})


def launch(boards: "list[Board]", values: Values) -> "Launch":
    from tui_nn.app.launch import Launch  # a verb with no screen needs nothing of the app
    from tui_nn.app.session import parse_speed

    if values["record"] is not None:
        check_cast_name(Path(values["record"]))
        boards[0].source.protect(Path(values["record"]))
        check_target(Path(values["record"]), values["force"])
    result = Launch(
        boards,
        speed=parse_speed(values["speed"] or "auto"),
        fps=values["fps"],
        max_bandwidth=_bandwidth(values["max_bandwidth"]),
        ascii_only=values["ascii"],
        record=values["record"],
        shows_keys=values["show_keys"],
    )
    if values["paused"]:
        boards[0].run.pause()
    return result


def check_cast_name(path: Path) -> None:
    if path.suffix.lower() in (".gif", ".mp4", ".webm", ".svg", ".png"):
        cast = path.with_suffix(".cast").name
        raise UserError(f"Record to {cast} instead; tui-nn record {cast} then makes a GIF.")


def _bandwidth(text: str | None) -> float | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,12}\.?\d*) ?([km]?)(b|b/s)?", text.strip().lower())
    rate = float(match[1]) * {"": 1, "k": 1e3, "m": 1e6}[match[2]] if match else 0
    if rate < 500:
        raise UserError(
            f"--max-bandwidth must be 500 bytes a second or more, such as 16K, not {text!r}."
        )
    return rate


class GroupedCommand(click.Command):
    """Its own flags come first, and then those that commands share."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups.setdefault(_heading(parameter), []).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=22)


def _heading(parameter: click.Parameter) -> str:
    if parameter in SETTINGS:
        return OPTIONS[parameter.opts[0].removeprefix("--")].group
    if parameter in COLUMNS:
        return "Reading a file"
    return "The screen" if parameter in SCREEN else "Options"
