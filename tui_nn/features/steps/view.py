"""The four steps: one training step with its real numbers, beside the plane and a small diagram."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from tui_nn.app.context import Context, PagedView
from tui_nn.app.keymap import ARROWS, DIRECTIONS, LETTERS, STRIDES, command
from tui_nn.app.panels.lists import (
    window,
)
from tui_nn.app.panels.parts import draw_heading, draw_tabs, row_name
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.data.planes import plane_of
from tui_nn.draw.canvas import Box, Canvas, Rows, Size, Span, shorten
from tui_nn.draw.plane import PlaneStyle, boundary, cells_of, mark_points, overlay, paint_plane
from tui_nn.draw.theme import BLACK, Theme
from tui_nn.draw.viewport import Viewport
from tui_nn.errors import UserError
from tui_nn.features.steps.workings import STAGES, WorkedStep, Workings, Worksheet, next_batch
from tui_nn.runs.neurons import Unit, find_unit, layer_values, unit_name
from tui_nn.runs.run import Run
from tui_nn.training.model import Model
from tui_nn.views.network.edges import draw_links

COLUMN_WIDTH = 8  # the least for a name and its wires
_REMARKS = {
    "forward": "values flow →",
    "loss": "how wrong?",
    "backward": "← blame flows",
    "update": "a weight moves",
}
TEXT_WIDTH = 47
FEW_DECIMALS, MANY_DECIMALS = 4, 6
LIGHT_NETWORK = 6000  # parameters that the scalar network gets through without holding up a key


def draw_diagram(canvas: Canvas, model: Model, weight: int, stage: str, theme: Theme) -> None:
    """The loss is drawn as one more column, after the outputs."""
    canvas = draw_heading(canvas, "Network", theme, [(_REMARKS[stage], theme.muted)])
    sizes = (*model.network.sizes, 1)
    layer, unit, source = model.network.locate(weight)
    followed = {layer: source, layer + 1: unit}
    centre = len(sizes) - 1 if stage == "loss" else layer + 1
    columns = window(len(sizes), centre, max((canvas.width + 4) // COLUMN_WIDTH, 3))
    pitch = 2 if canvas.height >= 7 else 1
    most = (canvas.height + pitch - 1) // pitch
    heights: dict[int, dict[int, int]] = {}  # for each column, the screen row of each unit shown
    for c in columns:
        rows = window(sizes[c], followed.get(c, 0), most if sizes[c] <= most else most - 1)
        top = (canvas.height - 1 - (min(sizes[c], most) - 1) * pitch) // 2
        heights[c] = {row: top + place * pitch for place, row in enumerate(rows)}

    def name(c: int, row: int) -> str:
        return "loss" if c == len(sizes) - 1 else shorten(unit_name(model, Unit(c, row)), 7)

    widths = {c: max(len(name(c, row)) for row in heights[c]) for c in columns}
    gap = (canvas.width - sum(widths.values())) // (len(columns) - 1)
    lit = {c: _lit_wires(stage, c, sizes, (layer, unit, source)) for c in range(len(sizes) - 1)}
    x = 0
    for c in columns:
        lit_units = {*lit.get(c, ((), ()))[0], *lit.get(c - 1, ((), ()))[1]}
        for row, y in heights[c].items():
            canvas.text(x, y, name(c, row), theme.accent if row in lit_units else theme.muted)
        if more := sizes[c] - len(heights[c]):
            canvas.text(x, max(heights[c].values()) + pitch, f"+{more}", theme.muted)
        if c + 1 in columns:
            margin = 1 if gap > 4 else 0
            between = canvas.part(x + widths[c] + margin, 0, gap - 2 * margin)
            left, right = heights[c], heights[c + 1]
            draw_links(between, product(left.values(), right.values()), theme.faint, theme)
            starts = [y for row, y in left.items() if row in lit[c][0]]
            ends = [y for row, y in right.items() if row in lit[c][1]]
            draw_links(between, product(starts, ends), theme.accent, theme, is_thick=True)
        x += widths[c] + gap


def _lit_wires(
    stage: str, column: int, sizes: tuple[int, ...], weight: tuple[int, int, int]
) -> tuple[range, range]:
    """Return the units of this column and of the next between which the wires are lit."""
    layer, unit, source = weight
    starts, ends, dark = range(sizes[column]), range(sizes[column + 1]), (range(0), range(0))
    receiver = range(unit, unit + 1)
    if stage == "loss":
        return (starts, ends) if column == len(sizes) - 2 else dark
    if column == layer:  # A bias has no wire, as its source lies past the last unit.
        return starts if stage == "forward" else range(source, source + 1), receiver
    if stage == "backward" and column > layer:
        return receiver if column == layer + 1 else starts, ends
    return dark


class StepsView(PagedView):
    """Takes the next training step apart, for one point and one weight."""

    name = "steps"
    heading, pages = "The four steps", STAGES

    def __init__(self, context: Context, page: str | None = None) -> None:
        super().__init__(context, page)
        if not self.still_applies():
            raise UserError("There is no point to learn from; add one first.")
        self._chosen: tuple[object, int] | None = None  # a dataset, and a row of it
        self._followed: tuple[object, int] | None = None  # a network, and a parameter of it
        self._interrupted: Run | None = None
        self._decimals = FEW_DECIMALS
        self._last_stage: str = STAGES[-1]  # that a lesson lets the learner see

    def enter(self) -> None:
        """Numbers that keep changing cannot be read, so training waits."""
        if self.context.run.status == "training":
            self._interrupted = self.context.run
            self._interrupted.pause()

    def leave(self) -> None:
        run = self.context.run
        if self._interrupted is run and not run.is_rewound:
            run.pause(False)

    def arrange(self, wishes: Any) -> None:
        """Follow the first weight of the neuron that a lesson names, so that its sum is shown."""
        self._last_stage = wishes.last_stage
        if wishes.neuron is not None:
            model = self.context.snapshot.model
            column, row = find_unit(model, wishes.neuron)
            if column == 0:
                raise UserError(f"{wishes.neuron} is an input, so it has no sum; name a neuron.")
            self._followed = model.network, model.network.index(column - 1, row, 0)

    def still_applies(self) -> bool:
        return not self.context.run.is_empty

    @property
    def _chosen_row(self) -> int | None:
        data, row = self._chosen or (None, None)
        return row if data is self.context.snapshot.data else None

    def _row(self) -> int:
        """Return the chosen point, or else the next in line."""
        run, chosen = self.context.run, self._chosen_row
        if chosen is not None:
            return chosen
        batch = next_batch(run.model, run.state)
        return int(batch[0] if len(batch) else run.data.training_rows[0])

    def _weight(self, model: Model, row: int) -> int:
        """At first it is the output's first weight with any input, whose chain is the shortest."""
        network = model.network
        if self._followed and self._followed[0] == network:
            return self._followed[1]
        inputs = next(layer_values(model, model.data.rows[[row]]))[-2]
        return network.index(len(network.shapes) - 1, 0, int((inputs != 0).argmax()))

    def turn_to(self, page: str) -> None:
        if self.context.guide and STAGES.index(page) > STAGES.index(self._last_stage):
            raise UserError("That comes later in the lesson.")
        super().turn_to(page)

    @command("up down", "Follow another weight", label="↑↓", hint="weight", rank=2)
    def follow(self, key: str) -> None:
        model = self.context.snapshot.model
        weight = self._weight(model, self._row()) + ARROWS[key][1]
        self._followed = model.network, weight % model.network.parameter_count

    @command(
        "left right pageup pagedown", "Follow a weight of another layer",
        label="←→", hint="layer", rank=4,
    )  # fmt: skip
    def follow_layer(self, key: str) -> None:
        model = self.context.snapshot.model
        network, direction = model.network, 1 if key in ("right", "pagedown") else -1
        layer = network.locate(self._weight(model, self._row()))[0] + direction
        self._followed = network, network.index(layer % len(network.shapes), 0, 0)

    @command(
        " ".join(LETTERS | STRIDES), "Choose a point with the cursor",
        label="hjkl", control="views", hint="point", rank=5,
    )  # fmt: skip
    def steer(self, key: str) -> None:
        editor, size = self.context.plane.editor, _layout(self.context.view_size)[0].size
        if self._chosen_row is None:
            editor.go_to(tuple(editor.plane.spots[self._row()]))
        editor.steer(size, *DIRECTIONS[key])
        self._choose_nearest(size)

    def _click(self, size: Size, column: int, row: int) -> None:
        self.context.require("views")
        self.context.plane.editor.point_at(size, column, row)
        self._choose_nearest(size)

    def _choose_nearest(self, size: Size) -> None:
        editor = self.context.plane.editor
        self._chosen = editor.data, editor.nearest(size, editor.data.training_rows)

    @command("#", "More digits, or fewer", hint="digits", rank=6)
    def toggle_digits(self) -> None:
        self._decimals = MANY_DECIMALS if self._decimals == FEW_DECIMALS else FEW_DECIMALS

    @command("0", "Back to the next point in line")
    def choose_next(self) -> None:
        self._chosen = None

    @command("enter", "Apply the step", control="play", hint="apply", rank=3)
    def apply(self) -> None:
        run, chosen = self.context.run, self._chosen_row
        if chosen is not None and chosen not in next_batch(run.model, run.state):
            raise UserError(
                "This point is not next, so this is only a preview; 0 goes to the next."
            )
        if run.has_diverged:
            raise UserError(self.context.advice)
        position, count = run.destination or run.state.position, len(run.data.training_rows)
        run.seek(position.after(run.settings.batch or count, count))
        self.page, self._chosen, self._interrupted = STAGES[0], None, None

    def _worked_step(self, scene: Scene) -> WorkedStep | None:
        model, state, row = scene.model, scene.insides.state, self._chosen_row
        return scene.pictures.latest(
            ("step", model.network, model.data),
            (model, state.position, row),
            lambda: WorkedStep(model, state, row),
            is_heavy(model, 0) or len(model.parameters) > LIGHT_NETWORK,
        )

    def status(self, scene: Scene) -> list[Span]:
        theme, run, step = scene.theme, scene.snapshot, self._worked_step(scene)
        if step is None:
            return []
        count, offset = len(run.data.training_rows), run.position.offset
        x, y = step.before.plane.spots[step.row]
        if not step.is_next:
            place = "preview only: 0 returns to the next in line"
        elif step.batch_size == 1:
            place = f"point {offset + 1} of {count} in this epoch"
        else:
            last = offset + step.batch_size
            place = f"batch: points {offset + 1}-{last} of {count} in this epoch"
        name = f"({x:.4g}, {y:.4g})" if scene.plane.takes_points else row_name(run.data, step.row)
        return [(f"{name}  ", theme.text), (place, theme.muted if step.is_next else theme.accent)]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, step = scene.theme, self._worked_step(scene)
        plane, diagram, text = (canvas.part(*box) for box in _layout(canvas.size))
        plane.on_mouse(partial(self._click, plane.size), partial(self._click, plane.size))
        text.on_mouse(wheel=lambda direction: self.follow("up" if direction > 0 else "down"))
        draw_tabs(text, STAGES, self.page, theme, self.turn_to)
        if step is not None:
            self._draw_plane(scene, plane, step)
            if self.page == "update":
                now, after = ("grey", "red") if theme.has_colour else ("thin", "bold")
                line = "boundary" if plane_of(scene.data).is_shaded else "curve"
                canvas.text(1, plane.height, f"{line}: {now} now, {after} next", theme.muted)
            weight = self._weight(step.before, step.row)
            draw_diagram(diagram, step.before, weight, self.page, theme)
            self._draw_text(theme, text.part(0, 1), step)

    def _draw_plane(self, scene: Scene, canvas: Canvas, step: WorkedStep) -> None:
        theme = scene.theme
        viewport = scene.camera.viewport(*canvas.size)
        previews = self.page == "update"
        rows = scene.pictures.latest(
            "step plane",
            (step, viewport, theme, previews),
            lambda: _picture(step, viewport, theme, previews),
            is_heavy(step.before, 20 * canvas.width * canvas.height),
        )
        canvas.paste(rows or [])
        if self._chosen_row is not None:
            canvas.text(*self.context.plane.editor.cell(canvas.size), "+", theme.cursor)
        data = step.before.data
        column, row = viewport.cell_of(tuple(step.before.plane.spots[step.row]))
        glyph = theme.mark(0 if data.is_regression else data.class_indices[step.row])
        canvas.text(column - 1, row, f"[{glyph}]", theme.cursor)

    def _draw_text(self, theme: Theme, canvas: Canvas, step: WorkedStep) -> None:
        weight = self._weight(step.before, step.row)
        units_shown = min(max(4, canvas.height // 5), 12)
        for spaced in (True, False):  # with blank lines between the parts, if they fit
            sheet = Worksheet(theme, canvas.width, spaced, self._decimals)
            lines = Workings(step, weight, sheet, units_shown).write(self.page)
            if len(lines) <= canvas.height:
                break
        top = max(0, sheet.focus_end - canvas.height)
        for y, spans in enumerate(lines[top : top + canvas.height]):
            canvas.spans(0, y, spans)
        if top:
            canvas.text_before(canvas.width, 0, "↑", theme.accent)
        if top + canvas.height < len(lines):
            canvas.text_before(canvas.width, canvas.height - 1, "↓", theme.accent)


def _layout(size: Size) -> tuple[Box, Box, Box]:
    """Place the plane, the diagram under it, and the text beside both."""
    width, height = size
    text = min(TEXT_WIDTH + (width - 80) // 4, 60)
    left, diagram = width - text - 3, 5
    if height >= 18:
        diagram = 10 if height >= 30 else 6
    return (
        Box(1, 0, left, height - diagram - 1),
        Box(1, height - diagram, min(left, 80), diagram),
        Box(width - text - 1, 0, text, height),
    )


def _picture(step: WorkedStep, viewport: Viewport, theme: Theme, previews: bool) -> Rows:
    data, plane = step.before.data, step.before.plane
    is_shaded = plane.is_shaded or not previews  # the preview draws both curves
    rows = paint_plane(step.before, viewport, theme, PlaneStyle(is_shaded, points=False))
    if previews:
        overlay(rows, boundary(step.before, viewport), theme, theme.palette.faint_line, ":")
        if np.isfinite(step.after.parameters).all():
            ink = theme.palette.alarm if theme.has_colour else BLACK
            overlay(rows, boundary(step.after, viewport), theme, ink, "#")
    is_crowded = previews and len(data) > 100 and plane.is_shaded  # points would hide the lines
    style = PlaneStyle(small_marks=is_crowded)
    mark_points(rows, data, step.before, cells_of(plane, viewport), theme, style)
    return rows
