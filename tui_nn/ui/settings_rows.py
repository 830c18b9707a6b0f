"""The rows of the settings panel. Most come straight from the table of options."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from tui_nn.errors import UserError
from tui_nn.nn.features import FORMULAS
from tui_nn.training.options import OPTIONS, Option
from tui_nn.training.pace import parse_speed
from tui_nn.training.parsers import MAX_LAYERS
from tui_nn.training.settings import losses_for
from tui_nn.ui import run_actions

if TYPE_CHECKING:
    from tui_nn.ui.workbench import Workbench

WIDTHS = (1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
GROUPS = {
    "Network": ("activation", "features", "loss", "init", "seed"),
    "Training": (
        "lr",
        "optimizer",
        "batch",
        "weight-decay",
        "l1",
        "l2",
        "epochs",
        "shuffle",
        "engine",
    ),
    "Data": ("points", "noise", "test-fraction", "data-seed", "standardize"),
}
_CHOSEN_NOT_TYPED = ("activation", "loss", "optimizer", "engine", "features")


class Row(NamedTuple):
    group: str
    label: str
    value: str
    help: str
    control: str  # what a lesson must offer for it to be shown
    nudge: Callable[[int], object]
    submit: Callable[[str], object] | None = None


def settings_rows(bench: Workbench) -> Iterator[Row]:
    settings, hidden = bench.run.settings, OPTIONS["hidden"]
    submit = partial(_submit, bench, hidden)
    layers = str(len(settings.hidden))
    yield Row(
        "Network", "layers", layers, "How many hidden layers", "hidden", partial(_layers, bench)
    )
    yield Row(
        "Network",
        "units",
        hidden.show(settings),
        hidden.help,
        "hidden",
        partial(_units, bench),
        submit,
    )
    for group, names in GROUPS.items():
        for option in (OPTIONS[name] for name in names):
            if option.name == "weight-decay" and settings.optimizer != "adamw":
                continue
            if option.name in ("points", "noise") and not bench.board.source.is_generated:
                continue
            is_typed = not option.is_switch and option.name not in _CHOSEN_NOT_TYPED
            nudge, submit = partial(_nudge, bench, option), partial(_submit, bench, option)
            value = option.show(settings)
            yield Row(
                group,
                option.label,
                value,
                option.help,
                option.name,
                nudge,
                submit if is_typed else None,
            )
    yield from _view_rows(bench)


def _view_rows(bench: Workbench) -> Iterator[Row]:
    def set_speed(text: str) -> None:
        bench.session.pace.speed = parse_speed(text, "The speed")

    def row(label: str, value: str, help: str, nudge: Callable[[int], object]) -> Row:
        return Row("View", label, value, help, "views", nudge)

    style, shift_speed = bench.style, partial(run_actions.shift_speed, bench)
    speed = row("speed", str(bench.session.pace), "Epochs a second, max or auto", shift_speed)
    yield speed._replace(submit=set_speed)
    yield row(
        "shading",
        "hard" if style.hard else "soft",
        "Soft shading shows how sure the network is",
        lambda _: bench.restyle(hard=not style.hard),
    )
    yield row(
        "lines",
        run_actions.lines_name(bench),
        "The boundary, and where each first-layer unit crosses zero",
        partial(run_actions.cycle_lines, bench),
    )
    if bench.run.data.test.any():
        yield row(
            "test points",
            "shown" if style.test_points else "hidden",
            "Draw them too, with hollow marks",
            lambda _: run_actions.toggle_test_points(bench),
        )


def toggle_feature(bench: Workbench, name: str) -> None:
    chosen = set(bench.run.settings.features) ^ {name}
    if not chosen:
        raise UserError("The network needs at least one feature.")
    bench.board.configure({"features": tuple(f for f in FORMULAS if f in chosen)})


def _submit(bench: Workbench, option: Option, text: str) -> None:
    bench.board.configure({option.field: option.parse(text, f"The {option.label}")})


def _layers(bench: Workbench, direction: int) -> None:
    hidden = bench.run.settings.hidden
    hidden = (*hidden, hidden[-1] if hidden else 4)[:MAX_LAYERS] if direction > 0 else hidden[:-1]
    bench.board.configure({"hidden": hidden})


def _units(bench: Workbench, direction: int) -> None:
    hidden = bench.run.settings.hidden
    resized = tuple(_next_number(WIDTHS, width, direction) for width in hidden)
    bench.board.configure({"hidden": resized or (1,) * (direction > 0)})


def _nudge(bench: Workbench, option: Option, direction: int) -> None:
    if option.name == "engine":
        run_actions.next_engine(bench, direction)
        return
    current = getattr(bench.run.settings, option.field)
    steps = [option.parse(text) for text in option.steps.split()]
    if option.name == "loss":
        steps = list(losses_for(bench.run.data))
    if not steps:  # a seed
        value = (current + direction) % 2**32 if current + direction >= 0 else 0
    elif isinstance(current, str | bool):
        value = steps[((steps.index(current) if current in steps else -1) + direction) % len(steps)]
    else:
        value = _next_number(steps, current, direction)
    if value != current:
        bench.board.configure({option.field: value})


def _next_number(steps: Sequence[Any], current: Any, direction: int) -> Any:
    """The next step above or below. None, a batch of all the points, is above every number."""

    def size(value: Any) -> float:
        return direction * (math.inf if value is None else float(value))

    return min((step for step in steps if size(step) > size(current)), key=size, default=current)
