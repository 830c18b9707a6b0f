"""The health page: each layer's gradient, spread and stuck units, and its histograms."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from tui_nn.app.panels.lists import (
    window,
)
from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Floats, finite
from tui_nn.draw.canvas import Canvas, Pen, Span, shorten, width_of
from tui_nn.draw.charts import draw_bars, round_top
from tui_nn.draw.theme import Theme
from tui_nn.runs import health
from tui_nn.runs.health import (
    SAMPLE,
    LayerHealth,
    brief,
    gradient_ratio,
    layer_health,
    sample_of,
    symptom,
)
from tui_nn.runs.neurons import Unit, layer_name, layer_values
from tui_nn.training.model import Model
from tui_nn.views.network.pages import LayersPage, Page

FEWEST_ROWS = 6  # for one layer
NARROWEST_NAME, WIDEST_NAME = 9, 26
NUMBER_WIDTH, SHARE_WIDTH = 6, 5
KEY_ROWS = 4


class Histogram(NamedTuple):
    """Counts in an odd number of equal bins, with zero in the middle one."""

    counts: Floats
    reach: float  # the bins run from minus this to this

    @classmethod
    def of(cls, numbers: Floats, bins: int) -> "Histogram":
        numbers = finite(numbers).clip(-1e99, 1e99)
        reach = round_top(float(np.abs(numbers).max()) or 1)
        return cls(np.histogram(numbers, bins, (-reach, reach))[0].astype(float), reach)


def draw_histograms(scene: Scene, canvas: Canvas, chosen_column: int) -> None:
    """Show the chosen layer, and as many around it as fit."""
    model, width = scene.model, canvas.width // 2 - 1
    count = len(model.network.sizes) - 1
    layers = window(count, max(chosen_column - 1, 0), canvas.height // FEWEST_ROWS)
    if not layers:
        return
    bins = width - 1 + width % 2
    found = scene.pictures.latest(
        ("histograms", model.network, bins),
        model,
        lambda: _histograms(model, bins),
        is_heavy(model, 2 * min(len(model.data), SAMPLE), with_data=False),
    )
    if found is None:
        return
    rows = canvas.height // len(layers)
    height = rows - 1 if rows > FEWEST_ROWS else rows  # with a gap, if there is room for one
    for place, layer in enumerate(layers):
        for side, noun in enumerate(("values", "weights")):
            room = canvas.part(side * (width + 2), place * rows, bins, height)
            room = draw_heading(room, f"{layer_name(model, layer + 1)} {noun}", scene.theme)
            _draw_histogram(room, found[layer][side], scene.theme)


def _histograms(model: Model, bins: int) -> list[tuple[Histogram, Histogram]]:
    """For each layer, count its units' values at the training points, and its weights."""
    parts = zip(*layer_values(model, sample_of(model.data).rows), strict=True)
    values = [np.hstack(pieces) for pieces in parts][1:]
    return [
        (Histogram.of(own_values, bins), Histogram.of(layer[:, :-1], bins))
        for own_values, layer in zip(values, model.network.layers(model.parameters), strict=True)
    ]


def _draw_histogram(canvas: Canvas, histogram: Histogram, theme: Theme) -> None:
    """Negative bins are blue and positive ones amber."""
    plot, middle, bottom = (
        canvas.part(height=canvas.height - 1),
        canvas.width // 2,
        canvas.height - 1,
    )
    shares = histogram.counts / histogram.counts.max()
    for start, pen in (
        (0, theme.class_pen(0)),
        (middle, theme.muted),
        (middle + 1, theme.class_pen(1)),
    ):
        draw_bars(plot.part(start), shares[start:], [pen])
    canvas.text(0, bottom, f"{-histogram.reach:g}", theme.muted)
    canvas.text(middle, bottom, "0", theme.muted)
    canvas.text_before(canvas.width, bottom, f"{histogram.reach:g}", theme.muted)


class LogScale(NamedTuple):
    """The ends of a bar, as powers of ten. They are fixed, so that bars compare between runs."""

    low: int
    high: int

    def length(self, value: float, width: int) -> int:
        """Count the cells of a bar. Only zero has none."""
        if value <= 0:
            return 0
        share = (math.log10(value) - self.low) / (self.high - self.low)
        return max(1, round(min(share, 1) * width))


GRADIENTS, SPREADS = LogScale(-7, 3), LogScale(-5, 3)


class HealthPage(Page):
    """Shows whether values get forward through the layers, and gradients back."""

    name, arrows_word, enter_word = "health", "layer", "its units"

    def steer(self, dx: int, dy: int) -> None:
        self._choose(self.selection.unit.column + dx + dy)

    def _choose(self, column: int) -> None:
        self.selection.choose(Unit(max(column, 1), 0))

    def activate(self) -> str:
        return LayersPage.name

    def status(self, scene: Scene) -> list[Span]:
        return health_status(_layers(scene), scene.theme)

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, layers = scene.theme, _layers(scene)
        if not layers:
            words = "There are no training points." if scene.snapshot.is_empty else "Measuring…"
            canvas.text(1, 1, words, theme.muted)
            return
        if canvas.height >= len(layers) + 4 + KEY_ROWS:
            canvas = canvas.part(0, 1)
        stuck = "dead", "units that are zero at every point"
        if scene.model.activation.is_bounded:
            stuck = "saturated", "units nearly always at a bound"
        names = [layer_name(scene.model, index + 1) for index in range(len(layers))]
        column = self.selection.unit.column
        canvas = draw_layers(
            canvas, theme, names, layers, stuck[0], column - 1, lambda at: self._choose(at + 1)
        )
        is_sampled = len(scene.data.training_rows) > health.SAMPLE
        sample = f"on {health.SAMPLE:,} of the training points" if is_sampled else ""
        draw_histograms(scene, canvas.part(0, draw_key(canvas, theme, stuck, sample) + 1), column)


def _layers(scene: Scene) -> list[LayerHealth]:
    model = scene.model
    if scene.snapshot.is_empty:
        return []
    heavy = is_heavy(model, 4 * min(len(model.data), health.SAMPLE), with_data=False)
    make = partial(layer_health, model)
    return scene.pictures.latest(("health", model.network), model, make, heavy) or []


def health_status(layers: list[LayerHealth], theme: Theme) -> list[Span]:
    if not layers:
        return []
    if words := symptom(layers):
        return [(words, theme.bad)]
    if any(math.isnan(layer.gradient) for layer in layers):
        return [("No layer looks unwell, but not every gradient is measured.", theme.muted)]
    ratio = gradient_ratio(layers)
    if len(layers) == 1 or ratio is None:
        return [("No layer looks unwell.", theme.muted)]
    words = f"the first gets {brief(ratio)} times the last one's gradient."
    return [("Healthy layers: ", theme.good), (words, theme.muted)]


def draw_layers(
    canvas: Canvas,
    theme: Theme,
    names: list[str],
    layers: list[LayerHealth],
    stuck_heading: str,
    chosen: int,
    choose: Callable[[int], object],
) -> Canvas:
    """Draw a row for each layer that fits around the chosen one. Return the room beneath."""
    shown = window(len(layers), chosen, canvas.height - 2)
    pitch = 2 if 2 * len(layers) + 2 + KEY_ROWS <= canvas.height else 1
    rows = {1 + pitch * place: index for place, index in enumerate(shown)}
    table = canvas.part(height=max(rows, default=0) + 2)
    width = min(max(NARROWEST_NAME, *(width_of(name) + 1 for name in names)), WIDEST_NAME)
    for y, index in rows.items():
        pen = theme.selected if index == chosen else theme.text
        table.text(0, y, shorten(names[index], width - 1), pen)
        table.part(0, y, height=1).on_click(partial(choose, index))
    _draw_columns(table.part(width), theme, layers, rows, stuck_heading)
    return canvas.part(0, table.height + 1)


def _draw_columns(
    canvas: Canvas, theme: Theme, layers: list[LayerHealth], rows: dict[int, int], heading: str
) -> None:
    """`rows` says which layer goes on each row, and `heading` is that of the stuck units."""
    bars = canvas.width - SHARE_WIDTH - 2 * NUMBER_WIDTH - 2
    left = canvas.part(width=NUMBER_WIDTH + bars * 5 // 9)
    right = canvas.part(left.width + 1, 0, NUMBER_WIDTH + bars - bars * 5 // 9)
    _draw_scale(left, "gradient", GRADIENTS, theme)
    _draw_scale(right, "spread", SPREADS, theme)
    canvas.text_before(canvas.width, 0, heading, theme.strong)
    for y, index in rows.items():
        layer = layers[index]
        is_faint = layer.gradient < health.VANISHING * layers[-1].gradient
        pen = theme.bad if is_faint or layer.gradient > health.HUGE_GRADIENT else theme.accent
        _draw_bar(left.part(0, y), layer.gradient, GRADIENTS, pen, theme)
        is_sound = health.TINY_SPREAD <= layer.spread <= health.HUGE_SPREAD
        pen = theme.class_pen(0) if is_sound else theme.bad
        _draw_bar(right.part(0, y), layer.spread, SPREADS, pen, theme)
        if index < len(layers) - 1 or layer.dead:
            stuck = layer.dead + layer.saturated
            pen = theme.text if stuck else theme.muted
            if stuck >= health.MOST:
                pen = theme.bad
            canvas.text_before(canvas.width, y, f"{stuck:.0%}", pen)


def _draw_scale(canvas: Canvas, title: str, scale: LogScale, theme: Theme) -> None:
    canvas.text(NUMBER_WIDTH - 5, 0, title, theme.strong)
    canvas.text(NUMBER_WIDTH, canvas.height - 1, f"1e{scale.low}", theme.muted)
    canvas.text_before(canvas.width, canvas.height - 1, f"1e{scale.high}", theme.muted)


def _draw_bar(canvas: Canvas, value: float, scale: LogScale, pen: Pen, theme: Theme) -> None:
    width = canvas.width - NUMBER_WIDTH
    if math.isnan(value):
        canvas.text(NUMBER_WIDTH, 0, "not measured", theme.muted)
        return
    length = scale.length(value, width)
    canvas.text_before(NUMBER_WIDTH - 1, 0, brief(value), pen if pen is theme.bad else theme.text)
    canvas.text(NUMBER_WIDTH, 0, "·" * width, theme.faint)
    canvas.text(NUMBER_WIDTH, 0, ("#" if theme.ascii_only else "▆") * length, pen)


def draw_key(canvas: Canvas, theme: Theme, stuck: tuple[str, str], measured: str) -> int:
    """Explain the columns, as far as there is room. Return the rows that it takes."""
    lines = [
        ("gradient", "how hard its weights are pulled"),
        ("spread", "how much values vary between points"),
        stuck,
        ("bars", "are on a log scale"),
    ]
    if measured:
        lines.append(("measured", measured))
    for y, (term, meaning) in enumerate(lines):
        canvas.spans(0, y, [(f"{term:<10}", theme.text), (meaning, theme.muted)])
    return len(lines)
