"""The network as a diagram: its layers side by side, with a live picture of each unit."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Floats, Ints
from tui_nn.draw import lines, shading
from tui_nn.draw.canvas import Canvas, Pen, Rows, shorten
from tui_nn.draw.colours import blend
from tui_nn.draw.plane import overlay
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import MARGIN, Camera, Viewport
from tui_nn.runs.neurons import Unit, class_of, dropped_units, layer_name, unit_name, unit_values
from tui_nn.training.model import Model
from tui_nn.views.network.edges import (
    draw_edges,
    draw_grid,
    has_grid,
    has_half_rows,
    shares_of,
    weight_stroke,
)
from tui_nn.views.network.layout import Block, weightiest_first

FEW_CELLS = 120  # Pictures that cover no more than this follow every frame of training.
MANY_CELLS = 650  # Pictures that cover this many are renewed as often as a chart.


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


def draw_diagram(
    scene: Scene,
    canvas: Canvas,
    blocks: list[Block],
    chosen: Unit | None = None,
    dead: Collection[Unit] = (),
) -> None:
    theme, lagging = scene.theme, _model_to_show(scene, blocks)
    pictures = scene.pictures.latest(
        ("thumbnails", lagging.network),
        (lagging, scene.camera, blocks, theme),
        lambda: _pictures(scene, lagging, blocks),
        is_heavy(lagging, 2 * blocks[-1].picture[0] * blocks[-1].picture[1], with_data=False),
    )
    background = scene.pictures.get(
        "edges",
        (lagging, blocks, chosen, theme, canvas.size),
        lambda: _edges_and_frames(lagging, blocks, chosen, theme, canvas),
    )
    canvas.paste(background)
    dropped = dropped_now(scene)
    for block in blocks:
        weights = _weights_with(chosen, block, scene.model)
        for row in block.units:
            unit, box = Unit(block.column, row), canvas.part(*block.box(row))
            box.paste((pictures or {}).get(unit, []))
            if unit in dropped:
                _draw_dropped(box, theme)
            if box.width and not theme.has_colour:  # a pale picture would have no edge
                for edge in (0, box.width - 1):
                    box.paste([[("│", theme.faint)]] * box.height, edge)
            name = canvas.part(*block.name_box(row))
            if name.width:
                _draw_name(scene, name, unit, unit == chosen, unit in dead, weights)
            elif unit == chosen:
                box.text(0, 0, "off" if unit in dropped else str(row + 1), theme.selected)
            elif unit in dead and unit not in dropped:
                box.text(0, 0, "✗", theme.bad)


def order_now(scene: Scene) -> tuple[int, ...]:
    """While training, a table's inputs change places seldom enough to be read."""
    model, place = scene.model, ("order", scene.model.network, scene.data)
    return scene.pictures.get(
        place, model, partial(weightiest_first, model), 3 * scene.refresh_period
    )


def dropped_now(scene: Scene) -> set[Unit]:
    """While training, the masks change far faster than an eye can follow, so a few are shown."""
    position, period = scene.snapshot.position, 2 * scene.refresh_period
    place = "dropped", scene.snapshot.identity, scene.model.settings
    return scene.pictures.get(
        place, position, partial(dropped_units, scene.model, position), period
    )


def _edges_and_frames(
    model: Model, blocks: list[Block], chosen: Unit | None, theme: Theme, room: Canvas
) -> Rows:
    canvas, layers = Canvas(*room.size, theme.text), model.shown_weights
    for left, right in pairwise(blocks):
        start, weights = left.left + left.width, layers[left.column]
        gap = canvas.part(start, 0, right.left - start)
        if has_grid(left, right):
            draw_grid(gap, left.column, weights, chosen, theme)
        else:
            draw_edges(gap, left, right, weights, chosen, theme, model.data.inputs.is_wide)
    for block in blocks:
        column = canvas.part(block.left, block.top - 1, block.width, block.bottom - block.top + 2)
        if block.is_grid:
            _draw_frame(column, theme)
        _draw_out_of_sight(column, block, theme)
    _draw_headings(canvas, blocks, model, theme)
    return canvas.rows


def _draw_name(
    scene: Scene, canvas: Canvas, unit: Unit, is_chosen: bool, is_dead: bool, weights: Floats | None
) -> None:
    """After the name comes its state, or else its weight with the chosen neuron."""
    theme, model = scene.theme, scene.model
    name, last = unit_name(model, unit), len(model.network.sizes) - 1
    if 0 < unit.column < last and canvas.width < 8 and ("." in name or len(name) >= canvas.width):
        name = str(unit.row + 1)  # The heading tells the layer.
    end = 0
    if class_name := class_of(model, unit):
        name, end = class_name, canvas.text(0, 0, *theme.swatch(unit.row)) + 1
    pen = theme.selected if is_chosen else theme.muted
    end = canvas.text(end, 0, shorten(name, canvas.width - end), pen)
    room = canvas.width - end
    if is_dead:
        canvas.text(end, 0, " dead" if room > 4 else "✗", theme.bad)
    elif unit.column == 0 and model.data.inputs.is_wide:
        return  # its edge shows the weight
    elif weights is not None and room > len(number := f"{weights[unit.row]:+.2f}"):
        canvas.text_before(canvas.width, 0, number, theme.class_pen(int(weights[unit.row] > 0)))
    elif weights is not None and room > 1:
        share = shares_of(weights)[unit.row]
        canvas.text(end, 0, *weight_stroke(share, round(abs(share) * room), theme))


def _weights_with(chosen: Unit | None, block: Block, model: Model) -> Floats | None:
    """Return the weights between this layer and the chosen neuron, if the two are joined."""
    layers = model.shown_weights
    if chosen and block.column == chosen.column - 1:
        return layers[block.column][chosen.row, :]
    if chosen and block.column == chosen.column + 1:
        return layers[chosen.column][:, chosen.row]
    return None


def _draw_dropped(canvas: Canvas, theme: Theme) -> None:
    canvas.fill(theme.banner)
    word = "dropped" if canvas.width >= len("dropped") else "off"
    canvas.text((canvas.width - len(word)) // 2, (canvas.height - 1) // 2, word, theme.banner)


def _model_to_show(scene: Scene, blocks: list[Block]) -> Model:
    """While training, many pictures are renewed less often than a few, to spare the link."""
    model = scene.model
    cells = sum(len(block.shown) * block.picture[0] * block.picture[1] for block in blocks)
    period = 0 if cells <= FEW_CELLS else scene.refresh_period * min(cells / MANY_CELLS, 2.5)
    place = "model shown", scene.snapshot.identity, model.network, model.data, model.settings
    return scene.pictures.get(place, model, lambda: model, period)


def _pictures(scene: Scene, model: Model, blocks: list[Block]) -> dict[Unit, Rows]:
    """Pictures that touch are parted by half a row or, failing that, by a rule or by stripes."""
    theme, (width, height), pictures = scene.theme, blocks[-1].picture, {}
    is_curve = model.plane.height_is_label
    has_halves = has_half_rows(theme) and not is_curve
    stripe = blend(theme.palette.shades[0], theme.palette.faint_line, 0.2)
    for is_cut in (False, True):
        group = [b for b in blocks if (b.is_tight and has_halves) == is_cut and not b.order]
        units = [Unit(block.column, row) for block in group for row in block.units]
        viewport = scene.camera.viewport(width, height)
        if is_cut:
            tall = scene.camera.viewport(2 * width, 2 * height - 1)
            cell = {"cell_width": 2 * tall.cell_width, "cell_height": 2 * tall.cell_height}
            viewport = replace(tall, columns=width, rows=height, **cell)
        for unit, rows in thumbnails(model, viewport, units, theme).items() if units else ():
            is_tight = blocks[unit.column - blocks[0].column].is_tight
            if is_cut:
                rows[-1] = [("▀", Pen(pen.ink, theme.text.paper)) for _, pen in rows[-1]]
            elif is_tight and not is_curve:
                rows[-1] = [("_", pen._replace(ink=theme.palette.line)) for _, pen in rows[-1]]
            elif is_tight and unit.row % 2:
                rows = [[(glyph, pen._replace(paper=stripe)) for glyph, pen in row] for row in rows]
            pictures[unit] = rows
    return pictures


def _draw_frame(canvas: Canvas, theme: Theme) -> None:
    rule = "─" * (canvas.width - 2)
    canvas.text(0, 0, f"╭{rule}╮", theme.muted)
    for edge in (0, canvas.width - 1):
        canvas.paste([[("│", theme.muted)]] * (canvas.height - 2), edge, 1)
    canvas.text(0, canvas.height - 1, f"╰{rule}╯", theme.muted)


def _draw_headings(canvas: Canvas, blocks: list[Block], model: Model, theme: Theme) -> None:
    """A tall grid's heading is in its frame. An arrow says that more layers are out of sight."""
    last = len(model.network.sizes) - 1
    ends = [block.left - 1 for block in blocks[1:]] + [canvas.width]
    for block, end in zip(blocks, ends, strict=True):
        column = block.column
        names = layer_name(model, column), {0: "in", last: "out"}.get(column, f"#{column}")
        before = "← " if block is blocks[0] and column > 0 else ""
        after = " →" if block is blocks[-1] and column < last else ""
        room = canvas.part(block.left, 0, end - block.left)
        if block.is_grid:
            room = canvas.part(block.left + 1, 0, block.width - 2)
        long, short = (f"{before}{name}{after}" for name in names)
        room.text(0, 0, long if len(long) <= room.width else short, theme.strong)


def _draw_out_of_sight(canvas: Canvas, block: Block, theme: Theme) -> None:
    counts = {"↑": block.shown.start, "↓": block.count - block.shown.stop}
    if text := " ".join(f"{arrow}{count}" for arrow, count in counts.items() if count):
        text = f"{text} more" if len(text) + 7 <= canvas.width else text
        canvas.text(block.frame_width, canvas.height - 1, text, theme.accent)
