"""Pictures of what single units compute."""

from collections.abc import Sequence

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.draw import lines, shading
from tui_nn.draw.canvas import Rows
from tui_nn.draw.plane import overlay
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import MARGIN, Camera, Viewport
from tui_nn.runs.neurons import Unit, unit_values
from tui_nn.training.model import Model


def unit_shades(
    model: Model, viewport: Viewport, units: Sequence[Unit], theme: Theme
) -> list[Ints]:
    """Blue is negative and amber positive. An output is shaded as the class it speaks for."""
    rows = model.plane.lift(viewport.grid())
    levels = theme.palette.levels
    network = model.network
    shades = []
    for unit, values in zip(units, unit_values(model, rows, units), strict=True):
        is_output = unit.column == len(network.sizes) - 1
        if is_output and model.loss.readout.has_output_per_class:
            chances = model.probabilities(rows)[unit.row]
            shades.append(shading.shade(np.full(len(rows), unit.row), chances, levels))
        elif is_output:
            shades.append(shading.shade(*shading.verdicts(model, viewport.grid()), levels))
        else:
            if unit.column > 0 and model.activation.is_bounded:
                scale = max(map(abs, model.activation.bounds))
            else:
                scale = np.abs(values).max() or 1.0
            shades.append(shading.signed_shade(values / scale, levels))
    return shades


def thumbnails(
    model: Model, viewport: Viewport, units: Sequence[Unit], theme: Theme
) -> dict[Unit, Rows]:
    if (plane := model.plane).height_is_label:
        values = unit_values(model, plane.lift(lines.across(viewport)), units)
        return {
            unit: unit_curve(row, curve_camera(model, unit, row), viewport, theme)
            for unit, row in zip(units, values, strict=True)
        }
    return {
        unit: shading.half_blocks(shades.reshape(2 * viewport.rows, -1), theme)
        for unit, shades in zip(units, unit_shades(model, viewport, units, theme), strict=True)
    }


def curve_camera(model: Model, unit: Unit, values: Floats) -> Camera:
    """Frame a unit's values from bottom to top. Zero is always in view."""
    low, high = min(values.min(), 0.0), max(values.max(), 0.0)
    if 0 < unit.column < len(model.network.sizes) - 1 and model.activation.is_bounded:
        low, high = model.activation.bounds
    return Camera((0.0, (low + high) / 2), (1.0, MARGIN * (high - low or 1.0)), is_round=False)


def unit_curve(values: Floats, camera: Camera, size: Viewport, theme: Theme) -> Rows:
    """Draw a value for each column of dots: blue where it is negative, and amber elsewhere."""
    viewport = camera.viewport(size.columns, size.rows)
    rows = shading.half_blocks(np.zeros((2 * size.rows, size.columns), dtype=np.int64), theme)
    dots = lines.curve_dots(values, viewport)
    dots = lines.thickened(dots) if size.rows > 4 else dots
    is_negative = np.repeat(values.reshape(-1, lines.ACROSS).mean(axis=1) < 0, lines.ACROSS)
    for stretch, ink in zip((is_negative, ~is_negative), theme.palette.curves, strict=True):
        overlay(rows, dots & stretch, theme, ink, "*")
    return rows
