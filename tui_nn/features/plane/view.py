"""The main view: the plane, with as many panels beside it as there is room for."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tui_nn.app.context import Context, View
from tui_nn.app.feature import Needs
from tui_nn.app.keymap import Command, command
from tui_nn.app.panels.chart import CHART_ROWS, draw_chart
from tui_nn.app.panels.parts import draw_fault, draw_heading, draw_plane
from tui_nn.app.panels.scores import draw_facts, draw_scores, side_width, summary
from tui_nn.app.scene import Scene
from tui_nn.data.dataset import Dataset
from tui_nn.data.planes import plane_of
from tui_nn.draw import shading
from tui_nn.draw.canvas import Box, Canvas, Size, Span, shorten
from tui_nn.draw.marks import point_classes
from tui_nn.draw.viewport import coordinate, draw_axes, fit_inside_axes
from tui_nn.features.plane.commands import PointCommands
from tui_nn.features.plane.legend import legend
from tui_nn.features.plane.settings import SettingsPanel
from tui_nn.plugins.faults import PluginError

WIDE = 136  # from here, the settings have a column of their own
SETTINGS_WIDTH = 27
SCORE_ROWS = 2
FEWEST_SETTINGS_ROWS = 5
TALL = 30
EDITING_KEYS = ("enter", "c", "x", "a", "u", "escape", "f", "m", "space", "z", "tab", "?", "q")


class Layout(NamedTuple):
    """Where each part of the main screen goes."""

    plane: Box  # with its axes
    key: Box  # the columns' names and the legend
    side: Box
    settings: Box | None  # if they have a column of their own


class PlaneView(View):
    """The view that the app opens on, and that escape comes back to."""

    name = "plane"
    panels, tools = (SettingsPanel,), (PointCommands,)

    def __init__(self, context: Context, page: str | None = None) -> None:
        super().__init__(context, page)
        self.settings = SettingsPanel(context)

    def leave(self) -> None:
        self.settings.blur()

    def focused_commands(self) -> list[Command]:
        return self.settings.commands() if self.settings.has_focus else []

    def commands(self) -> list[Command]:
        return [*super().commands(), *PointCommands(self.context, self.plane_size).commands()]

    def footer_keys(self) -> Sequence[str]:
        return EDITING_KEYS if self._is_editing and not self.settings.has_focus else ()

    @property
    def _is_editing(self) -> bool:
        return self.context.plane.editor.is_in_use and self.context.offers("edit")

    @command("tab shift+tab", "Change the settings", control="settings", hint="settings", rank=43)
    def focus_settings(self) -> None:
        self.context.require("settings")
        self.settings.focus()

    def _click(self, size: Size, column: int, row: int) -> None:
        editor = self.context.plane.editor
        if self.settings.has_focus or not self.context.offers("edit"):
            self.settings.blur()
            editor.point_at(size, column, row)
        else:
            editor.click(size, column, row)

    def _layout(self) -> Layout:
        """The chart never gives way. Settings that do not fit beneath it go beside it."""
        (width, height), settings = self.context.view_size, None
        side = side_width(width if width < WIDE else width - SETTINGS_WIDTH)
        side_box = Box(width - side - 1, 0, side, height)
        left = side_box.left - 1
        is_cramped = self.settings.has_focus and height - CHART_ROWS - SCORE_ROWS < min(
            len(self.settings.rows), FEWEST_SETTINGS_ROWS
        )
        if width >= WIDE or is_cramped:
            settings = Box(width - SETTINGS_WIDTH - 1, 0, SETTINGS_WIDTH, height)
            side_box = side_box._replace(left=settings.left - side - 2)
            if is_cramped:
                settings = settings._replace(left=left - SETTINGS_WIDTH)
                side_box = side_box._replace(left=left + 1)
            left = min(settings.left, side_box.left) - 1
        key_rows = 0 if height < 16 else 2 if height >= TALL and len(self._data.classes) > 4 else 1
        if self._has_named_axes:
            key_rows += 1
        key = Box(1, height - key_rows, left - 1, key_rows)
        return Layout(Box(0, 0, left, height - key_rows), key, side_box, settings)

    @property
    def _data(self) -> Dataset:
        return self.context.session.data

    @property
    def _has_named_axes(self) -> bool:
        return plane_of(self._data).names != ("x", "y")

    @property
    def plane_size(self) -> Size:
        viewport = fit_inside_axes(self._layout().plane.size, self.context.plane.editor.camera)
        return viewport.columns, viewport.rows

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        layout = self._layout()
        if layout.settings is not None:
            self.settings.draw(canvas.part(*layout.settings), scene.theme)
        try:
            self._draw_side(scene, canvas.part(*layout.side), layout.settings is not None)
            self._draw_key(scene, canvas.part(*layout.key))
            self._draw_plane(scene, canvas.part(*layout.plane))
        except PluginError as error:  # the panel stays, so another activation can be chosen
            draw_fault(canvas.part(*layout.plane), error, scene.theme)

    def _draw_key(self, scene: Scene, canvas: Canvas) -> None:
        if self._has_named_axes:
            (x_name, y_name), room = plane_of(self._data).names, canvas.width // 2 - 3
            canvas.text(0, 0, f"↑ {shorten(y_name, room)}", scene.theme.muted)
            canvas.text_before(canvas.width, 0, f"{shorten(x_name, room)} →", scene.theme.muted)
            canvas = canvas.part(0, 1)
        if canvas.height:
            subject = (self._data, scene.theme, scene.style, canvas.size)
            canvas.paste(scene.pictures.get("legend", subject, lambda: legend(scene, *canvas.size)))

    def _draw_plane(self, scene: Scene, canvas: Canvas) -> None:
        theme, editor = scene.theme, self.context.plane.editor
        plane, _ = draw_axes(canvas, scene.camera, theme)
        draw_plane(scene, plane, scene.snapshot.predictor, scene.style)
        column, row = editor.cell(plane.size)
        plane.urgent_rows.append(plane.top + row)
        if editor.is_in_use:
            plane.text(column, row, "+", theme.cursor)
            self._mark_point(scene, plane)
        size = plane.size
        plane.on_mouse(
            partial(self._click, size), partial(editor.drag_to, size), partial(editor.zoom, size)
        )

    def _mark_point(self, scene: Scene, plane: Canvas) -> None:
        """Light up the point that an edit would act on. It shows its class, even if it is wrong."""
        data, row = scene.data, self.context.plane.editor.marked_row(plane.size)
        if row is not None:
            x, y = scene.camera.viewport(*plane.size).cell_of(plane_of(data).spots[row])
            glyph = scene.theme.mark(point_classes(data)[row], data.test[row])
            plane.text(x, y, glyph, scene.theme.cursor)
            plane.urgent_rows.append(plane.top + y)

    def _draw_side(self, scene: Scene, canvas: Canvas, has_settings_column: bool) -> None:
        """From the top come the charts, the scores, and the settings or a summary of them."""
        is_tall = canvas.height >= TALL
        shows_settings = self.settings.has_focus and not has_settings_column
        chart_rows = canvas.height - 16 if is_tall else CHART_ROWS
        loss_rows = chart_rows if chart_rows < 21 else chart_rows * 3 // 5
        if scene.style.shaded and self._has_history():
            draw_chart(scene, canvas.part(height=loss_rows), self.context.rewind_to)
            below = canvas.part(0, loss_rows, height=chart_rows - loss_rows)
            draw_chart(scene, below, self.context.rewind_to, of_scores=True)
            canvas = canvas.part(0, chart_rows + (1 if is_tall else 0))
            has_trend = is_tall or (canvas.height > 5 and not shows_settings)
            used = draw_scores(scene, canvas, spark_height=int(has_trend))
            canvas = canvas.part(0, used + (1 if is_tall else 0))
        if shows_settings:
            self.settings.draw(canvas, scene.theme)
            return
        if scene.snapshot.insides is None:
            return
        has_heading = canvas.height > 4
        facts = summary(scene, canvas.height - 1 if has_heading else canvas.height, is_tall)
        if has_heading:
            gap = 1 if canvas.height > len(facts) + 1 and scene.style.shaded and not is_tall else 0
            canvas = draw_heading(canvas.part(0, gap), "Training", scene.theme)
        rows = draw_facts(scene, canvas, facts)
        canvas.part(height=rows).on_click(self.focus_settings)

    def _has_history(self) -> bool:
        return self.context.has(Needs.HISTORY)

    @command("", "Show or hide each batch's loss on the chart", when=_has_history)
    def toggle_batch_losses(self) -> None:
        self.context.plane.toggle_batch_losses()

    def status(self, scene: Scene) -> list[Span]:
        editor = self.context.plane.editor
        theme = scene.theme
        run = scene.snapshot
        size = self.plane_size
        if self.settings.has_focus:
            return [(shorten(self.settings.help, self.context.view_size[0] - 2), theme.muted)]
        (x, y), viewport = editor.cursor(size), scene.camera.viewport(*size)
        place = f"{coordinate(x, viewport.cell_width)}, {coordinate(y, viewport.cell_height)}"
        spans = [("cursor ", theme.muted), (place, theme.text)]
        if scene.style.shaded and len(run.data):
            spans += [("  predicts ", theme.muted), *self._prediction(scene, x, y)]
        tool = "moving" if editor.carried_row is not None else "brush" if editor.is_brushing else ""
        if plane_of(run.data).height_is_label or run.insides is None or tool == "moving":
            spans.append((f"  {tool}", theme.accent))
        else:
            spans += [
                (f"  {tool or 'pen'} ", theme.accent if tool else theme.muted),
                self._pen(scene),
            ]
        if run.is_empty:
            spans.append(("  Nothing to learn yet; enter adds a point.", theme.muted))
        elif run.is_rewound and run.note:
            spans.append((f"  ◆ {shorten(run.note, 24)}", theme.good))
        return spans

    def _pen(self, scene: Scene) -> Span:
        theme, pen = scene.theme, self.context.plane.editor.pen
        if scene.data.is_regression:
            side = int(shading.centred(scene.data, np.array(pen)) > 0)
            return f"{pen:.3g}", theme.class_pen(side)
        return theme.swatch(int(pen))

    def _prediction(self, scene: Scene, x: float, y: float) -> list[Span]:
        theme, model = scene.theme, scene.snapshot.predictor
        row = plane_of(model.data).lift(np.array([[x, y]]))
        if model.data.is_regression:
            low, high = model.data.label_spread[:2]
            return [(coordinate(model.predict(row)[0], (high - low or 1.0) / 200), theme.text)]
        p = model.probabilities(row)[:, 0]
        best = int(p.argmax())
        return [theme.swatch(best), (f" {p[best]:.0%}", theme.text)]
