"""What lies between two layers: their wires, or a grid of their weights."""

from itertools import product

from tui_nn.app.panels.headings import window
from tui_nn.arrays import Floats
from tui_nn.draw.canvas import Canvas
from tui_nn.draw.theme import Theme
from tui_nn.features.network import wires
from tui_nn.features.network.layout import Block
from tui_nn.runs.neurons import Unit

LEAST_GRID = 10  # columns


def has_grid(left: Block, right: Block) -> bool:
    return left.is_wide and right.is_wide and right.left - left.left - left.width >= LEAST_GRID


def draw_wiring(
    canvas: Canvas, left: Block, right: Block, weights: Floats, chosen: Unit, theme: Theme
) -> None:
    """weights[j, i] joins unit i on the left to unit j on the right."""
    trunk = canvas.width // 2
    if canvas.width > 5 and chosen.column in (left.column, right.column):
        trunk = 2 if chosen.column == left.column else canvas.width - 3
    # All wires share the trunk, so each row needs drawing only once.
    starts, ends = _wire_rows(left), _wire_rows(right)
    every = [*product(starts, ends[:1]), *product(starts[:1], ends)]
    wires.draw_wires(canvas, every, trunk, theme, theme.faint)
    if chosen.column == right.column:
        lit = product(starts, [right.wire_row(chosen.row)])
        wires.draw_wires(canvas, lit, trunk, theme, theme.strong, not theme.has_colour)
        _draw_branches(canvas.part(width=trunk), left, weights[chosen.row], theme)
    elif chosen.column == left.column:
        lit = product([left.wire_row(chosen.row)], ends)
        wires.draw_wires(canvas, lit, trunk, theme, theme.strong, not theme.has_colour)
        _draw_branches(canvas.part(trunk + 1), right, weights[:, chosen.row], theme)


def _wire_rows(block: Block) -> list[int]:
    return [block.wire_row(row) for row in block.shown[:: block.across]]


def _draw_branches(canvas: Canvas, block: Block, weights: Floats, theme: Theme) -> None:
    """Colour the chosen neuron's wire to each unit, and write its weight on it."""
    if block.is_wide:  # A branch serves a whole row, so each weight is beside its unit's name.
        return
    shares = wires.shares_of(weights)
    for row in block.shown:
        stroke, pen = wires.weight_stroke(shares[row], canvas.width, theme)
        number = f"{weights[row]:+.2f}"
        if len(number) + 3 <= canvas.width:  # Without a space, a minus looks like more wire.
            number = f" {number} "
        if not theme.has_colour and len(number) <= canvas.width:  # The number has the sign.
            stroke = ("=" if theme.ascii_only else "━") * canvas.width
        canvas.text(0, block.wire_row(row), stroke, pen)
        if len(number) <= canvas.width:
            canvas.text((canvas.width - len(number) + 1) // 2, block.wire_row(row), number, pen)


def draw_grid(canvas: Canvas, column: int, weights: Floats, chosen: Unit, theme: Theme) -> None:
    """Arrows point at the chosen neuron's weights: a row going in, or a column coming out."""
    width, height = canvas.width - 4, canvas.height - 6
    is_large = 2 * weights.shape[1] <= width and len(weights) <= height
    per_row = 2 if wires.has_half_rows(theme) and not is_large else 1
    receiver = chosen.row if chosen.column == column + 1 else 0
    source = chosen.row if chosen.column == column else 0
    rows = window(len(weights), receiver, min(per_row * height, 32))
    columns = window(weights.shape[1], source, width)
    shares = wires.shares_of(weights)[rows.start : rows.stop, columns.start : columns.stop]
    grid = wires.weight_grid(shares, theme, is_large)
    x, y = (canvas.width - len(grid[0])) // 2, (canvas.height - len(grid)) // 2
    canvas.paste(grid, x, y)
    canvas.text(x, y - 1, "weights", theme.muted)
    if shares.shape != weights.shape:
        canvas.text(x, y + len(grid) + 1, "in part", theme.muted)
    if chosen.column == column + 1:
        canvas.text(x + len(grid[0]), y + rows.index(receiver) // per_row, "◀", theme.strong)
    elif chosen.column == column:
        place = columns.index(source) * len(grid[0]) // len(columns)
        canvas.text(x + place, y + len(grid), "↑", theme.strong)
