"""The verdict as a panel, for the main screen and for the report's own."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.panels.scores import LABEL_WIDTH, draw_facts
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.data.dataset import Predictor, threshold_of
from tui_nn.draw.canvas import Canvas, Span, shorten, width_of
from tui_nn.evaluation.scores import Scores
from tui_nn.evaluation.verdict import Verdict, as_score, can_be_judged, linear_score
from tui_nn.nn.readouts import EVEN_ODDS
from tui_nn.text import amount

VERDICT_WIDTH = 30
ROOMY = 49  # columns, from which the verdict takes three rows and not five


def verdict_rows(width: int) -> int:
    return 3 if width >= ROOMY else 5


def latest_scores(scene: Scene, predictor: Predictor, of_test: bool) -> Scores | None:
    """On a large table they lag behind the network, and at first there are none."""

    def measure() -> Scores:
        scores = Scores(predictor, of_test)
        _ = scores.predicted, scores.data.classes and scores.auc  # drawing must find these ready
        return scores

    place = "scores", of_test, predictor.data.name, predictor.data.classes
    return scene.pictures.latest(place, predictor, measure, is_heavy(predictor, 0))


def draw_verdict(scene: Scene, canvas: Canvas, remark: Sequence[Span] = ()) -> None:
    theme, predictor, data = scene.theme, scene.snapshot.predictor, scene.data
    threshold = threshold_of(predictor)
    title = "Verdict" if threshold == EVEN_ODDS else f"Verdict at {threshold:g}"
    heading, canvas = canvas, draw_heading(canvas, title, theme, remark)
    if not can_be_judged(data):
        canvas.text(0, 0, "no test rows to judge by", theme.muted)
        return
    place = data.name, data.label, data.classes, data.width
    verdict = scene.pictures.latest(
        ("verdict", place),
        predictor,
        lambda: Verdict.of(Scores(predictor, of_test=True)),
        is_heavy(predictor, int(np.count_nonzero(data.test)), with_data=False),
    )
    linear = scene.pictures.aside(
        ("linear", place), (data, threshold), lambda: as_score(data, linear_score(predictor))
    )
    if verdict is None:
        return
    own = [(as_score(data, verdict.score), theme.test._replace(bold=True))]
    own.append((_interval(verdict), theme.text))
    others = [(as_score(data, verdict.guessing), theme.text), ("  linear ", theme.muted)]
    others.append((linear or "…", theme.text))
    pen = theme.good if verdict.beats_guessing else theme.accent if verdict.leads else theme.bad
    if canvas.width >= ROOMY:
        spans = [(f"{title}  ", theme.strong), ("test ", theme.muted), *own, (" ", theme.text)]
        heading.spans(0, 0, spans)
        canvas.spans(0, 0, [("guessing ", theme.muted), *others])
        rest = canvas.part(canvas.text(0, 1, verdict.conclusion, pen) + 3, 1)
    else:
        draw_facts(scene, canvas, [("test", own), ("guessing", others)])
        canvas.text(_indent(verdict.conclusion, canvas), 2, verdict.conclusion, pen)
        rest = canvas.part(0, 3)
    _draw_last_word(scene, rest, verdict, is_own_row=canvas.width < ROOMY)


def _indent(text: str, canvas: Canvas) -> int:
    """Start under the numbers, or as near to that as fits."""
    return max(min(LABEL_WIDTH + 1, canvas.width - width_of(text)), 0)


def _interval(verdict: Verdict) -> str:
    if verdict.interval is None:
        return ""
    if verdict.test.data.classes:
        low, high = map(partial(as_score, verdict.test.data), verdict.interval)
        return f" ({low.removesuffix('%')}-{high})"
    low, high = (f"{end:.2f}" if end > -10 else f"{end:.1g}" for end in verdict.interval)
    return f" ({low}{'-' if verdict.interval[0] >= 0 else ','}{high})"


def _draw_last_word(scene: Scene, canvas: Canvas, verdict: Verdict, is_own_row: bool) -> None:
    """Give the error in the label's own units, or name any class that is never predicted."""
    theme, data, missed = scene.theme, scene.data, verdict.never_predicted
    if data.is_regression:
        error = amount(verdict.test.rmse)
        x = canvas.text(5 * is_own_row, 0, "RMSE ", theme.muted)
        x = canvas.text(x, 0, error, theme.text) + 1
        if canvas.width - x > 3:
            canvas.text(x, 0, shorten(data.label, canvas.width - x), theme.muted)
    elif missed:
        text = f"never predicts {', '.join(data.classes[index] for index in missed)}"
        if width_of(text) > canvas.width and len(missed) > 1:
            text = f"never predicts {len(missed)} classes"
        x = _indent(text, canvas) * is_own_row
        canvas.text(x, 0, shorten(text, canvas.width), theme.bad)
