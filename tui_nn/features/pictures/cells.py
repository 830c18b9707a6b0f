"""Pictures and probabilities as cells. A cell shows two pixels, one above the other."""

import numpy as np

from tui_nn.app.scene import Scene
from tui_nn.arrays import Floats, finite
from tui_nn.draw.canvas import Canvas, Pen, Rows, Size, Span, shorten, width_of
from tui_nn.draw.colours import Depth, blend
from tui_nn.draw.theme import Theme
from tui_nn.text import percent
from tui_nn.views.network.edges import has_half_rows, shares_of, weight_grid

GREYS = 12
BLANK = 0.1  # the share of ink in a blank pixel, so that a picture's edge shows
LONGEST_NAME = 10


def cells_for(shape: tuple[int, ...], room: Size) -> Size:
    """Find the largest size that fits, with whole cells for each pixel where there is room."""
    height, width = shape
    scale = min(room[0] / width, 2 * room[1] / height)
    if scale >= 1:
        scale = int(scale)
    return max(round(width * scale), 1), max(round(height * scale / 2), 1)


def resized(picture: Floats, height: int, width: int) -> Floats:
    """Each new pixel is the mean of the part of the picture that it covers."""

    def overlaps(new: int, old: int) -> Floats:
        edges = np.arange(new + 1)[:, None] * old / new
        return np.asarray(np.diff((edges - np.arange(old)).clip(0, 1), axis=0) * new / old)

    means = overlaps(height, len(picture)) @ picture @ overlaps(width, len(picture.T)).T
    return np.asarray(means.round(9))  # so that the parts of one pixel are equal


def has_greys(theme: Theme) -> bool:
    return has_half_rows(theme) and theme.depth is not Depth.SIXTEEN


def ink_cells(picture: Floats, size: Size, theme: Theme) -> Rows:
    """Draw shares of ink, from 0 to 1, in greys."""
    width, height = size
    if not has_greys(theme):
        glyphs = ".:+*#" if theme.ascii_only else "·░▒▓█"
        levels = (resized(picture, height, width) * 4).round().astype(int).tolist()
        return [[(glyphs[n], theme.text if n else theme.faint) for n in row] for row in levels]
    shares = np.linspace(BLANK, 1, GREYS).tolist()
    greys = [blend(theme.text.paper, theme.text.ink, share) for share in shares]
    levels = (resized(picture, 2 * height, width) * (GREYS - 1)).round().astype(int).tolist()
    return [
        [("▀", Pen(greys[above], greys[below])) for above, below in zip(*pair, strict=True)]
        for pair in zip(levels[0::2], levels[1::2], strict=True)
    ]


def signed_cells(numbers: Floats, size: Size, theme: Theme) -> Rows:
    """Draw them as weights are drawn: blue if negative, and amber if positive."""
    width, height = size
    pixels = resized(finite(numbers), 2 * height if has_half_rows(theme) else height, width)
    return weight_grid(shares_of(pixels), theme, is_large=False)


def bar(share: float, width: int, glyph: str, pen: Pen, theme: Theme) -> list[Span]:
    """Fill this share of a faint track."""
    filled, glyph = round(share * width), "#" if theme.ascii_only else glyph
    track = "." * (width - filled), theme.faint
    if has_greys(theme):
        grey = blend(theme.text.paper, theme.text.ink, BLANK)
        track = glyph * (width - filled), theme.text._replace(ink=grey)
    return [(glyph * filled, pen), track]


def draw_probabilities(scene: Scene, canvas: Canvas, row: Floats, label: int | None) -> None:
    """The answer's bar is green if it is the label, red if it is not, and amber without one.

    Where some must be left out, the likeliest come first.
    """
    theme, predictor, classes = scene.theme, scene.snapshot.predictor, scene.data.classes
    chances, answer = predictor.probabilities(row[None])[:, 0], predictor.predict(row[None])[0]
    likeliest = np.argsort(-chances, kind="stable")[: canvas.height]
    answer_pen = theme.good if answer == label else theme.bad
    start = min(max(map(width_of, classes)), LONGEST_NAME) + 1
    length = canvas.width - start - len(" 100%")
    for y, index in enumerate(
        likeliest.tolist() if canvas.height < len(classes) else range(len(classes))
    ):
        pen, text = theme.muted, theme.muted
        if index == answer:
            pen, text = theme.accent if label is None else answer_pen, theme.strong
        canvas.text(0, y, shorten(classes[index], LONGEST_NAME), text)
        canvas.spans(start, y, bar(chances[index], length, "▆", pen, theme))
        canvas.text_before(canvas.width, y, percent(chances[index], 0), text)
