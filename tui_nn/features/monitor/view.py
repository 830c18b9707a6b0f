"""A log's screens and their keys: its plane and curves, its layers, and logs side by side."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tui_nn.app.context import Context, Extension, HelpGroup, View
from tui_nn.app.frame import state_span
from tui_nn.app.keymap import ARROWS, DIRECTIONS, LETTERS, Command, command
from tui_nn.app.panels.chart import draw_sparkline
from tui_nn.app.panels.lists import LIST_KEYS, TableColumn, list_command, moved, star, step_for
from tui_nn.app.panels.parts import faithfulness
from tui_nn.app.panels.scores import Fact, draw_facts, draw_scores, side_width
from tui_nn.app.scene import Scene
from tui_nn.data.pictures import judged_rows
from tui_nn.data.planes import agreement
from tui_nn.draw.canvas import Canvas, Size, Span
from tui_nn.draw.charts import Timeline
from tui_nn.evaluation.intervals import leader_on_rows
from tui_nn.evaluation.scores import Scores, plain_metric
from tui_nn.evaluation.verdict import can_be_judged
from tui_nn.features.monitor.advice import advice
from tui_nn.features.monitor.curves import (
    SCORE,
    CurvesView,
    draw_named_chart,
    draw_small_curve,
    number_text,
)
from tui_nn.features.monitor.log_format import LoggedLayer, Picture
from tui_nn.features.monitor.reader import TRAIN, Log, LoggedPredictor, value_at
from tui_nn.features.monitor.replay import Replay, replay_of
from tui_nn.features.monitor.torch_probe import PROBED_POINTS
from tui_nn.features.pictures.gallery import MISREAD, Exhibit, Wall, draw_mistakes, exhibits
from tui_nn.features.races.side_by_side import Contender, SideBySide
from tui_nn.runs.health import SHORTFALL, symptom
from tui_nn.runs.snapshot import Snapshot
from tui_nn.views.network.health import draw_key, draw_layers, health_status
from tui_nn.views.plane.view import FEWEST_CHART_ROWS, SPARKLINE_ROWS, PlaneView
from tui_nn.views.report.verdict_panel import draw_verdict, verdict_rows

FEWEST_SPARKLINE_ROWS = 7
GALLERY_LINES = 3
KEYS = ("space", "↑↓", "arrows", "enter", ",", "end", "C", "n", "i")


def have_the_same_test(logs: list[Log]) -> bool:
    first, *others = (log.data for log in logs)
    return bool(first.test.any()) and all(
        data.classes == first.classes
        and np.array_equal(data.labels[data.test], first.labels[first.test])
        for data in others
    )


def leader(replay: Replay) -> Log | None:
    """Compare the logs on the test points. One whose answers are no longer finite is out."""
    logs, step = list(replay.logs), replay.step
    if not (have_the_same_test(logs) and all(log.picture_at(step) for log in logs)):
        return None
    answers = {
        log: Scores(log.snapshot(step).predictor, of_test=True).answers
        for log in logs
        if log.has_answers_at(step)
    }
    data = logs[0].data
    return leader_on_rows(answers, plain_metric(data), data.units(np.flatnonzero(data.test)))


def _leader(scene: Scene, replay: Replay) -> Log | None:
    predictors = [log.snapshot(replay.step).predictor for log in replay.logs]
    return scene.pictures.get("leading log", predictors, partial(leader, replay))


def race_status(scene: Scene, replay: Replay) -> list[Span]:
    theme, logs = scene.theme, list(replay.logs)
    if best := _leader(scene, replay):
        words = f"{logs.index(best) + 1} leads: best test {plain_metric(best.data).title}"
        return [(f"{star(theme)} {words}", theme.good)]
    if have_the_same_test(logs):
        return [("A tie: the lead is within the noise", theme.accent)]
    return [("They do not share test points, so there is no winner", theme.muted)]


def draw_side_by_side(scene: Scene, canvas: Canvas, replay: Replay) -> None:
    theme, best, contenders = scene.theme, _leader(scene, replay), []
    for log in replay.logs:
        snapshot, metric = log.snapshot(replay.step), plain_metric(log.data)
        _, _, score, _, test_score = snapshot.metrics or (0, None, None, None, None)
        cells = [
            state_span(log.state, theme),
            (str(snapshot.epoch), theme.text),
            (number_text(value_at(log.losses()[0], snapshot.epoch)), theme.text),
            (metric.text(score), theme.text),
            (metric.text(test_score), theme.test),
        ]
        contenders.append(Contender(log.path.stem, log.path.stem, snapshot, cells, log is best))
    widths = {"script": 15, "step": 9, "loss": 11, plain_metric(replay.log.data).title: 10}
    columns = [TableColumn(heading, width, theme.muted) for heading, width in widths.items()]
    columns.append(TableColumn("test", 8, theme.test))
    timeline = Timeline(max(replay.last_step, 1), unit="Step")
    has_planes = any(log.header.axes for log in replay.logs)
    SideBySide(
        scene, contenders, columns, timeline, replay.chosen, replay.choose,
        seek=replay.seek, has_planes=has_planes,
    ).draw(canvas)  # fmt: skip


class LayersView(View):
    """A row for each layer of weights, in the order in which the module calls them."""

    name = "layers"
    heading = "Layers"
    _chosen = 0

    @property
    def _picture(self) -> Picture | None:
        replay = replay_of(self.context)
        return replay.log.probe_at(replay.step)

    @property
    def _layers(self) -> list[LoggedLayer]:
        return self._picture.layers if self._picture else []

    @list_command("Choose a layer", "layer", rank=11)
    def move(self, key: str) -> None:
        self._choose(moved(self._chosen, LIST_KEYS[key], len(self._layers)))

    def _choose(self, place: int) -> None:
        self._chosen = place

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, layers, canvas = scene.theme, self._layers, canvas.part(1, 1, canvas.width - 2)
        if (picture := self._picture) is None:
            canvas.text(0, 0, "The layers have not been measured at this step.", theme.muted)
            return
        names = [
            layer.name if layer.is_straight else f"{layer.name} {layer.activation}"
            for layer in layers
        ]
        healths = [layer.measured for layer in layers]
        canvas = draw_layers(canvas, theme, names, healths, "stuck", self._chosen, self._choose)
        stuck = "stuck", "units that are always zero, or nearly always at a bound"
        measured = f"on up to {PROBED_POINTS} training points, at step {picture.step}"
        draw_key(canvas, theme, stuck, measured)

    def status(self, scene: Scene) -> list[Span]:
        layers, picture = [layer.measured for layer in self._layers], self._picture
        if picture and (picture.score or 0) > 1 - SHORTFALL and symptom(layers):
            words = "The model fits its training points well, so nothing here needs a cure."
            return [(words, scene.theme.muted)]
        replay = replay_of(self.context)
        if picture and advice(replay.log, replay.step, replay.log.version) and not symptom(layers):
            return [(f"The layers at step {picture.step} do not show why.", scene.theme.muted)]
        return health_status(layers, scene.theme)


class LogView(PlaneView):
    """The app's first view, when it is opened on logs."""

    panels = ()
    _chosen = 0  # among the misread pictures

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._curves = CurvesView(context)  # which stand in for a plane that a log lacks

    @property
    def _has_plane(self) -> bool:
        return bool(replay_of(self.context).log.header.axes)

    @property
    def _has_gallery(self) -> bool:
        return bool(replay_of(self.context).log.images)

    @property
    def _gallery_size(self) -> Size:
        width, height = self.context.view_size
        return width - side_width(width) - 4, height

    @command(
        " ".join(ARROWS | LETTERS),
        "Look through the misread pictures",
        label="arrows",
        hint="browse",
        when=lambda self: self._has_gallery,
    )
    def browse(self, key: str) -> None:
        log, (width, height) = replay_of(self.context).log, self._gallery_size
        wall = Wall.within(
            (width, height - 1), next(iter(log.images.values())).shape, GALLERY_LINES
        )
        count = len(_mistakes(log, self.context.snapshot) or ())
        self._chosen = wall.stepped(self._chosen, count, *DIRECTIONS[key])

    def commands(self) -> list[Command]:
        if replay_of(self.context).shows_all:
            return []
        if self._has_gallery:
            return [c for c in super().commands() if c.declared.method is LogView.browse]
        if not self._has_plane:
            return self._curves.commands()
        commands, is_in_use = super().commands(), self.context.plane.editor.is_in_use
        return [c for c in commands if is_in_use or "escape" not in c.declared.keys]

    def footer_keys(self) -> Sequence[str]:
        return KEYS

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        replay = replay_of(self.context)
        if replay.shows_all:
            draw_side_by_side(scene, canvas, replay)
        elif self._has_gallery:
            self._draw_gallery(scene, canvas.part(1, 0, *self._gallery_size), replay.log)
            self.draw_side(
                scene, canvas.part(self._gallery_size[0] + 3, 0, side_width(canvas.width))
            )
        elif not self._has_plane:
            self._curves.draw(canvas, scene)
        else:
            super().draw(canvas, self._without_guesses(scene))

    def _draw_gallery(self, scene: Scene, canvas: Canvas, log: Log) -> None:
        if (mistakes := _mistakes(log, scene.snapshot)) is None:
            canvas.text(0, 0, "The model has no answers at this step.", scene.theme.muted)
        else:
            chosen = moved(self._chosen, 0, len(mistakes))
            draw_mistakes(
                scene, canvas, mistakes, log.images.__getitem__, GALLERY_LINES, chosen=chosen
            )

    def _without_guesses(self, scene: Scene) -> Scene:
        replay = replay_of(self.context)
        if not replay.log.has_answers_at(replay.step):
            return replace(scene, style=replace(scene.style, shaded=False))
        return scene

    def draw_side(self, scene: Scene, canvas: Canvas) -> None:
        replay, theme = replay_of(self.context), scene.theme
        scene = replace(scene, style=self.context.plane.style)  # the loss needs no picture
        log, facts = replay.log, _facts(scene, replay.log)
        if log.has_answers_at(replay.step) and can_be_judged(log.data):
            rows = verdict_rows(scene, canvas.width)
            draw_verdict(scene, canvas.part(0, canvas.height - rows))
            canvas = canvas.part(height=canvas.height - rows)
        in_sparkline = log.loss_names.get(TRAIN), log.loss_names.get(log.held_out_side)
        names = [name for name in log.names if name not in in_sparkline]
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
        if self._has_gallery:
            words = "The surest mistakes come first. Under each is its label → the model's answer."
            return [(words, scene.theme.muted)]
        if not self._has_plane:
            if (reason := replay.log.header.no_plane) and not self.context.has_user_acted:
                return [(f"There is no plane, since {reason}.", scene.theme.muted)]
            return self._curves.status(scene)
        if scene.plane.is_a_summary and not self.context.has_user_acted:
            words = "Each mark is a row, placed to tell the labels apart; colours are the guesses."
            return [(words, scene.theme.text)]
        return super().status(self._without_guesses(scene))


def _mistakes(log: Log, snapshot: Snapshot) -> list[Exhibit] | None:
    model, rows = snapshot.predictor, judged_rows(log.data)
    if not (snapshot.has_answers and isinstance(model, LoggedPredictor)) or model.sureness is None:
        return None
    return exhibits(log.data, rows, model.predict(log.data.rows[rows]), model.sureness, MISREAD)


def _facts(scene: Scene, log: Log) -> list[Fact]:
    theme, header, picture = scene.theme, log.header, log.picture_at(scene.snapshot.epoch)
    lines = {"model": header.model, "gives": (picture and picture.output) or ""}
    lines["pictured"] = f"at step {picture.step}" if picture else "not yet"
    lines["sparkline"] = "" if log.loss_names else "tui-nn's own loss"
    if header.given_points > len(log.data):
        lines["sample"] = f"{len(log.data):,} of {header.given_points:,}"
    if log.has_answers_at(scene.snapshot.epoch) and scene.plane.is_a_summary:
        model = scene.snapshot.predictor
        share = scene.pictures.get("agreement", model, partial(agreement, model))
        lines["shading"] = faithfulness(share)
    return [(label, [(text, theme.text)]) for label, text in lines.items() if text]


class LogCommands(Extension):
    """None of them touches the script."""

    heading = "The log"

    @property
    def replay(self) -> Replay:
        return replay_of(self.context)

    def help_groups(self) -> list[HelpGroup]:
        return [[LogCommands]]

    def _play_word(self) -> str:
        if self.replay.is_playing or (self.replay.is_at_end and self.replay.is_live):
            return "hold"
        return "play back" if self.replay.is_at_end else "play"

    @command(
        "space", "Play back, or hold the picture; the script goes on", hint=_play_word, rank=10
    )
    def toggle(self) -> None:
        self.replay.toggle()

    @command(",", "One picture back", hint="rewind", rank=20)
    def step_back(self) -> None:
        self.replay.travel(-1, is_jump=False)

    @command(".", "One picture on")
    def step_on(self) -> None:
        self.replay.travel(+1, is_jump=False)

    @command("<", "Jump back")
    def jump_back(self) -> None:
        self.replay.travel(-1, is_jump=True)

    @command(">", "Jump on")
    def jump_on(self) -> None:
        self.replay.travel(+1, is_jump=True)

    @command("home r", "Go to the start")
    def go_to_start(self) -> None:
        self.replay.seek(0)

    @command(
        "end", "Go to the newest step, and follow the script",
        hint=lambda self: "" if self.replay.is_at_end else "newest", rank=21,
    )  # fmt: skip
    def go_to_end(self) -> None:
        self.replay.go_to_end()

    @command("+ =", "Play back faster")
    def speed_up(self) -> None:
        self.replay.shift_speed(+1)

    @command("- _", "Play back slower")
    def slow_down(self) -> None:
        self.replay.shift_speed(-1)

    def _toggle_view(self, kind: type[View]) -> None:
        self.context.show(None if isinstance(self.context.view, kind) else kind(self.context))

    @command("C", "A chart for each logged name", hint="curves", rank=30)
    def show_curves(self) -> None:
        self._toggle_view(CurvesView)

    def _has_layers(self) -> bool:
        return not self.replay.shows_all and any(p.layers for p in self.replay.log.pictures)

    @command("n", "The health of each layer", hint="layers", rank=31, when=_has_layers)
    def show_layers(self) -> None:
        self._toggle_view(LayersView)

    def _is_choosing(self) -> bool:
        return self.replay.shows_all and self.context.view is self.context.home

    @list_command("Choose a log", "log", also="left right h l", rank=11, when=_is_choosing)
    def choose(self, key: str) -> None:
        replay = self.replay
        replay.choose(moved(replay.chosen, step_for(key), len(replay.logs), wraps=True))

    @command("enter", "Open this log", hint="open", rank=12, when=_is_choosing)
    def open_log(self) -> None:
        self.replay.show_all(False)

    def _has_others(self) -> bool:
        return len(self.replay.logs) > 1 and not self.replay.shows_all

    @command("escape", "Back to all the logs", hint="back", rank=9, when=_has_others)
    def show_all(self) -> None:
        self.replay.show_all(True)
