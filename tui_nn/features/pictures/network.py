"""The network view for pictures. A first-layer unit has a weight for each pixel, so it is one."""

from functools import partial

import numpy as np

from tui_nn.app.feature import Needs
from tui_nn.app.panels.parts import draw_heading, draw_tabs
from tui_nn.app.panels.scores import draw_scores
from tui_nn.app.scene import Scene
from tui_nn.arrays import Floats
from tui_nn.data.pictures import as_pictures, shape_of
from tui_nn.draw.canvas import Box, Canvas, Size, Span, shorten
from tui_nn.features.pictures.cells import (
    bar,
    cells_for,
    draw_probabilities,
    has_greys,
    ink_cells,
    signed_cells,
)
from tui_nn.features.pictures.gallery import Wall
from tui_nn.features.pictures.pad import pad_of
from tui_nn.runs.neurons import Unit, class_of, unit_name, unit_values
from tui_nn.training.model import Model
from tui_nn.views.network.edges import shares_of
from tui_nn.views.network.pages import LayersPage, NeuronPage, sign_key
from tui_nn.views.network.view import NetworkView

SIDE = 23  # columns, which leave room for six of the digits' units side by side
ANSWER_WIDTH = 7


def weight_picture(model: Model, unit: int) -> Floats:
    return shares_of(model.row_weights[unit]).reshape(shape_of(model.data))


def lighting(model: Model, row: Floats) -> Floats:
    """Give each first-layer unit's value as a share of the largest, or each class's probability."""
    if not model.settings.hidden:
        return np.asarray(model.probabilities(row[None])[-len(model.row_weights) :, 0])
    units = [Unit(1, at) for at in range(model.settings.hidden[0])]
    return shares_of(unit_values(model, row[None], units)[:, 0])


def _wall_box(size: Size) -> Box:
    return Box(1, 1, size[0] - max(SIDE, size[0] // 4) - 3, size[1] - 1)


class UnitsPage(LayersPage):
    """The first layer, lit by the picture on the pad."""

    @property
    def _wall(self) -> Wall:
        """Make the pictures as large as lets them all fit, within reason."""
        model, size = self.context.snapshot.model, _wall_box(self.context.view_size).size
        walls = [Wall.within(size, shape_of(model.data), lines) for lines in range(2, 9)]
        return next((w for w in walls if w.across * w.down >= len(model.row_weights)), walls[-1])

    def steer(self, dx: int, dy: int) -> None:
        count = len(self.context.snapshot.model.row_weights)
        self.selection.choose(Unit(1, self._wall.stepped(self.selection.row_in(1), count, dx, dy)))

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, model, wall = scene.theme, scene.model, self._wall
        lights, chosen = (
            lighting(model, pad_of(self.context.session).given),
            self.selection.row_in(1),
        )
        canvas.on_mouse(wheel=lambda direction: self.steer(0, -direction))
        for at, frame in wall.frames(canvas, len(lights), chosen).items():
            unit, weights = Unit(1, at), weight_picture(model, at)
            if lights[at] or not model.settings.hidden:
                frame.paste(signed_cells(weights, wall.picture, theme))
            else:
                greys = (weights + 1) / 5 if has_greys(theme) else np.zeros(weights.shape)
                frame.paste(ink_cells(greys, wall.picture, theme))
            name = shorten(class_of(model, unit) or unit_name(model, unit), frame.width - 3)
            y, pen = frame.height - 1, theme.selected if at == chosen else theme.muted
            start = max(frame.text(0, y, name, pen) + 1, 4)
            light = bar(
                abs(lights[at]),
                frame.width - start,
                "━",
                theme.class_pen(int(lights[at] > 0)),
                theme,
            )
            frame.spans(start, y, light)
            frame.on_click(partial(self.selection.choose, unit))

    def status(self, scene: Scene) -> list[Span]:
        words = "; each output is a template for its class"
        if scene.model.settings.hidden:
            words = "; bars are the units' values, and grey is zero"
        if not scene.theme.has_colour:
            return [(f"- is negative, + positive{words}", scene.theme.muted)]
        return [*sign_key(scene.theme), (words, scene.theme.muted)]


class UnitPage(NeuronPage):
    """One unit's weights, large, with the chosen one marked."""

    def status(self, scene: Scene) -> list[Span]:
        spans = super().status(scene)
        return spans[:-1] if self.selection.unit.column == 1 else spans  # which has no boundary

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        if self.selection.unit.column != 1:
            super().draw(canvas, scene)
            return
        weights = weight_picture(scene.model, self.selection.unit.row)
        columns, rows = size = cells_for(weights.shape, (canvas.width, canvas.height - 1))
        canvas.paste(signed_cells(weights, size, scene.theme), 0, 1)
        if self.selection.source < weights.size:
            y, x = (np.add(divmod(self.selection.source, len(weights.T)), 0.5)) / weights.shape
            canvas.text(int(x * columns), 1 + int(y * rows), "+", scene.theme.cursor)


class PictureNetworkView(NetworkView):
    """Its first two pages show weights as pictures, and its side shows the pad's."""

    page_kinds = (UnitsPage, UnitPage, *NetworkView.page_kinds[2:])

    def still_applies(self) -> bool:
        return self.context.has(Needs.PICTURES)

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        if self.page != UnitsPage.name:
            super().draw(canvas, scene)
            return
        theme, box, pad = scene.theme, _wall_box(canvas.size), pad_of(self.context.session)
        draw_tabs(canvas.part(1, 0, box.width), self.pages, self.page, theme, self.turn_to)
        self.current_page.draw(canvas.part(*box), scene)
        side = canvas.part(box.width + 2, 0, canvas.width - box.width - 3)
        side = draw_heading(side, "It reads", theme, [(str(scene.model.network), theme.muted)])
        bars = min(len(scene.data.classes), 10, side.height - 6)
        room = side.width - ANSWER_WIDTH, min(side.height - bars - 2, 14)
        rows = cells_for(shape_of(scene.data), room)[1]
        self.draw_prediction(scene, side.part(height=rows))
        gap = 1 if side.height >= rows + bars + 4 else 0
        draw_probabilities(scene, side.part(0, rows + gap, height=bars), pad.given, pad.label)
        draw_scores(scene, side.part(0, rows + bars + 2 * gap))

    def draw_prediction(self, scene: Scene, canvas: Canvas) -> None:
        theme, row = scene.theme, pad_of(self.context.session).given
        picture = as_pictures(scene.data, row)[0]
        size = cells_for(picture.shape, (canvas.width - ANSWER_WIDTH, canvas.height))
        canvas.paste(ink_cells(picture, size, theme))
        answer = scene.data.classes[int(scene.model.predict(row[None])[0])]
        words = shorten(theme.spell(f" → {answer}"), canvas.width - size[0])
        canvas.text(size[0], (size[1] - 1) // 2, words, theme.strong)
