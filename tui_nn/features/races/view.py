"""The race view: a plane for each lane, one chart for all, and a table."""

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
from tui_nn.draw.canvas import Canvas, Rows, Span, shorten
from tui_nn.draw.plane import thumbnail_style
from tui_nn.draw.scales import Timeline
from tui_nn.errors import UserError
from tui_nn.features.races.race import Race, short_names
from tui_nn.features.races.ready import CURES, ready_races
from tui_nn.features.races.table import draw_race_table, star, target_words
from tui_nn.settings.overrides import Overrides

TWO_CHARTS = 70  # the columns that the training and the test loss need side by side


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
        theme, lanes, leader = scene.theme, self._race.lanes, self._race.leader
        table_rows = len(lanes) + 1
        room = canvas.height - table_rows
        is_stacked = room >= 2 * FEWEST_ROWS + 2  # otherwise the chart goes beside the planes
        width = (canvas.width - 1 if is_stacked else canvas.width * 3 // 5) // len(lanes)
        plane_rows = min(room // 2, width * 2 // 5 + 1) if is_stacked else min(room, width * 2 // 3)
        for index, lane in enumerate(lanes):
            box = canvas.part(1 + index * width, 0, width - 1, plane_rows)
            pen = theme.lane_pen(index)._replace(reverse=index == self._chosen)
            label = f"{index + 1}{star(theme) if lane is leader else ' '}"
            name = self._race.short_names[index]
            if len(label + name) > box.width:
                name = _bare(name)
            box.text(0, 0, shorten(label + name, box.width), pen)
            model, picture = lane.run.model, box.part(0, 1)
            draw_plane(
                scene, picture, model, thumbnail_style(model.data, picture.width * picture.height)
            )
            box.on_click(partial(self._pick, index))
        left, top = (1, plane_rows) if is_stacked else (1 + width * len(lanes), 0)
        self._draw_charts(scene, canvas.part(left, top, canvas.width - left - 1, room - top))
        table = canvas.part(1, canvas.height - table_rows, canvas.width - 2)
        draw_race_table(scene, table, self._race, self._chosen, self._pick)

    def _pick(self, index: int) -> None:
        self._chosen = index

    def _draw_charts(self, scene: Scene, canvas: Canvas) -> None:
        """With room for one chart, the test loss has it, unless batch losses are asked for."""
        if canvas.height < FEWEST_ROWS:
            return
        has_test = self._race.has_test_points
        if has_test and canvas.width >= TWO_CHARTS:
            half = canvas.width // 2
            self._draw_chart(scene, canvas.part(width=half - 1), of_test=False)
            self._draw_chart(scene, canvas.part(half + 1), of_test=True)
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

        def make() -> Rows:
            epochs, pick = timeline.spread(2 * size[0]), LOSS.test if of_test else LOSS.train
            curves = [
                charts.Curve(points_of(run.history.at(epochs), pick), theme.lane_pen(i), str(i + 1))
                for i, run in enumerate(lane.run for lane in race.lanes)
                if not (run.has_diverged and race.running)  # it would flatten the rest
            ]
            return loss_chart(
                curves, size, timeline, theme, dotted.batch_losses_so_far() if dotted else ()
            )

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
