"""What stands in for a picture when a plug-in fails while it is being made."""

from tui_nn.draw.canvas import Canvas
from tui_nn.draw.look import Look
from tui_nn.plugins.faults import PluginError


def draw_fault(canvas: Canvas, error: PluginError, look: Look) -> None:
    canvas.fill(look.text)
    page = canvas.part(2, 1, canvas.width - 4)
    row = page.paragraph(0, str(error), look.bad)
    page.paragraph(row + 1, "This picture cannot be drawn, but the run is safe.", look.muted)
