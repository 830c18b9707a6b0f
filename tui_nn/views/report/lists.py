"""The report's two lists: the columns that matter, and the rows that are most wrong."""

from abc import abstractmethod
from dataclasses import replace

from tui_nn.app.context import Context
from tui_nn.app.keymap import command
from tui_nn.app.panels.lists import (
    LIST_KEYS,
    list_command,
    list_lines,
    moved,
)
from tui_nn.app.panels.parts import draw_heading, draw_plane
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.data.planes import Predictor
from tui_nn.draw.canvas import Canvas, Span, width_of
from tui_nn.evaluation.scores import Scores
from tui_nn.evaluation.verdict import can_be_judged
from tui_nn.views.report import tables
from tui_nn.views.report.report import Report
from tui_nn.views.report.sheets import Sheet

MOST_ROWS = 100
LOWEST_PLANE = 6  # rows, with its heading
NARROWEST_PLANE = 22
SHUFFLE_SECONDS = 1.0  # between measurements of the columns, while the network trains


class ListSheet(Sheet):
    """A table, in which one line is chosen."""

    _place = 0

    @property
    @abstractmethod
    def _length(self) -> int: ...

    @list_command("Move through a list", "choose", rank=3)
    def move(self, key: str) -> None:
        self._choose(self._place + LIST_KEYS[key])

    def _choose(self, place: int) -> None:
        self._place = moved(place, 0, self._length)

    def _click(self, place: int) -> None:
        self._choose(place)

    def _draw_table(
        self, canvas: Canvas, scene: Scene, table: tables.TextTable, longest: int
    ) -> tuple[Canvas, list[int]]:
        """Return the room to the right of the lines, and which of them are shown."""
        theme, (headings, *lines) = scene.theme, tables.as_lines(table, longest)
        canvas.text(0, 0, f" {headings}", theme.muted)
        canvas, chosen = canvas.part(0, 1), min(self._place, len(lines) - 1)
        shown = []
        for place, line in list_lines(canvas, theme, len(lines), chosen, self._choose, self._click):
            line.text(0, 0, f" {lines[place]} ", theme.selected if place == chosen else theme.text)
            shown.append(place)
        return canvas.part(width_of(headings) + 3), shown


class ColumnsSheet(ListSheet):
    """Permutation importance, which only the test rows can give."""

    title, has_both_sides = "columns", False

    @property
    def _length(self) -> int:
        return len(self.data.inputs.columns)

    def status(self, scene: Scene) -> list[Span]:
        words = "How much worse the test rows are predicted when one column is shuffled."
        return [(words, scene.theme.muted)]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, data, predictor = scene.theme, scene.data, scene.snapshot.predictor
        canvas = draw_heading(canvas, "Columns that matter", theme)
        if not can_be_judged(data):
            words = "This needs test rows; hold some out with the setting called test share."
            canvas.paragraph(1, words, theme.text, indent=1)
            return
        period = SHUFFLE_SECONDS if scene.status == "training" else 0
        held = scene.pictures.get(("held", data), predictor, lambda: predictor, period)
        report = Report(held, scene.snapshot.source)
        found = scene.pictures.aside(("importance", data), held, lambda: report.importance)
        if found is None:
            canvas.text(1, 1, "Shuffling each column…", theme.muted)
            return
        table = tables.importance_table(found, most=len(found.rises))
        bars, shown = self._draw_table(canvas, scene, table, longest=canvas.width // 3)
        end = canvas.paragraph(len(shown) + 2, table.note, theme.muted, indent=1)
        if (spare := canvas.part(0, end + 1)).height >= LOWEST_PLANE:
            spare = draw_heading(spare, "The plane, with the test rows", theme)
            draw_plane(scene, spare, predictor, replace(scene.style, test_points=True))
        shares = found.shares
        for y, place in enumerate(shown):
            bars.text(0, y, "▆" * round(shares[place] * (bars.width - 2)), theme.train)


class WorstSheet(ListSheet):
    """Once a row is chosen the list holds still, or training would move the row away."""

    title = "worst rows"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._held: tuple[Predictor, int] | None = None  # and its epoch

    @property
    def _length(self) -> int:
        return min(int((self.data.test == self.of_test).sum()), MOST_ROWS)

    def turn_to(self, wants_test: bool) -> None:
        super().turn_to(wants_test)
        self._held, self._place = None, 0

    def _listed(self) -> tuple[Predictor, int]:
        if self._held is not None and self._held[0].data is self.data:
            return self._held
        return self.context.plane.editor.predictor, self.context.snapshot.epoch

    def _choose(self, place: int) -> None:
        super()._choose(place)
        self._held = self._listed() if self.context.session.status == "training" else self._held

    def _click(self, place: int) -> None:
        if place == self._place:
            self.open_row()
        self._choose(place)

    def _has_rows(self) -> bool:
        return self._length > 0

    @command("enter", "Open one of the worst rows", hint="open", rank=4, when=_has_rows)
    def open_row(self) -> None:
        self._choose(self._place)
        scores = Scores(self._listed()[0], self.of_test)
        self.context.open_row(_worst_rows(scores)[self._place])

    def status(self, scene: Scene) -> list[Span]:
        return [(tables.note_on_worst(scene.data), scene.theme.muted)]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        (predictor, epoch), theme = self._listed(), scene.theme
        scores = Scores(predictor, self.of_test)
        listed = scene.pictures.latest(
            ("worst", self.of_test, scene.data),
            predictor,
            lambda: (tables.worst_table(scores, MOST_ROWS), _worst_rows(scores)),
            is_heavy(predictor, 0),
        )
        if listed is None:
            return
        (table, rows), longest = listed, max((canvas.width - 32) // 3, 12)
        # The list's width goes up in steps, so that the plane seldom moves while the list changes.
        width = (width_of(tables.as_lines(table, longest)[0]) + 3) // 8 * 8 + 8
        if rows and canvas.width - width >= NARROWEST_PLANE:
            self._draw_place(canvas.part(width + 1), scene, rows[min(self._place, len(rows) - 1)])
            canvas = canvas.part(width=width)
        remark = [(f"as at epoch {epoch}", theme.accent)] if epoch != scene.snapshot.epoch else []
        self._draw_table(draw_heading(canvas, table.title, theme, remark), scene, table, longest)

    def _draw_place(self, canvas: Canvas, scene: Scene, row: int) -> None:
        """Show where the chosen row lies on the plane."""
        style = replace(scene.style, test_points=self.of_test)
        draw_plane(scene, canvas, scene.snapshot.predictor, style)
        cell = scene.camera.viewport(*canvas.size).cell_of(scene.plane.spots[row])
        canvas.text(*cell, "+", scene.theme.cursor)


def _worst_rows(scores: Scores) -> list[int]:
    return [int(scores.rows[place]) for place in scores.worst(MOST_ROWS)]
