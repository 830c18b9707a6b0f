"""What the main screen says of the plane: its legend, the cursor's spot, and its shading."""

from functools import partial
from itertools import chain

import numpy as np

from tui_nn.app.editor import Editor
from tui_nn.app.panels.parts import draw_heading, faithfulness, row_name
from tui_nn.app.panels.scores import Fact
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.data.planes import POOR_AGREEMENT, agreement, plane_of
from tui_nn.draw import marks, shading
from tui_nn.draw.canvas import Canvas, Pen, Rows, Size, Span, shorten, width_of
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import coordinate
from tui_nn.views.plane.editing import pen_of
from tui_nn.views.plane.row import answer_for, as_written, colour_bar, label_of

HIDDEN = "The model's answers are hidden for now, so that you can think first."


def introduction(scene: Scene) -> str:
    """Say what one is watching, in a line of the smallest screen."""
    if scene.snapshot.is_empty:
        return "Nothing to learn yet. Click to add points, or use arrows and enter; a sprays."
    learner = scene.snapshot.predictor.noun
    if not plane_of(scene.data).is_shaded:
        return f"The curve is the {learner}'s guess, which it learns to bring near the points."
    if not scene.plane.takes_points and scene.data.is_regression:
        return f"Each mark is a row, coloured by its value, and placed by what the {learner} heeds."
    if not scene.plane.takes_points:
        return f"Each mark is a row, placed by what the {learner} heeds; colours are its guesses."
    shading = "colours" if scene.theme.has_colour else "textures"
    return f"The {shading} are the {learner}'s guesses, which it learns to match to the points."


def draw_census(scene: Scene, canvas: Canvas) -> int:
    """While the answers are hidden, count the points that are drawn. Return the rows used."""
    theme, data = scene.theme, scene.data
    is_drawn = ~data.test | scene.style.test_points
    canvas = draw_heading(canvas, "Points", theme, [(f"{is_drawn.sum():,}", theme.text)])
    classes = data.classes[: canvas.height // 2]
    for index, name in enumerate(classes):
        words = shorten(f"class {name}" if name.isdecimal() else name, canvas.width - 12)
        canvas.spans(0, index, [_swatch(theme, index), (f" {words}", theme.text)])
        number = np.count_nonzero(data.labels[is_drawn] == index)
        canvas.text_before(canvas.width, index, f"{number:,}", theme.muted)
    top = len(classes) + 1 if classes else 0
    return 1 + canvas.paragraph(top, HIDDEN, theme.muted)


def legend(scene: Scene, width: int, height: int, has_keys: bool = True) -> Rows:
    """As many classes as fit; the confusion matrix has them all."""
    theme, data = scene.theme, scene.data
    items = [
        [_swatch(theme, i), (f" {shorten(name, width - 13)}", theme.text)]
        for i, name in enumerate(data.classes)
    ]
    extras = _explanations(scene) if scene.style.shaded else []
    test_mark = f"{theme.mark(0, is_test=True)} test"
    if data.test.any() and has_keys:
        words = test_mark if scene.style.test_points else "test points"
        extras.append([("T", theme.accent), (f" {words}", theme.muted)])
    elif data.test.any() and scene.style.test_points:
        extras.append([(test_mark, theme.muted)])
    more = [("i", theme.accent), (" more", theme.muted)]
    shorter = ([*items[:kept], more] for kept in reversed(range(len(items))))
    layouts = (
        _flow(option, width, theme.text)
        for option in chain([items + extras, items + extras[:1], items], shorter)
    )
    return next(rows for rows in layouts if len(rows) <= height)


def _swatch(theme: Theme, class_index: int) -> Span:
    glyph, pen = theme.swatch(class_index)
    return f" {glyph} " if theme.has_colour else glyph, pen


def _explanations(scene: Scene) -> list[list[Span]]:
    theme, data, palette = scene.theme, scene.data, scene.theme.palette
    if not plane_of(data).is_shaded:
        glyph, pen = marks.plain(theme, 0, palette.shades[0], is_test=False, is_small=False)
        line = "***" if theme.ascii_only else "⠶⠶⠶"
        name = scene.snapshot.predictor.noun
        return [
            [(f" {glyph} ", pen), (" data", theme.muted)],
            [(line, pen._replace(ink=palette.curves[1])), (f" {name}", theme.muted)],
        ]
    if data.is_regression:
        return [_colour_scale(scene)]
    glyph, pen = marks.mistake(theme, 0, palette.strongest(1))
    return [[(f" {glyph} " if theme.has_colour else glyph, pen), (" wrong", theme.muted)]]


def _colour_scale(scene: Scene) -> list[Span]:
    """Write the lowest, the middle and the highest value, with the colours between them."""
    theme, scale = scene.theme, shading.value_scale(scene.data)
    middle = np.interp(0, np.linspace(-1, 1, len(scale)), scale)
    low, half, high = (f" {as_written(float(value))} " for value in (scale[0], middle, scale[-1]))
    cells = colour_bar(theme, 8)
    return [
        (low[1:], theme.text),
        *cells[:4],
        (half, theme.text),
        *cells[4:],
        (high[:-1], theme.text),
    ]


def _flow(items: list[list[Span]], width: int, pen: Pen) -> Rows:
    canvas, x, y = Canvas(width, len(items), pen), 0, 0
    for item in items:
        if x and x + sum(width_of(text) for text, _ in item) > width:
            x, y = 0, y + 1
        x = canvas.spans(x, y, item) + 2
    return canvas.rows[: y + 1]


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
    pen = theme.accent if share < POOR_AGREEMENT else theme.text
    return [("shading", [(faithfulness(share), pen)])]
