"""A predictor's plane, made off the event loop if it is costly."""

from tui_nn.app.scene import Scene, is_heavy
from tui_nn.data.dataset import Predictor
from tui_nn.draw.canvas import Canvas
from tui_nn.draw.plane import PlaneStyle, paint_plane
from tui_nn.draw.theme import Theme
from tui_nn.plugins.faults import PluginError


def draw_plane(scene: Scene, canvas: Canvas, model: Predictor, style: PlaneStyle) -> None:
    theme, view = scene.theme, scene.camera.viewport(*canvas.size)
    samples = view.columns * view.rows * (2 if style.lines == "none" else 10)
    rows = scene.pictures.latest(
        ("plane", canvas.left, canvas.top, model.data.name),
        (model, view, theme, style),
        lambda: paint_plane(model, view, theme, style),
        is_heavy(model, samples),
    )
    canvas.paste(rows or [])


def draw_fault(canvas: Canvas, error: PluginError, theme: Theme) -> None:
    canvas.fill(theme.text)
    page = canvas.part(2, 1, canvas.width - 4)
    row = page.paragraph(0, str(error), theme.bad)
    page.paragraph(row + 1, "This picture cannot be drawn, but the run is safe.", theme.muted)
