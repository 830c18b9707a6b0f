"""The race view: a plane for each lane, one chart for all, and a table."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from tui_nn.app.commands.training import RunCommands
from tui_nn.app.context import Context, View
from tui_nn.app.keymap import ARROWS, DIRECTIONS, LETTERS, Command, command
from tui_nn.app.panels.chart import FEWEST_ROWS
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.app.session import Session
from tui_nn.data.dataset import Predictor
from tui_nn.draw.canvas import Box, Canvas, Size, Span, shorten
from tui_nn.errors import UserError
from tui_nn.features.races.chart import draw_charts
from tui_nn.features.races.comparison import Comparison
from tui_nn.features.races.comparison_view import ComparisonView
from tui_nn.features.races.entries import bare
from tui_nn.features.races.menu import race_menu
from tui_nn.features.races.race import Judgement, Lane, Race
from tui_nn.features.races.results import race_verdict
from tui_nn.features.races.table import draw_race_table, star
from tui_nn.features.races.tiles import best_across, draw_thumbnail, on_one_plane, tile
from tui_nn.views.plane.commands import PointCommands
from tui_nn.views.plane.cursor import draw_cursor, pen_of

REPEATS = 10
EDITING_KEYS = ("escape", "enter", "c", "x", "u", "f", "m", "a", "?", "q")


def current_race(session: Session) -> Race | None:
    return session.stand_in if isinstance(session.stand_in, Race) else None


def show_contest(context: Context, contest: Race | Comparison) -> None:
    if isinstance(contest, Race):
        context.show(RaceView(context, race=contest))
    else:
        context.show(ComparisonView(context, contest, partial(show_contest, context)))


class RaceView(View):
    """Shows the race that it is given, or else the one that the session has."""

    name = "race"
    heading, key_closes = "Race", False
    panels = (ComparisonView,)

    def __init__(self, context: Context, page: str | None = None, race: Race | None = None) -> None:
        super().__init__(context, page)
        race = race or current_race(context.session)
        if race is None:
            raise UserError("There is nothing to race on; add some points first.")
        self._race, self._chosen = race, 0

    @classmethod
    def open(cls, context: Context) -> None:
        context.prompts.open(race_menu(context, partial(show_contest, context)))

    def enter(self) -> None:
        self.context.session.set_stand_in(self._race)

    def leave(self) -> None:
        self.context.session.set_stand_in(None)

    def still_applies(self) -> bool:
        return self.context.session.stand_in is self._race

    def tick(self) -> bool:
        """Every lane starts again on points that have been edited."""
        if self.context.run.data is self._race.data:
            return False
        was_paused = self._race.paused
        try:
            self.restart()
            self._race.pause(was_paused)
        except UserError as error:
            self.context.prompts.say(str(error))
            self.context.show()
        return True

    @command(" ".join(ARROWS | LETTERS), "Choose a lane", label="↑↓", hint="lane", rank=11)
    def choose(self, key: str) -> None:
        self._chosen = (self._chosen + sum(DIRECTIONS[key])) % len(self._race.lanes)

    def _keep_word(self) -> str:
        return "keep" if isinstance(self._race.lanes[self._chosen], Lane) else ""

    @command("enter", "Make this lane the main run", control="views", hint=_keep_word, rank=12)
    def adopt(self) -> None:
        lane = self._race.lanes[self._chosen]
        if not isinstance(lane, Lane):
            raise UserError("Only a network can be the main run; choose another lane.")
        lane.run.pause(self._race.paused)
        self.context.board.adopt(lane.run)
        self.context.session.set_stand_in(None)
        self.context.prompts.say(f"The lane {lane.name} is now the main run.")

    @command("r", "Run the race again", control="restart", hint="again", rank=15)
    def restart(self) -> None:
        self._race = self._race.again(self.context.board.source, self.context.run)
        self.enter()

    @command(
        "R", f"Repeat it on {REPEATS} splits, to measure the noise",
        hint="repeat", rank=14, when=lambda self: self.context.guide is None,
    )  # fmt: skip
    def repeat(self) -> None:
        source, run = self.context.board.source, self.context.run
        show_contest(self.context, Comparison(source, run, self._race.lane_settings, REPEATS))

    @command(
        "p", "Show or hide the chosen lane's batch losses",
        hint="batch", rank=16, when=lambda self: not self._race.classics,
    )  # fmt: skip
    def toggle_batch_losses(self) -> None:
        self.context.plane.toggle_batch_losses()

    # Editing, with one cursor on all the planes.

    @property
    def _is_editing(self) -> bool:
        return self.context.plane.editor.is_in_use

    @command(
        "tab", "Edit the points of every lane, or stop",
        control="edit", hint="edit", rank=13, when=lambda self: not self._race.data.is_wide,
    )  # fmt: skip
    def toggle_editing(self) -> None:
        editor = self.context.plane.editor
        if self._is_editing:
            editor.put_away()
        else:
            editor.go_to(editor.cursor(self._plane_size))

    def focused_commands(self) -> list[Command]:
        if not self._is_editing:
            return []
        undoing = [c for c in RunCommands(self.context).commands() if c.declared.control == "edit"]
        return [*PointCommands(self.context, self._plane_size).commands(), *undoing]

    def footer_keys(self) -> Sequence[str]:
        return EDITING_KEYS if self._is_editing else ()

    # Drawing.

    def _tiles(self) -> list[Box]:
        """Networks share the room with a chart. Their planes go in two rows, so that it is tall."""
        count, (width, height) = len(self._race.lanes), self.context.view_size
        room = height - count - 1
        if self._race.classics:
            width -= 2
            across = best_across(count, (width, room))
        else:
            down = 2 if room >= 2 * FEWEST_ROWS else 1
            across = math.ceil(count / down)
            each = min(width * (9 if down == 2 else 12) // 20 // across, room * 3 // down)
            width = across * each - 1
        return [tile(index, count, across, (width, room)) for index in range(count)]

    @property
    def _plane_size(self) -> Size:
        box = self._tiles()[0]
        return box.width, box.height - 1

    def _judgement(self, scene: Scene) -> Judgement:
        race, standings = self._race, self._race.standings
        judgement = scene.pictures.latest(
            ("leader", race),
            ([(each.lane, each.lane.predictor) for each in standings]),
            partial(race.judge, standings),
            any(is_heavy(run.model, 0) for run in race.runs),
        )
        return judgement or Judgement({})

    def status(self, scene: Scene) -> list[Span]:
        theme, race, leader = scene.theme, self._race, self._judgement(scene).leader
        if self._is_editing:
            hint = "  Every lane learns again after each edit."
            return [
                ("pen ", theme.muted),
                pen_of(scene, self.context.plane.editor.pen),
                (hint, theme.muted),
            ]
        spans = [(f"speed {scene.speed}  ", theme.text)]
        if leader:
            spans.append((f"{star(theme)} {race_verdict(race, leader)}  ", theme.good))
        elif verdict := race_verdict(race, leader):
            spans.append((f"{verdict}  ", theme.accent))
        return [*spans, (_describe_starts(race), theme.muted)]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        race, judgement, tiles = self._race, self._judgement(scene), self._tiles()
        canvas, room = canvas.part(1, 0, canvas.width - 2), canvas.height - len(tiles) - 1
        own = [lane.predictor for lane in race.lanes]
        period = scene.refresh_period if race.classics and race.data.is_wide else 0
        predictors = scene.pictures.get(("planes", race), own, partial(on_one_plane, own), period)
        for index, (box, predictor) in enumerate(zip(tiles, predictors, strict=True)):
            leads = race.lanes[index] is judgement.leader
            self._draw_lane(scene, canvas.part(*box), index, predictor, leads)
        if not race.classics:
            left = max(box.left + box.width for box in tiles) + 1
            draw_charts(scene, canvas.part(left, 0, height=room), race, self._chosen)
        chosen = None if self._is_editing else self._chosen
        draw_race_table(scene, canvas.part(0, room), race, judgement, chosen, self._pick)

    def _draw_lane(
        self, scene: Scene, canvas: Canvas, index: int, predictor: Predictor | None, leads: bool
    ) -> None:
        theme, picture = scene.theme, canvas.part(0, 1)
        pen = theme.lane_pen(index)._replace(reverse=index == self._chosen and not self._is_editing)
        label, name = f"{index + 1}{star(theme) if leads else ' '}", self._race.short_names[index]
        if len(label + name) > canvas.width:
            name = bare(name)
        canvas.text(0, 0, shorten(label + name, canvas.width), pen)
        if predictor is not None:
            draw_thumbnail(scene, picture, predictor)
        if self._is_editing:
            editor, size = self.context.plane.editor, picture.size
            draw_cursor(scene, picture, editor)
            picture.on_mouse(partial(editor.click, size), partial(editor.drag_to, size))
        else:
            canvas.on_click(partial(self._pick, index))

    def _pick(self, index: int) -> None:
        self._chosen = index


def _describe_starts(race: Race) -> str:
    alike = [np.array_equal(a.run.start, b.run.start) for a, b in combinations(race.networks, 2)]
    if race.classics:
        return ""
    if all(alike):
        return "Same starting weights"
    return "Some starting weights differ" if any(alike) else "Different starting weights"
