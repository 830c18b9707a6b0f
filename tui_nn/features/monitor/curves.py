"""A curve for each logged name: small, beside the plane, or as charts with axes."""

import math
from collections.abc import Sequence
from functools import lru_cache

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
from tui_nn.data.planes import Predictor
from tui_nn.draw import charts
from tui_nn.draw.canvas import Canvas, Rows, Span, shorten, width_of
from tui_nn.draw.charts import Timeline, draw_bars, even_scale, loss_scale, score_scale
from tui_nn.draw.theme import Theme
from tui_nn.evaluation.scores import Scores, plain_metric
from tui_nn.evaluation.verdict import Verdict, can_be_judged
from tui_nn.features.monitor.reader import TRAIN, Log, value_at
from tui_nn.features.monitor.replay import Replay, replay_of

SCORE = ""  # in place of a name: the accuracy or R² that the monitor measures
FEWEST_SMOOTHED = 30  # values
CHART_SIZE = 38, 10  # at least, where there are several


def number_text(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.4g}" if math.isfinite(value) else "not finite"


@lru_cache(maxsize=8)
def _verdict(predictor: Predictor) -> Verdict:
    return Verdict.of(Scores(predictor, of_test=True))


def verdict_words(log: Log, step: int) -> str:
    if not (log.has_answers_at(step) and can_be_judged(log.data)):
        return ""
    verdict = _verdict(log.snapshot(step).predictor)
    score, guessing = map(verdict.metric.text, (verdict.score, verdict.guessing))
    return f"Test {verdict.metric.title} {score}, guessing {guessing}: {verdict.conclusion}."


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

    place = "small curve", log, name, plot.width
    heights = scene.pictures.get(place, log.version, shares, scene.refresh_period)
    now = round((plot.width - 1) * run.epoch / max(log.step, 1))
    draw_bars(plot, heights[: now + 1], [theme.class_pen(0)])
    draw_bars(plot.part(now + 1), heights[now + 1 :], [theme.faint])


def draw_named_chart(scene: Scene, canvas: Canvas, replay: Replay, name: str | None) -> None:
    """Chart a family of names, the measured score, or with no name the loss, for each log shown."""
    if canvas.height < FEWEST_ROWS:
        return
    theme, step = scene.theme, replay.step
    logs = replay.logs if replay.shows_all else [replay.log]
    timeline = Timeline(max(1, *(log.step for log in logs)), unit="Step")

    def make() -> Rows:
        picture, curves = Canvas(*canvas.size, theme.text), []
        for index, log in enumerate(logs):
            for curve in _curves(log, name, theme, index if replay.shows_all else None):
                curves += _as_drawn(curve, step, 2 * canvas.width, theme)
        title = "Loss" if name is None else name or f"Measured {plain_metric(logs[0].data).title}"
        if (
            name
            and len(names := {n for log in logs for n in log.families.get(name, {}).values()}) == 1
        ):
            (title,) = names
        is_share = name == SCORE and not any(log.data.is_regression for log in logs)
        _draw_chart(picture, title, curves, timeline, theme, is_share if name == SCORE else None)
        return picture.rows

    subject = step, [log.version for log in logs]
    place = "named chart", tuple(logs), name, canvas.size, theme, replay.shows_all
    canvas.paste(scene.pictures.get(place, subject, make, scene.refresh_period))

    def seek(x: int, y: int) -> None:
        replay.seek(charts.epoch_at(x, canvas.width, timeline))

    canvas.on_mouse(seek, seek)


def _curves(log: Log, name: str | None, theme: Theme, lane: int | None) -> list[charts.Curve]:
    names = log.loss_names if name is None else log.families.get(name, {})
    sides = {side: log.curve(own) for side, own in names.items()}
    is_measured = name == SCORE or (name is None and not names)
    if is_measured:
        field = "loss" if name is None else "score"
        sides = {TRAIN: log.measured(field), "test": log.measured(f"test_{field}")}
    sides = {side: points for side, points in sides.items() if points}
    if lane is not None:
        points = (name == SCORE and sides.get("test")) or next(iter(sides.values()), [])
        number = str(lane + 1)
        return [charts.Curve(points, theme.lane_pen(lane), number, False, number, is_measured)]
    pens = iter((theme.test, *map(theme.lane_pen, range(2, len(sides) + 2))))
    return [
        charts.Curve(
            points,
            theme.train if side == TRAIN else next(pens),
            plain_marker="*" if side == TRAIN else side[0],
            label=side[:5] if len(sides) > 1 else "",
            is_marked=is_measured,
        )
        for side, points in sides.items()
    ]


def _as_drawn(curve: charts.Curve, until: int, columns: int, theme: Theme) -> list[charts.Curve]:
    """A noisy curve is drawn faintly, under its moving average."""
    points = [entry for entry in curve.points if entry[0] <= until and abs(entry[1]) < 1e99]
    own = curve._replace(points=_thinned(points, columns))
    if curve.is_marked or not is_noisy(points):
        return [own]
    faint = charts.Curve(own.points, theme.faint, "·", is_behind=True)
    return [faint, curve._replace(points=_thinned(moving_average(points), columns))]


def is_noisy(points: charts.Points) -> bool:
    """It keeps turning, by steps that are large beside its usual height."""
    if len(points) < FEWEST_SMOOTHED:
        return False
    values = np.array(points)[:, 1]
    steps = np.diff(values)
    turns = np.mean(np.sign(steps[1:]) * np.sign(steps[:-1]) < 0)
    return bool(turns > 0.4 and np.median(np.abs(steps)) > 0.02 * np.median(np.abs(values)))


def moving_average(points: charts.Points) -> charts.Points:
    """Each is the mean of a window around it. The first are narrow, to keep the early drop."""
    steps, values = np.array(points).T
    places, sums = np.arange(len(values)), np.append(0, np.cumsum(values))
    reach = np.minimum(max(len(values) // 25, 2), places)
    first, end = places - reach, np.minimum(places + reach + 1, len(values))
    means = (sums[end] - sums[first]) / (end - first)
    return list(zip(steps.tolist(), means.tolist(), strict=True))


def _thinned(curve: charts.Points, count: int) -> charts.Points:
    """Keep the highest and lowest value of each of so many stretches, so that no spike is lost."""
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
        names: list[str | None] = [None] if any(any(log.losses()) for log in logs) else []
        if any(log.measured("score") for log in logs):
            names.append(SCORE)
        for log in logs:
            names += [name for name, sides in log.families.items() if sides != log.loss_names]
        return list(dict.fromkeys(names)) or [None]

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
        room = self.context.screen_size[0]
        if not scene.plane.is_drawn and (words := verdict_words(replay.log, replay.step)):
            return [(words, theme.text)]
        for name in replay.log.names:
            value = number_text(value_at(replay.log.curve(name), replay.step))
            room -= width_of(f"{name} {value}  ")
            if room < 0:  # a number that is cut short would read as another
                break
            spans += [(f"{name} ", theme.muted), (f"{value}  ", theme.text)]
        return spans
