"""The report's tabs. Each draws itself, and has the keys that work on it."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial

import numpy as np

from tui_nn.app.context import Context
from tui_nn.app.dialogs.dialog import Question
from tui_nn.app.feature import Needs
from tui_nn.app.keymap import DIRECTIONS, Commands, command
from tui_nn.app.panels.chart import draw_chart
from tui_nn.app.panels.parts import draw_heading, draw_plane
from tui_nn.app.panels.scores import draw_facts, side_width
from tui_nn.app.scene import Scene
from tui_nn.data.dataset import Dataset
from tui_nn.draw.canvas import Canvas, Span, shorten
from tui_nn.evaluation.retraining import fold_answers, trial_settings
from tui_nn.evaluation.scores import best_threshold, class_shares, metric_of, trade
from tui_nn.evaluation.verdict import can_be_judged
from tui_nn.nn.metrics import ACCURACY, AUC, Answers
from tui_nn.settings.overrides import OPTIONS
from tui_nn.text import percent
from tui_nn.views.report import plots
from tui_nn.views.report.plots import Matrix, explain_shares
from tui_nn.views.report.tables import named_scores
from tui_nn.views.report.verdict_panel import draw_verdict, latest_scores, verdict_rows

THRESHOLD = OPTIONS["threshold"]
FEWEST_CURVE_ROWS = 4


class Sheet(Commands, ABC):
    """One tab of the report. It shows the test rows if it is asked to and there are any."""

    heading = "Report"
    title: str
    has_both_sides = True  # whether it can show the training rows too

    def __init__(self, context: Context, wants_test: bool = True) -> None:
        self.context, self.wants_test = context, wants_test

    @property
    def data(self) -> Dataset:
        return self.context.snapshot.data

    @property
    def of_test(self) -> bool:
        return self.wants_test and can_be_judged(self.data)

    def turn_to(self, wants_test: bool) -> None:
        self.wants_test = wants_test

    @abstractmethod
    def draw(self, canvas: Canvas, scene: Scene) -> None: ...

    @abstractmethod
    def status(self, scene: Scene) -> list[Span]: ...


class ClassesSheet(Sheet):
    """How often each class is taken for each other, and with two of them, the threshold."""

    title = "classes"

    def _has_threshold(self) -> bool:
        source = self.context.snapshot.source
        return len(self.data.classes) == 2 and source is not None and source.has_two_classes

    def _offers_threshold(self) -> bool:
        return self.context.offers(THRESHOLD.name) and self._has_threshold()

    @command(
        "left right h l",
        "With two classes, lower or raise the threshold",
        label="←→",
        control=THRESHOLD.name,
        hint="threshold",
        rank=3,
        when=_has_threshold,
    )
    def nudge(self, key: str) -> None:
        self.context.session.step_setting(THRESHOLD, DIRECTIONS[key][0])

    @command("enter", "Type a threshold", control=THRESHOLD.name, when=_has_threshold)
    def ask(self) -> None:
        def submit(text: str) -> None:
            self._set(THRESHOLD.parse(text, "The threshold"))

        hint = f"Answer {shorten(self.data.classes[1], 30)} above this probability"
        now = THRESHOLD.show(self.context.run.settings)
        self.context.prompts.open(Question("Threshold", submit, now, hint))

    def _set(self, threshold: float) -> None:
        self.context.board.configure({THRESHOLD.field: threshold})

    def _point_at(self, width: int, x: int, y: int) -> None:
        self._set(plots.step_at(x, width))

    def _has_room_for_notes(self) -> bool:
        """Say whether the tabs, a heading and the score of guessing fit around the matrix."""
        return self.context.view_size[1] >= len(self.data.classes) + 4

    def status(self, scene: Scene) -> list[Span]:
        theme = scene.theme
        if not self._has_room_for_notes():
            return [("Rows are true, columns predicted. ", theme.muted), *self._guessing(scene)]
        if self.of_test and self._offers_threshold():
            advice = "Choose a threshold by the folds. One chosen by the test rows flatters them."
            return [(advice, theme.muted)]
        return explain_shares(theme)

    def _guessing(self, scene: Scene) -> list[Span]:
        theme, data = scene.theme, scene.data
        if scene.snapshot.is_empty:
            return []
        guess = int(class_shares(data).argmax())
        is_right = data.labels[data.test == self.of_test] == guess
        return [
            ("Always guessing ", theme.muted),
            theme.swatch(guess),
            (" scores ", theme.muted),
            (f"{is_right.sum()}/{len(is_right)} {percent(is_right.mean(), 0)}", theme.strong),
        ]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, model, count = scene.theme, scene.snapshot.predictor, len(scene.data.classes)
        matrix = Matrix.fitting(scene.data, canvas.width)
        width = max(matrix.width, 40, canvas.width * 2 // 5)
        if canvas.width - width >= 22:
            style = replace(scene.style, test_points=scene.style.test_points or self.of_test)
            draw_plane(scene, canvas.part(width=canvas.width - width - 2), model, style)
            canvas = canvas.part(canvas.width - width)
        if self._has_room_for_notes():
            remark = [("true ↓  predicted →", theme.muted)]
            canvas = draw_heading(canvas, "Confusion matrix", theme, remark)
            canvas.spans(0, count + 1, self._guessing(scene))
        if (scores := latest_scores(scene, model, self.of_test)) is None:
            return
        matrix.draw(canvas, scores, theme)
        if not len(scores.rows):
            return
        accuracy = f"{scores.is_right.sum()}/{len(scores.rows)} {scores.text(ACCURACY)}"
        x = canvas.spans(0, count + 2, [("accuracy ", theme.muted), (accuracy, theme.strong)])
        if not scene.snapshot.is_picture:  # which may hold only the answers, and not how sure
            auc = [("  AUC ", theme.muted), (AUC.text(scores.auc), theme.strong)]
            canvas.spans(x, count + 2, auc)
        self._draw_rest(canvas.part(0, count + 4), scene)

    def _draw_rest(self, canvas: Canvas, scene: Scene) -> None:
        if self.of_test and canvas.height >= (rows := verdict_rows(scene, canvas.width)):
            draw_verdict(scene, canvas)
            canvas = canvas.part(0, rows + 1)
        if self._offers_threshold():
            self._draw_threshold(canvas, scene)
            return
        if not self.context.has(Needs.HISTORY):
            return
        loss_rows = canvas.height if canvas.height < 18 else canvas.height // 2
        draw_chart(scene, canvas.part(height=loss_rows), self.context.rewind_to)
        draw_chart(scene, canvas.part(0, loss_rows), self.context.rewind_to, of_scores=True)

    def _draw_threshold(self, canvas: Canvas, scene: Scene) -> None:
        """The curves are of held-out folds of the training rows, which are fair to choose by."""
        theme, predictor = scene.theme, scene.snapshot.predictor
        threshold = predictor.threshold
        rule = [theme.swatch(1), (" if p(", theme.muted), theme.swatch(1), (") > ", theme.muted)]
        canvas = draw_heading(
            canvas, "Threshold", theme, [*rule, (f"‹{threshold:g}›", theme.selected)]
        )
        subject = scene.data, trial_settings(predictor)
        answers = scene.pictures.aside(("folds", subject), subject, lambda: fold_answers(predictor))
        if answers is None:
            canvas.text(0, 0, "No folds have been trained.", theme.muted)
            return
        canvas.spans(0, 0, self._on_folds(scene, answers, threshold))
        if canvas.height <= FEWEST_CURVE_ROWS + 1:
            return
        recall, precision = plots.curve_pens(theme)
        key = [("recall", recall), (" and ", theme.muted), ("precision", precision)]
        canvas.spans(0, 1, [*key, (" of ", theme.muted), theme.swatch(answers.positive)])
        canvas = canvas.part(0, 2)
        paint = partial(plots.threshold_curves, answers, threshold, canvas.size, theme)
        canvas.paste(
            scene.pictures.get("threshold", (subject, threshold, canvas.size, theme), paint)
        )
        point_at = partial(self._point_at, canvas.width)
        canvas.on_mouse(point_at, point_at)

    def _on_folds(self, scene: Scene, answers: Answers, threshold: float) -> list[Span]:
        """Give each class's recall. Outside a lesson, a threshold is suggested too."""
        theme, spans = scene.theme, [("folds find", scene.theme.muted)]
        for number in (0, 1):
            (recall,) = trade(answers._replace(positive=number), np.array([threshold])).recall
            found = "-" if np.isnan(recall) else percent(recall, 0)
            spans += [(" ", theme.text), theme.swatch(number), (f" {found}", theme.text)]
        if self.context.guide is None:
            metric, subject = (
                metric_of(scene.snapshot.predictor),
                trial_settings(scene.snapshot.predictor),
            )
            best = scene.pictures.get(
                "best", (scene.data, subject, metric), partial(best_threshold, answers, metric)
            )
            spans += [("  try ", theme.muted), (f"{best:g}", theme.accent)]
        return spans


class ErrorsSheet(Sheet):
    """A regression's predictions against the true values, and its errors in the label's units."""

    title = "errors"

    def status(self, scene: Scene) -> list[Span]:
        theme = scene.theme
        return [
            ("MAE", theme.text),
            (": the mean miss   ", theme.muted),
            ("RMSE", theme.text),
            (": the same, but large misses count for more", theme.muted),
        ]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, width = scene.theme, side_width(canvas.width)
        scores = latest_scores(scene, scene.snapshot.predictor, self.of_test)
        if scores is None or not len(scores.rows):
            return
        plot = canvas.part(width=canvas.width - width - 2)
        plot = draw_heading(plot, "Predicted against true", theme)
        paint = partial(plots.predicted_against_true, scores, plot.size, theme)
        plot.paste(scene.pictures.get("scatter", (scores, plot.size, theme), paint))

        side = canvas.part(canvas.width - width)
        side = draw_heading(side, f"{len(scores.rows):,} {scores.name} rows", theme)
        texts = scene.pictures.get("errors", scores, partial(named_scores, scores))
        facts = [(name, [(text, theme.strong)]) for name, text in texts.items()]
        facts.append(("units of", [(scene.data.label, theme.text)]))
        side = side.part(0, draw_facts(scene, side, facts) + 1)
        draw_verdict(scene, side)
        if self.context.has(Needs.HISTORY):
            draw_chart(scene, side.part(0, verdict_rows(scene, width) + 1), self.context.rewind_to)
