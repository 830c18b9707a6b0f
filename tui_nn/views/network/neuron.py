"""The network view's second page: one neuron at full size, with weights that can be edited."""

from dataclasses import replace

import numpy as np

from tui_nn.app.dialogs.dialog import Question
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Floats
from tui_nn.draw import lines
from tui_nn.draw.canvas import Canvas, Rows, Span
from tui_nn.draw.plane import decorate
from tui_nn.draw.viewport import Camera, Viewport, draw_axes
from tui_nn.errors import UserError
from tui_nn.runs.neurons import parameter_name, unit_name, unit_values
from tui_nn.settings.parsers import number
from tui_nn.views.network.page import Page, dead_and_gradient
from tui_nn.views.network.pictures import curve_camera, unit_curve, unit_shades

NUDGE = 0.1
_parse_weight = number(-1e6, 1e6)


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
