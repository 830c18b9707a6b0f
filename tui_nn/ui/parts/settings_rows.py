"""The rows of the settings panel. Every declared setting gets one."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tui_nn import files
from tui_nn.errors import UserError
from tui_nn.live.pace import parse_speed
from tui_nn.nn.features import FEATURES
from tui_nn.settings.option import Group, Option, next_number
from tui_nn.settings.overrides import OPTIONS
from tui_nn.settings.parsers import MAX_LAYERS
from tui_nn.ui.state.context import Context

WIDTHS = (1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)


class Row(NamedTuple):
    """A line of the panel, with what the arrow keys do there, and what a typed value does."""

    group: str
    label: str
    value: str
    help: str
    control: str  # what a lesson must offer for it to be shown
    nudge: Callable[[int], object]
    submit: Callable[[str], object] | None = None


def settings_rows(context: Context) -> Iterator[Row]:
    settings = context.run.settings
    for option in sorted(OPTIONS.values(), key=lambda option: list(Group).index(option.group)):
        if not context.board.source.offers(option, settings):
            continue
        row = _row(context, option)
        if option.name == "hidden":  # the layers and their width each need the arrow keys
            layers, help = str(len(settings.hidden)), "How many hidden layers"
            yield Row(row.group, "layers", layers, help, row.control, partial(_layers, context))
            row = row._replace(label="units", nudge=partial(_units, context))
        yield row
    yield from _view_rows(context)


def _row(context: Context, option: Option) -> Row:
    def submit(text: str) -> None:
        value = option.parse(text, f"The {option.label}")
        if option.name == "init":
            files.refuse_pipe(Path(value))
        context.board.configure({option.field: value})

    is_typed = not (option.is_switch or option.choices or option.name == "features")
    return Row(
        option.group,
        option.label,
        option.show(context.run.settings),
        option.help,
        option.name,
        partial(context.session.step_setting, option),
        submit if is_typed else None,
    )


def _view_rows(context: Context) -> Iterator[Row]:
    session, plane, style = context.session, context.plane, context.plane.style

    def row(label: str, value: str, help: str, nudge: Callable[[int], object]) -> Row:
        return Row("View", label, value, help, "views", nudge)

    speed = row("speed", str(session.pace), "Epochs a second, max or auto", session.shift_speed)
    yield speed._replace(submit=lambda text: session.pace.choose(parse_speed(text, "The speed")))
    yield row(
        "shading",
        "hard" if style.hard else "soft",
        "Soft shading shows how sure the network is",
        lambda _: plane.restyle(hard=not style.hard),
    )
    help = "The boundary, and where each first-layer unit crosses zero"
    yield row("lines", style.lines, help, plane.cycle_lines)
    if context.run.data.test.any():
        yield row(
            "test points",
            "shown" if style.test_points else "hidden",
            "Draw them too, with hollow marks",
            lambda _: plane.toggle_test_points(),
        )


def toggle_feature(context: Context, name: str) -> None:
    chosen = set(context.run.settings.features) ^ {name}
    if not chosen:
        raise UserError("The network needs at least one feature.")
    context.board.configure({"features": tuple(f for f in FEATURES if f in chosen)})


def _layers(context: Context, direction: int) -> None:
    hidden = context.run.settings.hidden
    deeper = (*hidden, hidden[-1] if hidden else 4)[:MAX_LAYERS]
    context.board.configure({"hidden": deeper if direction > 0 else hidden[:-1]})


def _units(context: Context, direction: int) -> None:
    hidden = tuple(next_number(WIDTHS, width, direction) for width in context.run.settings.hidden)
    if not hidden and direction > 0:
        hidden = (1,)
    context.board.configure({"hidden": hidden})
