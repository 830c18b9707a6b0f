"""The learning curve at full size, with a cursor that reads it."""

from functools import partial

from tui_nn.app.context import PagedView
from tui_nn.app.keymap import DIRECTIONS, command
from tui_nn.app.panels.chart import draw_chart, timeline_of
from tui_nn.app.scene import Scene
from tui_nn.draw import charts
from tui_nn.draw.canvas import Canvas, Span
from tui_nn.draw.charts import Timeline
from tui_nn.evaluation.scores import plain_metric
from tui_nn.text import fixed
from tui_nn.training.metrics import Metrics

WITH_ACCURACY = "accuracy"


class ChartView(PagedView):
    """Until the cursor is moved, it stays on the epoch that the run is at."""

    name = "chart"
    heading, pages = "The chart", ("", WITH_ACCURACY)
    _cursor: int | None = None
    _is_log = False

    @property
    def _timeline(self) -> Timeline:
        return timeline_of(self.context.snapshot, self._is_log)

    @property
    def _width(self) -> int:
        return self.context.view_size[0] - 2

    @property
    def _row(self) -> Metrics | None:
        """Return the row of the curve that the cursor is on."""
        run = self.context.snapshot
        rows = run.history.at([], run.epoch if self._cursor is None else self._cursor)
        return rows[-1] if rows else None

    @command("left right h l H L", "Move the cursor", label="←→", hint="read", rank=1)
    def steer(self, key: str) -> None:
        """Go a column along, or further if that would be the same epoch."""
        if (row := self._row) is None:
            return
        step, column = DIRECTIONS[key][0], charts.column_of(row.epoch, self._width, self._timeline)
        for ahead in range(column + step, self._width + step if step > 0 else step, step):
            self._point_at(ahead)
            if self._row != row:
                return

    def _point_at(self, column: int, row: int = 0) -> None:
        self._cursor = charts.epoch_at(column, self._width, self._timeline)

    @command("enter", "Rewind to the cursor", control="rewind", hint="rewind", rank=2)
    def rewind(self) -> None:
        if (row := self._row) is not None:
            self.context.rewind_to(row.epoch)
            self._cursor = None

    def _click(self, column: int, row: int) -> None:
        """A click moves the cursor, and a click on the cursor rewinds."""
        before = self._row
        self._point_at(column)
        if self._row == before:
            self.rewind()

    def page_word(self) -> str:
        return "loss alone" if self.page else plain_metric(self.context.snapshot.data).title

    @command("", "Epochs on a log scale, or evenly")
    def toggle_axis(self) -> None:
        self._is_log = not self._is_log

    @command("E", "Show or hide each batch's loss", hint="batches", rank=5)
    def toggle_batch_losses(self) -> None:
        self.context.plane.toggle_batch_losses()

    def status(self, scene: Scene) -> list[Span]:
        theme, row, data = scene.theme, self._row, scene.data
        if row is None:
            return []
        metric = plain_metric(data)
        spans = [(f"epoch {row.epoch}", theme.accent)]
        for name, train, test in (
            ("loss", fixed(row.loss), None if row.test_loss is None else fixed(row.test_loss)),
            (
                metric.title,
                metric.text(row.score),
                None if row.test_score is None else metric.text(row.test_score),
            ),
        ):
            spans += [(f"   {name} ", theme.muted), (train, theme.train)]
            if test is not None:
                spans += [("  test ", theme.muted), (test, theme.test)]
        return spans

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        canvas = canvas.part(1, 0, canvas.width - 2)
        score_rows = canvas.height * 9 // 20 if self.page else 0
        self._draw_chart(canvas.part(height=canvas.height - score_rows), scene, of_scores=False)
        if score_rows:
            self._draw_chart(canvas.part(0, canvas.height - score_rows), scene, of_scores=True)

    def _draw_chart(self, canvas: Canvas, scene: Scene, of_scores: bool) -> None:
        theme, history, timeline = scene.theme, scene.snapshot.history, self._timeline
        draw_chart(scene, canvas, self.context.rewind_to, of_scores, timeline)
        canvas.on_mouse(self._click, self._point_at)
        column_of = partial(charts.column_of, width=canvas.width, timeline=timeline)
        axis = canvas.height - charts.AXIS_ROWS
        if (row := self._row) is not None:
            column = column_of(row.epoch)
            for y in range(1, axis):
                if canvas.cell(column, y)[0] == " ":
                    canvas.text(column, y, "┊", theme.accent)
        place = "best epoch", scene.snapshot.identity
        subject = scene.snapshot.version, len(history.rows)
        best = scene.pictures.get(place, subject, history.best_test_epoch, scene.refresh_period)
        if best is not None and not of_scores:
            column, label = column_of(best), f" best test loss, at {best} "
            canvas.text(column, axis, "*", theme.test)
            start = column + 1 if column + len(label) < canvas.width else column - len(label)
            canvas.text(start, axis, label, theme.test)
