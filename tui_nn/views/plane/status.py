"""What the main screen says of the spot under the cursor, and of its own shading."""

from functools import partial

import numpy as np

from tui_nn.app.editor import Editor
from tui_nn.app.panels.parts import row_name
from tui_nn.app.panels.scores import Fact
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.data.planes import POOR_AGREEMENT, agreement
from tui_nn.draw.canvas import Size, Span, shorten
from tui_nn.draw.viewport import coordinate
from tui_nn.text import percent
from tui_nn.views.plane.cursor import pen_of
from tui_nn.views.plane.row import answer_for, label_of


def cursor_status(scene: Scene, editor: Editor, size: Size, can_edit: bool) -> list[Span]:
    theme, run = scene.theme, scene.snapshot
    marked = editor.marked_row(size) if editor.is_in_use else None
    if not scene.plane.takes_points:
        return _row_status(scene, marked)
    (x, y), viewport = editor.cursor(size), scene.camera.viewport(*size)
    place = f"{coordinate(x, viewport.cell_width)}, {coordinate(y, viewport.cell_height)}"
    spans = [("cursor ", theme.muted), (place, theme.text)]
    if scene.style.shaded and len(run.data):
        spans += [
            ("  predicts ", theme.muted),
            *answer_for(scene, scene.plane.lift(np.array([[x, y]]))),
        ]
    tool = "brush" if editor.is_brushing else ""
    if editor.carried_row is not None:
        tool = "moving"
    if scene.plane.height_is_label or not can_edit or tool == "moving":
        spans.append((f"  {tool}", theme.accent))
    else:
        spans += [
            (f"  {tool or 'pen'} ", theme.accent if tool else theme.muted),
            pen_of(scene, editor.pen),
        ]
    if marked is not None and run.data.lines is not None and run.data.lines[marked]:
        spans.append((f"  {row_name(run.data, marked)}", theme.muted))
    if run.is_empty:
        spans.append(("  Nothing to learn yet; enter adds a point.", theme.muted))
    elif run.is_rewound and run.note:
        spans.append((f"  ◆ {shorten(run.note, 24)}", theme.good))
    return spans


def _row_status(scene: Scene, row: int | None) -> list[Span]:
    theme, data = scene.theme, scene.data
    if row is None:
        return [("Move the cursor to a row to name it.", theme.muted)]
    spans = [(row_name(data, row), theme.text), ("  is ", theme.muted), *label_of(scene, row)]
    if scene.style.shaded:
        spans += [("  predicts ", theme.muted), *answer_for(scene, data.rows[[row]])]
    return spans


def shading_fact(scene: Scene) -> list[Fact]:
    """Say how far a flat picture of many columns can be trusted."""
    model, theme = scene.snapshot.predictor, scene.theme
    if scene.plane.takes_points or not scene.style.shaded:
        return []
    if not scene.plane.is_a_summary:
        return [("shading", [("slice through a row", theme.text)])]
    share = scene.pictures.latest(
        "agreement", model, partial(agreement, model), is_heavy(model, 2000)
    )
    if share is None:
        return [("shading", [])]
    words = (
        f"agrees, R² {share:.2f}" if model.data.is_regression else f"agrees on {percent(share, 0)}"
    )
    if share < POOR_AGREEMENT:
        return [("shading", [(f"off: {words.replace(', R²', ' R²')}", theme.accent)])]
    return [("shading", [(words, theme.text)])]
