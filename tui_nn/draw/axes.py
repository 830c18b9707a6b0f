"""Round numbers along the left and bottom edges of a picture."""

from tui_nn.draw.canvas import Canvas
from tui_nn.draw.look import Look
from tui_nn.draw.viewport import Camera, Viewport, ticks


def draw_axes(canvas: Canvas, camera: Camera, look: Look) -> tuple[Canvas, Viewport]:
    """Returns the room that is left for the picture, and the viewport that fits it."""
    gutter = 5
    for _ in range(2):  # long labels need a wider gutter, which changes the viewport a little
        view = camera.viewport(canvas.width - gutter, canvas.height - 1)
        y_ticks = ticks(view.top - view.rows * view.cell_height, view.top, max(3, view.rows // 3))
        needed = min(max([4, *(len(_label(y)) for y in y_ticks)]) + 1, 17)
        if needed <= gutter:
            break
        gutter = needed
    view = camera.viewport(canvas.width - gutter, canvas.height - 1)

    for y in y_ticks:
        _, row = view.clamp(*view.cell_of((view.left, y)))
        canvas.text_before(gutter - 1, row, _label(y), look.muted)
    right = view.left + view.columns * view.cell_width
    free_from = 0
    for x in ticks(view.left, right, max(3, view.columns // 7)):
        column, _ = view.cell_of((x, view.top))
        start = gutter + column - len(_label(x)) // 2
        if start >= free_from and start + len(_label(x)) <= canvas.width:
            free_from = canvas.text(start, view.rows, _label(x), look.muted) + 1
    return canvas.part(gutter, 0, view.columns, view.rows), view


def _label(value: float) -> str:
    return f"{value + 0.0:.15g}"
