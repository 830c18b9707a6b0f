"""Which mark and colour stands for which class."""

from itertools import chain

import numpy as np

from tui_nn.data.planes import plane_of
from tui_nn.draw import marks, shading
from tui_nn.draw.canvas import Canvas, Pen, Rows, Span, shorten, width_of
from tui_nn.ui.state.scene import Scene


def legend(scene: Scene, width: int, height: int) -> Rows:
    """As many classes as fit; the confusion matrix has them all."""
    look, data = scene.look, scene.run.data
    items = [
        [look.swatch(i), (f" {shorten(name, width - 11)}", look.text)]
        for i, name in enumerate(data.classes)
    ]
    extras = _explanations(scene) if scene.style.shaded else []
    if data.test.any():
        shown = f" {look.mark(0, is_test=True)} test" if scene.style.test_points else " test points"
        extras.append([("T", look.accent), (shown, look.muted)])
    more = [("i", look.accent), (" more", look.muted)]
    shorter = ([*items[:kept], more] for kept in reversed(range(len(items))))
    layouts = (
        _flow(option, width, look.text)
        for option in chain([items + extras, items + extras[:1], items], shorter)
    )
    return next(rows for rows in layouts if len(rows) <= height)


def _explanations(scene: Scene) -> list[list[Span]]:
    look, data = scene.look, scene.run.data
    if not plane_of(data).is_shaded:
        line = "**" if look.ascii_only else "⠒⠒"
        return [
            [(look.mark(0), look.class_pen(0)), (" data", look.muted)],
            [(line, look.class_pen(1)), (" network", look.muted)],
        ]
    if data.is_regression:
        return [_colour_scale(scene)]
    samples = [marks.tile(look, 0)]
    if marks.has_inks(look):
        paper = look.palette.lightest(1)
        crowded = marks.one_of_many(look, 0, len(data.classes), paper, False, False)
        if marks.uses_crosses(look, len(data.classes)):
            crowded = crowded[0], look.class_pen(0)
        samples = [crowded, (" or ", look.muted), *samples]
    return [[*samples, (" wrong", look.muted)]]


def _colour_scale(scene: Scene) -> list[Span]:
    look, (low, high) = scene.look, scene.run.data.label_spread[:2]
    shades = shading.signed_shade(np.tile(np.linspace(-1, 1, 7), (2, 1)), look.palette.levels)
    (scale,) = shading.half_blocks(shades, look)
    return [(f"{low:.3g} ", look.text), *scale, (f" {high:.3g}", look.text)]


def _flow(items: list[list[Span]], width: int, pen: Pen) -> Rows:
    canvas, x, y = Canvas(width, len(items), pen), 0, 0
    for item in items:
        if x and x + sum(width_of(text) for text, _ in item) > width:
            x, y = 0, y + 1
        x = canvas.spans(x, y, item) + 2
    return canvas.rows[: y + 1]
