"""Models side by side: a plane for each, one chart for all, and a table. Logs use it too."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from tui_nn.app.panels.chart import FEWEST_ROWS, LOSS, dots_legend, loss_chart, points_of
from tui_nn.app.panels.lists import TableColumn, TableRow, draw_table, room_for_names, star
from tui_nn.app.panels.parts import draw_heading, draw_plane
from tui_nn.app.panels.scores import has_test_loss
from tui_nn.app.scene import Scene
from tui_nn.data.planes import Predictor, plane_of
from tui_nn.draw import charts
from tui_nn.draw.canvas import Box, Canvas, Rows, Size, Span, shorten, width_of
from tui_nn.draw.charts import Timeline
from tui_nn.draw.plane import thumbnail_style
from tui_nn.draw.viewport import Camera
from tui_nn.features.races.classics import Fitted
from tui_nn.features.races.entries import bare
from tui_nn.features.races.trials import for_pictures
from tui_nn.runs.snapshot import Snapshot
from tui_nn.training.model import as_network

FEWEST_CELLS = 150  # of a picture in which all the points would not hide the shading
TWO_CHARTS = 22  # rows; with fewer, the lanes of each would merge
NAMED_CURVES = 70  # the columns that a chart needs to name its lanes, and not just number them


class Contender(NamedTuple):
    """One of the models, as this frame shows it."""

    name: str
    short_name: str
    snapshot: Snapshot | None  # until there is something to show
    cells: Sequence[Span]  # of its row in the table
    leads: bool = False
    is_charted: bool = True


def tile_boxes(count: int, size: Size, has_chart: bool) -> list[Box]:
    """Place each plane, with its title. Beside a chart they go in two rows, so that it is tall."""
    width, room = size[0], size[1] - count - 1
    if has_chart:
        down, twentieths = (2, 9) if room >= 2 * FEWEST_ROWS else (1, 12)
        across = math.ceil(count / down)
        each = min(width * twentieths // 20 // across, room * 3 // down)
    else:
        across = best_across(count, (width - 2, room))
        each = (width - 1) // across
    height = room // math.ceil(count / across)
    places = (divmod(index, across) for index in range(count))
    return [Box(column * each, row * height, each - 1, height) for row, column in places]


def best_across(count: int, size: Size) -> int:
    """Find how many tiles to put in a row, so that each has the largest plane under its title."""

    def scale(across: int) -> float:
        return min(size[0] / across / 3, size[1] // math.ceil(count / across) - 1)

    return max(range(1, count + 1), key=scale)


@dataclass(frozen=True, eq=False)
class SideBySide:
    """One frame of the screen."""

    scene: Scene
    contenders: Sequence[Contender]
    columns: Sequence[TableColumn]
    timeline: Timeline | None  # of the chart, if there is one
    chosen: int | None
    choose: Callable[[int], object]
    corner: str = ""  # of the table
    seek: Callable[[int], object] | None = None  # what a click on the chart does with its epoch
    has_planes: bool = True  # without them, the chart takes their room

    def draw(self, canvas: Canvas) -> list[Canvas]:
        """Return each plane's canvas, for a cursor."""
        count = len(self.contenders)
        boxes, room = tile_boxes(count, canvas.size, bool(self.timeline)), canvas.height - count - 1
        canvas = canvas.part(1, 0, canvas.width - 2)
        tiles = [canvas.part(*box) for box in boxes]
        for index, predictor in enumerate(self._predictors() if self.has_planes else ()):
            self._draw_tile(tiles[index], index, predictor)
        if self.timeline is not None and room >= FEWEST_ROWS:
            left = max(box.left + box.width for box in boxes) + 1 if self.has_planes else 0
            self._draw_charts(canvas.part(left, 0, height=room), self.timeline)
        self._draw_table(canvas.part(0, room))
        return [tile.part(0, 1) for tile in tiles]

    def _predictors(self) -> list[Predictor | None]:
        scene, snapshots = self.scene, [each.snapshot for each in self.contenders]
        own = [each.predictor if each and each.has_answers else None for each in snapshots]
        is_slow = any(isinstance(each, Fitted) for each in own) and not scene.plane.takes_points
        place, period = ("planes", scene.data, len(own)), scene.refresh_period if is_slow else 0
        return scene.pictures.get(place, own, partial(on_one_plane, own), period)

    def _draw_tile(self, canvas: Canvas, index: int, predictor: Predictor | None) -> None:
        scene, theme, contender = self.scene, self.scene.theme, self.contenders[index]
        label, name = f"{index + 1}{star(theme) if contender.leads else ' '}", contender.short_name
        if len(label + name) > canvas.width:
            name = bare(name)
        pen = theme.lane_pen(index)._replace(reverse=index == self.chosen)
        canvas.text(0, 0, shorten(label + name, canvas.width), pen)
        if predictor is not None:
            if scene.snapshot.is_picture:  # each log has points of its own
                scene = replace(scene, camera=Camera.on(predictor))
            draw_thumbnail(scene, canvas.part(0, 1), predictor)
        canvas.on_click(partial(self.choose, index))

    def _draw_table(self, canvas: Canvas) -> None:
        theme, contenders = self.scene.theme, self.contenders
        names = [each.name for each in contenders]
        if max(map(len, names)) > room_for_names(canvas.width, self.columns) - 2:
            names = [each.short_name for each in contenders]
        rows = [
            TableRow((f"{index + 1} {names[index]}", theme.lane_pen(index)), each.cells, each.leads)
            for index, each in enumerate(contenders)
        ]
        draw_table(canvas, theme, self.columns, rows, self.chosen, self.choose, self.corner)

    @property
    def _charted(self) -> dict[int, Snapshot]:
        numbered = enumerate(self.contenders)
        return {at: each.snapshot for at, each in numbered if each.snapshot and each.is_charted}

    def _draw_charts(self, canvas: Canvas, timeline: Timeline) -> None:
        """With room for one chart, the test loss has it, unless batch losses are asked for."""
        if not all(map(has_test_loss, self._charted.values())):
            self._draw_chart(canvas, "Loss", timeline)
        elif canvas.height >= TWO_CHARTS:
            half = canvas.height // 2
            self._draw_chart(canvas.part(height=half), "Training loss", timeline)
            self._draw_chart(canvas.part(0, half), "Test loss", timeline, of_test=True)
        elif self.scene.style.batch_losses:
            self._draw_chart(canvas, "Training loss", timeline)
        else:
            self._draw_chart(canvas, "Test loss", timeline, of_test=True)

    def _draw_chart(
        self, canvas: Canvas, title: str, timeline: Timeline, of_test: bool = False
    ) -> None:
        scene, theme, charted = self.scene, self.scene.theme, self._charted
        chosen, dotted, legend = self.chosen or 0, None, []
        if scene.style.batch_losses and not of_test:
            dotted = self.contenders[chosen].snapshot
            legend = [dots_legend(theme, f"batch, lane {chosen + 1}")]
        if not legend or canvas.width >= 44:
            title += ", log scale"
        elif canvas.width < 31:
            title = "Loss"
        canvas = draw_heading(canvas, title, theme, legend, theme.test if of_test else None)

        def curve(index: int, snapshot: Snapshot) -> charts.Curve:
            rows = snapshot.history.at(timeline.spread(2 * canvas.width), snapshot.epoch)
            points, number = points_of(rows, LOSS.test if of_test else LOSS.train), str(index + 1)
            name = f"{number} {self.contenders[index].short_name}"
            label = shorten(name, 24) if canvas.width >= NAMED_CURVES else number
            return charts.Curve(points, theme.lane_pen(index), number, label=label)

        def make() -> Rows:
            curves = [curve(index, snapshot) for index, snapshot in charted.items()]
            dots = dotted.batch_losses if dotted else ()
            room = 1 + max(width_of(each.label) for each in curves)
            return loss_chart(curves, canvas.size, timeline, theme, dots, label_room=room)

        runs = tuple(snapshot.identity for snapshot in charted.values())
        place = "lanes' chart", runs, of_test, dotted and chosen, canvas.size, theme, timeline
        subject = [(snapshot.metrics, snapshot.version) for snapshot in charted.values()]
        canvas.paste(scene.pictures.get(place, subject, make, scene.refresh_period))
        if seek := self.seek:

            def point_at(x: int, y: int) -> None:
                seek(charts.epoch_at(x, canvas.width, timeline))

            canvas.on_mouse(point_at, point_at)


def on_one_plane(predictors: Sequence[Predictor | None]) -> list[Predictor | None]:
    """Classic models have no plane of their own, so with many columns they borrow a network's.

    They are slow to answer, so they are shown a sample of a long table.
    """
    if not any(isinstance(predictor, Fitted) for predictor in predictors):
        return list(predictors)
    drawn = [predictor for predictor in predictors if predictor is not None]
    network = next(filter(None, map(as_network, drawn)), None)
    if network is not None and not plane_of(network.data).takes_points:
        shared = replace(network, data=for_pictures(network.data)).plane
        return [each and each.on_plane(shared) for each in predictors]
    return [each and each.on_plane(plane_of(for_pictures(each.data))) for each in predictors]


def draw_thumbnail(scene: Scene, canvas: Canvas, predictor: Predictor) -> None:
    cells = canvas.width * canvas.height
    style = thumbnail_style(predictor.data, cells)
    if cells < FEWEST_CELLS and style.small_marks:
        style = replace(style, most_points=cells // 3)
    draw_plane(scene, canvas, predictor, style)
