"""The main view: the plane, with as many panels beside it as there is room for."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from tui_nn.app.context import Context, HelpGroup, View
from tui_nn.app.feature import Needs
from tui_nn.app.keymap import Command, command
from tui_nn.app.panels.chart import draw_chart
from tui_nn.app.panels.parts import draw_fault, draw_plane
from tui_nn.app.panels.scores import Fact, draw_facts, draw_scores, side_width, summary
from tui_nn.app.panels.sparkline import draw_sparkline
from tui_nn.app.scene import Scene
from tui_nn.data.dataset import Dataset
from tui_nn.draw.canvas import Box, Canvas, Rows, Size, Span, shorten
from tui_nn.draw.viewport import draw_axes, fit_inside_axes
from tui_nn.plugins.faults import PluginError
from tui_nn.views.network.diagram import draw_diagram
from tui_nn.views.network.layout import lay_out
from tui_nn.views.plane.commands import PointCommands
from tui_nn.views.plane.cursor import draw_cursor
from tui_nn.views.plane.legend import draw_census, introduction, legend
from tui_nn.views.plane.settings import SettingsPanel
from tui_nn.views.plane.status import cursor_status, shading_fact
from tui_nn.views.report import REPORT
from tui_nn.views.report.panels import VERDICT_WIDTH, draw_verdict, verdict_rows

WIDE = 110  # columns, from which the network is drawn beside the plane
SETTINGS_WIDTH = 27
SCORES_WIDTH = {False: 24, True: 42}  # without test points, and with them
SETTINGS_BESIDE = 70  # columns of the side, from which the settings go beside its panels
SPARKLINE_ROWS, FEWEST_SPARKLINE_ROWS = 18, 6
FEWEST_CHART_ROWS = 9
FEWEST_NETWORK_ROWS = 10
TALL = 30
FIRST_KEYS = ("space", "d", "arrows", "P", "tab", "?", "q")
EDITING_KEYS = ("enter", "c", "x", "a", "u", "P", "escape", "f", "m", "space", "z", "tab", "?", "q")


class Layout(NamedTuple):
    """Where each part of the main screen goes."""

    plane: Box  # with its axes
    key: Box  # the columns' names and the legend
    side: Box


class PlaneView(View):
    """The view that the app opens on, and that escape comes back to."""

    name = "plane"
    panels: ClassVar[HelpGroup] = (SettingsPanel,)
    tools = (PointCommands,)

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
        if self.settings.has_focus:
            return ()
        if self.context.plane.editor.is_in_use and self.context.offers("edit"):
            return EDITING_KEYS
        return FIRST_KEYS if self._is_first_sight else ()

    @property
    def _is_first_sight(self) -> bool:
        return not self.context.has_user_acted and self.context.guide is None

    @command("tab shift+tab", "Change the settings", control="settings", hint="settings", rank=43)
    def focus_settings(self) -> None:
        self.context.require("settings")
        self.settings.focus()

    def _click(self, size: Size, column: int, row: int) -> None:
        editor = self.context.plane.editor
        if self._data.is_wide and editor.is_in_use and editor.cell(size) == (column, row):
            PointCommands(self.context, size).press()
        elif self.settings.has_focus or self._data.is_wide or not self.context.offers("edit"):
            self.settings.blur()
            editor.point_at(size, column, row)
        else:
            editor.click(size, column, row)

    def _layout(self) -> Layout:
        width, height = self.context.view_size
        side = width * 9 // 20 if self._is_wide else side_width(width)
        left = width - side - 2
        key_rows = 0 if height < 16 else 2 if height >= TALL and len(self._data.classes) > 4 else 1
        if self._has_named_axes:
            key_rows += 1
        key = Box(1, height - key_rows, left - 1, key_rows)
        return Layout(Box(0, 0, left, height - key_rows), key, Box(left + 1, 0, side, height))

    @property
    def _is_wide(self) -> bool:
        return self.context.view_size[0] >= WIDE and self.context.has(Needs.NETWORK)

    @property
    def _data(self) -> Dataset:
        return self.context.snapshot.data

    @property
    def _has_named_axes(self) -> bool:
        return self.context.plane.editor.plane.names != ("x", "y")

    @property
    def plane_size(self) -> Size:
        viewport = fit_inside_axes(self._layout().plane.size, self.context.plane.editor.camera)
        return viewport.columns, viewport.rows

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        layout = self._layout()
        try:
            self.draw_side(scene, canvas.part(*layout.side))
            self._draw_key(scene, canvas.part(*layout.key))
            self._draw_plane(scene, canvas.part(*layout.plane))
        except PluginError as error:  # the panel stays, so another activation can be chosen
            draw_fault(canvas.part(*layout.plane), error, scene.theme)

    def _draw_key(self, scene: Scene, canvas: Canvas) -> None:
        if self._has_named_axes:
            (x_name, y_name), has_ticks = scene.plane.names, scene.plane.ticks[0].words != ()
            room = canvas.width // (2 if has_ticks else 1) - 3
            canvas.text(0, 0, f"↑ {shorten(y_name, room)}", scene.theme.muted)
            line = canvas if has_ticks else canvas.part(0, -1)  # the row that ticks would have
            line.text_before(canvas.width, 0, f"{shorten(x_name, room)} →", scene.theme.muted)
            canvas = canvas.part(0, 1)
        if canvas.height:
            canvas.paste(self._legend(scene, canvas.size))

    def _legend(self, scene: Scene, size: Size) -> Rows:
        has_keys = self.context.offers("views")
        subject = (self._data, scene.theme, scene.style, size, has_keys)
        return scene.pictures.get("legend", subject, lambda: legend(scene, *size, has_keys))

    def _draw_plane(self, scene: Scene, canvas: Canvas) -> None:
        theme, editor = scene.theme, self.context.plane.editor
        plane, _ = draw_axes(canvas, scene.camera, theme)
        draw_plane(scene, plane, scene.snapshot.predictor, scene.style)
        for point, pin in self.context.guide.pins(theme) if self.context.guide else ():
            plane.text(*scene.camera.viewport(*plane.size).cell_of(point), *pin)
        draw_cursor(scene, plane, editor)
        size = plane.size
        plane.on_mouse(
            partial(self._click, size), partial(editor.drag_to, size), partial(editor.zoom, size)
        )

    def draw_side(self, scene: Scene, canvas: Canvas) -> None:
        """From the top come the loss, the scores, and the settings or a summary of them."""
        has_settings_below = self.settings.has_focus and canvas.width < SETTINGS_BESIDE
        if self.settings.has_focus and not has_settings_below:
            self.settings.draw(canvas.part(canvas.width - SETTINGS_WIDTH), scene.theme)
            canvas = canvas.part(width=canvas.width - SETTINGS_WIDTH - 2)
        facts = [] if self.settings.has_focus else self._facts(scene)
        scores_width = SCORES_WIDTH[bool(scene.data.test.any())]
        is_beside = bool(facts) and canvas.width >= scores_width + SETTINGS_WIDTH - 2
        verdict = 0 if has_settings_below else self._verdict_rows(scene, canvas.width)
        if not is_beside:  # the pictures matter more than they do
            pictures = FEWEST_SPARKLINE_ROWS + FEWEST_NETWORK_ROWS * self._is_wide
            if self._is_wide or verdict:
                facts = facts[: max(canvas.height - pictures - verdict - 3, scene.data.is_wide)]
        if scene.style.shaded and self._has_history():
            below = max(len(facts), 2) if is_beside else len(facts) + 2 + bool(facts or not verdict)
            rows = canvas.height // 3 if has_settings_below else canvas.height - below - verdict
            rows = max(rows, FEWEST_SPARKLINE_ROWS)
            self._draw_pictures(scene, canvas.part(height=rows))
            used = draw_scores(scene, canvas.part(0, rows, scores_width))
            self._draw_verdict(scene, canvas.part(0, rows + below, height=verdict))
            canvas = canvas.part(
                *(scores_width, rows)
                if is_beside
                else (0, rows + used + bool(facts and not verdict))
            )
        elif not scene.style.shaded and not has_settings_below:
            canvas = canvas.part(0, draw_census(scene, canvas) + 1)
        else:
            self._draw_verdict(scene, canvas.part(height=verdict))
        if has_settings_below:
            self.settings.draw(canvas, scene.theme)
        canvas.part(height=draw_facts(scene, canvas, facts)).on_click(self.focus_settings)

    def _verdict_rows(self, scene: Scene, width: int) -> int:
        """A lesson makes its own points, and a preset such as xor is not meant to be tested."""
        if self.context.guide or not scene.style.shaded or scene.snapshot.is_empty:
            return 0
        if scene.data.test.any():
            return verdict_rows(scene, width) if width >= VERDICT_WIDTH else 0
        source = scene.snapshot.source
        return 2 if source and source.defaults.test_fraction != 0 else 0

    def _draw_verdict(self, scene: Scene, canvas: Canvas) -> None:
        if canvas.height:
            draw_verdict(scene, canvas, [("i", scene.theme.accent), (" report", scene.theme.muted)])
            canvas.on_click(self._open_report)

    def _open_report(self) -> None:
        self.context.open(REPORT)

    def _draw_pictures(self, scene: Scene, canvas: Canvas) -> None:
        """The loss is at the bottom, by its numbers. Above it goes the network, or the score."""
        rewind, spare = self.context.rewind_to, canvas.height - SPARKLINE_ROWS
        network_rows = canvas.height - max(canvas.height // 3, FEWEST_SPARKLINE_ROWS)
        if self._is_wide and network_rows >= FEWEST_NETWORK_ROWS:
            room = canvas.part(height=network_rows)
            sizes = scene.model.network.sizes
            draw_diagram(scene, room, lay_out(sizes, room.size, names_grids=False))
            canvas = canvas.part(0, network_rows)
        elif spare >= FEWEST_CHART_ROWS:
            draw_chart(scene, canvas.part(height=spare), rewind, of_scores=True)
            canvas = canvas.part(0, spare)
        if scene.style.batch_losses:
            draw_chart(scene, canvas, rewind)
        else:
            draw_sparkline(scene, canvas, rewind)

    def _facts(self, scene: Scene) -> list[Fact]:
        """Settings that were left alone are left out, and so are those that a lesson passes by."""
        if (source := scene.snapshot.source) is None or scene.snapshot.insides is None:
            return []
        guide = self.context.guide
        facts = summary(scene, None if guide else source.defaults)
        if guide is not None:
            behind = {"rate": ("lr", "batch"), "optimizer": ("optimizer",)}
            if not scene.style.shaded:  # nothing trains yet
                behind["network"] = "hidden", "activation"
                behind |= dict.fromkeys(("penalty", "input L1", "schedule"), ())
            facts = [f for f in facts if f[0] not in behind or any(map(guide.uses, behind[f[0]]))]
        return [*shading_fact(scene), *facts][: max(self.context.view_size[1] // 3, 3)]

    def _has_history(self) -> bool:
        return self.context.has(Needs.HISTORY)

    @command("", "Show or hide each batch's loss on the chart", when=_has_history)
    def toggle_batch_losses(self) -> None:
        self.context.plane.toggle_batch_losses()

    def status(self, scene: Scene) -> list[Span]:
        editor, theme, room = self.context.plane.editor, scene.theme, self.context.view_size[0] - 2
        if self.settings.has_focus:
            return [(shorten(self.settings.help(scene), room), theme.muted)]
        if self._is_first_sight or (scene.snapshot.is_empty and not editor.is_in_use):
            return [(introduction(scene), theme.text)]
        can_edit = self.context.offers("edit")
        if self.context.guide and not (can_edit or editor.is_in_use):
            has_legend = self._layout().key.height > self._has_named_axes or not scene.style.shaded
            return [] if has_legend else next(iter(self._legend(scene, (room, 1))), [])
        return cursor_status(scene, editor, self.plane_size, can_edit)
