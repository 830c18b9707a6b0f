"""The network view's last page: the points as a layer sees them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Floats, Ints, finite
from tui_nn.draw import shading
from tui_nn.draw.canvas import Canvas, Rows, Span
from tui_nn.draw.plane import PlaneStyle, mark_points
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import MARGIN, Camera, draw_axes
from tui_nn.runs.health import sample_of
from tui_nn.runs.neurons import Unit, layer_name, layer_values, unit_name, unit_values
from tui_nn.training.model import Model
from tui_nn.views.network.pages import Page

SHADE_STRENGTH = 0.4  # enough to show the boundary, and to leave the points clear


class HiddenSpacePage(Page):
    """A layer of more than two units is seen along two directions, until the arrows
    ask for units. Then the chosen neuron goes across, and another of its layer goes up.
    """

    name, arrows_word, enter_word = "hidden space", "units", "layer"
    _up = 0  # the row of the unit that goes up
    _wants_units = False

    def enter(self) -> None:
        """Open on the last hidden layer, where the classes have come furthest apart."""
        model = self.context.snapshot.model
        last = len(model.network.sizes) - 2
        if self.selection.unit.column != last:
            self.selection.choose(Unit(last, _most_heeded(model, Unit(last, -1))))
        self._choose_up()

    def _choose_up(self) -> None:
        self._up = _most_heeded(self.context.snapshot.model, self.selection.unit)
        self._wants_units = False

    @property
    def _shows_units(self) -> bool:
        size = self.context.snapshot.model.network.sizes[self.selection.unit.column]
        return self._wants_units or size <= 2

    @property
    def _axes(self) -> tuple[Unit, Unit]:
        across = self.selection.unit
        size = self.context.snapshot.model.network.sizes[across.column]
        row = self._up % size
        return across, Unit(across.column, (row + 1) % size if row == across.row else row)

    def steer(self, dx: int, dy: int) -> None:
        if not self._shows_units:
            self._wants_units = True
            return
        across, up = self._axes
        size = self.context.snapshot.model.network.sizes[across.column]

        def shifted(row: int, step: int, taken: int) -> int:
            row = (row + step) % size
            return (row + int(np.sign(step))) % size if row == taken else row

        self.selection.choose(Unit(across.column, shifted(across.row, dx, up.row)))
        self._up = shifted(up.row, -dy, across.row)

    def activate(self) -> None:
        columns = len(self.context.snapshot.model.network.sizes)
        self.selection.choose(Unit((self.selection.unit.column + 1) % columns, 0))
        self._choose_up()

    def status(self, scene: Scene) -> list[Span]:
        theme, model = scene.theme, scene.model
        if scene.snapshot.is_empty:
            return [("There are no points to place.", theme.muted)]
        if not self._shows_units:
            column = self.selection.unit.column
            name = f"the {model.network.sizes[column]} units of {layer_name(model, column)}"
            if _is_last_hidden(model, column):
                return [(_what_the_output_reads(model, name), theme.muted)]
            return [(f"The two directions in which {name} spread the points most.", theme.muted)]
        across, up = (unit_name(model, unit) for unit in self._axes)
        if across == up:
            return [(f"This layer has only {across}, so the points lie on a line.", theme.muted)]
        return [
            ("←→ across: ", theme.muted),
            (across, theme.text),
            ("  ↑↓ up: ", theme.muted),
            (up, theme.text),
            ("  Where these two put each point.", theme.muted),
        ]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        model, column = scene.model, self.selection.unit.column
        axes = self._axes if self._shows_units else None
        size, theme, style = (canvas.width, canvas.height), scene.theme, scene.style
        rows = scene.pictures.latest(
            "hidden space",
            (model, column, axes, size, theme, style),
            lambda: _scatter(model, column, axes, size, theme, style),
            is_heavy(model, len(model.data)),
        )
        canvas.paste(rows or [])


def _most_heeded(model: Model, besides: Unit) -> int:
    """The other unit of this layer with the largest outgoing weights."""
    layers = model.network.layers(model.parameters)
    if besides.column == len(layers):
        return 0
    heed = np.abs(layers[besides.column][:, :-1]).sum(axis=0)
    heed[np.arange(len(heed)) == besides.row] = -1
    return int(heed.argmax())


def _is_last_hidden(model: Model, column: int) -> bool:
    return column == len(model.network.sizes) - 2


def _what_the_output_reads(model: Model, units: str) -> str:
    if len(model.data.classes) > 2:
        return f"The two main directions that the outputs read from {units}."
    return f"Across is the direction that the output reads from {units}."


class _Directions(NamedTuple):
    """Two directions at right angles among a layer's values, and the place where they cross."""

    centre: Floats  # (units, 1)
    directions: Floats  # (2, units)


def _values_at(model: Model, column: int, rows: Floats) -> Iterator[Floats]:
    return (finite(values[column]).clip(-1e50, 1e50) for values in layer_values(model, rows))


def _widest_directions(vectors: Floats) -> Floats:
    """For (units, any) vectors, find the two principal directions, as (2, units)."""
    return np.linalg.eigh(vectors @ vectors.T)[1].T[:-3:-1]


def _axes_of(model: Model, column: int) -> _Directions:
    """Follow what the outputs read, if they read this layer, and then the points' spread."""
    sample = sample_of(model.data)
    if not len(sample):
        units = model.network.sizes[column]
        return _Directions(np.zeros((units, 1)), np.eye(2, units))
    values = np.hstack(list(_values_at(model, column, sample.rows)))
    centre = values.mean(axis=1, keepdims=True)
    values = values - centre
    directions = _widest_directions(values)
    if _is_last_hidden(model, column):
        read = model.network.layers(model.parameters)[-1][:, :-1].clip(-1e50, 1e50)
        if len(read) > 1:  # only the differences between the classes' outputs decide
            read = read - read.mean(axis=0)
        directions = _widest_directions(read.T)
        if len(read) <= 2:  # they read one direction, so the points' spread gives the other
            across = directions[:1]
            directions[1] = _widest_directions(values - across.T @ (across @ values))[0]
    # A direction's sign is arbitrary. Tying it to the data keeps the picture from flipping.
    guides = np.column_stack([sample.rows, sample.labels])
    guide = (guides / (guides.std(axis=0) + 1e-300)).sum(axis=1)
    directions *= np.where(directions @ values @ guide < 0, -1, 1)[:, None]
    return _Directions(centre, directions)


def _class_shades(model: Model, axes: _Directions, spots: Floats, theme: Theme) -> Ints:
    """Shade each spot among the last hidden layer's values by the class that it would be given."""
    output_layer = model.network.layers(model.parameters)[-1]
    with np.errstate(all="ignore"):
        values = axes.centre + axes.directions.T @ spots.T
        z = finite(output_layer[:, :-1] @ values + output_layer[:, -1:])
    classes = model.answers(z).astype(np.int64)
    return shading.shade(classes, np.full(len(spots), SHADE_STRENGTH), theme.palette.levels)


def _scatter(
    model: Model,
    column: int,
    units: tuple[Unit, Unit] | None,
    size: tuple[int, int],
    theme: Theme,
    style: PlaneStyle,
) -> Rows:
    if units:
        values = unit_values(model, model.data.rows, units)
    else:
        axes, parts = _axes_of(model, column), _values_at(model, column, model.data.rows)
        values = np.hstack([axes.directions @ (part - axes.centre) for part in parts])
    if units and 0 < column < len(model.network.sizes) - 1 and model.activation.is_bounded:
        low, high = (np.full(2, end) for end in model.activation.bounds)
    else:
        low, high = values.min(axis=1, initial=0.0), values.max(axis=1, initial=1e-3)
    canvas = Canvas(*size, theme.text)
    camera = Camera(tuple((low + high) / 2), tuple((high - low) * MARGIN), is_round=False)
    plane, viewport = draw_axes(canvas, camera, theme)
    shades = np.zeros(2 * plane.height * plane.width, dtype=np.int64)
    # With more classes, the answer depends on directions that the picture does not show.
    is_exact = not units and _is_last_hidden(model, column) and len(model.data.classes) in (2, 3)
    if is_exact and style.shaded:
        shades = _class_shades(model, axes, viewport.grid(), theme)
    rows = shading.half_blocks(shades.reshape(2 * plane.height, plane.width), theme)
    mark_points(rows, model.data, model, viewport.flat_cells_of(values.T), theme, style)
    plane.paste(rows)
    return canvas.rows
