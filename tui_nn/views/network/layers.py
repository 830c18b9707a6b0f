"""The network view's first page: the diagram, in which a neuron is chosen."""

from functools import partial

from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Size, Span
from tui_nn.runs.neurons import Unit
from tui_nn.views.network.diagram import draw_diagram, dropped_now
from tui_nn.views.network.layout import Block, lay_out
from tui_nn.views.network.page import Page, dead_and_gradient, page_box


class LayersPage(Page):
    """The whole network at a glance."""

    name, arrows_word, enter_word = "layers", "neuron", "open"

    def _blocks(self, column: int, size: Size | None = None) -> dict[int, Block]:
        """Return the layers that are in sight while this one is chosen."""
        size = size or page_box(self.context.view_size).size
        blocks = lay_out(
            self.context.snapshot.model.network.sizes, size, column, self.selection.row_in
        )
        return {block.column: block for block in blocks}

    def steer(self, dx: int, dy: int) -> None:
        """Move to the next picture on screen. A stride sideways leaves the layer at once."""
        column, row = self.selection.unit
        block = self._blocks(column)[column]
        line, place = divmod(row, block.across)
        if dy:
            line = max(0, min(line + dy, (block.count - 1) // block.across))
            self.selection.choose(Unit(column, line * block.across + place))
        elif abs(dx) == 1 and 0 <= place + dx < block.across and row + dx < block.count:
            self.selection.choose(Unit(column, row + dx))
        else:
            self._cross(column, 1 if dx > 0 else -1, block.middle(row))

    def _cross(self, column: int, direction: int, height: float) -> None:
        """Choose the nearest picture of the next layer."""
        if block := self._blocks(column + direction).get(column + direction):
            last = self.selection.row_in(block.column)

            def distance(row: int) -> tuple[float, int, bool]:
                rise = abs(block.middle(row) - height)
                return rise, direction * block.box(row).left, row != last

            self.selection.choose(Unit(block.column, min(block.shown, key=distance)))

    def activate(self) -> str:
        return "neuron"

    def status(self, scene: Scene) -> list[Span]:
        theme = scene.theme
        spans = [("In pictures . is negative, / positive", theme.muted)]
        if theme.has_colour:
            spans = [
                ("blue", theme.class_pen(0)),
                (" is negative, ", theme.muted),
                ("amber", theme.class_pen(1)),
                (" positive", theme.muted),
            ]
        sizes, blocks = scene.model.network.sizes, self._blocks(self.selection.unit.column)
        if hidden := sum(sizes) - sum(len(block.shown) for block in blocks.values()):
            return [*spans, (f"; {hidden:,} of {sum(sizes):,} units out of sight", theme.muted)]
        if scene.model.settings.dropout:
            return [
                *spans,
                (f"; dropout turns {len(dropped_now(scene))} off for this step", theme.muted),
            ]
        if scene.model.loss.readout.has_output_per_class:
            return [*spans, ("; each output has its class's colour", theme.muted)]
        return [*spans, ("; a stronger edge is a larger weight", theme.muted)]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        chosen = self.selection.unit
        blocks = list(self._blocks(chosen.column, canvas.size).values())
        draw_diagram(scene, canvas, blocks, chosen, dead_and_gradient(scene)[0])
        canvas.on_mouse(wheel=lambda direction: self.steer(0, -direction))
        for block in blocks:
            for row in block.shown:
                choose = partial(self.selection.choose, Unit(block.column, row))
                canvas.part(*block.box(row)).on_click(choose)
                canvas.part(*block.name_box(row)).on_click(choose)
