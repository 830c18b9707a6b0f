"""Charts against epochs: their scales, bars that stand on zero, and curves.

plotext draws the curves. It raises on inf and log(0), so every value is filtered, logged and
clipped before it sees it.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.draw import lines
from tui_nn.draw.canvas import Canvas, Cell, Pen, Rows, Size
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import ticks

FLOOR = 1e-12  # where a loss of zero goes on a logarithmic scale
CEILING = 1e99
EIGHTHS = " ▁▂▃▄▅▆▇█"
_ROUND = (1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 4, 5, 6, 7, 8, 10)
GUTTER = 6
AXIS_ROWS = 2
LABEL_ROOM = len(" train")  # columns, to the right of the curves

Points = Sequence[tuple[float, float]]  # (epoch, value)


class Scale(NamedTuple):
    """An upright axis. Its ends and its ticks are heights, which `height` gives for any value."""

    height: Callable[[float], float]
    low: float
    high: float
    ticks: dict[float, str]


def log_height(loss: float) -> float:
    return math.log10(min(max(loss, FLOOR), CEILING))


def loss_scale(losses: Iterable[float], rows: int, floor: float = 0) -> Scale:
    """Make a logarithmic scale that ends on round numbers, so that it seldom has to change.

    It stops at the power of ten under `floor`. Lower losses run along the bottom, which says so.
    """
    heights = [log_height(loss) for loss in losses] or [0.0]
    bottom = math.floor(log_height(floor))
    is_cut = floor > 0 and min(heights) < bottom < max(heights)
    if is_cut:
        heights = [bottom, max(heights)]
    powers = range(math.floor(min(heights)) - 1, math.ceil(max(heights)) + 1)
    rounds = [(math.log10(digit) + power, digit, power) for power in powers for digit in (1, 2, 5)]
    last = next(at for at, (height, _, _) in enumerate(rounds) if height >= max(heights))
    first = max(at for at, (height, _, _) in enumerate(rounds) if height <= min(heights))
    shown = rounds[first if is_cut else min(first, last - 2) : last + 1]
    room = (rows + 1) // 2
    labelled = shown
    if len(shown) > max(room, 3):
        tens = [tick for tick in shown if tick[1] == 1]
        labelled = tens[:: -math.ceil(len(tens) / room)] if len(tens) > 1 else shown[::-2]
    labels = {height: _round_number(digit, power) for height, digit, power in labelled}
    if is_cut:
        labels[bottom] = f"<{10.0**bottom:g}" if -2 <= bottom <= 3 else f"<1e{bottom}"
    return Scale(log_height, shown[0][0], shown[-1][0], labels)


def _round_number(digit: int, power: int) -> str:
    return f"{digit * 10.0**power:g}" if -3 <= power <= 3 else f"{digit}e{power}"


def score_scale(scores: Iterable[float], rows: int, as_percent: bool) -> Scale:
    """Make an even scale up to 1. An R² below -1 is drawn at -1."""
    lowest = min(scores, default=0.0)
    low = next((end for end in (0.9, 0.8, 0.5, 0.0) if end <= lowest), -1.0)
    values = ticks(low - 1e-9, 1 + 1e-9, max(rows // 2, 3))
    labels = {value: f"{value:.0%}" if as_percent else f"{value:g}" for value in values}
    return Scale(lambda score: max(score, -1.0), low, 1.0, labels)


def even_scale(values: Sequence[float], rows: int) -> Scale:
    """Make an even scale that takes in zero, so that a flat curve looks flat."""
    low, high = min([0.0, *values]), max([0.0, *values])
    high = high if high > low else 1.0
    labels = {value: _short(value) for value in ticks(low, high, max(rows // 2, 3))}
    return Scale(lambda value: value, low, high, labels)


def _short(value: float) -> str:
    """Fit a chart's gutter."""
    digits, power = f"{value:.1e}".split("e")
    text = f"{value:g}"
    return text if len(text) <= 5 else f"{digits.removesuffix('.0')}e{int(power)}"


@dataclass(frozen=True)
class Timeline:
    """The level axis, from epoch 0 to the last."""

    last: int
    is_log: bool = False
    unit: str = "Epoch"

    @classmethod
    def up_to(cls, reached: int, goal: int, is_log: bool = False) -> "Timeline":
        """It grows in round steps, so that the slow early epochs have room."""
        ends = (step * 10**power for power in count(1) for step in (1, 2, 5))
        return cls(max(1, reached, min(goal, next(end for end in ends if end >= reached))), is_log)

    def share(self, epoch: float) -> float:
        """Say how far along an epoch lies, from 0 to 1."""
        return math.log1p(epoch) / math.log1p(self.last) if self.is_log else epoch / self.last

    def epoch_at(self, share: float) -> int:
        return round(self.exact_epoch_at(share))

    def exact_epoch_at(self, share: float) -> float:
        share = min(max(share, 0), 1)
        return math.expm1(share * math.log1p(self.last)) if self.is_log else share * self.last

    def spread(self, number: int) -> list[int]:
        """List up to this many epochs that lie evenly along the axis."""
        return sorted({self.epoch_at(at / max(number - 1, 1)) for at in range(number)})

    def ticks(self, at_most: int) -> list[int]:
        if self.is_log:
            return [10**power for power in range(len(str(self.last)))]
        return [int(tick) for tick in ticks(0, self.last, at_most) if tick and tick % 1 == 0]


def round_top(highest: float) -> float:
    """Find a round number a little above this one, so that a scale seldom has to change."""
    highest = min(max(highest, 1e-9), 1e99)
    power = 10.0 ** math.floor(math.log10(highest))
    tops = (float(f"{digits * power:.2g}") for digits in _ROUND)
    return next(top for top in tops if top >= highest)


def draw_bars(canvas: Canvas, shares: Floats, pens: Sequence[Pen]) -> None:
    """Give each column a bar of this share of the height. The pens run from the bottom up."""
    eighths = np.rint(np.nan_to_num(shares).clip(0, 1) * 8 * canvas.height).astype(int)
    eighths[(eighths == 0) & (shares > 0)] = 1  # only zero has no bar
    levels = (eighths - 8 * np.arange(canvas.height)[:, None]).clip(0, 8)
    for level, fills in enumerate(levels.tolist()):
        pen = pens[level * len(pens) // canvas.height]
        cells = [(glyph, pen) for glyph in EIGHTHS]
        canvas.put(0, canvas.height - 1 - level, [cells[filled] for filled in fills])


def put_over_bars(canvas: Canvas, x: int, y: int, cell: Cell, theme: Theme) -> None:
    """A line runs on unbroken. Where a bar fills most of its cell, that keeps the bar's colour."""
    (glyph, pen), (under, bar) = cell, canvas.cell(x, y)
    if under in "▅▆▇█" and theme.has_colour and not theme.ascii_only:
        pen = pen._replace(paper=bar.ink)
    canvas.put(x, y, [(glyph, pen)])


class Curve(NamedTuple):
    """One line of a chart."""

    points: Points
    pen: Pen
    plain_marker: str = "*"  # tells curves apart where dots or colours cannot
    is_behind: bool = False  # it shows only where no other curve does
    label: str = ""
    is_filled: bool = False  # with bars, as the training loss is in the sparkline
    is_marked: bool = False  # nothing is known between its points, so each gets a mark


def chart(
    curves: Sequence[Curve],
    size: Size,
    timeline: Timeline,
    scale: Scale,
    theme: Theme,
    dots: Points = (),
    label_room: int = LABEL_ROOM,
) -> Rows:
    """Draw the curves with their axes, over any dots."""
    canvas = Canvas(*size, theme.text)
    room = canvas.part(GUTTER, 0, height=canvas.height - AXIS_ROWS)
    plot = room.part(width=room.width - label_room)
    canvas.paste([[("│", theme.faint)]] * plot.height, GUTTER - 1)
    for height, label in scale.ticks.items():
        row = _row_of(height, scale, plot.height)
        canvas.text_before(GUTTER - 1, row, label, theme.muted)
        canvas.text(GUTTER - 1, row, "┤", theme.faint)
    _draw_timeline(canvas.part(0, plot.height, GUTTER + plot.width), timeline, theme)
    _draw_dots(plot, dots, timeline, scale, theme)
    claims: dict[tuple[int, int], list[Cell]] = defaultdict(list)
    for curve in curves:
        if curve.is_filled and (points := _sound(curve, timeline)):
            draw_bars(plot, _shares(points, plot.width, timeline, scale), theme.fill)
            continue
        for y, line in enumerate(_plotted(curve, plot.size, timeline, scale, theme)):
            for x, glyph in enumerate(line):
                if glyph != " " and curve.is_behind:
                    plot.put(x, y, [(glyph, curve.pen)])
                elif glyph != " ":
                    claims[x, y].append((lines.heavier(glyph), curve.pen))
    for (x, y), cells in claims.items():
        # A cell has one colour, so the curves that share it take turns, each at its own height.
        put_over_bars(plot, x, y, cells[x // 2 % len(cells)], theme)
    for curve in curves:
        points = _sound(curve, timeline) if curve.is_marked else []
        for epoch, value in points if len(points) <= plot.width // 2 else ():
            row = _row_of(min(max(scale.height(value), scale.low), scale.high), scale, plot.height)
            column = round((plot.width - 1) * timeline.share(epoch))
            plot.text(column, row, "o" if theme.ascii_only else "●", curve.pen)
    _draw_labels(room, curves, timeline, scale, plot.width)
    return canvas.rows


def _draw_labels(
    room: Canvas, curves: Sequence[Curve], timeline: Timeline, scale: Scale, plot_width: int
) -> None:
    """Name the curves just past their ends, a row for each, in the order in which they end."""
    named = [(curve, points[-1]) for curve in curves if (points := _sound(curve, timeline))]
    named = sorted((pair for pair in named if pair[0].label), key=lambda pair: -pair[1][1])
    furthest = max((epoch for _, (epoch, _) in named), default=0)
    x, y = round((plot_width - 1) * timeline.share(furthest)) + 2, -1
    for place, (curve, (_, value)) in enumerate(named):
        wanted = _row_of(max(scale.height(value), scale.low), scale, room.height)
        y = min(max(wanted, y + 1), room.height - len(named) + place)
        room.text(x, y, curve.label, curve.pen._replace(bold=True))


def _shares(points: Points, width: int, timeline: Timeline, scale: Scale) -> Floats:
    """Give each column that the points reach its share of the scale's height."""
    columns = [(width - 1) * timeline.share(epoch) for epoch, _ in points]
    heights = [scale.height(value) for _, value in points]
    tops = np.interp(np.arange(round(columns[-1]) + 1), columns, heights)
    return np.asarray(((tops - scale.low) / (scale.high - scale.low)).clip(1e-9))


def _sound(curve: Curve, timeline: Timeline) -> Points:
    return [(e, v) for e, v in curve.points if e <= timeline.last and math.isfinite(v)]


def column_of(epoch: float, width: int, timeline: Timeline) -> int:
    dots = lines.ACROSS * (width - GUTTER - LABEL_ROOM)
    return GUTTER + round((dots - 1) * timeline.share(epoch)) // lines.ACROSS


def epoch_at(column: int, width: int, timeline: Timeline) -> int:
    return timeline.epoch_at((column - GUTTER) / max(width - GUTTER - LABEL_ROOM - 1, 1))


def _row_of(height: float, scale: Scale, rows: int) -> int:
    return round((rows - 1) * (scale.high - height) / (scale.high - scale.low))


def thinned(points: Points, size: Size, timeline: Timeline) -> Points:
    """Keep a few evenly spaced points for each column of dots, so that they never form a wall."""
    columns, most = lines.ACROSS * (size[0] - GUTTER), max(size[1] // 2, 3)
    edges = [timeline.exact_epoch_at(column / columns) for column in range(columns + 1)]
    places = [bisect_left(points, edge, key=itemgetter(0)) for edge in edges]
    return [
        point
        for start, end in pairwise(places)
        for point in points[start : end : math.ceil((end - start) / most) or 1]
    ]


def _draw_dots(
    plot: Canvas, points: Points, timeline: Timeline, scale: Scale, theme: Theme
) -> None:
    """A point beyond the scale goes on its edge."""
    if not points or min(plot.size) < 2:
        return
    down, across = lines.DOWN * plot.height, lines.ACROSS * plot.width
    dots = np.zeros((down, across), dtype=bool)
    for epoch, value in points:
        up = min(max((scale.height(value) - scale.low) / (scale.high - scale.low), 0), 1)
        dots[down - 1 - round((down - 1) * up), round((across - 1) * timeline.share(epoch))] = True
    for x, y, glyph in lines.dotted_cells(dots, theme, in_ascii="."):
        plot.put(x, y, [(glyph if theme.has_colour else ".", theme.dots)])


def _draw_timeline(canvas: Canvas, timeline: Timeline, theme: Theme) -> None:
    canvas.text(GUTTER - 1, 0, "└" + "─" * canvas.width, theme.faint)
    canvas.text(0, 1, f"{timeline.unit:>{GUTTER - 1}} 0", theme.muted)
    canvas.text_before(canvas.width, 1, str(timeline.last), theme.muted)
    free_from, free_until = GUTTER + 2, canvas.width - len(str(timeline.last)) - 1
    for epoch in timeline.ticks(max(canvas.width // 9, 2)):
        column, label = column_of(epoch, canvas.width + LABEL_ROOM, timeline), str(epoch)
        start = column - len(label) // 2
        if free_from <= start and start + len(label) <= free_until:
            canvas.text(column, 0, "┬", theme.faint)
            free_from = canvas.text(start, 1, label, theme.muted) + 1


def _plotted(curve: Curve, size: Size, timeline: Timeline, scale: Scale, theme: Theme) -> list[str]:
    """Have plotext draw one curve, as plain text."""
    points = _sound(curve, timeline)
    if len({epoch for epoch, _ in points}) < 2 or min(size) < 2:  # the first frame needs no plotext
        return []
    is_plain = theme.ascii_only or (not theme.has_colour and curve.plain_marker != "*")
    plotext = _blank_plot(*size)
    plotext.clear_data()
    plotext.xlim(0, 1)
    # The scale's ends are in the middle of the first and the last row, where their ticks are.
    margin = (scale.high - scale.low) / (size[1] - 1) * (0 if is_plain else 1.5 / lines.DOWN)
    plotext.ylim(scale.low - margin, scale.high + margin)
    plotext.plot(
        [timeline.share(epoch) for epoch, _ in points],
        [min(max(scale.height(value), scale.low), scale.high) for _, value in points],
        marker=curve.plain_marker if is_plain else "braille",
    )
    text: str = plotext.uncolorize(plotext.build())
    return text.replace("\u2800", " ").splitlines()


@lru_cache(maxsize=1)
def _blank_plot(width: int, height: int) -> Any:
    """plotext has one global figure, and setting it up costs a third of drawing it."""
    import plotext

    plotext.clear_figure()
    plotext.limit_size(False, False)
    plotext.plot_size(width, height)
    plotext.theme("clear")
    plotext.frame(False)
    plotext.xticks([])
    plotext.yticks([])
    return plotext
