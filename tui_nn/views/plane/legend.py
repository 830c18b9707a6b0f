"""What the plane's marks and colours stand for, as a sentence and as a legend."""

from itertools import chain

import numpy as np

from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.scene import Scene
from tui_nn.data.planes import plane_of
from tui_nn.draw import marks, shading
from tui_nn.draw.canvas import Canvas, Pen, Rows, Span, shorten, width_of
from tui_nn.draw.theme import Theme


def introduction(scene: Scene) -> str:
    """Say what one is watching, in a line of the smallest screen."""
    if scene.snapshot.is_empty:
        return "Nothing to learn yet. Click to add points, or use arrows and enter; a sprays."
    learner = scene.snapshot.predictor.noun
    if not plane_of(scene.data).is_shaded:
        return f"The curve is the {learner}'s guess, which it learns to bring near the points."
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
    words = "The model's answers are hidden for now, so that you can think first."
    top = len(classes) + 1 if classes else 0
    return 1 + canvas.paragraph(top, words, theme.muted)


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
    theme, (low, high) = scene.theme, scene.data.label_spread[:2]
    shades = shading.signed_shade(np.tile(np.linspace(-1, 1, 7), (2, 1)), theme.palette.levels)
    (scale,) = shading.half_blocks(shades, theme)
    return [(f"{low:.3g} ", theme.text), *scale, (f" {high:.3g}", theme.text)]


def _flow(items: list[list[Span]], width: int, pen: Pen) -> Rows:
    canvas, x, y = Canvas(width, len(items), pen), 0, 0
    for item in items:
        if x and x + sum(width_of(text) for text, _ in item) > width:
            x, y = 0, y + 1
        x = canvas.spans(x, y, item) + 2
    return canvas.rows[: y + 1]
