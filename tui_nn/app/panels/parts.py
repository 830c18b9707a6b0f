"""What views are made of: a heading, a row of tabs, and a plane."""

from collections.abc import Callable, Sequence
from functools import partial

from tui_nn.app.scene import Scene, is_heavy
from tui_nn.data.dataset import Dataset
from tui_nn.data.planes import POOR_AGREEMENT, Predictor
from tui_nn.draw.canvas import Canvas, Pen, Span, shorten, width_of
from tui_nn.draw.plane import PlaneStyle, paint_plane
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Camera
from tui_nn.plugins.faults import PluginError
from tui_nn.text import percent


def draw_heading(
    canvas: Canvas, title: str, theme: Theme, remark: Sequence[Span] = (), pen: Pen | None = None
) -> Canvas:
    """The remark goes at the right end, if it fits. Returns the room beneath."""
    end = canvas.text(
        0, 0, f"{shorten(title, canvas.width - 1)} ", (pen or theme.text)._replace(bold=True)
    )
    canvas.text(end, 0, "─" * (canvas.width - end), theme.faint)
    start = canvas.width - sum(width_of(text) for text, _ in remark) - 1
    if remark and start >= end - 1:
        canvas.spans(start, 0, [(" ", theme.text), *remark])
    return canvas.part(0, 1)


def draw_tabs(
    canvas: Canvas, names: Sequence[str], chosen: str, theme: Theme, pick: Callable[[str], object]
) -> int:
    """Return the column after the last tab."""
    x = 0
    for name in names:
        end = canvas.text(x, 0, f" {name} ", theme.selected if name == chosen else theme.muted)
        canvas.part(x, 0, end - x, 1).on_click(partial(pick, name))
        x = end + 1
    return x


def draw_plane(scene: Scene, canvas: Canvas, model: Predictor, style: PlaneStyle) -> None:
    theme, camera = scene.theme, scene.camera
    if not model.plane.is_drawn:
        return
    if not (model.plane.takes_points or model.plane is scene.plane):
        camera = Camera.on(model)  # such as a race's lane, which is drawn on its own plane
    view = camera.viewport(*canvas.size)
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


def faithfulness(agreement: float) -> str:
    """Say how well the shading of a flat picture stands for a model of many columns."""
    share = percent(max(agreement, 0), 0)
    return f"off: {share} faithful" if agreement < POOR_AGREEMENT else f"{share} faithful"


def row_name(data: Dataset, row: int) -> str:
    """Name a point by its line in its table, and by any id there."""
    name, called = data.place_of(row), shorten(data.id_of(row), 20)
    if called.isdecimal():
        return f"{name} (id {called})"
    return f"{name} ({called})" if called else name
