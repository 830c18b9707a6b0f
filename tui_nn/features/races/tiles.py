"""Several models' planes, side by side."""

import math
from collections.abc import Sequence
from dataclasses import replace

from tui_nn.app.panels.parts import draw_plane
from tui_nn.app.scene import Scene
from tui_nn.data.dataset import Predictor
from tui_nn.draw.canvas import Box, Canvas, Size
from tui_nn.draw.plane import thumbnail_style
from tui_nn.draw.viewport import Camera
from tui_nn.features.races.classics import Fitted
from tui_nn.features.races.trials import for_pictures
from tui_nn.training.model import Model

FEWEST_CELLS = 150  # of a picture in which points would not hide the shading


def best_across(count: int, size: Size) -> int:
    """Find how many tiles to put in a row, so that each has the largest plane under its title."""

    def scale(across: int) -> float:
        return min(size[0] / across / 3, size[1] // math.ceil(count / across) - 1)

    return max(range(1, count + 1), key=scale)


def tile(index: int, count: int, across: int, size: Size) -> Box:
    """Each tile leaves a column free on its right."""
    width, height = (size[0] + 1) // across, size[1] // math.ceil(count / across)
    line, place = divmod(index, across)
    return Box(place * width, line * height, width - 1, height)


def on_one_plane(predictors: Sequence[Predictor | None]) -> list[Predictor | None]:
    """Classic models have no plane of their own, so with many columns they borrow a network's.

    They are slow to answer, so they are shown a sample of a long table.
    """
    if not any(isinstance(predictor, Fitted) for predictor in predictors):
        return list(predictors)
    shown: list[Predictor | None] = [
        replace(p, data=for_pictures(p.data)) if isinstance(p, Model | Fitted) else p
        for p in predictors
    ]
    network = next((p for p in shown if isinstance(p, Model) and p.data.is_wide), None)
    if network is None:
        return shown
    return [
        replace(p, data=network.data, chosen_plane=network.plane)
        if isinstance(p, Model | Fitted)
        else p
        for p in shown
    ]


def draw_thumbnail(scene: Scene, canvas: Canvas, predictor: Predictor) -> None:
    cells = canvas.width * canvas.height
    style = thumbnail_style(predictor.data, cells)
    if cells < FEWEST_CELLS and style.small_marks and not predictor.data.is_wide:
        style = replace(style, points=False)
    if predictor.data.is_wide:
        scene = replace(scene, camera=Camera.on(predictor))
    draw_plane(scene, canvas, predictor, style)
