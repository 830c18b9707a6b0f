"""The report's pictures: the confusion matrix, predicted against true, and the threshold."""

from dataclasses import dataclass

import numpy as np

from tui_nn.data.dataset import Dataset
from tui_nn.draw import lines
from tui_nn.draw.canvas import Canvas, Pen, Rows, Size, Span, shorten, width_of
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Camera, Viewport, draw_axes
from tui_nn.evaluation.scores import STEPS, Scores, trade
from tui_nn.nn.metrics import Answers
from tui_nn.text import percent

FEW_POINTS = 150  # which get a whole cell each; more are drawn as dots
GUTTER = 5


@dataclass(frozen=True)
class Matrix:
    """The widths of a confusion matrix's parts, which follow from the data and the room."""

    names: int
    cell: int
    headings: tuple[str, str]  # of recall and precision
    width: int

    @classmethod
    def fitting(cls, data: Dataset, room: int) -> "Matrix":
        count = len(data.classes)
        headings = ("recall", "precision") if count <= 12 else ("rec.", "prec")
        shares = sum(len(word) + 1 for word in headings)
        cell = max(3, min(len(str(len(data))) + 2, (room - shares - 14) // count))
        longest = max(6, *map(width_of, data.classes))
        names = min(longest + 4, 24, room - shares - cell * count)
        return cls(names, cell, headings, names + cell * count + shares)

    def draw(self, canvas: Canvas, scores: Scores, theme: Theme) -> None:
        names, cell = self.names, self.cell
        canvas.text(0, 0, scores.name, theme.test if scores.of_test else theme.strong)
        for true, name in enumerate(scores.data.classes):
            canvas.text_before(
                names + cell * (true + 1), 0, theme.mark(true), theme.swatch(true)[1]
            )
            canvas.spans(
                0, true + 1, [theme.swatch(true), (f" {shorten(name, names - 3)}", theme.text)]
            )
            for predicted, count in enumerate(scores.confusion[true].tolist()):
                pen = theme.good if predicted == true else theme.bad
                text, pen = (_abbreviated(count, cell - 1), pen) if count else ("·", theme.faint)
                canvas.text_before(names + cell * (predicted + 1), true + 1, text, pen)
        end = names + cell * len(scores.data.classes)
        for heading, shares in zip(self.headings, (scores.recall, scores.precision), strict=True):
            end += len(heading) + 1
            canvas.text_before(end, 0, heading, theme.muted)
            for row, share in enumerate(shares, 1):
                canvas.text_before(
                    end, row, "-" if share is None else percent(share, 0), theme.text
                )


def explain_shares(theme: Theme) -> list[Span]:
    return [
        ("recall", theme.text),
        (": share of a class found   ", theme.muted),
        ("precision", theme.text),
        (": share of its predictions right", theme.muted),
    ]


def _abbreviated(count: int, width: int) -> str:
    """Where two digits are all there is room for, h is hundreds and + is more than 9k."""
    forms = (str(count), f"{count // 100}h" if count < 1000 else f"{count // 1000}k")
    return next((form for form in forms if len(form) <= width), "++")


def value_range(scores: Scores) -> tuple[float, float]:
    """Give both axes the true values' range, and as much again for predictions beyond it."""
    low, high = float(scores.true.min()), float(scores.true.max())
    extent = max(high - low, abs(high) * 1e-9) if high > low else abs(high) or 1.0
    shown = scores.predicted.clip(low - extent, high + extent)
    return min(low, shown.min()) - extent / 25, max(high, shown.max()) + extent / 25


def predicted_against_true(scores: Scores, size: Size, theme: Theme) -> Rows:
    """Perfect answers would lie on the diagonal. One beyond the scale goes on its edge."""
    canvas, (low, high) = Canvas(*size, theme.text), value_range(scores)
    camera = Camera(((low + high) / 2,) * 2, (high - low,) * 2, is_round=False)
    plot, view = draw_axes(canvas.part(height=canvas.height - 1), camera, theme)
    if min(plot.size) < 2:
        return canvas.rows
    diagonal = lines.curve_dots(lines.across(view)[:, 0], view)
    for x, y, glyph in lines.dotted_cells(diagonal, theme, "."):
        plot.put(x, y, [(glyph, theme.faint)])

    dots = np.zeros_like(diagonal)
    down = (high - scores.predicted) / (high - low) * dots.shape[0]
    across = (scores.true - low) / (high - low) * dots.shape[1]
    dots[down.clip(0, len(dots) - 1).astype(int), across.astype(int)] = True
    pen = theme.test if scores.of_test else theme.train
    for x, y, glyph in lines.dotted_cells(dots, theme, "o"):
        is_whole = len(scores.rows) <= FEW_POINTS and not theme.ascii_only
        plot.put(x, y, [("•" if is_whole else lines.heavier(glyph), pen)])

    up, right = ("^", ">") if theme.ascii_only else "↑→"
    canvas.text(0, canvas.height - 1, f"{up} predicted", theme.muted)
    label = shorten(scores.data.label, canvas.width - 22)
    canvas.text_before(canvas.width, canvas.height - 1, f"true {label} {right}", theme.muted)
    return canvas.rows


def curve_pens(theme: Theme) -> tuple[Pen, Pen]:
    """Recall's and precision's. They have colours that the two classes do not."""
    return theme.lane_pen(0), theme.lane_pen(3)


def step_at(column: int, width: int) -> float:
    """Find the step that is nearest to a column of `threshold_curves`."""
    share = min(max((column - GUTTER) / (width - GUTTER - 1), 0), 1)
    return float(STEPS[round(share * (len(STEPS) - 1))])


def threshold_curves(answers: Answers, threshold: float, size: Size, theme: Theme) -> Rows:
    """Plot recall and precision, with the threshold's steps evenly spaced."""
    canvas = Canvas(*size, theme.text)
    plot = canvas.part(GUTTER, 0, height=canvas.height - 1)
    places = np.linspace(0, len(STEPS) - 1, lines.ACROSS * plot.width)
    thresholds = np.interp(places, np.arange(len(STEPS)), STEPS)

    def column_of(threshold: float) -> int:
        return int(np.abs(thresholds - threshold).argmin()) // lines.ACROSS

    canvas.text_before(GUTTER - 1, 0, "100%", theme.muted)
    canvas.text_before(GUTTER - 1, plot.height - 1, "0", theme.muted)
    now, label = column_of(threshold), f"{threshold:g}"
    plot.paste([[("│", theme.accent)]] * plot.height, now)
    start = min(max(now - len(label) // 2, 0), plot.width - len(label))
    for tick in (0.01, 0.1, 0.5, 0.9, 0.99):
        left = column_of(tick) - len(str(tick)) // 2
        if left + len(str(tick)) < start or left > start + len(label):
            canvas.text(GUTTER + left, plot.height, str(tick), theme.muted)
    canvas.text(GUTTER + start, plot.height, label, theme.accent)

    view = Viewport(0, 1.001, 1, 1.002 / plot.height, plot.width, plot.height)
    curves = zip(trade(answers, thresholds)[:2], curve_pens(theme), "rp", strict=True)
    for shares, pen, letter in curves:
        is_known = ~np.isnan(shares)  # precision ends where nothing is predicted
        dots = np.zeros((lines.DOWN * plot.height, len(shares)), bool)
        if is_known.any():
            dots[:, is_known] = lines.curve_dots(shares[is_known], view)
        for x, y, glyph in lines.dotted_cells(dots, theme, letter):
            plot.put(x, y, [(lines.heavier(glyph) if theme.has_colour else letter, pen)])
    return canvas.rows
