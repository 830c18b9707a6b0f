"""The main screen of a log: its plane, its loss, its scores and a curve for each other name.

Several logs stand side by side, as a race, until the user opens one.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tui_nn.app.keymap import Command
from tui_nn.app.panels.scores import Fact, draw_facts, draw_scores
from tui_nn.app.panels.sparkline import draw_sparkline
from tui_nn.app.scene import Scene
from tui_nn.data.planes import POOR_AGREEMENT, agreement
from tui_nn.draw.canvas import Canvas, Span
from tui_nn.features.monitor.curves import SCORE, draw_named_chart, draw_small_curve
from tui_nn.features.monitor.reader import Log
from tui_nn.features.monitor.replay import replay_of
from tui_nn.features.monitor.side_by_side import draw_side_by_side, race_status
from tui_nn.text import percent
from tui_nn.views.plane.view import FEWEST_CHART_ROWS, SPARKLINE_ROWS, PlaneView

FEWEST_SPARKLINE_ROWS = 7
KEYS = ("escape", "space", "↑↓", "enter", ",", "end", "C", "n", "?", "q")


class LogView(PlaneView):
    """The app's first view, when it is opened on logs."""

    panels = ()

    def commands(self) -> list[Command]:
        if replay_of(self.context).shows_all:
            return []
        commands, is_in_use = super().commands(), self.context.plane.editor.is_in_use
        return [c for c in commands if is_in_use or "escape" not in c.declared.keys]

    def footer_keys(self) -> Sequence[str]:
        return KEYS

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        replay = replay_of(self.context)
        if replay.shows_all:
            draw_side_by_side(scene, canvas, replay)
        else:
            super().draw(canvas, self._without_guesses(scene))

    def _without_guesses(self, scene: Scene) -> Scene:
        replay = replay_of(self.context)
        if not replay.log.has_answers_at(replay.step):
            return replace(scene, style=replace(scene.style, shaded=False))
        return scene

    def draw_side(self, scene: Scene, canvas: Canvas) -> None:
        replay, theme = replay_of(self.context), scene.theme
        scene = replace(scene, style=self.context.plane.style)  # the loss needs no picture
        log, facts = replay.log, _facts(scene, replay.log)
        names = [name for name in log.names if name not in log.loss_names]
        spare = canvas.height - FEWEST_SPARKLINE_ROWS - len(facts) - 3
        each = max(min((spare - 1) // max(len(names), 1), 3 if spare < 20 else 4), 1)
        shown = names if len(names) * each < spare else names[: max(spare - 2, 0)]
        rows = len(shown) * each
        if len(shown) < len(names):
            rows += 1  # which counts the rest
        if names:
            rows += 1  # a gap
        top = canvas.part(height=FEWEST_SPARKLINE_ROWS + spare - rows)
        if top.height - SPARKLINE_ROWS >= FEWEST_CHART_ROWS:
            draw_named_chart(scene, top.part(height=top.height - SPARKLINE_ROWS), replay, SCORE)
            top = top.part(0, top.height - SPARKLINE_ROWS)
        draw_sparkline(scene, top, replay.seek)
        canvas = canvas.part(0, FEWEST_SPARKLINE_ROWS + spare - rows)
        canvas = canvas.part(0, draw_scores(scene, canvas) + 1)
        for place, name in enumerate(shown):
            draw_small_curve(scene, canvas.part(0, place * each, height=each), log, name)
        if len(shown) < len(names):
            more = [("C", theme.accent), (f" {len(names) - len(shown)} more", theme.muted)]
            canvas.spans(0, len(shown) * each, more)
        draw_facts(scene, canvas.part(0, rows), facts)

    def status(self, scene: Scene) -> list[Span]:
        replay = replay_of(self.context)
        if replay.shows_all:
            return race_status(scene, replay)
        if scene.plane.is_a_summary and not self.context.has_user_acted:
            words = "Each mark is a row, placed to tell the labels apart; colours are the guesses."
            return [(words, scene.theme.text)]
        return super().status(self._without_guesses(scene))


def _facts(scene: Scene, log: Log) -> list[Fact]:
    theme, header, picture = scene.theme, log.header, log.picture_at(scene.snapshot.epoch)
    lines = {"model": header.model, "gives": picture.output if picture else ""}
    lines["pictured"] = f"at step {picture.step}" if picture else "not yet"
    lines["sparkline"] = "" if log.loss_name else "tui-nn's own loss"
    if header.given_points > len(log.data):
        lines["sample"] = f"{len(log.data):,} of {header.given_points:,}"
    if log.has_answers_at(scene.snapshot.epoch) and scene.plane.is_a_summary:
        model = scene.snapshot.predictor
        share = scene.pictures.get("agreement", model, partial(agreement, model))
        words = (
            f"agrees R² {share:.2f}" if log.data.is_regression else f"agrees on {percent(share, 0)}"
        )
        lines["shading"] = f"off: {words}" if share < POOR_AGREEMENT else words
    return [(label, [(text, theme.text)]) for label, text in lines.items() if text]
