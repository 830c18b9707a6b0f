"""The main view: the plane, with as many panels beside it as there is room for."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from tui_nn.app.context import Context, HelpGroup, View
from tui_nn.app.dialogs.chooser import Choice
from tui_nn.app.feature import Needs
from tui_nn.app.keymap import Command, command
from tui_nn.app.panels.chart import draw_chart, draw_sparkline
from tui_nn.app.panels.parts import draw_fault, draw_plane
from tui_nn.app.panels.scores import Fact, draw_facts, draw_scores, side_width, summary
from tui_nn.app.scene import Scene
from tui_nn.data.dataset import Dataset
from tui_nn.draw.canvas import Box, Canvas, Rows, Size, Span, shorten
from tui_nn.draw.viewport import draw_axes, fit_inside_axes
from tui_nn.plugins.faults import PluginError
from tui_nn.views.network.diagram import draw_diagram, order_now
from tui_nn.views.network.layout import lay_out, layers_of
from tui_nn.views.plane.captions import (
    cursor_status,
    draw_census,
    introduction,
    legend,
    shading_fact,
)
from tui_nn.views.plane.editing import PointCommands, draw_cursor
from tui_nn.views.plane.settings import SettingsPanel
from tui_nn.views.report import REPORT
from tui_nn.views.report.verdict_panel import VERDICT_WIDTH, draw_verdict, verdict_rows

WIDE = 110  # columns, from which the network is drawn beside the plane
SETTINGS_WIDTH = 27
SCORE_ROWS = 2
SCORES_WIDTH = {False: 24, True: 42}  # without test points, and with them
SETTINGS_BESIDE = 70  # columns of the side, from which the settings go beside its panels
SPARKLINE_ROWS, FEWEST_SPARKLINE_ROWS = 18, 6
FEWEST_CHART_ROWS = 9
FEWEST_NETWORK_ROWS = 10
TALL = 30
FIRST_KEYS = ("space", "d", "arrows", "n", "tab", "P")
EDITING_KEYS = ("enter", "c", "x", "a", "u", "P", "f", "m", "space", "z", "tab")


class MainLayout(NamedTuple):
    """Where each part of the main screen goes."""

    plane: Box  # with its axes
    key: Box  # the columns' names and the legend
    side: Box


class PlaneView(View):
    """The view that the app opens on, and that escape comes back to."""

    name = "plane"
    panels: ClassVar[HelpGroup] = (SettingsPanel,)
    tools: ClassVar[HelpGroup] = (PointCommands,)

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

    def unlisted(self) -> list[Choice]:
        rows = self.settings.rows if self.panels and self.context.offers("settings") else []
        return [
            Choice(
                f"Setting: {row.label}. {row.help}",
                partial(self.settings.focus, row.label),
                is_listed=False,
            )
            for row in rows
        ]

    def _click(self, size: Size, column: int, row: int) -> None:
        editor = self.context.plane.editor
        takes_points = editor.plane.takes_points
        if not takes_points and editor.is_in_use and editor.cell(size) == (column, row):
            PointCommands(self.context, size).press()
        elif self.settings.has_focus or not (takes_points and self.context.offers("edit")):
            self.settings.blur()
            editor.point_at(size, column, row)
        else:
            editor.click(size, column, row)

    def _layout(self) -> MainLayout:
        width, height = self.context.view_size
        side = width * 9 // 20 if self._shows_network else side_width(width)
        left = width - side - 2
        key_rows = self._legend_rows + 1 if self._has_named_axes else self._legend_rows
        key = Box(1, height - key_rows, left - 1, key_rows)
        return MainLayout(Box(0, 0, left, height - key_rows), key, Box(left + 1, 0, side, height))

    @property
    def _legend_rows(self) -> int:
        height = self.context.view_size[1]
        if height < 16:
            return 0
        return 2 if height >= TALL and len(self._data.classes) > 4 else 1

    @property
    def _shows_network(self) -> bool:
        """A lesson may be hiding it, so there the plane has the room."""
        is_wide = self.context.view_size[0] >= WIDE and self.context.guide is None
        return is_wide and self.context.has(Needs.NETWORK)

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
        if not self.settings.has_focus:
            self._draw_panels(scene, canvas, self._facts(scene))
        elif canvas.width >= SETTINGS_BESIDE:
            self.settings.draw(canvas.part(canvas.width - SETTINGS_WIDTH), scene.theme)
            self._draw_panels(scene, canvas.part(width=canvas.width - SETTINGS_WIDTH - 2), [])
        else:
            if scene.style.shaded and self._has_history():
                canvas = canvas.part(0, self.draw_progress(scene, canvas, canvas.height // 3))
            self.settings.draw(canvas, scene.theme)

    def _draw_panels(self, scene: Scene, canvas: Canvas, facts: list[Fact]) -> None:
        scores_width = SCORES_WIDTH[bool(scene.data.test.any())]
        facts_are_beside = bool(facts) and canvas.width >= scores_width + SETTINGS_WIDTH - 2
        verdict_rows = self._verdict_rows(scene, canvas.width)
        if not facts_are_beside and (self._shows_network or verdict_rows):
            facts = self._facts_that_fit(scene, facts, canvas.height - verdict_rows)
        if not scene.style.shaded:
            self._draw_facts(scene, canvas.part(0, draw_census(scene, canvas) + 1), facts)
            return
        if not self._has_history():
            self._draw_verdict(scene, canvas.part(height=verdict_rows))
            return
        gap = 1 if facts or not verdict_rows else 0
        number_rows = SCORE_ROWS + gap + len(facts)
        if facts_are_beside:
            number_rows = max(SCORE_ROWS, len(facts))
        below = self.draw_progress(scene, canvas, canvas.height - number_rows - verdict_rows)
        top = below - SCORE_ROWS
        self._draw_verdict(scene, canvas.part(0, top + number_rows, height=verdict_rows))
        if facts_are_beside:
            self._draw_facts(scene, canvas.part(scores_width, top), facts)
        else:  # the gap goes before the verdict, if there is one
            self._draw_facts(scene, canvas.part(0, below if verdict_rows else below + 1), facts)

    def _facts_that_fit(self, scene: Scene, facts: list[Fact], rows: int) -> list[Fact]:
        """The pictures matter more than they do, but for the one on how far to trust the plane."""
        rows -= FEWEST_SPARKLINE_ROWS + SCORE_ROWS + 1
        if self._shows_network:
            rows -= FEWEST_NETWORK_ROWS
        return facts[: max(rows, 0 if scene.plane.takes_points else 1)]

    def draw_progress(self, scene: Scene, canvas: Canvas, picture_rows: int) -> int:
        """Draw the pictures, and the scores beneath them. Return the rows used."""
        picture_rows = max(picture_rows, FEWEST_SPARKLINE_ROWS)
        self._draw_pictures(scene, canvas.part(height=picture_rows))
        scores_width = SCORES_WIDTH[bool(scene.data.test.any())]
        return picture_rows + draw_scores(scene, canvas.part(0, picture_rows, scores_width))

    def _draw_facts(self, scene: Scene, canvas: Canvas, facts: list[Fact]) -> None:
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
        if self._shows_network and network_rows >= FEWEST_NETWORK_ROWS:
            room = canvas.part(height=network_rows)
            blocks = lay_out(layers_of(scene.model), order_now(scene), room.size, names_grids=False)
            draw_diagram(scene, room, blocks)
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

    @command("E", "Show or hide each batch's loss on the chart", when=_has_history)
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
            has_legend = self._legend_rows > 0 or not scene.style.shaded
            return [] if has_legend else next(iter(self._legend(scene, (room, 1))), [])
        if not (editor.is_in_use or self.context.guide or scene.snapshot.is_rewound):
            return []  # which leaves the line to the strip of views
        return cursor_status(scene, editor, self.plane_size, can_edit)
