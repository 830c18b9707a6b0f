"""The verdict as a panel, for the main screen and for the report's own."""

from collections.abc import Sequence

import numpy as np

from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.panels.scores import LABEL_WIDTH, draw_facts
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.data.planes import Predictor
from tui_nn.data.splits import By
from tui_nn.draw.canvas import Canvas, Span, shorten, width_of
from tui_nn.evaluation.retraining import random_split_score, trial_settings
from tui_nn.evaluation.scores import Scores, is_lopsided, metric_of, plain_metric
from tui_nn.evaluation.verdict import Verdict, can_be_judged, linear_score
from tui_nn.nn.metrics import RMSE
from tui_nn.nn.readouts import EVEN_ODDS
from tui_nn.text import percent

VERDICT_WIDTH = 30
ROOMY = 49  # columns, from which the verdict takes three rows and not five
_HELD_OUT = {By.GROUPS: "whole groups", By.TIME: "the latest rows"}


def verdict_rows(scene: Scene, width: int) -> int:
    """Where subjects or the future are held out, it also has a random split's claim."""
    is_grouped = scene.snapshot.predictor.split_by in _HELD_OUT
    if width >= ROOMY:
        return 4 if is_grouped else 3
    return 7 if is_grouped else 5


def latest_scores(scene: Scene, predictor: Predictor, of_test: bool) -> Scores | None:
    """On a large table they lag behind the network, and at first there are none."""

    def measure() -> Scores:
        scores = Scores(predictor, of_test)
        _ = scores.answers, scores.data.classes and scores.auc  # drawing must find these ready
        return scores

    place = "scores", of_test, predictor.data.name, predictor.data.classes
    return scene.pictures.latest(place, predictor, measure, is_heavy(predictor, 0))


def draw_verdict(scene: Scene, canvas: Canvas, remark: Sequence[Span] = ()) -> None:
    theme, predictor, data = scene.theme, scene.snapshot.predictor, scene.data
    metric, threshold, title = metric_of(predictor), predictor.threshold, _title(scene)
    heading, canvas = canvas, draw_heading(canvas, title, theme, remark)
    if not can_be_judged(data):
        canvas.text(0, 0, "no test rows to judge by", theme.muted)
        return
    place = data.name, data.label, data.classes, data.width, metric
    verdict = scene.pictures.latest(
        ("verdict", place),
        predictor,
        lambda: Verdict.of(Scores(predictor, of_test=True)),
        is_heavy(predictor, int(np.count_nonzero(data.test)), with_data=False),
    )
    linear: str | None = ""  # a log holds the inputs only if they are the places on its plane
    if not scene.snapshot.is_picture or (scene.plane.is_drawn and not scene.plane.is_a_summary):
        linear = scene.pictures.aside(
            ("linear", place), (data, threshold), lambda: metric.text(linear_score(predictor))
        )
    if verdict is None:
        return
    own = [(metric.text(verdict.score), theme.test._replace(bold=True))]
    own.append((_interval(verdict), theme.text))
    guessing, linear = metric.text(verdict.guessing), "…" if linear is None else linear
    gap = "  " if LABEL_WIDTH + len(f" {guessing}  linear {linear}") <= canvas.width else " "
    others = [(guessing, theme.text)]
    if linear:
        others += [(f"{gap}linear ", theme.muted), (linear, theme.text)]
    is_good = verdict.beats_guessing and not verdict.is_suspect
    pen = theme.accent if verdict.leads else theme.bad
    if is_good:
        pen = theme.good
    is_roomy = canvas.width >= ROOMY
    if is_roomy:
        spans = [(f"{title}  ", theme.strong), ("test ", theme.muted), *own, (" ", theme.text)]
        heading.spans(0, 0, spans)
        canvas.spans(0, 0, [("guessing ", theme.muted), *others])
        rest = canvas.part(canvas.text(0, 1, verdict.conclusion, pen) + 3, 1)
    else:
        spare = canvas.width - LABEL_WIDTH - 1 - width_of(own[0][0] + own[1][0])
        draw_facts(
            scene, canvas.part(max(min(spare, 0), len("test") - LABEL_WIDTH)), [("test", own)]
        )
        draw_facts(scene, canvas.part(0, 1), [("guessing", others)])
        canvas.text(_indent(verdict.conclusion, canvas), 2, verdict.conclusion, pen)
        rest = canvas.part(0, 3)
    _draw_last_word(scene, rest, verdict, is_own_row=not is_roomy)
    _draw_random_split(scene, canvas.part(0, 2 if is_roomy else 4))


def _title(scene: Scene) -> str:
    """Name the metric, unless it is the curve's, and any threshold that it follows."""
    metric, threshold = metric_of(scene.snapshot.predictor), scene.snapshot.predictor.threshold
    title = "Verdict" if metric is plain_metric(scene.data) else metric.title
    is_moved = metric.follows_threshold and threshold != EVEN_ODDS
    return f"{title} at {threshold:g}" if is_moved else title


def _draw_random_split(scene: Scene, canvas: Canvas) -> None:
    theme, predictor, insides = scene.theme, scene.snapshot.predictor, scene.snapshot.insides
    if not (held_out := _HELD_OUT.get(predictor.split_by)):
        return
    metric, chooses_penalty = metric_of(predictor), bool(insides and insides.chooses_penalty)
    claim = scene.pictures.aside(
        ("random split", scene.data.name),
        (scene.data, trial_settings(predictor), predictor.threshold, metric),
        lambda: metric.text(random_split_score(predictor, metric, chooses_penalty)),
    )
    first, second = [(held_out, theme.test)], [(claim or "…", theme.text)]
    if canvas.width >= ROOMY:
        spans = [("held out ", theme.muted), *first, ("  at random ", theme.muted), *second]
        canvas.spans(0, 0, spans)
    else:
        draw_facts(scene, canvas, [("held out", first), ("at random", second)])


def _indent(text: str, canvas: Canvas) -> int:
    """Start under the numbers, or as near to that as fits."""
    return max(min(LABEL_WIDTH + 1, canvas.width - width_of(text)), 0)


def _interval(verdict: Verdict) -> str:
    """Its ends are written as the score is, so that rounding cannot put the score outside."""
    if verdict.interval is None:
        return ""
    low, high = map(verdict.metric.text, verdict.interval)
    return f" ({low.removesuffix('%')}{'-' if verdict.interval[0] >= 0 else ','}{high})"


def _draw_last_word(scene: Scene, canvas: Canvas, verdict: Verdict, is_own_row: bool) -> None:
    """Give the error in the label's units, a class never predicted, or a rare class's recall."""
    theme, data, missed = scene.theme, scene.data, verdict.never_predicted
    if data.is_regression:
        x = canvas.text(LABEL_WIDTH - len("RMSE") if is_own_row else 0, 0, "RMSE ", theme.muted)
        x = canvas.text(x, 0, verdict.test.text(RMSE), theme.text) + 1
        if canvas.width - x > 3:
            canvas.text(x, 0, shorten(data.label, canvas.width - x), theme.muted)
        return
    text, pen = f"never predicts {', '.join(data.classes[index] for index in missed)}", theme.bad
    if width_of(text) > canvas.width and len(missed) > 1:
        text = f"never predicts {len(missed)} classes"
    if not missed:
        if not (is_lopsided(data) and len(data.classes) == 2):
            return
        rare = verdict.test.answers.positive
        recall, precision = verdict.test.recall[rare] or 0, verdict.test.precision[rare] or 0
        text, pen = f"recall {percent(recall, 0)}  precision {percent(precision, 0)}", theme.text
    indent = _indent(text, canvas) if is_own_row else 0
    canvas.text(indent, 0, shorten(text, canvas.width), pen)
