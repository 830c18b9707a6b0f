"""Which mark and colour stands for which class."""

from itertools import chain

import numpy as np

from tui_nn.app.scene import Scene
from tui_nn.data.planes import plane_of
from tui_nn.draw import marks, shading
from tui_nn.draw.canvas import Canvas, Pen, Rows, Span, shorten, width_of


def legend(scene: Scene, width: int, height: int) -> Rows:
    """As many classes as fit; the confusion matrix has them all."""
    theme, data = scene.theme, scene.data
    items = [
        [theme.swatch(i), (f" {shorten(name, width - 11)}", theme.text)]
        for i, name in enumerate(data.classes)
    ]
    extras = _explanations(scene) if scene.style.shaded else []
    if data.test.any():
        shown = (
            f" {theme.mark(0, is_test=True)} test" if scene.style.test_points else " test points"
        )
        extras.append([("T", theme.accent), (shown, theme.muted)])
    more = [("i", theme.accent), (" more", theme.muted)]
    shorter = ([*items[:kept], more] for kept in reversed(range(len(items))))
    layouts = (
        _flow(option, width, theme.text)
        for option in chain([items + extras, items + extras[:1], items], shorter)
    )
    return next(rows for rows in layouts if len(rows) <= height)


def _explanations(scene: Scene) -> list[list[Span]]:
    theme, data = scene.theme, scene.data
    if not plane_of(data).is_shaded:
        line = "**" if theme.ascii_only else "⠒⠒"
        name = "network" if scene.snapshot.insides else "model"
        return [
            [(theme.mark(0), theme.class_pen(0)), (" data", theme.muted)],
            [
                (line, theme.class_pen(1)),
                (f" {name}", theme.muted),
            ],
        ]
    if data.is_regression:
        return [_colour_scale(scene)]
    samples = [marks.tile(theme, 0)]
    if marks.has_inks(theme):
        paper = theme.palette.lightest(1)
        crowded = marks.one_of_many(theme, 0, len(data.classes), paper, False, False)
        if marks.uses_crosses(theme, len(data.classes)):
            crowded = crowded[0], theme.class_pen(0)
        samples = [crowded, (" or ", theme.muted), *samples]
    return [[*samples, (" wrong", theme.muted)]]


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
