"""The main view: the plane, with as many panels beside it as there is room for."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tui_nn.draw import shading
from tui_nn.draw.axes import draw_axes
from tui_nn.draw.canvas import Canvas, Span, shorten
from tui_nn.draw.colours import XTERM, Depth
from tui_nn.draw.viewport import coordinate
from tui_nn.ui import panels
from tui_nn.ui.views import View

if TYPE_CHECKING:
    from tui_nn.ui.tutor import Tutor

WIDE = 136  # from here, the settings have a column of their own
SETTINGS_WIDTH = 27


class MainView(View):
    scopes = ("plane", "run", "play")

    def draw(self, canvas: Canvas) -> Canvas:
        has_settings_column = canvas.width >= WIDE
        if has_settings_column:
            self.bench.settings.draw(
                canvas.part(canvas.width - SETTINGS_WIDTH - 1, 0, SETTINGS_WIDTH)
            )
            canvas = canvas.part(width=canvas.width - SETTINGS_WIDTH - 2)
        side = panels.side_width(canvas)
        self._draw_side(canvas.part(canvas.width - side - 1, 0, side), has_settings_column)
        return self._draw_plane(canvas.part(width=canvas.width - side - 2))

    def _draw_plane(self, canvas: Canvas) -> Canvas:
        bench, editor = self.bench, self.bench.editor
        x_name, y_name, _ = bench.run.data.columns
        if (x_name, y_name) != ("x", "y"):
            names, canvas = canvas.part(1, canvas.height - 1), canvas.part(height=canvas.height - 1)
            names.text(0, 0, f"↑ {shorten(y_name, names.width // 2 - 3)}", bench.look.muted)
            x_name = f"{shorten(x_name, names.width // 2 - 3)} →"
            names.text_before(names.width, 0, x_name, bench.look.muted)
        plane, viewport = draw_axes(canvas, editor.camera, bench.look)
        editor.size = plane.width, plane.height
        panels.plane(bench, plane, bench.run.model, viewport=viewport)
        column, row = editor.cell
        bench.cursor_row = plane.top + row
        if not bench.settings.has_focus:
            (glyph, under), pen = plane.cell(column, row), bench.look.cursor
            if under.paper == bench.look.wrong.paper:
                pen = pen._replace(ink=XTERM[9 if bench.look.depth is Depth.SIXTEEN else 196])
            is_point = glyph.isalpha() or "■" <= glyph <= "♧"
            plane.text(column, row, glyph if is_point else "+", pen)
        plane.on_mouse(self._click, editor.drag_to, editor.zoom)
        return plane

    def _click(self, column: int, row: int) -> None:
        bench = self.bench
        if bench.settings.has_focus or not bench.offers("edit"):
            bench.settings.blur()
            bench.editor.point_at(column, row)
        else:
            bench.editor.click(column, row)

    def _draw_side(self, canvas: Canvas, has_settings_column: bool) -> None:
        bench = self.bench
        is_tall = canvas.height >= 30
        used = panels.metrics(bench, canvas, 2 if is_tall else 1)
        canvas = canvas.part(0, used + (is_tall or used < 4))
        if bench.settings.has_focus and not has_settings_column:
            chart_rows = max(0, canvas.height - len(bench.settings.rows) - 6)
            chart_rows = min(chart_rows, 14) if chart_rows >= 6 else 0
            panels.chart(bench, canvas.part(height=chart_rows))
            bench.settings.draw(canvas.part(0, chart_rows))
            return

        room = canvas.width, 5 if is_tall else 2
        subject = (bench.run.data, bench.look, bench.style, room)
        legend = bench.pictures.get("legend", subject, lambda: panels.legend(bench, *room))
        canvas.paste(legend, 0, canvas.height - len(legend))
        summary = panels.summary(bench, roomy=is_tall)
        if has_settings_column:
            summary = [line for line in summary if line[0] in ("network", "size", "engine", "cost")]
        rows = canvas.height - len(legend) - len(summary) - 1 - is_tall
        box = canvas.part(0, rows + is_tall, height=len(summary))
        panels.facts(bench, box, summary)
        box.on_click(lambda: bench.act("settings", bench.settings.focus))
        loss_rows = rows if rows < 17 else rows * 3 // 5
        panels.chart(bench, canvas.part(height=loss_rows))
        panels.chart(bench, canvas.part(0, loss_rows, height=rows - loss_rows), of_scores=True)

    def draw_with_lesson(self, canvas: Canvas, tutor: Tutor) -> Canvas:
        """The lesson takes the side, and leaves what it can to the panels."""
        bench, settings = self.bench, self.bench.settings
        width = min(max(31, canvas.width * 3 // 10), 56)
        side = canvas.part(canvas.width - width - 1, 0, width)
        score_rows = 0 if not bench.style.shaded else 6 if bench.run.data.test.any() else 4
        panel_rows = min(len(settings.rows) + 1, 8) if settings.has_focus else 0
        text_rows = min(tutor.height_for(width), side.height - score_rows - panel_rows)
        tutor.draw(side.part(height=text_rows))

        middle = side.part(0, text_rows, height=side.height - text_rows - score_rows)
        middle = middle.part(0, int(middle.height > max(panel_rows, 5)))
        if settings.has_focus:
            settings.draw(middle)
        elif middle.height >= 5:
            panels.chart(bench, middle)
        if score_rows:
            scores, run = side.part(0, side.height - score_rows), bench.run
            rule = f"{run.model.network}, {run.settings.optimizer} at {run.settings.lr:g}"
            scores.text(0, panels.metrics(bench, scores), shorten(rule, width), bench.look.muted)
        return self._draw_plane(canvas.part(width=canvas.width - width - 2))

    def status(self) -> list[Span]:
        bench, editor, look = self.bench, self.bench.editor, self.bench.look
        (x, y), viewport, run = editor.cursor, editor.viewport, bench.run
        place = f"{coordinate(x, viewport.cell_width)}, {coordinate(y, viewport.cell_height)}"
        spans = [("cursor ", look.muted), (place, look.text)]
        if bench.style.shaded and len(run.data):
            spans += [("  predicts ", look.muted), *self._prediction(x, y)]
        tool = "moving" if editor.carried_row is not None else "brush" if editor.is_brushing else ""
        spans.append((f"  {tool or 'pen'} ", look.accent if tool else look.muted))
        if run.data.is_regression:
            side = int(shading.centred(run.model, np.array(editor.pen)) > 0)
            spans.append((f"{editor.pen:.3g}", look.class_pen(side)))
        elif tool != "moving":
            spans.append((look.mark(int(editor.pen)), look.class_pen(int(editor.pen))))
        if run.is_rewound and (note := run.change_at(run.state.position).note):
            spans.append((f"  ◆ {shorten(note, 24)}", look.good))
        return spans

    def _prediction(self, x: float, y: float) -> list[Span]:
        look, model, xy = self.bench.look, self.bench.run.model, np.array([[x, y]])
        if model.data.is_regression:
            return [(f"{model.predict(xy)[0]:.4g}", look.text)]
        p = model.probabilities(xy)[:, 0]
        best = int(p.argmax())
        return [(look.mark(best), look.class_pen(best)), (f" {p[best]:.0%}", look.text)]
