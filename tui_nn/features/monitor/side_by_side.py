"""Several logs as the lanes of a race."""

from functools import partial

import numpy as np

from tui_nn.app.frame import state_span
from tui_nn.app.panels.lists import TableColumn, star
from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Span
from tui_nn.draw.scales import Timeline
from tui_nn.evaluation.leaders import leader_on_rows
from tui_nn.evaluation.scores import Scores, plain_metric
from tui_nn.features.monitor.curves import number_text
from tui_nn.features.monitor.reader import Log, value_at
from tui_nn.features.monitor.replay import Replay
from tui_nn.features.races.side_by_side import Contender, SideBySide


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
    SideBySide(
        scene, contenders, columns, timeline, replay.chosen, replay.choose, seek=replay.seek
    ).draw(canvas)
