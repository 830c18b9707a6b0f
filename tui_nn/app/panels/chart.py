"""The run's learning curve, with its timeline below."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.scene import Scene
from tui_nn.draw import charts
from tui_nn.draw.canvas import Canvas, Rows, Size, Span
from tui_nn.draw.charts import Curve
from tui_nn.draw.scales import Timeline, loss_scale, score_scale
from tui_nn.draw.theme import Theme
from tui_nn.runs.history import BatchLoss
from tui_nn.runs.snapshot import Snapshot
from tui_nn.training.metrics import Metrics

FEWEST_ROWS = 1 + 3 + charts.AXIS_ROWS
ROWS_FOR_ALL = 18
BELOW_TEST_LOSS = 10  # with fewer rows, the chart goes down to the best test loss divided by this
ABOVE_OWN_LOSS = 10  # and shows an old curve up to the run's highest loss times this
BELOW_CURVES = 100  # batch losses stretch the scale down to the lowest curve divided by this

Pick = Callable[[Metrics], float | None]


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
    curves = [
        *(Curve(points_of(ghost, pick), theme.faint, "·", True) for pick in quantity),
        *(Curve(points_of(ahead, pick), theme.muted, ":", True) for pick in quantity),
        Curve(points_of(past, quantity.train), theme.train, label="train"),
        Curve(points_of(past, quantity.test), theme.test, "t", label="test"),
    ]
    values, rows = [v for curve in curves for _, v in curve.points], size[1] - charts.AXIS_ROWS
    if quantity is LOSS:
        return loss_chart(
            curves, size, timeline, theme, run.batch_losses if has_dots else (), floor
        )
    scale = score_scale(values, rows, as_percent=not run.data.is_regression)
    return charts.chart(curves, size, timeline, scale, theme)
