"""The race view, and the menu that `v` opens to choose a race."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from tui_nn.app.commands.training import RunCommands
from tui_nn.app.context import Context, View
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.editor import NO_TEST_POINTS
from tui_nn.app.keymap import Command, command
from tui_nn.app.panels.lists import TableColumn, list_command, moved, star, step_for
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.app.session import Session
from tui_nn.draw.canvas import Canvas, Size, Span, shorten
from tui_nn.draw.charts import Timeline
from tui_nn.draw.theme import Theme
from tui_nn.errors import UserError
from tui_nn.evaluation.scores import plain_metric
from tui_nn.features.races.classics import NO_SKLEARN, has_sklearn
from tui_nn.features.races.comparison import Comparison
from tui_nn.features.races.comparison_view import LAST_SHOWN, ComparisonView
from tui_nn.features.races.entries import bare, short_names
from tui_nn.features.races.race import MOST_SIDE_BY_SIDE, ClassicLane, Judgement, Lane, Race
from tui_nn.features.races.ready import CURES, ready_races
from tui_nn.features.races.results import measure_texts, race_verdict, score_titles, target_words
from tui_nn.features.races.side_by_side import Contender, SideBySide, tile_boxes
from tui_nn.runs.snapshot import Still
from tui_nn.settings.overrides import Overrides
from tui_nn.views.plane.editing import PointCommands, draw_cursor, pen_of
from tui_nn.views.report.view import ReportView

REPEATS = 10
_SHORT_TITLES = {"accuracy": "acc.", "balanced accuracy": "b.acc.", "log loss": "log l."}
EDITING_KEYS = ("enter", "c", "x", "u", "f", "m", "a")


def race_menu(context: Context, show: Callable[[Race | Comparison], None]) -> Chooser:
    def begin(lanes: list[Overrides]) -> None:
        kind = Race if len(lanes) <= MOST_SIDE_BY_SIDE else Comparison
        show(kind(context.board.source, context.run, lanes))

    run, say, choices = context.run, context.prompts.say, []
    last = LAST_SHOWN.get(context.board)
    if last is not None and last.data is run.data and last is not context.session.front:
        choices.append(Choice("back to the grid", partial(show, last), f"{len(last.cells)} lanes"))
    for name, lanes in ready_races(run.settings, run.data).items():
        if name == CURES and not run.data.test.any():
            choices.append(Choice(name, partial(say, NO_TEST_POINTS), "needs test points"))
        elif any("model" in lane for lane in lanes) and not has_sklearn():
            choices.append(Choice(name, partial(say, NO_SKLEARN), "needs scikit-learn"))
        else:
            choices.append(Choice(name, partial(begin, lanes), _describe(lanes)))
    return Chooser(f"Race on {run.data.name}", choices)


def _describe(lanes: list[Overrides]) -> str:
    if len(lanes) > MOST_SIDE_BY_SIDE:
        return f"a grid of {len(lanes)}"
    names = short_names(lanes)
    is_one_setting = len({name.split()[0] for name in names}) == 1
    return " · ".join(map(bare, names) if is_one_setting else names).replace(" rate ", " ")


def current_race(session: Session) -> Race | None:
    return session.front if isinstance(session.front, Race) else None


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
        self.subject = self._race = race
        self._chosen = 0

    @classmethod
    def open(cls, context: Context) -> None:
        context.prompts.open(race_menu(context, partial(show_contest, context)))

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

    @list_command("Choose a lane", "lane", also="left right h l", rank=11)
    def choose(self, key: str) -> None:
        self._chosen = moved(self._chosen, step_for(key), len(self._race.lanes), wraps=True)

    def _keep_word(self) -> str:
        return "keep" if isinstance(self._race.lanes[self._chosen], Lane) else ""

    @command("enter", "Make this lane the main run", control="views", hint=_keep_word, rank=12)
    def adopt(self) -> None:
        lane = self._race.lanes[self._chosen]
        if not isinstance(lane, Lane):
            raise UserError("Only a network can be the main run; choose another lane.")
        lane.run.pause(self._race.paused)
        self.context.board.adopt(lane.run)
        self.context.show()
        self.context.prompts.say(f"The lane {lane.name} is now the main run.")

    @command("r", "Run the race again", control="restart", hint="again", rank=15)
    def restart(self) -> None:
        self.subject = self._race = self._race.again(self.context.board.source, self.context.run)
        self.context.session.put_in_front(self._race)

    @command("i", "The report on the chosen lane", control="views", hint="report", rank=17)
    def open_report(self) -> None:
        lane = self._race.lanes[self._chosen]
        if (snapshot := lane.snapshot()) is None or snapshot.data is not self._race.data:
            raise UserError("This lane has no answers yet.")
        snapshot = replace(snapshot, source=self.context.board.source)
        still = Still(snapshot, f"{snapshot.data.name}, {lane.name}")
        self.context.show(ReportView(self.context, subject=still, opener=self))

    @command(
        "S", f"Repeat it on {REPEATS} splits, to measure the noise",
        hint="repeat", rank=14, when=lambda self: self.context.guide is None,
    )  # fmt: skip
    def repeat(self) -> None:
        source, run = self.context.board.source, self.context.run
        show_contest(self.context, Comparison(source, run, self._race.lane_settings, REPEATS))

    @command(
        "E", "Show or hide the chosen lane's batch losses",
        hint="batches", rank=16, when=lambda self: not self._race.classics,
    )  # fmt: skip
    def toggle_batch_losses(self) -> None:
        self.context.plane.toggle_batch_losses()

    # Editing, with one cursor on all the planes.

    @property
    def _is_editing(self) -> bool:
        return self.context.plane.editor.is_in_use

    @command(
        "tab", "Edit the points of every lane, or stop",
        control="edit", hint="edit", rank=13, when=lambda self: self._race.data.inputs.row_is_place,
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

    @property
    def _plane_size(self) -> Size:
        race = self._race
        box = tile_boxes(len(race.lanes), self.context.view_size, has_chart=not race.classics)[0]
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
        race, editor = self._race, self.context.plane.editor
        if self.context.guide:  # timings would only distract from a lesson's point
            scene = replace(scene, duration=lambda seconds: "")
        screen = SideBySide(
            scene,
            _contenders(scene, race, self._judgement(scene)),
            _columns(scene.theme, race, canvas.width - 2),
            timeline=None if race.classics else Timeline.up_to(race.epoch, race.goal),
            chosen=None if self._is_editing else self._chosen,
            choose=self._pick,
            corner=f"guessing {race.metric.text(race.guessing)}" if race.can_be_judged else "",
        )
        for plane in screen.draw(canvas):
            if self._is_editing:
                draw_cursor(scene, plane, editor)
                size = plane.size
                plane.on_mouse(partial(editor.click, size), partial(editor.drag_to, size))

    def _pick(self, index: int) -> None:
        self._chosen = index


def _describe_starts(race: Race) -> str:
    alike = [np.array_equal(a.run.start, b.run.start) for a, b in combinations(race.networks, 2)]
    if race.classics:
        return ""
    if all(alike):
        return "Same starting weights"
    return "Some starting weights differ" if any(alike) else "Different starting weights"


def _contenders(scene: Scene, race: Race, judgement: Judgement) -> list[Contender]:
    theme, contenders = scene.theme, []
    for lane, short_name in zip(race.lanes, race.short_names, strict=True):
        size = str(len(lane.run.start)) if isinstance(lane, Lane) else "-"
        pens = theme.text, theme.text, theme.test, theme.test
        figures = zip(measure_texts(race, lane, judgement), pens, strict=False)
        cells = [(size, theme.muted), *figures, _outcome(scene, race, lane)]
        name = short_name if "plain" in race.short_names else lane.name
        would_flatten_the_rest = isinstance(lane, Lane) and lane.run.has_diverged and race.running
        contenders.append(
            Contender(
                name,
                short_name,
                lane.snapshot(),
                cells,
                leads=lane is judgement.leader,
                is_charted=not would_flatten_the_rest,
            )
        )
    return contenders


def _columns(theme: Theme, race: Race, width: int) -> list[TableColumn]:
    score_width = 7 if race.has_test_points and width < 90 else 10
    score, *test_score = (
        title if len(title) < score_width else _SHORT_TITLES.get(title, title)
        for title in score_titles(race)
    )
    columns = [TableColumn("params", 7, theme.muted), TableColumn("loss", 9, theme.muted)]
    columns.append(TableColumn(score, score_width, theme.muted))
    if race.has_test_points:
        columns.append(TableColumn("test loss", 10, theme.test))
        columns.append(TableColumn(test_score[0], score_width, theme.test))
    pen = theme.test if race.has_test_points else theme.muted
    arrivals = [bool(lane.time_to_target) for lane in race.networks]
    outcome = f"epochs to {target_words(race)}" if any(arrivals) else "so far"
    if any(arrivals) and not all(arrivals):
        outcome = f"to {target_words(race)}, or best"
    return [*columns, TableColumn(outcome, 19 if score_width == 7 else 22, pen)]


def _outcome(scene: Scene, race: Race, lane: Lane | ClassicLane) -> Span:
    """Say when the lane reached the target, or else how near it came."""
    theme = scene.theme
    if isinstance(lane, ClassicLane):
        if lane.failure:
            return "failed", theme.bad
        seconds = scene.duration(lane.seconds)
        done = f"fitted in {seconds}" if seconds else "fitted"
        return "fitting…" if lane.fit is None else done, theme.muted
    if lane.failure:
        names = [plug_in.rpartition(" ")[0] for plug_in in lane.run.settings.plug_ins]
        culprit = names[0] if len(names) == 1 else "plug-in"
        return f"{shorten(culprit, 11)} failed", theme.bad
    if lane.run.has_diverged:
        return f"diverged at {lane.run.epoch}", theme.bad
    if reached := lane.time_to_target:
        seconds = scene.duration(reached.seconds)
        return f"{reached.epoch} in {seconds}" if seconds else str(reached.epoch), theme.good
    if lane.best is None or not race.epoch:
        return "not yet", theme.muted
    best = plain_metric(race.data).text(lane.best.judged_score)
    return f"best {best} at {lane.best.epoch}", theme.muted
