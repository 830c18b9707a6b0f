"""A run's plane and its learning curve as SVG, and the two side by side for Jupyter."""

from dataclasses import replace
from html import escape
from itertools import groupby

import numpy as np

from tui_nn.data import edits
from tui_nn.data.dataset import Predictor
from tui_nn.data.planes import plane_of
from tui_nn.draw import lines, shading, svg
from tui_nn.draw.canvas import shorten
from tui_nn.draw.colours import Depth
from tui_nn.draw.scales import Timeline, loss_scale
from tui_nn.draw.theme import WHITE, Scheme, Theme
from tui_nn.draw.viewport import Camera, ticks
from tui_nn.runs.run import Run
from tui_nn.text import plain

MOST_POINTS = 2000
LEFT, TOP, WIDTH, HEIGHT = 50, 30, 300, 220
TRAIN, TEST, GRID = 0x333333, 0xD700AF, 0xDDDDDD
MIDDLE, END = ' text-anchor="middle"', ' text-anchor="end"'


def plane_svg(model: Predictor) -> str:
    """Draw the prediction, a legend and the points. Test points are hollow, wrong ones ringed."""
    data, plane, theme = (
        model.data,
        plane_of(model),
        Theme(Depth.TRUE, scheme=Scheme(background=WHITE)),
    )
    palette, pixel, left, top, ink = theme.palette, 3, 80, 20, 0x333333
    view = Camera.on(model).viewport(240, 90)
    width, height = view.columns * pixel, 2 * view.rows * pixel

    def place(x: float, y: float) -> tuple[float, float]:
        across, down = (x - view.left) / view.cell_width, 2 * (view.top - y) / view.cell_height
        return round(left + across * pixel, 1), round(top + down * pixel + 4, 1)

    parts = [svg.rect(0, 0, width + 300, height + 80, WHITE)]
    shades = shading.shade(*shading.verdicts(model, view.grid()), palette.levels)
    if not plane.is_shaded:
        shades[:] = 0
    for row, line in enumerate(shades.reshape(2 * view.rows, -1).tolist()):
        x = left
        for shade, pixels in groupby(line):
            length = pixel * len(list(pixels))
            parts.append(svg.rect(x, top + row * pixel, length, pixel, palette.shades[shade]))
            x += length

    if not plane.is_shaded:
        xy = lines.across(view)
        heights = model.predict(plane.lift(xy)).clip(
            view.top - view.rows * view.cell_height, view.top
        )
        corners = [place(x, y) for x, y in zip(xy[:, 0], heights, strict=True)]
        parts.append(svg.polyline([(x, y - 4) for x, y in corners], palette.curves[1]))
        classes, wrong, names = np.zeros(len(data), np.int64), np.zeros(len(data), bool), []
    elif data.is_regression:
        classes = (shading.centred(data, data.labels) > 0).astype(np.int64)
        wrong, names = np.zeros(len(data), dtype=bool), ["low", "high"]
    else:
        classes, names = data.class_indices, list(data.classes)
        wrong = model.predict(data.rows) != data.labels
    for i in np.flatnonzero(view.flat_cells_of(plane.spots) >= 0).tolist():
        across, down = place(*plane.spots[i])
        if wrong[i]:
            parts.append(svg.ring(across, down - 4, palette.alarm))
        mark = theme.mark(classes[i], data.test[i])
        parts.append(svg.text(across, down, mark, palette.marks[classes[i]], MIDDLE))

    for tick in ticks(view.left, view.left + view.columns * view.cell_width, 8):
        parts.append(svg.text(place(tick, 0)[0], top + height + 18, f"{tick:.10g}", ink, MIDDLE))
    for tick in ticks(view.top - view.rows * view.cell_height, view.top, 8):
        parts.append(svg.text(left - 6, place(0, tick)[1], f"{tick:.10g}", ink, END))
    parts.append(svg.text(left + width / 2, top + height + 42, plane.names[0], ink, MIDDLE))
    turned = f'{MIDDLE} transform="rotate(-90 16 {top + height / 2:g})"'
    parts.append(svg.text(16, top + height / 2, plane.names[1], ink, turned))
    for index, name in enumerate(names):
        x, y = left + width + 16, top + 24 * index
        parts.append(svg.rect(x, y, 20, 20, palette.strongest(index)))
        parts.append(svg.text(x + 10, y + 14, theme.mark(index), palette.marks[index], MIDDLE))
        parts.append(svg.text(x + 28, y + 14, shorten(name, 22), ink))
    return svg.document(width + 300, height + 80, 12, parts)


def run_html(run: Run, caption: str) -> str:
    model, count = run.model, len(run.data)
    if count > MOST_POINTS:
        left_out = np.random.default_rng(0).permutation(count)[MOST_POINTS:]
        model = replace(model, data=edits.remove(model.data, left_out))
        caption += f"\n{MOST_POINTS:,} of the points are drawn."
    plane = plane_svg(model).replace("<svg ", '<svg style="width:560px;height:auto" ', 1)
    text = "\n".join(escape(plain(line)) for line in caption.split("\n"))
    return (
        f'<pre>{text}</pre><div style="display:flex;flex-wrap:wrap">{plane}{curve_svg(run)}</div>'
    )


def curve_svg(run: Run) -> str:
    timeline = Timeline(max(run.epoch, 1))
    rows = run.history.at(timeline.spread(WIDTH), run.epoch)
    curves = {
        ("train", TRAIN): [(row.epoch, row.loss) for row in rows],
        ("test", TEST): [(row.epoch, row.test_loss) for row in rows if row.test_loss is not None],
    }
    scale = loss_scale([loss for points in curves.values() for _, loss in points], rows=12)

    def place(epoch: int, height: float) -> tuple[float, float]:
        down = (scale.high - height) / (scale.high - scale.low)
        return round(LEFT + WIDTH * timeline.share(epoch), 1), round(TOP + HEIGHT * down, 1)

    size = LEFT + WIDTH + 30, TOP + HEIGHT + 30
    parts = [svg.rect(0, 0, *size, WHITE), svg.text(LEFT, 16, "Loss by epoch, log scale", TRAIN)]
    for height, label in scale.ticks.items():
        _, y = place(0, height)
        parts += [svg.rect(LEFT, y, WIDTH, 1, GRID), svg.text(LEFT - 6, y + 4, label, TRAIN, END)]
    for epoch in [0, *timeline.ticks(5)]:
        parts.append(svg.text(place(epoch, 0)[0], TOP + HEIGHT + 18, str(epoch), TRAIN, MIDDLE))
    for number, ((name, colour), points) in enumerate(curves.items()):
        if corners := [place(epoch, scale.height(loss)) for epoch, loss in points]:
            parts.append(svg.polyline(corners, colour, width=1))
            parts.append(svg.text(270 + 45 * number, 16, name, colour))
    return svg.document(*size, 12, parts)
