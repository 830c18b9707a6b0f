"""A curve for each logged name: small, beside the plane, or as charts with axes."""

import math
from collections.abc import Sequence

import numpy as np

from tui_nn.app.context import View
from tui_nn.app.panels.chart import FEWEST_ROWS, Series
from tui_nn.app.panels.lists import (
    LIST_KEYS,
    list_command,
    moved,
)
from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.scene import Scene
from tui_nn.arrays import Floats
from tui_nn.draw import charts
from tui_nn.draw.canvas import Canvas, Rows, Span, shorten
from tui_nn.draw.charts import Timeline, draw_bars, even_scale, loss_scale, score_scale
from tui_nn.draw.theme import Theme
from tui_nn.evaluation.scores import plain_metric
from tui_nn.features.monitor.reader import Log, value_at
from tui_nn.features.monitor.replay import Replay, replay_of

SCORE = ""  # in place of a name: the accuracy or R² that the monitor measures
CHART_SIZE = 38, 10  # at least, where there are several


def number_text(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.4g}" if math.isfinite(value) else "not finite"


def draw_small_curve(scene: Scene, canvas: Canvas, log: Log, name: str) -> None:
    """Its bars stand on zero, or on any lower value, so that a flat curve looks flat."""
    theme, run, curve = scene.theme, scene.snapshot, log.curve(name)
    value = number_text(value_at(curve, run.epoch))
    canvas.text_before(canvas.width, 0, value, theme.text)
    if canvas.height > 1:
        canvas.text(0, 0, shorten(name, canvas.width - len(value) - 1), theme.muted)
        plot = canvas.part(0, 1)
    else:
        canvas.text(0, 0, shorten(name, canvas.width // 3), theme.muted)
        plot = canvas.part(canvas.width // 3 + 1, 0, canvas.width * 2 // 3 - 11)

    def shares() -> Floats:
        steps, values = np.array([e for e in curve if math.isfinite(e[1])]).reshape(-1, 2).T
        values = values.clip(-1e99, 1e99)
        values -= values.min(initial=0)
        heights = Series(steps, values).in_columns(plot.width, max(log.step, 1))
        return heights / (values.max(initial=0) or 1)

    subject = log, log.version, plot.width
    heights = scene.pictures.get(("small curve", name), subject, shares, scene.refresh_period)
    now = round((plot.width - 1) * run.epoch / max(log.step, 1))
    draw_bars(plot, heights[: now + 1], [theme.class_pen(0)])
    draw_bars(plot.part(now + 1), heights[now + 1 :], [theme.faint])


def draw_named_chart(scene: Scene, canvas: Canvas, replay: Replay, name: str | None) -> None:
    """Chart a logged name, the measured score, or with no name the loss, for each log on show."""
    if canvas.height < FEWEST_ROWS:
        return
    theme, step = scene.theme, replay.step
    logs = replay.logs if replay.shows_all else [replay.log]
    timeline = Timeline(max(1, *(log.step for log in logs)), unit="Step")

    def make() -> Rows:
        picture = Canvas(*canvas.size, theme.text)
        curves = [
            curve._replace(points=_thinned(curve.points, step, 2 * canvas.width))
            for index, log in enumerate(logs)
            for curve in _curves(log, name, theme, index if replay.shows_all else None)
        ]
        title = "Loss" if name is None else name or f"Measured {plain_metric(logs[0].data).title}"
        is_share = name == SCORE and not any(log.data.is_regression for log in logs)
        _draw_chart(picture, title, curves, timeline, theme, is_share if name == SCORE else None)
        return picture.rows

    subject = step, [(log, log.version) for log in logs]
    place = "named chart", name, canvas.size, theme, replay.shows_all
    canvas.paste(scene.pictures.get(place, subject, make, scene.refresh_period))

    def seek(x: int, y: int) -> None:
        replay.seek(charts.epoch_at(x, canvas.width, timeline))

    canvas.on_mouse(seek, seek)


def _curves(log: Log, name: str | None, theme: Theme, lane: int | None) -> list[charts.Curve]:
    train, test = log.losses() if name is None else (log.curve(name), [])
    if name == SCORE:
        train, test = log.measured("score"), log.measured("test_score")
    if lane is not None:
        points = (test or train) if name == SCORE else train
        return [charts.Curve(points, theme.lane_pen(lane), str(lane + 1), label=str(lane + 1))]
    return [
        charts.Curve(train, theme.train, label="train" if test else ""),
        charts.Curve(test, theme.test, "t", label="test"),
    ]


def _thinned(curve: charts.Points, until: int, count: int) -> charts.Points:
    """Keep the highest and lowest value of each of so many stretches, so that no spike is lost."""
    curve = [entry for entry in curve if entry[0] <= until and abs(entry[1]) < 1e99]
    if len(curve) <= 2 * count:
        return curve
    steps, values = np.array(curve).T
    starts = np.unique(np.searchsorted(steps, np.linspace(steps[0], steps[-1], count)))
    stretches = zip(starts, np.split(values, starts[1:]), strict=True)
    kept = {int(start + at) for start, own in stretches for at in (own.argmin(), own.argmax())}
    return [curve[at] for at in sorted({0, *kept, len(curve) - 1})]


def _draw_chart(
    canvas: Canvas,
    title: str,
    curves: Sequence[charts.Curve],
    timeline: Timeline,
    theme: Theme,
    as_percent: bool | None,
) -> None:
    values = [value for curve in curves for _, value in curve.points]
    rows = canvas.height - 1 - charts.AXIS_ROWS
    if as_percent is not None:
        scale = score_scale(values, rows, as_percent)
    elif values and 0 < 20 * min(values) < max(values):
        scale, title = loss_scale(values, rows), f"{title}, log scale"
    else:
        scale = even_scale(values, rows)
    canvas = draw_heading(canvas, title, theme)
    canvas.paste(charts.chart(curves, canvas.size, timeline, scale, theme))


class CurvesView(View):
    """As many charts as fit, from the one that the user has scrolled to."""

    name = "curves"
    heading = "Curves"
    _first_row = 0

    @property
    def _names(self) -> list[str | None]:
        replay = replay_of(self.context)
        logs = replay.logs if replay.shows_all else [replay.log]
        own = (n for log in logs for n in log.names if n not in log.loss_names)
        return [None, SCORE, *dict.fromkeys(own)]

    @property
    def _layout(self) -> tuple[int, int]:
        """The charts across and down."""
        (width, height), count = self.context.view_size, len(self._names)
        across = 1 if count == 2 else min(width // (CHART_SIZE[0] + 2), math.ceil(math.sqrt(count)))
        return across, max(min(math.ceil(count / across), height // CHART_SIZE[1]), 1)

    def _hidden_rows(self) -> int:
        across, down = self._layout
        return math.ceil(len(self._names) / across) - down

    @list_command("Scroll", "more", rank=11, when=_hidden_rows)
    def scroll(self, key: str) -> None:
        self._first_row = moved(self._first_row, LIST_KEYS[key], self._hidden_rows() + 1)

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        across, down = self._layout
        height, first_row = canvas.height // down, min(self._first_row, self._hidden_rows())
        for row in range(down):
            names = self._names[(first_row + row) * across :][:across]
            for column, name in enumerate(names):
                width = canvas.width // len(names)  # a last row of fewer charts is filled too
                box = canvas.part(1 + column * width, row * height, width - 2, height)
                draw_named_chart(scene, box, replay_of(self.context), name)

    def status(self, scene: Scene) -> list[Span]:
        theme, replay = scene.theme, replay_of(self.context)
        if replay.shows_all:
            return [
                (f"{n + 1} {log.path.stem}  ", theme.lane_pen(n))
                for n, log in enumerate(replay.logs)
            ]
        spans: list[Span] = []
        for name in replay.log.names:
            value = number_text(value_at(replay.log.curve(name), replay.step))
            spans += [(f"{name} ", theme.muted), (f"{value}  ", theme.text)]
        return spans
