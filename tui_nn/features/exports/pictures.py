"""A run's curves, predictions and effects as SVG, and its plane and its curve for Jupyter."""

from html import escape

import numpy as np
from numpy.typing import ArrayLike

from tui_nn.app.panels.chart import LOSS, SCORE, points_of
from tui_nn.arrays import Floats
from tui_nn.data.dataset import threshold_of
from tui_nn.draw import svg
from tui_nn.draw.canvas import shorten
from tui_nn.draw.scales import Timeline, loss_scale, score_scale
from tui_nn.draw.svg import END, MIDDLE
from tui_nn.draw.theme import WHITE
from tui_nn.draw.viewport import ticks
from tui_nn.evaluation.effects import Effect
from tui_nn.evaluation.scores import Scores, plain_metric
from tui_nn.evaluation.thresholds import trade
from tui_nn.features.exports.plane_picture import plane_svg
from tui_nn.nn.metrics import Answers
from tui_nn.runs.run import Run
from tui_nn.text import percent, plain
from tui_nn.training.model import Model
from tui_nn.views.report.plots import value_range

MOST_POINTS = 2000
LEFT, TOP, WIDTH, HEIGHT = 50, 30, 300, 220
SIZE = LEFT + WIDTH + 30, TOP + HEIGHT + 30
TRAIN, TEST, GRID = 0x333333, 0xD700AF, 0xDDDDDD
CLASS_COLOURS = 0x3A76C4, 0xE07B00, 0x2EA05A, 0xD700AF, 0x7A52C7, 0x8C564B, 0x00A0B0, 0x777777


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
        title = f"{plain_metric(run.data).title.capitalize()} by epoch"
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


def trade_svgs(scores: Scores) -> list[str]:
    """Draw the ROC curve and the precision-recall curve, with a ring for the run's threshold.

    With more than two classes, each has a curve of its own, against the rest.
    """
    answers, classes = scores.answers, scores.data.classes
    if len(classes) == 2:
        sides = {classes[answers.positive]: answers}
    else:
        sides = {name: _against_the_rest(answers, at) for at, name in enumerate(classes)}
    sides = {name: own for name, own in sides.items() if np.ptp(own.true)}
    roc = _unit_square("ROC curve", "false alarms", "recall")
    precise = _unit_square("Precision and recall", "recall", "precision")
    roc.append(svg.polyline(_in_square([0, 1], [0, 1]), GRID, 2))
    for at, (name, own) in enumerate(sides.items()):
        colour = CLASS_COLOURS[at % len(CLASS_COLOURS)]
        recall, precision, false_alarms = trade(own, _every_threshold(own.probabilities[1]))
        roc.append(svg.polyline(_in_square(false_alarms, recall), colour, 2))
        precise.append(svg.polyline(_in_square(recall, precision), colour, 2))
        if len(sides) <= len(CLASS_COLOURS):
            y = TOP + HEIGHT - 8 - 14 * (len(sides) - 1 - at)
            roc.append(svg.text(LEFT + WIDTH - 6, y, f"class {shorten(name, 20)}", colour, END))
        if len(classes) == 2:
            recall, precision, false_alarms = trade(own, np.array([threshold_of(scores.predictor)]))
            roc += [svg.ring(*spot, TRAIN) for spot in _in_square(false_alarms, recall)]
            precise += [svg.ring(*spot, TRAIN) for spot in _in_square(recall, precision)]
    return [svg.document(SIZE[0], SIZE[1] + 14, 12, parts) for parts in (roc, precise) if sides]


def _against_the_rest(answers: Answers, number: int) -> Answers:
    own = answers.probabilities[number]
    true, predicted = 1.0 * (answers.true == number), 1.0 * (answers.predicted == number)
    return Answers(true, predicted, np.stack([1 - own, own]))


def _every_threshold(probabilities: Floats) -> Floats:
    """List those that change an answer, or as many of them as a picture can show."""
    distinct = np.unique(probabilities)
    places = np.linspace(0, len(distinct) - 1, min(len(distinct), MOST_POINTS // 4))
    return np.append(-1, distinct[places.round().astype(np.int64)])


def _in_square(across: ArrayLike, up: ArrayLike) -> list[tuple[float, float]]:
    """Place shares from 0 to 1. A pair with a NaN has no place."""
    spots = np.column_stack([LEFT + WIDTH * np.array(across), TOP + HEIGHT * (1 - np.array(up))])
    return [(x, y) for x, y in spots[~np.isnan(spots).any(axis=1)].round(1).tolist()]


def _unit_square(title: str, across: str, up: str) -> list[str]:
    parts, middle = [svg.text(LEFT, 16, title, TRAIN)], TOP + HEIGHT / 2
    for share in (0, 0.25, 0.5, 0.75, 1):
        ((x, y),), label = _in_square([share], [share]), percent(share, 0)
        parts += [svg.rect(LEFT, y, WIDTH, 1, GRID), svg.text(LEFT - 6, y + 4, label, TRAIN, END)]
        parts.append(svg.text(x, TOP + HEIGHT + 18, label, TRAIN, MIDDLE))
    parts.append(svg.text(LEFT + WIDTH / 2, TOP + HEIGHT + 38, across, TRAIN, MIDDLE))
    return [*parts, svg.text(10, middle, up, TRAIN, MIDDLE + svg.turned(-90, 10, middle))]


def effect_svgs(effects: list[Effect]) -> list[str]:
    """Draw each as a small line, or as dots for words. All share one scale of the answer."""
    width, height, pictures = 120, 30, []
    reach = max(float(np.ptp(effect.answers)) for effect in effects) or 1
    for effect in effects:
        values = np.arange(len(effect.values)) if effect.column.words else effect.values
        answers = np.sort(effect.answers) if effect.column.words else effect.answers
        across = 4 + (width - 8) * (values - values.min()) / (np.ptp(values) or 1)
        down = height / 2 - (height - 8) * (answers - (answers.min() + answers.max()) / 2) / reach
        spots = list(zip(across.round(1).tolist(), down.round(1).tolist(), strict=True))
        dots = [svg.dot(*spot, CLASS_COLOURS[0]) for spot in spots]
        parts = dots if effect.column.words else [svg.polyline(spots, CLASS_COLOURS[0], 2)]
        pictures.append(svg.document(width, height, 12, parts))
    return pictures
