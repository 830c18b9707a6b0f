"""A run's curves, predictions, effects and plane as SVG, and a pair of them for Jupyter."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from tui_nn.app.panels.chart import LOSS, SCORE, points_of
from tui_nn.arrays import Bools, Floats, Ints
from tui_nn.data.planes import Predictor, agreement, would_mislead
from tui_nn.draw import lines, shading, svg
from tui_nn.draw.canvas import shorten, width_of
from tui_nn.draw.charts import Timeline, loss_scale, score_scale
from tui_nn.draw.colours import Depth
from tui_nn.draw.svg import END, MIDDLE
from tui_nn.draw.theme import WHITE, Scheme, Theme
from tui_nn.draw.viewport import Camera, Viewport, labelled_ticks, ticks
from tui_nn.evaluation.importance import ColumnEffect
from tui_nn.evaluation.scores import Scores, plain_metric, trade
from tui_nn.nn.metrics import Answers
from tui_nn.runs.run import Run
from tui_nn.text import percent, plain
from tui_nn.training.model import Model
from tui_nn.views.report.plots import value_range

MOST_POINTS = 2000
LEFT, TOP, WIDTH, HEIGHT = 50, 30, 300, 220  # of a chart
SIZE = LEFT + WIDTH + 30, TOP + HEIGHT + 30
TRAIN, TEST, GRID = 0x333333, 0xD700AF, 0xDDDDDD
CLASS_COLOURS = 0x3A76C4, 0xE07B00, 0x2EA05A, 0xD700AF, 0x7A52C7, 0x8C564B, 0x00A0B0, 0x777777

COLUMNS, ROWS, PIXEL = 240, 90, 3
PLANE_TOP, PLANE_WIDTH, PLANE_HEIGHT = 20, COLUMNS * PIXEL, 2 * ROWS * PIXEL
INK, LETTER, LONGEST_TICK = 0x333333, 7.3, 18
CROWD = 5000  # points; of more than this, those that others would hide are left out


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
    remark = f"{MOST_POINTS:,} of the points are drawn." if len(model.data) > MOST_POINTS else ""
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
            recall, precision, false_alarms = trade(own, np.array([scores.predictor.threshold]))
            roc += [svg.ring(*spot, TRAIN) for spot in _in_square(false_alarms, recall)]
            precise += [svg.ring(*spot, TRAIN) for spot in _in_square(recall, precision)]
    return [svg.document(SIZE[0], SIZE[1] + 14, 12, parts) for parts in (roc, precise) if sides]


def _against_the_rest(answers: Answers, number: int) -> Answers:
    own = answers.probabilities[number]
    is_true, is_predicted = answers.true == number, answers.predicted == number
    return Answers(is_true.astype(float), is_predicted.astype(float), np.stack([1 - own, own]))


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


def effect_svgs(effects: list[ColumnEffect]) -> list[str]:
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


@dataclass(frozen=True)
class _Frame:
    """Where the plane lies in the picture, and what is written along its two sides."""

    view: Viewport
    across: dict[float, str]
    up: dict[float, str]
    left: int
    slant: int  # the room below for ticks that are too long to stand side by side

    @classmethod
    def around(cls, model: Predictor) -> "_Frame":
        view, (x, y) = Camera.on(model).viewport(COLUMNS, ROWS), model.plane.ticks
        right, bottom = view.left + COLUMNS * view.cell_width, view.top - ROWS * view.cell_height
        across = labelled_ticks(x, view.left, right, 6 if x.is_date else 8, LONGEST_TICK)
        up = labelled_ticks(y, bottom, view.top, 8, LONGEST_TICK)
        wide, high = (LETTER * max(map(width_of, t.values()), default=0) for t in (across, up))
        slant = round(0.7 * wide) if x.words and wide + 4 > PIXEL / view.cell_width else 0
        left = round(high) + 34 if y.words or y.is_date else 0
        return cls(view, across, up, max(left, slant, 80), slant)

    def x(self, values: Floats) -> Floats:
        return np.round(self.left + (values - self.view.left) / self.view.cell_width * PIXEL, 1)

    def y(self, values: Floats) -> Floats:
        return np.round(PLANE_TOP + 2 * (self.view.top - values) / self.view.cell_height * PIXEL, 1)


def plane_svg(model: Predictor, chosen: Ints | None = None) -> str:
    """Draw the prediction, a legend and the points. Test points are hollow, wrong ones ringed."""
    frame, theme = _Frame.around(model), Theme(Depth.TRUE, scheme=Scheme(background=WHITE))
    parts = [*_prediction(model, frame, theme), *_points(model, frame, theme, chosen)]
    parts += [*_axes(model, frame), *_legend(model, frame, theme)]
    width, height = frame.left + PLANE_WIDTH + 220, PLANE_HEIGHT + frame.slant + 80
    if model.plane.is_a_summary:
        parts.append(svg.text(frame.left, height + 6, _trust(model), INK))
        height += 20
    return svg.document(width, height, 12, [svg.rect(0, 0, width, height, WHITE), *parts])


def _trust(model: Predictor) -> str:
    share = agreement(model)
    measure = (
        f"with R² {share:.2f}" if model.data.is_regression else f"on {percent(share, 0)} of rows"
    )
    if would_mislead(model):
        return f"No shading: it would agree with the network only {measure}. Colours are answers."
    return f"The shading agrees with the network {measure}."


def _prediction(model: Predictor, frame: _Frame, theme: Theme) -> Iterator[str]:
    plane, view, palette = model.plane, frame.view, theme.palette
    shades = np.zeros(2 * ROWS * COLUMNS, np.int64)
    if plane.is_shaded and not would_mislead(model):
        shades = shading.shade(*shading.verdicts(model, view.grid()), palette.levels)
    for row, line in enumerate(shades.reshape(2 * ROWS, -1).tolist()):
        x = frame.left
        for shade, pixels in groupby(line):
            length = PIXEL * len(list(pixels))
            yield svg.rect(x, PLANE_TOP + row * PIXEL, length, PIXEL, palette.shades[shade])
            x += length
    if not plane.is_shaded:
        spots = lines.across(view)
        heights = model.predict(plane.lift(spots))
        heights = heights.clip(view.top - ROWS * view.cell_height, view.top)
        corners = zip(frame.x(spots[:, 0]).tolist(), frame.y(heights).tolist(), strict=True)
        yield svg.polyline(list(corners), palette.curves[1])


def _points(model: Predictor, frame: _Frame, theme: Theme, chosen: Ints | None) -> Iterator[str]:
    """A mark's shape is its label. So is its colour, unless that must stand in for the shading."""
    data, plane, palette = model.data, model.plane, theme.palette
    drawn = np.flatnonzero(frame.view.flat_cells_of(plane.spots) >= 0)
    drawn = drawn if chosen is None else np.intersect1d(drawn, chosen)

    def sides(values: Floats) -> Ints:
        if data.is_regression:
            return ((shading.centred(data, values) > 0) & plane.is_shaded).astype(np.int64)
        return values.astype(np.int64)

    shapes = colours = sides(data.labels[drawn])
    is_test, is_wrong = data.test[drawn], np.zeros(len(drawn), bool)
    if data.classes:
        answers = sides(model.predict(data.rows[drawn]))
        is_wrong = answers != shapes
        colours = answers if would_mislead(model) else shapes
    x, y = frame.x(plane.spots[drawn, 0]), frame.y(plane.spots[drawn, 1])
    kept: Ints | slice = slice(None)
    if len(drawn) > CROWD:
        kept = _unhidden(x, y, shapes, is_test, is_wrong)
    parts = (part[kept].tolist() for part in (x, y, shapes, colours, is_test, is_wrong))
    for across, down, shape, colour, hollow, ringed in zip(*parts, strict=True):
        if ringed:
            yield svg.ring(across, down, palette.alarm)
        yield svg.text(across, down + 4, theme.mark(shape, hollow), palette.marks[colour], MIDDLE)


def _unhidden(x: Floats, y: Floats, shapes: Ints, is_test: Bools, is_wrong: Bools) -> Ints:
    """Keep the last of like marks in a square. Mistakes have smaller squares, and go on top."""
    size = np.where(is_wrong, 1, PIXEL)
    square_and_mark = np.array([x // size, y // size, shapes, is_test, is_wrong], np.int64)
    kinds = np.ravel_multi_index(tuple(square_and_mark), tuple(square_and_mark.max(axis=1) + 1))
    last_of_each = len(kinds) - 1 - np.unique(kinds[::-1], return_index=True)[1]
    kept = np.sort(last_of_each)
    return kept[np.argsort(is_wrong[kept], kind="stable")]


def _axes(model: Predictor, frame: _Frame) -> Iterator[str]:
    bottom, middle, names = (
        PLANE_TOP + PLANE_HEIGHT,
        PLANE_TOP + PLANE_HEIGHT / 2,
        model.plane.names,
    )
    for x, label in zip(frame.x(np.array([*frame.across])), frame.across.values(), strict=True):
        slanted = END + svg.turned(-45, x, bottom + 18)
        yield svg.text(x, bottom + 18, label, INK, slanted if frame.slant else MIDDLE)
    for y, label in zip(frame.y(np.array([*frame.up])), frame.up.values(), strict=True):
        yield svg.text(frame.left - 6, y + 4, label, INK, END)
    across, up = (
        shorten(names[0], int(PLANE_WIDTH / LETTER)),
        shorten(names[1], int(PLANE_HEIGHT / LETTER)),
    )
    yield svg.text(frame.left + PLANE_WIDTH / 2, bottom + frame.slant + 42, across, INK, MIDDLE)
    yield svg.text(16, middle, up, INK, MIDDLE + svg.turned(-90, 16, middle))


def _legend(model: Predictor, frame: _Frame, theme: Theme) -> Iterator[str]:
    names = (model.data.classes or ("low", "high")) if model.plane.is_shaded else ()
    for index, name in enumerate(names):
        x, y = frame.left + PLANE_WIDTH + 16, PLANE_TOP + 24 * index
        yield svg.rect(x, y, 20, 20, theme.palette.strongest(index))
        yield svg.text(x + 10, y + 14, theme.mark(index), theme.palette.marks[index], MIDDLE)
        yield svg.text(x + 28, y + 14, shorten(name, 22), INK)
