"""A run's learning curve as SVG, and beside its plane for Jupyter."""

from html import escape

import numpy as np

from tui_nn.draw import svg
from tui_nn.draw.scales import Timeline, loss_scale
from tui_nn.draw.svg import END, MIDDLE
from tui_nn.draw.theme import WHITE
from tui_nn.features.exports.plane_picture import plane_svg
from tui_nn.runs.run import Run
from tui_nn.text import plain

MOST_POINTS = 2000
LEFT, TOP, WIDTH, HEIGHT = 50, 30, 300, 220
TRAIN, TEST, GRID = 0x333333, 0xD700AF, 0xDDDDDD


def run_html(run: Run, caption: str) -> str:
    chosen = np.random.default_rng(0).permutation(len(run.data))[:MOST_POINTS]
    if len(run.data) > MOST_POINTS:
        caption += f"\n{MOST_POINTS:,} of the points are drawn."
    plane = plane_svg(run.model, chosen)
    plane = plane.replace("<svg ", '<svg style="width:560px;height:auto" ', 1)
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
