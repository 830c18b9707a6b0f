"""The loss landscape: a contour map with the run's path on it, beside the plane."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tui_nn.app.context import Context, View
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.keymap import DIRECTIONS, command
from tui_nn.app.panels.chart import FEWEST_ROWS, draw_chart
from tui_nn.app.panels.parts import draw_heading, draw_plane
from tui_nn.app.panels.scores import draw_facts, draw_scores, side_width, summary
from tui_nn.app.scene import Scene
from tui_nn.arrays import Floats
from tui_nn.draw.canvas import Box, Canvas, Size, Span, shorten
from tui_nn.draw.plane import thumbnail_style
from tui_nn.draw.viewport import Viewport, draw_ticks
from tui_nn.errors import UserError
from tui_nn.features.landscape import slices
from tui_nn.features.landscape.map import Map, MappedRun, latest_map, window_on
from tui_nn.features.landscape.slices import Axes, MapWindow, Slice
from tui_nn.features.races.race import Race
from tui_nn.features.races.results import measures
from tui_nn.features.races.view import RaceView, current_race
from tui_nn.runs.neurons import parameter_name
from tui_nn.text import fixed, percent
from tui_nn.training.model import Model

MOST_LISTED = 1000  # parameters; the others are found by their full names

GUTTER = 5  # columns, for the ticks
FAITHFUL_SHARE = 0.9  # of the paths, below which the map misleads about where they end


class PinnedSlice(NamedTuple):
    """The slice that a run was sent off from. It stays, so that several tries can be compared."""

    start: Floats  # the run's starting weights, by which it is known after undo too
    slice: Slice


def map_box(size: Size) -> Box:
    """The map has a heading above it, and its ticks and its key below."""
    width, height = size
    return Box(1 + GUTTER, 1, width - side_width(width) - 4 - GUTTER, max(height - 3, 1))


class LandscapeView(View):
    """Maps the loss around the run's path, or around those of a race's lanes."""

    name, word = "landscape", "map"
    heading = "Loss landscape"

    def __init__(self, context: Context, page: str | None = None) -> None:
        super().__init__(context, page)
        self.subject = self._race = current_race(context.session)
        self.needs_trail = self._race is None
        if self._race and not self._race.networks:
            raise UserError("Only a network has a loss landscape, and this race has none.")
        self._cursor: tuple[float, float] | None = None  # as shares of the map's width and height
        self._names: tuple[str, str] | None = None  # of two chosen parameters
        self._held: PinnedSlice | None = None

    def way_back(self) -> View | None:
        return RaceView(self.context, race=self._race) if self._race else None

    def arrange(self, wishes: Any) -> None:
        if wishes.axes:
            slices.find_axes(self._model, wishes.axes)
            self._names = wishes.axes

    @property
    def _model(self) -> Model:
        """That of the first run on the map. Any others have the same network."""
        return self._race.alike_lanes[0].run.model if self._race else self.context.snapshot.model

    @property
    def _axes(self) -> Axes | None:
        """The chosen parameters, if the network still has them. With only two, it is those."""
        model = self._model
        across, up = (slices.find_parameter(model, name) for name in self._names or ("", ""))
        if across is not None and up is not None:
            return across, up
        return (0, 1) if len(model.parameters) == 2 else None

    @property
    def _held_slice(self) -> Slice | None:
        held, insides = self._held, self.context.snapshot.insides
        return held.slice if held and insides and held.start is insides.start else None

    def _cursor_cell(self, size: Size) -> tuple[int, int]:
        across, down = self._cursor or (0.5, 0.5)
        return int(across * size[0]), int(down * size[1])

    def _cursor_pixel(self, size: Size) -> Floats:
        x, y = self._cursor_cell(size)
        return np.array([x + 0.5, 2 * y + 0.5])

    def _point_at(self, x: int, y: int) -> None:
        width, height = map_box(self.context.view_size).size
        x, y = min(max(x, 0), width - 1), min(max(y, 0), height - 1)
        self._cursor = (x + 0.5) / width, (y + 0.5) / height

    @command(
        " ".join(DIRECTIONS), "Look at the network at another spot",
        label="arrows", hint="look", rank=1,
    )  # fmt: skip
    def steer(self, key: str) -> None:
        x, y = self._cursor_cell(map_box(self.context.view_size).size)
        self._point_at(x + DIRECTIONS[key][0], y + DIRECTIONS[key][1])

    @command(
        "enter", "Train from the cursor's spot", control="edit", rank=2,
        hint=lambda self: "train here" if self._cursor else "", when=lambda self: not self._race,
    )  # fmt: skip
    def train_from_cursor(self) -> None:
        run, size = self.context.run, map_box(self.context.view_size).size
        if self._cursor is None or run.is_empty:
            raise UserError("Choose a spot on the map first, with the arrows or a click.")
        plane = self._held_slice or slices.fit_slice(
            run.model, [slices.settled(run.trail)], self._axes
        )
        parameters = window_on(plane, size).parameters_at(self._cursor_pixel(size))
        self.context.board.jump(parameters)
        self._held, self._cursor = PinnedSlice(run.start, plane), None
        run.train_on()
        run.pause(not self.context.offers("play"))

    @command(
        "0", "Put the cursor away, and fit the map to the path", rank=4,
        hint=lambda self: "follow" if self._cursor or self._held_slice else "",
    )  # fmt: skip
    def follow(self) -> None:
        self._cursor = self._held = None

    @command("P", "Choose two parameters for the map...", hint="axes", rank=12)
    def choose_axes(self) -> None:
        def choose_second(across: str) -> None:
            self._ask("Up the map", lambda up: self._use((across, up)), [])

        default = Choice("the path's two main directions", partial(self._use, None))
        self._ask("Across the map", choose_second, [default])

    def _ask(self, title: str, pick: Callable[[str], None], first: list[Choice]) -> None:
        model = self._model

        def choice(index: int) -> Choice:
            name = parameter_name(model, index)
            return Choice(name, partial(pick, name), fixed(model.parameters[index]))

        def named(query: str) -> list[Choice]:
            return [] if (index := slices.find_parameter(model, query)) is None else [choice(index)]

        listed = map(choice, range(min(len(model.parameters), MOST_LISTED)))
        self.context.prompts.open(Chooser(title, [*first, *listed], for_query=named))

    def _use(self, names: tuple[str, str] | None) -> None:
        if names:
            slices.find_axes(self._model, names)
        self._names, self._held = names, None

    @command(
        "r", "In a race, run it again",
        control="restart", hint="again", rank=13, when=lambda self: self._race,
    )  # fmt: skip
    def race_again(self) -> None:
        assert self._race is not None
        self.subject = self._race = self._race.again(self.context.board.source, self.context.run)
        self.context.session.put_in_front(self._race)

    def status(self, scene: Scene) -> list[Span]:
        theme, run, axes = scene.theme, self._mapped_runs(scene)[0].run, self._axes
        if run.trail.end.position < run.state.position:
            return [(f"Retracing the path: epoch {run.trail.end.position.epoch}.", theme.muted)]
        count = len(run.start)
        if axes is None:
            drawn = self._map(scene, map_box(self.context.view_size).size)
            if drawn and drawn.share is not None and drawn.share < FAITHFUL_SHARE:
                words = (
                    "Much of the travel leaves this slice, so the ground under it is not its loss."
                )
                return [(words, theme.accent)]
            words = f"A slice through {count} parameters, along the path's two main directions."
            return [(words, theme.muted)]
        across, up = (parameter_name(run.model, index) for index in axes)
        rest = (
            f"A slice: {count - 2} more are held still."
            if count > 2
            else "The network has just these two."
        )
        return [(f"Across: {across}. Up: {up}. ", theme.text), (rest, theme.muted)]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, box, side = scene.theme, map_box(canvas.size), side_width(canvas.width)
        drawn = self._map(scene, box.size)
        draw_heading(
            canvas.part(1, 0, GUTTER + box.width),
            "Loss landscape",
            theme,
            self._remark(scene, drawn),
        )
        area = canvas.part(*box)
        area.on_mouse(self._point_at, self._point_at)
        if drawn is None:
            words = "There are no points, so no loss." if scene.snapshot.is_empty else "Mapping…"
            area.text(0, 0, words, theme.muted)
        else:
            area.paste(drawn.rows)
            viewport = _viewport_of(drawn.ground.window)
            draw_ticks(canvas.part(0, box.top, box.left + box.width), viewport, theme)
            canvas.spans(1, box.top + box.height + 1, self._key(scene, drawn))
        if self._cursor:
            area.text(*self._cursor_cell(box.size), "+", theme.selected)
        self._draw_side(scene, canvas.part(canvas.width - side - 1, 0, side, box.height + 2), drawn)

    def _map(self, scene: Scene, size: Size) -> Map | None:
        if scene.snapshot.is_empty:
            return None
        return latest_map(scene, self._mapped_runs(scene), size, self._axes, self._held_slice)

    def _mapped_runs(self, scene: Scene) -> list[MappedRun]:
        if self._race is None:
            return [MappedRun(scene.insides, "@" if scene.theme.ascii_only else "●", None)]
        return [
            MappedRun(lane.run.insides, str(index + 1), scene.theme.lane_pen(index).ink)
            for lane in self._race.alike_lanes
            for index in [self._race.lanes.index(lane)]
        ]

    def _remark(self, scene: Scene, drawn: Map | None) -> list[Span]:
        mapped = self._mapped_runs(scene)
        if len(mapped[0].run.start) == 2:
            return [("both parameters", scene.theme.muted)]
        if drawn is None or drawn.share is None:
            return [("a slice", scene.theme.muted)]
        paths = "paths" if len(mapped) > 1 else "path"
        return [
            (f"slice with {percent(round(drawn.share, 9), 0)} of the {paths}", scene.theme.muted)
        ]

    def _key(self, scene: Scene, drawn: Map) -> list[Span]:
        """Give the key to the colours, and own up to any short cuts."""
        grid, total = drawn.ground.grid, len(scene.data.training_rows)
        notes = ["coarse grid"] if grid.is_coarse else []
        if grid.point_count < total:
            notes.append(f"{grid.point_count} of {total} points")
        return [*drawn.ground.contours.key, (f"  {', '.join(notes)}", scene.theme.muted)]

    def _draw_side(self, scene: Scene, canvas: Canvas, drawn: Map | None) -> None:
        theme, first, title = scene.theme, self._mapped_runs(scene)[0], "Prediction"
        model = first.run.model
        if self._race:
            title = f"Lane {first.head}"
        spot: list[Span] = []
        if self._cursor and drawn:
            (model, loss), title = self._under_cursor(scene, model, drawn), "At the cursor"
            spot = [("loss ", theme.muted), (fixed(loss), theme.accent)]
        canvas = draw_heading(canvas, title, theme, spot)
        below = len(self._race.lanes) if self._race else 3
        rows = max(min(canvas.width * 2 // 5, canvas.height - below), 1)
        style = replace(thumbnail_style(model.data, canvas.width * rows), lines=scene.style.lines)
        draw_plane(scene, canvas.part(height=rows), model, style)
        canvas = canvas.part(0, rows)
        if canvas.height > below + 1:
            canvas = draw_heading(canvas, "Lanes" if self._race else "The run", theme)
        if self._race:
            _draw_lanes(scene, canvas, self._race)
            return
        canvas = canvas.part(0, draw_scores(scene, canvas))
        facts = summary(scene)
        wanted = ("rate", "optimizer", "schedule", "network")
        used = draw_facts(scene, canvas, [f for name in wanted for f in facts if f[0] == name])
        if canvas.height - used > FEWEST_ROWS + 1:
            draw_chart(scene, canvas.part(0, used + 1), self.context.rewind_to)

    def _under_cursor(self, scene: Scene, model: Model, drawn: Map) -> tuple[Model, float]:
        window, grid, _ = drawn.ground
        pixel = self._cursor_pixel((window.width, window.height // 2))
        there = scene.pictures.get(
            ("model at the cursor", model.network),
            (window, self._cursor, model.data),
            lambda: Model(model.settings, model.data, window.parameters_at(pixel)),
        )
        return there, float(grid.losses[int(pixel[1]), int(pixel[0])])


def _viewport_of(window: MapWindow) -> Viewport:
    """The numbers on the map's axes are distances in the parameters' own units."""
    (left, top), (right, bottom) = window.places_at(np.array([[0, 0], [1, 2]])).tolist()
    return Viewport(left, top, right - left, top - bottom, window.width, window.height // 2)


def _draw_lanes(scene: Scene, canvas: Canvas, race: Race) -> None:
    theme, shown = scene.theme, race.alike_lanes
    for index, lane in enumerate(race.lanes):
        pen, loss = theme.lane_pen(index), measures(lane)[0]
        result = "-" if loss is None else fixed(loss)
        if lane not in shown:
            pen, result = theme.muted, "other network" if lane in race.networks else "no network"
        elif lane not in race.running:
            result = "failed" if lane.failure else "diverged"
        name = shorten(f"{index + 1} {lane.name}", canvas.width - len(result) - 1)
        canvas.text(0, index, name, pen)
        canvas.text_before(
            canvas.width, index, result, theme.text if lane in shown else theme.muted
        )
