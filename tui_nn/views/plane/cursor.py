"""The editor's cursor and its pen, as any view with a plane shows them."""

import numpy as np

from tui_nn.app.editor import Editor
from tui_nn.app.scene import Scene
from tui_nn.draw import marks, shading
from tui_nn.draw.canvas import Canvas, Span


def draw_cursor(scene: Scene, plane: Canvas, editor: Editor) -> None:
    """Also light up the point that an edit would act on. It shows its class, even if wrong."""
    data, cursor = scene.data, editor.cell(plane.size)
    plane.urgent_rows.append(plane.top + cursor[1])
    if not editor.is_in_use:
        return
    plane.text(*cursor, "+", scene.theme.cursor)
    if (row := editor.marked_row(plane.size)) is not None:
        x, y = scene.camera.viewport(*plane.size).cell_of(scene.plane.spots[row])
        glyph, pen = marks.marked(scene.theme, marks.point_classes(data)[row], data.test[row])
        plane.text(x, y, glyph, scene.theme.cursor if (x, y) == cursor else pen)
        plane.urgent_rows.append(plane.top + y)


def pen_of(scene: Scene, pen: float) -> Span:
    theme = scene.theme
    if scene.data.is_regression:
        side = int(shading.centred(scene.data, np.array(pen)) > 0)
        return f"{pen:.3g}", theme.class_pen(side)
    return theme.swatch(int(pen))
