"""The race view: a plane for each lane, one chart for all, and a table."""

import math
from functools import partial
from itertools import combinations

import numpy as np

from tui_nn.app.context import Context, View
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.editor import NO_TEST_POINTS
from tui_nn.app.keymap import ARROWS, DIRECTIONS, LETTERS, command
from tui_nn.app.panels.chart import FEWEST_ROWS, LOSS, dots_legend, loss_chart, points_of
from tui_nn.app.panels.parts import draw_heading, draw_plane
from tui_nn.app.panels.scores import score_name
from tui_nn.app.scene import Scene
from tui_nn.app.session import Session
from tui_nn.draw import charts
from tui_nn.draw.canvas import Canvas, Rows, Span, shorten, width_of
from tui_nn.draw.plane import thumbnail_style
from tui_nn.draw.scales import Timeline
from tui_nn.errors import UserError
from tui_nn.features.races.race import Race, short_names
from tui_nn.features.races.ready import CURES, ready_races
from tui_nn.features.races.table import draw_race_table, star, target_words
from tui_nn.settings.overrides import Overrides

TWO_CHARTS = 22  # rows; with fewer, the lanes of each would merge
NAMED_CURVES = 70  # the columns that a chart needs to name its lanes, and not just number them


def current_race(session: Session) -> Race | None:
    return session.stand_in if isinstance(session.stand_in, Race) else None


class RaceView(View):
    """Shows the race that it is given, or else the one that the session has."""

    name = "race"
    heading, key_closes = "Race", False

    def __init__(self, context: Context, page: str | None = None, race: Race | None = None) -> None:
        super().__init__(context, page)
        race = race or current_race(context.session)
        if race is None:
            raise UserError("There is nothing to race on; add some points first.")
        self._race, self._chosen = race, 0

    @classmethod
    def open(cls, context: Context) -> None:
        def begin(lanes: list[Overrides]) -> None:
            context.show(cls(context, race=Race(context.board.source, context.run, lanes)))

        run, choices = context.run, []
        for name, lanes in ready_races(run.settings, run.data).items():
            if name == CURES and not run.data.test.any():
                refuse = partial(context.prompts.say, NO_TEST_POINTS)
                choices.append(Choice(name, refuse, "needs test points"))
            else:
                choices.append(Choice(name, partial(begin, lanes), _describe(lanes)))
        context.prompts.open(Chooser(f"Race on {context.run.data.name}", choices))

    def enter(self) -> None:
        self.context.session.set_stand_in(self._race)

    def leave(self) -> None:
        self.context.session.set_stand_in(None)

    def still_applies(self) -> bool:
        return self.context.session.stand_in is self._race

    @command(" ".join(ARROWS | LETTERS), "Choose a lane", label="↑↓", hint="lane", rank=11)
    def choose(self, key: str) -> None:
        self._chosen = (self._chosen + sum(DIRECTIONS[key])) % len(self._race.lanes)

    @command("enter", "Make this lane the main run", control="views", hint="keep", rank=12)
    def adopt(self) -> None:
        lane = self._race.lanes[self._chosen]
        lane.run.pause(self._race.paused)
        self.context.board.adopt(lane.run)
        self.context.session.set_stand_in(None)
        self.context.prompts.say(f"The lane {lane.name} is now the main run.")

    @command("r", "Run the race again", control="restart", hint="again", rank=13)
    def restart(self) -> None:
        self._race = self._race.again(self.context.board.source, self.context.run)
        self.enter()

    @command("p", "Show or hide the chosen lane's batch losses", hint="batch", rank=14)
    def toggle_batch_losses(self) -> None:
        self.context.plane.toggle_batch_losses()

    def status(self, scene: Scene) -> list[Span]:
        theme, race = scene.theme, self._race
        spans = [(f"speed {scene.speed}  ", theme.text)]
        if leader := race.leader:
            where = "test " if race.has_test_points else ""
            why = f"best {where}{score_name(race.data)}"
            if race.is_at_target(leader):
                why = f"first to {where}{target_words(race)}"
            spans.append(
                (f"{star(theme)} {race.lanes.index(leader) + 1} leads: {why}  ", theme.good)
            )
        return [*spans, (_describe_starts(race), theme.muted)]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        """The planes go in two rows if there is room, so that the charts beside them are tall."""
        lanes = self._race.lanes
        table_rows = len(lanes) + 1
        room = canvas.height - table_rows
        down = 2 if room >= 2 * FEWEST_ROWS else 1
        across = math.ceil(len(lanes) / down)
        width = min(canvas.width * (9 if down == 2 else 12) // 20 // across, room * 3 // down)
        for index in range(len(lanes)):
            line, place = divmod(index, across)
            box = canvas.part(1 + place * width, line * (room // down), width - 1, room // down)
            self._draw_lane(scene, box, index)
        left = 1 + across * width
        self._draw_charts(scene, canvas.part(left, 0, canvas.width - left - 1, room))
        table = canvas.part(1, room, canvas.width - 2)
        draw_race_table(scene, table, self._race, self._chosen, self._pick)

    def _draw_lane(self, scene: Scene, canvas: Canvas, index: int) -> None:
        theme, lane = scene.theme, self._race.lanes[index]
        pen = theme.lane_pen(index)._replace(reverse=index == self._chosen)
        label = f"{index + 1}{star(theme) if lane is self._race.leader else ' '}"
        name = self._race.short_names[index]
        if len(label + name) > canvas.width:
            name = _bare(name)
        canvas.text(0, 0, shorten(label + name, canvas.width), pen)
        model, picture = lane.run.model, canvas.part(0, 1)
        style = thumbnail_style(model.data, picture.width * picture.height)
        draw_plane(scene, picture, model, style)
        canvas.on_click(partial(self._pick, index))

    def _pick(self, index: int) -> None:
        self._chosen = index

    def _draw_charts(self, scene: Scene, canvas: Canvas) -> None:
        """With room for one chart, the test loss has it, unless batch losses are asked for."""
        if canvas.height < FEWEST_ROWS:
            return
        has_test = self._race.has_test_points
        if has_test and canvas.height >= TWO_CHARTS:
            half = canvas.height // 2
            self._draw_chart(scene, canvas.part(height=half), of_test=False)
            self._draw_chart(scene, canvas.part(0, half), of_test=True)
        else:
            self._draw_chart(scene, canvas, of_test=has_test and not scene.style.batch_losses)

    def _draw_chart(self, scene: Scene, canvas: Canvas, of_test: bool) -> None:
        race, theme = self._race, scene.theme
        title = "Test loss" if of_test else "Training loss" if race.has_test_points else "Loss"
        dotted, legend = None, []
        if scene.style.batch_losses and not of_test:
            dotted = race.lanes[self._chosen].run
            legend = [dots_legend(theme, f"batch, lane {self._chosen + 1}")]
        if not legend or canvas.width >= 44:
            title += ", log scale"
        elif canvas.width < 31:
            title = "Loss"
        canvas = draw_heading(canvas, title, theme, legend, theme.test if of_test else None)
        size, timeline = canvas.size, Timeline.up_to(race.epoch, race.goal)

        def curve(index: int) -> charts.Curve:
            rows = race.lanes[index].run.history.at(timeline.spread(2 * size[0]))
            number, points = str(index + 1), points_of(rows, LOSS.test if of_test else LOSS.train)
            label = f"{number} {race.short_names[index]}" if size[0] >= NAMED_CURVES else number
            return charts.Curve(points, theme.lane_pen(index), number, label=shorten(label, 24))

        def make() -> Rows:
            curves = [
                curve(index)
                for index, lane in enumerate(race.lanes)
                if not (lane.run.has_diverged and race.running)  # it would flatten the rest
            ]
            dots = dotted.batch_losses_so_far() if dotted else ()
            room = 1 + max(width_of(each.label) for each in curves)
            return loss_chart(curves, size, timeline, theme, dots, label_room=room)

        subject = [lane.run.metrics for lane in race.lanes]
        place = ("race chart", of_test, dotted, size, theme, race, timeline)
        canvas.paste(scene.pictures.get(place, subject, make, scene.refresh_period))


def _describe_starts(race: Race) -> str:
    alike = [np.array_equal(a.run.start, b.run.start) for a, b in combinations(race.lanes, 2)]
    if all(alike):
        return "Same starting weights"
    return "Some starting weights differ" if any(alike) else "Different starting weights"


def _bare(name: str) -> str:
    return name.replace("rate ", "").replace("hidden ", "")


def _describe(lanes: list[Overrides]) -> str:
    names = short_names(lanes)
    is_one_setting = len({name.split()[0] for name in names}) == 1
    return " · ".join(map(_bare, names) if is_one_setting else names).replace(" rate ", " ")
