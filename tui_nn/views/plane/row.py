"""One row: its values, which of them matter most, and the answers that other values would get."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from tui_nn.app.context import Context, View
from tui_nn.app.dialogs.dialog import Question
from tui_nn.app.feature import Needs
from tui_nn.app.keymap import DIRECTIONS, command
from tui_nn.app.panels.lists import (
    LIST_KEYS,
    list_command,
    list_lines,
    moved,
)
from tui_nn.app.panels.parts import draw_heading, draw_plane, row_name
from tui_nn.app.panels.scores import draw_facts, side_width
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Floats
from tui_nn.data.inputs import Input, Inputs
from tui_nn.data.planes import Predictor, TwoColumns
from tui_nn.draw import shading
from tui_nn.draw.canvas import Canvas, Rows, Span, shorten
from tui_nn.draw.plane import PlaneStyle, decorate
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Camera, Viewport, coordinate, draw_axes, ticks
from tui_nn.errors import UserError
from tui_nn.text import amount, percent

NAME_WIDTH, VALUE_WIDTH = 18, 14


def pulls(predictor: Predictor, row: Floats, spans: list[slice]) -> Floats:
    """For each column, say how much the answer would fall if the row had its average there.

    The answer is the value or, for classes, the log odds of the class that the row is given.
    """
    means = np.array([spread.mean for spread in predictor.data.spreads])
    rows = np.tile(row, (len(spans) + 1, 1))
    for changed, span in zip(rows[1:], spans, strict=True):
        changed[span] = means[span]
    if predictor.data.is_regression:
        answers = predictor.predict(rows)
    else:
        chances = predictor.probabilities(rows).clip(1e-300)
        given = int(predictor.predict(rows[:1])[0])
        answers = np.log(chances[given]) - np.log(np.delete(chances, given, axis=0).sum(axis=0))
    return np.asarray(answers[0] - answers[1:])


def answer_for(scene: Scene, rows: Floats) -> list[Span]:
    """Give the answer for the first of these rows."""
    theme, model = scene.theme, scene.snapshot.predictor
    if model.data.is_regression:
        return [(_as_label(scene, model.predict(rows)[0]), theme.text)]
    p = model.probabilities(rows)[:, 0]
    best = int(model.predict(rows)[0])
    name = "" if scene.plane.takes_points else f" {shorten(model.data.classes[best], 12)}"
    return [theme.swatch(best), (f"{name} {p[best]:.0%}", theme.text)]


def label_of(scene: Scene, row: int) -> list[Span]:
    theme, data = scene.theme, scene.data
    if data.is_regression:
        return [(_as_label(scene, data.labels[row]), theme.text)]
    index = data.class_indices[row]
    return [theme.swatch(index), (f" {shorten(data.classes[index], 12)}", theme.text)]


def _as_label(scene: Scene, value: float) -> str:
    low, high = scene.data.label_spread[:2]
    return coordinate(value, (high - low or 1.0) / 200)


class RowView(View):
    """The values that are tried here are a copy. The data never changes."""

    name = "row"
    heading = "A row"

    def __init__(
        self,
        context: Context,
        page: str | None = None,
        row: int | None = None,
        opener: View | None = None,
    ) -> None:
        """With no `row`, it opens the one by the cursor."""
        super().__init__(context, page, opener)
        self.subject = opener.subject if opener else None
        editor, size = context.plane.editor, getattr(context.home, "plane_size", (1, 1))
        self._data = data = editor.data
        if not len(data.training_rows):
            raise UserError("There is no row to open; add a point first.")
        marked = editor.marked_row(size) if row is None else row
        self._row = editor.nearest(size, data.training_rows) if marked is None else marked
        self._inputs = Inputs.named(*data.columns) if data.inputs.projection else data.inputs
        self._values = data.table_values[self._row].copy()
        first_pulls = pulls(editor.predictor, data.rows[self._row], self._inputs.spans)
        self._order: list[int] = np.argsort(-np.abs(first_pulls), kind="stable").tolist()
        self._place = 0  # in that order

    def still_applies(self) -> bool:
        return self.context.session.data is self._data

    @property
    def _column(self) -> int:
        return self._order[self._place]

    @property
    def _tried(self) -> Floats:
        """The row as it now stands, as (1, width)."""
        return self._inputs.as_rows(self._values[None].copy())

    @property
    def _axes(self) -> tuple[int, int]:
        """The chosen column goes across, and the other that matters most goes up."""
        return self._column, next((c for c in self._order if c != self._column), self._column)

    @list_command("Choose a column", "column", rank=1)
    def choose(self, key: str) -> None:
        self._choose(moved(self._place, LIST_KEYS[key], len(self._order)))

    def _choose(self, place: int) -> None:
        self._place = place

    @command(
        "left right h l",
        "Try a lower or higher value, or another word",
        label="←→",
        hint="try",
        rank=2,
    )
    def nudge(self, key: str) -> None:
        column, direction = self._inputs.columns[self._column], DIRECTIONS[key][0]
        value = np.nan_to_num(self._values[self._column], nan=column.fill or 0)
        if column.words:
            self._values[self._column] = (round(value) + direction) % len(column.words)
            return
        known = self._data.table_values[:, self._column]
        if len(options := np.unique(known[~np.isnan(known)])) == 2:  # as for no and yes
            self._values[self._column] = options[int(direction > 0)]
            return
        low, high = self._data.spreads[self._inputs.spans[self._column].start][:2]
        step = ticks(0, high - low or 1, 25)[1]
        is_whole = bool((np.nan_to_num(known) % 1 == 0).all())
        self._values[self._column] = float(f"{value + direction * max(step, is_whole):.12g}")

    @command("enter", "Type a value", hint="type", rank=3)
    def ask(self) -> None:
        at, column = self._column, self._inputs.columns[self._column]

        def submit(text: str) -> None:
            from tui_nn.tables.new_rows import typed_value  # too slow for start-up

            self._values[at] = typed_value(text, column)

        hint = ", ".join((column.words or ())[:12]) or "The data stays as it is"
        now = _spelt(column, self._values[at]) if not np.isnan(self._values[at]) else ""
        self.context.prompts.open(Question(column.name, submit, now, hint))

    @command("0", "Back to the row's own values", hint="reset", rank=4)
    def reset(self) -> None:
        self._values = self._data.table_values[self._row].copy()

    def _can_slice(self) -> bool:
        return not self._data.inputs.row_is_place and self.context.has(Needs.NETWORK)

    @command(
        "P", "Make the plane this slice through the row", hint="slice", rank=5, when=_can_slice
    )
    def slice_plane(self) -> None:
        self.context.plane.editor.axes.choose(*self._axes, self._values.copy())
        self.context.show()
        name = row_name(self._data, self._row)
        self.context.prompts.say(f"The other columns are held as in {name}; P changes the axes.")

    def status(self, scene: Scene) -> list[Span]:
        effects = "+ favours the answer, and - does not"
        if self._data.is_regression:
            effects = "+ raises the answer, and - lowers it"
        return [(f"Against an average value, {effects}.", scene.theme.muted)]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        side = max(side_width(canvas.width), canvas.width - 64)
        self._draw_values(scene, canvas.part(1, 0, canvas.width - side - 4))
        canvas, theme = canvas.part(canvas.width - side - 1, 0, side), scene.theme
        original, tried = self._data.rows[[self._row]], self._tried
        canvas = draw_heading(canvas, self._data.label, theme)
        facts = [("is", label_of(scene, self._row)), ("predicts", answer_for(scene, tried))]
        facts.append(
            ("before", answer_for(scene, original)) if (tried != original).any() else ("", [])
        )
        self._draw_slice(scene, canvas.part(0, draw_facts(scene, canvas, facts)), tried[0])

    def _draw_values(self, scene: Scene, canvas: Canvas) -> None:
        theme, model, tried = scene.theme, scene.snapshot.predictor, self._tried[0]
        remark = "test row" if self._data.test[self._row] else "training row"
        canvas = draw_heading(
            canvas, row_name(self._data, self._row), theme, [(remark, theme.muted)]
        )
        sizes = scene.pictures.latest(
            ("pulls", self._data),
            (model, tried.tobytes()),
            partial(pulls, model, tried, self._inputs.spans),
            is_heavy(model, len(self._order), with_data=False),
        )
        names = max(NAME_WIDTH, canvas.width // 3)
        for place, line in list_lines(canvas, theme, len(self._order), self._place, self._choose):
            at = self._order[place]
            column, value = self._inputs.columns[at], self._values[at]
            is_own = np.array_equal(value, self._data.table_values[self._row, at], equal_nan=True)
            pen = theme.text if is_own else theme.accent
            if place == self._place:
                pen = theme.selected
            line.text(0, 0, shorten(column.name, names - 1), theme.muted)
            line.text(names, 0, shorten(_spelt(column, value), VALUE_WIDTH - 1), pen)
            if sizes is not None:
                largest = np.abs(sizes).max() or 1
                _draw_pull(line.part(names + VALUE_WIDTH), sizes[at], largest, theme)

    def _draw_slice(self, scene: Scene, canvas: Canvas, tried: Floats) -> None:
        """Every other column is held as in this row, so the shading is exact where the row is."""
        model, theme = scene.snapshot.predictor, scene.theme
        if not model.plane.takes_points:
            plane = scene.pictures.get(
                "slice",
                (self._data, self._axes, tried.tobytes()),
                partial(TwoColumns, self._data, *self._axes, tried),
            )
            model = scene.pictures.get("sliced", (model, plane), partial(model.on_plane, plane))
        plane_of_row, camera = model.plane, Camera.on(model)
        below = canvas.part(height=canvas.width * 3 // 5 + 1)
        canvas = below.part(height=below.height - 1)
        picture, viewport = draw_axes(canvas.part(height=canvas.height - 1), camera, theme)
        if plane_of_row.takes_points:  # it is the whole plane, so it looks as it does elsewhere
            draw_plane(replace(scene, camera=camera), picture, model, PlaneStyle(points=False))
        elif drawn := scene.pictures.latest(
            "slice's shades",
            (model, viewport, theme),
            partial(_slice, model, viewport, theme),
            is_heavy(model, 6 * viewport.columns * viewport.rows, with_data=False),
        ):
            picture.paste(drawn[0])
            below.spans(0, below.height - 1, drawn[1])
        label = self._data.labels[self._row]
        picture.text(*viewport.cell_of(plane_of_row.place(tried, label)), "+", theme.cursor)
        (across, up), room = plane_of_row.names, canvas.width // 2 - 3
        canvas.text(0, canvas.height - 1, f"↑ {shorten(up, room)}", theme.muted)
        canvas.text_before(
            canvas.width, canvas.height - 1, f"{shorten(across, room)} →", theme.muted
        )


def _draw_pull(canvas: Canvas, pull: float, largest: float, theme: Theme) -> None:
    """All the amounts have the decimals that suit the largest. The bar comes after."""
    decimals = min(max(2 - math.floor(math.log10(largest)), 0), 6)
    width = len(f"{largest:+.{decimals}f}")
    if round(pull, decimals):
        pen = theme.good if pull > 0 else theme.bad._replace(bold=False)
        length = round(abs(pull) / largest * (canvas.width - width - 2))
        canvas.text(0, 0, f"{pull:+{width}.{decimals}f} " + "▆" * length, pen)


def as_written(value: float) -> str:
    """Spell a label as a table would: `34900`, and not `3.49e+04`."""
    return amount(value).replace(",", "")


def colour_bar(theme: Theme, width: int) -> list[Span]:
    shades = shading.signed_shade(np.tile(np.linspace(-1, 1, width), (2, 1)), theme.palette.levels)
    return shading.half_blocks(shades, theme)[0]


def _slice(model: Predictor, viewport: Viewport, theme: Theme) -> tuple[Rows, list[Span]]:
    """Spread the shades over the slice's own answers, however close they are. Return a key too."""
    rows, levels = model.plane.lift(viewport.grid()), theme.palette.levels
    winners, lead = shading.answers(model, rows)
    values = model.predict(rows) if model.data.is_regression else model.probabilities(rows).max(0)
    low, high = float(values.min()), float(values.max())
    shares = (values - low) / (high - low or 1)
    if model.data.is_regression:
        shades = shading.signed_shade(2 * shares - 1, levels)
        key = [
            (f"{as_written(low)} ", theme.text),
            *colour_bar(theme, 6),
            (f" {as_written(high)}", theme.text),
        ]
    else:  # where the classes meet, the usual shading already shows the most
        shades = shading.shade(winners, lead if np.ptp(winners) else 0.2 + 0.8 * shares, levels)
        key = [(f"{percent(low)} to {percent(high)} sure", theme.text)]
    return decorate(shades, model, viewport, theme, PlaneStyle(points=False)), key


def _spelt(column: Input, value: float) -> str:
    given = column.as_given(value)
    if given is None:
        return "(gap)"
    if isinstance(given, str):
        return given
    return "(other)" if column.words and value < 0 else f"{given:.10g}"
