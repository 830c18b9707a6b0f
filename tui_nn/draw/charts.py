"""A chart of curves against epochs, whose lines plotext draws.

plotext raises on inf and log(0), so every value is filtered, logged and clipped before it sees it.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from tui_nn.draw import lines
from tui_nn.draw.canvas import Canvas, Cell, Pen, Rows, Size
from tui_nn.draw.scales import Scale, Timeline
from tui_nn.draw.theme import Theme

GUTTER = 6
AXIS_ROWS = 2
LABEL_ROOM = len(" train")  # columns, to the right of the curves

Points = Sequence[tuple[float, float]]  # (epoch, value)


class Curve(NamedTuple):
    """One line of a chart."""

    points: Points
    pen: Pen
    plain_marker: str = "*"  # tells curves apart where dots or colours cannot
    is_behind: bool = False  # it shows only where no other curve does
    label: str = ""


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
        for y, line in enumerate(_plotted(curve, plot.size, timeline, scale, theme)):
            for x, glyph in enumerate(line):
                if glyph != " " and curve.is_behind:
                    plot.put(x, y, [(glyph, curve.pen)])
                elif glyph != " ":
                    claims[x, y].append((lines.heavier(glyph), curve.pen))
    for (x, y), cells in claims.items():
        # A cell has one colour, so the curves that share it take turns, each at its own height.
        plot.put(x, y, [cells[x // 2 % len(cells)]])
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
