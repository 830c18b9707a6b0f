"""The loss over the whole run, as filled bars. They stand on zero, so a flat loss looks flat."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_nn.app.panels.chart import LOSS, Pick, draw_timeline_marks, points_of
from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.panels.scores import has_test_loss
from tui_nn.app.scene import Scene
from tui_nn.arrays import Floats
from tui_nn.draw import lines
from tui_nn.draw.bars import draw_bars, round_top
from tui_nn.draw.canvas import Canvas, Pen, Rows, Size
from tui_nn.draw.scales import Timeline
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Viewport
from tui_nn.runs.history import History
from tui_nn.runs.snapshot import Snapshot

GUTTER = 5
FEWEST_EPOCHS = 20  # across; a run grows from the left until it has this many


class Series(NamedTuple):
    """A value for each of some epochs."""

    epochs: Floats
    values: Floats

    @classmethod
    def of(cls, history: History, pick: Pick) -> "Series":
        epochs, values = np.array(points_of(history.rows, pick)).reshape(-1, 2).T
        return cls(epochs, np.nan_to_num(values, nan=1e99, posinf=1e99))

    def in_columns(self, count: int, last_epoch: int) -> Floats:
        """Give each column that the series reaches its highest value there, so no spike is lost."""
        if not len(self.epochs):
            return np.zeros(0)
        columns = np.rint(self.epochs * (count - 1) / last_epoch).astype(int)
        highest = np.interp(np.linspace(0, last_epoch, count), self.epochs, self.values)
        np.maximum.at(highest, columns, self.values)
        return np.asarray(highest[: columns[-1] + 1])


def draw_sparkline(scene: Scene, canvas: Canvas, rewind: Callable[[int], object]) -> None:
    """Draw the heading, the bars, and the marks beneath them. A click on them asks to rewind."""
    theme, run = scene.theme, scene.snapshot
    ends = [history.rows[-1].epoch for history in (run.history, run.ghost) if history.rows]
    timeline = Timeline(max([1, min(run.goal, FEWEST_EPOCHS), run.epoch, *ends]))
    line = "t" if theme.ascii_only or not theme.has_colour else "⠶"
    legend = [(f"{line} test", theme.test)] if has_test_loss(run) else []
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
    draw_bars(plot.part(now + 1), shares[now + 1 :], [theme.faint])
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
    """Draw a share of the height for each column of dots. Over a bar it keeps the bar's colour."""
    if not len(shares):
        return
    viewport = Viewport(0, 1, 1, 1 / max(plot.height, 1), plot.width, plot.height)
    dots = np.zeros((lines.DOWN * plot.height, lines.ACROSS * plot.width), dtype=bool)
    dots[:, : len(shares)] = lines.curve_dots(np.maximum(shares, 1e-9), viewport)
    for x, y, glyph in lines.dotted_cells(dots if is_behind else lines.thickened(dots), theme, ""):
        under, bar = plot.cell(x, y)
        is_filled = under in "▅▆▇█" and theme.has_colour and not theme.ascii_only
        is_bars_turn = not is_filled and x % 2 == 0  # or the line would hide a low bar
        if under == " " or not (is_behind or is_bars_turn):
            paper = bar.ink if is_filled else pen.paper
            glyph = glyph if glyph and theme.has_colour else in_plain
            plot.put(x, y, [(glyph, pen._replace(paper=paper))])
