"""The view of a comparison: its grid, the figures of the lanes that matter, and its verdict."""

from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

from tui_nn.app.board import Board
from tui_nn.app.context import Context, View
from tui_nn.app.keymap import ARROWS, DIRECTIONS, LETTERS, command
from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Size, Span
from tui_nn.features.races import results
from tui_nn.features.races.comparison import Cell, Comparison
from tui_nn.features.races.grid import Grid, draw_figures
from tui_nn.features.races.race import Race

LAST_SHOWN: WeakKeyDictionary[Board, Comparison] = WeakKeyDictionary()  # so that v can go back


class ComparisonView(View):
    """`show` opens another contest, such as the race in which a classic model is looked at."""

    name = "comparison"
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
        return ("escape", "arrows", "enter", *playing, "R", "?", "q")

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
        "R", "Repeat it more often, to tell what is too noisy", hint="more repeats", rank=14,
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
