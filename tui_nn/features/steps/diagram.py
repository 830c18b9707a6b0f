"""A small diagram of the network, in which the part that a step works on is lit."""

from itertools import product

from tui_nn.app.panels.lists import (
    window,
)
from tui_nn.app.panels.parts import draw_heading
from tui_nn.draw.canvas import Canvas, shorten
from tui_nn.draw.theme import Theme
from tui_nn.runs.neurons import Unit, unit_name
from tui_nn.training.model import Model
from tui_nn.views.network.edges import draw_links

COLUMN_WIDTH = 8  # the least for a name and its wires
_REMARKS = {
    "forward": "values flow →",
    "loss": "how wrong?",
    "backward": "← blame flows",
    "update": "a weight moves",
}


def draw_diagram(canvas: Canvas, model: Model, weight: int, stage: str, theme: Theme) -> None:
    """The loss is drawn as one more column, after the outputs."""
    canvas = draw_heading(canvas, "Network", theme, [(_REMARKS[stage], theme.muted)])
    sizes = (*model.network.sizes, 1)
    layer, unit, source = model.network.locate(weight)
    followed = {layer: source, layer + 1: unit}
    centre = len(sizes) - 1 if stage == "loss" else layer + 1
    columns = window(len(sizes), centre, max((canvas.width + 4) // COLUMN_WIDTH, 3))
    pitch = 2 if canvas.height >= 7 else 1
    most = (canvas.height + pitch - 1) // pitch
    heights: dict[int, dict[int, int]] = {}  # for each column, the screen row of each unit shown
    for c in columns:
        rows = window(sizes[c], followed.get(c, 0), most if sizes[c] <= most else most - 1)
        top = (canvas.height - 1 - (min(sizes[c], most) - 1) * pitch) // 2
        heights[c] = {row: top + place * pitch for place, row in enumerate(rows)}

    def name(c: int, row: int) -> str:
        return "loss" if c == len(sizes) - 1 else shorten(unit_name(model, Unit(c, row)), 7)

    widths = {c: max(len(name(c, row)) for row in heights[c]) for c in columns}
    gap = (canvas.width - sum(widths.values())) // (len(columns) - 1)
    lit = {c: _lit_wires(stage, c, sizes, (layer, unit, source)) for c in range(len(sizes) - 1)}
    x = 0
    for c in columns:
        lit_units = {*lit.get(c, ((), ()))[0], *lit.get(c - 1, ((), ()))[1]}
        for row, y in heights[c].items():
            canvas.text(x, y, name(c, row), theme.accent if row in lit_units else theme.muted)
        if more := sizes[c] - len(heights[c]):
            canvas.text(x, max(heights[c].values()) + pitch, f"+{more}", theme.muted)
        if c + 1 in columns:
            margin = 1 if gap > 4 else 0
            between = canvas.part(x + widths[c] + margin, 0, gap - 2 * margin)
            left, right = heights[c], heights[c + 1]
            draw_links(between, product(left.values(), right.values()), theme.faint, theme)
            starts = [y for row, y in left.items() if row in lit[c][0]]
            ends = [y for row, y in right.items() if row in lit[c][1]]
            draw_links(between, product(starts, ends), theme.accent, theme, is_thick=True)
        x += widths[c] + gap


def _lit_wires(
    stage: str, column: int, sizes: tuple[int, ...], weight: tuple[int, int, int]
) -> tuple[range, range]:
    """Return the units of this column and of the next between which the wires are lit."""
    layer, unit, source = weight
    starts, ends, dark = range(sizes[column]), range(sizes[column + 1]), (range(0), range(0))
    receiver = range(unit, unit + 1)
    if stage == "loss":
        return (starts, ends) if column == len(sizes) - 2 else dark
    if column == layer:  # A bias has no wire, as its source lies past the last unit.
        return starts if stage == "forward" else range(source, source + 1), receiver
    if stage == "backward" and column > layer:
        return receiver if column == layer + 1 else starts, ends
    return dark
