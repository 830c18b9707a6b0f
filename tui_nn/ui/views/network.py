"""The network view: three pages on the left, and the chosen neuron's numbers on the right."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.draw.canvas import Canvas, Span, shorten
from tui_nn.draw.plane import thumbnail_style
from tui_nn.errors import UserError
from tui_nn.nn.features import FORMULAS
from tui_nn.text import fixed
from tui_nn.training.neurons import Unit, dead_units, outgoing, training_gradient, unit_name
from tui_nn.ui import panels
from tui_nn.ui.pictures import is_heavy
from tui_nn.ui.views import View, draw_tabs, window
from tui_nn.ui.views.hidden_space import HiddenSpacePage
from tui_nn.ui.views.layers import LayersPage
from tui_nn.ui.views.neuron import NeuronPage

if TYPE_CHECKING:
    from tui_nn.ui.workbench import Workbench

PAGES = ("layers", "neuron", "hidden space")


class NetworkView(View):
    scopes = ("network", "aside", "run", "play")

    def __init__(self, bench: Workbench, page: int = 0) -> None:
        super().__init__(bench)
        self._pages = (LayersPage(self), NeuronPage(self), HiddenSpacePage(self))
        self._page = page
        self._unit, self._source = Unit(1, 0), 0
        self.dead: set[Unit] = set()

    @property
    def page(self) -> LayersPage | NeuronPage | HiddenSpacePage:
        return self._pages[self._page]

    @property
    def unit(self) -> Unit:
        """Kept within the network, which can change under this view."""
        sizes = self.bench.run.model.network.sizes
        column = max(0, min(self._unit.column, len(sizes) - 1))
        return Unit(column, max(0, min(self._unit.row, sizes[column] - 1)))

    @property
    def source(self) -> int:
        """Which of the unit's weights is chosen; the one after the last is its bias."""
        return max(0, min(self._source, self.bench.run.model.network.sizes[self.unit.column - 1]))

    def choose(self, unit: Unit) -> None:
        self._unit = unit

    def choose_source(self, source: int) -> None:
        self._source, self._page = source, 1

    @property
    def is_on_first_page(self) -> bool:
        return self._page == 0

    def turn(self, direction: int) -> None:
        self.turn_to(self._page + direction)

    def turn_to(self, page: int) -> None:
        self._page = page % len(PAGES)

    def silence(self) -> None:
        model, unit = self.bench.run.model, self.unit
        if unit.column == len(model.network.sizes) - 1:
            raise UserError("An output has no outgoing weights; choose a neuron further left.")
        indices = outgoing(model, unit)
        self.bench.board.set_weights(indices, np.zeros(len(indices)))
        self.bench.say(f"Nothing listens to {unit_name(model, unit)} now; u undoes that.")

    def status(self) -> list[Span]:
        return self.page.status()

    def draw(self, canvas: Canvas) -> Canvas:
        bench, look, model = self.bench, self.bench.look, self.bench.run.model
        insight = bench.pictures.latest(
            ("gradient", model.network),
            model,
            lambda: (dead_units(model), training_gradient(model)),
            is_heavy(model, 3 * len(model.data)),
        )
        self.dead, gradient = insight or (set(), None)
        side = panels.side_width(canvas)
        main = canvas.part(1, 0, canvas.width - side - 3)
        draw_tabs(main, PAGES, self._page, look, self.turn_to)
        if model.network.activation == "relu" and model.settings.hidden:
            count = f"{len(self.dead)}/{sum(model.settings.hidden)} dead"
            main.text_before(main.width, 0, count, look.bad if self.dead else look.muted)
        self.page.draw(main.part(0, 1))
        self._draw_side(canvas.part(canvas.width - side - 1, 0, side), gradient)
        return main

    def _draw_side(self, canvas: Canvas, gradient: Floats | None) -> None:
        bench, model = self.bench, self.bench.run.model
        rows = min(canvas.width // 3, canvas.height * 2 // 5)
        panels.plane(
            bench, canvas.part(height=rows), model, thumbnail_style(model, canvas.width * rows)
        )
        canvas = canvas.part(0, rows)
        canvas = canvas.part(
            0, panels.metrics(bench, canvas, spark_height=0) + (canvas.height > 12)
        )
        if canvas.height >= 18:
            rows = canvas.height // 2 - 1
            panels.chart(bench, canvas.part(height=rows))
            canvas = canvas.part(0, rows + 1)
        canvas = canvas.part(
            0, canvas.paragraph(0, bench.look.spell(self._formula()), bench.look.strong)
        )
        if self.unit.column > 0:
            self._draw_weights(canvas, gradient)

    def _formula(self) -> str:
        model, unit = self.bench.run.model, self.unit
        name, network = unit_name(model, unit), model.network
        if unit.column == 0:
            return (
                f"input {name} = {FORMULAS[name]}" + ", standardised" * model.settings.standardize
            )
        if unit.column < len(network.sizes) - 1:
            return f"{name} = {network.activation}(Σ w·in + bias)"
        return f"{name} = Σ w·in + bias" + ", and o = tanh(out)" * (network.loss == "tanh-squared")

    def _draw_weights(self, canvas: Canvas, gradient: Floats | None) -> None:
        look, model, unit = self.bench.look, self.bench.run.model, self.unit
        count = model.network.sizes[unit.column - 1]
        shown = window(count + 1, self.source, max(canvas.height - 1, 1))
        canvas.text(
            0, 0, "from" if len(shown) > count else f"{shown[0] + 1}-{shown[-1] + 1}", look.muted
        )
        canvas.text_before(16, 0, "weight", look.muted)
        canvas.text_before(27, 0, "gradient", look.muted)
        for y, source in enumerate(shown, 1):
            index = model.network.index(unit.column - 1, unit.row, source)
            name = "bias" if source == count else unit_name(model, Unit(unit.column - 1, source))
            weight = model.parameters[index]
            is_chosen = self._page == 1 and source == self.source
            canvas.text(0, y, shorten(name, 7), look.accent if is_chosen else look.text)
            canvas.text_before(
                16,
                y,
                fixed(weight),
                look.selected if is_chosen else look.class_pen(int(weight > 0)),
            )
            if gradient is not None and np.isfinite(gradient[index]):
                canvas.text_before(27, y, fixed(gradient[index]), look.text)
            canvas.part(0, y, height=1).on_click(partial(self.choose_source, source))
