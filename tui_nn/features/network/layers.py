"""The network view's first page: the layers side by side, with a live picture of each unit."""

from functools import partial
from itertools import pairwise

from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Floats
from tui_nn.draw.canvas import Canvas, Rows, Size, Span, shorten
from tui_nn.draw.theme import Theme
from tui_nn.features.network import wires
from tui_nn.features.network.layout import Block, lay_out
from tui_nn.features.network.page import Page, dead_and_gradient, page_box
from tui_nn.features.network.pictures import thumbnails
from tui_nn.features.network.wires import draw_grid, draw_wiring, has_grid
from tui_nn.runs.neurons import Unit, dropped_units, unit_name
from tui_nn.training.model import Model

FEW_CELLS = 250  # Pictures that cover no more than this follow every frame of training.
MANY_CELLS = 650  # Pictures that cover this many are renewed as often as a chart.


class LayersPage(Page):
    """The whole network at a glance."""

    name, arrows_word, enter_word = "layers", "neuron", "open"

    def _blocks(self, column: int, size: Size | None = None) -> dict[int, Block]:
        """Return the layers that are in sight while this one is chosen."""
        size = size or page_box(self.context.view_size).size
        blocks = lay_out(self.context.run.model.network.sizes, size, column, self.selection.row_in)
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
            self._cross(column, 1 if dx > 0 else -1, block.wire_row(row))

    def _cross(self, column: int, direction: int, height: int) -> None:
        """Choose the nearest picture of the next layer."""
        if block := self._blocks(column + direction).get(column + direction):
            last = self.selection.row_in(block.column)

            def distance(row: int) -> tuple[int, int, bool]:
                rise = abs(block.wire_row(row) - height)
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
                (f"; dropout turns {len(_dropped(scene))} off for this step", theme.muted),
            ]
        name = unit_name(scene.model, self.selection.unit)
        return [*spans, (f"; the weights of {name} are lit", theme.muted)]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        chosen = self.selection.unit
        blocks = list(self._blocks(chosen.column, canvas.size).values())
        lagging = _model_to_show(scene, blocks)
        pictures, weights = _pictures(scene, lagging, blocks), _weights(scene.model)
        dropped = _dropped(scene)
        canvas.on_mouse(wheel=lambda direction: self.steer(0, -direction))
        _draw_headings(scene, canvas, blocks)
        for left, right in pairwise(blocks):
            start = left.left + left.width
            gap = canvas.part(start, 0, right.left - start)
            if has_grid(left, right):
                draw_grid(gap, left.column, _weights(lagging)[left.column], chosen, scene.theme)
            else:
                _extend_last_wire(scene, canvas, left)
                draw_wiring(gap, left, right, weights[left.column], chosen, scene.theme)
        for block in blocks:
            shares = _shares_with(chosen, block, weights)
            for row in block.shown:
                unit, box = Unit(block.column, row), canvas.part(*block.box(row))
                self._draw_name(scene, box, unit, None if shares is None else shares[row])
                if unit in dropped:
                    _draw_dropped(box.part(0, 1), scene.theme)
                else:
                    box.paste(pictures.get(unit, []), 0, 1)
                if not scene.theme.has_colour:  # a pale picture would have no edge
                    for edge in (0, box.width - 1):
                        box.paste([[("│", scene.theme.faint)]] * box.height, edge, 1)
                box.on_click(partial(self.selection.choose, unit))
            _draw_out_of_sight(scene, canvas, block)

    def _draw_name(self, scene: Scene, canvas: Canvas, unit: Unit, share: float | None) -> None:
        """After the name comes its state, or else a bar for its weight with the chosen neuron."""
        theme, model = scene.theme, scene.model
        name = unit_name(model, unit)
        is_hidden = 0 < unit.column < len(model.network.sizes) - 1
        if is_hidden and canvas.width < 8 and ("." in name or len(name) >= canvas.width):
            name = str(unit.row + 1)  # The heading tells the layer.
        pen = theme.selected if unit == self.selection.unit else theme.muted
        end = canvas.text(0, 0, shorten(name, canvas.width), pen)
        room, is_output = canvas.width - end, unit.column == len(model.network.sizes) - 1
        if unit in dead_and_gradient(scene)[0]:
            canvas.text(end, 0, " dead" if room > 4 else "✗", theme.bad)
        elif is_output and model.loss.readout.has_output_per_class:
            canvas.text(end + 1, 0, theme.mark(unit.row), theme.class_pen(unit.row))
        elif share is not None:
            length = round(abs(share) * room)
            canvas.text(end, 0, *wires.weight_stroke(share, length, theme))


def _weights(model: Model) -> list[Floats]:
    return [layer[:, :-1] for layer in model.network.layers(model.parameters)]


def _dropped(scene: Scene) -> set[Unit]:
    """While training, the masks change far faster than an eye can follow, so a few are shown."""
    position, period = scene.snapshot.position, 2 * scene.refresh_period
    place = "dropped", scene.snapshot.identity, scene.model.settings
    return scene.pictures.get(
        place, position, partial(dropped_units, scene.model, position), period
    )


def _draw_dropped(canvas: Canvas, theme: Theme) -> None:
    canvas.fill(theme.banner)
    word = "dropped" if canvas.width >= len("dropped") else "off"
    canvas.text((canvas.width - len(word)) // 2, (canvas.height - 1) // 2, word, theme.banner)


def _shares_with(chosen: Unit, block: Block, weights: list[Floats]) -> Floats | None:
    """Return the weights between a wide layer and the chosen neuron, if the two are joined."""
    if block.is_wide and block.column == chosen.column - 1:
        return wires.shares_of(weights[block.column][chosen.row])
    if block.is_wide and block.column == chosen.column + 1:
        return wires.shares_of(weights[chosen.column][:, chosen.row])
    return None


def _model_to_show(scene: Scene, blocks: list[Block]) -> Model:
    """While training, many pictures are renewed less often than a few, to spare the link."""
    model = scene.model
    cells = sum(len(block.shown) * block.picture[0] * block.picture[1] for block in blocks)
    period = 0 if cells <= FEW_CELLS else scene.refresh_period * min(cells / MANY_CELLS, 2.5)
    place = "model shown", scene.snapshot.identity, model.network, model.data, model.settings
    return scene.pictures.get(place, model, lambda: model, period)


def _pictures(scene: Scene, model: Model, blocks: list[Block]) -> dict[Unit, Rows]:
    units = [Unit(block.column, row) for block in blocks for row in block.shown]
    (width, height), theme = blocks[0].picture, scene.theme
    viewport = scene.camera.viewport(width, height)
    pictures = scene.pictures.latest(
        ("thumbnails", model.network),
        (model, viewport, units, theme),
        lambda: thumbnails(model, viewport, units, theme),
        is_heavy(model, 2 * width * height, with_data=False),
    )
    return pictures or {}


def _draw_headings(scene: Scene, canvas: Canvas, blocks: list[Block]) -> None:
    last = len(scene.model.network.sizes) - 1
    ends = [block.left - 1 for block in blocks[1:]] + [canvas.width + 1]
    for block, end in zip(blocks, ends, strict=True):
        column = block.column
        names = {0: ("inputs", "in"), last: ("output", "out")}
        before = "← " if block is blocks[0] and column > 0 else ""
        after = " →" if block is blocks[-1] and column < last else ""
        long, short = (
            f"{before}{name}{after}"
            for name in names.get(column, (f"layer {column}", f"L{column}"))
        )
        room = canvas.part(block.left, 0, end - block.left)
        draw_heading(room, long if len(long) < room.width else short, scene.theme)


def _extend_last_wire(scene: Scene, canvas: Canvas, block: Block) -> None:
    """A last row that is not full ends short of the gap."""
    last, y = block.box(block.shown[-1]), block.wire_row(block.shown[-1])
    start = last.left + last.width
    canvas.text(start, y, "─" * (block.left + block.width - start), scene.theme.faint)


def _draw_out_of_sight(scene: Scene, canvas: Canvas, block: Block) -> None:
    counts = {"↑": block.shown.start, "↓": block.count - block.shown.stop}
    if text := " ".join(f"{arrow}{count}" for arrow, count in counts.items() if count):
        text = f"{text} more" if len(text) + 5 <= block.width else text
        canvas.text(block.left, block.bottom, text, scene.theme.accent)
