"""Several logs as a race: a plane for each, one chart for all, and a table."""

from dataclasses import replace
from functools import partial

import numpy as np

from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Span, shorten
from tui_nn.draw.viewport import Camera
from tui_nn.evaluation.leaders import leader_on_rows
from tui_nn.evaluation.scores import Scores, plain_metric
from tui_nn.features.monitor.curves import draw_named_chart, number_text
from tui_nn.features.monitor.reader import Log, value_at
from tui_nn.features.monitor.replay import Replay, state_span
from tui_nn.features.races.table import star
from tui_nn.features.races.tiles import best_across, draw_thumbnail, tile

COLUMN_WIDTHS = 15, 9, 11, 10, 8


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
    theme, count, best = scene.theme, len(replay.logs), _leader(scene, replay)
    canvas, room = canvas.part(1, 0, canvas.width - 2), canvas.height - count - 1
    size = canvas.width // 2, room
    for index, log in enumerate(replay.logs):
        box = canvas.part(*tile(index, count, best_across(count, size), size))
        pen = theme.lane_pen(index)._replace(reverse=index == replay.chosen)
        title = f"{index + 1}{star(theme) if log is best else ' '}{log.path.stem}"
        box.text(0, 0, shorten(title, box.width), pen)
        if log.has_answers_at(replay.step):
            predictor = log.snapshot(replay.step).predictor
            draw_thumbnail(replace(scene, camera=Camera.on(predictor)), box.part(0, 1), predictor)
        box.on_click(partial(replay.choose, index))
    draw_named_chart(scene, canvas.part(size[0] + 1, 0, height=room), replay, None)
    _draw_table(scene, canvas.part(0, room), replay, best)


def _draw_table(scene: Scene, canvas: Canvas, replay: Replay, best: Log | None) -> None:
    theme, name_width = scene.theme, min(canvas.width - sum(COLUMN_WIDTHS), 44)

    def draw_row(y: int, cells: list[Span]) -> None:
        for end, cell in zip(np.cumsum(COLUMN_WIDTHS).tolist(), cells, strict=True):
            canvas.text_before(name_width + end, y, *cell)

    headings = ("script", "step", "loss", plain_metric(replay.log.data).title)
    draw_row(0, [*((heading, theme.muted) for heading in headings), ("test", theme.test)])
    for y, log in enumerate(replay.logs, 1):
        run = log.snapshot(replay.step)
        loss = value_at(log.losses()[0], run.epoch)
        _, _, score, _, test_score = run.metrics or (0, None, None, None, None)
        canvas.text(0, y, "▶" if log is replay.log else " ", theme.accent)
        canvas.text(1, y, star(theme) if log is best else " ", theme.good)
        canvas.text(2, y, shorten(f"{y} {log.path.stem}", name_width - 2), theme.lane_pen(y - 1))
        texts = str(run.epoch), number_text(loss), plain_metric(log.data).text(score)
        cells = [state_span(log, theme), *((text, theme.text) for text in texts)]
        draw_row(y, [*cells, (plain_metric(log.data).text(test_score), theme.test)])
        canvas.part(0, y, height=1).on_click(partial(replay.choose, y - 1))
