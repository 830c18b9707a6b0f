"""A run's curves and its predictions as SVG, and its plane and its curve for Jupyter."""

from html import escape

import numpy as np

from tui_nn.app.panels.chart import LOSS, SCORE, points_of
from tui_nn.draw import svg
from tui_nn.draw.canvas import shorten
from tui_nn.draw.scales import Timeline, loss_scale, score_scale
from tui_nn.draw.svg import END, MIDDLE
from tui_nn.draw.theme import WHITE
from tui_nn.draw.viewport import ticks
from tui_nn.evaluation.scores import Scores
from tui_nn.features.exports.plane_picture import plane_svg
from tui_nn.features.report.plots import value_range
from tui_nn.runs.run import Run
from tui_nn.text import plain
from tui_nn.training.model import Model

MOST_POINTS = 2000
LEFT, TOP, WIDTH, HEIGHT = 50, 30, 300, 220
SIZE = LEFT + WIDTH + 30, TOP + HEIGHT + 30
TRAIN, TEST, GRID = 0x333333, 0xD700AF, 0xDDDDDD


def run_html(run: Run, caption: str) -> str:
    plane, remark = sampled_plane_svg(run.model)
    caption = f"{caption}\n{remark}".strip()
    plane = plane.replace("<svg ", '<svg style="width:560px;height:auto" ', 1)
    text = "\n".join(escape(plain(line)) for line in caption.split("\n"))
    return (
        f'<pre>{text}</pre><div style="display:flex;flex-wrap:wrap">{plane}{curve_svg(run)}</div>'
    )


def sampled_plane_svg(model: Model) -> tuple[str, str]:
    """Return the plane at a size that suits a page, and a sentence if points were left out."""
    chosen = np.random.default_rng(0).permutation(len(model.data))[:MOST_POINTS]
    remark = f"{MOST_POINTS:,} of the points are drawn." * (len(model.data) > MOST_POINTS)
    return plane_svg(model, chosen), remark


def curve_svg(run: Run, of_scores: bool = False) -> str:
    """Draw the loss by epoch, or else the accuracy or R²."""
    timeline, quantity = Timeline(max(run.epoch, 1)), SCORE if of_scores else LOSS
    rows = run.history.at(timeline.spread(WIDTH), run.epoch)
    curves = {
        ("train", TRAIN): points_of(rows, quantity.train),
        ("test", TEST): points_of(rows, quantity.test),
    }
    values = [value for points in curves.values() for _, value in points]
    title, scale = "Loss by epoch, log scale", loss_scale(values, rows=12)
    if of_scores:
        title = f"{'Accuracy' if run.data.classes else 'R²'} by epoch"
        scale = score_scale(values, rows=12, as_percent=bool(run.data.classes))

    def place(epoch: int, height: float) -> tuple[float, float]:
        down = (scale.high - height) / (scale.high - scale.low)
        return round(LEFT + WIDTH * timeline.share(epoch), 1), round(TOP + HEIGHT * down, 1)

    parts = [svg.rect(0, 0, *SIZE, WHITE), svg.text(LEFT, 16, title, TRAIN)]
    for height, label in scale.ticks.items():
        _, y = place(0, height)
        parts += [svg.rect(LEFT, y, WIDTH, 1, GRID), svg.text(LEFT - 6, y + 4, label, TRAIN, END)]
    for epoch in [0, *timeline.ticks(5)]:
        parts.append(svg.text(place(epoch, 0)[0], TOP + HEIGHT + 18, str(epoch), TRAIN, MIDDLE))
    for number, ((name, colour), points) in enumerate(curves.items()):
        if corners := [place(epoch, scale.height(value)) for epoch, value in points]:
            parts.append(svg.polyline(corners, colour, width=1))
            parts.append(svg.text(270 + 45 * number, 16, name, colour))
    return svg.document(*SIZE, 12, parts)


def scatter_svg(scores: Scores) -> str:
    """Draw predicted against true. A prediction beyond the scale goes on its edge."""
    (low, high), left, top = value_range(scores), LEFT + 20, 10
    bottom = top + HEIGHT

    def place(true: float, predicted: float) -> tuple[float, float]:
        across, up = ((value - low) / (high - low) for value in (true, predicted))
        return round(left + WIDTH * across, 1), round(bottom - HEIGHT * min(max(up, 0), 1), 1)

    parts = [
        svg.rect(0, 0, *SIZE, WHITE),
        svg.polyline([place(low, low), place(high, high)], GRID, 2),
    ]
    for value in ticks(low, high, 4):
        (x, y), label = place(value, value), f"{value + 0.0:.7g}"
        parts += [svg.rect(left, y, WIDTH, 1, GRID), svg.text(left - 6, y + 4, label, TRAIN, END)]
        parts.append(svg.text(x, bottom + 18, label, TRAIN, MIDDLE))
    for at in np.random.default_rng(0).permutation(len(scores.rows))[:MOST_POINTS]:
        spot = place(scores.true[at], scores.predicted[at])
        parts.append(svg.dot(*spot, TEST if scores.of_test else TRAIN))
    across, middle = f"true {shorten(scores.data.label, 30)}", top + HEIGHT / 2
    parts.append(svg.text(left + WIDTH / 2, bottom + 40, across, TRAIN, MIDDLE))
    parts.append(svg.text(10, middle, "predicted", TRAIN, MIDDLE + svg.turned(-90, 10, middle)))
    return svg.document(*SIZE, 12, parts)
