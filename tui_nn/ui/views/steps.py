"""The four steps: one training step with its real numbers, beside the plane."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tui_nn.draw.canvas import Canvas, Rows, Span
from tui_nn.draw.colours import XTERM
from tui_nn.draw.look import BLACK, Look
from tui_nn.draw.plane import PlaneStyle, boundary, mark_points, overlay, paint_plane
from tui_nn.draw.viewport import Viewport
from tui_nn.errors import UserError
from tui_nn.training.explain import Step, explain_step
from tui_nn.training.run import Run
from tui_nn.ui.pictures import is_heavy
from tui_nn.ui.views import View, draw_tabs
from tui_nn.ui.views.workings import STAGES, Workings

if TYPE_CHECKING:
    from tui_nn.ui.workbench import Workbench

TEXT_WIDTH = 47
LIGHT_TAPE = 6000  # parameters that the scalar tape gets through without holding up a key


class StepsView(View):
    scopes = ("steps", "aside", "run", "play")

    def __init__(self, bench: Workbench, stage: str = STAGES[0]) -> None:
        super().__init__(bench)
        if bench.run.is_empty:
            raise UserError("There is no point to learn from; add one first.")
        self.stage = stage
        self._chosen: tuple[object, int] | None = None  # a dataset, and a row of it
        self._followed: tuple[object, int] | None = None  # a network, and a parameter of it
        self._step: Step | None = None
        self._interrupted: Run | None = None

    def enter(self) -> None:
        """Numbers that keep changing cannot be read, so training waits."""
        if self.bench.run.status == "training":
            self._interrupted = self.bench.run
            self._interrupted.pause()

    def leave(self) -> None:
        run = self.bench.run
        if self._interrupted is run and not run.is_rewound:
            run.pause(False)

    def still_applies(self) -> bool:
        return not self.bench.run.is_empty

    @property
    def _row(self) -> int | None:
        return self._chosen[1] if self._chosen and self._chosen[0] is self.bench.run.data else None

    @property
    def _weight(self) -> int:
        """At first, the output's first weight with any input: its chain rule is the shortest."""
        network = self.bench.run.model.network
        if self._followed and self._followed[0] == network:
            return self._followed[1]
        is_current = self._step is not None and self._step.before.network == network
        inputs = self._step.trace.inputs[-1] if self._step and is_current else []
        source = next((i for i, value in enumerate(inputs) if value.data), 0)
        return network.index(len(network.shapes) - 1, 0, source)

    def turn(self, direction: int) -> None:
        self._turn_to(min(max(STAGES.index(self.stage) + direction, 0), len(STAGES) - 1))

    def _turn_to(self, index: int) -> None:
        self.stage = STAGES[index]

    def follow(self, direction: int) -> None:
        network = self.bench.run.model.network
        self._followed = network, (self._weight + direction) % network.parameter_count

    def follow_layer(self, direction: int) -> None:
        network = self.bench.run.model.network
        layer = (network.locate(self._weight)[0] + direction) % len(network.shapes)
        self._followed = network, network.index(layer, 0, 0)

    def choose(self, row: int | None) -> None:
        self._chosen = None if row is None else (self.bench.run.data, row)

    def steer(self, dx: int, dy: int) -> None:
        editor, data = self.bench.editor, self.bench.run.data
        if self._row is None and self._step is not None and self._step.before.data is data:
            editor.go_to(tuple(data.xy[self._step.row]))
        editor.steer(dx, dy)
        self.choose(editor.nearest(data.training_rows))

    def _click(self, column: int, row: int) -> None:
        editor = self.bench.editor
        editor.point_at(column, row)
        self.choose(editor.nearest(self.bench.run.data.training_rows))

    def apply(self) -> None:
        run, step = self.bench.run, self._step
        if self._row is not None and not (step and step.row == self._row and step.is_next):
            raise UserError(
                "This point is not next, so this is only a preview; 0 goes to the next."
            )
        if run.has_diverged:
            raise UserError(run.advice())
        position = run.destination or run.state.position
        run.seek(position.after(run.settings.batch, len(run.data.training_rows)))
        self.stage, self._chosen, self._interrupted = STAGES[0], None, None

    def status(self) -> list[Span]:
        look, run, step = self.bench.look, self.bench.run, self._step
        if step is None:
            return []
        count, offset = len(run.data.training_rows), run.state.position.offset
        x, y = step.before.data.xy[step.row]
        if not step.is_next:
            place = "preview only: 0 returns to the next in line"
        elif step.batch_size == 1:
            place = f"point {offset + 1} of {count} in this epoch"
        else:
            place = (
                f"batch: points {offset + 1}-{offset + step.batch_size} of {count} in this epoch"
            )
        return [
            (f"({x:.4g}, {y:.4g})  ", look.text),
            (place, look.muted if step.is_next else look.accent),
        ]

    def draw(self, canvas: Canvas) -> Canvas:
        bench, run, look, row = self.bench, self.bench.run, self.bench.look, self._row
        model, state = run.model, run.state
        heavy = is_heavy(model, 0) or len(model.parameters) > LIGHT_TAPE
        step = self._step = bench.pictures.latest(
            ("step", model.network, model.data),
            (model, state.position, row),
            lambda: explain_step(model, state, row),
            heavy,
        )
        width = min(TEXT_WIDTH + (canvas.width - 80) // 4, 60)
        text = canvas.part(canvas.width - width - 1, 0, width)
        draw_tabs(text, STAGES, STAGES.index(self.stage), look, self._turn_to)
        plane = canvas.part(1, 0, canvas.width - width - 3, canvas.height - 1)
        if step is not None:
            self._draw_plane(plane, step)
            if self.stage == "update":
                now, after = ("grey", "red") if look.has_colour else ("thin", "bold")
                canvas.text(1, plane.height, f"boundary: {now} now, {after} next", look.muted)
            self._draw_text(text.part(0, 1), step)
        return plane

    def _draw_plane(self, canvas: Canvas, step: Step) -> None:
        bench, editor, look = self.bench, self.bench.editor, self.bench.look
        editor.size = canvas.width, canvas.height
        viewport, previews = editor.viewport, self.stage == "update"
        rows = bench.pictures.latest(
            "step plane",
            (step, viewport, look, previews),
            lambda: _picture(step, viewport, look, previews),
            is_heavy(step.before, 20 * canvas.width * canvas.height),
        )
        canvas.paste(rows or [])
        if self._row is not None:
            canvas.text(*editor.cell, "+", look.cursor)
        data = step.before.data
        column, row = viewport.cell_of(tuple(data.xy[step.row]))
        glyph = look.mark(0 if data.is_regression else data.class_indices[step.row])
        canvas.text(column - 1, row, f"[{glyph}]", look.cursor)
        canvas.on_mouse(self._click, self._click)

    def _draw_text(self, canvas: Canvas, step: Step) -> None:
        look = self.bench.look
        for spaced in (True, False):  # with blank lines between the parts, if they fit
            workings = Workings(step, self._weight, look, canvas.width, canvas.height > 26, spaced)
            if len(lines := workings.write(self.stage)) <= canvas.height:
                break
        top = max(0, min(workings.focus_end, len(lines)) - canvas.height)
        for y, spans in enumerate(lines[top : top + canvas.height]):
            canvas.spans(0, y, spans)
        if top:
            canvas.text_before(canvas.width, 0, "↑", look.accent)
        if top + canvas.height < len(lines):
            canvas.text_before(canvas.width, canvas.height - 1, "↓", look.accent)
        canvas.on_mouse(wheel=lambda direction: self.follow(-direction))


def _picture(step: Step, viewport: Viewport, look: Look, previews: bool) -> Rows:
    rows = paint_plane(step.before, viewport, look, PlaneStyle(points=False))
    if previews:
        overlay(rows, boundary(step.before, viewport), look, XTERM[8], ":")
        if np.isfinite(step.after.parameters).all():
            ink = look.palette.alarm if look.has_colour else BLACK
            overlay(rows, boundary(step.after, viewport), look, ink, "#")
    cells = viewport.flat_cells_of(step.before.data.xy)
    is_crowded = previews and len(cells) > 100  # so many points would hide the lines
    mark_points(rows, step.before, cells, look, PlaneStyle(only_wrong=is_crowded))
    return rows
