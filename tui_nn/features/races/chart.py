"""The loss curves of a race's networks, on one chart."""

from tui_nn.app.panels.chart import FEWEST_ROWS, LOSS, dots_legend, loss_chart, points_of
from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.scene import Scene
from tui_nn.draw import charts
from tui_nn.draw.canvas import Canvas, Rows, shorten, width_of
from tui_nn.draw.scales import Timeline
from tui_nn.features.races.race import Race

TWO_CHARTS = 22  # rows; with fewer, the lanes of each would merge
NAMED_CURVES = 70  # the columns that a chart needs to name its lanes, and not just number them


def draw_charts(scene: Scene, canvas: Canvas, race: Race, chosen: int) -> None:
    """With room for one chart, the test loss has it, unless batch losses are asked for."""
    if canvas.height < FEWEST_ROWS:
        return
    if race.has_test_points and canvas.height >= TWO_CHARTS:
        half = canvas.height // 2
        _draw_chart(scene, canvas.part(height=half), race, chosen, of_test=False)
        _draw_chart(scene, canvas.part(0, half), race, chosen, of_test=True)
    else:
        of_test = race.has_test_points and not scene.style.batch_losses
        _draw_chart(scene, canvas, race, chosen, of_test)


def _draw_chart(scene: Scene, canvas: Canvas, race: Race, chosen: int, of_test: bool) -> None:
    theme, lanes = scene.theme, race.networks
    title = "Test loss" if of_test else "Training loss" if race.has_test_points else "Loss"
    dotted, legend = None, []
    if scene.style.batch_losses and not of_test:
        dotted = lanes[chosen].run
        legend = [dots_legend(theme, f"batch, lane {chosen + 1}")]
    if not legend or canvas.width >= 44:
        title += ", log scale"
    elif canvas.width < 31:
        title = "Loss"
    canvas = draw_heading(canvas, title, theme, legend, theme.test if of_test else None)
    size, timeline = canvas.size, Timeline.up_to(race.epoch, race.goal)

    def curve(index: int) -> charts.Curve:
        rows = lanes[index].run.history.at(timeline.spread(2 * size[0]))
        number, points = str(index + 1), points_of(rows, LOSS.test if of_test else LOSS.train)
        label = f"{number} {race.short_names[index]}" if size[0] >= NAMED_CURVES else number
        return charts.Curve(points, theme.lane_pen(index), number, label=shorten(label, 24))

    def make() -> Rows:
        curves = [
            curve(index)
            for index, lane in enumerate(lanes)
            if not (lane.run.has_diverged and race.running)  # it would flatten the rest
        ]
        dots = dotted.batch_losses_so_far() if dotted else ()
        room = 1 + max(width_of(each.label) for each in curves)
        return loss_chart(curves, size, timeline, theme, dots, label_room=room)

    subject = [lane.run.metrics for lane in lanes]
    place = ("race chart", of_test, dotted, size, theme, race, timeline)
    canvas.paste(scene.pictures.get(place, subject, make, scene.refresh_period))
