"""Histograms of each layer's values and weights, for the room that the health table leaves."""

from typing import NamedTuple

import numpy as np

from tui_nn.app.panels.lists import (
    window,
)
from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Floats, finite
from tui_nn.draw.bars import draw_bars, round_top
from tui_nn.draw.canvas import Canvas
from tui_nn.draw.theme import Theme
from tui_nn.runs.health import SAMPLE, sample_of
from tui_nn.runs.neurons import layer_name, layer_values
from tui_nn.training.model import Model

FEWEST_ROWS = 6  # for one layer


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
