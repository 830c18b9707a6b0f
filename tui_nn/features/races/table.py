"""A race's results on screen, with a row for each lane."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate

from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Span, shorten
from tui_nn.draw.theme import Theme
from tui_nn.evaluation.scores import plain_metric
from tui_nn.features.races.race import ClassicLane, Judgement, Lane, Race
from tui_nn.features.races.results import measure_texts, score_titles, target_words

NAME_WIDTH = 44  # at most
_SHORT_TITLES = {"accuracy": "acc.", "balanced accuracy": "b.acc.", "log loss": "log l."}


def star(theme: Theme) -> str:
    return "*" if theme.ascii_only else "★"


def draw_race_table(
    scene: Scene,
    canvas: Canvas,
    race: Race,
    judgement: Judgement,
    chosen: int | None,
    pick: Callable[[int], None],
) -> None:
    theme, columns = scene.theme, _columns(scene.theme, race, canvas.width)
    widths = [width for _, width in columns]
    name_width = min(canvas.width - sum(widths), NAME_WIDTH)
    ends = [name_width + end for end in accumulate(widths)]
    for end, (heading, _) in zip(ends, columns, strict=True):
        canvas.text_before(end, 0, *heading)
    if race.can_be_judged:
        canvas.text(2, 0, f"guessing {race.metric.text(race.guessing)}", theme.muted)
    names = [lane.name for lane in race.lanes]
    if max(map(len, names)) > name_width - 4 or "plain" in race.short_names:
        names = race.short_names
    for index, lane in enumerate(race.lanes):
        row, leads = canvas.part(0, index + 1, height=1), lane is judgement.leader
        row.text(0, 0, "▶" if index == chosen else " ", theme.accent)
        row.text(1, 0, star(theme) if leads else " ", theme.good)
        name = shorten(f"{index + 1} {names[index]}", name_width - 2)
        row.text(2, 0, name, theme.lane_pen(index)._replace(bold=leads))
        size = str(len(lane.run.start)) if isinstance(lane, Lane) else "-"
        pens = theme.text, theme.text, theme.test, theme.test
        cells = [
            (size, theme.muted),
            *zip(measure_texts(race, lane, judgement), pens, strict=False),
        ]
        for end, (text, pen) in zip(ends, [*cells, _outcome(scene, race, lane)], strict=True):
            row.text_before(end, 0, text, pen._replace(bold=leads or pen.bold))
        row.on_click(partial(pick, index))


def _columns(theme: Theme, race: Race, width: int) -> list[tuple[Span, int]]:
    """List each column's heading and width."""
    score_width = 7 if race.has_test_points and width < 90 else 10
    score, *test_score = (
        title if len(title) < score_width else _SHORT_TITLES.get(title, title)
        for title in score_titles(race)
    )
    columns = [(("params", theme.muted), 7), (("loss", theme.muted), 9)]
    columns.append(((score, theme.muted), score_width))
    if race.has_test_points:
        columns += [(("test loss", theme.test), 10), ((test_score[0], theme.test), score_width)]
    pen = theme.test if race.has_test_points else theme.muted
    arrivals = [bool(lane.time_to_target) for lane in race.networks]
    outcome = f"epochs to {target_words(race)}" if any(arrivals) else "so far"
    if any(arrivals) and not all(arrivals):
        outcome = f"to {target_words(race)}, or best"
    return [*columns, ((outcome, pen), 19 if score_width == 7 else 22)]


def _outcome(scene: Scene, race: Race, lane: Lane | ClassicLane) -> Span:
    """Say when the lane reached the target, or else how near it came."""
    theme = scene.theme
    if isinstance(lane, ClassicLane):
        if lane.failure:
            return "failed", theme.bad
        seconds = scene.duration(lane.seconds)
        done = f"fitted in {seconds}" if seconds else "fitted"
        return "fitting…" if lane.fit is None else done, theme.muted
    if lane.failure:
        names = [plug_in.rpartition(" ")[0] for plug_in in lane.run.settings.plug_ins]
        culprit = names[0] if len(names) == 1 else "plug-in"
        return f"{shorten(culprit, 11)} failed", theme.bad
    if lane.run.has_diverged:
        return f"diverged at {lane.run.epoch}", theme.bad
    if reached := lane.time_to_target:
        seconds = scene.duration(reached.seconds)
        return f"{reached.epoch} in {seconds}" if seconds else str(reached.epoch), theme.good
    if lane.best is None or not race.epoch:
        return "not yet", theme.muted
    best = plain_metric(race.data).text(lane.best.judged_score)
    return f"best {best} at {lane.best.epoch}", theme.muted
