"""The run's learning curve: as a chart with its timeline, and as a sparkline.

The sparkline's bars stand on zero, so that a flat loss looks flat.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.panels.scores import has_test_loss
from tui_nn.app.scene import Scene
from tui_nn.arrays import Floats
from tui_nn.draw import charts, lines
from tui_nn.draw.canvas import Canvas, Pen, Rows, Size, Span
from tui_nn.draw.charts import Curve, Timeline, draw_bars, loss_scale, round_top, score_scale
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Viewport
from tui_nn.runs.history import BatchLoss, History
from tui_nn.runs.snapshot import Snapshot
from tui_nn.training.metrics import Metrics

FEWEST_ROWS = 1 + 3 + charts.AXIS_ROWS
ROWS_FOR_ALL = 18
BELOW_TEST_LOSS = 10  # with fewer rows, the chart goes down to the best test loss divided by this
ABOVE_OWN_LOSS = 10  # and shows an old curve up to the run's highest loss times this
BELOW_CURVES = 100  # batch losses stretch the scale down to the lowest curve divided by this

Pick = Callable[[Metrics], float | None]
GUTTER = 5
FEWEST_EPOCHS = 20  # across; a run grows from the left until it has this many


class Quantity(NamedTuple):
    """What a chart shows, on the training points and on the test points."""

    train: Pick
    test: Pick


LOSS = Quantity(lambda row: row.loss, lambda row: row.test_loss)
SCORE = Quantity(lambda row: row.score, lambda row: row.test_score)


def timeline_of(run: Snapshot, is_log: bool = False) -> Timeline:
    ends = [history.rows[-1].epoch for history in (run.history, run.ghost) if history.rows]
    return Timeline.up_to(max([run.epoch, *ends]), run.goal, is_log)


def draw_chart(
    scene: Scene,
    canvas: Canvas,
    rewind: Callable[[int], object],
    of_scores: bool = False,
    timeline: Timeline | None = None,
) -> None:
    """Draw the heading, the curves and the timeline. A click on them asks to rewind."""
    if canvas.height < FEWEST_ROWS or not scene.style.shaded:
        return
    theme, run, timeline = scene.theme, scene.snapshot, timeline or timeline_of(scene.snapshot)
    score_title = "R²" if run.data.is_regression else "Accuracy"
    title = score_title if of_scores else "Loss, log scale"
    legend = [("  epochs on a log scale", theme.muted)] if timeline.is_log else []
    has_dots = scene.style.batch_losses and not of_scores
    if has_dots:
        legend = [dots_legend(theme, "batch"), *legend]
    canvas = draw_heading(canvas, title, theme, legend)
    quantity = SCORE if of_scores else LOSS
    canvas.paste(
        scene.pictures.get(
            ("chart", of_scores, has_dots, canvas.size, theme, run.identity, timeline),
            (run.metrics, run.version, len(run.history.rows)),
            lambda: _chart(run, quantity, canvas.size, timeline, theme, has_dots),
            scene.refresh_period,
        )
    )
    axis = canvas.part(0, canvas.height - charts.AXIS_ROWS)
    draw_timeline_marks(scene, axis, partial(charts.column_of, width=axis.width, timeline=timeline))

    def seek(x: int, y: int) -> None:
        rewind(min(charts.epoch_at(x, canvas.width, timeline), run.furthest.epoch))

    canvas.on_mouse(seek, seek)


def draw_timeline_marks(scene: Scene, axis: Canvas, column_of: Callable[[int], int]) -> None:
    """Mark the user's changes, and the epoch that the run has been rewound to."""
    run = scene.snapshot
    for epoch in run.changed_at[-axis.width * 4 :]:
        axis.text(column_of(epoch), 0, "◆", scene.theme.good)
    if run.is_rewound:
        axis.text(column_of(run.epoch), 0, "▲", scene.theme.accent)


def dots_legend(theme: Theme, words: str) -> Span:
    return f"{'⠡⠌' if theme.has_colour and not theme.ascii_only else '..'} {words}", theme.muted


def loss_chart(
    curves: list[Curve],
    size: Size,
    timeline: Timeline,
    theme: Theme,
    batch_losses: Sequence[BatchLoss],
    floor: float = 0,
    label_room: int = charts.LABEL_ROOM,
) -> Rows:
    """Chart losses on a log scale, over any batch losses."""
    losses = [loss for curve in curves for _, loss in curve.points]
    dots = charts.thinned(list(batch_losses), size, timeline) if batch_losses else []
    if dots and not floor:
        floor = min(losses, default=0) / BELOW_CURVES
    scale = loss_scale(losses + [loss for _, loss in dots], size[1] - charts.AXIS_ROWS, floor)
    return charts.chart(curves, size, timeline, scale, theme, dots, label_room)


def points_of(rows: list[Metrics], pick: Pick) -> list[tuple[int, float]]:
    return [(row.epoch, v) for row in rows if (v := pick(row)) is not None]


def _chart(
    run: Snapshot, quantity: Quantity, size: Size, timeline: Timeline, theme: Theme, has_dots: bool
) -> Rows:
    epochs = timeline.spread(2 * size[0])
    past = run.history.at(epochs, run.epoch) + ([run.metrics] if run.metrics else [])
    ahead = run.history.at(epochs) if run.is_rewound else []
    ghost, floor = run.ghost.at(epochs), 0.0
    if quantity is LOSS:
        # An abandoned future that exploded would flatten the curve that replaced it.
        ceiling = ABOVE_OWN_LOSS * max((row.loss for row in past + ahead), default=math.inf)
        ghost = [row for row in ghost if row.loss <= ceiling]
        # A training loss that dives towards zero would flatten the test curve, which matters more.
        best_test = min((value for _, value in points_of(past + ahead, LOSS.test)), default=0)
        floor = best_test / BELOW_TEST_LOSS if size[1] < ROWS_FOR_ALL else 0
    is_filled = quantity is LOSS and not has_dots  # bars would hide the batches' dots
    curves = [
        *(Curve(points_of(ghost, pick), theme.faint, "·", True) for pick in quantity),
        *(Curve(points_of(ahead, pick), theme.muted, ":", True) for pick in quantity),
        Curve(points_of(past, quantity.train), theme.train, label="train", is_filled=is_filled),
        Curve(points_of(past, quantity.test), theme.test, "t", label="test"),
    ]
    values, rows = [v for curve in curves for _, v in curve.points], size[1] - charts.AXIS_ROWS
    if quantity is LOSS:
        return loss_chart(
            curves, size, timeline, theme, run.batch_losses if has_dots else (), floor
        )
    scale = score_scale(values, rows, as_percent=not run.data.is_regression)
    return charts.chart(curves, size, timeline, scale, theme)


class Series(NamedTuple):
    """A value for each of some epochs."""

    epochs: Floats
    values: Floats

    @classmethod
    def of(cls, history: History, pick: Pick) -> "Series":
        epochs, values = np.array(points_of(history.rows, pick)).reshape(-1, 2).T
        return cls(epochs, np.fmin(values, 1e99))  # which takes the place of NaN too

    def in_columns(self, count: int, last_epoch: int) -> Floats:
        """Give each column its highest value, so no spike is lost. Any before the first has NaN."""
        if not len(self.epochs):
            return np.zeros(0)
        columns = np.rint(self.epochs * (count - 1) / last_epoch).astype(int)
        highest = np.interp(np.linspace(0, last_epoch, count), self.epochs, self.values)
        np.maximum.at(highest, columns, self.values)
        highest[: columns[0]] = np.nan
        return np.asarray(highest[: columns[-1] + 1])


def draw_sparkline(scene: Scene, canvas: Canvas, rewind: Callable[[int], object]) -> None:
    """Draw the heading, the bars, and the marks beneath them. A click on them asks to rewind."""
    theme, run = scene.theme, scene.snapshot
    ends = [history.rows[-1].epoch for history in (run.history, run.ghost) if history.rows]
    timeline = Timeline(max([1, min(run.goal, FEWEST_EPOCHS), run.epoch, *ends]))
    line = "t" if theme.ascii_only or not theme.has_colour else "⠶"
    legend = [(f"{line} {run.held_out_side}", theme.test)] if has_test_loss(run) else []
    canvas = draw_heading(canvas, f"Loss, {run.unit}s 0-{timeline.last}", theme, legend)
    subject = run.identity, run.version, run.metrics, timeline, canvas.size, theme
    canvas.paste(
        scene.pictures.get("sparkline", subject, lambda: _paint(run, canvas.size, timeline, theme))
    )
    steps = max(canvas.width - GUTTER - 1, 1)

    def seek(x: int, y: int) -> None:
        rewind(min(timeline.epoch_at((x - GUTTER) / steps), run.furthest.epoch))

    axis = canvas.part(GUTTER, canvas.height - 1)
    draw_timeline_marks(scene, axis, lambda epoch: round(steps * timeline.share(epoch)))
    canvas.on_mouse(seek, seek)


def _paint(run: Snapshot, size: Size, timeline: Timeline, theme: Theme) -> Rows:
    """After a rewind the rest of the run is grey, and a future that was abandoned is a line."""
    canvas = Canvas(*size, theme.text)
    plot, bottom = canvas.part(GUTTER, 0, height=canvas.height - 1), canvas.height - 1
    train, test = (Series.of(run.history, pick) for pick in LOSS)
    top = round_top(max(train.values.max(initial=0), test.values.max(initial=0)) or 1)
    canvas.text_before(GUTTER - 1, 0, _label(top), theme.muted)
    canvas.text_before(GUTTER - 1, bottom - 1, "0", theme.muted)

    shares = train.in_columns(plot.width, timeline.last) / top
    now = round((plot.width - 1) * timeline.share(run.epoch))
    draw_bars(plot, shares[: now + 1], theme.fill)
    if len(ahead := shares[now + 1 :]):
        draw_bars(plot.part(now + 1), ahead, [theme.faint])
    dots = lines.ACROSS * plot.width
    ghost = Series.of(run.ghost, LOSS.train).in_columns(dots, timeline.last) / top
    _draw_line(plot, ghost, theme.muted, ":", theme, is_behind=True)
    _draw_line(plot, test.in_columns(dots, timeline.last) / top, theme.test, "t", theme)
    return canvas.rows


def _label(top: float) -> str:
    """Fit the gutter, as `1.5`, `.015` or `3e5`."""
    digits, power = f"{top:.1e}".split("e")
    forms = f"{top:g}", f"{top:g}".removeprefix("0"), f"{digits.removesuffix('.0')}e{int(power)}"
    return next((form for form in forms if len(form) < GUTTER), f"~e{int(power)}")


def _draw_line(
    plot: Canvas, shares: Floats, pen: Pen, in_plain: str, theme: Theme, is_behind: bool = False
) -> None:
    """Draw a share of the height for each column of dots."""
    if not len(shares):
        return
    viewport = Viewport(0, 1, 1, 1 / max(plot.height, 1), plot.width, plot.height)
    dots = np.zeros((lines.DOWN * plot.height, lines.ACROSS * plot.width), dtype=bool)
    known = ~np.isnan(shares)
    dots[:, np.flatnonzero(known)] = lines.curve_dots(np.maximum(shares[known], 1e-9), viewport)
    for x, y, glyph in lines.dotted_cells(dots if is_behind else lines.thickened(dots), theme, ""):
        if plot.cell(x, y)[0] == " " or not is_behind:
            cell = glyph if glyph and theme.has_colour else in_plain, pen
            charts.put_over_bars(plot, x, y, cell, theme)
