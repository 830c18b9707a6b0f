"""The network view: four pages on the left, and the chosen neuron's numbers on the right."""

import re
from functools import partial
from typing import Any, ClassVar

import numpy as np

from tui_nn.app.context import Context, PagedView
from tui_nn.app.keymap import DIRECTIONS, command
from tui_nn.app.panels.chart import draw_sparkline
from tui_nn.app.panels.lists import (
    window,
)
from tui_nn.app.panels.parts import draw_heading, draw_plane, draw_tabs
from tui_nn.app.panels.scores import draw_scores, side_width
from tui_nn.app.scene import Scene
from tui_nn.arrays import Floats
from tui_nn.draw.canvas import Canvas, Span, shorten, width_of
from tui_nn.draw.plane import thumbnail_style
from tui_nn.errors import UserError
from tui_nn.nn.features import FEATURES
from tui_nn.plugins.formulas import in_numbers
from tui_nn.runs.neurons import Unit, class_of, find_unit, outgoing, unit_name
from tui_nn.text import fixed
from tui_nn.training.model import Model
from tui_nn.views.network.edges import has_half_rows, shares_of, weight_stroke
from tui_nn.views.network.health import HealthPage
from tui_nn.views.network.hidden_space import HiddenSpacePage
from tui_nn.views.network.pages import (
    LayersPage,
    NeuronPage,
    Page,
    Selection,
    dead_and_gradient,
    page_box,
)

CHART_ROWS = 8  # the least in which the chart is worth its room


def _shortened(name: str, width: int) -> str:
    """Keep the end that tells an input from the rest of its column: a bin's number, or a word."""
    name = name.replace(" bin ", " #")
    ending = re.search(r"( #\d+|=.{1,5})(?=[^=]*$)", name)
    if ending is None or width_of(name) <= width:
        return shorten(name, width)
    return shorten(name[: ending.start()], max(width - width_of(ending[0]), 2)) + ending[0]


def _kind_of(model: Model, unit: Unit) -> str:
    if name := class_of(model, unit):
        return f"Output for {name}"
    return "Neuron" if unit.column else "Input"


class NetworkView(PagedView):
    """Shows what each neuron computes, and lets its weights be changed."""

    name = "network"
    heading = "Network view"
    page_kinds: ClassVar[tuple[type[Page], ...]] = (
        LayersPage,
        NeuronPage,
        HealthPage,
        HiddenSpacePage,
    )
    pages = tuple(page.name for page in page_kinds)

    def __init__(self, context: Context, page: str | None = None) -> None:
        super().__init__(context, page)
        self.selection = Selection(context)
        self._pages = {kind.name: kind(context, self.selection) for kind in self.page_kinds}
        self.turn_to(self.page)

    @property
    def current_page(self) -> Page:
        return self._pages[self.page]

    def arrange(self, wishes: Any) -> None:
        if wishes.neuron is not None:
            self.selection.choose(find_unit(self.context.snapshot.model, wishes.neuron))

    def turn_to(self, page: str) -> None:
        self.page = page
        self.current_page.enter()

    @command(
        " ".join(DIRECTIONS), "Choose a neuron, a weight or an axis",
        label="arrows", hint=lambda self: self.current_page.arrows_word, rank=1,
    )  # fmt: skip
    def steer(self, key: str) -> None:
        self.current_page.steer(*DIRECTIONS[key])

    @command(
        "enter", "Open the neuron, type a weight, or next layer",
        hint=lambda self: self.current_page.enter_word, rank=2,
    )  # fmt: skip
    def activate(self) -> None:
        if page := self.current_page.activate():
            self.turn_to(page)

    @command("x", "Zero the neuron's outgoing weights", control="edit", hint="zero", rank=8)
    def silence(self) -> None:
        model, unit = self.context.snapshot.model, self.selection.unit
        if unit.column == len(model.network.sizes) - 1:
            raise UserError("An output has no outgoing weights; choose a neuron further left.")
        indices = outgoing(model, unit)
        done = f"Nothing listens to {unit_name(model, unit)} now."
        self.context.board.set_weights(indices, np.zeros(len(indices)), done)
        if self.context.run.status == "training":  # which would bring the weights straight back
            self.context.run.pause()

    def _open_weight(self, source: int) -> None:
        self.selection.choose_source(source)
        self.turn_to(NeuronPage.name)

    def status(self, scene: Scene) -> list[Span]:
        return self.current_page.status(scene)

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        side, page = side_width(canvas.width), canvas.part(*page_box(canvas.size))
        draw_tabs(canvas.part(1, 0, page.width), self.pages, self.page, scene.theme, self.turn_to)
        self.current_page.draw(page, scene)
        self._draw_side(scene, canvas.part(canvas.width - side - 1, 0, side))

    def _draw_side(self, scene: Scene, canvas: Canvas) -> None:
        theme, model, unit = scene.theme, scene.model, self.selection.unit
        dead, gradient = dead_and_gradient(scene)
        remark = []
        if model.activation.can_die and model.settings.hidden:
            count = f"{len(dead)}/{sum(model.settings.hidden)} dead"
            remark = [(count, theme.bad if dead else theme.muted)]
        rows, space = min(canvas.width // 3, canvas.height // 3), 1 if canvas.height > 16 else 0
        canvas = draw_heading(canvas, "Prediction", theme, remark)
        self.draw_prediction(scene, canvas.part(height=rows))
        canvas = canvas.part(0, rows)
        canvas = canvas.part(0, draw_scores(scene, canvas) + space)
        rows = canvas.height // 2 - 1
        if rows >= CHART_ROWS:
            draw_sparkline(scene, canvas.part(height=rows), self.context.rewind_to)
            canvas = canvas.part(0, rows + 1)
        if space:  # beside a lesson's card, the weights need this row
            canvas = draw_heading(canvas, shorten(_kind_of(model, unit), canvas.width - 2), theme)
        canvas = canvas.part(0, canvas.paragraph(0, theme.spell(self._formula(scene)), theme.text))
        if unit.column > 0:
            self._draw_weights(scene, canvas, gradient)

    def draw_prediction(self, scene: Scene, canvas: Canvas) -> None:
        style = thumbnail_style(scene.data, canvas.width * canvas.height)
        draw_plane(scene, canvas, scene.model, style)

    def _formula(self, scene: Scene) -> str:
        model, unit = scene.model, self.selection.unit
        name, network = unit_name(model, unit), model.network
        if unit.column == 0:
            formula = f"input {name}"
            if model.data.inputs.takes_features:
                formula += f" = {FEATURES[name].formula}"
            return f"{formula}, standardized" if model.settings.standardize else formula
        if unit.column < len(network.sizes) - 1:
            return f"{name} = {network.activation}(Σ w·in + bias)"
        if model.loss.output_formula == "z":
            return f"{name} = Σ w·in + bias"
        return (
            f"{name} = Σ w·in + bias, and o = {in_numbers(model.loss.output_formula, {'z': name})}"
        )

    def _draw_weights(self, scene: Scene, canvas: Canvas, gradient: Floats | None) -> None:
        theme, model, unit = scene.theme, scene.model, self.selection.unit
        count = model.network.sizes[unit.column - 1]
        shown = window(count + 1, self.selection.source, max(canvas.height - 1, 1))
        above, below = "↑" if shown[0] > 0 else "", "↓" if shown[-1] < count else ""
        canvas.text(0, 0, f"from {above}{below}".strip(), theme.muted)
        middle = canvas.width - 12
        is_named = unit.column == 1 and not model.data.inputs.takes_features
        canvas.text_before(middle, 0, "weight", theme.muted)
        canvas.text_before(canvas.width, 0, "gradient", theme.muted)
        shares = shares_of(model.network.layers(model.parameters)[unit.column - 1][unit.row])
        is_glance = is_named and self.page != NeuronPage.name  # so the largest weights will do
        largest = np.argsort(-np.abs(shares), kind="stable")[: len(shown)].tolist()
        for y, source in enumerate(largest if is_glance else shown, 1):
            index = model.network.index(unit.column - 1, unit.row, source)
            name = "bias" if source == count else unit_name(model, Unit(unit.column - 1, source))
            weight = model.parameters[index]
            is_chosen = self.page == NeuronPage.name and source == self.selection.source
            room = middle - max(len(fixed(weight)) + 1, 8) if is_named else 7
            canvas.text(
                0,
                y,
                _shortened(name, room),
                theme.accent if is_chosen else theme.text,
            )
            pen = theme.selected if is_chosen else theme.class_pen(int(weight > 0))
            canvas.text_before(middle, y, fixed(weight), pen)
            if has_half_rows(theme) and not is_named:  # A bar of dashes would read as a sign.
                length = round(abs(shares[source]) * (middle - 16))
                canvas.text(middle - 9 - length, y, *weight_stroke(shares[source], length, theme))
            if gradient is not None and np.isfinite(gradient[index]):
                canvas.text_before(canvas.width, y, fixed(gradient[index]), theme.text)
            canvas.part(0, y, height=1).on_click(partial(self._open_weight, source))
