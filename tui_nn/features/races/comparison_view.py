"""The view of a comparison: a cell for each lane, the best lanes' figures, and the verdict."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tui_nn.app.board import Board
from tui_nn.app.context import Context, View
from tui_nn.app.keymap import ARROWS, DIRECTIONS, LETTERS, command
from tui_nn.app.panels.lists import (
    TableColumn,
    TableRow,
    draw_table,
    room_for_names,
    star,
    window,
)
from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Pen, Size, Span, shorten, width_of
from tui_nn.draw.theme import Theme
from tui_nn.evaluation.intervals import Place
from tui_nn.features.races import results
from tui_nn.features.races.comparison import Cell, Comparison
from tui_nn.features.races.entries import LABELS, lane_name, short_names
from tui_nn.features.races.race import Race
from tui_nn.features.races.side_by_side import best_across, draw_thumbnail, on_one_plane
from tui_nn.settings.overrides import Overrides

SCORE_WIDTH = 9  # of a cell with no picture
FEWEST_PICTURE_ROWS, LONGEST_LABEL = 2, 22
_LABEL = re.compile(rf"\b({'|'.join(LABELS)}) ")
FIGURE_WIDTHS = 8, 8, 11, 19
LAST_SHOWN: WeakKeyDictionary[Board, Comparison] = WeakKeyDictionary()  # so that v can go back


class GridAxes(NamedTuple):
    """The names of the rows and columns of lanes that cross one setting's values with others'."""

    rows: list[str]
    columns: list[str]

    @classmethod
    def of(cls, lanes: Sequence[Overrides]) -> "GridAxes | None":
        last = next(reversed(list(lanes[0])), "")
        columns = [lane_name({last: lane[last]}) if last in lane else "" for lane in lanes]
        rows = [lane_name({f: v for f, v in lane.items() if f != last}) for lane in lanes]
        axes = cls(list(dict.fromkeys(rows)), list(dict.fromkeys(columns)))
        crossed = [(row, column) for row in axes.rows for column in axes.columns]
        is_grid = crossed == list(zip(rows, columns, strict=True))
        return axes if is_grid and min(map(len, axes)) > 1 else None


class Grid:
    """Lays the cells out, and draws as many of them as fit around the chosen one."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        lanes = [cell.entry.changes for cell in comparison.cells]
        self._axes = GridAxes.of(lanes)
        self._names = short_names(lanes) if len(lanes) <= 100 else list(map(lane_name, lanes))

    def across(self, size: Size) -> int:
        if self._axes:
            return len(self._axes.columns)
        widest = SCORE_WIDTH + 1 + min(max(map(width_of, self._names)), LONGEST_LABEL)
        return min(best_across(len(self._names), size), max((size[0] + 1) // widest, 1))

    def draw(self, scene: Scene, canvas: Canvas, chosen: int, pick: Callable[[int], None]) -> None:
        theme, cells, axes = scene.theme, self._comparison.cells, self._axes
        across = self.across(canvas.size)
        down = math.ceil(len(cells) / across)
        left = min(max(map(width_of, axes.rows)), LONGEST_LABEL) + 1 if axes else 0
        room = canvas.part(left, 1 if axes else 0)
        width = max((room.width + 1) // across, SCORE_WIDTH + 1)
        height = min(max(room.height // down, 1), width)
        lines = window(down, chosen // across, room.height // height)
        places = window(across, chosen % across, (room.width + 1) // width)
        if axes:
            for x, name in enumerate(_fitted([axes.columns[at] for at in places], width - 1)):
                canvas.text(left + x * width, 0, name, theme.muted)
            for y, name in enumerate(_fitted([axes.rows[at] for at in lines], left - 1)):
                canvas.text(0, 1 + y * height, name, theme.muted)
        firsts = [cell.results[0].predictor if 0 in cell.results else None for cell in cells]
        pictures = scene.pictures.get("grid planes", firsts, partial(on_one_plane, firsts))
        for y, line in enumerate(lines):
            for x, place in enumerate(places):
                if (index := line * across + place) < len(cells):
                    box = room.part(x * width, y * height, width - 1, height)
                    is_pictured = height > FEWEST_PICTURE_ROWS and self._comparison.is_pictured
                    self._draw_title(box, index, index == chosen, theme, is_shaded=not is_pictured)
                    if is_pictured and (picture := pictures[index]):
                        draw_thumbnail(scene, box.part(0, 1), picture)
                    box.on_click(partial(pick, index))

    def _draw_title(
        self, canvas: Canvas, index: int, is_chosen: bool, theme: Theme, is_shaded: bool
    ) -> None:
        cell = self._comparison.cells[index]
        mean, *_, remark = results.comparison_row(self._comparison, cell)
        mark, pen = standing(self._comparison, cell, theme)
        text = remark if mean == "-" else f"{mean}{mark}"
        if not self._axes:
            (name,) = _fitted([self._names[index]], canvas.width - len(text) - 2)
            text = f"{name} {text}"
        if is_shaded and mean != "-" and theme.has_colour:
            pen, text = Pen(theme.palette.marks[0], self._shade(cell, theme), pen.bold), f" {text}"
            canvas.fill(pen)
        canvas.text(0, 0, text, theme.selected if is_chosen else pen)

    def _shade(self, cell: Cell, theme: Theme) -> int:
        """The better the score, the stronger. Most of the shades go to the better half."""
        comparison, merit = self._comparison, self._comparison.metric.merit
        best, worst = (merit(comparison.ranking[at].mean) for at in (0, -1))
        worst = max(worst, merit(comparison.guessing or 0))
        share = max(merit(cell.mean) - worst, 0) / (best - worst) if best > worst else 1.0
        return theme.palette.shades[round(share**2 * theme.palette.levels)]


def _fitted(names: Sequence[str], width: int) -> list[str]:
    """If any name is too long, all keep their values and give up the words that label them."""
    if max(map(width_of, names)) > width:
        names = [_LABEL.sub("", name) for name in names]
    return [shorten(name, width) for name in names]


def standing(comparison: Comparison, cell: Cell, theme: Theme) -> tuple[str, Pen]:
    """Give a lane's mark and its colour."""
    if cell.is_out:
        return "", theme.bad._replace(bold=False)
    if len(cell.results) < len(comparison.splits):
        return "", theme.muted if cell.results else theme.faint
    if cell is comparison.leader:
        return f" {star(theme)}", theme.good._replace(bold=True)
    mark, place = results.mark_of(comparison, cell), comparison.places[cell]
    if place is Place.BEHIND:
        return "", theme.text
    pen = theme.text if place is Place.TOO_NOISY else theme.good._replace(bold=place is Place.BEST)
    return f" {mark}".rstrip(), pen


def draw_figures(
    canvas: Canvas,
    theme: Theme,
    comparison: Comparison,
    cells: Sequence[Cell],
    chosen: Cell,
    pick: Callable[[int], None],
) -> None:
    """Give these lanes a row each, under headings."""
    headings = zip(results.COMPARISON_HEADINGS, FIGURE_WIDTHS, strict=True)
    columns = [TableColumn(heading, width, theme.muted) for heading, width in headings]
    names = [f"{cell.number} {cell.entry.name}" for cell in cells]
    rows = []
    for cell, name in zip(
        cells, _fitted(names, room_for_names(canvas.width, columns)), strict=True
    ):
        _, pen = standing(comparison, cell, theme)
        pen = theme.muted if pen == theme.faint else pen
        figures = [(text, pen) for text in results.comparison_row(comparison, cell)]
        rows.append(TableRow((name, pen), figures))
    corner = f"guessing {comparison.metric.text(comparison.guessing)}" if comparison.ranking else ""
    place = cells.index(chosen)
    draw_table(canvas, theme, columns, rows, place, lambda at: pick(cells[at].number - 1), corner)


class ComparisonView(View):
    """`show` opens another contest, such as the race in which a classic model is looked at."""

    name, word = "comparison", "race"
    heading = "A grid of lanes"

    def __init__(
        self, context: Context, comparison: Comparison, show: Callable[[Race | Comparison], None]
    ) -> None:
        super().__init__(context)
        self._comparison, self._show, self._grid = comparison, show, Grid(comparison)
        self.subject = comparison
        self._picked: int | None = None

    def enter(self) -> None:
        self._comparison.keep_pictures()
        LAST_SHOWN[self.context.board] = self._comparison

    def footer_keys(self) -> Sequence[str]:
        playing = ("space", "+") if self._comparison.due else ()
        return ("arrows", "enter", *playing, "S")

    @property
    def _chosen(self) -> Cell:
        """Until the user picks one, it is the best so far."""
        cells, ranking = self._comparison.cells, self._comparison.ranking
        return cells[self._picked] if self._picked is not None else (ranking or cells)[0]

    @command(" ".join(ARROWS | LETTERS), "Choose a cell", label="arrows", hint="cell", rank=11)
    def choose(self, key: str) -> None:
        (right, down), count = DIRECTIONS[key], len(self._comparison.cells)
        across = self._grid.across(self._grid_size)
        step = right + down * (across if across < count else 1)
        if 0 <= (index := self._chosen.number - 1 + step) < count:
            self._pick(index)

    def _pick(self, index: int) -> None:
        self._picked = index

    @command("enter", "Open the cell, as the main run", control="views", hint="open", rank=12)
    def open_cell(self) -> None:
        context, entry = self.context, self._chosen.entry
        if entry.classic:
            self._show(Race(context.board.source, context.run, [{}, entry.changes]))
            context.prompts.say("v leads back to the grid.")
        else:
            context.board.adopt(entry.run.afresh(entry.run.settings, entry.run.data))
            context.show()
            context.prompts.say(f"The lane {entry.name} is now the main run; v leads back.")

    @command(
        "S", "Repeat it more often, to tell what is too noisy", hint="more repeats", rank=14,
        when=lambda self: not self._comparison.due and bool(self._comparison.more_repeats),
    )  # fmt: skip
    def repeat(self) -> None:
        source, run = self.context.board.source, self.context.run
        self._show(self._comparison.repeated(source, run, self._comparison.more_repeats or 1))

    @property
    def _figure_rows(self) -> int:
        count = len(self._comparison.cells)
        return count if count <= 4 else min(count, max(self.context.view_size[1] // 7 - 1, 2))

    @property
    def _verdict_rows(self) -> int:
        return 2 if self._comparison.ends_with_a_test else 1

    @property
    def _grid_size(self) -> Size:
        width, height = self.context.view_size
        return width - 2, height - self._figure_rows - 1 - self._verdict_rows

    def _listed(self) -> list[Cell]:
        """List every lane if they fit, and otherwise the best few and the chosen one."""
        comparison, rows = self._comparison, self._figure_rows
        if len(comparison.cells) <= 4:
            return comparison.cells
        best = comparison.ranking[:rows]
        return best if self._chosen in best else [*best[: rows - 1], self._chosen]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, comparison, (width, height) = scene.theme, self._comparison, self._grid_size
        self._grid.draw(
            scene, canvas.part(1, 0, width, height), self._chosen.number - 1, self._pick
        )
        table = canvas.part(1, height, width, 1 + self._figure_rows)
        draw_figures(table, theme, comparison, self._listed(), self._chosen, self._pick)
        pens = theme.good if comparison.leader else theme.accent, theme.test
        for y, (line, pen) in enumerate(
            zip(results.comparison_verdict(comparison), pens, strict=False)
        ):
            canvas.text(1, canvas.height - self._verdict_rows + y, theme.spell(line), pen)

    def status(self, scene: Scene) -> list[Span]:
        return [(scene.theme.spell(results.method(self._comparison)), scene.theme.muted)]
