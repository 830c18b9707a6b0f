"""What the network view's pages share, and the first two: the diagram, and one neuron."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np

from tui_nn.app.context import Context
from tui_nn.app.dialogs.dialog import Question
from tui_nn.app.panels.scores import side_width
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Floats, finite
from tui_nn.draw import lines
from tui_nn.draw.canvas import Box, Canvas, Rows, Size, Span
from tui_nn.draw.plane import decorate
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Camera, Viewport, draw_axes
from tui_nn.errors import UserError
from tui_nn.runs.neurons import (
    Unit,
    dead_units,
    parameter_name,
    training_gradient,
    unit_name,
    unit_values,
)
from tui_nn.settings.parsers import number
from tui_nn.views.network.diagram import (
    curve_camera,
    draw_diagram,
    dropped_now,
    order_now,
    unit_curve,
    unit_shades,
)
from tui_nn.views.network.layout import Block, lay_out, layers_of, weightiest_first

NUDGE = 0.1
_parse_weight = number(-1e6, 1e6)


def page_box(size: Size) -> Box:
    """Place a page within the view: under the tabs, and left of the side panel."""
    width, height = size
    return Box(1, 1, width - side_width(width) - 4, height - 1)


class Selection:
    """A neuron and one of its weights, kept within the network, which can change under them."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._column, self._source = 1, 0
        self._rows: dict[int, int] = {}  # the unit last chosen in each column
        if (model := context.snapshot.model).data.inputs.is_wide:  # its penalty silences many units
            sizes = np.abs(finite(model.row_weights)).sum(axis=1)
            self._rows = {0: weightiest_first(model)[0], 1: int(sizes.argmax())}

    @property
    def _sizes(self) -> tuple[int, ...]:
        return self._context.snapshot.model.shown_sizes

    @property
    def unit(self) -> Unit:
        column = min(self._column, len(self._sizes) - 1)
        return Unit(column, self.row_in(column))

    @property
    def source(self) -> int:
        """The chosen weight's input. The one after the last is the bias."""
        return min(self._source, self._context.snapshot.model.network.sizes[self.unit.column - 1])

    def row_in(self, column: int) -> int:
        return min(self._rows.get(column, 0), self._sizes[column] - 1)

    def choose(self, unit: Unit) -> None:
        if unit != self.unit:
            self._source = 0
        self._column = max(0, min(unit.column, len(self._sizes) - 1))
        self._rows[self._column] = max(0, min(unit.row, self._sizes[self._column] - 1))

    def choose_source(self, source: int) -> None:
        self._source = max(0, source)


class Page(ABC):
    """One page of the network view. The arrows and enter mean something else on each."""

    name: ClassVar[str]
    arrows_word: ClassVar[str]
    enter_word: ClassVar[str]

    def __init__(self, context: Context, selection: Selection) -> None:
        self.context, self.selection = context, selection

    def enter(self) -> None:  # noqa: B027 (most pages need nothing here)
        """The page has come on screen."""

    @abstractmethod
    def steer(self, dx: int, dy: int) -> None: ...

    @abstractmethod
    def activate(self) -> str | None:
        """Do what enter does. Return the name of the page to turn to, if any."""

    @abstractmethod
    def draw(self, canvas: Canvas, scene: Scene) -> None: ...

    @abstractmethod
    def status(self, scene: Scene) -> list[Span]: ...


def dead_and_gradient(scene: Scene) -> tuple[set[Unit], Floats | None]:
    """Both take a pass over all the training points, so they may lag behind."""
    model = scene.model
    found = scene.pictures.latest(
        ("gradient", model.network),
        model,
        lambda: (dead_units(model), training_gradient(model)),
        is_heavy(model, 3 * len(model.data)),
    )
    return found or (set(), None)


def sign_key(theme: Theme) -> list[Span]:
    if not theme.has_colour:
        return [("In pictures . is negative, / positive", theme.muted)]
    blue, amber = ("blue", theme.class_pen(0)), ("amber", theme.class_pen(1))
    return [blue, (" is negative, ", theme.muted), amber, (" positive", theme.muted)]


class LayersPage(Page):
    """The whole network at a glance."""

    name, arrows_word, enter_word = "layers", "neuron", "open"

    def _blocks(
        self, column: int, size: Size | None = None, order: tuple[int, ...] = ()
    ) -> dict[int, Block]:
        """Return the layers that are in sight while this one is chosen."""
        size = size or page_box(self.context.view_size).size
        model = self.context.snapshot.model
        order = order or weightiest_first(model)
        blocks = lay_out(layers_of(model), order, size, column, self.selection.row_in)
        return {block.column: block for block in blocks}

    def steer(self, dx: int, dy: int) -> None:
        """Move to the next picture on screen. A stride sideways leaves the layer at once."""
        column, row = self.selection.unit
        block = self._blocks(column)[column]
        line, place = divmod(block.place_of(row), block.across)
        if dy:
            line = max(0, min(line + dy, (block.count - 1) // block.across))
            self.selection.choose(Unit(column, block.unit_at(line * block.across + place)))
        elif abs(dx) == 1 and 0 <= place + dx < block.across and row + dx < block.count:
            self.selection.choose(Unit(column, row + dx))
        else:
            self._cross(column, 1 if dx > 0 else -1, block.middle(row))

    def _cross(self, column: int, direction: int, height: float) -> None:
        """Choose the nearest picture of the next layer."""
        if block := self._blocks(column + direction).get(column + direction):
            last = self.selection.row_in(block.column)

            def distance(row: int) -> tuple[float, int, bool]:
                rise = abs(block.middle(row) - height)
                return rise, direction * block.box(row).left, row != last

            self.selection.choose(Unit(block.column, min(block.units, key=distance)))

    def activate(self) -> str:
        return "neuron"

    def status(self, scene: Scene) -> list[Span]:
        theme = scene.theme
        spans = sign_key(theme)
        sizes, blocks = scene.model.shown_sizes, self._blocks(self.selection.unit.column)
        if hidden := sum(sizes) - sum(len(block.shown) for block in blocks.values()):
            return [*spans, (f"; {hidden:,} of {sum(sizes):,} units out of sight", theme.muted)]
        if scene.model.settings.dropout:
            return [
                *spans,
                (f"; dropout turns {len(dropped_now(scene))} off for this step", theme.muted),
            ]
        if scene.model.loss.readout.has_output_per_class:
            return [*spans, ("; each output has its class's colour", theme.muted)]
        return [*spans, ("; a thicker line is a larger weight", theme.muted)]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        chosen = self.selection.unit
        blocks = list(self._blocks(chosen.column, canvas.size, order_now(scene)).values())
        draw_diagram(scene, canvas, blocks, chosen, dead_and_gradient(scene)[0])
        canvas.on_mouse(wheel=lambda direction: self.steer(0, -direction))
        for block in blocks:
            for row in block.units:
                choose = partial(self.selection.choose, Unit(block.column, row))
                canvas.part(*block.box(row)).on_click(choose)
                canvas.part(*block.name_box(row)).on_click(choose)


class NeuronPage(Page):
    """One neuron's picture, under the points and the boundary."""

    name, arrows_word, enter_word = "neuron", "weight", "type"

    def _index(self) -> int:
        unit = self.selection.unit
        if unit.column == 0:
            raise UserError("An input has no weights of its own; tab goes back to the layers.")
        if not self.context.offers("edit"):
            raise UserError("This step of the lesson leaves the weights alone.")
        return self.context.snapshot.model.network.index(
            unit.column - 1, unit.row, self.selection.source
        )

    def _weight(self) -> float:
        return float(self.context.snapshot.model.parameters[self._index()])

    def _set(self, value: float) -> None:
        done = f"Changed a weight from {self._weight():.4g} to {value:.4g}."
        self.context.board.set_weights(np.array([self._index()]), np.array([value]), done)

    def steer(self, dx: int, dy: int) -> None:
        self.selection.choose_source(self.selection.source + dy)
        if dx:
            self._set(self._weight() + NUDGE * dx)

    def activate(self) -> None:
        def submit(text: str) -> None:
            try:
                value = _parse_weight(text)
            except ValueError as wanted:
                raise UserError(f"A weight must be {wanted}.") from None
            self._set(value)

        question = Question(self._title(), submit, f"{self._weight():.6g}", "u undoes the change")
        self.context.prompts.open(question)

    def _title(self) -> str:
        name = parameter_name(self.context.snapshot.model, self._index())
        return name.replace("b", "B", 1) if name.startswith("bias of ") else f"Weight from {name}"

    def status(self, scene: Scene) -> list[Span]:
        theme, unit = scene.theme, self.selection.unit
        return [
            (unit_name(scene.model, unit), theme.text),
            (" is dead" if unit in dead_and_gradient(scene)[0] else "", theme.bad),
            (f"  ↑↓ choose a weight, ←→ change it by {NUDGE}", theme.muted),
            ("" if scene.plane.height_is_label else " (dotted: boundary)", theme.muted),
        ]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, unit = scene.theme, self.selection.unit
        model, style = scene.model, replace(scene.style, lines="boundary")
        if model.plane.height_is_label:
            self._draw_curve(canvas, scene)
            return
        plane, viewport = draw_axes(canvas, scene.camera, theme)

        def make() -> Rows:
            (shades,) = unit_shades(model, viewport, [unit], theme)
            return decorate(shades, model, viewport, theme, style)

        heavy = is_heavy(model, 12 * plane.width * plane.height)
        plane.paste(
            scene.pictures.latest("neuron", (model, viewport, unit, theme), make, heavy) or []
        )

    def _draw_curve(self, canvas: Canvas, scene: Scene) -> None:
        model, unit, theme = scene.model, self.selection.unit, scene.theme

        def values_across(viewport: Viewport) -> Floats:
            rows = model.plane.lift(lines.across(viewport))
            return np.asarray(unit_values(model, rows, [unit])[0])

        frame = curve_camera(model, unit, values_across(scene.camera.viewport(*canvas.size)))
        centre = scene.camera.centre[0], frame.centre[1]
        span = scene.camera.span[0] / scene.camera.zoom, frame.span[1]
        plane, viewport = draw_axes(canvas, Camera(centre, span, is_round=False), theme)
        plane.paste(unit_curve(values_across(viewport), frame, viewport, theme))
